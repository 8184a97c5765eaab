//! The data layout string. Entries that only guide the optimizer or the linker are dropped.

use super::syntax::Module;
use crate::source::Diagnostic;
use std::collections::BTreeMap;

/// The alignment that a type needs and the one that it prefers, in bytes.
pub type Alignments = [u64; 2];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub big_endian: bool,
    /// For each kind of type, `i`, `f` or `v`, and width.
    by_width: BTreeMap<(char, u64), Alignments>,
    pub aggregate: Alignments,
    pointers: BTreeMap<u32, PointerLayout>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerLayout {
    pub bits: u32,
    pub index_bits: u32,
    pub alignments: Alignments,
}

const DEFAULTS: &str = "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0:64";
/// Newer releases add these to an older layout when they read it.
const UPGRADES: &[&str] = &["p270:32:32", "p271:32:32", "p272:64:64", "i128:128"];

impl Layout {
    pub fn of(module: &Module) -> Result<Self, Diagnostic> {
        let mut layout =
            Self { big_endian: false, by_width: BTreeMap::new(), aggregate: [1; 2], pointers: BTreeMap::new() };
        let (text, span) = module.layout.unwrap_or_default();
        for entry in DEFAULTS.split('-').chain(text.split('-')).filter(|entry| !entry.is_empty()) {
            layout.add(entry).ok_or_else(|| Diagnostic::new(span, format!("`{entry}` is not a data layout entry")))?;
        }
        Ok(layout)
    }

    /// Whether a tool that read `module` would have printed `other`'s layout: it fills one in from the triple, and
    /// brings an old one up to date.
    pub fn is_completed_by(module: &Module, other: &Module) -> bool {
        let entries = |module: &Module| {
            module.layout.iter().flat_map(|(text, _)| text.split('-')).map(String::from).collect::<Vec<_>>()
        };
        let (own, mut theirs) = (entries(module), entries(other));
        theirs.retain(|entry| own.contains(entry) || !UPGRADES.contains(&&**entry));
        other.triple.is_some() && (own.is_empty() || own == theirs && module.triple.is_some())
    }

    pub fn pointer(&self, space: u32) -> PointerLayout {
        self.pointers.get(&space).copied().unwrap_or(self.pointers[&0])
    }

    /// An integer without an entry follows the next wider one, or the widest. Anything else is aligned to its size.
    pub fn alignments(&self, kind: char, width: u64) -> Alignments {
        let wider = self.by_width.range((kind, width)..=(kind, if kind == 'i' { u64::MAX } else { width })).next();
        let found = wider.or_else(|| self.by_width.range((kind, 0)..(kind, width)).next_back().filter(|_| kind == 'i'));
        found.map_or([width.div_ceil(8).next_power_of_two(); 2], |(_, &alignments)| alignments)
    }

    fn add(&mut self, entry: &str) -> Option<()> {
        let (kind, fields) = entry.split_at(entry.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(entry.len()));
        if kind.starts_with(['m', 'n', 'S', 'P', 'A', 'G', 'F', 's']) {
            return Some(());
        }
        let number = |field: &str| if field.is_empty() { Some(0) } else { field.split('(').next()?.parse().ok() };
        // Up to release 19, what follows the fields that an entry needs is passed over.
        let needed = if kind.starts_with('p') { 5 } else { 3 };
        let fields: Vec<u32> = fields.split(':').take(needed).map(number).collect::<Option<_>>()?;
        let bytes = |bits: &u32| Some(u64::from(bits / 8).max(1)).filter(|bytes| bytes.is_power_of_two());
        let alignments = |given: &[u32]| Some([bytes(given.first()?)?, bytes(given.get(1).or(given.first())?)?]);
        match (kind, &fields[..]) {
            ("e" | "E", _) => self.big_endian = kind == "E",
            ("a", [_, given @ ..]) => self.aggregate = alignments(given)?,
            ("i" | "f" | "v", &[width, ref given @ ..]) => {
                self.by_width.insert((kind.chars().next()?, width.into()), alignments(given)?);
            }
            (_, &[space, bits @ (1..), ref given @ ..]) if kind.starts_with('p') => {
                self.pointers.insert(
                    space,
                    PointerLayout { bits, index_bits: *given.get(2).unwrap_or(&bits), alignments: alignments(given)? },
                );
            }
            _ => return None,
        }
        Some(())
    }
}
