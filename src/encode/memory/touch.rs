//! The accesses of a run, and when one of `before` justifies the claims that one of `after` makes about aliasing.

use super::{Class, Footprint, Pointer};
use crate::encode::machine::Machine;
use crate::graph::{Aliasing, Scalar};
use crate::term::{Marks, TermId, Terms};

#[derive(Clone)]
pub struct Touch {
    pub when: TermId,
    /// Its offset is 64 bits wide, like the length.
    pub pointer: Pointer,
    pub length: TermId,
    pub is_write: bool,
    /// If it loads or stores one scalar.
    pub ty: Option<Scalar>,
    /// How many loops are around it.
    pub depth: usize,
    aliasing: Aliasing,
    /// If it takes part in some claim.
    pub footprint: Option<Footprint>,
}

impl Machine<'_> {
    pub(super) fn note_access(
        &mut self,
        pointer: Pointer,
        length: TermId,
        is_write: bool,
        aliasing: &Aliasing,
        when: TermId,
    ) -> &mut Touch {
        let (terms, count) = (self.terms, self.run.footprints.len());
        self.note_footprint(pointer, length, is_write, aliasing, when);
        let touch = Touch {
            when: terms.and(self.is_executing(), when),
            pointer: Pointer { offset: terms.resize(pointer.offset, 64), ..pointer },
            length: terms.resize(length, 64),
            is_write,
            ty: None,
            depth: self.depth,
            aliasing: aliasing.clone(),
            footprint: self.run.footprints.get(count).cloned(),
        };
        self.run.accesses.push_mut(touch)
    }
}

impl Touch {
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
        let (own, theirs) = (&self.aliasing, &new.aliasing);
        let has_tag = theirs.tag.as_ref().is_none_or(|tag| own.tag.as_ref().is_some_and(|own| tag.generalises(own)));
        let has_scopes = theirs.scopes.is_empty() || theirs.scopes == own.scopes;
        let excludes = theirs.excluded.iter().all(|scope| own.excluded.contains(scope));
        let rest = |all: &Aliasing| Aliasing { tag: None, scopes: Vec::new(), excluded: Vec::new(), ..all.clone() };
        let has_rest = [Aliasing::default(), rest(own)].contains(&rest(theirs));
        has_tag && has_scopes && excludes && has_rest && (self.is_write || !new.is_write) && !theirs.rules_out_itself()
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
}
