//! Takes one pair through encoding, proving and replay, to its verdict.

mod beyond;
mod module;
pub mod premises;
mod rule;
mod undef;
mod upstream;
mod variants;
mod whole;

use crate::budget::Deadline;
use crate::encode::{Obstacle, Scenario, Unknowns};
use crate::graph::Graph;
use crate::prove::{self, Aligned, Cause, Prover, Shortcut};
use crate::read::Content;
use crate::report::{CrossCheck, Finding, Verdict};
use crate::solver::{Engine, Monitor, Solver};
use crate::term::Terms;
use crate::verdict::{CheckAssumption, FloatAssumption, Gap, ModelAssumption};
use crate::witness::Detail;
use enumset::EnumSet;
use whole::{FIRST_BOUND, check_unrolled, check_whole};

/// The budgets for trips that do not count against the bound: their number times the size of the function, and the
/// terms that one side asks for.
const FORCED_WORK: usize = 20_000;
const FORCED_TERMS: usize = 1_000_000;
/// Proving by cuts gets this fraction of the time, for a small function and for a large one, so that a bounded
/// verdict or a refutation can still follow.
const CUTTING_SHARES: [f32; 2] = [0.6, 0.85];
const REASSOCIATED_SHARE: f32 = 0.7;

/// For an attempt whose refutation would not count.
const SILENT: Telling = Telling { detail: Detail::Bare, on_draft: &|_| () };

#[derive(Clone, Hash)]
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

pub fn check(
    content: &Content,
    settings: &Settings,
    monitor: Option<Monitor>,
    deadline: Deadline,
    telling: Telling,
) -> Finding {
    let mut solver = Solver::new(settings.engine.clone(), monitor);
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
    let gaps = content.graphs().iter().flat_map(|graph| &graph.gaps).filter(|gap| !variants::is_about_vscale(gap));
    match gaps.min_by_key(|gap| !matches!(gap, Gap::Breach(_))) {
        Some(Gap::Breach(breach)) if finding.verdict != Verdict::Refuted => {
            Finding::because(Verdict::Refuted, &breach.to_string())
        }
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
    deadline: Deadline,
    telling: Telling,
) -> Finding {
    match content {
        Content::Unsupported(what) => Finding::because(Verdict::Unsupported, what),
        Content::Identical(assumptions) => identical(assumptions.iter().map(ToString::to_string)),
        Content::Module(change) => module::check(change),
        Content::Rule(rule) => rule::check(rule, settings, solver, deadline, telling),
        Content::Function(variants) => variants::check(variants, settings, solver, deadline, telling),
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
    deadline: Deadline,
) -> Result<Finding, Cause> {
    let (terms, aligned) = (Terms::default(), Aligned::new(graphs.clone()));
    let unknowns = Unknowns::new(&terms);
    let deadline = deadline.part(CUTTING_SHARES[usize::from(!aligned.is_small())]);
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
        assumptions: proof.reads_outside.then(|| ModelAssumption::OutsideIsDefined.to_string()).into_iter().collect(),
        ..Finding::new(Verdict::Proved)
    })
}

fn check_variant(
    graphs: &[Graph; 2],
    settings: &Settings,
    solver: &mut Solver,
    deadline: Deadline,
    telling: Telling,
) -> Finding {
    let terms = Terms::default();
    if let Some(alike) = prove::reassociated(first_scenario(&Unknowns::new(&terms), graphs, settings), graphs) {
        let mut finding = check_graphs(&alike, settings, solver, deadline.part(REASSOCIATED_SHARE), SILENT);
        if matches!(finding.verdict, Verdict::Proved | Verdict::Bounded) {
            finding.assumptions.push(FloatAssumption::Reassociation.to_string());
            return finding;
        }
    }
    check_graphs(graphs, settings, solver, deadline, telling)
}

fn check_graphs(
    graphs: &[Graph; 2],
    settings: &Settings,
    solver: &mut Solver,
    deadline: Deadline,
    telling: Telling,
) -> Finding {
    let Settings { poison_inputs, undef_inputs, unroll, .. } = *settings;
    let by_regions = (unroll.is_none() && settings.takes(Shortcut::Cuts) && prove::is_worth_cutting(graphs))
        .then(|| check_regions(graphs, settings, solver, deadline));
    let mut finding = match by_regions {
        Some(Ok(finding)) => finding,
        Some(Err(cause)) => match check_whole(graphs, settings, solver, deadline, telling) {
            finding if finding.verdict == Verdict::Bounded => {
                let failure = unknown(cause).reason.map(|why| format!("induction failed: {why}"));
                let reasons: Vec<_> = failure.into_iter().chain(finding.reason).collect();
                Finding { reason: Some(reasons.join("; ")), ..finding }
            }
            finding => finding,
        },
        None => check_whole(graphs, settings, solver, deadline, telling),
    };
    if matches!(finding.verdict, Verdict::Proved | Verdict::Bounded) {
        let ruled_out =
            [(poison_inputs, CheckAssumption::NoPoisonInputs), (undef_inputs, CheckAssumption::NoUndefInputs)];
        finding
            .assumptions
            .extend(ruled_out.into_iter().filter(|(allowed, _)| !allowed).map(|(_, text)| text.to_string()));
    }
    if finding.verdict != Verdict::Unknown {
        finding.assumptions.extend(stated_assumptions(graphs));
    }
    finding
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
