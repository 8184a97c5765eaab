//! The bytes in which two states of memory can differ.

use super::bytes::Plane;
use super::contents::Change;
use super::history::Entry;
use super::life::Change as LifeChange;
use super::{Place, Region, Version};
use crate::encode::machine::State;
use crate::encode::world::World;
use crate::encode::{Lane, Side};
use crate::graph::{OBJECT_BITS, PROVENANCE_BITS};
use crate::term::TermId;
use indexmap::IndexMap;

/// A longer block is compared at one arbitrary byte.
const MAX_COMPARED_WHOLE: u64 = 32;

/// What was written since two states parted.
#[derive(Default)]
pub struct Difference {
    /// Each range of bytes, with the condition under which it was written.
    pub ranges: IndexMap<(Place, u32), TermId>,
    /// Longer or unknown ranges, by their start and length.
    pub blocks: Vec<(Place, TermId, TermId)>,
    /// What callees may have written.
    pub by_calls: Vec<(TermId, Region)>,
    /// The objects whose lives may differ.
    pub lives: IndexMap<TermId, TermId>,
    /// A cut lies between the states, so that anything may differ.
    pub spans_cut: bool,
}

/// Some bytes that are poison or not as a whole, as each of two states holds them.
pub struct Piece {
    pub lanes: [Lane; 2],
}

impl World<'_> {
    pub fn difference(&self, states: [&State; 2]) -> Difference {
        let (contents, lives) = (states.map(|state| state.contents), states.map(|state| state.lives));
        let terms = self.terms;
        let mut difference = Difference::default();
        let widen = |condition: &mut TermId, more: TermId| *condition = terms.or(*condition, more);
        for (condition, change) in self.contents.history.changes_between(terms, contents) {
            let (place, length, condition) = match change {
                Change::Store { place, bytes, when, .. } => {
                    widen(
                        difference.ranges.entry((place, bytes.count)).or_insert(terms.bool(false)),
                        terms.and(condition, when),
                    );
                    continue;
                }
                Change::Call { region, is_event: false, .. } => {
                    difference.blocks.extend(region.objects.iter().map(|&(when, object)| {
                        (
                            Place { object, offset: terms.zero(64), alignment: 1 },
                            terms.ones(64),
                            terms.and(condition, when),
                        )
                    }));
                    continue;
                }
                Change::Call { region, .. } => {
                    difference.by_calls.push((condition, (*region).clone()));
                    continue;
                }
                Change::Summary(_) => {
                    difference.spans_cut = true;
                    continue;
                }
                Change::Fill { place, length, .. } | Change::Copy { place, length, .. } => (place, length, condition),
                Change::Renew { object, when } => {
                    (Place { object, offset: terms.zero(64), alignment: 1 }, terms.ones(64), terms.and(condition, when))
                }
            };
            match terms.as_const(length).and_then(|length| length.to_u64()) {
                Some(0) => {}
                Some(count @ ..=MAX_COMPARED_WHOLE) => {
                    widen(difference.ranges.entry((place, count as u32)).or_insert(terms.bool(false)), condition)
                }
                _ => difference.blocks.push((place, length, condition)),
            }
        }
        for (condition, change) in self.lives.history.changes_between(terms, lives) {
            difference.spans_cut |= matches!(change, LifeChange::Summary(_));
            if let LifeChange::Set { object, when, .. } = change {
                widen(difference.lives.entry(object).or_insert(terms.bool(false)), terms.and(condition, when));
            }
        }
        difference
    }

    /// A condition under which `region` holds the same in two states, and one under which it may without that.
    pub fn is_unchanged(&self, states: [(Side, &State); 2], region: &Region) -> (TermId, TermId) {
        let terms = self.terms;
        let difference = self.difference(states.map(|(_, state)| state));
        if difference.spans_cut {
            return (terms.bool(false), terms.bool(true));
        }
        let versions = states.map(|(side, state)| (side, state.contents));
        let mut changes: Vec<_> = difference
            .lives
            .iter()
            .map(|(&object, &when)| {
                let [was, is] = states.map(|(_, state)| self.is_alive(state.lives, object));
                terms.all([when, region.contains(terms, object), terms.xor(was, is)])
            })
            .collect();
        let mut refined = Vec::new();
        for (&(place, count), &when) in &difference.ranges {
            let is_seen = terms.and(when, region.contains(terms, place.object));
            if !terms.is_false(is_seen) {
                let pointees =
                    if self.survey.moves_pointers { self.pointees(versions, place, count) } else { Vec::new() };
                let differs = |Piece { lanes: [a, b] }| {
                    terms.or(terms.xor(a.poison, b.poison), terms.and_not(terms.ne(a.bits, b.bits), a.poison))
                };
                let pieces: Vec<_> = self.pieces(versions, place, count).into_iter().chain(pointees).collect();
                if states[0].0 != states[1].0 {
                    refined.push(terms.and(
                        is_seen,
                        terms.any(
                            pieces.iter().map(|Piece { lanes: [old, new] }| terms.and_not(old.poison, new.poison)),
                        ),
                    ));
                }
                changes.push(terms.and(is_seen, terms.any(pieces.into_iter().map(differs))));
            }
        }
        let in_blocks =
            difference.blocks.iter().map(|&(place, _, when)| terms.and(when, region.contains(terms, place.object)));
        // Where as many events have passed on the two sides, the same callees have written the same.
        let are_in_step =
            terms.and(terms.bool(states[0].0 != states[1].0), terms.eq(states[0].1.events, states[1].1.events));
        let by_calls = difference
            .by_calls
            .iter()
            .map(|(when, written)| terms.all([*when, written.meets(terms, region), terms.not(are_in_step)]));
        let (is_unsure, by_calls) = (terms.any(in_blocks.chain(refined)), terms.any(by_calls));
        (terms.not(terms.any(changes.into_iter().chain([is_unsure, by_calls]))), is_unsure)
    }

    /// The data of `count` bytes in two states, cut only where poison may start or end.
    pub fn pieces(&self, states: [(Side, Version); 2], place: Place, count: u32) -> Vec<Piece> {
        let terms = self.terms;
        let data = self.data_to_compare(states, place, count);
        let poison = states.map(|(side, version)| self.read(side, version, Plane::Poison, place, count));
        let flags: Vec<_> = (0..terms.width(poison[0])).map(|at| poison.map(|plane| terms.bit(plane, at))).collect();
        let (unit, mut low) = (8 / self.survey.poison_bits_per_byte, 0);
        let piece = |alike: &[[TermId; 2]]| {
            let width = unit * alike.len() as u32;
            low += width;
            Piece {
                lanes: [0, 1]
                    .map(|side| Lane { bits: terms.extract(data[side], low - width, width), poison: alike[0][side] }),
            }
        };
        flags.chunk_by(|a, b| a == b).map(piece).collect()
    }

    /// For each of `count` bytes in two states: the object that it is part of a pointer to, and whether it is poison.
    pub fn pointees(&self, states: [(Side, Version); 2], place: Place, count: u32) -> Vec<Piece> {
        let terms = self.terms;
        let [pointees, poison] = [Plane::Provenance, Plane::Poison]
            .map(|plane| states.map(|(side, version)| self.read(side, version, plane, place, count)));
        let unit = self.survey.poison_bits_per_byte;
        let lane = |side: usize, at: u32| Lane {
            bits: terms.extract(pointees[side], at * PROVENANCE_BITS, OBJECT_BITS),
            poison: terms.is_nonzero(terms.extract(poison[side], at * unit, unit)),
        };
        let mut pieces: Vec<_> = (0..count).map(|at| Piece { lanes: [lane(0, at), lane(1, at)] }).collect();
        pieces.dedup_by_key(|piece| piece.lanes);
        pieces
    }

    /// Whether the first state has a type there that does not fill its bytes, and the second has another.
    pub fn is_retyped(&self, states: [(Side, Version); 2], place: Place, count: u32) -> TermId {
        let terms = self.terms;
        if !self.survey.has_ragged_types {
            return terms.bool(false);
        }
        let [stamps, poison] = [Plane::Stamp, Plane::Poison]
            .map(|plane| states.map(|(side, version)| self.read(side, version, plane, place, count)));
        let unit = self.survey.poison_bits_per_byte;
        terms.any((0..count).map(|at| {
            let [old, new] = stamps.map(|stamps| terms.extract(stamps, 8 * at, 8));
            let is_ragged = terms.is_nonzero(terms.resize(old, 3));
            terms.all([
                is_ragged,
                terms.is_nonzero(new),
                terms.ne(old, new),
                terms.is_zero(terms.extract(poison[0], at * unit, unit)),
            ])
        }))
    }

    /// The provenance of the bytes read, if this function has stored a pointer in their object; else nothing.
    pub(super) fn pointers_stored_over(&self, side: Side, version: Version, place: Place, count: u32) -> Vec<TermId> {
        let terms = self.terms;
        if !self.survey.moves_pointers {
            return Vec::new();
        }
        let (mut pending, mut seen, mut is_possible) = (vec![version], rustc_hash::FxHashSet::default(), false);
        while let Some(version) = pending.pop().filter(|_| !is_possible) {
            match &*self.contents.history.entry(version) {
                _ if !seen.insert(version) => {}
                Entry::Start => {}
                &Entry::Merge(_, then, otherwise) => pending.extend([then, otherwise]),
                Entry::Change(earlier, change) => {
                    is_possible = match change {
                        Change::Store { place: stored, bytes, .. } => {
                            !terms.is_false(terms.eq(stored.object, place.object))
                                && terms.as_const(bytes.plane(Plane::Provenance)).is_none_or(|bits| !bits.is_zero())
                        }
                        Change::Copy { place: stored, .. } => !terms.is_false(terms.eq(stored.object, place.object)),
                        Change::Summary(summary) => summary.has_hidden_pointers,
                        _ => false,
                    };
                    pending.push(*earlier);
                }
            }
        }
        let provenance = is_possible.then(|| self.read(side, version, Plane::Provenance, place, count));
        let mut each: Vec<_> = provenance
            .iter()
            .flat_map(|&all| (0..count).map(move |at| terms.extract(all, at * PROVENANCE_BITS, PROVENANCE_BITS)))
            .collect();
        each.dedup();
        each
    }
}
