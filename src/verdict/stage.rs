//! The stages of a compilation that `refines` makes no claim about.

use derive_more::Display;

/// A report names each of these once. Anything else that was not checked is an error.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum Stage {
    #[display("the front end")]
    FrontEnd,
    #[display("code generation")]
    CodeGeneration,
    /// A pass that adds behaviour on purpose, such as a sanitizer's.
    #[display("instrumentation by {_0}")]
    Instrumentation(String),
    /// GCC makes these from other functions, and each is checked from its first dump on.
    #[display("the making of clones and thunks")]
    Cloning,
    #[display("functions that are emitted as assembly")]
    Assembly,
    /// GCC's dumps print every NaN alike.
    #[display("changes to nothing but the bits of a NaN constant")]
    NanBits,
    /// A part of a compilation that the user's dumps leave out.
    #[display("{_0} (not dumped)")]
    NotDumped(String),
}
