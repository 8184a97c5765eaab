//! One pass over the pair: follows every path from the entry, through junctions, to its end.
//!
//! Which side moves next, and where paths wait for each other, is a guess. Every choice here is sound.

use super::execute::{Executor, Stop};
use super::junctions::{Passed, Plan, Tie};
use super::path::{Path, Stretch};
use super::program::Position;
use super::progress::Link;
use super::reasoner::{Claim, Effort};
use super::values::fingerprint;
use super::{Progress, Stuck};
use crate::encode::Side;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::collections::BTreeMap;
use tracing::{debug, trace};

/// A side goes through this many junctions alone, to make the accesses that the other has made.
const JUNCTIONS_TO_CATCH_UP: u32 = 4;
/// A loop of `before` whose branches are all decided is followed for this many junctions, as `after` may have unrolled it.
const JUNCTIONS_UNROLLED: u32 = 130;
/// `after` goes through this many junctions on its way to a loop that makes strips.
const JUNCTIONS_AMONG_CHECKS: u32 = 6;
/// Obligations are taken through this many junctions.
const JUNCTIONS_IN_DEBT: u32 = 3;

pub type Junction = [Position; 2];
pub type Plans = FxHashMap<Junction, Plan>;

pub struct Walk<'r, 'w> {
    pub executor: Executor<'r, 'w>,
    plans: &'r mut Plans,
    /// In the order of `after`, and then of `before`.
    waiting: BTreeMap<[(usize, usize); 2], Vec<Path>>,
    pub junctions: IndexMap<Junction, Option<Passed>, FxBuildHasher>,
    pub links: Vec<Link>,
    ties: Vec<(Junction, Tie)>,
    /// The pass is worth nothing, but the next may do better.
    pub has_revised: bool,
    pub failure: Option<Stuck>,
    /// The path that has failed.
    pub failed: Option<Path>,
    /// Some path comes to an event, an end or a back edge.
    pub has_behaviour: bool,
}

/// What has become of a path.
enum Step {
    GoesOn,
    Forks(Vec<Path>),
    Arrives,
    Ends,
}

impl<'r, 'w> Walk<'r, 'w> {
    pub fn new(executor: Executor<'r, 'w>, plans: &'r mut Plans) -> Self {
        let (waiting, junctions, links, ties, has_revised, failure, failed, has_behaviour) = Default::default();
        Self { executor, plans, waiting, junctions, links, ties, has_revised, failure, failed, has_behaviour }
    }

    pub fn explore(&mut self, entry: Path) {
        self.follow(entry);
        while let Some((_, paths)) = self.waiting.pop_first().filter(|_| self.failure.is_none()) {
            let path = self.pass(paths);
            self.follow(path);
        }
        if self.has_revised {
            return;
        }
        for (junction, Tie { pair, claim, facts }) in std::mem::take(&mut self.ties) {
            if !self.executor.reasoner.shows(claim, &facts, Effort::Full) {
                debug!("a back edge breaks: {}", self.executor.reasoner.spell_claim(&|_| None, claim));
                self.plans.entry(junction).or_default().part(pair);
                self.has_revised = true;
            }
        }
    }

    /// After a failure: parts the doubtful pairs of the loops that it lies in, and says whether there were any.
    pub fn part_doubtful(&mut self) -> bool {
        let (joins, mut has_any) = (&self.executor.reasoner.joins, false);
        for (&junction, head) in self.junctions.iter().filter_map(|(at, it)| Some((at, it.as_ref()?.head.as_ref()?))) {
            for &pair in head.doubtful.iter().filter(|_| joins[head.join].edges.len() == 1) {
                self.plans.entry(junction).or_default().part(pair);
                has_any = true;
            }
        }
        has_any
    }

    fn follow(&mut self, start: Path) {
        let mut paths = vec![start];
        while let Some(mut path) = paths.pop().filter(|_| self.failure.is_none()) {
            let outcome = loop {
                match self.step(&mut path) {
                    Ok(Step::GoesOn) => {}
                    Ok(Step::Arrives) if self.executor.pass_strips(&mut path) || self.goes_through(&mut path) => {}
                    outcome => break outcome,
                }
            };
            let outcome = outcome.and_then(|step| {
                match step {
                    Step::Forks(more) => paths.extend(more.into_iter().rev()),
                    Step::Arrives => self.arrive(&mut path)?,
                    Step::GoesOn | Step::Ends => {}
                }
                Ok(())
            });
            if let Err(stuck) = outcome
                && !self.executor.reasoner.shows(Claim::Absurd, &path.facts, Effort::Full)
            {
                let stuck = if self.executor.reasoner.is_exhausted() { Stuck::Effort } else { stuck };
                debug!("{}", self.executor.describe_failure(&path, stuck));
                (self.failure, self.failed) = (Some(stuck), Some(path));
            }
        }
    }

    fn step(&mut self, path: &mut Path) -> Progress<Step> {
        let executor = &mut self.executor;
        if executor.reasoner.is_exhausted() {
            return Err(Stuck::Effort);
        }
        if path.pending.is_empty() {
            executor.reasoner.facts.begin_stretch();
        }
        // `after` goes first, so that `before` can follow its choices.
        let awaited = |path: &Path, side: usize| path.is_waiting[side].then_some(path.positions[side].block);
        let new = executor.run(path, Side::After, awaited(path, 0))?;
        let old = executor.run(path, Side::Before, awaited(path, 1))?;
        let is_at_head = path.is_waiting[1] && !executor.programs[1].loops_at(path.positions[1]).is_empty();
        // A side that has gone ahead to catch up has found no junction, so the other follows it.
        if let Some(side) = path.stretch.catching_up.take()
            && [old, new][side] != Stop::Junction
            && !is_at_head
            && std::mem::take(&mut path.is_waiting[1 - side])
        {
            return Ok(Step::GoesOn);
        }
        // It is cheaper now than on each of the paths that a branch will make.
        if old == Stop::Branch && new == Stop::Branch {
            executor.meet_obligations(path, Effort::Congruence);
        }
        let decided = |is_decided, otherwise| Ok(if is_decided { Step::GoesOn } else { otherwise });
        match (old, new) {
            (Stop::Undefined, _) => Ok(Step::Ends),
            (Stop::Event(node, operator), Stop::Event(..) | Stop::End)
                if executor.forgoes(path, node, operator, new)? =>
            {
                Ok(Step::GoesOn)
            }
            (Stop::Branch, Stop::Branch) => self.at_two_branches(path),
            (Stop::Branch, _) if executor.decide(path, Side::Before, Effort::Full)? => Ok(Step::GoesOn),
            (Stop::Branch, _) => self.fork(path, Side::Before),
            (Stop::Junction, Stop::Branch) if executor.awaits_strips(path) => {
                match executor.decide(path, Side::After, Effort::Congruence)? {
                    true => Ok(Step::GoesOn),
                    false => Ok(executor.fork(path, Side::After, Effort::Full)?.map_or(Step::Arrives, Step::Forks)),
                }
            }
            (Stop::Junction, Stop::Branch) => {
                decided(executor.decide(path, Side::After, Effort::Local)?, Step::Arrives)
            }
            (Stop::Junction, _) | (_, Stop::Junction) => Ok(Step::Arrives),
            (_, Stop::Branch) if executor.decide(path, Side::After, Effort::Full)? => Ok(Step::GoesOn),
            (_, Stop::Branch) => self.fork(path, Side::After),
            (Stop::Event(old, first), Stop::Event(new, second)) => {
                self.has_behaviour = true;
                executor.event(path, [old, new], [first, second]).map(|()| Step::GoesOn)
            }
            (Stop::End, Stop::End) => {
                self.has_behaviour = true;
                executor.end(path).map(|()| Step::Ends)
            }
            _ => Err(Stuck::Events),
        }
    }

    fn fork(&mut self, path: &mut Path, side: Side) -> Progress<Step> {
        self.executor.fork(path, side, Effort::Full)?.map(Step::Forks).ok_or(Stuck::Branch)
    }

    fn at_two_branches(&mut self, path: &mut Path) -> Progress<Step> {
        let executor = &mut self.executor;
        let [old, new] = Side::BOTH.map(|side| executor.decide(path, side, Effort::Congruence));
        if old? | new? {
            return Ok(Step::GoesOn);
        }
        for effort in [Effort::Congruence, Effort::Local, Effort::Full] {
            if let Some(paths) = executor.fork_together(path, effort)? {
                return Ok(Step::Forks(paths));
            }
            if effort > Effort::Congruence
                && (executor.decide(path, Side::After, effort)? || executor.decide(path, Side::Before, effort)?)
            {
                return Ok(Step::GoesOn);
            }
        }
        let paths =
            if executor.combines_conditions(path)? { None } else { executor.fork(path, Side::After, Effort::Local)? };
        match paths {
            Some(paths) => Ok(Step::Forks(paths)),
            None => self.fork(path, Side::Before),
        }
    }

    fn is_loop(&self, junction: Junction) -> bool {
        let programs = self.executor.programs;
        self.plans.get(&junction).is_some_and(|plan| plan.is_loop)
            || match [0, 1].map(|side| !programs[side].loops_at(junction[side]).is_empty()) {
                [true, true] => self.behind(junction).is_none(),
                // A loop that has been rotated starts in the middle of the old one.
                [false, true] => {
                    programs[0].flow.innermost[junction[0].block].is_some() && self.executor.are_alike(junction)
                }
                [_, false] => false,
            }
    }

    /// For two starts of loops: the side that has yet to come to the code that the other is at.
    fn behind(&self, junction: Junction) -> Option<usize> {
        let programs = self.executor.programs;
        let signatures = [0, 1].map(|side| programs[side].signature(junction[side].block));
        (0..2).find(|&side| {
            signatures[0] != signatures[1] && programs[side].comes_to(junction[side].block, signatures[1 - side])
        })
    }

    /// Whether the path goes on at once from the junction that it has come to.
    fn goes_through(&mut self, path: &mut Path) -> bool {
        // Each way through the checks of `after` has made its own number of trips, so they are not merged.
        if path.is_waiting[1] && path.stretch.passed < JUNCTIONS_AMONG_CHECKS && self.executor.awaits_strips(path) {
            (path.stretch.passed, path.is_waiting[1]) = (path.stretch.passed + 1, false);
            return true;
        }
        self.executor.meet_obligations(path, Effort::Full);
        let (Stretch { from, has_forked, has_moved, passed, .. }, programs) = (&path.stretch, self.executor.programs);
        let is_unrolling = from.is_some() && !has_forked && !has_moved[1] && *passed < JUNCTIONS_UNROLLED;
        let (may_catch_up, is_at_head) =
            (*passed < JUNCTIONS_TO_CATCH_UP, !programs[1].loops_at(path.positions[1]).is_empty());
        // If they differ for good, that is looked into where it matters.
        let is_level = !(may_catch_up && self.executor.is_ahead_on_stack(path))
            && self.executor.level_memories(path, Effort::Local).is_ok();
        let behind = match () {
            () if self.is_loop(path.positions) => return false,
            () if is_unrolling || may_catch_up && (!path.pending.is_empty() || !is_level && path.lead > 0) => 0,
            () if may_catch_up && !is_level && path.lead < 0 && !is_at_head => 1,
            () => return false,
        };
        (path.stretch.passed, path.stretch.catching_up) = (path.stretch.passed + 1, (!is_unrolling).then_some(behind));
        std::mem::take(&mut path.is_waiting[behind])
    }

    /// Obligations may be taken into a loop, and must then be met on its first trip.
    fn arrive(&mut self, path: &mut Path) -> Progress<()> {
        let (junction, programs) = (path.positions, self.executor.programs);
        let order = [1, 0].map(|side| (programs[side].ranks[junction[side].block], junction[side].index));
        let is_passed = self.junctions.get(&junction).is_some_and(Option::is_some);
        path.junctions_in_debt = if path.pending.is_empty() { 0 } else { path.junctions_in_debt + 1 };
        let is_alone = !is_passed
            && path.junctions_in_debt <= JUNCTIONS_IN_DEBT
            && self.waiting.get(&order).is_none_or(|others| others[0].pending == path.pending);
        let others = self.waiting.get_mut(&order).into_iter().flatten();
        for path in others.chain([&mut *path]).filter(|it| !is_alone && !it.pending.is_empty()) {
            let pending = std::mem::take(&mut path.pending);
            let stuck = Stuck::Unshown(Claim::Fact(pending[0]));
            self.executor.is_met_ahead(path, pending).then_some(()).ok_or(stuck)?;
        }
        let entry = self.junctions.entry(junction);
        let repeated = path.stretch.repeated.clone();
        self.links.extend(path.stretch.from.map(|from| Link { from, to: entry.index(), repeated }));
        let Some(passed) = entry.or_default() else {
            self.waiting.entry(order).or_default().push(path.clone());
            return Ok(());
        };
        self.has_behaviour = true;
        match self.executor.close(path, passed, self.plans.entry(junction).or_default()) {
            Some(ties) => self.ties.extend(ties.into_iter().map(|tie| (junction, tie))),
            None => {
                debug!("a back edge to {} does not fit", self.executor.spell_positions(junction));
                self.has_revised = true;
            }
        }
        Ok(())
    }

    fn pass(&mut self, paths: Vec<Path>) -> Path {
        let mut path = self.executor.merge(paths);
        let (junction, programs) = (path.positions, self.executor.programs);
        let head = self
            .is_loop(junction)
            .then(|| self.executor.generalise(&mut path, self.plans.entry(junction).or_default()));
        // A side at the head of a loop waits for the other to come to its own.
        let is_at_start = |side: usize| !programs[side].loops_at(junction[side]).is_empty();
        let holds = |side: usize| {
            let is_coming = || match is_at_start(1 - side) {
                true => self.behind(junction) == Some(1 - side),
                false => path.is_waiting[1 - side] && programs[1 - side].leads_to_loop(junction[1 - side].block),
            };
            path.is_waiting[side] && is_at_start(side) && head.is_none() && is_coming()
        };
        (path.is_waiting, path.lead) = ([0, 1].map(holds), 0);
        trace!(is_loop = head.is_some(), "junction {}", self.executor.spell_positions(junction));
        let from = self.junctions.get_index_of(&junction);
        path.stretch = Stretch { from, fingerprint: fingerprint(junction), ..Stretch::default() };
        self.junctions.insert(junction, Some(Passed { state: path.clone(), head }));
        path
    }
}
