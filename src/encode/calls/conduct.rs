//! What a callee does on one occasion, as conditions. Doing what its call promises against is UB, and what it does
//! counts against the promises of the function that calls it.

use crate::encode::machine::Machine;
use crate::encode::memory::{Class, Pointer};
use crate::encode::{Fault, Side, Value};
use crate::graph::{Call, Deed, Promises, Scalar, Type, Use};
use crate::term::{TermId, Usual};
use crate::verdict::ModelDoubt;
use enumset::EnumSet;
use rustc_hash::FxHashMap;

pub struct Conduct {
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

impl Conduct {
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
struct Bans {
    occasion: TermId,
    trusted: Promises,
    promised: Promises,
}

/// What a promise about a function rules out for each of its pointer arguments.
fn uses_ruled_out(promises: &Promises, argument: usize) -> EnumSet<Use> {
    let implied = [
        (Deed::ReadsArguments.into(), Use::Read),
        (Deed::WritesArguments.into(), Use::Write),
        (Deed::WritesArguments.into(), Use::Free),
        (Deed::Frees.into(), Use::Free),
        (Deed::WRITES, Use::Capture),
    ];
    implied
        .into_iter()
        .filter(|(deeds, _)| promises.deeds.is_superset(*deeds))
        .map(|(_, usage)| usage)
        .collect::<EnumSet<_>>()
        | promises.of_argument(argument)
}

impl Machine<'_> {
    pub(super) fn conduct(
        &mut self,
        call: &Call,
        trusted: Option<&Promises>,
        occasion: TermId,
        arguments: &[(&Type, &Value)],
    ) -> Conduct {
        let terms = self.terms;
        let occasion = self.world.scenario.unknowns.settled(self.side, occasion);
        let bans = Bans {
            occasion,
            trusted: trusted.cloned().unwrap_or_default(),
            promised: call.declared.union(&call.at_site),
        };
        let [_, _, writes_hidden, frees, never_returns] =
            [Deed::Synchronises, Deed::ReadsHidden, Deed::WritesHidden, Deed::Frees, Deed::NeverReturns]
                .map(|deed| self.does(&bans, deed));
        self.does(&bans, Deed::Recurses);
        let [reads, writes] = [Deed::ReadsOther, Deed::WritesOther].map(|deed| self.reach(&bans, deed));
        // LLVM's alias analysis says that it may not, and its LangRef does not say.
        let frees_unwritten = terms.all([frees, writes_hidden, terms.not(writes.shared)]);
        self.doubt(frees_unwritten, ModelDoubt::FreeWithoutWrite);
        let mut conduct = Conduct {
            occasion,
            frees: terms.and(frees, terms.or(writes.shared, writes_hidden)),
            reads,
            writes,
            writes_hidden,
            unwinds: self.unwinds(&bans, never_returns),
            never_returns,
            has_ub: self.flag(&bans, Deed::HasUb, ""),
            pointers: Vec::new(),
        };
        for (index, (ty, value)) in arguments.iter().enumerate() {
            for (_, lane) in
                ty.lanes().into_iter().zip(value.iter()).filter(|(scalar, _)| matches!(scalar, Scalar::Pointer(_)))
            {
                let [bits, poison] =
                    [lane.bits, lane.poison].map(|term| self.world.scenario.unknowns.settled(self.side, term));
                let pointer = Pointer::of(terms, bits);
                conduct.pointers.push((pointer, self.uses(&bans, index, pointer, terms.not(poison))));
            }
        }
        let added_noalias = self
            .graph
            .pointees
            .iter()
            .zip(&self.world.graphs[0].pointees)
            .any(|(own, old)| own.is_unaliased && !old.is_unaliased);
        if self.side == Side::After && added_noalias {
            let through_arguments = conduct.pointers.iter().flat_map(|(_, uses)| [uses[&Use::Read], uses[&Use::Write]]);
            self.suspect(
                terms.any(through_arguments.chain([conduct.reads.shared, conduct.writes.shared])),
                ModelDoubt::AddedNoalias,
            );
        }
        conduct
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

    fn flag(&mut self, bans: &Bans, deed: Deed, detail: &str) -> TermId {
        let is_usual = (Deed::READS | Deed::WRITES).contains(deed);
        self.outcome(
            bans.occasion,
            &format!("{deed:?}{detail}"),
            is_usual,
            bans.trusted.deeds.contains(deed),
            bans.promised.deeds.contains(deed).then_some(Fault::CalleeDeed(deed)),
        )
    }

    /// A callee that never comes back does not unwind either, so it breaks no promise about that.
    fn unwinds(&mut self, bans: &Bans, never_returns: TermId) -> TermId {
        let would = self.outcome(bans.occasion, "Unwinds", false, bans.trusted.deeds.contains(Deed::Unwinds), None);
        let unwinds = self.terms.and_not(would, never_returns);
        if bans.promised.deeds.contains(Deed::Unwinds) {
            self.fault(Fault::CalleeDeed(Deed::Unwinds), unwinds);
            return self.terms.bool(false);
        }
        unwinds
    }

    fn does(&mut self, bans: &Bans, deed: Deed) -> TermId {
        let happens = self.flag(bans, deed, "");
        self.commit(deed, happens);
        happens
    }

    fn reach(&mut self, bans: &Bans, deed: Deed) -> Reach {
        let terms = self.terms;
        let mut reach = Reach { shared: self.does(bans, deed), stack: terms.bool(false), heap: terms.bool(false) };
        if !self.state.escapes.is_empty() {
            (reach.stack, reach.heap) = (self.flag(bans, deed, " on the stack"), self.flag(bans, deed, " on the heap"));
            let known = self.state.escapes.known(terms).into_iter();
            let is_any_known =
                terms.any(known.map(|(id, is_known)| terms.and(is_known, Class::is_on_stack(terms, id.term(terms)))));
            self.touch_stack(bans, terms.and(reach.stack, is_any_known));
        }
        reach
    }

    fn touch_stack(&mut self, bans: &Bans, condition: TermId) {
        if bans.promised.deeds.contains(Deed::TouchesStack) {
            self.fault(Fault::CalleeDeed(Deed::TouchesStack), condition);
        }
    }

    fn uses(&mut self, bans: &Bans, index: usize, pointer: Pointer, is_real: TermId) -> FxHashMap<Use, TermId> {
        let terms = self.terms;
        let [trusted, promised] = [&bans.trusted, &bans.promised].map(|promises| uses_ruled_out(promises, index));
        let mut uses = FxHashMap::default();
        for usage in EnumSet::<Use>::all() {
            let happens = self.outcome(
                bans.occasion,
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
                    self.touch_stack(bans, terms.and(happens, Class::is_on_stack(terms, pointer.object)));
                }
                Use::Free => {
                    self.commit(Deed::Frees, terms.and_not(happens, Class::is_new(terms, pointer.object)));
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
