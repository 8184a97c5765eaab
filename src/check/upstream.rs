//! Tells whether one known defect of the compiler alone explains a refutation.

use super::{Failure, Holds, Outcome, Task, attempts, lockstep};
use crate::decide::Budget;
use crate::graph::{Effect, Graph};
use crate::kernel::{self, Lemma};
use crate::verdict::{Cause, Defect};
use crate::witness::Detail;

const ATTRIBUTION_WORK: u64 = 5_000_000;

/// The outcome for one pair. A refutation has `upstream` if the pair is proved under the reading that excuses a defect.
pub fn check<'g>(pair: &'g [Graph; 2], task: Task, budget: Budget) -> Outcome<Lemma<'g>> {
    let goal = task.goal(pair);
    if let Some(lemma) = lockstep::prove(&goal, task, budget) {
        return Ok(Holds::Proved(lemma));
    }
    let Some(defect) = suspected_defect(pair) else { return attempts::check(&goal, task, budget) };
    let is_excused = copies(&pair[1]) < copies(&pair[0]) && lockstep::holds_but_for(&goal, defect, task, budget);
    // Explaining a refutation may take all the time, and whether a build fails matters more. So that comes last.
    let silent = task.without_drafts(Detail::Bare);
    let mut bare = match attempts::check(&goal, silent, budget) {
        Err(Failure::Refuted(bare)) => bare,
        Err(Failure::Unknown(Cause::Time | Cause::Effort)) if is_excused => {
            return Err(Failure::Unknown(Cause::Defect(defect)));
        }
        outcome => return outcome,
    };
    bare.upstream = is_excused.then_some(defect);
    task.send_draft(&Failure::Refuted(bare.clone()));
    // A refutation fails a build unless it is explained, so that does not depend on what is left of a shared budget.
    let budget = if budget.deadline.work_left().is_some() { budget.with_work(ATTRIBUTION_WORK) } else { budget };
    if !is_excused {
        let mut relaxed = pair.clone();
        relaxed[0].excuses = Some(defect);
        let excused = attempts::check(&task.goal(&relaxed).without_undef_bits(), silent, budget);
        bare.upstream = matches!(excused, Ok(Holds::Proved(lemma)) if !lemma.is_vacuous()).then_some(defect);
    }
    if task.reporting.detail != Detail::Bare {
        task.send_draft(&Failure::Refuted(bare.clone()));
        if let Err(Failure::Refuted(mut explained)) =
            attempts::refute(&goal, task.without_drafts(task.reporting.detail), budget)
        {
            explained.upstream = bare.upstream;
            return Err(Failure::Refuted(explained));
        }
    }
    Err(Failure::Refuted(bare))
}

/// The defect that a step like this one may have, with nothing else that keeps it from being proved.
fn suspected_defect(pair @ [before, after]: &[Graph; 2]) -> Option<Defect> {
    let loads = after.effects().any(|(_, effect)| matches!(effect, Effect::Load(_)));
    (copies(before) > 0 && loads && !before.lacks_poison && kernel::gaps(pair).next().is_none())
        .then_some(Defect::CopyAsInteger)
}

fn copies(graph: &Graph) -> usize {
    graph.effects().filter(|(_, effect)| matches!(effect, Effect::Copy { .. })).count()
}
