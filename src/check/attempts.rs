//! The attempts at one pair of graphs, in their order.

use super::unrolling::{FIRST_BOUND, Unroller, Way, prove_fixed_loops};
use super::{Failure, Holds, Outcome, Task, directed};
use crate::decide::{Budget, Effort, Prover, Shortcut};
use crate::encode::Unknowns;
use crate::kernel::{Goal, Lemma, Rejection, SimulationChecker};
use crate::search::{self, Aligned, Depth, Search};
use crate::term::Terms;
use crate::verdict::{Cause, Method, ModelGap};
use crate::witness::Detail;
use std::cell::LazyCell;
use tracing::{debug, debug_span, warn};

#[derive(Clone, Copy, Debug)]
enum Attempt {
    /// All the others, with a `before` that has used its fast-math flags.
    Reassociation,
    Congruence,
    /// Follows single paths to where the sides differ. It can only refute.
    Directed,
    Simulation(Depth),
    /// Unrolls loops of fixed length, which is cheaper than finding their invariants.
    FixedLoops,
    /// Encodes the pair whole.
    Unrolling(Way),
    /// Once that has found nothing, does it again with undef bits in memory, calls' results and arguments.
    UndefBits(Way),
}

/// Each with its share of the time that is left, in a small function and in a large one. The rest is kept back so that
/// a refutation or a bounded verdict can still follow.
const ATTEMPTS: [(Attempt, [f32; 2]); 13] = [
    (Attempt::Reassociation, [0.7, 0.7]),
    (Attempt::Congruence, [1.0, 1.0]),
    (Attempt::Directed, [0.3, 0.45]),
    (Attempt::Simulation(Depth::Quick), [0.6, 0.85]),
    (Attempt::FixedLoops, [0.5, 0.5]),
    (Attempt::Simulation(Depth::Thorough), [0.6, 0.8]),
    (Attempt::Directed, [0.4, 0.7]),
    (Attempt::Unrolling(Way::Deepening), [0.65, 0.65]),
    (Attempt::Unrolling(Way::SingleTrip), [1.0, 1.0]),
    (Attempt::Unrolling(Way::CloserLook), [1.0, 1.0]),
    (Attempt::UndefBits(Way::Deepening), [0.65, 0.65]),
    (Attempt::UndefBits(Way::SingleTrip), [1.0, 1.0]),
    (Attempt::UndefBits(Way::CloserLook), [1.0, 1.0]),
];

/// Nearly all steps of a build are right, so there the directed search gets only this much of its share.
const COUNTED_SHARE: f32 = 0.3;
/// Its second attempt takes other paths than the first.
const LATER_SEED: u64 = 3000;
/// A function with more nodes is not unrolled on the off chance.
const MAX_NODES_TO_UNROLL: usize = 300;

/// Encoding a pair is not interrupted, and takes at least about this many units of work for each node.
const WORK_PER_NODE: u64 = 30;

pub fn check<'g>(goal: &Goal<'g>, task: Task, budget: Budget) -> Outcome<Lemma<'g>> {
    run(&ATTEMPTS, goal, task, budget)
}

/// For a pair that is known not to have a proof.
pub fn refute<'g>(goal: &Goal<'g>, task: Task, budget: Budget) -> Outcome<Lemma<'g>> {
    let attempts: Vec<_> =
        ATTEMPTS.into_iter().filter(|(it, _)| matches!(it, Attempt::Directed | Attempt::Unrolling(_))).collect();
    run(&attempts, &goal.without_undef_bits(), task, budget)
}

fn run<'g>(attempts: &[(Attempt, [f32; 2])], goal: &Goal<'g>, task: Task, budget: Budget) -> Outcome<Lemma<'g>> {
    let least_work = WORK_PER_NODE * goal.graphs().iter().map(|graph| graph.nodes.len() as u64).sum::<u64>();
    let is_directed = task.settings.unroll.is_none()
        && task.takes(Shortcut::Sampling)
        && task.settings.effort != super::Effort::Cheap
        && directed::is_worth_trying(goal.graphs());
    if !budget.affords(least_work) {
        return Err(Failure::Unknown(Cause::Time));
    }
    let cuts = task.settings.unroll.is_none() && task.takes(Shortcut::Cuts) && search::is_worth_cutting(goal.graphs());
    // Most pairs need few of these.
    let aligned = LazyCell::new(|| Aligned::new(goal));
    let (plain_goal, tidied_goal) = (LazyCell::new(|| goal.without_undef_bits()), LazyCell::new(|| goal.tidied()));
    let terms: [Terms; 3] = Default::default();
    let [for_cuts, for_plain, for_undef] = &terms.each_ref().map(Unknowns::new);
    let (mut induction, mut plain, mut with_undef) = (None, None, None);
    let mut first_seed = 0;
    for &(attempt, shares) in attempts {
        if plain.is_none() && !budget.affords(least_work) {
            break;
        }
        let _span = debug_span!("attempt", of = ?attempt).entered();
        let own = || budget.part(shares[usize::from(cuts && !search::is_small(aligned.goal.graphs()))]);
        let lemma = match attempt {
            Attempt::Reassociation => {
                let Some(alike) = goal.reassociated() else { continue };
                match run(&attempts[1..], &alike, task.without_drafts(Detail::Bare), own()) {
                    Ok(holds) => return Ok(holds),
                    Err(_) => None,
                }
            }
            Attempt::Congruence if cuts && task.takes(Shortcut::Identical) => {
                aligned.goal.by_congruence(if aligned.has_cycles() { Method::Induction } else { Method::Alignment })
            }
            Attempt::Directed if is_directed => {
                let own = if task.settings.effort == super::Effort::Timed { own() } else { own().part(COUNTED_SHARE) };
                match directed::refute(&plain_goal, task, budget, own, std::mem::replace(&mut first_seed, LATER_SEED)) {
                    Some(refuted) => return Err(refuted),
                    None => None,
                }
            }
            Attempt::Simulation(depth) if cuts => {
                let induction =
                    induction.get_or_insert_with(|| Induction::new(&aligned, task.prover(for_cuts, budget)));
                induction.attempt(task, depth, own())
            }
            Attempt::FixedLoops if induction.as_ref().is_some_and(Induction::is_worth_unrolling) => {
                prove_fixed_loops(&aligned.goal, task, own())
            }
            Attempt::Unrolling(way) => {
                let new = || Unroller::new(&plain_goal, task, for_plain, budget);
                plain.get_or_insert_with(new).attempt(way, own());
                None
            }
            Attempt::UndefBits(way) if plain.as_ref().is_some_and(Unroller::holds) && goal.needs_undef_bits() => {
                let new = || Unroller::new(&tidied_goal, task.without_drafts(Detail::Bare), for_undef, budget);
                with_undef.get_or_insert_with(new).attempt(way, own());
                None
            }
            Attempt::Congruence
            | Attempt::Directed
            | Attempt::Simulation(_)
            | Attempt::FixedLoops
            | Attempt::UndefBits(_) => None,
        };
        if let Some(lemma) = lemma {
            debug!("proved");
            return Ok(Holds::Proved(lemma));
        }
    }
    let mut outcome = plain.map_or(Err(Failure::Unknown(Cause::Time)), Unroller::finish);
    if let Some(unroller) = with_undef {
        outcome = outcome.and_then(|plain| extend_to_undef_bits(plain, unroller.finish()));
    }
    if let (Ok(Holds::Bounded(bounded)), Some(cause)) = (&mut outcome, induction.and_then(|it| it.failure)) {
        bounded.remarks.insert(0, format!("induction failed: {cause}"));
    }
    outcome
}

/// A mismatch that needs undef bits is not refuted, since LLVM's own passes have such mismatches.
fn extend_to_undef_bits<'g>(plain: Holds<Lemma<'g>>, with_undef: Outcome<Lemma<'g>>) -> Outcome<Lemma<'g>> {
    let gap = match (plain, with_undef) {
        (Holds::Proved(partial), Ok(Holds::Proved(lemma))) => return Ok(Holds::Proved(lemma.extending(&partial))),
        // Only the first has made the longer runs.
        (Holds::Bounded(mut first), Ok(Holds::Bounded(second))) => {
            first.bound = first.bound.min(second.bound);
            return Ok(Holds::Bounded(first));
        }
        (_, Ok(holds)) => return Ok(holds),
        (Holds::Bounded(_), Err(unknown @ Failure::Unknown(_))) => return Err(unknown),
        (_, Err(Failure::Refuted(_))) => ModelGap::NeedsUndefBits,
        (_, Err(Failure::Unknown(cause))) => ModelGap::UndefBits(cause.to_string()),
        (_, Err(Failure::Unsupported(what))) => ModelGap::UndefBits(what),
    };
    Err(Failure::Unknown(Cause::Gap(gap.into())))
}

/// The search for a simulation, which goes on where it left off.
struct Induction<'a, 'g> {
    aligned: &'a Aligned<'g>,
    prover: Prover<'a>,
    /// None if the pair cannot be cut.
    checker: Option<SimulationChecker<'a, 'g>>,
    search: Search<'a>,
    failure: Option<Cause>,
}

impl<'a, 'g> Induction<'a, 'g> {
    fn new(aligned: &'a Aligned<'g>, prover: Prover<'a>) -> Self {
        let (checker, failure) = match SimulationChecker::new(&aligned.goal, &prover, FIRST_BOUND) {
            Ok(checker) => (Some(checker), None),
            Err(obstacle) => (None, Some(obstacle.into())),
        };
        Self { aligned, prover, checker, search: Search::new(aligned), failure }
    }

    /// The quick plans have failed, and thorough ones are left.
    fn is_worth_unrolling(&self) -> bool {
        let is_modest = self.aligned.goal.graphs().iter().all(|graph| search::size(graph) <= MAX_NODES_TO_UNROLL);
        self.checker.is_some() && !self.search.is_over() && self.aligned.has_cycles() && is_modest
    }

    fn attempt(&mut self, task: Task, depth: Depth, budget: Budget) -> Option<Lemma<'g>> {
        let (checker, whole) = (self.checker.as_ref().filter(|_| !self.search.is_over())?, self.prover.budget());
        let vacuity = if search::is_small(self.aligned.goal.graphs()) { Effort::Brief } else { Effort::NoSolver };
        // The kernel's look is short, and is not to be lost to the search's share of the time.
        let submit = |prover: &mut Prover, found: &search::Found| {
            let simulation = found.simulation();
            let lemma = prover.within(whole, |prover| checker.check(prover, &simulation, vacuity))?;
            task.reporting.on_simulation.iter().for_each(|take| take(simulation.display(&found.legend()).to_string()));
            Ok(lemma)
        };
        let cause = match self.prover.within(budget, |prover| self.search.run(prover, checker.encoder(), depth, submit))
        {
            Ok(Ok(lemma)) => return Some(lemma),
            Err(cause) | Ok(Err(Rejection::Undecided(cause))) => cause,
            Ok(Err(rejection)) => {
                warn!("the kernel rejects the simulation: {rejection}");
                Cause::Other(format!("the kernel rejects the simulation: {rejection}"))
            }
        };
        self.failure = Some(cause);
        None
    }
}
