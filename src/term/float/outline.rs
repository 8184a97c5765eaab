//! All that can be said of a float operation without doing its arithmetic: special cases, signs and symmetries.

use super::{FloatOp, Floats, Mode};
use crate::bits::Bits;
use crate::term::{Args, TermId};
use smallvec::smallvec;

/// An operation stated through one call of a function that stands for it.
pub struct Outline {
    pub result: TermId,
    /// It holds, and `result` is exact, if the function is the operation itself.
    pub fact: TermId,
}

impl Floats<'_> {
    /// `call` gets arguments that are the same for all ways of writing the operation that its symmetries allow.
    pub fn outline(self, op: FloatOp, args: &[TermId], call: impl FnOnce(&[TermId]) -> TermId) -> Outline {
        let terms = self.terms;
        let plain = self.representative(op, args);
        let called = call(&plain);
        let result = self.with_special_cases(op, args, called);
        if !op.gives_float() {
            return Outline { result, fact: terms.bool(true) };
        }
        let is_number = terms.ule(self.magnitude(called), self.infinite_magnitude());
        let fact = terms.or(self.gives_nan(op, args), terms.and(is_number, self.bounds(op, &plain, result)));
        Outline { result, fact }
    }

    /// The result of `op`, given one that is right where operands are ordinary. Only `Fma` reads its sign.
    pub(super) fn with_special_cases(self, op: FloatOp, args: &[TermId], ordinary: TermId) -> TermId {
        let (terms, source, no) = (self.terms, self.source(op), self.terms.bool(false));
        let (sign, infinite, zero) = (|x| terms.sign(x), |x| source.is_infinite(x), |x| source.is_zero(x));
        let (sign, is_infinite, is_zero) = match (op, args) {
            (FloatOp::ToSigned | FloatOp::ToUnsigned, &[x]) => {
                return self.saturated(x, ordinary, op == FloatOp::ToSigned);
            }
            (FloatOp::Add, &[mode, x, y]) => {
                let cancels = terms.and(terms.xor(sign(x), sign(y)), terms.eq(self.magnitude(x), self.magnitude(y)));
                let sign = terms.ite(cancels, Mode::Down.is(terms, mode), sign(self.by_magnitude(x, y)[0]));
                (sign, terms.or(infinite(x), infinite(y)), terms.or(cancels, self.are_zeros(x, y)))
            }
            (FloatOp::Mul, &[_, x, y]) => {
                (terms.xor(sign(x), sign(y)), terms.or(infinite(x), infinite(y)), terms.or(zero(x), zero(y)))
            }
            (FloatOp::Div, &[_, x, y]) => {
                (terms.xor(sign(x), sign(y)), terms.or(infinite(x), zero(y)), terms.or(zero(x), infinite(y)))
            }
            (FloatOp::Fma, &[mode, x, y, z]) => {
                let (product, overwhelms) = (terms.xor(sign(x), sign(y)), terms.or(infinite(x), infinite(y)));
                let vanishes = terms.or(zero(x), zero(y));
                let is_zero = terms.and(vanishes, zero(z));
                let if_opposed = terms.ite(terms.or(infinite(z), vanishes), sign(z), sign(ordinary));
                let if_opposed = terms.ite(is_zero, Mode::Down.is(terms, mode), if_opposed);
                let sign = terms.ite(terms.or(overwhelms, terms.eq(product, sign(z))), product, if_opposed);
                (sign, terms.or(overwhelms, infinite(z)), is_zero)
            }
            (FloatOp::Rem, &[x, _]) => (sign(x), no, zero(x)),
            (FloatOp::FromSigned, &[_, n]) => (sign(n), no, terms.is_zero(n)),
            (FloatOp::FromUnsigned, &[_, n]) => (no, no, terms.is_zero(n)),
            (FloatOp::Sqrt | FloatOp::Round | FloatOp::Convert(_) | FloatOp::Scale, &[_, x, ..]) => {
                (sign(x), infinite(x), zero(x))
            }
            _ => unreachable!("{op:?} has no special cases, or other arguments"),
        };
        let finite = terms.ite(is_zero, terms.zero(self.format.width() - 1), self.magnitude(ordinary));
        let magnitude = terms.ite(is_infinite, self.infinite_magnitude(), finite);
        terms.ite(self.gives_nan(op, args), self.nan(), terms.concat([sign, magnitude]))
    }

    /// The larger first.
    pub(super) fn by_magnitude(self, x: TermId, y: TermId) -> [TermId; 2] {
        let swaps = self.terms.ult(self.magnitude(x), self.magnitude(y));
        [self.terms.ite(swaps, y, x), self.terms.ite(swaps, x, y)]
    }

    fn saturated(self, x: TermId, ordinary: TermId, is_signed: bool) -> TermId {
        let (terms, width) = (self.terms, self.terms.width(ordinary));
        let least = terms.constant(if is_signed { Bits::signed_min(width) } else { Bits::zero(width) });
        let limit = terms.ite(terms.sign(x), least, terms.not(least));
        let is_small = terms.ult(self.magnitude(x), self.magnitude(self.power_of_two(0)));
        let number = terms.ite(self.fits(x, width, is_signed), ordinary, limit);
        terms.ite(terms.or(self.is_nan(x), is_small), terms.zero(width), number)
    }

    /// Arguments that give the same magnitude as `args`, and for `Fma` the same sign too.
    fn representative(self, op: FloatOp, args: &[TermId]) -> Args {
        let terms = self.terms;
        let differ = |x, y| terms.xor(terms.sign(x), terms.sign(y));
        let if_it_matters = |mode, sign| terms.and_not(sign, Mode::is_symmetric(terms, mode));
        match (op, args) {
            (FloatOp::Add, &[mode, x, y]) => {
                let [large, small] = self.by_magnitude(x, y);
                let sign = if_it_matters(mode, terms.sign(large));
                smallvec![mode, self.with_sign(sign, large), self.with_sign(terms.xor(sign, differ(x, y)), small)]
            }
            (FloatOp::Mul, &[mode, x, y]) => {
                let [large, small] = self.by_magnitude(x, y);
                smallvec![mode, self.with_sign(if_it_matters(mode, differ(x, y)), large), self.abs(small)]
            }
            (FloatOp::Fma, &[mode, x, y, z]) => {
                let [large, small] = self.by_magnitude(x, y);
                smallvec![mode, self.with_sign(differ(x, y), large), self.abs(small), z]
            }
            _ => Args::from_slice(args),
        }
    }

    /// What holds of the magnitude of a result that is not a NaN, for representative arguments.
    fn bounds(self, op: FloatOp, args: &[TermId], result: TermId) -> TermId {
        let (terms, one) = (self.terms, self.power_of_two(0));
        let same = |x, y| terms.eq(self.magnitude(x), self.magnitude(y));
        let at_most = |x, y| terms.ule(self.magnitude(x), self.magnitude(y));
        let is_ordinary = |x| terms.not(terms.or(self.is_zero(x), self.is_infinite(x)));
        match (op, args) {
            (FloatOp::Add, &[_, large, small]) => terms.all([
                terms.implies(self.is_zero(small), same(result, large)),
                terms.implies(self.is_zero(result), same(large, small)),
                terms.ite(
                    terms.eq(terms.sign(large), terms.sign(small)),
                    at_most(large, result),
                    at_most(result, large),
                ),
            ]),
            (FloatOp::Mul, &[_, x, y]) => {
                terms.and(terms.implies(same(x, one), same(result, y)), terms.implies(same(y, one), same(result, x)))
            }
            (FloatOp::Div, &[_, x, y]) => {
                terms.and(terms.implies(same(y, one), same(result, x)), terms.implies(same(x, y), same(result, one)))
            }
            (FloatOp::Fma, &[_, x, y, z]) => terms.implies(terms.or(self.is_zero(x), self.is_zero(y)), same(result, z)),
            (FloatOp::Sqrt, &[_, x]) => terms.implies(is_ordinary(x), is_ordinary(result)),
            (FloatOp::Rem, &[x, y]) => terms.ite(at_most(y, x), terms.not(at_most(y, result)), same(result, x)),
            (FloatOp::Scale, &[_, x, n]) => terms.ite(
                terms.sign(n),
                at_most(result, x),
                terms.and(at_most(x, result), terms.implies(terms.is_zero(n), same(result, x))),
            ),
            (FloatOp::FromSigned | FloatOp::FromUnsigned, &[_, n]) => terms.or(terms.is_zero(n), at_most(one, result)),
            _ => terms.bool(true),
        }
    }
}
