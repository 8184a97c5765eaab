//! Child processes: the workers that do the checking, compilers and their tools.

pub mod bitcode;
pub mod compiler;
mod gcc;
mod llc;
pub mod workers;
