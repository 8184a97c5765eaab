//! The assumptions, doubts and gaps of SelectionDAGs.

use derive_more::Display;

/// The first four are what a DAG means to LLVM's combiner. The others say how a dump was read where it is silent; the
/// options and the lines of facts in `docs/selectiondag.md` state each of those instead.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum DagAssumption {
    #[display("registers and memory that come from outside the block hold no undef or poison")]
    DefinedInputs,
    #[display("accesses that before leaves unordered do not conflict")]
    UnorderedAccessesAreApart,
    #[display("an address that is computed from a global or a frame object stays within it")]
    ObjectsAreApart,
    #[display("vscale is a power of two")]
    VscaleIsPowerOfTwo,
    #[display("the target is {_0}")]
    Target(&'static str),
    #[display("no attribute of the function relaxes the rules for floats")]
    ExactFloats,
    #[display("float constants that print alike are equal")]
    FloatsPrintAlike,
    #[display("each {ty} constant that prints as {text} is {bits:#x}")]
    FloatConstant { ty: String, text: String, bits: u64 },
    #[display("no other block uses the frame object fi#{_0}")]
    Temporary(i64),
    #[display("a jump table holds addresses")]
    JumpTableOfAddresses,
    #[display("floats are passed in float registers")]
    HardFloatConvention,
    #[display("library routines are called as on Linux")]
    SystemVConvention,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum DagDoubt {
    #[display("`{_0}` is not encoded")]
    NotEncoded(String),
    #[display("the target is not known; give --target")]
    UnknownTarget,
    #[display("the function's attributes relax the rules for floats")]
    RelaxedFloats,
    #[display("the dump does not show all bits of the constant {_0}")]
    RoundedConstant(String),
    #[display("it needs poison in memory, against which before has a `freeze`")]
    PoisonInMemory,
    #[display("the dump does not show the range of this load")]
    HiddenRange,
    #[display("the dump does not show how this object is aligned")]
    HiddenAlignment,
    #[display("the dump does not show where the arguments on the stack lie")]
    HiddenStackArguments,
    #[display("it needs two accesses to overlap, which alias facts that the dump lacks may rule out")]
    HiddenAliasFacts,
    #[display("what the lifetime of this object does to its contents is not modelled")]
    Lifetime,
    #[display("the blocks of the two sides could not be matched")]
    UnmatchedBlocks,
    #[display("the registers in which this routine returns its result are not known")]
    ResultRegisters,
    #[display("events with no order may be exchanged")]
    UnorderedEvents,
    #[display("{old} may have been lowered to {new}")]
    LoweredEvent { old: String, new: String },
    #[display("what {_0} does is not known")]
    NewEvent(String),
    #[display("only after sets {_0}")]
    NewOutput(String),
    #[display("the dump does not show that all bytes of the load at line {_0} can be read")]
    NewBytesRead(usize),
    #[display("the accesses at lines {_0} and {_1} may overlap, and have no order")]
    PossibleRace(usize, usize),
    #[display("the access at line {line} has no order with {event}")]
    UnorderedWithEvent { line: usize, event: String },
    #[display("before has overlapping accesses with no order")]
    RaceInBefore,
    #[display("it needs a call to change what an invariant load reads")]
    InvariantChanges,
    #[display("before does not bear out {claim} at line {line}")]
    NewClaim { claim: String, line: usize },
    #[display("it could not be shown at line {line} that {limit}")]
    BeyondLimit { limit: String, line: usize },
    #[display("the sides do not mark the lifetime of an object alike")]
    LifetimeMarkers,
    #[display("the access at line {_0} may be outside the lifetime of an object")]
    OutsideLifetime(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum DagGap {
    #[display("only after takes {object} to be aligned to {alignment} bytes, which the dump does not show")]
    Alignment { object: String, alignment: u64 },
    #[display("the sides state different facts about {_0}")]
    ObjectFacts(String),
    #[display("after writes the new frame object fi#{_0} and never reads it, so it may be another block's")]
    UnreadTemporary(i64),
    #[display("only after passes {_0} without glue, so other nodes may be scheduled in between")]
    Unglued(String),
    #[display("a branch of after does not wait for all of the block's effects")]
    EarlyBranch,
    #[display("the sides differ in {_0}, which is not modelled")]
    Remainder(&'static str),
    #[display("the call of {_0} is not made as the C convention requires")]
    Convention(String),
    #[display("the dump does not show that {_0} takes and gives floats in integer registers")]
    SoftFloatConvention(String),
    #[display("the call of {_0} has moved past a call that may change the floating-point environment")]
    MovedRoutine(String),
    #[display("the function may flush subnormal floats to zero, which is not modelled")]
    FlushedSubnormals,
}
