//! What may be taken for granted in one region, and proofs that use as little of it as they can.

use crate::encode::{Obligation, Side};
use crate::prove::{Answer, Cause, Effort, Prover};
use crate::term::{Op, Substitution, TermId, Terms};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{LazyCell, RefCell};

pub struct Premises<'p> {
    /// Each holds whatever `before` chooses.
    conditions: Vec<TermId>,
    /// The facts about objects, and the claims about aliasing.
    fine_print: LazyCell<[TermId; 2], Box<dyn FnOnce() -> [TermId; 2] + 'p>>,
    /// Puts in the flags that the conditions fix, which takes away the readings of inputs that are not undef.
    fixed: RefCell<Substitution>,
    fixes_any: bool,
}

impl<'p> Premises<'p> {
    pub fn new(terms: &Terms, conditions: Vec<TermId>, fine_print: impl FnOnce() -> [TermId; 2] + 'p) -> Self {
        let mut conditions: Vec<_> = conditions.into_iter().flat_map(|condition| terms.conjuncts(condition)).collect();
        conditions.sort_unstable();
        conditions.dedup();
        let is_flag = |&term: &TermId| terms.as_variable(term).is_some() && !has_freedom(terms, term);
        let cleared = conditions.iter().filter_map(|&condition| terms.as_not(condition)).filter(is_flag);
        let cleared: Vec<_> = cleared.map(|flag| (flag, terms.bool(false))).collect();
        let (fixes_any, mut fixed) = (!cleared.is_empty(), Substitution::default().with(cleared));
        if fixes_any {
            conditions = conditions.into_iter().flat_map(|it| terms.conjuncts(fixed.apply(terms, it))).collect();
        }
        Self { conditions, fine_print: LazyCell::new(Box::new(fine_print)), fixed: fixed.into(), fixes_any }
    }

    fn given(&self, terms: &Terms, term: TermId) -> TermId {
        if self.fixes_any { self.fixed.borrow_mut().apply(terms, term) } else { term }
    }

    /// The conditions that are about nothing but what `goal` is about.
    fn about(&self, terms: &Terms, goal: TermId) -> TermId {
        let cone: FxHashSet<_> = terms.cone(&[goal]).into_iter().collect();
        let mut is_within: FxHashMap<TermId, bool> = FxHashMap::default();
        let is_foreign = |term| matches!(terms.node(term).op, Op::Symbol(_)) && !has_freedom(terms, term);
        let mut pending = self.conditions.clone();
        while let Some(&term) = pending.last() {
            let args = &terms.node(term).args;
            let verdict = match args.iter().find(|arg| is_within.get(arg) != Some(&true)) {
                _ if cone.contains(&term) => true,
                _ if is_foreign(term) => false,
                Some(open) if !is_within.contains_key(open) => {
                    pending.push(*open);
                    continue;
                }
                outside => outside.is_none(),
            };
            is_within.insert(term, verdict);
            pending.pop();
        }
        terms.all(self.conditions.iter().copied().filter(|condition| is_within[condition]))
    }
}

fn has_freedom(terms: &Terms, term: TermId) -> bool {
    terms.marks(term).meets(Side::Before.freedoms())
}

impl Prover<'_> {
    /// Looks for a state that satisfies `premises` and breaks one of `group`, whatever `before` chooses.
    pub(super) fn break_under(&mut self, premises: &Premises, group: &[&Obligation], effort: Effort) -> Answer {
        let terms = self.terms;
        let effort = if self.solver.honours_work_limits() { effort } else { Effort::Full };
        let given = |obligation: &&Obligation| Obligation {
            counterparts: obligation.counterparts.iter().map(|pair| pair.map(|it| premises.given(terms, it))).collect(),
            ..Obligation::broken_by(premises.given(terms, obligation.broken))
        };
        let group: Vec<_> = group.iter().map(given).filter(|obligation| !terms.is_false(obligation.broken)).collect();
        if group.is_empty() {
            return Answer::Never;
        }
        let group: Vec<_> = group.iter().collect();
        let near = premises.about(terms, terms.any(group.iter().map(|obligation| obligation.broken)));
        let mut premise = near;
        let mut answer = self.defeat(near, &group, effort.min(Effort::Brief));
        for tier in 0..2 {
            if matches!(answer, Answer::Never | Answer::Unknown(Cause::Time)) {
                break;
            }
            let [facts, claims] = premises.fine_print.map(|term| premises.given(terms, term));
            premise = match tier {
                0 => terms.all(premises.conditions.iter().copied().chain([facts])),
                _ => terms.and(premise, claims),
            };
            let is_last = tier == 1 || terms.is_true(claims);
            answer = self.defeat(premise, &group, if is_last { effort } else { effort.min(Effort::Brief) });
            if is_last {
                break;
            }
        }
        answer
    }

    pub(super) fn holds(&mut self, premises: &Premises, obligations: &[Obligation]) -> bool {
        let mut groups = self.groups(obligations).into_iter();
        groups.all(|group| matches!(self.break_under(premises, &group, Effort::Brief), Answer::Never))
    }
}
