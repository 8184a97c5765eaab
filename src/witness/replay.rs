//! Runs both graphs on the values of a model, outside the query that found it.

use super::values::Viewer;
use crate::bits::Bits;
use crate::decide::{Answer, Effort, Prover};
use crate::encode::{Obligation, Problem, Scenario, Side};
use crate::graph::Graph;
use crate::term::{Model, SymbolId, TermId};
use crate::verdict::{Cause, Kind};
use indexmap::IndexSet;
use std::cell::RefCell;

/// A variable, or a function at some arguments.
pub type Cell = (SymbolId, Vec<Bits>);

/// The pair, with the executions that count.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub scenario: Scenario<'a>,
    pub graphs: &'a [Graph; 2],
}

/// A counterexample that no choice of `before` escapes.
#[derive(Clone, Copy)]
pub struct Replay<'a> {
    pub viewer: Viewer<'a>,
    pub graphs: &'a [Graph; 2],
    pub failed: &'a Obligation,
    pub kind: Kind,
    /// That it fails, in terms of what each side is still free in.
    pub fails: TermId,
}

impl Subject<'_> {
    pub fn traced(self) -> Self {
        Self { scenario: Scenario { traces: true, ..self.scenario }, ..self }
    }

    /// Runs both graphs with the inputs and the choices of `after` that `model` gives, and shows that no choice of
    /// `before` matches or has UB.
    pub fn replay<T>(
        self,
        prover: &mut Prover,
        model: &Model,
        effort: Effort,
        look: impl FnOnce(&mut Prover, Replay) -> T,
    ) -> Result<T, Cause> {
        let terms = self.scenario.terms();
        self.replay_with(prover, &|symbol, args| model.lookup(terms, symbol, args), model, effort, look)
    }

    /// The cells that the two sides ask for, in that order.
    pub fn cells(self, model: &Model) -> Vec<Cell> {
        let (terms, asked) = (self.scenario.terms(), RefCell::new(IndexSet::new()));
        let values = |symbol, args: &[TermId]| {
            let row = args.iter().map(|&arg| terms.as_const(arg).cloned()).collect::<Option<Vec<_>>>();
            asked.borrow_mut().extend(row.map(|row| (symbol, row)));
            model.lookup(terms, symbol, args)
        };
        drop(Problem::new(self.scenario.with_values(&values, self.graphs), self.graphs));
        asked.into_inner().into_iter().collect()
    }

    /// `readings` is a first guess at how `after` reads undef.
    pub fn replay_with<T>(
        self,
        prover: &mut Prover,
        values: &dyn Fn(SymbolId, &[TermId]) -> TermId,
        readings: &Model,
        effort: Effort,
        look: impl FnOnce(&mut Prover, Replay) -> T,
    ) -> Result<T, Cause> {
        let (terms, graphs) = (self.scenario.terms(), self.graphs);
        let does_not_replay = |why: &str| {
            tracing::debug!("in the replay, {why}");
            Cause::Other("a counterexample was found, but it did not replay".into())
        };
        let problem = Problem::new(self.scenario.with_values(values, graphs), graphs)
            .map_err(|_| does_not_replay("the pair cannot be encoded"))?;
        let (broken, lazy_axioms) =
            (terms.any(problem.obligations.iter().map(|obligation| obligation.broken)), problem.lazy_axioms());
        // The facts limit where `before` may put its objects.
        let fails = terms.implies(
            lazy_axioms.facts,
            terms.all([problem.premise, lazy_axioms.keeps_claims, broken, terms.not(problem.doubt())]),
        );
        if terms.is_false(fails) {
            return Err(does_not_replay("nothing is broken"));
        }
        // Undef may be read at other places than in the query, so its readings may have to be found again.
        let model = &match prover.find_choices(fails, readings, effort.min(Effort::Brief)) {
            Answer::Never => readings.clone(),
            _ => match prover.counterexample(&problem, effort) {
                Answer::Found(readings, _) => readings,
                Answer::Never => return Err(does_not_replay("before has a choice that matches")),
                Answer::Unknown(cause) => return Err(cause),
            },
        };
        match prover.find_choices(fails, model, effort) {
            Answer::Never if model.satisfies(terms, lazy_axioms.facts) => {}
            Answer::Never => return Err(does_not_replay("the objects cannot lie where they are said to")),
            Answer::Found(..) => return Err(does_not_replay("before has a choice that matches")),
            Answer::Unknown(cause) => return Err(cause),
        }
        let failed = problem.obligations.iter().filter(|obligation| model.satisfies(terms, obligation.broken));
        // One that hangs on a choice of `before` may be met by another choice, and so explain nothing.
        let rank =
            |obligation: &&Obligation| (obligation.kind, terms.marks(obligation.broken).meets(Side::Before.freedoms()));
        let failed = failed.min_by_key(rank).ok_or_else(|| does_not_replay("nothing is broken"))?;
        let is_undef = failed.kind == Kind::Value && terms.marks(failed.broken).meets(Side::After.undef_uses());
        let kind = if is_undef { Kind::Undef } else { failed.kind };
        Ok(look(prover, Replay { viewer: Viewer { terms, model, problem: &problem }, graphs, failed, kind, fails }))
    }
}

impl Replay<'_> {
    pub fn reason(self) -> String {
        let subject = &self.failed.subject;
        match self.kind {
            Kind::Ub => "after has undefined behaviour where before has none".into(),
            Kind::Poison => format!("{subject} is poison in after but not in before"),
            Kind::Events => format!("after has {subject} where before has something else"),
            Kind::Value | Kind::Memory => format!("{subject} differs"),
            Kind::Undef => format!("through undef, {subject} can take a value in after that it cannot in before"),
        }
    }
}
