//! The points at which the outside sees what a function has done: its events, and the way it ends.

use super::{addresses, attributes, escapes, values};
use crate::encode::machine::Machine;
use crate::encode::memory::{Class, Pointer, Region};
use crate::encode::run::{Label, Observation, Seen};
use crate::encode::{Lane, Value};
use crate::graph::{FnAttr, Scalar, Type, Use};
use crate::term::TermId;
use crate::verdict::ModelDoubt;

pub fn observe(
    machine: &mut Machine,
    label: Label,
    when: TermId,
    values: &[(&Type, &Value)],
    read: Region,
    touched: Region,
) -> Option<Observation> {
    let terms = machine.terms;
    let when = machine.here(when)?;
    let mut seen = |ty: Scalar, mut lane: Lane| {
        if let Scalar::Pointer(_) = ty {
            lane.bits = terms.concat([lane.bits, addresses::location(machine, Pointer::of(terms, lane.bits))]);
        }
        Seen { ty, lane }
    };
    let values = values
        .iter()
        .map(|(ty, value)| ty.lanes().into_iter().zip(value.iter()).map(|(ty, &lane)| seen(ty, lane)).collect())
        .collect();
    let (span, traced) = (machine.span, machine.run.trace.len());
    Some(Observation { label, when, span, traced, values, state: machine.state.clone(), read, touched })
}

/// What the caller can see if `when` holds: all but the stack and the heap objects that it has no way to.
pub fn callers_view(machine: &mut Machine, when: TermId) -> Region {
    let terms = machine.terms;
    let unaliased =
        machine.run.privates.keys().filter(|id| id.class() == Some(Class::Noalias)).map(|id| (when, id.term(terms)));
    let mut view = Region::new(terms, when, unaliased);
    let escapes = machine.state.escapes.clone();
    escapes::follow_pointers(machine, &view);
    let known = std::mem::replace(&mut machine.state.escapes, escapes)
        .known(terms)
        .into_iter()
        .filter(|(id, _)| id.class() == Some(Class::Heap));
    view.objects.extend(known.map(|(id, is_known)| (terms.and(when, is_known), id.term(terms))));
    view
}

pub fn observe_ending(
    machine: &mut Machine,
    label: Label,
    when: TermId,
    ty: &Type,
    value: &[Lane],
) -> Option<Observation> {
    let terms = machine.terms;
    machine.here(when)?;
    let view = callers_view(machine, terms.bool(label != Label::NeverReturns));
    observe(machine, label, when, &[(ty, &value.into())], view.clone(), view)
}

pub fn observe_unwinding(machine: &mut Machine, when: TermId, thrown_on: TermId) -> Option<Observation> {
    observe_ending(machine, Label::Unwind(Some(thrown_on)), when, &Type::void(), &[])
}

/// What the call that last unwound threw. That may be a heap object which the function has let out.
pub fn caught_exception(machine: &mut Machine, ty: &Type) -> Value {
    let mut reachable = machine.state.escapes.known(machine.terms);
    reachable.retain(|(id, _)| id.class() == Some(Class::Heap));
    values::value_from_outside(machine, "exception", machine.state.caught.0, ty, &reachable)
}

pub fn resume(machine: &mut Machine, ty: &Type, exception: &[Lane]) {
    let always = machine.terms.bool(true);
    attributes::violate(machine, FnAttr::NoUnwind, always);
    let (thrown_on, _) = machine.state.caught;
    // Passing on what was caught is the same as never having caught it.
    let caught = caught_exception(machine, ty);
    let is_same = caught
        .iter()
        .zip(exception)
        .map(|(a, b)| machine.terms.and_not(machine.terms.eq(a.bits, b.bits), machine.terms.xor(a.poison, b.poison)));
    let is_same = machine.settled(machine.terms.all(is_same));
    machine.doubt(machine.terms.not(is_same), ModelDoubt::OtherExceptionResumed);
    let observations = [
        observe_unwinding(machine, is_same, thrown_on),
        observe_ending(machine, Label::Unwind(None), machine.terms.not(is_same), ty, exception),
    ];
    machine.run.observations.extend(observations.into_iter().flatten());
}

pub fn finish(machine: &mut Machine, result: Value) {
    let (terms, graph) = (machine.terms, machine.graph);
    for (_, lane) in graph.result.lanes().into_iter().zip(&result).filter(|(ty, _)| matches!(ty, Scalar::Pointer(_))) {
        let [bits, poison] = [lane.bits, lane.poison].map(|term| machine.settled(term));
        let pointer = Pointer::of(terms, bits);
        attributes::use_argument(machine, pointer, Use::Return, terms.not(poison));
        escapes::capture(machine, pointer.object, terms.not(poison));
    }
    let observation = observe_ending(machine, Label::Return, terms.bool(true), &graph.result, &result);
    machine.run.observations.extend(observation);
    machine.run.result = Some((machine.is_executing(), result));
}

pub fn unwind_through(machine: &mut Machine, occasion: TermId, unwinds: TermId, is_event: bool) {
    attributes::violate(machine, FnAttr::NoUnwind, unwinds);
    if machine.world.survey.catches || !is_event {
        let observation = observe_unwinding(machine, unwinds, occasion);
        machine.run.observations.extend(observation);
    }
    machine.stop_if(unwinds);
}
