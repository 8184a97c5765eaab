//! A count of the work that this thread has done. Unlike its CPU time, it is the same on every run and every machine.
//!
//! Each kind of step is weighed by roughly the time that it takes, so that a unit of work is about a microsecond.

use std::cell::Cell;

/// The weight of a step, in thousandths of a unit.
#[derive(Clone, Copy)]
pub enum Weight {
    /// Visiting or evaluating a term, or executing a node without terms.
    Visit = 40,
    Term = 200,
    /// A step of Z3's resource limit, or of ours for the SAT solver.
    SolverStep = 330,
    /// Making a gate and giving its clauses to the SAT solver.
    Gate = 700,
    Unit = 1000,
}

thread_local!(static SPENT: Cell<u64> = const { Cell::new(0) });

pub fn spend(weight: Weight, steps: usize) {
    SPENT.set(SPENT.get() + weight as u64 * steps as u64);
}

/// For a task that is remembered, so that the count does not depend on whether it has been done before.
pub fn uncounted<T>(task: impl FnOnce() -> T) -> T {
    let (earlier, result) = (SPENT.get(), task());
    SPENT.set(earlier);
    result
}

/// A reading of the count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark(u64);

impl Mark {
    pub fn now() -> Self {
        Self(SPENT.get())
    }

    pub fn after(units: u64) -> Self {
        Self(SPENT.get().saturating_add(units.saturating_mul(Weight::Unit as u64)))
    }

    pub fn units_since(self) -> u64 {
        SPENT.get().saturating_sub(self.0) / Weight::Unit as u64
    }

    /// Brings the work since this mark to a whole number of units, and gives that.
    pub fn round_up(self) -> u64 {
        let units = self.units_since() + 1;
        SPENT.set(self.0 + units * Weight::Unit as u64);
        units
    }

    pub fn units_until(self) -> u64 {
        self.0.saturating_sub(SPENT.get()) / Weight::Unit as u64
    }
}
