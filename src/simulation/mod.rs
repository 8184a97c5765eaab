//! A proof by induction, as a value: where the two functions are cut, how their states are related there, and how
//! many steps lead from one cut to the next.
//!
//! Nothing here is known to be true. `search` makes these, and `kernel` says what they mean and checks them.

mod print;

pub use print::Legend;

use crate::encode::{Cell, Cut, Lane, MemoryInvariant, Side, Slot};
use crate::graph::{BlockId, NodeId};
use crate::term::{Known, TermId};
use std::collections::BTreeMap;

#[derive(Clone)]
pub struct Simulation {
    /// Where the sides stop, by the block of `after`. A cut that no execution reaches needs no [`CutPoint`].
    pub cuts: BTreeMap<BlockId, Cut>,
    /// The entry comes first, and each other point comes after one that has an edge to it.
    pub points: Vec<CutPoint>,
}

/// A cut, with the region that starts there.
#[derive(Clone)]
pub struct CutPoint {
    pub cut: Cut,
    pub relation: Relation,
    pub lookahead: Lookahead,
    /// In the order in which `after` computes the values.
    pub equalities: Vec<Equality>,
    pub edges: Vec<Edge>,
}

/// What holds whenever the two sides are at a cut.
///
/// A slot that is in no class keeps the term that it has on the first edge into the cut. So a loop's bound is still
/// "the argument `%n`" inside the loop, with all that is known of `%n`.
#[derive(Clone, Default)]
pub struct Relation {
    pub classes: Vec<Class>,
    pub memory: MemoryInvariant,
    /// The premises of the regions that dominate the cut still hold: their branches, and that `before` had no UB.
    pub inherits_premises: bool,
    pub invariants: Invariants,
}

/// Slots that hold one value, of which nothing is known but what is said here.
#[derive(Clone)]
pub struct Class {
    /// The last is the leader. It is a slot of `after` if any is, and then it refines those of `before`.
    pub slots: Vec<Slot>,
    pub may_be_poison: bool,
    pub may_be_undef: bool,
    pub known: Known,
}

/// Conditions on the variables of the classes, on cells of memory, and on values from earlier regions.
#[derive(Clone, Default)]
pub struct Invariants {
    /// Each with the variables that stand for its contents in `conditions`.
    pub cells: Vec<(Side, Cell, Lane)>,
    pub conditions: Vec<TermId>,
}

/// A step takes a side from one cut to the next. `after` takes one on each edge.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Edge {
    /// The block of `after` at the cut that it leads to.
    pub to: BlockId,
    /// How many steps `before` takes meanwhile: 4 on the back edge of a loop that is unrolled 4 times.
    pub steps: usize,
}

/// How far `before` is followed in a region. That may be past the edges, since its UB there excuses what `after` has
/// hoisted.
#[derive(Clone, Copy)]
pub struct Lookahead {
    pub steps: usize,
    /// It goes on past every cut, and not only past those in loops that `after` stops at.
    pub is_far: bool,
}

/// A value of `after` that equals one of `before` in every state. It takes that one's term, so that all that is
/// computed from the two is one term again.
#[derive(Clone, Copy)]
pub struct Equality {
    pub before: Occurrence,
    pub after: Occurrence,
    /// They are conditions, and one is the negation of the other.
    pub is_negated: bool,
    /// They may differ where one is poison, so `after`'s is taken to be poison wherever either is.
    pub adds_poison: bool,
}

/// One of the lanes that a side computes in a region.
#[derive(Clone, Copy)]
pub struct Occurrence {
    /// Among those lanes, in the order of execution.
    pub position: usize,
    pub node: NodeId,
}

impl Class {
    pub fn leader(&self) -> Slot {
        *self.slots.last().expect("a class is not empty")
    }
}
