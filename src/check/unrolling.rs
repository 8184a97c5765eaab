//! Checks a pair as one problem, with its loops unrolled ever further.

use super::beyond::Milestone;
use super::{Bounded, Evidence, Failure, Holds, Outcome, Refutation, Task};
use crate::decide::{Answer, Budget, Effort, Prover, Shortcut};
use crate::encode::{Problem, Scenario, Unknowns};
use crate::graph::{Flow, Graph};
use crate::kernel::{self, Goal, Lemma, Objection, Unrolling};
use crate::search;
use crate::stats::Step;
use crate::term::{Model, Terms};
use crate::verdict::{Cause, Method, Technique};
use crate::witness::{self, Detail, Subject, Witness};
use tracing::debug;

/// Loops are followed for this many trips, and then for twice as many while that stays cheap.
pub const FIRST_BOUND: u32 = 2;
const DEFAULT_BOUND: u32 = 8;
/// How far to go if no execution ends within less.
const LAST_BOUND: u32 = 256;
/// The budgets for deepening: the size of the last encoding in terms, all further queries, and the share of the time
/// left, so that the time limit does not cost the verdict in hand.
const MAX_TERMS_TO_DEEPEN: usize = 30_000;
const DEEPENING_QUERIES: u32 = 16;
const DEEPENING_SHARE: f32 = 0.25;
const EARLY_COVERAGE_SHARE: f32 = 0.6;

/// Each is tried only if those before it end in `unknown`.
#[derive(Clone, Copy, Debug)]
pub enum Way {
    Deepening,
    /// If the first bound takes too long, one trip may still fit.
    SingleTrip,
    /// Calls with limited effects are encoded as functions, and not as events.
    CloserLook,
}

pub struct Unroller<'a, 'g> {
    prover: Prover<'a>,
    checker: Checker<'a, 'g>,
    outcome: Outcome<Lemma<'g>>,
}

pub(super) struct Checker<'a, 'g> {
    goal: &'a Goal<'g>,
    task: Task<'a>,
    pub scenario: Scenario<'a>,
    /// Of the whole check. An attempt may have less.
    budget: Budget,
    has_sampled: bool,
    /// The last bound had a mismatch that could not be confirmed.
    pub has_doubted: bool,
    /// As of the last bounded outcome: the places in loops that only longer runs reach, or why one is not reached.
    coverage: Option<Result<Vec<Milestone>, Failure>>,
}

/// A proof from following all loops to their ends, if they have fixed lengths and that is quick.
pub fn prove_fixed_loops<'g>(goal: &Goal<'g>, task: Task, budget: Budget) -> Option<Lemma<'g>> {
    let terms = Terms::default();
    let unknowns = Unknowns::new(&terms);
    let scenario = Scenario { unroll: [FIRST_BOUND; 2], ..goal.scenario(&unknowns) };
    // Undef makes a long run far more costly to encode, and has no bearing on its length.
    let ends = |problem: &Problem| problem.runs.iter().all(|run| run.overruns.is_empty());
    let plain = Scenario { undef_inputs: false, undef_bits: false, ..scenario };
    (!scenario.undef_bits || ends(&Problem::new(plain, goal.graphs()).ok()?)).then_some(())?;
    let mut unrolling = Unrolling::new(goal, scenario).ok().filter(|it| ends(it.defined()))?;
    let mut prover = task.prover(&unknowns, budget);
    [Effort::NoSolver, Effort::Brief].into_iter().find(|&effort| unrolling.decide(&mut prover, effort).is_ok())?;
    unrolling.conclude(&mut prover)
}

impl<'a, 'g> Unroller<'a, 'g> {
    pub fn new(goal: &'a Goal<'g>, task: Task<'a>, unknowns: &'a Unknowns<'a>, budget: Budget) -> Self {
        let checker = Checker::new(goal, task, unknowns, budget);
        Self { prover: task.prover(unknowns, budget), checker, outcome: Err(Failure::Unknown(Cause::Effort)) }
    }

    pub fn holds(&self) -> bool {
        match self.outcome {
            Ok(Holds::Proved(_)) => true,
            Ok(Holds::Bounded(_)) => matches!(self.checker.coverage, Some(Ok(_))),
            Err(_) => false,
        }
    }

    pub fn attempt(&mut self, way: Way, budget: Budget) {
        let checker = &mut self.checker;
        let may_deepen = checker.task.settings.unroll.is_none();
        let may_shorten = may_deepen && checker.graphs().iter().any(|graph| !Flow::of(graph).loops.is_empty());
        let first = first_scenario(checker.goal, checker.task, checker.scenario.unknowns);
        let (scenario, may_deepen, budget) = match way {
            _ if !matches!(self.outcome, Err(Failure::Unknown(_))) => return,
            // Time is only kept back if there is a single trip to spend it on.
            Way::Deepening => (first, may_deepen, if may_shorten { budget } else { checker.budget }),
            Way::SingleTrip if may_shorten && !checker.has_doubted && checker.scenario.unroll == first.unroll => {
                (Scenario { unroll: [1; 2], forced_trips: 0, ..first }, false, budget)
            }
            Way::CloserLook if checker.graphs()[0].has_limited_calls() => {
                (Scenario { looks_closer: true, ..first }, may_deepen, budget)
            }
            Way::SingleTrip | Way::CloserLook => return,
        };
        checker.scenario = scenario;
        let outcome = self.prover.within(budget, |prover| checker.deepen(prover, may_deepen));
        if matches!(way, Way::Deepening) || !matches!(outcome, Err(Failure::Unknown(_))) {
            self.outcome = outcome;
        }
    }

    pub fn finish(mut self) -> Outcome<Lemma<'g>> {
        if let Ok(Holds::Bounded(bounded)) = &mut self.outcome {
            let longer_runs = self.checker.coverage.take().expect("a bounded outcome has it")?;
            bounded.remarks.extend(self.checker.describe(&longer_runs));
        }
        self.outcome
    }
}

fn first_scenario<'a>(goal: &Goal, task: Task, unknowns: &'a Unknowns<'a>) -> Scenario<'a> {
    match task.settings.unroll {
        Some(unroll) => Scenario { unroll, forced_trips: 0, ..goal.scenario(unknowns) },
        None => Scenario { unroll: [FIRST_BOUND; 2], ..goal.scenario(unknowns) },
    }
}

impl<'a, 'g> Checker<'a, 'g> {
    pub fn new(goal: &'a Goal<'g>, task: Task<'a>, unknowns: &'a Unknowns<'a>, budget: Budget) -> Self {
        let scenario = first_scenario(goal, task, unknowns);
        // An attempt with undef bits only extends one without, which has made the longer runs and the samples.
        let coverage = scenario.undef_bits.then_some(Ok(Vec::new()));
        let has_sampled = scenario.undef_bits || !task.takes(Shortcut::Sampling);
        Self { goal, task, scenario, budget, has_sampled, has_doubted: false, coverage }
    }

    pub fn graphs(&self) -> &'a [Graph; 2] {
        self.goal.graphs()
    }

    fn bound(&self) -> u32 {
        self.scenario.unroll[0].min(self.scenario.unroll[1])
    }

    /// Doubles the bound, with full effort until there is a bounded outcome and with little from then on.
    fn deepen(&mut self, prover: &mut Prover, may_deepen: bool) -> Outcome<Lemma<'g>> {
        let (mut outcome, mut is_open) = self.at_bound(prover, Effort::Full);
        while may_deepen && is_open && outcome.is_err() {
            self.scenario.unroll = [2 * self.bound(); 2];
            (outcome, is_open) = self.at_bound(prover, Effort::Full);
        }
        prover.within(prover.budget().part(DEEPENING_SHARE).with_queries(DEEPENING_QUERIES), |prover| {
            while may_deepen && is_open {
                self.scenario.unroll = [2 * self.bound(); 2];
                match self.at_bound(prover, Effort::Brief) {
                    // A mismatch that cannot be confirmed is not hidden behind a smaller bound.
                    (Err(Failure::Unknown(_)), _) if !self.has_doubted => break,
                    deeper => (outcome, is_open) = deeper,
                }
            }
            outcome
        })
    }

    /// The outcome at the present bound, and whether a greater one is worth trying.
    fn at_bound(&mut self, prover: &mut Prover, most: Effort) -> (Outcome<Lemma<'g>>, bool) {
        let (terms, bound) = (self.scenario.terms(), self.bound());
        let size = terms.len();
        debug!(bound, "unrolling");
        self.has_doubted = false;
        let (outcome, limit) = match self.compare(prover, most) {
            Ok(Some(holds @ Holds::Bounded(_))) => (Ok(holds), DEFAULT_BOUND),
            Ok(Some(proved)) => (Ok(proved), 0),
            Ok(None) => {
                (Err(Failure::unknown(format!("no execution ends within {bound} trips of each loop"))), LAST_BOUND)
            }
            Err(failure) => (Err(failure), 0),
        };
        (outcome, bound < limit && terms.len() - size <= MAX_TERMS_TO_DEEPEN)
    }

    /// None if the bound leaves out every execution.
    fn compare(&mut self, prover: &mut Prover, most: Effort) -> Result<Option<Holds<Lemma<'g>>>, Failure> {
        let unrolling = self.search(prover, most)?;
        let (terms, problem, technique) = (self.scenario.terms(), unrolling.defined(), prover.technique());
        if let Some(lemma) = unrolling.conclude(prover) {
            return Ok(Some(Holds::Proved(lemma)));
        }
        let some_end =
            match prover.unavoidable(terms.and_not(problem.premise, problem.runs[1].overruns(terms)), Effort::Full) {
                Answer::Unknown(cause) => return Err(Failure::Unknown(cause)),
                answer => matches!(answer, Answer::Found(..)),
            };
        self.compare_beginnings(prover, problem, most)?;
        self.follow_after(prover, problem)?;
        if !some_end {
            return Ok(None);
        }
        self.cover(prover, problem, self.budget)?;
        let (method, assumptions) = (Method::Query(technique), self.goal.assumptions(problem.reads_outside()));
        Ok(Some(Holds::Bounded(Bounded { bound: Some(self.bound()), remarks: Vec::new(), method, assumptions })))
    }

    /// An error is a refutation. A loop that is not reached may still be within a greater bound.
    fn cover(&mut self, prover: &mut Prover, problem: &Problem, budget: Budget) -> Result<(), Failure> {
        if let Some(Ok(mut milestones)) = self.coverage.take() {
            self.drop_reached(prover, problem, &mut milestones);
            self.coverage = Some(Ok(milestones));
            return Ok(());
        }
        // There is no verdict without this, so the budgets for deepening do not apply.
        match prover.within(budget, |prover| self.reach_loops(prover, problem)) {
            Err(refuted @ Failure::Refuted(_)) => return Err(refuted),
            coverage => self.coverage = Some(coverage),
        }
        Ok(())
    }

    pub fn with_defined_inputs(&self) -> Scenario<'a> {
        Scenario { undef_inputs: false, ..self.scenario }
    }

    /// The unrolling, if it has no counterexample.
    fn search(&mut self, prover: &mut Prover, most: Effort) -> Result<Unrolling<'a, 'g>, Failure> {
        let (mut unrolling, mut cause) = (Unrolling::new(self.goal, self.scenario)?, Cause::Effort);
        self.sample_loops(prover, unrolling.defined())?;
        for effort in Effort::RISING.into_iter().filter(|&effort| effort <= most) {
            // The longer runs have no branches left, so they often refute sooner than the solver proves the bound.
            if effort == Effort::Brief && self.coverage.is_none() && !unrolling.defined().runs[1].overruns.is_empty() {
                let budget = Budget::until(prover.budget().deadline).part(EARLY_COVERAGE_SHARE);
                self.cover(prover, unrolling.defined(), budget)?;
            }
            cause = match unrolling.decide(prover, effort) {
                Ok(()) => return Ok(unrolling),
                Err(Objection::Obstacle(obstacle)) => return Err(obstacle.into()),
                Err(Objection::Model(scenario, problem, model, technique)) => {
                    return Err(self.refutation(prover, scenario, problem, &model, technique));
                }
                Err(Objection::Undecided(cause)) => cause,
            };
            if matches!(cause, Cause::Doubt(_)) && prover.terms.is_true(unrolling.defined().doubt()) {
                return Err(Failure::Unknown(cause));
            }
        }
        Err(self.give_up(cause))
    }

    /// Once, if there are loops: looks for a counterexample by running them.
    fn sample_loops(&mut self, prover: &mut Prover, problem: &Problem) -> Result<(), Failure> {
        let (scenario, terms) = (self.with_defined_inputs(), prover.terms);
        if terms.is_true(problem.doubt())
            || problem.runs.iter().all(|run| run.overruns.is_empty())
            || std::mem::replace(&mut self.has_sampled, true)
        {
            return Ok(());
        }
        let hints = terms.any(problem.obligations.iter().map(|obligation| obligation.broken).chain([problem.premise]));
        let model = search::run_samples(scenario, self.graphs(), hints, prover.budget());
        match model.map(|model| self.refutation(prover, scenario, problem, &model, Technique::Sampling)) {
            Some(refuted @ Failure::Refuted(_)) => Err(refuted),
            _ => Ok(()),
        }
    }

    pub fn give_up(&mut self, cause: Cause) -> Failure {
        self.has_doubted = matches!(cause, Cause::Doubt(_));
        Failure::Unknown(cause)
    }

    /// Replays `model`, which `query` gave, and then explains it.
    pub fn refutation(
        &mut self,
        prover: &mut Prover,
        scenario: Scenario,
        query: &Problem,
        model: &Model,
        technique: Technique,
    ) -> Failure {
        let (subject, task) = (Subject { scenario, graphs: self.graphs() }, self.task);
        let refuted = |Witness { kind, reason, counterexample }| {
            let evidence = Evidence::Counterexample(counterexample.into(), kind, technique);
            let assumptions = kernel::stated_assumptions(subject.graphs).collect();
            Failure::Refuted(Refutation { evidence, reason, assumptions, upstream: None }.into())
        };
        let (kind, bare) = match Step::Replay.time(|| witness::replay(prover, subject, model)) {
            Ok(witness) => (witness.kind, refuted(witness)),
            Err(cause) => {
                self.has_doubted = !matches!(cause, Cause::Time | Cause::Effort);
                return Failure::Unknown(cause);
            }
        };
        if task.reporting.detail == Detail::Bare || !task.takes(Shortcut::Explanation) {
            return bare;
        }
        task.send_draft(&bare);
        let replayed = witness::Replayed { subject, query, model, kind, whole: self.scenario };
        let _timer = Step::Explanation.begin();
        let explain =
            |prover: &mut Prover| replayed.explain(prover, task.reporting.detail, &|it| task.send_draft(&refuted(it)));
        prover.within(self.budget, explain).map_or(bare, refuted)
    }
}
