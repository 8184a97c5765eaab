//! The rule of congruence: graphs that do the same operations on the same operands, with their effects in the same
//! order, have the same behaviours.

use crate::graph::{BlockId, Exit, Global, Graph, NodeId, Op};
use crate::ops::{Definition, Library};
use crate::stats::Step;
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::Hash;

/// They differ only in names, and in the order or presence of nodes with no effect and no UB.
pub fn are_identical(graphs: &[Graph; 2]) -> bool {
    let _timer = Step::Comparing.begin();
    are_alike(graphs, &|_| false)
}

/// Nor does it count where and how often a plain function of its operands is computed, or if a block only leads on.
pub fn are_congruent(graphs: &[Graph; 2]) -> bool {
    let _timer = Step::Comparing.begin();
    are_identical_but_for_placement(graphs) || {
        let mut graphs = graphs.clone();
        graphs.iter_mut().for_each(Graph::straighten);
        are_identical_but_for_placement(&graphs)
    }
}

fn are_identical_but_for_placement(graphs: &[Graph; 2]) -> bool {
    are_alike(graphs, &|op| match op {
        Op::Encoded(operation) => Library::get().operation(&operation.name).is_some_and(Definition::can_float),
        Op::Constant(_) | Op::Global(_) | Op::Poison | Op::Undef | Op::Join | Op::Slice { .. } | Op::Splice { .. } => {
            true
        }
        Op::Input(_) | Op::Phi(_) | Op::Effect(_) => false,
    })
}

fn are_alike(graphs: &[Graph; 2], floats: &dyn Fn(&Op) -> bool) -> bool {
    let [before, after] = graphs;
    let same_inputs =
        before.inputs.iter().map(|&id| &before.nodes[id].op).eq(after.inputs.iter().map(|&id| &after.nodes[id].op));
    let same_promises = (&before.attributes, &before.pointees) == (&after.attributes, &after.pointees);
    same_inputs && same_promises && before.target == after.target && correspond(graphs, floats).is_some()
}

/// A pairing that grows, with the pairs that have not been looked into yet.
struct Pairing<T> {
    forth: FxHashMap<T, T>,
    back: FxHashMap<T, T>,
    seen: FxHashSet<[T; 2]>,
    pending: Vec<[T; 2]>,
}

impl<T: Copy + Eq + Hash> Pairing<T> {
    fn new() -> Self {
        Self {
            forth: FxHashMap::default(),
            back: FxHashMap::default(),
            seen: FxHashSet::default(),
            pending: Vec::new(),
        }
    }

    fn add_all(&mut self, left: &[T], right: &[T]) -> Option<()> {
        let pairs = left.iter().zip(right).map(|(&a, &b)| [a, b]);
        self.pending.extend(pairs.filter(|&pair| self.seen.insert(pair)));
        require(left.len() == right.len())
    }

    /// Requires that neither has another partner.
    fn bind(&mut self, [a, b]: [T; 2]) -> Option<()> {
        require(self.forth.insert(a, b).is_none() && self.back.insert(b, a).is_none())
    }
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

fn correspond(graphs: &[Graph; 2], floats: &dyn Fn(&Op) -> bool) -> Option<()> {
    let [before, after] = graphs;
    let homes = [before.homes(), after.homes()];
    require(!graphs.iter().any(|graph| graph.has_trapping_constant(Library::get())))?;
    let (mut blocks, mut nodes) = (Pairing::<BlockId>::new(), Pairing::<NodeId>::new());
    require(before.globals.len() == after.globals.len())?;
    for (old, new) in before.globals.iter().zip(&after.globals) {
        let [old_parts, new_parts] =
            [old, new].map(|global| global.contents.iter().flatten().copied().unzip::<_, _, Vec<_>, Vec<_>>());
        let outline = |global: &Global| {
            (
                global.name.clone(),
                global.size,
                global.alignment,
                global.is_constant,
                global.is_final,
                global.may_merge,
                global.contents.is_some(),
            )
        };
        require(outline(old) == outline(new) && old_parts.0 == new_parts.0)?;
        nodes.add_all(&old_parts.1, &new_parts.1)?;
    }
    blocks.add_all(&[Graph::ENTRY], &[Graph::ENTRY])?;
    while let Some(pair) = blocks.pending.pop() {
        blocks.bind(pair)?;
        let [old, new] = [0, 1].map(|side| &graphs[side].blocks[pair[side]]);
        let [old_roots, new_roots] = [(before, old), (after, new)].map(|(graph, block)| {
            block
                .nodes
                .iter()
                .copied()
                .filter(|&node| graph.matters(node, Library::get()))
                .chain(block.exit.operand())
                .collect::<Vec<_>>()
        });
        require(match (&old.exit, &new.exit) {
            (Exit::Switch { cases: old, .. }, Exit::Switch { cases: new, .. }) => {
                old.iter().map(|case| &case.0).eq(new.iter().map(|case| &case.0))
            }
            (old, new) => std::mem::discriminant(old) == std::mem::discriminant(new),
        })?;
        require(before.finite_loops.contains(&pair[0]) == after.finite_loops.contains(&pair[1]))?;
        nodes.add_all(&old_roots, &new_roots)?;
        blocks.add_all(&old.exit.successors(), &new.exit.successors())?;
    }
    while let Some([a, b]) = nodes.pending.pop() {
        let (old, new) = (&before.nodes[a], &after.nodes[b]);
        require(old.ty == new.ty)?;
        if !floats(&old.op) {
            nodes.bind([a, b])?;
            let home = match homes[0][a] {
                Some(home) => Some(*blocks.forth.get(&home)?),
                None => None,
            };
            require(home == homes[1][b])?;
        }
        if let (Op::Phi(old_from), Op::Phi(new_from)) = (&old.op, &new.op) {
            let partner = |from: &BlockId| {
                let wanted = blocks.forth.get(from)?;
                Some(new.operands[new_from.iter().position(|other| other == wanted)?])
            };
            nodes.add_all(&old.operands, &old_from.iter().map(partner).collect::<Option<Vec<_>>>()?)?;
        } else {
            require(old.op == new.op)?;
            nodes.add_all(&old.operands, &new.operands)?;
        }
    }
    Some(())
}
