//! The effects of one block of machine-level code, such as a SelectionDAG. Memory is *flat*: addresses are integers,
//! with no provenance. The order of effects is partial, as chains make it, and the block lists them in one order that
//! is allowed.

use std::sync::Arc;

index_vec::define_index_type! {
    /// A place in the partial order, such as one chained node. One step may make several accesses.
    pub struct StepId = u32;
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Flat {
    /// Operands: an address, and whether the access happens. Gives a vector of bytes.
    Load(FlatAccess),
    /// Operands: an address, whether the access happens, and a vector of bytes.
    Store(FlatAccess),
    /// Something that the outside sees happen, such as a call or a branch. At a barrier it also sees memory, and may
    /// change it. The events of the two sides match if their labels are equal.
    Event { label: String, is_barrier: bool, order: Order },
    /// Operands: a value that the outside sees under this name, such as that of a live-out register.
    Output(String),
    /// The nodes from here on run only if control has come back from this many of the block's exits, which are the
    /// events that may never return. Their UB excuses nothing otherwise.
    Past(u16),
    /// Operands: the values that it is about. `before` must make the same claim of the same values.
    Claim(Claim),
    /// Operands: a condition, which these words state. Nothing is proved unless it holds, on whichever side: it bounds
    /// what the reader models, and is not UB.
    Limit(String),
    /// Operands: the address of the object.
    Lifetime(Lifetime),
}

/// Something that later passes may rely on, and whose meaning is not modelled, such as a flag of a memory operand.
/// `after` may drop it, but not add it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Claim {
    /// A noun phrase. Claims with the same label say the same.
    pub label: String,
    pub basis: Basis,
}

/// What may justify a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Basis {
    /// The reader has seen that it is true.
    Evident,
    /// Only what `before` claims, so one that is new refutes.
    Shown,
    /// Also facts that the input lacks, so one that is new only stops a proof.
    Hidden,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lifetime {
    /// As in [`Area::Object`].
    pub object: u32,
    pub is_start: bool,
    /// If this is known, the same step also stores that much poison.
    pub size: Option<u32>,
    pub order: Order,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FlatAccess {
    pub size: u32,
    /// It is UB unless the address leaves the remainder `skew` when divided by `alignment`.
    pub alignment: u64,
    pub skew: u64,
    pub area: Area,
    pub order: Order,
    /// The access names the IR value that its address came from, so alias analysis may know more than the input shows.
    pub has_alias_facts: bool,
    /// No store of the block writes these bytes.
    pub is_invariant: bool,
    /// About each of its bytes.
    pub claims: Vec<Claim>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Order {
    pub step: StepId,
    /// The earlier steps that may also run after this one, in rising order.
    pub unordered: Arc<[StepId]>,
}

impl Order {
    /// Whether this must run after `earlier`, which the block lists before it.
    pub fn follows(&self, earlier: &Self) -> bool {
        self.unordered.binary_search(&earlier.step).is_err()
    }
}
