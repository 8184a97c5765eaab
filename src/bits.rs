//! Bit-vector constants of any width, with SMT-LIB's meaning for every operator.

use num_bigint::BigUint;
use num_traits::{One, ToPrimitive, Zero};
use std::fmt;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Bits {
    width: u32,
    digits: Digits,
}

/// The width alone decides the variant, so derived equality is equality of values.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Digits {
    Narrow(u128),
    Wide(BigUint),
}

use Digits::{Narrow, Wide};

impl Bits {
    pub fn new(width: u32, value: u128) -> Self {
        debug_assert!(width > 0);
        let digits = if width <= 128 { Narrow(value & (u128::MAX >> (128 - width))) } else { Wide(value.into()) };
        Self { width, digits }
    }

    pub fn from_signed(width: u32, value: i128) -> Self {
        Self::new(128, value as u128).resize_signed(width)
    }

    pub fn from_big(width: u32, value: BigUint) -> Self {
        let value = if value.bits() > width.into() { value & ((BigUint::one() << width) - 1u8) } else { value };
        let digits = if width <= 128 { Narrow(value.to_u128().expect("masked to the width")) } else { Wide(value) };
        Self { width, digits }
    }

    /// The least significant first.
    pub fn from_bools(bits: &[bool]) -> Self {
        let digits: Vec<u8> = bits.iter().map(|&bit| bit.into()).collect();
        Self::from_big(bits.len() as u32, BigUint::from_radix_le(&digits, 2).expect("the digits are binary"))
    }

    /// Reads digits with an optional minus sign, modulo 2^width.
    pub fn parse(width: u32, text: &str, radix: u32) -> Option<Self> {
        if let (10, Ok(small)) = (radix, text.parse::<i64>()) {
            return Some(Self::from_signed(width, small.into()));
        }
        let digits = text.strip_prefix('-');
        let magnitude = Self::from_big(width, BigUint::parse_bytes(digits.unwrap_or(text).as_bytes(), radix)?);
        Some(if digits.is_some() { magnitude.neg() } else { magnitude })
    }

    pub fn zero(width: u32) -> Self {
        Self::new(width, 0)
    }

    pub fn ones(width: u32) -> Self {
        Self::zero(width).not()
    }

    pub fn signed_min(width: u32) -> Self {
        Self::new(width, 1).shl(width - 1)
    }

    /// The lowest `count` bits set.
    pub fn low_mask(width: u32, count: u32) -> Self {
        Self::ones(width).shl(count).not()
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub fn to_big(&self) -> BigUint {
        match &self.digits {
            Narrow(value) => (*value).into(),
            Wide(value) => value.clone(),
        }
    }

    pub fn to_u128(&self) -> Option<u128> {
        match &self.digits {
            Narrow(value) => Some(*value),
            Wide(value) => value.to_u128(),
        }
    }

    pub fn to_u64(&self) -> Option<u64> {
        self.to_u128()?.try_into().ok()
    }

    pub fn to_i128(&self) -> Option<i128> {
        let narrow = self.resize_signed(128);
        (narrow.resize_signed(self.width) == *self).then_some(narrow.to_u128()? as i128)
    }

    /// The value as a shift amount: anything too large is the width.
    pub fn shift_amount(&self) -> u32 {
        self.to_u128().map_or(self.width, |amount| amount.min(self.width.into()) as u32)
    }

    pub fn is_zero(&self) -> bool {
        match &self.digits {
            Narrow(value) => *value == 0,
            Wide(value) => value.is_zero(),
        }
    }

    pub fn is_one(&self) -> bool {
        self.to_u128() == Some(1)
    }

    pub fn is_ones(&self) -> bool {
        self.count_ones() == self.width
    }

    pub fn is_negative(&self) -> bool {
        self.bit(self.width - 1)
    }

    pub fn bit(&self, index: u32) -> bool {
        match &self.digits {
            Narrow(value) => value >> index & 1 == 1,
            Wide(value) => value.bit(index.into()),
        }
    }

    pub fn count_ones(&self) -> u32 {
        match &self.digits {
            Narrow(value) => value.count_ones(),
            Wide(value) => value.count_ones() as u32,
        }
    }

    pub fn leading_zeros(&self) -> u32 {
        match &self.digits {
            Narrow(value) => value.leading_zeros() - (128 - self.width),
            Wide(value) => self.width - value.bits() as u32,
        }
    }

    pub fn trailing_zeros(&self) -> u32 {
        match &self.digits {
            Narrow(value) => value.trailing_zeros().min(self.width),
            Wide(value) => value.trailing_zeros().map_or(self.width, |count| count as u32),
        }
    }

    pub fn leading_ones(&self) -> u32 {
        self.not().leading_zeros()
    }

    /// The exponent, if this is a power of two.
    pub fn log2(&self) -> Option<u32> {
        (self.count_ones() == 1).then(|| self.trailing_zeros())
    }

    #[inline]
    fn zip(&self, other: &Self, narrow: fn(u128, u128) -> u128, wide: fn(&BigUint, &BigUint) -> BigUint) -> Self {
        debug_assert_eq!(self.width, other.width);
        match (&self.digits, &other.digits) {
            (Narrow(a), Narrow(b)) => Self::new(self.width, narrow(*a, *b)),
            (Wide(a), Wide(b)) => Self::from_big(self.width, wide(a, b)),
            _ => unreachable!("operands have one width"),
        }
    }

    pub fn not(&self) -> Self {
        match &self.digits {
            Narrow(value) => Self::new(self.width, !value),
            Wide(value) => Self::from_big(self.width, (BigUint::one() << self.width) - 1u8 - value),
        }
    }

    pub fn and(&self, other: &Self) -> Self {
        self.zip(other, |a, b| a & b, |a, b| a & b)
    }

    pub fn or(&self, other: &Self) -> Self {
        self.zip(other, |a, b| a | b, |a, b| a | b)
    }

    pub fn xor(&self, other: &Self) -> Self {
        self.zip(other, |a, b| a ^ b, |a, b| a ^ b)
    }

    pub fn add(&self, other: &Self) -> Self {
        self.zip(other, u128::wrapping_add, |a, b| a + b)
    }

    pub fn mul(&self, other: &Self) -> Self {
        self.zip(other, u128::wrapping_mul, |a, b| a * b)
    }

    pub fn plus(&self, small: i128) -> Self {
        self.add(&Self::from_signed(self.width, small))
    }

    pub fn neg(&self) -> Self {
        self.not().add(&Self::new(self.width, 1))
    }

    pub fn sub(&self, other: &Self) -> Self {
        self.add(&other.neg())
    }

    pub fn abs(&self) -> Self {
        if self.is_negative() { self.neg() } else { self.clone() }
    }

    pub fn udiv(&self, other: &Self) -> Self {
        if other.is_zero() { Self::ones(self.width) } else { self.zip(other, |a, b| a / b, |a, b| a / b) }
    }

    pub fn urem(&self, other: &Self) -> Self {
        if other.is_zero() { self.clone() } else { self.zip(other, |a, b| a % b, |a, b| a % b) }
    }

    pub fn sdiv(&self, other: &Self) -> Self {
        let quotient = self.abs().udiv(&other.abs());
        if self.is_negative() == other.is_negative() { quotient } else { quotient.neg() }
    }

    pub fn srem(&self, other: &Self) -> Self {
        let remainder = self.abs().urem(&other.abs());
        if self.is_negative() { remainder.neg() } else { remainder }
    }

    /// The multiplicative inverse modulo 2^width, which only odd numbers have.
    pub fn inverse(&self) -> Option<Self> {
        // Newton's iteration doubles the number of correct low bits.
        let refine = |guess: Self, _| guess.mul(&self.mul(&guess).neg().plus(2));
        self.bit(0).then(|| (0..=self.width.ilog2()).fold(self.clone(), refine))
    }

    pub fn shl(&self, amount: u32) -> Self {
        match &self.digits {
            _ if amount >= self.width => Self::zero(self.width),
            Narrow(value) => Self::new(self.width, value << amount),
            Wide(value) => Self::from_big(self.width, value << amount),
        }
    }

    pub fn lshr(&self, amount: u32) -> Self {
        match &self.digits {
            _ if amount >= self.width => Self::zero(self.width),
            Narrow(value) => Self::new(self.width, value >> amount),
            Wide(value) => Self::from_big(self.width, value >> amount),
        }
    }

    pub fn ashr(&self, amount: u32) -> Self {
        if self.is_negative() { self.not().lshr(amount).not() } else { self.lshr(amount) }
    }

    pub fn ult(&self, other: &Self) -> bool {
        match (&self.digits, &other.digits) {
            (Narrow(a), Narrow(b)) => a < b,
            (Wide(a), Wide(b)) => a < b,
            _ => unreachable!("operands have one width"),
        }
    }

    pub fn slt(&self, other: &Self) -> bool {
        if self.is_negative() == other.is_negative() { self.ult(other) } else { self.is_negative() }
    }

    /// Truncates or extends with zeros.
    pub fn resize(&self, width: u32) -> Self {
        match &self.digits {
            Narrow(value) => Self::new(width, *value),
            Wide(value) => Self::from_big(width, value.clone()),
        }
    }

    /// Truncates or extends with the sign.
    pub fn resize_signed(&self, width: u32) -> Self {
        if self.is_negative() { self.not().resize(width).not() } else { self.resize(width) }
    }

    pub fn extract(&self, low: u32, width: u32) -> Self {
        self.lshr(low).resize(width)
    }

    pub fn concat(&self, low: &Self) -> Self {
        let width = self.width + low.width;
        self.resize(width).shl(low.width).or(&low.resize(width))
    }

    pub fn to_signed_string(&self) -> String {
        format!("{}{}", if self.is_negative() { "-" } else { "" }, self.abs())
    }
}

impl From<bool> for Bits {
    fn from(value: bool) -> Self {
        Self::new(1, value.into())
    }
}

impl fmt::Display for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.digits {
            Narrow(value) => value.fmt(f),
            Wide(value) => value.fmt(f),
        }
    }
}

impl fmt::Debug for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.to_signed_string(), self.width)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn samples(width: u32) -> Vec<u128> {
        let (mut random, top) = (fastrand::Rng::with_seed(width.into()), 1 << (width - 1));
        let noise = (0..12).map(|_| random.u128(..) >> random.u32(..128));
        [0, 1, 2, top - 1, top, top + 1, u128::MAX].into_iter().chain(noise).map(|x| x & (top | (top - 1))).collect()
    }

    #[test]
    fn agrees_with_machine_arithmetic() {
        for width in [1, 3, 8, 64, 127, 128] {
            let (bits, spare) = (|x| Bits::new(width, x), 128 - width);
            let signed = |x: u128| (x << spare) as i128 >> spare;
            for (x, y) in samples(width).into_iter().flat_map(|x| samples(width).into_iter().map(move |y| (x, y))) {
                let (a, b, amount) = (bits(x), bits(y), y.min(200) as u32);
                let by_zero = if signed(x) < 0 { 1 } else { -1 };
                let results = [
                    (a.add(&b), x.wrapping_add(y)),
                    (a.sub(&b), x.wrapping_sub(y)),
                    (a.mul(&b), x.wrapping_mul(y)),
                    (a.udiv(&b), x.checked_div(y).unwrap_or(u128::MAX)),
                    (a.urem(&b), x.checked_rem(y).unwrap_or(x)),
                    (a.sdiv(&b), if y == 0 { by_zero } else { signed(x).wrapping_div(signed(y)) } as u128),
                    (a.srem(&b), if y == 0 { x } else { signed(x).wrapping_rem(signed(y)) as u128 }),
                    (a.shl(b.shift_amount()), x.unbounded_shl(amount)),
                    (a.lshr(b.shift_amount()), x.unbounded_shr(amount)),
                    (a.ashr(b.shift_amount()), signed(x).unbounded_shr(amount) as u128),
                ];
                for (at, (result, expected)) in results.into_iter().enumerate() {
                    assert_eq!(result, bits(expected), "operation {at} on {a:?} and {b:?}");
                }
                assert_eq!((a.ult(&b), a.slt(&b), a.to_i128()), (x < y, signed(x) < signed(y), Some(signed(x))));
            }
        }
    }

    /// Extension keeps these results, so the narrow ones vouch for the wide ones.
    #[test]
    fn wide_values_agree_with_narrow_ones() {
        type Operation = fn(&Bits, &Bits) -> Bits;
        let signed: [Operation; 8] =
            [Bits::add, Bits::sub, Bits::mul, Bits::and, Bits::or, Bits::xor, Bits::sdiv, Bits::srem];
        for (x, y) in samples(64).into_iter().flat_map(|x| samples(64).into_iter().map(move |y| (x, y))) {
            let [a, b] = [x, y].map(|value| Bits::new(64, value).resize_signed(128));
            let [wide_a, wide_b] = [&a, &b].map(|bits| bits.resize_signed(200));
            for operation in signed {
                assert_eq!(operation(&wide_a, &wide_b), operation(&a, &b).resize_signed(200));
            }
            assert_eq!((wide_a.ult(&wide_b), wide_a.slt(&wide_b)), (a.ult(&b), a.slt(&b)));
            assert_eq!(wide_a.shl(70).ashr(75), a.ashr(5).resize_signed(200));
            assert_eq!(a.concat(&b).extract(64, 128), a.resize(64).concat(&b.extract(64, 64)));
            assert_eq!(a.resize(200).leading_zeros(), a.leading_zeros() + 72);
            assert_eq!(wide_a.trailing_zeros().min(128), a.trailing_zeros());
            assert_eq!(wide_a.inverse().map(|inverse| inverse.mul(&wide_a).is_one()), a.bit(0).then_some(true));
            assert_eq!(Bits::parse(200, &wide_a.to_signed_string(), 10), Some(wide_a));
        }
    }
}
