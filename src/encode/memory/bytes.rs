//! Values as the bytes that hold them.

use crate::graph::{PROVENANCE_BITS, Scalar, Type};
use crate::term::{TermId, Terms};

/// How the pair lays its values out in bytes.
#[derive(Clone, Copy)]
pub struct ByteFormat<'a> {
    pub terms: &'a Terms,
    pub big_endian: bool,
    pub poison_bits_per_byte: u32,
}

/// What memory holds for each byte. The planes are read apart, since most reads need only the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Plane {
    Data,
    Poison,
    /// The provenance of the pointer that starts at the byte; zero for other bytes.
    Provenance,
    /// The `stamp` of the store that wrote the byte; zero if that is not known.
    Stamp,
}

/// A run of bytes. In each plane the first byte is the least significant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bytes {
    pub count: u32,
    planes: [TermId; 4],
}

impl Plane {
    pub const ALL: [Self; 4] = [Self::Data, Self::Poison, Self::Provenance, Self::Stamp];

    pub fn bits_per_byte(self, format: ByteFormat) -> u32 {
        [8, format.poison_bits_per_byte, PROVENANCE_BITS, 8][self as usize]
    }
}

/// Joins pieces that are listed from the lowest address up.
pub fn join(terms: &Terms, pieces: impl IntoIterator<Item = TermId>) -> TermId {
    terms.concat(pieces.into_iter().collect::<Vec<_>>().into_iter().rev())
}

/// Reverses the bytes of a plane on a big-endian target.
pub fn in_memory_order(format: ByteFormat, term: TermId, plane: Plane) -> TermId {
    let (terms, unit) = (format.terms, plane.bits_per_byte(format));
    if format.big_endian {
        terms.concat((0..terms.width(term) / unit).map(|at| terms.extract(term, at * unit, unit)))
    } else {
        term
    }
}

/// How many bits of memory one lane takes.
pub fn stored_bits(scalar: Scalar) -> u32 {
    if let Scalar::Pointer(pointer) = scalar { pointer.bits } else { scalar.width() }
}

/// A type that does not fill its bytes can be loaded only from a store of the same width, so stores leave a stamp.
pub const WHOLE_BYTES: u8 = 8;

pub fn stamp(ty: &Type) -> u8 {
    let bits = ty.lanes().into_iter().map(stored_bits).sum::<u32>();
    if bits % 8 == 0 { WHOLE_BYTES } else { bits as u8 }
}

pub fn stored_size(ty: &Type) -> u32 {
    ty.lanes().into_iter().map(stored_bits).sum::<u32>().div_ceil(8)
}

impl Bytes {
    pub fn zero(format: ByteFormat, count: u32) -> Self {
        Self { count, planes: Plane::ALL.map(|plane| format.terms.zero(count * plane.bits_per_byte(format))) }
    }

    pub fn poison(format: ByteFormat, count: u32) -> Self {
        Self::zero(format, count).with(Plane::Poison, format.terms.ones(count * format.poison_bits_per_byte))
    }

    pub fn with(mut self, plane: Plane, term: TermId) -> Self {
        self.planes[plane as usize] = term;
        self
    }

    pub fn plane(self, plane: Plane) -> TermId {
        self.planes[plane as usize]
    }

    pub fn byte(self, format: ByteFormat, at: u32) -> Self {
        let cut = |plane: Plane| {
            format.terms.extract(self.plane(plane), at * plane.bits_per_byte(format), plane.bits_per_byte(format))
        };
        Self { count: 1, planes: Plane::ALL.map(cut) }
    }
}
