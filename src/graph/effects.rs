//! Operations that read or change more than their operands, and what functions promise about them.

use super::{Flat, NodeId, Type};
use crate::verdict::Doubt;
use enumset::{EnumSet, EnumSetType};
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Operands: the size in bytes. Gives a pointer to a new object.
    Allocate(Allocation),
    /// Operands: a pointer to the start of a heap object, or null; and whether to free it.
    Free,
    /// Operands: a pointer to a heap object or null, and a pointer to a new one or null. Copies what fits.
    Realloc,
    /// Operands: a pointer, and whether the access happens.
    Load(Access),
    /// Operands: a pointer, whether the access happens, and the value.
    Store(Access),
    /// Operands: a pointer, a byte and a length.
    Fill(Aliasing),
    /// Operands: a destination, a source and a length.
    Copy { may_overlap: bool, aliasing: Aliasing },
    /// Operands: a pointer to a stack object.
    Lifetime { starts: bool },
    /// Operands: a pointer. Makes poison of these bytes after it, whose old contents must not matter.
    Clobber { start: i64, length: u64 },
    /// Operands: a pointer, and the other pointers of the call that follows. Like `Clobber`, unless the callee could read
    /// the bytes through one of those or, if it `reads_other` memory, through a pointer that it has from elsewhere.
    Initialises { start: i64, length: u64, reads_other: bool },
    /// Operands: a pointer to a heap object or null, and a value that the call which makes or `frees` it is given at this
    /// position. Each object has one right value there, and any other is UB. Position 0 is the allocator's family.
    AllocatorArgument { frees: bool, position: u32 },
    /// Operands: a pointer and a length. UB unless that many bytes could be accessed.
    Dereferenceable { or_null: bool, writable: bool },
    /// Gives a mark for the stack objects that exist so far.
    StackSave,
    /// Operands: such a mark. Ends the stack objects made since.
    StackRestore,
    /// Accesses before this and after it are in different instances of the scope.
    NewScope(Scope),
    /// Operands: the function, if the callee is `Callee::Pointer`; then the arguments.
    Call(Arc<Call>),
    /// Whether the call before it unwound.
    Unwound,
    /// What the call that last unwound threw.
    Exception,
    /// Operands: a float result that these flags let the compiler compute in other ways. Gives the operand.
    FastMath(EnumSet<FastMathFlag>),
    /// A graph with these has one block, and no other effect on memory.
    Flat(Flat),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allocation {
    pub on_heap: bool,
    pub alignment: u64,
    pub zeroed: bool,
    /// It gives null when memory is short.
    pub may_fail: bool,
    /// The object is dead until its lifetime is started.
    pub has_lifetime: bool,
    /// It throws when memory is short.
    pub throws: Option<Throwing>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Throwing {
    ToCaller,
    /// The call promises not to, so that is UB.
    Forbidden,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Access {
    pub size: u64,
    pub alignment: u64,
    /// Where each scalar or vector of the value lies. What is between them is padding.
    pub fields: Vec<(u64, Type)>,
    /// The bytes hold the same value for as long as they can be read.
    pub invariant: bool,
    pub aliasing: Aliasing,
    /// The address may be that of a device, and so need not be in any object.
    pub is_volatile: bool,
    /// It is atomic and orders nothing: if it races with a write, it still sees a value that was written whole.
    pub is_unordered: bool,
}

/// Claims that an access does not overlap others.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Aliasing {
    pub tag: Option<Arc<TbaaTag>>,
    pub access_type: Option<Arc<EffectiveType>>,
    /// A vector access may count as one for each lane of this size, which is then like the scalar one that it replaces.
    pub lane_size: Option<u64>,
    pub scopes: Vec<Scope>,
    pub excluded: Vec<Scope>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Scope {
    pub domain: u32,
    pub id: u32,
}

/// The source-language type of an access.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct TbaaTag {
    /// From the outermost structure, through the accessed type, to the root of all types: each type's fingerprint,
    /// and the offset of the access within it.
    pub path: Vec<(u64, u64)>,
    /// The position of the accessed type in `path`.
    pub accessed: usize,
    /// It says that the memory is never written.
    pub is_constant: bool,
}

/// The type of an access where each write gives memory a new type, and only a read must agree with the last write.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct EffectiveType {
    /// The types that the access is within, the outermost first. If there are none, it agrees with every type.
    pub within: Vec<EnclosingType>,
    /// The types of which a whole object may lie in the accessed bytes.
    pub holds: Vec<String>,
    /// It is to a member that is a byte, and so agrees with any access that is to no member.
    pub is_byte: bool,
    /// It names its variable. Two such accesses always agree.
    pub is_direct: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct EnclosingType {
    /// The names that the type answers to.
    pub names: Vec<String>,
    /// For a structure, the bytes of it that the access stays in.
    pub bytes: Option<Range<u64>>,
}

#[derive(Debug, EnumSetType)]
pub enum FastMathFlag {
    Reassoc,
    Contract,
    AllowReciprocal,
    ApproxFunc,
}

/// Something that a function may do.
#[derive(Debug, EnumSetType, Hash)]
pub enum FnAttr {
    NoArgRead,
    NoArgWrite,
    /// Memory that the module can name, reached other than through an argument.
    NoOtherRead,
    NoOtherWrite,
    /// State that the module cannot name.
    NoInaccessibleRead,
    NoInaccessibleWrite,
    /// Any access to the caller's stack objects.
    NoCallerStack,
    NoFree,
    NoUnwind,
    WillReturn,
    NoSync,
    NoRecurse,
    Speculatable,
}

/// Something that a function may do with one pointer argument.
#[derive(Debug, EnumSetType, Hash)]
pub enum Use {
    Read,
    Write,
    Free,
    /// Keeps a copy that can be used later.
    Capture,
    Return,
    /// Lets its address be known.
    Reveal,
}

/// What a function never does; if it does, that is UB.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    pub function: EnumSet<FnAttr>,
    /// By argument. Missing entries promise nothing.
    pub forbidden_uses: Vec<EnumSet<Use>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub callee: Callee,
    /// The types and how they are passed. Calls that differ here never match.
    pub signature: String,
    /// By the callee's declaration, which `before` is trusted on.
    pub declared: Attributes,
    pub at_site: Attributes,
    /// Promises that are neither used nor checked; `after` may not add one.
    pub unchecked: Vec<String>,
    pub knowledge: Knowledge,
    /// Unwinding continues in this function.
    pub is_caught: bool,
    /// What the callee computes, if that is known.
    pub scan: Option<Scan>,
    /// What is claimed of every access that the callee makes.
    pub aliasing: Aliasing,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Callee {
    Pointer,
    /// An operation that is not encoded, or an access that others can see.
    Opaque {
        name: String,
        is_deterministic: bool,
    },
}

/// What a compiler may know of a callee beyond its promises.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Knowledge {
    None,
    /// Enough to replace the call or annotate it. The text tells calls apart by all but their arguments.
    Library(String),
    /// Enough to excuse any mismatch.
    Unmodelled(Doubt),
}

/// The C library's functions that walk over bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// What a function is promised about one pointer argument.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pointee {
    /// Nothing that is accessed through it is accessed another way, unless both only read.
    pub noalias: bool,
    /// It points to the function's own copy, of this size and alignment.
    pub byval: Option<(u64, u64)>,
    /// No callee frees it.
    pub stays_alive: bool,
}

/// A variable or a function.
#[derive(Clone, Debug)]
pub struct Global {
    pub name: String,
    /// None if the module does not say.
    pub size: Option<u64>,
    pub alignment: u64,
    pub is_constant: bool,
    /// The linker will use this very definition. Otherwise the size is a least one.
    pub is_final: bool,
    /// Other files cannot name it.
    pub is_private: bool,
    /// It may share its address with a constant that has the same contents.
    pub may_merge: bool,
    /// What it starts with, if that is certain: constants at their offsets, with zeros between them.
    pub contents: Option<Vec<(u64, NodeId)>>,
    /// The types of the result and the arguments, for a function of which nothing else is known.
    pub bare_signature: Option<Vec<Type>>,
}

impl Attributes {
    pub fn forbidden_for(&self, index: usize) -> EnumSet<Use> {
        self.forbidden_uses.get(index).copied().unwrap_or_default()
    }

    pub fn union(&self, other: &Self) -> Self {
        let uses = (0..self.forbidden_uses.len().max(other.forbidden_uses.len()))
            .map(|at| self.forbidden_for(at) | other.forbidden_for(at));
        Self { function: self.function | other.function, forbidden_uses: uses.collect() }
    }
}

impl FnAttr {
    pub const NO_READS: EnumSet<Self> =
        enumset::enum_set!(Self::NoArgRead | Self::NoOtherRead | Self::NoInaccessibleRead);
    pub const NO_WRITES: EnumSet<Self> =
        enumset::enum_set!(Self::NoArgWrite | Self::NoOtherWrite | Self::NoInaccessibleWrite);

    /// Whether a call that attributes does these things may still hand memory over to another thread.
    pub fn allow_barrier(attributes: EnumSet<Self>) -> bool {
        !attributes.contains(Self::NoOtherRead) && !attributes.is_superset(Self::NO_WRITES)
    }
}

impl Effect {
    /// Whether a use whose result is not needed can be left out.
    pub fn is_pure(&self) -> bool {
        matches!(self, Self::FastMath(_))
    }
}

impl TbaaTag {
    /// Whether this says no more than `other` does.
    pub fn generalises(&self, other: &Self) -> bool {
        let is_same_type = (&self.path, self.accessed) == (&other.path, other.accessed);
        let is_ancestor =
            self.accessed == 0 && other.path[other.accessed..].iter().any(|&(ty, _)| ty == self.path[0].0);
        (is_same_type || is_ancestor) && (other.is_constant || !self.is_constant)
    }

    /// Two accesses may overlap if one could be to a part of what the other is within.
    pub fn may_alias(&self, other: &Self) -> bool {
        let is_ancestor = |ty: &u64| other.path[other.accessed..].iter().any(|(theirs, _)| theirs == ty);
        let Some(common) = self.path[self.accessed..].iter().map(|&(ty, _)| ty).find(is_ancestor) else { return true };
        let contains = |outer: &Self, inner: &Self| {
            if outer.accessed == 0 && outer.path[0].0 == common {
                return Some(true);
            }
            let at = outer.path.iter().position(|&(ty, _)| ty == inner.path[0].0)?;
            Some(outer.path[at].1 == inner.path[0].1 || at == outer.accessed || inner.accessed == 0)
        };
        contains(self, other).or_else(|| contains(other, self)).unwrap_or(false)
    }
}

impl EffectiveType {
    /// Whether the bytes are part of a structure, but have no type that is tracked.
    pub fn is_storage(&self) -> bool {
        self.within.is_empty() && self.is_byte
    }

    pub fn agrees_with(&self, other: &Self) -> bool {
        if self.within.is_empty() || other.within.is_empty() || self.is_direct && other.is_direct {
            return true;
        }
        let are_apart = |a: &EnclosingType, b: &EnclosingType| {
            let bytes = a.bytes.as_ref().zip(b.bytes.as_ref());
            a.names == b.names && bytes.is_some_and(|(a, b)| a.end <= b.start || b.end <= a.start)
        };
        let may_enclose = |outer: &Self, inner: &Self| {
            let names = &inner.within[0].names;
            outer.is_byte && inner.within.len() == 1 && !inner.is_byte
                || outer.within.iter().any(|enclosure| enclosure.names == *names)
                || outer.holds.iter().any(|held| names.contains(held))
        };
        (may_enclose(self, other) || may_enclose(other, self))
            && !self.within.iter().any(|a| other.within.iter().any(|b| are_apart(a, b)))
    }
}

impl Aliasing {
    /// Two accesses that both claim this may not overlap, so one such access cannot stand for two.
    pub fn rules_out_itself(&self) -> bool {
        self.rules_out(self)
    }

    pub fn rules_out(&self, other: &Self) -> bool {
        self.rules_out_by_type(other)
            || self.excluded_domains(other).chain(other.excluded_domains(self)).next().is_some()
    }

    pub fn rules_out_by_type(&self, other: &Self) -> bool {
        self.tag.as_ref().zip(other.tag.as_ref()).is_some_and(|(a, b)| !a.may_alias(b))
    }

    /// The domains in which this excludes all the scopes that `other` is in.
    pub fn excluded_domains(&self, other: &Self) -> impl Iterator<Item = u32> {
        let excludes = |&domain: &u32| other.scopes_in(domain).all(|scope| self.excluded.contains(&scope));
        other.scopes.iter().map(|scope| scope.domain).filter(excludes)
    }

    pub fn scopes_in(&self, domain: u32) -> impl Iterator<Item = Scope> {
        self.scopes.iter().copied().filter(move |scope| scope.domain == domain)
    }
}
