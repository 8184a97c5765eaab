//! Has the solver check every rule, on terms from short examples and from a seeded generator.

mod generate;

use super::rules_for;
use crate::bits::Bits;
use crate::float_format::FloatFormat;
use crate::solver::{Engine, Limit, Reply, Solver};
use crate::term::float::tests::{any_float, any_integer, effort};
use crate::term::smtlib::Script;
use crate::term::{FloatOp, Node, Op, Program, TermId, Terms, evaluate};
use fastrand::Rng;
use generate::Generator;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// In the solver's steps. A firing that needs more is left to evaluation, and does not count as proved.
const WORK: u32 = 20_000_000;

const OPERATORS: [Op; 19] = [
    Op::Not,
    Op::And,
    Op::Xor,
    Op::Add,
    Op::Mul,
    Op::UDiv,
    Op::URem,
    Op::SDiv,
    Op::SRem,
    Op::Shl,
    Op::LShr,
    Op::AShr,
    Op::Extract { low: 0 },
    Op::Concat,
    Op::Ite,
    Op::Eq,
    Op::Ult,
    Op::Slt,
    Op::Float(FloatOp::Add, FloatFormat::Half),
];

#[test]
fn every_integer_rule_is_proved() {
    let mut proofs = Proofs::new(4 * effort());
    for width in [8, 3, 1] {
        for seed in 0..40 * effort() as u64 {
            let terms = Terms::default();
            Generator::new(&terms, seed).integers(width);
            proofs.check_firings(&terms, width);
        }
    }
    let terms = Terms::default();
    build_rare_shapes(&terms);
    proofs.check_firings(&terms, 0);
    proofs.assert_covers(|op| !matches!(op, Op::Float(..)));
}

#[test]
fn every_float_rule_is_proved() {
    let (terms, mut proofs) = (Terms::default(), Proofs::new(1));
    build_float_examples(&terms);
    proofs.check_firings(&terms, 0);
    proofs.assert_covers(|op| matches!(op, Op::Float(..)));
}

#[test]
fn integer_terms_keep_their_values() {
    for width in [1, 3, 8, 64, 130] {
        for seed in 0..60 * effort() as u64 {
            let terms = Terms::default();
            assert_values_are_kept(&terms, &Generator::new(&terms, seed).integers(width), seed);
        }
    }
}

#[test]
fn float_terms_keep_their_values() {
    use FloatFormat::{BFloat, Double, Half, Quad, Single};
    for formats in [[Half, Single], [BFloat, Single], [Half, BFloat], [Single, Double], [Double, Quad]] {
        for seed in 0..40 * effort() as u64 {
            let terms = Terms::default();
            assert_values_are_kept(&terms, &Generator::new(&terms, seed).floats(formats), seed);
        }
    }
}

#[test]
fn joining_slices_does_not_start_over() {
    let terms = Terms::default();
    assert_values_are_kept(&terms, &Generator::new(&terms, 489).integers(3), 489);
}

/// The solver can afford this rule only with a constant operand.
#[test]
fn narrowed_arithmetic_keeps_its_value() {
    for (narrow, wide) in FloatFormat::ALL.into_iter().flat_map(|narrow| FloatFormat::ALL.map(|wide| (narrow, wide))) {
        let terms = Terms::default();
        let mode = terms.number(3, 1);
        let extend = |x| terms.floats(wide).apply(FloatOp::Convert(narrow), &[mode, x]);
        let [x, y] = [(); 2].map(|()| extend(terms.fresh(narrow.name(), narrow.width())));
        let binary = [FloatOp::Add, FloatOp::Mul, FloatOp::Div].map(|op| (op, vec![mode, x, y]));
        let others = [(FloatOp::Sqrt, vec![mode, x]), (FloatOp::Round, vec![mode, x]), (FloatOp::Rem, vec![x, y])];
        for (op, args) in binary.into_iter().chain(others) {
            terms.floats(narrow).apply(FloatOp::Convert(wide), &[mode, terms.floats(wide).apply(op, &args)]);
        }
        (0..10 * effort() as u64).for_each(|seed| assert_values_are_kept(&terms, &[], seed));
    }
}

/// Shapes that the generator seldom finds.
fn build_rare_shapes(terms: &Terms) {
    let ([x, y, z], c) = ([(); 3].map(|()| terms.fresh("x", 8)), terms.fresh("c", 1));
    terms.or(terms.and(x, y), terms.and_not(x, y));
    terms.ite(terms.eq(x, y), x, y);
    terms.ite(c, terms.resize(x, 12), terms.resize(y, 12));
    terms.eq(terms.xor(x, y), terms.xor(x, z));
    for (division, shift) in [Op::UDiv, Op::URem].into_iter().flat_map(|op| [(op.clone(), Op::Shl), (op, Op::LShr)]) {
        terms.binary(division, x, terms.binary(shift, terms.number(8, 4), y));
    }
    for division in [Op::UDiv, Op::URem, Op::SDiv, Op::SRem] {
        terms.binary(division, x, x);
    }
}

/// No solver gets through an `fma` of doubles, so the rule that narrows one is tried on constants, where ties are common.
#[test]
fn doubles_hold_enough_of_an_fma_of_halves_and_floats_do_not() {
    let differs_in = |format| {
        let mut random = Rng::with_seed(1);
        (0..20_000).any(|_| {
            let terms = Terms::default();
            let (half, wide, nearest) = (terms.floats(FloatFormat::Half), terms.floats(format), terms.number(3, 1));
            let mut args = [0xffe0, 0xfff0, 0xffff].map(|kept| terms.number(16, random.u16(..) & kept));
            let direct = half.apply(FloatOp::Fma, &[nearest, args[0], args[1], args[2]]);
            args = args.map(|x| wide.apply(FloatOp::Convert(FloatFormat::Half), &[nearest, x]));
            let widened = wide.apply(FloatOp::Fma, &[nearest, args[0], args[1], args[2]]);
            half.apply(FloatOp::Convert(format), &[nearest, widened]) != direct
        })
    };
    assert!(!differs_in(FloatFormat::Double));
    assert!(differs_in(FloatFormat::Single));
}

/// The float rules do not depend on the format, so the narrowest ones keep the proofs short.
fn build_float_examples(terms: &Terms) {
    let (half, single) = (terms.floats(FloatFormat::Half), terms.floats(FloatFormat::Single));
    let [x, y] = [(); 2].map(|()| terms.fresh("x", 16));
    let [nan, minus_zero, three, four] = [0x7e01, 0x8000, 0x4200, 0x4400].map(|bits| terms.number(16, bits));
    let [nearest, up] = [1, 2].map(|mode| terms.number(3, mode));
    half.apply(FloatOp::Round, &[up, half.apply(FloatOp::WithNan, &[x, y])]);
    half.apply(FloatOp::Add, &[up, x, nan]);
    half.apply(FloatOp::Add, &[up, x, minus_zero]);
    half.apply(FloatOp::Div, &[up, x, four]);
    half.apply(FloatOp::Add, &[up, x, x]);
    half.apply(FloatOp::Mul, &[up, three, x]);
    half.apply(FloatOp::Round, &[up, half.apply(FloatOp::Round, &[nearest, x])]);
    half.apply(FloatOp::FromSigned, &[up, terms.resize_signed(x, 20)]);
    let extend = |x| single.apply(FloatOp::Convert(FloatFormat::Half), &[up, x]);
    let product = single.apply(FloatOp::Mul, &[nearest, extend(x), extend(three)]);
    half.apply(FloatOp::Convert(FloatFormat::Single), &[nearest, product]);
}

fn name(op: &Op) -> String {
    format!("{op:?}").split([' ', '(']).next().unwrap().into()
}

/// Counts the proved firings of each rule, by operator and by the width that the terms were made for.
struct Proofs {
    wanted: usize,
    proved: BTreeMap<(&'static str, String, u32), usize>,
}

impl Proofs {
    fn new(wanted: usize) -> Self {
        Self { wanted, proved: BTreeMap::new() }
    }

    fn check_firings(&mut self, terms: &Terms, width: u32) {
        for (rule, node, result) in terms.fired.take() {
            let count = self.proved.entry((rule, name(&node.op), width)).or_default();
            if *count == self.wanted {
                continue;
            }
            let sides = [terms.unsimplified(node.clone()), result];
            let equal = terms.unsimplified(Node { op: Op::Eq, width: 1, args: sides[..].into() });
            let differ = terms.unsimplified(Node { op: Op::Not, width: 1, args: [equal][..].into() });
            // Lowering rebuilds only above float operations, and their circuits owe nothing to the float rules.
            let script = Script::new(terms, differ, &[]);
            let limit = Limit { deadline: crate::budget::Deadline::after(Duration::from_secs(60)), work: Some(WORK) };
            match Solver::new(Engine::Z3, None).check(&script, limit) {
                Reply::Unsatisfiable => *count += 1,
                Reply::OutOfBudget => {}
                Reply::Satisfiable(values) => panic!("{rule} is wrong on {node:?} at {values:?}:\n{}", script.text),
                Reply::Failed(why) => panic!("{why}:\n{}", script.text),
            }
        }
    }

    fn assert_covers(&self, is_wanted: impl Fn(&Op) -> bool) {
        let proved: BTreeSet<_> = self.proved.iter().filter(|(_, count)| **count > 0).map(|(key, _)| key.0).collect();
        let rules = OPERATORS.iter().filter(|op| is_wanted(op)).flat_map(rules_for).map(|(rule, _)| rule);
        let missing: Vec<_> = rules.filter(|rule| !proved.contains(*rule)).collect();
        assert!(missing.is_empty(), "never proved: {missing:?}");
    }
}

/// Checks each term against the node it was asked for as, each firing likewise, and all known bits.
fn assert_values_are_kept(terms: &Terms, asked: &[(Node, TermId)], seed: u64) {
    assert!(!terms.gave_up.get(), "the rules ran in a circle with seed {seed}");
    let mut claims = terms.fired.borrow().clone();
    claims.extend(asked.iter().map(|(node, term)| ("building", node.clone(), *term)));
    let program = Program::new(terms, &(0..terms.len()).map(TermId::new).collect::<Vec<_>>());
    let mut random = Rng::with_seed(seed);
    for _ in 0..16 {
        let values: Vec<Bits> = program.run(|term, symbol, _| match FloatFormat::named(&terms.symbol(symbol).label) {
            Some(format) => any_float(&mut random, format),
            None => any_integer(&mut random, terms.width(term)),
        });
        for (&term, value) in program.order().iter().zip(&values) {
            let known = terms.known(term);
            assert!(value.or(&known.min).and(&known.max) == *value, "{known:?} of {:?}, seed {seed}", terms.node(term));
        }
        for (rule, node, result) in &claims {
            let operand = |index: usize| &values[node.args[index].index()];
            let expected = evaluate::apply(&node.op, node.width, node.args.len(), operand);
            let operands = || (0..node.args.len()).map(operand).collect::<Vec<_>>();
            assert_eq!(values[result.index()], expected, "{rule} on {node:?} at {:?}, seed {seed}", operands());
        }
    }
}
