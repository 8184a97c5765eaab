//! Takes one function, rule or symbol to its verdict. It chooses what to try and for how long; what it gets proved is
//! proved by the kernel.

mod attempts;
mod beyond;
mod cases;
mod directed;
mod lockstep;
mod outcome;
mod rule;
mod unrolling;
mod upstream;

pub use outcome::{Bounded, Conclusion, Evidence, Failure, Holds, Refutation, SizesCovered};

use crate::budget::{Deadline, watching_work};
use crate::decide::{Budget, Prover, Shortcut};
use crate::encode::Unknowns;
use crate::graph::Graph;
use crate::graph::pair::Content;
use crate::kernel::module::{self, Judgement};
use crate::kernel::{Goal, Inputs, Lead, Proof};
use crate::solver::{Engine, Monitor, Solver};
use crate::verdict::{Cause, FloatGap, Gap};
use crate::witness::Detail;
use crate::work::Mark;
use enumset::EnumSet;
use outcome::Outcome;
use std::cell::RefCell;

#[derive(Clone, Hash)]
pub struct Settings {
    pub engine: Engine,
    pub poison_inputs: bool,
    pub undef_inputs: bool,
    /// A fixed bound on the loops of each side.
    pub unroll: Option<[u32; 2]>,
    pub without: EnumSet<Shortcut>,
    pub effort: Effort,
}

/// How much a pair may cost, within its deadline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effort {
    /// What every step of a build can be given.
    Cheap,
    /// That, and this many units of [work](crate::work).
    Work(u64),
    Timed,
}

/// Enough to decide a small rewrite.
const CHEAP_WORK: u64 = 3_000;
/// For each program around a mismatch. Those are rare, so this is outside the shared budget.
const PROGRAM_WORK: u64 = 200_000;
/// Encoding a call takes time that is cubic in these, and a budget cannot cut that short.
const MAX_PROGRAM_OBJECTS: usize = 24;

/// What the caller wants besides the conclusion.
#[derive(Clone, Copy)]
pub struct Reporting<'a> {
    pub detail: Detail,
    /// Gets a refutation before the work on explaining it, which the process may not survive.
    pub on_draft: &'a dyn Fn(Conclusion),
    /// Gets the text of each simulation that the kernel accepts.
    pub on_simulation: Option<&'a dyn Fn(String)>,
}

/// What all attempts at one pair share.
#[derive(Clone, Copy)]
struct Task<'a> {
    settings: &'a Settings,
    solver: &'a RefCell<Solver>,
    reporting: Reporting<'a>,
    lead: &'a RefCell<Option<Lead>>,
}

impl Reporting<'_> {
    pub fn only(detail: Detail) -> Self {
        Self { detail, on_draft: &|_| (), on_simulation: None }
    }
}

impl<'a> Task<'a> {
    fn takes(self, shortcut: Shortcut) -> bool {
        !self.settings.without.contains(shortcut)
    }

    fn goal(self, pair: &[Graph; 2]) -> Goal<'_> {
        Goal::new(pair, Inputs { may_be_poison: self.settings.poison_inputs, may_be_undef: self.settings.undef_inputs })
    }

    fn prover(self, unknowns: &'a Unknowns<'a>, budget: Budget) -> Prover<'a> {
        Prover::new(unknowns, self.solver, budget, self.settings.without)
    }

    /// For an attempt whose refutation would not be reported as it is.
    fn without_drafts(self, detail: Detail) -> Self {
        Self { reporting: Reporting { detail, on_draft: &|_| (), ..self.reporting }, ..self }
    }

    fn send_draft(self, draft: &Failure) {
        (self.reporting.on_draft)(Err(draft.clone()).into());
    }
}

pub fn check(
    content: &Content,
    settings: &Settings,
    monitor: Option<Monitor>,
    deadline: Deadline,
    reporting: Reporting,
) -> Conclusion {
    within_budget(settings, monitor, deadline, reporting, |task, budget| conclude(content, task, budget))
}

/// Looks only for a counterexample, for the visible function `root` with the bodies of its callees in place.
pub fn refute_program(
    root: &str,
    graphs: &[Graph; 2],
    settings: &Settings,
    deadline: Deadline,
    detail: Detail,
) -> Conclusion {
    let effort = if settings.effort == Effort::Timed { Effort::Timed } else { Effort::Work(PROGRAM_WORK) };
    within_budget(&Settings { effort, ..settings.clone() }, None, deadline, Reporting::only(detail), |task, budget| {
        let objects = graphs[0].effects().filter(|it| matches!(it.1, crate::graph::Effect::Allocate(_))).count();
        if effort != Effort::Timed && objects > MAX_PROGRAM_OBJECTS {
            return Err(Failure::Unknown(Cause::Effort)).into();
        }
        Err(match attempts::refute(&task.goal(graphs), task, budget) {
            Err(Failure::Refuted(mut refutation)) => {
                refutation.reason = format!("in a call of `@{root}`, with its callees followed, {}", refutation.reason);
                Failure::Refuted(refutation).without_suggestion()
            }
            _ => Failure::Unknown(Cause::Effort),
        })
        .into()
    })
}

fn within_budget(
    settings: &Settings,
    monitor: Option<Monitor>,
    deadline: Deadline,
    reporting: Reporting,
    conclude: impl FnOnce(Task, Budget) -> Conclusion,
) -> Conclusion {
    let solver = RefCell::new(Solver::new(settings.engine.clone(), monitor));
    let lead = RefCell::default();
    let (task, start) = (Task { settings, solver: &solver, reporting, lead: &lead }, Mark::now());
    let budget = Budget::until(match settings.effort {
        Effort::Cheap => deadline.with_work(CHEAP_WORK),
        Effort::Work(units) => deadline.with_work(CHEAP_WORK.saturating_add(units)),
        Effort::Timed => deadline,
    });
    let (mut conclusion, ran_short) = watching_work(|| conclude(task, budget));
    conclusion.work = start.units_since();
    conclusion.is_starved = ran_short && matches!(conclusion.outcome, Ok(Holds::Bounded(_)) | Err(Failure::Unknown(_)));
    if let Err(Failure::Unknown(cause @ Cause::Time)) = &mut conclusion.outcome
        && ran_short
    {
        *cause = Cause::Budget;
    }
    if let Err(Failure::Unknown(Cause::Time | Cause::Budget | Cause::Effort | Cause::TooLarge | Cause::Other(_))) =
        conclusion.outcome
    {
        conclusion.suspicion = lead.into_inner().and_then(|it: Lead| it.suspicion);
    }
    let solver = solver.into_inner();
    conclusion.cross_check = solver.confirmed().map(|confirmed| (confirmed, solver.disputed()));
    // Whatever else was shown, it was shown with a solver that may be wrong.
    let Some(query) = solver.disputed() else { return conclusion };
    let dispute = Failure::unknown(format!("the solvers disagree: only the second satisfies query {query}"));
    Conclusion { cross_check: conclusion.cross_check, work: conclusion.work, ..Err(dispute).into() }
}

fn conclude(content: &Content, task: Task, budget: Budget) -> Conclusion {
    let mut conclusion: Conclusion = match content {
        Content::Unsupported(what) => Err(Failure::Unsupported(what.clone())).into(),
        Content::Identical(_) => Ok(Holds::Proved(Proof::of_same_text(content).expect("they are the same"))).into(),
        Content::Module(change) => match module::judge(change) {
            Judgement::Allowed(proof, account) => Conclusion { account, ..Ok(Holds::Proved(proof)).into() },
            Judgement::Open(account) => Err(Failure::unknown(account)).into(),
            Judgement::Broken(account) => Err(Failure::refuted(Evidence::Symbol, account)).into(),
        },
        Content::Rule(rule) => rule::check(rule, task, budget),
        Content::Function(cases) => cases::check(cases, task, budget).into(),
    };
    conclusion.outcome = mind_gaps(content, conclusion.outcome);
    conclusion
}

/// The kernel proves nothing across a gap. A breach also refutes, and any gap takes the worth out of a bound, unless it
/// is a bound itself.
fn mind_gaps(content: &Content, outcome: Outcome<Proof>) -> Outcome<Proof> {
    let gaps = content.graphs().iter().flat_map(|graph| &graph.gaps).filter(|gap| !is_about_vscale(gap));
    match (gaps.min_by_key(|gap| !matches!(gap, Gap::Breach(_))), outcome) {
        (_, refuted @ Err(Failure::Refuted(_))) => refuted,
        (Some(Gap::Breach(breach)), _) => Err(Failure::refuted(Evidence::Requirement, breach.to_string())),
        (Some(gap), Ok(Holds::Bounded(_))) => Err(Failure::Unknown(Cause::Gap(gap.clone()))),
        (_, outcome) => outcome,
    }
}

fn is_about_vscale(gap: &Gap) -> bool {
    matches!(gap, Gap::Float(FloatGap::OtherVscales(_)))
}
