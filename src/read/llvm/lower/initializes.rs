//! `initializes`, on the arguments of a call and on a function's own.
//!
//! On its own it is modelled by making the bytes poison on entry. That says too much, since the attribute is only about reads
//! through the argument. So it is left out wherever the code plainly keeps the promise, and otherwise from `before`.

use super::calls::Site;
use crate::builder::Builder;
use crate::graph::{BlockId, Effect, Exit, FnAttr, Graph, Node, NodeId, Op, Scalar, Type, Use};
use crate::verdict::ModelDoubt;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

type Bytes = Range<i128>;

/// What the callee writes first through the argument `at` is dead, unless it can read that in another way.
pub(super) fn let_callee_initialise(site: &Site, at: usize, graph: &mut Builder) {
    if site.argument_attributes[at].initializes.is_empty() {
        return;
    }
    let (mut pointers, mut reads_other) = (vec![site.arguments[at]], !site.fn_attrs().contains(FnAttr::NoOtherRead));
    for (other, (&argument, attributes)) in site.arguments.iter().zip(&site.argument_attributes).enumerate() {
        match graph.type_of(argument) {
            _ if other == at || attributes.never.contains(Use::Read) => {}
            Type::Scalar(Scalar::Pointer(_)) => pointers.push(argument),
            ty if ty.lanes().iter().any(|lane| matches!(lane, Scalar::Pointer(_))) => return,
            _ => {}
        }
    }
    reads_other |= !site.call.bundles.is_empty();
    for &(start, length) in &site.argument_attributes[at].initializes {
        graph.perform(Effect::Initialises { start, length, reads_other }, pointers.clone());
    }
}

/// By call: the position among its operands of a pointer, and bytes that it writes through that unless it unwinds.
pub type ByCallees = FxHashMap<NodeId, Vec<(usize, Bytes)>>;

/// `claims` are the nodes that stand for `initializes` on the function's own arguments.
pub(super) fn settle(claims: &[NodeId], by_callees: &ByCallees, is_before: impl Fn() -> bool, graph: &mut Builder) {
    if claims.is_empty() {
        return;
    }
    let gives_pointer = |node: &&Node| match node.op {
        Op::Effect(Effect::Call(_) | Effect::Copy { .. }) => true,
        Op::Input(_) | Op::Global(_) | Op::Effect(Effect::Load(_)) => {
            node.ty.lanes().iter().any(|lane| matches!(lane, Scalar::Pointer(_)))
        }
        _ => false,
    };
    let mut dropped = Vec::new();
    for &claim in claims {
        match written_first(graph, claim, claims, by_callees) {
            Ok(()) => dropped.push(claim),
            Err(Breach::Read) if graph.nodes.iter().filter(gives_pointer).count() == 1 => {}
            Err(_) => {
                graph.doubt(ModelDoubt::Initializes);
                dropped.extend(is_before().then_some(claim));
            }
        }
    }
    graph.blocks[Graph::ENTRY].nodes.retain(|node| !dropped.contains(node));
    for claim in dropped {
        (graph.nodes[claim].op, graph.nodes[claim].operands) = (Op::Join, Vec::new());
    }
}

#[derive(PartialEq, Eq)]
enum Breach {
    Read,
    /// The function may return without having written them, or lets the pointer out.
    Unwritten,
}

fn constant(graph: &Graph, node: NodeId) -> Option<i128> {
    if let Op::Constant(bits) = &graph.nodes[node].op { bits.to_i128() } else { None }
}

/// How far from its first operand the pointer that `node` gives is, if that is all that it does.
fn step(graph: &Graph, node: NodeId) -> Option<i128> {
    let Op::Encoded(operation) = &graph.nodes[node].op else { return None };
    match operation.name.strip_prefix("llvm.")? {
        "attribute.noundef" | "attribute.nonnull" | "attribute.align" => Some(0),
        "getelementptr" if graph.nodes[node].ty.lane_count() == 1 => {
            let indices = graph.nodes[node].operands[1..].iter().zip(&operation.numbers);
            let is_small = |distance: &i128| distance.unsigned_abs() < 1 << 15;
            indices.map(|(&index, size)| constant(graph, index)?.checked_mul(*size).filter(is_small)).sum()
        }
        _ => None,
    }
}

fn without(all: &[Bytes], gone: &Bytes) -> Vec<Bytes> {
    let parts = |open: &Bytes| [open.start..open.end.min(gone.start), open.start.max(gone.end)..open.end];
    all.iter().flat_map(parts).filter(|part| !part.is_empty()).collect()
}

/// Whether on every path the bytes of `claim` are written through its pointer before that can be used to read them.
fn written_first(graph: &Graph, claim: NodeId, claims: &[NodeId], by_callees: &ByCallees) -> Result<(), Breach> {
    let Op::Effect(Effect::Clobber { start, length }) = graph.nodes[claim].op else { return Err(Breach::Unwritten) };
    let all: Bytes = start.into()..i128::from(start) + i128::from(length);
    let mut offsets = FxHashMap::from_iter([(graph.nodes[claim].operands[0], 0)]);
    let mut pending: Vec<(BlockId, Vec<Bytes>)> = vec![(Graph::ENTRY, vec![all])];
    let mut seen = FxHashSet::default();
    while let Some((block, mut unwritten)) = pending.pop() {
        for &id in &graph.blocks[block].nodes {
            if unwritten.is_empty() {
                break;
            }
            let node = &graph.nodes[id];
            let from = |at: usize, length: Option<i128>| {
                let start = *offsets.get(node.operands.get(at)?)?;
                Some(start..start + length.filter(|&length| length >= 0)?)
            };
            let is_certain = || constant(graph, node.operands[1]).is_some_and(|wanted| wanted != 0);
            let size = || constant(graph, node.operands[2]);
            if let Op::Effect(Effect::Call(call)) = &node.op {
                let passed: Vec<_> =
                    (0..node.operands.len()).filter(|&at| offsets.contains_key(&node.operands[at])).collect();
                let may_read = |at: usize| !call.possible_uses(at).is_disjoint(Use::Read | Use::Capture | Use::Return);
                // With two ways to the bytes, the callee may read by one before it writes by the other.
                if let [at] = passed[..] {
                    for (_, bytes) in by_callees.get(&id).into_iter().flatten().filter(|it| it.0 == at) {
                        let start = offsets[&node.operands[at]];
                        unwritten = without(&unwritten, &(start + bytes.start..start + bytes.end));
                    }
                }
                if !unwritten.is_empty() && passed.into_iter().any(may_read) {
                    return Err(Breach::Unwritten);
                }
                continue;
            }
            let (written, read) = match &node.op {
                Op::Effect(Effect::Store(it)) if !it.is_volatile && is_certain() => {
                    (from(0, Some(it.size.into())), None)
                }
                Op::Effect(Effect::Load(it)) => (None, from(0, Some(it.size.into()))),
                Op::Effect(Effect::Fill(_)) => (from(0, size()), None),
                Op::Effect(Effect::Copy { .. }) => (from(0, size()), from(1, size())),
                Op::Effect(Effect::Dereferenceable { .. }) => continue,
                Op::Encoded(it) if ["llvm.attribute.off-stack", "llvm.ptrtoaddr"].contains(&&*it.name) => continue,
                Op::Effect(Effect::Clobber { .. }) if claims.contains(&id) => continue,
                // The call that follows promises as much.
                &Op::Effect(Effect::Clobber { start, length } | Effect::Initialises { start, length, .. }) => {
                    let bytes = from(0, Some(length.into()));
                    (bytes.map(|bytes| bytes.start + i128::from(start)..bytes.end + i128::from(start)), None)
                }
                _ if let Some((base, step)) =
                    node.operands.first().and_then(|it| offsets.get(it)).zip(step(graph, id)) =>
                {
                    offsets.insert(id, base + step);
                    continue;
                }
                _ => (None, None),
            };
            let uses = node.operands.iter().filter(|operand| offsets.contains_key(operand)).count();
            let meets = |read: &Bytes| unwritten.iter().any(|open| open.start < read.end && read.start < open.end);
            if uses > written.iter().chain(&read).count() {
                return Err(Breach::Unwritten);
            }
            if read.as_ref().is_some_and(meets) {
                return Err(Breach::Read);
            }
            if let Some(written) = written {
                unwritten = without(&unwritten, &written);
            }
        }
        if !unwritten.is_empty() {
            if matches!(graph.blocks[block].exit, Exit::Return(_)) || seen.len() > graph.nodes.len() {
                return Err(Breach::Unwritten);
            }
            let next = graph.blocks[block].exit.successors().into_iter().map(|next| (next, unwritten.clone()));
            pending.extend(next.filter(|state| seen.insert(state.clone())));
        }
    }
    Ok(())
}
