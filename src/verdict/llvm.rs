//! The assumptions, doubts and gaps of the instructions, attributes and metadata of LLVM IR.

use derive_more::Display;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum LlvmAssumption {}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum LlvmDoubt {}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum LlvmGap {}
