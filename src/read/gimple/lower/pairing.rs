//! Lowers the two sides of a pair, and settles what depends on both.

use super::origins::is_operation;
use super::{Feature, lower};
use crate::graph::{Effect, Graph, Op, Scalar};
use crate::read::gimple::syntax::{Function, MemoryUse};
use crate::read::gimple::unit::Unit;
use crate::source::{Diagnostic, Source};
use enumset::EnumSet;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A side, and what is not supported in it.
pub type Refusal = (usize, Diagnostic);

pub fn pair(unit: &Unit, functions: [&Function; 2], sources: [&Arc<Source>; 2]) -> Result<[Graph; 2], Refusal> {
    let (memory_uses, mut assumptions) = memory_uses(unit, functions);
    let [before, after] =
        [0, 1].map(|side| lower(unit, functions[side], sources[side], &memory_uses).map_err(|it| (side, it)));
    let ((before, old), (after, new)) = (before?, after?);
    let mut graphs = [before, after];
    let [old_interface, new_interface] = graphs
        .each_ref()
        .map(|graph| (graph.inputs.iter().map(|&input| &graph.nodes[input].ty).collect::<Vec<_>>(), &graph.result));
    if old_interface != new_interface {
        return Err((1, Diagnostic::new(functions[1].span, "the two sides have different signatures")));
    }
    if unit.program.release.is_none() {
        assumptions.push(unit.program.flags.description());
    }
    let shows_alignment = !old.contains(Feature::IrregularAccess) && !(old | new).contains(Feature::PackedAccess);
    if !shows_alignment || unit.program.has_unaligned_types {
        graphs.iter_mut().for_each(forget_alignment);
    } else if old.contains(Feature::IndirectAccess) {
        assumptions.push("an access is aligned as its type requires".into());
    }
    let comparisons = graphs.each_ref().map(|graph| count(graph, "pointer_compare"));
    if comparisons[0] > 0 && !unit.program.flags.pointers_wrap && graphs.iter().any(|it| count(it, "pointer_plus") > 0)
    {
        replace(&mut graphs, "pointer_plus", &["pointer_plus.strict"]);
        assumptions.push("pointer arithmetic does not wrap around, or lead to or from null".into());
    }
    let copies = graphs[0].nodes.iter().any(|node| matches!(node.op, Op::Effect(Effect::Copy { .. })));
    if old.contains(Feature::StoresRawWords) || copies && old.contains(Feature::StoresWords) {
        replace(&mut graphs, "loaded_pointer", &["loaded_pointer", "may-be-integer"]);
    }
    for doubt in doubts(unit, functions[0], &graphs, [old, new]) {
        graphs[0].doubt(doubt);
    }
    graphs[0].assumptions.extend(assumptions.into_iter().map(Into::into));
    Ok(graphs)
}

/// What each callee does with memory, and what that takes for granted. GCC may find out more of one whose body it has.
fn memory_uses(unit: &Unit, functions: [&Function; 2]) -> (FxHashMap<String, MemoryUse>, Vec<String>) {
    let [mut uses, later] = functions.map(|function| {
        let mut uses = FxHashMap::<_, MemoryUse>::default();
        for (callee, statement) in function.calls() {
            let known = uses.entry(callee).or_default();
            *known = if function.shows_memory_use { statement.memory_use.max(*known) } else { MemoryUse::Writes };
        }
        uses
    });
    let mut assumptions = Vec::new();
    for (callee, now) in later {
        let known = uses.entry(callee.clone()).or_insert(now);
        if now < *known && unit.defines(&callee) {
            *known = now;
            assumptions.push(format!("`{callee}` is `const` or `pure`, as GCC has found"));
        }
    }
    assumptions.sort_unstable();
    (uses, assumptions)
}

fn count(graph: &Graph, name: &str) -> usize {
    graph.nodes.iter().filter(|node| is_operation(&node.op, name)).count()
}

/// An access of `after` may be rightly aligned for a reason that the dump of `before` does not show.
fn forget_alignment(graph: &mut Graph) {
    for node in &mut graph.nodes {
        if let Op::Effect(Effect::Load(access) | Effect::Store(access)) = &mut node.op {
            access.alignment = 1;
        }
    }
}

/// Gives the statements that apply the operation `name` another one.
fn replace(graphs: &mut [Graph; 2], name: &str, words: &[&str]) {
    for graph in graphs {
        for &node in graph.blocks.iter().flat_map(|block| &block.nodes) {
            if is_operation(&graph.nodes[node].op, name) {
                graph.nodes[node].op = Op::Encoded(super::operation(words));
            }
        }
    }
}

/// What GCC may know that the dumps do not show.
fn doubts(unit: &Unit, before: &Function, graphs: &[Graph; 2], [old, new]: [EnumSet<Feature>; 2]) -> Vec<&'static str> {
    let mut flags = unit.program.flags.clone();
    flags.apply_attributes(&before.attributes);
    let has_floats = graphs[0].nodes.iter().any(|node| matches!(node.ty.element(), Some(Scalar::Float(_))));
    let drops_comparison = count(&graphs[1], "pointer_compare") < count(&graphs[0], "pointer_compare");
    let drops_global = graphs[0].globals.iter().any(|old| graphs[1].globals.iter().all(|new| new.name != old.name));
    let reaches_out = !old.is_disjoint(Feature::Calls | Feature::IndirectAccess);
    let doubts = [
        (flags.has_fast_math && has_floats, "the options of `-ffast-math` allow this to be computed in other ways"),
        (new.contains(Feature::FusesMultiplication), "GNU C allows a multiplication and an addition to be fused"),
        (before.has_float_ranges, "the ranges of floats are not modelled"),
        (drops_comparison && old.contains(Feature::Calls), "a callee's attributes may say that a pointer is not null"),
        (
            before.has_alignment_notes && count(&graphs[0], "ptrtoint") > count(&graphs[1], "ptrtoint"),
            "the alignment of pointers is not modelled",
        ),
        (
            old.contains(Feature::UsesPrivateVariable) && (reaches_out || drops_global),
            "the rest of the file may show that nothing else reaches a static variable",
        ),
    ];
    doubts.into_iter().filter(|(applies, _)| *applies).map(|(_, reason)| reason).collect()
}
