//! Rules for `not`, `and` and `xor`.

use crate::bits::Bits;
use crate::term::{Args, Linear, Node, Op, TermId, Terms};

/// Longer operand lists stay nested, or a chain would cost its length squared.
const MAX_FLATTENED: usize = 16;

/// `~~x` becomes `x`.
pub fn not_cancels(terms: &Terms, node: &Node) -> Option<TermId> {
    terms.as_not(node.args[0])
}

/// `~(a ++ b)` becomes `~a ++ ~b`, and `~(x + 3)` becomes `-x - 4`.
pub fn not_moves_inward(terms: &Terms, node: &Node) -> Option<TermId> {
    let inner = terms.node(node.args[0]);
    match inner.op {
        Op::Concat => Some(terms.concat(inner.args.iter().map(|&part| terms.not(part)))),
        Op::Add if inner.args.len() <= MAX_FLATTENED => {
            Some(Linear::difference(terms, terms.ones(node.width), node.args[0]).to_term(terms))
        }
        _ => None,
    }
}

fn flattened(terms: &Terms, node: &Node, operands: impl Iterator<Item = TermId>) -> Args {
    let mut flat = Args::new();
    for operand in operands {
        match terms.args_of(operand, &node.op) {
            Some(inner) if inner.len() <= MAX_FLATTENED => flat.extend_from_slice(inner),
            _ => flat.push(operand),
        }
    }
    flat.sort_unstable();
    flat
}

/// `(x & 6) & (x & 3)` becomes `x & 2`, and `x & ~x` becomes 0.
pub fn and_flattens(terms: &Terms, node: &Node) -> Option<TermId> {
    let mut args = flattened(terms, node, node.args.iter().copied());
    args.dedup();
    let mask = args.iter().filter_map(|&arg| terms.as_const(arg)).fold(Bits::ones(node.width), |a, b| a.and(b));
    args.retain(|arg| terms.as_const(*arg).is_none());
    if mask.is_zero() || args.iter().any(|&arg| terms.as_not(arg).is_some_and(|x| args.binary_search(&x).is_ok())) {
        return Some(terms.zero(node.width));
    }
    if !mask.is_ones() {
        args.push(terms.constant(mask));
        args.sort_unstable();
    }
    (args != node.args).then(|| terms.fold(Op::And, node.width, args))
}

/// The operands of the `and` that `term` negates.
fn negated_operands(terms: &Terms, term: TermId) -> Option<&[TermId]> {
    terms.args_of(terms.as_not(term)?, &Op::And).filter(|operands| operands.len() <= MAX_FLATTENED)
}

fn are_complements(terms: &Terms, a: TermId, b: TermId) -> bool {
    terms.as_not(a) == Some(b) || terms.as_not(b) == Some(a)
}

/// `x & ~(x & y)` becomes `x & ~y`, and `x & ~(~x & y)` becomes `x`.
pub fn and_absorbs(terms: &Terms, node: &Node) -> Option<TermId> {
    let holds = |term: &TermId| node.args.binary_search(term).is_ok();
    let fails = |&term: &TermId| match terms.as_not(term) {
        Some(inner) => holds(&inner) || terms.args_of(inner, &Op::And).is_some_and(|all| all.iter().all(holds)),
        None => holds(&terms.not(term)),
    };
    // One operand at a time: two could each be the reason for dropping the other.
    node.args.iter().find_map(|&arg| {
        let operands = negated_operands(terms, arg)?;
        let simpler = if operands.iter().any(fails) {
            terms.ones(node.width)
        } else if operands.iter().any(holds) {
            terms.not(terms.fold(Op::And, node.width, operands.iter().copied().filter(|operand| !holds(operand))))
        } else {
            return None;
        };
        Some(terms.fold(Op::And, node.width, node.args.iter().map(|&other| if other == arg { simpler } else { other })))
    })
}

/// `(r & c) | (r & ~c)` becomes `r`, which is how paths meet again after a branch.
pub fn and_resolves(terms: &Terms, node: &Node) -> Option<TermId> {
    let clauses: Vec<_> = node.args.iter().filter_map(|&arg| Some((arg, negated_operands(terms, arg)?))).collect();
    if clauses.len() > MAX_FLATTENED {
        return None;
    }
    let mut pairs = clauses.iter().enumerate().flat_map(|(at, a)| clauses[..at].iter().map(move |b| (a, b)));
    pairs.find_map(|(&(a, left), &(b, right))| {
        let (common, only_left): (Vec<TermId>, Vec<TermId>) = left.iter().partition(|operand| right.contains(operand));
        if common.is_empty() {
            return None;
        }
        let only_right = right.iter().copied().filter(|operand| !left.contains(operand));
        let rests = [terms.fold(Op::And, node.width, only_left), terms.fold(Op::And, node.width, only_right)];
        are_complements(terms, rests[0], rests[1]).then(|| {
            let others = node.args.iter().copied().filter(|&other| other != a && other != b);
            terms.fold(Op::And, node.width, others.chain([terms.not(terms.fold(Op::And, node.width, common))]))
        })
    })
}

/// `(x ^ y) ^ ~x` becomes `~y`.
pub fn xor_flattens(terms: &Terms, node: &Node) -> Option<TermId> {
    let negations = node.args.iter().filter(|&&arg| terms.as_not(arg).is_some()).count();
    let mut flips = if negations % 2 == 1 { Bits::ones(node.width) } else { Bits::zero(node.width) };
    let mut args = Args::new();
    for arg in flattened(terms, node, node.args.iter().map(|&arg| terms.as_not(arg).unwrap_or(arg))) {
        match terms.as_const(arg) {
            Some(bits) => flips = flips.xor(bits),
            None if args.last() == Some(&arg) => drop(args.pop()),
            None => args.push(arg),
        }
    }
    if flips.is_ones() {
        return Some(terms.not(terms.fold(Op::Xor, node.width, args)));
    }
    if !flips.is_zero() {
        args.push(terms.constant(flips));
        args.sort_unstable();
    }
    (args != node.args).then(|| terms.fold(Op::Xor, node.width, args))
}
