//! Guesses which places of the two graphs are reached together. A wrong guess can only cost a proof.

use super::diff;
use crate::encode::{RegionEncoder, Side};
use crate::graph::{BlockId, Effect, Exit, Flow, Graph, LoopId, NodeId, Op};
use crate::kernel::Goal;
use crate::stats::Step;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::collections::BTreeMap;
use std::hash::BuildHasher;

/// Straight code is cut after a call once it has this many landmarks, and after a store once it has twice as many.
const STRETCH: usize = 8;
const MAX_PARTNERS: usize = 4;

pub struct Aligned<'g> {
    pub goal: Goal<'g>,
    /// For the head of each loop of `after`, the blocks of `before` that may go with it, the likeliest first.
    pub(super) partners: BTreeMap<BlockId, Vec<BlockId>>,
    /// Further pairs of blocks, outside loops or in them.
    pub(super) pairs: Vec<[BlockId; 2]>,
}

/// Something that passes seldom add, remove or move.
#[derive(Clone, Copy)]
struct Landmark {
    kind: Kind,
    detail: u64,
    block: BlockId,
    node: Option<NodeId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Join,
    Head,
    Call,
    Load,
    Write,
    Branch,
    Return,
}

impl PartialEq for Landmark {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, self.detail) == (other.kind, other.detail)
    }
}

struct Outline {
    flow: Flow,
    landmarks: Vec<Landmark>,
}

impl<'g> Aligned<'g> {
    /// Long blocks are split where they can be cut. A small function is cut only in its loops.
    pub fn new(goal: &Goal<'g>) -> Self {
        let _timer = Step::Aligning.begin();
        let mut aligned = align(goal.tidied());
        if super::is_small(aligned.goal.graphs()) {
            aligned.pairs.clear();
        }
        aligned
    }

    pub fn has_cycles(&self) -> bool {
        !self.partners.is_empty()
    }
}

fn align(mut goal: Goal) -> Aligned {
    let graphs = goal.graphs();
    let outlines = graphs.each_ref().map(Outline::of);
    let matches = diff::common(&outlines[0].landmarks, &outlines[1].landmarks);
    let matched: Vec<_> = matches.iter().map(|&(x, y)| [outlines[0].landmarks[x], outlines[1].landmarks[y]]).collect();
    let heads = outlines[1].flow.loops.indices();
    let partners =
        heads.map(|id| (outlines[1].flow.loops[id].head, partners(graphs, &outlines, &matched, id))).collect();
    let (mut pairs, mut splits, mut stretch) = (Vec::new(), Vec::new(), 0);
    for (at, &[old, new]) in matched.iter().enumerate() {
        let is_next = |at: usize| matches.get(at + 1) == Some(&(matches[at].0 + 1, matches[at].1 + 1));
        let is_firm = is_next(at) && outlines[0].depth(old.block) == outlines[1].depth(new.block);
        stretch += 1;
        match (new.kind, old.node.zip(new.node)) {
            (Kind::Head, _) => {}
            (Kind::Join, _) if is_firm => pairs.push([old.block, new.block]),
            (Kind::Call, Some(nodes)) if is_firm && stretch >= STRETCH => splits.push(([old.block, new.block], nodes)),
            (Kind::Write, Some(nodes)) if is_firm && stretch >= 2 * STRETCH => {
                splits.push(([old.block, new.block], nodes));
            }
            _ => continue,
        }
        stretch = 0;
    }
    // From the back, so that each node is still in the block that it started in.
    for (blocks, (old, new)) in splits.into_iter().rev() {
        pairs.push([goal.split_after(Side::Before, blocks[0], old), goal.split_after(Side::After, blocks[1], new)]);
    }
    let allowed = goal.graphs().each_ref().map(RegionEncoder::allows_cuts);
    pairs.retain(|&[old, new]| allowed[0][old] && allowed[1][new]);
    let mut aligned = Aligned { goal, partners, pairs };
    aligned.partners.retain(|&head, olds| {
        olds.retain(|&old| allowed[0][old]);
        allowed[1][head] && !olds.is_empty()
    });
    aligned
}

impl Outline {
    fn of(graph: &Graph) -> Self {
        let (flow, predecessors, mut landmarks) = (Flow::of(graph), graph.predecessors(), Vec::new());
        for (id, block) in graph.blocks.iter_enumerated() {
            let mut add = |kind, detail, node| landmarks.push(Landmark { kind, detail, block: id, node });
            if predecessors[id].len() > 1 {
                add(if flow.is_head(id) { Kind::Head } else { Kind::Join }, 0, None);
            }
            for &node in &block.nodes {
                let (kind, detail) = match &graph.nodes[node].op {
                    Op::Effect(Effect::Call(_)) => (Kind::Call, FxBuildHasher.hash_one(graph.callee_name(node))),
                    Op::Effect(Effect::Load(access)) => (Kind::Load, access.size),
                    Op::Effect(Effect::Store(access)) => (Kind::Write, access.size),
                    Op::Effect(Effect::Fill(_) | Effect::Copy { .. }) => (Kind::Write, 0),
                    _ => continue,
                };
                add(kind, detail, Some(node));
            }
            match &block.exit {
                Exit::Switch { cases, .. } => add(Kind::Branch, cases.len() as u64, None),
                Exit::Return(_) | Exit::Unwind(_) => add(Kind::Return, 0, None),
                Exit::Jump(_) | Exit::Unreachable => {}
            }
        }
        Self { flow, landmarks }
    }

    fn depth(&self, block: BlockId) -> usize {
        self.flow.loops_around(block).count()
    }

    /// The kinds of landmark that a loop has.
    fn contents(&self, id: LoopId) -> Vec<(Kind, u64)> {
        let inside = self.landmarks.iter().filter(|landmark| self.flow.innermost[landmark.block] == Some(id));
        let mut kinds = Vec::new();
        for landmark in inside.map(|landmark| (landmark.kind, landmark.detail)) {
            kinds.extend((!kinds.contains(&landmark)).then_some(landmark));
        }
        kinds
    }
}

/// The blocks of `before` that the head of loop `id` of `after` may stand for.
fn partners(graphs: &[Graph; 2], [old, new]: &[Outline; 2], matched: &[[Landmark; 2]], id: LoopId) -> Vec<BlockId> {
    let head = new.flow.loops[id].head;
    let inside = || matched.iter().filter(|[_, landmark]| new.flow.innermost[landmark.block] == Some(id));
    let mut votes: FxHashMap<LoopId, usize> = FxHashMap::default();
    for own in inside().filter_map(|[landmark, _]| old.flow.innermost[landmark.block]) {
        *votes.entry(own).or_default() += 1;
    }
    // Copies of a block keep its name as the start of theirs. A number is no name.
    let name = &graphs[1].blocks[head].name;
    let is_namesake = |block: &BlockId| {
        let own = &graphs[0].blocks[*block].name;
        let is_copy = name.strip_prefix(own.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        is_copy && own.bytes().any(|byte| byte.is_ascii_alphabetic()) && old.depth(*block) == new.depth(head)
    };
    let namesake =
        graphs[0].blocks.indices().filter(is_namesake).max_by_key(|&block| graphs[0].blocks[block].name.len());
    let mut loops: Vec<_> = votes.keys().copied().collect();
    if votes.is_empty() {
        loops.extend(old.flow.loops.indices());
        // The diff has given the landmarks to another copy of this loop.
        let kinds = new.contents(id);
        loops.sort_by_cached_key(|&other| {
            let theirs = old.contents(other);
            let shared = kinds.iter().filter(|kind| theirs.contains(kind)).count();
            (kinds.len() + theirs.len() - 2 * shared, old.depth(old.flow.loops[other].head).abs_diff(new.depth(head)))
        });
    } else {
        loops.sort_by_key(|other| (std::cmp::Reverse(votes[other]), *other));
    }
    let mut found: Vec<_> = namesake.into_iter().collect();
    for other in loops.into_iter().take(2) {
        let own_head = old.flow.loops[other].head;
        // Rotation makes a head of the block that follows the first test.
        let (mut tested, mut successors) = (own_head, graphs[0].blocks[own_head].exit.successors());
        for _ in 0..MAX_PARTNERS {
            let [next] = successors[..] else { break };
            (tested, successors) = (next, graphs[0].blocks[next].exit.successors());
        }
        let has_exit = successors.iter().any(|&block| !old.flow.contains(other, block));
        let next = successors.into_iter().find(|&block| has_exit && old.flow.contains(other, block) && block != tested);
        let exits_first = graphs[1].blocks[head].exit.successors().iter().any(|&block| !new.flow.contains(id, block));
        let is_latch = graphs[1].blocks[head].exit.successors().contains(&head);
        let is_rotated = tested == own_head
            && (!exits_first || is_latch)
            && old.flow.loops[other].body.len() > new.flow.loops[id].body.len();
        found.extend(if is_rotated { [next, Some(own_head)] } else { [Some(own_head), next] }.into_iter().flatten());
        let first =
            inside().map(|[landmark, _]| landmark.block).find(|&block| old.flow.innermost[block] == Some(other));
        found.extend(first);
    }
    let mut distinct = Vec::new();
    found.into_iter().for_each(|block| distinct.extend((!distinct.contains(&block)).then_some(block)));
    distinct.truncate(MAX_PARTNERS);
    distinct
}
