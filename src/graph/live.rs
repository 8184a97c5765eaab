//! Predecessors, phis and liveness.

use super::{BlockId, Graph, NodeId, Op};
use index_vec::{IndexVec, index_vec};

impl Graph {
    /// Each is listed once.
    pub fn predecessors(&self) -> IndexVec<BlockId, Vec<BlockId>> {
        let mut predecessors: IndexVec<BlockId, Vec<BlockId>> = index_vec![Vec::new(); self.blocks.len()];
        for (id, block) in self.blocks.iter_enumerated() {
            for to in block.exit.successors() {
                if predecessors[to].last() != Some(&id) {
                    predecessors[to].push(id);
                }
            }
        }
        predecessors
    }

    pub fn phis(&self, block: BlockId) -> &[NodeId] {
        let nodes = &self.blocks[block].nodes;
        &nodes[..nodes.iter().take_while(|&&node| matches!(self.nodes[node].op, Op::Phi(_))).count()]
    }

    /// For each block, the nodes of other blocks that are live after its phis.
    pub fn live_values(&self) -> IndexVec<BlockId, Vec<NodeId>> {
        let (homes, predecessors) = (self.homes(), self.predecessors());
        let mut uses: Vec<_> = self.uses().filter_map(|(node, block, _)| Some((node, homes[node]?, block))).collect();
        uses.sort_unstable();
        let mut live: IndexVec<BlockId, Vec<NodeId>> = index_vec![Vec::new(); self.blocks.len()];
        let mut pending = Vec::new();
        for (node, home, block) in uses {
            pending.push(block);
            while let Some(block) = pending.pop() {
                if block != home && live[block].last() != Some(&node) {
                    live[block].push(node);
                    pending.extend(&predecessors[block]);
                }
            }
        }
        live
    }
}
