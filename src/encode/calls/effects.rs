//! What a callee does on one occasion, as conditions. Doing what its call promises against is UB, and what it does
//! counts against the promises of the function that calls it.

use crate::encode::machine::Machine;
use crate::encode::memory::{Class, Pointer};
use crate::encode::{Fault, Side, Value};
use crate::graph::{Attributes, Call, FnAttr, Scalar, Type, Use};
use crate::term::{TermId, Usual};
use crate::verdict::ModelDoubt;
use enumset::EnumSet;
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

/// What is ruled out: for certain, or on pain of UB.
struct CallAttributes {
    occasion: TermId,
    trusted: Attributes,
    promised: Attributes,
}

/// What a promise about a function rules out for each of its pointer arguments.
fn uses_ruled_out(attributes: &Attributes, argument: usize) -> EnumSet<Use> {
    let implied = [
        (FnAttr::NoArgRead.into(), Use::Read),
        (FnAttr::NoArgWrite.into(), Use::Write),
        (FnAttr::NoArgWrite.into(), Use::Free),
        (FnAttr::NoFree.into(), Use::Free),
        (FnAttr::NO_WRITES, Use::Capture),
    ];
    implied
        .into_iter()
        .filter(|(needed, _)| attributes.function.is_superset(*needed))
        .map(|(_, usage)| usage)
        .collect::<EnumSet<_>>()
        | attributes.forbidden_for(argument)
}

impl Machine<'_> {
    pub(super) fn callee_effects(
        &mut self,
        call: &Call,
        trusted: Option<&Attributes>,
        occasion: TermId,
        arguments: &[(&Type, &Value)],
    ) -> CalleeEffects {
        let terms = self.terms;
        let occasion = self.world.scenario.unknowns.settled(self.side, occasion);
        let attrs = CallAttributes {
            occasion,
            trusted: trusted.cloned().unwrap_or_default(),
            promised: call.declared.union(&call.at_site),
        };
        let [_, _, writes_hidden, frees, never_returns] = [
            FnAttr::NoSync,
            FnAttr::NoInaccessibleRead,
            FnAttr::NoInaccessibleWrite,
            FnAttr::NoFree,
            FnAttr::WillReturn,
        ]
        .map(|attribute| self.does(&attrs, attribute));
        self.does(&attrs, FnAttr::NoRecurse);
        let [reads, writes] =
            [FnAttr::NoOtherRead, FnAttr::NoOtherWrite].map(|attribute| self.reach(&attrs, attribute));
        // LLVM's alias analysis says that it may not, and its LangRef does not say.
        let frees_unwritten = terms.all([frees, writes_hidden, terms.not(writes.shared)]);
        self.doubt(frees_unwritten, ModelDoubt::FreeWithoutWrite);
        let mut effects = CalleeEffects {
            occasion,
            frees: terms.and(frees, terms.or(writes.shared, writes_hidden)),
            reads,
            writes,
            writes_hidden,
            unwinds: self.unwinds(&attrs, never_returns),
            never_returns,
            has_ub: self.flag(&attrs, FnAttr::Speculatable, ""),
            pointers: Vec::new(),
        };
        for (index, (ty, value)) in arguments.iter().enumerate() {
            for (_, lane) in
                ty.lanes().into_iter().zip(value.iter()).filter(|(scalar, _)| matches!(scalar, Scalar::Pointer(_)))
            {
                let [bits, poison] =
                    [lane.bits, lane.poison].map(|term| self.world.scenario.unknowns.settled(self.side, term));
                let pointer = Pointer::of(terms, bits);
                effects.pointers.push((pointer, self.uses(&attrs, index, pointer, terms.not(poison))));
            }
        }
        let added_noalias = self
            .graph
            .pointees
            .iter()
            .zip(&self.world.graphs[0].pointees)
            .any(|(own, old)| own.noalias && !old.noalias);
        if self.side == Side::After && added_noalias {
            let through_arguments = effects.pointers.iter().flat_map(|(_, uses)| [uses[&Use::Read], uses[&Use::Write]]);
            self.suspect(
                terms.any(through_arguments.chain([effects.reads.shared, effects.writes.shared])),
                ModelDoubt::AddedNoalias,
            );
        }
        effects
    }

    fn outcome(
        &mut self,
        occasion: TermId,
        name: &str,
        is_usual: bool,
        is_trusted: bool,
        promise: Option<Fault>,
    ) -> TermId {
        if is_trusted {
            return self.terms.bool(false);
        }
        let usual = if is_usual && promise.is_none() { Usual::Anything } else { Usual::Value(false.into()) };
        let happens = self.world.scenario.function(name, 1, usual, &[occasion]);
        if let Some(fault) = promise {
            self.fault(fault, happens);
            return self.terms.bool(false);
        }
        happens
    }

    fn flag(&mut self, attrs: &CallAttributes, attribute: FnAttr, detail: &str) -> TermId {
        let is_usual = (FnAttr::NO_READS | FnAttr::NO_WRITES).contains(attribute);
        self.outcome(
            attrs.occasion,
            &format!("{attribute:?}{detail}"),
            is_usual,
            attrs.trusted.function.contains(attribute),
            attrs.promised.function.contains(attribute).then_some(Fault::CalleeAttribute(attribute)),
        )
    }

    /// A callee that never comes back does not unwind either, so it breaks no promise about that.
    fn unwinds(&mut self, attrs: &CallAttributes, never_returns: TermId) -> TermId {
        let would =
            self.outcome(attrs.occasion, "Unwinds", false, attrs.trusted.function.contains(FnAttr::NoUnwind), None);
        let unwinds = self.terms.and_not(would, never_returns);
        if attrs.promised.function.contains(FnAttr::NoUnwind) {
            self.fault(Fault::CalleeAttribute(FnAttr::NoUnwind), unwinds);
            return self.terms.bool(false);
        }
        unwinds
    }

    fn does(&mut self, attrs: &CallAttributes, attribute: FnAttr) -> TermId {
        let happens = self.flag(attrs, attribute, "");
        self.violate(attribute, happens);
        happens
    }

    fn reach(&mut self, attrs: &CallAttributes, attribute: FnAttr) -> Reach {
        let terms = self.terms;
        let mut reach =
            Reach { shared: self.does(attrs, attribute), stack: terms.bool(false), heap: terms.bool(false) };
        if !self.state.escapes.is_empty() {
            (reach.stack, reach.heap) =
                (self.flag(attrs, attribute, " on the stack"), self.flag(attrs, attribute, " on the heap"));
            let known = self.state.escapes.known(terms).into_iter();
            let is_any_known =
                terms.any(known.map(|(id, is_known)| terms.and(is_known, Class::is_on_stack(terms, id.term(terms)))));
            self.touch_stack(attrs, terms.and(reach.stack, is_any_known));
        }
        reach
    }

    fn touch_stack(&mut self, attrs: &CallAttributes, condition: TermId) {
        if attrs.promised.function.contains(FnAttr::NoCallerStack) {
            self.fault(Fault::CalleeAttribute(FnAttr::NoCallerStack), condition);
        }
    }

    fn uses(
        &mut self,
        attrs: &CallAttributes,
        index: usize,
        pointer: Pointer,
        is_real: TermId,
    ) -> FxHashMap<Use, TermId> {
        let terms = self.terms;
        let [trusted, promised] = [&attrs.trusted, &attrs.promised].map(|attributes| uses_ruled_out(attributes, index));
        let mut uses = FxHashMap::default();
        for usage in EnumSet::<Use>::all() {
            let happens = self.outcome(
                attrs.occasion,
                &format!("{usage:?} {index}"),
                usage != Use::Free,
                trusted.contains(usage),
                promised.contains(usage).then_some(Fault::CalleeUse(index, usage)),
            );
            let mut happens = terms.and(happens, is_real);
            match usage {
                Use::Read | Use::Write => {
                    if usage == Use::Write {
                        happens = terms.and(happens, self.world.is_writable(pointer.object));
                    }
                    self.touch(pointer, usage == Use::Write, happens);
                    self.touch_stack(attrs, terms.and(happens, Class::is_on_stack(terms, pointer.object)));
                }
                Use::Free => {
                    self.violate(FnAttr::NoFree, terms.and_not(happens, Class::is_new(terms, pointer.object)));
                    self.use_argument(pointer, usage, happens);
                }
                // It may come back as an integer.
                Use::Return if self.world.survey.makes_pointers => self.expose(pointer.object, happens),
                Use::Return => {}
                Use::Capture | Use::Reveal => self.use_argument(pointer, usage, happens),
            }
            uses.insert(usage, happens);
        }
        uses
    }
}
