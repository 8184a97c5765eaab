//! What LLVM says that each intrinsic may do. It gives an intrinsic these attributes whatever a file declares, so a
//! declaration is believed only as far as they bear it out.
//!
//! `intrinsic_effects.tsv` lists ranges of names, and so cannot tell an intrinsic from an invented name in its range.
//! That is why it only ever takes promises away. `tests/attributes.rs` writes it from LLVM's tables.

use crate::graph::{Deed, Use};
use enumset::EnumSet;
use std::sync::LazyLock;

/// One row of the table, whose header explains the letters.
#[derive(Clone, Copy)]
pub struct Effects {
    deeds: &'static str,
    arguments: &'static str,
}

/// Each with the first name that it holds for, less `llvm.`.
static ROWS: LazyLock<Vec<(&str, Effects)>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let mut columns = line.split('\t');
        let [first, deeds, arguments] = [(); 3].map(|()| columns.next().unwrap_or_default());
        (first, Effects { deeds, arguments })
    };
    include_str!("intrinsic_effects.tsv").lines().filter(|line| !line.starts_with('#')).map(row).collect()
});

impl Effects {
    /// None if `callee` is no intrinsic.
    pub fn of(callee: &str) -> Option<Self> {
        let name = callee.strip_prefix("llvm.")?;
        Some(ROWS[ROWS.partition_point(|(first, _)| *first <= name).saturating_sub(1)].1)
    }

    /// What it may do.
    pub fn deeds(self) -> EnumSet<Deed> {
        let letters = [
            ('a', Deed::ReadsArguments),
            ('A', Deed::WritesArguments),
            ('o', Deed::ReadsOther),
            ('O', Deed::WritesOther),
            ('h', Deed::ReadsHidden),
            ('H', Deed::WritesHidden),
            ('u', Deed::Unwinds),
            ('n', Deed::NeverReturns),
            ('f', Deed::Frees),
            ('s', Deed::Synchronises),
            ('r', Deed::Recurses),
            ('b', Deed::HasUb),
        ];
        letters.into_iter().filter(|&(letter, _)| self.deeds.contains(letter)).map(|(_, deed)| deed).collect()
    }

    pub fn is_convergent(self) -> bool {
        self.deeds.contains('c')
    }

    pub fn is_noduplicate(self) -> bool {
        self.deeds.contains('d')
    }

    /// What it never does with one argument.
    pub fn never(self, argument: usize) -> EnumSet<Use> {
        let letters = self.arguments.split(',').nth(argument).unwrap_or_default();
        let meanings =
            [('k', Use::Capture | Use::Return | Use::Reveal), ('r', Use::Read.into()), ('w', Use::Write | Use::Free)];
        meanings.into_iter().filter(|&(letter, _)| letters.contains(letter)).flat_map(|(_, uses)| uses).collect()
    }
}
