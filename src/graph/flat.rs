//! The effects of one block of machine-level code: addresses are integers, and the order of effects is partial.
//!
//! The block lists them in one order that they may run in.

use serde::{Deserialize, Serialize};
use std::sync::Arc;

index_vec::define_index_type! {
    /// Counts the steps that are ordered, or not, as a whole. One step may make several accesses.
    pub struct StepId = u32;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Flat {
    /// Operands: an address, and whether the access happens. Gives a vector of bytes.
    Load(FlatAccess),
    /// Operands: an address, whether the access happens, and a vector of bytes.
    Store(FlatAccess),
    /// Something that the outside sees happen. At a barrier it also sees memory, and may change it.
    Event { label: String, is_barrier: bool, order: Order },
    /// Operands: a value that the outside sees under this name.
    Output(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FlatAccess {
    pub size: u32,
    /// It is UB unless the address leaves the remainder `skew` when divided by `alignment`.
    pub alignment: u64,
    pub skew: u64,
    pub area: Area,
    pub order: Order,
    /// The compiler knows the value that the address came from, and may know more of it than the input shows.
    pub has_alias_facts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Area {
    Anywhere,
    /// Within the object that has this number on both sides, and so apart from other objects.
    Object {
        number: u32,
        outlives_block: bool,
    },
    /// An address space that only this side sees. It starts out undef.
    Scratch,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Order {
    pub step: StepId,
    /// The earlier steps that may also run after this one, in rising order.
    pub unordered: Arc<[StepId]>,
}

impl Order {
    pub fn follows(&self, earlier: &Self) -> bool {
        self.unordered.binary_search(&earlier.step).is_err()
    }
}
