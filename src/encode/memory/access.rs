//! The accesses of a run, and when one of `before` justifies the claims that one of `after` makes about aliasing.

use super::aliasing::Footprint;
use super::history::Version;
use super::objects::Class;
use super::pointer::{Pointer, are_plainly_apart, at_most};
use crate::encode::unknowns::Trip;
use crate::encode::{Lane, Scenario};
use crate::graph::{Access, Aliasing, NodeId, Scalar};
use crate::source::Span;
use crate::term::{Marks, TermId, Terms, Usual};

/// Beyond these, an access is compared with others at one arbitrary byte.
const MAX_BYTES_ONE_BY_ONE: u64 = 32;
const MAX_ACCESSES_BY_BYTE: usize = 64;

#[derive(Clone)]
pub struct MemoryAccess {
    pub when: TermId,
    /// Its offset is 64 bits wide, like the length.
    pub pointer: Pointer,
    pub length: TermId,
    pub is_write: bool,
    /// If it loads or stores one scalar.
    pub ty: Option<Scalar>,
    /// If it stores one scalar.
    pub stored: Option<Lane>,
    /// How many loops are around it.
    pub depth: usize,
    pub kind: AccessKind,
    pub aliasing: Aliasing,
    /// The node that gave its address, and the trip.
    pub address_operand: Option<(NodeId, Trip)>,
    /// What memory held just before it.
    pub contents: Version,
    /// How many barriers and how many events came before it.
    pub barriers: TermId,
    pub events: TermId,
    /// Of a write: whether another thread may have a pointer to the object.
    pub is_public: TermId,
    /// How long the trace was at that point.
    pub traced: usize,
    pub span: Span,
    /// If it takes part in some claim.
    pub footprint: Option<Footprint>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AccessKind {
    Plain,
    Invariant,
    Unordered,
    Volatile,
    /// It stands for any access of a callee.
    ByCallee,
    /// The write of what is there already, which `writable` stands for.
    Permitted,
}

impl AccessKind {
    pub fn of(access: &Access) -> Self {
        match access {
            Access { is_volatile: true, .. } => Self::Volatile,
            Access { is_unordered: true, .. } => Self::Unordered,
            Access { invariant: true, .. } => Self::Invariant,
            _ => Self::Plain,
        }
    }
}

impl MemoryAccess {
    pub fn marks(&self, terms: &Terms) -> Marks {
        let Pointer { tag, object, offset } = self.pointer;
        [self.when, tag, object, offset, self.length].into_iter().fold(Marks::NONE, |all, term| all | terms.marks(term))
    }

    /// Its footprint, unless what that claims depends on the accesses that come between it and another.
    pub fn timeless_footprint(&self) -> Option<Footprint> {
        self.footprint.clone().filter(|_| self.aliasing.access_type.is_none() && !self.aliasing.rules_out_itself())
    }

    /// When it could break a claim. `noalias` says nothing of the objects that the function makes.
    pub fn claims(&self, terms: &Terms) -> TermId {
        match self.footprint {
            None => terms.bool(false),
            Some(_) if self.aliasing == Aliasing::default() => {
                terms.and_not(self.when, Class::is_new(terms, self.pointer.object))
            }
            Some(_) => self.when,
        }
    }

    /// Whether this claims all that `new` does, so that whatever conflicts with `new` would conflict with it there.
    pub fn claims_as_much_as(&self, new: &Self) -> bool {
        self.aliasing.claims_as_much_as(&new.aliasing) && (self.is_write || !new.is_write)
    }

    fn is_plainly_apart(&self, terms: &Terms, other: &Self) -> bool {
        let [a, b] = [self, other].map(|it| (it.pointer.object, it.pointer.offset, at_most(terms, it.length)));
        a.2 > 0 && b.2 > 0 && are_plainly_apart(terms, a, b)
    }

    /// When the two share a byte, if both happen.
    pub fn overlaps(&self, terms: &Terms, other: &Self) -> TermId {
        if self.is_plainly_apart(terms, other) {
            return terms.bool(false);
        }
        let starts_within = |a: &Self, b: &Self| terms.ult(terms.sub(a.pointer.offset, b.pointer.offset), b.length);
        match terms.eq(self.pointer.object, other.pointer.object) {
            is_same if terms.is_false(is_same) => is_same,
            is_same => terms.and(is_same, terms.or(starts_within(self, other), starts_within(other, self))),
        }
    }

    /// When this happens, and takes in the byte at `offset` of `object`.
    pub fn has_byte(&self, terms: &Terms, object: TermId, offset: TermId) -> TermId {
        let is_within = terms.ult(terms.sub(offset, self.pointer.offset), self.length);
        terms.all([self.when, terms.eq(self.pointer.object, object), is_within])
    }

    pub fn place(&self) -> (TermId, TermId, TermId) {
        (self.pointer.object, self.pointer.offset, self.length)
    }

    /// When this happens, and takes in all the bytes of `new`.
    pub fn covers(&self, terms: &Terms, new: &Self) -> TermId {
        let start = terms.sub(new.pointer.offset, self.pointer.offset);
        let is_within = if self.length == new.length {
            terms.is_zero(start)
        } else {
            terms.and(terms.ule(new.length, self.length), terms.ule(start, terms.sub(self.length, new.length)))
        };
        terms.all([self.when, terms.eq(self.pointer.object, new.pointer.object), is_within])
    }

    /// When this happens, and some byte of it is in none of `olds` that happens.
    pub fn has_byte_outside(&self, scenario: Scenario, olds: &[&Self]) -> TermId {
        let (terms, (object, start, length)) = (scenario.terms(), self.place());
        let (count, olds) = (olds.len(), olds.iter().filter(|old| !old.is_plainly_apart(terms, self)));
        let olds: Vec<_> = olds.collect();
        crate::work::spend(crate::work::Weight::Visit, count);
        let whole = olds.iter().filter(|old| old.length == length || terms.as_const(old.length).is_some());
        let is_uncovered = terms.and_not(self.when, terms.any(whole.map(|old| old.covers(terms, self))));
        if terms.is_false(is_uncovered) {
            return is_uncovered;
        }
        let is_in_some = |index| terms.any(olds.iter().map(|old| old.has_byte(terms, object, terms.add(start, index))));
        let size = |access: &MemoryAccess| terms.as_const(access.length).and_then(|length| length.to_u64());
        let some_byte_is_not = match size(self) {
            // Few overlap like that, and leaving the pieces out can only make this true more often.
            _ if scenario.fixed.is_none() && olds.iter().any(|old| old.place() == self.place()) => terms.bool(true),
            Some(count @ ..=MAX_BYTES_ONE_BY_ONE) if olds.len() <= MAX_ACCESSES_BY_BYTE => {
                terms.not(terms.all((0..count).map(|index| is_in_some(terms.number(64, index)))))
            }
            _ => {
                let index = scenario.function("byte of an access", 64, Usual::Offset, &[]);
                terms.and_not(terms.ult(index, length), is_in_some(index))
            }
        };
        terms.and(is_uncovered, some_byte_is_not)
    }
}
