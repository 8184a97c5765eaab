//! The assumptions, doubts and gaps of the model of values, memory and calls that all dialects share.

use derive_more::Display;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum ModelAssumption {}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum ModelDoubt {}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum ModelGap {}
