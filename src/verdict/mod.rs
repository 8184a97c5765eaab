//! What qualifies a verdict: what it rests on, and what keeps a pair from being refuted or proved.
//!
//! Each reader has its own file of these. Their wording is for people, and decides nothing.

mod check;
mod dag;
mod defect;
mod float;
mod gimple;
mod llvm;
mod model;
mod module;
mod outcome;
mod stage;

pub use check::{CheckAssumption, CheckDoubt};
pub use dag::{DagAssumption, DagDoubt, DagGap};
pub use defect::Defect;
pub use float::{FloatAssumption, FloatDoubt, FloatGap};
pub use gimple::{GimpleAssumption, GimpleDoubt, GimpleGap};
pub use llvm::{LlvmAssumption, LlvmBreach, LlvmDoubt, LlvmGap};
pub use model::{ModelAssumption, ModelDoubt, ModelGap};
pub use module::{ModuleAssumption, ModuleDoubt, ModuleGap};
pub use outcome::{Cause, Kind, Method, Technique};
pub use stage::Stage;

use derive_more::{Display, From};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Something that a verdict rests on. It is the IR's own meaning, or the user asked for it, or another result of the
/// same run discharges it; nothing else may be assumed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Display, From)]
pub enum Assumption {
    Check(CheckAssumption),
    Model(ModelAssumption),
    Llvm(LlvmAssumption),
    Module(ModuleAssumption),
    Float(FloatAssumption),
    Dag(DagAssumption),
    Gimple(GimpleAssumption),
    /// In the words that a converted pair was stored with.
    #[from(skip)]
    Stored(String),
}

/// Why a mismatch may be an artefact of the encoding. It stands in the way of `refuted`, never of `proved`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Display, From)]
pub enum Doubt {
    Check(CheckDoubt),
    Model(ModelDoubt),
    Llvm(LlvmDoubt),
    Module(ModuleDoubt),
    Float(FloatDoubt),
    Dag(DagDoubt),
    Gimple(GimpleDoubt),
    #[display("{doubt} ({file}:{line})")]
    #[from(skip)]
    At {
        doubt: Box<Self>,
        file: String,
        line: usize,
    },
    /// In the words that a converted pair was stored with.
    #[from(skip)]
    Stored(String),
}

/// A difference between the sides that is not modelled. It stands in the way of `proved` and `bounded`, never of
/// `refuted`; where it could also excuse a mismatch, the reader adds a [`Doubt`] as well.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Display, From)]
pub enum Gap {
    Model(ModelGap),
    Llvm(LlvmGap),
    Module(ModuleGap),
    Float(FloatGap),
    Dag(DagGap),
    Gimple(GimpleGap),
    /// The difference is a fault by itself, so the pair is `refuted` without a counterexample.
    Breach(Breach),
    /// In the words that a converted pair was stored with.
    #[from(skip)]
    Stored(String),
}

/// A stated requirement that `after` certainly breaks, such as a `musttail` that it drops.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Display, From)]
pub enum Breach {
    Llvm(LlvmBreach),
    /// In the words that a converted pair was stored with.
    #[from(skip)]
    Stored(String),
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredGap {
    Words(String),
    Breach { breach: Breach },
}

impl From<LlvmBreach> for Gap {
    fn from(breach: LlvmBreach) -> Self {
        Self::Breach(breach.into())
    }
}

impl Serialize for Gap {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Breach(breach) => StoredGap::Breach { breach: breach.clone() }.serialize(serializer),
            _ => StoredGap::Words(self.to_string()).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Gap {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match StoredGap::deserialize(deserializer)? {
            StoredGap::Words(words) => Self::Stored(words),
            StoredGap::Breach { breach } => Self::Breach(breach),
        })
    }
}

/// Converted pairs hold these as their words, so a variant can change without a new format.
macro_rules! stored_as_words {
    ($($name:ident),*) => {$(
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer).map(Self::Stored)
            }
        }
    )*};
}

stored_as_words!(Assumption, Breach, Doubt);
