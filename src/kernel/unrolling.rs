//! The rule for a pair that is encoded whole, with each loop unrolled to a bound.

use super::{Goal, Lemma};
use crate::decide::{Answer, Effort, Prover};
use crate::encode::{Obstacle, Problem, Scenario};
use crate::term::Model;
use crate::verdict::{Cause, Method, Technique};

pub struct Unrolling<'a, 'g> {
    goal: &'a Goal<'g>,
    scenario: Scenario<'a>,
    /// For arguments that are not undef. It comes first, since it seldom needs a quantifier.
    defined: Problem<'a>,
    /// For all arguments, once it is needed.
    general: Option<Problem<'a>>,
    /// No execution within the bound breaks an obligation.
    holds: bool,
}

/// Why the obligations are not known to hold.
pub enum Objection<'u, 'a> {
    Obstacle(Obstacle),
    /// It breaks an obligation of this problem. Whether it is a counterexample is for a replay to say.
    Model(Scenario<'a>, &'u Problem<'a>, Model, Technique),
    Undecided(Cause),
}

impl<'a, 'g> Unrolling<'a, 'g> {
    /// Only how far loops and calls are followed is taken from `depth`. Which inputs count is for the goal to say.
    pub fn new(goal: &'a Goal<'g>, depth: Scenario<'a>) -> Result<Self, Obstacle> {
        let Scenario { unroll, forced_trips, looks_closer, .. } = depth;
        let scenario = Scenario { unroll, forced_trips, looks_closer, ..goal.scenario(depth.unknowns) };
        let defined = Problem::new(Scenario { undef_inputs: false, ..scenario }, goal.graphs())?;
        Ok(Self { goal, scenario, defined, general: None, holds: false })
    }

    pub fn defined(&self) -> &Problem<'a> {
        &self.defined
    }

    /// Asks for a counterexample within the bound.
    pub fn decide(&mut self, prover: &mut Prover, effort: Effort) -> Result<(), Objection<'_, 'a>> {
        assert!(prover.knows(self.scenario.unknowns));
        let defined = Scenario { undef_inputs: false, ..self.scenario };
        let open = match prover.counterexample(&self.defined, effort) {
            Answer::Never => None,
            Answer::Found(model, technique) => return Err(Objection::Model(defined, &self.defined, model, technique)),
            // A brief look at undef arguments may refute the pair while the proof for defined ones is still open.
            Answer::Unknown(cause) if effort == Effort::Brief && !prover.terms.is_true(self.defined.doubt()) => {
                Some(cause)
            }
            Answer::Unknown(cause) => return Err(Objection::Undecided(cause)),
        };
        if self.scenario.undef_inputs && self.goal.graphs()[0].may_have_undef_input() {
            let general = match &mut self.general {
                Some(general) => general,
                none => none.insert(Problem::new(self.scenario, self.goal.graphs()).map_err(Objection::Obstacle)?),
            };
            match prover.counterexample(general, effort) {
                Answer::Never => {}
                Answer::Found(model, technique) => {
                    return Err(Objection::Model(self.scenario, general, model, technique));
                }
                Answer::Unknown(cause) => return Err(Objection::Undecided(open.unwrap_or(cause))),
            }
        }
        self.holds = open.is_none();
        open.map_or(Ok(()), |cause| Err(Objection::Undecided(cause)))
    }

    /// The lemma, if the obligations were shown to hold and the bound leaves out no execution that counts.
    pub fn conclude(&self, prover: &mut Prover) -> Option<Lemma<'g>> {
        assert!(prover.knows(self.scenario.unknowns));
        let (terms, technique) = (self.scenario.terms(), prover.technique());
        let mut always_ends = |problem: &Problem| {
            let [before, after] = &problem.runs;
            let goes_on = terms.and_not(terms.or(before.overruns(terms), after.overruns(terms)), before.ub(terms));
            matches!(prover.satisfy(goes_on, Effort::Brief), Answer::Never)
        };
        (self.holds && always_ends(&self.defined) && self.general.iter().all(always_ends)).then_some(())?;
        let can_run = terms.and(self.defined.can_run(), self.defined.lazy_axioms().all(terms));
        let is_vacuous = matches!(prover.unavoidable(can_run, Effort::Brief), Answer::Never);
        Some(self.goal.lemma(Method::Query(technique), is_vacuous, self.defined.reads_outside()))
    }
}
