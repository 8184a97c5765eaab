//! The assumptions and doubts that come from the user's options and from the encodings language, in any dialect.

use derive_more::Display;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum CheckAssumption {
    #[display("no input is poison")]
    NoPoisonInputs,
    #[display("no input is undef")]
    NoUndefInputs,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum CheckDoubt {
    #[display("the result here is not fully specified")]
    Unspecified,
    #[display("before has a result here that may count as poison")]
    MayBePoison,
    #[display("whether this is UB is not specified")]
    MayBeUb,
    #[display("after breaks an assumption that is not checked")]
    BreaksGranted,
}
