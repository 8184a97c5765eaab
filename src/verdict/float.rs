//! The assumptions, doubts and gaps of floats and scalable vectors.

use derive_more::Display;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum FloatAssumption {
    /// LangRef allows "algebraically equivalent transformations".
    #[display("`reassoc` lets before compute by any formula that is equal over the real numbers")]
    Reassociation,
    /// LLVM's passes do this with no fast-math flag.
    #[display(
        "math functions have C's symmetries, and may give their exact cases, or on constants what this machine's do"
    )]
    MathLibrary,
    /// As in LLVM's `canIgnoreSNaN`.
    #[display("an operation with `fpexcept.ignore` need not make a signalling NaN quiet")]
    SignallingNansPass,
    /// By `--vscale`, or as one of the cases that are checked in turn.
    #[display("vscale is {_0}")]
    Vscale(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum FloatDoubt {
    #[display("fast-math flags allow this to be computed in other ways")]
    MayBeRewritten,
    #[display("after has more freedom from fast-math flags than before")]
    GainsFlags,
    #[display("`{_0}` is not modelled exactly")]
    Approximated(String),
    #[display("before ignores exceptions, so it may raise this one too")]
    IgnoredExceptions,
    #[display("a call that writes nothing may read the floating-point status flags, which is not modelled")]
    ReadsStatusFlags,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum FloatGap {
    /// With the values that were checked.
    #[display("vscale was checked only at {}", _0.iter().map(u32::to_string).collect::<Vec<_>>().join(", "))]
    OtherVscales(Vec<u32>),
}
