//! LLVM's float literals and fast-math flags, which its IR and its DAGs spell alike.

use crate::bits::Bits;
use crate::float_format::FloatFormat;
use crate::graph::Licence;
use enumset::EnumSet;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert};

const LICENCES: [(&str, Licence); 4] = [
    ("reassoc", Licence::Reassociate),
    ("contract", Licence::Contract),
    ("arcp", Licence::Reciprocal),
    ("afn", Licence::Approximate),
];
const ASSUMPTIONS: [&str; 3] = ["ninf", "nnan", "nsz"];

pub fn is_fast_math_flag(word: &str) -> bool {
    word == "fast" || ASSUMPTIONS.contains(&word) || LICENCES.iter().any(|(name, _)| *name == word)
}

/// The bits of a literal for a type `width` bits wide. One without a letter is written as a double, whatever its type.
pub fn literal(text: &str, format: Option<FloatFormat>, width: u32) -> Option<Bits> {
    let double = match text.strip_prefix("0x") {
        Some(digits) if digits.starts_with(['L', 'M']) => {
            // The low half comes first, if it is there.
            let (low, high) = digits[1..].split_at_checked(16).unwrap_or(("0", &digits[1..]));
            return Some(Bits::parse(64, &format!("0{high}"), 16)?.concat(&Bits::parse(64, low, 16)?))
                .filter(|_| width == 128);
        }
        Some(digits) if digits.starts_with(['H', 'R', 'K']) => return Bits::parse(width, &digits[1..], 16),
        Some(digits) => u64::from_str_radix(digits, 16).ok()?,
        None => text.parse::<f64>().ok()?.to_bits(),
    };
    let (format, value) = (format?, Double::from_bits(double.into()));
    if value.is_nan() {
        // Converting would make it quiet.
        let fraction = Bits::new(52, double.into())
            .concat(&Bits::zero(64))
            .lshr(116 - format.fraction_bits())
            .resize(format.fraction_bits());
        return Some(Bits::from(value.is_negative()).concat(&Bits::ones(format.exponent_bits())).concat(&fraction));
    }
    fn converted<F: Float>(value: Double) -> u128
    where
        Double: FloatConvert<F>,
    {
        value.convert(&mut false).value.to_bits()
    }
    let convert = [converted::<Half>, converted::<BFloat>, converted::<Single>, converted::<Double>, converted::<Quad>]
        [format as usize];
    Some(Bits::new(width, convert(value)))
}

#[derive(Clone, Default)]
pub struct FastMath {
    pub assumptions: Vec<&'static str>,
    pub licences: EnumSet<Licence>,
}

impl FastMath {
    pub fn among<'w>(words: impl IntoIterator<Item = &'w str>) -> Self {
        let words: Vec<_> = words.into_iter().collect();
        let has = |flag: &str| words.contains(&flag) || words.contains(&"fast");
        Self {
            assumptions: ASSUMPTIONS.into_iter().filter(|flag| has(flag)).collect(),
            licences: LICENCES.into_iter().filter(|(flag, _)| has(flag)).map(|(_, licence)| licence).collect(),
        }
    }

    /// For an operation that the sign of a zero cannot affect, or that no rewrite can make less exact.
    pub fn without(mut self, signed_zeros: bool, licences: bool) -> Self {
        self.assumptions.retain(|flag| !signed_zeros || *flag != "nsz");
        self.licences = if licences { EnumSet::empty() } else { self.licences };
        self
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.assumptions
            .iter()
            .copied()
            .chain(LICENCES.into_iter().filter(|(_, licence)| self.licences.contains(*licence)).map(|(name, _)| name))
    }

    pub fn is_empty(&self) -> bool {
        self.assumptions.is_empty() && self.licences.is_empty()
    }
}
