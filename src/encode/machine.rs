//! One side at the point that its encoding has reached.
//!
//! It holds the state and takes the reports of UB and doubt. What an effect means is in `effects`.

use super::memory::{Change, Escapes, LifeChange, Pointer, Version};
use super::run::{Fault, Hazard, Run};
use super::state::{OCCASION_BITS, State};
use super::unknowns::Trip;
use super::world::World;
use super::{Lane, Side};
use crate::graph::{Graph, NodeId};
use crate::source::Span;
use crate::term::{TermId, Terms};
use crate::verdict::Doubt;
use rustc_hash::FxHashSet;
use std::rc::Rc;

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
        if self.side == Side::Before {
            hazard.iter().for_each(|it| self.avoid(it.condition));
        }
        // A path that `after` has left in UB may never come to an end.
        let is_certain = hazard.as_ref().is_some_and(|it| self.terms.is_true(it.condition));
        self.run.hazards.extend(hazard);
        if is_certain && self.side == Side::After && self.world.scenario.fixed.is_some() {
            self.stop_if(self.terms.bool(true));
        }
    }

    pub fn doubt(&mut self, condition: TermId, reason: impl Into<Doubt>) {
        let source = &self.graph.source;
        let place =
            || Doubt::At { doubt: Box::new(reason.into()), file: source.name().into(), line: source.line(self.span) };
        let doubt = self.here(condition).map(|condition| (condition, place()));
        doubt.iter().for_each(|it| self.avoid(it.0));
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
        self.here(condition).into_iter().for_each(|it| self.avoid(it));
        self.run.overruns.extend(self.here(condition));
        self.stop_if(condition);
    }

    /// Tells the guide, if there is one.
    pub fn avoid(&self, condition: TermId) {
        self.world.scenario.guide.iter().for_each(|guide| guide.avoid(condition));
    }

    /// `term`, or on a guided path the one value that it has there.
    pub fn pinned(&self, term: TermId) -> TermId {
        self.world.scenario.guide.map_or(term, |guide| guide.pin(term))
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

    /// One value that `term` can have: if it is not undef, its only one.
    pub fn settled(&self, term: TermId) -> TermId {
        self.world.scenario.unknowns.settled(self.side, term)
    }

    pub fn is_alive(&self, object: TermId) -> TermId {
        self.world.lives.is_alive(self.state.lives, object)
    }

    pub fn set_alive(&mut self, object: TermId, is_alive: bool, when: TermId) {
        if !self.terms.is_false(when) {
            self.state.lives =
                self.world.lives.history.change(self.state.lives, LifeChange::Set { object, is_alive, when });
        }
    }

    pub fn write(&mut self, change: Change) {
        self.state.contents = self.world.contents.history.change(self.state.contents, change);
    }
}
