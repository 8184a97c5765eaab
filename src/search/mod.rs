//! Looks for a simulation, which the kernel then checks. Nothing here is trusted: a fault can only cost a proof.
//!
//! A *plan* says where to cut. `explore` executes its regions and guesses the strongest relations that fit them. If an
//! obligation then fails, the failure suggests the next plan. The search never refutes, since a state that breaks an
//! obligation need not be one that an input leads to; `samples` looks for counterexamples instead.

mod align;
mod candidates;
mod classes;
mod conjecture;
mod diff;
pub mod directed;
mod explore;
mod houdini;
mod legend;
mod samples;
mod sweep;
#[cfg(test)]
mod tests;

pub use align::Aligned;
pub use samples::run_samples;

use crate::decide::{Effort, Prover};
use crate::encode::{Cell, Cut, RegionEncoder, Side};
use crate::graph::{BlockId, Effect, Flow, FnAttr, Graph, NodeId, Op};
use crate::kernel::RegionId;
use crate::simulation::{Legend, Simulation};
use crate::stats::Step;
use crate::verdict::{Cause, Kind};
use explore::{Exploration, Failure};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use tracing::debug;

/// A function with fewer nodes is cut only in its loops.
const MIN_NODES_TO_CUT: usize = 60;
/// With this many effects, even a small function is quicker to prove from the few premises that each step needs.
const MIN_EFFECTS: usize = 10;
const MAX_PLANS: usize = 24;
/// Invariants are looked for at this many of the loops that come before an obligation.
const MAX_STRENGTHENED: usize = 3;

/// How hard a plan tries before it gives up a conjecture or an obligation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Short proofs from nearby premises, and no invariants.
    Quick,
    Thorough,
}

/// How far `before` is followed past the cuts at which `after` stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Distance {
    /// Only if `after` does much more work, as it does once a loop is unrolled.
    Short,
    NextTrip,
    Far,
}

struct Plan {
    /// By their blocks in `after`.
    cuts: BTreeMap<BlockId, Cut>,
    /// Those blocks with each loop's together, and the position of each.
    order: Vec<BlockId>,
    ranks: FxHashMap<BlockId, usize>,
    /// The heads of the loops that call a function which may write. They are sure to change memory and its state.
    busy: BTreeSet<BlockId>,
    lookahead: Distance,
    depth: Depth,
    /// A class of one value of each side is not split at a loop's head, but left to be proved with invariants.
    keeps_pairs: bool,
    loose: BTreeMap<BlockId, Vec<Cell>>,
}

pub struct Search<'a> {
    aligned: &'a Aligned<'a>,
    plan: Plan,
    /// For the head of a loop, how many of its partners have been given up.
    given_up: BTreeMap<BlockId, usize>,
    round: usize,
    /// What the likeliest plan so far could not show.
    reason: Option<Cause>,
    is_over: bool,
}

/// Why a plan failed, and what might help.
struct Diagnosis {
    reason: String,
    /// Cuts outside cycles that may have lost what the proof needs.
    needless: BTreeSet<BlockId>,
    loose: BTreeMap<BlockId, Vec<Cell>>,
    /// The heads of loops that may have the wrong partner.
    suspects: Vec<BlockId>,
    /// `%i` and `%j` were equal on entry to a loop, and a later arrival separated them. They may be equal given an
    /// invariant.
    has_split_pair: bool,
}

pub fn size(graph: &Graph) -> usize {
    graph.blocks.iter().map(|block| block.nodes.len()).sum()
}

pub fn is_small(graphs: &[Graph; 2]) -> bool {
    graphs.iter().all(|graph| size(graph) < MIN_NODES_TO_CUT)
}

pub fn has_vector_phis(graph: &Graph) -> bool {
    graph.nodes.iter().any(|it| matches!(it.op, Op::Phi(_)) && it.ty.lane_count() > 1)
}

/// Whether encoding the pair whole would be bounded, or needlessly large.
pub fn is_worth_cutting(graphs: &[Graph; 2]) -> bool {
    let effects =
        |graph: &Graph| graph.nodes.iter().filter(|node| matches!(&node.op, Op::Effect(it) if !it.is_pure())).count();
    let is_large = |graph| size(graph) >= MIN_NODES_TO_CUT || effects(graph) >= MIN_EFFECTS;
    graphs.iter().any(|graph| is_large(graph) && RegionEncoder::can_cut(graphs) || !Flow::of(graph).loops.is_empty())
}

impl Plan {
    fn first(Aligned { goal, partners, pairs }: &Aligned) -> Self {
        let pairs = pairs.iter().map(|&blocks| Cut { blocks, is_in_cycle: false });
        let heads = partners.iter().map(|(&head, olds)| Cut { blocks: [olds[0], head], is_in_cycle: true });
        let is_free = |cut: &Cut| partners.values().all(|olds| olds[0] != cut.blocks[0]);
        let cuts: BTreeMap<_, _> = pairs.filter(is_free).chain(heads).map(|cut| (cut.blocks[1], cut)).collect();
        let after = &goal.graphs()[1];
        let may_write = |&node: &NodeId| {
            matches!(&after.nodes[node].op, Op::Effect(Effect::Call(call))
                if !call.attributes().contains(FnAttr::NoOtherWrite))
        };
        let flow = Flow::of(after);
        let mut order = flow.order();
        let calling = order.iter().filter(|&&block| after.blocks[block].nodes.iter().any(may_write));
        let busy = calling.flat_map(|&block| flow.loops_around(block)).map(|id| flow.loops[id].head).collect();
        order.retain(|block| cuts.contains_key(block));
        let ranks = order.iter().enumerate().map(|(rank, &block)| (block, rank)).collect();
        let (lookahead, depth) = (Distance::Short, Depth::Quick);
        Self { cuts, order, ranks, busy, lookahead, depth, keeps_pairs: false, loose: BTreeMap::new() }
    }

    fn is_thorough(&self) -> bool {
        self.depth == Depth::Thorough
    }
}

impl<'a> Search<'a> {
    pub fn new(aligned: &'a Aligned<'a>) -> Self {
        let (plan, given_up) = (Plan::first(aligned), BTreeMap::new());
        Self { aligned, plan, given_up, round: 0, reason: None, is_over: false }
    }

    /// No plan is left, at any depth.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Tries the plans that go no deeper than `depth`, and gives `use_found` the first that works. The error says what
    /// could not be shown.
    pub fn run<T>(
        &mut self,
        prover: &mut Prover,
        encoder: &RegionEncoder,
        depth: Depth,
        use_found: impl FnOnce(&mut Prover, &Found) -> T,
    ) -> Result<T, Cause> {
        let _timer = Step::Relating.begin();
        while !self.is_over && self.plan.depth <= depth {
            let Plan { cuts, depth, lookahead, keeps_pairs, loose, .. } = &self.plan;
            debug!(round = self.round, cuts = cuts.len(), ?depth, ?lookahead, keeps_pairs, loose = loose.len(), "plan");
            let diagnosis = match self.try_plan(prover, encoder) {
                Ok(Ok(exploration)) => {
                    let found = use_found(prover, &Found(&exploration));
                    self.is_over = true;
                    return Ok(found);
                }
                Ok(Err(diagnosis)) => diagnosis,
                Err(cause) => {
                    self.is_over = true;
                    return Err(self.reason.get_or_insert(cause).clone());
                }
            };
            debug!("{}", diagnosis.reason);
            self.round += 1;
            // The first plan that has only its loops left to blame is the likeliest to be the right one.
            if diagnosis.needless.is_empty() || self.round == MAX_PLANS {
                self.reason.get_or_insert(Cause::Other(diagnosis.reason.clone()));
            }
            self.is_over = self.round == MAX_PLANS || !self.revise_plan(diagnosis);
        }
        Err(self.reason.clone().unwrap_or(Cause::Effort))
    }

    fn try_plan<'p>(
        &'p self,
        prover: &mut Prover,
        encoder: &'p RegionEncoder<'p>,
    ) -> Result<Result<Exploration<'p>, Diagnosis>, Cause> {
        let mut exploration = Exploration::new(prover, encoder, self.aligned.goal.graphs(), &self.plan)?;
        let mut failures = exploration.failures(prover, exploration.product.ids(), Effort::Brief)?;
        let regions = |failures: Vec<Failure>| failures.into_iter().map(|failure| failure.region);
        let is_stuck = |failure: &&Failure| self.needless(&exploration, failure).is_empty();
        let heads = failures.iter().filter(is_stuck).flat_map(|failure| loops_before(&exploration, failure));
        let heads: BTreeSet<_> = heads.collect();
        let loose =
            heads.iter().map(|&head| (exploration.product.cut(head).blocks[1], loose_cells(&exploration, head)));
        let loose: BTreeMap<_, _> =
            loose.filter(|(head, cells)| !cells.is_empty() && !self.plan.loose.contains_key(head)).collect();
        if !heads.is_empty() && loose.is_empty() && self.plan.is_thorough() {
            houdini::strengthen(prover, &mut exploration, &heads)?;
            failures = exploration.failures(prover, regions(failures), Effort::Brief)?;
        }
        let has_split_pair =
            !self.plan.keeps_pairs && exploration.conjectures.values().any(|it| it.has_split_pair(encoder));
        if failures.iter().all(|failure| failure.is_open) && loose.is_empty() && !has_split_pair {
            failures = exploration.failures(prover, regions(failures), Effort::Full)?;
        }
        let Some(first) = failures.first() else { return Ok(Ok(exploration)) };
        let cuts = first.target.into_iter().chain(exploration.cuts_before(first.region));
        Ok(Err(Diagnosis {
            reason: self.explain(&exploration, first),
            needless: failures.iter().flat_map(|failure| self.needless(&exploration, failure)).collect(),
            loose,
            has_split_pair: has_split_pair && !(first.target.is_some() && first.kind == Kind::Events),
            suspects: cuts.filter(|cut| cut.is_in_cycle).map(|cut| cut.blocks[1]).collect(),
        }))
    }

    /// The cuts outside cycles that are nearest to a failure. The longer it goes on, the more of them.
    fn needless(&self, exploration: &Exploration, failure: &Failure) -> Vec<BlockId> {
        let (product, is_optional) = (&exploration.product, |cut: &Cut| !cut.is_in_cycle && *cut != Cut::ENTRY);
        let start = product.cut(failure.region);
        let mut found: Vec<_> = failure.target.filter(is_optional).into_iter().collect();
        if found.is_empty() || self.round > 0 {
            found.extend(exploration.cuts_before(failure.region).filter(is_optional).take(1 << (self.round / 2)));
        }
        if !is_optional(&start) || self.round > 1 {
            found
                .extend(product.region(failure.region).exits().map(|block| self.plan.cuts[&block]).filter(is_optional));
        }
        if start.is_in_cycle {
            found.extend(exploration.cycle(failure.region).into_iter().map(|id| product.cut(id)).filter(is_optional));
        }
        found.into_iter().map(|cut| cut.blocks[1]).collect()
    }

    fn explain(&self, exploration: &Exploration, failure: &Failure) -> String {
        let mut cuts = exploration.cuts_before(failure.region).chain(failure.target);
        let Some(cut) = cuts.find(|cut| cut.is_in_cycle) else {
            return format!("it could not be shown {}", failure.claim);
        };
        let unrelated = exploration.conjectures.get(&cut.blocks[1]).into_iter().flat_map(|it| it.unrelated());
        let names =
            unrelated.filter(|slot| slot.side == Side::After).map(|it| exploration.product.encoder.describe(it));
        let detail = match names.take(3).collect::<Vec<_>>().join(", ") {
            names if names.is_empty() => names,
            names => format!("; no value of before stays equal to {names}"),
        };
        let name = &self.aligned.goal.graphs()[1].blocks[cut.blocks[1]].name;
        format!("for the loop at `{name}`, it could not be shown {}{detail}", failure.claim)
    }

    /// Makes the next plan, if there is one.
    fn revise_plan(&mut self, Diagnosis { needless, loose, suspects, has_split_pair, .. }: Diagnosis) -> bool {
        let (plan, is_in_loop) = (&mut self.plan, !suspects.is_empty());
        if !plan.is_thorough() && (needless.is_empty() || self.round > 3 || is_in_loop && self.round > 1) {
            (plan.depth, plan.lookahead) = (Depth::Thorough, Distance::NextTrip);
        } else if !needless.is_empty() {
            plan.cuts.retain(|block, _| !needless.contains(block));
            plan.loose.clear();
        } else if !loose.is_empty() {
            plan.loose.extend(loose);
        } else if has_split_pair {
            plan.keeps_pairs = true;
        } else if plan.lookahead != Distance::Far && !plan.cuts.is_empty() {
            plan.lookahead = Distance::Far;
        } else {
            let partners = &self.aligned.partners;
            let has_more = |head: &BlockId| self.given_up.get(head).copied().unwrap_or(0) + 1 < partners[head].len();
            let Some(head) = suspects.into_iter().find(has_more) else { return false };
            let given_up = self.given_up.entry(head).or_default();
            *given_up += 1;
            plan.cuts.insert(head, Cut { blocks: [partners[&head][*given_up], head], is_in_cycle: true });
            (plan.lookahead, plan.keeps_pairs) = (Distance::NextTrip, false);
            plan.loose.clear();
        }
        true
    }
}

/// A plan whose obligations the search could show.
pub struct Found<'f>(&'f Exploration<'f>);

impl Found<'_> {
    pub fn simulation(&self) -> Simulation {
        self.0.simulation()
    }

    pub fn legend(&self) -> Legend<'_> {
        legend::of(self.0)
    }
}

/// The regions at the heads of the loops whose invariants could bear on a failure.
fn loops_before(exploration: &Exploration, failure: &Failure) -> Vec<RegionId> {
    let product = &exploration.product;
    let regions =
        failure.target.and_then(|cut| product.id_of(cut)).into_iter().chain(product.dominators(failure.region));
    regions.filter(|&id| product.cut(id).is_in_cycle).take(MAX_STRENGTHENED).collect()
}

/// The cells that only one side stores to in a loop, as the other keeps them in a register.
fn loose_cells(exploration: &Exploration, head: RegionId) -> Vec<Cell> {
    let [old, new] = Side::BOTH.map(|side| exploration.fixed_cells(head, side));
    let stores = old.iter().chain(&new).filter(|store| store.1 && old.contains(store) != new.contains(store));
    stores.map(|&(cell, _)| cell).collect::<indexmap::IndexSet<_>>().into_iter().collect()
}
