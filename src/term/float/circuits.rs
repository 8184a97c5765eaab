//! Float operations as bit-vector circuits.
//!
//! A circuit here need only be right where `outline` has no special case.

use super::fields::{bias, precision};
use super::rounding::{Tail, Unpacked};
use super::{FloatOp, Floats, Mode};
use crate::bits::Bits;
use crate::term::{Op, Substitution, TermId, Terms};

/// `root` without float operations.
pub fn lower(terms: &Terms, root: TermId) -> TermId {
    Substitution::default().apply_with(terms, root, |term, args| match terms.node(term).op {
        Op::Float(op, format) => terms.floats(format).circuit(op, terms.width(term), &args),
        _ => terms.rebuild(term, args),
    })
}

impl Floats<'_> {
    /// The whole operation, special cases included.
    pub fn circuit(self, op: FloatOp, width: u32, args: &[TermId]) -> TermId {
        let terms = self.terms;
        let ordinary = match (op, args) {
            (FloatOp::WithNan, &[result, choice]) => return self.with_nan(result, choice),
            (FloatOp::ToSigned | FloatOp::ToUnsigned, &[x]) => self.truncate(x, width, op == FloatOp::ToSigned),
            (FloatOp::Add, &[mode, x, y]) => self.add(mode, x, y),
            (FloatOp::Mul, &[mode, x, y]) => self.round(mode, self.product(x, y)),
            (FloatOp::Div, &[mode, x, y]) => self.round(mode, self.quotient(x, y)),
            (FloatOp::Fma, &[mode, x, y, z]) => self.round(mode, self.fused(mode, x, y, z)),
            (FloatOp::Sqrt, &[mode, x]) => self.pack(mode, self.root(x)),
            (FloatOp::Rem, &[x, y]) => self.remainder(x, y),
            (FloatOp::Round, &[mode, x]) => self.integral(mode, x),
            (FloatOp::Convert(_), &[mode, x]) => self.convert(mode, self.source(op), x),
            (FloatOp::FromSigned, &[mode, n]) => self.pack(mode, self.integer(terms.sign(n), n)),
            (FloatOp::FromUnsigned, &[mode, n]) => self.pack(mode, self.integer(terms.bool(false), n)),
            (FloatOp::Scale, &[mode, x, n]) => self.round(mode, self.scale(x, n)),
            _ => unreachable!("{op:?} has other arguments"),
        };
        self.with_special_cases(op, args, terms.wire(ordinary))
    }

    fn with_nan(self, result: TermId, choice: TermId) -> TermId {
        let (terms, payload) = (self.terms, self.fraction(choice));
        let fraction = terms.ite(terms.is_zero(payload), self.fraction(self.nan()), payload);
        let chosen = terms.concat([terms.sign(choice), terms.ones(self.format.exponent_bits()), fraction]);
        terms.ite(self.is_nan(result), chosen, result)
    }

    fn add(self, mode: TermId, x: TermId, y: TermId) -> TermId {
        let terms = self.terms;
        let [large, small] = self.by_magnitude(x, y).map(|each| self.unpack(each));
        let sum = aligned_sum(terms, large, small);
        // Stopping at the least exponent leaves a subnormal sum in its place.
        let top = terms.constant(Bits::signed_min(terms.width(sum.significand)));
        self.pack(mode, sum.normalised_until(terms, terms.shift_right(top, large.exponent)))
    }

    fn product(self, x: TermId, y: TermId) -> Unpacked {
        let (terms, [x, y]) = (self.terms, [x, y].map(|each| self.unpack_normalised(each)));
        let product = Unpacked {
            sign: terms.xor(x.sign, y.sign),
            exponent: terms.adder(x.exponent, y.exponent),
            significand: terms.multiplier(x.significand, y.significand),
        };
        product.scaled(terms, 1 - bias(self.format)).normalised_by_one(terms)
    }

    fn quotient(self, x: TermId, y: TermId) -> Unpacked {
        let (terms, [x, y]) = (self.terms, [x, y].map(|each| self.unpack_normalised(each)));
        let mut rest = terms.resize(x.significand, precision(self.format) + 1);
        let mut digits = Vec::new();
        for _ in 0..precision(self.format) + 2 {
            let (digit, left) = terms.take_if_possible(rest, y.significand);
            digits.push(digit);
            rest = terms.shl_by(left, 1);
        }
        digits.push(terms.is_nonzero(rest));
        let quotient = Unpacked {
            sign: terms.xor(x.sign, y.sign),
            exponent: terms.subtracter(x.exponent, y.exponent),
            significand: terms.wire(terms.concat(digits)),
        };
        quotient.scaled(terms, bias(self.format)).normalised_by_one(terms)
    }

    fn fused(self, mode: TermId, x: TermId, y: TermId, z: TermId) -> Unpacked {
        let (terms, product, mut addend) = (self.terms, self.product(x, y), self.unpack_normalised(z));
        addend.significand = terms.fit(addend.significand, terms.width(product.significand));
        let key = |number: Unpacked| terms.wire(terms.concat([number.exponent, number.significand]));
        // The exponent of a zero means nothing.
        let is_less = terms.and_not(terms.slt(key(product), key(addend)), self.is_zero(z));
        let swaps = terms.any([self.is_zero(x), self.is_zero(y), is_less]);
        let [large, small] = [(addend, product), (product, addend)].map(|(a, b)| Unpacked::choose(terms, swaps, a, b));
        let sum = aligned_sum(terms, large, small);
        let cancels = terms.and(terms.is_zero(sum.significand), terms.xor(product.sign, addend.sign));
        Unpacked { sign: terms.ite(cancels, Mode::Down.is(terms, mode), sum.sign), ..sum }.normalised(terms)
    }

    /// Digit by digit, as on paper.
    fn root(self, x: TermId) -> Unpacked {
        let (terms, digit_count) = (self.terms, precision(self.format) + 1);
        let x = self.unpack_normalised(x).scaled(terms, bias(self.format));
        let padded = terms.fit(x.significand, 2 * digit_count);
        let square = terms.selector(terms.bit(x.exponent, 0), padded, terms.lshr_by(padded, 1));
        let (mut digits, mut rest) = (Vec::new(), terms.zero(1));
        for pair in (0..digit_count).rev() {
            let brought_down = terms.concat([rest, terms.extract(square, 2 * pair, 2)]);
            let trial = terms.concat(digits.iter().copied().chain([terms.number(2, 1)]));
            let (digit, left) = terms.take_if_possible(brought_down, trial);
            digits.push(digit);
            rest = terms.resize(left, digits.len() as u32 + 1);
        }
        digits.push(terms.is_nonzero(rest));
        Unpacked { sign: terms.bool(false), exponent: terms.ashr_by(x.exponent, 1), significand: terms.concat(digits) }
    }

    /// The exponents may be thousands apart, so the power of two between them is reduced by repeated squaring.
    fn remainder(self, x: TermId, y: TermId) -> TermId {
        let (terms, width) = (self.terms, precision(self.format));
        let [dividend, divisor] = [x, y].map(|each| self.unpack_normalised(each));
        let reduce = |a: TermId| {
            let modulus = terms.resize(divisor.significand, terms.width(a));
            terms.resize(terms.wire(terms.binary(Op::URem, a, modulus)), width)
        };
        let distance = terms.subtracter(dividend.exponent, divisor.exponent);
        let power = (0..=self.format.exponent_bits()).rev().fold(terms.number(width, 1), |power, index| {
            let square = terms.resize(terms.multiplier(power, power), 2 * width + 1);
            reduce(terms.selector(terms.bit(distance, index), terms.shl_by(square, 1), square))
        });
        let rest = Unpacked { significand: reduce(terms.multiplier(dividend.significand, power)), ..divisor };
        let rounded = self.round(Mode::TowardZero.term(terms), rest.normalised(terms));
        terms.ite(terms.ult(self.magnitude(x), self.magnitude(y)), x, rounded)
    }

    fn integral(self, mode: TermId, x: TermId) -> TermId {
        let (terms, width) = (self.terms, self.format.width() - 1);
        let (sign, magnitude) = (terms.sign(x), terms.wire(self.magnitude(x)));
        let [half, one] = [-1, 0].map(|exponent| self.magnitude(self.power_of_two(exponent)));
        let reaches_half = terms.ule(half, magnitude);
        let rest = terms.and(terms.is_nonzero(magnitude), terms.ne(magnitude, half));
        let tail = Tail { is_odd: terms.bool(false), half: reaches_half, rest };
        let if_small = terms.ite(tail.rounds_up(terms, mode, sign), one, terms.zero(width));

        let places = terms.subtracter(self.exponent(x), self.exponent(self.power_of_two(0)));
        let fractional = terms.shift_right(terms.constant(Bits::low_mask(width, self.format.fraction_bits())), places);
        let with_unit = terms.wire(terms.concat([terms.resize(fractional, width - 1), terms.bool(true)]));
        let below_half = terms.wire(terms.lshr_by(fractional, 1));
        let any_of = |mask| terms.is_nonzero(terms.and(magnitude, mask));
        // Between 1 and 2 the unit falls on the exponent's last bit, which is set as the hidden one is.
        let tail = Tail {
            is_odd: any_of(terms.xor(with_unit, fractional)),
            half: any_of(terms.xor(fractional, below_half)),
            rest: any_of(below_half),
        };
        let above = terms.adder(terms.or(magnitude, fractional), terms.number(width, 1));
        let if_large = terms.ite(tail.rounds_up(terms, mode, sign), above, terms.and_not(magnitude, fractional));
        terms.concat([sign, terms.ite(terms.ult(magnitude, one), if_small, if_large)])
    }

    fn convert(self, mode: TermId, source: Self, x: TermId) -> TermId {
        let terms = self.terms;
        let gains_range = self.format.exponent_bits() > source.format.exponent_bits();
        // What is subnormal in the source stays so unless the range grows, and then nothing does.
        let number = if gains_range { source.unpack_normalised(x) } else { source.unpack(x) };
        let exponent = terms.resize_signed(number.exponent, self.exponent_width().max(source.exponent_width()));
        let number = Unpacked { exponent, ..number }.scaled(terms, bias(self.format) - bias(source.format));
        if gains_range { self.pack(mode, number) } else { self.round(mode, number) }
    }

    fn integer(self, sign: TermId, n: TermId) -> Unpacked {
        let (terms, width) = (self.terms, self.terms.width(n));
        let top = i64::from(bias(self.format)) + i64::from(width) - 1;
        let exponent = terms.number(self.exponent_width().max(width.ilog2() + 3), top);
        Unpacked { sign, exponent, significand: negated_if(terms, sign, n) }.normalised(terms)
    }

    fn truncate(self, x: TermId, width: u32, is_signed: bool) -> TermId {
        let (terms, number) = (self.terms, self.unpack(x));
        let room = width.max(precision(self.format));
        let exponent = terms.resize(number.exponent, self.exponent_width().max(room.ilog2() + 3));
        let top = terms.number(terms.width(exponent), i64::from(bias(self.format)) + i64::from(room) - 1);
        let whole = terms.shift_right(terms.fit(number.significand, room), terms.subtracter(top, exponent));
        negated_if(terms, if is_signed { number.sign } else { terms.bool(false) }, terms.resize(whole, width))
    }

    fn scale(self, x: TermId, n: TermId) -> Unpacked {
        let (terms, number) = (self.terms, self.unpack_normalised(x));
        let widen = |a| terms.resize_signed(a, self.exponent_width() + 1);
        let exponent = terms.adder(widen(number.exponent), widen(terms.saturate(n, self.exponent_width())));
        Unpacked { exponent, ..number }
    }
}

fn negated_if(terms: &Terms, condition: TermId, a: TermId) -> TermId {
    let width = terms.width(a);
    terms.adder(terms.xor(a, terms.fill(condition, width)), terms.resize(condition, width))
}

/// The sum, with a bit above for the carry and three below, which are enough to round it.
fn aligned_sum(terms: &Terms, large: Unpacked, small: Unpacked) -> Unpacked {
    let pad = |number: Unpacked| terms.concat([terms.zero(1), number.significand, terms.zero(3)]);
    let aligned = terms.shift_right_sticky(pad(small), terms.subtracter(large.exponent, small.exponent));
    // `a - b` is `~(~a + b)`, so one adder does both.
    let flips = terms.fill(terms.xor(large.sign, small.sign), terms.width(aligned));
    let significand = terms.xor(terms.adder(terms.xor(terms.wire(pad(large)), flips), aligned), flips);
    Unpacked { significand: terms.wire(significand), ..large }.scaled(terms, 1)
}
