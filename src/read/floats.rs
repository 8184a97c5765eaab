//! LLVM's float literals and fast-math flags, which its IR and its DAGs spell alike.

use crate::bits::Bits;
use crate::float_format::FloatFormat;
use crate::graph::FastMathFlag;
use enumset::EnumSet;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert};

const REWRITE_FLAGS: [(&str, FastMathFlag); 4] = [
    ("reassoc", FastMathFlag::Reassoc),
    ("contract", FastMathFlag::Contract),
    ("arcp", FastMathFlag::AllowReciprocal),
    ("afn", FastMathFlag::ApproxFunc),
];
const ASSUMPTIONS: [&str; 3] = ["ninf", "nnan", "nsz"];

pub fn is_fast_math_flag(word: &str) -> bool {
    word == "fast" || ASSUMPTIONS.contains(&word) || REWRITE_FLAGS.iter().any(|(name, _)| *name == word)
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
    pub rewrite_flags: EnumSet<FastMathFlag>,
}

impl FastMath {
    pub fn among<'w>(words: impl IntoIterator<Item = &'w str>) -> Self {
        let words: Vec<_> = words.into_iter().filter(|word| is_fast_math_flag(word)).collect();
        if words.is_empty() {
            return Self::default();
        }
        let has = |flag: &str| words.contains(&flag) || words.contains(&"fast");
        Self {
            assumptions: ASSUMPTIONS.into_iter().filter(|flag| has(flag)).collect(),
            rewrite_flags: REWRITE_FLAGS.into_iter().filter(|(flag, _)| has(flag)).map(|(_, flag)| flag).collect(),
        }
    }

    /// For an operation that the sign of a zero cannot affect, or that no rewrite can make less exact.
    pub fn without(mut self, signed_zeros: bool, rewrite_flags: bool) -> Self {
        self.assumptions.retain(|flag| !signed_zeros || *flag != "nsz");
        self.rewrite_flags = if rewrite_flags { EnumSet::empty() } else { self.rewrite_flags };
        self
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.assumptions.iter().copied().chain(
            REWRITE_FLAGS.into_iter().filter(|(_, flag)| self.rewrite_flags.contains(*flag)).map(|(name, _)| name),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.assumptions.is_empty() && self.rewrite_flags.is_empty()
    }
}
