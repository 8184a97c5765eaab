//! A whole log with its stages parsed, from which each step is lowered when it is asked for.

use super::log::{Block, Function, Log, Stage};
use super::lower::{self, Setting, Side};
use super::parse;
use super::syntax::Dag;
use super::target::Target;
use crate::read::pending::Unread;
use crate::read::{BadInput, Content, Options, Pair, Pending, REVERSED, Sides};
use crate::source::{Diagnostic, Source};
use std::rc::Rc;
use std::sync::Arc;

const SELECTED: &str = "selected machine nodes are out of scope";

/// A stage, or why it cannot be checked.
pub type Parsed<'a> = Result<Dag<'a>, &'static str>;

struct Contents<'a> {
    log: Log<'a>,
    /// By function, block and stage. A function that is not wanted has no blocks.
    dags: Vec<Vec<Vec<Parsed<'a>>>>,
}

self_cell::self_cell!(
    struct OfText {
        owner: Arc<Source>,
        #[covariant]
        dependent: Contents,
    }
);

pub struct Stages {
    text: OfText,
    target: Target,
    options: Options,
}

/// From one stage of a block to another.
struct Step {
    stages: Rc<Stages>,
    function: usize,
    block: usize,
    sides: [usize; 2],
}

pub fn parsed<'a>(source: &Source, stage: &Stage<'a>) -> Result<Parsed<'a>, BadInput> {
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

pub fn content(setting: &Setting, sides: [Result<Side, &str>; 2]) -> Content {
    match sides {
        [Ok(before), Ok(after)] => lower::pair(setting, [before, after]),
        [Err(why), _] | [_, Err(why)] => Content::Unsupported(why.into()),
    }
}

pub fn heading<C>(
    file: &str,
    sources: &[&Arc<Source>],
    function: &Function,
    block: &Block,
    step: Option<&str>,
    content: C,
) -> Pair<C> {
    Pair {
        block: block.name.map(Into::into),
        step: step.map(Into::into),
        dumps: sources.iter().copied().cloned().collect(),
        ..Pair::new(file, if function.name.is_empty() { "dag" } else { function.name }, content)
    }
}

fn unselected<'b, 'a>(block: &'b Block<'a>) -> impl Iterator<Item = &'b Stage<'a>> {
    block.stages.iter().filter(|stage| !stage.is_selected())
}

fn starts_at_first_stage(block: &Block) -> bool {
    block.stages[0].name == Some("Initial")
}

impl Stages {
    pub fn of(source: &Arc<Source>, options: &Options) -> Result<Rc<Self>, BadInput> {
        let text = OfText::try_new(source.clone(), |source| {
            let (log, mut dags) = (Log::of(source.text()), Vec::new());
            for function in &log.functions {
                let blocks = function.blocks.iter().filter(|_| options.wants(function.name));
                let stages = |block| unselected(block).map(|stage| parsed(source, stage)).collect();
                dags.push(blocks.map(stages).collect::<Result<_, _>>()?);
            }
            Ok(Contents { log, dags })
        })?;
        let target = Target::of(&[source.text()], &text.borrow_dependent().log, options);
        Ok(Self { text, target, options: options.clone() }.into())
    }

    pub fn log(&self) -> &Log<'_> {
        &self.text.borrow_dependent().log
    }

    /// Each step from one stage of a block to the next. They are filed under `file`.
    pub fn steps(self: &Rc<Self>, file: &str) -> Vec<Pending> {
        let (Contents { log, dags }, mut steps) = (self.text.borrow_dependent(), Vec::new());
        for (at, function) in log.functions.iter().enumerate() {
            for (block, own) in function.blocks.iter().enumerate().take(dags[at].len()) {
                for (last, stage) in unselected(own).enumerate().skip(1) {
                    let pair = |step, sides| {
                        let unread = Sides::Unread(Rc::new(Step { stages: self.clone(), function: at, block, sides }));
                        heading(file, &[self.text.borrow_owner()], function, own, step, unread)
                    };
                    steps.push(pair(stage.name, [last - 1, last]));
                    steps.extend(self.options.both_ways.then(|| pair(Some(REVERSED), [last, last - 1])));
                }
            }
        }
        steps
    }
}

impl Step {
    fn dags(&self) -> [&Parsed<'_>; 2] {
        self.sides.map(|stage| &self.stages.text.borrow_dependent().dags[self.function][self.block][stage])
    }
}

impl Unread for Step {
    fn read(&self) -> Content {
        let Stages { text, target, options } = &*self.stages;
        let (function, blocks) =
            (&self.stages.log().functions[self.function], &text.borrow_dependent().dags[self.function]);
        let firsts = function.blocks.iter().zip(blocks).filter(|(block, _)| starts_at_first_stage(block));
        let setting = Setting {
            target,
            options,
            initials: &Vec::from_iter(firsts.filter_map(|(_, dags)| dags[0].as_ref().ok())),
            relatives: &Vec::from_iter(blocks[self.block].iter().flatten()),
            knows_first_stage: starts_at_first_stage(&function.blocks[self.block]),
        };
        let side = |dag| Side { source: text.borrow_owner(), function, dag };
        content(&setting, self.dags().map(|dag| dag.as_ref().map(side).map_err(|why| *why)))
    }

    fn size(&self) -> usize {
        self.dags().into_iter().flatten().map(|dag| dag.nodes.len()).max().unwrap_or(0)
    }
}
