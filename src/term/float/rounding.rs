//! The circuits that take a float apart and round a number into one.

use super::fields::precision;
use super::{Floats, Mode};
use crate::term::{TermId, Terms};

/// A finite number. The top bit of the significand, which may have any width, stands for `2^(exponent - bias)`.
#[derive(Clone, Copy)]
pub(super) struct Unpacked {
    pub sign: TermId,
    /// Signed, and wide enough not to wrap.
    pub exponent: TermId,
    pub significand: TermId,
}

impl Unpacked {
    /// With the top bit set, unless it is zero.
    pub fn normalised(self, terms: &Terms) -> Self {
        self.normalised_until(terms, terms.zero(terms.width(self.significand)))
    }

    /// The same, but shifted no further than would bring a bit of `stop` to the top.
    pub fn normalised_until(self, terms: &Terms, stop: TermId) -> Self {
        let (significand, count) = terms.normalise(self.significand, stop);
        self.shifted(terms, significand, count)
    }

    /// For a significand in which one of the top two bits is set.
    pub fn normalised_by_one(self, terms: &Terms) -> Self {
        let has_room = terms.not(terms.sign(self.significand));
        self.shifted(terms, terms.selector(has_room, terms.shl_by(self.significand, 1), self.significand), has_room)
    }

    pub fn scaled(self, terms: &Terms, amount: i32) -> Self {
        Self { exponent: terms.adder(self.exponent, terms.number(terms.width(self.exponent), amount)), ..self }
    }

    pub fn choose(terms: &Terms, condition: TermId, then: Self, otherwise: Self) -> Self {
        Self {
            sign: terms.ite(condition, then.sign, otherwise.sign),
            exponent: terms.selector(condition, then.exponent, otherwise.exponent),
            significand: terms.selector(condition, then.significand, otherwise.significand),
        }
    }

    fn shifted(self, terms: &Terms, significand: TermId, count: TermId) -> Self {
        let exponent = terms.subtracter(self.exponent, terms.resize(count, terms.width(self.exponent)));
        Self { sign: self.sign, exponent, significand }
    }
}

/// What rounding looks at: the last bit that is kept, the first that is not, and whether any after that is set.
pub(super) struct Tail {
    pub is_odd: TermId,
    pub half: TermId,
    pub rest: TermId,
}

impl Tail {
    /// Whether the magnitude goes up.
    pub fn rounds_up(&self, terms: &Terms, mode: TermId, sign: TermId) -> TermId {
        terms.any([
            terms.all([Mode::NearestEven.is(terms, mode), self.half, terms.or(self.rest, self.is_odd)]),
            terms.and(Mode::NearestAway.is(terms, mode), self.half),
            terms.and(is_outward(terms, mode, sign), terms.or(self.half, self.rest)),
        ])
    }
}

fn is_outward(terms: &Terms, mode: TermId, sign: TermId) -> TermId {
    terms.ite(sign, Mode::Down.is(terms, mode), Mode::Up.is(terms, mode))
}

impl Floats<'_> {
    /// Enough for the exponent of any product or quotient.
    pub(super) fn exponent_width(self) -> u32 {
        self.format.exponent_bits() + 3
    }

    /// A subnormal number is left with leading zeros.
    pub(super) fn unpack(self, x: TermId) -> Unpacked {
        let terms = self.terms;
        let field = terms.wire(self.exponent(x));
        let is_normal = terms.is_nonzero(field);
        let at_least_one = terms.concat([terms.above(field, 1), terms.implies(is_normal, terms.bit(field, 0))]);
        Unpacked {
            sign: terms.sign(x),
            exponent: terms.resize(at_least_one, self.exponent_width()),
            significand: terms.wire(terms.concat([is_normal, self.fraction(x)])),
        }
    }

    pub(super) fn unpack_normalised(self, x: TermId) -> Unpacked {
        self.unpack(x).normalised(self.terms)
    }

    /// The float for a normalised number.
    pub(super) fn round(self, mode: TermId, number: Unpacked) -> TermId {
        let terms = self.terms;
        let one = terms.number(terms.width(number.exponent), 1);
        let shortfall = terms.subtracter(one, number.exponent);
        let distance = terms.ite(terms.sign(shortfall), terms.zero(terms.width(one)), shortfall);
        let significand = terms.shift_right_sticky(terms.fit(number.significand, precision(self.format) + 2), distance);
        self.pack(mode, Unpacked { significand, ..number })
    }

    /// The float for a number that, unless its top bit is set, is already placed as a subnormal one.
    pub(super) fn pack(self, mode: TermId, Unpacked { sign, exponent, significand }: Unpacked) -> TermId {
        let (terms, format) = (self.terms, self.format);
        let significand = terms.wire(terms.fit(significand, precision(format) + 2));
        let is_normal = terms.sign(significand);
        let field =
            terms.and(terms.resize(exponent, format.exponent_bits()), terms.fill(is_normal, format.exponent_bits()));
        let truncated = terms.concat([field, terms.extract(significand, 2, format.fraction_bits())]);
        let [rest, half, is_odd] = [0, 1, 2].map(|index| terms.bit(significand, index));
        let step = Tail { is_odd, half, rest }.rounds_up(terms, mode, sign);
        // A carry out of the fraction raises the exponent, as far as infinity.
        let rounded = terms.adder(truncated, terms.resize(step, format.width() - 1));

        let all_ones = terms.number(terms.width(exponent), (1 << format.exponent_bits()) - 1);
        let overflows = terms.and(is_normal, terms.sle(all_ones, exponent));
        let yes = terms.bool(true);
        let reaches_infinity = Tail { is_odd: yes, half: yes, rest: yes }.rounds_up(terms, mode, sign);
        let greatest =
            terms.ite(reaches_infinity, self.infinite_magnitude(), terms.plus(self.infinite_magnitude(), -1));
        terms.concat([sign, terms.selector(overflows, greatest, rounded)])
    }
}
