//! Gives a value of `after` the term of one of `before` once the two are proved equal, so that all that is computed
//! from them is the same term again, and a change costs only what lies close to it.

use super::sketch;
use crate::encode::{Lane, Mediator, Side};
use crate::prove::{Answer, Effort, Prover, Shortcut};
use crate::term::{Substitution, TermId, Terms};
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
    olds: Vec<Lane>,
    positions: FxHashMap<TermId, usize>,
    cursor: usize,
    vain_queries: u32,
}

impl<'s, 'p> Sweeper<'s, 'p> {
    pub fn new(prover: &'s mut Prover<'p>, may_add_poison: bool) -> Self {
        Self { prover, may_add_poison, olds: Vec::new(), positions: FxHashMap::default(), cursor: 0, vain_queries: 0 }
    }

    /// `condition` is about how `sides` differ.
    fn is_never(&mut self, condition: TermId, sides: [TermId; 2]) -> bool {
        let (mut abstractions, queries) =
            (self.abstractions(condition, sides).into_iter(), self.prover.solver.queries());
        let effort = if self.vain_queries < MAX_VAIN_QUERIES { Effort::Brief } else { Effort::NoSolver };
        let usual = std::mem::replace(&mut self.prover.brief_work, MAX_WORK);
        let is_never = abstractions.any(|goal| matches!(self.prover.satisfy(goal, effort), Answer::Never));
        self.vain_queries += if is_never { 0 } else { self.prover.solver.queries() - queries };
        self.prover.brief_work = usual;
        is_never
    }

    /// Conditions that can hold if `condition` can.
    fn abstractions(&mut self, condition: TermId, sides: [TermId; 2]) -> [TermId; 2] {
        let terms = self.prover.terms;
        [shared_parts(terms, sides), below_top(terms, condition)].map(|hidden| self.prover.hiding(hidden, condition))
    }

    fn counterpart(&mut self, new: Lane) -> Option<Lane> {
        let terms = self.prover.terms;
        let near = self.olds.iter().enumerate().take(self.cursor + WINDOW).skip(self.cursor.saturating_sub(WINDOW / 3));
        let mut near: Vec<_> = near.filter(|(_, old)| terms.width(old.bits) == terms.width(new.bits)).collect();
        near.sort_by_key(|&(at, _)| at.abs_diff(self.cursor + 1));
        let negations = |(at, &old): (usize, &Lane)| {
            let negated = (terms.width(old.bits) == 1).then(|| (at, Lane { bits: terms.not(old.bits), ..old }));
            [(at, old)].into_iter().chain(negated)
        };
        let differs = |old: Lane| terms.and_not(terms.ne(old.bits, new.bits), new.poison);
        let unless_poison = |old: Lane| terms.and_not(differs(old), old.poison);
        let mut near: Vec<_> = near.into_iter().flat_map(negations).collect();
        let tops =
            near.iter().flat_map(|(_, old)| self.abstractions(terms.ne(old.bits, new.bits), [old.bits, new.bits]));
        let frequencies = sketch::frequencies(terms, &tops.collect::<Vec<_>>());
        let mut frequencies = frequencies.chunks(2).map(|both| both[0].min(both[1]));
        // They may differ on the few samples that make one of them poison.
        near.retain(|&(_, old)| {
            let allowance =
                if terms.is_false(terms.or(old.poison, new.poison)) || terms.width(new.bits) == 1 { 0 } else { 2 };
            frequencies.next().is_some_and(|count| count <= allowance) && are_about_the_same(terms, old.bits, new.bits)
        });
        near.into_iter().take(MAX_ATTEMPTS).find_map(|(at, old)| {
            let poison = match () {
                () if self.is_never(terms.ne(old.bits, new.bits), [old.bits, new.bits]) => new.poison,
                () if self.may_add_poison && self.is_never(unless_poison(old), [old.bits, new.bits]) => {
                    terms.or(old.poison, new.poison)
                }
                () => return None,
            };
            self.cursor = at;
            Some(Lane { bits: old.bits, poison })
        })
    }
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
    fn mediate(&mut self, side: Side, _: crate::graph::NodeId, lane: Lane) -> Lane {
        let terms = self.prover.terms;
        if (terms.marks(lane.bits) | terms.marks(lane.poison)).meets(side.freedoms())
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
                self.olds.push(lane);
            }
            (Side::Before, Some(_)) => {}
            (Side::After, Some(&at)) => self.cursor = if at + WINDOW < self.cursor { self.cursor } else { at },
            (Side::After, None) => return self.counterpart(lane).unwrap_or(lane),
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

impl Prover<'_> {
    /// `goal` with variables for the `hidden` terms, the same ones each time. If that cannot hold, neither can `goal`.
    pub(super) fn hiding(&mut self, hidden: impl IntoIterator<Item = TermId>, goal: TermId) -> TermId {
        let terms = self.terms;
        let stand_in =
            |term| (term, *self.stand_ins.entry(term).or_insert_with(|| terms.fresh("hidden", terms.width(term))));
        Substitution::default().with(hidden.into_iter().map(stand_in)).apply(terms, goal)
    }
}
