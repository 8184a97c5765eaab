//! Reads what `llc -debug-only=isel-dump` prints. `docs/selectiondag.md` says how it is understood.

mod constants;
mod inert;
mod ledger;
mod log;
mod lower;
mod memory_operand;
mod parse;
mod registers;
mod stages;
mod syntax;
mod target;

pub use ledger::Selection;
pub use log::recognises;
pub use target::Triple;

use super::{BadInput, Options, Pairs, REVERSED, Record, Steps, Unpaired};
use crate::source::Source;
use log::{Block, Function, Log};
use lower::{Setting, Side};
use stages::{Stages, content, heading, parsed};
use std::sync::Arc;
use target::Target;

/// Each step from one stage of a block to the next.
pub fn within(source: &Arc<Source>, options: &Options) -> Result<Pairs, BadInput> {
    let stages = Stages::of(source, options)?;
    let mut found = ledger::of_log(stages.log(), source.name(), options);
    found.extend(stages.steps(source.name()).into_iter().map(Record::from));
    Ok(found)
}

/// For the whole log of a run of `llc`, in which nothing may be missing: what is not checked, and the steps.
pub fn of_run(source: &Arc<Source>, selection: &Selection, options: &Options) -> Result<(Pairs, Steps), BadInput> {
    let stages = Stages::of(source, options)?;
    let mut found = ledger::of_log(stages.log(), selection.file, options);
    found.append(ledger::of_run(stages.log(), selection, options));
    Ok((found, Box::new(stages.steps(selection.file).into_iter().map(Record::from))))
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
        let pair = |step, sides| heading(sources[1].name(), &sources, old.0, old.1, step, content(&setting, sides));
        found.pairs.push(pair(new.1.stages[0].name, [side(0, old.0), side(1, new.0)]));
        found.pairs.extend(options.both_ways.then(|| pair(Some(REVERSED), [side(1, new.0), side(0, old.0)])));
    }
    Ok(found)
}
