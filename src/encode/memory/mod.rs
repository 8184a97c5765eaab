//! Memory: objects, their contents and lifetimes, and who can reach them. `docs/llvm.md` describes the model.

mod access;
mod aliasing;
mod bytes;
mod contents;
mod difference;
mod effective_types;
mod escape;
mod history;
mod life;
mod objects;
mod pointer;
mod races;
mod summary;
mod tbaa;
mod touch;
mod undef;

pub use aliasing::Footprint;
use bytes::Bytes;
pub use bytes::stored_size;
pub use contents::{BYTE_LABEL, Contents, Place};
pub use difference::{Difference, Piece};
pub use escape::{Escapes, Holder, Region, object_from_outside};
pub use history::Version;
pub use life::Lives;
pub use objects::{Class, ObjectId, Private, Use as BlockUse};
pub use pointer::{GUESSED, Pointer};
pub use summary::Summary;
pub use touch::{Manner, Touch};
