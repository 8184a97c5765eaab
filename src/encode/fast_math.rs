//! Which of `reassoc`, `contract`, `arcp` and `afn` an operation of `after` may have if `before` does not compute its
//! value in the same way.
//!
//! By LangRef, a rewritten operation has the flags that all those which it replaces have in common. Which those are is
//! not known, so all that are gone count.

use crate::graph::{Effect, FastMathFlag, Graph, NodeId, Op};
use crate::ops::{Feature, Library, Role};
use crate::term::TermId;
use enumset::EnumSet;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

pub struct FastMath {
    /// For each float value of `before`, the flags that all its computations have.
    granted: RefCell<FxHashMap<TermId, EnumSet<FastMathFlag>>>,
    permitted: FxHashMap<NodeId, EnumSet<FastMathFlag>>,
    /// `after` has fewer barriers to fast-math rewrites.
    drops_fence: bool,
}

impl FastMath {
    pub fn of(graphs: &[Graph; 2]) -> Self {
        let is_fence = |op: &Op| matches!(op, Op::Encoded(it) if Library::get().role(it) == Some(Role::Fence));
        let [old, new] = graphs.each_ref().map(|graph| graph.nodes.iter().filter(|node| is_fence(&node.op)).count());
        Self { granted: RefCell::default(), permitted: permitted(graphs), drops_fence: new < old }
    }

    /// Notes that `before` computes `value` with these flags.
    pub fn grant(&self, value: TermId, flags: EnumSet<FastMathFlag>) {
        *self.granted.borrow_mut().entry(value).or_insert(flags) &= flags;
    }

    /// Whether `node` of `after` may compute `value` with these flags.
    pub fn allows(&self, node: NodeId, value: TermId, flags: EnumSet<FastMathFlag>) -> bool {
        flags.is_empty()
            || !self.drops_fence
                && self.granted.borrow().get(&value).unwrap_or(&self.permitted[&node]).is_superset(flags)
    }
}

/// What an operation and each of its operands are, which most changes elsewhere in the function leave as it is.
type Outline<'g> = Vec<Part<'g>>;

#[derive(PartialEq, Eq, Hash)]
enum Part<'g> {
    Operation(&'g str),
    Input(u32),
    Constant,
    Other,
}

/// Of the operations with one outline.
struct Tally {
    count: usize,
    common: EnumSet<FastMathFlag>,
    /// Moving a sign about needs no flag, and has none to pass on.
    rounds: bool,
}

/// For each `FastMath` node of `after`.
fn permitted([before, after]: &[Graph; 2]) -> FxHashMap<NodeId, EnumSet<FastMathFlag>> {
    if !flagged(after).any(|(_, rewrite_flags)| !rewrite_flags.is_empty()) {
        return FxHashMap::default();
    }
    let [olds, news] = [before, after].map(tallies);
    let rounding = || olds.iter().filter(|(_, tally)| tally.rounds);
    let common = |(_, tally): (_, &Tally)| tally.common;
    let is_gone = |(outline, old): &(&Outline, &Tally)| news.get(*outline).is_none_or(|new| new.count < old.count);
    let of_gone = rounding().filter(is_gone).map(common).reduce(|a, b| a & b);
    let for_new = of_gone.or_else(|| rounding().map(common).reduce(|a, b| a & b)).unwrap_or_default();
    let permits = |node| olds.get(&outline(after, node)).map_or(for_new, |old| old.common);
    flagged(after).map(|(node, _)| (node, permits(node))).collect()
}

fn flagged(graph: &Graph) -> impl Iterator<Item = (NodeId, EnumSet<FastMathFlag>)> {
    graph.nodes.iter_enumerated().filter_map(|(id, node)| match node.op {
        Op::Effect(Effect::FastMath(rewrite_flags)) => Some((id, rewrite_flags)),
        _ => None,
    })
}

fn tallies(graph: &Graph) -> FxHashMap<Outline<'_>, Tally> {
    let mut tallies = FxHashMap::default();
    for (node, rewrite_flags) in flagged(graph) {
        // Whatever rounds can also give a NaN, whose bits it chooses.
        let rounds = match &graph.nodes[graph.nodes[node].operands[0]].op {
            Op::Encoded(operation) => Library::get().features(operation).contains(Feature::Choice),
            _ => true,
        };
        let tally = tallies.entry(outline(graph, node)).or_insert(Tally { count: 0, common: rewrite_flags, rounds });
        (tally.count, tally.common) = (tally.count + 1, tally.common & rewrite_flags);
    }
    tallies
}

fn outline(graph: &Graph, flagged: NodeId) -> Outline<'_> {
    let operation = under_flags(graph, flagged);
    let part = |node| match &graph.nodes[under_flags(graph, node)].op {
        Op::Encoded(operation) => Part::Operation(&operation.name),
        Op::Input(input) => Part::Input(input.index),
        Op::Constant(_) => Part::Constant,
        _ => Part::Other,
    };
    [operation].iter().chain(&graph.nodes[operation].operands).copied().map(part).collect()
}

fn under_flags(graph: &Graph, mut node: NodeId) -> NodeId {
    let is_flags = |op: &Op| match op {
        Op::Encoded(operation) => Library::get().role(operation) == Some(Role::FastMathFlags),
        op => matches!(op, Op::Effect(Effect::FastMath(_))),
    };
    while is_flags(&graph.nodes[node].op) {
        node = graph.nodes[node].operands[0];
    }
    node
}
