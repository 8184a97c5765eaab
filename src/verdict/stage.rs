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
}
