//! Runs a user's compiler as given. To see its steps it is run once more, which leaves the user's files alone.

use super::{gcc, llc, llvm};
use crate::read::{Options, Pairs, Steps};
use crate::stats::Step;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Output, Stdio};
use tempfile::NamedTempFile;

/// Options of `opt` and `llc` that only say what to write and where, and take a value.
const OUTPUT_OPTIONS: &[&str] =
    &["o", "filetype", "split-dwarf-output", "split-dwarf-file", "pass-remarks-output", "thin-link-bitcode-file"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Clang,
    Opt,
    Rustc,
    Llc,
    Gcc,
}

pub struct Compiler {
    pub(super) program: PathBuf,
    pub(super) arguments: Vec<OsString>,
    kind: Option<Kind>,
    /// A copy of standard input, if the source is there.
    input: Option<NamedTempFile>,
    /// It stands in a build, which must see nothing but what the compiler prints.
    is_in_build: bool,
}

/// What a compiler did: all at once, or step by step as it runs.
#[derive(Default)]
pub struct Capture {
    pub found: Pairs,
    pub streams: Vec<Steps>,
}

impl Kind {
    fn of(program: &Path) -> Option<Self> {
        let name = program.file_name()?.to_string_lossy();
        let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').trim_end_matches('-');
        match unversioned.rsplit('-').next()? {
            "clang" | "clang++" => Some(Self::Clang),
            "opt" => Some(Self::Opt),
            "rustc" => Some(Self::Rustc),
            "llc" => Some(Self::Llc),
            "gcc" | "g++" | "xgcc" | "xg++" => Some(Self::Gcc),
            "cc" | "c++" => {
                let real = which::which(program).ok().and_then(|path| path.canonicalize().ok());
                real.filter(|real| real.file_name() != program.file_name())
                    .and_then(|it| Self::of(&it))
                    .or(Some(Self::Gcc))
            }
            _ => None,
        }
    }
}

impl Compiler {
    /// `command` is not empty.
    pub fn new(command: &[OsString], is_in_build: bool) -> Result<Self, String> {
        let (program, arguments) = (Path::new(&command[0]), &command[1..]);
        let mut compiler = Self {
            program: program.into(),
            arguments: arguments.into(),
            kind: Kind::of(program),
            input: None,
            is_in_build,
        };
        let only_tells = |it: &OsString| it.to_string_lossy().trim_start_matches('-').starts_with("version");
        let reads_input = match compiler.kind {
            None if !is_in_build => return Err(compiler.is_unknown()),
            None => false,
            Some(Kind::Opt | Kind::Llc) => compiler.named_input().is_none() && !arguments.iter().any(only_tells),
            Some(_) => command.windows(2).any(|pair| pair[1] == "-" && pair[0] != "-o" && pair[0] != "-MF"),
        };
        let saved = || {
            let mut file = NamedTempFile::new()?;
            io::copy(&mut io::stdin(), &mut file).map(|_| file)
        };
        compiler.input = reads_input
            .then(saved)
            .transpose()
            .map_err(|error| format!("standard input could not be kept: {error}"))?;
        Ok(compiler)
    }

    fn is_unknown(&self) -> String {
        format!("`{}` is not clang, opt, rustc, llc or gcc, which `refines run` knows", self.program.display())
    }

    pub fn run_as_given(&self) -> Result<ExitStatus, String> {
        let _timer = Step::Compiling.begin();
        let mut command = self.again()?;
        if self.input.is_none() {
            command.stdin(Stdio::inherit());
        }
        if !self.is_in_build {
            command.stdout(io::stderr());
        }
        command.args(&self.arguments).status().map_err(|error| cannot_run(&command, &error))
    }

    pub fn capture(&self, options: &Options) -> Result<Capture, String> {
        let _timer = Step::Reading.begin();
        let at_once = |found| Capture { found, streams: Vec::new() };
        let in_turn = |streams| Capture { found: Pairs::default(), streams };
        match self.kind.ok_or_else(|| self.is_unknown())? {
            Kind::Clang => llvm::clang(self, options).map(in_turn),
            Kind::Opt => llvm::opt(self, options).map(in_turn),
            Kind::Rustc => llvm::rustc(self, options).map(in_turn),
            Kind::Llc => llc::capture(self, options).map(at_once),
            Kind::Gcc => gcc::capture(self, options),
        }
    }

    /// Runs `program` on the standard input that the compiler had.
    pub(super) fn command(&self, program: impl AsRef<OsStr>) -> Result<Command, String> {
        let mut command = Command::new(program);
        let input = self.input.as_ref().map(File::open).transpose().map_err(|error| error.to_string())?;
        command.stdin(input.map_or(Stdio::null(), Stdio::from));
        Ok(command)
    }

    pub(super) fn note(&self, text: &str) {
        if !self.is_in_build {
            let _ = io::Write::write_all(&mut io::stderr(), format!("note: {text}\n").as_bytes());
        }
    }

    /// For `opt` and `llc`.
    pub(super) fn without_output(&self) -> Vec<&OsStr> {
        let (mut kept, mut rest) = (Vec::new(), self.arguments.iter());
        while let Some(argument) = rest.next() {
            let text = argument.to_string_lossy();
            let name = text.strip_prefix('-').and_then(|option| option.trim_start_matches('-').split('=').next());
            if !name.is_some_and(|name| OUTPUT_OPTIONS.contains(&name)) {
                kept.push(argument.as_os_str());
            } else if !text.contains('=') {
                rest.next();
            }
        }
        kept
    }

    /// What `opt` or `llc` started from.
    pub(super) fn input_file(&self) -> Option<&Path> {
        self.named_input().or(self.input.as_ref().map(NamedTempFile::path))
    }

    /// What `opt` or `llc` emitted.
    pub(super) fn output_file(&self) -> Option<&Path> {
        self.arguments.windows(2).find(|pair| pair[0] == "-o").map(|pair| Path::new(&pair[1])).filter(|it| it.is_file())
    }

    /// The compiler, with no arguments yet.
    pub(super) fn again(&self) -> Result<Command, String> {
        self.command(&self.program)
    }

    /// A path of the command line, as this process must open it.
    pub(super) fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        path.as_ref().into()
    }

    /// The user's name for an input.
    pub(super) fn shown(&self, word: &str) -> String {
        if word == "-" { "<stdin>" } else { word }.into()
    }

    fn named_input(&self) -> Option<&Path> {
        self.without_output().into_iter().map(Path::new).find(|path| path.is_file())
    }

    pub(super) fn input_name(&self) -> String {
        self.named_input().map_or("<stdin>".into(), |file| file.display().to_string())
    }
}

pub(super) fn cannot_run(command: &Command, error: &io::Error) -> String {
    format!("`{}` could not be run: {error}", command.get_program().display())
}

pub(super) fn finished(command: &mut Command) -> Result<Output, String> {
    let _timer = Step::Compiling.begin();
    let output = command.output().map_err(|error| cannot_run(command, &error))?;
    let messages = String::from_utf8_lossy(&output.stderr);
    let last_lines = messages.lines().skip(messages.lines().count().saturating_sub(10)).collect::<Vec<_>>().join("\n");
    match output.status {
        status if status.success() => Ok(output),
        status => Err(format!("{} failed with {status}\n{last_lines}", command.get_program().display())),
    }
}

pub(super) fn output_of(command: &mut Command) -> Result<String, String> {
    Ok(String::from_utf8_lossy(&finished(command)?.stdout).into())
}
