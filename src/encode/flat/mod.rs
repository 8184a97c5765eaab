//! Memory with integer addresses, and effects in a partial order.
//!
//! A load reads what the stores ordered before it wrote. That is all it can read if unordered accesses do not
//! conflict, which `before` is trusted on and `after` must show.

mod claims;
mod obligations;
mod read;

pub use claims::Claims;
pub use read::flat_byte_label;

use super::machine::Machine;
use super::unknowns::{Site, Step};
use super::{Fault, Lane, Side, Value};
use crate::graph::{Area, Flat, FlatAccess, Order, Type};
use crate::source::Span;
use crate::term::{Op, TermId, Terms};
use indexmap::IndexMap;

/// The flat effects of one side, in the order of its block.
#[derive(Default)]
pub struct Record {
    steps: Vec<Happening>,
    barriers: u32,
    /// Each with its position in the trace.
    outputs: IndexMap<String, (Type, Value, usize)>,
}

enum Happening {
    Access(Access),
    Event(Event),
}

#[derive(Clone)]
struct Access {
    range: Range,
    when: TermId,
    /// What a store writes.
    bytes: Option<Value>,
    details: FlatAccess,
    /// How many barriers came before it.
    barriers: u32,
    span: Span,
    traced: usize,
}

struct Event {
    label: String,
    /// For a barrier, how many barriers came before it.
    barrier: Option<u32>,
    order: Order,
    span: Span,
    traced: usize,
}

/// Addresses with one base are a known distance apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Range {
    start: TermId,
    base: TermId,
    offset: i128,
    size: u32,
}

impl Range {
    fn new(terms: &Terms, start: TermId, size: u32) -> Self {
        let addends = terms.args_of(start, &Op::Add).unwrap_or(std::slice::from_ref(&start));
        let offset = addends.iter().find_map(|&addend| terms.as_const(addend)?.to_i128()).unwrap_or(0);
        Self { start, base: terms.plus(start, -offset), offset, size }
    }

    fn byte(self, terms: &Terms, at: u32) -> Self {
        Self { start: terms.plus(self.start, at), offset: self.offset + i128::from(at), size: 1, ..self }
    }

    fn bytes(self, terms: &Terms) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        (0..self.size).map(move |at| self.byte(terms, at))
    }

    /// Whether `other` is within this whatever the inputs are.
    fn surely_covers(self, other: Self) -> bool {
        self.base == other.base
            && self.offset <= other.offset
            && other.offset + i128::from(other.size) <= self.offset + i128::from(self.size)
    }

    fn contains(self, terms: &Terms, address: TermId) -> TermId {
        terms.ult(terms.sub(address, self.start), terms.number(terms.width(address), self.size))
    }

    fn overlaps(self, terms: &Terms, other: Self) -> TermId {
        terms.or(self.contains(terms, other.start), other.contains(terms, self.start))
    }
}

impl Access {
    fn is_scratch(&self) -> bool {
        self.details.area == Area::Scratch
    }

    /// Whether their order could matter.
    fn interacts_with(&self, other: &Self) -> bool {
        (self.bytes.is_some() || other.bytes.is_some()) && self.is_scratch() == other.is_scratch()
    }

    fn overlaps(&self, terms: &Terms, other: &Self) -> TermId {
        terms.all([self.when, other.when, self.range.overlaps(terms, other.range)])
    }

    /// Whether the two addresses are computed from the same inputs, and so may lie a fixed distance apart.
    fn is_related_to(&self, terms: &Terms, other: &Self) -> bool {
        let inputs =
            |base| terms.cone(&[base]).into_iter().filter(|&term| matches!(terms.node(term).op, Op::Symbol(_)));
        inputs(self.range.base).eq(inputs(other.range.base))
    }

    /// Whether their order matters. The pieces of a block copy overlap, but agree where they do.
    fn races_with(&self, terms: &Terms, other: &Self) -> TermId {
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

    fn is_misaligned(&self, terms: &Terms) -> TermId {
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
    fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.steps.iter().filter_map(|step| if let Happening::Access(access) = step { Some(access) } else { None })
    }

    /// Each with its position among the steps.
    fn events(&self) -> impl Iterator<Item = (usize, &Event)> {
        let steps = self.steps.iter().enumerate();
        steps.filter_map(|(at, step)| if let Happening::Event(event) = step { Some((at, event)) } else { None })
    }

    pub fn event_moments(&self) -> impl Iterator<Item = usize> {
        self.events().map(|(_, event)| event.traced)
    }
}

impl Machine<'_> {
    pub fn perform_flat(&mut self, site: Site, flat: &Flat, operands: &[Value]) -> Value {
        match flat {
            Flat::Load(details) => {
                let access = self.flat_access(details, operands);
                let bytes = access.range.bytes(self.terms).map(|byte| {
                    self.world.read_flat(
                        self.side,
                        &self.run.flat.steps,
                        byte,
                        access.is_scratch(),
                        Some(&details.order),
                    )
                });
                // Bytes that nothing wrote are undef each on its own.
                let renewed = |(at, byte)| {
                    self.world.scenario.unknowns.anew(Site { step: Step::Within(at, 0), ..site }, &[byte])[0]
                };
                let bytes = bytes.enumerate().map(renewed).collect();
                self.run.flat.steps.push(Happening::Access(access));
                return bytes;
            }
            Flat::Store(details) => {
                let access = self.flat_access(details, operands);
                self.run.flat.steps.push(Happening::Access(access));
            }
            Flat::Event { label, is_barrier, order } => {
                let barrier = is_barrier.then_some(self.run.flat.barriers);
                self.run.flat.barriers += u32::from(*is_barrier);
                let event = Event {
                    label: label.clone(),
                    barrier,
                    order: order.clone(),
                    span: self.span,
                    traced: self.run.trace.len(),
                };
                self.run.flat.steps.push(Happening::Event(event));
            }
            Flat::Output(label) => {
                let ty = &self.graph.nodes[self.graph.nodes[site.node].operands[0]].ty;
                self.run.flat.outputs.insert(label.clone(), (ty.clone(), operands[0].clone(), self.run.trace.len()));
            }
        }
        Value::new()
    }

    fn flat_access(&mut self, details: &FlatAccess, operands: &[Value]) -> Access {
        let [address, when]: [Lane; 2] = [operands[0][0], operands[1][0]];
        let when = self.defined(when);
        let range = Range::new(self.terms, self.defined_if(when, address), details.size);
        let access = Access {
            range,
            when,
            bytes: operands.get(2).cloned(),
            details: details.clone(),
            barriers: self.run.flat.barriers,
            span: self.span,
            traced: self.run.trace.len(),
        };
        if self.side == Side::Before {
            self.world.claims.borrow_mut().add(self.terms, &self.run.flat.steps, &access);
        }
        if self.side == Side::Before || !self.world.claims.borrow().show_alignment(self.terms, &access) {
            self.fault(Fault::Misaligned(details.alignment), access.is_misaligned(self.terms));
        }
        access
    }
}
