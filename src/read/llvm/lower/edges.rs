//! The edges of the source that lowering has split or moved. Phis name them as they are written, until `repair_phis`.

use crate::builder::Builder;
use crate::graph::{BlockId, Effect, Graph, Node, NodeId, Op};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct SplitEdges {
    /// For a block that has been split, as by inlining, the part that holds its terminator.
    pub tails: FxHashMap<BlockId, BlockId>,
    /// For the normal edge of an `invoke`, the block that was put on it.
    pub normal_edges: FxHashMap<(BlockId, BlockId), BlockId>,
    /// For the unwind edge of an inlined `invoke`, the exception.
    pub thrown: FxHashMap<(BlockId, BlockId), NodeId>,
}

impl SplitEdges {
    /// Comes once all blocks are there.
    pub fn repair_phis(&self, graph: &mut Builder) {
        let Graph { blocks, nodes, .. } = &mut **graph;
        for (id, block) in blocks.iter_enumerated() {
            for &node in &block.nodes {
                let Op::Phi(predecessors) = &mut nodes[node].op else { continue };
                for from in predecessors {
                    let tail = self.tails.get(from).unwrap_or(from);
                    *from = *self.normal_edges.get(&(*tail, id)).unwrap_or(tail);
                }
            }
        }
        self.deliver_exceptions(graph);
    }

    /// A landing pad that an inlined `invoke` leads to gets what its body threw, which may not be the last thing self.thrown.
    fn deliver_exceptions(&self, graph: &mut Builder) {
        let pads: BTreeSet<_> = self.thrown.keys().map(|&(_, pad)| pad).collect();
        let predecessors = if pads.is_empty() { Default::default() } else { graph.predecessors() };
        for pad in pads {
            let is_exception = |&node: &NodeId| graph.nodes[node].op == Op::Effect(Effect::Exception);
            let Some(at) = graph.blocks[pad].nodes.iter().position(is_exception) else { continue };
            graph.blocks[pad].nodes[..=at].rotate_right(1);
            let phi = graph.blocks[pad].nodes[0];
            let Node { op, ty, span, .. } = graph.nodes[phi].clone();
            graph.span = span;
            for &from in &predecessors[pad] {
                graph.block = Some(from);
                let known = self.thrown.get(&(from, pad)).copied();
                let value = known.unwrap_or_else(|| graph.emit(op.clone(), Vec::new(), ty.clone()));
                graph.nodes[phi].operands.push(value);
            }
            graph.nodes[phi].op = Op::Phi(predecessors[pad].clone());
        }
    }
}
