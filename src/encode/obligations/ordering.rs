//! When a mismatch beside ordered atomic operations can be believed.
//!
//! Each such operation is an event that sees and changes all shared memory. That is stricter than the memory model, which
//! lets a plain access move into a critical section, and lets atomic operations be merged or strengthened. So a mismatch
//! is in doubt unless the sides make the same atomic operations, none of them stronger in `after`, and each plain access
//! that could have moved is where it was.

use super::List;
use crate::encode::memory::{AccessKind, Class, MemoryAccess};
use crate::encode::run::AtomicEvent;
use crate::graph::FnAttr;
use crate::term::TermId;
use crate::verdict::ModelDoubt;

/// With more, the two lists are not compared.
const MAX_ATOMICS: usize = 16;

impl List<'_> {
    pub fn doubt_atomics(&mut self) {
        let (terms, [olds, news]) = (self.terms, self.runs.map(|run| &run.atomics));
        let any = terms.any(olds.iter().chain(news).map(|it| it.when));
        let [old, new] = self.world.graphs.each_ref().map(|graph| &graph.attributes);
        // LLVM knows more of what an atomic operation does with its pointer than its event says.
        let promises_more =
            !(new.function - old.function - FnAttr::NoSync).is_empty() || new.forbidden_uses != old.forbidden_uses;
        let doubt = match promises_more || olds.len().max(news.len()) > MAX_ATOMICS {
            _ if terms.is_false(any) => return,
            true => any,
            false => terms.or(self.atomics_differ(), self.may_have_moved()),
        };
        self.claim_doubts.push((doubt, ModelDoubt::Atomics.into()));
    }

    fn atomics_differ(&self) -> TermId {
        let (terms, [olds, news]) = (self.terms, self.runs.map(|run| &run.atomics));
        let correspond = |old: &AtomicEvent, new: &AtomicEvent| {
            let is_same_place = match (old.place, new.place) {
                (Some(a), Some(b)) if terms.width(a.offset) == terms.width(b.offset) => {
                    let is_shared = terms
                        .not(terms.or(Class::is_private(terms, a.object), self.world.objects.is_constant(a.object)));
                    terms.all([is_shared, terms.eq(a.object, b.object), terms.eq(a.offset, b.offset)])
                }
                (a, b) => terms.bool(a.is_none() && b.is_none()),
            };
            let is_no_stronger = old.signature == new.signature && new.atomic.is_no_stronger_than(&old.atomic);
            // An update continues a release sequence, which a load or a store does not.
            let is_no_stronger = is_no_stronger || old.atomic.is_update && !new.atomic.is_update;
            terms.all([terms.bool(is_no_stronger), old.when, new.when, terms.eq(old.events, new.events), is_same_place])
        };
        let lost =
            olds.iter().map(|old| terms.and_not(old.when, terms.any(news.iter().map(|new| correspond(old, new)))));
        let added =
            news.iter().map(|new| terms.and_not(new.when, terms.any(olds.iter().map(|old| correspond(old, new)))));
        terms.any(lost.chain(added))
    }

    /// Whether a plain access of `before` is gone from its place, and some atomic operation lets it pass.
    fn may_have_moved(&self) -> TermId {
        let (terms, [before, after]) = (self.terms, self.runs);
        let is_gone = |(at, old): (usize, &MemoryAccess)| {
            let lets_pass = |it: &AtomicEvent| {
                let is_barred = if at < it.accesses { it.atomic.releases } else { it.atomic.acquires };
                let is_own = it.place.map_or(terms.bool(false), |place| {
                    old.has_byte(terms, place.object, terms.resize(place.offset, 64))
                });
                terms.and(it.when, terms.or(is_own, terms.bool(!is_barred)))
            };
            let alike = after.accesses.iter().filter(|new| new.is_write == old.is_write);
            let stays = alike.map(|new| terms.and(new.covers(terms, old), terms.eq(new.events, old.events)));
            terms.all([old.when, terms.any(before.atomics.iter().map(lets_pass)), terms.not(terms.any(stays))])
        };
        terms.any(before.accesses.iter().enumerate().filter(|(_, it)| it.kind != AccessKind::ByCallee).map(is_gone))
    }
}
