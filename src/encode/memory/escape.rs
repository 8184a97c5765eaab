//! Which private objects the world outside can reach.

use super::objects::{Class, ObjectId};
use crate::graph::OBJECT_BITS;
use crate::term::{TermId, Terms};
use std::collections::BTreeMap;

/// Who has a pointer to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Holder {
    /// A callee was given one and kept it.
    Callee,
    /// One may have got out, through memory or as an integer.
    Anyone,
    Object(ObjectId),
}

/// The condition under which each holder has a pointer to each private object. Overwriting one does not take it back.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Escapes(BTreeMap<(ObjectId, Holder), TermId>);

/// A set of objects.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    /// Whether all shared objects are in it.
    pub shared: TermId,
    /// Further objects, each under a condition.
    pub objects: Vec<(TermId, TermId)>,
}

impl Region {
    pub fn new(terms: &Terms, shared: TermId, objects: impl IntoIterator<Item = (TermId, TermId)>) -> Self {
        Self { shared, objects: objects.into_iter().filter(|&(condition, _)| !terms.is_false(condition)).collect() }
    }

    pub fn contains(&self, terms: &Terms, object: TermId) -> TermId {
        let listed = self.objects.iter().map(|&(condition, member)| terms.and(condition, terms.eq(object, member)));
        terms.any(listed.chain([terms.and_not(self.shared, Class::is_private(terms, object))]))
    }

    pub fn meets(&self, terms: &Terms, other: &Self) -> TermId {
        let within = |a: &Self, b: &Self| {
            terms.any(a.objects.iter().map(|&(condition, object)| terms.and(condition, b.contains(terms, object))))
        };
        terms.any([terms.and(self.shared, other.shared), within(self, other), within(other, self)])
    }

    pub fn union(&self, terms: &Terms, other: &Self) -> Self {
        let more = other.objects.iter().filter(|member| !self.objects.contains(member));
        Self::new(terms, terms.or(self.shared, other.shared), self.objects.iter().chain(more).copied())
    }

    pub fn is_empty(&self, terms: &Terms) -> bool {
        terms.is_false(self.shared) && self.objects.is_empty()
    }
}

/// The object that an arbitrary number stands for in a pointer from outside: a shared one, or one that is `known`
/// there.
pub fn object_from_outside(terms: &Terms, number: TermId, known: &[(ObjectId, TermId)]) -> TermId {
    let shared = terms.resize(terms.resize(number, OBJECT_BITS - 1), OBJECT_BITS);
    known.iter().fold(shared, |rest, &(id, is_known)| {
        terms.ite(terms.and(is_known, id.is(terms, number)), id.term(terms), rest)
    })
}

impl Escapes {
    pub fn merge(terms: &Terms, condition: TermId, then: &Self, otherwise: &Self) -> Self {
        let held = |escapes: &Self, key| escapes.0.get(key).copied().unwrap_or(terms.bool(false));
        Self(
            then.0
                .keys()
                .chain(otherwise.0.keys())
                .map(|key| (*key, terms.ite(condition, held(then, key), held(otherwise, key))))
                .collect(),
        )
    }

    pub fn entries(&self) -> impl Iterator<Item = (ObjectId, Holder, TermId)> {
        self.0.iter().map(|(&(id, holder), &held)| (id, holder, held))
    }

    pub fn add(&mut self, terms: &Terms, id: ObjectId, holder: Holder, condition: TermId) {
        if !terms.is_false(condition) {
            self.0.entry((id, holder)).and_modify(|held| *held = terms.or(*held, condition)).or_insert(condition);
        }
    }

    fn held_by(&self, terms: &Terms, id: ObjectId, holder: Holder) -> TermId {
        self.0.get(&(id, holder)).copied().unwrap_or(terms.bool(false))
    }

    pub fn is_known(&self, terms: &Terms, id: ObjectId) -> TermId {
        terms.or(self.held_by(terms, id, Holder::Callee), self.held_by(terms, id, Holder::Anyone))
    }

    /// The objects that the outside may have a pointer to.
    pub fn known(&self, terms: &Terms) -> Vec<(ObjectId, TermId)> {
        let mut ids: Vec<_> =
            self.0.keys().filter(|(_, holder)| !matches!(holder, Holder::Object(_))).map(|&(id, _)| id).collect();
        ids.dedup();
        ids.into_iter().map(|id| (id, self.is_known(terms, id))).collect()
    }

    /// Whether the outside is taken to know `id` without certainly having been given it.
    pub fn is_presumed(&self, terms: &Terms, id: ObjectId) -> TermId {
        terms.and_not(self.held_by(terms, id, Holder::Anyone), self.held_by(terms, id, Holder::Callee))
    }

    /// Whether a pointer to `id` is anywhere but in the function's own values.
    pub fn is_held(&self, terms: &Terms, id: ObjectId) -> TermId {
        terms.any(self.entries().filter(|&(held, ..)| held == id).map(|(.., condition)| condition))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each `(held, holder, condition)` where the holder is a private object.
    pub fn links(&self) -> Vec<(ObjectId, ObjectId, TermId)> {
        self.0
            .iter()
            .filter_map(
                |(&(id, holder), &held)| {
                    if let Holder::Object(holder) = holder { Some((id, holder, held)) } else { None }
                },
            )
            .collect()
    }
}
