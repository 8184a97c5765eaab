//! Treats multiplication, division and floating point as uninterpreted functions. Most proofs need only that equal
//! operands give equal results, and a solver finds that at once when the circuits are out of the way.

use super::{Answer, Effort, Prover, Technique};
use crate::bits::Bits;
use crate::float_format::FloatFormat;
use crate::stats::Step;
use crate::term::{
    Args, FloatOp, Marks, Model, Node, Op, Substitution, Symbol, SymbolId, TermId, Terms, Usual, spare_sign_bits,
};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// Narrower circuits are no burden.
const MIN_WIDTH: u32 = 9;
const MAX_ROUNDS: usize = 3;

impl Prover<'_> {
    /// An answer for `goal`, if an abstraction of it gives one.
    pub(super) fn abstracted(&mut self, goal: TermId, effort: Effort) -> Option<Answer> {
        let _timer = Step::Abstraction.begin();
        let is_small = |term| matches!(self.terms.node(term).op, Op::Float(op, _) if is_conversion(op));
        let has_conversions = self.terms.cone(&[goal]).into_iter().any(is_small);
        let coarse = has_conversions.then(|| self.abstracted_once(goal, effort, Conversions::Hidden)).flatten();
        coarse.or_else(|| self.abstracted_once(goal, effort, Conversions::Exact))
    }

    fn abstracted_once(&mut self, goal: TermId, effort: Effort, conversions: Conversions) -> Option<Answer> {
        let terms = self.terms;
        let mut abstraction = Abstraction::new(terms, goal, conversions);
        let weaker = Substitution::default().apply_with(terms, goal, |term, args| match terms.node(term).op {
            Op::Float(op, format) => abstraction.float(op, format, terms.width(term), &args),
            _ => abstraction.of(terms.rebuild(term, args)),
        });
        if abstraction.functions.is_empty() {
            return None;
        }
        abstraction.relate_products();
        let work = if effort == Effort::Brief { self.budget.brief_work } else { 6_000_000 };
        for _ in 0..MAX_ROUNDS {
            match self.solve(terms.and(weaker, terms.all(abstraction.facts.clone())), Some(work)) {
                Answer::Never => return Some(self.by(Technique::Abstraction, Answer::Never)),
                Answer::Found(model, _) if model.satisfies(terms, goal) => {
                    return Some(Answer::Found(model, Technique::Abstraction));
                }
                Answer::Found(model, _) if abstraction.correct(&model) => {}
                _ => break,
            }
        }
        None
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
    division_width: u32,
    /// By their factors, the lesser first.
    products: BTreeMap<[TermId; 2], TermId>,
    /// Each float operation with a constant operand, and what stands for it.
    with_constants: Vec<(Node, TermId)>,
}

impl<'t> Abstraction<'t> {
    fn new(terms: &'t Terms, goal: TermId, conversions: Conversions) -> Self {
        let divides = |&term: &TermId| matches!(terms.node(term).op, Op::UDiv | Op::URem | Op::SDiv | Op::SRem);
        let widths = terms.cone(&[goal]).into_iter().filter(divides).map(|term| terms.width(term));
        let (functions, facts, products, with_constants) = Default::default();
        Self {
            terms,
            conversions,
            functions,
            facts,
            division_width: widths.max().unwrap_or(0),
            products,
            with_constants,
        }
    }

    /// Adds the true results where `model` has wrong ones, if it does. A compiler may have folded just those.
    fn correct(&mut self, model: &Model) -> bool {
        let (terms, count) = (self.terms, self.facts.len());
        for (node, result) in &self.with_constants {
            let values: Args = node.args.iter().map(|&arg| terms.constant(model.evaluate(terms, arg))).collect();
            let is_so = terms.all(node.args.iter().zip(&values).map(|(&arg, &value)| terms.eq(arg, value)));
            let fact = terms.implies(is_so, terms.eq(*result, terms.make(node.op.clone(), node.width, values)));
            self.facts.extend((!model.satisfies(terms, fact)).then_some(fact));
        }
        self.facts.len() > count
    }

    fn float(&mut self, op: FloatOp, format: FloatFormat, width: u32, args: &[TermId]) -> TermId {
        let floats = self.terms.floats(format);
        if op == FloatOp::WithNan || is_conversion(op) && self.conversions == Conversions::Exact {
            return floats.circuit(op, width, args);
        }
        let outline = floats.outline(op, args, |args| self.call(&Op::Float(op, format), width, args));
        self.facts.push(outline.fact);
        let is_constant = |&arg: &TermId| self.terms.width(arg) == width && self.terms.as_const(arg).is_some();
        if args.iter().any(is_constant) {
            self.with_constants.push((Node { op: Op::Float(op, format), width, args: args.into() }, outline.result));
        }
        outline.result
    }

    fn of(&mut self, term: TermId) -> TermId {
        let (terms, node) = (self.terms, self.terms.node(term));
        let (constants, factors): (Vec<TermId>, Vec<TermId>) =
            node.args.iter().partition(|&&arg| terms.as_const(arg).is_some());
        match node.op {
            Op::UDiv | Op::URem | Op::SDiv | Op::SRem if self.division_width >= MIN_WIDTH.max(node.width) => {
                self.division(&node.op, [node.args[0], node.args[1]])
            }
            _ if node.width < MIN_WIDTH => term,
            Op::Mul if factors.len() > 1 => {
                let product = factors.into_iter().reduce(|a, b| self.product(a, b)).expect("there are factors");
                terms.fold(Op::Mul, node.width, constants.into_iter().chain([product]))
            }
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
        self.products.insert([a.min(b), a.max(b)], product);
        self.bound_product(product, [a, b]);
        for (factor, other) in [(a, b), (b, a)] {
            self.facts.push(terms.implies(terms.is_zero(factor), terms.is_zero(product)));
            self.facts.push(terms.implies(terms.eq(factor, terms.number(terms.width(a), 1)), terms.eq(product, other)));
        }
        product
    }

    /// The low bits of a product are the product of its factors' low bits.
    fn relate_products(&mut self) {
        let terms = self.terms;
        let widths: BTreeSet<_> = self.products.values().map(|&product| terms.width(product)).collect();
        for (factors, &wide) in &self.products {
            for &width in widths.range(..terms.width(wide)) {
                let [a, b] = factors.map(|factor| terms.resize(factor, width));
                let narrow = self.products.get(&[a.min(b), a.max(b)]);
                self.facts.extend(narrow.map(|&narrow| terms.eq(narrow, terms.resize(wide, width))));
            }
        }
    }

    /// The least and the greatest signed value of a product of extended values, if it cannot wrap.
    fn bound_product(&mut self, product: TermId, factors: [TermId; 2]) {
        let (terms, width) = (self.terms, self.terms.width(product));
        let [a, b] = factors.map(|factor| {
            let known = terms.known(factor);
            let least = Bits::signed_min(width).ashr(spare_sign_bits(terms, factor));
            let ends = if known.is_negative().is_some() {
                [known.min.clone(), known.max.clone()]
            } else {
                [least.not(), least]
            };
            ends.map(|end| end.resize_signed(2 * width))
        });
        let corners = || a.iter().flat_map(|a| b.iter().map(|b| a.mul(b)));
        let least = corners().reduce(|least, next| if next.slt(&least) { next } else { least });
        let greatest = corners().reduce(|greatest, next| if greatest.slt(&next) { next } else { greatest });
        let fitting = |end: Option<Bits>| {
            end.filter(|end| end.resize(width).resize_signed(2 * width) == *end)
                .map(|end| terms.constant(end.resize(width)))
        };
        if let Some((least, greatest)) = fitting(least).zip(fitting(greatest)) {
            self.facts.extend([terms.sle(least, product), terms.sle(product, greatest)]);
        }
    }

    /// All divisions share two functions, over magnitudes at the greatest width. So one that a compiler has narrowed,
    /// or made unsigned, still gets the same arguments.
    fn division(&mut self, op: &Op, operands: [TermId; 2]) -> TermId {
        let (terms, width, wide) = (self.terms, self.terms.width(operands[0]), self.division_width);
        let signs = operands.map(|it| terms.and(terms.bool(matches!(op, Op::SDiv | Op::SRem)), terms.sign(it)));
        let negated_if = |condition, value| terms.ite(condition, terms.neg(value), value);
        let [a, b] = [0, 1].map(|at| negated_if(signs[at], operands[at]));
        let is_quotient = matches!(op, Op::UDiv | Op::SDiv);
        let function = if is_quotient { Op::UDiv } else { Op::URem };
        let called = terms.resize(self.call(&function, wide, &[a, b].map(|it| terms.resize(it, wide))), width);
        let (half, is) = (terms.lshr_by(a, 1), |value| terms.eq(called, value));
        let [zero, one] = [0, 1].map(|value| terms.number(width, value));
        let [by_zero, never, once, often] = if is_quotient {
            let at_most = terms.ite(terms.eq(b, one), is(a), terms.ule(called, half));
            [is(terms.ones(width)), is(zero), is(one), terms.and(terms.ult(one, called), at_most)]
        } else {
            [is(a), is(a), is(terms.sub(a, b)), terms.ult(called, b)]
        };
        let fact = terms.ite(terms.ult(a, b), never, terms.ite(terms.ult(half, b), once, often));
        self.facts.push(terms.ite(terms.is_zero(b), by_zero, fact));
        negated_if(if is_quotient { terms.xor(signs[0], signs[1]) } else { signs[0] }, called)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::Deadline;
    use crate::decide::Budget;
    use crate::encode::Unknowns;
    use crate::solver::{Engine, Solver};
    use std::time::Duration;

    /// `goal` gets three doubles, and a way to apply an operation that rounds to nearest.
    fn abstracted(
        goal: impl Fn(&Terms, [TermId; 3], &dyn Fn(FloatOp, TermId, TermId) -> TermId) -> TermId,
    ) -> Option<Answer> {
        let terms = Terms::default();
        let apply = |op, x, y| terms.floats(FloatFormat::Double).apply(op, &[terms.number(3, 1), x, y]);
        let goal = goal(&terms, [(); 3].map(|()| terms.fresh("x", 64)), &apply);
        let (unknowns, budget) = (Unknowns::new(&terms), Budget::until(Deadline::after(Duration::from_secs(60))));
        let solver = Solver::new(Engine::Linked, None).into();
        Prover::new(&unknowns, &solver, budget, Default::default()).abstracted(goal, Effort::Full)
    }

    /// With the true operators in place of the functions, the facts must hold and the result must be the term's.
    #[test]
    fn what_is_kept_of_divisions_and_products_is_true() {
        const WIDTH: u32 = 9;
        let terms = Terms::default();
        let [x, y] = [(); 2].map(|()| terms.fresh("x", 5));
        let extended =
            |it| [terms.resize(it, WIDTH), terms.resize_signed(it, WIDTH), terms.not(terms.resize(it, WIDTH))];
        let operands =
            extended(x).into_iter().flat_map(|a| extended(terms.resize(y, 3)).map(|b| [a, b])).chain([[x, y]]);
        for ([a, b], op) in operands.flat_map(|it| [Op::Mul, Op::UDiv, Op::URem, Op::SDiv, Op::SRem].map(|op| (it, op)))
        {
            let term = terms.binary(op.clone(), a, b);
            let mut abstraction =
                Abstraction { division_width: WIDTH + 2, ..Abstraction::new(&terms, term, Conversions::Exact) };
            let result = if op == Op::Mul { abstraction.product(a, b) } else { abstraction.division(&op, [a, b]) };
            let claim = terms.and(terms.eq(result, term), terms.all(abstraction.facts));
            let exact = Substitution::default().apply_with(&terms, claim, |term, args| {
                let meaning =
                    abstraction.functions.iter().find(|(_, symbol)| terms.node(term).op == Op::Symbol(**symbol));
                meaning.map_or_else(
                    || terms.rebuild(term, args.clone()),
                    |((op, ..), _)| terms.binary(op.clone(), args[0], args[1]),
                )
            });
            assert!(!crate::decide::testing::is_satisfiable(&terms, terms.not(exact)), "{op:?} of {a:?} and {b:?}");
        }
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
    fn a_product_is_the_wide_one_if_that_fits() {
        let differs = |fits: bool| {
            abstracted(|terms, [x, y, _], _| {
                let (narrow, wide) = (terms.mul(x, y), terms.mul(terms.resize(x, 128), terms.resize(y, 128)));
                let premise = terms.implies(terms.bool(fits), terms.is_zero(terms.extract(wide, 64, 64)));
                terms.and(premise, terms.ne(wide, terms.resize(narrow, 128)))
            })
        };
        assert!(matches!(differs(true), Some(Answer::Never)));
        assert!(!matches!(differs(false), Some(Answer::Never)));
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
