//! Verdicts on seeded random pairs, against oracles that share nothing with the product.
//! `docs/differential-tests.md` has the method.

mod loops;
mod modules;
mod mutation;
mod prover;
mod trial;
