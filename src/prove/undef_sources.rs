//! Finds the arguments, loads and calls whose undef bits could break a proof that took them to have none.
//!
//! A value ends in a *sink*: it is stored, passed, returned or merged, or it is *demanded*, so that undef there is UB.
//! An expression that reads each source once has, for undef sources, just the values that it has for plain ones. So a
//! proof for plain sources carries over unless `after` has a sink that reads one twice, or a demand, or lacks a `freeze`.
//! In a large function, the sinks that `before` has too are passed over: the same readings give it the same values. So is
//! the chance that two unlike loads are of one undef byte.

use crate::graph::{Callee, Effect, Exit, Flow, Graph, NodeId, Op, Scalar};
use crate::ops::{Library, UndefTreatment};
use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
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
    let is_large = graphs.iter().any(is_large);
    let [old_sinks, new_sinks] = [&old, &new].map(Analysis::sinks);
    let only_old = without_like(&old_sinks, &new_sinks);
    let (olds, news) = match is_large {
        true => (only_old.clone(), without_like(&new_sinks, &old_sinks)),
        false => (old_sinks.iter().collect(), new_sinks.iter().collect()),
    };
    let may_lack_freeze = olds.iter().any(|sink| sink.role == Role::Frozen);
    let is_at_risk = |sink: &&Sink| {
        sink.role == Role::Demanded || may_lack_freeze || sink.reads.repeats || !is_large && sink.reads.may_repeat
    };
    let mut shapes = new.source_shapes(news.into_iter().filter(is_at_risk).map(|sink| sink.value));
    if shapes.is_empty() {
        return false;
    }
    // `before` needs the same freedom in what it does instead.
    shapes.extend(old.source_shapes(only_old.iter().map(|sink| sink.value)));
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

/// The `sinks` that have no like among `others`. That takes more of its outline than there were, and either other
/// sources, or a sink of the same sources that is gone: a copy of a sink is no risk, unless it replaces another.
fn without_like<'s>(sinks: &'s [Sink], others: &[Sink]) -> Vec<&'s Sink> {
    let shapes: FxHashSet<_> = others.iter().map(|other| (other.role, other.shape)).collect();
    let mut surpluses: FxHashMap<_, isize> = FxHashMap::default();
    for (list, count) in [(sinks, 1), (others, -1)] {
        list.iter().for_each(|sink| *surpluses.entry((sink.role, sink.outline)).or_default() += count);
    }
    let surplus = |sink: &Sink| surpluses[&(sink.role, sink.outline)];
    let replaced = others.iter().filter(|other| surplus(other) < 0).fold(0, |all, other| all | other.reads.sources);
    let is_unlike = |sink: &Sink| !shapes.contains(&(sink.role, sink.shape)) || sink.reads.sources & replaced != 0;
    sinks.iter().filter(|sink| surplus(sink) > 0 && is_unlike(sink)).collect()
}

/// The sources that an expression reads.
#[derive(Clone, Copy, Default)]
struct Reads {
    /// A bit for each, which like sources share, and others by chance.
    sources: u128,
    /// A load, a call or a phi is among them, any of which may give what another source does.
    has_others: bool,
    repeats: bool,
    may_repeat: bool,
}

impl Reads {
    fn and(self, more: Self) -> Self {
        let has_others = self.has_others || more.has_others;
        Self {
            sources: self.sources | more.sources,
            has_others,
            repeats: self.repeats || more.repeats || self.sources & more.sources != 0,
            may_repeat: self.may_repeat || more.may_repeat || has_others && self.sources != 0 && more.sources != 0,
        }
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
    outline: u64,
    reads: Reads,
}

struct Analysis<'g> {
    graph: &'g Graph,
    /// It says what the arguments may be.
    before: &'g Graph,
    /// Whether undef in a source can reach the node.
    is_derived: IndexVec<NodeId, bool>,
    /// The same for the same operations on like sources, on either side.
    shapes: IndexVec<NodeId, u64>,
    /// The same for the same operations on any sources of the same types.
    outlines: IndexVec<NodeId, u64>,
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
        let mut this =
            Self { graph, before, is_derived: index_vec![false; count], outlines: index_vec![0; count], shapes, reads };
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
            this.shapes[node] = this.shape_of(node);
            this.reads[node] = this.reads_of(node);
            this.outlines[node] = this.outline_of(node);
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

    /// A flag that is added can go wrong on undef only where a source is read twice.
    fn outline_of(&self, id: NodeId) -> u64 {
        let node = &self.graph.nodes[id];
        let mut operands: Vec<_> = node.operands.iter().map(|&operand| self.outlines[operand]).collect();
        operands.sort_unstable();
        match &node.op {
            _ if !self.is_derived[id] => self.shapes[id],
            Op::Input(_) | Op::Effect(Effect::Load(_) | Effect::Call(_)) | Op::Phi(_) => hash(("source", &node.ty)),
            Op::Encoded(operation) => {
                let flags = self.reads[id].repeats.then_some(&operation.flags);
                hash((&operation.name, flags, &operation.numbers, &node.ty, operands))
            }
            op => hash((std::mem::discriminant(op), &node.ty, operands)),
        }
    }

    fn reads_of(&self, id: NodeId) -> Reads {
        let source = |number: u64, has_others| Reads { sources: 1 << (number % 128), has_others, ..Reads::default() };
        let node = &self.graph.nodes[id];
        match &node.op {
            _ if !self.is_derived[id] => Reads::default(),
            Op::Input(input) => source(input.index.into(), false),
            Op::Effect(Effect::Load(_) | Effect::Call(_)) => source(self.shapes[id] >> 32, true),
            Op::Phi(_) => source(hash(id) >> 32, true),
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
                        (Op::Effect(Effect::Call(_)), _) => self.add_passed(&mut sinks, value, (self.shapes[id], at)),
                        (Op::Phi(_), _) => self.add_passed(&mut sinks, value, "merged"),
                        (Op::Effect(Effect::Store(_)), 2) | (Op::Effect(Effect::Fill(_)), 1) => {
                            self.add_passed(&mut sinks, value, self.place_of(node.operands[0]))
                        }
                        (Op::Effect(Effect::Load(_) | Effect::Store(_)), 0) => self.add_address(&mut sinks, value),
                        (op, _) if treatment(op) == UndefTreatment::Freezes => {
                            self.add_sink(&mut sinks, Role::Frozen, value)
                        }
                        _ if graph.matters(id, Library::get()) => self.add_sink(&mut sinks, Role::Demanded, value),
                        _ => {}
                    }
                }
            }
        }
        sinks
    }

    /// A value that reads a source twice is like another only if it also goes to a like `destination`.
    fn add_passed(&self, sinks: &mut Vec<Sink>, value: NodeId, destination: impl Hash) {
        self.add_sink(sinks, Role::Passed, value);
        if let Some(sink) = sinks.last_mut().filter(|_| self.reads[value].repeats) {
            (sink.shape, sink.outline) = (hash((sink.shape, &destination)), hash((sink.outline, &destination)));
        }
    }

    /// Tells apart the fields of arguments and globals, alike on either side.
    fn place_of(&self, address: NodeId) -> u64 {
        let root = match &self.graph.nodes[self.root_of(address)].op {
            Op::Input(input) => hash(input.index),
            Op::Global(global) => hash(("global", global)),
            _ => 0,
        };
        hash((root, self.displacement(address)))
    }

    fn root_of(&self, address: NodeId) -> NodeId {
        let nodes = &self.graph.nodes;
        let base =
            |&id: &NodeId| nodes[id].operands.first().copied().filter(|_| matches!(nodes[id].op, Op::Encoded(_)));
        std::iter::successors(Some(address), base).last().unwrap_or(address)
    }

    fn add_sink(&self, sinks: &mut Vec<Sink>, role: Role, value: NodeId) {
        if self.is_derived[value] {
            sinks.push(Sink {
                role,
                value,
                shape: self.shapes[value],
                outline: self.outlines[value],
                reads: self.reads[value],
            });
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
            let root = self.root_of(address);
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
