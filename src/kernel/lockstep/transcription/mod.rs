//! Restates a pair of GIMPLE in LLVM's operations, which are those that the rule for [strips](super::strips) knows.
//!
//! It is done only if neither side has undef, so that each value is one number. The new sides compute the same numbers.
//! `before` may lose some of its UB, and `after` loses none. What overflows in `before` becomes poison, which is UB again
//! because all of `before` is taken to be defined.

mod counters;
mod operations;

use super::definedness::defined_nodes;
use crate::encode::Side;
use crate::graph::{BlockId, Effect, Exit, Graph, Op};

/// None if that cannot be done.
pub fn transcribed(graphs: &[Graph; 2]) -> Option<[Graph; 2]> {
    let is_total = |graph: &Graph| {
        let defined = defined_nodes(graph)?;
        graph.uses().all(|(node, ..)| defined[node]).then_some(())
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

/// Whether `after` can neither misread memory, nor leave it with a type that `before` does not.
fn have_one_type(graphs: &[Graph; 2]) -> bool {
    let types = |side: usize, is_wanted: fn(&Effect) -> bool| -> Vec<_> {
        let effects = graphs[side].effects().filter(|it| is_wanted(it.1));
        effects.map(|(_, effect)| effect.aliasing().and_then(|it| it.access_type.as_ref())).collect()
    };
    let writes = |it: &Effect| matches!(it, Effect::Store(_) | Effect::Fill(_) | Effect::Copy { .. });
    let (olds, reads) = (types(0, writes), types(1, |it| !matches!(it, Effect::Store(_) | Effect::Fill(_))));
    let has_blocks = types(1, |it| matches!(it, Effect::Fill(_) | Effect::Copy { .. })).iter().any(Option::is_some);
    !has_blocks
        && types(1, writes).into_iter().flatten().all(|new| {
            !olds.is_empty()
                && olds.iter().all(|&old| old == Some(new))
                && reads.iter().flatten().all(|read| new.agrees_with(read))
        })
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
    (!predecessors[to].contains(&from) && crate::graph::Flow::of(graph).is_head(to)).then_some(())?;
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
