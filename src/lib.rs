//! A translation validator: it proves that a compiler's graph after a rewrite refines the one before, or shows an input
//! on which it does not.
//!
//! The only public item is the command line's entry point. `docs/architecture.md` is the map of the rest.

mod bits;
mod check;
mod cli;
mod encode;
mod float_format;
mod graph;
mod ops;
mod prove;
mod read;
mod reduce;
mod report;
mod reproduce;
mod run;
mod sexp;
mod solver;
mod source;
mod term;
mod witness;

pub use cli::main;
