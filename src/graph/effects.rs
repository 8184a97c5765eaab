//! The operations that read or change more than their operands, and the objects that they act on.
//!
//! Within a block they run in the order in which it lists them.

use super::{Aliasing, Call, Flat, NodeId, Scope, Type};
use enumset::{EnumSet, EnumSetType};
use std::sync::Arc;

/// An effect gives `void` unless it says otherwise. `Graph::check_effects` holds it to its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// `alloca` or `malloc`. Operands: the size in bytes. Gives a pointer to a new object.
    Allocate(Allocation),
    /// Operands: a pointer to the start of a heap object, or null; and an `i1`, whether to free it.
    Free,
    /// The copy that `realloc` makes. Operands: a pointer to the old object and one to the new, either of which may be
    /// null. Copies as many bytes as both have.
    Realloc,
    /// Operands: a pointer, and an `i1` that says whether the access happens, as for a lane of a masked load.
    Load(Access),
    /// Operands: a pointer, whether the access happens, and the value.
    Store(Access),
    /// `memset`. Operands: a pointer, a byte and a length.
    Fill(Aliasing),
    /// `memcpy`, or `memmove` if it may overlap. Operands: a destination, a source and a length.
    Copy { may_overlap: bool, aliasing: Aliasing },
    /// `lifetime.start` or `lifetime.end`. Operands: a pointer to a stack object.
    Lifetime { starts: bool },
    /// Operands: a pointer. The `length` bytes at offset `start` from it become poison, since an attribute such as
    /// `initializes` says that nothing reads what they hold. It is not an access, and never UB.
    Clobber { start: i64, length: u64 },
    /// LLVM's `initializes` on an argument of the call that follows. Operands: that pointer, and the call's other
    /// pointers. It is a `Clobber`, unless the callee could read the bytes through one of those or, if it `reads_other`
    /// memory, through a pointer that it has from elsewhere.
    Initialises { start: i64, length: u64, reads_other: bool },
    /// One argument of the call that makes or `frees` a heap object, such as the size in a sized `delete`. Operands: a
    /// pointer to the object or null, and the argument. Each object has one right value at each position, and any other
    /// is UB. Position 0 stands for the allocator's family, which tells `malloc` from `new`.
    AllocatorArgument { frees: bool, position: u32 },
    /// Operands: a pointer and a length. UB unless that many bytes could be accessed.
    Dereferenceable { or_null: bool, writable: bool },
    /// Gives a pointer that marks the stack objects that exist so far.
    StackSave,
    /// Operands: such a mark. Ends the stack objects made since.
    StackRestore,
    /// `noalias.scope.decl`: accesses before this and after it are in different instances of the scope.
    NewScope(Scope),
    /// Operands: the function, if the callee is `Callee::Pointer`; then the arguments. Gives the result.
    Call(Arc<Call>),
    /// Gives whether the call before it unwound. An `invoke` is a call, this, and a branch on it.
    Unwound,
    /// Gives what the call that last unwound threw, as a `landingpad` does.
    Exception,
    /// Operands: the result of a float operation that has these flags. Gives it unchanged.
    FastMath(EnumSet<FastMathFlag>),
    /// A graph with these has one block, and no other effect on memory.
    Flat(Flat),
}

/// The fast-math flags that let a compiler compute a result in another way. The others (`nnan`, `ninf`, `nsz`) only
/// change the value, so they are flags of an encoded operation.
#[derive(Debug, EnumSetType)]
pub enum FastMathFlag {
    Reassoc,
    Contract,
    /// `arcp`
    AllowReciprocal,
    /// `afn`
    ApproxFunc,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Throwing {
    ToCaller,
    /// The call is `nounwind`, so that is UB.
    Forbidden,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub size: u64,
    pub alignment: u64,
    /// The offset and the type of each scalar or vector in the value. What is between them is padding.
    pub fields: Vec<(u64, Type)>,
    /// `!invariant.load`: the bytes hold the same value for as long as they can be read.
    pub invariant: bool,
    pub aliasing: Aliasing,
    /// The address may be that of a device, and so need not be in any object.
    pub is_volatile: bool,
    /// `atomic unordered`: if it races with a write, it still sees a value that was written whole.
    pub is_unordered: bool,
}

/// A variable or a function.
#[derive(Clone, Debug, Hash)]
pub struct Global {
    pub name: String,
    /// None if the module does not say.
    pub size: Option<u64>,
    pub alignment: u64,
    pub is_constant: bool,
    /// The linker will use this very definition. Otherwise `size` is only a lower bound.
    pub is_final: bool,
    /// Other files cannot name it.
    pub is_private: bool,
    /// `unnamed_addr`: it may share its address with a constant that has the same contents.
    pub may_merge: bool,
    /// Its initialiser, if that is certain: constant nodes at their offsets, with zeros between them.
    pub contents: Option<Vec<(u64, NodeId)>>,
    /// The types of the result and the arguments, for a function with no attributes. A call through a pointer that
    /// turns out to be this function then knows no less than a direct call would.
    pub bare_signature: Option<Vec<Type>>,
}

impl Effect {
    /// What it claims about the accesses that it may overlap, if it can make any.
    pub fn aliasing(&self) -> Option<&Aliasing> {
        match self {
            Self::Load(access) | Self::Store(access) => Some(&access.aliasing),
            Self::Fill(aliasing) | Self::Copy { aliasing, .. } => Some(aliasing),
            Self::Call(call) => Some(&call.aliasing),
            _ => None,
        }
    }

    /// Whether a use whose result is not needed can be left out.
    pub fn is_pure(&self) -> bool {
        matches!(self, Self::FastMath(_))
    }
}
