//! What bears on behaviour in an object file or a program: its code and data, what they refer to, and what it exports.

use super::{Parts, RECORDS};
use object::{File, Object, ObjectSection, ObjectSymbol, RelocationTarget, Section, SectionFlags, SectionKind, Symbol};
use rustc_hash::FxHashMap;

/// Each piece has a name for messages, and the bytes that are compared.
pub fn pieces(file: &File, parts: Parts) -> object::Result<Vec<(String, Vec<u8>)>> {
    let mut sections: Vec<_> = file.sections().filter(|section| is_wanted(section, parts)).collect();
    // Debug information makes GCC open some sections earlier.
    sections.sort_by_key(|section| without_hash(section.name_bytes().unwrap_or_default()).to_vec());
    let homes: FxHashMap<_, _> = (0..).zip(&sections).map(|(rank, it)| (it.index(), (rank, it.address()))).collect();
    // An assembler may name a local place by its label or by its section, so it is known by section and offset.
    let place = |symbol: &Symbol, addend: i64| {
        let &(rank, start) = homes.get(&symbol.section_index()?)?;
        let offset = symbol.address().wrapping_sub(start).wrapping_add_signed(addend);
        Some([rank, if parts == Parts::Code { 0 } else { offset }].map(u64::to_le_bytes).concat())
    };
    let mut pieces = Vec::new();
    for section in &sections {
        let mut bytes = [&section.size().to_le_bytes(), section.data()?].concat();
        for (offset, relocation) in section.relocations() {
            let RelocationTarget::Symbol(target) = relocation.target() else { continue };
            let target = file.symbol_by_index(target)?;
            bytes.extend(offset.to_le_bytes());
            if target.is_local() {
                bytes.extend(place(&target, relocation.addend()).unwrap_or_default());
            } else {
                bytes.extend(linkage(&target)?.into_iter().chain(relocation.addend().to_le_bytes()));
            }
        }
        pieces.push((format!("section {}", section.name()?), bytes));
    }
    let mut exports = Vec::new();
    for symbol in file.symbols().filter(ObjectSymbol::is_global) {
        let common = || symbol.is_common().then(|| symbol.size().to_le_bytes().into());
        if let Some(place) = place(&symbol, 0).or_else(common) {
            exports.push(([linkage(&symbol)?, place].concat(), format!("symbol {}", symbol.name()?)));
        }
    }
    exports.sort();
    pieces.extend(exports.into_iter().map(|(bytes, name)| (name, bytes)));
    Ok(pieces)
}

fn linkage(symbol: &Symbol) -> object::Result<Vec<u8>> {
    let flags = [symbol.is_weak().into(), symbol.is_undefined().into(), symbol.scope() as u8];
    Ok([without_hash(symbol.name_bytes()?), &flags].concat())
}

fn is_wanted(section: &Section, parts: Parts) -> bool {
    let is_of_program = match section.flags() {
        _ if parts == Parts::Code => section.kind() == SectionKind::Text,
        SectionFlags::Elf { sh_flags, .. } if !sh_flags.contains(object::elf::SHF_ALLOC) => false,
        _ => !matches!(section.kind(), SectionKind::Debug | SectionKind::Metadata | SectionKind::Note),
    };
    is_of_program && section.size() > 0 && !RECORDS.contains(&section.name().unwrap_or_default())
}

/// ThinLTO ends the name of a local that it exports with a hash of its module, debug information and all.
fn without_hash(name: &[u8]) -> &[u8] {
    &name[..memchr::memmem::find(name, b".llvm.").unwrap_or(name.len())]
}
