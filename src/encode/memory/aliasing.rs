//! Claims that accesses do not overlap: `noalias`, type tags and scopes. Breaking one is UB.

use super::objects::Use;
use super::{ObjectId, Pointer};
use crate::bits::Bits;
use crate::encode::machine::Machine;
use crate::graph::{Aliasing, Scope};
use crate::term::{TermId, Terms};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Footprint {
    when: TermId,
    object: TermId,
    /// These three are 64 bits wide.
    offset: TermId,
    length: TermId,
    /// Known only where some argument is `noalias`.
    address: Option<TermId>,
    is_write: bool,
    aliasing: Aliasing,
    /// For an access with an `AccessType`: how many events came before it. A callee may give memory any type.
    events: Option<TermId>,
    /// For each `noalias` argument, whether the access is through it.
    through: Vec<TermId>,
}

impl Machine<'_> {
    pub(super) fn note_footprint(
        &mut self,
        pointer: Pointer,
        length: TermId,
        is_write: bool,
        aliasing: &Aliasing,
        when: TermId,
    ) {
        let terms = self.terms;
        let unaliased = self.graph.pointees.iter().enumerate().filter(|(_, pointee)| pointee.is_unaliased);
        let unaliased: Vec<_> = unaliased.map(|(index, _)| index).collect();
        if let Some(size) = aliasing.lane_size {
            let aliasing = Aliasing { lane_size: None, ..aliasing.clone() };
            let whole = terms.as_const(length).and_then(Bits::to_u64).filter(|_| !unaliased.is_empty());
            let Some(whole) = whole else { return self.note_footprint(pointer, length, is_write, &aliasing, when) };
            for start in (0..whole).step_by(size as usize) {
                let lane = Pointer { offset: terms.plus(pointer.offset, start), ..pointer };
                self.note_footprint(lane, terms.number(terms.width(length), size), is_write, &aliasing, when);
            }
            return;
        }
        let through: Vec<_> = unaliased.iter().map(|&index| self.is_derived_from(pointer, index)).collect();
        if self.world.survey.null_can_be_valid {
            let is_unaliased = terms.any(unaliased.iter().map(|&index| pointer.is_from_argument(terms, index)));
            self.doubt(
                terms.all([when, is_unaliased, ObjectId::AT_ZERO.is(terms, pointer.object)]),
                "`noalias` is not modelled for memory around a null pointer",
            );
        }
        if through.is_empty() && *aliasing == Aliasing::default() {
            return;
        }
        // Each new instance of a scope is another scope.
        let instance = |scope: &Scope| Scope {
            id: scope.id + (self.scope_instances.get(scope).copied().unwrap_or(0) << 16),
            ..*scope
        };
        let [scopes, excluded] =
            [&aliasing.scopes, &aliasing.excluded].map(|scopes| scopes.iter().map(instance).collect());
        let footprint = Footprint {
            when: terms.and(self.is_executing(), when),
            object: pointer.object,
            offset: terms.resize(pointer.offset, 64),
            length: terms.resize(length, 64),
            address: (!through.is_empty()).then(|| terms.resize(self.address(pointer, Use::Internal), 64)),
            is_write,
            aliasing: Aliasing { scopes, excluded, ..aliasing.clone() },
            events: aliasing.access_type.as_ref().map(|_| self.state.events),
            through,
        };
        self.run.footprints.push(footprint);
    }
}

impl Footprint {
    pub fn rules_out_itself(&self) -> bool {
        self.aliasing.rules_out_itself()
    }
}

/// For each access that `is_open` accepts, the condition under which it breaks a claim together with another access.
pub fn conflicts(terms: &Terms, footprints: &[Footprint], is_open: impl Fn(&Footprint) -> bool) -> Vec<TermId> {
    let open: Vec<_> = footprints.iter().map(is_open).collect();
    let with_others = |at: usize| {
        let others = footprints.iter().enumerate().filter(|&(other, _)| other < at || !open[other]);
        terms.any(others.map(|(_, other)| conflict(terms, &footprints[at], other)))
    };
    let misreads = (0..footprints.len()).map(|at| misreads(terms, &footprints[..=at], &open));
    let misreads = misreads.filter(|&condition| !terms.is_false(condition));
    (0..footprints.len()).filter(|&at| open[at]).map(with_others).chain(misreads).collect()
}

/// The condition under which the last of `footprints` reads what was last written as a type that it does not agree with.
fn misreads(terms: &Terms, footprints: &[Footprint], open: &[bool]) -> TermId {
    let (read, earlier) = footprints.split_last().expect("there is an access");
    let Some(ty) = read.aliasing.access_type.as_ref().filter(|_| !read.is_write) else { return terms.bool(false) };
    let writes = earlier.iter().enumerate().filter(|(_, access)| access.is_write);
    let disagrees = |write: &Footprint| write.aliasing.access_type.as_ref().is_some_and(|it| !it.agrees_with(ty));
    if !writes.clone().any(|(at, write)| (open[at] || open[earlier.len()]) && disagrees(write)) {
        return terms.bool(false);
    }
    let is_misread = writes.fold(terms.bool(false), |by_earlier, (_, write)| {
        let overlap = meet([write.offset, read.offset], [write, read], terms);
        let reaches = terms.all([write.when, terms.eq(write.object, read.object), overlap]);
        match write.events.zip(read.events).filter(|_| disagrees(write)) {
            Some((then, now)) => terms.or(by_earlier, terms.and(reaches, terms.eq(then, now))),
            None => terms.and_not(by_earlier, reaches),
        }
    });
    terms.and(read.when, is_misread)
}

/// A type tag also makes claims about accesses in other functions. This is the condition under which an access to an
/// object that they can see has one that no access in `before` has there.
pub fn has_new_tag(terms: &Terms, new: &Footprint, before: &[Footprint]) -> TermId {
    let Some(tag) = &new.aliasing.tag else { return terms.bool(false) };
    let vouchers = before.iter().filter(|old| old.aliasing.tag.as_ref().is_some_and(|known| tag.generalises(known)));
    let is_vouched_for = terms.any(vouchers.map(|old| {
        terms.all([old.when, terms.eq(old.object, new.object), meet([old.offset, new.offset], [old, new], terms)])
    }));
    terms.all([new.when, terms.not(super::Class::is_new(terms, new.object)), terms.not(is_vouched_for)])
}

/// Whether two accesses that start at `starts` overlap.
fn meet(starts: [TermId; 2], [a, b]: [&Footprint; 2], terms: &Terms) -> TermId {
    terms.or(terms.ult(terms.sub(starts[0], starts[1]), b.length), terms.ult(terms.sub(starts[1], starts[0]), a.length))
}

fn conflict(terms: &Terms, a: &Footprint, b: &Footprint) -> TermId {
    if !a.is_write && !b.is_write {
        return terms.bool(false);
    }
    let by_argument = terms.any(a.through.iter().zip(&b.through).map(|(&a, &b)| terms.xor(a, b)));
    let is_claimed = if a.aliasing.rules_out(&b.aliasing) { terms.bool(true) } else { by_argument };
    if terms.is_false(is_claimed) {
        return is_claimed;
    }

    let mut overlap = terms.and(terms.eq(a.object, b.object), meet([a.offset, b.offset], [a, b], terms));
    // What a `noalias` argument points to has its own number, so only addresses tell whether it meets another object.
    if let Some((x, y)) = a.address.zip(b.address) {
        let class = |footprint: &Footprint| super::Class::Unaliased.has(terms, footprint.object);
        let is_new = |footprint: &Footprint| super::Class::is_new(terms, footprint.object);
        let may_be_one = terms.all([
            terms.or(class(a), class(b)),
            terms.not(is_new(a)),
            terms.not(is_new(b)),
            terms.ne(a.object, b.object),
        ]);
        overlap = terms.or(overlap, terms.and(may_be_one, meet([x, y], [a, b], terms)));
    }
    terms.all([is_claimed, a.when, b.when, overlap])
}
