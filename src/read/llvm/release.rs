//! The meanings that changed between LLVM's releases.

/// The major version whose LangRef applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(u8);

impl Release {
    const OLDEST: Self = Self(14);
    const NEWEST: Self = Self(22);

    /// Before that, breaking `!range`, `!nonnull` or `!align` was UB.
    pub(super) fn broken_metadata_is_poison(self) -> bool {
        self.0 >= 16
    }

    /// Before that, an unspecified entry in a shuffle's mask gave undef.
    pub(super) fn open_mask_lane_is_poison(self) -> bool {
        self.0 >= 17
    }

    /// Before that, `inbounds` asked for a base in bounds even if all indices were zero.
    pub(super) fn zero_offset_is_in_bounds(self) -> bool {
        self.0 >= 17
    }

    /// Before that, `minnum` and `maxnum` could give either of two zeros, and took a signalling NaN for a quiet one.
    pub(super) fn minnum_orders_zeros(self) -> bool {
        self.0 >= 21
    }

    /// Before that, a load from a stack object outside its lifetime was UB.
    pub(super) fn dead_stack_reads_poison(self) -> bool {
        self.0 >= 20
    }

    /// Before that, the address of a DAG's `AtomicStore` came before the value.
    pub(in crate::read) fn atomic_store_has_value_first(self) -> bool {
        self.0 >= 18
    }

    /// Before that, true was 1 in each lane of a RISC-V vector.
    pub(in crate::read) fn riscv_masks_are_all_ones(self) -> bool {
        self.0 >= 22
    }

    /// Before that, the lanes that `scalar_to_vector` does not set were undef.
    pub(in crate::read) fn unset_dag_lanes_are_poison(self) -> bool {
        self.0 >= 22
    }
}

impl Default for Release {
    fn default() -> Self {
        Self::NEWEST
    }
}

impl std::str::FromStr for Release {
    type Err = String;

    /// Takes `19` or `19.1.7`.
    fn from_str(text: &str) -> Result<Self, String> {
        let major = text.split('.').next().and_then(|major| major.parse().ok()).map(Self);
        major.filter(|release| (Self::OLDEST..=Self::NEWEST).contains(release)).ok_or(format!(
            "expected {} to {}",
            Self::OLDEST,
            Self::NEWEST
        ))
    }
}

impl std::fmt::Display for Release {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}
