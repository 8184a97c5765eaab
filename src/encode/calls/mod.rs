//! Calls. What a callee does is an input, the same for both sides on the same *occasion*.
//!
//! A call that may write is an event, and its occasion is its number. One that only reads has an occasion that is a
//! function of its arguments and of the memory that it can read, so it may be moved, repeated or dropped.

mod effects;
mod pure;
mod scan;

pub use pure::PureCall;

use super::machine::{Machine, QuietCall};
use super::memory::{BlockUse, Class, Manner, ObjectId, Pointer, Region, object_from_outside};
use super::observe::Label;
use super::unknowns::Site;
use super::{Fault, Lane, Value};
use crate::graph::{Aliasing, Call, Callee, FnAttr, Knowledge, OBJECT_BITS, Scalar, Type, Use};
use crate::term::{TermId, Usual};
use crate::verdict::ModelDoubt;
use effects::CalleeEffects;

impl Machine<'_> {
    pub fn call(&mut self, site: Site, call: &Call, operands: &[Value]) -> Value {
        let (terms, world, node) = (self.terms, self.world, &self.graph.nodes[site.node]);
        let first = usize::from(call.callee == Callee::Pointer);
        let types = node.operands[first..].iter().map(|&operand| &self.graph.nodes[operand].ty);
        let arguments: Vec<(&Type, &Value)> = types.zip(&operands[first..]).collect();
        if let Some(scan) = call.scan.filter(|_| world.survey.library_calls_differ || world.scenario.looks_closer) {
            return Value::from_slice(&[self.scan(site, scan, &operands[first..], &node.ty)]);
        }
        self.note_knowledge(call);
        let name = self.graph.callee_name(site.node);
        let callee = (first == 1).then(|| self.callee_address(operands[0][0], name.is_some(), &node.ty, &arguments));
        let known = name.map(|name| &world.survey.callees[name]);
        let common = known.map_or(call.at_site.function, |known| known.common);
        let label = Label::Call {
            name: name.map(Into::into),
            address: callee,
            signature: call.signature.clone(),
            unchecked: call.unchecked.clone(),
        };
        let own = call.declared.function | call.at_site.function;
        let writes_nothing = common.is_superset(FnAttr::NO_WRITES);
        let is_function = !writes_nothing
            && world.scenario.looks_closer
            && own.is_superset(FnAttr::NoInaccessibleWrite | FnAttr::NoOtherWrite);
        let is_event = !writes_nothing && !is_function;
        let occasion = match (is_event, is_function) {
            (true, _) => self.state.events,
            // What it leaves of its arguments' memory depends on what was there.
            (_, true) => self.pure_occasion(site, call, &label, own - FnAttr::NoArgRead, &arguments),
            _ => self.pure_occasion(site, call, &label, common, &arguments),
        };
        let effects = self.callee_effects(call, known.map(|known| &known.trusted), occasion, &arguments);
        if matches!(call.knowledge, Knowledge::Library(_)) {
            let misuses = effects.pointers.iter().flat_map(|(_, uses)| [uses[&Use::Write], uses[&Use::Capture]]);
            self.doubt(terms.any(misuses), ModelDoubt::LibraryArgument);
        }
        self.note_callee_accesses(&call.aliasing, &effects);
        if is_event {
            if own.contains(FnAttr::NoInaccessibleRead)
                || own.is_superset(FnAttr::NoInaccessibleWrite | FnAttr::NoOtherWrite)
            {
                let (when, can_drop) = (self.is_executing(), own.contains(FnAttr::WillReturn));
                self.run.quiet_calls.push(QuietCall { when, occasion, can_drop });
            }
            self.event(label, &effects, call.is_caught, &arguments);
            self.state.barriers = terms.plus(self.state.barriers, u8::from(FnAttr::allow_barrier(common)));
        } else {
            self.fault(Fault::CalleeAttribute(FnAttr::Speculatable), effects.has_ub);
            let stuck = self.observe_ending(Label::NeverReturns, effects.never_returns, &Type::void(), &[]);
            self.run.observations.extend(stuck);
            if is_function {
                self.write_through_arguments(&effects);
            }
        }
        self.stop_if(effects.never_returns);
        if call.is_caught {
            self.state.caught = (effects.occasion, effects.unwinds);
        } else {
            self.unwind_through(effects.occasion, effects.unwinds, is_event);
        }
        if node.ty.lanes().iter().any(|lane| matches!(lane, Scalar::Int(_) | Scalar::Float(_))) {
            // A pointer that comes back as a number can be made a pointer again by anyone.
            // A call that writes nothing may be dropped, so that is not certain of it.
            let let_out = if is_event { Self::capture } else { Self::expose };
            effects.by_argument(Use::Return).for_each(|(returns, object)| let_out(self, object, returns));
        }
        let mut reachable = self.state.escapes.known(terms);
        for &(pointer, ref uses) in &effects.pointers {
            reachable.extend(self.privates_among(pointer.object, uses[&Use::Return]));
        }
        let mut result = self.value_from_outside("result", occasion, &node.ty, &reachable);
        for (_, lane) in node.ty.lanes().into_iter().zip(&mut result).filter(|(ty, _)| matches!(ty, Scalar::Pointer(_)))
        {
            let mut pointer = Pointer::of(terms, lane.bits);
            for (argument, uses) in &effects.pointers {
                let is_derived = terms.and(uses[&Use::Return], terms.eq(argument.object, pointer.object));
                pointer.tag = terms.ite(is_derived, argument.tag, pointer.tag);
            }
            lane.bits = pointer.bits(terms);
        }
        self.with_undef_bits(site, "result", &[occasion], &mut result);
        result
    }

    /// The claims of a call are about every access of its callee. One arbitrary read and one arbitrary write stand for
    /// them all, since a claim is broken by two accesses. They are the same on both sides.
    fn note_callee_accesses(&mut self, aliasing: &Aliasing, effects: &CalleeEffects) {
        if *aliasing == Aliasing::default() {
            return;
        }
        let (terms, world) = (self.terms, self.world);
        for (name, reach, usage) in [("read", &effects.reads, Use::Read), ("write", &effects.writes, Use::Write)] {
            let part = |part, width, usual| {
                world.scenario.function(&format!("callee's {name} {part}"), width, usual, &[effects.occasion])
            };
            let is_reached = terms.or(reach.stack, reach.heap);
            let known = self.state.escapes.known(terms).into_iter();
            let known = known.map(|(id, is_known)| (terms.and(is_reached, is_known), id.term(terms)));
            let region = Region::new(terms, reach.shared, known.chain(effects.by_argument(usage)));
            let object = part("object", OBJECT_BITS, world.usual_object());
            let pointer = Pointer::untagged(terms, object, part("offset", 64, Usual::Offset));
            let (length, when) = (terms.number(64, 1), region.contains(terms, object));
            self.note_access(pointer, length, usage == Use::Write, aliasing, when).manner = Manner::ByCallee;
        }
    }

    fn note_knowledge(&mut self, call: &Call) {
        let always = self.terms.bool(true);
        match &call.knowledge {
            Knowledge::Unmodelled(reason) => self.doubt(always, reason.clone()),
            Knowledge::Library(_) if call.scan.is_some() || self.world.survey.library_calls_differ => {
                self.doubt(always, ModelDoubt::LibraryKnowledge);
            }
            Knowledge::Library(_) | Knowledge::None => {}
        }
        if let Some(promise) = call.unchecked.first() {
            self.doubt(always, ModelDoubt::UncheckedPromise(promise.clone()));
        }
    }

    fn callee_address(
        &mut self,
        callee: Lane,
        is_direct: bool,
        result: &Type,
        arguments: &[(&Type, &Value)],
    ) -> TermId {
        let terms = self.terms;
        let pointer = Pointer::of(terms, self.defined(callee));
        let address = self.address(pointer, BlockUse::Internal);
        if !is_direct {
            self.hazard(terms.and(ObjectId::NULL.is(terms, pointer.object), terms.is_zero(pointer.offset)));
            let types: Vec<_> = [result].into_iter().chain(arguments.iter().map(|&(ty, _)| ty)).cloned().collect();
            let says_more = |id: &ObjectId| {
                self.world.global(id.term(terms)).is_none_or(|global| global.bare_signature.as_ref() != Some(&types))
            };
            let globals: Vec<_> = self.world.global_ids().filter(says_more).collect();
            let is_named =
                globals.into_iter().map(|id| terms.eq(address, self.base_of(id.term(terms), terms.width(address))));
            let is_named = terms.any(is_named.collect::<Vec<_>>());
            self.doubt(is_named, ModelDoubt::IndirectCallee);
        }
        address
    }

    fn event(&mut self, label: Label, effects: &CalleeEffects, is_caught: bool, arguments: &[(&Type, &Value)]) {
        let terms = self.terms;
        let by_argument = |usage| effects.by_argument(usage);
        self.follow_pointers(&Region::new(terms, terms.bool(false), by_argument(Use::Read)));
        let [mut read, written] = [(&effects.reads, Use::Read), (&effects.writes, Use::Write)].map(|(reach, usage)| {
            let privates = self.known_privates(reach);
            Region::new(terms, reach.shared, privates.into_iter().chain(by_argument(usage)))
        });
        if !is_caught && !self.world.survey.catches {
            // The caller sees memory if this unwinds, and no separate observation is made of that.
            read = read.union(terms, &self.callers_view(effects.unwinds));
        }
        let observation = self.observe(label, terms.bool(true), arguments, read.clone(), read.union(terms, &written));
        self.run.observations.extend(observation);
        by_argument(Use::Capture).for_each(|(captures, object)| self.capture(object, captures));
        self.overwrite(effects.occasion, written, true);
        let heap = self
            .state
            .escapes
            .known(terms)
            .into_iter()
            .map(|(id, is_known)| (terms.and(effects.frees, is_known), id.term(terms)));
        let freed =
            by_argument(Use::Free).chain(heap).filter(|&(_, object)| !terms.is_true(Class::is_on_stack(terms, object)));
        self.free_in(effects.occasion, Region::new(terms, effects.frees, freed));
        self.state.events = terms.plus(self.state.events, 1);
        self.state.event_range = (self.state.event_range.0 + 1, self.state.event_range.1 + 1);
        self.state.hidden = terms.ite(effects.writes_hidden, self.state.events, self.state.hidden);
    }

    /// The effects of a call that is taken as a function. Only proofs go through it.
    fn write_through_arguments(&mut self, effects: &CalleeEffects) {
        let terms = self.terms;
        let region = |usage| Region::new(terms, terms.bool(false), effects.by_argument(usage));
        self.follow_pointers(&region(Use::Read));
        effects.by_argument(Use::Capture).for_each(|(captures, object)| self.capture(object, captures));
        self.overwrite(effects.occasion, region(Use::Write), false);
        for (frees, object) in effects.by_argument(Use::Free) {
            self.set_alive(object, false, terms.and(frees, self.world.is_on_heap(object)));
        }
        self.doubt(terms.bool(true), ModelDoubt::QuietCalls);
    }

    /// The private objects that a callee gets at other than through its arguments.
    fn known_privates(&mut self, reach: &effects::Reach) -> Vec<(TermId, TermId)> {
        let terms = self.terms;
        let known = self.state.escapes.known(terms).into_iter().map(|(id, is_known)| {
            let is_reached =
                if matches!(id.class(), Some(Class::Stack | Class::Copy)) { reach.stack } else { reach.heap };
            self.doubt(terms.and(is_reached, self.state.escapes.is_presumed(terms, id)), ModelDoubt::PresumedEscape);
            (terms.and(is_reached, is_known), id.term(terms))
        });
        known.collect()
    }

    pub fn unwind_through(&mut self, occasion: TermId, unwinds: TermId, is_event: bool) {
        self.violate(FnAttr::NoUnwind, unwinds);
        if self.world.survey.catches || !is_event {
            let observation = self.observe_unwinding(unwinds, occasion);
            self.run.observations.extend(observation);
        }
        self.stop_if(unwinds);
    }

    /// A value that the outside gives on `occasion`, whose pointers may be into the `reachable` private objects.
    pub fn value_from_outside(
        &mut self,
        what: &str,
        occasion: TermId,
        ty: &Type,
        reachable: &[(ObjectId, TermId)],
    ) -> Value {
        let (terms, world) = (self.terms, self.world);
        let lane = |(lane, scalar): (usize, Scalar)| {
            world.reads_outside.set(true);
            let part = |part: &str, width, usual| {
                world.scenario.function(&format!("{what} {lane} {part}"), width, usual, &[occasion])
            };
            let bits = match scalar {
                Scalar::Int(width) => part("value", width, Usual::Anything),
                Scalar::Float(format) => part("value", scalar.width(), Usual::Float(format)),
                Scalar::Pointer(ty) => {
                    let object =
                        object_from_outside(terms, part("object", OBJECT_BITS, world.usual_object()), reachable);
                    for &(id, _) in reachable {
                        let is_presumed = terms.and(id.is(terms, object), self.state.escapes.is_presumed(terms, id));
                        self.doubt(is_presumed, ModelDoubt::PresumedEscape);
                    }
                    Pointer::untagged(terms, world.for_type(object, ty), part("offset", ty.bits, Usual::Offset))
                        .bits(terms)
                }
            };
            if self.graph.lacks_poison {
                return Lane::defined(terms, bits);
            }
            Lane { bits, poison: part("is poison", 1, Usual::Value(false.into())) }
        };
        ty.lanes().into_iter().enumerate().map(lane).collect()
    }
}
