//! Values as the bytes that hold them.

use super::Pointer;
use crate::encode::Lane;
use crate::encode::machine::Machine;
use crate::encode::unknowns::Site;
use crate::encode::world::World;
use crate::graph::{PROVENANCE_BITS, Scalar, Type};
use crate::term::{TermId, Terms};
use crate::verdict::ModelDoubt;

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

    pub fn bits_per_byte(self, world: &World) -> u32 {
        [8, world.survey.poison_bits_per_byte, PROVENANCE_BITS, 8][self as usize]
    }
}

/// Joins pieces that are listed from the lowest address up.
pub fn join(terms: &Terms, pieces: impl IntoIterator<Item = TermId>) -> TermId {
    terms.concat(pieces.into_iter().collect::<Vec<_>>().into_iter().rev())
}

/// Reverses the bytes of a plane on a big-endian target.
fn in_memory_order(world: &World, term: TermId, plane: Plane) -> TermId {
    let (terms, unit) = (world.terms, plane.bits_per_byte(world));
    if world.survey.big_endian {
        terms.concat((0..terms.width(term) / unit).map(|at| terms.extract(term, at * unit, unit)))
    } else {
        term
    }
}

/// How many bits of memory one lane takes.
fn stored_bits(scalar: Scalar) -> u32 {
    if let Scalar::Pointer(pointer) = scalar { pointer.bits } else { scalar.width() }
}

/// A type that does not fill its bytes can be loaded only from a store of the same width, so stores leave a stamp.
pub const WHOLE_BYTES: u8 = 8;

fn stamp(ty: &Type) -> u8 {
    let bits = ty.lanes().into_iter().map(stored_bits).sum::<u32>();
    if bits % 8 == 0 { WHOLE_BYTES } else { bits as u8 }
}

pub fn stored_size(ty: &Type) -> u32 {
    ty.lanes().into_iter().map(stored_bits).sum::<u32>().div_ceil(8)
}

impl Bytes {
    pub fn zero(world: &World, count: u32) -> Self {
        Self { count, planes: Plane::ALL.map(|plane| world.terms.zero(count * plane.bits_per_byte(world))) }
    }

    pub fn poison(world: &World, count: u32) -> Self {
        Self::zero(world, count).with(Plane::Poison, world.terms.ones(count * world.survey.poison_bits_per_byte))
    }

    pub fn with(mut self, plane: Plane, term: TermId) -> Self {
        self.planes[plane as usize] = term;
        self
    }

    pub fn plane(self, plane: Plane) -> TermId {
        self.planes[plane as usize]
    }

    pub fn byte(self, world: &World, at: u32) -> Self {
        let cut = |plane: Plane| {
            world.terms.extract(self.plane(plane), at * plane.bits_per_byte(world), plane.bits_per_byte(world))
        };
        Self { count: 1, planes: Plane::ALL.map(cut) }
    }
}

impl Machine<'_> {
    /// The bytes of a scalar or a vector. Bits that it does not fill are undef.
    pub fn bytes_of(&mut self, site: Site, ty: &Type, lanes: &[Lane]) -> Bytes {
        let (terms, world, count) = (self.terms, self.world, stored_size(ty));
        let scalar = ty.element().expect("aggregates are stored field by field");
        let bits = stored_bits(scalar);
        let mut bytes = Bytes::zero(world, count);
        bytes = bytes.with(Plane::Stamp, join(terms, (0..count).map(|_| terms.number(8, stamp(ty)))));
        let mut data: Vec<_> = lanes.iter().map(|lane| lane.bits).collect();
        if let Scalar::Pointer(_) = scalar {
            let pointers: Vec<_> = data.iter().map(|&bits| Pointer::of(terms, bits)).collect();
            data = pointers.iter().map(|&pointer| self.location(pointer)).collect();
            let provenance =
                pointers.iter().map(|pointer| terms.resize(pointer.provenance(terms), bits / 8 * PROVENANCE_BITS));
            bytes = bytes.with(Plane::Provenance, join(terms, provenance));
        }
        let padding = 8 * count - bits * lanes.len() as u32;
        let whole = |parts: Vec<TermId>, padding: Option<TermId>| {
            let value = if world.survey.big_endian { terms.concat(parts) } else { join(terms, parts) };
            terms.concat(padding.into_iter().chain([value]))
        };
        let data = whole(data, (padding > 0).then(|| world.scenario.unknowns.undef(site, padding)));
        let poison = match world.survey.poison_bits_per_byte {
            1 => whole(lanes.iter().map(|lane| terms.fill(lane.poison, bits.div_ceil(8))).collect(), None),
            _ => whole(
                lanes.iter().map(|lane| terms.fill(lane.poison, bits)).collect(),
                (padding > 0).then(|| terms.zero(padding)),
            ),
        };
        bytes
            .with(Plane::Data, in_memory_order(world, data, Plane::Data))
            .with(Plane::Poison, in_memory_order(world, poison, Plane::Poison))
    }

    /// The lanes of a scalar or a vector. `read` gives a plane for some bytes from an offset; a pointer has the
    /// provenance of its first byte.
    pub fn lanes_of_bytes(&mut self, ty: &Type, read: impl Fn(Plane, u32, u32) -> TermId) -> Vec<Lane> {
        let (terms, world, count) = (self.terms, self.world, stored_size(ty));
        let scalar = ty.element().expect("aggregates are loaded field by field");
        let (bits, lanes) = (stored_bits(scalar), ty.lane_count() as u32);
        let [data, poison] =
            [Plane::Data, Plane::Poison].map(|plane| in_memory_order(world, read(plane, 0, count), plane));
        let data = if stamp(ty) == WHOLE_BYTES {
            data
        } else {
            let stamps = read(Plane::Stamp, 0, count);
            let is_foreign = |at| {
                terms.all([0, stamp(ty)].map(|fine| terms.ne(terms.extract(stamps, 8 * at, 8), terms.number(8, fine))))
            };
            terms.ite(
                terms.any((0..count).map(is_foreign)),
                world.scenario.unknowns.uninitialised(self.side, true, 8 * count),
                data,
            )
        };
        let poison_bits = if world.survey.poison_bits_per_byte == 1 { bits.div_ceil(8) } else { bits };
        let lane = |at: u32| {
            let place = if world.survey.big_endian { lanes - 1 - at } else { at };
            let mut value = terms.extract(data, place * bits, bits);
            if let Scalar::Pointer(ty) = scalar {
                let mut pointer = Pointer::with_provenance(terms, read(Plane::Provenance, at * bits / 8, 1), value);
                let is_made_of_integers = terms.and(terms.is_zero(pointer.object), terms.is_nonzero(value));
                self.doubt(is_made_of_integers, ModelDoubt::PointerFromIntegerBytes);
                pointer.object = world.for_type(pointer.object, ty);
                pointer.offset = terms.sub(value, self.base_of(pointer.object, bits));
                value = pointer.bits(terms);
            }
            Lane { bits: value, poison: terms.is_nonzero(terms.extract(poison, place * poison_bits, poison_bits)) }
        };
        (0..lanes).map(lane).collect()
    }
}
