//! Promises that loops end. Where `after` makes one, running forever is UB, so it must be UB in `before` too.

use super::Cut;
use crate::encode::endless::{Spinning, spinning};
use crate::encode::layout::Layout;
use crate::graph::{BlockId, Flow, FnAttr, Graph, LoopId};
use index_vec::IndexVec;

pub struct Progress {
    /// For each block of each side, the loops around it, the innermost first, and whether each is promised to end.
    loops: [IndexVec<BlockId, Vec<(LoopId, bool)>>; 2],
    /// For each block of `before`, whether it is the head of a loop.
    is_head: IndexVec<BlockId, bool>,
    /// Only `after` will return. Such a function may not even go on having events.
    is_stricter: bool,
}

impl Progress {
    pub fn of(graphs: &[Graph; 2], layouts: &[Layout; 2]) -> Self {
        Self {
            loops: [0, 1].map(|side| loops_around(&graphs[side], &layouts[side].flow)),
            is_head: graphs[0].blocks.indices().map(|block| layouts[0].flow.is_head(block)).collect(),
            is_stricter: (graphs[1].attributes.function - graphs[0].attributes.function).contains(FnAttr::WillReturn),
        }
    }

    /// Whether `before` may not pass `block` while `after` goes from one cut to its block `to`. An endless run of
    /// `before` that passes no such block stays in a loop that is promised to end.
    pub fn forbids(&self, from: Cut, to: BlockId, block: BlockId) -> bool {
        if !self.is_head[block] {
            return false;
        }
        let [olds, news] = &self.loops;
        let stays_promised = |around: &(LoopId, bool)| around.1 && news[to].contains(around);
        let own @ (_, is_promised) = olds[block][0];
        let has_no_promise = self.is_stricter || olds[block].iter().all(|&(_, is_promised)| !is_promised);
        // The promise of a loop does not cover a callee that spins, so it must not spread to one that is inlined there.
        let gains_promise = !is_promised
            && olds[from.blocks[0]].contains(&own)
            && news[from.blocks[1]].first().is_some_and(stays_promised);
        gains_promise || has_no_promise && news[from.blocks[1]].iter().any(stays_promised)
    }
}

fn loops_around(graph: &Graph, flow: &Flow) -> IndexVec<BlockId, Vec<(LoopId, bool)>> {
    let spinning = spinning(graph, flow);
    let around = |block| flow.loops_around(block).map(|id| (id, spinning[id] == Spinning::Undefined)).collect();
    graph.blocks.indices().map(around).collect()
}
