//! Turns values into bytes and back, and makes up those that come from outside.

use super::addresses;
use crate::bits::Bits;
use crate::encode::machine::Machine;
use crate::encode::memory::bytes::{WHOLE_BYTES, in_memory_order, join, stamp, stored_bits};
use crate::encode::memory::{
    Bytes, ObjectId, Place, Plane, Pointer, Read, TagId, Version, object_from_outside, stored_size,
};
use crate::encode::unknowns::{Site, Step};
use crate::encode::{Lane, Side, Value};
use crate::graph::{OBJECT_BITS, PROVENANCE_BITS, Scalar, Type};
use crate::term::{TermId, Usual};
use crate::verdict::ModelDoubt;

/// Sets the readings of a node's result apart from its other choices.
const RESULT_READING: u32 = u32::MAX - 1;

/// A scalar or a vector as it is in `version`, without any check.
pub fn peek(machine: &mut Machine, version: Version, place: Place, ty: &Type) -> Vec<Lane> {
    read_as(machine, None, false, version, place, ty)
}

pub fn read_as(
    machine: &mut Machine,
    tag: Option<TagId>,
    sees_undef: bool,
    version: Version,
    place: Place,
    ty: &Type,
) -> Vec<Lane> {
    let (world, side) = (machine.world, machine.side);
    lanes_of_bytes(machine, ty, |plane, start, count| {
        world.contents.resolve(
            version,
            Read { side, plane, place: place.plus(world.terms, start.into()), count, tag, sees_undef },
        )
    })
}

/// The bytes of a scalar or a vector. Bits that it does not fill are undef.
pub fn bytes_of(machine: &mut Machine, site: Site, ty: &Type, lanes: &[Lane]) -> Bytes {
    let (terms, world, count) = (machine.terms, machine.world, stored_size(ty));
    let scalar = ty.element().expect("aggregates are stored field by field");
    let bits = stored_bits(scalar);
    let mut bytes = Bytes::zero(world.contents.format, count);
    bytes = bytes.with(Plane::Stamp, join(terms, (0..count).map(|_| terms.number(8, stamp(ty)))));
    let mut data: Vec<_> = lanes.iter().map(|lane| lane.bits).collect();
    if let Scalar::Pointer(_) = scalar {
        let pointers: Vec<_> = data.iter().map(|&bits| Pointer::of(terms, bits)).collect();
        data = pointers.iter().map(|&pointer| addresses::location(machine, pointer)).collect();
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
        .with(Plane::Data, in_memory_order(world.contents.format, data, Plane::Data))
        .with(Plane::Poison, in_memory_order(world.contents.format, poison, Plane::Poison))
}

/// The lanes of a scalar or a vector. `read` gives a plane for some bytes from an offset; a pointer has the
/// provenance of its first byte.
fn lanes_of_bytes(machine: &mut Machine, ty: &Type, read: impl Fn(Plane, u32, u32) -> TermId) -> Vec<Lane> {
    let (terms, world, count) = (machine.terms, machine.world, stored_size(ty));
    let scalar = ty.element().expect("aggregates are loaded field by field");
    let (bits, lanes) = (stored_bits(scalar), ty.lane_count() as u32);
    let [data, poison] =
        [Plane::Data, Plane::Poison].map(|plane| in_memory_order(world.contents.format, read(plane, 0, count), plane));
    let data = if stamp(ty) == WHOLE_BYTES {
        data
    } else {
        let stamps = read(Plane::Stamp, 0, count);
        let is_foreign = |at| {
            terms.all([0, stamp(ty)].map(|fine| terms.ne(terms.extract(stamps, 8 * at, 8), terms.number(8, fine))))
        };
        terms.ite(
            terms.any((0..count).map(is_foreign)),
            world.scenario.unknowns.uninitialised(machine.side, true, 8 * count),
            data,
        )
    };
    let poison_bits = if world.survey.poison_bits_per_byte == 1 { bits.div_ceil(8) } else { bits };
    let lane = |at: u32| {
        let place = if world.survey.big_endian { lanes - 1 - at } else { at };
        let mut value = terms.extract(data, place * bits, bits);
        value = world.scenario.guide.map_or(value, |guide| guide.interpret(value, scalar));
        if let Scalar::Pointer(ty) = scalar {
            let mut pointer = Pointer::with_provenance(terms, read(Plane::Provenance, at * bits / 8, 1), value);
            let is_made_of_integers = terms.and(terms.is_zero(pointer.object), terms.is_nonzero(value));
            machine.doubt(is_made_of_integers, ModelDoubt::PointerFromIntegerBytes);
            pointer.object = world.objects.for_type(pointer.object, ty);
            let mut base = addresses::base_of(machine, pointer.object, bits);
            // In a replay `before` may move its objects, and a pointer that a callee has stored then moves with them.
            if world.scenario.fixed.is_some() && !terms.marks(value).meets(Side::Before.choices()) {
                base = world.scenario.unknowns.without_freedoms_of(Side::Before, base);
            }
            pointer.offset = terms.sub(value, base);
            value = pointer.bits(terms);
        }
        Lane { bits: value, poison: terms.is_nonzero(terms.extract(poison, place * poison_bits, poison_bits)) }
    };
    (0..lanes).map(lane).collect()
}

/// Gives a constant global its bytes.
pub fn define_constant(machine: &mut Machine, site: Site, id: ObjectId, size: u64, parts: &[(u64, &Type, Value)]) {
    let mut contents = vec![Bytes::zero(machine.world.contents.format, 1); size as usize];
    // Tables are large, and mostly plain numbers. Those need no term of their own but for each value of a byte.
    let (terms, format, mut plain) = (machine.terms, machine.world.contents.format, [None; 256]);
    let of_number = |byte: usize| {
        let stamped = Bytes::zero(format, 1).with(Plane::Stamp, terms.number(8, WHOLE_BYTES));
        stamped.with(Plane::Data, terms.number(8, byte as u8))
    };
    for (at, (offset, ty, value)) in parts.iter().enumerate() {
        if let Type::Scalar(Scalar::Int(_) | Scalar::Float(_)) = ty
            && let Some(bits) = terms.as_const(value[0].bits).filter(|bits| bits.width() % 8 == 0)
            && terms.is_false(value[0].poison)
        {
            let count = bits.width() / 8;
            for place in 0..count {
                let byte = bits.extract(8 * if format.big_endian { count - 1 - place } else { place }, 8);
                let byte = byte.to_u64().expect("it has 8 bits") as usize;
                contents[*offset as usize + place as usize] = *plain[byte].get_or_insert_with(|| of_number(byte));
            }
            continue;
        }
        let bytes = bytes_of(machine, Site { step: Step::Within(at, id.0.into()), ..site }, ty, value);
        (0..bytes.count).for_each(|byte| {
            contents[*offset as usize + byte as usize] = bytes.byte(machine.world.contents.format, byte)
        });
    }
    machine.world.contents.define_constant(machine.side, id, contents);
}

/// A value that the outside gives on `occasion`, whose pointers may be into the `reachable` private objects.
pub fn value_from_outside(
    machine: &mut Machine,
    what: &str,
    occasion: TermId,
    ty: &Type,
    reachable: &[(ObjectId, TermId)],
) -> Value {
    let (terms, world) = (machine.terms, machine.world);
    let lane = |(lane, scalar): (usize, Scalar)| {
        world.contents.reads_outside.set(true);
        let part = |part: &str, width, usual| {
            world.scenario.function(&format!("{what} {lane} {part}"), width, usual, &[occasion])
        };
        let bits = match scalar {
            Scalar::Int(width) => part("value", width, Usual::Anything),
            Scalar::Float(format) => part("value", scalar.width(), Usual::Float(format)),
            Scalar::Pointer(ty) => {
                let object =
                    object_from_outside(terms, part("object", OBJECT_BITS, world.objects.usual_object()), reachable);
                for &(id, _) in reachable {
                    let is_presumed = terms.and(id.is(terms, object), machine.state.escapes.is_presumed(terms, id));
                    machine.doubt(is_presumed, ModelDoubt::PresumedEscape);
                }
                Pointer::untagged(terms, world.objects.for_type(object, ty), part("offset", ty.bits, Usual::Offset))
                    .bits(terms)
            }
        };
        if machine.graph.lacks_poison {
            return Lane::defined(terms, bits);
        }
        Lane { bits, poison: part("is poison", 1, Usual::Value(false.into())) }
    };
    ty.lanes().into_iter().enumerate().map(lane).collect()
}

/// Lets the `lanes` that the node of `site` gives have undef bits, which are a function of `key`.
pub fn with_undef_bits(machine: &Machine, site: Site, what: &str, key: &[TermId], lanes: &mut [Lane]) {
    if !machine.world.scenario.undef_bits {
        return;
    }
    let (terms, scenario) = (machine.terms, machine.world.scenario);
    for (at, lane) in lanes.iter_mut().enumerate() {
        let width = terms.width(lane.bits);
        let mask = scenario.function(&format!("{what} {at} undef bits"), width, Usual::Value(Bits::zero(width)), key);
        let flipped = scenario.unknowns.undef(Site { step: Step::Within(at, RESULT_READING), ..site }, width);
        lane.bits = terms.xor(lane.bits, terms.and(mask, flipped));
    }
}
