//! Holds a function to what its own attributes promise.

use crate::encode::Side;
use crate::encode::machine::Machine;
use crate::encode::memory::{Class, ObjectId, Pointer};
use crate::encode::run::Fault;
use crate::graph::{FnAttr, Type, Use};
use crate::term::TermId;
use crate::verdict::ModelDoubt;
use enumset::EnumSet;

/// The function does what `attribute` rules out if `condition` holds.
pub fn violate(machine: &mut Machine, attribute: FnAttr, condition: TermId) {
    let promised = machine.graph.attributes.function;
    let write = match attribute {
        FnAttr::NoArgRead => Some(FnAttr::NoArgWrite),
        FnAttr::NoOtherRead => Some(FnAttr::NoOtherWrite),
        _ => None,
    };
    match write {
        _ if !promised.contains(attribute) => {}
        // It may read back what it wrote, and gets poison otherwise.
        Some(write) if !promised.contains(write) => suspect_if_new(
            machine,
            machine.world.graphs[0].attributes.has(attribute),
            condition,
            ModelDoubt::WriteOnlyReads,
        ),
        _ => machine.fault(Fault::Attribute(attribute), condition),
    }
}

/// An allocator writes inaccessible memory.
pub fn use_allocator(machine: &mut Machine) {
    let added = machine.graph.attributes.function - machine.world.graphs[0].attributes.function;
    let is_broken = added.contains(FnAttr::NoInaccessibleWrite);
    machine.suspect(machine.terms.bool(is_broken), ModelDoubt::AllocatorBreaksPromise);
}

/// For what may break a promise. If `before` makes the same promise, `after` keeps it by behaving alike.
fn suspect_if_new(machine: &mut Machine, is_in_before: bool, condition: TermId, reason: ModelDoubt) {
    if machine.side == Side::Before || !is_in_before {
        machine.suspect(condition, reason);
    }
}

/// The function reads or writes through `pointer` if `when` holds.
pub fn touch(machine: &mut Machine, pointer: Pointer, is_write: bool, when: TermId) {
    let terms = machine.terms;
    use_argument(machine, pointer, if is_write { Use::Write } else { Use::Read }, when);
    let attributes =
        if is_write { [FnAttr::NoArgWrite, FnAttr::NoOtherWrite] } else { [FnAttr::NoArgRead, FnAttr::NoOtherRead] };
    if attributes.iter().any(|&attribute| machine.graph.attributes.has(attribute)) {
        let counts = terms.and_not(
            when,
            terms.or(Class::is_new(terms, pointer.object), machine.world.objects.is_constant(pointer.object)),
        );
        let (is_guessed, is_other) = (pointer.is_guessed(terms), terms.is_zero(pointer.tag));
        let could_be_either = terms.and(is_guessed, terms.bool(machine.side == Side::After));
        let is_inside = is_from_inside_argument(machine, pointer);
        let is_argument = terms.not(terms.any([is_other, is_guessed, is_inside]));
        let is_near_argument =
            terms.any(machine.pointer_arguments.iter().map(|argument| terms.eq(argument.object, pointer.object)));
        let is_unclear = terms.all([is_other, machine.has_lost_argument, is_near_argument]);
        machine.doubt(terms.and(counts, is_unclear), ModelDoubt::LostArgument);
        let is_promised_before = machine.world.graphs[0].attributes.has(attributes[1]);
        let is_other = terms.and_not(is_other, terms.and(is_unclear, terms.bool(is_promised_before)));
        for (attribute, applies) in attributes.into_iter().zip([is_argument, is_other]) {
            violate(machine, attribute, terms.and(counts, terms.or(applies, could_be_either)));
            if machine.graph.attributes.has(attribute) {
                let is_in_before = machine.world.graphs[0].attributes.has(attribute);
                suspect_if_new(machine, is_in_before, terms.and(counts, is_inside), ModelDoubt::PointerInsideArgument);
            }
        }
    }
}

/// Whether it is derived from a field or a lane of an argument.
fn is_from_inside_argument(machine: &Machine, pointer: Pointer) -> TermId {
    let types = machine.graph.inputs.iter().map(|&input| &machine.graph.nodes[input].ty).enumerate();
    let composite = types.filter(|(_, ty)| ty.has_pointers() && !matches!(ty, Type::Scalar(_)));
    machine.terms.any(composite.map(|(index, _)| pointer.is_from_argument(machine.terms, index)))
}

pub fn is_derived_from(machine: &Machine, pointer: Pointer, argument: usize) -> TermId {
    match machine.world.graphs[0].pointees.get(argument) {
        Some(pointee) if pointee.noalias && pointee.byval.is_none() => {
            ObjectId::private(Class::Noalias, argument).is(machine.terms, pointer.object)
        }
        _ => pointer.is_from_argument(machine.terms, argument),
    }
}

/// For each argument that promises against one of `uses`: whether `pointer` is derived from it and `when` holds, and
/// whether `before` makes the same promises.
fn promising(machine: &Machine, pointer: Pointer, uses: EnumSet<Use>, when: TermId) -> Vec<(TermId, bool)> {
    let promised =
        machine.graph.attributes.forbidden_uses.iter().enumerate().filter(|(_, promised)| !promised.is_disjoint(uses));
    let is_in_before = |index, promised: &EnumSet<Use>| {
        machine.world.graphs[0].attributes.forbidden_for(index).is_superset(*promised & uses)
    };
    promised
        .map(|(index, promised)| {
            (machine.terms.and(when, pointer.is_from_argument(machine.terms, index)), is_in_before(index, promised))
        })
        .collect()
}

pub fn use_argument(machine: &mut Machine, pointer: Pointer, usage: Use, when: TermId) {
    let forbids_writing = |machine: &Machine| {
        machine.terms.any(promising(machine, pointer, Use::Write.into(), when).into_iter().map(|(applies, _)| applies))
    };
    for (applies, is_in_before) in promising(machine, pointer, usage.into(), when) {
        match usage {
            Use::Read => {
                let is_forbidden = forbids_writing(machine);
                machine.fault(Fault::Use(usage), machine.terms.and(applies, is_forbidden));
                suspect_if_new(
                    machine,
                    is_in_before,
                    machine.terms.and_not(applies, is_forbidden),
                    ModelDoubt::WriteOnlyReads,
                );
            }
            Use::Reveal if machine.side == Side::After && is_in_before => {}
            // Passes replace a pointer by an equal one, whatever was promised of either.
            Use::Capture | Use::Return if machine.side == Side::After && is_in_before => {
                machine.suspect(applies, ModelDoubt::EqualPointerCaptured);
            }
            _ => machine.fault(Fault::Use(usage), applies),
        }
    }
    if usage == Use::Return {
        risk_partial_promise(machine, pointer, Use::CaptureToWrite.into(), when);
    }
    if usage == Use::Capture {
        lose_track_of(machine, pointer, when);
    }
}

/// The function may put `pointer` to these partial uses. Whether it does is not modelled, so `after` must not where it
/// newly rules one out.
pub fn risk_partial_promise(machine: &mut Machine, pointer: Pointer, uses: EnumSet<Use>, when: TermId) {
    let [before, own] = [&machine.world.graphs[0], machine.graph].map(|graph| &graph.attributes);
    for (index, &promised) in own.forbidden_uses.iter().enumerate() {
        let is_in_before = Use::closure(before.forbidden_for(index)).is_superset(promised & uses);
        if !promised.is_disjoint(uses) {
            let applies = machine.terms.and(when, pointer.is_from_argument(machine.terms, index));
            suspect_if_new(machine, is_in_before, applies, ModelDoubt::PartialCapture);
        }
    }
}

/// The function looks at the address of `pointer`, which breaks a promise only if that shows outside.
pub fn inspect_address(machine: &mut Machine, pointer: Pointer, is_exposed: bool) {
    let uses = if is_exposed { Use::Reveal | Use::Capture } else { Use::Reveal.into() };
    let partial = if is_exposed { Use::RevealFully | Use::CaptureToWrite } else { Use::RevealFully.into() };
    if is_exposed && machine.world.survey.lets_out_addresses || machine.side == Side::After {
        for (applies, is_in_before) in promising(machine, pointer, uses, machine.terms.bool(true)) {
            suspect_if_new(machine, is_in_before, applies, ModelDoubt::UncapturedAddressUsed);
        }
        risk_partial_promise(machine, pointer, partial, machine.terms.bool(true));
    }
    if is_exposed {
        lose_track_of(machine, pointer, machine.terms.bool(true));
    }
}

/// The function stores `pointer`; `is_seen` if the caller can then find it.
pub fn publish(machine: &mut Machine, pointer: Pointer, when: TermId, is_seen: TermId) {
    let terms = machine.terms;
    for (applies, is_in_before) in promising(machine, pointer, Use::Capture | Use::Reveal, when) {
        let reason = ModelDoubt::UncapturedArgumentStored;
        match machine.side {
            Side::Before => machine.doubt(terms.and(applies, is_seen), reason),
            Side::After if is_in_before => machine.fault(Fault::Use(Use::Capture), terms.and(applies, is_seen)),
            Side::After => {
                machine.fault(Fault::Use(Use::Capture), applies);
                machine.doubt(terms.and_not(applies, is_seen), reason);
            }
        }
    }
    risk_partial_promise(machine, pointer, Use::RevealFully | Use::CaptureToWrite, when);
    lose_track_of(machine, pointer, when);
}

/// A pointer that comes back from outside has no tag, so new promises about its uses cannot be checked.
fn lose_track_of(machine: &mut Machine, pointer: Pointer, when: TermId) {
    let is_lost = machine.terms.all([machine.reached, when, machine.terms.is_nonzero(pointer.tag)]);
    // Only a promise about accesses asks, and at a cut the sides would have to be shown to agree on it.
    if !machine.graph.attributes.function.is_disjoint(FnAttr::NoArgRead | FnAttr::NoOtherRead | FnAttr::NO_WRITES) {
        machine.has_lost_argument = machine.terms.or(machine.has_lost_argument, is_lost);
    }
    let [before, after] = machine
        .world
        .graphs
        .each_ref()
        .map(|graph| graph.attributes.function & (FnAttr::NoArgRead | FnAttr::NoArgWrite));
    if machine.side == Side::Before {
        return;
    }
    let by_argument = promising(machine, pointer, Use::Read | Use::Write | Use::Free, when)
        .into_iter()
        .filter(|&(_, is_in_before)| !is_in_before);
    let own = machine.graph.attributes.function;
    let is_stricter = |argument, other| (after - before).contains(argument) && !own.contains(other);
    let is_new =
        is_stricter(FnAttr::NoArgRead, FnAttr::NoOtherRead) || is_stricter(FnAttr::NoArgWrite, FnAttr::NoOtherWrite);
    let by_function = machine.terms.all([machine.terms.bool(is_new), when, machine.terms.is_nonzero(pointer.tag)]);
    let applies = machine.terms.any(by_argument.map(|(applies, _)| applies).chain([by_function]));
    machine.suspect(applies, ModelDoubt::PromiseOnEscapingArgument);
}
