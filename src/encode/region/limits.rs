//! What the description of a state at a cut has no room for, and what it can take from the graphs alone.

use crate::encode::memory::GUESSED;
use crate::graph::{BlockId, Callee, Effect, Graph, NodeId, Op, Scalar, Use};
use index_vec::{IndexVec, index_vec};

/// Names what keeps a pair from being cut.
pub fn check(graphs: &[Graph; 2]) -> Result<(), &'static str> {
    let mut pointees = graphs[0].pointees.iter().zip(&graphs[1].pointees);
    if pointees.any(|(old, new)| new.noalias && (!old.noalias || old.byval.is_some())) {
        return Err("a `noalias` that after adds");
    }
    let effects = graphs.iter().flat_map(|graph| &graph.nodes);
    // Every effect is listed, so that a new one cannot be cut through before its state is part of an arrival.
    effects.filter_map(|node| if let Op::Effect(effect) = &node.op { Some(effect) } else { None }).try_for_each(
        |effect| match effect {
            Effect::StackSave | Effect::StackRestore => Err("saving and restoring the stack"),
            Effect::NewScope(_) => Err("a declaration of an alias scope"),
            Effect::Flat(_) => Err("effects in a partial order"),
            Effect::Load(access) | Effect::Store(access) if access.is_unordered => Err("an unordered atomic access"),
            Effect::Allocate(_)
            | Effect::AllocatorArgument { .. }
            | Effect::Initialises { .. }
            | Effect::Free
            | Effect::Realloc
            | Effect::Load(_)
            | Effect::Store(_)
            | Effect::Fill(_)
            | Effect::Copy { .. }
            | Effect::Lifetime { .. }
            | Effect::Clobber { .. }
            | Effect::Dereferenceable { .. }
            | Effect::Call(_)
            | Effect::Unwound
            | Effect::Exception
            | Effect::FastMath(_) => Ok(()),
        },
    )
}

/// For each block, whether no object can be made from its start on.
pub fn is_past_allocations(graph: &Graph) -> IndexVec<BlockId, bool> {
    let (predecessors, mut is_past) = (graph.predecessors(), index_vec![true; graph.blocks.len()]);
    let allocates = |&node: &NodeId| matches!(graph.nodes[node].op, Op::Effect(Effect::Allocate(_)));
    let mut pending: Vec<_> =
        graph.blocks.indices().filter(|&block| graph.blocks[block].nodes.iter().any(allocates)).collect();
    while let Some(block) = pending.pop() {
        if std::mem::replace(&mut is_past[block], false) {
            pending.extend(&predecessors[block]);
        }
    }
    is_past
}

/// The tags of the arguments from which a stored pointer may be derived, and that of pointers made from integers.
pub fn stored_tags(graphs: &[Graph; 2], makes_pointers: bool) -> Vec<u8> {
    let mut tags: Vec<_> = graphs.iter().flat_map(stored_arguments).map(|index| (index + 1) as u8).collect();
    tags.extend(makes_pointers.then_some(GUESSED));
    tags.sort_unstable();
    tags.dedup();
    tags
}

fn stored_arguments(graph: &Graph) -> Vec<u32> {
    let stores = graph.nodes.iter().filter(|node| matches!(node.op, Op::Effect(Effect::Store(_))));
    let mut pending: Vec<_> = stores.map(|store| store.operands[2]).collect();
    let (mut is_seen, mut found) = (index_vec![false; graph.nodes.len()], Vec::new());
    while let Some(id) = pending.pop() {
        let node = &graph.nodes[id];
        let has_pointers = node.ty.lanes().iter().any(|lane| matches!(lane, Scalar::Pointer(_)));
        match &node.op {
            _ if std::mem::replace(&mut is_seen[id], true) || !has_pointers => {}
            Op::Input(input) => found.push(input.index),
            // What is loaded was stored.
            Op::Effect(Effect::Load(_)) => {}
            Op::Effect(Effect::Call(call)) => {
                let promises = call.declared.union(&call.at_site);
                let arguments = node.operands[usize::from(call.callee == Callee::Pointer)..].iter().enumerate();
                let returned = arguments.filter(|&(at, _)| !promises.forbidden_for(at).contains(Use::Return));
                pending.extend(returned.map(|(_, &argument)| argument));
            }
            _ => pending.extend(&node.operands),
        }
    }
    found
}
