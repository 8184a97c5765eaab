//! What only another thread could tell apart.
//!
//! One thread sees the same whether or not a byte is written with the value that it has. Another thread that is using
//! the byte does not. So `after` may store only to bytes that `before` stores to, and between the same *barriers*:
//! the events at which memory may be handed over.

use super::{List, Locus};
use crate::encode::memory::{AccessKind, Class, MemoryAccess, ObjectId};
use crate::term::{TermId, Terms};
use crate::verdict::{Kind, ModelDoubt};
use rustc_hash::{FxHashMap, FxHashSet};

/// A store is looked for among this many from before the last cut.
const MAX_EARLIER_STORES: usize = 8;

fn is_store(access: &&MemoryAccess) -> bool {
    access.is_write && access.kind != AccessKind::ByCallee
}

/// Whether what `new` stores refines what `old` does.
fn is_stored_alike(terms: &Terms, old: &MemoryAccess, new: &MemoryAccess) -> TermId {
    match (old.stored, new.stored) {
        (Some(old), Some(new)) if terms.width(old.bits) == terms.width(new.bits) => {
            terms.or(old.poison, terms.and_not(terms.eq(old.bits, new.bits), new.poison))
        }
        _ => terms.bool(false),
    }
}

impl List<'_> {
    /// `olds` are the accesses of `before` since the entry or the last cut, and `earlier` some from before that cut.
    pub fn match_stores(&mut self, olds: &[&MemoryAccess], earlier: &[&MemoryAccess]) {
        if !self.world.graphs[0].target.forbids_new_stores {
            return;
        }
        let stores = || olds.iter().copied().filter(is_store);
        let alike: FxHashSet<_> = stores().map(|old| (old.place(), old.when, old.barriers)).collect();
        let news = self.runs[1].accesses.iter().filter(is_store).filter(|new| new.kind != AccessKind::Volatile);
        let mut by_object: FxHashMap<TermId, Vec<&MemoryAccess>> = FxHashMap::default();
        stores().for_each(|old| by_object.entry(old.pointer.object).or_default().push(old));
        for new in news.filter(|new| !alike.contains(&(new.place(), new.when, new.barriers))) {
            // With inputs fixed, equal objects are one term. Otherwise this only saves work, at the risk of a proof.
            let near = by_object.get(&new.pointer.object).cloned().unwrap_or_else(|| stores().collect());
            let earlier =
                earlier.iter().copied().filter(is_store).filter(|old| old.pointer.object == new.pointer.object);
            self.match_store(new, &near, &earlier.take(MAX_EARLIER_STORES).collect::<Vec<_>>());
        }
    }

    fn match_store(&mut self, new: &MemoryAccess, near: &[&MemoryAccess], earlier: &[&MemoryAccess]) {
        let (terms, world, object) = (self.terms, self.world, new.pointer.object);
        let subject = format!("the set of bytes that is written, at line {},", world.graphs[1].source.line(new.span));
        let is_new = terms.and(new.is_public, new.has_byte_outside(world.scenario, &[near, earlier].concat()));
        // Which local objects stand for each other is a guess.
        let is_local = Class::is_new(terms, object);
        self.at(Locus::NewStore(new.traced), |list| {
            list.require(Kind::Memory, terms.and_not(is_new, is_local), &subject)
        });
        self.require_doubtfully(terms.and(is_new, is_local), &subject, ModelDoubt::StoreToEscapedLocal);
        if !world.survey.has_barriers {
            return;
        }
        // An object that no one else has yet may be written sooner. Later it may not, if it gets out in the end.
        let is_shared = terms.not(Class::is_private(terms, object));
        let in_time = |&old: &&MemoryAccess| {
            let is_in_time =
                terms.ite(is_shared, terms.eq(new.barriers, old.barriers), terms.ule(new.barriers, old.barriers));
            MemoryAccess { when: terms.and(old.when, is_in_time), ..old.clone() }
        };
        let matters = terms.or(is_shared, self.may_be_published(object));
        if !terms.is_false(matters) {
            let timely: Vec<_> = near.iter().map(in_time).collect();
            let is_late = new.has_byte_outside(world.scenario, &timely.iter().collect::<Vec<_>>());
            self.require_doubtfully(
                terms.all([matters, is_late, terms.not(is_new)]),
                &subject,
                ModelDoubt::StoreAcrossBarrier,
            );
        }
    }

    /// Whether `object` is a private one that a barrier may order for a thread which gets its address afterwards. A
    /// call is taken to do that for heap objects; for the others it takes an atomic operation.
    fn may_be_published(&self, object: TermId) -> TermId {
        let (terms, world) = (self.terms, self.world);
        let counts = |id: &&ObjectId| match id.class() {
            Some(Class::Heap) => world.objects.may_leak(**id),
            Some(Class::Noalias) => world.survey.has_atomic_barriers,
            _ => world.survey.has_atomic_barriers && world.objects.may_leak(**id),
        };
        terms.any(self.runs[1].privates.keys().filter(counts).map(|id| id.is(terms, object)))
    }

    /// Where `before` makes an unordered atomic access, `after` may not make a plain one, or one of other bytes.
    /// Another thread may see each value that is stored so, however soon it is overwritten.
    pub fn match_atomicity(&mut self) {
        let (terms, [before, after]) = (self.terms, self.runs);
        let is_own = |access: &&MemoryAccess| {
            matches!(access.kind, AccessKind::Plain | AccessKind::Invariant | AccessKind::Unordered)
        };
        for new in after.accesses.iter().filter(|_| self.world.survey.has_unordered).filter(is_own) {
            let olds = before.accesses.iter().filter(is_own).filter(|old| old.is_write == new.is_write);
            let (atomic, plain): (Vec<_>, Vec<_>) = olds.partition(|old| old.kind == AccessKind::Unordered);
            let replaces = terms.any(atomic.iter().map(|old| terms.and(old.when, old.overlaps(terms, new))));
            let is_like = |old: &&&MemoryAccess| new.kind == AccessKind::Unordered && old.length == new.length;
            let is_kept = terms.any(atomic.iter().filter(is_like).map(|old| old.covers(terms, new)));
            let is_shared = terms.not(Class::is_new(terms, new.pointer.object));
            let may_race = terms.all([replaces, is_shared, new.has_byte_outside(self.world.scenario, &plain)]);
            let broken = terms.and_not(may_race, is_kept);
            let subject = format!("the atomicity of the access at line {}", self.world.graphs[1].source.line(new.span));
            if new.is_write {
                self.at(Locus::Event(new.traced), |list| list.require(Kind::Memory, broken, &subject));
                let stores_alike =
                    |old: &&MemoryAccess| terms.and(old.covers(terms, new), is_stored_alike(terms, old, new));
                let is_old_value = terms.any(atomic.iter().filter(is_like).map(stores_alike));
                let is_new_value = terms.all([may_race, is_kept, terms.not(is_old_value)]);
                self.require_doubtfully(is_new_value, &subject, ModelDoubt::NewAtomicValue);
            } else {
                // Its value may never be used.
                self.require_doubtfully(broken, &subject, ModelDoubt::LoadLosesAtomicity);
            }
        }
    }
}
