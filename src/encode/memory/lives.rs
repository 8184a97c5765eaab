//! Which objects are alive in each version of memory.

use super::escape::Region;
use super::history::{Entry, History, Version};
use super::objects::{Class, Objects};
use crate::encode::{Scenario, deeper};
use crate::term::{TermId, Usual};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum LifeChange {
    Set {
        object: TermId,
        is_alive: bool,
        when: TermId,
    },
    /// A callee may free any heap object that it can reach.
    Call {
        occasion: TermId,
        region: std::rc::Rc<Region>,
    },
    /// Any heap object may have been freed before the cut with this occasion.
    Summary(TermId),
}

pub struct Lives<'a> {
    scenario: Scenario<'a>,
    objects: Rc<Objects<'a>>,
    pub history: History<LifeChange>,
    known: RefCell<FxHashMap<(Version, TermId), TermId>>,
    /// The objects that no callee frees.
    kept_alive: RefCell<IndexSet<TermId>>,
}

impl<'a> Lives<'a> {
    pub fn new(scenario: Scenario<'a>, objects: Rc<Objects<'a>>) -> Self {
        let (history, known, kept_alive) = Default::default();
        Self { scenario, objects, history, known, kept_alive }
    }

    pub fn keep_alive(&self, object: TermId) {
        self.kept_alive.borrow_mut().insert(object);
    }

    pub fn summarise(&self, occasion: TermId) -> Version {
        self.history.change(Version::default(), LifeChange::Summary(occasion))
    }

    pub fn is_alive(&self, version: Version, object: TermId) -> TermId {
        let terms = self.scenario.terms();
        if self.objects.global(object).is_some() {
            return terms.bool(true);
        }
        if let Some(&known) = self.known.borrow().get(&(version, object)) {
            return known;
        }
        let earlier = |version| deeper(|| self.is_alive(version, object));
        let is_alive = match &*self.history.entry(version) {
            Entry::Start => {
                let shared = self.objects.property("alive", 1, Usual::Value(true.into()), object, |id| {
                    self.objects.global(id).map(|_| terms.bool(true))
                });
                terms.or(Class::Byval.has(terms, object), terms.and_not(shared, Class::is_new(terms, object)))
            }
            &Entry::Merge(condition, then, otherwise) => terms.ite(condition, earlier(then), earlier(otherwise)),
            &Entry::Change(before, LifeChange::Set { object: changed, is_alive, when }) => {
                match terms.and(when, terms.eq(object, changed)) {
                    applies if terms.is_true(applies) => terms.bool(is_alive),
                    applies => terms.ite(applies, terms.bool(is_alive), earlier(before)),
                }
            }
            &Entry::Change(before, LifeChange::Summary(occasion)) => {
                let is_chosen = self.scenario.function("was freed", 1, Usual::Value(false.into()), &[occasion, object]);
                terms.and_not(earlier(before), terms.and(self.objects.is_on_heap(object), is_chosen))
            }
            Entry::Change(before, LifeChange::Call { occasion, region }) => {
                let is_chosen = self.scenario.function("frees object", 1, Usual::Anything, &[*occasion, object]);
                let is_kept = terms.any(self.kept_alive.borrow().iter().map(|&kept| terms.eq(kept, object)));
                let is_freed = terms.all([
                    region.contains(terms, object),
                    self.objects.is_on_heap(object),
                    terms.not(is_kept),
                    is_chosen,
                ]);
                terms.and_not(earlier(*before), is_freed)
            }
        };
        self.known.borrow_mut().insert((version, object), is_alive);
        is_alive
    }
}
