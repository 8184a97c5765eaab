//! Holds a function to what its own attributes promise.

use super::machine::Machine;
use super::memory::{Class, ObjectId, Pointer};
use super::{Fault, Side};
use crate::graph::{FnAttr, Use};
use crate::term::TermId;
use crate::verdict::ModelDoubt;
use enumset::EnumSet;

impl Machine<'_> {
    /// The function does `deed` if `condition` holds.
    pub fn violate(&mut self, attribute: FnAttr, condition: TermId) {
        let promised = self.graph.attributes.function;
        let write = match attribute {
            FnAttr::NoArgRead => Some(FnAttr::NoArgWrite),
            FnAttr::NoOtherRead => Some(FnAttr::NoOtherWrite),
            _ => None,
        };
        match write {
            _ if !promised.contains(attribute) => {}
            // It may read back what it wrote, and gets poison otherwise.
            Some(write) if !promised.contains(write) => self.suspect_if_new(
                self.world.graphs[0].attributes.function.contains(attribute),
                condition,
                ModelDoubt::WriteOnlyReads,
            ),
            _ => self.fault(Fault::Attribute(attribute), condition),
        }
    }

    /// An allocator changes hidden state.
    pub fn use_allocator(&mut self) {
        let added = self.graph.attributes.function - self.world.graphs[0].attributes.function;
        let is_broken = added.contains(FnAttr::NoInaccessibleWrite);
        self.suspect(self.terms.bool(is_broken), ModelDoubt::AllocatorBreaksPromise);
    }

    /// For what may break a promise. If `before` makes the same promise, `after` keeps it by behaving alike.
    fn suspect_if_new(&mut self, is_in_before: bool, condition: TermId, reason: ModelDoubt) {
        if self.side == Side::Before || !is_in_before {
            self.suspect(condition, reason);
        }
    }

    /// The function reads or writes through `pointer` if `when` holds.
    pub fn touch(&mut self, pointer: Pointer, is_write: bool, when: TermId) {
        let terms = self.terms;
        self.use_argument(pointer, if is_write { Use::Write } else { Use::Read }, when);
        let attributes = if is_write {
            [FnAttr::NoArgWrite, FnAttr::NoOtherWrite]
        } else {
            [FnAttr::NoArgRead, FnAttr::NoOtherRead]
        };
        if attributes.iter().any(|&attribute| self.graph.attributes.function.contains(attribute)) {
            let counts = terms
                .and_not(when, terms.or(Class::is_new(terms, pointer.object), self.world.is_constant(pointer.object)));
            let (is_guessed, is_other) = (pointer.is_guessed(terms), terms.is_zero(pointer.tag));
            let could_be_either = terms.and(is_guessed, terms.bool(self.side == Side::After));
            let is_argument = terms.not(terms.or(is_other, is_guessed));
            let is_near_argument =
                terms.any(self.pointer_arguments.iter().map(|argument| terms.eq(argument.object, pointer.object)));
            let is_unclear = terms.all([is_other, self.has_lost_argument, is_near_argument]);
            self.doubt(terms.and(counts, is_unclear), ModelDoubt::LostArgument);
            let is_promised_before = self.world.graphs[0].attributes.function.contains(attributes[1]);
            let is_other = terms.and_not(is_other, terms.and(is_unclear, terms.bool(is_promised_before)));
            for (attribute, applies) in attributes.into_iter().zip([is_argument, is_other]) {
                self.violate(attribute, terms.and(counts, terms.or(applies, could_be_either)));
            }
        }
    }

    pub fn is_derived_from(&self, pointer: Pointer, argument: usize) -> TermId {
        match self.world.graphs[0].pointees.get(argument) {
            Some(pointee) if pointee.noalias && pointee.byval.is_none() => {
                ObjectId::private(Class::Unaliased, argument).is(self.terms, pointer.object)
            }
            _ => pointer.is_from_argument(self.terms, argument),
        }
    }

    /// For each argument that promises against one of `uses`: whether `pointer` is derived from it and `when` holds, and
    /// whether `before` makes the same promises.
    fn promising(&self, pointer: Pointer, uses: EnumSet<Use>, when: TermId) -> Vec<(TermId, bool)> {
        let promised =
            self.graph.attributes.forbidden_uses.iter().enumerate().filter(|(_, promised)| !promised.is_disjoint(uses));
        let is_in_before = |index, promised: &EnumSet<Use>| {
            self.world.graphs[0].attributes.forbidden_for(index).is_superset(*promised & uses)
        };
        promised
            .map(|(index, promised)| {
                (self.terms.and(when, pointer.is_from_argument(self.terms, index)), is_in_before(index, promised))
            })
            .collect()
    }

    pub fn use_argument(&mut self, pointer: Pointer, usage: Use, when: TermId) {
        let forbids_writing = |this: &Self| {
            this.terms.any(this.promising(pointer, Use::Write.into(), when).into_iter().map(|(applies, _)| applies))
        };
        for (applies, is_in_before) in self.promising(pointer, usage.into(), when) {
            match usage {
                Use::Read => {
                    let is_forbidden = forbids_writing(self);
                    self.fault(Fault::Use(usage), self.terms.and(applies, is_forbidden));
                    self.suspect_if_new(
                        is_in_before,
                        self.terms.and_not(applies, is_forbidden),
                        ModelDoubt::WriteOnlyReads,
                    );
                }
                Use::Reveal if self.side == Side::After && is_in_before => {}
                // Passes replace a pointer by an equal one, whatever was promised of either.
                Use::Capture | Use::Return if self.side == Side::After && is_in_before => {
                    self.suspect(applies, ModelDoubt::EqualPointerCaptured);
                }
                _ => self.fault(Fault::Use(usage), applies),
            }
        }
        if usage == Use::Capture {
            self.lose_track_of(pointer, when);
        }
    }

    /// The function looks at the address of `pointer`, which breaks a promise only if that shows outside.
    pub fn inspect_address(&mut self, pointer: Pointer, is_exposed: bool) {
        let uses = if is_exposed { Use::Reveal | Use::Capture } else { Use::Reveal.into() };
        for (applies, is_in_before) in self.promising(pointer, uses, self.terms.bool(true)) {
            if is_exposed || self.side == Side::After {
                self.suspect_if_new(is_in_before, applies, ModelDoubt::UncapturedAddressUsed);
            }
        }
        if is_exposed {
            self.lose_track_of(pointer, self.terms.bool(true));
        }
    }

    /// The function stores `pointer`; `is_seen` if the caller can then find it.
    pub fn publish(&mut self, pointer: Pointer, when: TermId, is_seen: TermId) {
        let terms = self.terms;
        for (applies, is_in_before) in self.promising(pointer, Use::Capture | Use::Reveal, when) {
            let reason = ModelDoubt::UncapturedArgumentStored;
            match self.side {
                Side::Before => self.doubt(terms.and(applies, is_seen), reason),
                Side::After if is_in_before => self.fault(Fault::Use(Use::Capture), terms.and(applies, is_seen)),
                Side::After => {
                    self.fault(Fault::Use(Use::Capture), applies);
                    self.doubt(terms.and_not(applies, is_seen), reason);
                }
            }
        }
        self.lose_track_of(pointer, when);
    }

    /// A pointer that comes back from outside has no tag, so new promises about its uses cannot be checked.
    fn lose_track_of(&mut self, pointer: Pointer, when: TermId) {
        let is_lost = self.terms.all([self.reached, when, self.terms.is_nonzero(pointer.tag)]);
        // Only a promise about accesses asks, and at a cut the sides would have to be shown to agree on it.
        if !self.graph.attributes.function.is_disjoint(FnAttr::NoArgRead | FnAttr::NoOtherRead | FnAttr::NO_WRITES) {
            self.has_lost_argument = self.terms.or(self.has_lost_argument, is_lost);
        }
        let [before, after] = self
            .world
            .graphs
            .each_ref()
            .map(|graph| graph.attributes.function & (FnAttr::NoArgRead | FnAttr::NoArgWrite));
        if self.side == Side::Before {
            return;
        }
        let by_argument = self
            .promising(pointer, Use::Read | Use::Write | Use::Free, when)
            .into_iter()
            .filter(|&(_, is_in_before)| !is_in_before);
        let own = self.graph.attributes.function;
        let is_stricter = |argument, other| (after - before).contains(argument) && !own.contains(other);
        let is_new = is_stricter(FnAttr::NoArgRead, FnAttr::NoOtherRead)
            || is_stricter(FnAttr::NoArgWrite, FnAttr::NoOtherWrite);
        let by_function = self.terms.all([self.terms.bool(is_new), when, self.terms.is_nonzero(pointer.tag)]);
        let applies = self.terms.any(by_argument.map(|(applies, _)| applies).chain([by_function]));
        self.suspect(applies, ModelDoubt::PromiseOnEscapingArgument);
    }
}
