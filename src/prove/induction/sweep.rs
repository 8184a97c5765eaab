//! Gives a value of `after` the term of one of `before` once the two are proved equal, so that all that is computed
//! from them is the same term again, and a change costs only what lies close to it.

use super::sketch;
use crate::encode::{Lane, Mediator, Side};
use crate::prove::{Answer, Effort, Prover};
use crate::term::{Substitution, TermId, Terms};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// A value is compared with those of `before` that are this near to the last one that both sides had.
const WINDOW: usize = 12;
const MAX_ATTEMPTS: usize = 2;
/// An equation is tried with this many of its topmost terms, and variables for what lies below.
const DEPTHS: [usize; 2] = [40, 400];

pub struct Sweeper<'s, 'p> {
    prover: &'s mut Prover<'p>,
    /// A value may be taken for poison wherever its counterpart is. That is safe, but can cost a proof.
    may_add_poison: bool,
    olds: Vec<Lane>,
    positions: FxHashMap<TermId, usize>,
    cursor: usize,
}

impl<'s, 'p> Sweeper<'s, 'p> {
    pub fn new(prover: &'s mut Prover<'p>, may_add_poison: bool) -> Self {
        Self { prover, may_add_poison, olds: Vec::new(), positions: FxHashMap::default(), cursor: 0 }
    }

    fn is_never(&mut self, condition: TermId) -> bool {
        DEPTHS.into_iter().any(|size| {
            let top = self.prover.top_of(condition, size);
            matches!(self.prover.satisfy(top, Effort::Brief), Answer::Never)
        })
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
        let tops: Vec<_> = near.iter().map(|it| self.prover.top_of(terms.ne(it.1.bits, new.bits), DEPTHS[1])).collect();
        let mut frequencies = sketch::frequencies(terms, &tops).into_iter().zip(&tops);
        // They may differ on the few samples that make one of them poison.
        near.retain(|&(_, old)| {
            let allowance =
                if terms.is_false(terms.or(old.poison, new.poison)) || terms.width(new.bits) == 1 { 0 } else { 2 };
            frequencies.next().is_some_and(|(count, _)| count <= allowance)
                && are_about_the_same(terms, old.bits, new.bits)
        });
        near.into_iter().take(MAX_ATTEMPTS).find_map(|(at, old)| {
            let poison = match () {
                () if self.is_never(terms.ne(old.bits, new.bits)) => new.poison,
                () if self.may_add_poison && self.is_never(unless_poison(old)) => terms.or(old.poison, new.poison),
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
    fn mediate(&mut self, side: Side, lane: Lane) -> Lane {
        let terms = self.prover.terms;
        if (terms.marks(lane.bits) | terms.marks(lane.poison)).meets(side.freedoms())
            || terms.as_const(lane.bits).is_some()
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

impl Prover<'_> {
    /// `goal` with variables for all but about `size` of its topmost terms. If that cannot hold, neither can `goal`.
    pub(super) fn top_of(&mut self, goal: TermId, size: usize) -> TermId {
        let terms = self.terms;
        let (mut frontier, mut seen) = (VecDeque::from([goal]), FxHashSet::from_iter([goal]));
        while seen.len() < size
            && let Some(term) = frontier.pop_front()
        {
            frontier.extend(terms.node(term).args.iter().filter(|&&arg| seen.insert(arg)));
        }
        // A term that is made of what is kept anyway, such as a slice of it, stays.
        frontier.retain(|&term| {
            terms.node(term).args.iter().any(|arg| !seen.contains(arg) && terms.as_const(*arg).is_none())
        });
        let hidden: Vec<_> = frontier.into_iter().map(|term| (term, self.stand_in(term))).collect();
        Substitution::default().with(hidden).apply(terms, goal)
    }

    /// A variable that takes the place of `term` in abstractions, the same each time.
    pub(super) fn stand_in(&mut self, term: TermId) -> TermId {
        *self.stand_ins.entry(term).or_insert_with(|| self.terms.fresh("hidden", self.terms.width(term)))
    }
}
