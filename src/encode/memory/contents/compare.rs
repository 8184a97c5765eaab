//! The same bytes in two versions of memory, cut into pieces that can be compared.

use super::{Change, Contents, Place};
use crate::encode::memory::bytes::Plane;
use crate::encode::memory::history::{Entry, Version};
use crate::encode::{Lane, Side};
use crate::graph::{OBJECT_BITS, PROVENANCE_BITS};
use crate::term::TermId;

/// Some bytes that are poison or not as a whole, as each of two states holds them.
pub struct Piece {
    pub lanes: [Lane; 2],
}

impl Contents<'_> {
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
    pub fn pointers_stored_over(&self, side: Side, version: Version, place: Place, count: u32) -> Vec<TermId> {
        let terms = self.terms;
        if !self.survey.moves_pointers {
            return Vec::new();
        }
        let (mut pending, mut seen, mut is_possible) = (vec![version], rustc_hash::FxHashSet::default(), false);
        while let Some(version) = pending.pop().filter(|_| !is_possible) {
            match &*self.history.entry(version) {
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
