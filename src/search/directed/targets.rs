//! Where a fault is likely to show: the blocks in which the sides look different, and the edges of new checks.

use crate::graph::{BlockId, Exit, Graph, NodeId, Op, Type};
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

/// The distances between pointers that the overlap checks of `after` just let through, if it has such checks.
pub fn checked_gaps(graphs: &[Graph; 2]) -> Vec<u64> {
    let after = &graphs[1];
    let has_pointers = |node: NodeId| after.nodes[node].ty.has_pointers();
    let is_address = |&node: &NodeId| after.nodes[node].operands.iter().any(|&it| has_pointers(it));
    let is_distance =
        |node: NodeId| matches!(&after.nodes[node].operands[..], both @ [_, _] if both.iter().all(is_address));
    let tests = after.nodes.iter().filter(|it| it.ty == Type::int(1) && matches!(it.op, Op::Encoded(_)));
    let gap = |test: &crate::graph::Node| match test.operands[..] {
        [left, right] if has_pointers(left) && has_pointers(right) => Some(4),
        [distance, limit]
            if is_distance(distance)
                && let Op::Constant(limit) = &after.nodes[limit].op =>
        {
            limit.to_u64()
        }
        _ => None,
    };
    let is_reshaped = after.blocks.len() > graphs[0].blocks.len() + 2;
    tests.filter(|_| is_reshaped).filter_map(gap).filter(|&it| it < 1 << 12).collect()
}
