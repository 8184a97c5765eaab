//! What alias scopes claim of a call that frees an object, which counts as writing all of it.
//!
//! `Effect::Free` has no claims, so an opaque write just before it carries them. That write gets in the way of other
//! proofs, and is taken out again wherever it cannot matter.

use super::calls::Site;
use super::opaque::Opaque;
use crate::builder::Builder;
use crate::graph::{Call, Callee, Effect, Graph, NodeId, Op, Type};

const NAME: &str = "the freeing of an object";

pub fn mark(site: &Site, pointer: NodeId, graph: &mut Builder) {
    Opaque::overwrite(NAME).claiming(site.claims.aliasing.only_scopes()).emit(vec![pointer], Type::void(), graph);
}

fn as_mark(op: &Op) -> Option<&Call> {
    let Op::Effect(Effect::Call(call)) = op else { return None };
    matches!(&call.callee, Callee::Opaque { name, .. } if name == NAME).then_some(call)
}

/// Takes all of them out of `graph` if none of those in `judged` claims anything. Only the claims of `after` need to be
/// justified, so `before` may be judged by those.
pub fn drop_idle_marks(graph: &mut Graph, judged: Option<&Graph>) {
    let mut marks = judged.unwrap_or(graph).nodes.iter().filter_map(|node| as_mark(&node.op));
    if marks.any(|it| !it.aliasing.scopes.is_empty() || !it.aliasing.excluded.is_empty()) {
        return;
    }
    graph.blocks.iter_mut().for_each(|block| block.nodes.retain(|&it| as_mark(&graph.nodes[it].op).is_none()));
    for node in graph.nodes.iter_mut().filter(|node| as_mark(&node.op).is_some()) {
        (node.op, node.operands) = (Op::Join, Vec::new());
    }
}
