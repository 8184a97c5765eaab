//! Child processes: the workers that do the checking, compilers and their tools.

pub mod bitcode;
pub mod compiler;
pub mod workers;
