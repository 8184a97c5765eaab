//! Looks for the functions of an object file in the program that it was linked into.

use super::Likeness;
use object::{Architecture, File, Object, ObjectSection, ObjectSymbol, SectionKind, Symbol, SymbolKind};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// How far before and after the start of a relocation an x86 linker may rewrite instructions.
const RELAXED_BYTES: (u64, u64) = (4, 8);

/// A function's name, after that of its source file if it is local.
type Name<'a> = (Option<&'a str>, &'a str);

/// Compares the functions that `ours` alone can have defined, and that `real` has kept a name for, but for the places
/// that the linker fills in. Linkers for other targets than x86 move instructions, or rewrite some that have no relocation.
pub fn compare(ours: &File, real: &File) -> Likeness {
    if !matches!(real.architecture(), Architecture::X86_64 | Architecture::I386) {
        return Likeness::Unknown;
    }
    // Sources in two folders may have one name.
    let mut linked = FxHashMap::<_, Vec<_>>::default();
    for (name, bytes) in functions(real).into_iter().filter_map(|(name, it)| Some((name, body(real, &it)?))) {
        linked.entry(name).or_default().push(bytes);
    }
    let mut relocated = BTreeSet::new();
    for section in ours.sections().filter(|section| section.kind() == SectionKind::Text) {
        relocated.extend(section.relocations().map(|(at, _)| (section.index().0, at)));
    }
    let is_same = |function: &Symbol, other: &[u8]| {
        let (Some(own), Some(section)) = (body(ours, function), function.section_index()) else { return true };
        let is_relaxed = |at: u64| {
            let near = (section.0, at.saturating_sub(RELAXED_BYTES.1 - 1))..=(section.0, at + RELAXED_BYTES.0);
            relocated.range(near).next().is_some()
        };
        let mut bytes = (function.address()..).zip(own.iter().zip(other));
        own.len() == other.len() && bytes.all(|(at, (own, other))| own == other || is_relaxed(at))
    };
    let mut likeness = Likeness::Unknown;
    for (name, function) in functions(ours) {
        match linked.get(&name) {
            None => {}
            Some(bodies) if bodies.iter().any(|other| is_same(&function, other)) => likeness = Likeness::SameInPart,
            Some(_) => return Likeness::Different(format!("function {}", name.1)),
        }
    }
    likeness
}

/// Those that are not weak. ELF lists a file's local symbols after its name.
fn functions<'a, 'file>(file: &'file File<'a>) -> Vec<(Name<'a>, Symbol<'a, 'file>)> {
    let (mut source, mut functions) = ("", Vec::new());
    for symbol in file.symbols() {
        let name = symbol.name().unwrap_or_default();
        match symbol.kind() {
            SymbolKind::File => source = name,
            SymbolKind::Text if symbol.is_definition() && !symbol.is_weak() => {
                functions.push(((symbol.is_local().then_some(source), name), symbol));
            }
            _ => {}
        }
    }
    functions
}

fn body<'a>(file: &File<'a>, function: &Symbol) -> Option<&'a [u8]> {
    file.section_by_index(function.section_index()?).ok()?.data_range(function.address(), function.size()).ok()?
}
