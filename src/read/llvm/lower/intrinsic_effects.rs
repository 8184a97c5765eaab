//! What LLVM says that each intrinsic may do. It gives an intrinsic these attributes whatever a file declares, so a
//! declaration is believed only as far as they bear it out.
//!
//! `intrinsic_effects.tsv` lists ranges of names, and so cannot tell an intrinsic from an invented name in its range.
//! That is why it only ever takes promises away. `tests/attributes.rs` writes it from LLVM's tables.

use crate::graph::{FnAttr, Use};
use enumset::EnumSet;
use std::sync::LazyLock;

/// One row of the table, whose header explains the letters.
#[derive(Clone, Copy)]
pub struct Effects {
    function: &'static str,
    arguments: &'static str,
}

/// Each with the first name that it holds for, less `llvm.`.
static ROWS: LazyLock<Vec<(&str, Effects)>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let mut columns = line.split('\t');
        let [first, function, arguments] = [(); 3].map(|()| columns.next().unwrap_or_default());
        (first, Effects { function, arguments })
    };
    include_str!("intrinsic_effects.tsv").lines().filter(|line| !line.starts_with('#')).map(row).collect()
});

impl Effects {
    /// None if `callee` is no intrinsic.
    pub fn of(callee: &str) -> Option<Self> {
        let name = callee.strip_prefix("llvm.")?;
        Some(ROWS[ROWS.partition_point(|(first, _)| *first <= name).saturating_sub(1)].1)
    }

    /// The attributes that it does not have.
    pub fn lacked(self) -> EnumSet<FnAttr> {
        let letters = [
            ('a', FnAttr::NoArgRead),
            ('A', FnAttr::NoArgWrite),
            ('o', FnAttr::NoOtherRead),
            ('O', FnAttr::NoOtherWrite),
            ('h', FnAttr::NoInaccessibleRead),
            ('H', FnAttr::NoInaccessibleWrite),
            ('u', FnAttr::NoUnwind),
            ('n', FnAttr::WillReturn),
            ('f', FnAttr::NoFree),
            ('s', FnAttr::NoSync),
            ('r', FnAttr::NoRecurse),
            ('b', FnAttr::Speculatable),
        ];
        letters
            .into_iter()
            .filter(|&(letter, _)| self.function.contains(letter))
            .map(|(_, attribute)| attribute)
            .collect()
    }

    pub fn is_convergent(self) -> bool {
        self.function.contains('c')
    }

    pub fn is_noduplicate(self) -> bool {
        self.function.contains('d')
    }

    /// What it never does with one argument.
    pub fn never(self, argument: usize) -> EnumSet<Use> {
        let letters = self.arguments.split(',').nth(argument).unwrap_or_default();
        let meanings =
            [('k', Use::Capture | Use::Return | Use::Reveal), ('r', Use::Read.into()), ('w', Use::Write | Use::Free)];
        meanings.into_iter().filter(|&(letter, _)| letters.contains(letter)).flat_map(|(_, uses)| uses).collect()
    }
}
