//! The fields of a float, and the constants of its format.

use super::{FloatOp, Floats};
use crate::bits::Bits;
use crate::float_format::FloatFormat;
use crate::term::{Op, TermId};

pub(super) fn bias(format: FloatFormat) -> i32 {
    (1 << (format.exponent_bits() - 1)) - 1
}

pub(super) fn precision(format: FloatFormat) -> u32 {
    format.fraction_bits() + 1
}

pub(super) fn infinity(format: FloatFormat) -> Bits {
    Bits::low_mask(format.width(), format.exponent_bits()).shl(format.fraction_bits())
}

pub(super) fn nan(format: FloatFormat) -> Bits {
    Bits::low_mask(format.width(), format.exponent_bits() + 1).shl(format.fraction_bits() - 1)
}

/// Whether every value of `narrow` is one of `wide`.
pub(super) fn holds(wide: FloatFormat, narrow: FloatFormat) -> bool {
    wide.exponent_bits() >= narrow.exponent_bits() && wide.fraction_bits() >= narrow.fraction_bits()
}

impl<'t> Floats<'t> {
    pub(super) fn nan(self) -> TermId {
        self.terms.constant(nan(self.format))
    }

    pub(super) fn infinite_magnitude(self) -> TermId {
        self.magnitude(self.terms.constant(infinity(self.format)))
    }

    /// `exponent` must be that of a normal number.
    pub(super) fn power_of_two(self, exponent: i32) -> TermId {
        let field = Bits::from_signed(self.format.width(), (bias(self.format) + exponent).into());
        self.terms.constant(field.shl(self.format.fraction_bits()))
    }

    /// All but the sign. Magnitudes are ordered as unsigned integers, with the NaNs last.
    pub(super) fn magnitude(self, x: TermId) -> TermId {
        self.terms.extract(x, 0, self.format.width() - 1)
    }

    pub(super) fn exponent(self, x: TermId) -> TermId {
        self.terms.extract(x, self.format.fraction_bits(), self.format.exponent_bits())
    }

    pub(super) fn fraction(self, x: TermId) -> TermId {
        self.terms.extract(x, 0, self.format.fraction_bits())
    }

    pub(super) fn join(self, sign: TermId, magnitude: TermId) -> TermId {
        // A sign that is known has become a constant, which the rules for slices cannot join to its old neighbour.
        let whole = self.whole(magnitude).filter(|&whole| self.terms.sign(whole) == sign);
        whole.unwrap_or_else(|| self.terms.concat([sign, magnitude]))
    }

    pub(super) fn with_sign(self, sign: TermId, x: TermId) -> TermId {
        self.join(sign, self.magnitude(x))
    }

    pub(super) fn abs(self, x: TermId) -> TermId {
        self.with_sign(self.terms.bool(false), x)
    }

    /// `x`, with the preferred NaN in place of any other.
    pub(super) fn canonical(self, x: TermId) -> TermId {
        self.apply(FloatOp::WithNan, &[x, self.nan()])
    }

    /// The float that `magnitude` was cut from.
    pub(super) fn whole(self, magnitude: TermId) -> Option<TermId> {
        let whole = self.terms.args_of(magnitude, &Op::Extract { low: 0 })?[0];
        (self.terms.width(whole) == self.format.width()).then_some(whole)
    }

    /// The operation in this format whose result has `magnitude`, and its arguments.
    pub(super) fn origin(self, magnitude: TermId) -> Option<(FloatOp, &'t [TermId])> {
        let node = self.terms.node(self.whole(magnitude)?);
        match node.op {
            Op::Float(op, format) if format == self.format && op.gives_float() => Some((op, &node.args)),
            _ => None,
        }
    }
}
