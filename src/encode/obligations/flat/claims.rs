//! What `after` tells later passes: each such claim must be one that `before` makes of the same bytes or values.
//!
//! Claims are told apart by their labels, and have no other meaning here.

use crate::encode::flat::{Access, Moment, Ranges, Record, Statement};
use crate::encode::obligations::{List, Locus, Obligation};
use crate::encode::{Lane, Side};
use crate::graph::{Basis, Claim};
use crate::source::Span;
use crate::term::TermId;
use crate::verdict::{DagDoubt, Kind};
use rustc_hash::FxHashMap;

impl List<'_> {
    /// A claim about bytes passes from a store to any access, but from a load only to a load: two loads never conflict,
    /// so a tag on a load says less.
    pub(super) fn require_no_new_promises(&mut self, before: &Record, after: &Record) {
        let terms = self.terms;
        let mut promised: FxHashMap<(&str, bool, u32), Ranges> = FxHashMap::default();
        for new in after.accesses() {
            for claim in new.details.claims.iter().filter(|claim| claim.basis != Basis::Evident) {
                let (is_store, exits) = (new.bytes.is_some(), new.moment.exits);
                let makes_it = |old: &&Access| {
                    (old.bytes.is_some() || !is_store) && old.details.claims.iter().any(|it| it.label == claim.label)
                };
                let olds = promised
                    .entry((&claim.label, is_store, exits))
                    .or_insert_with(|| super::ranges(before.accesses_by(exits).filter(makes_it)));
                let is_new = self.leaves(new, olds);
                if terms.is_false(is_new) {
                    continue;
                }
                // Of bytes that `before` does not access, the compiler may know more than the dump shows.
                let is_widened = self.leaves(new, &super::ranges(before.accesses_by(exits)));
                self.unjustified(claim, terms.and_not(is_new, is_widened), new.moment, Vec::new());
                self.suspect(terms.and(is_new, is_widened), self.new_claim(claim, new.moment.span));
            }
        }
    }

    pub(super) fn require_no_new_statements(&mut self, before: &Record, after: &Record) {
        let terms = self.terms;
        let mut by_label: FxHashMap<&str, Vec<&Statement>> = FxHashMap::default();
        before.statements.iter().for_each(|old| by_label.entry(&old.claim.label).or_default().push(old));
        for new in after.statements.iter().filter(|new| new.claim.basis != Basis::Evident) {
            let widths = |it: &Statement| it.lanes.iter().map(|lane| terms.width(lane.bits)).collect::<Vec<_>>();
            let olds = by_label.get(&*new.claim.label).into_iter().flatten();
            let olds: Vec<_> =
                olds.filter(|old| old.moment.exits <= new.moment.exits && widths(old) == widths(new)).collect();
            let refines = |(old, new): (&Lane, &Lane)| match old == new {
                true => terms.bool(true),
                false => terms.or(old.poison, terms.and_not(terms.eq(old.bits, new.bits), new.poison)),
            };
            let is_made = terms.any(olds.iter().map(|old| terms.all(old.lanes.iter().zip(&new.lanes).map(refines))));
            let pairs = olds.iter().flat_map(|old| old.lanes.iter().zip(&new.lanes));
            let counterparts = pairs.map(|(old, new)| [old.bits, new.bits]).collect();
            self.unjustified(&new.claim, terms.and_not(new.moment.is_reached, is_made), new.moment, counterparts);
        }
    }

    fn unjustified(&mut self, claim: &Claim, broken: TermId, at: Moment, counterparts: Vec<[TermId; 2]>) {
        if claim.basis == Basis::Shown {
            self.push(Obligation {
                kind: Kind::Memory,
                subject: format!(
                    "what later passes may rely on, with {} at line {},",
                    claim.label,
                    self.line(Side::After, at.span)
                ),
                counterparts,
                locus: Locus::Event(at.traced),
                ..Obligation::broken_by(broken)
            });
        } else {
            let obligation = Obligation { subject: "after".into(), counterparts, ..Obligation::broken_by(broken) };
            self.push_doubtfully(obligation, self.new_claim(claim, at.span));
        }
    }

    fn new_claim(&self, claim: &Claim, span: Span) -> DagDoubt {
        DagDoubt::NewClaim { claim: claim.label.clone(), line: self.line(Side::After, span) }
    }
}
