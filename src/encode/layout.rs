//! What executing a graph needs to know of its shape. It is worked out once, however often parts are executed.

use crate::graph::{BlockId, Flow, Graph, NodeId};
use index_vec::{IndexVec, index_vec};

pub struct Layout {
    pub flow: Flow,
    pub homes: IndexVec<NodeId, Option<BlockId>>,
    pub usage: IndexVec<NodeId, Usage>,
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub count: u32,
    /// Some use runs again without the node having run again.
    pub repeats: bool,
    pub leaves_loop: bool,
}

impl Layout {
    pub fn of(graph: &Graph) -> Self {
        let usage = index_vec![Usage::default(); graph.nodes.len()];
        let mut layout = Self { flow: Flow::of(graph), homes: graph.homes(), usage };
        for (node, block, _) in graph.uses() {
            let repeats =
                layout.homes[node].is_none_or(|home| layout.flow.innermost[block] != layout.flow.innermost[home]);
            layout.usage[node].count += 1;
            layout.usage[node].repeats |= repeats;
            layout.usage[node].leaves_loop |= layout.is_past_loop(node, block);
        }
        layout
    }

    /// Whether `block` is outside the innermost loop that computes `node`.
    pub fn is_past_loop(&self, node: NodeId, block: BlockId) -> bool {
        let own_loop = self.homes[node].and_then(|home| self.flow.innermost[home]);
        own_loop.is_some_and(|own| !self.flow.contains(own, block))
    }
}
