//! When a proof for defined sources also covers undef bits in them. The *sources* are arguments, loads and calls, and a
//! value is *tainted* if it is computed from one.
//!
//! Each use of an undef bit may read it differently. Take a value that `after` gives out, and that reads each source at
//! most once, such as `(load p) + 1`. With undef bits, each value that it can have is one that it has for some defined
//! sources. There `before` has that value too, and it can read its undef bits in the same way. In these cases the
//! argument fails, and the undef bits are encoded:
//!
//! - A value reads a source twice, as `x + x` does, or reads two that may be the same bytes. Memory can do that too, if
//!   one load takes in two stores.
//! - A tainted value is *demanded*: it decides a branch, or goes to an operation that can be UB.
//! - A side makes a choice, as `freeze` does. That is made once, and so cannot follow each reading.

use super::congruence;
use crate::graph::{Access, Callee, Effect, Exit, Flow, FnAttr, Graph, Node, NodeId, Op, Scalar};
use crate::ops::{Feature, Library, UndefTreatment};
use enumset::EnumSet;
use index_vec::{IndexVec, index_vec};

/// The graphs have no dead nodes.
pub fn can_matter(graphs: &[Graph; 2]) -> bool {
    let is_covered = !graphs.iter().any(makes_choices) && is_linear(graphs);
    !is_covered && !congruence::are_congruent(graphs)
}

/// The sources that a value reads.
#[derive(Clone, Copy, PartialEq)]
enum Reads {
    Nothing,
    /// A bit for each. Two that share a bit only cost a second look.
    Arguments(u128),
    /// One load, call or phi, which may give what any other source does.
    Other,
    Twice,
}

impl Reads {
    fn and(self, more: Self) -> Self {
        match (self, more) {
            (Self::Nothing, only) | (only, Self::Nothing) => only,
            (Self::Arguments(a), Self::Arguments(b)) if a & b == 0 => Self::Arguments(a | b),
            _ => Self::Twice,
        }
    }
}

fn nodes(graph: &Graph) -> impl Iterator<Item = (NodeId, &Node)> {
    graph.blocks.iter().flat_map(|block| &block.nodes).map(|&id| (id, &graph.nodes[id]))
}

fn features(node: &Node) -> EnumSet<Feature> {
    if let Op::Encoded(operation) = &node.op { Library::get().features(operation) } else { EnumSet::empty() }
}

/// Effects other than plain accesses and calls are taken to: an allocation chooses an address, and a copy moves undef.
fn makes_choices(graph: &Graph) -> bool {
    nodes(graph).any(|(_, node)| match &node.op {
        Op::Encoded(operation) => {
            let treatment = Library::get().operation(&operation.name).map(|it| it.undef_treatment());
            treatment == Some(UndefTreatment::Freezes) || features(node).contains(Feature::Choice)
        }
        Op::Effect(Effect::Load(access) | Effect::Store(access)) => access.is_unordered,
        Op::Effect(Effect::Call(call)) => matches!(call.callee, Callee::Opaque { is_deterministic: false, .. }),
        Op::Effect(Effect::Dereferenceable { .. }) => false,
        Op::Effect(_) => true,
        _ => false,
    })
}

/// It is `before` that says what the arguments may be.
fn reads(graph: &Graph, before: &Graph) -> IndexVec<NodeId, Reads> {
    let mut reads = index_vec![Reads::Nothing; graph.nodes.len()];
    for (index, (&input, &declared)) in (0..).zip(graph.inputs.iter().zip(&before.inputs)) {
        if matches!(before.nodes[declared].op, Op::Input(it) if it.may_be_undef) {
            reads[input] = Reads::Arguments(1 << (index % u128::BITS));
        }
    }
    let order: Vec<_> = Flow::of(graph).order().into_iter().flat_map(|block| &graph.blocks[block].nodes).collect();
    // Only a phi can come before its operand, and one changes at most once.
    loop {
        let mut has_changed = false;
        for &&id in &order {
            let Node { op, operands, .. } = &graph.nodes[id];
            let joint = operands.iter().map(|&operand| reads[operand]).fold(Reads::Nothing, Reads::and);
            let own = match op {
                Op::Effect(Effect::Load(_) | Effect::Call(_)) => Reads::Other,
                Op::Effect(_) => Reads::Nothing,
                Op::Phi(_) if joint != Reads::Nothing => Reads::Other,
                _ => joint,
            };
            has_changed |= std::mem::replace(&mut reads[id], own) != own;
        }
        if !has_changed {
            return reads;
        }
    }
}

fn is_linear([before, after]: &[Graph; 2]) -> bool {
    let [old, new] = [before, after].map(|graph| reads(graph, before));
    let is_tainted = |id: NodeId| new[id] != Reads::Nothing;
    // A pointer from a source may be null. If `before` never looks at an address, `after` can only have been shown to
    // access one safely because `before` accesses it too, and so demands it. The indices are another matter.
    let looks_at_addresses = Feature::ReadsAddress | Feature::ExposesAddress | Feature::MakesPointer;
    let bases_are_demanded = nodes(before).all(|(_, node)| features(node).is_disjoint(looks_at_addresses));
    let is_pointer = |id: NodeId| matches!(after.nodes[id].ty.element(), Some(Scalar::Pointer(_)));
    let has_tainted_index = |(id, node): (NodeId, &Node)| {
        is_pointer(id)
            && !matches!(node.op, Op::Effect(_))
            && node.operands.iter().any(|&it| is_tainted(it) && !is_pointer(it))
    };
    let addresses_are_safe = bases_are_demanded && !nodes(after).any(has_tainted_index);
    let demands = |id: NodeId, node: &Node, at: usize| match (&node.op, at) {
        (Op::Effect(Effect::Call(call)), 0) if call.callee == Callee::Pointer => true,
        // A call that is compared as a function of its arguments is UB for some of them.
        (Op::Effect(Effect::Call(call)), _) => !call.attributes().is_disjoint(FnAttr::NO_WRITES) || call.scan.is_some(),
        (Op::Effect(Effect::Load(access) | Effect::Store(access)), 0) => !addresses_are_safe || access.is_volatile,
        (Op::Effect(Effect::Store(_)), 2) => false,
        _ => after.matters(id, Library::get()),
    };
    let demands_taint = |(id, node): (NodeId, &Node)| {
        (0..node.operands.len()).any(|at| is_tainted(node.operands[at]) && demands(id, node, at))
    };
    let is_branch_on_taint = |exit: &Exit| matches!(exit, Exit::Switch { selector, .. } if is_tainted(*selector));
    !new.iter().any(|&reads| reads == Reads::Twice)
        && !nodes(after).any(demands_taint)
        && !after.blocks.iter().any(|block| is_branch_on_taint(&block.exit))
        && stores_stay_whole([(before, &old), (after, &new)])
}

/// Whether no access can take in parts of two tainted stores: those all have one size, no load is larger, and each
/// access is aligned to its size.
fn stores_stay_whole(sides: [(&Graph, &IndexVec<NodeId, Reads>); 2]) -> bool {
    let (mut stores, mut loads) = (Vec::<&Access>::new(), Vec::new());
    for (graph, reads) in sides {
        for (_, node) in nodes(graph) {
            match &node.op {
                Op::Effect(Effect::Store(access)) if reads[node.operands[2]] != Reads::Nothing => stores.push(access),
                Op::Effect(Effect::Load(access)) => loads.push(access),
                _ => {}
            }
        }
    }
    let is_aligned = |access: &&Access| access.size.is_power_of_two() && access.alignment >= access.size;
    stores.first().is_none_or(|first| {
        stores.iter().all(|store| store.size == first.size)
            && loads.iter().all(|load| load.size <= first.size)
            && stores.iter().chain(&loads).all(is_aligned)
    })
}
