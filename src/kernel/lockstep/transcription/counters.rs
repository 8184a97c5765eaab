//! GCC's vector loop counts its own trips. The rule for strips wants it to count those of the scalar loop.

use crate::bits::Bits;
use crate::graph::{BlockId, Effect, Exit, Flow, Graph, NodeId, Op, Operation, Type};
use crate::kernel::lockstep::objects::Users;

pub fn count_lanes(graph: &mut Graph) {
    let flow = Flow::of(graph);
    for cycle in &flow.loops {
        if flow.loops.iter().all(|it| it.parent.is_none_or(|parent| flow.loops[parent].head != cycle.head)) {
            _ = scale(graph, &flow, cycle.head);
        }
    }
}

fn operands<'g>(graph: &'g Graph, node: NodeId, name: &str, flags: &[&str]) -> Option<&'g [NodeId]> {
    let node = &graph.nodes[node];
    matches!(&node.op, Op::Encoded(it) if it.name == name && it.flags == flags).then_some(&node.operands)
}

fn number(graph: &Graph, node: NodeId) -> Option<u64> {
    if let Op::Constant(bits) = &graph.nodes[node].op { bits.to_u64() } else { None }
}

/// A counter that starts at zero, is only tested, and ends the loop on reaching a bound never gets past that, or past 1.
/// So it can be multiplied by a power of two, if the bound can.
fn scale(graph: &mut Graph, flow: &Flow, head: BlockId) -> Option<()> {
    let (cycle, users, homes) = (flow.innermost[head]?, Users::of(graph), graph.homes());
    let latches: Vec<_> = graph.predecessors()[head].iter().copied().filter(|&it| flow.contains(cycle, it)).collect();
    let &[latch] = &latches[..] else { return None };
    let Exit::Switch { selector: test, ref cases, default: Some(exit) } = graph.blocks[latch].exit else { return None };
    (cases[..] == [(true.into(), head)] && !flow.contains(cycle, exit)).then_some(())?;
    let &[next, bound] = operands(graph, test, "llvm.icmp", &["ult"])? else { return None };
    let &[counter, one] = operands(graph, next, "llvm.add", &[])? else { return None };
    let (Op::Phi(from), true) = (&graph.nodes[counter].op, homes[counter] == Some(head)) else { return None };
    let is_plain = |(&block, &value): (&BlockId, &NodeId)| {
        if block == latch { value == next } else { number(graph, value) == Some(0) }
    };
    let is_only_tested = users.are_only(counter, &[next]) && users.are_only(next, &[counter, test]);
    let is_fixed = homes[bound].is_none_or(|home| !flow.contains(cycle, home));
    (number(graph, one)? == 1
        && from.iter().zip(&graph.nodes[counter].operands).all(is_plain)
        && is_only_tested
        && is_fixed)
        .then_some(())?;

    let lanes = |node: NodeId| match &graph.nodes[node].op {
        Op::Effect(Effect::Load(it) | Effect::Store(it)) if homes[node].is_some_and(|it| flow.contains(cycle, it)) => {
            Some(it.fields.first()?.1.lane_count().ilog2().into())
        }
        _ => None,
    };
    let stated = users.of_node(bound).find_map(|it| number(graph, operands(graph, it, "llvm.shl", &[])?[1]));
    let places = stated.or(graph.nodes.indices().filter_map(lanes).max()).filter(|it| (1..8).contains(it))?;
    // `after` has UB if a note beside the bound is false.
    let noted = users.of_node(bound).filter(|&it| homes[it] == homes[bound]).find_map(|it| {
        let &[own, _, _, low, high] = operands(graph, it, "gimple.range", &[])? else { return None };
        number(graph, high).filter(|&high| own == bound && number(graph, low).is_some_and(|low| low <= high))
    });
    let (ty, span) = (graph.nodes[next].ty.clone(), graph.nodes[next].span);
    let (most, width) = (number(graph, bound).or(noted)?.max(1), ty.element()?.width());
    (ty == Type::int(width) && u64::from(most.ilog2()) + places < width.into()).then_some(())?;

    let [step, places] = [1 << places, places]
        .map(|it| graph.add(Op::Constant(Bits::new(width, it.into())), Vec::new(), ty.clone(), span));
    let limit = graph.add(Op::Encoded(Operation::named("llvm.shl")), vec![bound, places], ty, span);
    homes[bound].into_iter().for_each(|home| graph.blocks[home].nodes.push(limit));
    (graph.nodes[next].operands[1], graph.nodes[test].operands[1]) = (step, limit);
    Some(())
}
