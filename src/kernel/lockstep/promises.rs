//! Shows by dataflow that `after` keeps the promises which it adds: attributes of the function and of its arguments, and
//! `tail` marks.
//!
//! It looks only at `after`. What that claims of its callees is believed, since the walk holds each call to one of
//! `before` that claims as much.

use super::objects::{Reach, Users, follow, keeps_address, use_of_pointer};
use crate::graph::{Call, Effect, Exit, Flow, FnAttr, Graph, NodeId, Op, Scalar, Type, Use};
use crate::ops::{Feature, Library, Role};
use enumset::{EnumSet, enum_set};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

const ESCAPES: EnumSet<Use> = enum_set!(Use::Capture | Use::CaptureToWrite | Use::Reveal | Use::RevealFully);

/// Where a pointer may come from.
#[derive(Clone, Copy, Default, PartialEq)]
struct Origins {
    /// A bit for each. The last stands for all further ones.
    arguments: u64,
    /// A global that can be written, or somewhere else outside.
    other: bool,
}

/// What a function may do.
#[derive(Default)]
struct Deeds {
    /// The attributes that it may break.
    broken: EnumSet<FnAttr>,
    uses: Vec<EnumSet<Use>>,
    /// A bit for each argument that its result may be derived from.
    returned: u64,
}

fn nodes(graph: &Graph) -> impl Iterator<Item = NodeId> {
    graph.blocks.iter().flat_map(|block| &block.nodes).copied()
}

pub fn bit(argument: usize) -> u64 {
    1 << argument.min(63)
}

pub fn added_attributes_hold([before, after]: &[Graph; 2]) -> bool {
    let added = after.attributes.function - before.attributes.function;
    let added_uses = |at| after.attributes.forbidden_for(at) - Use::closure(before.attributes.forbidden_for(at));
    if added.is_empty() && (0..after.inputs.len()).all(|at| added_uses(at).is_empty()) {
        return true;
    }
    let deeds = Deeds::of(after);
    let in_result =
        |at: usize| if deeds.returned & bit(at) == 0 { EnumSet::empty() } else { Use::CaptureToWrite.into() };
    added.is_disjoint(deeds.broken)
        && deeds.uses.iter().enumerate().all(|(at, &uses)| added_uses(at).is_disjoint(uses | in_result(at)))
}

/// Whether `after` plainly keeps its promises not to capture the `arguments`. That does not follow from `before` keeping
/// them where one stands in for poison, or is stored and then overwritten. Any access through that poison would be UB,
/// so the other promises do follow.
pub fn capture_promises_hold(after: &Graph, arguments: u64) -> bool {
    let forbidden = |at: usize| {
        let promised = after.attributes.forbidden_for(at) & (Use::Capture | Use::Return);
        if arguments & bit(at) == 0 { EnumSet::empty() } else { promised }
    };
    (0..after.inputs.len()).all(|at| forbidden(at).is_empty())
        || Deeds::of(after).uses.iter().enumerate().all(|(at, &uses)| forbidden(at).is_disjoint(uses))
}

/// For each node. A pointer that has been captured may come back from memory or from a call.
fn origins(graph: &Graph, captured: u64) -> IndexVec<NodeId, Origins> {
    let mut origins = index_vec![Origins::default(); graph.nodes.len()];
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (id, node) in graph.nodes.iter_enumerated().filter(|(_, node)| node.ty.has_pointers()) {
            let outside = Origins { arguments: captured, other: true };
            let (own, passes): (_, &dyn Fn(usize) -> bool) = match &node.op {
                // A pointer inside an argument may or may not count as `argmem`.
                Op::Input(input) => {
                    let other = !matches!(node.ty, Type::Scalar(_));
                    (Origins { arguments: bit(input.index as usize), other }, &|_| false)
                }
                &Op::Global(global) => {
                    (Origins { arguments: 0, other: !graph.globals[global].is_constant }, &|_| false)
                }
                Op::Constant(_) => {
                    let is_valid = |lane: &Scalar| matches!(lane, Scalar::Pointer(it) if it.null_is_valid);
                    (Origins { arguments: 0, other: node.ty.lanes().iter().any(is_valid) }, &|_| false)
                }
                Op::Effect(Effect::Allocate(_)) => (Origins::default(), &|_| false),
                Op::Effect(Effect::Call(call)) => (outside, &|at| call.possible_uses(at).contains(Use::Return)),
                Op::Effect(_) => (outside, &|_| false),
                Op::Encoded(it) if Library::get().features(it).contains(Feature::MakesPointer) => (outside, &|_| true),
                _ => (Origins::default(), &|_| true),
            };
            let passed = node.operands.iter().enumerate().filter(|&(at, _)| passes(at)).map(|(_, &it)| origins[it]);
            let all =
                passed.fold(own, |a, b| Origins { arguments: a.arguments | b.arguments, other: a.other | b.other });
            has_changed |= std::mem::replace(&mut origins[id], all) != all;
        }
    }
    origins
}

impl Deeds {
    fn of(graph: &Graph) -> Self {
        let mut captured = 0;
        loop {
            let mut deeds = Self {
                broken: FnAttr::Speculatable | FnAttr::NoCallerStack,
                uses: vec![EnumSet::empty(); graph.inputs.len()],
                returned: 0,
            };
            let (origins, flow) = (origins(graph, captured), Flow::of(graph));
            for (id, block) in graph.blocks.iter_enumerated() {
                let is_in_loop = flow.innermost[id].is_some();
                block.nodes.iter().for_each(|&node| deeds.add_node(graph, node, &origins, captured, is_in_loop));
                match block.exit {
                    Exit::Return(result) => {
                        deeds.returned |= origins[result].arguments;
                        deeds.put_to(origins[result], Use::Return.into());
                    }
                    Exit::Unwind(exception) => {
                        deeds.broken |= FnAttr::NoUnwind;
                        deeds.put_to(origins[exception], ESCAPES | Use::Return);
                    }
                    _ => {}
                }
            }
            let kept = deeds.uses.iter().enumerate().filter(|(_, uses)| uses.contains(Use::CaptureToWrite));
            let kept = kept.fold(captured, |all, (at, _)| all | bit(at));
            if std::mem::replace(&mut captured, kept) == kept {
                return deeds;
            }
        }
    }

    fn put_to(&mut self, Origins { arguments, other }: Origins, uses: EnumSet<Use>) {
        for (_, own) in self.uses.iter_mut().enumerate().filter(|&(at, _)| arguments & bit(at) != 0) {
            // Whoever has a copy may do anything with it, even after the function has returned.
            *own |= match () {
                () if uses.contains(Use::CaptureToWrite) => EnumSet::all(),
                () if uses.contains(Use::Capture) => uses | Use::Read | Use::Return | Use::Reveal | Use::RevealFully,
                () => uses,
            };
        }
        // A copy that cannot be written through is not followed, so all that it may be used for counts here.
        let uses =
            if uses.contains(Use::Capture) && !uses.contains(Use::CaptureToWrite) { uses | Use::Read } else { uses };
        let writes = !uses.is_disjoint(Use::Write | Use::Free);
        for (applies, read, write) in [
            (arguments != 0, FnAttr::NoArgRead, FnAttr::NoArgWrite),
            (other, FnAttr::NoOtherRead, FnAttr::NoOtherWrite),
        ] {
            self.broken.extend(
                [(read, uses.contains(Use::Read)), (write, writes)]
                    .into_iter()
                    .filter(|it| applies && it.1)
                    .map(|it| it.0),
            );
        }
    }

    fn add_node(
        &mut self,
        graph: &Graph,
        id: NodeId,
        origins: &IndexVec<NodeId, Origins>,
        captured: u64,
        is_in_loop: bool,
    ) {
        let node = &graph.nodes[id];
        let from = |at: usize| origins[node.operands[at]];
        let allocator = FnAttr::NoInaccessibleRead | FnAttr::NoInaccessibleWrite;
        match &node.op {
            Op::Effect(Effect::Call(call)) => {
                self.add_call(call, captured, is_in_loop);
                let gives_number = node.ty.lanes().iter().any(|lane| !matches!(lane, Scalar::Pointer(_)));
                for at in 0..node.operands.len() {
                    let is_composite = matches!(graph.nodes[node.operands[at]].ty, Type::Aggregate(_));
                    let uses = if is_composite { EnumSet::all() } else { call.possible_uses(at) };
                    // Whether a pointer at some distance from an argument is null tells more than that.
                    let tells_all = uses.contains(Use::Reveal) && !is_promised_argument(graph, node.operands[at]);
                    let uses = if tells_all { uses | Use::RevealFully } else { uses };
                    let comes_back_as_number =
                        uses.contains(Use::Return) && !uses.contains(Use::Capture) && gives_number;
                    self.put_to(
                        from(at),
                        (uses - Use::Return) | if comes_back_as_number { ESCAPES } else { EnumSet::empty() },
                    );
                }
            }
            Op::Effect(Effect::Load(_)) => self.put_to(from(0), Use::Read.into()),
            Op::Effect(Effect::Store(_)) => {
                self.put_to(from(0), Use::Write.into());
                self.put_to(from(2), ESCAPES);
            }
            Op::Effect(
                Effect::Fill(_) | Effect::Clobber { .. } | Effect::Initialises { .. } | Effect::Lifetime { .. },
            ) => {
                self.put_to(from(0), Use::Write.into());
            }
            Op::Effect(Effect::Copy { .. }) => {
                self.put_to(from(0), Use::Write.into());
                self.put_to(from(1), Use::Read.into());
            }
            Op::Effect(Effect::Allocate(it)) if it.on_heap => {
                self.broken |= allocator;
                self.broken.extend(it.throws.map(|_| FnAttr::NoUnwind));
            }
            Op::Effect(Effect::Free | Effect::Realloc) => {
                self.broken |= allocator | FnAttr::NoFree;
                self.put_to(from(0), Use::Read | Use::Write | Use::Free);
            }
            Op::Effect(Effect::Flat(_)) => self.broken = EnumSet::all(),
            Op::Encoded(operation) => {
                let features = Library::get().features(operation);
                let uses = match () {
                    () if features.contains(Feature::ExposesAddress) => ESCAPES,
                    () if is_null_test(graph, id) => Use::Reveal.into(),
                    () if features.contains(Feature::ReadsAddress) && !node.ty.has_pointers() => {
                        Use::Reveal | Use::RevealFully
                    }
                    () => EnumSet::empty(),
                };
                (0..node.operands.len()).for_each(|at| self.put_to(from(at), uses));
                self.broken |= if features.contains(Feature::FloatEnvironment) { allocator } else { EnumSet::empty() };
            }
            _ => {}
        }
    }

    fn add_call(&mut self, call: &Call, captured: u64, is_in_loop: bool) {
        let mut attributes = call.attributes();
        let writes_nothing = attributes.is_superset(FnAttr::NO_WRITES);
        attributes.extend(writes_nothing.then_some(FnAttr::NoFree));
        self.broken |= !attributes - (FnAttr::NoArgRead | FnAttr::NoArgWrite);
        // The walk shows that a loop with no events ends.
        self.broken.extend((is_in_loop && !writes_nothing).then_some(FnAttr::WillReturn));
        let others = [(FnAttr::NoOtherRead, Use::Read), (FnAttr::NoOtherWrite, Use::Write)].into_iter();
        let uses = others.filter(|&(attribute, _)| !attributes.contains(attribute)).map(|(_, usage)| usage);
        self.put_to(Origins { arguments: captured, other: false }, uses.collect());
    }
}

/// Whether the pointer has the address of an argument of which only null tests are allowed.
fn is_promised_argument(graph: &Graph, pointer: NodeId) -> bool {
    let wrapped = |&it: &NodeId| graph.nodes[it].operands.first().copied().filter(|_| keeps_address(graph, it));
    std::iter::successors(Some(pointer), wrapped).any(|node| match graph.nodes[node].op {
        Op::Input(input) => graph.attributes.forbidden_for(input.index as usize).contains(Use::RevealFully),
        _ => false,
    })
}

/// Whether the node is the address of an argument itself, and is only asked whether it is null.
fn is_null_test(graph: &Graph, id: NodeId) -> bool {
    let uncast = |node: NodeId| match &graph.nodes[node].op {
        Op::Encoded(cast) if cast.name == "llvm.ptrtoaddr" => &graph.nodes[graph.nodes[node].operands[0]].op,
        op => op,
    };
    let is_test = |user: NodeId| match (&graph.nodes[user].op, &graph.nodes[user].operands[..]) {
        (Op::Encoded(test), &[_, other]) if test.name == "llvm.icmp" => {
            test.flags.iter().all(|flag| flag == "eq" || flag == "ne")
                && matches!(uncast(other), Op::Constant(it) if it.is_zero())
        }
        _ => false,
    };
    matches!(&graph.nodes[id].op, Op::Encoded(cast) if cast.name == "llvm.ptrtoaddr")
        && is_promised_argument(graph, graph.nodes[id].operands[0])
        && graph.uses().filter(|&(node, ..)| node == id).all(|(.., user)| user.is_some_and(is_test))
}

fn claims_to_keep_off(graph: &Graph, node: NodeId) -> bool {
    match &graph.nodes[node].op {
        Op::Effect(Effect::Call(call)) => call.at_site.has(FnAttr::NoCallerStack),
        Op::Encoded(operation) => {
            graph.nodes[node].ty.lane_count() == 0 && Library::get().role(operation) == Some(Role::OffStack)
        }
        _ => false,
    }
}

/// The nodes of `after` that claim to keep off its stack, and cannot do otherwise. Calls are listed only if it has more
/// such than `before`, since the walk finds the others' claims there.
pub fn off_stack([before, after]: &[Graph; 2]) -> FxHashSet<NodeId> {
    let claims = |graph| nodes(graph).filter(move |&node| claims_to_keep_off(graph, node));
    let is_call = |node: NodeId| matches!(after.nodes[node].op, Op::Effect(_));
    let has_more = claims(after).count() > claims(before).count();
    let claims: Vec<_> = claims(after).filter(|&node| has_more || !is_call(node)).collect();
    if claims.is_empty() {
        return FxHashSet::default();
    }
    let users = Users::of(after);
    let is_on_stack =
        |op: &Op| matches!(op, Op::Effect(Effect::Allocate(it)) if !it.on_heap) || *op == Op::Effect(Effect::StackSave);
    let copies = after.inputs.iter().zip(&after.pointees).filter(|(_, it)| it.byval.is_some()).map(|(&input, _)| input);
    let objects = nodes(after).filter(|&node| is_on_stack(&after.nodes[node].op)).chain(copies);
    let derived: FxHashSet<_> = objects.flat_map(|object| follow(after, &users, object).1).collect();
    let captures = |node: NodeId| {
        let mut operands = after.nodes[node].operands.iter().enumerate();
        operands.any(|(at, operand)| derived.contains(operand) && use_of_pointer(after, node, at).0 == Reach::Captured)
    };
    let capturing = after.blocks.iter().filter(|block| block.nodes.iter().any(|&node| captures(node)));
    let follows_capture = after.reached_from(capturing.flat_map(|block| block.exit.successors()));
    let mut is_late = FxHashSet::default();
    for (id, block) in after.blocks.iter_enumerated() {
        is_late.extend(block.nodes.iter().skip_while(|&&node| !follows_capture[id] && !captures(node)).copied());
    }
    let origins = std::cell::LazyCell::new(|| origins(after, 0));
    let may_be_on_stack = |node: NodeId, pointer: NodeId| {
        derived.contains(&pointer)
            || is_late.contains(&node) && origins[pointer].other && !matches!(after.nodes[pointer].op, Op::Global(_))
    };
    let keeps_off = |&node: &NodeId| match &after.nodes[node].op {
        Op::Effect(Effect::Call(call)) => {
            let is_accessed = |at| !call.possible_uses(at).is_disjoint(Use::Read | Use::Write);
            let mut operands = after.nodes[node].operands.iter().enumerate();
            (!is_late.contains(&node) || call.attributes().is_superset(FnAttr::NoOtherRead | FnAttr::NoOtherWrite))
                && !operands.any(|(at, &operand)| is_accessed(at) && may_be_on_stack(node, operand))
        }
        _ => !may_be_on_stack(node, after.nodes[node].operands[0]),
    };
    claims.into_iter().filter(keeps_off).collect()
}
