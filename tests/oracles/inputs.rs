//! Chooses the inputs of a row: all of them if they are few, and otherwise corners and seeded random values.

use super::row::{Operand, PoisonOperands, Row, Tool};
use super::shape::Shape;
use fastrand::Rng;
use refines::testing::{FloatFormat, Scalar};
use std::ops::RangeInclusive;

/// The lanes of all operands. `None` is poison.
pub type Input = Vec<Option<u128>>;

/// One round of comparisons.
#[derive(Clone, Copy)]
pub struct Effort {
    seed: u32,
    is_long: bool,
}

impl Effort {
    pub const QUICK: Self = Self { seed: 0, is_long: false };

    pub fn rounds() -> Vec<Self> {
        let Ok(count) = std::env::var("REFINES_ORACLE_ROUNDS") else { return vec![Self::QUICK] };
        let count: std::num::NonZeroU32 = count.parse().expect("REFINES_ORACLE_ROUNDS is a positive number");
        (1..=count.get()).map(|seed| Self { seed, is_long: true }).collect()
    }

    /// The immediates to try. Up to 16 are likely to be codes that each mean something else.
    pub fn numbers(self, range: RangeInclusive<u32>) -> Vec<u32> {
        if self.is_long || range.clone().count() <= 16 {
            return range.collect();
        }
        let mut random = Rng::with_seed(self.seed.into());
        [*range.start(), *range.end()].into_iter().chain((0..6).map(|_| random.u32(range.clone()))).collect()
    }

    /// They depend on no other row, so a failure repeats when its row is run alone.
    pub fn inputs(self, row: &Row, tool: Tool) -> Vec<Input> {
        let random = &mut Rng::with_seed(u64::from(self.seed) << 32 | u64::from(crc32fast::hash(row.text.as_bytes())));
        // The folder is far slower for each input.
        let (exhaustive, drawn) = match (tool, self.is_long) {
            (Tool::Runner, false) => (1 << 12, 100),
            (Tool::Runner, true) => (1 << 16, 400),
            (Tool::Folder, false) => (1 << 6, 16),
            (Tool::Folder, true) => (1 << 8, 100),
        };
        let lanes: Vec<_> = row.operands.iter().flat_map(|it| std::iter::repeat_n(it, it.shape.lanes())).collect();
        let mut inputs = product(lanes.iter().map(|it| every_value(it)), exhaustive).unwrap_or_else(|| {
            let corners =
                lanes.iter().map(|it| if it.range.is_some() { every_value(it) } else { Some(corners(it.shape)) });
            let mut inputs = product(corners, exhaustive).unwrap_or_default();
            inputs.extend((0..drawn).map(|_| draw(row, random)));
            inputs
        });
        if tool == Tool::Folder && row.poison_operands != PoisonOperands::Avoided {
            let variable: Vec<_> = (0..lanes.len()).filter(|&at| lanes[at].constant().is_none()).collect();
            for turn in 0..(drawn / 4).min(variable.len() * drawn / 8) {
                let mut input = draw(row, random);
                let at = if variable.len() <= 4 { turn % variable.len() } else { random.usize(..variable.len()) };
                input[variable[at]] = None;
                inputs.push(input);
            }
        }
        inputs
    }
}

fn draw(row: &Row, random: &mut Rng) -> Input {
    let mut input = Input::new();
    for operand in &row.operands {
        let (start, count, style) = (input.len(), operand.shape.lanes(), random.u8(..10));
        for lane in 0..count {
            let bits = match (&operand.range, style) {
                (Some(range), _) => random.i128(range.clone()) as u128,
                // Near the operand before it, for comparisons and cancellation.
                (_, 0) if start >= count => input[start - count + lane].unwrap() ^ random.u128(..4) >> 1,
                // Small as a whole, for a count that spans lanes.
                (_, 1) if lane > 0 => 0,
                (_, 1) => random.u128(..=u128::from(operand.shape.width())),
                _ => draw_lane(operand.shape, random),
            };
            input.push(Some(bits & operand.shape.mask()));
        }
    }
    input
}

fn draw_lane(shape: Shape, random: &mut Rng) -> u128 {
    let width = shape.width();
    let bits = random.u128(..) & shape.mask();
    match (random.u8(..4), shape.element) {
        (0, _) => bits,
        (1, _) => random.choice(corners(shape)).unwrap(),
        // Near the range of the integers, and often with few digits, so that there are ties.
        (_, Scalar::Float(format)) => {
            let (places, dropped) = (format.fraction_bits(), random.u32(..=format.fraction_bits()));
            let exponent = if random.bool() { random.i32(-2..6) } else { random.i32(-14..66) };
            let fraction = (bits & ((1 << places) - 1)) >> dropped << dropped;
            u128::from(random.bool()) << (width - 1) | power_of_two(format, exponent) | fraction
        }
        (2, _) => (bits >> random.u32(..width)) ^ if random.bool() { u128::MAX } else { 0 },
        _ if random.bool() => random.u128(..=u128::from(2 * width)),
        _ => (1u128 << random.u32(..width)).wrapping_add_signed(random.i128(-1..=1)),
    }
}

fn every_value(operand: &Operand) -> Option<Vec<u128>> {
    let range = operand.range.clone().unwrap_or(0..=operand.shape.mask().min(1 << 16) as i128);
    (range.end() - range.start() < 1 << 16).then(|| range.map(|it| it as u128 & operand.shape.mask()).collect())
}

/// Each combination of the lanes' values, unless there are more than `limit`.
fn product(mut lanes: impl Iterator<Item = Option<Vec<u128>>>, limit: usize) -> Option<Vec<Input>> {
    lanes.try_fold(vec![Input::new()], |starts, values| {
        let values = values.filter(|values| starts.len() * values.len() <= limit)?;
        Some(starts.iter().flat_map(|start| values.iter().map(|&it| [&start[..], &[Some(it)]].concat())).collect())
    })
}

/// Or the greatest power of two that the format has.
fn power_of_two(format: FloatFormat, exponent: i32) -> u128 {
    let bias = (1 << (format.exponent_bits() - 1)) - 1;
    ((bias + exponent.min(bias)) as u128) << format.fraction_bits()
}

fn corners(shape: Shape) -> Vec<u128> {
    let (width, ones, sign) = (u128::from(shape.width()), shape.mask(), 1 << (shape.width() - 1));
    let Scalar::Float(format) = shape.element else {
        let half: u128 = 1 << (width / 2);
        let values = [0, 1, 2, width - 1, width, half / 2, half - 1, half, sign - 1, sign, sign + 1, ones - 1, ones];
        return values.map(|it| it & ones).into();
    };
    let (quiet, power) = (1 << (format.fraction_bits() - 1), |exponent| power_of_two(format, exponent));
    let infinity = (sign - 1) & !(2 * quiet - 1);
    let either_sign = [0, 1, power(-1), power(0), power(31), power(63), infinity - 1, infinity, infinity | quiet | 2];
    let positive = [2 * quiet, power(-1) - 1, power(1) | (quiet / 2), power(32), power(64), infinity | 1];
    either_sign.into_iter().flat_map(|it| [it, sign | it]).chain(positive).collect()
}
