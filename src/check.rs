//! Takes one pair through encoding, proving and replay, to its verdict.

mod rule;

use crate::encode::{Kind, Obstacle, Problem, Scenario, Unknowns};
use crate::graph::{Flow, Graph};
use crate::prove::{self, Aligned, Answer, Cause, Effort, Method, Prover, Shortcut};
use crate::read::Content;
use crate::report::{CrossCheck, Finding, Verdict};
use crate::solver::{Engine, Solver};
use crate::stats::Step;
use crate::term::{Model, Terms};
use crate::witness::{self, Detail, Refutation, Subject, Witness};
use enumset::EnumSet;
use std::path::PathBuf;
use std::time::Instant;

/// Loops are followed for this many trips, and then for twice as many while that stays cheap.
const FIRST_BOUND: u32 = 2;
const DEFAULT_BOUND: u32 = 8;
/// How far to go if no execution ends within less.
const LAST_BOUND: u32 = 256;
/// The budgets for deepening: the size of the last encoding in terms, and all further queries.
const MAX_TERMS_TO_DEEPEN: usize = 30_000;
const DEEPENING_QUERIES: u32 = 16;
/// Deepening gets this fraction of the time left, so that the time limit does not cost the verdict in hand.
const DEEPENING_SHARE: f32 = 0.25;
/// The budgets for trips that do not count against the bound: their number times the size of the function, and the
/// terms that one side asks for.
const FORCED_WORK: usize = 20_000;
const FORCED_TERMS: usize = 1_000_000;
/// Proving by cuts gets this fraction of the time, for a small function and for a large one, so that a bounded
/// verdict or a refutation can still follow.
const CUTTING_SHARES: [f32; 2] = [0.6, 0.85];
const FIRST_BOUND_SHARE: f32 = 0.65;
const REASSOCIATED_SHARE: f32 = 0.7;

const OUTSIDE_IS_DEFINED: &str = "memory on entry, and what callees give, is not undef";
const REASSOCIATES: &str =
    "`reassoc` lets before compute by any formula that is equal over the real numbers, with its flags on every step";

/// For an attempt whose refutation would not count.
const SILENT: Telling = Telling { detail: Detail::Bare, on_draft: &|_| () };

#[derive(Clone, Debug)]
pub struct Settings {
    pub engine: Engine,
    pub poison_inputs: bool,
    pub undef_inputs: bool,
    /// A fixed bound on the loops of each side.
    pub unroll: Option<[u32; 2]>,
    pub without: EnumSet<Shortcut>,
}

impl Settings {
    fn takes(&self, shortcut: Shortcut) -> bool {
        !self.without.contains(shortcut)
    }
}

/// What is to become of a refutation.
#[derive(Clone, Copy)]
pub struct Telling<'a> {
    pub detail: Detail,
    /// Gets it before the work on explaining it, which the process may not survive.
    pub on_draft: &'a dyn Fn(&Finding),
}

/// Queries are saved under paths that start with `transcript`.
pub fn check(
    content: &Content,
    settings: &Settings,
    transcript: Option<PathBuf>,
    deadline: Instant,
    telling: Telling,
) -> Finding {
    let mut solver = Solver::new(settings.engine.clone(), transcript);
    let finding = mind_gaps(content, check_content(content, settings, &mut solver, deadline, telling));
    let cross_check = solver.confirmed().map(|confirmed| CrossCheck { confirmed, disputed: solver.disputed() });
    // Whatever else was shown, it was shown with a solver that may be wrong.
    let dispute = solver.disputed().map(|query| {
        Finding::because(Verdict::Unknown, &format!("the solvers disagree: only the second satisfies query {query}"))
    });
    Finding { cross_check, ..dispute.unwrap_or(finding) }
}

/// What is not modelled must be the same on both sides, so a proof of all the rest is not enough.
fn mind_gaps(content: &Content, finding: Finding) -> Finding {
    match content.graphs().iter().flat_map(|graph| &graph.gaps).next() {
        Some(gap) if matches!(finding.verdict, Verdict::Proved | Verdict::Bounded) => {
            Finding::because(Verdict::Unknown, &gap.to_string())
        }
        _ => finding,
    }
}

fn check_content(
    content: &Content,
    settings: &Settings,
    solver: &mut Solver,
    deadline: Instant,
    telling: Telling,
) -> Finding {
    match content {
        Content::Unsupported(what) => Finding::because(Verdict::Unsupported, what),
        Content::Identical(assumptions) => identical(assumptions.iter().map(ToString::to_string)),
        Content::Rule(rule) => rule::check(rule, settings, solver, deadline, telling),
        Content::Function(variants)
            if settings.takes(Shortcut::Identical) && variants.iter().all(prove::are_identical) =>
        {
            identical(stated_assumptions(&variants[0]))
        }
        Content::Function(variants) => {
            let mut findings = Vec::new();
            for graphs in variants.iter() {
                match check_variant(graphs, settings, solver, deadline, telling) {
                    mut finding if finding.verdict == Verdict::Refuted => {
                        // It was proved for one variant only.
                        finding
                            .counterexample
                            .iter_mut()
                            .for_each(|it| drop(it.suggestion.take_if(|_| variants.len() > 1)));
                        return finding;
                    }
                    finding => findings.push(finding),
                }
            }
            let weakness = |finding: &Finding| {
                (finding.verdict != Verdict::Proved, finding.verdict != Verdict::Bounded, !finding.vacuous)
            };
            findings.into_iter().max_by_key(weakness).expect("there is a variant")
        }
    }
}

fn identical(assumptions: impl Iterator<Item = String>) -> Finding {
    Finding { method: Some("identical".into()), assumptions: assumptions.collect(), ..Finding::new(Verdict::Proved) }
}

fn stated_assumptions([before, after]: &[Graph; 2]) -> impl Iterator<Item = String> {
    before
        .assumptions
        .iter()
        .chain(after.assumptions.iter().filter(|text| !before.assumptions.contains(text)))
        .map(ToString::to_string)
}

fn first_scenario<'a>(unknowns: &'a Unknowns<'a>, graphs: &[Graph; 2], settings: &Settings) -> Scenario<'a> {
    let Settings { poison_inputs, undef_inputs, unroll, .. } = *settings;
    let forced_trips =
        if unroll.is_some() { 0 } else { (FORCED_WORK / (graphs[0].nodes.len() + graphs[1].nodes.len() + 1)) as u32 };
    Scenario {
        unknowns,
        poison_inputs,
        undef_inputs,
        unroll: unroll.unwrap_or([FIRST_BOUND; 2]),
        forced_trips,
        forced_work: FORCED_TERMS,
        looks_closer: false,
        fixed: None,
        traces: false,
    }
}

/// A proof by cuts, or else why there is none.
fn check_regions(
    graphs: &[Graph; 2],
    settings: &Settings,
    solver: &mut Solver,
    deadline: Instant,
) -> Result<Finding, Cause> {
    let (terms, aligned) = (Terms::default(), Aligned::new(graphs.clone()));
    let unknowns = Unknowns::new(&terms);
    let deadline = part_of(deadline, CUTTING_SHARES[usize::from(!aligned.is_small())]);
    let mut unrolled = None;
    let proof = aligned.prove(
        &mut Prover::new(&unknowns, solver, deadline).without(settings.without),
        first_scenario(&unknowns, graphs, settings),
        &mut |solver| {
            unrolled = check_unrolled(graphs, settings, solver, deadline);
            unrolled.is_some()
        },
    );
    if let Some(finding) = unrolled {
        return Ok(finding);
    }
    let proof = proof?;
    Ok(Finding {
        method: Some(if proof.has_cycles { "induction" } else { "alignment" }.into()),
        vacuous: proof.is_vacuous,
        assumptions: proof.reads_outside.then(|| OUTSIDE_IS_DEFINED.into()).into_iter().collect(),
        ..Finding::new(Verdict::Proved)
    })
}

fn check_whole(
    graphs: &[Graph; 2],
    settings: &Settings,
    solver: &mut Solver,
    deadline: Instant,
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
    };
    let mut finding = checker.deepen_in_time(unroll.is_none());
    if finding.verdict == Verdict::Unknown && graphs[0].has_limited_calls() {
        checker.scenario = Scenario { looks_closer: true, ..scenario };
        (checker.prover.queries_left, checker.prover.deadline) = (None, deadline);
        finding = Some(checker.deepen(unroll.is_none())).filter(|it| it.verdict != Verdict::Unknown).unwrap_or(finding);
    }
    finding
}

fn check_variant(
    graphs: &[Graph; 2],
    settings: &Settings,
    solver: &mut Solver,
    deadline: Instant,
    telling: Telling,
) -> Finding {
    let terms = Terms::default();
    if let Some(alike) = prove::reassociated(first_scenario(&Unknowns::new(&terms), graphs, settings), graphs) {
        let mut finding = check_graphs(&alike, settings, solver, part_of(deadline, REASSOCIATED_SHARE), SILENT);
        if matches!(finding.verdict, Verdict::Proved | Verdict::Bounded) {
            finding.assumptions.push(REASSOCIATES.into());
            return finding;
        }
    }
    check_graphs(graphs, settings, solver, deadline, telling)
}

/// When this share of the time until `deadline` has passed.
fn part_of(deadline: Instant, share: f32) -> Instant {
    let now = Instant::now();
    now + deadline.saturating_duration_since(now).mul_f32(share)
}

/// A proof from following all loops to their ends, if they have fixed lengths and that is quick.
fn check_unrolled(graphs: &[Graph; 2], settings: &Settings, solver: &mut Solver, deadline: Instant) -> Option<Finding> {
    let terms = Terms::default();
    let unknowns = Unknowns::new(&terms);
    let scenario = first_scenario(&unknowns, graphs, settings);
    let problem = Problem::new(Scenario { undef_inputs: false, ..scenario }, graphs).ok()?;
    problem.runs.iter().all(|run| run.overruns.is_empty()).then_some(())?;
    let prover = Prover::new(&unknowns, solver, deadline).without(settings.without);
    let mut checker =
        Checker { graphs, prover, scenario, telling: SILENT, deadline, has_sampled: true, has_doubted: false };
    let problem = checker.within_bound(Effort::Brief).ok()?;
    Some(checker.classify(&problem, FIRST_BOUND).0).filter(|finding| finding.verdict == Verdict::Proved)
}

fn check_graphs(
    graphs: &[Graph; 2],
    settings: &Settings,
    solver: &mut Solver,
    deadline: Instant,
    telling: Telling,
) -> Finding {
    let Settings { poison_inputs, undef_inputs, unroll, .. } = *settings;
    let by_regions = (unroll.is_none() && settings.takes(Shortcut::Cuts) && prove::is_worth_cutting(graphs))
        .then(|| check_regions(graphs, settings, solver, deadline));
    let mut finding = match by_regions {
        Some(Ok(finding)) => finding,
        Some(Err(cause)) => match check_whole(graphs, settings, solver, deadline, telling) {
            finding if finding.verdict == Verdict::Bounded => {
                Finding { reason: unknown(cause).reason.map(|why| format!("induction failed: {why}")), ..finding }
            }
            finding => finding,
        },
        None => check_whole(graphs, settings, solver, deadline, telling),
    };
    if matches!(finding.verdict, Verdict::Proved | Verdict::Bounded) {
        let ruled_out = [(poison_inputs, "no input is poison"), (undef_inputs, "no input is undef")];
        finding
            .assumptions
            .extend(ruled_out.into_iter().filter(|(allowed, _)| !allowed).map(|(_, text)| text.to_string()));
        let mut uses = graphs[0].undef_input_readings().into_iter().zip(graphs[1].undef_input_readings());
        if undef_inputs && uses.any(|(before, after)| after > before.max(1)) {
            finding.assumptions.push("an input is undef in all bits of a lane or in none".into());
        }
    }
    if finding.verdict != Verdict::Unknown {
        finding.assumptions.extend(stated_assumptions(graphs));
    }
    finding
}

struct Checker<'a> {
    graphs: &'a [Graph; 2],
    prover: Prover<'a>,
    scenario: Scenario<'a>,
    telling: Telling<'a>,
    /// Of the whole check; the prover's may be earlier.
    deadline: Instant,
    has_sampled: bool,
    /// The last bound had a mismatch that could not be confirmed.
    has_doubted: bool,
}

impl<'a> Checker<'a> {
    /// If the first bound takes too long, a single trip may still fit in the time that is kept back for it.
    fn deepen_in_time(&mut self, may_deepen: bool) -> Finding {
        let deadline = self.prover.deadline;
        if !may_deepen || self.graphs.iter().all(|graph| Flow::of(graph).loops.is_empty()) {
            return self.deepen(may_deepen);
        }
        self.prover.deadline = part_of(deadline, FIRST_BOUND_SHARE);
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
            let (finding, is_open) =
                match self.within_bound(if bounded.is_some() { Effort::Brief } else { Effort::Full }) {
                    Ok(problem) => self.classify(&problem, bound),
                    Err(finding) => (*finding, false),
                };
            let limit = if finding.verdict == Verdict::Bounded { DEFAULT_BOUND } else { LAST_BOUND };
            if !is_open || !may_deepen || bound >= limit || terms.len() - size > MAX_TERMS_TO_DEEPEN {
                // A mismatch that cannot be confirmed is not hidden behind a smaller bound.
                let is_out_of_budget = finding.verdict == Verdict::Unknown && !self.has_doubted;
                return bounded.filter(|_| is_out_of_budget).unwrap_or(finding);
            }
            if finding.verdict == Verdict::Bounded {
                if bounded.is_none() {
                    self.prover.queries_left = Some(DEEPENING_QUERIES);
                    self.prover.deadline = part_of(self.prover.deadline, DEEPENING_SHARE);
                }
                bounded = Some(finding);
            }
            self.scenario.unroll = [2 * bound; 2];
        }
    }

    /// The problem, if it has no counterexample. Inputs that are not undef come first: they need no quantifier.
    fn within_bound(&mut self, most: Effort) -> Result<Problem<'a>, Box<Finding>> {
        let defined = Scenario { undef_inputs: false, ..self.scenario };
        let first = Problem::new(defined, self.graphs).map_err(obstacle)?;
        self.sample_loops(defined, &first)?;
        let mut open = vec![(defined, Some(first))];
        open.extend(
            (self.scenario.undef_inputs && self.graphs[0].may_have_undef_input()).then_some((self.scenario, None)),
        );
        let mut cause = None;
        for effort in Effort::RISING.into_iter().filter(|&effort| effort <= most) {
            cause = None;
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
            None => Ok(open.swap_remove(0).1.expect("it was made first")),
            Some(cause) => Err(self.give_up(cause).into()),
        }
    }

    /// Once, if there are loops: looks for a counterexample by running them.
    fn sample_loops(&mut self, scenario: Scenario, problem: &Problem) -> Result<(), Box<Finding>> {
        if problem.runs.iter().all(|run| run.overruns.is_empty()) || std::mem::replace(&mut self.has_sampled, true) {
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
    fn classify(&mut self, problem: &Problem, bound: u32) -> (Finding, bool) {
        let terms = self.scenario.terms();
        let assumptions = problem.reads_outside().then(|| OUTSIDE_IS_DEFINED.into());
        let holds = |verdict| Finding {
            method: Some(method_name(self.prover.method).into()),
            assumptions: assumptions.clone().into_iter().collect(),
            ..Finding::new(verdict)
        };
        let (proved, bounded) = (holds(Verdict::Proved), holds(Verdict::Bounded));
        let [before, after] = &problem.runs;
        let goes_on = terms.and_not(terms.or(before.overruns(terms), after.overruns(terms)), before.ub(terms));
        if matches!(self.prover.satisfy(goes_on, Effort::Brief), Answer::Never) {
            let vacuous = matches!(self.prover.unavoidable(problem.can_run(), Effort::Brief), Answer::Never);
            return (Finding { vacuous, ..proved }, false);
        }
        match self.prover.unavoidable(terms.and_not(problem.premise, after.overruns(terms)), Effort::Full) {
            Answer::Found(..) => (Finding { bound: Some(bound), ..bounded }, true),
            Answer::Never => (
                Finding::because(Verdict::Unknown, &format!("no execution ends within {bound} trips of each loop")),
                true,
            ),
            Answer::Unknown(cause) => (unknown(cause), false),
        }
    }

    fn give_up(&mut self, cause: Cause) -> Finding {
        self.has_doubted = matches!(cause, Cause::Doubt(_));
        unknown(cause)
    }

    fn refutation(&mut self, scenario: Scenario, query: &Problem, model: &Model, method: Method) -> Finding {
        let (subject, Telling { detail, on_draft }) = (Subject { scenario, graphs: self.graphs }, self.telling);
        let refuted = |witness: Witness| Finding {
            method: Some(method_name(method).into()),
            kind: Some(kind_name(witness.kind).into()),
            counterexample: Some(witness.counterexample),
            ..Finding::because(Verdict::Refuted, &witness.reason)
        };
        let (kind, mut bare) = match Step::Replay.time(|| witness::replay(&mut self.prover, subject, model)) {
            Err(cause) => return self.give_up(cause),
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

fn unknown(cause: Cause) -> Finding {
    match cause {
        Cause::Time => Finding::out_of_time(),
        Cause::Effort => Finding::because(Verdict::Unknown, "the solver gave up"),
        Cause::Doubt(why) => Finding::because(Verdict::Unknown, &format!("there is a mismatch, but {why}")),
        Cause::Other(why) => Finding::because(Verdict::Unknown, &why),
    }
}

fn obstacle(obstacle: Obstacle) -> Box<Finding> {
    Box::new(match obstacle {
        Obstacle::TooLarge => Finding::because(Verdict::Unknown, "the encoding grew too large"),
        Obstacle::Unsupported(what) => Finding::because(Verdict::Unsupported, &what),
    })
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
