//! What a callee does on one occasion, as conditions. Breaking an attribute of the call is UB, and what the callee does
//! counts against the attributes of the function that calls it.

use crate::encode::effects::{attributes, escapes};
use crate::encode::machine::Machine;
use crate::encode::memory::{Class, Pointer};
use crate::encode::run::Fault;
use crate::encode::{InputName, Side, Value};
use crate::graph::{Attributes, Call, FnAttr, Scalar, Type, Use};
use crate::term::{TermId, Usual};
use crate::verdict::ModelDoubt;
use rustc_hash::FxHashMap;

pub struct CalleeEffects {
    /// Free of undef, since control depends on it.
    pub occasion: TermId,
    pub reads: Reach,
    pub writes: Reach,
    pub writes_hidden: TermId,
    /// Other than through its arguments. It counts as writing the object, or the state of the allocator.
    pub frees: TermId,
    pub unwinds: TermId,
    pub never_returns: TermId,
    pub has_ub: TermId,
    /// Each pointer among the arguments, with whether it is put to each use.
    pub pointers: Vec<(Pointer, FxHashMap<Use, TermId>)>,
}

impl CalleeEffects {
    /// The object of each pointer among the arguments, with whether it is put to this use.
    pub fn by_argument(&self, usage: Use) -> impl Iterator<Item = (TermId, TermId)> {
        self.pointers.iter().map(move |(pointer, uses)| (uses[&usage], pointer.object))
    }
}

/// Whether a callee gets at each kind of object other than through its arguments.
pub struct Reach {
    pub shared: TermId,
    pub stack: TermId,
    pub heap: TermId,
}

/// What is ruled out: for certain if it is `trusted`, and on pain of UB if it is only `promised`.
#[derive(Clone)]
struct CallAttributes {
    occasion: TermId,
    trusted: Attributes,
    promised: Attributes,
}

pub fn of(
    machine: &mut Machine,
    call: &Call,
    trusted: Option<&Attributes>,
    occasion: TermId,
    arguments: &[(&Type, &Value)],
) -> CalleeEffects {
    let terms = machine.terms;
    let (as_read, occasion) = (occasion, machine.settled(occasion));
    let attrs = CallAttributes {
        occasion,
        trusted: trusted.cloned().unwrap_or_default(),
        promised: call.declared.union(&call.at_site),
    };
    let [_, _, writes_hidden, frees, never_returns] =
        [FnAttr::NoSync, FnAttr::NoInaccessibleRead, FnAttr::NoInaccessibleWrite, FnAttr::NoFree, FnAttr::WillReturn]
            .map(|attribute| violates(machine, &attrs, attribute));
    violates(machine, &attrs, FnAttr::NoRecurse);
    let [reads, writes] =
        [FnAttr::NoOtherRead, FnAttr::NoOtherWrite].map(|attribute| reach(machine, &attrs, attribute));
    // LLVM's alias analysis says that it may not, and its LangRef does not say.
    let frees_unwritten = terms.all([frees, writes_hidden, terms.not(writes.shared)]);
    machine.doubt(frees_unwritten, ModelDoubt::FreeWithoutWrite);
    let mut effects = CalleeEffects {
        occasion,
        frees: terms.and(frees, terms.or(writes.shared, writes_hidden)),
        reads,
        writes,
        writes_hidden,
        unwinds: unwinds(machine, &attrs, never_returns),
        never_returns,
        // It is UB if it is so for any reading of an argument that is undef.
        has_ub: flag(machine, &CallAttributes { occasion: as_read, ..attrs.clone() }, FnAttr::Speculatable, ""),
        pointers: Vec::new(),
    };
    for (index, (ty, value)) in arguments.iter().enumerate() {
        for (_, lane) in
            ty.lanes().into_iter().zip(value.iter()).filter(|(scalar, _)| matches!(scalar, Scalar::Pointer(_)))
        {
            let [bits, poison] = [lane.bits, lane.poison].map(|term| machine.settled(term));
            let pointer = Pointer::of(terms, bits);
            let pointer = Pointer { object: machine.pinned(pointer.object), ..pointer };
            effects.pointers.push((pointer, uses(machine, &attrs, index, pointer, terms.not(poison))));
        }
    }
    let added_noalias = machine
        .graph
        .pointees
        .iter()
        .zip(&machine.world.graphs[0].pointees)
        .any(|(own, old)| own.noalias && !old.noalias);
    if machine.side == Side::After && added_noalias {
        let through_arguments = effects.pointers.iter().flat_map(|(_, uses)| [uses[&Use::Read], uses[&Use::Write]]);
        machine.suspect(
            terms.any(through_arguments.chain([effects.reads.shared, effects.writes.shared])),
            ModelDoubt::AddedNoalias,
        );
    }
    effects
}

fn outcome(
    machine: &mut Machine,
    occasion: TermId,
    name: InputName,
    is_usual: bool,
    is_trusted: bool,
    violation: Option<Fault>,
) -> TermId {
    if is_trusted {
        return machine.terms.bool(false);
    }
    let usual = if is_usual && violation.is_none() { Usual::Anything } else { Usual::Value(false.into()) };
    let happens = machine.world.scenario.function(name, 1, usual, &[occasion]);
    if let Some(fault) = violation {
        machine.fault(fault, happens);
        return machine.terms.bool(false);
    }
    happens
}

/// Whether the callee does what `attribute` rules out. `by` tells apart several ways to do that.
fn flag(machine: &mut Machine, attrs: &CallAttributes, attribute: FnAttr, by: &'static str) -> TermId {
    let is_usual = (FnAttr::NO_READS | FnAttr::NO_WRITES).contains(attribute);
    outcome(
        machine,
        attrs.occasion,
        InputName::Violates(attribute, by),
        is_usual,
        attrs.trusted.has(attribute),
        attrs.promised.has(attribute).then_some(Fault::CalleeAttribute(attribute)),
    )
}

/// A callee that never comes back does not unwind either, so it breaks no promise about that.
fn unwinds(machine: &mut Machine, attrs: &CallAttributes, never_returns: TermId) -> TermId {
    let would = outcome(
        machine,
        attrs.occasion,
        InputName::Violates(FnAttr::NoUnwind, ""),
        false,
        attrs.trusted.has(FnAttr::NoUnwind),
        None,
    );
    let unwinds = machine.terms.and_not(would, never_returns);
    if attrs.promised.has(FnAttr::NoUnwind) {
        machine.fault(Fault::CalleeAttribute(FnAttr::NoUnwind), unwinds);
        return machine.terms.bool(false);
    }
    unwinds
}

fn violates(machine: &mut Machine, attrs: &CallAttributes, attribute: FnAttr) -> TermId {
    let happens = flag(machine, attrs, attribute, "");
    attributes::violate(machine, attribute, happens);
    happens
}

fn reach(machine: &mut Machine, attrs: &CallAttributes, attribute: FnAttr) -> Reach {
    let terms = machine.terms;
    let mut reach =
        Reach { shared: violates(machine, attrs, attribute), stack: terms.bool(false), heap: terms.bool(false) };
    if !machine.state.escapes.is_empty() {
        (reach.stack, reach.heap) =
            (flag(machine, attrs, attribute, " on the stack"), flag(machine, attrs, attribute, " on the heap"));
        let known = machine.state.escapes.known(terms).into_iter();
        let is_any_known =
            terms.any(known.map(|(id, is_known)| terms.and(is_known, Class::is_on_stack(terms, id.term(terms)))));
        touch_stack(machine, attrs, terms.and(reach.stack, is_any_known));
    }
    reach
}

fn touch_stack(machine: &mut Machine, attrs: &CallAttributes, condition: TermId) {
    if attrs.promised.has(FnAttr::NoCallerStack) {
        machine.fault(Fault::CalleeAttribute(FnAttr::NoCallerStack), condition);
    }
}

fn uses(
    machine: &mut Machine,
    attrs: &CallAttributes,
    index: usize,
    pointer: Pointer,
    is_real: TermId,
) -> FxHashMap<Use, TermId> {
    let terms = machine.terms;
    let [trusted, promised] = [&attrs.trusted, &attrs.promised].map(|attributes| attributes.uses_ruled_out(index));
    let mut uses = FxHashMap::default();
    for usage in [Use::Read, Use::Write, Use::Free, Use::Capture, Use::Return, Use::Reveal] {
        let happens = outcome(
            machine,
            attrs.occasion,
            InputName::Uses(usage, index),
            usage != Use::Free,
            trusted.contains(usage),
            promised.contains(usage).then_some(Fault::CalleeUse(index, usage)),
        );
        let mut happens = terms.and(happens, is_real);
        match usage {
            Use::Read | Use::Write => {
                if usage == Use::Write {
                    happens = terms.and(happens, machine.world.objects.is_writable(pointer.object));
                }
                attributes::touch(machine, pointer, usage == Use::Write, happens);
                touch_stack(machine, attrs, terms.and(happens, Class::is_on_stack(terms, pointer.object)));
            }
            Use::Free => {
                attributes::violate(
                    machine,
                    FnAttr::NoFree,
                    terms.and_not(happens, Class::is_new(terms, pointer.object)),
                );
                attributes::use_argument(machine, pointer, usage, happens);
            }
            // It may come back as an integer.
            Use::Return if machine.world.survey.makes_pointers => escapes::expose(machine, pointer.object, happens),
            Use::Return => {}
            _ => attributes::use_argument(machine, pointer, usage, happens),
        }
        uses.insert(usage, happens);
    }
    // Even a null test tells the address of an argument, if the pointer is at some distance from that.
    attributes::risk_partial_promise(machine, pointer, Use::RevealFully.into(), uses[&Use::Reveal]);
    for (part, whole) in Use::PARTIAL.into_iter().filter(|&(part, _)| !trusted.contains(part)) {
        if !promised.contains(part) {
            attributes::risk_partial_promise(machine, pointer, part.into(), uses[&whole]);
        } else if !promised.contains(whole) {
            let happens = outcome(machine, attrs.occasion, InputName::Uses(part, index), false, false, None);
            let whole = outcome(machine, attrs.occasion, InputName::Uses(whole, index), true, false, None);
            machine.fault(Fault::CalleeUse(index, part), terms.and(happens, whole));
        }
    }
    uses
}
