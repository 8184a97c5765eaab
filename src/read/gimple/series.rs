//! The dumps of one compilation, paired pass by pass.

use super::chain::{self, Birth, Break, Histories};
use super::dump::Body;
use super::steps::{Step, steps};
use super::unit::Unit;
use super::{NAMESAKES, bodies, pair_of};
use crate::read::{BadInput, Content, Options, Pairs, Record, Steps, Unpaired};
use crate::source::Source;
use crate::verdict::Stage;
use indexmap::IndexMap;
use std::rc::Rc;
use std::sync::Arc;

/// The first dump in SSA form. Those before it show the front end's work in other grammars.
pub(super) const FIRST_PASS: &str = "ssa";
/// The first dump after all the interprocedural passes.
pub(super) const AFTER_IPA: &str = "fixup_cfg3";
/// Written by `-fdump-tree-all`, but with no GIMPLE in them.
const NOT_PASSES: &[&str] = &["original", "statistics", "earlydebug", "debug"];
/// GCC makes this dump even if the pass does not run.
const MAY_BE_EMPTY: &str = "profile_estimate";
/// A message lists no more functions.
const MAX_NAMED: usize = 5;

/// The parts of `NAME.c.034t.ccp1`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct DumpName {
    pub unit: String,
    pub(super) number: u32,
    pub(super) pass: String,
}

/// Who had the dumps written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// We did, of every pass, so whatever is missing is an error.
    Run,
    /// The user did, of any passes.
    Folder,
}

/// The dumps that have one function, in order. It is never empty.
pub(super) type History = Vec<(Rc<DumpName>, Rc<Body>)>;

pub struct Series {
    /// What the results are filed under.
    name: String,
    origin: Origin,
    /// The dumps that could be read, in order.
    dumps: Vec<Rc<DumpName>>,
    first: Option<Arc<Source>>,
    histories: Histories,
    errors: Vec<BadInput>,
}

impl DumpName {
    /// None for any other file, and for a dump that shows no functions.
    pub fn parse(file: &str) -> Option<Self> {
        let (rest, pass) = file.rsplit_once("t.").filter(|(_, pass)| !pass.contains('.'))?;
        let (unit, number) = rest.rsplit_once('.').filter(|_| !NOT_PASSES.contains(&pass))?;
        Some(Self { unit: unit.into(), number: number.parse().ok()?, pass: pass.into() })
    }
}

impl Series {
    /// Loads the dumps one at a time, and keeps only those in which the text of some function is new.
    pub fn read<F>(
        name: String,
        origin: Origin,
        mut files: Vec<(DumpName, F)>,
        mut load: impl FnMut(F) -> Result<Arc<Source>, BadInput>,
    ) -> Self {
        files.sort_by(|a, b| a.0.cmp(&b.0));
        let first = files.iter().position(|(name, _)| name.pass == FIRST_PASS);
        let (dumps, histories, errors) = Default::default();
        let mut series = Self { name, origin, dumps, first: None, histories, errors };
        for (name, file) in files.into_iter().skip(first.unwrap_or(0)) {
            let added = load(file).and_then(|source| series.add(name.into(), source));
            series.errors.extend(added.err());
        }
        series
    }

    fn add(&mut self, name: Rc<DumpName>, source: Arc<Source>) -> Result<(), BadInput> {
        let bodies = bodies(&source)?;
        if bodies.is_empty() && name.pass != MAY_BE_EMPTY {
            return Err(BadInput(format!("error: {} has no function; the dump is cut short\n", source.name())));
        }
        for body in bodies {
            let history = self.histories.entry(body.name.clone()).or_default();
            let unchanged = history.last().map(|(_, last)| last).filter(|last| last.is_written_like(&body)).cloned();
            history.push((name.clone(), unchanged.unwrap_or_else(|| body.into())));
        }
        if name.pass == FIRST_PASS {
            self.first = Some(source);
        }
        self.dumps.push(name);
        Ok(())
    }

    /// The text of the dump with which checking starts, if there is one.
    pub fn first_text(&self) -> Option<&str> {
        self.first.as_deref().map(Source::text)
    }

    /// What is not checked, and why; and a record for each function and each pass that changes it.
    pub fn steps(mut self, mut options: Options) -> (Pairs, Steps) {
        let passes: Vec<_> = self.dumps.iter().map(|name| &*name.pass).collect();
        let breaks = chain::breaks(&self.histories, &passes, &options.gcc, self.origin == Origin::Run);
        let starts_whole =
            self.first.is_some() && !breaks.iter().any(|it| matches!(it.0, Break::Start(_) | Break::Absent));
        let mut found = self.unchecked(&passes, &options);
        self.report_breaks(breaks.into_iter().filter(|(_, function)| options.wants(function)), &mut found);
        found.errors.append(&mut self.errors);

        let mut unit = Unit::new(std::mem::take(&mut options.gcc), self.histories.values().map(last_whole));
        unit.note_owners(self.histories.values().map(|history| &*history[0].1));
        if starts_whole {
            let firsts = self.histories.values().map(|history| &history[0]);
            unit.note_all_uses(firsts.filter(|(name, _)| name.pass == FIRST_PASS).map(|(_, body)| &**body));
        }
        self.histories.retain(|function, _| options.wants(function));
        let (shared, both_ways) = (Rc::new((Rc::new(unit), self.name)), options.both_ways);
        let records =
            self.histories.into_values().flat_map(move |history| records(&history, shared.clone(), both_ways));
        (found, Box::new(records))
    }

    /// The stages that no dump shows, and the clones, which are checked only from where they appear.
    fn unchecked(&self, passes: &[&str], options: &Options) -> Pairs {
        let mut found = Pairs { unclaimed: vec![Stage::FrontEnd, Stage::CodeGeneration], ..Pairs::default() };
        let wanted = || self.histories.iter().filter(|(function, _)| options.wants(function));
        let clones =
            wanted().filter(|(function, history)| matches!(chain::birth(function, history, passes), Birth::Made));
        let unpaired =
            |function: &String| Unpaired { file: self.name.clone(), function: function.clone(), is_in_before: false };
        found.unpaired.extend(clones.map(|(function, _)| unpaired(function)));
        let stages = [
            (!found.unpaired.is_empty(), Stage::Cloning),
            (options.functions.is_empty() && chain::has_assembly(&self.histories, &options.gcc), Stage::Assembly),
            (wanted().any(|(_, history)| has_nan(history)), Stage::NanBits),
        ];
        found.unclaimed.extend(stages.into_iter().filter(|(is_there, _)| *is_there).map(|(_, stage)| stage));
        found
    }

    fn report_breaks<'a>(&self, breaks: impl Iterator<Item = (Break, &'a str)>, found: &mut Pairs) {
        let mut grouped = IndexMap::<_, Vec<_>>::new();
        breaks.for_each(|(lack, function)| grouped.entry(lack).or_default().push(function));
        for (lack, functions) in grouped {
            let named: Vec<_> = functions.iter().take(MAX_NAMED).map(|name| format!("`{name}`")).collect();
            let more = functions.len() - named.len();
            let which = named.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() };
            let what = format!("{lack} on {which} of {}", self.name);
            match self.origin {
                Origin::Run => found.errors.push(BadInput(format!("error: GCC left no dump of {what}\n"))),
                Origin::Folder => found.unclaimed.push(Stage::NotDumped(what)),
            }
        }
    }
}

/// Those of one function. `shared` is its unit and the name of its file.
fn records(history: &History, shared: Rc<(Rc<Unit>, String)>, both_ways: bool) -> Steps {
    if let Some([(name, first), (_, second)]) = history.array_windows().find(|[a, b]| a.0 == b.0) {
        let content = Content::Unsupported(NAMESAKES.into());
        return Box::new([pair_of(&shared.1, Some(name.pass.clone()), [first, second], content).into()].into_iter());
    }
    let of_step = move |step: Step| -> Vec<Record> {
        let ways = [false].into_iter().chain(both_ways.then_some(true));
        match step.instrumentation() {
            Some(stage) => vec![stage.into()],
            None => ways.map(|is_reversed| step.pair(&shared.0, &shared.1, is_reversed).into()).collect(),
        }
    };
    Box::new(steps(history).into_iter().flat_map(of_step))
}

/// A pass that changes no more than the bits of such a constant leaves the text as it was, and so makes no step.
fn has_nan(history: &History) -> bool {
    let is_word_end = |rest: &str| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    let mut versions = history.chunk_by(|a, b| Rc::ptr_eq(&a.1, &b.1));
    versions.any(|alike| alike[0].1.text().split(" Nan").skip(1).any(is_word_end))
}

/// A part that `fnsplit` makes is not dumped if it is inlined again, so a body that calls one would say too little.
fn last_whole(history: &History) -> &Body {
    &history.iter().rfind(|(_, body)| !body.text().contains(".part.")).unwrap_or(&history[history.len() - 1]).1
}
