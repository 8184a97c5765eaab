//! Defects that a compiler's authors know of, and that real builds meet all the time.
//!
//! A step that has one is still refuted. The list stays short: each entry has a public report, and one relaxed reading
//! of `before` under which the defect vanishes and nothing else does.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Defect {
    /// LLVM turns a short `memcpy` into loads and stores of integers. Those spread one poison byte over its neighbours,
    /// and carry no provenance. Relaxed reading: a short copy of poison, or of part of a pointer, is UB.
    CopyAsInteger,
}

impl Defect {
    /// A copy of more bytes than this is not excused.
    pub const MAX_COPY: u64 = 256;

    pub fn report(self) -> &'static str {
        match self {
            Self::CopyAsInteger => "https://github.com/llvm/llvm-project/issues/176685",
        }
    }
}
