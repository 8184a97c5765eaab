//! Finds out whether a link runs LLVM's passes, and in which linker.

use super::job::Job;
use crate::run::bitcode;
use crate::run::compiler::{Compiler, output_of};
use object::read::archive::ArchiveFile;
use object::{ReadCache, ReadRef};
use std::fs::File;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bitcode {
    Absent,
    /// In an archive, whose members may not be needed, or where we do not look.
    Possible,
    Linked,
}

/// How much bitcode `job` links. `fresh` are the files of bitcode that earlier jobs are yet to write.
pub fn bitcode_of(job: &Job, fresh: &[String], compiler: &Compiler) -> Bitcode {
    if job.is_clangs() {
        return Bitcode::Absent;
    }
    if fresh.iter().any(|file| job.has(file)) {
        return Bitcode::Linked;
    }
    let values = |option: &'static str| {
        let pairs = job.words.iter().zip(job.words.iter().skip(1).map(Some).chain([None]));
        pairs.filter_map(
            move |(word, next)| if word == option { next.map(|it| &**it) } else { word.strip_prefix(option) },
        )
    };
    let library = |name: &str| {
        let file = name.strip_prefix(':').map_or_else(|| format!("lib{name}.a"), String::from);
        values("-L").map(|folder| compiler.path(folder).join(&file)).find(|path| path.is_file())
    };
    let named = job.words[1..].iter().filter(|word| !word.starts_with('-')).map(|word| compiler.path(word));
    let files: Vec<PathBuf> = named.filter(|path| path.is_file()).chain(values("-l").filter_map(library)).collect();
    // The driver passes these under `-flto`. The bitcode may be in a fat object, or named by a script.
    let is_expected = job.has_start("-plugin-opt=") || job.has("--fat-lto-objects");
    let least = if is_expected { Bitcode::Possible } else { Bitcode::Absent };
    files.iter().filter_map(|path| bitcode_in(path)).fold(least, Bitcode::max)
}

fn bitcode_in(path: &Path) -> Option<Bitcode> {
    let file = ReadCache::new(File::open(path).ok()?);
    let is_at = |offset| (&file).read_bytes_at(offset, 4).is_ok_and(bitcode::recognises);
    if is_at(0) {
        return Some(Bitcode::Linked);
    }
    let mut members = ArchiveFile::parse(&file).ok()?.members().map_while(Result::ok);
    let has_any = members.any(|member| match member.is_thin() {
        true => {
            let own = path.parent().unwrap_or(path).join(&*String::from_utf8_lossy(member.name()));
            File::open(own).is_ok_and(|it| (&ReadCache::new(it)).read_bytes_at(0, 4).is_ok_and(bitcode::recognises))
        }
        false => is_at(member.file_range().0),
    });
    has_any.then_some(Bitcode::Possible)
}

/// What the linker of `job` says of its version, if it is lld for ELF.
pub fn about_lld(job: &Job, compiler: &Compiler) -> Option<String> {
    let about = output_of(compiler.command(&job.words[0]).ok()?.arg("--version")).ok()?;
    (about.contains("LLD ") && about.contains("GNU linkers")).then_some(about)
}
