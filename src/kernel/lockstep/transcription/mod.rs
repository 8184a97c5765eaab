//! Restates a pair of GIMPLE in LLVM's operations, which are those that the rule for [strips](super::strips) knows.
//!
//! It is done only if neither side has undef, so that each value is one number. The new sides compute the same numbers.
//! `before` may lose some of its UB, and `after` loses none. What overflows in `before` becomes poison, which is UB again
//! because all of `before` is taken to be defined.

mod counters;
mod operations;

use super::definedness::defined_nodes;
use crate::encode::Side;
use crate::graph::{Access, BlockId, Effect, Exit, Flow, Graph, Op, Scalar};

/// None if that cannot be done.
pub fn transcribed(graphs: &[Graph; 2]) -> Option<[Graph; 2]> {
    let is_total = |graph: &Graph| {
        let defined = defined_nodes(graph)?;
        let computed =
            graph.blocks.iter().flat_map(|block| &block.nodes).filter(|&&it| graph.nodes[it].ty.lane_count() > 0);
        computed.copied().chain(graph.uses().map(|it| it.0)).all(|node| defined[node]).then_some(())
    };
    graphs.iter().try_for_each(is_total)?;
    have_one_type(graphs).then_some(())?;
    let mut graphs = graphs.clone();
    let keeps_sums = graphs[1].nodes.iter().any(|it| operations::is_compared_sum(&it.op));
    for (graph, side) in graphs.iter_mut().zip(Side::BOTH) {
        drop_types(graph);
        graph.blocks.indices().for_each(|block| _ = bypass(graph, block));
        operations::restate(graph, side, keeps_sums);
    }
    counters::count_lanes(&mut graphs[1]);
    Some(graphs)
}

/// Whether the types of the accesses cannot tell the sides apart: all have one, but for reads of single bytes that have
/// none. A fill or a copy is not restated, so it may have no type.
fn have_one_type(graphs: &[Graph; 2]) -> bool {
    let (mut types, mut has_byte_reads, mut has_byte_writes) = (Vec::new(), false, false);
    for (_, effect) in graphs.iter().flat_map(Graph::effects) {
        let ty =
            effect.aliasing().and_then(|it| it.access_type.as_ref()).filter(|it| !it.within.is_empty() || it.is_byte);
        let is_bytes = |access: &Access| access.fields.iter().all(|it| it.1.element() == Some(Scalar::Int(8)));
        match effect {
            Effect::Load(access) if is_bytes(access) && ty.is_none() => has_byte_reads = true,
            Effect::Load(_) => types.push(ty),
            Effect::Store(access) => {
                types.push(ty);
                has_byte_writes |= is_bytes(access);
            }
            Effect::Fill(_) | Effect::Copy { .. } if ty.is_some() => return false,
            Effect::Fill(_) | Effect::Copy { .. } => types.push(None),
            _ => {}
        }
    }
    // A typed read may not stand for several of bytes, nor may a typed write go for storing back what was there.
    let has_mixed_bytes = has_byte_reads && types.first().is_some_and(Option::is_some);
    types.iter().all(|it| *it == types[0]) && (!has_mixed_bytes || !has_byte_writes && !reads_by_type(&graphs[1]))
}

fn reads_by_type(graph: &Graph) -> bool {
    let is_typed = |access: &Access| access.aliasing.access_type.as_ref().is_some_and(|it| !it.within.is_empty());
    graph.effects().any(|(_, effect)| matches!(effect, Effect::Load(it) if is_typed(it)))
}

fn drop_types(graph: &mut Graph) {
    for node in &mut graph.nodes {
        if let Op::Effect(Effect::Load(access) | Effect::Store(access)) = &mut node.op {
            (access.aliasing.access_type, access.aliasing.lane_size) = (None, None);
        }
    }
}

/// GCC gives each loop an empty latch, and the rule wants the test to lead straight to the head.
fn bypass(graph: &mut Graph, block: BlockId) -> Option<()> {
    let (Exit::Jump(to), []) = (&graph.blocks[block].exit, &graph.blocks[block].nodes[..]) else { return None };
    let (to, predecessors) = (*to, graph.predecessors());
    let &[from] = &predecessors[block][..] else { return None };
    (!predecessors[to].contains(&from) && Flow::of(graph).is_head(to)).then_some(())?;
    graph.reached_from([to])[block].then_some(())?;
    let Exit::Switch { cases, default, .. } = &mut graph.blocks[from].exit else { return None };
    cases.iter_mut().map(|it| &mut it.1).chain(default).filter(|it| **it == block).for_each(|it| *it = to);
    graph.blocks[block].exit = Exit::Unreachable;
    for phi in graph.phis(to).to_vec() {
        let Op::Phi(blocks) = &mut graph.nodes[phi].op else { unreachable!("it is a phi") };
        blocks.iter_mut().filter(|it| **it == block).for_each(|it| *it = from);
    }
    Some(())
}
