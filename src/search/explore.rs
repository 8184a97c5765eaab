//! Executes the regions of one plan, each from the strongest relation that all arrivals at its cut seem to fit.

use super::classes::{Incoming, leader};
use super::conjecture::Conjecture;
use super::sweep::Sweeper;
use super::{Distance, Plan};
use crate::decide::{Answer, Effort, Prover, Reach};
use crate::encode::{
    Arrival, Cell, Cut, Horizon, MemoryInvariant, Obligation, Part, Region, RegionEncoder, Side, Slot,
};
use crate::graph::{BlockId, Graph};
use crate::kernel::{self, EdgeId, Frame, Product, RegionId};
use crate::simulation::{CutPoint, Edge, Lookahead, Relation, Simulation};
use crate::verdict::{Cause, Kind};
use rustc_hash::FxHashSet;
use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use tracing::trace;

/// `before` takes at most this many steps for one of `after`.
const MAX_STEPS: usize = 18;

pub struct Exploration<'p> {
    pub product: Product<'p>,
    pub graphs: &'p [Graph; 2],
    plan: &'p Plan,
    /// By the block of `after` at the cut.
    pub conjectures: BTreeMap<BlockId, Conjecture>,
}

/// An obligation that could not be shown.
#[derive(Clone)]
pub struct Failure {
    pub region: RegionId,
    /// If it is about an arrival.
    pub target: Option<Cut>,
    pub kind: Kind,
    pub claim: String,
    /// No state that breaks it was found either.
    pub is_open: bool,
}

impl<'p> Exploration<'p> {
    /// When a back edge does not fit the relation at its cut, that is weakened, and the regions from there on are
    /// executed again. Relations only get weaker, so this ends.
    pub fn new(
        prover: &mut Prover,
        encoder: &'p RegionEncoder<'p>,
        graphs: &'p [Graph; 2],
        plan: &'p Plan,
    ) -> Result<Self, Cause> {
        let mut this = Self { product: Product::new(encoder, &plan.cuts), graphs, plan, conjectures: BTreeMap::new() };
        this.execute(prover, Cut::ENTRY, Relation::default())?;
        let mut next = 0;
        while let Some(block) = plan.order.get(next) {
            next += 1;
            if prover.budget().is_spent() {
                return Err(Cause::Time);
            }
            let is_due = |cut: &&Cut| this.product.id_of(**cut).is_none() && !this.product.incoming(**cut).is_empty();
            let Some(&cut) = plan.cuts.get(block).filter(is_due) else { continue };
            let relation = this.conjecture_at(prover, cut);
            let id = this.execute(prover, cut, relation)?;
            next = this.product.point(id).edges.iter().map(|edge| plan.ranks[&edge.to]).fold(next, usize::min);
            if let Some(first) = this.weaken_for_back_edges(prover, id) {
                trace!(at = %graphs[1].blocks[this.product.cut(first).blocks[1]].name, "a back edge weakens the relation");
                let stale = this.product.ids().filter(|&it| it >= first);
                next = stale.map(|it| plan.ranks[&this.product.cut(it).blocks[1]]).fold(next, usize::min);
                this.product.truncate(first);
            }
        }
        Ok(this)
    }

    pub fn simulation(&self) -> Simulation {
        let points = self.product.ids().map(|id| self.product.point(id).clone()).collect();
        Simulation { cuts: self.plan.cuts.clone(), points }
    }

    /// The relation for the edges into `cut` so far.
    fn conjecture_at(&mut self, prover: &mut Prover, cut: Cut) -> Relation {
        let (product, encoder, known) = (&self.product, self.product.encoder, self.conjectures.remove(&cut.blocks[1]));
        let (edges, is_first) = (product.incoming(cut), known.is_none());
        let first = product.arrival(edges[0]);
        let mut conjecture = known.unwrap_or_else(|| self.first_conjecture(edges[0]));
        for &edge in edges {
            conjecture.admit(encoder, first, product.arrival(edge));
        }
        if is_first && !self.plan.is_thorough() {
            let earlier = product.incoming(product.cut(edges[0].from)).first().map(|&edge| product.arrival(edge));
            let is_new = |slot| earlier.is_none_or(|earlier| !earlier.holds(slot, first.get(product.terms, slot)));
            conjecture.unite(prover, encoder, &self.incoming(edges[0]), is_new);
        }
        // A class that is split gets new leaders, which the earlier arrivals have not been checked for.
        let mut weaken = |edge| conjecture.weaken(prover, encoder, &self.incoming(edge));
        while edges.iter().fold(false, |is_weaker, &edge| weaken(edge) | is_weaker) {}
        let relation = conjecture.relation();
        self.conjectures.insert(cut.blocks[1], conjecture);
        relation
    }

    fn first_conjecture(&self, edge: EdgeId) -> Conjecture {
        let (first, source) = (self.product.arrival(edge), self.product.region(edge.from));
        let (cut, is_busy) = (first.cut, self.plan.busy.contains(&first.cut.blocks[1]));
        let will_vary = |slot: &Slot| {
            let phis = self.graphs[slot.side as usize].phis(cut.blocks[slot.side as usize]);
            cut.is_in_cycle
                && match slot.part {
                    // A phi may have settled down in trips that were peeled off.
                    Part::Value(node, _) => phis.contains(&node) && !first.is_delayed(),
                    Part::Hidden | Part::Held(..) | Part::HasLostArgument => is_busy,
                    Part::Thrower | Part::Unwound | Part::Alive(_) => false,
                }
        };
        // Outside loops, forgetting how memory came about is the very point of a cut.
        let [keeps_contents, keeps_lives] =
            first.has_changed(source).map(|has_changed| cut.is_in_cycle || !has_changed);
        let loose = self.plan.loose.get(&cut.blocks[1]).cloned().unwrap_or_default();
        let keeps_contents = keeps_contents && loose.is_empty() && !is_busy;
        let memory = MemoryInvariant { keeps_contents, keeps_lives, may_be_undef: false, loose };
        let keeps_pairs = self.plan.keeps_pairs && cut.is_in_cycle;
        Conjecture::new(self.product.encoder, first.slots().filter(will_vary).collect(), memory, keeps_pairs)
    }

    fn incoming(&self, edge: EdgeId) -> Incoming<'_> {
        Incoming {
            arrival: self.product.arrival(edge),
            region: self.product.region(edge.from),
            is_thorough: self.plan.is_thorough(),
            premises: LazyCell::new(Box::new(move || self.product.premises(edge.from))),
        }
    }

    fn execute(&mut self, prover: &mut Prover, cut: Cut, relation: Relation) -> Result<RegionId, Cause> {
        let (is_far, mut is_unrolled) = (self.plan.lookahead == Distance::Far, None);
        let least = match self.plan.lookahead {
            Distance::Short => 1,
            Distance::NextTrip => 2,
            Distance::Far => 4,
        };
        // If `after` does much more in one step, its loop was unrolled, and `before` is given time to catch up.
        let goes_on = &mut |steps: usize, [old, new]: [usize; 2]| {
            let is_unrolled = *is_unrolled.get_or_insert(is_far || 5 * new > 7 * old);
            steps < least || is_unrolled && steps < MAX_STEPS && old < 2 * new
        };
        let mut sweeper = Sweeper::new(prover, !self.plan.is_thorough());
        let region = self.product.execute(cut, &relation, Horizon { is_far, goes_on }, &mut sweeper)?;
        let edges = region.exits().filter_map(|to| Some(Edge { to, steps: self.steps(&region, self.plan.cuts[&to])? }));
        let point = CutPoint {
            cut,
            relation,
            lookahead: Lookahead { steps: region.step_count(), is_far },
            equalities: sweeper.equalities,
            edges: edges.collect(),
        };
        trace!(at = %self.graphs[1].blocks[cut.blocks[1]].name, classes = point.relation.classes.len(), "region");
        Ok(self.product.push(point, region).expect("the sides take each edge"))
    }

    /// The number of steps after which `before` is at `cut` in the state that looks most like that of `after`.
    fn steps(&self, region: &Region, cut: Cut) -> Option<usize> {
        let counts: Vec<_> = region.steps_to(cut).collect();
        let likeness = |&steps: &usize| self.product.encoder.arrival(region, cut, steps).map(|it| self.likeness(&it));
        if let [only] = counts[..] { Some(only) } else { counts.into_iter().rev().max_by_key(likeness) }
    }

    fn likeness(&self, arrival: &Arrival) -> (bool, bool, usize, bool) {
        let values = |side| {
            let slots = arrival.slots().filter(move |slot| slot.side == side && matches!(slot.part, Part::Value(..)));
            slots.map(|slot| {
                self.product.encoder.unknowns().without_freedoms(arrival.get(self.product.terms, slot).bits)
            })
        };
        let olds: FxHashSet<_> = values(Side::Before).collect();
        let shared = values(Side::After).filter(|bits| olds.contains(bits)).count();
        (arrival.has_like_events(), arrival.shares_contents_with(arrival), shared, arrival.when[0] == arrival.when[1])
    }

    /// Holds the edges from `last` against the relations that are there already. Gives the first that said too much.
    fn weaken_for_back_edges(&mut self, prover: &mut Prover, last: RegionId) -> Option<RegionId> {
        let (product, mut earliest) = (&self.product, None);
        for edge in product.outgoing(last) {
            let arrival = product.arrival(edge);
            let Some(target) = product.id_of(arrival.cut) else { continue };
            let mut conjecture = self.conjectures.remove(&arrival.cut.blocks[1]).expect("a region has one");
            let first = product.arrival(product.incoming(arrival.cut)[0]);
            let mut is_weaker = conjecture.admit(product.encoder, first, arrival);
            if conjecture.inherits_premises && product.dominators(last).all(|it| it != target) {
                (conjecture.inherits_premises, is_weaker) = (false, true);
            }
            // Slots that have only now begun to vary must first be given the chance to be equal.
            if is_weaker || conjecture.weaken(prover, product.encoder, &self.incoming(edge)) {
                earliest = Some(target.min(earliest.unwrap_or(target)));
            }
            self.conjectures.insert(arrival.cut.blocks[1], conjecture);
        }
        earliest
    }

    /// The cut of a region, and then those of its dominators.
    pub fn cuts_before(&self, id: RegionId) -> impl Iterator<Item = Cut> {
        self.product.dominators(id).map(|id| self.product.cut(id))
    }

    /// The failures of `regions`. A loop that follows a failed loop waits for it to be mended, and fails as it does.
    pub fn failures(
        &self,
        prover: &mut Prover,
        regions: impl Iterator<Item = RegionId>,
        effort: Effort,
    ) -> Result<Vec<Failure>, Cause> {
        let (product, mut found) = (&self.product, Vec::<Failure>::new());
        for region in regions {
            let is_loop_before = |failure: &&Failure| {
                let are_loops = product.cut(failure.region).is_in_cycle && product.cut(region).is_in_cycle;
                are_loops && !failure.is_open && product.dominators(region).nth(1) == Some(failure.region)
            };
            match found.iter().find(is_loop_before) {
                Some(earlier) => found.push(Failure { region, target: None, ..earlier.clone() }),
                None => found.extend(self.failure(prover, region, effort)?),
            }
        }
        Ok(found)
    }

    /// The first obligation of a region that cannot be shown. What a conjecture has shown already is left out.
    fn failure(&self, prover: &mut Prover, region: RegionId, effort: Effort) -> Result<Option<Failure>, Cause> {
        let mut conditions = self.product.obligations(region);
        conditions.extend(self.product.outgoing(region).flat_map(|edge| self.unproved_pairs(edge)));
        let (targets, obligations): (Vec<_>, Vec<Obligation>) = conditions.into_iter().unzip();
        let position = |wanted: &Obligation| obligations.element_offset(wanted).expect("it is one of them");
        // A misplaced cut breaks much else, and is the quickest to see.
        let is_about_place = |it: &&Obligation| targets[position(it)].is_some() && it.kind == Kind::Events;
        let mut groups = prover.groups(&obligations);
        groups.sort_by_cached_key(|group| (!group.iter().any(is_about_place), position(group[0])));
        let (premises, mut open) = (self.product.premises(region), None);
        let reach = if self.plan.is_thorough() { Reach::All } else { Reach::Related };
        for group in groups {
            let answer = prover.break_under(&premises, &group, reach, effort);
            let is_broken = |it: &&Obligation| match &answer {
                Answer::Found(model, _) => model.satisfies(self.product.terms, it.broken),
                _ => true,
            };
            let is_open = match answer {
                Answer::Never => continue,
                Answer::Unknown(Cause::Time) => return Err(Cause::Time),
                Answer::Unknown(_) => true,
                Answer::Found(..) => false,
            };
            let culprit =
                group.iter().copied().filter(is_broken).min_by_key(|it| !is_about_place(it)).unwrap_or(group[0]);
            let (target, claim) = (targets[position(culprit)], culprit.subject.clone());
            let failure = Failure { region, target, kind: culprit.kind, claim, is_open };
            if !is_open || effort == Effort::Full || open.is_some() {
                return Ok(Some(failure));
            }
            open = Some(failure);
        }
        Ok(open)
    }

    /// That the pairs which the conjecture has kept on trust are equal on `edge`.
    fn unproved_pairs(&self, edge: EdgeId) -> Vec<(Option<Cut>, Obligation)> {
        let (encoder, arrival) = (self.product.encoder, self.product.arrival(edge));
        let obligations = |class: &[Slot]| {
            let claim = format!("that {} is the same on both sides", encoder.describe(class[0]));
            let own =
                kernel::membership(encoder, (self.product.region(edge.from), arrival), [class[0], leader(class)], 0);
            own.into_iter().map(move |it| (Some(arrival.cut), Obligation { subject: claim.clone(), ..it }))
        };
        self.conjectures[&arrival.cut.blocks[1]].kept_pairs().flat_map(obligations).collect()
    }

    /// The regions on the cycles through `head`.
    pub fn cycle(&self, head: RegionId) -> BTreeSet<RegionId> {
        let sources = |id| self.product.incoming(self.product.cut(id)).iter().map(|edge| edge.from);
        let (mut pending, mut found) = (sources(head).collect::<Vec<_>>(), BTreeSet::from([head]));
        while let Some(id) = pending.pop() {
            if id > head && found.insert(id) {
                pending.extend(sources(id));
            }
        }
        found
    }

    /// The scalars that `side` accesses in the cycles through `head`, at places that are known before them, each with
    /// whether it is stored.
    pub fn fixed_cells(&self, head: RegionId, side: Side) -> Vec<(Cell, bool)> {
        let (product, earlier) = (&self.product, Frame::new(&self.product, head).earlier_symbols());
        let is_fixed = |term| kernel::is_built_from(product.terms, term, &earlier);
        let depth = product.encoder.depth(side, product.cut(head));
        let cells = self.cycle(head).into_iter().flat_map(|id| product.region(id).cells(side, depth));
        cells.filter(|(cell, _)| is_fixed(cell.object) && is_fixed(cell.offset)).collect()
    }
}
