//! A pointer is an object, an offset into it, and a tag that says which argument it was derived from.

use crate::graph::{OBJECT_BITS, PROVENANCE_BITS};
use crate::term::{TermId, Terms};

pub const TAG_BITS: u32 = PROVENANCE_BITS - OBJECT_BITS;
/// The tag of a pointer made from an integer, whose object is a guess. Argument `n` has tag `n + 1`.
pub const GUESSED: u8 = u8::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub tag: TermId,
    pub object: TermId,
    pub offset: TermId,
}

/// Whether two runs of bytes, each an object, an offset and a length, are constants that share no byte. Long concrete runs
/// ask this of every two accesses, and it makes no term.
pub fn are_plainly_apart(terms: &Terms, a: (TermId, TermId, u64), b: (TermId, TermId, u64)) -> bool {
    let number = |term| terms.as_const(term).and_then(|it| it.to_u64());
    if a.0 != b.0 {
        return number(a.0).is_some() && number(b.0).is_some();
    }
    number(a.1).zip(number(b.1)).is_some_and(|(from, to)| to.wrapping_sub(from) >= a.2 && from.wrapping_sub(to) >= b.2)
}

/// The most that a length can be.
pub fn at_most(terms: &Terms, length: TermId) -> u64 {
    terms.as_const(length).and_then(|it| it.to_u64()).unwrap_or(u64::MAX)
}

impl Pointer {
    pub fn of(terms: &Terms, bits: TermId) -> Self {
        let width = terms.width(bits) - PROVENANCE_BITS;
        Self::with_provenance(terms, terms.above(bits, width), terms.resize(bits, width))
    }

    pub fn with_provenance(terms: &Terms, provenance: TermId, offset: TermId) -> Self {
        Self { tag: terms.above(provenance, OBJECT_BITS), object: terms.resize(provenance, OBJECT_BITS), offset }
    }

    pub fn untagged(terms: &Terms, object: TermId, offset: TermId) -> Self {
        Self { tag: terms.zero(TAG_BITS), object, offset }
    }

    pub fn from_argument(terms: &Terms, index: usize, object: TermId, offset: TermId) -> Self {
        Self { tag: terms.number(TAG_BITS, index as u64 + 1), object, offset }
    }

    pub fn provenance(self, terms: &Terms) -> TermId {
        terms.concat([self.tag, self.object])
    }

    pub fn bits(self, terms: &Terms) -> TermId {
        terms.concat([self.tag, self.object, self.offset])
    }

    pub fn is_from_argument(self, terms: &Terms, index: usize) -> TermId {
        terms.eq(self.tag, terms.number(TAG_BITS, index as u64 + 1))
    }

    pub fn is_guessed(self, terms: &Terms) -> TermId {
        terms.eq(self.tag, terms.number(TAG_BITS, GUESSED))
    }
}
