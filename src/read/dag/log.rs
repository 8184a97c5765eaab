//! Finds the DAGs in a text, and what it says about their functions and their target. All other lines are chatter.

use super::parse::{self, Line};
use indexmap::IndexSet;
use regex_lite::Regex;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

#[derive(Default)]
pub struct Log<'a> {
    pub functions: Vec<Function<'a>>,
    /// The `KEY=VALUE` words of a `; facts:` line.
    pub facts: FxHashMap<&'a str, &'a str>,
    /// The functions that are compiled, by the `===` line that starts each and by `; defines:` lines.
    pub defined: IndexSet<&'a str>,
    /// Those of them that FastISel was tried on. They have DAGs only for what it gave up on.
    pub fast_isel: IndexSet<&'a str>,
}

#[derive(Default)]
pub struct Function<'a> {
    pub name: &'a str,
    pub blocks: Vec<Block<'a>>,
    pub frame: FxHashMap<i64, Object>,
    pub globals: FxHashMap<&'a str, Object>,
    /// The globals that are other names for a place in some global.
    pub aliases: Vec<&'a str>,
    pub floats: Option<Floats>,
    /// The least `vscale` and the greatest, if the text says. The least is not 0.
    pub vscales: Option<(u32, Option<u32>)>,
}

/// What the attributes of a function make of its floats.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Floats {
    Exact,
    /// One such as `no-nans-fp-math` allows more rewrites.
    Relaxed,
    /// Subnormals may be taken for zeros, which also forbids some rewrites.
    Flushing,
}

pub struct Block<'a> {
    /// Such as `%bb.3`.
    pub name: Option<&'a str>,
    pub stages: Vec<Stage<'a>>,
}

pub struct Stage<'a> {
    /// As its header spells it.
    pub name: Option<&'a str>,
    pub lines: Vec<Line<'a>>,
    stated_size: Option<usize>,
    /// The text ends here, before all the nodes that the header counts.
    pub is_cut: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Object {
    pub size: Option<u64>,
    pub alignment: u64,
    /// For an argument on the stack, its distance from the stack pointer on entry.
    pub fixed_offset: Option<i64>,
}

/// A carriage return alone ends one too.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("it is valid")
}

/// The stage, the block and the function.
fn header(line: &str) -> Option<(&str, &str, &str)> {
    let (stage, rest) = line.trim().split_once(" selection DAG: ")?;
    let (block, names) = rest.split_once(" '").unwrap_or((rest, ""));
    Some((stage, block, names.rsplit_once(':').map_or(names, |(function, _)| function)))
}

fn stated_size(line: &str) -> Option<usize> {
    line.trim().strip_prefix("SelectionDAG has ")?.strip_suffix(" nodes:")?.parse().ok()
}

pub fn recognises(text: &str) -> bool {
    let is_header = |line: &str| header(line).is_some_and(|(stage, ..)| stage.starts_with(char::is_uppercase));
    (text.contains(" selection DAG: ") || text.contains("EntryToken"))
        && lines(text).any(|line| is_header(line) || parse::is_node(line))
}

impl Stage<'_> {
    pub fn is_selected(&self) -> bool {
        self.name == Some("Selected")
    }
}

impl<'a> Log<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut log = Self::default();
        let has_headers = text.contains(" selection DAG: ") || text.contains("SelectionDAG has ");
        let mut is_open = false;
        for whole in lines(text.trim_start_matches('\u{feff}')) {
            let line = whole.trim();
            let start = line.as_ptr().addr() - text.as_ptr().addr();
            if parse::is_node(line) {
                if !is_open && !has_headers {
                    log.open(None, None, "");
                    is_open = true;
                }
                let stage = log.stage().filter(|_| is_open);
                stage
                    .into_iter()
                    .for_each(|stage| stage.lines.push(Line { text: line, span: (start..start + line.len()).into() }));
            } else if let Some((stage, block, function)) = header(line) {
                log.open(Some(stage), Some(block), function);
                is_open = true;
            } else if let Some(size) = stated_size(line) {
                if !is_open || log.stage().is_none_or(|stage| !stage.lines.is_empty()) {
                    // Inside a log, a DAG with no header is part of the trace.
                    is_open = log.stage().is_none_or(|stage| stage.name.is_none());
                    is_open.then(|| log.open(None, None, ""));
                }
                log.stage().filter(|_| is_open).into_iter().for_each(|stage| stage.stated_size = Some(size));
            } else if !(line.is_empty() && has_headers || line.starts_with("DbgVal(")) {
                // Only a whole DAG is followed by other text; a warning may come in the middle of one.
                is_open &= has_headers && log.stage().is_some_and(|stage| stage.is_short()) && line.contains("warning");
                log.note(line);
            }
        }
        let ends_in_dag = is_open && !text.replace('\r', "").ends_with("\n\n");
        if let Some(stage) = log.stage() {
            stage.is_cut = stage.lines.is_empty() || ends_in_dag && stage.is_short();
        }
        log
    }

    fn stage(&mut self) -> Option<&mut Stage<'a>> {
        self.functions.last_mut()?.blocks.last_mut()?.stages.last_mut()
    }

    fn open(&mut self, stage: Option<&'a str>, block: Option<&'a str>, name: &'a str) {
        if self.functions.last().is_none_or(|function| function.name != name) {
            self.functions.push(Function { name, ..Function::default() });
        }
        let blocks = &mut self.functions.last_mut().expect("one was just made").blocks;
        if stage == Some("Initial") || blocks.last().is_none_or(|last| last.name != block) {
            blocks.push(Block { name: block, stages: Vec::new() });
        }
        let stages = &mut blocks.last_mut().expect("one was just made").stages;
        stages.push(Stage { name: stage, lines: Vec::new(), stated_size: None, is_cut: false });
    }

    fn note(&mut self, line: &'a str) {
        static OBJECT: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"^(?:fi#(-?\d+)|; global (.+)): (?:size=(\d+)|variable sized), align=(\d+)(, fixed, at location \[SP([+-]\d+)?\])?",
            )
        });
        self.defined.extend(line.strip_prefix("=== ").or_else(|| line.strip_prefix("; defines: ")));
        if line == "Enabling fast-isel" {
            self.fast_isel.extend(self.defined.last());
        }
        if let Some(facts) = line.strip_prefix("; facts:") {
            self.facts.extend(facts.split_whitespace().filter_map(|fact| fact.split_once('=')));
        }
        if let Some((floats, function)) = line.strip_prefix("; floats: ").zip(self.functions.last_mut()) {
            function.floats = Some(match floats {
                "exact" => Floats::Exact,
                "relaxed" => Floats::Relaxed,
                _ => Floats::Flushing,
            });
        }
        if let Some((range, function)) = line.strip_prefix("; vscale: ").zip(self.functions.last_mut()) {
            let (least, greatest) = range.split_once("..").unwrap_or((range, range));
            function.vscales =
                least.parse().ok().filter(|&least| least > 0).map(|least| (least, greatest.parse().ok()));
        }
        if let Some((name, function)) = line.strip_prefix("; alias ").zip(self.functions.last_mut()) {
            function.aliases.push(name);
        }
        if !line.starts_with("fi#") && !line.starts_with("; global ") {
            return;
        }
        let Some((found, function)) = OBJECT.captures(line).zip(self.functions.last_mut()) else { return };
        let group = |at| found.get(at).map(|group| group.as_str());
        let object = Object {
            size: group(3).and_then(|size| size.parse().ok()),
            alignment: found[4].parse().ok().filter(|alignment: &u64| alignment.is_power_of_two()).unwrap_or(1),
            fixed_offset: group(5).and_then(|_| group(6).unwrap_or("0").parse().ok()),
        };
        function.frame.extend(group(1).and_then(|index| Some((index.parse().ok()?, object))));
        function.globals.extend(group(2).map(|name| (name, object)));
    }
}

impl Stage<'_> {
    fn is_short(&self) -> bool {
        self.stated_size.is_some_and(|size| parse::count_nodes(&self.lines) < size)
    }
}
