//! The data layout string. Entries that only guide the optimizer or the linker are dropped.

use super::syntax::Module;
use crate::source::Diagnostic;
use std::collections::BTreeMap;

/// Alignments are in bytes.
#[derive(Debug, PartialEq, Eq)]
pub struct Layout {
    pub big_endian: bool,
    /// The alignment for each kind of type, `i`, `f` or `v`, and width.
    alignments: BTreeMap<(char, u64), u64>,
    aggregate_alignment: u64,
    pointers: BTreeMap<u32, PointerLayout>,
    non_integral: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerLayout {
    pub bits: u32,
    pub index_bits: u32,
    pub alignment: u64,
}

const DEFAULTS: &str = "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128";

impl Layout {
    pub fn of(module: &Module) -> Result<Self, Diagnostic> {
        let mut layout = Self {
            big_endian: false,
            alignments: BTreeMap::new(),
            aggregate_alignment: 1,
            pointers: BTreeMap::new(),
            non_integral: Vec::new(),
        };
        let (text, span) = module.layout.unwrap_or_default();
        for entry in DEFAULTS.split('-').chain(text.split('-')).filter(|entry| !entry.is_empty()) {
            layout.add(entry).ok_or_else(|| Diagnostic::new(span, format!("`{entry}` is not a data layout entry")))?;
        }
        Ok(layout)
    }

    fn add(&mut self, entry: &str) -> Option<()> {
        let (kind, fields) = entry.split_at(entry.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(entry.len()));
        if kind.starts_with(['m', 'S', 'P', 'A', 'G', 'F', 's']) || kind == "n" {
            return Some(());
        }
        let number = |field: &str| if field.is_empty() { Some(0) } else { field.split('(').next()?.parse().ok() };
        let fields: Vec<u32> = fields.split(':').map(number).collect::<Option<_>>()?;
        let bytes = |bits: u32| Some(u64::from(bits / 8).max(1)).filter(|bytes| bytes.is_power_of_two());
        match (kind, &fields[..]) {
            ("e" | "E", _) => self.big_endian = kind == "E",
            ("ni", [_, spaces @ ..]) => self.non_integral.extend(spaces),
            ("a", &[_, alignment, ..]) => self.aggregate_alignment = bytes(alignment)?,
            ("i" | "f" | "v", &[width, alignment, ..]) => {
                self.alignments.insert((kind.chars().next()?, width.into()), bytes(alignment)?);
            }
            (_, &[space, bits @ 1..=256, alignment, ..]) if kind.starts_with('p') => {
                let index_bits = Some(*fields.get(4).unwrap_or(&bits)).filter(|index| (1..=bits).contains(index))?;
                self.pointers.insert(space, PointerLayout { bits, index_bits, alignment: bytes(alignment)? });
                self.non_integral.extend((kind != "p").then_some(space));
            }
            _ => return None,
        }
        Some(())
    }
}
