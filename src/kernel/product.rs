//! The product program of a simulation: its regions, executed, and the edges between them.
//!
//! The search builds these too, to see what a guess comes to. Only the one that the kernel builds for itself counts.

use super::relation::{self, Fit};
use crate::decide::{Answer, Effort, Premises, Prover};
use crate::encode::{Arrival, Conditions, Cut, Cuts, Horizon, Mediator, Obstacle, Region, RegionEncoder};
use crate::graph::BlockId;
use crate::simulation::{CutPoint, Edge, Invariants, Relation};
use crate::term::{TermId, Terms};
use index_vec::IndexVec;
use std::collections::{BTreeMap, BTreeSet};

/// A region takes premises from this many of its dominators.
const MAX_DOMINATORS: usize = 24;

index_vec::define_index_type! {
    /// Regions are numbered in the order of the simulation's points, so the entry's is 0.
    pub struct RegionId = u32;
}

#[derive(Clone, Copy)]
pub struct EdgeId {
    pub from: RegionId,
    index: usize,
}

pub struct Product<'p> {
    pub encoder: &'p RegionEncoder<'p>,
    pub terms: &'p Terms,
    cuts: Cuts<'p>,
    nodes: IndexVec<RegionId, Node>,
    /// By the block of `after` that they lead to, in the order of their regions.
    incoming: BTreeMap<BlockId, Vec<EdgeId>>,
    ids: BTreeMap<BlockId, RegionId>,
}

struct Node {
    point: CutPoint,
    region: Region,
    /// One for each of the point's edges.
    arrivals: Vec<Arrival>,
    /// The immediate dominator, and the condition there under which control comes this way.
    dominator: Option<(RegionId, TermId)>,
    /// The point's invariants, in terms of the state in which the region starts.
    invariants: Vec<TermId>,
}

impl<'p> Product<'p> {
    pub fn new(encoder: &'p RegionEncoder<'p>, cuts: &'p BTreeMap<BlockId, Cut>) -> Self {
        let (nodes, incoming, ids) = Default::default();
        Self { encoder, terms: encoder.terms(), cuts: encoder.cuts(cuts), nodes, incoming, ids }
    }

    /// Executes the region that starts at `cut`. Unless that is the entry, an edge must lead there already.
    pub fn execute(
        &self,
        cut: Cut,
        relation: &Relation,
        horizon: Horizon,
        mediator: &mut dyn Mediator,
    ) -> Result<Region, Obstacle> {
        let start = match self.incoming(cut).first() {
            Some(&first) => relation::start(self.encoder, relation, self.arrival(first)),
            None => self.encoder.entry(),
        };
        assert!(start.cut == cut, "only the entry has no edge into it");
        let dominator = self.common_dominator(cut, relation).map(|(id, _)| id);
        self.encoder.execute(start, &self.cuts, &self.regions_from(dominator), horizon, mediator)
    }

    /// Adds what [`Self::execute`] just gave for `point`. None if the two sides do not get to the end of some edge.
    pub fn push(&mut self, point: CutPoint, region: Region) -> Option<RegionId> {
        let arrival = |edge: &Edge| self.encoder.arrival(&region, self.cuts.at(edge.to)?, edge.steps);
        let arrivals = point.edges.iter().map(arrival).collect::<Option<_>>()?;
        let (id, dominator) = (self.nodes.next_idx(), self.common_dominator(point.cut, &point.relation));
        for (index, edge) in point.edges.iter().enumerate() {
            self.incoming.entry(edge.to).or_default().push(EdgeId { from: id, index });
        }
        self.ids.insert(point.cut.blocks[1], id);
        Some(self.nodes.push(Node { point, region, arrivals, dominator, invariants: Vec::new() }))
    }

    /// Forgets the regions from `first` on.
    pub fn truncate(&mut self, first: RegionId) {
        for node in self.nodes.drain(first..) {
            self.ids.remove(&node.point.cut.blocks[1]);
            for edge in &node.point.edges {
                self.incoming.entry(edge.to).or_default().retain(|it| it.from < first);
            }
        }
    }

    /// Makes `invariants` those of the cut, and premises of its region and of all that it dominates.
    pub fn assume(&mut self, id: RegionId, invariants: Invariants) {
        self.nodes[id].point.relation.invariants = invariants;
        self.nodes[id].invariants = super::Frame::new(self, id).at_start();
    }

    pub fn ids(&self) -> impl Iterator<Item = RegionId> + use<> {
        self.nodes.indices()
    }

    /// The region that starts at `cut`, if there is one yet.
    pub fn id_of(&self, cut: Cut) -> Option<RegionId> {
        self.ids.get(&cut.blocks[1]).copied()
    }

    pub fn point(&self, id: RegionId) -> &CutPoint {
        &self.nodes[id].point
    }

    pub fn cut(&self, id: RegionId) -> Cut {
        self.nodes[id].point.cut
    }

    pub fn region(&self, id: RegionId) -> &Region {
        &self.nodes[id].region
    }

    pub fn arrival(&self, edge: EdgeId) -> &Arrival {
        &self.nodes[edge.from].arrivals[edge.index]
    }

    pub fn incoming(&self, cut: Cut) -> &[EdgeId] {
        self.incoming.get(&cut.blocks[1]).map_or(&[], Vec::as_slice)
    }

    pub fn outgoing(&self, from: RegionId) -> impl Iterator<Item = EdgeId> + use<> {
        (0..self.nodes[from].arrivals.len()).map(move |index| EdgeId { from, index })
    }

    /// `id`, and then those that dominate it, the nearest first.
    pub fn dominators(&self, id: RegionId) -> impl Iterator<Item = RegionId> {
        std::iter::successors(Some(id), |&id| self.nodes[id].dominator.map(|(dominator, _)| dominator))
    }

    /// The nearest region that dominates all edges into `cut` so far. It dominates the cut itself if every later edge
    /// comes from a region that the cut dominates, which the kernel checks.
    fn common_dominator(&self, cut: Cut, relation: &Relation) -> Option<(RegionId, TermId)> {
        let edges = self.incoming(cut).iter().filter(|_| relation.inherits_premises);
        let mut ways: BTreeSet<_> = edges.map(|&edge| (edge.from, self.arrival(edge).condition(self.terms))).collect();
        while ways.first()?.0 != ways.last()?.0 {
            let (latest, _) = ways.pop_last()?;
            ways.insert(self.nodes[latest].dominator?);
        }
        Some((ways.first()?.0, self.terms.any(ways.iter().map(|&(_, condition)| condition))))
    }

    fn regions_from(&self, id: Option<RegionId>) -> Vec<&Region> {
        id.into_iter().flat_map(|id| self.dominators(id)).take(MAX_DOMINATORS).map(|id| self.region(id)).collect()
    }

    /// What holds in the region: in it and in its dominators `before` had no UB and the invariants held, and the
    /// branches that lead here were taken.
    pub fn premises(&self, id: RegionId) -> Premises<'_> {
        let (encoder, mut conditions, mut facts) = (self.encoder, Vec::new(), vec![self.encoder.facts]);
        for node in self.dominators(id).take(MAX_DOMINATORS).map(|id| &self.nodes[id]) {
            conditions.extend(encoder.premises(&node.region));
            conditions.extend(node.invariants.iter().copied().chain(node.dominator.map(|(_, way)| way)));
            facts.push(node.region.facts);
        }
        let claims = move || encoder.keeps_claims(self.region(id), &self.regions_from(self.dominators(id).nth(1)));
        Premises::new(self.terms, conditions, facts, claims)
    }

    /// The relation at the end of `edge` must be there already.
    pub(super) fn fit(&self, edge: EdgeId) -> Fit<'_> {
        let arrival = self.arrival(edge);
        let relation = &self.point(self.ids[&arrival.cut.blocks[1]]).relation;
        Fit { encoder: self.encoder, relation, region: self.region(edge.from), arrival }
    }

    /// Conditions (1), (2) and (4) of a simulation, and the part of (3) that is about control, memory and choices.
    pub fn obligations(&self, id: RegionId) -> Conditions {
        let fits: Vec<_> = self.outgoing(id).map(|edge| self.fit(edge)).collect();
        let arrivals: Vec<_> = fits.iter().map(|fit| (fit.arrival, &fit.relation.memory)).collect();
        let (dominators, is_far) = (self.regions_from(self.dominators(id).nth(1)), self.point(id).lookahead.is_far);
        let mut conditions = self.encoder.conditions(self.region(id), &arrivals, &self.cuts, &dominators, is_far);
        for fit in &fits {
            conditions.extend(fit.joint_obligations().into_iter().map(|it| (Some(fit.arrival.cut), it)));
        }
        conditions
    }

    /// Whether `before` is shown to have UB on every path. A path that comes back to a cut counts as one without.
    pub(super) fn is_vacuous(&self, prover: &mut Prover, effort: Effort) -> bool {
        let entry = RegionId::new(0);
        let (terms, mut pending, mut seen) = (self.terms, vec![entry], BTreeSet::from([entry]));
        while let Some(id) = pending.pop() {
            let (is_defined, arrivals) = (self.premises(id).all(terms), &self.nodes[id].arrivals);
            let mut is_possible =
                |way| !matches!(prover.unavoidable(terms.and(is_defined, way), effort), Answer::Never);
            // These are `after`'s ways, which `before` has been shown to follow, and which hold none of its choices.
            let way = |arrival: &Arrival| arrival.when[1];
            let ahead = |arrival: &Arrival| self.id_of(arrival.cut).filter(|&next| next > id);
            if is_possible(terms.not(terms.any(arrivals.iter().filter(|it| ahead(it).is_some()).map(way)))) {
                return false;
            }
            let next = arrivals.iter().filter(|arrival| is_possible(way(arrival))).filter_map(ahead);
            pending.extend(next.filter(|&next| seen.insert(next)));
        }
        true
    }
}
