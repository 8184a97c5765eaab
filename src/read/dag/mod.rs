//! Reads what `llc -debug-only=isel-dump` prints. `docs/selectiondag.md` says how it is understood.

mod constants;
mod inert;
mod ledger;
mod log;
mod lower;
mod memory_operand;
mod parse;
mod registers;
mod syntax;
mod target;

pub use ledger::Selection;
pub use log::recognises;
pub use target::Triple;

use super::{BadInput, Content, Options, Pair, Pairs, REVERSED, Unpaired};
use crate::source::{Diagnostic, Source};
use log::{Block, Function, Log, Stage};
use lower::{Setting, Side};
use std::sync::Arc;
use syntax::Dag;
use target::Target;

const SELECTED: &str = "selected machine nodes are out of scope";

/// A stage, or why it cannot be checked.
type Parsed<'a> = Result<Dag<'a>, &'static str>;

fn parsed<'a>(source: &Source, stage: &Stage<'a>) -> Result<Parsed<'a>, BadInput> {
    if stage.is_selected() {
        return Ok(Err(SELECTED));
    }
    if stage.is_cut || stage.lines.is_empty() {
        return Ok(Err("the dump of this stage is cut short"));
    }
    let dag = parse::dag(&stage.lines).map_err(|error| BadInput::at(source, &error))?;
    let root = &dag.nodes[dag.root()];
    if root.types.contains(&"ch") {
        return Ok(Ok(dag));
    }
    Err(BadInput::at(
        source,
        &Diagnostic::new(root.span, "the last node is the root, but it gives no chain; is the DAG cut short?"),
    ))
}

fn stages<'a>(source: &Source, block: &Block<'a>) -> Result<Vec<Parsed<'a>>, BadInput> {
    block.stages.iter().filter(|stage| !stage.is_selected()).map(|stage| parsed(source, stage)).collect()
}

/// Each step from one stage of a block to the next.
pub fn within(source: &Arc<Source>, options: &Options) -> Result<Pairs, BadInput> {
    steps(source, &Log::of(source.text()), source.name(), options)
}

/// The same for the whole log of a run of `llc`, in which nothing may be missing.
pub fn of_run(source: &Arc<Source>, selection: &Selection, options: &Options) -> Result<Pairs, BadInput> {
    let log = Log::of(source.text());
    let mut found = steps(source, &log, selection.file, options)?;
    found.append(ledger::of_run(&log, selection, options));
    Ok(found)
}

/// The pairs are filed under `file`.
fn steps(source: &Arc<Source>, log: &Log, file: &str, options: &Options) -> Result<Pairs, BadInput> {
    let target = Target::of(&[source.text()], log, options);
    let mut found = ledger::of_log(log, file, options);
    for function in log.functions.iter().filter(|function| options.wants(function.name)) {
        let blocks = function.blocks.iter().map(|block| stages(source, block)).collect::<Result<Vec<_>, _>>()?;
        let with_stages = || function.blocks.iter().zip(&blocks);
        let initials = with_stages().filter(|(block, _)| block.stages[0].name == Some("Initial"));
        let initials: Vec<_> = initials.filter_map(|(_, dags)| dags[0].as_ref().ok()).collect();
        for (block, dags) in with_stages() {
            let relatives: Vec<_> = dags.iter().flatten().collect();
            let setting = Setting {
                target: &target,
                options,
                initials: &initials,
                relatives: &relatives,
                knows_first_stage: block.stages[0].name == Some("Initial"),
            };
            let names = block.stages.iter().filter(|stage| !stage.is_selected()).map(|stage| stage.name);
            for (pair, step) in dags.windows(2).zip(names.skip(1)) {
                let sides = [0, 1]
                    .map(|side| pair[side].as_ref().map(|dag| Side { source, function, dag }).map_err(|why| *why));
                add(&mut found, &setting, sides, heading(file, &[source], function, block, step));
            }
        }
    }
    Ok(found)
}

/// The one DAG of each text; or for texts with several, the last stage of each block that both have.
pub fn between(sources: [&Arc<Source>; 2], options: &Options) -> Result<Pairs, BadInput> {
    let logs = sources.map(|source| Log::of(source.text()));
    let target = Target::of(&sources.map(|source| source.text()), &logs[0], options);
    let [olds, news] = logs.each_ref().map(|log| {
        let blocks =
            log.functions.iter().flat_map(|function| function.blocks.iter().map(move |block| (function, block)));
        blocks.collect::<Vec<_>>()
    });
    let has_stages = |blocks: &[(&Function, &Block)]| blocks.iter().any(|(_, block)| block.stages.len() > 1);
    if let Some(at) = [&olds, &news].iter().position(|blocks| has_stages(blocks)) {
        return Err(BadInput(format!("error: {} holds several stages, so check it alone\n", sources[at].name())));
    }
    let are_single = olds.len() == 1 && news.len() == 1;
    let is_partner =
        |a: &(&Function, &Block), b: &(&Function, &Block)| are_single || (a.0.name, a.1.name) == (b.0.name, b.1.name);
    let mut found = Pairs::default();
    for (own, others, side) in [(&olds, &news, 0), (&news, &olds, 1)] {
        for (function, _) in own.iter().filter(|block| !others.iter().any(|other| is_partner(block, other))) {
            found.unpaired.push(Unpaired {
                file: sources[side].name().into(),
                function: function.name.into(),
                is_in_before: side == 0,
            });
        }
    }
    for old in olds.iter().filter(|(function, _)| options.wants(function.name)) {
        let Some(new) = news.iter().find(|new| is_partner(old, new)) else { continue };
        let dags = [parsed(sources[0], &old.1.stages[0])?, parsed(sources[1], &new.1.stages[0])?];
        let relatives: Vec<_> = dags.iter().flatten().collect();
        let initials: Vec<_> = dags[0].iter().filter(|_| old.1.stages[0].name == Some("Initial")).collect();
        let setting = Setting {
            target: &target,
            options,
            initials: &initials,
            relatives: &relatives,
            knows_first_stage: !initials.is_empty(),
        };
        let side = |at: usize, function| {
            dags[at].as_ref().map(|dag| Side { source: sources[at], function, dag }).map_err(|why| *why)
        };
        add(
            &mut found,
            &setting,
            [side(0, old.0), side(1, new.0)],
            heading(sources[1].name(), &sources, old.0, old.1, new.1.stages[0].name),
        );
    }
    Ok(found)
}

/// A pair that lacks only its content.
fn heading(
    file: &str,
    sources: &[&Arc<Source>],
    function: &Function,
    block: &Block,
    step: Option<&str>,
) -> impl Fn(Content) -> Pair {
    move |content| Pair {
        block: block.name.map(Into::into),
        step: step.map(Into::into),
        dumps: sources.iter().copied().cloned().collect(),
        ..Pair::new(file, if function.name.is_empty() { "dag" } else { function.name }, content)
    }
}

fn add(found: &mut Pairs, setting: &Setting, sides: [Result<Side, &str>; 2], pair: impl Fn(Content) -> Pair) {
    let content = |sides: [Result<Side, &str>; 2]| match sides {
        [Ok(before), Ok(after)] => lower::pair(setting, [before, after]),
        [Err(why), _] | [_, Err(why)] => Content::Unsupported(String::from(why)),
    };
    found.pairs.push(pair(content(sides)));
    if setting.options.both_ways {
        found.pairs.push(Pair { step: Some(REVERSED.into()), ..pair(content([sides[1], sides[0]])) });
    }
}
