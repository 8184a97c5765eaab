//! Shows that accesses of `before` share no byte: by their objects, their claims, or the checks that guard the loop.
//!
//! A *stream* is a load or a store that is made on every trip, and moves by a constant. All its bytes lie in one object,
//! or `before` has UB by its last trip. So the range of its addresses does not wrap around, which is what LLVM's checks
//! take for granted.

use super::Strip;
use super::accesses::Transfer;
use super::arithmetic::Relation;
use super::forms::Place;
use super::linear::Linear;
use super::shape::Shape;
use crate::graph::{Graph, NodeId, Op};
use crate::kernel::lockstep::memory::Cell;
use crate::kernel::lockstep::operators::OperatorId;
use crate::kernel::lockstep::path::Slot;
use crate::kernel::lockstep::values::{Age, Value};
use crate::work::{self, Weight};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::ops::Range;

/// What is left to show of pairs of nodes, each given by the position of its access on the first trip of the strip.
#[derive(Default)]
pub struct Dependences {
    /// The constants that the offset from the first to the second must not cancel.
    reordered: IndexMap<[usize; 2], Range<i64>, FxBuildHasher>,
    unrelated: FxHashMap<[(NodeId, OperatorId, Value); 2], bool>,
    disjoint: FxHashMap<[usize; 2], bool>,
}

/// By the access of `after`, the range that its new scopes have been justified for on any path.
#[derive(Default)]
pub struct ScopedRanges(FxHashMap<NodeId, [Linear; 2]>);

/// The domains of the alias scopes that only this loop of `after` mentions.
pub fn new_domains(graphs: &[Graph; 2], shape: &Shape) -> FxHashSet<u32> {
    let domains = |graph: &Graph, is_counted: &dyn Fn(NodeId) -> bool| -> FxHashSet<u32> {
        let claims = graph.effects().filter(|it| is_counted(it.0)).filter_map(|(_, effect)| effect.aliasing());
        claims.flat_map(|it| it.scopes.iter().chain(&it.excluded)).map(|scope| scope.domain).collect()
    };
    let own = domains(&graphs[1], &|node| shape.members.contains(&node));
    &(&own - &domains(&graphs[0], &|_| true)) - &domains(&graphs[1], &|node| !shape.members.contains(&node))
}

impl Strip<'_, '_, '_> {
    /// Whether the two nodes share no byte on any two trips, for a reason that needs no arithmetic.
    pub(super) fn are_unrelated(&mut self, first: usize, second: usize) -> bool {
        let [a, b] = [&self.olds[first], &self.olds[second]];
        let key = [a, b].map(|it| (it.node, it.claims, it.place.root));
        if let Some(&known) = self.dependences.unrelated.get(&key) {
            return known;
        }
        // No scope is declared within the loop, so all its accesses see one instance of each.
        let [own, other] = [a, b].map(|it| self.aliasing(it).only_scopes());
        let (by_scopes, claims, roots) = (own.rules_out(&other), [a.claims, b.claims], [a.place.root, b.place.root]);
        let has_one_root = roots[0] == roots[1]
            && a.place.offset.split(self.trip).1.distance(&b.place.offset.split(self.trip).1).is_some();
        // A root that varies is another on each trip, and may be in another object.
        let roots = roots.map(|root| {
            let address = self.executor.reasoner.values.address(root);
            Some(self.values().root(address)).filter(|&root| !self.varies(root))
        });
        let [a, b] = [0, 1].map(|at| Cell { address: roots[at], size: None, claims: Some(claims[at]) });
        let reasoner = &self.executor.reasoner;
        let is_shared = [first, second].iter().all(|&it| self.olds[it].home[1] == Slot::Epoch);
        let by_types = is_shared
            && reasoner.layout.are_apart(&reasoner.values, Cell { address: None, ..a }, Cell { address: None, ..b });
        let is_apart = self.olds[first].home != self.olds[second].home
            || !has_one_root && (by_scopes || by_types)
            || reasoner.layout.are_disjoint(&reasoner.values, a, b);
        *self.dependences.unrelated.entry(key).or_insert(is_apart)
    }

    pub(super) fn are_plainly_apart(&mut self, first: usize, second: usize) -> bool {
        work::spend(Weight::Visit, 1);
        let [a, b] = [&self.olds[first], &self.olds[second]];
        match a.place.distance(&b.place) {
            Some(distance) => distance >= a.size || -distance >= b.size,
            None => self.are_unrelated(first, second),
        }
    }

    /// For two accesses that have changed places. What needs the solver is put off, to be asked once for all lanes.
    pub(super) fn require_apart(&mut self, first: usize, second: usize) -> Option<()> {
        if self.are_plainly_apart(first, second) {
            return Some(());
        }
        let pair = if self.olds[first].node < self.olds[second].node { [first, second] } else { [second, first] };
        let nodes = pair.map(|at| self.olds.iter().position(|it| it.node == self.olds[at].node).unwrap_or(at));
        let [Some(early), Some(late)] =
            [0, 1].map(|at| self.olds[nodes[at]].place.distance(&self.olds[pair[at]].place))
        else {
            return self.fail("accesses that change places may overlap");
        };
        let own = late - early - self.olds[pair[0]].size + 1..late - early + self.olds[pair[1]].size;
        let all = self.dependences.reordered.entry(nodes).or_insert(own.clone());
        *all = all.start.min(own.start)..all.end.max(own.end);
        Some(())
    }

    pub(super) fn settle_dependences(&mut self) -> Option<()> {
        for (nodes, constants) in std::mem::take(&mut self.dependences.reordered) {
            if !self.keep_distance(nodes, &constants).unwrap_or(false) && !self.have_disjoint_ranges(nodes) {
                return self.fail("accesses that change places may overlap");
            }
        }
        Some(())
    }

    /// Whether the offset from the first to the second, plus any of the constants, is never zero.
    fn keep_distance(&mut self, nodes: [usize; 2], constants: &Range<i64>) -> Option<bool> {
        let [from, to] = nodes.map(|at| self.olds[at].place.clone());
        let gap = if from.root == to.root {
            to.offset.minus(&from.offset)
        } else {
            self.address(&to)?.minus(&self.address(&from)?)
        };
        let count = Linear::constant(64, constants.end - constants.start);
        self.is_invariant(&gap).then_some(())?;
        let goal = self.compare(&count, Relation::AtMost, &gap.plus(constants.end - 1));
        // GCC's checks count on both accesses being aligned.
        let alignment = |it: &Transfer| if it.guard == self.always { it.alignment } else { 1 };
        let alignment = nodes.map(|at| alignment(&self.olds[at])).into_iter().min()?;
        Some(
            self.holds(goal, &[])
                || (2..=64).contains(&alignment) && {
                    let is_aligned = self.is_multiple(&gap, alignment as i64);
                    self.holds(goal, &[is_aligned])
                },
        )
    }

    /// The step of a stream, and its offset on the first trip of the loop.
    pub(super) fn as_stream(&mut self, at: usize) -> Option<(i64, Linear)> {
        let (place, guard) = (self.olds[at].place.clone(), self.olds[at].guard);
        debug_assert_eq!(self.olds[at].trip, 0);
        (guard == self.always && !self.varies(place.root)).then_some(())?;
        self.as_affine(&place.offset)
    }

    /// The first address of a stream and the one past its last, over all trips. With `is_hull`, it takes in the streams at
    /// constant distances, as LLVM's checks do.
    fn range(&mut self, at: usize, is_hull: bool) -> Option<[Linear; 2]> {
        let ((step, first), own) = (self.as_stream(at)?, self.olds[at].clone());
        let near = self.olds.iter().filter(|it| is_hull && it.trip == 0 && it.guard == self.always);
        let extents = near.filter_map(|it| own.place.distance(&it.place).map(|start| (start, start + it.size)));
        let (low, high) = extents.fold((0, own.size), |all, it| (all.0.min(it.0), all.1.max(it.1)));
        let start = self.address(&Place { root: own.place.root, offset: first })?;
        let last = self.count.plus(-1);
        Some([start.add(&last, step.min(0)).plus(low), start.add(&last, step.max(0)).plus(high)])
    }

    fn have_disjoint_ranges(&mut self, nodes: [usize; 2]) -> bool {
        let key = [nodes[0].min(nodes[1]), nodes[0].max(nodes[1])];
        if let Some(&known) = self.dependences.disjoint.get(&key) {
            return known;
        }
        let holds = [true, false].into_iter().any(|is_hull| {
            let (Some(a), Some(b)) = (self.range(key[0], is_hull), self.range(key[1], is_hull)) else { return false };
            let orders = [self.compare(&a[1], Relation::AtMost, &b[0]), self.compare(&b[1], Relation::AtMost, &a[0])];
            let either = self.operate("llvm.or", &[], &orders, 1);
            self.holds(either, &[])
        });
        *self.dependences.disjoint.entry(key).or_insert(holds)
    }

    /// The new scopes are never declared, so they speak of every two accesses in one call of the function.
    pub(super) fn justify_scopes(&mut self, shape: &Shape) -> Option<()> {
        let (program, partners) = (&self.executor.programs[1], self.partners.clone());
        let is_nested = program.flow.loops[shape.id].parent.is_some();
        let aliasing = |node: NodeId| match &program.graph.nodes[node].op {
            Op::Effect(effect) => effect.aliasing().expect("it is an access"),
            _ => unreachable!("it is an access"),
        };
        for (&(node, first), &(other, second)) in
            partners.iter().flat_map(|it| partners.iter().map(move |other| (it, other)))
        {
            let is_claimed = aliasing(node).excluded_domains(aliasing(other)).any(|it| self.new_domains.contains(&it));
            if is_claimed
                && (self.olds[first].is_store || self.olds[second].is_store)
                && (is_nested
                    && !(self.is_same_on_each_entry(node, first) && self.is_same_on_each_entry(other, second))
                    || !self.have_disjoint_ranges([first, second]))
            {
                return self.fail("a new alias scope is not justified");
            }
        }
        Some(())
    }

    /// Whether the range of a stream is made of values from before the first junction, and so from outside all loops, and
    /// is the one that other paths to the loop have given it.
    fn is_same_on_each_entry(&mut self, node: NodeId, at: usize) -> bool {
        let Some(ends) = self.range(at, true) else { return false };
        let is_early = |value: Value| self.values().info(value).age == Age::default();
        ends.iter().flat_map(|it| &it.terms).all(|it| is_early(it.0))
            && is_early(self.olds[at].place.root)
            && !self.executor.reasoner.joins.is_empty()
            && *self.executor.scoped_ranges.0.entry(node).or_insert_with(|| ends.clone()) == ends
    }
}
