//! The assumptions, doubts and gaps of floats and scalable vectors.

use derive_more::Display;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum FloatAssumption {}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum FloatDoubt {}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum FloatGap {}
