//! The stack objects of the two sides: which stands for which, and how far their addresses get.
//!
//! An object is *private* if its address only ever goes, plus some offset, into an access. Nothing else can then point
//! to it, so it has a memory of its own, which no event sees. The others are in the shared memory, and each must have a
//! partner. `before` is free to put its object where `after` puts the partner, so the two are one.

use crate::encode::Side;
use crate::graph::{BlockId, Effect, Flow, Graph, NodeId, Op, Type, Use};
use crate::ops::{Feature, Library, Role};
use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::cell::LazyCell;

index_vec::define_index_type! {
    pub struct ObjectId = u32;
}

pub struct Object {
    pub ty: Type,
    pub size: u64,
    pub alignment: u64,
    pub reach: Reach,
}

/// How far a pointer gets, on either side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Private,
    /// It is compared, chosen, or passed to callees that do not keep it.
    Lent,
    /// It may be in memory, in a callee's hands, or in an integer.
    Captured,
}

/// Where a pointer comes from, as far as the stack objects and the `noalias` arguments are concerned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// Another argument, or a global.
    Named,
    /// Or memory or a call, which can give it only an object that has been captured.
    Outside,
    Anywhere,
}

pub struct Objects {
    pub all: IndexVec<ObjectId, Object>,
    /// By side: the object that each allocation makes, and the private one that each pointer is into.
    made_by: [FxHashMap<NodeId, ObjectId>; 2],
    private: [IndexVec<NodeId, Option<ObjectId>>; 2],
    /// By side. They are left empty if there is nothing to tell apart.
    origins: [IndexVec<NodeId, Origin>; 2],
    /// For each `noalias` argument that is never captured.
    pub is_exclusive: Vec<bool>,
    /// By side: for each call, the objects that are captured, but not by the time that it returns.
    still_private: [FxHashMap<NodeId, SmallVec<[ObjectId; 4]>>; 2],
}

/// An allocation of a constant size, of which only one instance can be in use: it happens once, or is private.
struct Candidate {
    node: NodeId,
    size: u64,
    alignment: u64,
    has_lifetime: bool,
    is_in_loop: bool,
    reach: Reach,
    /// The pointers that are certain to be into it.
    derived: Vec<NodeId>,
}

/// The nodes that use each node. An exit stands as `None`.
pub struct Users(IndexVec<NodeId, SmallVec<[Option<NodeId>; 2]>>);

impl Users {
    pub fn of(graph: &Graph) -> Self {
        let mut users: IndexVec<_, SmallVec<_>> = index_vec![Default::default(); graph.nodes.len()];
        graph.uses().for_each(|(node, _, user)| users[node].push(user));
        Self(users)
    }

    pub fn are_only(&self, node: NodeId, allowed: &[NodeId]) -> bool {
        self.0[node].iter().all(|user| user.is_some_and(|it| allowed.contains(&it)))
    }

    /// Less the exits.
    pub fn of_node(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.0[node].iter().flatten().copied()
    }
}

pub fn count_allocations(graph: &Graph) -> usize {
    graph.effects().filter(|(_, effect)| matches!(effect, Effect::Allocate(it) if !it.on_heap)).count()
}

/// Whether `user` gives its first operand, or poison.
pub fn keeps_address(graph: &Graph, user: NodeId) -> bool {
    let Op::Encoded(operation) = &graph.nodes[user].op else { return false };
    Library::get().operation(&operation.name).is_some_and(|it| it.only_restricts_operand() || it.only_checks_operand())
}

/// The same, perhaps with an offset.
pub fn keeps_object(graph: &Graph, user: NodeId) -> bool {
    let Op::Encoded(operation) = &graph.nodes[user].op else { return false };
    matches!(graph.nodes[user].ty, Type::Scalar(_))
        && (Library::get().role(operation) == Some(Role::Offset) || keeps_address(graph, user))
}

fn is_fixed_address(graph: &Graph, node: NodeId) -> bool {
    matches!(&graph.nodes[node].op, Op::Encoded(it) if it.name == "llvm.inttoptr")
        && matches!(graph.nodes[graph.nodes[node].operands[0]].op, Op::Constant(_))
}

/// For each node, the furthest that a pointer which it gives can have come from.
fn origins(graph: &Graph) -> IndexVec<NodeId, Origin> {
    let (mut origins, mut has_changed) = (index_vec![Origin::Named; graph.nodes.len()], true);
    while std::mem::take(&mut has_changed) {
        for (id, node) in graph.nodes.iter_enumerated().filter(|(_, node)| node.ty.has_pointers()) {
            let origin = match &node.op {
                Op::Input(it) if graph.pointees.get(it.index as usize).is_some_and(|it| it.noalias) => Origin::Anywhere,
                Op::Effect(Effect::Load(_) | Effect::Call(_)) => Origin::Outside,
                Op::Effect(_) | Op::Undef => Origin::Anywhere,
                Op::Encoded(_) if is_fixed_address(graph, id) => Origin::Outside,
                Op::Encoded(it) if Library::get().features(it).contains(Feature::MakesPointer) => Origin::Anywhere,
                _ => node.operands.iter().map(|&operand| origins[operand]).max().unwrap_or(Origin::Named),
            };
            has_changed |= std::mem::replace(&mut origins[id], origin) != origin;
        }
    }
    origins
}

/// How far `pointer` gets by being the operand of `user` at `position`, and whether the result may be derived from it.
pub fn use_of_pointer(graph: &Graph, user: NodeId, position: usize) -> (Reach, bool) {
    let node = &graph.nodes[user];
    let is_wanted = || matches!(&graph.nodes[node.operands[1]].op, Op::Constant(bits) if bits.is_one());
    match &node.op {
        Op::Effect(Effect::Store(_)) if position == 2 => (Reach::Captured, false),
        Op::Effect(Effect::Load(access) | Effect::Store(access)) => {
            let is_plain = !access.is_volatile && !access.invariant && is_wanted();
            (if is_plain { Reach::Private } else { Reach::Lent }, false)
        }
        Op::Effect(Effect::Fill(_) | Effect::Copy { .. } | Effect::Dereferenceable { .. }) => (Reach::Private, false),
        Op::Effect(Effect::Lifetime { .. }) => {
            let wrapped = |&it: &NodeId| graph.nodes[it].operands.first().copied().filter(|_| keeps_address(graph, it));
            let inner = std::iter::successors(Some(node.operands[0]), wrapped).last();
            let is_direct = inner.is_some_and(|it| matches!(graph.nodes[it].op, Op::Effect(Effect::Allocate(_))));
            (if is_direct { Reach::Private } else { Reach::Lent }, false)
        }
        Op::Effect(Effect::Call(call)) => {
            let uses = call.possible_uses(position);
            let may_come_back = uses.contains(Use::Return) && node.ty.lane_count() > 0;
            (if uses.contains(Use::Capture) || may_come_back { Reach::Captured } else { Reach::Lent }, may_come_back)
        }
        Op::Effect(Effect::Clobber { .. } | Effect::Initialises { .. } | Effect::Free | Effect::Realloc)
        | Op::Effect(Effect::AllocatorArgument { .. }) => (Reach::Lent, false),
        Op::Effect(_) => (Reach::Captured, node.ty.has_pointers()),
        _ if position == 0 && keeps_object(graph, user) => (Reach::Private, true),
        Op::Encoded(it)
            if !Library::get().features(it).is_disjoint(Feature::ExposesAddress | Feature::MakesPointer) =>
        {
            (Reach::Captured, node.ty.has_pointers())
        }
        _ => (Reach::Lent, node.ty.has_pointers()),
    }
}

/// How far a pointer gets, and those that may be derived from it without going through memory.
pub fn follow(graph: &Graph, users: &Users, pointer: NodeId) -> (Reach, Vec<NodeId>) {
    let (mut reach, mut derived) = (Reach::Private, indexmap::IndexSet::<_, rustc_hash::FxBuildHasher>::default());
    derived.insert(pointer);
    let mut next = 0;
    while let Some(&node) = derived.get_index(next) {
        next += 1;
        for &user in &users.0[node] {
            let Some(user) = user else {
                reach = reach.max(Reach::Lent);
                continue;
            };
            for (position, _) in graph.nodes[user].operands.iter().enumerate().filter(|(_, it)| **it == node) {
                let (own, derives) = use_of_pointer(graph, user, position);
                reach = reach.max(own);
                derived.extend(derives.then_some(user));
            }
        }
    }
    (reach, derived.into_iter().collect())
}

/// The calls that no path leads to from a node that captures one of the pointers.
fn calls_before_capture(graph: &Graph, users: &Users, derived: &[NodeId]) -> Vec<NodeId> {
    let mut captures = FxHashSet::default();
    for &pointer in derived {
        for &user in users.0[pointer].iter().flatten() {
            let mut positions = graph.nodes[user].operands.iter().enumerate().filter(|&(_, &it)| it == pointer);
            captures
                .extend(positions.any(|(at, _)| use_of_pointer(graph, user, at).0 == Reach::Captured).then_some(user));
        }
    }
    let (mut calls, mut pending) =
        (IndexVec::<BlockId, Option<Vec<NodeId>>>::from(vec![None; graph.blocks.len()]), vec![Graph::ENTRY]);
    let mut capturing = Vec::new();
    while let Some(block) = pending.pop() {
        if calls[block].is_none() {
            let nodes = &graph.blocks[block].nodes;
            let early = nodes.iter().position(|it| captures.contains(it)).unwrap_or(nodes.len());
            let is_call = |&it: &NodeId| matches!(graph.nodes[it].op, Op::Effect(Effect::Call(_)));
            calls[block] = Some(nodes[..early].iter().copied().filter(is_call).collect());
            if early < nodes.len() { &mut capturing } else { &mut pending }
                .extend(graph.blocks[block].exit.successors());
        }
    }
    let is_late = graph.reached_from(capturing);
    calls
        .into_iter_enumerated()
        .filter(|&(block, _)| !is_late[block])
        .flat_map(|(_, calls)| calls.unwrap_or_default())
        .collect()
}

fn size_of(graph: &Graph, node: NodeId) -> Option<u64> {
    let Op::Constant(size) = &graph.nodes[graph.nodes[node].operands[0]].op else { return None };
    let bits = super::operators::pointer_bits(&graph.nodes[node].ty)?;
    size.to_u64().filter(|&size| size > 0 && bits <= 64 && size < 1 << (bits - 1))
}

/// Those after a `stacksave` could be ended by a `stackrestore`, so they are left to be events.
fn candidates(graph: &Graph, users: &LazyCell<Users, impl FnOnce() -> Users>) -> Vec<Candidate> {
    let is_save = |node: NodeId| matches!(graph.nodes[node].op, Op::Effect(Effect::StackSave));
    let blocks = graph.blocks.iter_enumerated().take(if graph.nodes.indices().any(is_save) { 1 } else { usize::MAX });
    let nodes = blocks.flat_map(|(id, block)| block.nodes.iter().map(move |&node| (id, node)));
    let flow = LazyCell::new(|| Flow::of(graph));
    let candidate = |(block, node): (BlockId, NodeId)| {
        let Op::Effect(Effect::Allocate(it)) = &graph.nodes[node].op else { return None };
        let size = size_of(graph, node).filter(|_| !it.on_heap && !it.zeroed && !it.may_fail && it.throws.is_none())?;
        let ((reach, derived), is_in_loop) =
            (follow(graph, users, node), block != Graph::ENTRY && flow.innermost[block].is_some());
        let (alignment, has_lifetime) = (it.alignment, it.has_lifetime);
        (!is_in_loop || reach == Reach::Private).then_some(Candidate {
            node,
            size,
            alignment,
            has_lifetime,
            is_in_loop,
            reach,
            derived,
        })
    };
    nodes.take_while(|&(_, node)| !is_save(node)).filter_map(candidate).collect()
}

/// Whether no two of the accesses make claims that rule each other out.
fn has_modest_claims(graph: &Graph, users: &Users, derived: &[NodeId]) -> bool {
    let mut claims = Vec::new();
    for &user in derived.iter().flat_map(|&node| &users.0[node]).flatten() {
        let aliasing = match &graph.nodes[user].op {
            Op::Effect(Effect::Load(access) | Effect::Store(access)) => &access.aliasing,
            Op::Effect(Effect::Fill(aliasing) | Effect::Copy { aliasing, .. }) => aliasing,
            _ => continue,
        };
        if !claims.contains(&aliasing) {
            claims.push(aliasing);
        }
    }
    claims.iter().all(|a| {
        let is_timeless = a.access_type.is_none() && a.tag.as_ref().is_none_or(|tag| !tag.is_constant);
        is_timeless && claims.iter().all(|b| !a.rules_out(b))
    })
}

/// For each of `news`, the position of its partner among `olds`. This is only a guess.
fn pair(graphs: &[Graph; 2], [olds, news]: &[Vec<Candidate>; 2]) -> Vec<Option<usize>> {
    let name = |side: usize, it: &Candidate| {
        graphs[side].nodes[it.node].name.as_deref().filter(|name| !name.bytes().skip(1).all(|it| it.is_ascii_digit()))
    };
    let (mut partners, mut is_taken) = (vec![None; news.len()], vec![false; olds.len()]);
    for round in 0..3 {
        for (new, partner) in news.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            let fits = |&at: &usize| {
                let old = &olds[at];
                let is_alike = (old.reach == Reach::Private) == (new.reach == Reach::Private);
                !is_taken[at]
                    && old.size == new.size
                    && old.alignment <= new.alignment
                    && graphs[0].nodes[old.node].ty == graphs[1].nodes[new.node].ty
                    && [name(0, old).is_some() && name(0, old) == name(1, new), is_alike, true][round]
            };
            *partner = (0..olds.len()).find(fits);
            partner.iter().for_each(|&at| is_taken[at] = true);
        }
    }
    partners
}

impl Objects {
    /// None if an object that others can see has no partner.
    pub fn of(graphs: &[Graph; 2]) -> Option<Self> {
        let users = graphs.each_ref().map(|graph| LazyCell::new(|| Users::of(graph)));
        let candidates = [0, 1].map(|side| candidates(&graphs[side], &users[side]));
        let is_exclusive = |at: usize| {
            graphs.iter().zip(&users).all(|(graph, users)| {
                graph.pointees.get(at).is_some_and(|it| it.noalias)
                    && follow(graph, users, graph.inputs[at]).0 < Reach::Captured
            })
        };
        let mut objects = Self {
            all: IndexVec::new(),
            made_by: Default::default(),
            origins: Default::default(),
            still_private: Default::default(),
            private: graphs.each_ref().map(|graph| index_vec![None; graph.nodes.len()]),
            is_exclusive: (0..graphs[0].inputs.len()).map(is_exclusive).collect(),
        };
        let partners = pair(graphs, &candidates);
        let [olds, news] = &candidates;
        let paired = news.iter().zip(&partners).map(|(new, old)| [old.map(|at| &olds[at]), Some(new)]);
        let alone = (0..olds.len()).filter(|&at| !partners.contains(&Some(at))).map(|at| [Some(&olds[at]), None]);
        for sides in paired.chain(alone) {
            let is_modest =
                |new: &Candidate| new.reach > Reach::Private || has_modest_claims(&graphs[1], &users[1], &new.derived);
            let least = if sides[1].is_none_or(is_modest) { Reach::Private } else { Reach::Lent };
            let reach = sides.iter().flatten().map(|it| it.reach).fold(least, Reach::max);
            match sides {
                _ if reach == Reach::Private => {}
                [Some(old), Some(new)]
                    if old.has_lifetime == new.has_lifetime
                        && !old.is_in_loop
                        && !new.is_in_loop
                        && (new.reach < Reach::Captured || old.reach == Reach::Captured) => {}
                _ => return None,
            }
            let side = usize::from(sides[1].is_some());
            let last = sides[side]?;
            let id = objects.all.push(Object {
                ty: graphs[side].nodes[last.node].ty.clone(),
                size: last.size,
                alignment: last.alignment,
                reach,
            });
            for (side, own) in sides.into_iter().enumerate().filter_map(|(side, own)| Some((side, own?))) {
                objects.made_by[side].insert(own.node, id);
                if reach == Reach::Captured {
                    let calls = calls_before_capture(&graphs[side], &users[side], &own.derived);
                    calls.into_iter().for_each(|call| objects.still_private[side].entry(call).or_default().push(id));
                }
                let derived = own.derived.iter().filter(|_| reach == Reach::Private);
                derived.for_each(|&node| objects.private[side][node] = Some(id));
            }
        }
        if objects.all.iter().any(|it| it.reach > Reach::Private) || graphs[1].pointees.iter().any(|it| it.noalias) {
            objects.origins = graphs.each_ref().map(origins);
        }
        Some(objects)
    }

    pub fn origin(&self, side: Side, pointer: NodeId) -> Origin {
        self.origins[side as usize].get(pointer).copied().unwrap_or(Origin::Anywhere)
    }

    /// The captured objects that neither side has captured by the end of its call.
    pub fn not_yet_captured(&self, calls: [NodeId; 2]) -> SmallVec<[ObjectId; 4]> {
        let [old, new] = [0, 1].map(|side| self.still_private[side].get(&calls[side]).map_or(&[][..], |it| it));
        old.iter().copied().filter(|object| new.contains(object)).collect()
    }

    pub fn made_by(&self, side: Side, node: NodeId) -> Option<ObjectId> {
        self.made_by[side as usize].get(&node).copied()
    }

    /// The private object that `pointer` is into, if it is not poison.
    pub fn private(&self, side: Side, pointer: NodeId) -> Option<ObjectId> {
        self.private[side as usize][pointer]
    }
}
