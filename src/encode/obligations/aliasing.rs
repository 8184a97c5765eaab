//! The claims of `after` that accesses do not overlap.

use super::List;
use crate::encode::memory::aliasing::{Tags, all_misreads, conflicts};
use crate::encode::memory::{AccessKind, Footprint, MemoryAccess, tbaa};
use crate::verdict::{Kind, ModelDoubt};
use rustc_hash::FxHashSet;

impl List<'_> {
    /// The claims of `after` must be true wherever those of `before` are. For functions that are encoded whole.
    pub fn match_claims(&mut self) {
        let (terms, [before, after]) = (self.terms, self.runs);
        let tolerated = tbaa::tolerated_overlaps(&self.world.contents, &before.accesses);
        self.claim_doubts.push((tolerated.reorderable, ModelDoubt::MixedTypes.into()));
        // Two accesses that `before` makes alike cannot conflict in `after` alone.
        let old: FxHashSet<_> = before.footprints.iter().collect();
        let is_open = |it: &Footprint| !old.contains(it) || it.aliasing.rules_out_itself();
        let mut broken = conflicts(terms, &after.footprints, Tags::Strictly, is_open);
        broken.iter_mut().for_each(|conflict| *conflict = terms.and_not(*conflict, tolerated.any));
        broken.iter().for_each(|&conflict| self.require(Kind::Ub, conflict, "after"));
        // The access that stands for all of a callee's may be one that no real callee makes.
        let of_callees = after.accesses.iter().filter(|it| it.kind == AccessKind::ByCallee && it.footprint.is_some());
        let is_unclear =
            terms.or(terms.any(of_callees.map(|it| it.when)), terms.bool(self.world.survey.objects_are_renamed));
        self.claim_doubts.push((terms.and(is_unclear, terms.any(broken)), ModelDoubt::UnjustifiedClaim.into()));

        // These are claims about what other functions do, or about types that a dump shows only in part.
        let is_new = |access: &&MemoryAccess| access.footprint.as_ref().is_some_and(|it| !old.contains(it));
        let news = after.accesses.iter().filter(is_new);
        let mut unjustified: Vec<_> =
            news.map(|new| tbaa::has_new_tag(self.world.scenario, new, &before.accesses)).collect();
        // What a load finds depends on the order of the stores, so that it is not enough for `before` to have each.
        if before.footprints != after.footprints {
            let known: FxHashSet<_> = all_misreads(terms, &before.footprints).collect();
            let misreads = all_misreads(terms, &after.footprints).filter(|it| !known.contains(it));
            unjustified.extend(misreads.map(|it| terms.and_not(it, tolerated.any)));
        }
        for condition in unjustified {
            let broken = self.suspected(condition);
            self.require(Kind::Ub, broken, "after");
            self.claim_doubts.push((broken, ModelDoubt::UnjustifiedClaim.into()));
        }
    }
}
