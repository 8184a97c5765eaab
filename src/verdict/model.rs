//! The assumptions, doubts and gaps of the model of values, memory and calls that all dialects share.

use derive_more::Display;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum ModelAssumption {
    /// The meaning of every dialect without `Target::has_undef_bits`, and of `--disable-undef-input`.
    #[display("memory on entry, and what callees give, is not undef")]
    OutsideIsDefined,
    /// LLVM's `isDereferenceablePointer` does not look for a `free`, unless it is asked to on the command line.
    #[display("no callee frees an argument that is `dereferenceable`")]
    ArgumentsStayAlive,
    /// As LangRef's `allockind` and C++'s rules for `new` allow.
    #[display("an allocation may be left out, and the allocator touches no memory that the module can see")]
    AllocatorsAreBuiltin,
    /// LLVM rematerialises such calls, as it does any instruction without effects.
    #[display("a call that writes nothing gives the same result when it is repeated")]
    PureCallsRepeat,
    /// It clones these too, though each copy may later be computed in another way.
    #[display("an operation with fast-math flags gives the same result when it is repeated")]
    RelaxedResultsRepeat,
    /// SimplifyCFG makes one of comparisons, whatever the value is.
    #[display("a `switch` on a value with some undef bits is not UB if those cannot change where it goes")]
    SwitchGoesOneWay,
    /// LLVM drops, merges and hoists both casts as it does any instruction without effects.
    #[display("a pointer that is made from an integer does not depend on when, or whether, an address is taken as one")]
    CastsHaveNoEffect,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum ModelDoubt {
    #[display("the two sides may use different objects for the same purpose")]
    MovedObjects,
    #[display("atomic operations may be merged or strengthened, and plain accesses may move into a critical section")]
    Atomics,
    #[display("a volatile block operation may be split, or dropped if it is empty")]
    VolatileBlock,
    #[display("calls with limited effects may be reordered, merged or dropped")]
    QuietCalls,
    #[display("what a callee makes of a poison argument is not modelled")]
    PoisonArgument,
    #[display("what a callee makes of an undef argument is not modelled")]
    UndefArgument,
    #[display("one function that reads memory is called too often")]
    ManyPureCalls,
    #[display("two calls may read the same memory, but that could not be worked out")]
    PureCallMemory,
    #[display("this library function may not really write or keep its argument")]
    LibraryArgument,
    #[display("the compiler may know what this library function does")]
    LibraryKnowledge,
    #[display("an indirect call may be of a function whose declaration says more")]
    IndirectCallee,
    #[display("a callee may not really have a pointer to a local object")]
    PresumedEscape,
    #[display("it is not settled whether a callee may free what it may not write")]
    FreeWithoutWrite,
    #[display("after adds `noalias`, which a callee may break")]
    AddedNoalias,
    #[display("a function that promises only to write also reads")]
    WriteOnlyReads,
    #[display("after makes a promise that an allocator may break")]
    AllocatorBreaksPromise,
    #[display("a pointer from outside may be derived from an argument")]
    LostArgument,
    #[display("it is not settled whether a pointer inside an argument counts as `argmem`")]
    PointerInsideArgument,
    #[display("the address of an argument that is not to be captured is used")]
    UncapturedAddressUsed,
    #[display("an argument that is to be captured only in part may be captured whole")]
    PartialCapture,
    #[display("an argument that is not to be captured is stored")]
    UncapturedArgumentStored,
    #[display("after makes a new promise about an argument that escapes")]
    PromiseOnEscapingArgument,
    #[display("an exception other than the one that was caught is resumed")]
    OtherExceptionResumed,
    #[display("a pointer is loaded from bytes that hold an integer")]
    PointerFromIntegerBytes,
    #[display("part of a pointer is loaded as an integer")]
    PointerLoadedAsInteger,
    #[display("after copies part of a pointer as an integer")]
    PointerCopiedAsInteger,
    #[display("`noalias` is not modelled for memory around a null pointer")]
    NoaliasAtNull,
    #[display("it depends on where a local object is put")]
    LocalPlacement,
    #[display("the addresses of too many objects are compared")]
    ManyComparedObjects,
    #[display("a local object would have to lie where a dead one did")]
    ReusedAddress,
    #[display("two objects that are kept apart here may really be one")]
    MergedObjects,
    #[display("which object a pointer made by `inttoptr` may access is not modelled")]
    GuessedProvenance,
    #[display("LLVM takes a copy of uninitialised bytes to leave the old ones, even poison")]
    CopyOfUninitialised,
    #[display("`!invariant.load` is on memory that the function itself makes")]
    InvariantLocal,
    #[display("`{_0}` on a call is not modelled")]
    UncheckedPromise(String),
    #[display("after captures an argument that is not to be captured, where before may capture an equal pointer")]
    EqualPointerCaptured,
    #[display("after claims that two accesses do not overlap, and that could not be justified")]
    UnjustifiedClaim,
    #[display("before accesses the same bytes as two types, which lets a compiler reorder the accesses")]
    MixedTypes,
    #[display("a plain load may be given the value of a volatile load of the same bytes")]
    VolatileForwarded,
    #[display("a plain load may be given the value of an invariant load of the same bytes")]
    InvariantForwarded,
    #[display("LLVM takes memory that was once `dereferenceable` to stay so")]
    StaysDereferenceable,
    #[display("LLVM takes a pointer that is `dereferenceable` not to be null, even for no bytes")]
    NoBytesDereferenceable,
    #[display("after stores on the other side of an event at which another thread may look")]
    StoreAcrossBarrier,
    #[display("after may read memory as another type than before does, or leave it with another")]
    RetypedMemory,
    #[display("after stores to bytes of an escaped local object that before leaves alone")]
    StoreToEscapedLocal,
    #[display("after loads bytes in another way than the atomic load of before")]
    LoadLosesAtomicity,
    #[display("another thread may see an atomic store of a value that before does not store")]
    NewAtomicValue,
    #[display("an allocation that only after makes may throw")]
    NewAllocationThrows,
    #[display("where the stack pointer is depends on the local objects")]
    StackPointer,
    #[display("`initializes` is not modelled exactly")]
    Initializes,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum ModelGap {
    #[display("after lets out an address from `ptrtoaddr`, which does not expose the provenance that `ptrtoint` did")]
    ExposureLost,
    #[display("only after lets out the address of an argument that is not to be captured")]
    AddressDisclosed,
    #[display("after starts a lifetime through a `select` or a phi, so it is not known which objects start out dead")]
    IndirectLifetime,
    #[display(
        "after adds `nounwind`, but the search for a handler passes a landing pad that does not catch everything"
    )]
    SearchPassesPad,
    #[display("after adds `dereferenceable` to an argument, which LLVM takes to last, and a callee may free it")]
    DereferenceableMayEnd,
    #[display("it holds without undef in memory, in calls' results and in parts of arguments; with it, {_0}")]
    UndefBits(String),
    #[display("it holds only without undef in memory, in calls' results and in parts of arguments")]
    NeedsUndefBits,
}
