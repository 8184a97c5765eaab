//! The bits of a term that are the same for every value of its variables.

use super::{Node, Op, Terms, float};
use crate::bits::Bits;

#[derive(Clone, Debug)]
pub struct Known {
    /// The bits that are always set, which is also the least unsigned value.
    pub min: Bits,
    /// The bits that can be set, which is also the greatest unsigned value.
    pub max: Bits,
}

impl Known {
    pub(super) fn of(terms: &Terms, node: &Node) -> Self {
        let width = node.width;
        let arg = |index: usize| terms.known(node.args[index]);
        let fold = |step: fn(&Self, &Self) -> Self| {
            node.args[1..].iter().fold(arg(0).clone(), |sofar, &next| step(&sofar, terms.known(next)))
        };
        match &node.op {
            Op::Const(bits) => Self { min: bits.clone(), max: bits.clone() },
            Op::Not => Self { min: arg(0).max.not(), max: arg(0).min.not() },
            Op::And => fold(|a, b| Self { min: a.min.and(&b.min), max: a.max.and(&b.max) }),
            Op::Xor => fold(|a, b| Self::with(&a.min.xor(&b.min), &a.open().or(&b.open()))),
            Op::Add => fold(Self::add),
            Op::Mul => fold(Self::mul),
            Op::Concat => fold(|a, b| Self { min: a.min.concat(&b.min), max: a.max.concat(&b.max) }),
            Op::Extract { low } => Self { min: arg(0).min.extract(*low, width), max: arg(0).max.extract(*low, width) },
            Op::Ite => Self { min: arg(1).min.and(&arg(2).min), max: arg(1).max.or(&arg(2).max) },
            Op::UDiv if !arg(1).min.is_zero() => Self::at_most(&arg(0).max.udiv(&arg(1).min)),
            Op::URem if !arg(1).min.is_zero() && arg(1).max.ult(&arg(0).max) => Self::at_most(&arg(1).max.plus(-1)),
            Op::URem => Self::at_most(&arg(0).max),
            Op::LShr => Self::at_most(&arg(0).max.lshr(arg(1).min.shift_amount())),
            Op::Shl => {
                let top = arg(0).max.leading_zeros().saturating_sub(arg(1).max.shift_amount());
                Self::zeros_at_ends(width, top, arg(0).max.trailing_zeros() + arg(1).min.shift_amount())
            }
            Op::Float(..) if float::is_positive(terms, node) => Self::zeros_at_ends(width, 1, 0),
            Op::Wire => arg(0).clone(),
            _ => Self::zeros_at_ends(width, 0, 0),
        }
    }

    pub fn value(&self) -> Option<&Bits> {
        (self.min == self.max).then_some(&self.min)
    }

    /// The bits that are not known.
    pub fn open(&self) -> Bits {
        self.min.xor(&self.max)
    }

    pub fn is_negative(&self) -> Option<bool> {
        (self.min.is_negative() == self.max.is_negative()).then(|| self.min.is_negative())
    }

    fn with(value: &Bits, open: &Bits) -> Self {
        Self { min: value.and(&open.not()), max: value.or(open) }
    }

    fn zeros_at_ends(width: u32, top: u32, bottom: u32) -> Self {
        Self { min: Bits::zero(width), max: Bits::ones(width).lshr(top).and(&Bits::ones(width).shl(bottom)) }
    }

    fn at_most(bound: &Bits) -> Self {
        Self::zeros_at_ends(bound.width(), bound.leading_zeros(), 0)
    }

    /// A carry is known where the least and the greatest sum agree on it.
    fn add(&self, other: &Self) -> Self {
        let (least, greatest) = (self.min.add(&other.min), self.max.add(&other.max));
        Self::with(&least, &least.xor(&greatest).or(&self.open()).or(&other.open()))
    }

    fn mul(&self, other: &Self) -> Self {
        let width = self.min.width();
        let top = (self.max.leading_zeros() + other.max.leading_zeros()).saturating_sub(width);
        Self::zeros_at_ends(width, top, self.max.trailing_zeros() + other.max.trailing_zeros())
    }
}
