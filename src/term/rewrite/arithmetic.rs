//! Rules for sums, products, divisions and shifts.

use crate::bits::Bits;
use crate::term::{Args, Linear, Node, Op, TermId, Terms};

/// A product of more factors stays nested: repeated squaring would double the list each time.
const MAX_FACTORS: usize = 8;

/// `(x + y) + (2 * x - y)` becomes `3 * x`.
pub fn sum_collects(terms: &Terms, node: &Node) -> Option<TermId> {
    if node.width == 1 {
        return Some(terms.fold(Op::Xor, 1, node.args.clone()));
    }
    let mut sum = Linear::zero(node.width);
    node.args.iter().for_each(|&arg| sum.add(terms, arg, &Bits::new(node.width, 1)));
    Some(sum.to_term(terms))
}

/// `(2 * x) * (3 * y)` becomes `6 * (x * y)`, and `3 * (x + 1)` becomes `3 * x + 3`.
pub fn product_collects(terms: &Terms, node: &Node) -> Option<TermId> {
    if node.width == 1 {
        return Some(terms.all(node.args.clone()));
    }
    let mut weight = Bits::new(node.width, 1);
    let mut factors = Args::new();
    for &arg in &node.args {
        let sum = Linear::of(terms, arg);
        match sum.weights.first_key_value() {
            None => weight = weight.mul(&sum.constant),
            Some((&atom, own)) if sum.weights.len() == 1 && sum.constant.is_zero() => {
                weight = weight.mul(own);
                let inner = terms.args_of(atom, &Op::Mul).filter(|inner| inner.len() <= MAX_FACTORS);
                factors.extend_from_slice(inner.unwrap_or(&[atom]));
            }
            Some(_) => factors.push(arg),
        }
    }
    factors.sort_unstable();
    if factors == node.args {
        return None;
    }
    let mut scaled = Linear::zero(node.width);
    scaled.add(terms, terms.fold(Op::Mul, node.width, factors), &weight);
    Some(scaled.to_term(terms))
}

/// `x / 8` becomes a shift and `x % 8` a mask.
pub fn divides_by_power_of_two(terms: &Terms, node: &Node) -> Option<TermId> {
    let exponent = terms.as_const(node.args[1])?.log2()?;
    Some(match node.op {
        Op::UDiv => terms.lshr_by(node.args[0], exponent),
        _ => terms.and(node.args[0], terms.constant(Bits::low_mask(node.width, exponent))),
    })
}

/// `x / (4 << y)` becomes a shift and `x % (4 << y)` a mask; the same for `4 >> y`.
pub fn divides_by_shifted_bit(terms: &Terms, node: &Node) -> Option<TermId> {
    let (dividend, divisor, shift) = (node.args[0], node.args[1], terms.node(node.args[1]));
    let &[bit, amount] = &shift.args[..] else { return None };
    let exponent = terms.as_const(bit).filter(|_| matches!(shift.op, Op::Shl | Op::LShr))?.log2()?;
    if node.op == Op::URem {
        return Some(terms.and(dividend, terms.plus(divisor, -1)));
    }
    let places = terms.plus(if shift.op == Op::Shl { amount } else { terms.neg(amount) }, exponent);
    Some(terms.ite(terms.is_zero(divisor), terms.ones(node.width), terms.binary(Op::LShr, dividend, places)))
}

/// `x / x` is 1 unless `x` is 0, and `x % x` is 0.
pub fn divides_by_itself(terms: &Terms, node: &Node) -> Option<TermId> {
    (node.args[0] == node.args[1]).then(|| match node.op {
        Op::UDiv | Op::SDiv => {
            terms.ite(terms.is_zero(node.args[0]), terms.ones(node.width), terms.number(node.width, 1))
        }
        _ => terms.zero(node.width),
    })
}

/// A dividend that is below its divisor is the remainder.
pub fn divides_small_by_large(terms: &Terms, node: &Node) -> Option<TermId> {
    let is_smaller = terms.known(node.args[0]).max.ult(&terms.known(node.args[1]).min);
    is_smaller.then(|| if node.op == Op::UDiv { terms.zero(node.width) } else { node.args[0] })
}

/// Operands with leading zeros are divided in the narrower width.
pub fn division_narrows(terms: &Terms, node: &Node) -> Option<TermId> {
    let spare = node.args.iter().map(|&arg| terms.known(arg).max.leading_zeros()).min()?;
    if spare == 0 || spare == node.width {
        return None;
    }
    let [dividend, divisor] = [0, 1].map(|at| terms.resize(node.args[at], node.width - spare));
    // A quotient by zero is all ones, at any width.
    let top = if node.op == Op::UDiv { terms.fill(terms.is_zero(divisor), spare) } else { terms.zero(spare) };
    Some(terms.concat([top, terms.binary(node.op.clone(), dividend, divisor)]))
}

/// Signed division by 1 or -1.
pub fn divides_by_unit(terms: &Terms, node: &Node) -> Option<TermId> {
    terms.as_const(node.args[1]).filter(|divisor| divisor.abs().is_one())?;
    Some(if node.op == Op::SDiv { terms.mul(node.args[0], node.args[1]) } else { terms.zero(node.width) })
}

/// Signed division of operands that are not negative is unsigned division.
pub fn signed_division_of_naturals(terms: &Terms, node: &Node) -> Option<TermId> {
    let unsigned = if node.op == Op::SDiv { Op::UDiv } else { Op::URem };
    let are_natural = node.args.iter().all(|&arg| terms.known(arg).is_negative() == Some(false));
    are_natural.then(|| terms.binary(unsigned, node.args[0], node.args[1]))
}

/// A shift by a constant only moves slices.
pub fn shifts_by_constant(terms: &Terms, node: &Node) -> Option<TermId> {
    let amount = terms.as_const(node.args[1])?.shift_amount();
    Some(match node.op {
        Op::Shl => terms.shl_by(node.args[0], amount),
        Op::LShr => terms.lshr_by(node.args[0], amount),
        _ => terms.ashr_by(node.args[0], amount),
    })
}

/// An arithmetic shift of a value that is not negative is a logical one.
pub fn shifts_natural(terms: &Terms, node: &Node) -> Option<TermId> {
    let applies = node.op == Op::AShr && terms.known(node.args[0]).is_negative() == Some(false);
    applies.then(|| terms.binary(Op::LShr, node.args[0], node.args[1]))
}
