//! Promises that loops end. Where `after` makes one, running forever is UB, so it must be UB in `before` too.

use crate::encode::layout::Layout;
use crate::graph::{BlockId, Deed, Flow, Graph, LoopId};
use index_vec::IndexVec;
use rustc_hash::FxHashSet;

pub struct Progress {
    /// For each block of `after`, the outermost loop around it that is promised to end.
    promised: IndexVec<BlockId, Option<LoopId>>,
    /// For each block of `before`, whether it is the head of a loop that is promised less.
    may_spin: IndexVec<BlockId, bool>,
}

impl Progress {
    pub fn of(graphs: &[Graph; 2], layouts: &[Layout; 2]) -> Self {
        let [old, new] = [0, 1].map(|side| promised_loops(&graphs[side], &layouts[side].flow));
        // A function that will return may not even go on having events.
        let is_stricter = (graphs[1].promises.deeds - graphs[0].promises.deeds).contains(Deed::NeverReturns);
        let may_spin = |(block, promised): (BlockId, &Option<LoopId>)| {
            layouts[0].flow.is_head(block) && (is_stricter || promised.is_none())
        };
        Self { promised: new, may_spin: old.iter_enumerated().map(may_spin).collect() }
    }

    /// Whether `before` may not pass `block` while `after` goes between these two of its own. An endless run of
    /// `before` that passes no such block stays in a loop that is promised to end.
    pub fn forbids(&self, [from, to]: [BlockId; 2], block: BlockId) -> bool {
        self.may_spin[block] && self.promised[from].is_some() && self.promised[from] == self.promised[to]
    }
}

fn promised_loops(graph: &Graph, flow: &Flow) -> IndexVec<BlockId, Option<LoopId>> {
    let will_return = graph.promises.deeds.contains(Deed::NeverReturns);
    let promising: FxHashSet<_> = graph.finite_loops.iter().collect();
    let mut is_promised: IndexVec<LoopId, bool> = flow.loops.iter().map(|_| true).collect();
    // LLVM heeds a loop's metadata only if every latch has it.
    for block in graph.blocks.indices().filter(|block| !will_return && !promising.contains(block)) {
        let successors = graph.blocks[block].exit.successors();
        flow.loops_around(block).for_each(|id| is_promised[id] &= !successors.contains(&flow.loops[id].head));
    }
    graph.blocks.indices().map(|block| flow.loops_around(block).filter(|&id| is_promised[id]).last()).collect()
}
