//! Finds the arguments, loads and calls whose undef bits could break a proof that took them to have none.
//!
//! A value ends in a *sink*: it is stored, passed, returned or merged, or it is *demanded*, so that undef there is UB.
//! An expression that reads each source once has, for undef sources, just the values that it has for plain ones. So a
//! proof for plain sources carries over unless `after` has a sink that reads one twice, or a demand, or lacks a `freeze`.
//! In a large function, the sinks that `before` has too are passed over: the same readings give it the same values.

use crate::graph::{Callee, Effect, Exit, Flow, Graph, NodeId, Op, Scalar};
use crate::ops::{Library, UndefTreatment};
use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::hash::{BuildHasher, Hash};

/// From this many nodes on, a function is large.
const MIN_NODES_TO_COMPARE: usize = 40;

/// A loop makes it so too, for its trips are many.
fn is_large(graph: &Graph) -> bool {
    graph.blocks.iter().map(|block| block.nodes.len()).sum::<usize>() >= MIN_NODES_TO_COMPARE
        || !Flow::of(graph).loops.is_empty()
}

/// Marks the `undef_sources` of both graphs, and says whether there are any.
pub fn mark(graphs: &mut [Graph; 2]) -> bool {
    let [old, new] = graphs.each_ref().map(|graph| Analysis::of(graph, &graphs[0]));
    let [old_sinks, new_sinks] = [&old, &new].map(Analysis::sinks);
    let [old_keys, new_keys] =
        [&old_sinks, &new_sinks].map(|sinks| sinks.iter().map(Sink::key).collect::<FxHashSet<_>>());
    let is_large = graphs.iter().any(is_large);
    let may_lack_freeze =
        old_sinks.iter().any(|sink| sink.role == Role::Frozen && !(is_large && new_keys.contains(&sink.key())));
    let is_at_risk = |sink: &&Sink| {
        (sink.role == Role::Demanded || sink.reads.repeats || may_lack_freeze)
            && !(is_large && old_keys.contains(&sink.key()))
    };
    let mut shapes = new.source_shapes(new_sinks.iter().filter(is_at_risk).map(|sink| sink.value));
    if shapes.is_empty() {
        return false;
    }
    // `before` needs the same freedom in what it does instead.
    shapes.extend(
        old.source_shapes(old_sinks.iter().filter(|sink| !new_keys.contains(&sink.key())).map(|sink| sink.value)),
    );
    loop {
        let count = shapes.len();
        for side in [&old, &new] {
            let stored = side.source_shapes(side.stored_for(&shapes).into_iter());
            shapes.extend(stored);
        }
        if shapes.len() == count {
            break;
        }
    }
    let sources = [old, new].map(|side| side.sources().filter(|&node| shapes.contains(&side.shapes[node])).collect());
    graphs.iter_mut().zip(sources).for_each(|(graph, sources)| graph.undef_sources = sources);
    true
}

/// The sources that an expression reads.
#[derive(Clone, Copy, Default)]
struct Reads {
    /// By their indices, modulo its width.
    arguments: u128,
    /// A load, a call or a phi, any of which may give what another source does.
    others: bool,
    repeats: bool,
}

impl Reads {
    fn any(self) -> bool {
        self.others || self.arguments != 0
    }

    fn and(self, more: Self) -> Self {
        let may_meet = self.arguments & more.arguments != 0 || self.any() && more.any() && (self.others || more.others);
        let repeats = self.repeats || more.repeats || may_meet;
        Self { arguments: self.arguments | more.arguments, others: self.others || more.others, repeats }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Passed,
    Demanded,
    Frozen,
}

struct Sink {
    role: Role,
    value: NodeId,
    shape: u64,
    reads: Reads,
}

impl Sink {
    fn key(&self) -> (Role, u64) {
        (self.role, self.shape)
    }
}

struct Analysis<'g> {
    graph: &'g Graph,
    /// It says what the arguments may be.
    before: &'g Graph,
    /// Whether undef in a source can reach the node.
    is_derived: IndexVec<NodeId, bool>,
    /// The same for the same operations on like sources, on either side.
    shapes: IndexVec<NodeId, u64>,
    reads: IndexVec<NodeId, Reads>,
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

fn treatment(op: &Op) -> UndefTreatment {
    match op {
        Op::Encoded(operation) => {
            Library::get().operation(&operation.name).map_or(UndefTreatment::Passes, |it| it.undef_treatment())
        }
        Op::Effect(effect) if !effect.is_pure() => UndefTreatment::Rejects,
        _ => UndefTreatment::Passes,
    }
}

impl<'g> Analysis<'g> {
    fn of(graph: &'g Graph, before: &'g Graph) -> Self {
        let count = graph.nodes.len();
        let (shapes, reads) = (index_vec![0; count], index_vec![Reads::default(); count]);
        let mut this = Self { graph, before, is_derived: index_vec![false; count], shapes, reads };
        let mut users = index_vec![Vec::new(); count];
        graph.uses().for_each(|(node, _, user)| users[node].extend(user));
        let mut pending: Vec<_> = this.sources().collect();
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut this.is_derived[node], true) {
                pending.extend(
                    users[node].iter().filter(|&&user| treatment(&graph.nodes[user].op) == UndefTreatment::Passes),
                );
            }
        }
        let in_blocks = Flow::of(graph).order().into_iter().flat_map(|block| &graph.blocks[block].nodes);
        let homes = graph.homes();
        for node in graph.nodes.indices().filter(|&node| homes[node].is_none()).chain(in_blocks.copied()) {
            (this.shapes[node], this.reads[node]) = (this.shape_of(node), this.reads_of(node));
        }
        this
    }

    fn is_source(&self, node: NodeId) -> bool {
        match &self.graph.nodes[node].op {
            Op::Input(input) => {
                matches!(self.before.nodes[self.before.inputs[input.index as usize]].op, Op::Input(it) if it.may_be_undef)
            }
            op => matches!(op, Op::Effect(Effect::Load(_) | Effect::Call(_))),
        }
    }

    fn sources(&self) -> impl Iterator<Item = NodeId> {
        self.graph.nodes.indices().filter(|&node| self.is_source(node))
    }

    fn shape_of(&self, id: NodeId) -> u64 {
        let node = &self.graph.nodes[id];
        let operands = || node.operands.iter().map(|&operand| self.shapes[operand]).collect::<Vec<_>>();
        let own = match &node.op {
            Op::Input(input) => hash(input.index),
            Op::Effect(Effect::Load(_)) => hash(self.displacement(node.operands[0])),
            Op::Effect(Effect::Call(_)) => hash(self.graph.callee_name(id)),
            Op::Constant(bits) => hash(bits),
            // How a value without undef was computed does not bear on what undef does beside it.
            _ if !self.is_derived[id] => return hash(&node.ty),
            Op::Encoded(operation) => hash((&operation.name, &operation.flags, &operation.numbers, operands())),
            Op::Slice { first } | Op::Splice { first } => hash((first, operands())),
            Op::Phi(_) => 0,
            _ => hash(operands()),
        };
        hash((std::mem::discriminant(&node.op), &node.ty, own))
    }

    /// The steps of constant length that lead to an address, added up. It only tells loads apart.
    fn displacement(&self, address: NodeId) -> i128 {
        let nodes = &self.graph.nodes;
        let Op::Encoded(operation) = &nodes[address].op else { return 0 };
        let Some((&base, indices)) = nodes[address].operands.split_first() else { return 0 };
        let step = |(&index, size): (&NodeId, &i128)| match &nodes[index].op {
            Op::Constant(bits) => bits.to_i128().unwrap_or(0).wrapping_mul(*size),
            _ => 0,
        };
        let earlier = crate::encode::deeper(|| self.displacement(base));
        indices.iter().zip(&operation.numbers).map(step).fold(earlier, i128::wrapping_add)
    }

    fn reads_of(&self, id: NodeId) -> Reads {
        let node = &self.graph.nodes[id];
        match &node.op {
            _ if !self.is_derived[id] => Reads::default(),
            Op::Input(input) => Reads { arguments: 1 << (input.index % u128::BITS), ..Reads::default() },
            Op::Effect(Effect::Load(_) | Effect::Call(_)) | Op::Phi(_) => Reads { others: true, ..Reads::default() },
            _ => node.operands.iter().map(|&operand| self.reads[operand]).fold(Reads::default(), Reads::and),
        }
    }

    fn sinks(&self) -> Vec<Sink> {
        let (graph, mut sinks) = (self.graph, Vec::new());
        for block in &graph.blocks {
            let role = if matches!(block.exit, Exit::Switch { .. }) { Role::Demanded } else { Role::Passed };
            block.exit.operand().into_iter().for_each(|value| self.add_sink(&mut sinks, role, value));
            for &id in &block.nodes {
                let node = &graph.nodes[id];
                for (at, &value) in node.operands.iter().enumerate() {
                    match (&node.op, at) {
                        (Op::Effect(Effect::Call(call)), 0) if call.callee == Callee::Pointer => {
                            self.add_sink(&mut sinks, Role::Demanded, value)
                        }
                        (Op::Phi(_) | Op::Effect(Effect::Call(_)), _)
                        | (Op::Effect(Effect::Store(_)), 2)
                        | (Op::Effect(Effect::Fill(_)), 1) => self.add_sink(&mut sinks, Role::Passed, value),
                        (Op::Effect(Effect::Load(_) | Effect::Store(_)), 0) => self.add_address(&mut sinks, value),
                        (op, _) if treatment(op) == UndefTreatment::Freezes => {
                            self.add_sink(&mut sinks, Role::Frozen, value)
                        }
                        _ if graph.matters(id) => self.add_sink(&mut sinks, Role::Demanded, value),
                        _ => {}
                    }
                }
            }
        }
        sinks
    }

    fn add_sink(&self, sinks: &mut Vec<Sink>, role: Role, value: NodeId) {
        if self.is_derived[value] {
            sinks.push(Sink { role, value, shape: self.shapes[value], reads: self.reads[value] });
        }
    }

    /// An address is defined if its base and its indices are. A base that `after` can access at all is one that `before`
    /// accesses too, and so demands.
    fn add_address(&self, sinks: &mut Vec<Sink>, address: NodeId) {
        let (mut pending, mut seen) = (vec![address], FxHashSet::default());
        while let Some(id) = pending.pop() {
            let node = &self.graph.nodes[id];
            match (&node.op, node.ty.element()) {
                _ if !self.is_derived[id] || !seen.insert(id) => {}
                (Op::Encoded(_), Some(Scalar::Pointer(_))) => pending.extend(&node.operands),
                (_, Some(Scalar::Pointer(_))) => {}
                _ => self.add_sink(sinks, Role::Demanded, id),
            }
        }
    }

    /// Of the sources that `values` are computed from.
    fn source_shapes(&self, values: impl Iterator<Item = NodeId>) -> FxHashSet<u64> {
        let (mut pending, mut seen, mut shapes): (Vec<_>, FxHashSet<_>, FxHashSet<_>) = Default::default();
        pending.extend(values);
        while let Some(id) = pending.pop() {
            let node = &self.graph.nodes[id];
            match self.is_source(id) {
                _ if !self.is_derived[id] || !seen.insert(id) => {}
                true => drop(shapes.insert(self.shapes[id])),
                false => pending.extend(&node.operands),
            }
        }
        shapes
    }

    /// The values that a load of one of these shapes may be sure to read back. Where a store only may alias the load,
    /// the load's own undef bits cover the case.
    fn stored_for(&self, shapes: &FxHashSet<u64>) -> Vec<NodeId> {
        let nodes = &self.graph.nodes;
        let root = |address: NodeId| {
            let base =
                |&id: &NodeId| nodes[id].operands.first().copied().filter(|_| matches!(nodes[id].op, Op::Encoded(_)));
            let root = std::iter::successors(Some(address), base).last().unwrap_or(address);
            match &nodes[root].op {
                Op::Effect(Effect::Allocate(_)) => hash(root),
                Op::Global(global) => hash((global, self.displacement(address))),
                _ => hash((self.shapes[root], self.displacement(address))),
            }
        };
        let loads = self
            .sources()
            .filter(|&id| matches!(nodes[id].op, Op::Effect(Effect::Load(_))) && shapes.contains(&self.shapes[id]));
        let read: FxHashSet<_> = loads.map(|load| root(nodes[load].operands[0])).collect();
        let stores = nodes.iter().filter(|node| matches!(node.op, Op::Effect(Effect::Store(_))));
        stores.filter(|store| read.contains(&root(store.operands[0]))).map(|store| store.operands[2]).collect()
    }
}
