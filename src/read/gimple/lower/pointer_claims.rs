//! Decides, for both sides alike, how much is claimed of pointers: of their arithmetic, of null and of alignment.

use super::origins::is_operation;
use super::{Feature, Side, operation, sums};
use crate::bits::Bits;
use crate::graph::{Effect, Graph, Node, NodeId, Op, Scalar, Type};
use crate::verdict::GimpleAssumption;
use rustc_hash::FxHashSet;

pub fn settle(sides: &mut [Side; 2]) {
    let has_new_nonnull = drop_evident_nonnull_claims(sides);
    sums::settle(sides, has_new_nonnull);
    let copies = sides[0].graph.nodes.iter().any(|node| matches!(node.op, Op::Effect(Effect::Copy { .. })));
    let old = sides[0].features;
    if old.contains(Feature::StoresRawData) || copies && old.contains(Feature::StoresNumbers) {
        for side in sides.iter_mut() {
            for node in side.applications("loaded_pointer") {
                side.graph.nodes[node].op = Op::Encoded(operation(&["loaded_pointer", "may-be-integer"]));
            }
        }
    }
    if old.contains(Feature::IrregularAccess) || sides.iter().any(|it| it.features.contains(Feature::PackedAccess)) {
        sides.iter_mut().for_each(|side| soften_alignment(&mut side.graph));
    }
    if old.contains(Feature::IndirectAccess) {
        sides[0].graph.assume(GimpleAssumption::Alignment);
    }
}

impl Side<'_> {
    /// The statements that apply the operation `name`.
    pub(super) fn applications(&self, name: &str) -> Vec<NodeId> {
        let nodes = self.graph.blocks.iter().flat_map(|block| &block.nodes).copied();
        nodes.filter(|&node| is_operation(&self.graph.nodes[node].op, name)).collect()
    }

    pub(super) fn count(&self, name: &str) -> usize {
        self.applications(name).len()
    }
}

/// Most pointers that GCC calls nonnull are the addresses of members, which need no solver. Says whether `after` is
/// left with a claim that `before` does not make.
fn drop_evident_nonnull_claims(sides: &mut [Side; 2]) -> bool {
    let [old, new] = sides.each_ref().map(|side| {
        let claims = side.records.noted.iter().filter_map(|it| Some((it.name, it.nonnull?, it)));
        let vouched = claims.clone().filter(|(.., it)| it.is_definition).map(|(.., it)| it.value).collect();
        let evidence = Evidence { side, vouched };
        claims.map(|(name, claim, it)| (name, claim, evidence.shows(claim, it.is_definition))).collect::<Vec<_>>()
    });
    let open: FxHashSet<_> = new.iter().filter(|(.., is_evident)| !is_evident).map(|(name, ..)| *name).collect();
    let has_new = open.iter().any(|name| old.iter().all(|(own, ..)| own != name));
    for (at, (side, claims)) in sides.iter_mut().zip([old, new]).enumerate() {
        let is_needed = |name| at == 0 && (has_new || open.contains(name));
        let evident = claims.into_iter().filter(|&(name, _, is_evident)| is_evident && !is_needed(name));
        let dropped: FxHashSet<_> = evident.map(|(_, claim, _)| claim).collect();
        side.graph.blocks.iter_mut().for_each(|block| block.nodes.retain(|node| !dropped.contains(node)));
        for &claim in &dropped {
            (side.graph.nodes[claim].op, side.graph.nodes[claim].operands) = (Op::Join, Vec::new());
        }
        if !dropped.is_empty() && side.count("pointer_plus") > 0 {
            side.graph.assume(GimpleAssumption::PointerArithmetic);
        }
    }
    has_new
}

struct Evidence<'a> {
    side: &'a Side<'a>,
    /// The values that are claimed not to be null where they are defined.
    vouched: FxHashSet<NodeId>,
}

impl Evidence<'_> {
    fn shows(&self, claim: NodeId, is_at_definition: bool) -> bool {
        let pointer = self.side.graph.nodes[claim].operands[0];
        !is_at_definition && self.vouched.contains(&pointer)
            || self.side.flags.has_strict_pointers() && (self.is_made_nonnull(pointer) || self.is_accessed_next(claim))
    }

    /// A phi that comes back to itself is nonnull if all that enters the cycle is.
    fn is_made_nonnull(&self, pointer: NodeId) -> bool {
        let nodes = &self.side.graph.nodes;
        let (mut pending, mut seen) = (vec![pointer], FxHashSet::default());
        while let Some(id) = pending.pop() {
            let Node { op, operands, .. } = &nodes[id];
            match op {
                _ if !seen.insert(id) || id != pointer && self.vouched.contains(&id) => {}
                Op::Global(_) | Op::Undef => {}
                Op::Effect(Effect::Allocate(allocation)) if !allocation.may_fail => {}
                Op::Phi(_) => pending.extend(operands),
                _ if is_operation(op, "cond") => pending.extend(&operands[1..]),
                _ if is_operation(op, "pointer_plus") => {
                    let moves = matches!(&nodes[operands[1]].op, Op::Constant(distance) if !distance.is_zero());
                    pending.extend((!moves).then_some(operands[0]));
                }
                _ => return false,
            }
        }
        true
    }

    /// Whether an access through the pointer follows, before anything that could end the run.
    fn is_accessed_next(&self, claim: NodeId) -> bool {
        let graph = &self.side.graph;
        let Some(block) = graph.blocks.iter().find(|block| block.nodes.contains(&claim)) else { return false };
        let later = block.nodes.iter().skip_while(|&&node| node != claim).map(|&node| &graph.nodes[node]);
        later.take_while(|node| !matches!(node.op, Op::Effect(Effect::Call(_)))).any(|node| {
            let is_access = matches!(&node.op, Op::Effect(Effect::Load(it) | Effect::Store(it)) if !it.is_volatile)
                && matches!(graph.nodes[node.operands[1]].op, Op::Constant(_));
            is_access && is_based_on(graph, node.operands[0], graph.nodes[claim].operands[0])
        })
    }
}

/// Whether `address` is `pointer`, or comes from it by additions.
fn is_based_on(graph: &Graph, address: NodeId, pointer: NodeId) -> bool {
    let back =
        |&node: &NodeId| is_operation(&graph.nodes[node].op, "pointer_plus").then(|| graph.nodes[node].operands[0]);
    std::iter::successors(Some(address), back).any(|node| node == pointer)
}

/// An access of `after` may be rightly aligned for a reason that the dump of `before` does not show. It must still be
/// proved so, but failing that is no refutation.
fn soften_alignment(graph: &mut Graph) {
    for block in graph.blocks.indices() {
        for id in std::mem::take(&mut graph.blocks[block].nodes) {
            if let Op::Effect(Effect::Load(access) | Effect::Store(access)) = &mut graph.nodes[id].op
                && let alignment @ 2.. = std::mem::replace(&mut access.alignment, 1)
                && let (address, span) = (graph.nodes[id].operands[0], graph.nodes[id].span)
                && let Some(Scalar::Pointer(pointer)) = graph.nodes[address].ty.element()
            {
                let [alignment, offset] = [alignment, 0].map(|bytes| {
                    graph.add(
                        Op::Constant(Bits::new(pointer.bits, bytes.into())),
                        Vec::new(),
                        Type::int(pointer.bits),
                        span,
                    )
                });
                let claim = graph.add(
                    Op::Encoded(operation(&["aligned"])),
                    vec![address, alignment, offset],
                    Type::void(),
                    span,
                );
                graph.blocks[block].nodes.push(claim);
            }
            graph.blocks[block].nodes.push(id);
        }
    }
}
