//! The assumptions, doubts and gaps of symbols, callers and callees. Names have no sigil.

use derive_more::Display;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum ModuleAssumption {
    /// The result for that callee in the same step discharges it.
    #[display("`@{_0}` keeps what after promises of it, as its own result shows")]
    CalleeKeepsPromises(String),
    /// Likewise.
    #[display("`@{_0}` does for its new calls what it did for the old ones, as its own result shows")]
    CalleeKeepsContract(String),
    /// The results for all its callers in the same step discharge it.
    #[display("each caller of `@{_0}` passes what after asks for, as its own result shows")]
    CallersMeetDemands(String),
    #[display("`@{_0}` is the C library's, as LLVM takes a function of that name to be")]
    Library(String),
    #[display("no other module refers to what `internalize` was asked to hide")]
    Internalized,
    #[display("the attributes that `forceattrs` was given are true")]
    ForcedAttributes,
    #[display("the semantics of LLVM {_0}")]
    Release(String),
    #[display("before has the data layout of its target, which only after states")]
    DefaultLayout,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum ModuleDoubt {
    #[display("the callers of the internal function `@{_0}` may excuse this")]
    Callers(String),
    #[display("what `@{_0}` promises may excuse this")]
    PromisesOfExpanded(String),
    #[display("the new calls of `@{_0}` may stand for the old ones in another way than was guessed")]
    Contract(String),
    #[display("a call through a pointer may be to `@{_0}`, and what is known of that may excuse this")]
    CalledThroughPointer(String),
    #[display("the rest of the module may show that nothing else reaches an internal global")]
    UnreachableGlobal,
    #[display("what the rest of the module does with the internal variable `@{_0}` may excuse this")]
    InternalVariable(String),
    #[display("`@{_0}` may have been merged with another symbol")]
    Merged(String),
    #[display("the contents of `@{_0}` are not modelled")]
    Contents(String),
    #[display("without `-print-module-scope`, the log does not show changes to globals")]
    WithoutModule,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum ModuleGap {
    #[display("the contents of `@{_0}` change, and are not modelled")]
    Contents(String),
    #[display("`@{_0}` gets a greater alignment, which the linked definition need not have")]
    OverAligned(String),
    #[display("the personality function changes, which decides where exceptions land")]
    Personality,
    #[display("`@{_0}` asks more of its arguments, and is called with other types than it has")]
    DemandOfOtherType(String),
    #[display("a call of `@{_0}` does not follow the change to that function's arguments or result")]
    Contract(String),
}
