//! The assumptions, doubts and gaps of symbols, callers and callees.

use derive_more::Display;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum ModuleAssumption {}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum ModuleDoubt {}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum ModuleGap {}
