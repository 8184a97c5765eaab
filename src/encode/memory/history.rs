//! A store of states, each made from earlier ones. Both sides share it, so the same history has the same version.

use crate::term::{TermId, Terms};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::hash::Hash;
use std::rc::Rc;

/// A later state has a greater version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(u32);

#[derive(PartialEq, Eq, Hash)]
pub enum Entry<C> {
    Start,
    Change(Version, C),
    /// The first if the condition holds, or else the second.
    Merge(TermId, Version, Version),
}

pub struct History<C> {
    entries: RefCell<IndexSet<Rc<Entry<C>>, FxBuildHasher>>,
}

impl<C: Eq + Hash> Default for History<C> {
    fn default() -> Self {
        Self { entries: RefCell::new([Rc::new(Entry::Start)].into_iter().collect()) }
    }
}

impl<C: Eq + Hash + Clone> History<C> {
    pub fn entry(&self, version: Version) -> Rc<Entry<C>> {
        self.entries.borrow()[version.0 as usize].clone()
    }

    fn add(&self, entry: Entry<C>) -> Version {
        Version(self.entries.borrow_mut().insert_full(entry.into()).0 as u32)
    }

    pub fn change(&self, from: Version, change: C) -> Version {
        self.add(Entry::Change(from, change))
    }

    pub fn merge(&self, condition: TermId, then: Version, otherwise: Version) -> Version {
        if then == otherwise { then } else { self.add(Entry::Merge(condition, then, otherwise)) }
    }

    /// The changes behind either of two states since the last state that both must have passed through, each with the
    /// condition under which it was made.
    pub fn changes_between(&self, terms: &Terms, versions: [Version; 2]) -> Vec<(TermId, C)> {
        let mut frontier: BTreeMap<_, _> = versions.into_iter().map(|version| (version, terms.bool(true))).collect();
        let mut changes = Vec::new();
        while frontier.len() > 1
            && let Some((version, condition)) = frontier.pop_last()
        {
            let mut reach = |earlier: Version, condition: TermId| {
                frontier.entry(earlier).and_modify(|other| *other = terms.or(*other, condition)).or_insert(condition);
            };
            match &*self.entry(version) {
                Entry::Start => unreachable!("the start is the least version"),
                Entry::Change(earlier, change) => {
                    changes.push((condition, change.clone()));
                    reach(*earlier, condition);
                }
                &Entry::Merge(test, then, otherwise) => {
                    reach(then, terms.and(condition, test));
                    reach(otherwise, terms.and_not(condition, test));
                }
            }
        }
        changes
    }
}
