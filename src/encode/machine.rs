//! One side at the point that its encoding has reached, and the record of what it has done.

use super::memory::{Escapes, Footprint, ObjectId, Pointer, Private, Touch, Version};
use super::observe::{Label, Observation};
use super::unknowns::Trip;
use super::world::World;
use super::{Fault, Lane, Side, Traced, Value};
use crate::graph::{BlockId, Graph, NodeId, Scope};
use crate::source::Span;
use crate::term::{TermId, Terms};
use crate::verdict::Doubt;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::rc::Rc;

/// The width of the number of an event.
pub const OCCASION_BITS: u32 = 24;

/// All that a graph does.
#[derive(Default)]
pub struct Run {
    /// Each way of reaching UB, in the order of execution.
    pub hazards: Vec<Hazard>,
    /// Each way of going on for longer than was followed.
    pub overruns: Vec<TermId>,
    /// Empty for a region between cuts.
    pub passages: Vec<super::Passage>,
    /// Where one of these holds, the encoding is too rough to support a counterexample.
    pub doubts: Vec<(TermId, Doubt)>,
    pub observations: Vec<Observation>,
    pub footprints: Vec<Footprint>,
    pub accesses: Vec<Touch>,
    /// Each block that was executed, and when.
    pub visits: Vec<(BlockId, TermId)>,
    pub privates: IndexMap<ObjectId, Private>,
    pub quiet_calls: Vec<QuietCall>,
    pub raises: Vec<super::exceptions::Raise>,
    pub flat: super::flat::Record,
    pub inputs: Vec<Value>,
    /// Empty unless the scenario asks for it.
    pub trace: Vec<Traced>,
    /// If it can return: under which condition, and what.
    pub result: Option<(TermId, Value)>,
}

/// An event whose effects are so limited that it need not keep its place.
#[derive(PartialEq)]
pub struct QuietCall {
    pub when: TermId,
    pub occasion: TermId,
    pub can_drop: bool,
}

pub struct Hazard {
    pub condition: TermId,
    pub span: Span,
    pub fault: Fault,
    /// How long the trace was at that point.
    pub traced: usize,
}

/// What flows along the edges besides values.
#[derive(Clone)]
pub struct State {
    pub contents: Version,
    pub lives: Version,
    pub escapes: Escapes,
    /// No call so far has failed to return. It is kept apart from the path so that paths still merge simply.
    pub is_running: TermId,
    /// How many events there have been, and the least and the most that this can be.
    pub events: TermId,
    pub event_range: (u32, u32),
    /// The number of events when state that the module cannot name last changed.
    pub hidden: TermId,
    /// The occasion of the last call whose unwinding is caught, and whether it unwound.
    pub caught: (TermId, TermId),
    /// How many of the events since the entry, or since the last cut, let other threads look at memory.
    pub barriers: TermId,
    /// Which declaration of each alias scope was executed last. A scope that is missing is in its instance 0.
    pub scope_instances: Rc<BTreeMap<Scope, TermId>>,
}

pub struct Machine<'a> {
    pub world: &'a World<'a>,
    pub terms: &'a Terms,
    pub side: Side,
    pub graph: &'a Graph,
    pub state: State,
    /// The branches that lead here were taken.
    pub reached: TermId,
    /// Of what is being encoded, and how many loops are around that.
    pub span: Span,
    pub depth: usize,
    pub run: Run,
    pub pointer_arguments: Vec<Pointer>,
    /// The objects, with a pointer width, whose place in the address space is among the facts.
    pub placed: FxHashSet<(TermId, u32)>,
    /// The objects whose addresses were compared: when, and with which pointer width.
    pub compared: Vec<(TermId, TermId, u32)>,
    /// The objects and the addresses of the pointers that were compared.
    pub addresses: Vec<(TermId, TermId)>,
    /// A copy of a pointer argument may have got out, and may come back without its tag.
    pub has_lost_argument: TermId,
    /// The address operand of the effect in hand, and the trip that it is on.
    pub address_operand: Option<(NodeId, Trip)>,
    /// How many declarations of alias scopes have been encoded.
    pub declared_scopes: u32,
}

impl Run {
    pub fn ub(&self, terms: &Terms) -> TermId {
        terms.any(self.hazards.iter().map(|hazard| hazard.condition))
    }

    /// Each event, by the condition under which it happens and its position in the trace.
    pub fn events(&self, terms: &Terms) -> impl Iterator<Item = (TermId, usize)> {
        self.observations
            .iter()
            .filter(|seen| matches!(seen.label, Label::Call { .. }))
            .map(|seen| (seen.when, seen.traced))
            .chain(self.flat.event_moments().map(|moment| (terms.bool(true), moment)))
    }

    pub fn overruns(&self, terms: &Terms) -> TermId {
        terms.any(self.overruns.iter().copied())
    }

    /// When it overruns in a loop that can have events for ever.
    pub fn recurs(&self, terms: &Terms) -> TermId {
        terms.any(self.passages.iter().map(|passage| passage.recurs))
    }
}

impl State {
    pub fn merge(world: &World, condition: TermId, then: &Self, otherwise: &Self) -> Self {
        let choose = |field: fn(&Self) -> TermId| world.terms.ite(condition, field(then), field(otherwise));
        Self {
            contents: world.contents.merge(condition, then.contents, otherwise.contents),
            lives: world.lives.history.merge(condition, then.lives, otherwise.lives),
            escapes: Escapes::merge(world.terms, condition, &then.escapes, &otherwise.escapes),
            is_running: choose(|state| state.is_running),
            events: choose(|state| state.events),
            event_range: (
                then.event_range.0.min(otherwise.event_range.0),
                then.event_range.1.max(otherwise.event_range.1),
            ),
            hidden: choose(|state| state.hidden),
            caught: (choose(|state| state.caught.0), choose(|state| state.caught.1)),
            barriers: choose(|state| state.barriers),
            scope_instances: if Rc::ptr_eq(&then.scope_instances, &otherwise.scope_instances) {
                then.scope_instances.clone()
            } else {
                let merged = |&scope: &Scope| {
                    let [a, b] = [then, otherwise].map(|state| state.instance_of(world.terms, scope));
                    (scope, world.terms.ite(condition, a, b))
                };
                Rc::new(then.scope_instances.keys().chain(otherwise.scope_instances.keys()).map(merged).collect())
            },
        }
    }

    pub fn instance_of(&self, terms: &Terms, scope: Scope) -> TermId {
        self.scope_instances.get(&scope).copied().unwrap_or_else(|| terms.zero(OCCASION_BITS))
    }
}

impl<'a> Machine<'a> {
    pub fn new(world: &'a World<'a>, side: Side) -> Self {
        let terms = world.terms;
        let none = terms.zero(OCCASION_BITS);
        let state = State {
            contents: Version::default(),
            lives: Version::default(),
            escapes: Escapes::default(),
            is_running: terms.bool(true),
            events: none,
            event_range: (0, 0),
            hidden: none,
            caught: (none, terms.bool(false)),
            barriers: none,
            scope_instances: Rc::default(),
        };
        Self {
            world,
            terms,
            side,
            graph: &world.graphs[side as usize],
            state,
            reached: terms.bool(true),
            span: Span::default(),
            depth: 0,
            run: Run::default(),
            pointer_arguments: Vec::new(),
            placed: FxHashSet::default(),
            compared: Vec::new(),
            addresses: Vec::new(),
            has_lost_argument: terms.bool(false),
            address_operand: None,
            declared_scopes: 0,
        }
    }

    pub fn is_executing(&self) -> TermId {
        self.terms.and(self.reached, self.state.is_running)
    }

    /// `condition` at this point, unless that can never be.
    pub fn here(&self, condition: TermId) -> Option<TermId> {
        let possible = |condition: &TermId| !self.terms.is_false(*condition);
        Some(condition)
            .filter(possible)
            .map(|condition| self.terms.and(self.is_executing(), condition))
            .filter(possible)
    }

    /// There is UB if `condition` holds.
    pub fn hazard(&mut self, condition: TermId) {
        self.fault(Fault::Operation, condition);
    }

    /// The same, for a reason that the operation does not show.
    pub fn fault(&mut self, fault: Fault, condition: TermId) {
        let hazard = self.here(condition).map(|condition| Hazard {
            condition,
            span: self.span,
            fault,
            traced: self.run.trace.len(),
        });
        self.run.hazards.extend(hazard);
    }

    pub fn doubt(&mut self, condition: TermId, reason: impl Into<Doubt>) {
        let source = &self.graph.source;
        let place =
            || Doubt::At { doubt: Box::new(reason.into()), file: source.name().into(), line: source.line(self.span) };
        let doubt = self.here(condition).map(|condition| (condition, place()));
        self.run.doubts.extend(doubt);
    }

    /// There may be UB if `condition` holds: `after` must avoid it, and `before` is not excused by it.
    pub fn suspect(&mut self, condition: TermId, reason: impl Into<Doubt>) {
        self.doubt(condition, reason);
        if self.side == Side::After {
            self.hazard(condition);
        }
    }

    /// Execution is not followed any further if `condition` holds.
    pub fn overrun(&mut self, condition: TermId) {
        self.run.overruns.extend(self.here(condition));
        self.stop_if(condition);
    }

    pub fn stop_if(&mut self, condition: TermId) {
        self.state.is_running = self.terms.and_not(self.state.is_running, condition);
    }

    /// The bits of a lane that is UB to be poison or undef.
    pub fn defined(&mut self, lane: Lane) -> TermId {
        self.defined_if(self.terms.bool(true), lane)
    }

    pub fn defined_if(&mut self, when: TermId, lane: Lane) -> TermId {
        let unknowns = self.world.scenario.unknowns;
        self.fault(
            Fault::Undefined,
            self.terms.and(when, self.terms.or(lane.poison, unknowns.is_undef(self.side, lane.bits))),
        );
        unknowns.settled(self.side, lane.bits)
    }
}
