//! What is too large to be read. `docs/limits.md` lists these.

use crate::graph::MAX_POINTER_ARGUMENTS;
use derive_more::Display;

pub const MAX_NESTING: u32 = 100;
pub const MAX_LANES: u32 = 1024;
pub const MAX_PRECISION: u32 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
pub enum Limit {
    #[display("a type or an expression that is nested more than {MAX_NESTING} deep")]
    Nesting,
    #[display("a vector of more than {MAX_LANES} lanes")]
    Lanes,
    #[display("an integer of more than {MAX_PRECISION} bits")]
    Precision,
    #[display("a function with more than {MAX_POINTER_ARGUMENTS} parameters")]
    Parameters,
}
