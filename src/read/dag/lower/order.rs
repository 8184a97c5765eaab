//! Which nodes must run before which. Every operand orders, whether it is a chain, glue or a value.

use crate::graph::{self, StepId};
use crate::read::dag::memory_operand::MemoryOperand;
use crate::read::dag::syntax::{Dag, Id, Node};
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};

pub struct Order {
    ancestors: IndexVec<Id, FixedBitSet>,
    /// The nodes with effects that have been lowered.
    steps: IndexVec<StepId, (Id, Reach)>,
    /// The calls, fences and the like, but for the branches and returns that end the block.
    barriers: Vec<Id>,
}

/// What the outside has to do with an effect.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Private,
    Reads,
    /// A store or an event.
    Changes,
}

/// The least and the most of a block's barriers that may run before a node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Position {
    least: usize,
    most: usize,
    pub barriers: usize,
}

impl Position {
    pub fn includes(self, other: Self) -> bool {
        self.least <= other.least && other.most <= self.most
    }
}

impl std::fmt::Display for Position {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { least, most, .. } = self;
        if least == most { write!(f, "after {least}") } else { write!(f, "after {least} to {most}") }?;
        write!(f, " of the block's calls and fences")
    }
}

fn is_branch(dag: &Dag, node: &Node) -> bool {
    node.operands.iter().any(|&operand| dag.opcode_of(operand) == "BasicBlock")
}

fn may_be_barrier(dag: &Dag, node: &Node) -> bool {
    const PLAIN: &[&str] = &["TokenFactor", "CopyToReg", "CopyFromReg", "callseq_start", "callseq_end", "merge_values"];
    let is_plain_access =
        MemoryOperand::of(node).is_some_and(|operand| !operand.synchronises() && operand.size.is_some());
    node.has_chain()
        && !is_plain_access
        && !PLAIN.contains(&node.opcode)
        && !["masked_", "lifetime."].iter().any(|family| node.opcode.starts_with(family))
        && super::strict::constrained(node).is_none()
        && super::library::routine_called(dag, node).is_none()
}

/// An order to run the nodes in. Calls and fences come as early as they can, after only what they depend on.
pub fn schedule(dag: &Dag) -> Vec<Id> {
    let mut needed_by = index_vec![dag.root(); dag.nodes.len()];
    for (id, node) in dag.nodes.iter_enumerated().rev() {
        if may_be_barrier(dag, node) {
            needed_by[id] = id;
        }
        for operand in &node.operands {
            needed_by[operand.node] = needed_by[operand.node].min(needed_by[id]);
        }
    }
    let mut ids: Vec<_> = dag.nodes.indices().collect();
    ids.sort_by_key(|&id| needed_by[id]);
    ids
}

impl Order {
    pub fn of(dag: &Dag) -> Self {
        let mut ancestors: IndexVec<Id, FixedBitSet> = IndexVec::new();
        for (id, node) in dag.nodes.iter_enumerated() {
            let mut own = FixedBitSet::with_capacity(id.index() + 1);
            own.insert(id.index());
            node.operands.iter().for_each(|operand| own.union_with(&ancestors[operand.node]));
            ancestors.push(own);
        }
        let is_barrier =
            |node: &Node| may_be_barrier(dag, node) && !is_branch(dag, node) && !super::control::is_return(node);
        let barriers = dag.nodes.indices().filter(|&id| is_barrier(&dag.nodes[id])).collect();
        Self { ancestors, steps: IndexVec::new(), barriers }
    }

    pub fn follows(&self, later: Id, earlier: Id) -> bool {
        self.ancestors[later].contains(earlier.index())
    }

    /// The place of an effect of `node` among those so far.
    pub fn step(&mut self, node: Id, reach: Reach) -> graph::Order {
        if self.steps.last() != Some(&(node, reach)) {
            self.steps.push((node, reach));
        }
        let unordered = self.steps.iter_enumerated().filter(|&(_, &(earlier, _))| !self.follows(node, earlier));
        graph::Order { step: self.steps.last_idx(), unordered: unordered.map(|(step, _)| step).collect() }
    }

    /// Whether `node` finds memory as the block did.
    pub fn precedes_all_writes(&self, dag: &Dag, node: Id) -> bool {
        let may_write = |it: &Node| match MemoryOperand::of(it) {
            Some(operand) => operand.stores || operand.synchronises(),
            None => it.opcode.starts_with("lifetime.") || may_be_barrier(dag, it) && !is_branch(dag, it),
        };
        dag.nodes.iter_enumerated().all(|(id, it)| !may_write(it) || self.follows(id, node))
    }

    /// How far the effects so far reach that `node` need not follow.
    pub fn unordered_with(&self, node: Id) -> impl Iterator<Item = Reach> {
        self.steps.iter().filter(move |&&(earlier, _)| !self.follows(node, earlier)).map(|&(_, reach)| reach)
    }

    pub fn position(&self, node: Id) -> Position {
        let others = || self.barriers.iter().filter(move |&&barrier| barrier != node);
        Position {
            least: others().filter(|&&barrier| self.follows(node, barrier)).count(),
            most: others().filter(|&&barrier| !self.follows(barrier, node)).count(),
            barriers: self.barriers.len(),
        }
    }
}
