//! The rules that bring float operations to normal form. They follow what compilers do, so that both sides meet.

use super::fields::{bias, holds, precision};
use super::{FloatOp, Floats, Mode};
use crate::bits::Bits;
use crate::float_format::FloatFormat;
use crate::term::rewrite::spare_sign_bits;
use crate::term::{Args, Node, Op, TermId, Terms};

fn with_args(terms: &Terms, node: &Node, args: Args) -> Option<TermId> {
    (args != node.args).then(|| terms.make(node.op.clone(), node.width, args))
}

/// `with_nan(r, n) + y` becomes `r + y`.
pub fn ignores_payloads(terms: &Terms, node: &Node) -> Option<TermId> {
    let (floats, op) = Floats::of_node(terms, node)?;
    let mut args = node.args.clone();
    args[op.numbers()].iter_mut().for_each(|arg| *arg = floats.source(op).number(*arg));
    with_args(terms, node, args)
}

/// `x + NaN` becomes NaN, and `with_nan(r, n)` becomes `r` if that is never one.
pub fn nan_is_decided(terms: &Terms, node: &Node) -> Option<TermId> {
    let (floats, op) = Floats::of_node(terms, node).filter(|(_, op)| op.gives_float())?;
    match (op == FloatOp::WithNan, terms.as_bool(floats.gives_nan(op, &node.args))?) {
        (true, false) => Some(node.args[0]),
        (false, true) => Some(floats.nan()),
        _ => None,
    }
}

/// `x * y` becomes `|x| * |y|` with a sign put on, if rounding does not look at the sign.
pub fn signs_move_out(terms: &Terms, node: &Node) -> Option<TermId> {
    let (floats, op) = Floats::of_node(terms, node)?;
    let signed = match op {
        FloatOp::Rem => 0..1,
        FloatOp::Mul | FloatOp::Div | FloatOp::Round | FloatOp::Convert(_) | FloatOp::Scale
            if terms.is_true(Mode::is_symmetric(terms, node.args[0])) =>
        {
            op.numbers()
        }
        _ => return None,
    };
    if node.args[op.numbers()].iter().all(|&arg| terms.is_false(terms.sign(arg))) {
        return None;
    }
    let sign = terms.fold(Op::Xor, 1, node.args[signed].iter().map(|&arg| terms.sign(arg)));
    let mut args = node.args.clone();
    args[op.numbers()].iter_mut().for_each(|arg| *arg = floats.source(op).abs(*arg));
    Some(floats.canonical(floats.with_sign(sign, floats.apply(op, &args))))
}

/// Operands that commute are sorted, and the first factor of an `fma` gives its sign to the second.
pub fn operands_are_sorted(terms: &Terms, node: &Node) -> Option<TermId> {
    let (floats, op) = Floats::of_node(terms, node)?;
    let mut args = node.args.clone();
    match op {
        FloatOp::Add | FloatOp::Mul => args[1..].sort_unstable(),
        FloatOp::Fma => {
            let sign = terms.xor(terms.sign(args[1]), terms.sign(args[2]));
            args[1..3].sort_by_key(|&factor| floats.magnitude(factor));
            (args[1], args[2]) = (floats.abs(args[1]), floats.with_sign(sign, args[2]));
        }
        _ => return None,
    }
    with_args(terms, node, args)
}

/// `x * 1`, `x + -0` and their kin become `x`; an `fma` with such an operand becomes its other half.
pub fn drops_neutral_operand(terms: &Terms, node: &Node) -> Option<TermId> {
    let (floats, op) = Floats::of_node(terms, node)?;
    let one = floats.power_of_two(0);
    let neutral_zero = |mode| {
        let sign = terms.bool(Mode::fixed(terms, mode)? != Mode::Down);
        Some(floats.with_sign(sign, terms.zero(node.width)))
    };
    let other_than = |neutral, x, y| (y == neutral).then_some(x).or((x == neutral).then_some(y));
    let unchanged = match (op, &node.args[..]) {
        (FloatOp::Add, &[mode, x, y]) => other_than(neutral_zero(mode)?, x, y)?,
        (FloatOp::Mul, &[_, x, y]) => other_than(one, x, y)?,
        (FloatOp::Scale, &[_, x, n]) if terms.is_true(terms.is_zero(n)) => x,
        (FloatOp::Convert(from), &[_, x]) if from == floats.format => x,
        (FloatOp::Fma, &[mode, x, y, z]) if neutral_zero(mode) == Some(z) => floats.apply(FloatOp::Mul, &[mode, x, y]),
        (FloatOp::Fma, &[mode, x, y, z]) => {
            let factor = other_than(one, floats.abs(x), floats.abs(y))?;
            floats.apply(FloatOp::Add, &[mode, floats.with_sign(terms.xor(terms.sign(x), terms.sign(y)), factor), z])
        }
        _ => return None,
    };
    Some(floats.canonical(unchanged))
}

/// `x + x` becomes `x * 2`, and `x / 4` becomes `x * 0.25`.
pub fn becomes_product(terms: &Terms, node: &Node) -> Option<TermId> {
    let (floats, op) = Floats::of_node(terms, node)?;
    let &[mode, x, y] = &node.args[..] else { return None };
    let factor = match op {
        FloatOp::Add if x == y => floats.power_of_two(1),
        FloatOp::Div if terms.as_const(floats.fraction(y)).is_some_and(Bits::is_zero) => {
            let exponent = terms.as_const(floats.exponent(y))?.to_u64()? as i32 - bias(floats.format);
            let inverse = (exponent.abs() < bias(floats.format)).then(|| floats.power_of_two(-exponent))?;
            floats.with_sign(terms.sign(y), inverse)
        }
        _ => return None,
    };
    Some(floats.apply(FloatOp::Mul, &[mode, x, factor]))
}

/// An extension is exact: it needs no mode, and what converts its result can convert its operand.
pub fn skips_extension(terms: &Terms, node: &Node) -> Option<TermId> {
    let (floats, op) = Floats::of_node(terms, node)?;
    match (op, &node.args[..]) {
        (FloatOp::Convert(_), &[mode, x]) if let Some((narrow, x)) = floats.source(op).as_extension(x) => {
            Some(floats.apply(FloatOp::Convert(narrow.format), &[mode, x]))
        }
        (FloatOp::Convert(from), &[_, x]) if holds(floats.format, from) => {
            with_args(terms, node, Args::from_slice(&[Mode::NearestEven.term(terms), x]))
        }
        (FloatOp::ToSigned | FloatOp::ToUnsigned, &[x]) => {
            let (narrow, x) = floats.as_extension(x)?;
            Some(terms.make(Op::Float(op, narrow.format), node.width, Args::from_slice(&[x])))
        }
        _ => None,
    }
}

/// `(float)((double)x + (double)y)` becomes `x + y`. Rounding twice to nearest does no harm to these operations if
/// the first has two digits more than twice the second's (Figueroa, 1995) and the range not to underflow.
pub fn narrows_arithmetic(terms: &Terms, node: &Node) -> Option<TermId> {
    let (narrow, convert @ FloatOp::Convert(_)) = Floats::of_node(terms, node)? else { return None };
    let (wide, x) = (narrow.source(convert), node.args[1]);
    let (op, args) = wide.origin(wide.magnitude(x))?;
    let is_nearest = |mode| Mode::fixed(terms, mode) == Some(Mode::NearestEven);
    let is_harmless = match op {
        FloatOp::Rem | FloatOp::Round => holds(wide.format, narrow.format),
        FloatOp::Add | FloatOp::Mul | FloatOp::Div | FloatOp::Sqrt => {
            is_nearest(node.args[0])
                && is_nearest(args[0])
                && precision(wide.format) >= 2 * precision(narrow.format) + 2
                && wide.format.exponent_bits() >= narrow.format.exponent_bits() + 2
        }
        // A double loses bits of such a sum only if it overflows a half, or the product is too small to move the addend.
        FloatOp::Fma => {
            is_nearest(node.args[0])
                && is_nearest(args[0])
                && (narrow.format, wide.format) == (FloatFormat::Half, FloatFormat::Double)
        }
        _ => false,
    };
    let mut args = is_harmless.then(|| Args::from_slice(args))?;
    for arg in &mut args[op.numbers()] {
        *arg = wide.exactly_in(narrow, *arg)?;
    }
    let result = narrow.apply(op, &args);
    let is_untouched = wide.whole(wide.magnitude(x)) == Some(x);
    Some(if is_untouched { result } else { narrow.canonical(narrow.with_sign(terms.sign(x), result)) })
}

/// Rounding an integral value leaves it as it is.
pub fn is_already_integral(terms: &Terms, node: &Node) -> Option<TermId> {
    let (floats, FloatOp::Round) = Floats::of_node(terms, node)? else { return None };
    let (origin, _) = floats.origin(floats.magnitude(node.args[1]))?;
    matches!(origin, FloatOp::Round | FloatOp::FromSigned | FloatOp::FromUnsigned)
        .then(|| floats.canonical(node.args[1]))
}

/// An integer is converted without its extension, and as unsigned if it cannot be negative.
pub fn narrows_integer(terms: &Terms, node: &Node) -> Option<TermId> {
    let (floats, op @ (FloatOp::FromSigned | FloatOp::FromUnsigned)) = Floats::of_node(terms, node)? else {
        return None;
    };
    let (mode, n) = (node.args[0], node.args[1]);
    let (op, spare) = match terms.known(n).max.leading_zeros() {
        0 if op == FloatOp::FromSigned => (op, spare_sign_bits(terms, n)),
        zeros => (FloatOp::FromUnsigned, zeros),
    };
    (1..terms.width(n)).contains(&spare).then(|| floats.apply(op, &[mode, terms.resize(n, terms.width(n) - spare)]))
}
