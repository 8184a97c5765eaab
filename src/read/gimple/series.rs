//! The dumps of one compilation, paired pass by pass.

use super::dump::Body;
use super::lower::Between;
use super::program::without_uid;
use super::syntax::Function;
use super::unit::Unit;
use super::{Relation, bodies, content};
use crate::read::{BadInput, Options, Pair, Pairs, REVERSED, Unpaired};
use crate::source::Source;
use crate::verdict::GimpleDoubt;
use indexmap::IndexMap;
use std::sync::Arc;

/// The first dump in SSA form. Those before it show the front end's work in other grammars.
const FIRST_PASS: &str = "ssa";
/// The first dump after all the interprocedural passes.
const AFTER_IPA: &str = "fixup_cfg3";
/// Written by `-fdump-tree-all`, but with no functions in them.
const NOT_PASSES: &[&str] = &["statistics", "earlydebug", "debug"];

/// The parts of `NAME.c.034t.ccp1`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct DumpName {
    pub unit: String,
    number: u32,
    pass: String,
}

pub struct Series {
    /// What the results are filed under.
    pub name: String,
    pub dumps: Vec<(DumpName, Arc<Source>)>,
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
    /// The text of the dump with which checking starts, if there is one.
    pub fn first_text(&self) -> Option<&str> {
        self.dumps.iter().find(|(name, _)| name.pass == FIRST_PASS).map(|(_, source)| source.text())
    }

    /// One pair for each function and each pass that changes it.
    pub fn pairs(mut self, options: &Options) -> Result<Pairs, BadInput> {
        self.dumps.sort_by(|a, b| a.0.cmp(&b.0));
        let first = self.dumps.iter().position(|(name, _)| name.pass == FIRST_PASS);
        let dumps = &self.dumps[first.unwrap_or(0)..];
        let all: Vec<_> = dumps.iter().map(|(_, source)| bodies(source)).collect::<Result<_, _>>()?;
        let mut histories = IndexMap::<_, Vec<_>>::new();
        for ((name, _), bodies) in dumps.iter().zip(&all) {
            bodies.iter().for_each(|body| histories.entry(&body.name).or_default().push((name, body)));
        }
        let mut unit = Unit::new(&options.gcc, histories.values().map(|history| last_whole(history)));
        unit.note_owners(histories.values().map(|history| history[0].1));
        if first.is_some() {
            unit.note_all_uses(&all[0]);
        }
        let mut found = Pairs::default();
        for (function, history) in histories.into_iter().filter(|(function, _)| options.wants(function)) {
            let (file, function) = (self.name.clone(), function.clone());
            for Step { pass, bodies, crosses_ipa } in steps(&history) {
                let between =
                    if pass == "vect" || pass.starts_with("slp") { Between::Vectoriser } else { Between::Pass };
                let mut add = |step, bodies| {
                    let content =
                        content(&unit, bodies, between, |functions| relation(&unit, pass, crosses_ipa, functions));
                    found.pairs.push(Pair { step: Some(step), ..Pair::new(&file, &function, content) });
                };
                add(pass.into(), bodies);
                if options.both_ways {
                    add(format!("{pass} {REVERSED}"), [bodies[1], bodies[0]]);
                }
            }
            // How a clone came to be is no step of its own.
            if *history[0].0 != dumps[0].0 && first.is_some() {
                found.unpaired.push(Unpaired { file, function, is_in_before: false });
            }
        }
        Ok(found)
    }
}

/// A part that `fnsplit` makes is not dumped if it is inlined again, so a body that calls one would say too little.
fn last_whole<'a>(history: &[(&DumpName, &'a Body)]) -> &'a Body {
    history.iter().rfind(|(_, body)| !body.text().contains(".part.")).unwrap_or(&history[history.len() - 1]).1
}

struct Step<'a> {
    pass: &'a str,
    bodies: [&'a Body; 2],
    crosses_ipa: bool,
}

/// `ifcvt` keeps two copies of a loop, of which only one need be right, and `vect` leaves dead statements that may
/// overflow. So they are one step, with the dead code elimination that follows.
fn steps<'a>(history: &[(&'a DumpName, &'a Body)]) -> Vec<Step<'a>> {
    let (mut steps, (mut since, mut before)) = (Vec::new(), history[0]);
    let mut is_vectorising = false;
    for (at, &(name, after)) in history.iter().enumerate().skip(1) {
        if before.says_the_same_as(after) {
            (since, before, is_vectorising) = (name, after, false);
            continue;
        }
        let is_cleaned_next = history.get(at + 1).is_some_and(|(next, _)| next.pass.starts_with("dce"));
        let is_versioned = after.text().contains(".LOOP_VECTORIZED") && at + 1 < history.len();
        if is_versioned || name.pass == "vect" && is_cleaned_next {
            is_vectorising = true;
            continue;
        }
        let pass = if std::mem::take(&mut is_vectorising) { "vect" } else { &name.pass };
        let crosses_ipa = name.pass == AFTER_IPA || name.number > since.number + MOST_SKIPPED_PASSES;
        steps.push(Step { pass, bodies: [before, after], crosses_ipa });
        (since, before) = (name, after);
    }
    steps
}

/// A longer gap between two dumps of a function may hide the interprocedural passes.
const MOST_SKIPPED_PASSES: u32 = 38;

fn relation(unit: &Unit, pass: &str, crosses_ipa: bool, functions: [&Function; 2]) -> Relation {
    let [before, after] = functions.map(|function| {
        let local = function.calls().filter(|(callee, _)| unit.defines(callee));
        let mut callees: Vec<_> = local.map(|(callee, _)| without_uid(&callee).to_string()).collect();
        callees.sort_unstable();
        callees
    });
    match pass.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "einline" if before != after => Relation::Unrelated("this step inlines calls, so its sides are not a pair"),
        "fnsplit" if before != after => {
            Relation::Unrelated("this step splits the function, so its sides are not a pair")
        }
        "tailr" if before != after => {
            Relation::Unrelated("this step turns recursion into a loop, so its sides are not a pair")
        }
        _ if crosses_ipa && before != after => {
            Relation::Unrelated("the interprocedural passes inline, merge or clone here, so the sides are not a pair")
        }
        "einline" => Relation::Doubted(GimpleDoubt::UnseenInlining),
        _ if crosses_ipa => Relation::Doubted(GimpleDoubt::Interprocedural),
        _ => Relation::Plain,
    }
}
