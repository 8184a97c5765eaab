//! The rule for simulations. It executes every region afresh from the relations, and proves every obligation.
//!
//! It shares the encoder and the prover with the search. Both are trusted, and remember only what is true: hash-consed
//! terms, and obligations with the premises that they were proved from. That makes the check cheap after a search.

use super::equalities::Merger;
use super::{Frame, Goal, Lemma, Product, RegionId, relation};
use crate::decide::{Answer, Effort, Prover, Reach};
use crate::encode::{Cut, Horizon, Obstacle, RegionEncoder, Scenario, Side};
use crate::simulation::{CutPoint, Simulation};
use crate::stats::Step;
use crate::verdict::{Cause, Method};
use derive_more::Display;

pub struct SimulationChecker<'a, 'g> {
    goal: &'a Goal<'g>,
    encoder: RegionEncoder<'a>,
}

#[derive(Debug, Display)]
pub enum Rejection {
    #[display("it is malformed: {_0}")]
    Malformed(&'static str),
    /// An obligation, worded as "that ...".
    #[display("it could not be shown {_0}")]
    Unproved(String),
    Undecided(Cause),
}

fn require(condition: bool, fault: &'static str) -> Result<(), Rejection> {
    if condition { Ok(()) } else { Err(Rejection::Malformed(fault)) }
}

impl<'a, 'g> SimulationChecker<'a, 'g> {
    /// A loop without a cut is followed for `trips`, and must be shown to end within them.
    pub fn new(goal: &'a Goal<'g>, prover: &Prover<'a>, trips: u32) -> Result<Self, Obstacle> {
        let scenario = Scenario { unroll: [trips; 2], ..goal.scenario(prover.unknowns) };
        Ok(Self { goal, encoder: RegionEncoder::new(scenario, goal.graphs())? })
    }

    /// A search must use this one, so that its terms are those that the check will meet.
    pub fn encoder(&self) -> &RegionEncoder<'a> {
        &self.encoder
    }

    /// `vacuity` is how hard to look whether `before` always has UB.
    pub fn check(&self, prover: &mut Prover, simulation: &Simulation, vacuity: Effort) -> Result<Lemma<'g>, Rejection> {
        let _timer = Step::Kernel.begin();
        assert!(prover.knows(self.encoder.unknowns()));
        self.check_cuts(simulation)?;
        let mut product = Product::new(&self.encoder, &simulation.cuts);
        for point in &simulation.points {
            self.add_region(prover, &mut product, point)?;
        }
        let mut edges = product.ids().flat_map(|id| product.outgoing(id));
        require(edges.all(|edge| product.id_of(product.arrival(edge).cut).is_some()), "an edge leads to no relation")?;
        for id in product.ids() {
            check_region(prover, &product, id)?;
        }
        let has_cycles = simulation.cuts.values().any(|cut| cut.is_in_cycle);
        let method = if has_cycles { Method::Induction } else { Method::Alignment };
        Ok(self.goal.lemma(method, product.is_vacuous(prover, vacuity), self.encoder.reads_outside()))
    }

    /// A cut must come after all allocations, since a relation has no room for a number of objects that varies.
    fn check_cuts(&self, Simulation { cuts, points }: &Simulation) -> Result<(), Rejection> {
        let allowed = self.goal.graphs().each_ref().map(RegionEncoder::allows_cuts);
        let is_allowed = |cut: &Cut, side: Side| allowed[side as usize].get(cut.blocks[side as usize]) == Some(&true);
        for (&block, cut) in cuts {
            require(block == cut.blocks[1] && block != Cut::ENTRY.blocks[1], "a cut is filed under the wrong block")?;
            require(Side::BOTH.iter().all(|&side| is_allowed(cut, side)), "an allocation can follow a cut")?;
        }
        require(points.first().is_some_and(|point| point.cut == Cut::ENTRY), "it does not start at the entry")?;
        require(
            points[1..].iter().all(|point| cuts.get(&point.cut.blocks[1]) == Some(&point.cut)),
            "a point is at no cut",
        )
    }

    fn add_region(&self, prover: &mut Prover, product: &mut Product, point: &CutPoint) -> Result<(), Rejection> {
        let CutPoint { cut, relation, lookahead, equalities, edges } = point;
        require(product.id_of(*cut).is_none(), "a cut has two relations")?;
        require(edges.is_sorted_by(|a, b| a.to < b.to), "the edges are not in order")?;
        if *cut != Cut::ENTRY {
            let first =
                *product.incoming(*cut).first().ok_or(Rejection::Malformed("a point comes before its edges"))?;
            require(relation::is_well_formed(&self.encoder, relation, product.arrival(first)), "a class is ill-typed")?;
        }
        let horizon = Horizon { is_far: lookahead.is_far, goes_on: &mut |steps, _| steps < lookahead.steps };
        let mut merger = Merger::new(prover, equalities);
        let region = product.execute(*cut, relation, horizon, &mut merger);
        let region = region.map_err(|obstacle| Rejection::Undecided(obstacle.into()))?;
        if !merger.has_shown_all() {
            return Err(Rejection::Unproved("that two values are always equal".into()));
        }
        let id = product.push(point.clone(), region).ok_or(Rejection::Malformed("the sides do not take an edge"))?;
        // The relation at the entry is fixed, whatever the point says.
        if *cut != Cut::ENTRY {
            require(Frame::new(product, id).is_well_formed(), "a relation mentions what is not in scope")?;
            product.assume(id, relation.invariants.clone());
        }
        Ok(())
    }
}

/// Conditions (1) to (4), for the steps from one cut. An exit of `after` that has no edge must never be taken.
fn check_region(prover: &mut Prover, product: &Product, id: RegionId) -> Result<(), Rejection> {
    let premises = product.premises(id);
    let unproved = |prover: &Prover, claim| match prover.budget().is_spent() {
        true => Rejection::Undecided(Cause::Time),
        false => Rejection::Unproved(claim),
    };
    for edge in product.outgoing(id) {
        let (fit, cut) = (product.fit(edge), product.arrival(edge).cut);
        let target = product.id_of(cut).expect("every edge leads to a relation");
        let is_dominated = target > id || product.dominators(id).any(|it| it == target);
        require(
            is_dominated || !fit.relation.inherits_premises,
            "a cut has premises from regions that can be bypassed",
        )?;
        fit.check(prover, &premises, product.arrival(product.incoming(cut)[0])).map_err(|it| unproved(prover, it))?;
        if !fit.relation.invariants.conditions.is_empty()
            && Frame::new(product, target).survivors(prover, edge).map_err(Rejection::Undecided)?.contains(&false)
        {
            return Err(unproved(prover, "that the invariants hold".into()));
        }
    }
    let obligations: Vec<_> = product.obligations(id).into_iter().map(|(_, obligation)| obligation).collect();
    for group in prover.groups(&obligations) {
        if !matches!(prover.break_under(&premises, &group, Reach::All, Effort::Full), Answer::Never) {
            return Err(unproved(prover, group[0].subject.clone()));
        }
    }
    Ok(())
}
