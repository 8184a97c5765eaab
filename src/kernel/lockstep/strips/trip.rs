//! Executes one trip of a loop as straight-line code: each block gets a guard, and each phi becomes a `select`.

use super::Strip;
use super::lanes::{Lanes, Operand, is_lanewise, reduced_by};
use super::shape::Shape;
use crate::encode::Side;
use crate::graph::{BlockId, Effect, Exit, NodeId, Op, Operation, Type};
use crate::kernel::lockstep::facts::Fact;
use crate::kernel::lockstep::operators::{Kind, OperatorId};
use crate::kernel::lockstep::program::Action;
use crate::kernel::lockstep::values::{Symbol, Value};
use crate::work::{self, Weight};
use rustc_hash::FxHashMap;

/// The values of a loop's nodes on one trip.
pub struct Trip {
    pub side: Side,
    /// Counted from the start of the strip.
    pub number: usize,
    nodes: FxHashMap<NodeId, Lanes>,
}

/// The guards of the edges into each block, with where they come from.
type Edges = FxHashMap<BlockId, Vec<(BlockId, Value)>>;

impl Strip<'_, '_, '_> {
    /// `phis` are those of the head, in their order.
    pub(super) fn run_trip(&mut self, side: Side, shape: &Shape, number: usize, phis: &[Lanes]) -> Option<Trip> {
        let program = &self.executor.programs[side as usize];
        let nodes = program.phis[shape.head()].iter().copied().zip(phis.iter().cloned()).collect();
        if program.is_total {
            phis.iter().flatten().for_each(|&phi| self.learn(Fact::Defined(phi), self.always));
        }
        let (mut trip, mut guards, mut edges) = (Trip { side, number, nodes }, Vec::new(), Edges::default());
        for (at, &block) in shape.blocks.iter().enumerate() {
            let incoming = edges.remove(&block).unwrap_or_default();
            let guard = guards.get(shape.first_alike[at]).copied().or_else(|| self.any(incoming.iter().map(|it| it.1)));
            let guard = *guards.push_mut(guard.unwrap_or(self.always));
            self.note_guard(side, guard);
            for &node in program.graph.blocks[block].nodes.iter().skip(if at == 0 { phis.len() } else { 0 }) {
                work::spend(Weight::Term, 1 + program.graph.nodes[node].ty.lane_count());
                let lanes = match program.actions[node] {
                    Action::Operator(operator) | Action::Event(operator) => {
                        self.execute(&trip, node, operator, guard)?
                    }
                    _ => self.merged(&trip, node, &incoming)?,
                };
                if program.is_total {
                    lanes.iter().for_each(|&lane| self.learn(Fact::Defined(lane), guard));
                }
                trip.nodes.insert(node, lanes);
            }
            for (to, taken) in self.ways_out(&trip, block, guard)? {
                edges.entry(to).or_default().push((block, taken));
            }
        }
        Some(trip)
    }

    pub(super) fn lanes_on(&mut self, trip: &Trip, node: NodeId) -> Option<Lanes> {
        match trip.nodes.get(&node) {
            Some(lanes) => Some(lanes.clone()),
            None => self.lanes_on_entry(trip.side, node),
        }
    }

    pub(super) fn lanes_on_entry(&mut self, side: Side, node: NodeId) -> Option<Lanes> {
        let value = self.executor.value(&self.path, side, node).ok()?;
        Some(self.lanes_or_scalar(value))
    }

    fn note_guard(&mut self, side: Side, guard: Value) {
        if side == Side::Before && guard != self.always {
            self.learn(Fact::Defined(guard), self.always);
        }
    }

    fn require(&mut self, side: Side, fact: Fact, guard: Value) {
        if side == Side::Before { self.learn(fact, guard) } else { self.obligations.push((fact, guard)) }
    }

    fn any(&mut self, bits: impl Iterator<Item = Value>) -> Option<Value> {
        bits.reduce(|sofar, bit| self.operate("llvm.or", &[], &[sofar, bit], 1))
    }

    pub(super) fn not(&mut self, bit: Value) -> Value {
        self.operate("llvm.xor", &[], &[bit, self.always], 1)
    }

    /// `bit` does not matter, and may be poison, where `guard` does not hold.
    pub(super) fn and(&mut self, guard: Value, bit: Value) -> Value {
        match () {
            () if guard == self.always => bit,
            () if bit == self.always => guard,
            () => self.operate("llvm.select", &[], &[guard, bit, self.executor.booleans[0]], 1),
        }
    }

    /// The successors of a block, each with the guard of its edge.
    fn ways_out(&mut self, trip: &Trip, block: BlockId, guard: Value) -> Option<Vec<(BlockId, Value)>> {
        let (selector, cases, default) = match &self.executor.programs[trip.side as usize].graph.blocks[block].exit {
            &Exit::Jump(to) => return Some(vec![(to, guard)]),
            Exit::Switch { selector, cases, default } => (self.lanes_on(trip, *selector)?[0], cases, *default),
            Exit::Return(_) | Exit::Unwind(_) | Exit::Unreachable => return None,
        };
        self.require(trip.side, Fact::Defined(selector), guard);
        let mut ways = Vec::new();
        for (key, to) in cases {
            let literal = self.executor.reasoner.values.constant(key.clone());
            let matches = match key.width() {
                1 if key.is_one() => selector,
                1 => self.not(selector),
                _ => self.operate("llvm.icmp", &["eq"], &[selector, literal], 1),
            };
            ways.push((*to, matches));
        }
        let matches = self.any(ways.iter().map(|it| it.1)).unwrap_or(self.executor.booleans[0]);
        ways.extend(default.map(|to| (to, self.not(matches))));
        for (_, taken) in &mut ways {
            *taken = self.and(guard, *taken);
            self.note_guard(trip.side, *taken);
        }
        Some(ways)
    }

    /// For a phi within the loop, or a node that does nothing.
    fn merged(&mut self, trip: &Trip, node: NodeId, incoming: &[(BlockId, Value)]) -> Option<Lanes> {
        let node = &self.executor.programs[trip.side as usize].graph.nodes[node];
        let Op::Phi(from) = &node.op else { return (node.ty.lane_count() == 0).then(Vec::new) };
        let (select, mut merged) = (Op::Encoded(Operation::named("llvm.select")), None::<Lanes>);
        for &(block, taken) in incoming {
            let own = self.lanes_on(trip, node.operands[from.iter().position(|&it| it == block)?])?;
            let choose = |(own, other): (Value, Value)| {
                if own == other {
                    own
                } else {
                    self.apply(&select, &[taken, own, other], &self.values().ty(own).clone())
                }
            };
            merged = Some(match merged {
                Some(others) => own.into_iter().zip(others).map(choose).collect(),
                None => own,
            });
        }
        merged
    }

    fn execute(&mut self, trip: &Trip, id: NodeId, operator: OperatorId, guard: Value) -> Option<Lanes> {
        let (side, graph) = (trip.side, self.executor.programs[trip.side as usize].graph);
        let (node, kind) = (&graph.nodes[id], self.values().operators.traits(operator).kind);
        let operand = |&it: &NodeId| Some(Operand { lanes: self.lanes_on(trip, it)?, ty: graph.nodes[it].ty.clone() });
        let operands: Vec<_> = node.operands.iter().map(operand).collect::<Option<_>>()?;
        let is_scalar = node.ty.lane_count() <= 1 && operands.iter().all(|it| matches!(it.ty, Type::Scalar(_)));
        let is_lanewise = is_scalar || is_lanewise(&node.op, &operands, &node.ty);
        let lane_type = node.ty.element().map_or_else(Type::void, Type::Scalar);
        let lanes = (0..node.ty.lane_count().max(1)).map(|at| operands.iter().map(|it| it.at(at)).collect::<Vec<_>>());
        Some(match kind {
            Kind::FastMath if matches!(node.op, Op::Effect(Effect::FastMath(it)) if it.is_empty()) => {
                operands[0].lanes.clone()
            }
            Kind::Literal | Kind::Function | Kind::Restriction | Kind::FastMath => {
                self.compute(&node.op, &operands, &node.ty)
            }
            Kind::Load | Kind::Store => self.access(trip, id, &operands, guard)?,
            Kind::Demand => {
                operands[0].lanes.iter().for_each(|&lane| self.require(side, Fact::Defined(lane), guard));
                operands[0].lanes.clone()
            }
            Kind::Erratic if side == Side::Before && node.ty.lane_count() == 0 => Lanes::new(),
            Kind::Hazard if is_lanewise => {
                let risks: Lanes = lanes.map(|operands| self.apply(&node.op, &operands, &lane_type)).collect();
                for &risk in &risks {
                    if self.values().kind(risk) == Some(Kind::Hazard) && !self.executor.reasoner.is_plain_division(risk)
                    {
                        self.require(side, Fact::Safe(risk), guard);
                    }
                }
                risks.into_iter().take(node.ty.lane_count()).collect()
            }
            Kind::Choice | Kind::Freeze if is_lanewise => {
                lanes.map(|it| self.choose(side, &node.op, &it, &lane_type)).collect()
            }
            Kind::Choice if let (Op::Encoded(operation), [start, vector]) = (&node.op, &operands[..]) => {
                let op = reduced_by(operation)?;
                vec![
                    vector
                        .lanes
                        .iter()
                        .fold(start.lanes[0], |sofar, &lane| self.choose(side, &op, &[sofar, lane], &lane_type)),
                ]
            }
            _ => return None,
        })
    }

    /// Each choice of `before` may come out as one of `after` does, if that is from operands which refine its own.
    fn choose(&mut self, side: Side, op: &Op, operands: &[Value], ty: &Type) -> Value {
        let operator = self.executor.reasoner.values.operators.id(op, ty);
        let open =
            if side == Side::After { self.choices.get(&operator).cloned().unwrap_or_default() } else { Vec::new() };
        let theirs = |this: &Self, choice| match this.values().symbol(choice) {
            Some(Symbol::Choice(_, theirs)) => theirs.clone(),
            _ => unreachable!("it is a choice"),
        };
        work::spend(Weight::Visit, open.len());
        let same = open.iter().position(|&choice| theirs(self, choice)[..] == *operands);
        let is_congruent = |&choice: &Value| {
            let olds = theirs(self, choice);
            olds.len() == operands.len()
                && olds.into_iter().zip(operands).all(|(old, &new)| self.is_congruent(old, new, self.always))
        };
        if let Some(at) = same.or_else(|| open.iter().position(is_congruent)) {
            return self.choices.entry(operator).or_default().remove(at);
        }
        let ty = self.values().operators.traits(operator).ty;
        let choice = self.executor.fresh(&mut self.path, Symbol::Choice(operator, operands.into()), ty);
        self.choices.entry(operator).or_default().extend((side == Side::Before).then_some(choice));
        choice
    }
}
