//! The nodes of `before` that are never undef or poison, in a dialect whose memory and callees give neither.
//!
//! Those two can then come only from the function itself: from a literal, an operation that makes them, or an object of
//! its own that is not initialised. This follows them forwards, with all of shared memory as one place.

use super::objects::Objects;
use crate::encode::Side;
use crate::graph::{Access, Effect, Graph, NodeId, Op, Operation, Scalar, Type};
use crate::ops::{Feature, Library, Role};
use crate::work::{self, Weight};
use index_vec::{IndexVec, index_vec};

/// None if the dialect makes no such promise.
pub fn defined_nodes(graph: &Graph, objects: &Objects) -> Option<IndexVec<NodeId, bool>> {
    (graph.lacks_poison && !graph.target.has_undef_bits).then_some(())?;
    let mut flow = Definedness { graph, objects, nodes: index_vec![true; graph.nodes.len()], memory: true };
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        work::spend(Weight::Visit, graph.nodes.len());
        for id in graph.nodes.indices() {
            if flow.nodes[id] && !flow.is_defined(id) {
                (flow.nodes[id], has_changed) = (false, true);
            }
        }
        if flow.memory && !flow.is_memory_defined() {
            (flow.memory, has_changed) = (false, true);
        }
    }
    Some(flow.nodes)
}

/// What has not been found to be in doubt so far.
struct Definedness<'d> {
    graph: &'d Graph,
    objects: &'d Objects,
    nodes: IndexVec<NodeId, bool>,
    memory: bool,
}

/// Whether its result is defined wherever its operands are.
fn is_total(operation: &Operation) -> bool {
    Library::get().operation(&operation.name).is_some_and(|it| {
        let adds_no_poison = it.poison.is_empty() && !it.moves || it.role() == Some(Role::Conditional);
        adds_no_poison && !it.is_custom && !it.features_with(&operation.flags).contains(Feature::Undef)
    })
}

/// Whether the value has a bit for each that is accessed, and so no padding.
fn fills(ty: &Type, access: &Access) -> bool {
    let bits = |lane: &Scalar| u64::from(if let Scalar::Pointer(pointer) = lane { pointer.bits } else { lane.width() });
    ty.lanes().iter().all(|lane| bits(lane).is_multiple_of(8))
        && ty.lanes().iter().map(bits).sum::<u64>() == 8 * access.size
}

impl Definedness<'_> {
    fn is_shared(&self, pointer: NodeId) -> bool {
        self.objects.private(Side::Before, pointer).is_none()
    }

    fn has_defined_operands(&self, id: NodeId) -> bool {
        self.graph.nodes[id].operands.iter().all(|&it| self.nodes[it])
    }

    fn is_defined(&self, id: NodeId) -> bool {
        let node = &self.graph.nodes[id];
        let adds_nothing = match &node.op {
            Op::Input(input) => !input.may_be_poison && !input.may_be_undef,
            Op::Constant(_) | Op::Global(_) | Op::Phi(_) | Op::Join | Op::Slice { .. } | Op::Splice { .. } => true,
            Op::Encoded(operation) => is_total(operation),
            Op::Effect(Effect::Load(access)) => {
                let happens = matches!(&self.graph.nodes[node.operands[1]].op, Op::Constant(bits) if bits.is_one());
                self.memory && happens && self.is_shared(node.operands[0]) && fills(&node.ty, access)
            }
            Op::Effect(Effect::Call(_)) => self.memory,
            Op::Effect(Effect::Allocate(_)) => true,
            Op::Poison | Op::Undef | Op::Effect(_) => false,
        };
        adds_nothing && self.has_defined_operands(id)
    }

    fn is_memory_defined(&self) -> bool {
        let keeps_it = |(id, effect): (NodeId, &Effect)| {
            let operands = &self.graph.nodes[id].operands;
            match effect {
                Effect::Allocate(_) => !self.is_shared(id),
                Effect::Store(_) | Effect::Fill(_) | Effect::Copy { .. } if !self.is_shared(operands[0]) => true,
                Effect::Store(access) => {
                    self.has_defined_operands(id) && fills(&self.graph.nodes[operands[2]].ty, access)
                }
                Effect::Fill(_) | Effect::Call(_) => self.has_defined_operands(id),
                Effect::Copy { .. } => self.has_defined_operands(id) && self.is_shared(operands[1]),
                Effect::Lifetime { .. } | Effect::Clobber { .. } | Effect::Initialises { .. } => {
                    !self.is_shared(operands[0])
                }
                Effect::Realloc | Effect::Flat(_) => false,
                Effect::Load(_)
                | Effect::Free
                | Effect::AllocatorArgument { .. }
                | Effect::Dereferenceable { .. }
                | Effect::StackSave
                | Effect::StackRestore
                | Effect::NewScope(_)
                | Effect::Unwound
                | Effect::Exception
                | Effect::FastMath(_) => true,
            }
        };
        let mut initialisers = self.graph.globals.iter().flat_map(|it| it.contents.iter().flatten());
        self.graph.pointees.iter().all(|it| it.byval.is_none())
            && initialisers.all(|&(_, node)| self.nodes[node])
            && self.graph.effects().all(keeps_it)
    }
}
