//! Executions that never leave a loop, as far as a repeating state shows them.
//!
//! A loop that comes back to its head in a state that it has had there before, with no event in between, *spins*. That
//! is a way to end, like returning, and execution need not be followed past it: whatever another choice would lead to
//! from there, it also leads to from the first time.

use super::Lane;
use super::difference::is_unchanged;
use super::effects::observe;
use super::layout::Layout;
use super::machine::Machine;
use super::memory::Region;
use super::run::{Fault, Label, Passage};
use super::state::{Edge, State};
use crate::graph::{BlockId, Flow, Graph, LoopId, Type};
use crate::ops::Library;
use crate::term::TermId;
use index_vec::IndexVec;
use rustc_hash::FxHashSet;
use std::rc::Rc;

/// A loop that repeats itself and has events is followed for this many trips, unless the bound is greater.
const RECURRING_TRIPS: u32 = 32;

/// What it means for a loop to spin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spinning {
    Allowed,
    /// The loop is `mustprogress`, or its function `willreturn`.
    Undefined,
    /// Only some of its latches have the promise, or only a loop around it. LLVM's passes differ on whether that
    /// counts.
    Unclear,
}

/// What is the same for all passages of one loop.
pub struct Outline {
    head: BlockId,
    spinning: Spinning,
    latches: Vec<BlockId>,
    /// For each phi of the head, whether a branch, an effect or UB in the loop depends on it.
    steers: Vec<bool>,
}

/// Compares the states in which one passage comes to the head.
pub struct Watch {
    outline: Rc<Outline>,
    trips: u32,
    entered: Option<TermId>,
    repeated: Vec<TermId>,
    /// The start of the last trip, and that of the last whose number was a power of two. As in Brent's algorithm, the
    /// second finds a cycle of any length.
    earlier: [Option<Edge>; 2],
}

pub fn spinning(graph: &Graph, flow: &Flow) -> IndexVec<LoopId, Spinning> {
    let will_return = graph.attributes.will_return();
    let promising: FxHashSet<_> = graph.finite_loops.iter().collect();
    let mut has_latch: IndexVec<LoopId, _> = index_vec::index_vec![[false; 2]; flow.loops.len()];
    for (id, block) in graph.blocks.iter_enumerated() {
        let successors = block.exit.successors();
        for closed in flow.loops_around(id).filter(|&around| successors.contains(&flow.loops[around].head)) {
            has_latch[closed][usize::from(will_return || promising.contains(&id))] = true;
        }
    }
    let mut all: IndexVec<LoopId, Spinning> = IndexVec::new();
    for (cycle, [has_plain, has_promising]) in flow.loops.iter().zip(has_latch) {
        // A loop is numbered after the one around it.
        let is_within_promise = cycle.parent.is_some_and(|parent| all[parent] != Spinning::Allowed);
        all.push(match has_plain {
            false => Spinning::Undefined,
            true if has_promising || is_within_promise => Spinning::Unclear,
            true => Spinning::Allowed,
        });
    }
    all
}

impl Outline {
    pub fn of_all(graph: &Graph, layout: &Layout) -> IndexVec<LoopId, Rc<Self>> {
        let flow = &layout.flow;
        let mut members: IndexVec<LoopId, Vec<BlockId>> = flow.loops.iter().map(|_| Vec::new()).collect();
        for block in graph.blocks.indices() {
            flow.loops_around(block).for_each(|around| members[around].push(block));
        }
        let outline = |(id, spinning): (LoopId, &Spinning)| {
            let head = flow.loops[id].head;
            let is_latch = |block: &&BlockId| graph.blocks[**block].exit.successors().contains(&head);
            let latches = members[id].iter().filter(is_latch).copied().collect();
            Rc::new(Self { head, spinning: *spinning, latches, steers: steering(graph, layout, id, &members[id]) })
        };
        spinning(graph, flow).iter_enumerated().map(outline).collect()
    }
}

fn steering(graph: &Graph, layout: &Layout, id: LoopId, members: &[BlockId]) -> Vec<bool> {
    let (mut pending, mut needed) = (Vec::new(), FxHashSet::default());
    for block in members.iter().map(|&block| &graph.blocks[block]) {
        pending.extend(
            block.nodes.iter().copied().filter(|&node| graph.matters(node, Library::get())).chain(block.exit.operand()),
        );
    }
    while let Some(node) = pending.pop() {
        if layout.homes[node].is_some_and(|home| layout.flow.contains(id, home)) && needed.insert(node) {
            pending.extend(&graph.nodes[node].operands);
        }
    }
    graph.phis(layout.flow.loops[id].head).iter().map(|phi| needed.contains(phi)).collect()
}

impl Watch {
    pub fn new(outline: Rc<Outline>) -> Self {
        Self { outline, trips: 0, entered: None, repeated: Vec::new(), earlier: [None, None] }
    }

    /// Notes that a trip is about to start. False if it would show nothing new, whatever the inputs are.
    pub fn starts_trip(&mut self, machine: &Machine, edge: Option<&Edge>) -> bool {
        if let Some(edge) = edge {
            // Comparing what memory holds is too costly to do on every trip.
            let is_milestone = self.trips.is_power_of_two();
            let enough = RECURRING_TRIPS.max(machine.world.scenario.unroll[machine.side as usize]);
            let is_certain = |condition| machine.terms.and(edge.taken, condition) == edge.taken;
            if is_certain(self.spins(machine, edge, is_milestone))
                || is_milestone && self.trips >= enough && is_certain(self.recurs(machine, edge))
            {
                return false;
            }
            self.entered.get_or_insert(edge.taken);
            let last = self.earlier[0].replace(edge.clone());
            if self.trips > 0 && (self.trips - 1).is_power_of_two() || self.trips == 1 {
                self.earlier[1] = last;
            }
        }
        self.trips += 1;
        true
    }

    /// `visits` are those of the trip that has just been followed.
    pub fn ends_trip(&mut self, visits: &[(BlockId, TermId)]) {
        if self.trips == 2 {
            let latches = visits.iter().filter(|(block, _)| self.outline.latches.contains(block));
            self.repeated.extend(latches.map(|&(_, when)| when));
        }
    }

    /// Records the passage. `again` would start the first trip that is not followed.
    pub fn finish(self, machine: &mut Machine, again: Option<Edge>) {
        let (terms, head) = (machine.terms, self.outline.head);
        let (mut overruns, mut recurs) = (terms.bool(false), terms.bool(false));
        if let Some(edge) = again {
            let spins = self.spins(machine, &edge, true);
            overruns = terms.and_not(terms.and(edge.taken, edge.state.is_running), spins);
            if machine.world.scenario.fixed.is_some() {
                recurs = terms.and(overruns, self.recurs(machine, &edge));
            }
            (machine.reached, machine.state) = (edge.taken, edge.state);
            machine.span = machine.graph.blocks[head].exit_span;
            if self.outline.spinning == Spinning::Undefined {
                machine.fault(Fault::NoProgress, spins);
            } else {
                let ending = observe::observe_ending(machine, Label::NeverReturns, spins, &Type::void(), &[]);
                machine.run.observations.extend(ending);
            }
        }
        machine.run.overruns.extend(Some(overruns).filter(|&overruns| !terms.is_false(overruns)));
        let (entered, repeated) = (self.entered.unwrap_or(terms.bool(false)), terms.any(self.repeated));
        machine.run.passages.push(Passage { head, entered, repeated, overruns, recurs });
    }

    fn spins(&self, machine: &Machine, now: &Edge, reads_memory: bool) -> TermId {
        let terms = machine.terms;
        if self.outline.spinning == Spinning::Unclear {
            return terms.bool(false);
        }
        terms.any(self.earlier.iter().flatten().map(|earlier| {
            let [old, new] = [&earlier.state, &now.state];
            let is_quiet = terms.and(terms.eq(old.events, new.events), terms.eq(old.caught.0, new.caught.0));
            match terms.is_false(is_quiet) {
                true => is_quiet,
                false => terms.and(is_quiet, self.repeats(machine, [earlier, now], reads_memory)),
            }
        }))
    }

    fn recurs(&self, machine: &Machine, now: &Edge) -> TermId {
        // Not every event is progress, so a loop that is promised to make some may still be UB.
        let applies = self.outline.spinning == Spinning::Allowed
            && !machine.terms.marks(now.taken).meets(machine.side.freedoms());
        match &self.earlier[0] {
            Some(last) if applies && last.state.lives == now.state.lives => self.repeats(machine, [last, now], true),
            _ => machine.terms.bool(false),
        }
    }

    /// A condition under which the loop goes on from the second edge as it did from the first, given the same answers
    /// from outside.
    fn repeats(&self, machine: &Machine, [earlier, now]: [&Edge; 2], reads_memory: bool) -> TermId {
        let terms = machine.terms;
        let values = |must_steer: bool| {
            let phis = earlier.values.iter().zip(&now.values).zip(&self.outline.steers);
            let lanes =
                phis.filter(|(_, steers)| **steers || !must_steer).flat_map(|((old, new), _)| old.iter().zip(new));
            terms.all(lanes.map(|(&old, &new)| is_same(machine, old, new)))
        };
        let steering = values(true);
        if terms.is_false(steering) {
            return steering;
        }
        let condition = terms.all([earlier.taken, steering, has_same_memory(machine, [earlier, now], reads_memory)]);
        // A counter that is read only after the loop cannot get it to end. But if a choice can, each count is a result.
        let may_choose = terms.marks(terms.and(now.taken, condition)).meets(machine.side.freedoms());
        if may_choose { terms.and(condition, values(false)) } else { condition }
    }
}

fn is_same(machine: &Machine, old: Lane, new: Lane) -> TermId {
    let terms = machine.terms;
    // Asking for the same bits even of poison lets a counter settle the question without a solver.
    without_readings(machine, terms.and_not(terms.eq(old.bits, new.bits), terms.xor(old.poison, new.poison)))
}

fn has_same_memory(machine: &Machine, [earlier, now]: [&Edge; 2], reads_memory: bool) -> TermId {
    let (terms, old) = (machine.terms, &earlier.state);
    let State {
        contents,
        lives,
        escapes,
        is_running: _,
        events: _,
        event_range: _,
        hidden: _,
        caught: _,
        barriers: _,
        scope_instances: _,
    } = &now.state;
    if old.lives != *lives || old.escapes != *escapes || old.contents != *contents && !reads_memory {
        return terms.bool(false);
    }
    let privates = machine.run.privates.keys().map(|id| (terms.bool(true), id.term(terms)));
    let everything = Region::new(terms, terms.bool(true), privates);
    without_readings(
        machine,
        is_unchanged(machine.world, [(machine.side, old), (machine.side, &now.state)], &everything).0,
    )
}

/// That two readings of undef agree does not make the values the same.
fn without_readings(machine: &Machine, condition: TermId) -> TermId {
    if machine.terms.marks(condition).meets(machine.side.undef_uses()) { machine.terms.bool(false) } else { condition }
}
