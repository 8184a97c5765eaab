//! Allocation, freeing and lifetimes.

use super::addresses::AddressUse;
use super::{access, addresses, attributes, escapes, footprints, observe};
use crate::encode::machine::Machine;
use crate::encode::memory::{AccessKind, Bytes, Change, Class, ObjectId, Place, Pointer, Private, TAG_BITS, aligned};
use crate::encode::run::Fault;
use crate::encode::state::OCCASION_BITS;
use crate::encode::survey::leaking;
use crate::encode::unknowns::{Site, Step};
use crate::encode::{Lane, Obstacle, Side};
use crate::graph::{Aliasing, Allocation, FnAttr, PointerType, Scalar, Throwing, Use};
use crate::term::{TermId, Usual};
use crate::verdict::ModelDoubt;

pub fn allocate(
    machine: &mut Machine,
    site: Site,
    allocation: &Allocation,
    size: Lane,
    ty: PointerType,
) -> Result<Pointer, Obstacle> {
    let (terms, scenario) = (machine.terms, machine.world.scenario);
    let size = machine.defined(size);
    let class = if allocation.on_heap { Class::Heap } else { Class::Stack };
    if allocation.on_heap {
        attributes::use_allocator(machine);
    }
    let (id, shared_alignment) = machine.world.objects.new_object(site, class)?;
    let alignment = shared_alignment.unwrap_or(allocation.alignment);
    let place = [id.term(terms), terms.bool(machine.side == Side::After && shared_alignment.is_none())];
    let mut base = scenario.function("private base", 64, Usual::Address, &place);
    if scenario.fixed.is_some() && machine.side == Side::Before {
        // A counterexample must hold wherever `before` puts its objects.
        base = terms.xor(base, scenario.choice(Site { step: Step::Within(1, 0), ..site }, 64));
    }
    let is_too_large = terms.is_nonzero(terms.above(terms.resize(size, terms.width(size).max(ty.bits)), ty.bits - 1));
    if let Some(throwing) = allocation.throws {
        throw_if_short(machine, id, throwing, is_too_large);
    }
    machine.set_alive(id.term(terms), !allocation.has_lifetime, terms.bool(true));
    let private = Private {
        id,
        base: aligned(terms, base, alignment),
        size: terms.resize(size, 64),
        alignment,
        born: Some(machine.state.lives),
    };
    machine.run.privates.insert(id, private);
    let fails = if allocation.may_fail {
        let is_short = scenario.function("memory is short", 1, Usual::Value(false.into()), &[]);
        terms.or(is_too_large, terms.and(is_short, scenario.choice(site, 1)))
    } else {
        machine.hazard(terms.and(is_too_large, terms.bool(allocation.throws.is_none())));
        terms.bool(false)
    };
    if allocation.zeroed {
        let place = Place { object: id.term(terms), offset: terms.zero(64), alignment };
        machine.write(Change::Fill {
            place,
            length: private.size,
            byte: Bytes::zero(machine.world.contents.format, 1),
        });
    }
    let object = machine.world.objects.for_type(terms.ite(fails, ObjectId::NULL.term(terms), id.term(terms)), ty);
    Ok(Pointer::untagged(terms, object, terms.zero(ty.bits)))
}

/// Whether an allocation that both sides make throws is an input. One that only `before` makes has been left out,
/// which is to say that it succeeds.
fn throw_if_short(machine: &mut Machine, id: ObjectId, throwing: Throwing, is_too_large: TermId) {
    let (terms, world) = (machine.terms, machine.world);
    if machine.side == Side::Before && world.objects.is_unpaired(id) {
        return;
    }
    let is_short = world.scenario.function("allocation throws", 1, Usual::Value(false.into()), &[id.term(terms)]);
    let throws = terms.or(is_too_large, is_short);
    let may_differ = world.objects.is_unpaired(id) || world.survey.objects_are_renamed;
    machine.doubt(terms.and(throws, terms.bool(may_differ)), ModelDoubt::NewAllocationThrows);
    match throwing {
        Throwing::ToCaller => observe::unwind_through(machine, terms.ones(OCCASION_BITS), throws, false),
        Throwing::Forbidden => machine.fault(Fault::CalleeAttribute(FnAttr::NoUnwind), throws),
    }
}

/// An allocator may do anything if it is given another family, size or pool than the object has. What is right is
/// an input, so `before` says what it is by not being UB, and `after` must pass the same.
pub fn pass_to_allocator(machine: &mut Machine, site: Site, frees: bool, position: u32, pointer: Lane, value: Lane) {
    let (terms, world) = (machine.terms, machine.world);
    let side = machine.side;
    let settled = |term| world.scenario.unknowns.settled(side, term);
    let pointer = Pointer::of(terms, settled(pointer.bits));
    let (object, is_some) = (pointer.object, terms.is_nonzero(addresses::location(machine, pointer)));
    let bits = match machine.graph.nodes[machine.graph.nodes[site.node].operands[1]].ty.element() {
        Some(Scalar::Pointer(_)) => terms.resize(value.bits, terms.width(value.bits) - TAG_BITS),
        _ => value.bits,
    };
    let given = settled(terms.concat([value.poison, terms.ite(value.poison, terms.zero(terms.width(bits)), bits)]));
    let usual = terms.as_const(given).map_or(Usual::Anything, |bits| Usual::Value(bits.clone()));
    let differs_from = |whose: &str| {
        let name = format!("{whose} argument {position}");
        terms.ne(given, world.scenario.function(&name, terms.width(given), usual.clone(), &[object]))
    };
    let differs = match (frees, position, machine.side) {
        (false, ..) => differs_from("allocator's"),
        // `before` need not free it on this path; the family that made it is right too.
        (true, 0, Side::After) => terms.and(differs_from("deallocator's"), differs_from("allocator's")),
        (true, ..) => differs_from("deallocator's"),
    };
    let paired = escapes::privates_among(machine, object, terms.bool(true))
        .into_iter()
        .filter(|&(id, _)| !world.objects.is_unpaired(id));
    let is_shared = terms.and_not(terms.ult(ObjectId::AT_ZERO.term(terms), object), Class::is_private(terms, object));
    let is_local = terms.any(paired.map(|(_, is_it)| is_it));
    let is_wrong = terms.all([terms.or(terms.and(is_shared, is_some), is_local), differs]);
    if machine.side == Side::After && world.survey.objects_are_renamed {
        machine.doubt(terms.and(is_wrong, is_local), ModelDoubt::MovedObjects);
    }
    machine.fault(Fault::AllocatorArgument, is_wrong);
}

/// `pointer`, which must be null or the start of a live heap object, and whether it is not null.
fn owned(machine: &mut Machine, pointer: Lane) -> (Pointer, TermId) {
    let terms = machine.terms;
    let pointer = Pointer::of(terms, machine.defined(pointer));
    addresses::rely_on_object(machine, pointer);
    let is_some = terms.is_nonzero(addresses::address(machine, pointer, AddressUse::Internal));
    let is_owned = terms.all([
        terms.is_zero(pointer.offset),
        machine.world.objects.is_on_heap(pointer.object),
        machine.is_alive(pointer.object),
    ]);
    machine.hazard(terms.and_not(is_some, is_owned));
    (pointer, is_some)
}

pub fn free(machine: &mut Machine, pointer: Lane, is_wanted: Lane) {
    let terms = machine.terms;
    let (pointer, is_some) = owned(machine, pointer);
    let frees = terms.and(is_some, machine.defined(is_wanted));
    attributes::violate(machine, FnAttr::NoFree, terms.and_not(frees, Class::is_new(terms, pointer.object)));
    attributes::use_argument(machine, pointer, Use::Free, frees);
    attributes::touch(machine, pointer, true, frees);
    attributes::use_allocator(machine);
    footprints::note_access(
        machine,
        pointer,
        addresses::size_of(machine, pointer.object, 64),
        true,
        &Aliasing::default(),
        frees,
    )
    .kind = AccessKind::ByCallee;
    machine.set_alive(pointer.object, false, frees);
}

pub fn move_contents(machine: &mut Machine, from: Lane, to: Lane) {
    let terms = machine.terms;
    let (from, _) = owned(machine, from);
    let to = Pointer::of(terms, machine.defined(to));
    let [old, new] = [from, to].map(|pointer| addresses::size_of(machine, pointer.object, 64));
    access::copy_bytes(machine, to, from, terms.ite(terms.ult(old, new), old, new));
}

pub fn lifetime(machine: &mut Machine, pointer: Lane, starts: bool) {
    let terms = machine.terms;
    let Pointer { object, offset, .. } = Pointer::of(terms, machine.settled(pointer.bits));
    let is_marker = terms.and(Class::Stack.has(terms, object), terms.is_zero(offset));
    // On anything but the start of a stack object, older releases took it to fill the object with poison.
    let byte = Bytes::poison(machine.world.contents.format, 1);
    let when = terms.and_not(terms.not(is_marker), pointer.poison);
    if !terms.is_false(when) {
        let length = terms.ite(when, addresses::size_of(machine, object, 64), terms.zero(64));
        machine.write(Change::Fill { place: Place { object, offset: terms.zero(64), alignment: 1 }, length, byte });
    }
    let when = terms.and_not(is_marker, pointer.poison);
    machine.set_alive(object, starts, when);
    if starts {
        machine.write(Change::Renew { object, when });
    }
}

fn stack_pointer_on_entry(machine: &Machine, bits: u32) -> TermId {
    machine.world.scenario.function("stack pointer", bits, Usual::Address, &[])
}

/// An address that says how many objects there are so far.
pub fn stack_mark(machine: &mut Machine, site: Site, ty: PointerType) -> Pointer {
    let terms = machine.terms;
    let may_be_seen = machine.world.survey.objects_are_renamed && leaking(machine.graph).contains(&site.node);
    machine.doubt(terms.bool(may_be_seen), ModelDoubt::StackPointer);
    let address = terms.plus(stack_pointer_on_entry(machine, ty.bits), machine.run.privates.len() as u64);
    Pointer::untagged(terms, ObjectId::NULL.term(terms), address)
}

pub fn restore_stack(machine: &mut Machine, mark: Lane) {
    let terms = machine.terms;
    let mark = Pointer::of(terms, machine.defined(mark)).offset;
    let mark = terms.sub(mark, stack_pointer_on_entry(machine, terms.width(mark)));
    for (ordinal, id) in machine.run.privates.keys().copied().enumerate().collect::<Vec<_>>() {
        if id.class() == Some(Class::Stack) {
            machine.set_alive(id.term(terms), false, terms.ule(mark, terms.number(terms.width(mark), ordinal as u64)));
        }
    }
}
