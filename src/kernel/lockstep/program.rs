//! One side as the walk needs it: its operators, its loops, and where paths are merged.

use super::definedness::defined_nodes;
use super::objects::{ObjectId, Objects};
use super::operators::{Kind, OperatorId, Operators};
use super::strips::Shapes;
use super::values::fingerprint;
use crate::encode::Side;
use crate::graph::{BlockId, Effect, Exit, Flow, Graph, LoopId, NodeId, Op, Scope};
use crate::work::{self, Weight};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use std::cell::OnceCell;

/// Paths are not merged for the sake of this many nodes at the end of the function.
const SHORT_ENDING: usize = 8;
const MAX_JUMPS: usize = 12;
const SIGNATURE_LENGTH: usize = 4;

/// Just before a node, or the exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub block: BlockId,
    pub index: usize,
}

#[derive(Clone, Copy)]
pub enum Action {
    /// An input, a global, a phi, an effect on flat memory, or something that has no effect here.
    None,
    Operator(OperatorId),
    /// An operator that both sides must execute together.
    Event(OperatorId),
    Allocate {
        object: ObjectId,
        has_lifetime: bool,
    },
    /// Of a private object.
    Lifetime {
        object: ObjectId,
        starts: bool,
    },
}

pub struct Program<'g> {
    pub graph: &'g Graph,
    pub flow: Flow,
    /// The place of each block in the weak topological order.
    pub ranks: IndexVec<BlockId, usize>,
    pub actions: IndexVec<NodeId, Action>,
    pub is_in_block: IndexVec<NodeId, bool>,
    /// Only of `before`, since a value of `after` may be replaced by one that is less defined.
    pub defined: Option<IndexVec<NodeId, bool>>,
    pub is_total: bool,
    pub phis: IndexVec<BlockId, &'g [NodeId]>,
    /// Whether paths wait for each other at the start of the block.
    pub is_junction: IndexVec<BlockId, bool>,
    starts: IndexVec<BlockId, SmallVec<[LoopId; 1]>>,
    pub loops: IndexVec<LoopId, LoopSummary>,
    pub shapes: OnceCell<Shapes>,
    /// Of `after`: whether it looks as if a loop has been vectorised or unrolled.
    pub expects_strips: OnceCell<bool>,
}

#[derive(Clone, Default)]
pub struct LoopSummary {
    pub has_events: bool,
    pub writes_shared: bool,
    pub private_objects: Vec<ObjectId>,
}

/// What the actions of one side depend on besides its graph.
pub struct Setting<'s> {
    pub side: Side,
    pub objects: &'s Objects,
    /// A loop does not share its junction with the one within it, which may be passed in strips.
    pub keeps_heads: bool,
    /// The alias scopes that the accesses of `after` mention. The declarations of others do not matter.
    pub scopes: &'s FxHashSet<Scope>,
    /// The nodes whose claim to keep off the stack is known to be true, and so can be left out.
    pub off_stack: &'s FxHashSet<NodeId>,
}

impl<'g> Program<'g> {
    /// None if it has an operation that the walk cannot execute.
    pub fn of(graph: &'g Graph, setting: &Setting, operators: &mut Operators) -> Option<Self> {
        work::spend(Weight::Term, graph.nodes.len());
        let actions =
            graph.nodes.indices().map(|node| action(graph, node, setting, operators)).collect::<Option<_>>()?;
        let (flow, mut ranks) = (Flow::of(graph), index_vec![usize::MAX; graph.blocks.len()]);
        flow.order().into_iter().enumerate().for_each(|(rank, block)| ranks[block] = rank);
        let is_in_block = graph.homes().iter().map(Option::is_some).collect();
        let (is_junction, starts) =
            (index_vec![false; graph.blocks.len()], index_vec![SmallVec::new(); graph.blocks.len()]);
        let loops = index_vec![LoopSummary::default(); flow.loops.len()];
        let phis = graph.blocks.indices().map(|block| graph.phis(block)).collect();
        let defined = (setting.side == Side::Before).then(|| defined_nodes(graph)).flatten();
        let mut program = Self {
            graph,
            flow,
            ranks,
            actions,
            is_in_block,
            defined,
            is_total: false,
            phis,
            is_junction,
            starts,
            loops,
            shapes: OnceCell::new(),
            expects_strips: OnceCell::new(),
        };
        program.find_junctions(setting.keeps_heads);
        program.summarise_loops(setting, operators);
        Some(program)
    }

    /// It has UB wherever it computes poison.
    pub fn take_as_total(&mut self) {
        let has_value = |node: &crate::graph::Node| node.ty.lane_count() > 0;
        (self.defined, self.is_total) = (Some(self.graph.nodes.iter().map(has_value).collect()), true);
    }

    /// The nodes of the block that do something.
    fn work(&self, block: BlockId) -> impl Iterator<Item = NodeId> {
        self.graph.blocks[block].nodes.iter().copied().filter(|&node| !matches!(self.actions[node], Action::None))
    }

    pub fn is_busy(&self, block: BlockId) -> bool {
        self.work(block).next().is_some() || !matches!(self.graph.blocks[block].exit, Exit::Jump(_))
    }

    /// `block`, and those that jumps lead to from there.
    fn jumps(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let next =
            |&block: &BlockId| if let Exit::Jump(next) = self.graph.blocks[block].exit { Some(next) } else { None };
        std::iter::successors(Some(block), next).take(MAX_JUMPS)
    }

    /// Passes add and remove empty blocks all the time, so paths wait only where something is about to be done.
    fn find_junctions(&mut self, keeps_heads: bool) {
        let predecessors = self.graph.predecessors();
        for block in
            self.flow.order().into_iter().filter(|&block| predecessors[block].len() > 1 || self.flow.is_head(block))
        {
            let first = self.jumps(block).find(|&it| self.is_busy(it)).unwrap_or(block);
            let is_kept = keeps_heads && self.flow.is_head(block);
            let first =
                if is_kept && self.jumps(block).skip(1).any(|it| self.flow.is_head(it)) { block } else { first };
            let is_ending =
                self.graph.blocks[first].exit.successors().is_empty() && self.work(first).count() <= SHORT_ENDING;
            self.is_junction[first] |= !is_ending;
            self.starts[first].extend(self.flow.innermost[block].filter(|_| self.flow.is_head(block)));
        }
    }

    fn summarise_loops(&mut self, setting: &Setting, operators: &Operators) {
        for (id, block) in self.graph.blocks.iter_enumerated().filter(|(id, _)| self.flow.innermost[*id].is_some()) {
            let mut own = LoopSummary::default();
            for &node in &block.nodes {
                match self.actions[node] {
                    Action::Event(_) => (own.has_events, own.writes_shared) = (true, true),
                    Action::Lifetime { object, .. } => own.private_objects.push(object),
                    Action::Operator(it) if matches!(operators.traits(it).kind, Kind::Store | Kind::Block) => {
                        let object = setting.objects.private(setting.side, self.graph.nodes[node].operands[0]);
                        own.writes_shared |= object.is_none();
                        own.private_objects.extend(object);
                    }
                    _ => {}
                }
            }
            for around in self.flow.loops_around(id) {
                let all = &mut self.loops[around];
                (all.has_events, all.writes_shared) =
                    (all.has_events | own.has_events, all.writes_shared | own.writes_shared);
                all.private_objects.extend(&own.private_objects);
            }
        }
    }

    /// The loops that start a new trip at `position`, the outermost first.
    pub fn loops_at(&self, Position { block, index }: Position) -> &[LoopId] {
        if index == self.phis[block].len() { &self.starts[block] } else { &[] }
    }

    /// Whether jumps alone lead from the end of `block` to the start of a loop.
    pub fn leads_to_loop(&self, block: BlockId) -> bool {
        self.jumps(block).skip(1).any(|block| self.flow.is_head(block))
    }

    /// A hash of the first few things that are done from the start of `block`.
    pub fn signature(&self, block: BlockId) -> u64 {
        let operator = |node: NodeId| match self.actions[node] {
            Action::Operator(operator) | Action::Event(operator) => Some(operator),
            _ => None,
        };
        let constants = |node: NodeId| self.graph.nodes[node].operands.iter().filter(|&&it| !self.is_in_block[it]);
        let outline =
            |node| constants(node).fold(fingerprint(operator(node)), |all, &it| fingerprint((all, operator(it))));
        let nodes = self.jumps(block).flat_map(|block| self.work(block)).take(SIGNATURE_LENGTH);
        nodes.map(outline).fold(0, |all, own| fingerprint((all, own)))
    }

    /// Whether code with this signature starts just past the next branch.
    pub fn comes_to(&self, block: BlockId, signature: u64) -> bool {
        let last = self.jumps(block).last().unwrap_or(block);
        self.graph.blocks[last].exit.successors().into_iter().any(|next| self.signature(next) == signature)
    }

    pub fn makes_pointers(&self, operators: &Operators) -> bool {
        let mut actions = self.graph.blocks.iter().flat_map(|block| &block.nodes).map(|&node| self.actions[node]);
        actions.any(|action| matches!(action, Action::Operator(it) if operators.traits(it).makes_pointer))
    }
}

fn action(graph: &Graph, id: NodeId, setting: &Setting, operators: &mut Operators) -> Option<Action> {
    let (node, &Setting { side, objects, scopes, off_stack, .. }) = (&graph.nodes[id], setting);
    let is_wanted = || matches!(&graph.nodes[node.operands[1]].op, Op::Constant(bits) if bits.is_one());
    let operator = match &node.op {
        Op::Input(_) | Op::Global(_) | Op::Phi(_) | Op::Effect(Effect::Flat(_)) => return Some(Action::None),
        Op::Effect(Effect::NewScope(scope)) if !scopes.contains(scope) => return Some(Action::None),
        Op::Encoded(_) if off_stack.contains(&id) => return Some(Action::None),
        Op::Effect(Effect::Call(call)) if off_stack.contains(&id) => {
            let mut call = (**call).clone();
            call.at_site.function -= crate::graph::FnAttr::NoCallerStack;
            operators.id(&Op::Effect(Effect::Call(call.into())), &node.ty)
        }
        Op::Effect(Effect::Allocate(it)) if let Some(object) = objects.made_by(side, id) => {
            return Some(Action::Allocate { object, has_lifetime: it.has_lifetime });
        }
        &Op::Effect(Effect::Lifetime { starts }) if let Some(object) = objects.private(side, node.operands[0]) => {
            return Some(Action::Lifetime { object, starts });
        }
        op => operators.id(op, &node.ty),
    };
    match operators.traits(operator).kind {
        Kind::Unsupported => None,
        Kind::Event => Some(Action::Event(operator)),
        Kind::Load | Kind::Store if !is_wanted() => Some(Action::Event(operator)),
        _ => Some(Action::Operator(operator)),
    }
}
