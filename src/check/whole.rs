//! Checks a pair as one problem, with its loops unrolled ever further.

use super::beyond::Goal;
use super::{SILENT, Settings, Telling, first_scenario, obstacle, stated_assumptions, unknown};
use crate::budget::Deadline;
use crate::encode::{Kind, Problem, Scenario, Unknowns};
use crate::graph::{Flow, Graph};
use crate::prove::{self, Answer, Cause, Effort, Method, Prover, Shortcut};
use crate::report::{Finding, Verdict};
use crate::solver::Solver;
use crate::stats::Step;
use crate::term::{Model, Terms};
use crate::verdict::ModelAssumption;
use crate::witness::{self, Detail, Refutation, Subject, Witness};

/// Loops are followed for this many trips, and then for twice as many while that stays cheap.
pub const FIRST_BOUND: u32 = 2;
const DEFAULT_BOUND: u32 = 8;
/// How far to go if no execution ends within less.
const LAST_BOUND: u32 = 256;
/// The budgets for deepening: the size of the last encoding in terms, and all further queries.
const MAX_TERMS_TO_DEEPEN: usize = 30_000;
const DEEPENING_QUERIES: u32 = 16;
/// Deepening gets this fraction of the time left, so that the time limit does not cost the verdict in hand.
const DEEPENING_SHARE: f32 = 0.25;
const FIRST_BOUND_SHARE: f32 = 0.65;
const EARLY_COVERAGE_SHARE: f32 = 0.6;

pub fn check_whole(
    graphs: &[Graph; 2],
    settings: &Settings,
    solver: &mut Solver,
    deadline: Deadline,
    telling: Telling,
) -> Finding {
    let terms = Terms::default();
    let unknowns = Unknowns::new(&terms);
    let (scenario, unroll) = (first_scenario(&unknowns, graphs, settings), settings.unroll);
    let mut checker = Checker {
        graphs,
        prover: Prover::new(&unknowns, solver, deadline).without(settings.without),
        scenario,
        telling,
        deadline,
        has_sampled: !settings.takes(Shortcut::Simulation),
        has_doubted: false,
        coverage: None,
    };
    let mut finding = checker.deepen_in_time(unroll.is_none());
    if finding.verdict == Verdict::Unknown && graphs[0].has_limited_calls() {
        checker.scenario = Scenario { looks_closer: true, ..scenario };
        (checker.prover.queries_left, checker.prover.deadline) = (None, deadline);
        finding = Some(checker.deepen(unroll.is_none())).filter(|it| it.verdict != Verdict::Unknown).unwrap_or(finding);
    }
    if finding.verdict != Verdict::Bounded {
        return finding;
    }
    match checker.coverage.take().expect("a bounded finding has one") {
        Ok(longer_runs) => Finding { reason: checker.describe(&longer_runs), ..finding },
        Err(finding) => *finding,
    }
}

/// A proof from following all loops to their ends, if they have fixed lengths and that is quick.
pub fn check_unrolled(
    graphs: &[Graph; 2],
    settings: &Settings,
    solver: &mut Solver,
    deadline: Deadline,
) -> Option<Finding> {
    let terms = Terms::default();
    let unknowns = Unknowns::new(&terms);
    let scenario = first_scenario(&unknowns, graphs, settings);
    let problem = Problem::new(Scenario { undef_inputs: false, ..scenario }, graphs).ok()?;
    problem.runs.iter().all(|run| run.overruns.is_empty()).then_some(())?;
    let prover = Prover::new(&unknowns, solver, deadline).without(settings.without);
    let mut checker = Checker {
        graphs,
        prover,
        scenario,
        telling: SILENT,
        deadline,
        has_sampled: true,
        has_doubted: false,
        coverage: None,
    };
    let problems = checker.search(Effort::Brief).ok()?;
    Some(checker.classify(&problems, FIRST_BOUND).0).filter(|finding| finding.verdict == Verdict::Proved)
}

pub(super) struct Checker<'a> {
    pub graphs: &'a [Graph; 2],
    pub prover: Prover<'a>,
    pub scenario: Scenario<'a>,
    telling: Telling<'a>,
    /// Of the whole check; the prover's may be earlier.
    deadline: Deadline,
    has_sampled: bool,
    /// The last bound had a mismatch that could not be confirmed.
    pub has_doubted: bool,
    /// As of the last `bounded` finding: the places in loops that only longer runs reach, or why one is not reached.
    coverage: Option<Result<Vec<Goal>, Box<Finding>>>,
}

impl<'a> Checker<'a> {
    /// If the first bound takes too long, a single trip may still fit in the time that is kept back for it.
    fn deepen_in_time(&mut self, may_deepen: bool) -> Finding {
        let deadline = self.prover.deadline;
        if !may_deepen || self.graphs.iter().all(|graph| Flow::of(graph).loops.is_empty()) {
            return self.deepen(may_deepen);
        }
        self.prover.deadline = deadline.part(FIRST_BOUND_SHARE);
        let finding = self.deepen(true);
        if finding.verdict != Verdict::Unknown || self.has_doubted || self.scenario.unroll != [FIRST_BOUND; 2] {
            return finding;
        }
        self.scenario = Scenario { unroll: [1; 2], forced_trips: 0, ..self.scenario };
        self.prover.deadline = deadline;
        Some(self.deepen(false)).filter(|single| single.verdict != Verdict::Unknown).unwrap_or(finding)
    }

    fn deepen(&mut self, may_deepen: bool) -> Finding {
        let mut bounded: Option<Finding> = None;
        loop {
            let (terms, bound) = (self.scenario.terms(), self.scenario.unroll[0].min(self.scenario.unroll[1]));
            let size = terms.len();
            self.has_doubted = false;
            let effort = if bounded.is_some() { Effort::Brief } else { Effort::Full };
            let (finding, is_open) = self.at_bound(bound, effort).unwrap_or_else(|finding| (*finding, false));
            let limit = if finding.verdict == Verdict::Bounded { DEFAULT_BOUND } else { LAST_BOUND };
            if !is_open || !may_deepen || bound >= limit || terms.len() - size > MAX_TERMS_TO_DEEPEN {
                // A mismatch that cannot be confirmed is not hidden behind a smaller bound.
                let is_out_of_budget = finding.verdict == Verdict::Unknown && !self.has_doubted;
                return bounded.filter(|_| is_out_of_budget).unwrap_or(finding);
            }
            if finding.verdict == Verdict::Bounded {
                if bounded.is_none() {
                    self.prover.queries_left = Some(DEEPENING_QUERIES);
                    self.prover.deadline = self.prover.deadline.part(DEEPENING_SHARE);
                }
                bounded = Some(finding);
            }
            self.scenario.unroll = [2 * bound; 2];
        }
    }

    /// The finding at this bound, and whether a greater one could say more.
    fn at_bound(&mut self, bound: u32, most: Effort) -> Result<(Finding, bool), Box<Finding>> {
        let problems = self.search(most)?;
        let (finding, is_open) = self.classify(&problems, bound);
        if is_open {
            self.compare_beginnings(&problems[0], most)?;
            self.follow_after(&problems[0])?;
        }
        if finding.verdict == Verdict::Bounded {
            self.cover(&problems[0], self.deadline)?;
        }
        Ok((finding, is_open))
    }

    /// An error is a refutation. A loop that is not reached may still be within a greater bound.
    fn cover(&mut self, problem: &Problem, deadline: Deadline) -> Result<(), Box<Finding>> {
        // An attempt with undef bits only extends one without, which has made the longer runs.
        if self.graphs.iter().any(|graph| !graph.undef_sources.is_empty()) {
            self.coverage = Some(Ok(Vec::new()));
        }
        if let Some(Ok(mut goals)) = self.coverage.take() {
            self.drop_reached(problem, &mut goals);
            self.coverage = Some(Ok(goals));
            return Ok(());
        }
        // There is no verdict without this, so the budgets for deepening do not apply.
        let budgets = (self.prover.queries_left.take(), std::mem::replace(&mut self.prover.deadline, deadline));
        let coverage = self.reach_loops(problem);
        (self.prover.queries_left, self.prover.deadline) = budgets;
        match coverage {
            Err(finding) if finding.verdict == Verdict::Refuted => return Err(finding),
            coverage => self.coverage = Some(coverage),
        }
        Ok(())
    }

    pub fn with_defined_inputs(&self) -> Scenario<'a> {
        Scenario { undef_inputs: false, ..self.scenario }
    }

    /// The problems, if they have no counterexample. Inputs that are not undef come first: they need no quantifier.
    fn search(&mut self, most: Effort) -> Result<Vec<Problem<'a>>, Box<Finding>> {
        let defined = self.with_defined_inputs();
        let first = Problem::new(defined, self.graphs).map_err(obstacle)?;
        self.sample_loops(defined, &first)?;
        let mut open = vec![(defined, Some(first))];
        open.extend(
            (self.scenario.undef_inputs && self.graphs[0].may_have_undef_input()).then_some((self.scenario, None)),
        );
        let mut cause = None;
        for effort in Effort::RISING.into_iter().filter(|&effort| effort <= most) {
            cause = None;
            // The longer runs have no branches left, so they often refute sooner than the solver proves the bound.
            if let (Effort::Brief, None, Some(first)) = (effort, &self.coverage, &open[0].1)
                && !first.runs[1].overruns.is_empty()
            {
                self.cover(first, self.prover.deadline.part(EARLY_COVERAGE_SHARE))?;
            }
            for (scenario, problem) in &mut open {
                let problem = match problem {
                    Some(problem) => problem,
                    None => problem.insert(Problem::new(*scenario, self.graphs).map_err(obstacle)?),
                };
                match self.prover.counterexample(problem, effort) {
                    Answer::Never => {}
                    Answer::Found(model, method) => {
                        return Err(self.refutation(*scenario, problem, &model, method).into());
                    }
                    Answer::Unknown(why @ Cause::Doubt(_)) if scenario.terms().is_true(problem.doubt()) => {
                        return Err(unknown(why).into());
                    }
                    Answer::Unknown(why) => cause = cause.or(Some(why)),
                }
                if cause.is_some() && effort != Effort::Brief {
                    break;
                }
            }
            if cause.is_none() {
                break;
            }
        }
        match cause {
            None => Ok(open.into_iter().filter_map(|(_, problem)| problem).collect()),
            Some(cause) => Err(self.give_up(cause).into()),
        }
    }

    /// Once, if there are loops: looks for a counterexample by running them.
    fn sample_loops(&mut self, scenario: Scenario, problem: &Problem) -> Result<(), Box<Finding>> {
        let cannot_refute = scenario.terms().is_true(problem.doubt());
        if cannot_refute
            || problem.runs.iter().all(|run| run.overruns.is_empty())
            || std::mem::replace(&mut self.has_sampled, true)
        {
            return Ok(());
        }
        let hints = scenario
            .terms()
            .any(problem.obligations.iter().map(|obligation| obligation.broken).chain([problem.premise]));
        match prove::run_samples(scenario, self.graphs, hints)
            .map(|model| self.refutation(scenario, problem, &model, Method::Simulation))
        {
            Some(finding) if finding.verdict == Verdict::Refuted => Err(finding.into()),
            _ => Ok(()),
        }
    }

    /// What the absence of a counterexample amounts to, and whether a greater bound could say more.
    fn classify(&mut self, problems: &[Problem], bound: u32) -> (Finding, bool) {
        let (terms, problem) = (self.scenario.terms(), &problems[0]);
        let assumptions = problem.reads_outside().then(|| ModelAssumption::OutsideIsDefined.to_string());
        let holds = |verdict| Finding {
            method: Some(method_name(self.prover.method).into()),
            assumptions: assumptions.clone().into_iter().collect(),
            ..Finding::new(verdict)
        };
        let (proved, bounded) = (holds(Verdict::Proved), holds(Verdict::Bounded));
        if problems.iter().all(|problem| self.always_ends(problem)) {
            return (Finding { vacuous: self.is_vacuous(problem), ..proved }, false);
        }
        let after = &problem.runs[1];
        match self.prover.unavoidable(terms.and_not(problem.premise, after.overruns(terms)), Effort::Full) {
            Answer::Found(..) => (Finding { bound: Some(bound), ..bounded }, true),
            Answer::Never => (
                Finding::because(Verdict::Unknown, &format!("no execution ends within {bound} trips of each loop")),
                true,
            ),
            Answer::Unknown(cause) => (unknown(cause), false),
        }
    }

    /// Whether the bound leaves out no execution that counts.
    fn always_ends(&mut self, problem: &Problem) -> bool {
        let (terms, [before, after]) = (self.scenario.terms(), &problem.runs);
        let is_defined = terms.not(before.ub(terms));
        let goes_on = terms.and(is_defined, terms.or(before.overruns(terms), after.overruns(terms)));
        matches!(self.prover.satisfy(goes_on, Effort::Brief), Answer::Never)
    }

    /// Whether `before` has UB, or breaks one of its claims, on every input.
    fn is_vacuous(&mut self, problem: &Problem) -> bool {
        let terms = self.scenario.terms();
        let can_run = terms.and(problem.can_run(), problem.fine_print().all(terms));
        matches!(self.prover.unavoidable(can_run, Effort::Brief), Answer::Never)
    }

    pub fn give_up(&mut self, cause: Cause) -> Finding {
        self.has_doubted = matches!(cause, Cause::Doubt(_));
        unknown(cause)
    }

    pub fn refutation(&mut self, scenario: Scenario, query: &Problem, model: &Model, method: Method) -> Finding {
        let (subject, Telling { detail, on_draft }) = (Subject { scenario, graphs: self.graphs }, self.telling);
        let refuted = |witness: Witness| Finding {
            method: Some(method_name(method).into()),
            kind: Some(kind_name(witness.kind).into()),
            counterexample: Some(witness.counterexample),
            ..Finding::because(Verdict::Refuted, &witness.reason)
        };
        let (kind, mut bare) = match Step::Replay.time(|| witness::replay(&mut self.prover, subject, model)) {
            Err(cause) => {
                self.has_doubted = !matches!(cause, Cause::Time | Cause::Effort);
                return unknown(cause);
            }
            Ok(witness) if detail == Detail::Bare || !self.prover.takes(Shortcut::Explanation) => {
                return refuted(witness);
            }
            Ok(witness) => (witness.kind, refuted(witness)),
        };
        let send = |draft: &mut Finding| {
            draft.assumptions.extend(stated_assumptions(subject.graphs));
            on_draft(draft);
            draft.assumptions.clear();
        };
        send(&mut bare);
        self.prover.deadline = self.deadline;
        let refutation = Refutation { subject, query, model, kind, whole: self.scenario };
        let _timer = Step::Explanation.begin();
        refutation.explain(&mut self.prover, detail, &|draft| send(&mut refuted(draft))).map_or(bare, refuted)
    }
}

fn method_name(method: Method) -> &'static str {
    match method {
        Method::Rewriting => "rewriting",
        Method::Simulation => "simulation",
        Method::Enumeration => "enumeration",
        Method::Abstraction => "abstraction",
        Method::Solver => "solver",
    }
}

fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Ub => "ub",
        Kind::Events => "events",
        Kind::Memory => "memory",
        Kind::Poison => "poison",
        Kind::Value => "value",
        Kind::Undef => "undef",
    }
}
