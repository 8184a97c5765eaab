//! In GIMPLE each store gives its bytes a new type, which callers and callees see as they see the value: once they are
//! inlined, a load of another type need not find the store. So `after` must leave each byte with a type that claims no
//! more than that of `before`. GCC keeps to this: it does not reorder stores on the strength of their types.

use super::List;
use crate::encode::memory::{Class, MemoryAccess};
use crate::graph::{EffectiveType, OBJECT_BITS};
use crate::term::{TermId, Terms};
use crate::verdict::ModelDoubt;
use indexmap::IndexSet;
use rustc_hash::FxHashSet;

#[derive(Clone, Copy)]
struct Typed<'a> {
    access: &'a MemoryAccess,
    ty: &'a EffectiveType,
    /// How many events came before it.
    events: TermId,
}

impl<'a> Typed<'a> {
    fn key(&self) -> ((TermId, TermId, TermId), TermId, TermId, &'a EffectiveType) {
        (self.access.place(), self.access.when, self.events, self.ty)
    }
}

/// Those that are not to the function's own variables.
fn typed<'a>(terms: &Terms, accesses: impl IntoIterator<Item = &'a MemoryAccess>) -> Vec<Typed<'a>> {
    let typed = |access: &'a MemoryAccess| {
        let (ty, events) = (access.aliasing.access_type.as_deref()?, access.footprint.as_ref()?.events?);
        (!terms.is_true(Class::Stack.has(terms, access.pointer.object))).then_some(Typed { access, ty, events })
    };
    accesses.into_iter().filter_map(typed).collect()
}

fn writes<'a>(accesses: &[Typed<'a>]) -> Vec<Typed<'a>> {
    accesses.iter().copied().filter(|it| it.access.is_write).collect()
}

/// Whether `new` says nothing of the memory that `old` does not. A variable has its type however it is accessed.
fn generalises(new: &EffectiveType, old: &EffectiveType) -> bool {
    let Some(outermost) = new.within.first().filter(|_| !new.is_direct) else { return true };
    let mut classes = old.within.iter().flat_map(|it| &it.names).chain(&old.holds);
    old.is_storage() || classes.any(|class| *class == outermost.names[0])
}

impl List<'_> {
    /// Compares the types that the bytes have at each event, and in the end. `olds` are the accesses of `before` since
    /// the entry or the last cut, and `earlier` some from before that cut.
    pub fn match_stored_types(&mut self, when: TermId, olds: &[MemoryAccess], earlier: &[&MemoryAccess]) {
        let terms = self.terms;
        let olds = typed(terms, olds);
        let (old_writes, new_writes) = (writes(&olds), writes(&typed(terms, &self.runs[1].accesses)));
        if old_writes.iter().map(Typed::key).eq(new_writes.iter().map(Typed::key)) {
            return;
        }
        let places: FxHashSet<_> = old_writes.iter().map(|it| it.access.place()).collect();
        let earlier = typed(terms, earlier.iter().copied().filter(|it| places.contains(&it.place())));
        let is_at_risk = |old: &&Typed| {
            let mut others = new_writes.iter().chain(&earlier).chain(olds.iter().filter(|it| !it.access.is_write));
            others.any(|it| !generalises(it.ty, old.ty) && !terms.is_false(it.access.overlaps(terms, old.access)))
        };
        let at_risk: IndexSet<_> = old_writes.iter().filter(is_at_risk).map(|old| old.ty).collect();
        if at_risk.is_empty() {
            return;
        }

        let (object, offset) = (terms.resize(self.probe(), OBJECT_BITS), self.probe());
        let events = terms.resize(self.probe(), terms.width(old_writes[0].events));
        let has_byte = |it: &Typed| it.access.has_byte(terms, object, offset);
        let hits = |it: &Typed| terms.and(has_byte(it), terms.eq(it.events, events));
        let last_is = |writes: &[Typed], fits: &dyn Fn(&EffectiveType) -> bool, otherwise| {
            writes.iter().fold(otherwise, |so_far, it| terms.ite(hits(it), terms.bool(fits(it.ty)), so_far))
        };
        // Where `after` stores nothing, the byte keeps the type that `before` found it to have.
        let mut findings: Vec<_> = earlier.iter().map(|it| (it.ty, has_byte(it))).collect();
        let mut is_written = terms.bool(false);
        for old in &olds {
            match old.access.is_write {
                true => is_written = terms.or(is_written, hits(old)),
                false => findings.push((old.ty, terms.and_not(has_byte(old), is_written))),
            }
        }
        let is_lost = |ty: &EffectiveType| {
            let found = |fits| terms.any(findings.iter().filter(|it| generalises(it.0, ty) == fits).map(|it| it.1));
            let is_other = last_is(&new_writes, &|new| !generalises(new, ty), terms.and_not(found(false), found(true)));
            terms.and(last_is(&old_writes, &|old| old == ty, terms.bool(false)), is_other)
        };
        let is_seen = terms.and_not(when, Class::Stack.has(terms, object));
        let broken = terms.and(is_seen, terms.any(at_risk.into_iter().map(is_lost)));
        self.require_doubtfully(broken, "that memory is left with the same types", ModelDoubt::RetypedMemory);
    }

    /// Where `before` accesses the first byte of a load of `after`, one of its types must claim as much. For functions
    /// that are encoded whole.
    pub fn match_loaded_types(&mut self) {
        let terms = self.terms;
        let [olds, news] = self.runs.map(|run| typed(terms, &run.accesses));
        let alike: FxHashSet<_> = olds.iter().map(|old| (old.access.place(), old.access.when, old.ty)).collect();
        let is_new =
            |new: &&Typed| !new.access.is_write && !alike.contains(&(new.access.place(), new.access.when, new.ty));
        let is_misread = |new: &Typed| {
            let (object, offset, _) = new.access.place();
            let accessed = |fits| {
                let olds = olds.iter().filter(|old| generalises(new.ty, old.ty) == fits);
                terms.any(olds.map(|old| old.access.has_byte(terms, object, offset)))
            };
            let is_other = terms.all([new.access.when, terms.not(Class::Stack.has(terms, object)), accessed(false)]);
            if terms.is_false(is_other) { is_other } else { terms.and_not(is_other, accessed(true)) }
        };
        let broken = terms.any(news.iter().filter(is_new).map(is_misread));
        self.require_doubtfully(broken, "that memory is read as the same types", ModelDoubt::RetypedMemory);
    }
}
