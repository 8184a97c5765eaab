//! The two sides as they come to a cut together.

use super::{Cut, Region, RegionEncoder};
use crate::encode::memory::{Holder, ObjectId};
use crate::encode::state::{Edge, State};
use crate::encode::{Lane, Side};
use crate::graph::{NodeId, Scalar};
use crate::term::{TermId, Terms};
use std::collections::BTreeMap;

/// One scalar of the state of one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    pub side: Side,
    pub part: Part,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    /// A lane of a node.
    Value(NodeId, usize),
    Hidden,
    Thrower,
    Unwound,
    HasLostArgument,
    Alive(ObjectId),
    Held(ObjectId, Holder),
}

pub struct Arrival {
    pub cut: Cut,
    /// When each side gets here.
    pub when: [TermId; 2],
    slots: BTreeMap<Slot, Lane>,
    pub(super) states: [State; 2],
    /// How many cuts `before` has passed on the way.
    pub(super) step: usize,
}

impl Arrival {
    pub fn holds(&self, slot: Slot, lane: Lane) -> bool {
        self.slots.get(&slot) == Some(&lane)
    }

    pub fn has(&self, slot: Slot) -> bool {
        self.slots.contains_key(&slot)
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.slots.keys().copied()
    }

    /// Only the holders of an object come and go, and one that is missing holds nothing.
    pub fn get(&self, terms: &Terms, slot: Slot) -> Lane {
        self.slots.get(&slot).copied().unwrap_or_else(|| Lane::defined(terms, terms.bool(false)))
    }

    /// When `after` gets here; and `before`, unless that is its own choice.
    pub fn condition(&self, terms: &Terms) -> TermId {
        terms.all(self.when.into_iter().filter(|&when| !terms.marks(when).meets(Side::Before.freedoms())))
    }

    /// Whether `before` has passed a cut on the way.
    pub fn is_delayed(&self) -> bool {
        self.step > 0
    }

    /// Whether the bounds on the number of events so far are the same on both sides.
    pub fn has_like_events(&self) -> bool {
        self.states[0].event_range == self.states[1].event_range
    }

    /// Whether both sides have the very contents that both have in `other`.
    pub fn shares_contents_with(&self, other: &Self) -> bool {
        self.states.iter().chain(&other.states).all(|state| state.contents == self.states[0].contents)
    }

    pub fn shares_lives_with(&self, other: &Self) -> bool {
        self.states.iter().chain(&other.states).all(|state| state.lives == self.states[0].lives)
    }

    /// Whether the contents of memory, and what is alive, have changed since `region` started.
    pub fn has_changed(&self, region: &Region) -> [bool; 2] {
        let (now, then) = (&self.states[1], &region.start.edges[1].state);
        [now.contents != then.contents, now.lives != then.lives]
    }
}

impl RegionEncoder<'_> {
    /// The two sides at `cut`, if `after` leaves `region` there and `before` is there after this many steps.
    pub fn arrival(&self, region: &Region, cut: Cut, steps: usize) -> Option<Arrival> {
        let at = steps.checked_sub(1)?;
        let step = region.steps.get(at)?;
        let edges = [step.ends.get(&cut.blocks[0])?, region.exits.get(&cut.blocks[1])?];
        let (world, terms, mut slots) = (&self.world, self.world.terms, BTreeMap::new());
        for (side, has_lost_argument) in Side::BOTH.into_iter().zip([step.has_lost_argument, region.has_lost_argument])
        {
            let Edge { state, values, .. } = edges[side as usize];
            for (node, value) in self.values_at(side, cut).zip(values) {
                let lanes = value.iter().enumerate();
                slots.extend(lanes.map(|(at, &lane)| (Slot { side, part: Part::Value(node, at) }, lane)));
            }
            let privates = &self.privates.borrow()[side as usize];
            let lives = privates.keys().map(|&id| (Part::Alive(id), world.lives.is_alive(state.lives, id.term(terms))));
            let holders = state.escapes.entries().map(|(id, holder, held)| (Part::Held(id, holder), held));
            let rest = [
                (Part::Hidden, state.hidden),
                (Part::Thrower, state.caught.0),
                (Part::Unwound, state.caught.1),
                (Part::HasLostArgument, has_lost_argument),
            ];
            slots.extend(lives.chain(holders).chain(rest).map(|(part, term)| {
                (Slot { side, part }, Lane::defined(terms, world.scenario.unknowns.settled(side, term)))
            }));
        }
        let when = edges.map(|edge| terms.and(edge.taken, edge.state.is_running));
        Some(Arrival { cut, when, slots, states: edges.map(|edge| edge.state.clone()), step: at })
    }

    /// The nodes whose values an edge into `cut` carries.
    pub(super) fn values_at(&self, side: Side, cut: Cut) -> impl Iterator<Item = NodeId> {
        let block = cut.blocks[side as usize];
        self.world.graphs[side as usize].phis(block).iter().chain(&self.live[side as usize][block]).copied()
    }

    /// The type of a slot that holds a value.
    pub fn type_of(&self, slot: Slot) -> Option<Scalar> {
        let Part::Value(node, lane) = slot.part else { return None };
        Some(self.world.graphs[slot.side as usize].nodes[node].ty.lanes()[lane])
    }

    /// Whether a slot holds the only lane of a value.
    pub fn is_scalar(&self, slot: Slot) -> bool {
        let graph = &self.world.graphs[slot.side as usize];
        matches!(slot.part, Part::Value(node, _) if graph.nodes[node].ty.lane_count() == 1)
    }

    /// For people.
    pub fn describe(&self, slot: Slot) -> String {
        match slot.part {
            Part::Value(node, _) => match &self.world.graphs[slot.side as usize].nodes[node].name {
                Some(name) => format!("`{name}`"),
                None => "a local variable".into(),
            },
            _ => "what callees have done".into(),
        }
    }
}
