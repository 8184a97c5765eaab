//! What must be settled about a pair as a whole before either side is encoded.

use super::{Obstacle, Side};
use crate::graph::{
    Attributes, Call, Callee, Effect, Exit, FnAttr, Global, Graph, Knowledge, Node, NodeId, Op, Operation, Scalar, Type,
};
use crate::ops::{Feature, Library};
use enumset::EnumSet;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Survey {
    /// Those of both sides, and for each side where its own are among them.
    pub globals: Vec<Global>,
    pub global_positions: [Vec<usize>; 2],
    pub allocations: FxHashMap<(Side, NodeId), Pairing>,
    /// The sides may use different objects for the same purpose.
    pub objects_may_move: bool,
    /// Their allocations do not even correspond by name.
    pub objects_are_renamed: bool,
    /// `before` copies blocks of memory.
    pub copies: bool,
    /// Some access is of a type that does not fill its bytes.
    pub has_ragged_types: bool,
    pub big_endian: bool,
    /// Poison is tracked by the bit only if some lanes in memory do not fill whole bytes.
    pub poison_bits_per_byte: u32,
    pub null_can_be_valid: bool,
    /// Whether `ptrtoint` counts as an escape. It need not if only one side has any and no integer becomes a pointer:
    /// the other side then gives the outside nothing that depends on the address, and the sides must agree on all that
    /// it gets.
    pub both_expose: bool,
    /// `before` stores, passes or returns an integer that it may have made from a pointer.
    pub lets_out_addresses: bool,
    pub makes_pointers: bool,
    pub moves_pointers: bool,
    pub catches: bool,
    pub has_unordered: bool,
    pub has_invariant_loads: bool,
    pub has_volatile_loads: bool,
    /// Some call may let other threads look at memory; and whether some atomic operation of the function itself does.
    pub has_barriers: bool,
    pub has_atomic_barriers: bool,
    pub library_calls_differ: bool,
    /// `after` has more operations that could be the parts of one, or fewer local objects for them to be on.
    pub volatile_blocks_may_be_split: bool,
    pub callees: FxHashMap<String, CalleeSurvey>,
}

/// Which object of the other side an allocation stands for. A wrong guess can only cost a proof.
#[derive(Clone, Copy)]
pub struct Pairing {
    pub key: u32,
    pub is_paired: bool,
    /// A pointer to it may be stored, passed or returned.
    pub leaks: bool,
    /// `before` could put its object wherever `after` does; if so, this is the alignment of both.
    pub shared_alignment: Option<u64>,
}

pub struct CalleeSurvey {
    /// What `before` declares.
    pub trusted: Attributes,
    /// What holds at every call on either side.
    pub common: EnumSet<FnAttr>,
}

fn operations(graph: &Graph) -> impl Iterator<Item = &Operation> {
    graph.nodes.iter().filter_map(|node| if let Op::Encoded(operation) = &node.op { Some(operation) } else { None })
}

fn features(graph: &Graph) -> EnumSet<Feature> {
    operations(graph).flat_map(|operation| Library::get().features(operation)).collect()
}

/// Whether it makes more of an address than a condition or another pointer.
fn shows_address(node: &Node) -> bool {
    matches!(node.ty.element(), Some(Scalar::Int(2..)))
        && matches!(&node.op, Op::Encoded(it) if Library::get().features(it).contains(Feature::ReadsAddress))
}

fn calls(graph: &Graph) -> impl Iterator<Item = (NodeId, &Call)> {
    graph.effects().filter_map(|(id, effect)| if let Effect::Call(call) = effect { Some((id, &**call)) } else { None })
}

impl Survey {
    pub fn of(graphs: &[Graph; 2]) -> Result<Self, Obstacle> {
        let all_effects = || graphs.iter().flat_map(Graph::effects).map(|(_, effect)| effect);
        let fields = || {
            all_effects().flat_map(|effect| {
                if let Effect::Load(access) | Effect::Store(access) = effect { &access.fields[..] } else { &[] }
            })
        };
        let [old_features, new_features] = graphs.each_ref().map(features);
        let volatiles = graphs.each_ref().map(|graph| {
            let is_access = |it: &Effect| matches!(it, Effect::Load(it) | Effect::Store(it) if it.is_volatile);
            let blocks = calls(graph).filter(|it| it.1.knowledge == Knowledge::VolatileBlock);
            (blocks.count(), graph.effects().filter(|it| is_access(it.1)).count())
        });
        let library_calls = graphs.each_ref().map(|graph| {
            let mut texts: Vec<_> = calls(graph)
                .filter_map(|(_, call)| if let Knowledge::Library(text) = &call.knowledge { Some(text) } else { None })
                .collect();
            texts.sort_unstable();
            texts
        });
        let makes_pointers = (old_features | new_features).contains(Feature::MakesPointer);
        let writes = |graph: &Graph| {
            graph.effects().filter(|(_, effect)| matches!(effect, Effect::Copy { .. } | Effect::Store(_))).count()
        };
        let stores_pointer = |(_, effect): (NodeId, &Effect)| {
            let is_pointer = |(_, ty): &(u64, Type)| matches!(ty.element(), Some(Scalar::Pointer(_)));
            matches!(effect, Effect::Store(access) if access.fields.iter().any(is_pointer))
        };
        let may_show_address = new_features.contains(Feature::ExposesAddress)
            || graphs[1].nodes.iter().any(shows_address)
            || graphs[1].effects().any(stores_pointer);
        let barriers = || {
            let all = graphs.iter().flat_map(calls).map(|(_, call)| call);
            all.filter(|call| FnAttr::allow_barrier(call.attributes()))
        };
        let (globals, global_positions) = merge_globals(graphs)?;
        let (allocations, are_paired_by_name) = pair_allocations(graphs);
        let is_valid_null =
            |ty: &Type| ty.lanes().iter().any(|lane| matches!(lane, Scalar::Pointer(pointer) if pointer.null_is_valid));
        Ok(Self {
            globals,
            global_positions,
            allocations,
            objects_may_move: !are_paired_by_name || writes(&graphs[0]) != writes(&graphs[1]),
            objects_are_renamed: !are_paired_by_name,
            copies: graphs[0].effects().any(|(_, effect)| matches!(effect, Effect::Copy { .. })),
            has_ragged_types: fields().any(|(_, ty)| ty.lanes().iter().map(|lane| lane.width()).sum::<u32>() % 8 != 0),
            big_endian: graphs[0].target.big_endian,
            poison_bits_per_byte: if fields()
                .any(|(_, ty)| matches!(ty, Type::Vector(_, lane) if lane.width() % 8 != 0))
            {
                8
            } else {
                1
            },
            null_can_be_valid: graphs.iter().flat_map(|graph| &graph.nodes).any(|node| is_valid_null(&node.ty)),
            both_expose: makes_pointers || old_features.contains(Feature::ExposesAddress) && may_show_address,
            lets_out_addresses: old_features.contains(Feature::ExposesAddress) && lets_out_addresses(&graphs[0]),
            makes_pointers,
            moves_pointers: fields().any(|(_, ty)| matches!(ty.element(), Some(Scalar::Pointer(_))))
                || all_effects().any(|effect| matches!(effect, Effect::Copy { .. } | Effect::Realloc)),
            catches: graphs.iter().any(|graph| {
                calls(graph).any(|(_, call)| call.is_caught)
                    || graph.blocks.iter().any(|block| matches!(block.exit, Exit::Unwind(_)))
            }),
            has_unordered: all_effects()
                .any(|it| matches!(it, Effect::Load(it) | Effect::Store(it) if it.is_unordered)),
            has_invariant_loads: all_effects().any(|it| matches!(it, Effect::Load(it) if it.invariant)),
            has_volatile_loads: all_effects().any(|it| matches!(it, Effect::Load(it) if it.is_volatile)),
            has_barriers: barriers().next().is_some(),
            has_atomic_barriers: barriers().any(|call| matches!(call.callee, Callee::Opaque { .. })),
            volatile_blocks_may_be_split: volatiles[1].0 > volatiles[0].0
                || volatiles[1].1 > volatiles[0].1
                || !are_paired_by_name,
            library_calls_differ: library_calls[0] != library_calls[1],
            callees: survey_callees(graphs),
        })
    }
}

fn merge_globals(graphs: &[Graph; 2]) -> Result<(Vec<Global>, [Vec<usize>; 2]), Obstacle> {
    let mut globals = graphs[0].globals.raw.clone();
    let mut positions = [(0..globals.len()).collect(), Vec::new()];
    for global in &graphs[1].globals {
        let at = globals.iter().position(|known| known.name == global.name).unwrap_or_else(|| {
            globals.push(global.clone());
            globals.len() - 1
        });
        let known = &mut globals[at];
        let outline = |global: &Global| (global.size, global.is_constant, global.is_final, global.contents.is_some());
        if outline(known) != outline(global)
            || known.alignment > global.alignment
            || known.alignment < global.alignment && !global.is_final
        {
            return Err(Obstacle::different_global(global));
        }
        // It is the module of `after` that gets linked.
        known.alignment = global.alignment;
        known.may_merge |= global.may_merge;
        known.bare_signature.take_if(|_| global.bare_signature.is_none());
        positions[1].push(at);
    }
    Ok((globals, positions))
}

fn survey_callees(graphs: &[Graph; 2]) -> FxHashMap<String, CalleeSurvey> {
    let mut callees: FxHashMap<String, CalleeSurvey> = FxHashMap::default();
    for (graph, (id, call)) in graphs.iter().flat_map(|graph| calls(graph).map(move |call| (graph, call))) {
        let Some(name) = graph.callee_name(id) else { continue };
        let callee = callees
            .entry(name.into())
            .or_insert_with(|| CalleeSurvey { trusted: call.declared.clone(), common: EnumSet::all() });
        callee.common &= callee.trusted.function | call.at_site.function;
    }
    callees
}

/// The nodes from which a pointer may be derived that goes anywhere but into the address of an access.
pub fn leaking(graph: &Graph) -> FxHashSet<NodeId> {
    flowing_out(graph, graph.blocks.iter().filter_map(|block| block.exit.operand()).collect())
}

/// Not if they only decide branches, as in the checks that guard a vector loop.
fn lets_out_addresses(graph: &Graph) -> bool {
    let results = graph.blocks.iter().filter(|block| !matches!(block.exit, Exit::Switch { .. }));
    let nodes = flowing_out(graph, results.filter_map(|block| block.exit.operand()).collect());
    nodes.into_iter().any(|node| matches!(&graph.nodes[node].op, Op::Encoded(it) if Library::get().features(it).contains(Feature::ExposesAddress)))
}

/// The nodes that those which are `pending`, or what is stored or passed, are computed from.
fn flowing_out(graph: &Graph, mut pending: Vec<NodeId>) -> FxHashSet<NodeId> {
    for (id, effect) in graph.effects() {
        match effect {
            Effect::Call(_) => pending.extend(&graph.nodes[id].operands),
            Effect::Store(_) => pending.push(graph.nodes[id].operands[2]),
            _ => {}
        }
    }
    let mut found = FxHashSet::default();
    while let Some(id) = pending.pop() {
        if found.insert(id) && !matches!(graph.nodes[id].op, Op::Effect(_)) {
            pending.extend(&graph.nodes[id].operands);
        }
    }
    found
}

/// Pairs by name first, and then in order among those that are most alike. Also says whether names did it all.
fn pair_allocations(graphs: &[Graph; 2]) -> (FxHashMap<(Side, NodeId), Pairing>, bool) {
    let mut open = graphs.each_ref().map(|graph| {
        let leaking = leaking(graph);
        let describe = |(id, effect): (NodeId, &Effect)| {
            let Effect::Allocate(allocation) = effect else { return None };
            let name = graph.nodes[id]
                .name
                .clone()
                .filter(|name| !name.trim_start_matches('%').bytes().all(|byte| byte.is_ascii_digit()));
            Some((
                id,
                allocation.clone(),
                name,
                leaking.contains(&id),
                graph.nodes[graph.nodes[id].operands[0]].op.clone(),
            ))
        };
        let mut allocations: Vec<_> = graph.effects().filter_map(describe).collect();
        // Those of an expanded call are made later than they stand.
        let entry = &graph.blocks[Graph::ENTRY].nodes;
        allocations.sort_by_cached_key(|(id, ..)| entry.iter().position(|node| node == id).unwrap_or(usize::MAX));
        allocations
    });
    let mut pairings = FxHashMap::default();
    let mut are_paired_by_name = open[0].len() == open[1].len();
    for round in 0..4 {
        let [olds, news] = &mut open;
        olds.retain(|(old, allocation, name, leaks, size)| {
            let partner = news.iter().position(|(_, other, other_name, other_leaks, other_size)| {
                let by_round = [
                    name.is_some() && name == other_name,
                    size == other_size,
                    size == other_size,
                    *leaks && *other_leaks,
                ];
                allocation.on_heap == other.on_heap && by_round[round] && (round == 2 || leaks == other_leaks)
            });
            let Some((new, other, other_name, ..)) = partner.map(|at| news.remove(at)) else { return true };
            are_paired_by_name &= *name == other_name && round < 2;
            let is_alike = other.alignment >= allocation.alignment && other.has_lifetime == allocation.has_lifetime;
            let pairing = Pairing {
                key: pairings.len() as u32,
                is_paired: true,
                leaks: *leaks,
                shared_alignment: is_alike.then_some(other.alignment),
            };
            pairings.extend([((Side::Before, *old), pairing), ((Side::After, new), pairing)]);
            false
        });
    }
    for (side, rest) in [Side::Before, Side::After].into_iter().zip(open) {
        for (id, ..) in rest {
            are_paired_by_name = false;
            pairings.insert(
                (side, id),
                Pairing { key: pairings.len() as u32, is_paired: false, leaks: false, shared_alignment: None },
            );
        }
    }
    (pairings, are_paired_by_name)
}
