//! The gates of each operator against the evaluator, which is itself tested against Z3.

use super::*;
use crate::term::{Node, Op};
use fastrand::Rng;
use std::time::Duration;

const WIDTHS: [u32; 8] = [1, 2, 3, 5, 8, 13, 32, 65];

fn answer(terms: &Terms, goal: TermId) -> Option<Model> {
    match check(terms, goal, Limit { deadline: crate::budget::Deadline::after(Duration::from_secs(600)), work: None }) {
        Reply::Satisfiable(model) => Some(model),
        Reply::Unsatisfiable => None,
        Reply::OutOfBudget | Reply::Failed(_) => panic!("there is no answer"),
    }
}

fn value(random: &mut Rng, width: u32) -> Bits {
    let corners = [Bits::zero(width), Bits::signed_min(width), Bits::new(width, random.u128(..=u128::from(width)))];
    let any = Bits::new(width, random.u128(..)).ashr(random.u32(..width));
    corners.get(random.usize(..6)).map_or(any, |corner| corner.plus(random.i128(-1..=1)))
}

/// Gates simplify by what their operands share, so these are made of constants and of bits that recur.
fn operand(terms: &Terms, random: &mut Rng, variables: &[TermId], width: u32) -> TermId {
    let node = |op, width, args: &[TermId]| terms.unsimplified(Node { op, width, args: args.into() });
    let whole = variables[random.usize(..variables.len())];
    let bit = |random: &mut Rng| {
        let plain = node(Op::Extract { low: random.u32(..terms.width(whole).min(2)) }, 1, &[whole]);
        [terms.bool(random.bool()), plain, node(Op::Not, 1, &[plain])][random.usize(..3)]
    };
    match random.u8(..6) {
        0 => terms.constant(value(random, width)),
        1 if width > 1 => node(Op::Concat, width, &(0..width).map(|_| bit(random)).collect::<Vec<_>>()),
        _ if terms.width(whole) != width => bit(random),
        2 => node(Op::Mul, width, &[terms.ones(width), whole]),
        _ => whole,
    }
}

#[test]
fn each_operator_gives_the_value_of_the_evaluator_and_no_other() {
    use Op::*;
    let mut random = Rng::with_seed(1);
    let ops = [Not, Wire, And, Xor, Add, Mul, UDiv, URem, SDiv, SRem, Shl, LShr, AShr, Ite, Eq, Ult, Slt];
    for (op, width) in ops.iter().flat_map(|op| WIDTHS.map(|width| (op, width))) {
        for _ in 0..if width <= 8 { 120 } else { 12 } {
            let (terms, mut inputs) = (Terms::default(), Model::default());
            let node = |op, width, args: &[TermId]| terms.unsimplified(Node { op, width, args: args.into() });
            let variables = [(); 2].map(|()| terms.fresh("x", width));
            let widths = match op {
                Not | Wire => vec![width],
                And | Xor | Add | Mul => vec![width; random.usize(2..4)],
                Ite => vec![1, width, width],
                _ => vec![width; 2],
            };
            let args: Vec<_> = widths.iter().map(|&width| operand(&terms, &mut random, &variables, width)).collect();
            let result = node(op.clone(), if matches!(op, Eq | Ult | Slt) { 1 } else { width }, &args);
            let fixed = variables.map(|variable| {
                let value = value(&mut random, width);
                inputs.set(terms.as_variable(variable).unwrap(), &[], value.clone());
                node(Eq, 1, &[variable, terms.constant(value)])
            });
            let is_right = node(Eq, 1, &[result, terms.constant(inputs.evaluate(&terms, result))]);
            let [right, wrong] =
                [is_right, node(Not, 1, &[is_right])].map(|it| node(And, 1, &[fixed[0], fixed[1], it]));
            let place =
                format!("{op:?} of {:?}", args.iter().map(|&it| inputs.evaluate(&terms, it)).collect::<Vec<_>>());
            assert!(answer(&terms, right).is_some_and(|model| model.satisfies(&terms, right)), "{place}");
            assert!(answer(&terms, wrong).is_none(), "{place}");
        }
    }
}

#[test]
fn a_query_that_needs_more_work_than_it_may_have_is_given_up() {
    let terms = Terms::default();
    let [x, y] = [(); 2].map(|()| terms.resize(terms.fresh("x", 32), 64));
    let factors_a_prime = terms.eq(terms.mul(x, y), terms.number(64, (1u64 << 61) - 1));
    for work in [100, 100_000] {
        let limit = Limit { deadline: crate::budget::Deadline::after(Duration::from_secs(600)), work: Some(work) };
        assert!(matches!(check(&terms, factors_a_prime, limit), Reply::OutOfBudget));
    }
}
