//! String attributes with which an excerpt of a module says what was left out of it.

/// The module has this function's body, and may have callers that are not shown.
pub const DEFINED: &str = "\"refines-defined\"";
/// It is local to the module, which uses its address for nothing but calls.
pub const ONLY_CALLED: &str = "\"refines-only-called\"";
/// The linker may choose another body for it.
pub const REPLACEABLE: &str = "\"refines-replaceable\"";
/// The step cannot have made use of this function's body, or of its callers if it is the one that changed.
pub const UNSEEN: &str = "\"refines-unseen\"";
/// It was printed alone, so what it refers to is from an earlier time.
pub const WITHOUT_MODULE: &str = "\"refines-without-module\"";
/// Another library's definition, which does something else, may be the one that runs.
pub const INTERPOSABLE: &str = "\"refines-interposable\"";
/// Nothing in the module refers to it.
pub const UNUSED: &str = "\"refines-unused\"";
