//! Checks a rewrite rule at each of its sizes, and that it applies to something.

use super::{Settings, Telling, check_graphs, first_scenario, identical, stated_assumptions, unknown};
use crate::budget::Deadline;
use crate::encode::{Label, Problem, Scenario, Unknowns};
use crate::graph::{Exit, Flow, Graph, Op, Type};
use crate::ops::Library;
use crate::prove::{self, Answer, Effort, Prover, Shortcut};
use crate::read::{Instance, Rule};
use crate::report::{Coverage, Finding, Verdict};
use crate::solver::Solver;
use crate::source::Span;
use crate::term::{TermId, Terms};

/// The sizes are taken in turn for this share of the time. Those that are then left divide the rest, so that a hard
/// proof at one size cannot hide an easy refutation at a greater.
const SHARE_IN_TURN: f32 = 0.8;
/// What is proved must be handed over before the worker is killed.
const SHARE_IN_ALL: f32 = 0.95;
/// How many of the latest proofs are tried for one that carries over to the next sizes.
const MAX_BASES: usize = 16;
/// For how many trips loops are followed in search of a run without UB.
const BOUNDS: [u32; 4] = [2, 16, 128, 1024];

/// An error is why the rule says nothing at these sizes.
type Outcome = Result<Finding, &'static str>;

const UNSATISFIABLE: &str = "nothing satisfies the precondition";
const ALWAYS_UB: &str = "before has undefined behaviour on every input";
const ALWAYS_POISON: &str = "before gives nothing but poison on every input";

/// What is asked of a run, besides that it has no UB.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Demand {
    Nothing,
    /// It has an effect, or some lane of its result is not poison.
    Content,
}

pub fn check(rule: &Rule, settings: &Settings, solver: &mut Solver, deadline: Deadline, telling: Telling) -> Finding {
    let count = rule.instances.len();
    let [in_turn, in_all] =
        [SHARE_IN_TURN, SHARE_IN_ALL].map(|it| if count > 1 { deadline.part(it) } else { deadline });
    let (mut proved, mut empty, mut why_empty) = (Vec::new(), Vec::new(), UNSATISFIABLE);
    let (mut weakest, mut assumptions) = (None::<(Finding, &Instance)>, Vec::new());
    let mut bases = Vec::<&[Graph; 2]>::new();
    for (at, (instance, graphs)) in rule.instances.iter().zip(&rule.graphs).enumerate() {
        if settings.takes(Shortcut::Columns)
            && bases.iter().rev().take(MAX_BASES).any(|base| prove::carries_over(base, graphs))
        {
            proved.push(&instance.sizes.0);
            continue;
        }
        let share = in_all.time_left() / (count - at) as u32;
        let own = Deadline::after(share.max(in_turn.time_left()));
        let outcome = match share.is_zero() {
            true => Ok(Finding::out_of_time()),
            false => check_instance(instance, graphs, settings, solver, own, telling),
        };
        let finding = match outcome {
            Ok(finding) => finding,
            Err(why) => {
                why_empty = if why == UNSATISFIABLE { why_empty } else { why };
                empty.push(&instance.sizes.0);
                continue;
            }
        };
        if finding.verdict == Verdict::Proved {
            proved.push(&instance.sizes.0);
            bases.push(graphs);
        }
        assumptions
            .extend(finding.assumptions.iter().filter(|it| !assumptions.contains(*it)).cloned().collect::<Vec<_>>());
        let is_refuted = finding.verdict == Verdict::Refuted;
        // Of proofs the last is kept, since its method is the costliest; of the others the first.
        if weakest.as_ref().is_none_or(|(old, _)| weakness(old) < weakness(&finding) || weakness(old) == 0) {
            weakest = Some((finding, instance));
        }
        if is_refuted {
            break;
        }
    }
    let Some((mut finding, instance)) = weakest else {
        return Finding::because(Verdict::Unknown, &format!("{why_empty}, so the rule says nothing"));
    };
    // It was proved at one size only.
    finding.counterexample.iter_mut().for_each(|it| drop(it.suggestion.take_if(|_| count > 1)));
    if !instance.sizes.0.is_empty() {
        let at = (finding.verdict != Verdict::Proved).then_some(&instance.sizes.0);
        finding.reason = finding.reason.map(|reason| format!("{reason} at {}", instance.sizes));
        finding.sizes = Some(Coverage::new(&proved, &empty, at));
    }
    Finding { assumptions, ..finding }
}

fn weakness(finding: &Finding) -> u8 {
    match finding.verdict {
        Verdict::Proved => 0,
        Verdict::Bounded => 1,
        Verdict::Unknown => 2,
        Verdict::Unsupported => 3,
        Verdict::Refuted => 4,
    }
}

fn check_instance(
    instance: &Instance,
    graphs: &[Graph; 2],
    settings: &Settings,
    solver: &mut Solver,
    deadline: Deadline,
    telling: Telling,
) -> Outcome {
    let finding = check_graphs(graphs, settings, solver, deadline, telling);
    if !matches!(finding.verdict, Verdict::Proved | Verdict::Bounded) {
        return Ok(finding);
    }
    match if finding.vacuous { Ok(false) } else { can_run(&graphs[0], Demand::Nothing, settings, solver, deadline) } {
        // Anything refines poison, so such a rule is most likely mistyped.
        Ok(true) if can_run(&graphs[0], Demand::Content, settings, solver, deadline) == Ok(false) => Err(ALWAYS_POISON),
        Ok(true) if finding.verdict == Verdict::Proved && prove::are_identical(graphs) => {
            Ok(identical(stated_assumptions(graphs)))
        }
        Ok(true) => Ok(finding),
        Ok(false) => {
            match can_run(&first_nodes(&graphs[0], instance.precondition), Demand::Nothing, settings, solver, deadline)
            {
                Ok(false) => Err(UNSATISFIABLE),
                _ => Err(ALWAYS_UB),
            }
        }
        Err(why) => {
            Ok(Finding::because(Verdict::Unknown, &format!("it is not known whether the rule ever applies: {why}")))
        }
    }
}

/// A graph that does no more than the first `count` nodes of this one.
fn first_nodes(graph: &Graph, count: usize) -> Graph {
    let mut start = Graph { result: Type::void(), finite_loops: Vec::new(), ..graph.clone() };
    let nothing = start.add(Op::Join, Vec::new(), Type::void(), Span::default());
    start.blocks.truncate(1);
    start.blocks[Graph::ENTRY].nodes.truncate(count);
    start.blocks[Graph::ENTRY].exit = Exit::Return(nothing);
    start
}

/// Whether some inputs give a run without UB. They are not poison, since poison meets most preconditions.
fn can_run(
    graph: &Graph,
    demand: Demand,
    settings: &Settings,
    solver: &mut Solver,
    deadline: Deadline,
) -> Result<bool, String> {
    let entry = &graph.blocks[Graph::ENTRY];
    if demand == Demand::Nothing
        && matches!(entry.exit, Exit::Return(_))
        && !graph.nodes.indices().any(|node| graph.matters(node, Library::get()))
    {
        return Ok(true);
    }
    let (terms, graphs) = (Terms::default(), [graph.clone(), graph.clone()]);
    let unknowns = Unknowns::new(&terms);
    let mut prover = Prover::new(&unknowns, solver, deadline).without(settings.without);
    let why = |cause| unknown(cause).reason.unwrap_or_default();
    for bound in BOUNDS {
        let first = first_scenario(&unknowns, &graphs, settings);
        let scenario = Scenario { poison_inputs: false, undef_inputs: false, unroll: [bound, 0], ..first };
        let problem = Problem::new(scenario, &graphs).map_err(|it| super::obstacle(it).reason.unwrap_or_default())?;
        let (facts, goes_on) = (problem.fine_print().facts, terms.not(problem.runs[0].ub(&terms)));
        let is_wanted = match demand {
            Demand::Nothing => facts,
            Demand::Content => terms.and(facts, terms.not(is_only_poison(&terms, &problem))),
        };
        match prover.unavoidable(terms.and(problem.can_run(), is_wanted), Effort::Full) {
            Answer::Found(..) => return Ok(true),
            Answer::Unknown(cause) => return Err(why(cause)),
            Answer::Never if Flow::of(graph).loops.is_empty() => return Ok(false),
            Answer::Never if matches!(prover.unavoidable(goes_on, Effort::Brief), Answer::Never) => return Ok(false),
            Answer::Never => {}
        }
    }
    Err(format!("no run of before ends within {} trips of each loop", BOUNDS[BOUNDS.len() - 1]))
}

/// When `before` returns a value that is poison in every lane, and does nothing else that can be seen.
fn is_only_poison(terms: &Terms, problem: &Problem) -> TermId {
    let run = &problem.runs[0];
    let writes = run.accesses.iter().filter(|access| access.is_write).map(|access| access.when);
    let calls = run.observations.iter().filter(|seen| seen.label != Label::Return).map(|seen| seen.when);
    let Some((returns, lanes)) = run.result.as_ref().filter(|(_, lanes)| !lanes.is_empty()) else {
        return terms.bool(false);
    };
    let has_content = terms.any(lanes.iter().map(|lane| terms.not(lane.poison)).chain(writes).chain(calls));
    terms.and(*returns, terms.not(has_content))
}
