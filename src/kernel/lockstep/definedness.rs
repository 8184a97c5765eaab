//! The nodes of `before` that are never undef or poison, in a dialect whose memory and callees give neither.
//!
//! Those two can then come only from the function itself: from a literal, an operation that makes them, or an object of
//! its own that is not initialised. This follows them forwards. All memory that is reached by way of an argument, a
//! global or a callee is one place, and each object of the function's own is another.

use super::objects::{Users, follow};
use crate::graph::{Access, BlockId, Effect, Flow, Graph, NodeId, Op, Operation, Scalar, Type};
use crate::ops::{Feature, Library, Role};
use crate::work::{self, Weight};
use index_vec::{IndexVec, index_vec};

/// A bit for each of the function's own objects.
type Owns = u128;

/// What holds of the function's own objects at some point.
#[derive(Clone, Copy, PartialEq, Eq)]
struct State {
    /// All their bytes are defined.
    given: Owns,
    /// A callee may know where they are, and so may any pointer from outside.
    lent: Owns,
    /// They may be both lent and not defined.
    spoilt: Owns,
}

impl State {
    fn join(self, other: Self) -> Self {
        Self { given: self.given & other.given, lent: self.lent | other.lent, spoilt: self.spoilt | other.spoilt }
    }

    fn define(self, objects: Owns) -> Self {
        let objects = objects & Owns::MAX >> 1;
        Self { given: self.given | objects, spoilt: self.spoilt & !objects, ..self }
    }

    fn undefine(self, objects: Owns) -> Self {
        Self { given: self.given & !objects, spoilt: self.spoilt | objects & self.lent, ..self }
    }

    fn lend(self, objects: Owns) -> Self {
        Self { lent: self.lent | objects, spoilt: self.spoilt | objects & !self.given, ..self }
    }

    /// An access to them is UB.
    fn end(self, objects: Owns) -> Self {
        Self { given: self.given & !objects, ..self.define(objects) }
    }
}

/// None if the dialect makes no such promise.
pub fn defined_nodes(graph: &Graph) -> Option<IndexVec<NodeId, bool>> {
    (graph.lacks_poison && !graph.target.has_undef_bits).then_some(())?;
    let (mut flow, homes) = (Definedness::new(graph), graph.homes());
    while std::mem::take(&mut flow.has_changed) {
        work::spend(Weight::Visit, 2 * graph.nodes.len());
        graph.nodes.indices().filter(|&id| homes[id].is_none()).for_each(|id| flow.visit(id));
        graph.blocks.indices().for_each(|block| flow.visit_block(block));
        let mut initialisers = graph.globals.iter().flat_map(|it| it.contents.iter().flatten());
        if !initialisers.all(|&(_, node)| flow.nodes[node]) {
            flow.taint_memory();
        }
    }
    Some(flow.nodes)
}

/// What has not been found to be in doubt so far.
struct Definedness<'d> {
    graph: &'d Graph,
    /// By node, the objects that it may point into without having gone through memory or a callee.
    targets: IndexVec<NodeId, Owns>,
    nodes: IndexVec<NodeId, bool>,
    memory: bool,
    /// At the start of each block.
    states: IndexVec<BlockId, State>,
    has_changed: bool,
}

/// Whether its result is defined wherever its operands are.
fn is_total(operation: &Operation) -> bool {
    Library::get().operation(&operation.name).is_some_and(|it| {
        // The `poison` clauses of GIMPLE's operations hold only doubts.
        let adds_no_poison = it.poison.is_empty() && !it.moves
            || it.role() == Some(Role::Conditional)
            || operation.name.starts_with("gimple.");
        adds_no_poison && !it.is_custom && !it.features_with(&operation.flags).contains(Feature::Undef)
    })
}

/// Whether the value has a bit for each that is accessed, and so no padding.
fn fills(ty: &Type, access: &Access) -> bool {
    let bits = |lane: &Scalar| u64::from(if let Scalar::Pointer(pointer) = lane { pointer.bits } else { lane.width() });
    ty.lanes().iter().all(|lane| bits(lane).is_multiple_of(8))
        && ty.lanes().iter().map(bits).sum::<u64>() == 8 * access.size
}

/// Whether the function itself can get at the object again by some pointer that is not derived from `pointer`.
fn is_lost(graph: &Graph, users: &Users, pointer: NodeId) -> bool {
    users.of_node(pointer).any(|user| match &graph.nodes[user].op {
        Op::Effect(Effect::Store(_)) => graph.nodes[user].operands[2] == pointer,
        Op::Encoded(it) => Library::get().features(it).contains(Feature::ExposesAddress),
        _ => false,
    })
}

impl<'d> Definedness<'d> {
    fn new(graph: &'d Graph) -> Self {
        let (users, mut targets) = (Users::of(graph), index_vec![0; graph.nodes.len()]);
        let (homes, flow) = (graph.homes(), Flow::of(graph));
        let mut memory = graph.pointees.iter().all(|it| it.byval.is_none());
        let allocations = graph.effects().filter(|it| matches!(it.1, Effect::Allocate(_)));
        for (at, (object, _)) in (0..).zip(allocations) {
            let (_, derived) = follow(graph, &users, object);
            // The last bit is never given. It is shared by those that have several instances, and those beyond the bits.
            let is_repeated = homes[object].is_none_or(|block| flow.innermost[block].is_some());
            let bit = if is_repeated { Owns::BITS - 1 } else { u32::min(at, Owns::BITS - 1) };
            derived.iter().for_each(|&it| targets[it] |= 1 << bit);
            memory &= !derived.iter().any(|&it| is_lost(graph, &users, it));
        }
        let mut states = index_vec![State { given: Owns::MAX, lent: 0, spoilt: 0 }; graph.blocks.len()];
        states[Graph::ENTRY].given = 0;
        Self { graph, targets, nodes: index_vec![true; graph.nodes.len()], memory, states, has_changed: true }
    }

    fn taint_memory(&mut self) {
        self.has_changed |= std::mem::take(&mut self.memory);
    }

    fn settle(&mut self, id: NodeId, adds_nothing: bool) {
        if !adds_nothing || !self.has_defined_operands(id) {
            self.has_changed |= std::mem::take(&mut self.nodes[id]);
        }
    }

    fn has_defined_operands(&self, id: NodeId) -> bool {
        self.graph.nodes[id].operands.iter().all(|&it| self.nodes[it])
    }

    /// For a node with no effect.
    fn visit(&mut self, id: NodeId) {
        let adds_nothing = match &self.graph.nodes[id].op {
            _ if !self.nodes[id] => return,
            Op::Input(input) => !input.may_be_poison && !input.may_be_undef,
            Op::Constant(_) | Op::Global(_) | Op::Phi(_) | Op::Join | Op::Slice { .. } | Op::Splice { .. } => true,
            Op::Encoded(operation) => is_total(operation),
            Op::Poison | Op::Undef | Op::Effect(_) => false,
        };
        self.settle(id, adds_nothing);
    }

    fn visit_block(&mut self, block: BlockId) {
        let (graph, mut state) = (self.graph, self.states[block]);
        for &id in &graph.blocks[block].nodes {
            match &graph.nodes[id].op {
                Op::Effect(effect) => {
                    self.settle(id, self.gives_defined(id, effect, state));
                    state = self.after(id, effect, state);
                }
                _ => self.visit(id),
            }
        }
        for next in graph.blocks[block].exit.successors() {
            let joined = self.states[next].join(state);
            self.has_changed |= std::mem::replace(&mut self.states[next], joined) != joined;
        }
    }

    fn holds_defined(&self, pointer: NodeId, state: State) -> bool {
        self.memory && self.targets[pointer] & !state.given == 0 && (state.spoilt == 0 || self.is_into_own(pointer))
    }

    fn gives_defined(&self, id: NodeId, effect: &Effect, state: State) -> bool {
        let node = &self.graph.nodes[id];
        match effect {
            Effect::Load(access) => {
                let happens = matches!(&self.graph.nodes[node.operands[1]].op, Op::Constant(bits) if bits.is_one());
                happens && self.holds_defined(node.operands[0], state) && fills(&node.ty, access)
            }
            // The bytes that a scan reads are followed.
            Effect::Call(call) if call.scan.is_some() => node.operands.iter().all(|&it| self.holds_defined(it, state)),
            Effect::Call(_) => self.memory,
            Effect::Allocate(_) => true,
            _ => false,
        }
    }

    fn after(&mut self, id: NodeId, effect: &Effect, state: State) -> State {
        let operands = &self.graph.nodes[id].operands;
        let keeps_it = match effect {
            Effect::Allocate(_) => return state.undefine(self.targets[id]),
            Effect::Lifetime { starts: false } if self.is_into_own(operands[0]) => {
                return state.end(self.targets[operands[0]]);
            }
            Effect::Store(access) => self.has_defined_operands(id) && fills(&self.graph.nodes[operands[2]].ty, access),
            Effect::Fill(_) => self.has_defined_operands(id),
            Effect::Copy { .. } => self.has_defined_operands(id) && self.holds_defined(operands[1], state),
            Effect::Lifetime { .. } | Effect::Clobber { .. } | Effect::Initialises { .. } => false,
            Effect::Call(_) if self.has_defined_operands(id) => {
                return operands.iter().fold(state, |state, &it| state.lend(self.targets[it]));
            }
            Effect::Call(_) | Effect::Realloc | Effect::Flat(_) => {
                self.taint_memory();
                return state;
            }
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
        };
        if keeps_it {
            return state.define(self.wholly_written(id, effect).map_or(0, |object| self.targets[object]));
        }
        if !self.is_into_own(operands[0]) {
            self.taint_memory();
        }
        state.undefine(self.targets[operands[0]])
    }

    /// The object of which the effect writes all the bytes.
    fn wholly_written(&self, id: NodeId, effect: &Effect) -> Option<NodeId> {
        let (nodes, operands) = (&self.graph.nodes, &self.graph.nodes[id].operands);
        let number = |node: NodeId| if let Op::Constant(bits) = &nodes[node].op { bits.to_u64() } else { None };
        let length = match effect {
            Effect::Store(access) if number(operands[1]) == Some(1) => access.size,
            Effect::Fill(_) | Effect::Copy { .. } => number(operands[2])?,
            _ => return None,
        };
        let object = Some(operands[0]).filter(|&it| matches!(nodes[it].op, Op::Effect(Effect::Allocate(_))))?;
        (number(nodes[object].operands[0])? == length).then_some(object)
    }

    /// Whether the pointer is certain to be into one object of the function's.
    fn is_into_own(&self, pointer: NodeId) -> bool {
        let base =
            |&it: &NodeId| super::objects::keeps_object(self.graph, it).then(|| self.graph.nodes[it].operands[0]);
        let root = std::iter::successors(Some(pointer), base).last().expect("it has one");
        matches!(self.graph.nodes[root].op, Op::Effect(Effect::Allocate(_)))
    }
}
