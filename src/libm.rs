//! This machine's math library, which is also what a compiler folds constants with.

use crate::bits::Bits;
use crate::float_format::FloatFormat;

/// The value of the function, unless it is out of the ordinary range, where libraries differ and set `errno`.
pub fn fold(name: &str, format: FloatFormat, operands: &[&Bits]) -> Option<Bits> {
    let number = |bits: &&Bits| match format {
        FloatFormat::Single => Some(f32::from_bits(bits.to_u64()? as u32).into()),
        FloatFormat::Double => Some(f64::from_bits(bits.to_u64()?)),
        _ => None,
    };
    let operands: Vec<f64> = operands.iter().map(number).collect::<Option<_>>()?;
    let value = match (name, &operands[..]) {
        ("acos", &[x]) => x.acos(),
        ("asin", &[x]) => x.asin(),
        ("atan", &[x]) => x.atan(),
        ("atan2", &[y, x]) if y != 0.0 || x != 0.0 => y.atan2(x),
        ("cos", &[x]) => x.cos(),
        ("cosh", &[x]) => x.cosh(),
        ("exp", &[x]) => x.exp(),
        ("exp10", &[x]) => 10f64.powf(x),
        ("exp2", &[x]) => x.exp2(),
        ("log", &[x]) => x.ln(),
        ("log10", &[x]) => x.log10(),
        ("log2", &[x]) => x.log2(),
        ("pow", &[x, y]) if x != 0.0 => x.powf(y),
        ("sin", &[x]) => x.sin(),
        ("sinh", &[x]) => x.sinh(),
        ("tan", &[x]) => x.tan(),
        ("tanh", &[x]) => x.tanh(),
        _ => return None,
    };
    let is_exactly_zero = value == 0.0 && (operands[0] == 0.0 || operands == [1.0]);
    let (is_normal, bits) = match format {
        FloatFormat::Single => ((value as f32).is_normal(), (value as f32).to_bits().into()),
        _ => (value.is_normal(), value.to_bits().into()),
    };
    (operands.iter().all(|it| it.is_finite()) && (is_normal || is_exactly_zero))
        .then(|| Bits::new(format.width(), bits))
}
