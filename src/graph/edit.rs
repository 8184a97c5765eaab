//! Changes to a graph that keep its meaning. Proofs rest on that, for the edited graph is what gets encoded.

use super::{BlockId, Exit, Flow, Graph, Node, NodeId, Op, Operation};
use index_vec::{IndexVec, index_vec};

/// The one thing that edits need to know of what operations mean.
pub trait Purity {
    /// Whether it can never be UB, so that a use whose result is not needed can be left out.
    fn is_pure(&self, operation: &Operation) -> bool;
}

/// A batch of replace-all-uses. A replacement may itself be replaced, but never in a cycle.
pub(super) struct Replacements(IndexVec<NodeId, NodeId>);

impl Replacements {
    pub fn none(graph: &Graph) -> Self {
        Self(graph.nodes.indices().collect())
    }

    pub fn add(&mut self, node: NodeId, value: NodeId) {
        self.0[node] = value;
    }

    pub fn resolve(&mut self, node: NodeId) -> NodeId {
        let mut end = node;
        while self.0[end] != end {
            end = self.0[end];
        }
        let mut step = node;
        while step != end {
            step = std::mem::replace(&mut self.0[step], end);
        }
        end
    }

    pub fn apply(mut self, graph: &mut Graph) {
        let resolved: IndexVec<NodeId, NodeId> = graph.nodes.indices().map(|node| self.resolve(node)).collect();
        debug_assert!(resolved.iter_enumerated().all(|(old, &new)| graph.nodes[old].ty == graph.nodes[new].ty));
        graph.replace_uses(|node| resolved[node]);
        graph.remove(|node| resolved[node] != node);
    }
}

impl Graph {
    /// Whether `node` has an effect or can be UB, and so counts even if its value is not used.
    pub fn matters(&self, node: NodeId, library: &impl Purity) -> bool {
        match &self.nodes[node].op {
            Op::Encoded(operation) => !library.is_pure(operation),
            Op::Effect(effect) => !effect.is_pure(),
            Op::Global(_)
            | Op::Input(_)
            | Op::Constant(_)
            | Op::Poison
            | Op::Undef
            | Op::Phi(_)
            | Op::Join
            | Op::Slice { .. }
            | Op::Splice { .. } => false,
        }
    }

    /// A constant that can trap does so wherever it is used, even by a node that is dead.
    pub fn has_trapping_constant(&self, library: &impl Purity) -> bool {
        self.homes().iter_enumerated().any(|(node, home)| home.is_none() && self.matters(node, library))
    }

    /// Takes nodes that nothing uses out of their blocks. Their ids stay valid.
    pub(super) fn remove(&mut self, is_gone: impl Fn(NodeId) -> bool) {
        let mut is_removed = index_vec![false; self.nodes.len()];
        for block in &mut self.blocks {
            for node in block.nodes.extract_if(.., |node| is_gone(*node)) {
                (self.nodes[node].op, self.nodes[node].operands, is_removed[node]) = (Op::Poison, Vec::new(), true);
            }
        }
        // `check` could not tell: such a use would read a constant poison, and `before` would allow more than it does.
        debug_assert!(self.uses().all(|(node, ..)| !is_removed[node]), "a removed node is still used");
    }

    /// Turns branches on constants into jumps, and empties the blocks that can then not be reached.
    pub fn fold_branches(&mut self) {
        for block in &mut self.blocks {
            if let Exit::Switch { selector, cases, default } = &block.exit
                && let Op::Constant(value) = &self.nodes[*selector].op
            {
                let taken = cases.iter().find(|(key, _)| key == value).map(|&(_, to)| to).or(*default);
                block.exit = taken.map_or(Exit::Unreachable, Exit::Jump);
            }
        }
        let mut is_reached = index_vec![false; self.blocks.len()];
        Flow::of(self).order().into_iter().for_each(|block| is_reached[block] = true);
        for (_, block) in self.blocks.iter_mut_enumerated().filter(|(id, _)| !is_reached[*id]) {
            block.exit = Exit::Unreachable;
        }
        for (block, predecessors) in self.predecessors().iter_enumerated() {
            for phi in self.phis(block).to_vec() {
                if let Node { op: Op::Phi(from), operands, .. } = &mut self.nodes[phi] {
                    let entries = from.iter().copied().zip(operands.iter().copied());
                    (*from, *operands) = entries.filter(|(from, _)| predecessors.contains(from)).unzip();
                }
            }
        }
        let homes = self.homes();
        self.remove(|node| homes[node].is_some_and(|home| !is_reached[home]));
        self.assert_well_formed("fold_branches");
    }

    /// Removes trivial phis, and then dead code.
    pub fn tidy(&mut self, library: &impl Purity) {
        if self.has_trapping_constant(library) {
            return;
        }
        let mut replacements = Replacements::none(self);
        let mut phis: Vec<_> = self.blocks.indices().flat_map(|block| self.phis(block)).copied().collect();
        loop {
            let count = phis.len();
            phis.retain(|&phi| {
                let values = self.nodes[phi].operands.iter().map(|&operand| replacements.resolve(operand));
                let values: Vec<_> = values.filter(|&value| value != phi).collect();
                let only = values.first().filter(|&&first| values.iter().all(|&other| self.are_one(first, other)));
                only.map(|&value| replacements.add(phi, value)).is_none()
            });
            if phis.len() == count {
                break;
            }
        }
        replacements.apply(self);
        let mut is_needed = index_vec![false; self.nodes.len()];
        let roots = self.blocks.iter().flat_map(|block| {
            block.nodes.iter().copied().filter(|&node| self.matters(node, library)).chain(block.exit.operand())
        });
        let mut pending: Vec<_> = roots.collect();
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_needed[node], true) {
                pending.extend(&self.nodes[node].operands);
            }
        }
        self.remove(|node| !is_needed[node]);
        self.assert_well_formed("tidy");
    }

    /// Readers make a node for each mention of a constant.
    fn are_one(&self, a: NodeId, b: NodeId) -> bool {
        let op = &self.nodes[a].op;
        a == b || matches!(op, Op::Constant(_) | Op::Global(_) | Op::Poison | Op::Undef) && *op == self.nodes[b].op
    }

    /// Moves what follows `node` in `block` to a new block, and gives that.
    pub fn split_after(&mut self, block: BlockId, node: NodeId) -> BlockId {
        let tail = self.add_block(self.blocks[block].name.clone(), self.blocks[block].exit_span);
        let at = self.blocks[block].nodes.iter().rposition(|&other| other == node).expect("it is in the block");
        self.blocks[tail].nodes = self.blocks[block].nodes.split_off(at + 1);
        self.move_exit(block, tail, Exit::Jump(tail));
        // A graph is split many times over, so only what a split can break is checked.
        assert!(self.phis(tail).is_empty(), "the split is among the phis");
        tail
    }

    /// Gives `tail` the exit of `block`, which gets `exit` instead. The phis of its successors, and `mustprogress`,
    /// follow.
    pub(super) fn move_exit(&mut self, block: BlockId, tail: BlockId, exit: Exit) {
        self.blocks[tail].exit = std::mem::replace(&mut self.blocks[block].exit, exit);
        let rename = |from: &mut BlockId| *from = if *from == block { tail } else { *from };
        for successor in self.blocks[tail].exit.successors() {
            for phi in self.phis(successor).to_vec() {
                if let Op::Phi(from) = &mut self.nodes[phi].op {
                    from.iter_mut().for_each(rename);
                }
            }
        }
        self.finite_loops.iter_mut().for_each(rename);
    }
}
