//! The condition of a path, with values that satisfy it.

use crate::bits::Bits;
use crate::decide::{Effort, Prover};
use crate::term::{Model, Program, Substitution, TermId, Terms};
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

/// How many changes of one word are tried before the solver is asked.
const MAX_MUTATIONS: usize = 48;
const MAX_WORDS_RESTORED: usize = 8;
/// In the solver's steps.
const QUERY_WORK: u32 = 40_000;

pub struct Constraints<'p, 'a> {
    pub terms: &'a Terms,
    prover: &'p mut Prover<'a>,
    random: fastrand::Rng,
    model: Model,
    /// Each condition as it was given, with its variables.
    conditions: Vec<(TermId, Vec<TermId>)>,
    known: FxHashSet<TermId>,
    /// The variables that an address depends on, each with its value.
    pinned: FxHashMap<TermId, TermId>,
    /// By variable, the scalar that it is a byte of.
    words: FxHashMap<TermId, TermId>,
    /// Values that an earlier path has left, and those that would have let this one go where it could not.
    given: Model,
    pub hint: Option<Model>,
}

impl<'p, 'a> Constraints<'p, 'a> {
    pub fn new(prover: &'p mut Prover<'a>, seed: u64, given: Option<Model>) -> Self {
        let (model, conditions, known, pinned, words) = Default::default();
        let (terms, random, given) = (prover.terms, fastrand::Rng::with_seed(seed), given.unwrap_or_default());
        Self { terms, prover, random, model, conditions, known, pinned, words, given, hint: None }
    }

    pub fn is_spent(&self) -> bool {
        self.prover.budget().is_spent()
    }

    pub fn variables(&self, term: TermId) -> Vec<TermId> {
        self.terms.cone(&[term]).into_iter().filter(|&it| self.terms.as_variable(it).is_some()).collect()
    }

    /// Gives a first value to a variable, or to the bytes of one scalar, unless something depends on them already.
    pub fn suggest(&mut self, word: TermId, value: &Bits) {
        let variables = self.variables(word);
        if variables.iter().all(|it| !self.words.contains_key(it)) {
            assign(self.terms, &mut self.model, word, value, &|_| true);
            for variable in variables {
                let symbol = self.terms.as_variable(variable).expect("it is one");
                self.given.get(symbol, &[]).into_iter().for_each(|given| self.model.set(symbol, &[], given.clone()));
                self.words.insert(variable, word);
            }
        }
    }

    /// A value that a later suggestion may replace.
    pub fn default_to(&mut self, variable: TermId, value: impl FnOnce() -> Bits) {
        self.model.get_or_set(self.terms.as_variable(variable).expect("it is one"), &[], value);
    }

    pub fn evaluate(&self, term: TermId) -> Bits {
        self.terms.as_const(term).cloned().unwrap_or_else(|| self.model.evaluate(self.terms, term))
    }

    pub fn holds(&self, condition: TermId) -> bool {
        self.known.contains(&condition) || self.evaluate(condition).is_one()
    }

    pub fn simplified(&self, term: TermId) -> TermId {
        let pinned: Vec<_> =
            self.variables(term).into_iter().filter_map(|it| Some((it, *self.pinned.get(&it)?))).collect();
        if pinned.is_empty() { term } else { Substitution::default().with(pinned).apply(self.terms, term) }
    }

    /// What either side is free to choose stays open.
    pub fn pin(&mut self, term: TermId) -> TermId {
        if self.terms.as_const(term).is_some() {
            return term;
        }
        for variable in self.variables(term).into_iter().filter(|&it| self.terms.marks(it) == Default::default()) {
            self.pinned.insert(variable, self.terms.constant(self.evaluate(variable)));
            self.words.entry(variable).or_insert(variable);
        }
        self.simplified(term)
    }

    /// Adds `condition`, unless no values are found with which it holds.
    pub fn require(&mut self, condition: TermId) -> bool {
        self.require_way(condition, false)
    }

    /// With `is_wanted`, a failure that is due to the addresses leaves a hint for the next path.
    pub fn require_way(&mut self, condition: TermId, is_wanted: bool) -> bool {
        let terms = self.terms;
        if terms.as_const(condition).is_some()
            || self.known.contains(&condition)
            || self.known.contains(&terms.not(condition))
        {
            return self.holds(condition);
        }
        let variables = self.variables(condition);
        if !self.holds(condition) {
            let goal = self.simplified(condition);
            let found = (!terms.is_false(goal)).then(|| self.solve(goal)).flatten();
            let Some(model) = found else {
                // Only some leave one, or a place that cannot be reached would take all the paths.
                if is_wanted && goal != condition && self.hint.is_none() && self.random.bool() {
                    self.hint = self.solve_unpinned(condition);
                }
                return false;
            };
            self.model = model;
        }
        variables.iter().for_each(|&it| _ = self.words.entry(it).or_insert(it));
        self.known.insert(condition);
        self.conditions.push((condition, variables));
        true
    }

    /// The conditions that share an open variable with `goal`, directly or not.
    fn related(&self, goal: TermId, is_open: impl Fn(&TermId) -> bool) -> Vec<TermId> {
        let mut variables: FxHashSet<_> = self.variables(goal).into_iter().filter(&is_open).collect();
        let (mut related, mut count) = (IndexSet::new(), usize::MAX);
        while std::mem::replace(&mut count, related.len()) != related.len() {
            for (condition, own) in self.conditions.iter().rev() {
                if own.iter().any(|it| variables.contains(it)) && related.insert(*condition) {
                    variables.extend(own.iter().copied().filter(&is_open));
                }
            }
        }
        related.into_iter().collect()
    }

    fn solve(&mut self, goal: TermId) -> Option<Model> {
        let related = self.related(goal, |it| !self.pinned.contains_key(it));
        let all = self.terms.and(goal, self.simplified(self.terms.all(related)));
        let is_open = |this: &Self, variable| !this.pinned.contains_key(&variable);
        (!self.terms.is_false(all)).then(|| self.mutate(goal, all, is_open).or_else(|| self.ask(all)))?
    }

    fn solve_unpinned(&mut self, goal: TermId) -> Option<Model> {
        let all = self.terms.and(goal, self.terms.all(self.related(goal, |_| true)));
        self.mutate(goal, all, |_, _| true)
    }

    /// Gives one word of `goal` a value near to one that is in it. That keeps the other inputs plain.
    fn mutate(&mut self, goal: TermId, all: TermId, is_open: impl Fn(&Self, TermId) -> bool) -> Option<Model> {
        let (terms, own) = (self.terms, Program::new(self.terms, &[goal]));
        let words: IndexSet<_> = self.variables(goal).iter().map(|it| *self.words.get(it).unwrap_or(it)).collect();
        let values = own.run_on(&self.model);
        let near: IndexSet<_> = values.iter().filter(|it| it.width() > 1).cloned().collect();
        let (whole, mut model) = (Program::new(terms, &[all]), self.model.clone());
        for _ in 0..MAX_MUTATIONS.min(8 * words.len() * (near.len() + 1)) {
            let word = words[self.random.usize(..words.len())];
            let (width, old) = (terms.width(word), model.evaluate(terms, word));
            let mut pick = || self.random.choice(&near).map_or(Bits::zero(width), |it| it.resize_signed(width));
            let [first, second] = [pick(), pick()];
            let value = match self.random.u8(..8) {
                0 => Bits::zero(width),
                1 | 2 => old.add(&first).sub(&second),
                3 => old.xor(&first),
                _ => first,
            };
            let value = value.plus([0, 0, 0, 1, -1, 8][self.random.usize(..6)]);
            assign(terms, &mut model, word, &value, &|it| is_open(self, it));
            let holds = |program: &Program| program.run_on(&model).last().is_some_and(Bits::is_one);
            if holds(&own) && holds(&whole) {
                return Some(model);
            }
            assign(terms, &mut model, word, &old, &|_| true);
        }
        None
    }

    fn ask(&mut self, all: TermId) -> Option<Model> {
        let budget = self.prover.budget().with_brief_work(QUERY_WORK);
        let found = self.prover.within(budget, |prover| prover.satisfy(all, Effort::Brief)).into_model()?;
        let mut model = self.model.clone();
        for symbol in self.variables(all).into_iter().filter_map(|it| self.terms.as_variable(it)) {
            model.set(symbol, &[], found.value(self.terms, symbol, &[]));
        }
        // A solver changes more than it must, and a large number would make a loop run for long.
        let (terms, program) = (self.terms, Program::new(self.terms, &[all]));
        let words: IndexSet<_> = self.variables(all).iter().map(|it| *self.words.get(it).unwrap_or(it)).collect();
        for word in words.into_iter().take(MAX_WORDS_RESTORED) {
            let (found, is_open) = (model.evaluate(terms, word), |it| !self.pinned.contains_key(&it));
            let low = |bits: u32| found.and(&Bits::ones(found.width()).lshr(found.width().saturating_sub(bits)));
            for value in [self.evaluate(word), low(3), low(5), low(7), found.clone()] {
                assign(terms, &mut model, word, &value, &is_open);
                if program.run_on(&model).last().is_some_and(Bits::is_one) {
                    break;
                }
            }
        }
        Some(model)
    }
}

/// Gives the open variables that `word` is joined from their parts of `value`.
fn assign(terms: &Terms, model: &mut Model, word: TermId, value: &Bits, is_open: &dyn Fn(TermId) -> bool) {
    let mut top = value.width();
    for &part in terms.args_of(word, &crate::term::Op::Concat).unwrap_or(&[word]) {
        top -= terms.width(part);
        if let Some(symbol) = terms.as_variable(part).filter(|_| is_open(part)) {
            model.set(symbol, &[], value.extract(top, terms.width(part)));
        }
    }
}
