//! Child processes: the workers that do the checking, compilers and their tools; and the cache.

pub mod bitcode;
pub mod cache;
pub mod compiler;
mod gcc;
mod llc;
pub mod workers;
