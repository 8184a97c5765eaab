//! The assumptions, doubts and gaps of SelectionDAGs.

use derive_more::Display;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum DagAssumption {}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum DagDoubt {}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum DagGap {}
