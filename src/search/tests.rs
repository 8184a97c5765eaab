//! The search may be wrong. These tests make it so on purpose, on pairs that do not refine: whatever simulation it
//! proposes for one, and however that is then corrupted, the kernel must reject it.

use super::explore::Exploration;
use super::{Aligned, Depth, Distance, Plan, candidates};
use crate::bits::Bits;
use crate::budget::Deadline;
use crate::decide::{Budget, Effort, Prover};
use crate::encode::{Side, Unknowns};
use crate::graph::{BlockId, Graph, NodeId};
use crate::kernel::{self, Goal, Inputs, Rejection, SimulationChecker};
use crate::read::{self, Content};
use crate::simulation::{Equality, Occurrence, Simulation};
use crate::solver::{Engine, Solver};
use crate::source::Source;
use crate::term::{Known, Terms};
use fastrand::Rng;
use std::sync::Arc;
use std::time::Duration;

const CORRUPTIONS_PER_PLAN: usize = 60;
/// Each has loops, and pairs that differ in one small way from a pair that is proved.
const FILES: [&str; 8] = [
    "cuts_claims",
    "cuts_equal_values",
    "cuts_progress",
    "cuts_undef",
    "induction",
    "induction_memory",
    "shapes",
    "trips",
];

/// The pairs of a file of cases that have a counterexample.
fn wrong_pairs(file: &str) -> Vec<(String, Arc<[[Graph; 2]]>)> {
    let text = std::fs::read_to_string(format!("{}/cases/llvm/loops/{file}.ll", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let is_wrong = |function: &str| {
        let above = &text[..text.find(&format!("@{function}(")).unwrap()];
        above.rsplit_once("; expect: ").unwrap().1.starts_with("refuted")
    };
    let found = read::within(&Arc::new(Source::new(file, &*text)), &read::Options::default());
    let pairs = found.ok().expect("the cases can be read").pairs.into_iter().filter(|pair| is_wrong(&pair.function));
    let graphs = pairs.filter_map(|pair| match pair.content {
        Content::Function(cases) if kernel::gaps(&cases[0]).next().is_none() => Some((pair.function, cases)),
        _ => None,
    });
    graphs.collect()
}

fn pick<'i, T>(random: &mut Rng, items: &'i mut [T]) -> Option<&'i mut T> {
    (!items.is_empty()).then(|| &mut items[random.usize(..items.len())])
}

/// Makes one claim that the search did not, or leaves out one that it did.
fn corrupt(random: &mut Rng, terms: &Terms, graphs: &[Graph; 2], simulation: &mut Simulation) -> Option<()> {
    let at = random.usize(..simulation.points.len());
    let point = &mut simulation.points[at];
    let relation = &mut point.relation;
    match random.u8(..14) {
        // Wrong pairings.
        0 => {
            let taken = relation.classes.pop()?;
            let class = pick(random, &mut relation.classes)?;
            class.slots.extend(taken.slots);
            class.slots.sort();
        }
        1 => {
            // Where the sides differ, they mostly do so at the same position.
            let at = Occurrence { position: random.usize(..16), node: NodeId::new(0) };
            point.equalities = vec![Equality { before: at, after: at, is_negated: false, adds_poison: random.bool() }];
        }
        2 => {
            point.cut.blocks[Side::Before as usize] = BlockId::new(random.usize(..graphs[0].blocks.len()));
            *simulation.cuts.get_mut(&point.cut.blocks[1])? = point.cut;
        }
        // Dropped obligations.
        3 => drop(point.edges.pop()),
        4 => point.edges.clear(),
        5 => simulation.points.truncate(at.max(1)),
        // False invariants.
        6 => relation.invariants.conditions.push(terms.bool(false)),
        7 => pick(random, &mut relation.invariants.conditions).map(|it| *it = terms.not(*it))?,
        8 => relation.classes.retain(|_| random.bool()),
        9 => {
            let class = pick(random, &mut relation.classes)?;
            let zero = Bits::zero(class.known.min.width());
            class.known = Known { min: zero.clone(), max: zero };
        }
        10 => relation.classes.iter_mut().for_each(|class| (class.may_be_poison, class.may_be_undef) = (false, false)),
        11 => {
            (relation.memory.keeps_contents, relation.memory.keeps_lives) = (true, true);
            (relation.memory.may_be_undef, relation.inherits_premises) = (false, true);
        }
        // Wrong step counts.
        12 => pick(random, &mut point.edges)?.steps = 0,
        _ => {
            point.lookahead.steps += 1;
            pick(random, &mut point.edges)?.steps = random.usize(1..=point.lookahead.steps);
        }
    }
    Some(())
}

/// What the search proposes under plans that differ in how much they take on trust.
fn proposals(prover: &mut Prover, aligned: &Aligned, checker: &SimulationChecker) -> Vec<Simulation> {
    let thorough =
        |lookahead, keeps_pairs| Plan { depth: Depth::Thorough, lookahead, keeps_pairs, ..Plan::first(aligned) };
    let mut found = Vec::new();
    for plan in [Plan::first(aligned), thorough(Distance::NextTrip, true), thorough(Distance::Far, false)] {
        let Ok(mut exploration) = Exploration::new(prover, checker.encoder(), aligned.goal.graphs(), &plan) else {
            continue;
        };
        found.push(exploration.simulation());
        if plan.keeps_pairs {
            exploration.product.ids().skip(1).for_each(|head| candidates::assume_all(&mut exploration, head));
            found.push(exploration.simulation());
        }
    }
    found
}

#[test]
fn the_kernel_accepts_no_simulation_of_a_wrong_pair() {
    let (mut random, mut malformed, mut unproved) = (Rng::with_seed(1), 0, 0);
    for (name, cases) in FILES.into_iter().flat_map(wrong_pairs) {
        let aligned = Aligned::new(&Goal::new(&cases[0], Inputs { may_be_poison: true, may_be_undef: true }));
        let (terms, solver) = (Terms::default(), Solver::new(Engine::Linked, None).into());
        let (unknowns, budget) = (Unknowns::new(&terms), Budget::until(Deadline::after(Duration::from_secs(600))));
        let mut prover = Prover::new(&unknowns, &solver, budget, Default::default());
        let Ok(checker) = SimulationChecker::new(&aligned.goal, &prover, 2) else { continue };
        for proposal in proposals(&mut prover, &aligned, &checker) {
            for round in 0..=CORRUPTIONS_PER_PLAN {
                let (mut simulation, mut left) = (proposal.clone(), round.min(random.usize(1..=3)));
                while left > 0 {
                    left -= usize::from(corrupt(&mut random, &terms, aligned.goal.graphs(), &mut simulation).is_some());
                }
                match checker.check(&mut prover, &simulation, Effort::NoSolver) {
                    Ok(_) => panic!("a simulation of {name} was accepted, in round {round}"),
                    Err(Rejection::Malformed(_)) => malformed += 1,
                    Err(Rejection::Unproved(_)) => unproved += 1,
                    Err(Rejection::Undecided(_)) => {}
                }
            }
        }
    }
    println!("{malformed} were malformed, and {unproved} had an obligation that fails");
    assert!(unproved > 500 && malformed > 100, "too few got to each kind of check: {unproved}, {malformed}");
}
