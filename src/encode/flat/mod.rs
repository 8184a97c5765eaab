//! Memory with integer addresses, and effects in a partial order.
//!
//! A load reads what the stores ordered before it wrote. That is all it can read if unordered accesses do not
//! conflict, which `before` is trusted on and `after` must show.

mod claims;
mod read;

pub use claims::Claims;
pub use read::Reader;

use super::{Lane, Value};
use crate::graph::{Area, Claim, FlatAccess, Lifetime, Order, Type};
use crate::source::Span;
use crate::term::{Linear, Op, TermId, Terms};
use crate::verdict::DagDoubt;
use indexmap::{IndexMap, IndexSet};

/// The flat effects of one side, in the order of its block.
#[derive(Default)]
pub struct Record {
    pub steps: Vec<FlatStep>,
    pub barriers: u32,
    /// How many exits the nodes that are being encoded come after.
    pub exits: u32,
    pub outputs: IndexMap<String, (Type, Value, Moment)>,
    pub statements: Vec<Statement>,
    pub markers: Vec<Marker>,
    /// When each limit of the model is exceeded.
    pub excesses: Vec<(TermId, DagDoubt)>,
}

/// Where in its side's run something is.
#[derive(Clone, Copy)]
pub struct Moment {
    /// How many exits it comes after, and whether control comes back from them all. What holds at one moment holds at
    /// any of either side with at least as many exits.
    pub exits: u32,
    pub is_reached: TermId,
    pub span: Span,
    /// Its position in the trace.
    pub traced: usize,
}

/// Each counts under its condition.
pub type Ranges = IndexSet<(TermId, Range)>;

pub fn ranges<'r>(accesses: impl Iterator<Item = &'r Access>) -> Ranges {
    accesses.map(|access| (access.when, access.range)).collect()
}

pub enum FlatStep {
    Access(Access),
    Event(Event),
}

#[derive(Clone)]
pub struct Access {
    pub range: Range,
    pub when: TermId,
    /// What a store writes.
    pub bytes: Option<Value>,
    pub details: FlatAccess,
    /// How many barriers came before it.
    pub barriers: u32,
    pub moment: Moment,
}

pub struct Event {
    pub label: String,
    /// For a barrier, how many barriers came before it.
    pub barrier: Option<u32>,
    pub order: Order,
    pub moment: Moment,
}

/// Addresses with one base are a known distance apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Range {
    pub start: TermId,
    pub base: TermId,
    pub offset: i128,
    pub size: u32,
}

impl Range {
    pub fn new(terms: &Terms, start: TermId, size: u32) -> Self {
        let addends = terms.args_of(start, &Op::Add).unwrap_or(std::slice::from_ref(&start));
        let offset = addends.iter().find_map(|&addend| terms.as_const(addend)?.to_i128()).unwrap_or(0);
        Self { start, base: terms.plus(start, -offset), offset, size }
    }

    pub fn byte(self, terms: &Terms, at: u32) -> Self {
        Self { start: terms.plus(self.start, at), offset: self.offset + i128::from(at), size: 1, ..self }
    }

    pub fn bytes(self, terms: &Terms) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        (0..self.size).map(move |at| self.byte(terms, at))
    }

    /// Whether `other` is within this whatever the inputs are.
    pub fn surely_covers(self, other: Self) -> bool {
        self.base == other.base
            && self.offset <= other.offset
            && other.offset + i128::from(other.size) <= self.offset + i128::from(self.size)
    }

    pub fn contains(self, terms: &Terms, address: TermId) -> TermId {
        terms.ult(terms.sub(address, self.start), terms.number(terms.width(address), self.size))
    }

    pub fn overlaps(self, terms: &Terms, other: Self) -> TermId {
        terms.or(self.contains(terms, other.start), other.contains(terms, self.start))
    }
}

impl Access {
    pub fn is_scratch(&self) -> bool {
        self.details.area == Area::Scratch
    }

    /// Whether their order could matter.
    pub fn interacts_with(&self, other: &Self) -> bool {
        (self.bytes.is_some() || other.bytes.is_some()) && self.is_scratch() == other.is_scratch()
    }

    pub fn overlaps(&self, terms: &Terms, other: &Self) -> TermId {
        terms.all([self.when, other.when, self.range.overlaps(terms, other.range)])
    }

    /// Whether the two addresses are computed from the same inputs, and so may lie a fixed distance apart.
    pub fn is_related_to(&self, terms: &Terms, other: &Self) -> bool {
        let inputs =
            |base| terms.cone(&[base]).into_iter().filter(|&term| matches!(terms.node(term).op, Op::Symbol(_)));
        inputs(self.range.base).eq(inputs(other.range.base))
    }

    /// Whether their order matters. The pieces of a block copy overlap, but agree where they do.
    pub fn races_with(&self, terms: &Terms, other: &Self) -> TermId {
        let overlaps = self.overlaps(terms, other);
        let both = self.bytes.as_ref().zip(other.bytes.as_ref()).filter(|_| !terms.is_false(overlaps));
        let Some((ours, theirs)) = both.filter(|_| self.is_related_to(terms, other)) else { return overlaps };
        let differs = self.range.bytes(terms).zip(ours).flat_map(|(here, a)| {
            let meetings =
                other.range.bytes(terms).zip(theirs).map(move |(there, b)| (terms.eq(here.start, there.start), b));
            let possible = meetings.filter(|&(meets, _)| !terms.is_false(meets));
            possible.map(move |(meets, b)| {
                terms.and(meets, terms.or(terms.ne(a.bits, b.bits), terms.xor(a.poison, b.poison)))
            })
        });
        terms.and(overlaps, terms.any(differs))
    }

    /// Whether all that the compiler knows of the distance between the two is in the input. Without a name from the
    /// IR, that is so for two offsets from one pointer.
    pub fn is_judged_in_the_open(&self, terms: &Terms, other: &Self) -> bool {
        let share_a_term = || {
            let [ours, theirs] = [self, other].map(|access| Linear::of(terms, access.range.base).weights);
            ours.keys().any(|it| theirs.contains_key(it))
        };
        self.range.base == other.range.base
            || !(self.details.has_alias_facts && other.details.has_alias_facts) && share_a_term()
    }

    pub fn is_misaligned(&self, terms: &Terms) -> TermId {
        let bits = self.details.alignment.trailing_zeros().min(terms.width(self.range.start));
        if bits == 0 {
            return terms.bool(false);
        }
        // Stated of the base, the claims of neighbouring accesses are one term.
        let remainder = terms.number(bits, i128::from(self.details.skew) - self.range.offset);
        terms.and(self.when, terms.ne(terms.resize(self.range.base, bits), remainder))
    }
}

impl Record {
    pub fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.steps.iter().filter_map(|step| if let FlatStep::Access(access) = step { Some(access) } else { None })
    }

    /// Those that happen whenever control comes back from this many exits.
    pub fn accesses_by(&self, exits: u32) -> impl Iterator<Item = &Access> {
        self.accesses().filter(move |access| access.moment.exits <= exits)
    }

    /// Each with its position among the steps.
    pub fn events(&self) -> impl Iterator<Item = (usize, &Event)> {
        let steps = self.steps.iter().enumerate();
        steps.filter_map(|(at, step)| if let FlatStep::Event(event) = step { Some((at, event)) } else { None })
    }

    pub fn event_moments(&self) -> impl Iterator<Item = usize> {
        self.events().map(|(_, event)| event.moment.traced)
    }
}

/// A claim about values.
pub struct Statement {
    pub claim: Claim,
    pub lanes: Vec<Lane>,
    pub moment: Moment,
}

pub struct Marker {
    pub details: Lifetime,
    pub address: TermId,
    /// How many steps came before it.
    pub position: usize,
}
