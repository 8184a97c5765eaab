//! Tells the compilations of a build apart, and from the commands that only try the compiler out.

use super::{BEFORE_OUTPUT, Compiler, Kind};
use nix::libc::SIGPIPE;
use std::ffi::{OsStr, OsString};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

const SOURCE_ENDINGS: &[&str] = &["c", "i", "cc", "cp", "cpp", "cxx", "c++", "ii", "m", "mm", "rs", "ll", "bc"];
const OBJECT_ENDINGS: &[&str] = &["o", "obj", "lo", "a"];
/// With one of these, spelled without dashes, a compiler stops before it optimises.
const STOPPING_EARLY: &[&str] =
    &["E", "M", "MM", "fsyntax-only", "###", "preprocess", "dependencies", "user-dependencies", "version", "help"];
/// Where CMake and Meson build their test programs.
const PROBE_FOLDERS: &[&str] = &["CMakeScratch", "CMakeTmp", "CompilerIdC", "CompilerIdCXX", "meson-private"];
/// What Autoconf, CMake and the `cc` crate call theirs.
const PROBE_NAMES: &[&str] =
    &["conftest", "CMakeCCompilerId", "CMakeCXXCompilerId", "flag_check", "detect_compiler_family"];

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}

/// Of lists of words. Each word has its length in front and each list a mark after it, so none runs into the next.
fn digest(lists: &[&[&OsStr]]) -> String {
    let mut hasher = blake3::Hasher::new();
    for list in lists {
        for word in *list {
            hasher.update(&(word.len() as u64).to_le_bytes()).update(word.as_encoded_bytes());
        }
        hasher.update(&u64::MAX.to_le_bytes());
    }
    hasher.finalize().to_hex()[..24].into()
}

/// A digest of what the files hold. One that cannot be read counts as empty.
fn contents(files: impl Iterator<Item = PathBuf>) -> OsString {
    let mut all = blake3::Hasher::new();
    for path in files {
        let mut own = blake3::Hasher::new();
        let _ = std::fs::File::open(path).and_then(|file| own.update_reader(file).map(drop));
        all.update(own.finalize().as_bytes());
    }
    all.finalize().to_hex().as_str().into()
}

impl Compiler {
    /// The same for a command that is run again on the same files, whatever they now hold. An input that the run uses
    /// up has no name to know it by, so there the contents count.
    pub fn identity(&self) -> String {
        let (folder, used_up) = (self.folder(), contents(self.kept.copies.iter().cloned()));
        let redirected = self.printed.as_ref().and_then(|_| Path::new("/dev/stdout").canonicalize().ok());
        let redirected = redirected.filter(|file| file.is_file()).unwrap_or_default();
        let place = [folder.as_os_str(), self.program.as_os_str(), &used_up, redirected.as_os_str()];
        digest(&[&place, &self.setting.words(), &Vec::from_iter(self.words())])
    }

    /// The same for all commands that make the same file, whatever their options. It is never an `identity`.
    /// Standard output does not tell one product from another, so there the whole command counts.
    pub fn goal(&self) -> String {
        if self.printed.is_some() {
            return digest(&[&[self.identity().as_ref()]]);
        }
        let sources: Vec<_> = self.sources().map(Path::as_os_str).collect();
        digest(&[&[self.folder().as_os_str()], &sources, self.output.as_deref().as_slice()])
    }

    /// Of the sources and the options. It is the same on every machine, so it leaves out all that holds a path.
    pub fn portable_digest(&self) -> String {
        // A source that was copied may be gone, or be a pipe.
        let is_copied = |path: &&Path| self.kept.originals.iter().any(|(_, original)| original == path);
        let sources = self.sources().filter(|path| !is_copied(path)).map(|path| self.path(path));
        let sources = contents(sources.chain(self.kept.copies.iter().cloned()));
        let is_option = |word: &&OsStr| word.to_str().is_some_and(|it| it.starts_with('-') && !it.contains('/'));
        digest(&[&[&sources], &Vec::from_iter(self.words().filter(is_option))])
    }

    /// Whether it builds a test program of the build's configuration, which is thrown away.
    pub fn is_probe(&self) -> bool {
        let is_among = |name: &OsStr, names: &[&str]| names.iter().any(|known| name == *known);
        let is_in_probe = |path: &Path| path.iter().any(|folder| is_among(folder, PROBE_FOLDERS));
        // Cargo sets this for build scripts, which try rustc out, and not for its own compilations.
        let is_from_build_script = self.kind == Some(Kind::Rustc) && std::env::var_os("CARGO_CFG_PANIC").is_some();
        let has_probe_name = |path: &Path| path.file_stem().is_some_and(|stem| is_among(stem, PROBE_NAMES));
        is_in_probe(&self.folder())
            || self.inputs().any(|path| is_in_probe(path) || has_probe_name(path))
            || is_from_build_script && self.words().any(|word| word == "-" || word.to_string_lossy().contains("probe"))
    }

    /// Whether it is to make something of sources or objects. Other commands fail when a build asks what the compiler takes.
    pub fn has_product(&self) -> bool {
        self.output.as_ref().is_none_or(|output| output != "/dev/null") && self.has_input()
    }

    /// Whether its success says nothing of how its sources compile.
    pub fn stops_early(&self) -> bool {
        let emits_no_code = |word: &OsStr| {
            let kinds = word.to_str().and_then(|word| word.strip_prefix("--emit="));
            kinds.is_some_and(|kinds| kinds.split(',').all(|kind| ["dep-info", "metadata"].contains(&kind)))
        };
        match self.kind {
            Some(Kind::Clang | Kind::Gcc) => !self.has_input() || self.asks(STOPPING_EARLY),
            _ => !self.has_input() || self.words().any(emits_no_code),
        }
    }

    /// Whether a run that ended so has crashed. A shell or a driver passes a signal on as a status above 128.
    pub fn has_crashed(&self, status: ExitStatus) -> bool {
        let signal = status.signal().or(status.code().filter(|&code| code > 128).map(|code| code - 128));
        let is_internal_error =
            matches!((self.kind, status.code()), (Some(Kind::Gcc), Some(4)) | (Some(Kind::Rustc), Some(101)));
        signal.is_some_and(|signal| signal != SIGPIPE) || is_internal_error
    }

    /// The file names, less their endings, of the crate or the objects that it makes.
    pub fn products(&self) -> Vec<OsString> {
        let stems =
            self.sources().chain(self.output.as_deref().map(Path::new)).filter_map(Path::file_stem).map(Into::into);
        let after = |option: &str| self.words().skip_while(|&word| word != option).nth(1)?.to_str();
        let suffix = self.words().find_map(|word| Some(word.to_str()?.split_once("extra-filename=")?.1));
        let library = after("--crate-name").map(|name| format!("lib{name}{}", suffix.unwrap_or_default()).into());
        stems.chain(library).collect()
    }

    /// The same of the crates or the objects that it takes from other compilations.
    pub fn ingredients(&self) -> impl Iterator<Item = &OsStr> {
        let compiled = self.operands().filter(|path| has_ending(path, &["rlib", "rmeta", "o"]));
        // rustc's are written `NAME=PATH`.
        compiled.filter(|path| self.kind == Some(Kind::Rustc) || self.path(path).is_file()).filter_map(Path::file_stem)
    }

    /// Where the compiler runs.
    fn folder(&self) -> PathBuf {
        std::env::current_dir().unwrap_or_default().join(self.path(""))
    }

    fn has_input(&self) -> bool {
        self.input_path.is_some() || self.inputs().next().is_some()
    }

    fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.sources().chain(self.operands().filter(|path| has_ending(path, OBJECT_ENDINGS)))
    }

    pub(in crate::run) fn sources(&self) -> impl Iterator<Item = &Path> {
        self.operands().filter(|path| has_ending(path, SOURCE_ENDINGS))
    }

    /// The arguments, with the user's words for the files that were copied.
    fn words(&self) -> impl Iterator<Item = &OsStr> {
        self.arguments.iter().map(|word| self.original(word))
    }

    /// Those that are neither options nor the output.
    fn operands(&self) -> impl Iterator<Item = &Path> {
        let previous = [OsStr::new("")].into_iter().chain(self.words());
        let is_input = |word: &OsStr, previous: &OsStr| {
            !word.as_encoded_bytes().starts_with(b"-") && !BEFORE_OUTPUT.iter().any(|option| previous == *option)
        };
        self.words().zip(previous).filter(move |&(word, previous)| is_input(word, previous)).map(|it| Path::new(it.0))
    }
}
