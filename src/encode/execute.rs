//! Runs one graph on symbolic inputs, along all paths at once. With inputs fixed, it is an interpreter.

use super::unknowns::{Site, Step, Trip};
use super::{Lane, Obstacle, Scenario, Side, Value, operation};
use crate::graph::{self, BlockId, Exit, Flow, Graph, Input, LoopId, NodeId, Op};
use crate::source::Span;
use crate::term::{self, TermId, Terms};
use index_vec::{IndexVec, index_vec};

/// Encoding stops once it has added this many terms.
const MAX_NEW_TERMS: usize = 3_000_000;

/// All that a graph does.
pub struct Run {
    /// Each way of reaching UB, in the order of execution.
    pub hazards: Vec<Hazard>,
    /// Some loop goes on for longer than it was followed.
    pub overruns: TermId,
    pub returns: TermId,
    pub result: Value,
    pub inputs: Vec<Value>,
    /// With inputs fixed: each named node that ran, under which condition, and its value.
    pub trace: Vec<(NodeId, TermId, Value)>,
}

pub struct Hazard {
    pub condition: TermId,
    pub span: Span,
    /// How long the trace was at that point.
    pub traced: usize,
}

/// Control on its way into a block, with the values for that block's phis.
struct Edge {
    taken: TermId,
    values: Vec<Value>,
}

struct Executor<'a> {
    scenario: Scenario<'a>,
    terms: &'a Terms,
    side: Side,
    graph: &'a Graph,
    flow: &'a Flow,
    homes: IndexVec<NodeId, Option<BlockId>>,
    usage: IndexVec<NodeId, Usage>,
    /// What each node gave when its block was last visited.
    latest: IndexVec<NodeId, Option<Value>>,
    /// For a node that is used after its loop: what it gave on the last trip that really ran it.
    surviving: IndexVec<NodeId, Option<Value>>,
    waiting: IndexVec<BlockId, Vec<Edge>>,
    returning: Vec<Edge>,
    block: BlockId,
    trip: Trip,
    reached: TermId,
    term_limit: usize,
    run: Run,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    count: u32,
    /// Some use runs again without the node having run again.
    repeats: bool,
    leaves_loop: bool,
}

/// `inputs` says what each argument may be, which is for `before` to decide.
pub fn execute(scenario: Scenario, side: Side, graph: &Graph, inputs: &[Input]) -> Result<Run, Obstacle> {
    let (terms, flow, homes) = (scenario.terms(), Flow::of(graph), graph.homes());
    let mut usage = index_vec![Usage::default(); graph.nodes.len()];
    for (node, block, _) in graph.uses() {
        let own_loop = homes[node].and_then(|home| flow.innermost[home]);
        usage[node].count += 1;
        usage[node].repeats |= homes[node].is_none() || flow.innermost[block] != own_loop;
        usage[node].leaves_loop |= own_loop.is_some_and(|own| flow.loops_around(block).all(|around| around != own));
    }
    let never = terms.bool(false);
    let mut executor = Executor {
        scenario,
        terms,
        side,
        graph,
        flow: &flow,
        homes,
        usage,
        latest: index_vec![None; graph.nodes.len()],
        surviving: index_vec![None; graph.nodes.len()],
        waiting: graph.blocks.iter().map(|_| Vec::new()).collect(),
        returning: Vec::new(),
        block: Graph::ENTRY,
        trip: Trip::default(),
        reached: terms.bool(true),
        term_limit: terms.len() + MAX_NEW_TERMS,
        run: Run {
            hazards: Vec::new(),
            overruns: never,
            returns: never,
            result: Value::new(),
            inputs: Vec::new(),
            trace: Vec::new(),
        },
    };
    executor.enter(inputs);
    executor.steps(&flow.steps)?;
    if let Some(mut edge) = merge(terms, executor.returning) {
        (executor.run.returns, executor.run.result) = (edge.taken, edge.values.remove(0));
    }
    Ok(executor.run)
}

/// One edge for several. Values are chosen by what tells the edges apart, so that a diamond gives what `select` does.
fn merge(terms: &Terms, mut edges: Vec<Edge>) -> Option<Edge> {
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
    let mut values = edges.pop()?.values;
    for (edge, &condition) in edges.iter().zip(&distinct).rev() {
        for (merged, own) in values.iter_mut().flatten().zip(edge.values.iter().flatten()) {
            *merged = Lane::choose(terms, condition, *own, *merged);
        }
    }
    Some(Edge { taken: terms.and(terms.all(common), terms.any(distinct)), values })
}

impl Executor<'_> {
    fn site(&self, node: NodeId, step: Step) -> Site {
        Site { side: self.side, trip: if self.homes[node].is_some() { self.trip } else { Trip::default() }, node, step }
    }

    fn enter(&mut self, inputs: &[Input]) {
        for (&id, &input) in self.graph.inputs.iter().zip(inputs) {
            let node = &self.graph.nodes[id];
            let name = node.name.as_deref().unwrap_or_default();
            let lane = |(lane, scalar): (usize, graph::Scalar)| {
                self.scenario.input(self.site(id, Step::Within(lane, 0)), input, name, lane, scalar.width())
            };
            let value: Value = node.ty.lanes().into_iter().enumerate().map(lane).collect();
            self.run.inputs.push(value.clone());
            self.latest[id] = Some(value);
        }
        self.waiting[Graph::ENTRY].push(Edge { taken: self.reached, values: Vec::new() });
    }

    fn steps(&mut self, steps: &[graph::Step]) -> Result<(), Obstacle> {
        steps.iter().try_for_each(|step| match *step {
            graph::Step::Block(block) => self.visit(block),
            graph::Step::Loop(id) => self.unroll(id),
        })
    }

    fn unroll(&mut self, id: LoopId) -> Result<(), Obstacle> {
        let (outer, cycle) = (self.trip, &self.flow.loops[id]);
        for iteration in 0..self.scenario.unroll[self.side as usize] {
            self.trip = self.scenario.unknowns.trip(outer, id, iteration);
            self.steps(&cycle.body)?;
            if self.waiting[cycle.head].is_empty() {
                break;
            }
        }
        self.trip = outer;
        let again = std::mem::take(&mut self.waiting[cycle.head]).into_iter().map(|edge| edge.taken);
        self.run.overruns = self.terms.any(again.chain([self.run.overruns]));
        Ok(())
    }

    fn visit(&mut self, id: BlockId) -> Result<(), Obstacle> {
        let Some(edge) = merge(self.terms, std::mem::take(&mut self.waiting[id])) else { return Ok(()) };
        (self.block, self.reached) = (id, edge.taken);
        let mut phis = edge.values.into_iter();
        for &node in &self.graph.blocks[id].nodes {
            let value = match phis.next() {
                Some(value) => value,
                None => self.evaluate(node)?,
            };
            self.define(node, value);
            if self.terms.len() > self.term_limit {
                return Err(Obstacle::TooLarge);
            }
        }
        self.leave(id)
    }

    fn define(&mut self, node: NodeId, value: Value) {
        if self.usage[node].leaves_loop {
            let earlier = self.surviving[node].take().unwrap_or_else(|| value.clone());
            let lanes =
                value.iter().zip(earlier).map(|(&now, earlier)| Lane::choose(self.terms, self.reached, now, earlier));
            self.surviving[node] = Some(lanes.collect());
        }
        if self.scenario.fixed.is_some() && self.graph.nodes[node].name.is_some() {
            self.run.trace.push((node, self.reached, value.clone()));
        }
        self.latest[node] = Some(value);
    }

    /// The value of `node` as one of its uses reads it.
    fn read(&mut self, node: NodeId, site: Site) -> Result<Value, Obstacle> {
        let own_loop = self.homes[node].and_then(|home| self.flow.innermost[home]);
        let is_past_loop = own_loop.is_some_and(|own| self.flow.loops_around(self.block).all(|around| around != own));
        let value = match if is_past_loop { &self.surviving[node] } else { &self.latest[node] } {
            Some(value) => value.clone(),
            None => {
                debug_assert!(self.homes[node].is_none(), "definitions come before their uses");
                let hazards = self.run.hazards.len();
                let value = self.evaluate(node)?;
                // A constant that can trap does so wherever it is used.
                self.latest[node] = (self.run.hazards.len() == hazards).then(|| value.clone());
                value
            }
        };
        let is_only_use = self.usage[node].count == 1 && !self.usage[node].repeats;
        Ok(if is_only_use { value } else { self.scenario.unknowns.anew(site, &value) })
    }

    fn hazard(&mut self, condition: TermId, span: Span) {
        if !self.terms.is_false(condition) {
            self.run.hazards.push(Hazard {
                condition: self.terms.and(self.reached, condition),
                span,
                traced: self.run.trace.len(),
            });
        }
    }

    fn evaluate(&mut self, id: NodeId) -> Result<Value, Obstacle> {
        let (terms, node) = (self.terms, &self.graph.nodes[id]);
        let operands =
            node.operands.iter().enumerate().map(|(at, &operand)| self.read(operand, self.site(id, Step::Operand(at))));
        let mut operands: Vec<Value> = operands.collect::<Result<_, _>>()?;
        let each_lane = |lane: &dyn Fn(usize, u32) -> Lane| {
            node.ty.lanes().iter().enumerate().map(|(at, ty)| lane(at, ty.width())).collect()
        };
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
            Op::Encoded(encoded) => {
                let applied =
                    operation::apply(self.scenario, self.site(id, Step::Within(0, 0)), self.graph, encoded, &operands)?;
                self.hazard(applied.ub, node.span);
                applied.value
            }
        })
    }

    fn leave(&mut self, id: BlockId) -> Result<(), Obstacle> {
        let (terms, block) = (self.terms, &self.graph.blocks[id]);
        let (side, trip) = (self.side, self.trip);
        let site = |node| Site { side, trip, node, step: Step::Exit(id) };
        match &block.exit {
            Exit::Unreachable => self.hazard(terms.bool(true), block.exit_span),
            Exit::Jump(to) => self.follow(*to, terms.bool(true))?,
            Exit::Return(node) => {
                let values = vec![self.read(*node, site(*node))?];
                self.returning.push(Edge { taken: self.reached, values });
            }
            Exit::Switch { selector, cases, default } => {
                let (unknowns, lane) = (self.scenario.unknowns, self.read(*selector, site(*selector))?[0]);
                self.hazard(terms.or(lane.poison, unknowns.is_undef(side, lane.bits)), block.exit_span);
                let selector = unknowns.settled(side, lane.bits);
                let mut ways: Vec<_> =
                    cases.iter().map(|(key, to)| (*to, terms.eq(selector, terms.constant(key.clone())))).collect();
                let unmatched = terms.not(terms.any(ways.iter().map(|&(_, matches)| matches)));
                match default {
                    Some(to) => ways.push((*to, unmatched)),
                    None => self.hazard(unmatched, block.exit_span),
                }
                ways.sort_by_key(|&(to, _)| to);
                for same_way in ways.chunk_by(|a, b| a.0 == b.0) {
                    self.follow(same_way[0].0, terms.any(same_way.iter().map(|&(_, matches)| matches)))?;
                }
            }
        }
        Ok(())
    }

    fn follow(&mut self, to: BlockId, condition: TermId) -> Result<(), Obstacle> {
        let taken = self.terms.and(self.reached, condition);
        if self.terms.is_false(taken) {
            return Ok(());
        }
        // Constants among the phis' operands can trap only if this edge is taken.
        let reached = std::mem::replace(&mut self.reached, taken);
        let mut values = Vec::new();
        for &phi in &self.graph.blocks[to].nodes {
            let Op::Phi(from) = &self.graph.nodes[phi].op else { break };
            let at = from.iter().position(|&block| block == self.block).expect("a phi lists every predecessor");
            values.push(self.read(self.graph.nodes[phi].operands[at], self.site(phi, Step::Operand(at)))?);
        }
        self.reached = reached;
        self.waiting[to].push(Edge { taken, values });
        Ok(())
    }
}
