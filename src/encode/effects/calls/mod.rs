//! Calls. What a callee does is an input, the same for both sides on the same *occasion*.
//!
//! A call that may write is an event, and its occasion is its number. One that only reads has an occasion that is a
//! function of its arguments and of the memory that it can read, so it may be moved, repeated or dropped.

mod effects;
mod pure;
mod scan;

use super::addresses::AddressUse;
use super::{addresses, escapes, footprints, observe, values};
use crate::encode::machine::Machine;
use crate::encode::memory::{AccessKind, Change, Class, LifeChange, ObjectId, Pointer, Region};
use crate::encode::run::{AtomicEvent, Fault, Label, QuietCall};
use crate::encode::unknowns::Site;
use crate::encode::{Lane, Side, Value};
use crate::graph::{Aliasing, Call, Callee, FnAttr, Knowledge, OBJECT_BITS, Scalar, Type, Use};
use crate::term::{TermId, Usual};
use crate::verdict::ModelDoubt;
use effects::CalleeEffects;

pub fn call(machine: &mut Machine, site: Site, call: &Call, operands: &[Value]) -> Value {
    let (terms, world, node) = (machine.terms, machine.world, &machine.graph.nodes[site.node]);
    let first = usize::from(call.callee == Callee::Pointer);
    let types = node.operands[first..].iter().map(|&operand| &machine.graph.nodes[operand].ty);
    let arguments: Vec<(&Type, &Value)> = types.zip(&operands[first..]).collect();
    if let Some(scan) = call
        .scan
        .filter(|_| world.survey.library_calls_differ || world.scenario.looks_closer || world.scenario.fixed.is_some())
    {
        return Value::from_slice(&[scan::scan(machine, site, (scan, &call.aliasing), &operands[first..], &node.ty)]);
    }
    note_knowledge(machine, call, &node.ty, &arguments);
    let name = machine.graph.callee_name(site.node);
    let callee = (first == 1).then(|| callee_address(machine, operands[0][0], name.is_some(), &node.ty, &arguments));
    let known = name.map(|name| &world.survey.callees[name]);
    let common = known.map_or(call.at_site.function, |known| known.common);
    let label = Label::Call {
        name: name.map(Into::into),
        address: callee,
        signature: call.signature.clone(),
        unchecked: call.unchecked.clone(),
    };
    let own = call.attributes();
    let writes_nothing = common.is_superset(FnAttr::NO_WRITES);
    let is_function = !writes_nothing
        && world.scenario.looks_closer
        && own.is_superset(FnAttr::NoInaccessibleWrite | FnAttr::NoOtherWrite);
    let is_event = !writes_nothing && !is_function;
    let occasion = match (is_event, is_function) {
        (true, _) => machine.state.events,
        // What it leaves of its arguments' memory depends on what was there.
        (_, true) => pure::pure_occasion(machine, site, call, &label, own - FnAttr::NoArgRead, &arguments),
        _ => pure::pure_occasion(machine, site, call, &label, common, &arguments),
    };
    let effects = effects::of(machine, call, known.map(|known| &known.trusted), occasion, &arguments);
    if matches!(call.knowledge, Knowledge::Library(_)) {
        let misuses = effects.pointers.iter().flat_map(|(_, uses)| [uses[&Use::Write], uses[&Use::Capture]]);
        machine.doubt(terms.any(misuses), ModelDoubt::LibraryArgument);
    }
    note_callee_accesses(machine, &call.aliasing, &effects);
    if is_event {
        if own.contains(FnAttr::NoInaccessibleRead)
            || own.is_superset(FnAttr::NoInaccessibleWrite | FnAttr::NoOtherWrite)
        {
            let (when, can_drop) = (machine.is_executing(), own.contains(FnAttr::WillReturn));
            machine.run.quiet_calls.push(QuietCall { when, occasion, can_drop });
        }
        event(machine, label, &effects, call.is_caught, &arguments);
        machine.state.barriers = terms.plus(machine.state.barriers, u8::from(FnAttr::allow_barrier(common)));
    } else {
        machine.fault(Fault::CalleeAttribute(FnAttr::Speculatable), effects.has_ub);
        let stuck = observe::observe_ending(machine, Label::NeverReturns, effects.never_returns, &Type::void(), &[]);
        machine.run.observations.extend(stuck);
        if is_function {
            write_through_arguments(machine, &effects);
        }
    }
    machine.stop_if(effects.never_returns);
    if call.is_caught {
        machine.state.caught = (effects.occasion, effects.unwinds);
    } else {
        observe::unwind_through(machine, effects.occasion, effects.unwinds, is_event);
    }
    if node.ty.lanes().iter().any(|lane| matches!(lane, Scalar::Int(_) | Scalar::Float(_))) {
        // A pointer that comes back as a number can be made a pointer again by anyone.
        // A call that writes nothing may be dropped, so that is not certain of it.
        let let_out = if is_event { escapes::capture } else { escapes::expose };
        effects.by_argument(Use::Return).for_each(|(returns, object)| let_out(machine, object, returns));
    }
    let mut reachable = machine.state.escapes.known(terms);
    for &(pointer, ref uses) in &effects.pointers {
        reachable.extend(escapes::privates_among(machine, pointer.object, uses[&Use::Return]));
    }
    let mut result = values::value_from_outside(machine, "result", occasion, &node.ty, &reachable);
    for (_, lane) in node.ty.lanes().into_iter().zip(&mut result).filter(|(ty, _)| matches!(ty, Scalar::Pointer(_))) {
        let mut pointer = Pointer::of(terms, lane.bits);
        for (argument, uses) in &effects.pointers {
            let is_derived = terms.and(uses[&Use::Return], terms.eq(argument.object, pointer.object));
            pointer.tag = terms.ite(is_derived, argument.tag, pointer.tag);
        }
        lane.bits = pointer.bits(terms);
    }
    values::with_undef_bits(machine, site, "result", &[occasion], &mut result);
    result
}

/// The claims of a call are about every access of its callee. One arbitrary read and one arbitrary write stand for
/// them all, since a claim is broken by two accesses. They are the same on both sides.
fn note_callee_accesses(machine: &mut Machine, aliasing: &Aliasing, effects: &CalleeEffects) {
    if *aliasing == Aliasing::default() {
        return;
    }
    let (terms, world) = (machine.terms, machine.world);
    for (name, reach, usage) in [("read", &effects.reads, Use::Read), ("write", &effects.writes, Use::Write)] {
        let part = |part, width, usual| {
            world.scenario.function(&format!("callee's {name} {part}"), width, usual, &[effects.occasion])
        };
        let is_reached = terms.or(reach.stack, reach.heap);
        let known = machine.state.escapes.known(terms).into_iter();
        let known = known.map(|(id, is_known)| (terms.and(is_reached, is_known), id.term(terms)));
        let region = Region::new(terms, reach.shared, known.chain(effects.by_argument(usage)));
        let object = part("object", OBJECT_BITS, world.objects.usual_object());
        let pointer = Pointer::untagged(terms, object, part("offset", 64, Usual::Offset));
        let (length, when) = (terms.number(64, 1), region.contains(terms, object));
        footprints::note_access(machine, pointer, length, usage == Use::Write, aliasing, when).kind =
            AccessKind::ByCallee;
    }
}

fn note_knowledge(machine: &mut Machine, call: &Call, result: &Type, arguments: &[(&Type, &Value)]) {
    let always = machine.terms.bool(true);
    match &call.knowledge {
        Knowledge::Unmodelled(reason) => machine.doubt(always, reason.clone()),
        Knowledge::Library(_) if call.scan.is_some() || machine.world.survey.library_calls_differ => {
            machine.doubt(always, ModelDoubt::LibraryKnowledge);
        }
        Knowledge::Atomic(atomic) => {
            let place =
                arguments.first().map(|(_, pointer)| Pointer::of(machine.terms, machine.settled(pointer[0].bits)));
            if let Some(place) = place {
                let size = arguments.get(1).map_or(result, |it| it.0).stored_size().unwrap_or(16);
                let is_invalid = machine.terms.or(arguments[0].1[0].poison, is_inaccessible(machine, place, size));
                machine.doubt(is_invalid, ModelDoubt::Atomics);
            }
            let (when, events, accesses) = (machine.is_executing(), machine.state.events, machine.run.accesses.len());
            machine.run.atomics.push(AtomicEvent {
                atomic: atomic.clone(),
                signature: call.signature.clone(),
                when,
                events,
                accesses,
                place,
            });
        }
        Knowledge::VolatileBlock if machine.side == Side::Before => {
            let is_empty = arguments.last().map_or(always, |(_, length)| machine.terms.is_zero(length[0].bits));
            let may_be_split = machine.terms.bool(machine.world.survey.volatile_blocks_may_be_split);
            machine.doubt(machine.terms.or(is_empty, may_be_split), ModelDoubt::VolatileBlock);
        }
        Knowledge::Library(_) | Knowledge::VolatileBlock | Knowledge::None => {}
    }
    if let Some(promise) = call.unchecked.first() {
        machine.doubt(always, ModelDoubt::UncheckedPromise(promise.clone()));
    }
}

/// The event that stands for an atomic access has no UB of its own, but the access has.
fn is_inaccessible(machine: &mut Machine, place: Pointer, size: u64) -> TermId {
    let (terms, address) = (machine.terms, addresses::location(machine, place));
    let misalignment = terms.and(address, terms.number(terms.width(address), size.next_power_of_two() - 1));
    terms.not(terms.all([
        terms.ult(ObjectId::AT_ZERO.term(terms), place.object),
        addresses::is_inside(machine, place, terms.number(64, size)),
        machine.is_alive(place.object),
        machine.world.objects.is_writable(place.object),
        terms.is_zero(misalignment),
    ]))
}

fn callee_address(
    machine: &mut Machine,
    callee: Lane,
    is_direct: bool,
    result: &Type,
    arguments: &[(&Type, &Value)],
) -> TermId {
    let terms = machine.terms;
    let pointer = Pointer::of(terms, machine.defined(callee));
    let address = addresses::address(machine, pointer, AddressUse::Internal);
    if !is_direct {
        machine.hazard(terms.and(ObjectId::NULL.is(terms, pointer.object), terms.is_zero(pointer.offset)));
        let types: Vec<_> = [result].into_iter().chain(arguments.iter().map(|&(ty, _)| ty)).cloned().collect();
        let says_more = |id: &ObjectId| {
            machine
                .world
                .objects
                .global(id.term(terms))
                .is_none_or(|global| global.bare_signature.as_ref() != Some(&types))
        };
        let globals: Vec<_> = machine.world.objects.global_ids().filter(says_more).collect();
        let is_named = globals
            .into_iter()
            .map(|id| terms.eq(address, addresses::base_of(machine, id.term(terms), terms.width(address))));
        let is_named = terms.any(is_named.collect::<Vec<_>>());
        machine.doubt(is_named, ModelDoubt::IndirectCallee);
    }
    address
}

fn event(machine: &mut Machine, label: Label, effects: &CalleeEffects, is_caught: bool, arguments: &[(&Type, &Value)]) {
    let terms = machine.terms;
    let by_argument = |usage| effects.by_argument(usage);
    escapes::follow_pointers(machine, &Region::new(terms, terms.bool(false), by_argument(Use::Read)));
    let [mut read, written] = [(&effects.reads, Use::Read), (&effects.writes, Use::Write)].map(|(reach, usage)| {
        let privates = known_privates(machine, reach);
        Region::new(terms, reach.shared, privates.into_iter().chain(by_argument(usage)))
    });
    if !is_caught && !machine.world.survey.catches {
        // The caller sees memory if this unwinds, and no separate observation is made of that.
        read = read.union(terms, &observe::callers_view(machine, effects.unwinds));
    }
    let observation =
        observe::observe(machine, label, terms.bool(true), arguments, read.clone(), read.union(terms, &written));
    machine.run.observations.extend(observation);
    by_argument(Use::Capture).for_each(|(captures, object)| escapes::capture(machine, object, captures));
    overwrite(machine, effects.occasion, written, true);
    let heap = machine
        .state
        .escapes
        .known(terms)
        .into_iter()
        .map(|(id, is_known)| (terms.and(effects.frees, is_known), id.term(terms)));
    let freed =
        by_argument(Use::Free).chain(heap).filter(|&(_, object)| !terms.is_true(Class::is_on_stack(terms, object)));
    free_in(machine, effects.occasion, Region::new(terms, effects.frees, freed));
    machine.state.events = terms.plus(machine.state.events, 1);
    machine.state.event_range = (machine.state.event_range.0 + 1, machine.state.event_range.1 + 1);
    machine.state.hidden = terms.ite(effects.writes_hidden, machine.state.events, machine.state.hidden);
}

/// The effects of a call that is taken as a function. Only proofs go through it.
fn write_through_arguments(machine: &mut Machine, effects: &CalleeEffects) {
    let terms = machine.terms;
    let region = |usage| Region::new(terms, terms.bool(false), effects.by_argument(usage));
    escapes::follow_pointers(machine, &region(Use::Read));
    effects.by_argument(Use::Capture).for_each(|(captures, object)| escapes::capture(machine, object, captures));
    overwrite(machine, effects.occasion, region(Use::Write), false);
    for (frees, object) in effects.by_argument(Use::Free) {
        machine.set_alive(object, false, terms.and(frees, machine.world.objects.is_on_heap(object)));
    }
    machine.doubt(terms.bool(true), ModelDoubt::QuietCalls);
}

/// The private objects that a callee gets at other than through its arguments.
fn known_privates(machine: &mut Machine, reach: &effects::Reach) -> Vec<(TermId, TermId)> {
    let terms = machine.terms;
    let known = machine.state.escapes.known(terms).into_iter().map(|(id, is_known)| {
        let is_reached = if matches!(id.class(), Some(Class::Stack | Class::Byval)) { reach.stack } else { reach.heap };
        machine.doubt(terms.and(is_reached, machine.state.escapes.is_presumed(terms, id)), ModelDoubt::PresumedEscape);
        (terms.and(is_reached, is_known), id.term(terms))
    });
    known.collect()
}

fn overwrite(machine: &mut Machine, occasion: TermId, region: Region, is_event: bool) {
    if !region.is_empty(machine.terms) {
        let known = machine.state.escapes.known(machine.terms).into();
        machine.write(Change::Call { occasion, region: region.into(), known, is_event });
    }
}

fn free_in(machine: &mut Machine, occasion: TermId, region: Region) {
    if !region.is_empty(machine.terms) {
        machine.state.lives = machine
            .world
            .lives
            .history
            .change(machine.state.lives, LifeChange::Call { occasion, region: region.into() });
    }
}
