//! Turns a pair of graphs into the conditions under which `after` fails to refine `before`.
//!
//! It applies the encodings, and owns what they cannot say: control flow, choices and the obligations. Nothing here
//! starts a solver or reads a file.

mod execute;
mod expression;
mod float;
mod obligations;
mod operation;
mod unknowns;

pub use execute::Run;
pub use obligations::{Kind, Obligation, Problem};
pub use unknowns::{Scenario, Side, Unknowns};

use crate::term::{TermId, Terms};

/// One scalar of a value. Its bits do not matter where it is poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lane {
    pub bits: TermId,
    pub poison: TermId,
}

pub type Value = smallvec::SmallVec<[Lane; 2]>;

/// Why a pair could not be encoded.
#[derive(Debug)]
pub enum Obstacle {
    TooLarge,
    /// An operation's definition does not make sense at this use.
    BadEncoding(String),
}

impl Lane {
    pub fn defined(terms: &Terms, bits: TermId) -> Self {
        Self { bits, poison: terms.bool(false) }
    }

    pub fn choose(terms: &Terms, condition: TermId, then: Self, otherwise: Self) -> Self {
        Self {
            bits: terms.ite(condition, then.bits, otherwise.bits),
            poison: terms.ite(condition, then.poison, otherwise.poison),
        }
    }
}
