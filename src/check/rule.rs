//! Checks a rewrite rule at each of its sizes, and that it applies to something.

use super::{Conclusion, Failure, Holds, Outcome, SizesCovered, Task, upstream};
use crate::decide::{Answer, Budget, Effort, Shortcut};
use crate::encode::{Label, Problem, Scenario, Unknowns};
use crate::graph::pair::{Instance, Rule};
use crate::graph::{Exit, Flow, Graph, Op, Type};
use crate::kernel::{Lemma, Proof};
use crate::ops::Library;
use crate::source::Span;
use crate::term::{TermId, Terms};
use crate::verdict::Cause;
use derive_more::Display;

/// The sizes are taken in turn for this share of the time. Those that are then left divide the rest, so that a hard
/// proof at one size cannot hide an easy refutation at a greater.
const SHARE_IN_TURN: f32 = 0.8;
/// What is proved must be handed over before the worker is killed.
const SHARE_IN_ALL: f32 = 0.95;
/// How many of the latest proofs are tried for one that carries over to the next sizes.
const MAX_BASES: usize = 16;
/// For how many trips loops are followed in search of a run without UB.
const BOUNDS: [u32; 4] = [2, 16, 128, 1024];

/// Why a rule says nothing at some sizes. The later explains more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display)]
enum Inapplicable {
    #[display("nothing satisfies the precondition")]
    Unsatisfiable,
    #[display("before has undefined behaviour on every input")]
    AlwaysUb,
    #[display("before gives nothing but poison on every input")]
    AlwaysPoison,
}

/// What is asked of a run, besides that it has no UB.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Demand {
    Nothing,
    /// It has an effect, or some lane of its result is not poison.
    Content,
}

pub fn check(rule: &Rule, task: Task, budget: Budget) -> Conclusion {
    let count = rule.instances.len();
    let [in_turn, in_all] = [SHARE_IN_TURN, SHARE_IN_ALL].map(|it| if count > 1 { budget.part(it) } else { budget });
    let mut sizes = SizesCovered { proved: Vec::new(), inapplicable: Vec::new(), at: None };
    let (mut lemmas, mut bases) = (Vec::<Lemma>::new(), Vec::<usize>::new());
    let (mut weakest, mut why_empty) = (None::<Outcome<Proof>>, Inapplicable::Unsatisfiable);
    for (at, (instance, pair)) in rule.instances.iter().zip(&rule.graphs).enumerate() {
        let mut latest = bases.iter().rev().take(MAX_BASES).filter(|_| task.takes(Shortcut::Columns));
        if let Some(lemma) = latest.find_map(|&base| lemmas[base].widened(pair)) {
            sizes.proved.push(instance.sizes.clone());
            lemmas.push(lemma);
            continue;
        }
        let share = in_all.part(1.0 / (count - at) as f32);
        let own = if share.deadline.time_left() < in_turn.deadline.time_left() { in_turn } else { share };
        let outcome = match check_instance(instance, pair, task, own) {
            Err(why) => {
                why_empty = why_empty.max(why);
                sizes.inapplicable.push(instance.sizes.clone());
                continue;
            }
            Ok(Ok(Holds::Proved(lemma))) => {
                sizes.proved.push(instance.sizes.clone());
                bases.push(lemmas.len());
                lemmas.push(lemma);
                continue;
            }
            Ok(Ok(Holds::Bounded(bounded))) => Ok(Holds::Bounded(bounded)),
            Ok(Err(failure)) => Err(if count > 1 { failure.without_suggestion() } else { failure }),
        };
        if weakest.as_ref().is_none_or(|old| weakness(old) < weakness(&outcome)) {
            (weakest, sizes.at) = (Some(outcome), Some(instance.sizes.clone()));
        }
        if matches!(weakest, Some(Err(Failure::Refuted(_)))) {
            break;
        }
    }
    let outcome = match weakest {
        Some(outcome) => outcome,
        None if lemmas.is_empty() => {
            return Err(Failure::unknown(format!("{why_empty}, so the rule says nothing"))).into();
        }
        None => Proof::of_sizes(lemmas).map(Holds::Proved).map_err(|gap| Failure::Unknown(Cause::Gap(gap))),
    };
    Conclusion { sizes: (!rule.instances[0].sizes.0.is_empty()).then_some(sizes), ..outcome.into() }
}

fn weakness(outcome: &Outcome<Proof>) -> u8 {
    match outcome {
        Ok(_) => 0,
        Err(Failure::Unknown(_)) => 1,
        Err(Failure::Unsupported(_)) => 2,
        Err(Failure::Refuted(_)) => 3,
    }
}

fn check_instance<'g>(
    instance: &Instance,
    pair: &'g [Graph; 2],
    task: Task,
    budget: Budget,
) -> Result<Outcome<Lemma<'g>>, Inapplicable> {
    let checked =
        if budget.is_spent() { Err(Failure::Unknown(Cause::Time)) } else { upstream::check(pair, task, budget) };
    let holds = match checked {
        Ok(Holds::Proved(lemma)) => Holds::Proved(lemma.or_identical()),
        Ok(bounded) => bounded,
        failure => return Ok(failure),
    };
    let is_vacuous = matches!(&holds, Holds::Proved(lemma) if lemma.is_vacuous());
    match if is_vacuous { Ok(false) } else { can_run(&pair[0], Demand::Nothing, task, budget) } {
        // Anything refines poison, so such a rule is most likely mistyped, unless it spells the poison out.
        Ok(true)
            if !pair.iter().any(returns_literal_poison)
                && can_run(&pair[0], Demand::Content, task, budget) == Ok(false) =>
        {
            Err(Inapplicable::AlwaysPoison)
        }
        Ok(true) => Ok(Ok(holds)),
        Ok(false) => match can_run(&first_nodes(&pair[0], instance.precondition), Demand::Nothing, task, budget) {
            Ok(false) => Err(Inapplicable::Unsatisfiable),
            _ => Err(Inapplicable::AlwaysUb),
        },
        Err(cause) => Ok(Err(Failure::unknown(format!("it is not known whether the rule ever applies: {cause}")))),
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
fn can_run(graph: &Graph, demand: Demand, task: Task, budget: Budget) -> Result<bool, Cause> {
    let entry = &graph.blocks[Graph::ENTRY];
    if demand == Demand::Nothing
        && matches!(entry.exit, Exit::Return(_))
        && !graph.nodes.indices().any(|node| graph.matters(node, Library::get()))
    {
        return Ok(true);
    }
    let (terms, graphs) = (Terms::default(), [graph.clone(), graph.clone()]);
    let unknowns = Unknowns::new(&terms);
    let mut prover = task.prover(&unknowns, budget);
    for bound in BOUNDS {
        let first = task.goal(&graphs).without_undef_bits().scenario(&unknowns);
        let scenario = Scenario { poison_inputs: false, undef_inputs: false, unroll: [bound, 0], ..first };
        let problem = Problem::new(scenario, &graphs)?;
        let (facts, goes_on) = (problem.lazy_axioms().facts, terms.not(problem.runs[0].ub(&terms)));
        let is_wanted = match demand {
            Demand::Nothing => facts,
            Demand::Content => terms.and_not(facts, is_only_poison(&terms, &problem)),
        };
        match prover.unavoidable(terms.and(problem.can_run(), is_wanted), Effort::Full) {
            Answer::Found(..) => return Ok(true),
            Answer::Unknown(cause) => return Err(cause),
            Answer::Never if Flow::of(graph).loops.is_empty() => return Ok(false),
            Answer::Never if matches!(prover.unavoidable(goes_on, Effort::Brief), Answer::Never) => return Ok(false),
            Answer::Never => {}
        }
    }
    Err(Cause::Other(format!("no run of before ends within {} trips of each loop", BOUNDS[BOUNDS.len() - 1])))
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

fn returns_literal_poison(graph: &Graph) -> bool {
    matches!(graph.blocks[Graph::ENTRY].exit, Exit::Return(result) if matches!(graph.nodes[result].op, Op::Poison))
}
