//! How a step changes which of the library's functions are called.
//!
//! A call that is left opaque matches the same call on the other side at no cost, and for strings of any length. One
//! that is encoded may be followed only up to a bound. So the costly meanings are used only where a step needs them.
//! Either reading is sound, as long as both sides get the same.

use std::cmp::Ordering;
use std::collections::BTreeMap;

/// For each function that the sides do not call equally often, whether `after` calls it more or less.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct CallChanges(BTreeMap<String, Ordering>);

impl CallChanges {
    /// Each side gives the name of the callee for each of its calls of the library.
    pub fn between<Name: Into<String>>(sides: [impl Iterator<Item = Name>; 2]) -> Self {
        let mut counts = BTreeMap::<String, [usize; 2]>::new();
        for (side, names) in sides.into_iter().enumerate() {
            names.for_each(|name| counts.entry(name.into()).or_default()[side] += 1);
        }
        let changes = counts.into_iter().map(|(name, [before, after])| (name, after.cmp(&before)));
        Self(changes.filter(|(_, change)| change.is_ne()).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether calls of `name` seem to have become calls of another function, or the reverse. Removing dead code only
    /// loses calls, and unrolling only gains them.
    pub fn exchanges(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|change| self.0.values().any(|other| *other == change.reverse()))
    }
}
