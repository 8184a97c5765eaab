//! Compares the machine code of two outputs: the last link of the chain, from the run that was watched to the real one.
//!
//! Data and debugging information are left out. They hold dates, temporary names and the command line.

use object::{
    Architecture, File, Object, ObjectKind, ObjectSection, ObjectSymbol, RelocationTarget, SectionKind, Symbol,
    SymbolKind,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// How far before and after the start of a relocation an x86 linker may rewrite instructions.
const RELAXED_BYTES: (u64, u64) = (4, 8);

/// The bytes of a section, and the places where they refer to symbols that other files can see.
#[derive(PartialEq)]
struct Code<'a> {
    bytes: &'a [u8],
    references: Vec<(u64, &'a [u8])>,
}

pub enum Comparison {
    Same,
    /// With the first place where they do.
    Differs(String),
    /// The real output has kept nothing to compare with.
    Impossible,
}

impl From<Option<String>> for Comparison {
    fn from(difference: Option<String>) -> Self {
        difference.map_or(Self::Same, Self::Differs)
    }
}

pub fn is_elf(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x7fELF")
}

/// Compares the code of the ELF object `ours` with that of `real`, an object or a linked file.
pub fn compare_objects(ours: &[u8], real: &[u8]) -> Result<Comparison, String> {
    let [ours, real] = [ours, real].map(|bytes| File::parse(bytes).map_err(|error| error.to_string()));
    let (ours, real) = (ours?, real?);
    if real.kind() != ObjectKind::Relocatable {
        return Ok(compare_linked(&ours, &real));
    }
    let [ours, real] = [&ours, &real].map(code_sections);
    let (ours, real) = (ours?, real?);
    let differs = |&at: &usize| ours.get(at).map(|it| &it.1) != real.get(at).map(|it| &it.1);
    let at = (0..ours.len().max(real.len())).find(differs);
    Ok(at.and_then(|at| real.get(at).or(ours.get(at))).map(|(name, _)| format!("section {name}")).into())
}

/// The same for two assembly files that one printer wrote, in which only instructions are indented and have no dot.
pub fn assembly_difference(ours: &[u8], real: &[u8]) -> Option<String> {
    fn instructions(text: &[u8]) -> Vec<(usize, &[u8])> {
        // Inline assembly, between `#APP` and `#NO_APP`, is spelled as it was given or anew, as the options say.
        let mut is_inline = false;
        let mut is_instruction = |line: &[u8]| {
            if matches!(line.trim_ascii(), b"#APP" | b"#NO_APP" | b"//APP" | b"//NO_APP") {
                is_inline = !line.ends_with(b"NO_APP");
            }
            !is_inline && matches!(line, [b'\t', first, ..] if first.is_ascii_alphabetic())
        };
        (1..).zip(text.split(|&byte| byte == b'\n')).filter(|(_, line)| is_instruction(line)).collect()
    }
    let (ours, real) = (instructions(ours), instructions(real));
    let differs = |&at: &usize| ours.get(at).map(|it| it.1) != real.get(at).map(|it| it.1);
    let at = (0..ours.len().max(real.len())).find(differs)?;
    Some(real.get(at).map_or("its end".into(), |(line, _)| format!("line {line}")))
}

fn code_sections<'a>(file: &File<'a>) -> Result<Vec<(String, Code<'a>)>, String> {
    let global_name = |target| match target {
        RelocationTarget::Symbol(index) => {
            file.symbol_by_index(index).ok().filter(Symbol::is_global)?.name_bytes().ok()
        }
        _ => None,
    };
    let mut sections = Vec::new();
    for section in file.sections().filter(|section| section.kind() == SectionKind::Text && section.size() > 0) {
        let references = section.relocations().filter_map(|(at, it)| Some((at, global_name(it.target())?))).collect();
        let bytes = section.data().map_err(|error| error.to_string())?;
        sections.push((section.name().unwrap_or_default().into(), Code { bytes, references }));
    }
    Ok(sections)
}

/// Compares the functions that `ours` alone can have defined, and that `real` has kept a name for. Linkers for other
/// targets than x86 move instructions, or rewrite some that have no relocation.
fn compare_linked(ours: &File, real: &File) -> Comparison {
    if !matches!(real.architecture(), Architecture::X86_64 | Architecture::I386) {
        return Comparison::Impossible;
    }
    let is_strong =
        |it: &Symbol| it.kind() == SymbolKind::Text && it.is_definition() && it.is_global() && !it.is_weak();
    let linked: FxHashMap<_, _> =
        real.symbols().filter(is_strong).filter_map(|it| Some((it.name().ok()?, body(real, &it)?))).collect();
    let mut relocated = BTreeSet::new();
    for section in ours.sections().filter(|section| section.kind() == SectionKind::Text) {
        relocated.extend(section.relocations().map(|(at, _)| (section.index().0, at)));
    }
    let differs = |function: &Symbol| {
        let (own, other) = (body(ours, function)?, linked.get(function.name().ok()?)?);
        let section = function.section_index()?.0;
        let is_relaxed = |at: u64| {
            let near = (section, at.saturating_sub(RELAXED_BYTES.1 - 1))..=(section, at + RELAXED_BYTES.0);
            relocated.range(near).next().is_some()
        };
        let mut bytes = (function.address()..).zip(own.iter().zip(*other));
        Some(own.len() != other.len() || bytes.any(|(at, (own, other))| own != other && !is_relaxed(at)))
    };
    let compared: Vec<_> = ours.symbols().filter(is_strong).filter_map(|it| Some((differs(&it)?, it))).collect();
    match compared.iter().find(|(differs, _)| *differs) {
        Some((_, function)) => Comparison::Differs(format!("function {}", function.name().unwrap_or_default())),
        None if compared.is_empty() => Comparison::Impossible,
        None => Comparison::Same,
    }
}

fn body<'a>(file: &File<'a>, function: &Symbol) -> Option<&'a [u8]> {
    file.section_by_index(function.section_index()?).ok()?.data_range(function.address(), function.size()).ok()?
}
