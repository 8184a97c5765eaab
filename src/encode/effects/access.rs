//! Loads, stores and block operations, with the conditions under which they are UB.

use super::{addresses, attributes, escapes, footprints, values};
use crate::encode::machine::Machine;
use crate::encode::memory::{
    AccessKind, Bytes, Change, Class, MemoryAccess, ObjectId, Place, Plane, Pointer, TagId, Version, stored_size,
};
use crate::encode::run::Fault;
use crate::encode::unknowns::{Site, Step};
use crate::encode::{Lane, Side, Value};
use crate::graph::{Access, Aliasing, OBJECT_BITS, Scalar, Type};
use crate::term::{TermId, Usual};
use crate::verdict::{Defect, ModelDoubt};

/// Tells apart the writes of other threads that one load may see. Number 0 is the function's own.
const RACING_WRITE_BITS: u32 = 2;

fn only_scalar(access: &Access) -> Option<Scalar> {
    if let [(0, Type::Scalar(scalar))] = access.fields[..] { Some(scalar) } else { None }
}

pub fn place(machine: &Machine, pointer: Pointer, alignment: u64) -> Place {
    Place { object: pointer.object, offset: machine.terms.resize(pointer.offset, 64), alignment }
}

/// The pointer of an access that happens if `when` holds. All its UB is noted, but for the object being dead.
fn checked(
    machine: &mut Machine,
    pointer: Lane,
    length: TermId,
    alignment: u64,
    is_write: bool,
    when: TermId,
) -> Pointer {
    let terms = machine.terms;
    let pointer = Pointer::of(terms, machine.defined_if(when, pointer));
    let pointer = if machine.world.scenario.guide.is_some() {
        pinned(machine, pointer, length, alignment, when)
    } else {
        pointer
    };
    if alignment > 1 {
        let address = addresses::location(machine, pointer);
        let low_bits = terms.resize(address, alignment.trailing_zeros().min(terms.width(address)));
        machine.fault(Fault::Misaligned(alignment), terms.and(when, terms.is_nonzero(low_bits)));
    }
    let when = terms.and(when, terms.is_nonzero(length));
    let is_inside = addresses::is_inside(machine, pointer, length);
    // Its size implies that null is no object, but only a solver would see that.
    let is_real = terms.or(
        terms.bool(machine.world.survey.null_can_be_valid),
        terms.ult(ObjectId::AT_ZERO.term(terms), pointer.object),
    );
    let is_null = ObjectId::NULL.is(terms, pointer.object);
    machine.fault(Fault::Outside, terms.and(when, terms.any([is_null, terms.not(is_real), terms.not(is_inside)])));
    if is_write {
        machine.fault(Fault::ReadOnly, terms.and_not(when, machine.world.objects.is_writable(pointer.object)));
    }
    attributes::touch(machine, pointer, is_write, when);
    pointer
}

/// On a guided path: the place that the pointer is given, which `before` can access if the inputs allow that.
fn pinned(machine: &mut Machine, pointer: Pointer, length: TermId, alignment: u64, when: TermId) -> Pointer {
    let (terms, bits) = (machine.terms, pointer.bits(machine.terms));
    if machine.side == Side::Before && terms.as_const(bits).is_none() {
        let (address, when) = (addresses::location(machine, pointer), terms.and(when, terms.is_nonzero(length)));
        let misalignment = terms.and(address, terms.number(terms.width(address), alignment - 1));
        let is_valid = terms.and(addresses::is_inside(machine, pointer, length), terms.is_zero(misalignment));
        machine.here(terms.and_not(when, is_valid)).into_iter().for_each(|it| machine.avoid(it));
    }
    let pointer = Pointer::of(terms, machine.pinned(bits));
    if let Some(guide) = machine.world.scenario.guide.filter(|_| machine.side == Side::Before) {
        guide.note_extent(pointer.object, terms.add(terms.resize(pointer.offset, 64), terms.resize(length, 64)));
    }
    pointer
}

/// The length of a fill or a copy. On a guided path it is settled.
fn length_of_block(machine: &mut Machine, length: Lane) -> TermId {
    let length = machine.defined(length);
    machine.pinned(length)
}

/// The pointer of an access that needs a live object, and is listed for the rules on aliasing.
pub fn accessed(
    machine: &mut Machine,
    pointer: Lane,
    length: TermId,
    is_write: bool,
    aliasing: &Aliasing,
    when: TermId,
) -> Pointer {
    let when = machine.terms.and(when, machine.terms.is_nonzero(length));
    let pointer = checked(machine, pointer, length, 1, is_write, when);
    machine.fault(Fault::Dead, machine.terms.and_not(when, machine.is_alive(pointer.object)));
    footprints::note_access(machine, pointer, length, is_write, aliasing, when);
    pointer
}

pub fn load(machine: &mut Machine, site: Site, access: &Access, pointer: Lane, is_wanted: Lane) -> Value {
    let (terms, world) = (machine.terms, machine.world);
    let (when, length) = (machine.defined(is_wanted), terms.number(64, access.size));
    let checked_size = if access.is_volatile { 0 } else { access.size };
    let pointer = checked(machine, pointer, terms.number(64, checked_size), access.alignment, false, when);
    // A stack object outside its lifetime reads as poison.
    let is_dead = terms.and_not(terms.bool(checked_size > 0), machine.is_alive(pointer.object));
    let is_tolerated =
        terms.and(terms.bool(machine.graph.target.dead_stack_reads_poison), Class::Stack.has(terms, pointer.object));
    let reads_dead = terms.all([when, is_dead, terms.not(is_tolerated)]);
    doubt_if_once_dereferenceable(machine, pointer, reads_dead);
    machine.fault(Fault::Dead, reads_dead);
    let noted = footprints::note_access(machine, pointer, length, false, &access.aliasing, when);
    (noted.ty, noted.kind) = (only_scalar(access), AccessKind::of(access));
    doubt_forwarding(machine);
    let (tag, sees_undef) = (world.contents.tag(access.aliasing.tag.as_ref()), machine.world.scenario.undef_bits);
    let mut value = Value::new();
    for (at, (offset, ty)) in access.fields.iter().enumerate() {
        let place = place(machine, pointer, access.alignment).plus(terms, *offset);
        let mut lanes = values::read_as(machine, tag, sees_undef, machine.state.contents, place, ty);
        if access.invariant {
            require_invariant(machine, place, ty, tag, when);
        }
        if world.survey.has_unordered {
            race(machine, Site { step: Step::Within(at, 1), ..site }, access, place, ty, &mut lanes);
        }
        note_reinterpretation(machine, place, ty, when);
        let lanes = lanes
            .into_iter()
            .map(|lane| Lane { poison: terms.or(lane.poison, terms.and(is_dead, is_tolerated)), ..lane });
        value.extend(
            world.scenario.unknowns.anew(Site { step: Step::Within(at, 0), ..site }, &lanes.collect::<Value>()),
        );
    }
    value
}

/// Whether another thread is writing a place is an input. If so, an atomic load gives some value that was written
/// there, and a plain one gives undef.
fn race(machine: &mut Machine, site: Site, access: &Access, place: Place, ty: &Type, lanes: &mut [Lane]) {
    let (terms, scenario) = (machine.terms, machine.world.scenario);
    let is_racy = scenario.function("is raced for", 1, Usual::Value(false.into()), &[place.object, place.offset]);
    let is_fixed = terms.or(Class::is_private(terms, place.object), machine.world.objects.is_constant(place.object));
    let is_racy = terms.all([is_racy, terms.not(is_fixed), terms.bool(!access.invariant)]);
    if access.is_unordered {
        let write = scenario.choice(site, RACING_WRITE_BITS);
        let others = values::value_from_outside(machine, "racing write", write, ty, &[]);
        let sees_other = terms.and(is_racy, terms.is_nonzero(write));
        lanes.iter_mut().zip(others).for_each(|(lane, other)| *lane = Lane::choose(terms, sees_other, other, *lane));
        return;
    }
    for (at, lane) in lanes.iter_mut().enumerate() {
        let Step::Within(field, _) = site.step else { unreachable!("it is within the load") };
        let site = Site { step: Step::Within(field, 1 + at as u32), ..site };
        lane.bits = terms.ite(is_racy, scenario.unknowns.undef(site, terms.width(lane.bits)), lane.bits);
    }
}

/// LLVM gives a plain load, the access just noted, the value of a volatile or invariant load of the same bytes.
fn doubt_forwarding(machine: &mut Machine) {
    let (terms, survey) = (machine.terms, &machine.world.survey);
    let Some((load, earlier)) = machine.run.accesses.split_last() else { return };
    if machine.side == Side::After
        || load.kind == AccessKind::Volatile
        || !survey.has_volatile_loads && !survey.has_invariant_loads
    {
        return;
    }
    let follows = |is_source: &dyn Fn(&MemoryAccess) -> bool| {
        let sources = earlier.iter().filter(|other| !other.is_write && is_source(other));
        terms.any(sources.map(|other| terms.and(other.when, other.overlaps(terms, load))))
    };
    let after_volatile = follows(&|other| other.kind == AccessKind::Volatile);
    let after_invariant = follows(&|other| {
        (other.kind == AccessKind::Invariant) != (load.kind == AccessKind::Invariant) && other.contents != load.contents
    });
    machine.doubt(after_volatile, ModelDoubt::VolatileForwarded);
    machine.doubt(after_invariant, ModelDoubt::InvariantForwarded);
}

fn doubt_if_once_dereferenceable(machine: &mut Machine, pointer: Pointer, is_dead: TermId) {
    let (terms, world) = (machine.terms, machine.world);
    if machine.side == Side::After && !terms.is_false(is_dead) {
        let known = world.dereferenced.borrow();
        let was_told = terms.any(known.iter().map(|&(when, object)| terms.and(when, terms.eq(object, pointer.object))));
        machine.doubt(terms.and(is_dead, was_told), ModelDoubt::StaysDereferenceable);
    }
}

fn require_invariant(machine: &mut Machine, place: Place, ty: &Type, tag: Option<TagId>, when: TermId) {
    let (terms, scenario) = (machine.terms, machine.world.scenario);
    let lanes = values::read_as(machine, tag, false, machine.state.contents, place, ty);
    let is_new = Class::is_new(terms, place.object);
    // A new object may be given its value first, but not two.
    let (load, earlier) = machine.run.accesses.split_last().expect("the load has been noted");
    let stores = earlier.iter().filter(|it| it.is_write && it.place() == load.place());
    let differs = |store: &MemoryAccess| {
        let stored = store.stored.filter(|it| terms.width(it.bits) == terms.width(lanes[0].bits))?;
        let is_other = terms.and_not(terms.ne(stored.bits, lanes[0].bits), terms.or(stored.poison, lanes[0].poison));
        Some(terms.and(store.when, machine.settled(is_other)))
    };
    let is_rewritten = terms.all([when, is_new, terms.any(stores.filter_map(differs))]);
    let is_certain = terms.and(is_rewritten, terms.bool(machine.side == Side::After));
    machine.fault(Fault::NotInvariant, is_certain);
    machine.suspect(terms.and_not(terms.and(when, is_new), is_certain), ModelDoubt::InvariantLocal);
    let byte_stays = |at| {
        scenario.function("is invariant", 1, Usual::Value(true.into()), &[place.object, terms.plus(place.offset, at)])
    };
    let stays = terms.all((0..stored_size(ty)).map(byte_stays));
    let at_start = values::peek(machine, Version::default(), place, ty);
    let changed = lanes
        .iter()
        .zip(at_start)
        .map(|(now, then)| terms.or(terms.ne(now.bits, then.bits), terms.xor(now.poison, then.poison)));
    let is_broken =
        terms.any(changed.chain([terms.not(terms.or(stays, machine.world.objects.is_constant(place.object)))]));
    machine.fault(Fault::NotInvariant, terms.all([when, terms.not(is_new), is_broken]));
}

/// Loading part of a pointer as a number lets its object escape.
fn note_reinterpretation(machine: &mut Machine, place: Place, ty: &Type, when: TermId) {
    let (terms, world, version) = (machine.terms, machine.world, machine.state.contents);
    if version == Version::default() || matches!(ty.element(), Some(Scalar::Pointer(_))) {
        return;
    }
    for pointee in world.contents.pointers_stored_over(machine.side, version, place, stored_size(ty)) {
        let object = machine.settled(terms.resize(pointee, OBJECT_BITS));
        machine.doubt(terms.and(when, terms.is_nonzero(object)), ModelDoubt::PointerLoadedAsInteger);
        escapes::expose(machine, object, when);
    }
}

pub fn store(machine: &mut Machine, site: Site, access: &Access, pointer: Lane, is_wanted: Lane, value: &[Lane]) {
    let (terms, world) = (machine.terms, machine.world);
    let (when, length) = (machine.defined(is_wanted), terms.number(64, access.size));
    let checked_size = if access.is_volatile { 0 } else { access.size };
    let pointer = checked(machine, pointer, terms.number(64, checked_size), access.alignment, true, when);
    machine.fault(
        Fault::Dead,
        terms.and_not(terms.and(when, terms.bool(checked_size > 0)), machine.is_alive(pointer.object)),
    );
    if access.is_volatile {
        attributes::touch(machine, pointer, true, when);
    }
    let noted = footprints::note_access(machine, pointer, length, true, &access.aliasing, when);
    (noted.ty, noted.kind) = (only_scalar(access), AccessKind::of(access));
    noted.stored = noted.ty.and(value.first().copied());
    let tag = world.contents.tag(access.aliasing.tag.as_ref());
    let (start, mut lanes, mut done) = (place(machine, pointer, access.alignment), value, 0);
    for (at, (offset, ty)) in
        access.fields.iter().map(|(offset, ty)| (*offset, Some(ty))).chain([(access.size, None)]).enumerate()
    {
        let site = |order| Site { step: Step::Within(at, order), ..site };
        if offset > done {
            let count = (offset - done) as u32;
            let bytes = Bytes::zero(world.contents.format, count)
                .with(Plane::Data, world.scenario.unknowns.undef(site(0), 8 * count));
            machine.write(Change::Store { place: start.plus(terms, done), bytes, when, tag });
        }
        let Some(ty) = ty else { break };
        let own = lanes.split_off(..ty.lane_count()).expect("the fields cover the value");
        if let Some(Scalar::Pointer(_)) = ty.element() {
            own.iter().for_each(|lane| store_pointer(machine, *lane, pointer.object, when));
        }
        let bytes = values::bytes_of(machine, site(1), ty, own);
        machine.write(Change::Store { place: start.plus(terms, offset), bytes, when, tag });
        done = offset + u64::from(bytes.count);
    }
}

fn store_pointer(machine: &mut Machine, stored: Lane, into: TermId, when: TermId) {
    let terms = machine.terms;
    let [bits, poison] = [stored.bits, stored.poison].map(|term| machine.settled(term));
    let (pointer, when) = (Pointer::of(terms, bits), terms.and_not(when, poison));
    escapes::store_pointer_to(machine, pointer.object, into, when);
    attributes::publish(machine, pointer, when, terms.not(Class::is_private(terms, into)));
}

pub fn fill(machine: &mut Machine, site: Site, aliasing: &Aliasing, pointer: Lane, byte: Lane, length: Lane) {
    let length = length_of_block(machine, length);
    let pointer = accessed(machine, pointer, length, true, aliasing, machine.terms.bool(true));
    let byte = values::bytes_of(machine, site, &Type::int(8), &[byte]);
    machine.write(Change::Fill { place: place(machine, pointer, 1), length: machine.terms.resize(length, 64), byte });
}

pub fn copy(machine: &mut Machine, may_overlap: bool, aliasing: &Aliasing, to: Lane, from: Lane, length: Lane) {
    let terms = machine.terms;
    let length = length_of_block(machine, length);
    let [from, to] = [(from, false), (to, true)]
        .map(|(pointer, is_write)| accessed(machine, pointer, length, is_write, aliasing, terms.bool(true)));
    let length = terms.resize(length, 64);
    if !may_overlap {
        let [a, b] = [from, to].map(|pointer| place(machine, pointer, 1).offset);
        let is_near = terms.or(terms.ult(terms.sub(a, b), length), terms.ult(terms.sub(b, a), length));
        machine.fault(Fault::Overlap, terms.all([terms.eq(from.object, to.object), terms.ne(a, b), is_near]));
    }
    if machine.graph.excuses == Some(Defect::CopyAsInteger) {
        require_plain_numbers(machine, from, length);
    }
    copy_bytes(machine, to, from, length);
}

/// That a short run of bytes has no poison and no part of a pointer.
fn require_plain_numbers(machine: &mut Machine, start: Pointer, length: TermId) {
    let (terms, world) = (machine.terms, machine.world);
    let Some(count @ 1..=Defect::MAX_COPY) = terms.as_const(length).and_then(|length| length.to_u64()) else {
        return;
    };
    for plane in [Plane::Poison, Plane::Provenance] {
        let bytes =
            world.contents.read(machine.side, machine.state.contents, plane, place(machine, start, 1), count as u32);
        machine.hazard(terms.is_nonzero(machine.settled(bytes)));
    }
}

pub fn copy_bytes(machine: &mut Machine, to: Pointer, from: Pointer, length: TermId) {
    escapes::copy_pointers(machine, from.object, to.object);
    machine.write(Change::Copy { place: place(machine, to, 1), length, source: place(machine, from, 1) });
}

fn settled_pointer(machine: &Machine, pointer: Lane) -> Pointer {
    Pointer::of(machine.terms, machine.settled(pointer.bits))
}

pub fn clobber(machine: &mut Machine, pointer: Lane, start: i64, length: u64) {
    clobber_if(machine, machine.terms.bool(true), settled_pointer(machine, pointer), start, length);
}

fn clobber_if(machine: &mut Machine, when: TermId, pointer: Pointer, start: i64, length: u64) {
    let (terms, place) = (machine.terms, place(machine, pointer, 1));
    let place = Place { offset: terms.plus(place.offset, start), ..place };
    if !terms.is_false(when) {
        let length = terms.ite(when, terms.number(64, length), terms.zero(64));
        machine.write(Change::Fill { place, length, byte: Bytes::poison(machine.world.contents.format, 1) });
    }
}

/// The first of `pointers` is the argument that the callee writes before it reads through it.
pub fn let_callee_initialise(machine: &mut Machine, pointers: &[Value], start: i64, length: u64, reads_other: bool) {
    let (terms, pointer) = (machine.terms, settled_pointer(machine, pointers[0][0]));
    let is_passed =
        pointers[1..].iter().map(|other| terms.eq(settled_pointer(machine, other[0]).object, pointer.object));
    let privates = escapes::privates_among(machine, pointer.object, terms.bool(true)).into_iter();
    let is_held = privates.map(|(id, is_it)| terms.and(is_it, machine.state.escapes.is_held(terms, id)));
    let is_known = terms.any(is_held.chain([terms.not(Class::is_private(terms, pointer.object))]));
    let has_other_way = terms.any(is_passed.chain([terms.and(terms.bool(reads_other), is_known)]));
    clobber_if(machine, terms.not(has_other_way), pointer, start, length);
}

pub fn require_dereferenceable(machine: &mut Machine, pointer: Lane, length: Lane, or_null: bool, writable: bool) {
    let terms = machine.terms;
    let (pointer, length) = (Pointer::of(terms, machine.defined(pointer)), machine.defined(length));
    // A stack object can be read without trapping even outside its lifetime.
    let exists = terms.or(
        machine.is_alive(pointer.object),
        terms.and(terms.bool(!writable), Class::Stack.has(terms, pointer.object)),
    );
    let may_write = if writable { machine.world.objects.is_writable(pointer.object) } else { terms.bool(true) };
    let holds = terms.all([addresses::is_inside(machine, pointer, length), exists, may_write]);
    let is_excused = if or_null { terms.is_zero(addresses::location(machine, pointer)) } else { terms.bool(false) };
    machine.fault(Fault::NotDereferenceable, terms.not(terms.any([holds, is_excused, terms.is_zero(length)])));
    if !or_null && machine.side == Side::Before {
        machine.doubt(terms.is_zero(length), ModelDoubt::NoBytesDereferenceable);
    }
    if writable {
        footprints::note_unclaimed(machine, pointer, length, true, terms.not(is_excused)).kind = AccessKind::Permitted;
    }
    if machine.side == Side::Before && !terms.is_true(terms.is_nonzero(pointer.tag)) {
        machine.world.dereferenced.borrow_mut().push((machine.is_executing(), pointer.object));
    }
}
