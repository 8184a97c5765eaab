//! What the accesses of `before` say about addresses: which are apart, and how they are aligned.

use super::{Access, FlatStep, Range};
use crate::graph::Area;
use crate::term::{TermId, Terms};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Claims {
    /// Two accesses that are claimed to be apart overlap, or one reaches the end of the address space.
    breaches: Vec<TermId>,
    /// The ranges that are apart whatever happens, by their bases, each with the number of exits past which that is
    /// known.
    apart: FxHashMap<[TermId; 2], Vec<([Range; 2], u32)>>,
    /// For each barrier, the accesses that it leaves alone.
    untouched: FxHashMap<u32, Vec<(TermId, Range)>>,
    /// For a base: each alignment claimed, with the remainder that the base leaves and the number of exits.
    alignments: FxHashMap<TermId, IndexSet<(u64, i128, u32)>>,
}

impl Claims {
    pub fn add(&mut self, terms: &Terms, earlier: &[FlatStep], access: &Access) {
        if terms.is_true(access.when) {
            let alignment = access.details.alignment;
            let remainder = (i128::from(access.details.skew) - access.range.offset).rem_euclid(alignment.into());
            self.alignments.entry(access.range.base).or_default().insert((alignment, remainder, access.moment.exits));
        }
        if access.is_scratch() {
            return;
        }
        let room = terms.not(access.range.start);
        let wraps = terms.ult(room, terms.number(terms.width(room), access.range.size));
        self.breaches.push(terms.all([access.moment.is_reached, access.when, wraps]));
        let order = &access.details.order;
        for step in earlier {
            match step {
                FlatStep::Event(event) => {
                    if let Some(barrier) = event.barrier.filter(|_| !order.follows(&event.order)) {
                        self.untouched.entry(barrier).or_default().push((access.when, access.range));
                    }
                }
                FlatStep::Access(other) if access.interacts_with(other) => {
                    let are_in_two_objects = matches!(
                        (access.details.area, other.details.area),
                        (Area::Object { number: a, .. }, Area::Object { number: b, .. }) if a != b
                    );
                    let is_invariant = [access, other].iter().any(|it| it.details.is_invariant && it.bytes.is_none());
                    if are_in_two_objects || is_invariant || !order.follows(&other.details.order) {
                        self.keep_apart(terms, access, other);
                    }
                }
                FlatStep::Access(_) => {}
            }
        }
    }

    fn keep_apart(&mut self, terms: &Terms, a: &Access, b: &Access) {
        // Whether these overlap is certain, so there is nothing to claim.
        if a.range.base == b.range.base {
            return;
        }
        let (race, exits) = (b.races_with(terms, a), a.moment.exits.max(b.moment.exits));
        self.breaches.push(terms.all([a.moment.is_reached, b.moment.is_reached, race]));
        if terms.is_true(terms.and(a.when, b.when)) && race == a.overlaps(terms, b) {
            for ranges in [[a.range, b.range], [b.range, a.range]] {
                self.apart.entry(ranges.map(|range| range.base)).or_default().push((ranges, exits));
            }
        }
    }

    /// Whether the claims that are not checked as UB hold.
    pub fn hold(&self, terms: &Terms) -> TermId {
        terms.not(terms.any(self.breaches.iter().copied()))
    }

    pub fn show_apart(&self, a: Range, b: Range, exits: u32) -> bool {
        let Some(claims) = self.apart.get(&[a.base, b.base]) else { return false };
        let byte = |range: Range, at: u32| Range { offset: range.offset + i128::from(at), size: 1, ..range };
        (0..a.size).all(|i| {
            let known = claims.iter().filter(|&&(_, past)| past <= exits).map(|(claim, _)| claim);
            let relevant: Vec<_> = known.filter(|claim| claim[0].surely_covers(byte(a, i))).collect();
            (0..b.size).all(|j| relevant.iter().any(|claim| claim[1].surely_covers(byte(b, j))))
        })
    }

    pub fn show_alignment(&self, terms: &Terms, access: &Access) -> bool {
        let wanted = access.details.alignment;
        terms.is_false(access.when)
            || self.alignments.get(&access.range.base).into_iter().flatten().any(|&(alignment, remainder, past)| {
                let excess = remainder + access.range.offset - i128::from(access.details.skew);
                past <= access.moment.exits && alignment >= wanted && excess % i128::from(wanted) == 0
            })
    }

    /// Whether the barrier with this number is claimed not to touch `byte`.
    pub fn is_untouched(&self, terms: &Terms, barrier: u32, byte: Range) -> TermId {
        let ranges = self.untouched.get(&barrier).into_iter().flatten();
        terms.any(ranges.map(|&(when, range)| terms.and(when, range.contains(terms, byte.start))))
    }
}
