//! Decides one query at a time, trying the cheap techniques first.
//!
//! Nothing here knows a dialect or a graph. `satisfy` answers questions without quantifiers; `cegis` reduces those that
//! range over the choices of `before` to such questions; `premises` picks what a proof in a region may use.

mod abstraction;
mod ackermann;
mod algebra;
mod budget;
mod cegis;
mod extrema;
mod guess;
mod likeness;
mod premises;
mod propagate;
mod quotients;
mod sampling;
mod satisfy;
mod shortcut;
#[cfg(test)]
mod testing;

pub use budget::Budget;
pub use premises::{Premises, Reach};
pub use sampling::{Sampler, frequencies};
pub use shortcut::Shortcut;

use crate::encode::{Obligation, Problem, Side, Unknowns};
use crate::solver::Solver;
use crate::term::{Model, TermId, Terms};
use crate::verdict::{Cause, Technique};
use cegis::Models;
use enumset::EnumSet;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::collections::BTreeMap;

#[derive(Clone)]
pub enum Answer {
    /// No values make the question true.
    Never,
    Found(Model, Technique),
    Unknown(Cause),
}

/// How hard to try. All questions get the lower efforts first, so that a hard proof cannot hide an easy refutation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    NoSolver,
    Brief,
    Full,
}

pub struct Prover<'a> {
    pub terms: &'a Terms,
    pub unknowns: &'a Unknowns<'a>,
    solver: &'a RefCell<Solver>,
    budget: Budget,
    without: EnumSet<Shortcut>,
    /// What each question came to, and for an unknown answer the effort that it got.
    answers: FxHashMap<TermId, (Answer, Effort)>,
    /// For obligations that were proved together, the premises that they were proved from.
    proved: FxHashMap<Vec<TermId>, Vec<premises::Grounds>>,
    stand_ins: FxHashMap<TermId, TermId>,
    /// Of the goals that the solver has shown cannot hold.
    impossible: FxHashSet<likeness::Shape>,
    /// Bit-blasting has decided a query that the integers could not, so it now gets more work before them.
    integers_have_failed: bool,
    /// The costliest that a proof so far has needed.
    technique: Technique,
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
                decisive @ (Self::Found(..) | Self::Unknown(Cause::Time)) => return decisive,
                unknown => sofar = unknown,
            }
        }
        sofar
    }
}

impl<'a> Prover<'a> {
    pub fn new(
        unknowns: &'a Unknowns<'a>,
        solver: &'a RefCell<Solver>,
        budget: Budget,
        without: EnumSet<Shortcut>,
    ) -> Self {
        Self {
            terms: unknowns.terms,
            unknowns,
            solver,
            budget,
            without,
            answers: FxHashMap::default(),
            proved: FxHashMap::default(),
            stand_ins: FxHashMap::default(),
            impossible: FxHashSet::default(),
            integers_have_failed: false,
            technique: Technique::Rewriting,
        }
    }

    /// Whether its terms and variables are these. Those of two tables must never meet.
    pub fn knows(&self, unknowns: &Unknowns) -> bool {
        std::ptr::addr_eq(self.unknowns, unknowns)
    }

    pub fn budget(&self) -> Budget {
        self.budget
    }

    /// Does `work` on another budget. What it proves is remembered.
    pub fn within<T>(&mut self, budget: Budget, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.budget, budget);
        let result = work(self);
        self.budget = outer;
        result
    }

    pub fn technique(&self) -> Technique {
        self.technique
    }

    /// How often the solver has been asked about this pair.
    pub fn queries(&self) -> u32 {
        self.solver.borrow().queries()
    }

    fn honours_work_limits(&self) -> bool {
        self.solver.borrow().honours_work_limits()
    }

    pub fn takes(&self, shortcut: Shortcut) -> bool {
        !self.without.contains(shortcut)
    }

    /// Looks for inputs and choices of `after` that break an obligation whatever `before` chooses.
    pub fn counterexample(&mut self, problem: &Problem, effort: Effort) -> Answer {
        let (cannot_refute, mut is_lost) = (self.terms.is_true(problem.doubt()), false);
        let models = if cannot_refute { Models::Likely } else { Models::Certain };
        Answer::of_any(self.groups(&problem.obligations), |group| {
            let answer = if is_lost { Answer::Never } else { self.break_group(problem, &group, effort, models) };
            is_lost |= cannot_refute && matches!(answer, Answer::Unknown(Cause::Doubt(_)));
            answer
        })
    }

    /// The lazy axioms and the doubts are taken in only once there is a model that they might rule out.
    fn break_group(&mut self, problem: &Problem, group: &[&Obligation], effort: Effort, models: Models) -> Answer {
        let terms = self.terms;
        let mut answer = self.cegis(problem.premise, group, effort, models);
        let is_too_rough = match &answer {
            Answer::Never => false,
            Answer::Found(..) => true,
            Answer::Unknown(cause) => *cause != Cause::Time && effort == Effort::Full,
        };
        if !is_too_rough {
            return answer;
        }
        let lazy_axioms = problem.lazy_axioms();
        let premise = terms.all([problem.premise, lazy_axioms.facts, lazy_axioms.keeps_claims]);
        if premise != problem.premise {
            answer = self.cegis(premise, group, effort, models);
        }
        let Answer::Found(model, _) = &answer else { return answer };
        if matches!(self.find_choices(terms.not(problem.doubt()), model, effort), Answer::Never) {
            return answer;
        }
        let first =
            problem.doubts.iter().find(|(condition, _)| model.satisfies(terms, *condition)).or(problem.doubts.first());
        match self.exists_forall(terms.and_not(premise, problem.doubt()), group, effort.min(Effort::Brief)) {
            Answer::Unknown(Cause::Effort) if effort == Effort::NoSolver => Answer::Unknown(Cause::Effort),
            found @ Answer::Found(..) => found,
            _ => Answer::Unknown(first.map_or(Cause::Effort, |(_, doubt)| Cause::Doubt(doubt.clone()))),
        }
    }

    /// Looks for inputs that make `condition` hold whatever `before` chooses.
    pub fn unavoidable(&mut self, condition: TermId, effort: Effort) -> Answer {
        let whatever = Obligation::broken_by(self.terms.bool(true));
        self.exists_forall(condition, &[&whatever], effort)
    }

    /// Obligations that share no choice of `before` can each be met on their own.
    pub fn groups<'p>(&self, obligations: &'p [Obligation]) -> Vec<Vec<&'p Obligation>> {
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
