//! Decides a query over bit-vectors by way of gates and CaDiCaL. Most queries are small, and are answered in less time
//! than Z3 takes to set up.

mod clauses;
mod gates;
#[cfg(test)]
mod tests;
mod words;

use super::{Limit, Reply};
use crate::bits::Bits;
use crate::budget::Deadline;
use crate::stats::Step;
use crate::term::{Model, TermId, Terms, lower_floats};
use crate::work::{self, Weight};
use clauses::Clauses;
use gates::Signal;
use words::Translation;

/// More would take over a gigabyte.
const MAX_GATES: usize = 4_000_000;
/// What a conflict costs in steps of work: this much, and one more for so many variables.
const CONFLICT_WORK: usize = 60;
const VARIABLES_PER_STEP: usize = 100;

/// The solver asks whether to stop after every few decisions, which together take about this many steps of work and
/// one more for so many variables.
const POLL_WORK: usize = 20;
const VARIABLES_PER_POLL_STEP: usize = 100;

/// Counts the work of a search, and ends it at the deadline.
struct Watch {
    deadline: Deadline,
    variables: usize,
}

impl cadical::Callbacks for Watch {
    fn terminate(&mut self) -> bool {
        work::spend(Weight::SolverStep, POLL_WORK + self.variables / VARIABLES_PER_POLL_STEP);
        self.deadline.has_passed()
    }
}

/// `goal` has no functions.
pub fn check(terms: &Terms, goal: TermId, limit: Limit) -> Reply<Model> {
    let _timer = Step::Gates.begin();
    let most_gates = limit.work.map_or(MAX_GATES, |work| MAX_GATES.min(work as usize));
    let affordable = limit.affords(Weight::Gate).unwrap_or(usize::MAX);
    let Some(Translation { circuit, goal, variables }) =
        words::translate(terms, lower_floats(terms, goal), most_gates.min(affordable))
    else {
        work::spend(Weight::Gate, most_gates.min(affordable) + 2);
        if affordable < most_gates {
            return Reply::OutOfBudget;
        }
        let too_large = || Reply::Failed(format!("a query has over {MAX_GATES} gates"));
        return limit.work.map_or_else(too_large, |_| Reply::OutOfBudget);
    };
    work::spend(Weight::Gate, circuit.gates().len());
    if goal == Signal::FALSE {
        return Reply::Unsatisfiable;
    }
    let clauses = Clauses::of(&circuit, goal);
    drop(circuit);
    search(&clauses, limit.work, limit.deadline).map(|solver| {
        let (mut model, is_set) =
            (Model::default(), |&bit: &Signal| clauses.literal(bit).and_then(|it| solver.value(it)) == Some(true));
        for (symbol, word) in variables {
            model.set(symbol, &[], Bits::from_bools(&word.iter().map(is_set).collect::<Vec<_>>()));
        }
        model
    })
}

fn search(clauses: &Clauses, work: Option<u32>, deadline: Deadline) -> Reply<cadical::Solver<Watch>> {
    let _timer = Step::Sat.begin();
    // A short search is over before simplifying the clauses would pay.
    let configuration = if work.is_some() { "plain" } else { "default" };
    let mut solver = cadical::Solver::with_config(configuration).expect("CaDiCaL has this configuration");
    solver.reserve(clauses.variables as i32);
    clauses.iter().for_each(|clause| solver.add_clause(clause.iter().copied()));
    if let Some(work) = work {
        let conflicts = work as usize / (CONFLICT_WORK + clauses.variables / VARIABLES_PER_STEP);
        solver.set_limit("conflicts", conflicts as i32).expect("CaDiCaL has this limit");
    }
    solver.set_callbacks(Some(Watch { deadline, variables: clauses.variables }));
    match solver.solve() {
        Some(false) => Reply::Unsatisfiable,
        Some(true) => Reply::Satisfiable(solver),
        None => Reply::OutOfBudget,
    }
}
