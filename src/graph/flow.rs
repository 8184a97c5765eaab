//! The loop nest, as a weak topological order (Bourdoncle): loops are nested strongly connected components, reducible
//! or not, and every edge that is not a back edge leads forward. Also which blocks are reachable.

use super::{Block, BlockId, Effect, Exit, Graph, Op};
use index_vec::{IndexVec, index_vec};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use rustc_hash::FxHashMap;

index_vec::define_index_type! {
    pub struct LoopId = u32;
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Block(BlockId),
    Loop(LoopId),
}

/// Each trip starts at `head`. If the loop is irreducible, control may also enter it elsewhere.
pub struct Loop {
    pub head: BlockId,
    /// The head comes first.
    pub body: Vec<Step>,
    pub parent: Option<LoopId>,
}

/// Only blocks that the entry reaches appear.
pub struct Flow {
    pub steps: Vec<Step>,
    pub loops: IndexVec<LoopId, Loop>,
    pub innermost: IndexVec<BlockId, Option<LoopId>>,
}

impl Flow {
    pub fn of(graph: &Graph) -> Self {
        Self::nested_at_most(graph, usize::MAX).expect("no graph has that many loops")
    }

    /// The error is the head of a loop that lies deeper. Each level costs a pass over the blocks within it.
    pub(super) fn nested_at_most(graph: &Graph, most: usize) -> Result<Self, BlockId> {
        let edges = edges_among(graph, &graph.blocks.indices().collect::<Vec<_>>());
        let mut search = DfsPostOrder::new(&edges, NodeIndex::new(0));
        let mut order: Vec<_> = std::iter::from_fn(|| search.next(&edges)).map(|at| edges[at]).collect();
        order.reverse();
        let mut flow =
            Self { steps: Vec::new(), loops: IndexVec::new(), innermost: index_vec![None; graph.blocks.len()] };
        let mut pending = vec![(order, None, 0)];
        while let Some((blocks, inside, depth)) = pending.pop() {
            let edges = edges_among(graph, &blocks);
            for mut component in petgraph::algo::kosaraju_scc(&edges).into_iter().rev() {
                // The block that the search met first can be reached without passing the others, so it is the head.
                component.sort_unstable();
                let head = edges[component[0]];
                let step = if component.len() == 1 && !edges.contains_edge(component[0], component[0]) {
                    flow.innermost[head] = inside;
                    Step::Block(head)
                } else if depth == most {
                    return Err(head);
                } else {
                    let id = flow.loops.push(Loop { head, body: vec![Step::Block(head)], parent: inside });
                    flow.innermost[head] = Some(id);
                    pending.push((component[1..].iter().map(|&at| edges[at]).collect(), Some(id), depth + 1));
                    Step::Loop(id)
                };
                inside.map_or(&mut flow.steps, |id| &mut flow.loops[id].body).push(step);
            }
        }
        Ok(flow)
    }

    /// The blocks, each loop's together and its head first.
    pub fn order(&self) -> Vec<BlockId> {
        let (mut order, mut pending) = (Vec::new(), self.steps.iter().rev().collect::<Vec<_>>());
        while let Some(step) = pending.pop() {
            match *step {
                Step::Block(block) => order.push(block),
                Step::Loop(id) => pending.extend(self.loops[id].body.iter().rev()),
            }
        }
        order
    }

    pub fn is_head(&self, block: BlockId) -> bool {
        self.innermost[block].is_some_and(|id| self.loops[id].head == block)
    }

    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.loops_around(block).any(|around| around == id)
    }

    /// The loops around `block`, the innermost first.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost[block], |&id| self.loops[id].parent)
    }
}

impl Graph {
    /// A branch on a constant goes only one way, and one on poison or undef goes none.
    pub fn reached_from(&self, starts: impl IntoIterator<Item = BlockId>) -> IndexVec<BlockId, bool> {
        let (mut is_reached, mut pending) = (index_vec![false; self.blocks.len()], Vec::from_iter(starts));
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut is_reached[block], true) {
                pending.extend(self.possible_successors(block));
            }
        }
        is_reached
    }

    /// Whether every path runs into `unreachable` or a branch on poison, with no call or loop to keep it from there.
    pub fn is_plainly_undefined(&self) -> bool {
        let is_reached = self.reached_from([Self::ENTRY]);
        let is_call = |op: &Op| matches!(op, Op::Effect(Effect::Call(_) | Effect::Flat(_)));
        let may_end = |(id, block): (BlockId, &Block)| {
            let calls = || block.nodes.iter().any(|&node| is_call(&self.nodes[node].op));
            is_reached[id] && (matches!(block.exit, Exit::Return(_) | Exit::Unwind(_)) || calls())
        };
        !self.blocks.iter_enumerated().any(may_end) && Flow::of(self).loops.iter().all(|it| !is_reached[it.head])
    }

    fn possible_successors(&self, block: BlockId) -> Vec<BlockId> {
        let exit = &self.blocks[block].exit;
        let Exit::Switch { selector, cases, default } = exit else { return exit.successors() };
        match &self.nodes[*selector].op {
            Op::Constant(bits) => {
                cases.iter().find(|(key, _)| key == bits).map(|&(_, to)| to).or(*default).into_iter().collect()
            }
            Op::Poison | Op::Undef => Vec::new(),
            _ => exit.successors(),
        }
    }
}

/// The control-flow graph on `blocks` alone, with its nodes in the same order.
pub(super) fn edges_among(graph: &Graph, blocks: &[BlockId]) -> DiGraph<BlockId, ()> {
    let mut edges = DiGraph::new();
    let index: FxHashMap<_, _> = blocks.iter().map(|&block| (block, edges.add_node(block))).collect();
    for from in blocks {
        for to in graph.blocks[*from].exit.successors().iter().filter_map(|to| index.get(to)) {
            edges.add_edge(index[from], *to, ());
        }
    }
    edges
}
