//! Classes and comparisons of floats, as plain bit-vector terms.

use super::fields::holds;
use super::{FloatOp, Floats, Mode};
use crate::bits::Bits;
use crate::term::TermId;

/// How far a test for NaN follows operands and arms that have not been tested before. It bounds the stack.
const MAX_NAN_DEPTH: u32 = 24;

impl Floats<'_> {
    pub fn is_nan(self, x: TermId) -> TermId {
        self.is_nan_within(self.magnitude(x), MAX_NAN_DEPTH)
    }

    pub fn is_infinite(self, x: TermId) -> TermId {
        let (floats, [x]) = self.narrowest([x]);
        self.terms.eq(floats.magnitude(x), floats.infinite_magnitude())
    }

    pub fn is_zero(self, x: TermId) -> TermId {
        let (floats, [x]) = self.narrowest([x]);
        self.terms.is_zero(floats.magnitude(x))
    }

    pub fn is_subnormal(self, x: TermId) -> TermId {
        let (terms, x) = (self.terms, self.number(x));
        match self.as_extension(x) {
            Some((narrow, x)) if narrow.format.exponent_bits() == self.format.exponent_bits() => narrow.is_subnormal(x),
            Some(_) => terms.bool(false),
            None => terms.and_not(terms.is_zero(self.exponent(x)), self.is_zero(x)),
        }
    }

    /// False if either is a NaN.
    pub fn lt(self, x: TermId, y: TermId) -> TermId {
        let (terms, (floats, [x, y])) = (self.terms, self.narrowest([x, y]));
        let [a, b] = [x, y].map(|side| floats.magnitude(side));
        let if_negative = terms.ite(terms.sign(y), terms.ult(b, a), terms.not(floats.are_zeros(x, y)));
        let if_positive = terms.and_not(terms.ult(a, b), terms.sign(y));
        terms.and(floats.are_ordered(x, y), terms.ite(terms.sign(x), if_negative, if_positive))
    }

    /// False if either is a NaN.
    pub fn eq(self, x: TermId, y: TermId) -> TermId {
        let (terms, (floats, [x, y])) = (self.terms, self.narrowest([x, y]));
        let same_sign = terms.or(terms.eq(terms.sign(x), terms.sign(y)), floats.are_zeros(x, y));
        terms.all([floats.are_ordered(x, y), same_sign, terms.eq(floats.magnitude(x), floats.magnitude(y))])
    }

    /// Whether `x` is finite and its integral part is an integer of `width` bits.
    pub fn fits(self, x: TermId, width: u32, is_signed: bool) -> TermId {
        let (terms, (floats, [x])) = (self.terms, self.narrowest([x]));
        let too_high = Bits::new(width + 1, 1).shl(width - u32::from(is_signed));
        let too_low = if is_signed { too_high.plus(1) } else { Bits::new(1, 1) };
        let is_within = |limit: Bits| {
            let limit = floats.apply(FloatOp::FromUnsigned, &[Mode::Up.term(terms), terms.constant(limit)]);
            terms.ult(floats.magnitude(x), floats.magnitude(limit))
        };
        terms.ite(terms.sign(x), is_within(too_low), is_within(too_high))
    }

    /// Whether the result of `op` is a NaN, by the classes of its operands.
    pub(super) fn gives_nan(self, op: FloatOp, args: &[TermId]) -> TermId {
        self.gives_nan_within(op, args, MAX_NAN_DEPTH)
    }

    fn gives_nan_within(self, op: FloatOp, args: &[TermId], depth: u32) -> TermId {
        let (terms, source) = (self.terms, self.source(op));
        let zero_times_infinity = |x, y| {
            terms
                .any([(x, y), (y, x)].map(|(zero, infinite)| terms.and(self.is_zero(zero), self.is_infinite(infinite))))
        };
        let signs_differ = |x, y| terms.xor(terms.sign(x), terms.sign(y));
        let is_invalid = match (op, args) {
            (FloatOp::Add, &[_, x, y]) => terms.all([self.is_infinite(x), self.is_infinite(y), signs_differ(x, y)]),
            (FloatOp::Mul, &[_, x, y]) => zero_times_infinity(x, y),
            (FloatOp::Div, &[_, x, y]) => {
                terms.or(self.are_zeros(x, y), terms.and(self.is_infinite(x), self.is_infinite(y)))
            }
            (FloatOp::Fma, &[_, x, y, z]) => {
                let opposed = terms.xor(signs_differ(x, y), terms.sign(z));
                let infinite = terms.or(self.is_infinite(x), self.is_infinite(y));
                terms.or(zero_times_infinity(x, y), terms.all([infinite, self.is_infinite(z), opposed]))
            }
            (FloatOp::Sqrt, &[_, x]) => terms.and_not(terms.sign(x), self.is_zero(x)),
            (FloatOp::Rem, &[x, y]) => terms.or(self.is_infinite(x), self.is_zero(y)),
            _ => terms.bool(false),
        };
        let inherited = args[op.numbers()].iter().map(|&x| source.is_nan_within(source.magnitude(x), depth));
        terms.any(inherited.chain([is_invalid]))
    }

    fn is_nan_within(self, magnitude: TermId, depth: u32) -> TermId {
        let terms = self.terms;
        if let Some(&test) = terms.nan_tests.borrow().get(&(magnitude, self.format)) {
            return test;
        }
        let test = match (self.origin(magnitude), terms.as_ite(magnitude)) {
            (Some((op, args)), _) if depth > 0 => self.gives_nan_within(op, args, depth - 1),
            (_, Some([condition, then, otherwise])) if depth > 0 => {
                terms.ite(condition, self.is_nan_within(then, depth - 1), self.is_nan_within(otherwise, depth - 1))
            }
            _ => terms.ult(self.infinite_magnitude(), magnitude),
        };
        terms.nan_tests.borrow_mut().insert((magnitude, self.format), test);
        test
    }

    fn are_ordered(self, x: TermId, y: TermId) -> TermId {
        self.terms.not(self.terms.or(self.is_nan(x), self.is_nan(y)))
    }

    pub(super) fn are_zeros(self, x: TermId, y: TermId) -> TermId {
        self.terms.and(self.is_zero(x), self.is_zero(y))
    }

    /// The same numbers, in the format that they were extended from if there is one.
    fn narrowest<const N: usize>(self, floats: [TermId; N]) -> (Self, [TermId; N]) {
        let numbers = floats.map(|x| self.number(x));
        let narrowed = numbers.iter().find_map(|&x| {
            let (narrow, _) = self.as_extension(x)?;
            let each: Option<Vec<_>> = numbers.iter().map(|&x| self.exactly_in(narrow, x)).collect();
            Some((narrow, each?.try_into().ok()?))
        });
        narrowed.unwrap_or((self, numbers))
    }

    /// The narrower float that is the same number as `x`, if `x` was extended from one.
    pub(super) fn as_extension(self, x: TermId) -> Option<(Self, TermId)> {
        let (FloatOp::Convert(from), &[_, operand]) = self.origin(self.magnitude(x))? else { return None };
        let narrow = self.terms.floats(from);
        holds(self.format, from).then(|| (narrow, narrow.with_sign(self.terms.sign(x), operand)))
    }

    /// The same number as `x` in the format of `narrow`, if it is plain that there is one.
    pub(super) fn exactly_in(self, narrow: Self, x: TermId) -> Option<TermId> {
        let mode = Mode::NearestEven.term(self.terms);
        let convert = |to: Self, from: Self, x| to.apply(FloatOp::Convert(from.format), &[mode, x]);
        if self.terms.as_const(self.magnitude(x)).is_some() {
            let narrowed = convert(narrow, self, self.abs(x));
            let is_exact = convert(self, narrow, narrowed) == self.abs(x);
            return is_exact.then(|| narrow.with_sign(self.terms.sign(x), narrowed));
        }
        let (from, x) = self.as_extension(x).filter(|(from, _)| holds(narrow.format, from.format))?;
        Some(narrow.number(convert(narrow, from, x)))
    }
}
