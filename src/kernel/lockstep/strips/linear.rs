//! Weighted sums of values, modulo a power of two.

use crate::kernel::lockstep::values::Value;
use smallvec::{SmallVec, smallvec};

/// An *atom* is an integer that is neither poison nor undef. One that is wider than the sum is truncated.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Linear {
    pub width: u32,
    /// Like the weights, it is extended with its sign.
    pub offset: i64,
    /// Sorted by atom. No weight is zero.
    pub terms: SmallVec<[(Value, i64); 3]>,
}

impl Linear {
    pub fn constant(width: u32, offset: i64) -> Self {
        Self { width, offset, terms: SmallVec::new() }.wrapped()
    }

    pub fn atom(width: u32, atom: Value) -> Self {
        Self { width, offset: 0, terms: smallvec![(atom, 1)] }.wrapped()
    }

    fn wrapped(mut self) -> Self {
        let spare = 64 - self.width;
        self.offset = self.offset << spare >> spare;
        self.terms.iter_mut().for_each(|(_, weight)| *weight = *weight << spare >> spare);
        self.terms.retain(|&mut (_, weight)| weight != 0);
        self
    }

    /// With `factor` times `other`, which is at least as wide.
    pub fn add(&self, other: &Self, factor: i64) -> Self {
        debug_assert!(other.width >= self.width);
        let mut sum = self.plus(other.offset.wrapping_mul(factor));
        for &(atom, weight) in &other.terms {
            let weight = weight.wrapping_mul(factor);
            match sum.terms.binary_search_by_key(&atom, |it| it.0) {
                Ok(at) => sum.terms[at].1 = sum.terms[at].1.wrapping_add(weight),
                Err(at) => sum.terms.insert(at, (atom, weight)),
            }
        }
        sum.wrapped()
    }

    pub fn plus(&self, amount: i64) -> Self {
        Self { offset: self.offset.wrapping_add(amount), ..self.clone() }.wrapped()
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.add(other, -1)
    }

    pub fn times(&self, factor: i64) -> Self {
        Self::constant(self.width, 0).add(self, factor)
    }

    /// A sum that gives this one when it is multiplied by the positive `divisor`.
    pub fn divided(&self, divisor: i64) -> Option<Self> {
        let exactly = |number: i64| (number % divisor == 0).then_some(number / divisor);
        let terms = self.terms.iter().map(|&(atom, weight)| Some((atom, exactly(weight)?))).collect::<Option<_>>()?;
        Some(Self { width: self.width, offset: exactly(self.offset)?, terms })
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.offset)
    }

    /// How far `to` is from this, if that is constant.
    pub fn distance(&self, to: &Self) -> Option<i64> {
        (self.terms == to.terms).then(|| Self::constant(self.width, to.offset.wrapping_sub(self.offset)).offset)
    }

    /// The weight of `atom`, and the rest.
    pub fn split(&self, atom: Value) -> (i64, Self) {
        let weight = self.terms.iter().find(|it| it.0 == atom).map_or(0, |it| it.1);
        (weight, Self { terms: self.terms.iter().copied().filter(|it| it.0 != atom).collect(), ..*self })
    }
}
