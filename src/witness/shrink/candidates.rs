//! The values to try in the place of one.

use crate::bits::Bits;
use crate::float_format::FloatFormat;
use crate::term::{Symbol, Usual};

const ADDRESS_STEP: u128 = 0x1000;
pub const SMALL_NUMBERS: [i128; 8] = [0, 1, -1, 2, -2, 3, 4, 8];

/// The values that would read better than `value`, the best first.
pub fn plainer(symbol: &Symbol, value: &Bits) -> Vec<Bits> {
    let width = symbol.width;
    let better: Vec<_> = match &symbol.usual {
        Usual::Value(usual) => vec![usual.clone()],
        Usual::Near(_) => Vec::new(),
        Usual::Address => (1..=4).map(|page| Bits::new(width, page * ADDRESS_STEP * 16)).collect(),
        Usual::Float(format) => plain_floats(*format, value),
        Usual::Anything | Usual::Offset => return smaller(value),
    };
    better.into_iter().take_while(|other| other != value).collect()
}

/// Nearer to zero, and at the same distance positive.
pub fn smaller(value: &Bits) -> Vec<Bits> {
    const MAX_BITS_TO_CLEAR: usize = 64;
    let (width, size) = (value.width(), value.abs());
    let used = width - size.leading_zeros();
    let steps = || std::iter::successors(Some(used / 2), |step| Some(step / 2)).take_while(|&step| step > 0);
    let bit = |at| Bits::new(width, 1).shl(at);
    let powers = steps().map(|step| bit(used - 1 - step.min(used - 1))).chain(used.checked_sub(1).map(bit));
    let cut = steps().flat_map(|step| [size.and(&Bits::low_mask(width, used - step)), size.lshr(step)]);
    let cleared = (0..used).rev().filter(|&at| size.bit(at)).take(MAX_BITS_TO_CLEAR).map(|at| size.xor(&bit(at)));
    let signed = powers.chain(cut).chain(cleared).map(|size| if value.is_negative() { size.neg() } else { size });
    let small = SMALL_NUMBERS.into_iter().map(|number| Bits::from_signed(width, number));
    let is_plainer = |other: &Bits| other.abs().ult(&size) || other.abs() == size && other.ult(value);
    small.chain([size.clone()]).chain(signed).filter(is_plainer).collect()
}

/// Zeros and small numbers, infinities, the usual NaN, and then `value` with a shorter fraction.
fn plain_floats(format: FloatFormat, value: &Bits) -> Vec<Bits> {
    let (width, fraction) = (format.width(), format.fraction_bits());
    let (sign, unit) = (Bits::signed_min(width), Bits::new(width, 1).shl(fraction));
    let infinity = sign.sub(&unit);
    let one = sign.lshr(1).sub(&unit);
    let sizes =
        [Bits::zero(width), one.clone(), one.add(&unit), one.sub(&unit), infinity.clone(), infinity.or(&unit.lshr(1))];
    let rounded = [0, 1, 2, 4, 8].into_iter().filter(|&kept| kept < fraction);
    let rounded = rounded.map(|kept| value.and(&Bits::low_mask(width, fraction - kept).not()));
    sizes.into_iter().flat_map(|size| [size.clone(), size.or(&sign)]).chain(rounded).collect()
}
