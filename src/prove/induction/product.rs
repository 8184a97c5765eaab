//! The regions of a pair for one choice of cuts, each starting from a state that all arrivals at its cut fit.

use super::Plan;
use super::classes::Approach;
use super::premises::{Premises, Reach};
use super::shape::Shape;
use super::sweep::Sweeper;
use crate::encode::{
    Arrival, Carried, Cut, Cuts, Heritage, Kind, Obligation, Obstacle, Part, Region, Side, Sight, Slot, Stage, Start,
};
use crate::graph::{BlockId, Graph};
use crate::prove::{Answer, Cause, Effort, Prover};
use crate::term::{TermId, Terms};
use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

/// A region inherits from this many of those that always come before it.
const MAX_ANCESTORS: usize = 24;

pub struct Product<'p> {
    pub stage: &'p Stage<'p>,
    pub terms: &'p Terms,
    graphs: &'p [Graph; 2],
    plan: &'p Plan,
    cuts: Cuts<'p>,
    /// In the order in which they were made. The state of each is built from symbols of earlier ones and its own.
    pub visits: Vec<Visit>,
    pub shapes: BTreeMap<BlockId, Shape>,
    /// For each cut, the visits that arrive there and which of their arrivals that is.
    incoming: BTreeMap<BlockId, Vec<(usize, usize)>>,
    positions: BTreeMap<BlockId, usize>,
}

pub struct Visit {
    pub region: Region,
    pub arrivals: Vec<Arrival>,
    /// The last visit that every way here passes, and what holds of the ways that lead from there to here.
    parent: Option<(usize, TermId)>,
    /// What has been shown to hold whenever the region starts.
    pub invariants: Vec<TermId>,
}

/// An obligation that could not be shown.
#[derive(Clone)]
pub struct Failure {
    pub visit: usize,
    /// If it is about an arrival.
    pub target: Option<Cut>,
    pub kind: Kind,
    pub subject: String,
    /// No state that breaks it was found either.
    pub is_open: bool,
}

impl<'p> Product<'p> {
    pub fn build<'t: 'p>(
        prover: &mut Prover<'t>,
        stage: &'p Stage<'p>,
        graphs: &'p [Graph; 2],
        plan: &'p Plan,
    ) -> Result<Self, Cause> {
        let (visits, shapes, incoming, positions) = Default::default();
        let mut product = Self {
            stage,
            terms: prover.terms,
            graphs,
            plan,
            cuts: stage.cuts(&plan.cuts),
            visits,
            shapes,
            incoming,
            positions,
        };
        product.explore(prover, stage.entry(), None)?;
        let mut next = 0;
        while let Some(&block) = plan.order.get(next) {
            next += 1;
            if prover.deadline.has_passed() {
                return Err(Cause::Time);
            }
            if product.positions.contains_key(&block) || product.incoming.get(&block).is_none_or(Vec::is_empty) {
                continue;
            }
            product.visit(prover, block)?;
            let targets = product.visits.last().into_iter().flat_map(|visit| &visit.arrivals);
            next = targets.map(|arrival| plan.ranks[&arrival.cut.blocks[1]]).fold(next, usize::min);
            if let Some(position) = product.check_late_arrivals(prover) {
                next = next.min(
                    product.visits[position..]
                        .iter()
                        .map(|it| plan.ranks[&it.region.start.cut.blocks[1]])
                        .min()
                        .unwrap_or(0),
                );
                product.take_back(position);
            }
        }
        Ok(product)
    }

    fn visit(&mut self, prover: &mut Prover, block: BlockId) -> Result<(), Cause> {
        let (stage, terms) = (self.stage, self.terms);
        let known = self.shapes.remove(&block);
        let sources = &self.incoming[&block];
        let first = self.arrival(sources[0]);
        let is_first = known.is_none();
        let mut shape = known.unwrap_or_else(|| self.first_shape(first, &self.visits[sources[0].0].region));
        for &source in sources {
            shape.admit(stage, terms, first, self.arrival(source));
        }
        if is_first && !self.plan.is_thorough {
            let earlier = self.sources(sources[0].0).first().map(|&source| self.arrival(source));
            let is_new = |slot| earlier.is_none_or(|earlier| !earlier.holds(slot, first.get(terms, slot)));
            shape.unite(prover, stage, &self.approach(sources[0]), is_new);
        }
        // A class that is split gets new leaders, which the earlier arrivals have not been checked for.
        let mut weaken = |source| shape.weaken(prover, stage, &self.approach(source));
        while sources.iter().fold(false, |is_weaker, &source| weaken(source) | is_weaker) {}
        let start = stage.start(first, &shape.slots(stage, terms, first), shape.carried.clone());
        let parent = (!shape.forgets).then(|| self.common_ancestor(sources)).flatten();
        self.shapes.insert(block, shape);
        self.explore(prover, start, parent)
    }

    fn first_shape(&self, first: &Arrival, source: &Region) -> Shape {
        let cut = first.cut;
        let will_vary = |slot: &Slot| {
            let phis = self.graphs[slot.side as usize].phis(cut.blocks[slot.side as usize]);
            cut.is_in_cycle
                && match slot.part {
                    // A phi may have settled down in trips that were peeled off.
                    Part::Value(node, _) => phis.contains(&node) && !first.is_delayed(),
                    Part::Hidden | Part::Held(..) | Part::HasLostArgument => self.plan.busy.contains(&cut.blocks[1]),
                    Part::Thrower | Part::Unwound | Part::Alive(_) => false,
                }
        };
        // Outside loops, forgetting how memory came about is the very point of a cut.
        let [keeps_contents, keeps_lives] =
            first.has_changed(source).map(|has_changed| cut.is_in_cycle || !has_changed);
        let loose = self.plan.loose.get(&cut.blocks[1]).cloned().unwrap_or_default();
        let carried = Carried {
            keeps_contents: keeps_contents && loose.is_empty() && !self.plan.busy.contains(&cut.blocks[1]),
            keeps_lives,
            may_be_undef: false,
            loose,
        };
        let mut shape = Shape::new(self.stage, first.slots().filter(will_vary).collect(), carried);
        shape.trusts_pairs = self.plan.trusts_pairs && cut.is_in_cycle;
        shape
    }

    fn approach(&self, source: (usize, usize)) -> Approach<'_> {
        let (arrival, region) = (self.arrival(source), &self.visits[source.0].region);
        Approach {
            arrival,
            region,
            is_thorough: self.plan.is_thorough,
            premises: LazyCell::new(Box::new(move || self.premises(source.0))),
        }
    }

    fn explore(&mut self, prover: &mut Prover, start: Start, parent: Option<(usize, TermId)>) -> Result<(), Cause> {
        let (position, block) = (self.visits.len(), start.cut.blocks[1]);
        let heritage = self.heritage(parent.map(|(parent, _)| parent));
        let region = self
            .stage
            .explore(start, &self.cuts, &heritage, self.plan.sight, &mut Sweeper::new(prover, !self.plan.is_thorough))
            .map_err(cause)?;
        let arrivals = self.stage.arrivals(&region, &self.plan.cuts);
        for (at, arrival) in arrivals.iter().enumerate() {
            self.incoming.entry(arrival.cut.blocks[1]).or_default().push((position, at));
        }
        self.positions.insert(block, position);
        self.visits.push(Visit { region, arrivals, parent, invariants: Vec::new() });
        Ok(())
    }

    /// Checks what the last visit brings to cuts that have been visited. Gives the first that assumed too much.
    fn check_late_arrivals(&mut self, prover: &mut Prover) -> Option<usize> {
        let (last, mut earliest) = (self.visits.len() - 1, None);
        for (at, arrival) in self.visits[last].arrivals.iter().enumerate() {
            let block = arrival.cut.blocks[1];
            let Some(&position) = self.positions.get(&block) else { continue };
            let mut shape = self.shapes.remove(&block).expect("a visit leaves a shape");
            let mut is_weaker = shape.admit(self.stage, self.terms, self.arrival(self.incoming[&block][0]), arrival);
            if !shape.forgets && self.lineage(Some(last)).all(|ancestor| ancestor != position) {
                (shape.forgets, is_weaker) = (true, true);
            }
            // Slots that have only now begun to vary must first be given the chance to be equal.
            if is_weaker || shape.weaken(prover, self.stage, &self.approach((last, at))) {
                earliest = Some(position.min(earliest.unwrap_or(position)));
            }
            self.shapes.insert(block, shape);
        }
        earliest
    }

    /// Forgets the visits from `position` on.
    fn take_back(&mut self, position: usize) {
        for visit in self.visits.drain(position..) {
            self.positions.remove(&visit.region.start.cut.blocks[1]);
            for arrival in &visit.arrivals {
                self.incoming.entry(arrival.cut.blocks[1]).or_default().retain(|&(source, _)| source < position);
            }
        }
    }

    pub fn arrival(&self, (visit, at): (usize, usize)) -> &Arrival {
        &self.visits[visit].arrivals[at]
    }

    /// The arrivals at the cut of a visit, the first one first.
    pub fn sources(&self, visit: usize) -> &[(usize, usize)] {
        self.incoming.get(&self.cut(visit).blocks[1]).map_or(&[], Vec::as_slice)
    }

    pub fn cut(&self, visit: usize) -> Cut {
        self.visits[visit].region.start.cut
    }

    /// A visit, and those that always come before it.
    pub fn lineage(&self, visit: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(visit, |&visit| self.visits[visit].parent.map(|(parent, _)| parent))
    }

    fn common_ancestor(&self, sources: &[(usize, usize)]) -> Option<(usize, TermId)> {
        let mut ways: BTreeSet<_> = sources.iter().map(|&it| (it.0, self.arrival(it).condition(self.terms))).collect();
        while ways.first()?.0 != ways.last()?.0 {
            let (latest, _) = ways.pop_last()?;
            ways.insert(self.visits[latest].parent?);
        }
        Some((ways.first()?.0, self.terms.any(ways.iter().map(|&(_, condition)| condition))))
    }

    fn heritage(&self, parent: Option<usize>) -> Heritage<'_> {
        Heritage { regions: self.lineage(parent).take(MAX_ANCESTORS).map(|at| &self.visits[at].region).collect() }
    }

    pub fn premises(&self, visit: usize) -> Premises<'_> {
        let (stage, terms, mut conditions) = (self.stage, self.terms, Vec::new());
        let mut facts = vec![stage.facts];
        for ancestor in self.lineage(Some(visit)).take(MAX_ANCESTORS).map(|at| &self.visits[at]) {
            conditions.extend(stage.premises(&ancestor.region));
            facts.push(ancestor.region.facts);
            conditions.extend(ancestor.invariants.iter().copied().chain(ancestor.parent.map(|(_, way)| way)));
        }
        Premises::new(terms, [conditions, facts], move || {
            stage.keeps_claims(&self.visits[visit].region, &self.heritage(self.lineage(Some(visit)).nth(1)))
        })
    }

    /// Whether `before` is shown to have UB on every path. A path that comes back to a cut counts as one without.
    pub fn is_vacuous(&self, prover: &mut Prover, effort: Effort) -> bool {
        let (terms, mut pending, mut seen) = (self.terms, vec![0], BTreeSet::from([0]));
        while let Some(visit) = pending.pop() {
            let (is_defined, arrivals) = (self.premises(visit).all(terms), &self.visits[visit].arrivals);
            let mut is_possible =
                |way| !matches!(prover.unavoidable(terms.and(is_defined, way), effort), Answer::Never);
            // These are `after`'s ways, which `before` has been shown to follow, and which hold none of its choices.
            let way = |arrival: &Arrival| arrival.when[1];
            let ahead =
                |arrival: &Arrival| self.positions.get(&arrival.cut.blocks[1]).copied().filter(|&it| it > visit);
            if is_possible(terms.not(terms.any(arrivals.iter().filter(|it| ahead(it).is_some()).map(way)))) {
                return false;
            }
            let next = arrivals.iter().filter(|arrival| is_possible(way(arrival))).filter_map(ahead);
            pending.extend(next.filter(|&next| seen.insert(next)));
        }
        true
    }

    /// The first obligation of a visit that cannot be shown.
    pub fn failure(&self, prover: &mut Prover, visit: usize, effort: Effort) -> Result<Option<Failure>, Cause> {
        let (stage, Visit { region, arrivals, .. }) = (self.stage, &self.visits[visit]);
        let shape = |arrival: &Arrival| &self.shapes[&arrival.cut.blocks[1]];
        let carried: Vec<_> = arrivals.iter().map(|arrival| (arrival, &shape(arrival).carried)).collect();
        let heritage = self.heritage(self.lineage(Some(visit)).nth(1));
        let mut conditions =
            stage.conditions(region, &carried, &self.plan.cuts, &heritage, self.plan.sight == Sight::Far);
        for arrival in arrivals {
            let joint = shape(arrival).joint_obligations(stage, prover.unknowns, region, arrival);
            conditions.extend(joint.into_iter().map(|obligation| (Some(arrival.cut), obligation)));
        }
        if conditions.is_empty() {
            return Ok(None);
        }
        // A misplaced cut breaks much else, and is the quickest to see.
        conditions.sort_by_key(|(target, obligation)| !(target.is_some() && obligation.kind == Kind::Events));
        let (targets, obligations): (Vec<_>, Vec<Obligation>) = conditions.into_iter().unzip();
        let (premises, mut open) = (self.premises(visit), None);
        let position = |wanted: &Obligation| obligations.iter().position(|it| std::ptr::eq(it, wanted)).unwrap_or(0);
        let mut groups = prover.groups(&obligations);
        groups.sort_by_cached_key(|group| position(group[0]));
        for group in groups {
            let answer = prover.break_under(
                &premises,
                &group,
                if self.plan.is_thorough { Reach::All } else { Reach::Related },
                effort,
            );
            let culprit = match &answer {
                Answer::Never => continue,
                Answer::Unknown(Cause::Time) => return Err(Cause::Time),
                Answer::Found(model, _) => group.iter().find(|it| model.satisfies(self.terms, it.broken)),
                Answer::Unknown(_) => None,
            };
            let culprit = culprit.unwrap_or(&group[0]);
            let subject = match culprit.kind {
                _ if culprit.subject.starts_with("that ") => culprit.subject.clone(),
                Kind::Events => format!("that before has {} too", culprit.subject),
                _ => format!("that {} is the same", culprit.subject),
            };
            let is_open = matches!(answer, Answer::Unknown(_));
            let failure = Failure { visit, target: targets[position(culprit)], kind: culprit.kind, subject, is_open };
            if !is_open || effort == Effort::Full || open.is_some() {
                return Ok(Some(failure));
            }
            open = Some(failure);
        }
        Ok(open)
    }

    /// The visits on the cycles through `head`.
    pub fn cycle(&self, head: usize) -> BTreeSet<usize> {
        let mut pending: Vec<_> = self.sources(head).iter().map(|&(visit, _)| visit).collect();
        let mut found = BTreeSet::from([head]);
        while let Some(visit) = pending.pop() {
            if visit > head && found.insert(visit) {
                pending.extend(self.sources(visit).iter().map(|&(visit, _)| visit));
            }
        }
        found
    }

    /// The scalars that `side` accesses in the cycles through `head`, at places that are known before them.
    pub fn fixed_cells(&self, head: usize, side: Side) -> Vec<(crate::encode::Cell, bool)> {
        let (terms, cycle) = (self.terms, self.cycle(head));
        let earlier = self.earlier_symbols(head);
        let is_fixed = |term: TermId| super::candidates::is_built_from(terms, term, &earlier);
        let depth = self.stage.depth(side, self.cut(head));
        let cells = cycle.iter().flat_map(|&visit| self.visits[visit].region.cells(side, depth));
        cells.filter(|(cell, _)| is_fixed(cell.object) && is_fixed(cell.offset)).collect()
    }

    /// Variables and applications of functions that belong to visits before `visit`, and are no one's choice.
    pub fn earlier_symbols(&self, visit: usize) -> rustc_hash::FxHashSet<TermId> {
        let (terms, source) = (self.terms, self.sources(visit)[0]);
        let (region, first) = (&self.visits[source.0].region, self.arrival(source));
        let lanes = first.slots().map(|slot| first.get(terms, slot)).chain(region.inputs());
        let mut roots: Vec<_> = lanes.flat_map(|lane| [lane.bits, lane.poison]).collect();
        roots.extend(self.stage.premises(region).into_iter().chain(first.when));
        roots.extend(
            Side::BOTH.into_iter().flat_map(|side| region.cells(side, 0)).flat_map(|(it, _)| [it.object, it.offset]),
        );
        let is_symbol = |&term: &TermId| matches!(terms.node(term).op, crate::term::Op::Symbol(_));
        let is_free = |term: TermId| terms.marks(term).meets(Side::Before.freedoms() | Side::After.freedoms());
        terms.cone(&roots).into_iter().filter(is_symbol).filter(|&term| !is_free(term)).collect()
    }
}

pub fn cause(obstacle: Obstacle) -> Cause {
    Cause::Other(match obstacle {
        Obstacle::TooLarge => "the encoding grew too large".into(),
        Obstacle::Unsupported(what) => format!("it does not handle {what}"),
    })
}
