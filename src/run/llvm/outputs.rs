//! Decides whether the second run has emitted what the real one did.
//!
//! Mostly the bytes are equal. If not, only what the program does is compared, since the paths of the second run, and
//! the option that loads the plugin, get into debug information, build ids and a crate's metadata.

use crate::run::bitcode;
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionFlags, SectionKind};
use std::path::{Path, PathBuf};

/// What rustc writes besides code.
const SIDE_FILES: &[&str] = &["d", "rmeta", "mir", "dwo", "dwp", "pdb"];
/// Sections that record how the file was made.
const RECORDS: &[&str] = &[".rustc", ".llvmbc", ".llvmcmd", "__bitcode", "__cmdline"];

pub struct Output {
    /// The real run's file and the second run's. Or two folders, of which the real one may hold more.
    pub places: Vec<[PathBuf; 2]>,
    pub reading: Reading,
}

#[derive(Clone)]
pub struct Reading {
    pub llvm_dis: Option<PathBuf>,
    /// A compiler cache may rewrite the paths that `__FILE__` and its kin give, so other data is no proof of a fault.
    pub is_cached: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Parts {
    CodeAndData,
    Code,
}

#[derive(PartialEq, Eq)]
pub enum Likeness {
    Same,
    /// The bytes differ in a format that is not read or in the data of a cached file, or the real output went to no file.
    Unknown,
    /// With the name of the file.
    Different(String),
}

impl Output {
    pub fn compare(&self) -> Result<Likeness, String> {
        let files = self.files().map_err(|error| error.to_string())?;
        let mut likeness = if files.is_empty() { Likeness::Unknown } else { Likeness::Same };
        for [real, second] in files {
            match self.reading.compare(&real, &second)? {
                Likeness::Same => {}
                Likeness::Unknown => likeness = Likeness::Unknown,
                different => return Ok(different),
            }
        }
        Ok(likeness)
    }

    fn files(&self) -> std::io::Result<Vec<[PathBuf; 2]>> {
        let (folders, mut files): (Vec<_>, Vec<_>) = self.places.iter().cloned().partition(|[_, it]| it.is_dir());
        for [real, second] in folders {
            for entry in std::fs::read_dir(&second)? {
                let name = PathBuf::from(entry?.file_name());
                let is_side_file = name.extension().is_some_and(|ending| SIDE_FILES.iter().any(|it| ending == *it));
                // Objects that are kept for a debugger may have random names.
                let both = [real.join(&name), second.join(&name)];
                files.extend(Some(both).filter(|both| !is_side_file && both.iter().all(|it| it.is_file())));
            }
        }
        Ok(files)
    }
}

impl Reading {
    fn compare(&self, real: &Path, second: &Path) -> Result<Likeness, String> {
        let name = real.strip_prefix(".").unwrap_or(real).display().to_string();
        let real = std::fs::read(real).map_err(|error| format!("{name} could not be read: {error}"))?;
        let second = std::fs::read(second).unwrap_or_default();
        if real == second {
            return Ok(Likeness::Same);
        }
        let essences = |parts| [&real, &second].map(|bytes| self.essence(bytes, parts));
        Ok(match essences(Parts::CodeAndData) {
            [None, None] => Likeness::Unknown,
            [real, second] if real == second => Likeness::Same,
            _ if self.is_cached && matches!(essences(Parts::Code), [real, second] if real == second) => {
                Likeness::Unknown
            }
            _ => Likeness::Different(name),
        })
    }

    /// What bears on behaviour, if the format is known.
    fn essence(&self, bytes: &[u8], parts: Parts) -> Option<Vec<u8>> {
        if bitcode::recognises(bytes) {
            return Some(parts.of_text(&bitcode::disassemble(bytes, self.llvm_dis.clone()).ok()?));
        }
        if let Ok(archive) = ArchiveFile::parse(bytes) {
            let members = archive.members().collect::<Result<Vec<_>, _>>().ok()?;
            let objects = members.iter().filter(|member| member.name().ends_with(b".o"));
            let essences: Option<Vec<_>> =
                objects.map(|member| self.essence(member.data(bytes).ok()?, parts)).collect();
            return Some(essences?.concat());
        }
        match object::File::parse(bytes) {
            Ok(file) => parts.of_object(&file).ok(),
            Err(_) => (!bytes.contains(&0)).then(|| parts.of_text(bytes)),
        }
    }
}

impl Parts {
    /// For IR and assembly.
    fn of_text(self, text: &[u8]) -> Vec<u8> {
        let names_path = |line: &[u8]| {
            // A line of the summary starts with `^`. The second run writes its notes for gcov elsewhere.
            [&b"; ModuleID"[..], b"source_filename", b"^"].iter().any(|start| line.starts_with(start))
                || line.starts_with(b"!") && memchr::memmem::find(line, b".gcno\"").is_some()
                || self == Self::Code && line.contains(&b'"')
        };
        text.split_inclusive(|&byte| byte == b'\n').filter(|line| !names_path(line)).collect::<Vec<_>>().concat()
    }

    fn of_object(self, file: &object::File) -> object::Result<Vec<u8>> {
        let mut essence = Vec::new();
        for section in file.sections() {
            let is_wanted = if self == Self::Code { section.kind() == SectionKind::Text } else { is_loaded(&section) };
            if !is_wanted || RECORDS.contains(&section.name()?) {
                continue;
            }
            essence.extend(section.size().to_le_bytes().iter().chain(section.data()?));
            for (offset, relocation) in section.relocations() {
                let RelocationTarget::Symbol(target) = relocation.target() else { continue };
                let target = file.symbol_by_index(target)?;
                essence.extend(offset.to_le_bytes().iter().chain(without_hash(target.name_bytes()?)));
                if self == Self::CodeAndData {
                    essence.extend([relocation.addend().to_le_bytes(), target.address().to_le_bytes()].concat());
                }
            }
        }
        for symbol in file.symbols().filter(ObjectSymbol::is_global) {
            essence.extend(without_hash(symbol.name_bytes()?));
            essence.extend([symbol.is_weak().into(), symbol.is_undefined().into(), symbol.scope() as u8]);
        }
        Ok(essence)
    }
}

/// Whether it is code or data of the program.
fn is_loaded(section: &object::Section) -> bool {
    match section.flags() {
        SectionFlags::Elf { sh_flags, .. } if !sh_flags.contains(object::elf::SHF_ALLOC) => false,
        _ => !matches!(section.kind(), SectionKind::Debug | SectionKind::Metadata | SectionKind::Note),
    }
}

/// ThinLTO ends the name of a local that it exports with a hash of its module, debug information and all.
fn without_hash(name: &[u8]) -> &[u8] {
    &name[..memchr::memmem::find(name, b".llvm.").unwrap_or(name.len())]
}
