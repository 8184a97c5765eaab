//! Which nodes must run before which. Every operand orders, whether it is a chain, glue or a value.

use crate::graph::{self, StepId};
use crate::read::dag::memory_operand::MemoryOperand;
use crate::read::dag::syntax::{Dag, Id, Node};
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};

pub struct Order {
    ancestors: IndexVec<Id, FixedBitSet>,
    /// The nodes with effects that have been lowered, and whether the outside can see those effects.
    steps: IndexVec<StepId, (Id, bool)>,
}

fn may_be_barrier(dag: &Dag, node: &Node) -> bool {
    const PLAIN: &[&str] = &["TokenFactor", "CopyToReg", "CopyFromReg", "callseq_start", "callseq_end", "merge_values"];
    let is_plain_access =
        MemoryOperand::of(node).is_some_and(|operand| !operand.synchronises() && operand.size.is_some());
    node.has_chain()
        && !is_plain_access
        && !PLAIN.contains(&node.opcode)
        && !["masked_", "strict_", "lifetime."].iter().any(|family| node.opcode.starts_with(family))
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
        Self { ancestors, steps: IndexVec::new() }
    }

    pub fn follows(&self, later: Id, earlier: Id) -> bool {
        self.ancestors[later].contains(earlier.index())
    }

    /// The place of an effect of `node` among those so far.
    pub fn step(&mut self, node: Id, is_visible: bool) -> graph::Order {
        if self.steps.last() != Some(&(node, is_visible)) {
            self.steps.push((node, is_visible));
        }
        let unordered = self.steps.iter_enumerated().filter(|&(_, &(earlier, _))| !self.follows(node, earlier));
        graph::Order { step: self.steps.last_idx(), unordered: unordered.map(|(step, _)| step).collect() }
    }

    /// Whether `node` finds memory as the block did.
    pub fn precedes_all_writes(&self, dag: &Dag, node: Id) -> bool {
        let is_branch = |it: &Node| it.operands.iter().any(|&operand| dag.opcode_of(operand) == "BasicBlock");
        let may_write = |it: &Node| match MemoryOperand::of(it) {
            Some(operand) => operand.stores || operand.synchronises(),
            None => it.opcode.starts_with("lifetime.") || may_be_barrier(dag, it) && !is_branch(it),
        };
        dag.nodes.iter_enumerated().all(|(id, it)| !may_write(it) || self.follows(id, node))
    }

    pub fn follows_all_visible(&self, node: Id) -> bool {
        self.steps.iter().all(|&(earlier, is_visible)| !is_visible || self.follows(node, earlier))
    }
}
