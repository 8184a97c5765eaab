//! Rules for equations and for the two orders.

use super::slices::ranges_between_seams;
use crate::bits::Bits;
use crate::term::{Linear, Node, Op, TermId, Terms};

fn sides(node: &Node) -> [TermId; 2] {
    [node.args[0], node.args[1]]
}

/// What an order adds to its operands to become the unsigned one.
fn bias(op: &Op, width: u32) -> Bits {
    if *op == Op::Slt { Bits::signed_min(width) } else { Bits::zero(width) }
}

/// `x < x` is false, and known bits often settle a comparison.
pub fn is_decided(terms: &Terms, node: &Node) -> Option<TermId> {
    let [a, b] = sides(node);
    if a == b {
        return Some(terms.bool(node.op == Op::Eq));
    }
    let bias = bias(&node.op, terms.width(a));
    let [(a_min, a_max), (b_min, b_max)] = [a, b].map(|side| {
        let (known, open) = (terms.known(side), terms.known(side).open());
        (known.min.xor(&bias).and(&open.not()), known.max.xor(&bias).or(&open))
    });
    let truth = match node.op {
        Op::Eq if !a_min.and(&b_max.not()).or(&b_min.and(&a_max.not())).is_zero() => false,
        Op::Eq => return None,
        _ if a_max.ult(&b_min) => true,
        _ if !a_min.ult(&b_max) => false,
        _ => return None,
    };
    Some(terms.bool(truth))
}

/// Comparisons of single bits are logic.
pub fn on_bits_is_logic(terms: &Terms, node: &Node) -> Option<TermId> {
    let [a, b] = sides(node);
    (terms.width(a) == 1).then(|| match node.op {
        Op::Eq => terms.not(terms.xor(a, b)),
        Op::Ult => terms.and_not(b, a),
        _ => terms.and_not(a, b),
    })
}

/// `3 < x` becomes `!(x < 4)`.
pub fn constant_goes_right(terms: &Terms, node: &Node) -> Option<TermId> {
    let [a, b] = sides(node);
    let next = Some(terms.as_const(a)?.plus(1)).filter(|next| *next != bias(&node.op, next.width()))?;
    Some(terms.not(terms.compare(node.op.clone(), b, terms.constant(next))))
}

/// How many of the top bits are known to be copies of the bit below them.
pub fn spare_sign_bits(terms: &Terms, term: TermId) -> u32 {
    let known = terms.known(term);
    let spare = known.max.leading_zeros().max(known.min.leading_ones()).saturating_sub(1);
    let Some(&[top, next, ..]) = terms.args_of(term, &Op::Concat) else { return spare };
    if top == terms.fill(terms.sign(next), terms.width(top)) { spare.max(terms.width(top)) } else { spare }
}

/// Two sign extensions compare as what they extend.
pub fn narrows_sign_extensions(terms: &Terms, node: &Node) -> Option<TermId> {
    let [a, b] = sides(node);
    let spare = spare_sign_bits(terms, a).min(spare_sign_bits(terms, b));
    let narrow = |side| terms.resize(side, terms.width(a) - spare);
    (spare > 0).then(|| terms.compare(node.op.clone(), narrow(a), narrow(b)))
}

/// `a ++ b == y` becomes `a == y_high && b == y_low`, unless `y` is arithmetic, which is best left whole.
pub fn equation_splits_at_seams(terms: &Terms, node: &Node) -> Option<TermId> {
    let [a, b] = sides(node);
    if node.args.iter().any(|&side| matches!(terms.node(side).op, Op::Add | Op::Mul)) {
        return None;
    }
    let ranges = ranges_between_seams(terms, &node.args, Vec::new())?;
    let equal_in = |(low, width)| terms.eq(terms.extract(a, low, width), terms.extract(b, low, width));
    Some(terms.all(ranges.into_iter().map(equal_in)))
}

/// `x ^ y == x ^ z` becomes `y == z`, and `x ^ y == 0` becomes `x == y`.
pub fn equation_cancels_xor(terms: &Terms, node: &Node) -> Option<TermId> {
    let [a, b] = sides(node);
    let width = terms.width(a);
    let operands = |side: TermId| match terms.args_of(side, &Op::Xor) {
        Some(operands) => operands.to_vec(),
        None if side == terms.zero(width) => Vec::new(),
        None => vec![side],
    };
    let (left, right) = (operands(a), operands(b));
    let rest: Vec<_> = left.iter().chain(&right).copied().filter(|x| left.contains(x) != right.contains(x)).collect();
    let is_simpler = rest.len() < left.len() + right.len() || (rest.len() == 2 && left.len() != 1);
    let (&first, others) = rest.split_first().filter(|_| is_simpler)?;
    Some(terms.eq(first, terms.fold(Op::Xor, width, others.iter().copied())))
}

/// `x + y + 1 == y + 3` becomes `x == 2`: common summands cancel and the rest are put in a fixed order.
pub fn equation_balances(terms: &Terms, node: &Node) -> Option<TermId> {
    let [a, b] = sides(node);
    let width = terms.width(a);
    if !node.args.iter().any(|&side| matches!(terms.node(side).op, Op::Add | Op::Mul | Op::Not)) {
        return None;
    }
    let difference = Linear::difference(terms, a, b);
    let Some(first) = difference.weights.values().next() else {
        return Some(terms.bool(difference.constant.is_zero()));
    };
    let all_alike = difference.weights.values().all(|weight| weight.abs() == first.abs());
    let scale = match first.inverse() {
        Some(inverse) if all_alike => inverse,
        _ if first.is_negative() && *first != first.neg() => Bits::ones(width),
        _ => Bits::new(width, 1),
    };
    let (mut left, mut right) = (Linear::zero(width), Linear::zero(width));
    right.constant = difference.constant.mul(&scale).neg();
    for (&atom, weight) in &difference.weights {
        match weight.mul(&scale) {
            weight if weight.is_negative() && !left.weights.is_empty() => right.weights.insert(atom, weight.neg()),
            weight => left.weights.insert(atom, weight),
        };
    }
    let mut balanced = [left.to_term(terms), right.to_term(terms)];
    balanced.sort_unstable();
    let is_arithmetic = |side: &TermId| matches!(terms.node(*side).op, Op::Add | Op::Mul | Op::Not);
    // Balancing again could give yet another form, so a result that still has arithmetic is final.
    Some(if balanced.iter().any(is_arithmetic) && balanced[0] != balanced[1] {
        terms.intern(Node { op: Op::Eq, width: 1, args: balanced[..].into() })
    } else {
        terms.eq(balanced[0], balanced[1])
    })
}

/// `x < 1` becomes `x == 0`, and `x < max` becomes `x != max`.
pub fn order_near_an_end(terms: &Terms, node: &Node) -> Option<TermId> {
    let [a, b] = sides(node);
    let least = bias(&node.op, terms.width(a));
    match terms.as_const(b)?.xor(&least) {
        bound if bound.is_one() => Some(terms.eq(a, terms.constant(least))),
        bound if bound.is_ones() => Some(terms.ne(a, b)),
        _ => None,
    }
}

/// With both signs known and equal, the signed order is the unsigned one.
pub fn signs_are_known(terms: &Terms, node: &Node) -> Option<TermId> {
    let [a, b] = sides(node);
    (terms.known(a).is_negative()? == terms.known(b).is_negative()?).then(|| terms.ult(a, b))
}

/// Leading bits that are the same on both sides do not affect the unsigned order.
pub fn order_drops_equal_top(terms: &Terms, node: &Node) -> Option<TermId> {
    let [a, b] = sides(node);
    let (left, right) = (terms.known(a), terms.known(b));
    let same = left.open().or(&right.open()).or(&left.min.xor(&right.min)).leading_zeros();
    let rest = terms.width(a) - same;
    (same > 0 && rest > 0).then(|| terms.ult(terms.resize(a, rest), terms.resize(b, rest)))
}

/// `x < 16` becomes `x[high:4] < 1`: where the right side ends in zeros, the left side's low bits do not matter.
pub fn order_drops_low_bits(terms: &Terms, node: &Node) -> Option<TermId> {
    let [a, b] = sides(node);
    let low = terms.known(b).max.trailing_zeros().min(terms.width(b) - 1);
    (low > 0).then(|| terms.compare(node.op.clone(), terms.above(a, low), terms.above(b, low)))
}
