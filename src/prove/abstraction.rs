//! Treats multiplication and division as uninterpreted functions. Most proofs need only that equal operands give equal
//! results, and a solver finds that at once when the circuits are out of the way.

use super::{Answer, Effort, Method, Prover};
use crate::term::{Marks, Op, Substitution, Symbol, SymbolId, TermId, Terms, Usual};
use rustc_hash::FxHashMap;

/// Narrower circuits are no burden.
const MIN_WIDTH: u32 = 9;

impl Prover<'_> {
    /// An answer for `goal`, if its abstraction gives one.
    pub(super) fn abstracted(&mut self, goal: TermId, effort: Effort) -> Option<Answer> {
        let mut abstraction = Abstraction { terms: self.terms, functions: FxHashMap::default(), facts: Vec::new() };
        let weaker = Substitution::default()
            .apply_with(self.terms, goal, |term, args| abstraction.of(self.terms.rebuild(term, args)));
        if weaker == goal {
            return None;
        }
        let work = if effort == Effort::Brief { 600_000 } else { 6_000_000 };
        match self.solve(self.terms.and(weaker, self.terms.all(abstraction.facts)), Some(work)) {
            Answer::Never => Some(self.by(Method::Abstraction, Answer::Never)),
            Answer::Found(model, _) if model.satisfies(self.terms, goal) => {
                Some(Answer::Found(model, Method::Abstraction))
            }
            _ => None,
        }
    }
}

struct Abstraction<'t> {
    terms: &'t Terms,
    functions: FxHashMap<(Op, u32), SymbolId>,
    /// What is kept of the operators' meaning.
    facts: Vec<TermId>,
}

impl Abstraction<'_> {
    fn of(&mut self, term: TermId) -> TermId {
        let (terms, node) = (self.terms, self.terms.node(term));
        let (constants, factors): (Vec<TermId>, Vec<TermId>) =
            node.args.iter().partition(|&&arg| terms.as_const(arg).is_some());
        match node.op {
            _ if node.width < MIN_WIDTH => term,
            Op::Mul if factors.len() > 1 => {
                let product = factors.into_iter().reduce(|a, b| self.product(a, b)).expect("there are factors");
                terms.fold(Op::Mul, node.width, constants.into_iter().chain([product]))
            }
            Op::UDiv | Op::URem | Op::SDiv | Op::SRem => self.division(&node.op, node.args[0], node.args[1]),
            _ => term,
        }
    }

    fn call(&mut self, op: &Op, a: TermId, b: TermId) -> TermId {
        let width = self.terms.width(a);
        let declare = || {
            self.terms.declare(Symbol { label: format!("{op:?}"), width, marks: Marks::NONE, usual: Usual::Anything })
        };
        self.terms.call(*self.functions.entry((op.clone(), width)).or_insert_with(declare), &[a, b])
    }

    fn product(&mut self, a: TermId, b: TermId) -> TermId {
        let terms = self.terms;
        let (product, swapped) = (self.call(&Op::Mul, a, b), self.call(&Op::Mul, b, a));
        self.facts.push(terms.eq(product, swapped));
        for (factor, other) in [(a, b), (b, a)] {
            self.facts.push(terms.implies(terms.is_zero(factor), terms.is_zero(product)));
            self.facts.push(terms.implies(terms.eq(factor, terms.number(terms.width(a), 1)), terms.eq(product, other)));
        }
        product
    }

    fn division(&mut self, op: &Op, dividend: TermId, divisor: TermId) -> TermId {
        let terms = self.terms;
        let result = self.call(op, dividend, divisor);
        let fact = match op {
            Op::UDiv => terms.ule(result, dividend),
            Op::URem => terms.and(terms.ule(result, dividend), terms.ult(result, divisor)),
            _ => terms.bool(true),
        };
        self.facts.push(terms.or(terms.is_zero(divisor), fact));
        result
    }
}
