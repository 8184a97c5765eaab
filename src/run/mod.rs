//! Child processes: the workers that do the checking, and LLVM's tools.

pub mod bitcode;
pub mod workers;
