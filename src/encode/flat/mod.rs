//! Memory with integer addresses, and effects in a partial order.
//!
//! A load reads what the stores ordered before it wrote. That is all it can read if unordered accesses do not
//! conflict, which `before` is trusted on and `after` must show.

mod claims;
mod lifetimes;
mod obligations;
mod promises;
mod read;

pub use claims::Claims;
pub use read::flat_byte_label;

use super::machine::Machine;
use super::unknowns::{Site, Step};
use super::{Fault, Lane, Side, Value};
use crate::graph::{Area, Flat, FlatAccess, Order, Type};
use crate::source::Span;
use crate::term::{Linear, Op, TermId, Terms, Usual};
use crate::verdict::DagDoubt;
use indexmap::{IndexMap, IndexSet};

/// The flat effects of one side, in the order of its block.
#[derive(Default)]
pub struct Record {
    steps: Vec<Happening>,
    barriers: u32,
    /// How many exits the nodes that are being encoded come after.
    exits: u32,
    outputs: IndexMap<String, (Type, Value, Moment)>,
    statements: Vec<promises::Statement>,
    markers: Vec<lifetimes::Marker>,
    /// When each limit of the model is exceeded.
    excesses: Vec<(TermId, DagDoubt)>,
}

/// Where in its side's run something is.
#[derive(Clone, Copy)]
struct Moment {
    /// How many exits it comes after, and whether control comes back from them all. What holds at one moment holds at
    /// any of either side with at least as many exits.
    exits: u32,
    is_reached: TermId,
    span: Span,
    /// Its position in the trace.
    traced: usize,
}

/// Each counts under its condition.
type Ranges = IndexSet<(TermId, Range)>;

fn ranges<'r>(accesses: impl Iterator<Item = &'r Access>) -> Ranges {
    accesses.map(|access| (access.when, access.range)).collect()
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
    moment: Moment,
}

struct Event {
    label: String,
    /// For a barrier, how many barriers came before it.
    barrier: Option<u32>,
    order: Order,
    moment: Moment,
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

    /// Whether all that the compiler knows of the distance between the two is in the input. Without a name from the
    /// IR, that is so for two offsets from one pointer.
    fn is_judged_in_the_open(&self, terms: &Terms, other: &Self) -> bool {
        let share_a_term = || {
            let [ours, theirs] = [self, other].map(|access| Linear::of(terms, access.range.base).weights);
            ours.keys().any(|it| theirs.contains_key(it))
        };
        self.range.base == other.range.base
            || !(self.details.has_alias_facts && other.details.has_alias_facts) && share_a_term()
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

    /// Those that happen whenever control comes back from this many exits.
    fn accesses_by(&self, exits: u32) -> impl Iterator<Item = &Access> {
        self.accesses().filter(move |access| access.moment.exits <= exits)
    }

    /// Each with its position among the steps.
    fn events(&self) -> impl Iterator<Item = (usize, &Event)> {
        let steps = self.steps.iter().enumerate();
        steps.filter_map(|(at, step)| if let Happening::Event(event) = step { Some((at, event)) } else { None })
    }

    pub fn event_moments(&self) -> impl Iterator<Item = usize> {
        self.events().map(|(_, event)| event.moment.traced)
    }
}

impl Machine<'_> {
    pub fn perform_flat(&mut self, site: Site, flat: &Flat, operands: &[Value]) -> Value {
        let (terms, moment) = (self.terms, self.moment());
        match flat {
            Flat::Load(details) => return self.flat_load(site, details, operands),
            Flat::Store(details) => {
                let access = self.flat_access(details, operands);
                self.run.flat.steps.push(Happening::Access(access));
            }
            Flat::Event { label, is_barrier, order } => {
                let barrier = is_barrier.then_some(self.run.flat.barriers);
                self.run.flat.barriers += u32::from(*is_barrier);
                let event = Event { label: label.clone(), barrier, order: order.clone(), moment };
                self.run.flat.steps.push(Happening::Event(event));
            }
            Flat::Output(label) => {
                let ty = &self.graph.nodes[self.graph.nodes[site.node].operands[0]].ty;
                self.run.flat.outputs.insert(label.clone(), (ty.clone(), operands[0].clone(), moment));
            }
            &Flat::Past(exits) => {
                let returns = |exit: u16| {
                    let name = format!("control comes back from exit {}", exit + 1);
                    self.world.scenario.function(&name, 1, Usual::Value(true.into()), &[])
                };
                self.state.is_running = terms.all((0..exits).map(returns));
                self.run.flat.exits = exits.into();
            }
            Flat::Claim(claim) => {
                let lanes = operands.iter().flatten().copied().collect();
                self.run.flat.statements.push(promises::Statement { claim: claim.clone(), lanes, moment });
            }
            Flat::Limit(words) => {
                let (holds, line) = (operands[0][0], self.graph.source.line(self.span));
                // Whatever `before` chooses must be within the limit, so no choice may be left to it.
                let is_undef = self.world.scenario.unknowns.is_undef(self.side, holds.bits);
                let fails = terms.not(self.world.scenario.unknowns.settled(self.side, holds.bits));
                let excess = terms.and(moment.is_reached, terms.any([fails, is_undef, holds.poison]));
                self.run.flat.excesses.push((excess, DagDoubt::BeyondLimit { limit: words.clone(), line }));
            }
            Flat::Lifetime(details) => {
                let (address, position) = (operands[0][0].bits, self.run.flat.steps.len());
                self.run.flat.markers.push(lifetimes::Marker { details: details.clone(), address, position });
            }
        }
        Value::new()
    }

    fn moment(&self) -> Moment {
        let (exits, is_reached) = (self.run.flat.exits, self.state.is_running);
        Moment { exits, is_reached, span: self.span, traced: self.run.trace.len() }
    }

    fn flat_load(&mut self, site: Site, details: &FlatAccess, operands: &[Value]) -> Value {
        let (terms, world, access) = (self.terms, self.world, self.flat_access(details, operands));
        let reader =
            read::Reader { is_scratch: access.is_scratch(), order: Some(&details.order), exits: access.moment.exits };
        let read = |byte| world.read_flat(self.side, &self.run.flat.steps, byte, reader);
        // Bytes that nothing wrote are undef each on its own.
        let renewed = |(at, byte)| world.scenario.unknowns.anew(Site { step: Step::Within(at, 0), ..site }, &[byte])[0];
        let bytes: Value = access.range.bytes(terms).map(read).enumerate().map(renewed).collect();
        if self.side == Side::Before && details.is_invariant && access.barriers > 0 {
            let on_entry = access.range.bytes(terms).map(|byte| world.read_flat(self.side, &[], byte, reader));
            let differs = terms.any(on_entry.zip(&bytes).map(|(first, now)| terms.ne(first.bits, now.bits)));
            self.doubt(terms.and(access.when, differs), DagDoubt::InvariantChanges);
        }
        self.run.flat.steps.push(Happening::Access(access));
        bytes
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
            moment: self.moment(),
        };
        if self.side == Side::Before {
            self.world.claims.borrow_mut().add(self.terms, &self.run.flat.steps, &access);
            self.doubt_overlaps(&access);
        }
        if self.side == Side::Before || !self.world.claims.borrow().show_alignment(self.terms, &access) {
            self.fault(Fault::Misaligned(details.alignment), access.is_misaligned(self.terms));
        }
        access
    }

    /// These doubts belong to the run, so that they also stand where a load that overlaps a store leads to UB in `after`.
    /// With the inputs fixed, all addresses have one base; the query has already kept them apart.
    fn doubt_overlaps(&mut self, access: &Access) {
        let terms = self.terms;
        let others = self.run.flat.accesses().filter(|other| !other.is_scratch() && access.interacts_with(other));
        let (mut hidden, mut races) = (Vec::new(), Vec::new());
        for other in others {
            let is_unordered = !access.details.order.follows(&other.details.order);
            if !access.is_judged_in_the_open(terms, other) {
                hidden.push(access.overlaps(terms, other));
            } else if is_unordered && access.range.base == other.range.base {
                races.push(other.races_with(terms, access));
            }
        }
        for (conditions, doubt) in [(hidden, DagDoubt::HiddenAliasFacts), (races, DagDoubt::RaceInBefore)] {
            let condition = Some(terms.any(conditions)).filter(|&condition| !terms.is_false(condition));
            self.run.doubts.extend(condition.map(|condition| (condition, doubt.into())));
        }
    }
}
