//! Alias scopes: those that stand for the `noalias` arguments of an inlined call, and which of `before` stands for which
//! of `after`.

use super::call_labels::of_scopes;
use crate::graph::{Aliasing, BlockId, Effect, FnAttr, Graph, NodeId, Op, Scope, Use};
use crate::ops::{Feature, Library};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;

/// A `noalias` argument of an inlined call.
pub struct Restricted {
    /// A node of its own that the body has for it.
    pub pointer: NodeId,
    pub scope: Scope,
}

/// What a pointer in an inlined body may be based on.
#[derive(Clone, Copy, Default, PartialEq)]
struct Bases {
    /// A bit for each of the restricted arguments.
    restricted: u64,
    /// Another argument, a global or an object of the body's own.
    is_other: bool,
    /// It comes from memory, a call or an integer, and so may be based on any pointer that has been captured.
    is_recovered: bool,
}

impl Bases {
    fn or(self, other: Self) -> Self {
        Self {
            restricted: self.restricted | other.restricted,
            is_other: self.is_other || other.is_other,
            is_recovered: self.is_recovered || other.is_recovered,
        }
    }
}

pub const MAX_RESTRICTED: usize = u64::BITS as usize;

/// The nodes and the blocks that have been made for an inlined body.
pub struct Body {
    pub nodes: Range<usize>,
    pub blocks: Range<usize>,
}

fn aliasing_of(op: &mut Op) -> Option<&mut Aliasing> {
    match op {
        Op::Effect(Effect::Load(access) | Effect::Store(access)) => Some(&mut access.aliasing),
        Op::Effect(Effect::Fill(aliasing) | Effect::Copy { aliasing, .. }) => Some(aliasing),
        Op::Effect(Effect::Call(call)) => Some(&mut Arc::make_mut(call).aliasing),
        _ => None,
    }
}

fn add_claims(op: &mut Op, scopes: impl Iterator<Item = Scope>, excluded: impl Iterator<Item = Scope>) {
    let is_idle =
        matches!(op, Op::Effect(Effect::Call(it)) if it.attributes().is_superset(FnAttr::NO_READS | FnAttr::NO_WRITES));
    if !is_idle {
        edit_claims(op, |own| {
            own.scopes.extend(scopes);
            own.excluded.extend(excluded);
        });
    }
}

/// A call also lists the kinds of claims that it has.
fn edit_claims(op: &mut Op, change: impl FnOnce(&mut Aliasing)) {
    let Some(own) = aliasing_of(op) else { return };
    let old: SmallVec<[_; 2]> = of_scopes(own).collect();
    change(own);
    let new: SmallVec<[_; 2]> = of_scopes(own).collect();
    if let Op::Effect(Effect::Call(call)) = op
        && old != new
    {
        let unchecked = &mut Arc::make_mut(call).unchecked;
        unchecked.retain(|it| !old.contains(&&**it));
        unchecked.extend(new.into_iter().map(String::from));
        unchecked.sort_unstable();
    }
}

impl Body {
    fn ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        self.nodes.clone().map(NodeId::new)
    }

    /// What a call claims, it claims of every access that its callee makes.
    pub fn inherit(&self, claims: &Aliasing, graph: &mut Graph) {
        for id in self.ids().filter(|_| !claims.scopes.is_empty() || !claims.excluded.is_empty()) {
            add_claims(&mut graph.nodes[id].op, claims.scopes.iter().copied(), claims.excluded.iter().copied());
        }
    }

    /// Says with scopes what `noalias` says: an access that is based on such an argument does not conflict with one
    /// that is not.
    pub fn restrict(&self, arguments: &[Restricted], graph: &mut Graph) {
        let bases = self.bases(arguments, graph);
        let of = |node: NodeId| bases.get(&node).copied().unwrap_or(Bases { is_other: true, ..Bases::default() });
        for (id, captured) in self.captured_before(&of, graph) {
            let node = &graph.nodes[id];
            let through =
                |count: usize| node.operands[..count].iter().map(|&it| of(it)).fold(Bases::default(), Bases::or);
            let accessed = match &node.op {
                Op::Effect(Effect::Load(_) | Effect::Store(_) | Effect::Fill(_)) => through(1),
                Op::Effect(Effect::Copy { .. }) => through(2),
                Op::Effect(Effect::Call(call)) => {
                    let is_pointer = |&(at, &it): &(usize, &NodeId)| {
                        graph.nodes[it].ty.has_pointers() && !call.possible_uses(at).is_empty()
                    };
                    let passed = node.operands.iter().enumerate().filter(is_pointer).map(|(_, &it)| of(it));
                    let is_recovered = !call.attributes().is_superset(FnAttr::NoOtherRead | FnAttr::NoOtherWrite);
                    let is_other =
                        !call.attributes().is_superset(FnAttr::NoInaccessibleRead | FnAttr::NoInaccessibleWrite);
                    passed.fold(Bases { restricted: 0, is_other, is_recovered }, Bases::or)
                }
                _ => continue,
            };
            let among =
                |bits: u64| (0..).zip(arguments).filter(move |(at, _)| bits >> at & 1 == 1).map(|(_, it)| it.scope);
            let scopes = among(if accessed.is_other || accessed.is_recovered { 0 } else { accessed.restricted });
            let excluded = among(!(accessed.restricted | if accessed.is_recovered { captured } else { 0 }));
            add_claims(&mut graph.nodes[id].op, scopes, excluded);
        }
    }

    fn bases(&self, arguments: &[Restricted], graph: &Graph) -> FxHashMap<NodeId, Bases> {
        let pointers: Vec<_> = self.ids().filter(|&id| graph.nodes[id].ty.has_pointers()).collect();
        let mut bases: FxHashMap<_, _> = pointers.iter().map(|&id| (id, Bases::default())).collect();
        bases.extend(
            (0..).zip(arguments).map(|(at, it)| (it.pointer, Bases { restricted: 1 << at, ..Bases::default() })),
        );
        let [other, recovered] =
            [false, true].map(|is_recovered| Bases { restricted: 0, is_other: true, is_recovered });
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &id in &pointers {
                let node = &graph.nodes[id];
                let (own, passes): (_, &dyn Fn(usize) -> bool) = match &node.op {
                    Op::Poison | Op::Undef => (Bases::default(), &|_| false),
                    Op::Constant(_) | Op::Global(_) | Op::Effect(Effect::Allocate(_)) => (other, &|_| false),
                    Op::Effect(Effect::Call(call)) => (recovered, &|at| call.possible_uses(at).contains(Use::Return)),
                    Op::Effect(_) => (recovered, &|_| false),
                    Op::Encoded(it) if Library::get().features(it).contains(Feature::MakesPointer) => {
                        (recovered, &|_| true)
                    }
                    _ => (Bases::default(), &|_| true),
                };
                let passed = node
                    .operands
                    .iter()
                    .enumerate()
                    .filter(|&(at, &it)| passes(at) && graph.nodes[it].ty.has_pointers());
                let all = passed.map(|(_, it)| bases.get(it).copied().unwrap_or(other)).fold(own, Bases::or);
                has_changed |= bases.insert(id, all) != Some(all);
            }
        }
        bases
    }

    /// Each node in a block, with the restricted arguments that may have been captured by the time that it has run.
    fn captured_before(&self, of: &impl Fn(NodeId) -> Bases, graph: &Graph) -> FxHashMap<NodeId, u64> {
        let captures = |id: NodeId| {
            let node = &graph.nodes[id];
            let keeps = |at: usize| match &node.op {
                Op::Effect(Effect::Store(_)) => at == 2,
                Op::Effect(Effect::Call(call)) => {
                    let gives_number = !node.ty.has_pointers() && node.ty.lane_count() > 0 || node.ty.lane_count() > 1;
                    let uses = call.possible_uses(at);
                    uses.contains(Use::Capture) || uses.contains(Use::Return) && (gives_number || call.is_caught)
                }
                Op::Encoded(it) => Library::get().features(it).contains(Feature::ExposesAddress),
                _ => false,
            };
            node.operands
                .iter()
                .enumerate()
                .filter(|&(at, _)| keeps(at))
                .fold(0, |all, (_, &it)| all | of(it).restricted)
        };
        let (mut on_entry, mut found) = (FxHashMap::<BlockId, u64>::default(), FxHashMap::default());
        let mut pending: Vec<_> = self.blocks.clone().rev().map(BlockId::new).collect();
        while let Some(block) = pending.pop() {
            let mut captured = on_entry.get(&block).copied().unwrap_or(0);
            for &id in &graph.blocks[block].nodes {
                captured |= captures(id);
                found.insert(id, captured);
            }
            for next in graph.blocks[block].exit.successors().into_iter().filter(|it| self.blocks.contains(&it.index()))
            {
                let known = on_entry.entry(next).or_default();
                pending.extend((captured & !*known != 0).then_some(next));
                *known |= captured;
            }
        }
        found
    }
}

/// Takes out what claims nothing: a scope that no access excludes, or that none is in. Passes drop its declaration.
pub fn prune(graph: &mut Graph) {
    let all = |graph: &Graph, way: usize| {
        let accesses = graph.effects().filter_map(|(_, effect)| effect.aliasing());
        accesses.flat_map(|it| [&it.scopes, &it.excluded][way]).copied().collect::<FxHashSet<_>>()
    };
    let edit = |graph: &mut Graph, change: &dyn Fn(&mut Aliasing)| {
        for node in graph.nodes.iter_mut().filter(|node| mentions(&node.op).iter().any(|it| !it.is_empty())) {
            edit_claims(&mut node.op, change);
        }
    };
    let excluded = all(graph, 1);
    edit(graph, &|own| {
        let void: SmallVec<[_; 4]> =
            own.scopes.iter().filter(|it| !excluded.contains(it)).map(|it| it.domain).collect();
        own.scopes.retain(|scope| !void.contains(&scope.domain));
    });
    let inhabited = all(graph, 0);
    edit(graph, &|own| own.excluded.retain(|scope| inhabited.contains(scope)));
    let is_void = |op: &Op| matches!(op, Op::Effect(Effect::NewScope(scope)) if !inhabited.contains(scope));
    graph.blocks.iter_mut().for_each(|block| block.nodes.retain(|&it| !is_void(&graph.nodes[it].op)));
    graph.nodes.iter_mut().filter(|node| is_void(&node.op)).for_each(|node| node.op = Op::Join);
}

/// Makes each use of one of these nodes a use of its operand.
pub fn remove_stand_ins(stand_ins: &[NodeId], graph: &mut Graph) {
    if stand_ins.is_empty() {
        return;
    }
    let operands: FxHashMap<_, _> = stand_ins.iter().map(|&it| (it, graph.nodes[it].operands[0])).collect();
    let original =
        |node| std::iter::successors(Some(node), |it| operands.get(it).copied()).take(operands.len() + 1).last();
    graph.replace_uses(|node| original(node).unwrap_or(node));
    graph.blocks.iter_mut().for_each(|block| block.nodes.retain(|node| !operands.contains_key(node)));
    stand_ins.iter().for_each(|&it| (graph.nodes[it].op, graph.nodes[it].operands) = (Op::Poison, Vec::new()));
}

/// By a scope's number: a hash of its name, which copies of it share.
pub type ScopeNames = FxHashMap<u32, u64>;

/// The scopes that a node mentions, by the way in which it does.
fn mentions(op: &Op) -> [&[Scope]; 2] {
    match op {
        Op::Effect(Effect::NewScope(scope)) => [std::slice::from_ref(scope), &[]],
        Op::Effect(effect) => effect.aliasing().map_or([&[], &[]], |it| [&it.scopes, &it.excluded]),
        _ => [&[], &[]],
    }
}

/// Gives each scope of `before` the numbers of the one of `after` that most likely stands for it. No two scopes or
/// domains get one number, so the meaning stays whatever the guess.
pub fn renumber(before: &mut Graph, after: &Graph, names: [&ScopeNames; 2]) {
    if names.iter().any(|it| it.is_empty()) {
        return;
    }
    let [olds, news] = [&*before, after].map(|graph| {
        let all =
            graph.blocks.iter().flat_map(|block| &block.nodes).flat_map(|&it| mentions(&graph.nodes[it].op)).flatten();
        all.copied().collect::<indexmap::IndexSet<_, rustc_hash::FxBuildHasher>>()
    });
    let name = |side: usize, scope: &Scope| names[side].get(&scope.id);
    let mut votes = votes([before, after], |old, new| name(0, old) == name(1, new));
    let mut by_name = FxHashMap::<_, SmallVec<[_; 2]>>::default();
    news.iter().enumerate().for_each(|(at, new)| by_name.entry(name(1, new)).or_default().push(at));
    let mut pairs = Vec::new();
    for (at, old) in olds.iter().enumerate() {
        for &other in by_name.get(&name(0, old)).into_iter().flatten() {
            pairs.push((std::cmp::Reverse(votes.remove(&[*old, news[other]]).unwrap_or(0)), at, other));
        }
    }
    pairs.sort_unstable();
    let (mut numbers, mut taken) = (FxHashMap::default(), FxHashSet::default());
    for (old, new) in pairs.into_iter().map(|(_, at, other)| (olds[at], news[other])) {
        let fits = numbers.get(&old.domain).map_or(!taken.contains(&new.domain), |&domain| domain == new.domain);
        let is_plain = old.id != old.domain && new.id != new.domain;
        if fits && is_plain && !numbers.contains_key(&old.id) && !taken.contains(&new.id) {
            numbers.extend([(old.domain, new.domain), (old.id, new.id)]);
            taken.extend([new.domain, new.id]);
        }
    }
    let spare = news.iter().map(|it| it.id.max(it.domain) + 1).max().unwrap_or(0);
    let number = |old: u32| numbers.get(&old).copied().unwrap_or(spare + old);
    let renumbered = |scope: &mut Scope| *scope = Scope { domain: number(scope.domain), id: number(scope.id) };
    for node in before.nodes.iter_mut().filter(|node| mentions(&node.op).iter().any(|it| !it.is_empty())) {
        match &mut node.op {
            Op::Effect(Effect::NewScope(scope)) => renumbered(scope),
            op => aliasing_of(op)
                .into_iter()
                .flat_map(|it| it.scopes.iter_mut().chain(&mut it.excluded))
                .for_each(renumbered),
        }
    }
}

/// For pairs of scopes, how often two accesses that seem to be the same one mention them in the same way.
fn votes(graphs: [&Graph; 2], are_alike: impl Fn(&Scope, &Scope) -> bool) -> FxHashMap<[Scope; 2], usize> {
    let [olds, news] = graphs.map(|graph| {
        let all = graph.nodes.iter().filter(|node| mentions(&node.op).iter().any(|it| !it.is_empty()));
        let named = all.filter_map(|node| {
            let name = [node].into_iter().chain(node.operands.iter().rev().map(|&it| &graph.nodes[it]));
            Some((name.filter_map(|it| it.name.as_deref()).collect::<SmallVec<[_; 3]>>(), node))
                .filter(|it| !it.0.is_empty())
        });
        named.collect::<FxHashMap<_, _>>()
    });
    let mut votes = FxHashMap::default();
    for (old, new) in news.iter().filter_map(|(name, new)| Some((olds.get(name)?, new))) {
        for (olds, news) in mentions(&old.op).into_iter().zip(mentions(&new.op)) {
            let pairs =
                olds.iter().flat_map(|old| news.iter().filter(|new| are_alike(old, new)).map(|new| [*old, *new]));
            pairs.for_each(|pair| *votes.entry(pair).or_default() += 1);
        }
    }
    votes
}
