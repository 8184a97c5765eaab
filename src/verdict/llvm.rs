//! The assumptions, doubts, gaps and breaches of the instructions, attributes and metadata of LLVM IR.

use derive_more::Display;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum LlvmAssumption {
    /// LLVM's alias analysis and its inference of attributes both rely on it.
    #[display("`va_arg` accesses only its list, and not where the arguments are kept")]
    VaArgAccessesOnlyItsList,
    /// As LangRef says of `blockaddress`.
    #[display("the address of a block is only jumped to, or compared with null")]
    LabelsAreOnlyJumpedTo,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum LlvmDoubt {
    /// An operation, as people would name it.
    #[display("{_0} is not modelled exactly")]
    Inexact(String),
    /// An attribute, a kind of metadata or a loop property.
    #[display("`{_0}` is not modelled")]
    NotModelled(String),
    #[display("the calls of {_0} differ in attributes or markers that are not modelled")]
    CallsDiffer(String),
    #[display("which threads make a convergent call together is not modelled exactly")]
    Convergence,
    #[display("the compiler may know what `@{_0}` is required to do")]
    DefinesLibraryFunction(String),
    #[display("the compiler may know what `@{_0}` gives")]
    FoldedCall(String),
    #[display("the body of `@{_0}` may excuse this")]
    CalleeBody(String),
    #[display("`@{_0}` is called with other types than it has")]
    CalleeTypes(String),
    #[display("which memory is `errno` is not modelled")]
    Errno,
    #[display("`initializes` on a call that may unwind is not modelled")]
    InitializesOrUnwinds,
    #[display("a read whose type tag says that the memory is constant may not count against `memory`")]
    ConstantRead,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum LlvmGap {
    #[display("after adds `{_0}`, which is not modelled")]
    Added(String),
    #[display("after drops `{_0}`, which is not modelled")]
    Dropped(String),
    #[display("the sides declare {callee} differently: `{what}` is not modelled")]
    Declaration { callee: String, what: String },
    #[display("`@{callee}` is inlined into a function that differs from it in `{what}`")]
    Inlined { callee: String, what: String },
    #[display("the sides pass a value differently, in a way that only this function's callers can justify")]
    Passing,
    #[display("after may have more copies of a `noduplicate` call of {_0}")]
    Duplicated(String),
    #[display("after may call a function for a copy or fill that must be inline")]
    NoLongerInline,
    #[display("`!tbaa.struct` in after takes other bytes for padding")]
    Padding,
    #[display("after promises progress in a function with `{_0}`, which is not modelled")]
    ProgressBeside(String),
    #[display("`dead_on_return` or `dead_on_unwind` on an `invoke` that does not write is not modelled")]
    DeadAfterInvoke,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum LlvmBreach {
    #[display("after drops or changes `{_0}`, which the function requires")]
    Requirement(String),
    #[display("{value} is passed as `{before}` in before and as `{after}` in after")]
    Passing { value: String, before: String, after: String },
    #[display("the target features change, and with them how a vector of {_0} bits is passed")]
    VectorRegisters(u64),
    #[display("the personality changes, and with it what the landing pads catch")]
    Personality,
    #[display("a call of {_0} loses `musttail`")]
    MustTail(String),
    #[display("a `noduplicate` call of {_0} is duplicated")]
    Duplicated(String),
    #[display("the `elementtype` of an argument of {_0} changes its size")]
    ElementType(String),
    #[display("the function is no longer `convergent`, but still makes a convergent call of {callee}")]
    NoLongerConvergent { callee: String },
    #[display("the declaration of {callee} gains `{what}`, which nothing justifies")]
    Declaration { callee: String, what: String },
}
