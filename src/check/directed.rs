//! Runs the directed search, and replays what it finds.

use super::unrolling::{Checker, FIRST_BOUND};
use super::{Failure, Task};
use crate::decide::Budget;
use crate::encode::{Scenario, Unknowns};
use crate::graph::{Effect, Flow, Graph};
use crate::kernel::Goal;
use crate::search::directed;
use crate::term::Terms;
use crate::verdict::Technique;

const LEAST_EFFECTS: usize = 6;

/// A small pair with no loops is decided sooner as a whole, and none with a doubt about all of it can be refuted.
pub fn is_worth_trying(graphs: &[Graph; 2]) -> bool {
    let is_hopeless =
        |graph: &Graph| !graph.doubts.is_empty() || graph.effects().any(|it| matches!(it.1, Effect::Flat(_)));
    let has_loops = || graphs.iter().any(|graph| !Flow::of(graph).loops.is_empty());
    !graphs.iter().any(is_hopeless) && (has_loops() || graphs[0].effects().count() >= LEAST_EFFECTS)
}

/// The search has `own` of the budget. The replay may take all of it, and so may a long path in a pair's own time.
pub fn refute(goal: &Goal, task: Task, budget: Budget, own: Budget, seed: u64) -> Option<Failure> {
    let terms = Terms::default();
    let unknowns = Unknowns::new(&terms);
    let mut checker = Checker::new(goal, task, &unknowns, budget);
    checker.scenario = Scenario { unroll: [FIRST_BOUND; 2], forced_trips: directed::MAX_TRIPS, ..checker.scenario };
    let scenario = Scenario { poison_inputs: false, ..checker.with_defined_inputs() };
    let rest = if task.settings.effort == super::Effort::Timed { budget } else { own };
    let lead = task.lead.borrow().as_ref().map(|it| it.block);
    directed::run(
        scenario,
        goal.graphs(),
        lead,
        seed,
        own,
        &mut task.prover(&unknowns, rest),
        |prover, problem, model| {
            let failure = prover
                .within(budget, |prover| checker.refutation(prover, scenario, problem, model, Technique::Sampling));
            if let Failure::Unknown(cause) = &failure {
                tracing::debug!("the mismatch of a path is not confirmed: {cause}");
            }
            Some(failure).filter(|it| matches!(it, Failure::Refuted(_)))
        },
    )
}
