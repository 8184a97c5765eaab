//! All that a dump prints and that cannot change behaviour, now or through a later pass, each with the reason.
//!
//! What is neither modelled nor listed here must be the same on both sides. `tests/dag_accounting.rs` holds LLVM's
//! own lists against this one.

/// Where a dump prints it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Printed {
    Node,
    /// On any node.
    Flag,
    /// On a node that is not a constrained float operation.
    FlagOfUnconstrained,
    /// On a node that only moves or compares floats, or has none.
    FlagOfExact,
    /// On a node that neither takes nor gives a float.
    FlagWithoutFloats,
    /// What `-dag-dump-verbose` adds, by how it starts.
    Remark,
    /// In a memory operand, on x86, AArch64 and RISC-V.
    AddressSpace,
}

const NO_ROUNDING: &str = "it frees how a float is computed, and this node computes none";

const TABLE: &[(Printed, &str, &str)] = &[
    (Printed::Node, "TokenFactor", "it only orders its operands before its users, as every node does"),
    (Printed::Node, "JUMP_TABLE_DEBUG_INFO", "it only reaches the debug information"),
    (Printed::Node, "pseudoprobe", "it only reaches the profile's metadata"),
    (Printed::Node, "Prefetch", "it is a hint for the cache, and never faults"),
    (Printed::Node, "AArch64ISD::PREFETCH", "it is a hint for the cache, and never faults"),
    (Printed::Flag, "unpredictable", "it is a hint for the choice between a branch and a conditional move"),
    (Printed::FlagOfUnconstrained, "nofpexcept", "only the exceptions of constrained operations are observed"),
    (Printed::FlagOfExact, "nsz", NO_ROUNDING),
    (Printed::FlagOfExact, "arcp", NO_ROUNDING),
    (Printed::FlagOfExact, "contract", NO_ROUNDING),
    (Printed::FlagOfExact, "afn", NO_ROUNDING),
    (Printed::FlagOfExact, "reassoc", NO_ROUNDING),
    (Printed::FlagWithoutFloats, "nnan", "it speaks only of floats"),
    (Printed::FlagWithoutFloats, "ninf", "it speaks only of floats"),
    (Printed::Remark, "[ORD=", "the position in the IR only breaks the scheduler's ties"),
    (Printed::Remark, "[ID=", "it is the pass's own numbering"),
    (Printed::Remark, "[NoOfDbgValues", "it only reaches the debug information"),
    (Printed::Remark, "# D:0", "it says that the node is not divergent, as does its absence"),
    (Printed::AddressSpace, "below 256", "these targets lay them all over space 0, and no alias analysis parts them"),
];

pub fn is_inert(place: Printed, text: &str) -> bool {
    let matches = |own: &str| if place == Printed::Remark { text.starts_with(own) } else { text == own };
    TABLE.iter().any(|&(own_place, own, _)| own_place == place && matches(own))
}
