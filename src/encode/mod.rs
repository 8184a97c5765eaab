//! Turns a pair of graphs into the conditions under which `after` fails to refine `before`.
//!
//! It applies the encodings, and owns what they cannot say: control flow, memory, calls and the obligations.
//! Nothing here starts a solver or reads a file.

mod arguments;
mod attributes;
mod calls;
mod cut;
mod effect;
mod endless;
mod exceptions;
mod execute;
mod expression;
mod fast_math;
mod flat;
mod float;
mod layout;
mod machine;
mod memory;
mod obligations;
mod observe;
mod operation;
mod problem;
mod survey;
mod trace;
mod trial;
mod twins;
mod unknowns;
mod world;

pub use arguments::argument_label;
pub use cut::{Arrival, Carried, Cell, Cut, Cuts, Heritage, Part, Region, Sight, Slot, Stage, Start};
pub use endless::Passage;
pub use execute::Mediator;
pub use flat::flat_byte_label;
pub use memory::BYTE_LABEL;
pub use obligations::{Kind, Obligation};
pub use problem::Problem;
pub use trace::{Fault, Locus, MemoryRange, Traced};
#[cfg(test)]
pub use trial::alone;
pub use trial::try_out;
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
    Unsupported(String),
}

impl Obstacle {
    fn different_global(global: &crate::graph::Global) -> Self {
        Self::Unsupported(format!("the two sides define `{}` differently", global.name))
    }
}

/// Runs one level of a recursion that is as deep as the function is long.
pub fn deeper<T>(recurse: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 8 << 20, recurse)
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
