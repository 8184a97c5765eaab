//! NaN constants. Every form of dump prints them all as `Nan`, so their sign, payload and signalling bit are not known.
//!
//! `after` must be right whichever NaN it has, and `gimple.nan`, a free choice, says that. In `before` a free choice would
//! let the proof pick the NaN that suits it, so where its bits can be seen it is one fixed NaN that nothing else equals.

use super::origins::is_operation;
use super::{Side, operation};
use crate::graph::{Graph, NodeId, Op, Operation};
use crate::ops::Library;
use rustc_hash::FxHashSet;

pub fn fix_visible_bits(before: &mut Side) {
    let constants = before.applications("nan");
    if constants.is_empty() {
        return;
    }
    let visible = visible_values(&before.graph);
    for (number, node) in (0..).zip(constants).filter(|(_, node)| visible.contains(node)) {
        before.graph.nodes[node].op = Op::Encoded(Operation { numbers: vec![number], ..operation(&["nan.fixed"]) });
    }
}

/// The values whose bits may reach an effect, a claim, a branch or the result, even if they are NaNs.
fn visible_values(graph: &Graph) -> FxHashSet<NodeId> {
    let seen_directly = graph.uses().filter(|(_, _, user)| user.is_none()).map(|(value, ..)| value);
    let statements = graph.blocks.iter().flat_map(|block| &block.nodes).copied();
    let mut pending: Vec<_> =
        statements.filter(|&node| graph.matters(node, Library::get())).chain(seen_directly).collect();
    let mut visible = FxHashSet::default();
    while let Some(id) = pending.pop() {
        let node = &graph.nodes[id];
        if visible.insert(id) && !treats_nans_alike(&node.op) {
            pending.extend(&node.operands);
        }
    }
    visible
}

/// Whether it gives the same for every NaN: one truth value, or any NaN at all.
fn treats_nans_alike(op: &Op) -> bool {
    const ALWAYS: &[&str] =
        &["float.arithmetic", "float.fma", "float.rounded", "float.rounded_convert", "float.compare", "fix_trunc"];
    let Op::Encoded(Operation { flags, .. }) = op else { return false };
    let keeps_bits = flags.iter().any(|flag| matches!(&**flag, "negate" | "abs" | "as-argument"));
    ALWAYS.iter().any(|name| is_operation(op, name))
        || !keeps_bits && (is_operation(op, "float.unary") || is_operation(op, "float.convert"))
}
