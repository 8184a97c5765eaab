//! Where the pointers to a function's own objects go, and what can run after what. Both are overestimated.

use super::origins::is_operation;
use crate::graph::{BlockId, Effect, Graph, NodeId, Op};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

/// The result of these tells something of a pointer, but cannot be made into it.
const TESTS: &[&str] = &["pointer_compare", "compare"];

pub struct Objects<'a> {
    pub graph: &'a Graph,
    pub all: Vec<Object>,
    homes: IndexVec<NodeId, Option<BlockId>>,
}

/// A local variable, or an allocation.
pub struct Object {
    pub node: NodeId,
    pub is_on_stack: bool,
    /// The effects with an operand that is computed from its address.
    pub uses: Vec<NodeId>,
    /// Those of them that hand the address to a callee, or store it.
    pub leaks: Vec<NodeId>,
}

impl<'a> Objects<'a> {
    pub fn of(graph: &'a Graph) -> Self {
        let mut users = index_vec![Vec::new(); graph.nodes.len()];
        graph.uses().for_each(|(node, _, user)| users[node].extend(user));
        let object = |(node, allocation): (NodeId, &crate::graph::Node)| {
            let Op::Effect(Effect::Allocate(allocation)) = &allocation.op else { return None };
            Some(follow(graph, &users, node, !allocation.on_heap))
        };
        Self { graph, all: graph.nodes.iter_enumerated().filter_map(object).collect(), homes: graph.homes() }
    }

    pub fn get(&self, node: NodeId) -> Option<&Object> {
        self.all.iter().find(|object| object.node == node)
    }

    /// What tells a source from the others, on either side.
    pub fn name(&self, source: NodeId) -> Option<&'a str> {
        match self.graph.nodes[source].op {
            Op::Global(id) => Some(&self.graph.globals[id].name),
            _ => self.graph.nodes[source].name.as_deref(),
        }
    }

    /// The nodes that can run after one of `starts`, with no node that `stops` in between.
    pub fn after(&self, starts: &[NodeId], stops: impl Fn(NodeId) -> bool) -> FxHashSet<NodeId> {
        let next = |&start: &NodeId| {
            let block = self.homes[start]?;
            Some((block, self.graph.blocks[block].nodes.iter().position(|&node| node == start)? + 1))
        };
        let mut pending: Vec<_> = starts.iter().filter_map(next).collect();
        let (mut entered, mut found) = (FxHashSet::default(), FxHashSet::default());
        while let Some((block, first)) = pending.pop() {
            let block = &self.graph.blocks[block];
            let goes_on = block.nodes[first..].iter().all(|&node| {
                found.insert(node);
                !stops(node)
            });
            let successors = block.exit.successors().into_iter().filter(|&to| goes_on && entered.insert(to));
            pending.extend(successors.map(|to| (to, 0)));
        }
        found
    }

    /// The pointers from which this one may come by arithmetic and selection alone. Null and undef have none.
    pub fn sources(&self, pointer: NodeId) -> Vec<NodeId> {
        let (mut pending, mut seen, mut found) = (vec![pointer], FxHashSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            let node = &self.graph.nodes[id];
            match &node.op {
                _ if !seen.insert(id) => {}
                Op::Constant(_) | Op::Undef => {}
                Op::Phi(_) => pending.extend(&node.operands),
                op if is_operation(op, "pointer_plus") => pending.push(node.operands[0]),
                op if is_operation(op, "pointer_from") || is_operation(op, "cond") => {
                    pending.extend(&node.operands[1..])
                }
                _ => found.push(id),
            }
        }
        found
    }
}

fn follow(graph: &Graph, users: &IndexVec<NodeId, Vec<NodeId>>, node: NodeId, is_on_stack: bool) -> Object {
    let mut object = Object { node, is_on_stack, uses: Vec::new(), leaks: Vec::new() };
    let (mut pending, mut derived) = (vec![node], FxHashSet::default());
    while let Some(value) = pending.pop() {
        for &user in &users[value] {
            let (passes_on, leaks) = match &graph.nodes[user].op {
                Op::Effect(Effect::Call(call)) if call.scan.is_some() => (true, false),
                Op::Effect(Effect::Call(_)) => (false, true),
                Op::Effect(Effect::Store(_)) => (false, graph.nodes[user].operands[2] == value),
                Op::Effect(_) => (false, false),
                op => (!TESTS.iter().any(|name| is_operation(op, name)), false),
            };
            object.uses.extend(matches!(graph.nodes[user].op, Op::Effect(_)).then_some(user));
            object.leaks.extend(leaks.then_some(user));
            pending.extend((passes_on && derived.insert(user)).then_some(user));
        }
    }
    object
}
