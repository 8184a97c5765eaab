//! The loops that the rule for strips can follow: innermost ones with no events, which are left only at their latch.

use crate::graph::{BlockId, Exit, LoopId, NodeId, Op, Step, Type};
use crate::kernel::lockstep::operators::{Kind, Operators};
use crate::kernel::lockstep::program::{Action, Program};
use crate::work::{self, Weight};
use rustc_hash::{FxHashMap, FxHashSet};

/// A set of a loop's blocks is one word.
const MAX_BLOCKS: usize = 128;

pub struct Shape {
    pub id: LoopId,
    /// In topological order, from the head to the latch.
    pub blocks: Vec<BlockId>,
    /// For each of those, the position of the first that is executed on just the same trips.
    pub first_alike: Vec<usize>,
    pub exit: BlockId,
    /// The bit that the latch branches on, and the value for which it leaves.
    pub test: NodeId,
    pub leaves_on: bool,
    pub members: FxHashSet<NodeId>,
    /// The members that are used past the loop.
    pub live_out: Vec<NodeId>,
    pub has_vectors: bool,
    pub accesses: usize,
}

/// By the head of the loop.
pub type Shapes = FxHashMap<BlockId, Shape>;

pub fn shapes(program: &Program, operators: &Operators) -> Shapes {
    let all = program.flow.loops.indices().filter_map(|id| Shape::of(program, id, operators));
    let mut shapes: Shapes = all.map(|shape| (shape.head(), shape)).collect();
    if shapes.is_empty() {
        return shapes;
    }
    work::spend(Weight::Visit, program.graph.nodes.len());
    let homes = program.graph.homes();
    for (node, block, user) in program.graph.uses() {
        let block = user.and_then(|user| homes[user]).unwrap_or(block);
        if let Some(own) = homes[node].and_then(|home| program.flow.innermost[home])
            && program.flow.innermost[block] != Some(own)
            && let Some(shape) = shapes.get_mut(&program.flow.loops[own].head)
            && !shape.live_out.contains(&node)
        {
            shape.live_out.push(node);
        }
    }
    shapes
}

impl Shape {
    fn of(program: &Program, id: LoopId, operators: &Operators) -> Option<Self> {
        let as_block = |step: &Step| if let Step::Block(block) = *step { Some(block) } else { None };
        let blocks: Vec<_> = program.flow.loops[id].body.iter().map(as_block).collect::<Option<_>>()?;
        let (graph, &latch) = (program.graph, blocks.last().filter(|_| blocks.len() <= MAX_BLOCKS)?);
        let Exit::Switch { selector: test, ref cases, default } = graph.blocks[latch].exit else { return None };
        let target = |bit: bool| cases.iter().find(|it| it.0 == bit.into()).map(|it| it.1).or(default);
        let leaves_on = target(false)? == blocks[0];
        let exit = target(leaves_on).filter(|exit| !blocks.contains(exit))?;
        (graph.nodes[test].ty == Type::BOOL && target(!leaves_on)? == blocks[0]).then_some(())?;

        let members: FxHashSet<_> = blocks.iter().flat_map(|&block| &graph.blocks[block].nodes).copied().collect();
        let kinds = members.iter().map(|&node| kind_of(program, node, operators)).collect::<Option<Vec<_>>>()?;
        let is_vector = |node: &NodeId| graph.nodes[*node].ty.lane_count() > 1;
        let has_vectors =
            members.iter().any(|node| is_vector(node) || graph.nodes[*node].operands.iter().any(is_vector));
        Some(Self {
            id,
            first_alike: first_alike(program, &blocks)?,
            blocks,
            exit,
            test,
            leaves_on,
            has_vectors,
            members,
            live_out: Vec::new(),
            accesses: kinds.iter().filter(|it| matches!(it, Kind::Load | Kind::Store)).count(),
        })
    }

    pub fn head(&self) -> BlockId {
        self.blocks[0]
    }

    pub fn latch(&self) -> BlockId {
        self.blocks[self.blocks.len() - 1]
    }

    /// What a phi of the head is given for the next trip.
    pub fn next(&self, program: &Program, phi: NodeId) -> NodeId {
        let node = &program.graph.nodes[phi];
        let Op::Phi(from) = &node.op else { unreachable!("it is a phi") };
        node.operands[from.iter().position(|&it| it == self.latch()).expect("a phi lists every predecessor")]
    }
}

/// None if a trip cannot have the node.
fn kind_of(program: &Program, node: NodeId, operators: &Operators) -> Option<Kind> {
    let kind = match program.actions[node] {
        Action::None => Kind::Literal,
        // A masked access is an event to the walk, but not here.
        Action::Operator(operator) | Action::Event(operator) => operators.traits(operator).kind,
        Action::Allocate { .. } | Action::Lifetime { .. } => return None,
    };
    let is_pure = matches!(kind, Kind::Literal | Kind::Function | Kind::Restriction | Kind::FastMath);
    let is_followed =
        matches!(kind, Kind::Hazard | Kind::Demand | Kind::Choice | Kind::Freeze | Kind::Load | Kind::Store);
    (is_pure || is_followed || kind == Kind::Erratic).then_some(kind)
}

/// Two blocks are executed on the same trips if one dominates the other, which post-dominates it. None if a block other
/// than the latch can leave the loop or go back.
fn first_alike(program: &Program, blocks: &[BlockId]) -> Option<Vec<usize>> {
    let (last, mut successors) = (blocks.len() - 1, Vec::new());
    for (at, &block) in blocks[..last].iter().enumerate() {
        let exit = &program.graph.blocks[block].exit;
        let is_total = match exit {
            Exit::Switch { cases, default: None, .. } => cases.len() == 2 && cases[0].0.width() == 1,
            _ => true,
        };
        let later = |to: BlockId| blocks.iter().position(|&it| it == to).filter(|&it| it > at);
        let own: Vec<_> = exit.successors().into_iter().map(later).collect::<Option<_>>()?;
        successors.push((is_total && !own.is_empty()).then_some(own)?);
    }
    let (mut above, mut below) = (vec![u128::MAX; blocks.len()], vec![1 << last; blocks.len()]);
    above[0] = 1;
    for (at, own) in successors.iter().enumerate() {
        own.iter().for_each(|&to| above[to] &= above[at] | 1 << to);
    }
    for (at, own) in successors.iter().enumerate().rev() {
        below[at] = own.iter().fold(u128::MAX, |all, &to| all & below[to]) | 1 << at;
    }
    let first = |at: usize| (0..at).find(|&other| above[at] >> other & 1 == 1 && below[other] >> at & 1 == 1);
    Some((0..blocks.len()).map(|at| first(at).unwrap_or(at)).collect())
}
