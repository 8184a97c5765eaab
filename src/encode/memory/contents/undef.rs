//! Undef bits in what comes from outside: arguments, memory and the results of calls.
//!
//! Which bits are undef is an input, a mask. It is encoded only if the scenario asks for it, since every use of such a
//! value then needs a reading of its own.

use super::{Contents, Place, Read};
use crate::bits::Bits;
use crate::encode::Side;
use crate::encode::memory::bytes::{Plane, join};
use crate::encode::memory::history::Version;
use crate::term::{TermId, Usual};

impl Contents<'_> {
    /// `bytes`, which the caller or the callee on `occasion` left, as `read` sees them.
    pub(super) fn with_undef_bytes(&self, read: Read, occasion: Option<TermId>, bytes: TermId) -> TermId {
        let terms = self.terms;
        if !read.sees_undef || read.plane != Plane::Data {
            return bytes;
        }
        let byte = |at: u32| {
            let place: Vec<_> =
                [read.place.object, terms.plus(read.place.offset, at)].into_iter().chain(occasion).collect();
            let mask = self.scenario.function("undef bits of byte", 8, Usual::Value(Bits::zero(8)), &place);
            self.scenario.unknowns.with_undef_bits(read.side, &place, mask, terms.extract(bytes, 8 * at, 8))
        };
        join(terms, (0..read.count).map(byte))
    }

    /// The data of some bytes in two states. If a side has stored undef there, or has frozen it, that may be what
    /// was there all along.
    pub(super) fn data_to_compare(&self, states: [(Side, Version); 2], place: Place, count: u32) -> [TermId; 2] {
        let read = |sees_undef| {
            states.map(|(side, version)| {
                self.resolve(version, Read { side, plane: Plane::Data, place, count, tag: None, sees_undef })
            })
        };
        let data = read(false);
        let has_undef = |&term: &TermId| self.terms.marks(term).meets(Side::Before.freedoms() | Side::After.freedoms());
        if self.scenario.undef_bits && data.iter().any(has_undef) { read(true) } else { data }
    }
}
