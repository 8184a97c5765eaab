//! Simplifies the control-flow graph: merges straight-line blocks, and bypasses empty ones. Each loop keeps its
//! entries, its latches and `mustprogress`.

use super::{BlockId, Exit, Flow, Graph, Node, Op};
use index_vec::index_vec;

impl Graph {
    pub fn straighten(&mut self) {
        self.join_blocks();
        self.bypass_empty_blocks();
        self.assert_well_formed("straighten");
    }

    /// Appends a block to its only predecessor, if that leads nowhere else.
    fn join_blocks(&mut self) {
        let predecessors = self.predecessors();
        for block in Flow::of(self).order() {
            while let Exit::Jump(next) = self.blocks[block].exit
                && next != Self::ENTRY
                && predecessors[next].len() == 1
                && self.phis(next).is_empty()
            {
                let nodes = std::mem::take(&mut self.blocks[next].nodes);
                self.blocks[block].nodes.extend(nodes);
                self.finite_loops.retain(|&latch| latch != block);
                self.move_exit(next, block, Exit::Unreachable);
            }
        }
    }

    fn bypass_empty_blocks(&mut self) {
        let (order, mut predecessors) = (Flow::of(self).order(), self.predecessors());
        let mut ranks = index_vec![usize::MAX; self.blocks.len()];
        order.iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank);
        for block in order {
            let Exit::Jump(next) = self.blocks[block].exit else { continue };
            let sources = predecessors[block].clone();
            let is_forward = ranks[block] < ranks[next] && sources.iter().all(|&source| ranks[source] < ranks[block]);
            // A phi has one value for each predecessor, however many edges come from it.
            let is_told_apart = self.phis(next).is_empty() || sources.iter().all(|it| !predecessors[next].contains(it));
            if block == Self::ENTRY || !self.blocks[block].nodes.is_empty() || !is_forward || !is_told_apart {
                continue;
            }
            for &source in &sources {
                self.blocks[source].exit.redirect(block, next);
            }
            for phi in self.phis(next).to_vec() {
                if let Node { op: Op::Phi(from), operands, .. } = &mut self.nodes[phi]
                    && let Some(at) = from.iter().position(|&source| source == block)
                {
                    from.splice(at..=at, sources.iter().copied());
                    operands.splice(at..=at, vec![operands[at]; sources.len()]);
                }
            }
            predecessors[next].retain(|source| *source != block && !sources.contains(source));
            predecessors[next].extend(sources);
            self.blocks[block].exit = Exit::Unreachable;
        }
    }
}

impl Exit {
    fn redirect(&mut self, old: BlockId, new: BlockId) {
        let targets = match self {
            Self::Jump(to) => vec![to],
            Self::Switch { cases, default, .. } => cases.iter_mut().map(|(_, to)| to).chain(default).collect(),
            Self::Return(_) | Self::Unwind(_) | Self::Unreachable => Vec::new(),
        };
        targets.into_iter().filter(|to| **to == old).for_each(|to| *to = new);
    }
}
