//! Runs one graph on symbolic inputs, along all paths at once. With inputs fixed, it is an interpreter.

use super::effects::{self, arguments, observe, values};
use super::endless::{Outline, Watch};
use super::layout::Layout;
use super::machine::Machine;
use super::memory::{ObjectId, Pointer};
use super::run::Run;
use super::state::{Edge, State};
use super::unknowns::{Site, Step, Trip};
use super::world::World;
use super::{Lane, Obstacle, Scenario, Side, Traced, Value, operation};
use crate::graph::{self, BlockId, Exit, GlobalId, Graph, LoopId, NodeId, Op, PROVENANCE_BITS};
use crate::term::{self, TermId, Terms};
use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::rc::Rc;

/// Encoding stops once it has added this many terms.
const MAX_NEW_TERMS: usize = 3_000_000;
/// After this many trips of a loop, its growth says whether the bound will fit.
const TRIPS_TO_FORESEE: u32 = 4096;

/// The blocks that execution does not enter, each with the values that are live there.
pub type Stops<'g> = FxHashMap<BlockId, &'g [NodeId]>;

/// Sees each lane of each node as it is computed, and may put in its place one that the lane refines.
pub trait Mediator {
    fn mediate(&mut self, side: Side, node: NodeId, lane: Lane) -> Lane;
}

pub struct Executor<'a, 'm> {
    pub mediator: Option<&'m mut dyn Mediator>,
    machine: &'m mut Machine<'a>,
    scenario: Scenario<'a>,
    terms: &'a Terms,
    side: Side,
    graph: &'a Graph,
    layout: &'m Layout,
    stops: &'m Stops<'m>,
    is_between_cuts: bool,
    /// Empty for a region between cuts, whose loops must simply end.
    outlines: IndexVec<LoopId, Rc<Outline>>,
    /// What each node gave when its block was last visited.
    latest: FxHashMap<NodeId, Value>,
    /// For a node that is used after its loop: what it gave on the last trip that really ran it.
    surviving: FxHashMap<NodeId, Value>,
    waiting: FxHashMap<BlockId, Vec<Edge>>,
    stopped: BTreeMap<BlockId, Vec<Edge>>,
    returning: Vec<Edge>,
    block: BlockId,
    trip: Trip,
    forced_trips: u32,
    forced_until: usize,
    term_limit: usize,
}

/// What a side's globals start with, by name.
pub type Initialisers = FxHashMap<String, Vec<(u64, Value)>>;

/// `other` holds the initialisers of the side that ran first, which this one's must not contradict.
pub fn execute<'a>(
    world: &'a World<'a>,
    side: Side,
    other: Option<&Initialisers>,
) -> Result<(Run, Initialisers), Obstacle> {
    let mut machine = Machine::new(world, side);
    let (layout, stops) = (Layout::of(machine.graph), Stops::default());
    let entry = Edge { taken: machine.reached, state: machine.state.clone(), values: Vec::new() };
    let mut executor = Executor::new(&mut machine, &layout, &stops, Trip::default());
    (executor.is_between_cuts, executor.outlines) = (false, Outline::of_all(executor.graph, &layout));
    let initialisers = executor.initialise_globals(other)?;
    arguments::take_arguments(executor.machine);
    executor.run(Graph::ENTRY, entry, &[])?;
    Ok((machine.run, initialisers))
}

/// One edge for several. Values are chosen by what tells the edges apart, so that a diamond gives what `select` does.
pub fn merge(world: &World, mut edges: Vec<Edge>) -> Option<Edge> {
    let terms = world.terms;
    if edges.len() <= 1 {
        return edges.pop();
    }
    let conditions =
        |edge: &Edge| terms.args_of(edge.taken, &term::Op::And).map_or_else(|| vec![edge.taken], <[_]>::to_vec);
    let mut common = conditions(&edges[0]);
    for own in edges.iter().map(conditions) {
        common.retain(|condition| own.contains(condition));
    }
    let distinct = |edge| terms.all(conditions(edge).into_iter().filter(|condition| !common.contains(condition)));
    let distinct: Vec<_> = edges.iter().map(distinct).collect();
    let Edge { mut values, mut state, .. } = edges.pop()?;
    for (edge, &condition) in edges.iter().zip(&distinct).rev() {
        state = State::merge(&world.contents, &world.lives, condition, &edge.state, &state);
        for (merged, own) in values.iter_mut().flatten().zip(edge.values.iter().flatten()) {
            *merged = Lane::choose(terms, condition, *own, *merged);
        }
    }
    Some(Edge { taken: terms.and(terms.all(common), terms.any(distinct)), state, values })
}

impl<'a, 'm> Executor<'a, 'm> {
    pub fn new(machine: &'m mut Machine<'a>, layout: &'m Layout, stops: &'m Stops, trip: Trip) -> Self {
        let (terms, scenario) = (machine.terms, machine.world.scenario);
        Self {
            mediator: None,
            scenario,
            terms,
            side: machine.side,
            graph: machine.graph,
            machine,
            layout,
            stops,
            is_between_cuts: true,
            outlines: IndexVec::new(),
            latest: FxHashMap::default(),
            surviving: FxHashMap::default(),
            waiting: FxHashMap::default(),
            stopped: BTreeMap::new(),
            returning: Vec::new(),
            block: Graph::ENTRY,
            trip,
            forced_trips: scenario.forced_trips,
            forced_until: terms.requests().saturating_add(scenario.forced_work),
            term_limit: terms.len() + MAX_NEW_TERMS,
        }
    }

    /// Goes from `start`, where `live` have the last values of `edge`, to the end or to a stop on every path.
    pub fn run(
        mut self,
        start: BlockId,
        mut edge: Edge,
        live: &[NodeId],
    ) -> Result<BTreeMap<BlockId, Vec<Edge>>, Obstacle> {
        self.surviving.extend(live.iter().copied().zip(edge.values.split_off(edge.values.len() - live.len())));
        self.latest.extend(self.surviving.clone());
        self.latest.extend(self.graph.inputs.iter().copied().zip(self.machine.run.inputs.clone()));
        self.waiting.insert(start, vec![edge]);
        self.steps(&self.layout.flow.steps[self.layout.first_step[start]..])?;
        if self.is_between_cuts && !self.machine.run.raises.is_empty() {
            return Err(Obstacle::Unsupported("floating-point exceptions are not followed across cuts".into()));
        }
        if let Some(mut edge) = merge(self.machine.world, self.returning) {
            (self.machine.reached, self.machine.state) = (edge.taken, edge.state);
            observe::finish(self.machine, edge.values.remove(0));
        }
        Ok(self.stopped)
    }

    fn site(&self, node: NodeId, step: Step) -> Site {
        Site {
            side: self.side,
            trip: if self.layout.homes[node].is_some() { self.trip } else { Trip::default() },
            node,
            step,
        }
    }

    fn global_object(&self, global: GlobalId) -> ObjectId {
        ObjectId(
            ObjectId::FIRST_GLOBAL
                + self.machine.world.survey.global_positions[self.side as usize][global.index()] as u16,
        )
    }

    pub fn initialise_globals(&mut self, other: Option<&Initialisers>) -> Result<Initialisers, Obstacle> {
        let mut all = Initialisers::default();
        for (id, global) in self.graph.globals.iter_enumerated() {
            let Some((size, contents)) = global.size.zip(global.contents.as_ref()) else { continue };
            let part = |&(offset, node): &(u64, NodeId)| Ok((offset, &self.graph.nodes[node].ty, self.evaluate(node)?));
            let parts: Vec<_> = contents.iter().map(part).collect::<Result<_, Obstacle>>()?;
            if global.is_constant {
                let site =
                    Site { side: self.side, trip: Trip::default(), node: NodeId::new(0), step: Step::Within(0, 0) };
                values::define_constant(self.machine, site, self.global_object(id), size, &parts);
            }
            let plain = |lane: &Lane| Lane { bits: self.scenario.unknowns.without_freedoms(lane.bits), ..*lane };
            let parts: Vec<_> =
                parts.into_iter().map(|(offset, _, value)| (offset, value.iter().map(plain).collect())).collect();
            if other.and_then(|other| other.get(&global.name)).is_some_and(|theirs| *theirs != parts) {
                return Err(Obstacle::different_global(global));
            }
            all.insert(global.name.clone(), parts);
        }
        Ok(all)
    }

    fn steps(&mut self, steps: &[graph::Step]) -> Result<(), Obstacle> {
        for step in steps {
            match *step {
                _ if self.waiting.is_empty() => break,
                graph::Step::Block(block) => self.visit(block)?,
                graph::Step::Loop(id) => self.unroll(id)?,
            }
        }
        Ok(())
    }

    fn unroll(&mut self, id: LoopId) -> Result<(), Obstacle> {
        let (outer, cycle) = (self.trip, &self.layout.flow.loops[id]);
        let mut trips_left = self.scenario.unroll[self.side as usize];
        let (trips, size) = (trips_left, self.terms.len());
        let mut watch = self.outlines.get(id).cloned().map(Watch::new);
        for iteration in 0.. {
            let growth = (self.terms.len() - size) / (iteration as usize).max(1);
            if trips - trips_left == TRIPS_TO_FORESEE && size + growth * trips as usize > self.term_limit {
                return Err(Obstacle::TooLarge);
            }
            let entered = self.gather(cycle.head);
            if trips_left == 0 || entered.is_none() && iteration > 0 {
                break;
            }
            let edge = self.waiting.get(&cycle.head).and_then(|edges| edges.first());
            if watch.as_mut().is_some_and(|watch| !watch.starts_trip(self.machine, edge)) {
                break;
            }
            self.trip = self.scenario.unknowns.trip(outer, id, iteration);
            let visits = self.machine.run.visits.len();
            self.steps(&cycle.body)?;
            watch.iter_mut().for_each(|watch| watch.ends_trip(&self.machine.run.visits[visits..]));
            match self.gather(cycle.head) {
                again if again.is_some() && again == entered && self.may_force_trip() => self.forced_trips -= 1,
                _ => trips_left -= 1,
            }
        }
        self.trip = outer;
        let again = self.waiting.remove(&cycle.head).and_then(|edges| merge(self.machine.world, edges));
        match watch {
            Some(watch) => watch.finish(self.machine, again),
            None => self.machine.run.overruns.extend(again.map(|it| self.terms.and(it.taken, it.state.is_running))),
        }
        Ok(())
    }

    fn may_force_trip(&self) -> bool {
        self.forced_trips > 0 && self.terms.requests() < self.forced_until
    }

    /// Leaves at most one edge waiting at `block`, and says when that is taken.
    fn gather(&mut self, block: BlockId) -> Option<TermId> {
        let edge = merge(self.machine.world, self.waiting.remove(&block)?)?;
        let taken = edge.taken;
        self.waiting.insert(block, vec![edge]);
        Some(taken)
    }

    fn visit(&mut self, id: BlockId) -> Result<(), Obstacle> {
        let Some(edge) = self.waiting.remove(&id).and_then(|edges| merge(self.machine.world, edges)) else {
            return Ok(());
        };
        (self.block, self.machine.reached, self.machine.state) = (id, edge.taken, edge.state);
        self.machine.depth = self.layout.flow.loops_around(id).count();
        self.machine.run.visits.push((id, edge.taken));
        let mut phis = edge.values.into_iter();
        for &node in &self.graph.blocks[id].nodes {
            let when = self.scenario.traces.then(|| self.machine.is_executing());
            let (value, operands) = match phis.next() {
                Some(value) => (value.clone(), when.map(|_| vec![value])),
                None => {
                    let operands = self.operands(node)?;
                    let kept = when.map(|_| operands.clone());
                    (self.apply(node, operands)?, kept)
                }
            };
            if let Some((when, operands)) = when.zip(operands) {
                self.machine.run.trace.push(Traced {
                    block: id,
                    node: Some(node),
                    when,
                    operands,
                    value: value.clone(),
                });
            }
            self.define(node, value);
            if self.terms.len() > self.term_limit {
                return Err(Obstacle::TooLarge);
            }
        }
        let when = self.scenario.traces.then(|| self.machine.is_executing());
        self.leave(id)?;
        if let Some(when) = when {
            let operands = self.graph.blocks[id].exit.operand().and_then(|node| self.current(node)).cloned();
            let operands = operands.into_iter().collect();
            self.machine.run.trace.push(Traced { block: id, node: None, when, operands, value: Value::new() });
        }
        Ok(())
    }

    fn define(&mut self, node: NodeId, mut value: Value) {
        if let Some(mediator) = &mut self.mediator {
            value.iter_mut().for_each(|lane| *lane = mediator.mediate(self.side, node, *lane));
        }
        if self.layout.usage[node].leaves_loop {
            let earlier = self.surviving.remove(&node).unwrap_or_else(|| value.clone());
            let lanes = value
                .iter()
                .zip(earlier)
                .map(|(&now, earlier)| Lane::choose(self.terms, self.machine.reached, now, earlier));
            self.surviving.insert(node, lanes.collect());
        }
        self.latest.insert(node, value);
    }

    fn current(&self, node: NodeId) -> Option<&Value> {
        if self.layout.is_past_loop(node, self.block) { &self.surviving } else { &self.latest }.get(&node)
    }

    /// The value of `node` as one of its uses reads it.
    fn read(&mut self, node: NodeId, site: Site) -> Result<Value, Obstacle> {
        let value = match self.current(node) {
            Some(value) => value.clone(),
            None => {
                debug_assert!(self.layout.homes[node].is_none(), "definitions come before their uses");
                let hazards = self.machine.run.hazards.len();
                let value = self.evaluate(node)?;
                // A constant that can trap does so wherever it is used.
                self.latest.extend((self.machine.run.hazards.len() == hazards).then(|| (node, value.clone())));
                value
            }
        };
        let is_only_use = self.layout.usage[node].count == 1 && !self.layout.usage[node].repeats;
        Ok(if is_only_use { value } else { self.scenario.unknowns.anew(site, &value) })
    }

    fn evaluate(&mut self, id: NodeId) -> Result<Value, Obstacle> {
        let operands = self.operands(id)?;
        self.apply(id, operands)
    }

    fn operands(&mut self, id: NodeId) -> Result<Vec<Value>, Obstacle> {
        let operands = self.graph.nodes[id].operands.iter().enumerate();
        operands.map(|(at, &operand)| self.read(operand, self.site(id, Step::Operand(at)))).collect()
    }

    fn apply(&mut self, id: NodeId, mut operands: Vec<Value>) -> Result<Value, Obstacle> {
        let (terms, node) = (self.terms, &self.graph.nodes[id]);
        let each_lane = |lane: &dyn Fn(usize, u32) -> Lane| {
            node.ty.lanes().iter().enumerate().map(|(at, ty)| lane(at, ty.width())).collect()
        };
        if self.layout.homes[id].is_some() {
            self.machine.span = node.span;
        }
        Ok(match &node.op {
            Op::Input(_) | Op::Phi(_) => unreachable!("these get their values from outside the block"),
            Op::Constant(bits) => each_lane(&|_, _| Lane::defined(terms, terms.constant(bits.clone()))),
            Op::Poison => each_lane(&|_, width| Lane { bits: terms.zero(width), poison: terms.bool(true) }),
            Op::Undef => each_lane(&|at, width| {
                Lane::defined(terms, self.scenario.unknowns.undef(self.site(id, Step::Within(at, 0)), width))
            }),
            Op::Join => operands.into_iter().flatten().collect(),
            Op::Slice { first } => operands[0][*first..][..node.ty.lane_count()].into(),
            Op::Splice { first } => {
                let mut whole = operands.remove(0);
                whole[*first..][..operands[0].len()].copy_from_slice(&operands[0]);
                whole
            }
            Op::Global(global) => each_lane(&|_, width| {
                Lane::defined(
                    terms,
                    Pointer::untagged(
                        terms,
                        self.global_object(*global).term(terms),
                        terms.zero(width - PROVENANCE_BITS),
                    )
                    .bits(terms),
                )
            }),
            Op::Effect(effect) => effects::perform(self.machine, self.site(id, Step::Within(0, 0)), effect, &operands)?,
            Op::Encoded(encoded) => {
                let site = self.site(id, Step::Within(0, 0));
                operation::apply(self.machine, site, encoded, &operands)?
            }
        })
    }

    fn leave(&mut self, id: BlockId) -> Result<(), Obstacle> {
        let (terms, block) = (self.terms, &self.graph.blocks[id]);
        let (side, trip) = (self.side, self.trip);
        let site = |node| Site { side, trip, node, step: Step::Exit(id) };
        self.machine.span = block.exit_span;
        match &block.exit {
            Exit::Unreachable => self.machine.hazard(terms.bool(true)),
            Exit::Jump(to) if self.scenario.guide.is_some() => self.follow_guide(&[(*to, terms.bool(true))])?,
            Exit::Jump(to) => self.follow(*to, terms.bool(true))?,
            Exit::Return(node) => {
                let values = vec![self.read(*node, site(*node))?];
                self.returning.push(Edge { taken: self.machine.reached, state: self.machine.state.clone(), values });
            }
            Exit::Unwind(node) => {
                let exception = self.read(*node, site(*node))?;
                observe::resume(self.machine, &self.graph.nodes[*node].ty, &exception);
            }
            Exit::Switch { selector: node, cases, default } => {
                let selector = self.read(*node, site(*node))?[0];
                let selector = self.machine.defined(selector);
                let mut ways: Vec<_> =
                    cases.iter().map(|(key, to)| (*to, terms.eq(selector, terms.constant(key.clone())))).collect();
                let unmatched = terms.not(terms.any(ways.iter().map(|&(_, matches)| matches)));
                match default {
                    Some(to) => ways.push((*to, unmatched)),
                    None => self.machine.hazard(unmatched),
                }
                ways.sort_by_key(|&(to, _)| to);
                if self.scenario.guide.is_some() {
                    let same_ways = ways.chunk_by(|a, b| a.0 == b.0);
                    let ways: Vec<_> = same_ways.map(|all| (all[0].0, terms.any(all.iter().map(|it| it.1)))).collect();
                    return self.follow_guide(&ways);
                }
                for same_way in ways.chunk_by(|a, b| a.0 == b.0) {
                    let matches = Lane::defined(terms, terms.any(same_way.iter().map(|&(_, matches)| matches)));
                    // The other side may test for several keys at once.
                    let mediator = self.mediator.as_mut().filter(|_| cases.len() > 1);
                    let known =
                        mediator.map(|it| it.mediate(side, *node, matches)).filter(|it| terms.is_false(it.poison));
                    self.follow(same_way[0].0, known.unwrap_or(matches).bits)?;
                }
            }
        }
        Ok(())
    }

    fn follow_guide(&mut self, ways: &[(BlockId, TermId)]) -> Result<(), Obstacle> {
        let Some(guide) = self.scenario.guide.filter(|_| !self.terms.is_false(self.machine.state.is_running)) else {
            return Ok(());
        };
        self.follow(guide.branch(self.side, ways).ok_or(Obstacle::TooLarge)?, self.terms.bool(true))
    }

    fn follow(&mut self, to: BlockId, condition: TermId) -> Result<(), Obstacle> {
        let taken = self.terms.and(self.machine.reached, condition);
        if self.terms.is_false(taken) || self.terms.is_false(self.machine.state.is_running) {
            return Ok(());
        }
        // Constants among the phis' operands can trap only if this edge is taken.
        let reached = std::mem::replace(&mut self.machine.reached, taken);
        let mut values = Vec::new();
        for &phi in &self.graph.blocks[to].nodes {
            let Op::Phi(from) = &self.graph.nodes[phi].op else { break };
            let at = from.iter().position(|&block| block == self.block).expect("a phi lists every predecessor");
            values.push(self.read(self.graph.nodes[phi].operands[at], self.site(phi, Step::Operand(at)))?);
        }
        self.machine.reached = reached;
        let edges = match self.stops.get(&to) {
            Some(live) => {
                values.extend(live.iter().map(|&node| self.current(node).expect("it is defined on the way").clone()));
                self.stopped.entry(to).or_default()
            }
            None => self.waiting.entry(to).or_default(),
        };
        edges.push(Edge { taken, state: self.machine.state.clone(), values });
        Ok(())
    }
}
