//! The first attempt at a pair, whose cost follows the change and not the function.

use super::{Effort, Failure, Holds, Task, attempts};
use crate::decide::{Budget, Shortcut};
use crate::graph::Graph;
use crate::kernel::{self, Goal, Lemma, Lockstep};
use crate::search;
use crate::verdict::Defect;
use crate::witness::Detail;

/// The units of work that it may lose, for every step of a build and where the pair has time of its own.
const CHEAP_ALLOWANCE: u64 = 30_000;
const TIMED_ALLOWANCE: u64 = 500_000;
/// The units of work for one window, likewise.
const CHEAP_WINDOW: u64 = 12_000;
const WINDOW: u64 = 40_000;
/// Of the time that is left, and of the work that a pair gets beyond the cheap attempts.
const SHARE: f32 = 0.4;
/// For encoding a small pair whole, once it is proved.
const SECOND_LOOK_WORK: u64 = 10_000;

pub fn prove<'g>(goal: &Goal<'g>, task: Task, budget: Budget) -> Option<Lemma<'g>> {
    let lemma = lockstep(goal, task, budget)?.prove(goal)?;
    task.lead.take();
    let [old, new] = goal.graphs().each_ref().map(|graph| crate::graph::Flow::of(graph).loops.len());
    let is_reshaped = new > old || search::has_vector_phis(&goal.graphs()[1]);
    if task.settings.effort != Effort::Timed || !search::is_small(goal.graphs()) || is_reshaped {
        return Some(lemma);
    }
    // Only that can tell whether `before` has UB on every input.
    match attempts::check(goal, task.without_drafts(Detail::Bare), budget.part(SHARE).with_work(SECOND_LOOK_WORK)) {
        Ok(Holds::Proved(whole)) => Some(whole),
        // A counterexample has been replayed, so it outweighs the proof.
        Err(Failure::Refuted(_)) => None,
        _ => Some(lemma),
    }
}

pub fn holds_but_for(goal: &Goal, defect: Defect, task: Task, budget: Budget) -> bool {
    lockstep(goal, task, budget).is_some_and(|lockstep| lockstep.holds_but_for(goal, defect))
}

/// None if it is not to be tried.
fn lockstep<'a>(goal: &Goal, task: Task<'a>, budget: Budget) -> Option<Lockstep<'a>> {
    let (settings, graphs) = (task.settings, goal.graphs());
    let is_one_window = |graph: &Graph| graph.effects().all(|(_, effect)| effect.is_pure());
    let allowance = match settings.effort {
        Effort::Cheap => CHEAP_ALLOWANCE,
        Effort::Work(units) => CHEAP_ALLOWANCE + (units as f32 * SHARE) as u64,
        Effort::Timed if graphs.iter().all(is_one_window) && !search::is_worth_cutting(graphs) => return None,
        Effort::Timed => TIMED_ALLOWANCE,
    };
    let is_wanted = settings.unroll.is_none() && task.takes(Shortcut::Lockstep) && task.takes(Shortcut::Cuts);
    // Nothing is proved across a gap.
    (is_wanted && kernel::gaps(graphs).all(super::is_about_vscale)).then(|| Lockstep {
        solver: task.solver,
        without: settings.without,
        budget: if settings.effort == Effort::Timed { budget.part(SHARE) } else { budget.with_work(u64::MAX) },
        allowance,
        window_work: if settings.effort == Effort::Cheap { CHEAP_WINDOW } else { WINDOW },
        on_proof: task.reporting.on_simulation,
        lead: Some(task.lead),
    })
}
