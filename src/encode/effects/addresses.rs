//! Where the objects of one side lie, and what follows from looking at an address.

use super::{attributes, escapes};
use crate::encode::Side;
use crate::encode::machine::Machine;
use crate::encode::memory::{Class, GUESSED, ObjectId, Pointer, Private, TAG_BITS, aligned, object_from_outside};
use crate::graph::{OBJECT_BITS, PointerType};
use crate::term::TermId;
use crate::verdict::ModelDoubt;

/// Pairs of compared objects are kept apart up to this many objects.
const MAX_COMPARED: usize = 24;

/// How far an address gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AddressUse {
    /// Tested for null or for alignment, or stored as part of its pointer.
    Internal,
    Compared,
    /// Turned into an integer that could be turned back.
    Exposed,
}

/// Takes in the object behind an argument: a copy of this size and alignment, or else one like any shared object.
pub fn adopt(machine: &mut Machine, id: ObjectId, copy: Option<(u64, u64)>) -> TermId {
    let (terms, object) = (machine.terms, id.term(machine.terms));
    let (size, alignment) = copy.map_or_else(
        || (machine.world.objects.shared_size(object), 1),
        |(size, alignment)| (terms.number(64, size), alignment),
    );
    machine.run.privates.insert(
        id,
        Private {
            id,
            base: aligned(terms, machine.world.objects.shared_base(object), alignment),
            size,
            alignment,
            born: None,
        },
    );
    object
}

fn of_private(
    machine: &Machine,
    object: TermId,
    field: impl Fn(&Private) -> TermId,
    shared: impl FnOnce() -> TermId,
) -> TermId {
    let terms = machine.terms;
    if let Some(private) = ObjectId::of(terms, object).and_then(|id| machine.run.privates.get(&id)) {
        return field(private);
    }
    if terms.is_false(Class::is_private(terms, object)) {
        return shared();
    }
    machine
        .run
        .privates
        .values()
        .fold(shared(), |rest, private| terms.ite(private.id.is(terms, object), field(private), rest))
}

/// The size and the alignment of a private object, which may differ between the sides.
pub fn outline_if_private(machine: &Machine, object: TermId) -> TermId {
    let terms = machine.terms;
    let outline = |private: &Private| terms.concat([private.size, terms.number(8, private.alignment.trailing_zeros())]);
    of_private(machine, object, outline, || terms.zero(72))
}

/// No object takes half the address space or more.
pub fn size_of(machine: &Machine, object: TermId, bits: u32) -> TermId {
    let size = of_private(machine, object, |private| private.size, || machine.world.objects.shared_size(object));
    machine.terms.resize(machine.terms.resize(size, bits - 1), bits)
}

pub fn base_of(machine: &mut Machine, object: TermId, bits: u32) -> TermId {
    let terms = machine.terms;
    let base = terms.resize(
        of_private(machine, object, |private| private.base, || machine.world.objects.shared_base(object)),
        bits,
    );
    if machine.placed.insert((object, bits)) {
        let is_real = terms.ult(ObjectId::AT_ZERO.term(terms), object);
        let fits = terms.ule(size_of(machine, object, bits), terms.not(base));
        machine.world.objects.fact(terms.implies(is_real, terms.and(terms.is_nonzero(base), fits)));
    }
    base
}

/// The address, for the model's own purposes.
pub fn location(machine: &mut Machine, pointer: Pointer) -> TermId {
    machine.terms.add(base_of(machine, pointer.object, machine.terms.width(pointer.offset)), pointer.offset)
}

pub fn address(machine: &mut Machine, pointer: Pointer, how: AddressUse) -> TermId {
    let (terms, address) = (machine.terms, location(machine, pointer));
    // The facts about bases imply this, but only through wide arithmetic.
    let size = size_of(machine, pointer.object, terms.width(address));
    let is_within =
        terms.and(terms.ult(ObjectId::AT_ZERO.term(terms), pointer.object), terms.ule(pointer.offset, size));
    machine.world.objects.fact(terms.implies(is_within, terms.is_nonzero(address)));
    if how != AddressUse::Internal {
        keep_apart(machine, pointer.object, terms.width(pointer.offset));
        attributes::inspect_address(machine, pointer, how == AddressUse::Exposed);
    }
    if how == AddressUse::Exposed && machine.world.survey.both_expose {
        escapes::expose(machine, pointer.object, terms.bool(true));
    }
    if how != AddressUse::Internal && machine.side == Side::Before {
        note_chance_meetings(machine, pointer.object, address);
    }
    address
}

/// That a pointer outside its own object happens to point at a new one is `before`'s to avoid.
fn note_chance_meetings(machine: &mut Machine, object: TermId, address: TermId) {
    let terms = machine.terms;
    let alike =
        machine.addresses.iter().take(MAX_COMPARED).filter(|&&(_, other)| terms.width(other) == terms.width(address));
    let meets = terms.any(alike.map(|&(other_object, other)| {
        terms.and(terms.xor(Class::is_new(terms, object), Class::is_new(terms, other_object)), terms.eq(address, other))
    }));
    if machine.world.scenario.fixed.is_none() {
        machine.doubt(meets, ModelDoubt::LocalPlacement);
    }
    machine.addresses.push((object, address));
}

/// Notes that `object` overlaps none of the live objects whose addresses were compared before.
fn keep_apart(machine: &mut Machine, object: TermId, bits: u32) {
    let terms = machine.terms;
    if ObjectId::of(terms, object) == Some(ObjectId::NULL)
        || machine.compared.contains(&(machine.reached, object, bits))
    {
        return;
    }
    if machine.compared.len() == MAX_COMPARED {
        return machine.doubt(terms.bool(true), ModelDoubt::ManyComparedObjects);
    }
    let extent = |machine: &mut Machine, object| {
        let (base, size) = (base_of(machine, object, bits), size_of(machine, object, bits));
        (base, terms.add(base, size), machine.is_alive(object))
    };
    let (start, end, exists) = extent(machine, object);
    for (reached, other, _) in machine.compared.clone().into_iter().filter(|&(.., width)| width == bits) {
        let (other_start, other_end, other_exists) = extent(machine, other);
        let births = [object, other]
            .map(|object| ObjectId::of(terms, object).and_then(|id| machine.run.privates.get(&id)?.born));
        let together_since_birth = births[0]
            .zip(births[1])
            .map(|(a, b)| terms.all([object, other].map(|object| machine.world.lives.is_alive(a.max(b), object))));
        let coexist = terms.any([terms.and(exists, other_exists)].into_iter().chain(together_since_birth));
        let meet = terms.all([
            machine.reached,
            reached,
            terms.ne(object, other),
            terms.ult(start, other_end),
            terms.ult(other_start, end),
            terms.ne(start, end),
            terms.ne(other_start, other_end),
        ]);
        let overlap = terms.and(coexist, meet);
        let is_reused = terms.xor(Class::is_private(terms, object), Class::is_private(terms, other));
        machine.doubt(terms.and(meet, is_reused), ModelDoubt::ReusedAddress);
        let [first, second] =
            [object, other].map(|object| machine.world.objects.global(object).filter(|global| global.is_constant));
        let may_merge = first.zip(second).is_some_and(|(a, b)| a.may_merge || b.may_merge);
        let may_be_one =
            terms.any([Class::Noalias.has(terms, object), Class::Noalias.has(terms, other), terms.bool(may_merge)]);
        machine.world.objects.fact(terms.implies(overlap, may_be_one));
        machine.doubt(terms.and(overlap, may_be_one), ModelDoubt::MergedObjects);
    }
    machine.compared.push((machine.reached, object, bits));
    // An object that only `before` has can be put where no argument points, which is how LLVM folds such tests.
    if machine.side == Side::Before
        && machine.world.scenario.fixed.is_none()
        && ObjectId::of(terms, object).is_some_and(|id| machine.world.objects.is_unpaired(id))
    {
        for argument in
            machine.pointer_arguments.clone().into_iter().filter(|argument| terms.width(argument.offset) == bits)
        {
            let address = location(machine, argument);
            machine.world.objects.fact(terms.or(terms.ult(address, start), terms.ult(end, address)));
        }
    }
}

/// Some pointer with this address. Which object it may access is one fixed guess for each address.
pub fn pointer_at(machine: &mut Machine, address: TermId, ty: PointerType) -> Pointer {
    let terms = machine.terms;
    let owner = machine.world.scenario.function(
        "owner",
        OBJECT_BITS,
        machine.world.objects.usual_object(),
        &[terms.resize(address, 64)],
    );
    let (is_null, known) = (terms.is_zero(address), machine.state.escapes.known(terms));
    let object = terms.ite(is_null, ObjectId::NULL.term(terms), object_from_outside(terms, owner, &known));
    let object = machine.world.objects.for_type(object, ty);
    let tag = terms.ite(is_null, terms.zero(TAG_BITS), terms.number(TAG_BITS, GUESSED));
    Pointer { tag, object, offset: terms.sub(address, base_of(machine, object, ty.bits)) }
}

/// For anything that depends on which object `pointer` is in.
pub fn rely_on_object(machine: &mut Machine, pointer: Pointer) {
    machine.doubt(pointer.is_guessed(machine.terms), ModelDoubt::GuessedProvenance);
}

/// Whether the `length` bytes from `pointer` on are within its object.
pub fn is_inside(machine: &mut Machine, pointer: Pointer, length: TermId) -> TermId {
    let (terms, bits) = (machine.terms, machine.terms.width(pointer.offset));
    rely_on_object(machine, pointer);
    let least = machine.world.objects.global(pointer.object).and_then(|global| global.size);
    let [start, count] = [pointer.offset, length].map(|term| terms.as_const(term).and_then(|bits| bits.to_u64()));
    if start
        .zip(count)
        .and_then(|(start, count)| start.checked_add(count))
        .zip(least)
        .is_some_and(|(end, least)| end <= least)
    {
        return terms.bool(true);
    }
    let size = size_of(machine, pointer.object, bits);
    let is_modest = terms.is_zero(terms.above(terms.resize(length, terms.width(length).max(bits)), bits - 1));
    terms.all([
        is_modest,
        terms.ule(pointer.offset, size),
        terms.ule(terms.add(pointer.offset, terms.resize(length, bits)), size),
    ])
}
