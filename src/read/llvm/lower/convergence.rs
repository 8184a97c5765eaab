//! Convergent calls, which the threads that make them together can observe.
//!
//! Two threads make a call together if they are at the same call in the text, on the same trip of each loop around it.
//! So each such call gets a numbered event, and so does each trip of a loop around one: if every thread sees the same
//! events on both sides, the same threads meet.

use super::calls::Site;
use super::opaque::Opaque;
use super::{Lowered, markers};
use crate::builder::Builder;
use crate::graph::{Effect, Flow, FnAttr, Graph, NodeId, Op, Type};
use crate::verdict::{LlvmBreach, LlvmDoubt};
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Convergence {
    calls: Vec<ConvergentCall>,
    /// The events at the heads of loops.
    trips: Vec<NodeId>,
}

struct ConvergentCall {
    callee: String,
    event: NodeId,
    /// The callee is convergent, or is not known. If only the call says so, LLVM may take that off.
    is_certain: bool,
    /// The callee's own result says whether it may lose the attribute.
    has_body: bool,
    /// It writes nothing, so it may be reordered with other calls, or dropped.
    is_pure: bool,
    is_speculatable: bool,
}

fn call_count(graph: &Graph) -> usize {
    graph.nodes.iter().filter(|node| matches!(node.op, Op::Effect(Effect::Call(_)))).count()
}

pub(super) fn compare(before: &mut Lowered, after: &Lowered) {
    let new = &after.interface.facts.convergence;
    if before.interface.is_convergent
        && !after.interface.is_convergent
        && let Some(call) = new.calls.iter().find(|call| call.is_certain)
    {
        before.graph.note_gap(LlvmBreach::NoLongerConvergent { callee: call.callee.clone() });
    }
    let old = &mut before.interface.facts.convergence;
    let is_lifted = |call: &mut ConvergentCall| {
        (call.has_body || !call.is_certain) && new.calls.iter().all(|kept| kept.callee != call.callee)
    };
    let mut lifted: Vec<_> = old.calls.extract_if(.., is_lifted).map(|call| call.event).collect();
    lifted.extend(old.trips.iter().filter(|_| old.calls.is_empty()));
    markers::erase(&mut before.graph, &lifted);
    // Other events may differ for good reasons: a dead call was removed, or two were numbered the other way round.
    let added = after.graph.attributes.function - before.graph.attributes.function;
    let denies_events = !added.is_disjoint(FnAttr::NoInaccessibleRead | FnAttr::NoInaccessibleWrite);
    let is_exact = match (&old.calls[..], &new.calls[..]) {
        ([], []) => true,
        ([old], [new]) => {
            let is_alone = call_count(&before.graph) == 2 && call_count(&after.graph) == 2;
            (is_alone || !old.is_pure && !new.is_pure) && !old.is_speculatable && !denies_events
        }
        _ => false,
    };
    if !is_exact {
        before.graph.doubt(LlvmDoubt::Convergence);
    }
}

impl Convergence {
    /// Comes just before the call.
    pub fn mark_call(&mut self, site: &Site, callee: &str, has_body: bool, graph: &mut Builder) {
        let is_function = site.it.callee_name().is_some_and(|name| !name.starts_with("llvm."));
        let number = 1 + self.calls.iter().filter(|call| call.callee == callee).count();
        let event = Opaque::meeting(format!("convergent call {number} of {callee}"));
        let event = event.emit(Vec::new(), Type::void(), graph);
        self.calls.push(ConvergentCall {
            callee: callee.into(),
            event,
            is_certain: site.declared.is_convergent || !is_function,
            has_body,
            is_pure: !site.fn_attrs().is_disjoint(FnAttr::NO_WRITES),
            is_speculatable: site.fn_attrs().contains(FnAttr::Speculatable),
        });
    }

    /// Comes once the graph is whole.
    pub fn mark_loops(&mut self, graph: &mut Builder) {
        if self.calls.is_empty() {
            return;
        }
        let (flow, homes) = (Flow::of(graph), graph.homes());
        let blocks = self.calls.iter().filter_map(|call| homes[call.event]);
        let heads: BTreeSet<_> =
            blocks.flat_map(|block| flow.loops_around(block)).map(|it| flow.loops[it].head).collect();
        graph.block = None;
        for head in heads {
            let name = format!("trip of a loop at depth {}", flow.loops_around(head).count());
            graph.span = graph.blocks[head].exit_span;
            let first = graph.phis(head).len();
            let event = Opaque::marker(name, LlvmDoubt::Convergence);
            let event = event.emit(Vec::new(), Type::void(), graph);
            graph.blocks[head].nodes.insert(first, event);
            self.trips.push(event);
        }
    }
}
