//! How a verdict was reached, what a counterexample breaks, and why there may be no verdict.

use super::{Defect, Doubt, Gap};
use derive_more::Display;

/// What decided a pair. The words are those of a report's `method`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
pub enum Method {
    #[display("identical")]
    Identical,
    /// A simulation with no cut in a loop.
    #[display("alignment")]
    Alignment,
    #[display("induction")]
    Induction,
    /// The rules for symbols.
    #[display("module")]
    Module,
    /// The pair was encoded whole.
    Query(Technique),
}

/// The ways to decide a query, the cheapest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display)]
pub enum Technique {
    #[display("rewriting")]
    Rewriting,
    /// Evaluation on corner and random values, which hardware verification calls random simulation.
    #[display("simulation")]
    Sampling,
    #[display("enumeration")]
    Enumeration,
    #[display("abstraction")]
    Abstraction,
    #[display("solver")]
    Solver,
}

/// What an obligation is about, in the order in which they best explain a counterexample. The words are those of a
/// report's `kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display)]
#[display(rename_all = "lowercase")]
pub enum Kind {
    Ub,
    Events,
    Poison,
    Value,
    Undef,
    Memory,
}

/// Why a query or a pair is not decided.
#[derive(Clone, Debug, PartialEq, Eq, Display)]
pub enum Cause {
    /// More effort may decide it.
    #[display("the solver gave up")]
    Effort,
    #[display("the time limit was reached")]
    Time,
    #[display("its share of the budget was spent")]
    Budget,
    #[display("it holds but for a known defect of the compiler ({}), and no counterexample was found in time", _0.report())]
    Defect(Defect),
    #[display("the encoding grew too large")]
    TooLarge,
    /// The sides differ, but only where the encoding is too rough to be trusted.
    #[display("there is a mismatch, but {_0}")]
    Doubt(Doubt),
    Gap(Gap),
    /// More effort would not help. The words are for people, and decide nothing.
    Other(String),
}
