//! The record of all that one side does, which the obligations compare.

use super::memory::{Footprint, MemoryAccess, ObjectId, Private, Region};
use super::state::State;
use super::{Lane, Value, flat};
use crate::graph::{BlockId, FnAttr, NodeId, Scalar, Use};
use crate::source::Span;
use crate::term::{TermId, Terms};
use crate::verdict::Doubt;
use indexmap::IndexMap;

/// All that a graph does.
#[derive(Default)]
pub struct Run {
    /// Each way of reaching UB, in the order of execution.
    pub hazards: Vec<Hazard>,
    /// Each way of going on for longer than was followed.
    pub overruns: Vec<TermId>,
    /// Empty for a region between cuts.
    pub passages: Vec<Passage>,
    /// Where one of these holds, the encoding is too rough to support a counterexample.
    pub doubts: Vec<(TermId, Doubt)>,
    pub observations: Vec<Observation>,
    pub footprints: Vec<Footprint>,
    pub accesses: Vec<MemoryAccess>,
    /// Each block that was executed, and when.
    pub visits: Vec<(BlockId, TermId)>,
    pub privates: IndexMap<ObjectId, Private>,
    pub quiet_calls: Vec<QuietCall>,
    pub atomics: Vec<AtomicEvent>,
    pub raises: Vec<Raise>,
    pub flat: flat::Record,
    pub inputs: Vec<Value>,
    /// Empty unless the scenario asks for it.
    pub trace: Vec<Traced>,
    /// If it can return: under which condition, and what.
    pub result: Option<(TermId, Value)>,
}

/// An event whose effects are so limited that it need not keep its place.
#[derive(PartialEq)]
pub struct QuietCall {
    pub when: TermId,
    pub occasion: TermId,
    pub can_drop: bool,
}

pub struct AtomicEvent {
    pub atomic: crate::graph::Atomic,
    pub signature: String,
    pub when: TermId,
    /// How many events came before it, and how many of the run's accesses are listed before it.
    pub events: TermId,
    pub accesses: usize,
    /// A fence has none.
    pub place: Option<super::memory::Pointer>,
}

pub struct Hazard {
    pub condition: TermId,
    pub span: Span,
    pub fault: Fault,
    /// How long the trace was at that point.
    pub traced: usize,
}

/// Which rule a hazard breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// One of the operation's own.
    Operation,
    /// An operand is poison or undef.
    Undefined,
    Misaligned(u64),
    Outside,
    ReadOnly,
    Dead,
    NotInvariant,
    Overlap,
    NotDereferenceable,
    /// A `mustprogress` loop runs for ever, with no event.
    NoProgress,
    /// An allocator is given another family, size or pool than the object has.
    AllocatorArgument,
    /// The function does what one of its attributes rules out.
    Attribute(FnAttr),
    Use(Use),
    /// The callee does what an attribute of the call rules out.
    CalleeAttribute(FnAttr),
    CalleeUse(usize, Use),
}

/// Observations with the same number of events before them exclude each other.
pub struct Observation {
    pub label: Label,
    pub when: TermId,
    pub span: Span,
    /// How long the trace was at that point.
    pub traced: usize,
    /// The lanes of each argument, or of the result.
    pub values: Vec<Vec<Seen>>,
    pub state: State,
    /// Whose contents are seen, and whose being alive matters.
    pub read: Region,
    pub touched: Region,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Label {
    /// A direct call has a name; a call of anything but an opaque operation has an address.
    Call {
        name: Option<String>,
        address: Option<TermId>,
        signature: String,
        unchecked: Vec<String>,
    },
    Return,
    /// With the occasion of the call that threw, unless the exception is given as a value.
    Unwind(Option<TermId>),
    NeverReturns,
}

#[derive(Clone, Copy)]
pub struct Seen {
    pub ty: Scalar,
    /// A pointer has its address below its usual bits.
    pub lane: Lane,
}

/// Invalid operation, division by zero, overflow, underflow and inexact.
pub const EXCEPTIONS: u32 = 5;

pub struct Raise {
    pub when: TermId,
    /// How many events came before it.
    pub events: TermId,
    /// A bit for each exception that it may raise, and for each that it must.
    pub may: TermId,
    pub must: TermId,
}

/// One run of a loop, from where it is entered.
pub struct Passage {
    pub head: BlockId,
    /// When its head is reached, and when its body is run to a latch for the second time.
    pub entered: TermId,
    pub repeated: TermId,
    /// When it goes on for longer than was followed.
    pub overruns: TermId,
    /// When, moreover, only its events tell its last trip from the one before. If the outside goes on answering as it
    /// just did, the loop then has events for ever, and no UB. It is false unless the inputs are fixed.
    pub recurs: TermId,
}

/// One execution of a node, or of a block's exit.
pub struct Traced {
    pub block: BlockId,
    /// None for the exit.
    pub node: Option<NodeId>,
    pub when: TermId,
    /// As this use read them. A phi has only the one that it took.
    pub operands: Vec<Value>,
    pub value: Value,
}

impl Run {
    pub fn ub(&self, terms: &Terms) -> TermId {
        terms.any(self.hazards.iter().map(|hazard| hazard.condition))
    }

    /// Each event, by the condition under which it happens and its position in the trace.
    pub fn events(&self, terms: &Terms) -> impl Iterator<Item = (TermId, usize)> {
        self.observations
            .iter()
            .filter(|seen| matches!(seen.label, Label::Call { .. }))
            .map(|seen| (seen.when, seen.traced))
            .chain(self.flat.event_moments().map(|moment| (terms.bool(true), moment)))
    }

    pub fn overruns(&self, terms: &Terms) -> TermId {
        terms.any(self.overruns.iter().copied())
    }

    /// When it overruns in a loop that can have events for ever.
    pub fn recurs(&self, terms: &Terms) -> TermId {
        terms.any(self.passages.iter().map(|passage| passage.recurs))
    }
}
