//! Tells the compilations of a build apart, and from the commands that only try the compiler out.

use super::{Compiler, Kind};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

const SOURCE_ENDINGS: &[&str] = &["c", "i", "cc", "cp", "cpp", "cxx", "c++", "ii", "m", "mm", "rs", "ll", "bc"];
/// Where CMake and Meson build their test programs.
const PROBE_FOLDERS: &[&str] = &["CMakeScratch", "CMakeTmp", "CompilerIdC", "CompilerIdCXX", "meson-private"];
/// What Autoconf, CMake and the `cc` crate call theirs.
const PROBE_NAMES: &[&str] =
    &["conftest", "CMakeCCompilerId", "CMakeCXXCompilerId", "flag_check", "detect_compiler_family"];

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}

fn digest(of: impl std::fmt::Debug) -> String {
    blake3::hash(format!("{of:?}").as_bytes()).to_hex()[..24].into()
}

fn contents(path: &PathBuf) -> Option<blake3::Hash> {
    Some(blake3::Hasher::new().update_reader(std::fs::File::open(path).ok()?).ok()?.finalize())
}

impl Compiler {
    /// The same for a command that is run again on the same files, whatever they now hold. A pipe has no name to know
    /// it by, so there the contents count.
    pub fn identity(&self) -> String {
        let piped: Vec<_> = self.kept.piped.iter().map(contents).collect();
        let redirected = self.printed.as_ref().and_then(|_| Path::new("/dev/stdout").canonicalize().ok());
        let command = (&self.setting, &self.program, Vec::from_iter(self.words()));
        digest((std::env::current_dir().ok(), command, piped, redirected.filter(|file| file.is_file())))
    }

    /// The same for all commands that make the same file, whatever their options.
    pub fn goal(&self) -> String {
        let sources: Vec<_> = self.operands().filter(|path| has_ending(path, SOURCE_ENDINGS)).collect();
        digest((std::env::current_dir().ok(), self.path(""), sources, &self.output))
    }

    /// Of the sources and the options. It is the same on every machine, so it leaves out all that holds a path.
    pub fn portable_digest(&self) -> String {
        let sources = self.operands().filter(|path| has_ending(path, SOURCE_ENDINGS)).map(|path| self.path(path));
        let sources: Vec<_> = sources.chain(self.kept.piped.iter().cloned()).map(|path| contents(&path)).collect();
        let is_option = |word: &&OsStr| word.to_str().is_some_and(|it| it.starts_with('-') && !it.contains('/'));
        digest((sources, Vec::from_iter(self.words().filter(is_option))))
    }

    /// Whether it builds a test program of the build's configuration, which is thrown away.
    pub fn is_probe(&self) -> bool {
        let is_among = |name: &OsStr, names: &[&str]| names.iter().any(|known| name == *known);
        let is_in_probe = |path: &Path| path.iter().any(|folder| is_among(folder, PROBE_FOLDERS));
        // Cargo sets this for build scripts, which try rustc out, and not for its own compilations.
        let is_from_build_script = self.kind == Some(Kind::Rustc) && std::env::var_os("CARGO_CFG_PANIC").is_some();
        std::env::current_dir().is_ok_and(|folder| is_in_probe(&folder.join(self.path(""))))
            || self.operands().any(|path| {
                has_ending(path, SOURCE_ENDINGS)
                    && (is_in_probe(path) || path.file_stem().is_some_and(|stem| is_among(stem, PROBE_NAMES)))
            })
            || is_from_build_script && self.words().any(|word| word == "-" || word.to_string_lossy().contains("probe"))
    }

    /// Whether it is to make something of a source file. Other commands fail when a build asks what the compiler takes.
    pub fn has_product(&self) -> bool {
        self.output.as_ref().is_none_or(|output| output != "/dev/null")
            && self.operands().any(|path| has_ending(path, SOURCE_ENDINGS))
    }

    /// The file names, less their endings, of the crate or the objects that it makes.
    pub fn products(&self) -> Vec<OsString> {
        let stems = self.operands().filter(|path| has_ending(path, SOURCE_ENDINGS));
        let stems = stems.chain(self.output.as_deref().map(Path::new)).filter_map(Path::file_stem).map(Into::into);
        let after = |option: &str| self.words().skip_while(|&word| word != option).nth(1)?.to_str();
        let suffix = self.words().find_map(|word| Some(word.to_str()?.split_once("extra-filename=")?.1));
        let library = after("--crate-name").map(|name| format!("lib{name}{}", suffix.unwrap_or_default()).into());
        stems.chain(library).collect()
    }

    /// The same of the crates or the objects that it takes from other compilations.
    pub fn ingredients(&self) -> impl Iterator<Item = &OsStr> {
        let compiled = self.operands().filter(|path| has_ending(path, &["rlib", "rmeta", "o"]));
        // rustc's are written `NAME=PATH`. An object that is not there is only the target of a rule for make.
        compiled.filter(|path| self.kind == Some(Kind::Rustc) || self.path(path).is_file()).filter_map(Path::file_stem)
    }

    /// The arguments, with the user's words for the files that were copied.
    fn words(&self) -> impl Iterator<Item = &OsStr> {
        self.arguments.iter().map(|word| self.original(word))
    }

    /// Those that are neither options nor the output.
    fn operands(&self) -> impl Iterator<Item = &Path> {
        let is_input =
            |word: &&OsStr| !word.as_encoded_bytes().starts_with(b"-") && self.output.as_deref() != Some(word);
        self.words().filter(is_input).map(Path::new)
    }
}
