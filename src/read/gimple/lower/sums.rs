//! Which pointer additions must be shown not to wrap around, or to lead to or from null.
//!
//! That is UB in GIMPLE, so `before` may count on it. An addition that only gives the address of an access needs no
//! check, since the access must be within its object. Any other can be told from a wrapping one: by a comparison here,
//! or, once they are inlined, by one in a caller or a callee. The prover shows each of those from what `before`
//! promises of its own additions, since one that looks the same may be on another path or have other operands.

use super::origins::is_operation;
use super::{Side, flag, operation};
use crate::graph::{Effect, Exit, Node, NodeId, Op, Scalar};
use crate::verdict::GimpleAssumption;
use rustc_hash::FxHashSet;

/// `has_new_nonnull` says that `after` claims of some pointer that it is not null, which may follow from an addition.
pub fn settle(sides: &mut [Side; 2], has_new_nonnull: bool) {
    if sides.iter().all(|side| side.count("pointer_plus") == 0) {
        return;
    }
    let mut checked = sides.each_ref().map(|side| &compared_sums(side) | &exposed_sums(side));
    checked[1].extend(idle_sums(&sides[1]));
    let compares = sides.iter().any(|side| side.count("pointer_compare") > 0);
    if !compares && !has_new_nonnull && checked.iter().all(FxHashSet::is_empty) {
        return;
    }
    for (side, checked) in sides.iter_mut().zip(checked).filter(|(side, _)| side.flags.has_strict_pointers()) {
        for node in side.applications("pointer_plus") {
            let words = ["pointer_plus.strict", flag("compared", checked.contains(&node))];
            side.graph.nodes[node].op = Op::Encoded(operation(&words));
        }
        side.graph.assume(GimpleAssumption::PointerArithmetic);
    }
}

/// The additions whose results may be ordered or tested for null.
fn compared_sums(side: &Side) -> FxHashSet<NodeId> {
    let nodes = &side.graph.nodes;
    let is_constant = |&node: &NodeId| matches!(nodes[node].op, Op::Constant(_));
    // Whether two pointers are equal does not depend on wrapping, unless one is null.
    let is_sensitive = |node: &&Node| {
        !matches!(&node.op, Op::Encoded(it) if it.flags == ["eq"] || it.flags == ["ne"])
            || node.operands.iter().any(is_constant)
    };
    let comparisons = ["pointer_compare", "compare", "extreme"].into_iter().flat_map(|it| side.applications(it));
    let compared = comparisons.map(|node| &nodes[node]).filter(is_sensitive).flat_map(|node| node.operands.clone());
    // A distance and the low bits of an address count as exposed instead.
    sums_behind(side, compared.collect(), |Node { op, operands, ty, .. }| {
        matches!(ty.element(), Some(Scalar::Int(bits)) if bits < side.flags.pointer_bits)
            || is_operation(op, "pointer_diff")
            || is_operation(op, "minus") && !operands.iter().any(is_constant)
            || matches!(op, Op::Encoded(it) if is_operation(op, "bitwise") && it.flags == ["and"])
    })
}

/// The additions whose results are returned, passed, stored, subtracted or made into integers.
fn exposed_sums(side: &Side) -> FxHashSet<NodeId> {
    let mut exposed = Vec::new();
    for block in &side.graph.blocks {
        exposed.extend(if let Exit::Return(result) = block.exit { Some(result) } else { None });
        for Node { op, operands, .. } in block.nodes.iter().map(|&node| &side.graph.nodes[node]) {
            match op {
                Op::Effect(Effect::Store(_)) => exposed.push(operands[2]),
                Op::Effect(Effect::Call(call)) if call.scan.is_none() => exposed.extend(operands),
                _ if is_operation(op, "ptrtoint") || is_operation(op, "pointer_diff") => exposed.extend(operands),
                _ => {}
            }
        }
    }
    sums_behind(side, exposed, |_| false)
}

/// The additions that lead to no access and to no exit. A later pass may still infer from one that its operands are
/// small enough.
fn idle_sums(side: &Side) -> Vec<NodeId> {
    let nodes = &side.graph.nodes;
    let may_touch_nothing = |id: NodeId, effect: &Effect| match effect {
        Effect::Fill(_) | Effect::Copy { .. } => {
            !matches!(&nodes[nodes[id].operands[2]].op, Op::Constant(length) if !length.is_zero())
        }
        // Such as `memcmp`, whose length may be 0 too.
        Effect::Call(call) => call.scan.is_some() && nodes[id].operands.len() > 1,
        _ => false,
    };
    let effects = side.graph.effects().filter(|&(id, effect)| !may_touch_nothing(id, effect));
    let operands = effects.flat_map(|(id, _)| &nodes[id].operands).copied();
    let exits = side.graph.blocks.iter().filter_map(|block| block.exit.operand());
    let used = sums_behind(side, operands.chain(exits).collect(), |_| false);
    side.applications("pointer_plus").into_iter().filter(|sum| !used.contains(sum)).collect()
}

/// The additions that `values` are computed from, other than through a node that `hides` them. GCC sees through casts
/// and forwards stores, so that may be as an integer, or after a stay in memory.
fn sums_behind(side: &Side, mut values: Vec<NodeId>, hides: impl Fn(&Node) -> bool) -> FxHashSet<NodeId> {
    let nodes = &side.graph.nodes;
    let stores = nodes.iter().filter(|node| matches!(node.op, Op::Effect(Effect::Store(_))));
    let (mut stored, mut seen): (Vec<_>, _) = (stores.map(|node| node.operands[2]).collect(), FxHashSet::default());
    while let Some(id) = values.pop() {
        let node @ Node { op, operands, .. } = &nodes[id];
        match op {
            _ if hides(node) || !seen.insert(id) => {}
            Op::Effect(Effect::Load(_)) => values.append(&mut stored),
            Op::Effect(_) => {}
            _ if is_operation(op, "pointer_plus") || is_operation(op, "pointer_from") => values.push(operands[0]),
            _ => values.extend(operands),
        }
    }
    seen.retain(|&node| is_operation(&nodes[node].op, "pointer_plus"));
    seen
}
