//! What the model of memory and calls cannot see in either side alone: its gaps, and the assumptions that a pair uses.

use crate::graph::{Callee, Effect, FnAttr, Graph, NodeId, Op, Scalar, Type};
use crate::verdict::{ModelAssumption, ModelGap};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

/// What lowering notes of a function that its graph does not show.
#[derive(Clone, Copy, Default)]
pub struct ModelFacts {
    /// Some landing pad lets the search for a handler go on to the caller.
    pub has_partial_pad: bool,
    /// How many lifetimes are started through a `select` or a phi.
    pub indirect_lifetimes: usize,
}

pub fn compare_models(before: &mut Graph, after: &Graph, facts: [ModelFacts; 2]) {
    if facts[1].has_partial_pad && (after.attributes.function - before.attributes.function).contains(FnAttr::NoUnwind) {
        before.note_gap(ModelGap::SearchPassesPad);
    }
    if facts[1].indirect_lifetimes > facts[0].indirect_lifetimes {
        before.note_gap(ModelGap::IndirectLifetime);
    }
    let exposed = addresses_let_out(before, "llvm.ptrtoint");
    if exposed > 0
        && addresses_let_out(after, "llvm.ptrtoint") < exposed
        && addresses_let_out(after, "llvm.ptrtoaddr") > addresses_let_out(before, "llvm.ptrtoaddr")
    {
        before.note_gap(ModelGap::ExposureLost);
    }
    if super::disclosure::is_new(before, after) {
        before.note_gap(ModelGap::AddressDisclosed);
    }
    if before.pointees.iter().zip(&after.pointees).any(|(old, new)| new.stays_alive && !old.stays_alive)
        && may_free(after)
    {
        before.note_gap(ModelGap::DereferenceableMayEnd);
    }
    if before.pointees.iter().any(|pointee| pointee.stays_alive) && may_free(before) {
        before.assume(ModelAssumption::ArgumentsStayAlive);
    }
    if before.effects().any(|(_, effect)| matches!(effect, Effect::Allocate(allocation) if allocation.on_heap)) {
        before.assume(ModelAssumption::AllocatorsAreBuiltin);
    }
    let old = pure_calls(before);
    if !old.is_empty()
        && pure_calls(after).iter().any(|(callee, count)| old.get(callee).is_some_and(|earlier| count > earlier))
    {
        before.assume(ModelAssumption::PureCallsRepeat);
    }
    let relaxed = |graph: &Graph| graph.effects().filter(|(_, it)| matches!(it, Effect::FastMath(_))).count();
    if let count @ 1.. = relaxed(after)
        && count > relaxed(before)
    {
        before.assume(ModelAssumption::RelaxedResultsRepeat);
    }
}

fn may_free(graph: &Graph) -> bool {
    let frees = |(_, effect): (NodeId, &Effect)| matches!(effect, Effect::Call(call) if !(call.declared.function | call.at_site.function).contains(FnAttr::NoFree));
    !graph.attributes.function.contains(FnAttr::NoFree) && graph.effects().any(frees)
}

/// How often each function that writes nothing is called.
fn pure_calls(graph: &Graph) -> FxHashMap<Option<String>, usize> {
    let mut counts = FxHashMap::default();
    for (id, effect) in graph.effects() {
        if let Effect::Call(call) = effect
            && call.callee == Callee::Pointer
            && (call.declared.function | call.at_site.function).is_superset(FnAttr::NO_WRITES)
        {
            *counts.entry(graph.callee_name(id).map(String::from)).or_default() += 1;
        }
    }
    counts
}

/// How many results of `cast` are stored, passed, returned or made pointers, other than as a comparison or a distance.
fn addresses_let_out(graph: &Graph, cast: &str) -> usize {
    let is_named =
        |id: NodeId, name: &str| matches!(&graph.nodes[id].op, Op::Encoded(operation) if operation.name == name);
    if !graph.nodes.indices().any(|id| is_named(id, cast)) {
        return 0;
    }
    let is_address = |&id: &NodeId| is_named(id, "llvm.ptrtoint") || is_named(id, "llvm.ptrtoaddr");
    let mut pending: Vec<_> = graph.blocks.iter().filter_map(|block| block.exit.operand()).collect();
    pending.extend(graph.effects().flat_map(|(id, _)| &graph.nodes[id].operands));
    let void = Type::void();
    let mut seen = FixedBitSet::with_capacity(graph.nodes.len());
    while let Some(id) = pending.pop() {
        let node = &graph.nodes[id];
        let is_distance = is_named(id, "llvm.sub") && node.operands.iter().all(is_address);
        if node.ty.element() != Some(Scalar::Int(1)) && node.ty != void && !is_distance && !seen.put(id.index()) {
            pending.extend(&node.operands);
        }
    }
    seen.ones().filter(|&id| is_named(NodeId::new(id), cast)).count()
}
