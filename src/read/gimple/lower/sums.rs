//! Which pointer additions must be shown not to wrap around, or to lead to or from null.
//!
//! That is UB in GIMPLE, so `before` may count on it. An addition that only gives the address of an access needs no
//! check, since the access must be within its object. Any other can be told from a wrapping one: by a comparison here, or,
//! once they are inlined, by one in a caller or a callee.

use super::origins::is_operation;
use super::{Side, flag, operation};
use crate::graph::{Effect, Exit, Node, NodeId, Op, Scalar};
use crate::verdict::GimpleAssumption;
use rustc_hash::FxHashSet;

/// Two computations are compared to this depth, and below it by their SSA names.
const MAX_DEPTH: u32 = 8;

/// `has_new_nonnull` says that `after` claims of some pointer that it is not null, which may follow from an addition.
pub fn settle(sides: &mut [Side; 2], has_new_nonnull: bool) {
    if sides.iter().all(|side| side.count("pointer_plus") == 0) {
        return;
    }
    let (mut checked, exposed) = (sides.each_ref().map(compared_sums), sides.each_ref().map(exposed_sums));
    if !exposed[1].is_empty() && !are_unchanged(sides, &exposed) {
        checked.iter_mut().zip(exposed).for_each(|(checked, exposed)| checked.extend(exposed));
    }
    checked[1].extend(new_idle_sums(sides));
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
    // A distance and the low bits of an address count as exposed instead, so they cost nothing while they do not change.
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

/// The additions of `after` that lead to no effect, and that `before` does not have. A later pass may still infer from one
/// that its operands are small enough.
fn new_idle_sums(sides: &[Side; 2]) -> Vec<NodeId> {
    let [before, after] = sides;
    let effects = after.graph.effects().flat_map(|(id, _)| &after.graph.nodes[id].operands).copied();
    let exits = after.graph.blocks.iter().filter_map(|block| block.exit.operand());
    let (used, old) =
        (sums_behind(after, effects.chain(exits).collect(), |_| false), before.applications("pointer_plus"));
    let is_new = |new: NodeId| !old.iter().any(|&old| compute_alike(sides, [old, new], MAX_DEPTH));
    after.applications("pointer_plus").into_iter().filter(|&sum| !used.contains(&sum) && is_new(sum)).collect()
}

/// The additions that `values` are computed from, other than through a node that `hides` them. GCC sees through casts and
/// forwards stores, so that may be as an integer, or after a stay in memory.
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

/// Whether the sides expose the same additions, so that `after` promises what `before` did. It is not enough that each of
/// `after` is in `before`: of two ways to one address, a pass may have kept the one that wraps on the other's path.
fn are_unchanged(sides: &[Side; 2], [old, new]: &[FxHashSet<NodeId>; 2]) -> bool {
    let is_same = |old: NodeId, new: NodeId| compute_alike(sides, [old, new], MAX_DEPTH);
    let [old_casts, new_casts] = sides.each_ref().map(|side| side.count("inttoptr") + side.count("pointer_from"));
    old_casts <= new_casts
        && new.iter().all(|&new| old.iter().any(|&old| is_same(old, new)))
        && old.iter().all(|&old| new.iter().any(|&new| is_same(old, new)))
}

fn compute_alike(sides: &[Side; 2], ids: [NodeId; 2], depth: u32) -> bool {
    let [old, new] = [0, 1].map(|side| &sides[side].graph.nodes[ids[side]]);
    let is_opaque =
        matches!(old.op, Op::Phi(_) | Op::Effect(_) | Op::Global(_)) || is_operation(&old.op, "loaded_pointer");
    if is_opaque || depth == 0 {
        return sides[0].name_of(ids[0]).is_some_and(|name| Some(name) == sides[1].name_of(ids[1]));
    }
    (&old.op, &old.ty, old.operands.len()) == (&new.op, &new.ty, new.operands.len())
        && old.operands.iter().zip(&new.operands).all(|(&old, &new)| compute_alike(sides, [old, new], depth - 1))
}
