//! A translation validator: it proves that a compiler's graph after a rewrite refines the one before, or shows an input
//! on which it does not.
//!
//! Parse or build a [`Pair`], and [check](Pair::check) it:
//!
//! ```
//! use refines::{Graph, Options, Pair, Verdict};
//!
//! let [before, after] = [("divs", "2"), ("shrs", "1")].map(|(operation, amount)| {
//!     let mut graph = Graph::new();
//!     let (x, amount) = (graph.input("x", "i32"), graph.literal("i32", amount));
//!     let half = graph.node("i32", operation, &[&x, &amount]);
//!     graph.output(&half);
//!     graph
//! });
//! let outcome = Pair::new("halve", &before, &after)?.check(&Options::default());
//! assert_eq!(outcome.verdict(), Verdict::Refuted);
//! # Ok::<(), refines::Error>(())
//! ```
#![cfg_attr(fuzzing, allow(unused))]

mod api;
mod bits;
mod budget;
mod builder;
mod check;
mod cli;
mod cpu;
mod decide;
mod demangle;
mod encode;
mod float_format;
#[cfg(any(fuzzing, test))]
mod fuzz;
mod graph;
mod kernel;
mod libm;
mod ops;
mod read;
mod reduce;
mod report;
mod reproduce;
mod run;
mod search;
mod sexp;
mod simulation;
mod solver;
mod source;
mod stats;
mod term;
#[cfg(not(fuzzing))]
#[doc(hidden)]
pub mod testing;
mod verdict;
mod witness;
mod work;

// Without them, a build for fuzzing leaves the prover out.
#[cfg(not(fuzzing))]
pub use api::{Counterexample, Error, Graph, Options, Outcome, Pair, Value, Verdict};
#[cfg(not(fuzzing))]
pub use cli::main;
#[cfg(fuzzing)]
pub use fuzz::fuzz;
