//! The steps that only save time, reach further or say more. Tests leave each out, to show that no verdict rests on it.

use derive_more::Display;
use enumset::EnumSetType;

#[derive(Debug, Display, EnumSetType)]
#[display(rename_all = "lowercase")]
pub enum Shortcut {
    /// Comparing the graphs without encoding them.
    Identical,
    /// Executing the sides together without terms, and proving only the windows in which they differ.
    Lockstep,
    /// Proving region by region, and so by induction.
    Cuts,
    /// Merging the values of a region that are proved equal.
    Sweeping,
    /// Carrying a rule's proof to greater widths.
    Columns,
    Extrema,
    Propagation,
    Algebra,
    Sampling,
    Enumeration,
    /// Proving goals once that differ only in their symbols.
    Likeness,
    Quotients,
    Abstraction,
    /// Asking about wide sums as integers.
    Integers,
    /// Giving queries over bit-vectors to the SAT solver, and not to Z3.
    Gates,
    /// Taking the choices of `before` from the terms of `after`, and not only from counterexamples.
    Guessing,
    /// All ways to keep the quantifier from the solver.
    Instantiation,
    /// Shrinking a counterexample and finding its blame, which costs more than most verdicts.
    Explanation,
}
