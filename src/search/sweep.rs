//! SAT sweeping: finds values of `after` that equal values of `before`, and merges them. All that is computed from
//! them is then one term again, so that a change costs only what lies close to it.

use crate::decide::{Effort, Prover, Shortcut, frequencies};
use crate::encode::{Lane, Mediator, Side};
use crate::graph::NodeId;
use crate::kernel::Merge;
use crate::simulation::{Equality, Occurrence};
use crate::term::{TermId, Terms};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, VecDeque};

/// A value is compared with those of `before` that are this near to the last one that both sides had.
const WINDOW: usize = 12;
const MAX_ATTEMPTS: usize = 2;
/// In the solver's steps. Most guesses that take more are wrong.
const MAX_WORK: u32 = 100_000;
/// For one region.
const MAX_VAIN_QUERIES: u32 = 8;
/// An equation is tried with variables for what its sides share, and then with this many of its topmost terms.
const MAX_TERMS: usize = 400;

pub struct Sweeper<'s, 'p> {
    prover: &'s mut Prover<'p>,
    /// A value may be taken for poison wherever its counterpart is. That is safe, but can cost a proof.
    may_add_poison: bool,
    pub equalities: Vec<Equality>,
    /// How many lanes each side has computed.
    counts: [usize; 2],
    /// The distinct values of `before`, and the position of each among them.
    olds: Vec<(Occurrence, Lane)>,
    positions: FxHashMap<TermId, usize>,
    cursor: usize,
    vain_queries: u32,
}

impl<'s, 'p> Sweeper<'s, 'p> {
    pub fn new(prover: &'s mut Prover<'p>, may_add_poison: bool) -> Self {
        let (equalities, counts, olds, positions) = Default::default();
        Self { prover, may_add_poison, equalities, counts, olds, positions, cursor: 0, vain_queries: 0 }
    }

    /// Whether `merge` is right for `new`.
    fn proves(&mut self, merge: &Merge, new: Lane) -> bool {
        let (terms, queries) = (self.prover.terms, self.prover.queries());
        let effort = if self.vain_queries < MAX_VAIN_QUERIES { Effort::Brief } else { Effort::NoSolver };
        let mut abstractions = abstractions(terms, merge.broken, [merge.replacement.bits, new.bits]).into_iter();
        let budget = self.prover.budget().with_brief_work(MAX_WORK);
        let holds = self
            .prover
            .within(budget, |prover| abstractions.any(|it| prover.is_never_hiding(it, merge.broken, effort)));
        self.vain_queries += if holds { 0 } else { self.prover.queries() - queries };
        holds
    }

    /// The values of `before` that samples do not tell from `new`, the nearest first, each with whether it is negated.
    fn candidates(&mut self, new: Lane) -> Vec<(usize, bool)> {
        let (terms, width) = (self.prover.terms, self.prover.terms.width(new.bits));
        let near = self.cursor.saturating_sub(WINDOW / 3)..self.olds.len().min(self.cursor + WINDOW);
        let mut near: Vec<_> = near.filter(|&at| terms.width(self.olds[at].1.bits) == width).collect();
        near.sort_by_key(|at| at.abs_diff(self.cursor + 1));
        let near = near.into_iter().flat_map(|at| [(at, false), (at, true)]);
        let mut near: Vec<_> = near.filter(|&(_, is_negated)| !is_negated || width == 1).collect();
        let mut differences = Vec::new();
        for &(at, is_negated) in &near {
            let Merge { replacement, broken } = Merge::new(terms, [self.olds[at].1, new], is_negated, false);
            differences.extend(
                abstractions(terms, broken, [replacement.bits, new.bits]).map(|it| self.prover.hiding(it, broken)),
            );
        }
        let counts = frequencies(terms, &differences);
        let mut counts = counts.chunks(2).map(|both| both[0].min(both[1]));
        near.retain(|&(at, _)| {
            let old = self.olds[at].1;
            // They may differ on the few samples that make one of them poison.
            let allowance = if terms.is_false(terms.or(old.poison, new.poison)) || width == 1 { 0 } else { 2 };
            counts.next().is_some_and(|count| count <= allowance) && are_about_the_same(terms, old.bits, new.bits)
        });
        near
    }

    fn merged(&mut self, after: Occurrence, new: Lane) -> Option<Lane> {
        for (at, is_negated) in self.candidates(new).into_iter().take(MAX_ATTEMPTS) {
            let (before, old) = self.olds[at];
            for adds_poison in [false].into_iter().chain(self.may_add_poison.then_some(true)) {
                let merge = Merge::new(self.prover.terms, [old, new], is_negated, adds_poison);
                if self.proves(&merge, new) {
                    self.cursor = at;
                    self.equalities.push(Equality { before, after, is_negated, adds_poison });
                    return Some(merge.replacement);
                }
            }
        }
        None
    }
}

/// Two sets of terms to put variables for in `condition`, which is about how `sides` differ.
fn abstractions(terms: &Terms, condition: TermId, sides: [TermId; 2]) -> [Vec<TermId>; 2] {
    [shared_parts(terms, sides), below_top(terms, condition)]
}

/// Two tests that are seldom true agree on all samples, whatever they test.
fn are_about_the_same(terms: &Terms, a: TermId, b: TermId) -> bool {
    let symbols = |term| {
        let cone = terms.cone(&[term]).into_iter();
        cone.filter(|&term| matches!(terms.node(term).op, crate::term::Op::Symbol(_))).collect::<Vec<_>>()
    };
    terms.width(a) > 1 || symbols(a) == symbols(b)
}

impl Mediator for Sweeper<'_, '_> {
    fn mediate(&mut self, side: Side, node: NodeId, lane: Lane) -> Lane {
        let (terms, occurrence) = (self.prover.terms, Occurrence { position: self.counts[side as usize], node });
        self.counts[side as usize] += 1;
        if !Merge::may_involve(terms, side, lane)
            || terms.as_const(lane.bits).is_some()
            || !self.prover.takes(Shortcut::Sweeping)
        {
            return lane;
        }
        let known = self.positions.get(&lane.bits).or_else(|| self.positions.get(&terms.as_not(lane.bits)?));
        match (side, known) {
            (Side::Before, None) => {
                self.positions
                    .extend([lane.bits].into_iter().chain(terms.as_not(lane.bits)).map(|it| (it, self.olds.len())));
                self.olds.push((occurrence, lane));
            }
            (Side::Before, Some(_)) => {}
            (Side::After, Some(&at)) => self.cursor = if at + WINDOW < self.cursor { self.cursor } else { at },
            (Side::After, None) => return self.merged(occurrence, lane).unwrap_or(lane),
        }
        lane
    }
}

/// The terms just below the topmost ones of `root`.
fn below_top(terms: &Terms, root: TermId) -> Vec<TermId> {
    let (mut frontier, mut seen) = (VecDeque::from([root]), FxHashSet::from_iter([root]));
    while seen.len() < MAX_TERMS
        && let Some(term) = frontier.pop_front()
    {
        frontier.extend(terms.node(term).args.iter().filter(|&&arg| seen.insert(arg)));
    }
    // A term that is made of what is kept anyway, such as a slice of it, stays.
    frontier
        .retain(|&term| terms.node(term).args.iter().any(|arg| !seen.contains(arg) && terms.as_const(*arg).is_none()));
    frontier.into()
}

/// The topmost terms that are below both `sides`. One that a side has also taken apart gives way to its parts.
fn shared_parts(terms: &Terms, sides: [TermId; 2]) -> Vec<TermId> {
    const BOTH: u8 = 3;
    let compounds =
        |term: TermId| terms.node(term).args.iter().copied().filter(|&arg| !terms.node(arg).args.is_empty());
    // For each term, the sides that it is below and whether one of them alone uses it. Users have the greater ids.
    let mut open = BTreeMap::from([(sides[0], (1, true))]);
    open.entry(sides[1]).or_insert((0, true)).0 |= 2;
    let mut found = Vec::new();
    for _ in 0..MAX_TERMS {
        let Some((term, (below, is_used))) = open.pop_last() else { break };
        found.extend((below == BOTH && is_used).then_some(term));
        for arg in compounds(term) {
            let entry = open.entry(arg).or_default();
            *entry = (entry.0 | below, entry.1 || below != BOTH);
        }
        if open.values().all(|&(below, _)| below == BOTH) {
            break;
        }
    }
    found.extend(open.into_iter().filter(|&(_, (_, is_used))| is_used).map(|(term, _)| term));
    let is_taken_apart = |term: TermId| compounds(term).any(|arg| found.contains(&arg));
    let parts =
        found.iter().flat_map(|&term| if is_taken_apart(term) { compounds(term).collect() } else { vec![term] });
    parts.filter(|&term| !is_taken_apart(term) || !found.contains(&term)).collect()
}
