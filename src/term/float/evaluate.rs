//! The value of a float operation on constants.
//!
//! `rustc_apfloat` does the arithmetic. What it lacks (square roots, integers above 128 bits) is done on exact
//! integers, and so is a finite `fma`, where exactness is easier to see than in its wide significands.

use super::fields::{bias, infinity, nan, precision};
use super::{FloatOp, Mode};
use crate::bits::Bits;
use crate::float_format::FloatFormat;
use num_bigint::BigUint;
use num_traits::Zero;
use rustc_apfloat::{Float, FloatConvert, Round, ieee};

/// Evaluates `$body` with `$float` as the crate's type for `$format`.
macro_rules! in_format {
    ($format:expr, $float:ident => $body:expr) => {
        in_format!($format, $float => $body; Half BFloat Single Double Quad)
    };
    ($format:expr, $float:ident => $body:expr; $($name:ident)*) => {
        match $format {
            $(FloatFormat::$name => {
                type $float = ieee::$name;
                $body
            })*
        }
    };
}

pub fn apply(op: FloatOp, format: FloatFormat, width: u32, args: &[&Bits]) -> Bits {
    let mode = if op.rounds() { Mode::of(args[0]) } else { Mode::TowardZero };
    let result = match op {
        FloatOp::ToSigned | FloatOp::ToUnsigned => return to_integer(format, args[0], width, op == FloatOp::ToSigned),
        FloatOp::WithNan => return with_nan(format, args[0], args[1]),
        FloatOp::FromSigned | FloatOp::FromUnsigned => {
            let negative = op == FloatOp::FromSigned && args[1].is_negative();
            let digits = if negative { args[1].neg() } else { args[1].clone() }.to_big();
            Exact { negative, digits, exponent: 0 }.round(format, mode)
        }
        FloatOp::Sqrt => square_root(format, mode, args[1]),
        FloatOp::Fma if let Some(sum) = fused(format, args[1], args[2], args[3]) => sum.round(format, mode),
        FloatOp::Convert(from) => {
            let convert = in_format!(from, A => in_format!(format, B => convert::<A, B> as fn(&Bits, Mode) -> Bits));
            convert(args[1], mode)
        }
        _ => in_format!(format, F => arithmetic::<F>(op, mode, &args[usize::from(op.rounds())..])),
    };
    if is_nan(format, &result) { nan(format) } else { result }
}

fn read<F: Float>(bits: &Bits) -> F {
    F::from_bits(bits.to_u128().expect("no format is wider"))
}

fn write<F: Float>(float: F) -> Bits {
    Bits::new(F::BITS as u32, float.to_bits())
}

fn direction(mode: Mode) -> Round {
    match mode {
        Mode::TowardZero => Round::TowardZero,
        Mode::NearestEven => Round::NearestTiesToEven,
        Mode::Up => Round::TowardPositive,
        Mode::Down => Round::TowardNegative,
        Mode::NearestAway => Round::NearestTiesToAway,
    }
}

fn arithmetic<F: Float>(op: FloatOp, mode: Mode, operands: &[&Bits]) -> Bits {
    let (float, round) = (|at: usize| read::<F>(operands[at]), direction(mode));
    write(match op {
        FloatOp::Add => float(0).add_r(float(1), round).value,
        FloatOp::Mul => float(0).mul_r(float(1), round).value,
        FloatOp::Div => float(0).div_r(float(1), round).value,
        FloatOp::Fma => float(0).mul_add_r(float(1), float(2), round).value,
        FloatOp::Rem => float(0).c_fmod(float(1)).value,
        FloatOp::Round => float(0).round_to_integral(round).value,
        FloatOp::Scale => {
            let far = if operands[1].is_negative() { i32::MIN } else { i32::MAX };
            float(0).scalbn_r(operands[1].to_i128().and_then(|n| n.try_into().ok()).unwrap_or(far), round)
        }
        _ => unreachable!("{op:?} is not arithmetic within one format"),
    })
}

fn convert<A: FloatConvert<B>, B: Float>(x: &Bits, mode: Mode) -> Bits {
    write(read::<A>(x).convert_r(direction(mode), &mut false).value)
}

fn is_nan(format: FloatFormat, x: &Bits) -> bool {
    infinity(format).ult(&x.shl(1).lshr(1))
}

fn with_nan(format: FloatFormat, result: &Bits, choice: &Bits) -> Bits {
    if !is_nan(format, result) {
        return result.clone();
    }
    let chosen = choice.or(&infinity(format));
    if is_nan(format, &chosen) { chosen } else { chosen.or(&nan(format)) }
}

fn to_integer(format: FloatFormat, x: &Bits, width: u32, is_signed: bool) -> Bits {
    if is_nan(format, x) {
        return Bits::zero(width);
    }
    let least = if is_signed { Bits::signed_min(width) } else { Bits::zero(width) };
    let limit = if x.is_negative() { least } else { least.not() }.to_big();
    let whole = Exact::of(format, x).map_or(limit.clone(), |exact| exact.in_units(0).min(limit));
    if x.is_negative() { Bits::from_big(width, whole).neg() } else { Bits::from_big(width, whole) }
}

fn square_root(format: FloatFormat, mode: Mode, x: &Bits) -> Bits {
    match Exact::of(format, x) {
        Some(exact) if exact.digits.is_zero() => x.clone(),
        _ if x.is_negative() => nan(format),
        None => x.clone(),
        Some(exact) => {
            let exponent = exact.exponent.div_euclid(2) - i64::from(precision(format)) - 2;
            let square = exact.in_units(2 * exponent);
            let root = square.sqrt();
            // One more bit, set if the root is inexact, stands for all the rest.
            let is_inexact = &root * &root != square;
            let digits = (root << 1u8) + u8::from(is_inexact);
            Exact { negative: false, digits, exponent: exponent - 1 }.round(format, mode)
        }
    }
}

/// `x * y + z`, if all are finite and it is not zero.
fn fused(format: FloatFormat, x: &Bits, y: &Bits, z: &Bits) -> Option<Exact> {
    let (x, y, z) = (Exact::of(format, x)?, Exact::of(format, y)?, Exact::of(format, z)?);
    let negative = x.negative != y.negative;
    let product = Exact { negative, digits: x.digits * y.digits, exponent: x.exponent + y.exponent };
    let exponent = product.exponent.min(z.exponent);
    let (negative, digits) = match (product.in_units(exponent), z.in_units(exponent)) {
        (a, b) if negative == z.negative => (negative, a + b),
        (a, b) if a > b => (negative, a - b),
        (a, b) => (z.negative, b - a),
    };
    (!digits.is_zero()).then_some(Exact { negative, digits, exponent })
}

/// The number `digits * 2^exponent`, with a sign.
struct Exact {
    negative: bool,
    digits: BigUint,
    exponent: i64,
}

/// The exponent of the least subnormal number.
fn least_exponent(format: FloatFormat) -> i64 {
    1 - i64::from(bias(format)) - i64::from(format.fraction_bits())
}

impl Exact {
    /// None unless `x` is finite.
    fn of(format: FloatFormat, x: &Bits) -> Option<Self> {
        let field = Some(x.extract(format.fraction_bits(), format.exponent_bits())).filter(|field| !field.is_ones())?;
        let digits = Bits::from(!field.is_zero()).concat(&x.resize(format.fraction_bits())).to_big();
        let exponent = least_exponent(format) + field.to_u64()?.saturating_sub(1) as i64;
        Some(Self { negative: x.is_negative(), digits, exponent })
    }

    /// The magnitude divided by `2^unit`, rounded down.
    fn in_units(&self, unit: i64) -> BigUint {
        let distance = self.exponent.abs_diff(unit);
        if self.exponent >= unit { &self.digits << distance } else { &self.digits >> distance }
    }

    fn round(&self, format: FloatFormat, mode: Mode) -> Bits {
        let Some(zeros) = self.digits.trailing_zeros() else { return Bits::zero(format.width()) };
        let top = self.exponent + self.digits.bits() as i64;
        let unit = (top - i64::from(precision(format))).max(least_exponent(format));
        let (kept, half) = (self.in_units(unit), self.in_units(unit - 1).bit(0));
        let rest = self.exponent + (zeros as i64) < unit - 1;
        let is_inward = mode == Mode::TowardZero || mode == if self.negative { Mode::Up } else { Mode::Down };
        let goes_up = match mode {
            Mode::NearestEven => half && (rest || kept.bit(0)),
            Mode::NearestAway => half,
            _ => !is_inward && (half || rest),
        };
        // The hidden bit adds the one that the exponent field is short of.
        let field = BigUint::from(unit.abs_diff(least_exponent(format))) << format.fraction_bits();
        let greatest = infinity(format).plus(-i128::from(is_inward)).to_big();
        let magnitude = (field + kept + u8::from(goes_up)).min(greatest);
        Bits::from(self.negative).concat(&Bits::from_big(format.width() - 1, magnitude))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::float::tests::{any_float, any_integer, effort};

    #[test]
    fn exact_rounding_agrees_with_the_crate() {
        let mut random = fastrand::Rng::with_seed(3);
        for (format, mode) in FloatFormat::ALL.into_iter().flat_map(|format| Mode::ALL.map(|mode| (format, mode))) {
            for _ in 0..400 * effort() {
                let [x, y, z] = [(); 3].map(|()| any_float(&mut random, format));
                let product = in_format!(format, F => arithmetic::<F>(FloatOp::Mul, mode, &[&x, &y]));
                let z =
                    if random.bool() { z } else { product.xor(&Bits::signed_min(z.width())).plus(random.i128(-2..=2)) };
                if let Some(sum) = fused(format, &x, &y, &z) {
                    let expected = in_format!(format, F => arithmetic::<F>(FloatOp::Fma, mode, &[&x, &y, &z]));
                    assert_eq!(sum.round(format, mode), expected, "{format:?} {mode:?} {x} {y} {z}");
                }
                let n = any_integer(&mut random, 128).to_u128().unwrap();
                let expected = in_format!(format, F => write(F::from_u128_r(n, direction(mode)).value));
                assert_eq!(Exact { negative: false, digits: n.into(), exponent: 0 }.round(format, mode), expected);
            }
        }
    }
}
