//! Turns a pair of graphs into the conditions under which `after` fails to refine `before`.
//!
//! It applies the encodings, and owns what they cannot say: control flow, memory, calls and the obligations.
//! Nothing here starts a solver or reads a file. Each row uses only those above it:
//!
//! | modules | job |
//! |---|---|
//! | `unknowns`, `survey`, `fast_math` | The variables, and what is known of the pair before any of it is encoded. |
//! | `memory`, `flat` | The two models of memory. |
//! | `state`, `run` | What flows through one side, and the record of what it does. |
//! | `world`, `difference` | The parts that both sides share, and how two states of them differ. |
//! | `machine`, `effects`, `operation`, `execute` | Symbolic execution of one side. |
//! | `obligations`, `problem` | The comparison of two runs. |
//! | `region` | The same from one cut to the next ones. |

mod difference;
mod effects;
mod endless;
mod execute;
mod expression;
mod fast_math;
mod flat;
mod float;
mod guide;
mod layout;
mod machine;
mod memory;
mod obligations;
mod operation;
mod problem;
mod region;
mod run;
mod skolem;
mod state;
mod survey;
mod trace;
mod trial;
mod unknowns;
mod world;

pub use endless::{Spinning, spinning};
pub use execute::Mediator;
pub use guide::Guide;
pub use obligations::{Locus, Obligation};
pub use problem::Problem;
pub use region::{
    Arrival, Cell, Conditions, Cut, Cuts, Horizon, MemoryInvariant, Part, Region, RegionEncoder, Role, Slot, Start,
};
pub use run::{Fault, Label, Passage, Traced};
pub use trial::{alone, try_out};
pub use unknowns::{InputName, Scenario, Side, Unknowns};

use crate::term::{TermId, Terms};
use crate::verdict::Cause;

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

impl From<Obstacle> for Cause {
    fn from(obstacle: Obstacle) -> Self {
        match obstacle {
            Obstacle::TooLarge => Self::TooLarge,
            Obstacle::Unsupported(what) => Self::Other(format!("it does not handle {what}")),
        }
    }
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
