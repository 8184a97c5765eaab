//! Treats multiplication, division and floating point as uninterpreted functions. Most proofs need only that equal
//! operands give equal results, and a solver finds that at once when the circuits are out of the way.

use super::{Answer, Effort, Method, Prover};
use crate::float_format::FloatFormat;
use crate::term::{FloatOp, Marks, Op, Substitution, Symbol, SymbolId, TermId, Terms, Usual};
use rustc_hash::FxHashMap;

/// Narrower circuits are no burden.
const MIN_WIDTH: u32 = 9;

impl Prover<'_> {
    /// An answer for `goal`, if an abstraction of it gives one.
    pub(super) fn abstracted(&mut self, goal: TermId, effort: Effort) -> Option<Answer> {
        let is_small = |term| matches!(self.terms.node(term).op, Op::Float(op, _) if is_conversion(op));
        let has_conversions = self.terms.cone(&[goal]).into_iter().any(is_small);
        let coarse = has_conversions.then(|| self.abstracted_once(goal, effort, Conversions::Hidden)).flatten();
        coarse.or_else(|| self.abstracted_once(goal, effort, Conversions::Exact))
    }

    fn abstracted_once(&mut self, goal: TermId, effort: Effort, conversions: Conversions) -> Option<Answer> {
        let terms = self.terms;
        let mut abstraction = Abstraction { terms, conversions, functions: FxHashMap::default(), facts: Vec::new() };
        let weaker = Substitution::default().apply_with(terms, goal, |term, args| match terms.node(term).op {
            Op::Float(op, format) => abstraction.float(op, format, terms.width(term), &args),
            _ => abstraction.of(terms.rebuild(term, args)),
        });
        if abstraction.functions.is_empty() {
            return None;
        }
        let work = if effort == Effort::Brief { self.brief_work } else { 6_000_000 };
        match self.solve(terms.and(weaker, terms.all(abstraction.facts)), Some(work)) {
            Answer::Never => Some(self.by(Method::Abstraction, Answer::Never)),
            Answer::Found(model, _) if model.satisfies(terms, goal) => Some(Answer::Found(model, Method::Abstraction)),
            _ => None,
        }
    }
}

/// What becomes of the float operations whose circuits are small.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Conversions {
    Hidden,
    Exact,
}

fn is_conversion(op: FloatOp) -> bool {
    use FloatOp::{Convert, FromSigned, FromUnsigned, Round, ToSigned, ToUnsigned};
    matches!(op, Round | Convert(_) | FromSigned | FromUnsigned | ToSigned | ToUnsigned)
}

struct Abstraction<'t> {
    terms: &'t Terms,
    conversions: Conversions,
    /// By operator, width of the result and width of the last argument, which settle all other widths.
    functions: FxHashMap<(Op, u32, u32), SymbolId>,
    /// What is kept of the operators' meaning.
    facts: Vec<TermId>,
}

impl Abstraction<'_> {
    fn float(&mut self, op: FloatOp, format: FloatFormat, width: u32, args: &[TermId]) -> TermId {
        let floats = self.terms.floats(format);
        if op == FloatOp::WithNan || is_conversion(op) && self.conversions == Conversions::Exact {
            return floats.circuit(op, width, args);
        }
        let outline = floats.outline(op, args, |args| self.call(&Op::Float(op, format), width, args));
        self.facts.push(outline.fact);
        outline.result
    }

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

    fn call(&mut self, op: &Op, width: u32, args: &[TermId]) -> TermId {
        let key = (op.clone(), width, self.terms.width(args[args.len() - 1]));
        let declare = || {
            self.terms.declare(Symbol { label: format!("{op:?}"), width, marks: Marks::NONE, usual: Usual::Anything })
        };
        self.terms.call(*self.functions.entry(key).or_insert_with(declare), args)
    }

    fn product(&mut self, a: TermId, b: TermId) -> TermId {
        let terms = self.terms;
        let [product, swapped] = [[a, b], [b, a]].map(|args| self.call(&Op::Mul, terms.width(a), &args));
        self.facts.push(terms.eq(product, swapped));
        for (factor, other) in [(a, b), (b, a)] {
            self.facts.push(terms.implies(terms.is_zero(factor), terms.is_zero(product)));
            self.facts.push(terms.implies(terms.eq(factor, terms.number(terms.width(a), 1)), terms.eq(product, other)));
        }
        product
    }

    fn division(&mut self, op: &Op, dividend: TermId, divisor: TermId) -> TermId {
        let terms = self.terms;
        let result = self.call(op, terms.width(dividend), &[dividend, divisor]);
        let fact = match op {
            Op::UDiv => terms.ule(result, dividend),
            Op::URem => terms.and(terms.ule(result, dividend), terms.ult(result, divisor)),
            _ => terms.bool(true),
        };
        self.facts.push(terms.or(terms.is_zero(divisor), fact));
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::encode::Unknowns;
    use crate::solver::{Engine, Solver};
    use std::time::{Duration, Instant};

    /// `goal` gets three doubles, and a way to apply an operation that rounds to nearest.
    fn abstracted(
        goal: impl Fn(&Terms, [TermId; 3], &dyn Fn(FloatOp, TermId, TermId) -> TermId) -> TermId,
    ) -> Option<Answer> {
        let terms = Terms::default();
        let apply = |op, x, y| terms.floats(FloatFormat::Double).apply(op, &[terms.number(3, 1), x, y]);
        let goal = goal(&terms, [(); 3].map(|()| terms.fresh("x", 64)), &apply);
        let (unknowns, deadline) = (Unknowns::new(&terms), Instant::now() + Duration::from_secs(60));
        Prover::new(&unknowns, &mut Solver::new(Engine::Linked, None), deadline).abstracted(goal, Effort::Full)
    }

    #[test]
    fn a_choice_moves_through_a_product() {
        let answer = abstracted(|terms, [x, y, z], apply| {
            let (condition, mul) = (terms.fresh("c", 1), |a, b| apply(FloatOp::Mul, a, b));
            terms.ne(mul(terms.ite(condition, x, z), y), terms.ite(condition, mul(x, y), mul(y, z)))
        });
        assert!(matches!(answer, Some(Answer::Never)));
    }

    #[test]
    fn swapping_a_difference_negates_it_unless_it_is_zero() {
        let differs = |excuses_zero: bool| {
            abstracted(|terms, [x, y, _], apply| {
                let floats = terms.floats(FloatFormat::Double);
                let negate = |a| terms.concat([terms.not(terms.sign(a)), terms.resize(a, 63)]);
                let [forth, back] = [(x, y), (y, x)].map(|(a, b)| apply(FloatOp::Add, a, negate(b)));
                let excuse = terms.or(floats.is_nan(forth), terms.and(terms.bool(excuses_zero), floats.is_zero(forth)));
                terms.and_not(terms.ne(negate(forth), back), excuse)
            })
        };
        assert!(matches!(differs(true), Some(Answer::Never)));
        assert!(matches!(differs(false), Some(Answer::Found(..))));
    }

    #[test]
    fn addition_is_not_taken_to_associate() {
        let answer = abstracted(|terms, [x, y, z], apply| {
            let add = |a, b| apply(FloatOp::Add, a, b);
            terms.ne(add(add(x, y), z), add(x, add(y, z)))
        });
        assert!(!matches!(answer, Some(Answer::Never)));
    }
}
