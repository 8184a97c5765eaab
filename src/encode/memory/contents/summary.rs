//! Memory at a cut: arbitrary, but the same on both sides. What it takes for real memory to fit that description.

use super::{Change, Contents, Piece, Place, Read};
use crate::encode::memory::bytes::{Bytes, Plane, join};
use crate::encode::memory::escape::object_from_outside;
use crate::encode::memory::history::Version;
use crate::encode::memory::objects::{Class, ObjectId};
use crate::encode::memory::pointer::TAG_BITS;
use crate::encode::{InputName, Lane, Side};
use crate::graph::OBJECT_BITS;
use crate::term::{TermId, Usual};

/// A reading of undef memory is a function of an undef use this wide. No value of another type has such an undef use.
const UNDEF_USE_BITS: u32 = 63;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Summary {
    pub occasion: TermId,
    /// The private objects that memory may hold pointers to, and the tags that pointers in it may have.
    pub pointees: Vec<(ObjectId, TermId)>,
    pub tags: Vec<u8>,
    /// Some of those pointers may be unknown outside.
    pub has_hidden_pointers: bool,
    /// The objects that the function makes may always hold undef. With this, so may the others.
    pub may_be_undef: bool,
}

impl Contents<'_> {
    pub fn summarise(&self, summary: Summary) -> Version {
        self.history.change(Version::default(), Change::Summary(summary.into()))
    }

    /// `version`, but with the `count` bytes at `place` that `source` has.
    pub fn with_bytes_of(&self, side: Side, [version, source]: [Version; 2], place: Place, count: u32) -> Version {
        let read = |bytes: Bytes, plane| bytes.with(plane, self.read(side, source, plane, place, count));
        let bytes = Plane::ALL.into_iter().fold(Bytes::zero(self.format, count), read);
        self.history.change(version, Change::Store { place, bytes, when: self.terms.bool(true), tag: None })
    }

    /// Any set of values is the image of some function of an undef use. The settled value is the image of 0.
    pub(super) fn summarised(&self, summary: &Summary, read: Read) -> TermId {
        let (terms, object, width) = (self.terms, read.place.object, read.plane.bits_per_byte(self.format));
        let at = |byte: u32| [object, terms.plus(read.place.offset, byte), summary.occasion];
        let settled = self.arbitrary_bytes(read, |byte| {
            let part = |name: &str, width, usual| self.scenario.function(name, width, usual, &at(byte));
            let zero = |width| Usual::Value(crate::bits::Bits::zero(width));
            match read.plane {
                Plane::Data => self.scenario.function(InputName::Byte, width, Usual::Anything, &at(byte)),
                Plane::Poison if self.graphs[0].lacks_poison => terms.zero(width),
                Plane::Poison => part("byte is poison", width, zero(width)),
                Plane::Stamp => part("byte has stamp", width, zero(width)),
                Plane::Provenance => {
                    let any = part("byte has tag", TAG_BITS, zero(TAG_BITS));
                    let is_possible = summary.tags.iter().map(|&tag| terms.eq(any, terms.number(TAG_BITS, tag)));
                    let pointee =
                        self.scenario.function(InputName::Pointee, OBJECT_BITS, self.objects.usual_object(), &at(byte));
                    terms.concat([
                        terms.ite(terms.any(is_possible), any, terms.zero(TAG_BITS)),
                        object_from_outside(terms, pointee, &summary.pointees),
                    ])
                }
            }
        });
        let settled = self.with_undef_bytes(read, Some(summary.occasion), settled);
        let may_be_undef = terms.or(terms.bool(summary.may_be_undef), Class::is_new(terms, object));
        if terms.is_false(may_be_undef) || read.plane == Plane::Stamp {
            return settled;
        }
        let undef_use = self.scenario.unknowns.uninitialised(read.side, true, UNDEF_USE_BITS);
        let reading = |byte| {
            let [object, offset, occasion] = at(byte);
            let name = ["undef data", "undef poison", "undef provenance"][read.plane as usize];
            self.scenario.function(name, width, Usual::Anything, &[object, offset, occasion, undef_use])
        };
        terms.ite(
            terms.and(may_be_undef, terms.is_nonzero(undef_use)),
            join(terms, (0..read.count).map(reading)),
            settled,
        )
    }

    /// All that a later load could tell of `count` bytes in two states.
    pub fn all_pieces(&self, states: [(Side, Version); 2], place: Place, count: u32) -> Vec<Piece> {
        let terms = self.terms;
        let mut pieces = self.pieces(states, place, count);
        let others = [(Plane::Provenance, self.survey.moves_pointers), (Plane::Stamp, self.survey.has_ragged_types)];
        for (plane, _) in others.into_iter().filter(|&(_, matters)| matters) {
            let byte = |(side, version), plane: Plane, at: u32| {
                let unit = plane.bits_per_byte(self.format);
                terms.extract(self.read(side, version, plane, place, count), at * unit, unit)
            };
            let lane = |state, at| Lane {
                bits: byte(state, plane, at),
                poison: terms.is_zero(terms.not(byte(state, Plane::Poison, at))),
            };
            pieces.extend((0..count).map(|at| Piece { lanes: states.map(|state| lane(state, at)) }));
        }
        pieces.dedup_by_key(|piece| piece.lanes);
        pieces
    }

    /// Whether the callees since two states parted, which the events pair off, may have left different bytes. They
    /// can only if the sides have let them at different private objects.
    pub fn callees_may_differ(&self, versions: [Version; 2]) -> bool {
        let terms = self.terms;
        let involves_privates = |(_, change): &(TermId, Change)| {
            matches!(change, Change::Call { region, known, .. } if !known.is_empty()
                || region.objects.iter().any(|&(_, object)| !terms.is_false(Class::is_private(terms, object))))
        };
        let [old, new] = versions.map(|version| {
            let mut calls = self.history.changes_between(terms, [Version::default(), version]);
            calls.retain(involves_privates);
            calls
        });
        old.len() != new.len() || old.iter().any(|call| !new.contains(call))
    }

    /// Whether `after` may have written undef to an object that it did not make, since a state with none in those.
    pub fn may_write_undef(&self, versions: [Version; 2]) -> bool {
        let terms = self.terms;
        let has_undef_uses = |bytes: &Bytes| {
            Plane::ALL.into_iter().any(|plane| terms.marks(bytes.plane(plane)).meets(Side::After.undef_uses()))
        };
        self.history.changes_between(terms, versions).iter().any(|(_, change)| match change {
            Change::Store { place, .. } | Change::Fill { place, .. } | Change::Copy { place, .. }
                if terms.is_true(Class::is_new(terms, place.object)) =>
            {
                false
            }
            Change::Store { bytes, .. } | Change::Fill { byte: bytes, .. } => has_undef_uses(bytes),
            Change::Copy { source, .. } => {
                !terms.is_false(Class::is_new(terms, source.object))
                    || self.objects.global(source.object).is_some_and(|global| global.is_constant)
            }
            Change::Renew { .. } | Change::Call { .. } | Change::Summary(_) => false,
        })
    }
}
