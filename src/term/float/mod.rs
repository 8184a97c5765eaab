//! Floating point over plain bit-vectors.
//!
//! An operation is one node until a query goes to a solver, and only then becomes a circuit, so no solver needs a
//! theory of floats. Every NaN result is the positive preferred quiet NaN; `WithNan` alone gives others.

mod circuits;
mod classes;
mod evaluate;
mod fields;
mod gates;
mod outline;
mod payloads;
mod rounding;
pub(super) mod rules;
#[cfg(test)]
pub(super) mod tests;

pub use circuits::lower;
pub(super) use evaluate::apply;

use super::{Args, Node, Op, TermId, Terms};
use crate::float_format::FloatFormat;

/// Its node's format is that of the result or, where the result is an integer, that of the operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Mul,
    Div,
    Fma,
    Sqrt,
    /// C's `fmod`.
    Rem,
    /// To an integral value.
    Round,
    /// From this format.
    Convert(FloatFormat),
    FromSigned,
    FromUnsigned,
    /// Toward zero and saturating; a NaN gives 0.
    ToSigned,
    ToUnsigned,
    /// C's `ldexp`, with a signed exponent of any width.
    Scale,
    /// The first operand or, if that is a NaN, a NaN with the sign and fraction of the second.
    WithNan,
}

/// The first argument of an operation that rounds. Greater numbers also mean `NearestAway`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    TowardZero,
    NearestEven,
    Up,
    Down,
    NearestAway,
}

/// Builds terms about floats of one format.
#[derive(Clone, Copy)]
pub struct Floats<'t> {
    terms: &'t Terms,
    format: FloatFormat,
}

impl FloatOp {
    pub fn rounds(self) -> bool {
        !matches!(self, Self::Rem | Self::ToSigned | Self::ToUnsigned | Self::WithNan)
    }

    fn gives_float(self) -> bool {
        !matches!(self, Self::ToSigned | Self::ToUnsigned)
    }

    /// The positions of the arguments that are read as numbers, so that all NaNs are alike.
    fn numbers(self) -> std::ops::Range<usize> {
        match self {
            Self::Add | Self::Mul | Self::Div => 1..3,
            Self::Fma => 1..4,
            Self::Sqrt | Self::Round | Self::Convert(_) | Self::Scale => 1..2,
            Self::Rem => 0..2,
            Self::ToSigned | Self::ToUnsigned | Self::WithNan => 0..1,
            Self::FromSigned | Self::FromUnsigned => 0..0,
        }
    }
}

impl Mode {
    pub const WIDTH: u32 = 3;
    const ALL: [Self; 5] = [Self::TowardZero, Self::NearestEven, Self::Up, Self::Down, Self::NearestAway];

    fn of(bits: &crate::bits::Bits) -> Self {
        bits.to_u64().and_then(|number| Self::ALL.get(number as usize)).copied().unwrap_or(Self::NearestAway)
    }

    fn fixed(terms: &Terms, mode: TermId) -> Option<Self> {
        terms.as_const(mode).map(Self::of)
    }

    fn term(self, terms: &Terms) -> TermId {
        terms.number(Self::WIDTH, self as u8)
    }

    /// Whether `mode` is this one.
    fn is(self, terms: &Terms, mode: TermId) -> TermId {
        match self {
            Self::NearestAway => terms.sign(mode),
            _ => terms.eq(mode, self.term(terms)),
        }
    }

    /// Whether `mode` treats a number and its negation alike.
    fn is_symmetric(terms: &Terms, mode: TermId) -> TermId {
        terms.not(terms.or(Self::Up.is(terms, mode), Self::Down.is(terms, mode)))
    }
}

impl Terms {
    pub fn floats(&self, format: FloatFormat) -> Floats<'_> {
        Floats { terms: self, format }
    }
}

impl<'t> Floats<'t> {
    /// An operation whose result is a float.
    pub fn apply(self, op: FloatOp, args: &[TermId]) -> TermId {
        self.terms.make(Op::Float(op, self.format), self.format.width(), Args::from_slice(args))
    }

    fn of_node(terms: &'t Terms, node: &Node) -> Option<(Self, FloatOp)> {
        let Op::Float(op, format) = node.op else { return None };
        Some((terms.floats(format), op))
    }

    /// For the operands of `op`.
    fn source(self, op: FloatOp) -> Self {
        if let FloatOp::Convert(from) = op { self.terms.floats(from) } else { self }
    }
}

/// Whether the result of `node` is a float whose sign bit is always clear.
pub(super) fn is_positive(terms: &Terms, node: &Node) -> bool {
    let Op::Float(op, _) = node.op else { return false };
    let is_clear = |&arg: &TermId| terms.known(arg).is_negative() == Some(false);
    match op {
        FloatOp::FromSigned | FloatOp::ToSigned | FloatOp::ToUnsigned | FloatOp::WithNan => false,
        _ => node.args[op.numbers()].iter().all(is_clear),
    }
}
