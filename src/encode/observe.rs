//! The points at which the outside sees what a function has done: its events, and the way it ends.

use super::machine::{Machine, State};
use super::memory::{Class, Pointer, Region};
use super::{Lane, Value};
use crate::graph::{FnAttr, Scalar, Type, Use};
use crate::source::Span;
use crate::term::TermId;
use crate::verdict::ModelDoubt;

/// Observations with the same number of events before them exclude each other.
pub struct Observation {
    pub label: Label,
    pub when: TermId,
    pub span: Span,
    /// How long the trace was at that point.
    pub traced: usize,
    /// The lanes of each argument, or of the result.
    pub values: Vec<Vec<Seen>>,
    pub state: State,
    /// Whose contents are seen, and whose being alive matters.
    pub read: Region,
    pub touched: Region,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Label {
    /// A direct call has a name; a call of anything but an opaque operation has an address.
    Call {
        name: Option<String>,
        address: Option<TermId>,
        signature: String,
        unchecked: Vec<String>,
    },
    Return,
    /// With the occasion of the call that threw, unless the exception is given as a value.
    Unwind(Option<TermId>),
    NeverReturns,
}

#[derive(Clone, Copy)]
pub struct Seen {
    pub ty: Scalar,
    /// A pointer has its address below its usual bits.
    pub lane: Lane,
}

impl Machine<'_> {
    pub fn observe(
        &mut self,
        label: Label,
        when: TermId,
        values: &[(&Type, &Value)],
        read: Region,
        touched: Region,
    ) -> Option<Observation> {
        let terms = self.terms;
        let when = self.here(when)?;
        let mut seen = |ty: Scalar, mut lane: Lane| {
            if let Scalar::Pointer(_) = ty {
                lane.bits = terms.concat([lane.bits, self.location(Pointer::of(terms, lane.bits))]);
            }
            Seen { ty, lane }
        };
        let values = values
            .iter()
            .map(|(ty, value)| ty.lanes().into_iter().zip(value.iter()).map(|(ty, &lane)| seen(ty, lane)).collect())
            .collect();
        let (span, traced) = (self.span, self.run.trace.len());
        Some(Observation { label, when, span, traced, values, state: self.state.clone(), read, touched })
    }

    /// What the caller can see if `when` holds: all but the stack and the heap objects that it has no way to.
    pub fn callers_view(&mut self, when: TermId) -> Region {
        let terms = self.terms;
        let unaliased =
            self.run.privates.keys().filter(|id| id.class() == Some(Class::Unaliased)).map(|id| (when, id.term(terms)));
        let mut view = Region::new(terms, when, unaliased);
        let escapes = self.state.escapes.clone();
        self.follow_pointers(&view);
        let known = std::mem::replace(&mut self.state.escapes, escapes)
            .known(terms)
            .into_iter()
            .filter(|(id, _)| id.class() == Some(Class::Heap));
        view.objects.extend(known.map(|(id, is_known)| (terms.and(when, is_known), id.term(terms))));
        view
    }

    pub fn observe_ending(&mut self, label: Label, when: TermId, ty: &Type, value: &[Lane]) -> Option<Observation> {
        let terms = self.terms;
        self.here(when)?;
        let view = self.callers_view(terms.bool(label != Label::NeverReturns));
        self.observe(label, when, &[(ty, &value.into())], view.clone(), view)
    }

    pub fn observe_unwinding(&mut self, when: TermId, thrown_on: TermId) -> Option<Observation> {
        self.observe_ending(Label::Unwind(Some(thrown_on)), when, &Type::void(), &[])
    }

    /// What the call that last unwound threw. That may be a heap object which the function has let out.
    pub fn caught_exception(&mut self, ty: &Type) -> Value {
        let mut reachable = self.state.escapes.known(self.terms);
        reachable.retain(|(id, _)| id.class() == Some(Class::Heap));
        self.value_from_outside("exception", self.state.caught.0, ty, &reachable)
    }

    pub fn resume(&mut self, ty: &Type, exception: &[Lane]) {
        let always = self.terms.bool(true);
        self.violate(FnAttr::NoUnwind, always);
        let (thrown_on, _) = self.state.caught;
        // Passing on what was caught is the same as never having caught it.
        let caught = self.caught_exception(ty);
        let is_same = caught
            .iter()
            .zip(exception)
            .map(|(a, b)| self.terms.and_not(self.terms.eq(a.bits, b.bits), self.terms.xor(a.poison, b.poison)));
        let is_same = self.world.scenario.unknowns.settled(self.side, self.terms.all(is_same));
        self.doubt(self.terms.not(is_same), ModelDoubt::OtherExceptionResumed);
        let observations = [
            self.observe_unwinding(is_same, thrown_on),
            self.observe_ending(Label::Unwind(None), self.terms.not(is_same), ty, exception),
        ];
        self.run.observations.extend(observations.into_iter().flatten());
    }

    pub fn finish(&mut self, result: Value) {
        let (terms, graph) = (self.terms, self.graph);
        for (_, lane) in
            graph.result.lanes().into_iter().zip(&result).filter(|(ty, _)| matches!(ty, Scalar::Pointer(_)))
        {
            let [bits, poison] =
                [lane.bits, lane.poison].map(|term| self.world.scenario.unknowns.settled(self.side, term));
            let pointer = Pointer::of(terms, bits);
            self.use_argument(pointer, Use::Return, terms.not(poison));
            self.capture(pointer.object, terms.not(poison));
        }
        let observation = self.observe_ending(Label::Return, terms.bool(true), &graph.result, &result);
        self.run.observations.extend(observation);
        self.run.result = Some((self.is_executing(), result));
    }
}
