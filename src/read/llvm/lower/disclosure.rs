//! Finds an argument that is not to be captured, and whose address only `after` lets out.
//!
//! Refinement alone would allow that wherever `before` gives poison. A mere look at the address is left alone, since
//! passes compare and subtract pointers freely.

use crate::graph::{Effect, Exit, Graph, NodeId, Op, Use};
use crate::ops::{Feature, Library};
use index_vec::{IndexVec, index_vec};

/// A bit for each argument. The last stands for all further ones.
type Arguments = u64;

fn bit(argument: usize) -> Arguments {
    1 << argument.min(63)
}

pub fn is_new(before: &Graph, after: &Graph) -> bool {
    let breaks = |usage: Use, reading: Reading| {
        let is_promised =
            |&at: &usize| [before, after].iter().all(|it| it.attributes.forbidden_for(at).contains(usage));
        let promised = (0..after.inputs.len()).filter(is_promised).fold(0, |all, at| all | bit(at));
        let disclosed = if promised == 0 { 0 } else { let_out(after, promised, reading) };
        disclosed != 0 && disclosed != let_out(before, disclosed, Reading::Generous)
    };
    let copies = || after.effects().any(|(_, effect)| matches!(effect, Effect::Copy { .. }));
    breaks(Use::Reveal, Reading::Strict) || breaks(Use::Capture, Reading::Stored) && copies()
}

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    /// Only what flows into a result, a store or a call counts, and no comparison or distance of two such values.
    Strict,
    /// Only storing the pointer counts. The encoder sees where a store puts it, but not where a copy takes it from there.
    Stored,
    /// Any look at the address counts, and so does storing the pointer.
    Generous,
}

/// Those of `wanted` whose addresses get out of the function.
fn let_out(graph: &Graph, wanted: Arguments, reading: Reading) -> Arguments {
    let mut sources: IndexVec<NodeId, Arguments> = index_vec![0; graph.nodes.len()];
    graph.inputs.iter().enumerate().for_each(|(at, &input)| sources[input] = bit(at) & wanted);
    let (mut out, mut needs_pass) = (0, true);
    let mut is_read_early = vec![false; graph.nodes.len()];
    while std::mem::take(&mut needs_pass) {
        for (id, node) in graph.nodes.iter_enumerated() {
            let mut own = sources[id];
            for (at, &operand) in node.operands.iter().enumerate() {
                is_read_early[operand.index()] |= operand >= id;
                if sources[operand] != 0 {
                    let (gets_out, flows_on) = use_of(graph, id, at, &sources, reading);
                    out |= if gets_out { sources[operand] } else { 0 };
                    own |= if flows_on { sources[operand] } else { 0 };
                }
            }
            needs_pass |= std::mem::replace(&mut sources[id], own) != own && is_read_early[id.index()];
        }
    }
    let results = graph.blocks.iter().filter_map(|block| match block.exit {
        Exit::Return(result) if reading == Reading::Generous || !graph.nodes[result].ty.has_pointers() => Some(result),
        _ => None,
    });
    results.fold(out, |all, result| all | sources[result])
}

/// Whether the address in the operand of `user` at `position` gets out there, and whether it flows into the result.
fn use_of(
    graph: &Graph,
    user: NodeId,
    position: usize,
    sources: &IndexVec<NodeId, Arguments>,
    reading: Reading,
) -> (bool, bool) {
    let node = &graph.nodes[user];
    let is_pointer = graph.nodes[node.operands[position]].ty.has_pointers();
    match &node.op {
        op if reading == Reading::Stored => match op {
            Op::Effect(Effect::Store(_)) => (position == 2, false),
            Op::Effect(Effect::Call(call)) => {
                (false, call.possible_uses(position).contains(Use::Return) && node.ty.has_pointers())
            }
            Op::Effect(_) => (false, false),
            _ => (false, node.ty.has_pointers()),
        },
        Op::Effect(Effect::Call(call)) if is_pointer => {
            let uses = call.possible_uses(position);
            (uses.contains(Use::Reveal), uses.contains(Use::Return) && node.ty.has_pointers())
        }
        Op::Effect(Effect::Call(_)) => (true, false),
        Op::Effect(Effect::Store(_)) => (position == 2 && (!is_pointer || reading == Reading::Generous), false),
        Op::Effect(_) => (false, false),
        Op::Encoded(operation) if !node.ty.has_pointers() => {
            let looks =
                || !Library::get().features(operation).is_disjoint(Feature::ReadsAddress | Feature::ExposesAddress);
            let is_relative = matches!(node.operands[..], [a, b] if sources[a] != 0 && sources[b] != 0)
                && (operation.name == "llvm.sub" || operation.name.starts_with("llvm.icmp"));
            (reading == Reading::Generous && is_pointer && looks(), !is_relative)
        }
        _ => (false, is_pointer || !node.ty.has_pointers()),
    }
}
