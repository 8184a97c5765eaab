//! Decides whether the second run has emitted what the real one did.
//!
//! Mostly the bytes are equal. If not, only what the program does is compared, since the paths of the second run, and
//! the option that loads the plugin, get into debug information, build ids and a crate's metadata.

mod linked;
mod objects;
mod text;

pub use text::compare_assembly;

use super::bitcode;
use object::read::archive::ArchiveFile;
use object::{Object, ObjectKind};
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
    /// The paths that `__FILE__` and its kin give may rightly differ, so other data is no proof of a fault.
    pub data_may_differ: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Parts {
    CodeAndData,
    Code,
}

#[derive(PartialEq, Eq)]
pub enum Likeness {
    Same,
    /// The real output is a program, and the instructions of our object are in it. Its data and addresses may not be.
    SameInPart,
    /// The bytes differ in a format that is not read or in data that may differ, or the real output went to no file.
    Unknown,
    /// With the file, or the first place in it.
    Different(String),
}

pub fn is_elf(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x7fELF")
}

/// Compares the ELF object `ours` with `real`, which is an object or a linked file.
pub fn compare_objects(ours: &[u8], real: &[u8], data_may_differ: bool) -> Result<Likeness, String> {
    let [ours, real] = [ours, real].map(|bytes| object::File::parse(bytes).map_err(|error| error.to_string()));
    let (ours, real) = (ours?, real?);
    if real.kind() != ObjectKind::Relocatable {
        return Ok(linked::compare(&ours, &real));
    }
    let difference = |parts| -> Result<Option<String>, String> {
        let [ours, real] = [&ours, &real].map(|file| objects::pieces(file, parts).map_err(|error| error.to_string()));
        let (ours, real) = (ours?, real?);
        let differs = |&at: &usize| ours.get(at).map(|it| &it.1) != real.get(at).map(|it| &it.1);
        let at = (0..ours.len().max(real.len())).find(differs);
        Ok(at.and_then(|at| real.get(at).or(ours.get(at))).map(|(name, _)| name.clone()))
    };
    Ok(match difference(Parts::CodeAndData)? {
        None => Likeness::Same,
        Some(_) if data_may_differ => difference(Parts::Code)?.map_or(Likeness::Unknown, Likeness::Different),
        Some(place) => Likeness::Different(place),
    })
}

impl Output {
    pub fn compare(&self) -> Result<Likeness, String> {
        let files = self.files().map_err(|error| error.to_string())?;
        let mut likeness = if files.is_empty() { Likeness::Unknown } else { Likeness::Same };
        for [real, second] in files {
            match self.reading.compare(&real, &second)? {
                Likeness::Same => {}
                different @ Likeness::Different(_) => return Ok(different),
                unsure => likeness = unsure,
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
            _ if self.data_may_differ && matches!(essences(Parts::Code), [real, second] if real == second) => {
                Likeness::Unknown
            }
            _ => Likeness::Different(name),
        })
    }

    /// What bears on behaviour, if the format is known.
    fn essence(&self, bytes: &[u8], parts: Parts) -> Option<Vec<u8>> {
        if bitcode::recognises(bytes) {
            return Some(text::essence(&bitcode::disassemble(bytes, self.llvm_dis.clone()).ok()?, parts));
        }
        if let Ok(archive) = ArchiveFile::parse(bytes) {
            let members = archive.members().collect::<Result<Vec<_>, _>>().ok()?;
            let objects = members.iter().filter(|member| member.name().ends_with(b".o"));
            let essences: Option<Vec<_>> =
                objects.map(|member| self.essence(member.data(bytes).ok()?, parts)).collect();
            return Some(essences?.concat());
        }
        match object::File::parse(bytes) {
            Ok(file) => Some(objects::pieces(&file, parts).ok()?.into_iter().flat_map(|(_, bytes)| bytes).collect()),
            Err(_) => (!bytes.contains(&0)).then(|| text::essence(bytes, parts)),
        }
    }
}
