//! Decides whether a problem has a counterexample, trying the cheap techniques first.
//!
//! Nothing here knows a dialect. `satisfy` answers questions without quantifiers; `instantiate` reduces those that
//! range over the choices of `before` to such questions.

mod abstraction;
mod algebra;
mod columns;
mod concrete;
mod extrema;
mod functions;
mod guess;
mod identical;
mod induction;
mod instantiate;
mod likeness;
mod propagate;
mod quotients;
mod reassociate;
mod satisfy;
mod shortcut;
mod simulate;
#[cfg(test)]
mod testing;
mod undef_sources;

pub use columns::carries_over;
pub use concrete::run_samples;
pub use identical::{are_identical, are_identical_but_for_placement};
pub use induction::{Aligned, is_worth_cutting};
pub use reassociate::reassociated;
pub use shortcut::Shortcut;
pub use undef_sources::mark as mark_undef_sources;

use crate::budget::Deadline;
use crate::encode::{Obligation, Problem, Side, Unknowns};
use crate::solver::Solver;
use crate::term::{Model, TermId, Terms};
use crate::verdict::Doubt;
use enumset::EnumSet;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

#[derive(Clone)]
pub enum Answer {
    /// No values make the question true.
    Never,
    Found(Model, Method),
    Unknown(Cause),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// More effort may decide it.
    Effort,
    Time,
    /// The sides differ, but only where the encoding is too rough to be trusted, for this reason.
    Doubt(Doubt),
    Other(String),
}

/// How hard to try. All questions get the lower efforts first, so that a hard proof cannot hide an easy refutation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    NoSolver,
    Brief,
    Full,
}

/// The costliest technique that an answer needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    Rewriting,
    Simulation,
    Enumeration,
    Abstraction,
    Solver,
}

pub struct Prover<'a> {
    terms: &'a Terms,
    unknowns: &'a Unknowns<'a>,
    solver: &'a mut Solver,
    pub deadline: Deadline,
    /// What each question came to, and for an unknown answer the effort that it got.
    answers: FxHashMap<TermId, (Answer, Effort)>,
    stand_ins: FxHashMap<TermId, TermId>,
    /// Of the goals that the solver has shown cannot hold.
    impossible: FxHashSet<likeness::Shape>,
    /// Bit-blasting has decided a query that the integers could not, so it now gets more work before them.
    integers_have_failed: bool,
    /// Every mismatch is doubted, so a model is worth no more than a reason for `unknown`, and need not be a true one.
    cannot_refute: bool,
    /// What a brief query may cost, in the solver's steps.
    brief_work: u32,
    /// Of all the proofs so far.
    pub method: Method,
    /// If set, how many more times the solver may be asked.
    pub queries_left: Option<u32>,
    without: EnumSet<Shortcut>,
}

impl Effort {
    pub const RISING: [Self; 3] = [Self::NoSolver, Self::Brief, Self::Full];
}

impl Answer {
    pub fn into_model(self) -> Option<Model> {
        if let Self::Found(model, _) = self { Some(model) } else { None }
    }

    /// Asks about each case in turn until one is found.
    fn of_any<T>(cases: impl IntoIterator<Item = T>, mut ask: impl FnMut(T) -> Self) -> Self {
        let mut sofar = Self::Never;
        for case in cases {
            match ask(case) {
                Self::Never => {}
                Self::Unknown(Cause::Effort) if matches!(sofar, Self::Unknown(_)) => {}
                unknown @ Self::Unknown(Cause::Effort | Cause::Doubt(_) | Cause::Other(_)) => sofar = unknown,
                decisive => return decisive,
            }
        }
        sofar
    }
}

impl<'a> Prover<'a> {
    pub fn new(unknowns: &'a Unknowns<'a>, solver: &'a mut Solver, deadline: Deadline) -> Self {
        Self {
            terms: unknowns.terms,
            unknowns,
            solver,
            deadline,
            answers: FxHashMap::default(),
            impossible: FxHashSet::default(),
            stand_ins: FxHashMap::default(),
            integers_have_failed: false,
            cannot_refute: false,
            brief_work: satisfy::BRIEF_WORK,
            method: Method::Rewriting,
            queries_left: None,
            without: EnumSet::empty(),
        }
    }

    pub fn without(self, without: EnumSet<Shortcut>) -> Self {
        Self { without, ..self }
    }

    pub fn takes(&self, shortcut: Shortcut) -> bool {
        !self.without.contains(shortcut)
    }

    /// Looks for inputs and choices of `after` that break an obligation whatever `before` chooses.
    pub fn counterexample(&mut self, problem: &Problem, effort: Effort) -> Answer {
        self.cannot_refute = self.terms.is_true(problem.doubt());
        let mut is_lost = false;
        let answer = Answer::of_any(self.groups(&problem.obligations), |group| {
            let answer = if is_lost { Answer::Never } else { self.break_group(problem, &group, effort) };
            is_lost |= self.cannot_refute && matches!(answer, Answer::Unknown(Cause::Doubt(_)));
            answer
        });
        self.cannot_refute = false;
        answer
    }

    /// The fine print and the doubts are taken in only once there is a model that they might rule out.
    fn break_group(&mut self, problem: &Problem, group: &[&Obligation], effort: Effort) -> Answer {
        let terms = self.terms;
        let mut answer = self.defeat(problem.premise, group, effort);
        let is_too_rough = match &answer {
            Answer::Never => false,
            Answer::Found(..) => true,
            Answer::Unknown(cause) => *cause != Cause::Time && effort == Effort::Full,
        };
        if !is_too_rough {
            return answer;
        }
        let fine_print = problem.fine_print();
        let premise = terms.all([problem.premise, fine_print.facts, fine_print.keeps_claims]);
        if premise != problem.premise {
            answer = self.defeat(premise, group, effort);
        }
        let Answer::Found(model, _) = &answer else { return answer };
        if matches!(self.escape(terms.not(problem.doubt()), model, effort), Answer::Never) {
            return answer;
        }
        let first =
            problem.doubts.iter().find(|(condition, _)| model.satisfies(terms, *condition)).or(problem.doubts.first());
        match self.defeat(terms.and_not(premise, problem.doubt()), group, effort.min(Effort::Brief)) {
            Answer::Unknown(Cause::Effort) if effort == Effort::NoSolver => Answer::Unknown(Cause::Effort),
            found @ Answer::Found(..) => found,
            _ => Answer::Unknown(first.map_or(Cause::Effort, |(_, doubt)| Cause::Doubt(doubt.clone()))),
        }
    }

    /// Looks for inputs that make `condition` hold whatever `before` chooses.
    pub fn unavoidable(&mut self, condition: TermId, effort: Effort) -> Answer {
        let whatever = Obligation::broken_by(self.terms.bool(true));
        self.defeat(condition, &[&whatever], effort)
    }

    /// Obligations that share no choice of `before` can each be met on their own.
    fn groups<'p>(&self, obligations: &'p [Obligation]) -> Vec<Vec<&'p Obligation>> {
        let mut sets = UnionFind::new(obligations.len());
        let mut first_user: FxHashMap<TermId, usize> = FxHashMap::default();
        for (at, obligation) in obligations.iter().enumerate() {
            // A term that an earlier obligation has reached leads to its choices, so the walk can stop there.
            self.terms.cone_where(&[obligation.broken], |term| {
                self.terms.marks(term).meets(Side::Before.freedoms()) && {
                    let first = *first_user.entry(term).or_insert(at);
                    sets.union(first, at);
                    first == at
                }
            });
        }
        let mut groups: BTreeMap<usize, Vec<_>> = BTreeMap::new();
        for (at, obligation) in obligations.iter().enumerate() {
            groups.entry(sets.find(at)).or_default().push(obligation);
        }
        groups.into_values().collect()
    }
}
