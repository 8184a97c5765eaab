//! The assumptions, doubts and gaps of GIMPLE.

use derive_more::Display;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum GimpleAssumption {}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum GimpleDoubt {}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum GimpleGap {}
