//! Cuts the dumps of one function into steps, and says how far each is a pair.

use super::dump::Body;
use super::lower::Between;
use super::program::without_uid;
use super::series::{AFTER_IPA, History};
use super::syntax::Function;
use super::unit::Unit;
use super::{Relation, content, pair_of};
use crate::read::pending::Unread;
use crate::read::{Content, Pending, REVERSED, Sides};
use crate::verdict::{GimpleDoubt, Stage};
use std::rc::Rc;

/// A longer gap between two dumps of a function may hide the interprocedural passes.
const MOST_SKIPPED_PASSES: u32 = 38;
/// The passes that add checks, by their names without a number.
const INSTRUMENTING: &[&str] =
    &["asan", "tsan", "ubsan", "sanopt", "sancov", "sancov_O", "hardcbr", "hardcmp", "hardcfr"];
/// The start of the names of the profiler's counters and functions. Its pass is interprocedural, and has no dump here.
const PROFILER: &str = "__gcov";
/// In a dump, with its declaration and its notes.
const BYTES_PER_STATEMENT: usize = 150;

#[derive(Clone)]
pub struct Step {
    pass: String,
    bodies: [Rc<Body>; 2],
    crosses_ipa: bool,
}

struct InUnit(Step, Rc<Unit>);

impl Unread for InUnit {
    fn read(&self) -> Content {
        let Self(step, unit) = self;
        content(unit, step.bodies.each_ref().map(|body| &**body), Between::Pass, |sides| step.relation(unit, sides))
    }

    fn size(&self) -> usize {
        self.0.bodies.iter().map(|body| body.text().len()).max().unwrap_or(0) / BYTES_PER_STATEMENT
    }
}

/// Each `after` is the next `before`, but for what `Body::says_the_same_as` passes over.
///
/// `ifcvt` keeps two copies of a loop, of which only one need be right, and `vect` leaves dead statements that may
/// overflow. So they are one step, with the dead code elimination that follows.
pub fn steps(history: &History) -> Vec<Step> {
    let (mut steps, mut last) = (Vec::new(), &history[0]);
    let mut is_vectorising = false;
    for (at, next @ (name, after)) in history.iter().enumerate().skip(1) {
        let (since, before) = last;
        if Rc::ptr_eq(before, after) || before.says_the_same_as(after) {
            (last, is_vectorising) = (next, false);
            continue;
        }
        let is_cleaned_next = history.get(at + 1).is_some_and(|(next, _)| next.pass.starts_with("dce"));
        let is_versioned = after.text().contains(".LOOP_VECTORIZED") && at + 1 < history.len();
        if is_versioned || name.pass == "vect" && is_cleaned_next {
            is_vectorising = true;
            continue;
        }
        let pass = if std::mem::take(&mut is_vectorising) { "vect" } else { &name.pass };
        let crosses_ipa = name.pass == AFTER_IPA || name.number > since.number.saturating_add(MOST_SKIPPED_PASSES);
        steps.push(Step { pass: pass.into(), bodies: [before.clone(), after.clone()], crosses_ipa });
        last = next;
    }
    steps
}

impl Step {
    /// The name of its pass, without the number of the run.
    fn family(&self) -> &str {
        self.pass.trim_end_matches(|c: char| c.is_ascii_digit())
    }

    /// The stage that it is, if it adds behaviour on purpose.
    pub fn instrumentation(&self) -> Option<Stage> {
        let [had_counters, has_counters] = self.bodies.each_ref().map(|body| body.text().contains(PROFILER));
        let pass = match self.family() {
            _ if has_counters && !had_counters => "profile",
            family if INSTRUMENTING.contains(&family) => family.trim_end_matches("_O"),
            _ => return None,
        };
        Some(Stage::Instrumentation(pass.into()))
    }

    pub fn pair(&self, unit: &Rc<Unit>, file: &str, is_reversed: bool) -> Pending {
        let (mut step, mut name) = (self.clone(), self.pass.clone());
        if is_reversed {
            step.bodies.reverse();
            name = format!("{name} {REVERSED}");
        }
        let bodies = step.bodies.clone();
        pair_of(file, Some(name), [&bodies[0], &bodies[1]], Sides::Unread(Rc::new(InUnit(step, unit.clone()))))
    }

    fn relation(&self, unit: &Unit, functions: [&Function; 2]) -> Relation {
        let [before, after] = functions.map(|function| {
            let local = function.calls().filter(|(callee, _)| unit.defines(callee));
            let mut callees: Vec<_> = local.map(|(callee, _)| without_uid(&callee).to_string()).collect();
            callees.sort_unstable();
            callees
        });
        match self.family() {
            "einline" if before != after => Relation::Unrelated("this step inlines calls, so its sides are not a pair"),
            "fnsplit" if before != after => {
                Relation::Unrelated("this step splits the function, so its sides are not a pair")
            }
            "tailr" if before != after => {
                Relation::Unrelated("this step turns recursion into a loop, so its sides are not a pair")
            }
            _ if self.crosses_ipa && before != after => Relation::Unrelated(
                "the interprocedural passes inline, merge or clone here, so the sides are not a pair",
            ),
            "einline" => Relation::Doubted(GimpleDoubt::UnseenInlining),
            _ if self.crosses_ipa => Relation::Doubted(GimpleDoubt::Interprocedural),
            _ => Relation::Plain,
        }
    }
}
