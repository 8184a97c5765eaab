//! The model of memory that both sides share: objects, their contents and lifetimes, and who can reach them.
//! `docs/llvm.md` describes it.
//!
//! Nothing here knows where execution stands, or reports UB; that is for `effects`.

mod access;
pub mod aliasing;
pub mod bytes;
mod contents;
mod escape;
mod history;
mod lives;
mod objects;
mod pointer;
pub mod tbaa;

pub use access::{AccessKind, MemoryAccess};
pub use aliasing::Footprint;
pub use bytes::{Bytes, Plane, stored_size};
pub use contents::{Change, Contents, Piece, Place, Read, Summary, TagId};
pub use escape::{Escapes, Holder, Region, object_from_outside};
pub use history::Version;
pub use lives::{LifeChange, Lives};
pub use objects::{Class, ObjectId, Objects, Private, aligned};
pub use pointer::{GUESSED, Pointer, TAG_BITS};
