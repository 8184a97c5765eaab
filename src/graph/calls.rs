//! Calls, and the attributes of functions and their parameters.
//!
//! An attribute rules something out: a function that does it anyway has UB. So no attributes means no constraint.

use super::Aliasing;
use crate::verdict::Doubt;
use enumset::{EnumSet, EnumSetType, enum_set};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub callee: Callee,
    /// The types, how each is passed, and the opaque attributes, in one canonical spelling for each dialect. It is only
    /// ever compared: calls that differ here never match.
    pub signature: String,
    /// Those of the callee's declaration. If `before` declares them, they are taken to be true of the callee.
    pub declared: Attributes,
    /// Those of the call itself.
    pub at_site: Attributes,
    /// Attributes that are not modelled, and that `after` may drop but not add.
    pub unchecked: Vec<String>,
    pub knowledge: Knowledge,
    /// Unwinding continues in this function, as for an `invoke`.
    pub is_caught: bool,
    /// What the callee computes, if that is known.
    pub scan: Option<Scan>,
    /// What is claimed of every access that the callee makes.
    pub aliasing: Aliasing,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// The first operand. For a direct call that is a global.
    Pointer,
    /// Something that is modelled as a call and has no address: an intrinsic without an encoding, inline assembly, a
    /// volatile or atomic access. Unless it is deterministic, two calls with the same inputs may differ.
    Opaque { name: String, is_deterministic: bool },
}

/// What a compiler may know of a callee beyond its attributes. That can excuse a mismatch, but never gives a proof.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Knowledge {
    None,
    /// It is a library function, which a pass may replace or annotate. That is suspected only if the sides differ in
    /// these keys, which spell all of a call but its arguments, and are only ever compared.
    Library(String),
    /// It has a meaning that is not modelled, so any mismatch after it is in doubt.
    Unmodelled(Doubt),
    Atomic(Atomic),
    /// A volatile `memcpy`, `memmove` or `memset`, with its length last. It may be split into other volatile operations.
    VolatileBlock,
}

/// An atomic load, store, read-modify-write or fence that is at least `monotonic`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Atomic {
    /// All of it but its ordering and its scope. It is only ever compared.
    pub operation: String,
    /// It both reads and writes.
    pub is_update: bool,
    pub acquires: bool,
    pub releases: bool,
    pub is_sequential: bool,
    /// Its scope is not all threads.
    pub scope: Option<String>,
}

impl Atomic {
    pub fn is_no_stronger_than(&self, other: &Self) -> bool {
        self.operation == other.operation
            && self.acquires <= other.acquires
            && self.releases <= other.releases
            && self.is_sequential <= other.is_sequential
            && (self.scope == other.scope || other.scope.is_none())
    }
}

/// The C library's functions that walk over bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scan {
    /// `strlen` and `strnlen`.
    Length,
    /// `memcmp`, `bcmp`, `strcmp` and `strncmp`.
    Compare { stops_at_zero: bool, is_ordered: bool },
    /// `memchr` and `strchr`.
    Find { stops_at_zero: bool },
    /// `memrchr`.
    FindBackwards,
    /// `strrchr`.
    FindLast,
}

/// Those of a function or of a call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes {
    pub function: EnumSet<FnAttr>,
    /// By argument; a missing entry forbids nothing. For example, `readonly` forbids `Write` and `Free`.
    pub forbidden_uses: Vec<EnumSet<Use>>,
}

/// A function attribute, after LLVM's. The first six are `memory(...)`: `memory(argmem: read)` is all but `NoArgRead`.
#[derive(Debug, EnumSetType, Hash)]
pub enum FnAttr {
    NoArgRead,
    NoArgWrite,
    /// Of memory that the module can name, reached other than through an argument.
    NoOtherRead,
    NoOtherWrite,
    /// Of state that the module cannot name, such as an allocator's.
    NoInaccessibleRead,
    NoInaccessibleWrite,
    /// It does not access the caller's stack objects, as `tail` says.
    NoCallerStack,
    NoFree,
    NoUnwind,
    /// It returns or unwinds.
    WillReturn,
    NoSync,
    NoRecurse,
    /// It has no UB.
    Speculatable,
}

/// Something that a function may do with one pointer argument.
#[derive(Debug, EnumSetType, Hash)]
pub enum Use {
    Read,
    Write,
    Free,
    /// Keeps a copy through which memory can be accessed later: `captures(provenance)`.
    Capture,
    /// Gives such a copy as its result: `captures(ret: provenance)`.
    Return,
    /// Lets the address be known: `captures(address)`.
    Reveal,
    /// Keeps or returns a copy that may even be written through, which `captures(read_provenance)` rules out.
    CaptureToWrite,
    /// Lets more be known than whether it is null, which `captures(address_is_null)` rules out.
    RevealFully,
}

impl Use {
    /// Each of these is one way to put a pointer to another use.
    pub const PARTIAL: [(Self, Self); 2] = [(Self::CaptureToWrite, Self::Capture), (Self::RevealFully, Self::Reveal)];

    /// What is ruled out if these are.
    pub fn closure(ruled_out: EnumSet<Self>) -> EnumSet<Self> {
        let parts = Self::PARTIAL.into_iter().filter(|&(_, whole)| ruled_out.contains(whole));
        parts.fold(ruled_out, |all, (part, _)| all | part)
    }
}

/// The attributes of a pointer parameter that are about the object behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pointee {
    /// Nothing that is accessed through it is accessed another way, unless both only read.
    pub noalias: bool,
    /// It points to the function's own copy, of this size and alignment.
    pub byval: Option<(u64, u64)>,
    /// No callee frees it, which LLVM takes `dereferenceable` to mean.
    pub stays_alive: bool,
}

impl Call {
    /// Those of the declaration and of the call together.
    pub fn attributes(&self) -> EnumSet<FnAttr> {
        self.declared.function | self.at_site.function
    }

    /// What the callee may do with the pointer among its operands at `position`, of which the function is the first.
    pub fn possible_uses(&self, position: usize) -> EnumSet<Use> {
        match position.checked_sub(usize::from(self.callee == Callee::Pointer)) {
            Some(argument) => !self.declared.union(&self.at_site).uses_ruled_out(argument),
            None => EnumSet::empty(),
        }
    }
}

impl Attributes {
    pub fn has(&self, attribute: FnAttr) -> bool {
        self.function.contains(attribute)
    }

    pub fn will_return(&self) -> bool {
        self.has(FnAttr::WillReturn)
    }

    pub fn forbidden_for(&self, index: usize) -> EnumSet<Use> {
        self.forbidden_uses.get(index).copied().unwrap_or_default()
    }

    /// What is forbidden for a pointer argument, by its own attributes and by those of the function.
    pub fn uses_ruled_out(&self, index: usize) -> EnumSet<Use> {
        let implied = [
            (FnAttr::NoArgRead.into(), Use::Read),
            (FnAttr::NoArgWrite.into(), Use::Write),
            (FnAttr::NoArgWrite.into(), Use::Free),
            (FnAttr::NoFree.into(), Use::Free),
            (FnAttr::NO_WRITES, Use::Capture),
        ];
        let implied = implied.into_iter().filter(|(needed, _)| self.function.is_superset(*needed));
        Use::closure(implied.map(|(_, usage)| usage).collect::<EnumSet<_>>() | self.forbidden_for(index))
    }

    pub fn union(&self, other: &Self) -> Self {
        let uses = (0..self.forbidden_uses.len().max(other.forbidden_uses.len()))
            .map(|at| self.forbidden_for(at) | other.forbidden_for(at));
        Self { function: self.function | other.function, forbidden_uses: uses.collect() }
    }
}

impl FnAttr {
    pub const NO_READS: EnumSet<Self> = enum_set!(Self::NoArgRead | Self::NoOtherRead | Self::NoInaccessibleRead);
    pub const NO_WRITES: EnumSet<Self> = enum_set!(Self::NoArgWrite | Self::NoOtherWrite | Self::NoInaccessibleWrite);

    /// Whether a call with these attributes may still hand memory over to another thread, as a lock does.
    pub fn allow_barrier(attributes: EnumSet<Self>) -> bool {
        !attributes.contains(Self::NoOtherRead) && !attributes.is_superset(Self::NO_WRITES)
    }
}
