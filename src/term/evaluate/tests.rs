//! The evaluator against Z3, on each operator over bit-vectors. `float::tests::theory` has those over floats.

use super::Model;
use crate::bits::Bits;
use crate::solver::{Engine, Limit, Reply, Solver};
use crate::term::float::tests::{any_integer, effort};
use crate::term::smtlib::Script;
use crate::term::{Node, Op, TermId, Terms};
use fastrand::Rng;
use std::time::Duration;

/// Around the widths at which `Bits` changes its form.
const WIDTHS: [u32; 12] = [1, 2, 3, 4, 8, 32, 63, 64, 65, 128, 129, 300];
/// Operands with this many bits in all are enumerated.
const FEW_BITS: u32 = 8;

/// The values that Z3 finds for the leaves of a script that has a model.
pub fn solve(script: &Script) -> Vec<Bits> {
    match Solver::new(Engine::Z3, None)
        .check(script, Limit { deadline: crate::budget::Deadline::after(Duration::from_secs(600)), work: None })
    {
        Reply::Satisfiable(values) => values,
        Reply::Failed(why) => panic!("{why}:\n{}", script.text),
        Reply::Unsatisfiable | Reply::OutOfBudget => panic!("there is no model of:\n{}", script.text),
    }
}

/// Each operator, with the widths of its result and its operands.
fn shapes(w: u32) -> Vec<(Op, u32, Vec<u32>)> {
    use Op::*;
    let mut shapes = vec![(Ite, w, vec![1, w, w]), (Concat, w + 1, vec![1, w]), (Concat, 2 * w + 3, vec![w, 3, w])];
    shapes.extend([Not, Wire].map(|op| (op, w, vec![w])));
    shapes.extend([And, Xor, Add, Mul, UDiv, URem, SDiv, SRem, Shl, LShr, AShr].map(|op| (op, w, vec![w, w])));
    shapes.extend([And, Xor, Add, Mul].map(|op| (op, w, vec![w, w, w])));
    shapes.extend([Eq, Ult, Slt].map(|op| (op, 1, vec![w, w])));
    shapes.extend([(0, w.div_ceil(2)), (w / 3, w - w / 3), (w - 1, 1)].map(|(low, to)| (Extract { low }, to, vec![w])));
    shapes
}

fn samples(random: &mut Rng, widths: &[u32]) -> Vec<Vec<Bits>> {
    let total: u32 = widths.iter().sum();
    if total <= FEW_BITS {
        let split = |mut rest: u128| {
            let take = |&width: &u32| {
                let bits = Bits::new(width, rest % (1 << width));
                rest >>= width;
                bits
            };
            widths.iter().map(take).collect()
        };
        return (0..1 << total).map(split).collect();
    }
    let corners =
        |w| [Bits::zero(w), Bits::new(w, 1), Bits::ones(w), Bits::signed_min(w), Bits::new(w, (w - 1).into())];
    let corner =
        |turn: usize| widths.iter().zip([turn % 5, turn / 5, 2]).map(|(&w, at)| corners(w)[at].clone()).collect();
    let any = |_| widths.iter().map(|&width| any_integer(random, width)).collect();
    (0..25).map(corner).chain((0..40 * effort()).map(any)).collect()
}

#[test]
fn each_operator_has_the_value_that_z3_gives_it() {
    let mut random = Rng::with_seed(3);
    for (op, width, widths) in WIDTHS.into_iter().flat_map(shapes) {
        let (terms, samples) = (Terms::default(), samples(&mut random, &widths));
        // Building a term as usual would fold it, with the evaluator.
        let node = |op, width, args: &[TermId]| terms.unsimplified(Node { op, width, args: args.into() });
        let apply = |operands: &Vec<Bits>| {
            node(op.clone(), width, &operands.iter().map(|bits| terms.constant(bits.clone())).collect::<Vec<_>>())
        };
        let results: Vec<_> = samples.iter().map(apply).collect();
        let equations: Vec<_> = results.iter().map(|&it| node(Op::Eq, 1, &[terms.fresh("r", width), it])).collect();
        let values = solve(&Script::new(&terms, node(Op::And, 1, &equations), &[]));
        assert_eq!(values.len(), samples.len());
        for ((operands, result), value) in samples.iter().zip(results).zip(values) {
            assert_eq!(Model::default().evaluate(&terms, result), value, "{op:?} on {operands:?}");
        }
    }
}
