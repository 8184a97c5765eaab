//! Finds the inputs of a link that hold a compiler's IR, and so have passes still to go through.

use super::bitcode;
use super::compiler::Compiler;
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, ReadCache, ReadRef};
use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

/// The commands of a linker script that name further files.
const NAMING_FILES: &[&str] = &["INPUT", "GROUP", "STARTUP", "INCLUDE"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ir {
    Bitcode,
    Gimple,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    Absent,
    /// In an archive, whose members may not be needed, or where we do not look.
    Possible,
    Linked,
}

/// The files that a linker reads.
pub struct Inputs(BTreeSet<PathBuf>);

impl Inputs {
    /// Follows the linker's `arguments` through response files, libraries and scripts.
    pub fn of(arguments: &[String], compiler: &Compiler) -> Self {
        let words = compiler.with_linker_responses(arguments);
        let folders: Vec<_> = values(&words, &["-L", "--library-path"]).map(|folder| compiler.path(folder)).collect();
        let search = |file: &str| folders.iter().map(|folder| folder.join(file)).find(|path| path.is_file());
        let (mut files, mut pending) = (BTreeSet::new(), vec![words]);
        while let Some(words) = pending.pop() {
            let operands = words.iter().map(String::as_str).filter(|word| !word.starts_with('-'));
            let named = operands.chain(values(&words, &["-T", "--script"]));
            let named = named.filter_map(|it| Some(compiler.path(it)).filter(|it| it.is_file()).or_else(|| search(it)));
            let libraries = values(&words, &["-l", "--library"]).flat_map(|name| match name.strip_prefix(':') {
                Some(file) => [search(file), None],
                None => ["a", "so"].map(|ending| search(&format!("lib{name}.{ending}"))),
            });
            for path in named.chain(libraries.flatten()) {
                if files.insert(path.clone()) {
                    pending.extend(script_words(&path));
                }
            }
        }
        Self(files)
    }

    pub fn presence(&self, ir: Ir) -> Presence {
        self.0.iter().filter_map(|path| presence_in(path, ir)).max().unwrap_or(Presence::Absent)
    }
}

/// What is given to one of these options, in the same word or the next.
fn values<'a>(words: &'a [String], options: &'a [&str]) -> impl Iterator<Item = &'a str> {
    words.iter().enumerate().filter_map(move |(at, word)| {
        options.iter().find_map(|option| match word.strip_prefix(option)? {
            "" => words.get(at + 1).map(String::as_str),
            rest if option.starts_with("--") => rest.strip_prefix('='),
            rest => Some(rest),
        })
    })
}

/// If it is a linker script that names files: its words, among which those are.
fn script_words(path: &Path) -> Option<Vec<String>> {
    let file = ReadCache::new(File::open(path).ok()?);
    if object::FileKind::parse(&file).is_ok() {
        return None;
    }
    let text = std::fs::read_to_string(path).ok()?;
    let is_separator = |it: char| it.is_whitespace() || "(),;".contains(it);
    let quoted_or_not = text.split('"').enumerate();
    let words = quoted_or_not.flat_map(|(at, part)| part.split(move |it| at % 2 == 0 && is_separator(it)));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).map(String::from).collect();
    words.iter().any(|word| NAMING_FILES.contains(&&**word)).then_some(words)
}

fn presence_in(path: &Path, ir: Ir) -> Option<Presence> {
    let file = ReadCache::new(File::open(path).ok()?);
    if ir.is_in(&file) {
        return Some(Presence::Linked);
    }
    let mut members = ArchiveFile::parse(&file).ok()?.members().map_while(Result::ok);
    let has_any = members.any(|member| match member.is_thin() {
        true => {
            let own = path.parent().unwrap_or(path).join(&*String::from_utf8_lossy(member.name()));
            File::open(own).is_ok_and(|it| ir.is_in(&ReadCache::new(it)))
        }
        false => ir.is_in(file.range(member.file_range().0, member.file_range().1)),
    });
    has_any.then_some(Presence::Possible)
}

impl Ir {
    fn is_in<'a>(self, file: impl ReadRef<'a>) -> bool {
        match self {
            Self::Bitcode => file.read_bytes_at(0, 4).is_ok_and(bitcode::recognises),
            Self::Gimple => object::File::parse(file).is_ok_and(|object| {
                object.sections().any(|section| section.name().is_ok_and(|name| name.starts_with(".gnu.lto_")))
            }),
        }
    }
}
