//! Proves a pair region by region, between places that the two sides reach together. With a cut in every loop this is
//! an induction, which holds for any number of trips. `docs/induction.md` has the method and why it is sound.
//!
//! It never refutes: a state that breaks an obligation need not be one that an input leads to.

mod align;
mod candidates;
mod classes;
mod diff;
mod invariants;
mod premises;
mod product;
mod shape;
mod sketch;
mod sweep;

use super::identical::are_identical_but_for_placement;
use super::{Cause, Effort, Prover, Shortcut};
use crate::encode::{Cell, Cut, Kind, Scenario, Side, Sight, Stage};
use crate::graph::{BlockId, Effect, Flow, FnAttr, Graph, NodeId, Op};
use crate::ops::Library;
use crate::solver::Solver;
use crate::stats::Step;
use align::Alignment;
use product::{Failure, Product};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// A function with fewer nodes is cut only in its loops.
const MIN_NODES_TO_CUT: usize = 60;
/// With this many effects, even a small function is quicker to prove from the few premises that each step needs.
const MIN_EFFECTS: usize = 10;
const MAX_NODES_TO_UNROLL: usize = 300;
const MAX_PLANS: usize = 24;
/// Invariants are looked for at this many of the loops that come before an obligation.
const MAX_STRENGTHENED: usize = 3;

pub struct Proof {
    pub has_cycles: bool,
    pub is_vacuous: bool,
    pub reads_outside: bool,
}

/// Where to cut, and how hard to look.
struct Plan {
    /// By their blocks in `after`.
    cuts: BTreeMap<BlockId, Cut>,
    /// Those blocks with each loop's together, and the position of each.
    order: Vec<BlockId>,
    ranks: FxHashMap<BlockId, usize>,
    /// The heads of the loops that call a function which may write. They are sure to change memory and its state.
    busy: BTreeSet<BlockId>,
    sight: Sight,
    /// More is tried before a conjecture or an obligation is given up.
    is_thorough: bool,
    trusts_pairs: bool,
    loose: BTreeMap<BlockId, Vec<Cell>>,
}

fn size(graph: &Graph) -> usize {
    graph.blocks.iter().map(|block| block.nodes.len()).sum()
}

/// Whether encoding the pair whole would be bounded, or needlessly large.
pub fn is_worth_cutting(graphs: &[Graph; 2]) -> bool {
    let effects =
        |graph: &Graph| graph.nodes.iter().filter(|node| matches!(&node.op, Op::Effect(it) if !it.is_pure())).count();
    let is_large = |graph| size(graph) >= MIN_NODES_TO_CUT || effects(graph) >= MIN_EFFECTS;
    graphs.iter().any(|graph| is_large(graph) && Stage::can_cut(graphs) || !Flow::of(graph).loops.is_empty())
}

/// The graphs in the form that cutting works on.
pub struct Aligned {
    graphs: [Graph; 2],
    alignment: Alignment,
}

impl Aligned {
    pub fn new(mut graphs: [Graph; 2]) -> Self {
        let _timer = Step::Aligning.begin();
        for graph in &mut graphs {
            graph.promote_variables(Library::get());
            graph.fold_branches();
            graph.tidy(Library::get());
        }
        let mut alignment = align::align(&mut graphs);
        if graphs.iter().all(|graph| size(graph) < MIN_NODES_TO_CUT) {
            alignment.pairs.clear();
        }
        Self { graphs, alignment }
    }

    /// The error says what could not be shown. Before invariants are looked for, which is costly, `is_settled` may
    /// prove a pair of modest size in another way, and so end the search.
    pub fn prove(
        &self,
        prover: &mut Prover,
        scenario: Scenario,
        is_settled: &mut dyn FnMut(&mut Solver) -> bool,
    ) -> Result<Proof, Cause> {
        let _timer = Step::Relating.begin();
        let has_cycles = !self.alignment.partners.is_empty();
        if prover.takes(Shortcut::Identical) && self.differ_only_in_layout() {
            return Ok(Proof { has_cycles, is_vacuous: self.graphs[0].is_plainly_undefined(), reads_outside: false });
        }
        let stage = Stage::new(scenario, &self.graphs).map_err(product::cause)?;
        let mut search = Search { aligned: self, plan: self.first_plan(), partners: BTreeMap::new(), round: 0 };
        let mut reason = None;
        while search.round < MAX_PLANS {
            let outcome = search.attempt(prover, &stage);
            let setback = match outcome {
                Ok(Ok(is_vacuous)) => {
                    return Ok(Proof { has_cycles, is_vacuous, reads_outside: stage.reads_outside() });
                }
                Ok(Err(setback)) => setback,
                Err(cause) => return Err(reason.unwrap_or(cause)),
            };
            // The first plan that has only its loops left to blame is the likeliest to be the right one.
            if setback.needless.is_empty() || search.round + 1 == MAX_PLANS {
                reason.get_or_insert(Cause::Other(setback.reason.clone()));
            }
            let was_thorough = search.plan.is_thorough;
            if !search.recover(setback) {
                break;
            }
            let is_modest = has_cycles && self.graphs.iter().all(|graph| size(graph) <= MAX_NODES_TO_UNROLL);
            if search.plan.is_thorough && !was_thorough && is_modest && is_settled(prover.solver) {
                break;
            }
        }
        Err(reason.unwrap_or(Cause::Effort))
    }

    /// The blocks that this takes out are good places to cut, so it works on copies.
    fn differ_only_in_layout(&self) -> bool {
        let _timer = Step::Comparing.begin();
        are_identical_but_for_placement(&self.graphs) || {
            let mut graphs = self.graphs.clone();
            graphs.iter_mut().for_each(Graph::straighten);
            are_identical_but_for_placement(&graphs)
        }
    }

    pub fn is_small(&self) -> bool {
        self.graphs.iter().all(|graph| size(graph) < MIN_NODES_TO_CUT)
    }

    fn first_plan(&self) -> Plan {
        let Alignment { partners, pairs } = &self.alignment;
        let pairs = pairs.iter().map(|&blocks| Cut { blocks, is_in_cycle: false });
        let heads = partners.iter().map(|(&head, olds)| Cut { blocks: [olds[0], head], is_in_cycle: true });
        let is_free = |cut: &Cut| partners.values().all(|olds| olds[0] != cut.blocks[0]);
        let cuts: BTreeMap<_, _> = pairs.filter(is_free).chain(heads).map(|cut| (cut.blocks[1], cut)).collect();
        let (after, flow) = (&self.graphs[1], Flow::of(&self.graphs[1]));
        let may_write = |&node: &NodeId| {
            matches!(&after.nodes[node].op, Op::Effect(Effect::Call(call))
                if !(call.declared.function | call.at_site.function).contains(FnAttr::NoOtherWrite))
        };
        let mut order = flow.order();
        let calling = order.iter().filter(|&&block| after.blocks[block].nodes.iter().any(may_write));
        let busy = calling.flat_map(|&block| flow.loops_around(block)).map(|id| flow.loops[id].head).collect();
        order.retain(|block| cuts.contains_key(block));
        let ranks = order.iter().enumerate().map(|(rank, &block)| (block, rank)).collect();
        Plan {
            cuts,
            order,
            ranks,
            busy,
            sight: Sight::Short,
            is_thorough: false,
            trusts_pairs: false,
            loose: BTreeMap::new(),
        }
    }
}

struct Search<'a> {
    aligned: &'a Aligned,
    plan: Plan,
    /// For the head of a loop, how many of its partners have been given up.
    partners: BTreeMap<BlockId, usize>,
    round: usize,
}

/// Why a plan failed, and what might help.
struct Setback {
    reason: String,
    /// Cuts outside cycles that may have lost what the proof needs.
    needless: BTreeSet<BlockId>,
    loose: BTreeMap<BlockId, Vec<Cell>>,
    /// The heads of loops that may have the wrong partner.
    suspects: Vec<BlockId>,
    /// The sides get to the cuts together, but a pair of values at one has been split.
    may_trust: bool,
}

impl Search<'_> {
    /// If the plan works: whether `before` always has UB.
    fn attempt(&self, prover: &mut Prover, stage: &Stage) -> Result<Result<bool, Setback>, Cause> {
        let mut product = Product::build(prover, stage, &self.aligned.graphs, &self.plan)?;
        let mut failures = failures(prover, &product, 0..product.visits.len(), Effort::Brief)?;
        let loops = |failure: &Failure| {
            let entered = (0..product.visits.len()).find(|&visit| Some(product.cut(visit)) == failure.target);
            let visits = entered.into_iter().chain(product.lineage(Some(failure.visit)));
            visits.filter(|&visit| product.cut(visit).is_in_cycle).take(MAX_STRENGTHENED).collect::<Vec<_>>()
        };
        let is_stuck = |failure: &&Failure| self.needless(&product, failure).is_empty();
        let mut heads: BTreeSet<_> = failures.iter().filter(is_stuck).flat_map(loops).collect();
        let loose = heads.iter().map(|&head| (product.cut(head).blocks[1], loose_cells(&product, head)));
        let loose: BTreeMap<_, _> =
            loose.filter(|(head, cells)| !cells.is_empty() && !self.plan.loose.contains_key(head)).collect();
        if !loose.is_empty() || !self.plan.is_thorough {
            heads.clear();
        }
        if !heads.is_empty() {
            invariants::strengthen(prover, &mut product, &heads)?;
            failures = self::failures(prover, &product, failures.iter().map(|failure| failure.visit), Effort::Brief)?;
        }
        let may_trust = !self.plan.trusts_pairs && product.shapes.values().any(|shape| shape.has_split_pair(stage));
        if failures.iter().all(|failure| failure.is_open) && loose.is_empty() && !may_trust {
            failures = self::failures(prover, &product, failures.iter().map(|failure| failure.visit), Effort::Full)?;
        }
        let Some(first) = failures.first() else {
            let effort = if self.aligned.is_small() { Effort::Brief } else { Effort::NoSolver };
            return Ok(Ok(product.is_vacuous(prover, effort)));
        };
        let starts = product.lineage(Some(first.visit)).map(|visit| product.cut(visit));
        Ok(Err(Setback {
            reason: self.explain(&product, first),
            needless: failures.iter().flat_map(|failure| self.needless(&product, failure)).collect(),
            loose,
            may_trust: may_trust && !(first.target.is_some() && first.kind == Kind::Events),
            suspects: first
                .target
                .into_iter()
                .chain(starts)
                .filter(|it| it.is_in_cycle)
                .map(|it| it.blocks[1])
                .collect(),
        }))
    }

    /// The cuts outside cycles that are nearest to a failure. The longer it goes on, the more of them.
    fn needless(&self, product: &Product, failure: &Failure) -> Vec<BlockId> {
        let is_optional = |cut: &Cut| !cut.is_in_cycle && *cut != Cut::ENTRY;
        let exits = product.visits[failure.visit].region.exits().map(|block| self.plan.cuts[&block]);
        let earlier = product.lineage(Some(failure.visit)).map(|visit| product.cut(visit)).filter(is_optional);
        let start = product.cut(failure.visit);
        let mut found: Vec<_> = failure.target.filter(is_optional).into_iter().collect();
        if found.is_empty() || self.round > 0 {
            found.extend(earlier.take(1 << (self.round / 2)));
        }
        if !is_optional(&start) || self.round > 1 {
            found.extend(exits.filter(is_optional));
        }
        if start.is_in_cycle {
            found.extend(product.cycle(failure.visit).into_iter().map(|visit| product.cut(visit)).filter(is_optional));
        }
        found.into_iter().map(|cut| cut.blocks[1]).collect()
    }

    fn explain(&self, product: &Product, failure: &Failure) -> String {
        let mut starts = product.lineage(Some(failure.visit)).map(|visit| product.cut(visit));
        let Some(cut) = starts.find(|cut| cut.is_in_cycle).or(failure.target.filter(|cut| cut.is_in_cycle)) else {
            return format!("it could not be shown {}", failure.subject);
        };
        let unrelated = product.shapes.get(&cut.blocks[1]).into_iter().flat_map(|shape| shape.unrelated());
        let unrelated = unrelated.filter(|slot| slot.side == Side::After).map(|slot| product.stage.describe(slot));
        let detail = match unrelated.take(3).collect::<Vec<_>>().join(", ") {
            names if names.is_empty() => names,
            names => format!("; no value of before stays equal to {names}"),
        };
        let name = &self.aligned.graphs[1].blocks[cut.blocks[1]].name;
        format!("for the loop at `{name}`, it could not be shown {}{detail}", failure.subject)
    }

    /// Makes the next plan, if there is one.
    fn recover(&mut self, Setback { needless, loose, suspects, may_trust, .. }: Setback) -> bool {
        self.round += 1;
        let (plan, is_in_loop) = (&mut self.plan, !suspects.is_empty());
        if !plan.is_thorough && (needless.is_empty() || self.round > 3 || is_in_loop && self.round > 1) {
            (plan.is_thorough, plan.sight) = (true, Sight::NextTrip);
        } else if !needless.is_empty() {
            plan.cuts.retain(|block, _| !needless.contains(block));
            plan.loose.clear();
        } else if !loose.is_empty() {
            plan.loose.extend(loose);
        } else if may_trust {
            plan.trusts_pairs = true;
        } else if plan.sight != Sight::Far && !plan.cuts.is_empty() {
            plan.sight = Sight::Far;
        } else {
            let partners = &self.aligned.alignment.partners;
            let has_more = |head: &BlockId| self.partners.get(head).copied().unwrap_or(0) + 1 < partners[head].len();
            let Some(head) = suspects.into_iter().find(has_more) else { return false };
            let given_up = self.partners.entry(head).or_default();
            *given_up += 1;
            plan.cuts.insert(head, Cut { blocks: [partners[&head][*given_up], head], is_in_cycle: true });
            (plan.sight, plan.trusts_pairs) = (Sight::NextTrip, false);
            plan.loose.clear();
        }
        true
    }
}

/// The failures of `visits`. Those that follow a failed loop wait for it to be mended, and fail as it does.
fn failures(
    prover: &mut Prover,
    product: &Product,
    visits: impl Iterator<Item = usize>,
    effort: Effort,
) -> Result<Vec<Failure>, Cause> {
    let mut found: Vec<Failure> = Vec::new();
    for visit in visits {
        let is_loop_before = |failure: &&Failure| {
            let is_in_loop = product.cut(failure.visit).is_in_cycle && product.cut(visit).is_in_cycle;
            is_in_loop && !failure.is_open && product.lineage(Some(visit)).nth(1) == Some(failure.visit)
        };
        match found.iter().find(is_loop_before) {
            Some(earlier) => found.push(Failure { visit, target: None, ..earlier.clone() }),
            None => found.extend(product.failure(prover, visit, effort)?),
        }
    }
    Ok(found)
}

/// The cells that only one side stores to in a loop, as the other keeps them in a register.
fn loose_cells(product: &Product, head: usize) -> Vec<Cell> {
    let [old, new] = Side::BOTH.map(|side| product.fixed_cells(head, side));
    let stores = old.iter().chain(&new).filter(|store| store.1 && old.contains(store) != new.contains(store));
    stores.map(|&(cell, _)| cell).collect::<indexmap::IndexSet<_>>().into_iter().collect()
}
