//! When a proof for defined sources also covers undef bits in them. The *sources* are arguments, loads and calls.
//!
//! Each use of an undef bit may read it differently. Take an expression of `after` that reads one source once, such as
//! `(load p) + 1`. With undef bits, each value that it can have is one that it has for some defined source. There
//! `before` has that value too, and `before` can read its undef bits in the same way. This fails in three cases:
//!
//! - An expression reads a source twice, as `x + x` does, or reads two that may be the same bytes.
//! - `after` *demands* a value, so that undef in it is UB, as a branch does.
//! - A side has a `freeze`, which makes all later uses agree.

use super::congruence;
use crate::graph::{Callee, Effect, Exit, Flow, Graph, NodeId, Op, Scalar};
use crate::ops::{Library, UndefTreatment};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

/// The graphs have no dead nodes.
pub fn can_matter(graphs: &[Graph; 2]) -> bool {
    let [old, new] = graphs.each_ref().map(|graph| Taint::of(graph, &graphs[0]));
    let is_at_risk = old.freezes() || new.freezes() || new.demands() || new.reads_twice();
    is_at_risk && !congruence::are_congruent(graphs)
}

/// The nodes that undef in a source can reach.
struct Taint<'g> {
    graph: &'g Graph,
    is_tainted: IndexVec<NodeId, bool>,
}

/// The sources that an expression reads.
#[derive(Clone, Copy, PartialEq)]
enum Reads {
    Nothing,
    /// A bit for each. Two that share a bit only cost a second look.
    Arguments(u128),
    /// One load, call or phi, which may give what any other source does.
    Other,
}

impl Reads {
    /// None if the two may share a source.
    fn and(self, more: Self) -> Option<Self> {
        match (self, more) {
            (Self::Nothing, only) | (only, Self::Nothing) => Some(only),
            (Self::Arguments(a), Self::Arguments(b)) if a & b == 0 => Some(Self::Arguments(a | b)),
            _ => None,
        }
    }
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

impl<'g> Taint<'g> {
    /// It is `before` that says what the arguments may be.
    fn of(graph: &'g Graph, before: &Graph) -> Self {
        let is_source = |&node: &NodeId| match &graph.nodes[node].op {
            Op::Input(input) => {
                matches!(before.nodes[before.inputs[input.index as usize]].op, Op::Input(it) if it.may_be_undef)
            }
            op => matches!(op, Op::Effect(Effect::Load(_) | Effect::Call(_))),
        };
        let mut users = index_vec![Vec::new(); graph.nodes.len()];
        graph.uses().for_each(|(node, _, user)| users[node].extend(user));
        let mut is_tainted = index_vec![false; graph.nodes.len()];
        let mut pending: Vec<_> = graph.nodes.indices().filter(is_source).collect();
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_tainted[node], true) {
                let passes = |user: &&NodeId| treatment(&graph.nodes[**user].op) == UndefTreatment::Passes;
                pending.extend(users[node].iter().filter(passes));
            }
        }
        Self { graph, is_tainted }
    }

    fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.graph.blocks.iter().flat_map(|block| &block.nodes).copied()
    }

    fn freezes(&self) -> bool {
        let mut freezes = self.nodes().filter(|&id| treatment(&self.graph.nodes[id].op) == UndefTreatment::Freezes);
        freezes.any(|id| self.graph.nodes[id].operands.iter().any(|&operand| self.is_tainted[operand]))
    }

    fn demands(&self) -> bool {
        let is_branch = |exit: &Exit| matches!(exit, Exit::Switch { selector, .. } if self.is_tainted[*selector]);
        let demands_operand = |id: NodeId| {
            let node = &self.graph.nodes[id];
            let mut tainted = node.operands.iter().enumerate().filter(|&(_, &operand)| self.is_tainted[operand]);
            tainted.any(|(at, &operand)| match (&node.op, at) {
                (Op::Effect(Effect::Call(call)), _) => at == 0 && call.callee == Callee::Pointer,
                (Op::Effect(Effect::Store(_)), 2) | (Op::Effect(Effect::Fill(_)), 1) => false,
                (Op::Effect(Effect::Load(_) | Effect::Store(_)), 0) => self.has_tainted_index(operand),
                _ => self.graph.matters(id, Library::get()),
            })
        };
        self.graph.blocks.iter().any(|block| is_branch(&block.exit)) || self.nodes().any(demands_operand)
    }

    /// An address is defined if its base and its indices are. A pointer from a source may be null, so `after` can only
    /// have been shown to access it safely if `before` demands it too.
    fn has_tainted_index(&self, address: NodeId) -> bool {
        let (mut pending, mut seen) = (vec![address], FxHashSet::default());
        while let Some(id) = pending.pop() {
            let node = &self.graph.nodes[id];
            match (&node.op, node.ty.element()) {
                _ if !self.is_tainted[id] || !seen.insert(id) => {}
                (Op::Input(_) | Op::Effect(Effect::Load(_) | Effect::Call(_)), Some(Scalar::Pointer(_))) => {}
                (_, Some(Scalar::Pointer(_))) => pending.extend(&node.operands),
                _ => return true,
            }
        }
        false
    }

    fn reads_twice(&self) -> bool {
        let (graph, mut reads) = (self.graph, index_vec![Reads::Nothing; self.graph.nodes.len()]);
        let in_blocks = Flow::of(graph).order().into_iter().flat_map(|block| &graph.blocks[block].nodes);
        for &id in graph.inputs.iter().chain(in_blocks).filter(|&&id| self.is_tainted[id]) {
            let node = &graph.nodes[id];
            let own = match &node.op {
                Op::Input(input) => Some(Reads::Arguments(1 << (input.index % u128::BITS))),
                Op::Effect(Effect::Load(_) | Effect::Call(_)) | Op::Phi(_) => Some(Reads::Other),
                _ => node.operands.iter().map(|&operand| reads[operand]).try_fold(Reads::Nothing, Reads::and),
            };
            let Some(own) = own else { return true };
            reads[id] = own;
        }
        false
    }
}
