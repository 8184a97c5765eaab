//! The blocks of `before` in which the sides look different.

use crate::graph::{BlockId, Exit, Graph, NodeId, Op};
use index_vec::IndexVec;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// A node is known by the operations this far below it.
const DEPTH: usize = 2;

/// A hash for each node and each branch, with its block.
fn outlines(graph: &Graph) -> Vec<(u64, BlockId)> {
    let own = |op: &Op| match op {
        &Op::Global(global) => FxBuildHasher.hash_one(&graph.globals[global].name),
        Op::Phi(_) => 0,
        op => FxBuildHasher.hash_one(op),
    };
    let mut hashes: IndexVec<NodeId, u64> = graph.nodes.iter().map(|it| own(&it.op)).collect();
    for _ in 0..DEPTH {
        let deeper = |(id, node): (NodeId, &crate::graph::Node)| {
            let operands: Vec<_> = node.operands.iter().map(|&it| hashes[it]).collect();
            FxBuildHasher.hash_one((hashes[id], operands))
        };
        hashes = graph.nodes.iter_enumerated().map(deeper).collect();
    }
    let first = |block: BlockId| graph.blocks[block].nodes.first().map(|&node| own(&graph.nodes[node].op));
    let of_exit = |exit: &Exit| {
        let keys =
            if let Exit::Switch { cases, .. } = exit { cases.iter().map(|it| &it.0).collect() } else { Vec::new() };
        let successors: Vec<_> = exit.successors().into_iter().map(first).collect();
        exit.operand().map(|operand| FxBuildHasher.hash_one((hashes[operand], keys, successors)))
    };
    let blocks = graph.blocks.iter_enumerated();
    blocks
        .flat_map(|(id, block)| {
            block.nodes.iter().map(|&it| hashes[it]).chain(of_exit(&block.exit)).map(move |it| (it, id))
        })
        .collect()
}

/// Each with a weight. Something that `before` has ten times and `after` nine may be gone from any of the ten blocks.
pub fn changed_blocks(graphs: &[Graph; 2]) -> Vec<(BlockId, f32)> {
    let (outlines, mut counts) = (graphs.each_ref().map(outlines), FxHashMap::<u64, [u32; 2]>::default());
    for (side, own) in outlines.iter().enumerate() {
        own.iter().for_each(|&(hash, _)| counts.entry(hash).or_default()[side] += 1);
    }
    let namesakes: FxHashMap<_, _> = graphs[0].blocks.iter_enumerated().rev().map(|(id, it)| (&it.name, id)).collect();
    let mut weights = index_vec::index_vec![0f32; graphs[0].blocks.len()];
    for (side, own) in outlines.iter().enumerate() {
        for &(hash, block) in own {
            let (count, other) = (counts[&hash][side], counts[&hash][1 - side]);
            let block: Option<BlockId> =
                if side == 0 { Some(block) } else { namesakes.get(&graphs[1].blocks[block].name).copied() };
            if let Some(block) = block {
                weights[block] = weights[block].max(count.saturating_sub(other) as f32 / count as f32);
            }
        }
    }
    weights.into_iter_enumerated().filter(|it| it.1 > 0.0).collect()
}
