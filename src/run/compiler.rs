//! Runs a user's compiler as given. To see its steps it is run once more, which leaves the user's files alone.

mod identity;
mod kept;
mod kind;
mod launchers;
mod response;
mod tool_line;

pub(super) use tool_line::ToolLine;

use super::workers::Stop;
use super::{gcc, llc, llvm};
use crate::read::{Options, Pairs, Steps};
use crate::stats::Step;
use kept::Kept;
use kind::Kind;
use launchers::{Launch, Setting};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use response::Quoting;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::{Duration, SystemTime};
use tempfile::NamedTempFile;

/// The options of clang, GCC and rustc after which `-` or a pipe is written to, and not read.
const BEFORE_OUTPUT: &[&str] =
    &["-o", "--output", "-MF", "-MT", "-MQ", "-MJ", "-dependency-file", "-aux-info", "-dumpbase", "-Xlinker"];
/// How many lines from the end of a compiler's message an error shows.
const MESSAGE_LINES: usize = 20;

pub struct Compiler {
    /// The command as it was typed, which only the real run uses.
    typed: Vec<OsString>,
    setting: Setting,
    wrapper: Option<PathBuf>,
    /// The compiler itself, past any launchers.
    pub(super) program: PathBuf,
    /// For further runs: response files are expanded, and every input can be read again.
    pub(super) arguments: Vec<OsString>,
    kind: Option<Kind>,
    /// Empty but for `opt` and `llc`.
    pub(super) line: ToolLine,
    kept: Kept,
    /// The word for what the real run writes, if there is one. `-` is standard output.
    output: Option<OsString>,
    /// `input_file` and `output_file`, as this process must open them.
    input_path: Option<PathBuf>,
    output_path: Option<PathBuf>,
    /// Takes the real run's standard output, if the product goes there.
    printed: Option<NamedTempFile>,
    /// It stands in a build, which must see nothing but what the compiler prints.
    is_in_build: bool,
    /// A cache stood in front of the real run, and may have rewritten its paths.
    pub is_cached: bool,
    /// Just before the real run.
    pub(super) started: SystemTime,
}

/// What a compiler did: all at once, or step by step as it runs.
#[derive(Default)]
pub struct Capture {
    pub found: Pairs,
    pub streams: Vec<Steps>,
}

impl Compiler {
    /// `command` is not empty. This reads standard input and the pipes that the command names, if the compiler would.
    pub fn new(command: &[OsString], is_in_build: bool) -> Result<Self, String> {
        let launch = Launch::of(command);
        let (kind, mut kept) = (Kind::of(&launch), Kept::default());
        let quoting = kind.map(|kind| Quoting::of(kind, &launch));
        let Launch { setting, is_cached, wrapper, program, mut arguments } = launch;
        if let Some(quoting) = quoting {
            arguments = quoting.expand(arguments, &mut |file| response_file(file, &setting, &mut kept).ok());
        }
        let (line, output, input_path, output_path, printed) = Default::default();
        let typed = command.into();
        let mut compiler = Self {
            typed,
            setting,
            wrapper,
            program,
            arguments,
            kind,
            line,
            kept,
            output,
            input_path,
            output_path,
            printed,
            is_in_build,
            is_cached,
            started: SystemTime::now(),
        };
        let prepared = match kind {
            None if is_in_build => Ok(()),
            None => return Err(compiler.is_unknown()),
            Some(Kind::Opt | Kind::Llc) => compiler.prepare_tool(),
            Some(Kind::Clang | Kind::Gcc | Kind::Rustc) => compiler.prepare_driver(),
        };
        let prepared = prepared.and_then(|()| compiler.prepare_output());
        compiler.started = SystemTime::now();
        prepared.map(|()| compiler).map_err(|error| format!("the compiler's input could not be kept: {error}"))
    }

    fn is_unknown(&self) -> String {
        format!("`{}` is not clang, opt, rustc, llc or gcc, which `refines run` knows", self.program.display())
    }

    /// For clang, GCC and rustc.
    fn prepare_driver(&mut self) -> io::Result<()> {
        for at in 0..self.arguments.len() {
            let word = &self.arguments[at];
            match at.checked_sub(1).and_then(|before| self.arguments[before].to_str()) {
                Some("-o" | "--output") => self.output = Some(word.clone()),
                Some(option) if BEFORE_OUTPUT.contains(&option) => {}
                _ if word == "-o-" || word == "--output=-" => self.output = Some("-".into()),
                _ => self.keep(at)?,
            }
        }
        Ok(())
    }

    /// For `opt` and `llc`.
    fn prepare_tool(&mut self) -> io::Result<()> {
        let help = || self.again().and_then(|mut tool| output_of(tool.arg("--help-hidden"))).unwrap_or_default();
        self.line = ToolLine::parse(&self.arguments, help, |word| self.path(word).exists());
        if self.line.only_tells() {
            return Ok(());
        }
        let named = self.line.input.filter(|&at| self.arguments[at] != "-");
        let output = self.line.value("o").map(OsString::from).unwrap_or_else(|| match named {
            Some(at) if self.kind == Some(Kind::Llc) => llc::default_output(&self.arguments[at], &self.line),
            _ => "-".into(),
        });
        for descriptor in self.arguments.iter().filter_map(|word| kept::descriptor(word)) {
            self.kept.keep_descriptor(descriptor)?;
        }
        self.input_path = Some(match named.filter(|&at| kept::descriptor(&self.arguments[at]) != Some(0)) {
            None => self.kept.keep_standard_input()?,
            Some(at) => {
                self.keep(at)?;
                let input = self.path(&self.arguments[at]);
                if is_same_file(&input, &self.path(&output)) {
                    self.kept.replace(&mut self.arguments[at], &input)?;
                }
                self.path(&self.arguments[at])
            }
        });
        self.output = Some(output);
        Ok(())
    }

    /// If this argument names what can be read only once, makes sure that it can be read again.
    fn keep(&mut self, at: usize) -> io::Result<()> {
        let (word, path) = (&self.arguments[at], self.path(&self.arguments[at]));
        match kept::descriptor(word) {
            Some(descriptor) => self.kept.keep_descriptor(descriptor),
            None if word == "-" => self.kept.keep_descriptor(0),
            None if is_named_pipe(&path) && !path.starts_with("/dev") => {
                self.kept.replace(&mut self.arguments[at], &path)
            }
            None => Ok(()),
        }
    }

    fn prepare_output(&mut self) -> io::Result<()> {
        let Some(output) = &self.output else { return Ok(()) };
        // LLVM's tools refuse to write bitcode to a terminal, so they must see that it is one.
        let is_shown = if self.is_in_build { io::stdout().is_terminal() } else { io::stderr().is_terminal() };
        if !is_standard_output(output) {
            self.output_path = Some(self.path(output));
        } else if !is_shown {
            self.output_path = Some(self.printed.insert(NamedTempFile::new()?).path().into());
        }
        Ok(())
    }

    /// The compiler is asked to end if `stop` notes a signal meanwhile.
    pub fn run_as_given(&self, stop: &Stop) -> Result<ExitStatus, String> {
        let _timer = Step::Compiling.begin();
        let mut command = Command::new(&self.typed[0]);
        let mut run = || {
            command.args(&self.typed[1..]).stdin(self.kept.rewound()?.unwrap_or_else(Stdio::inherit));
            match &self.printed {
                Some(printed) => command.stdout(printed.reopen()?),
                None if self.is_in_build => command.stdout(Stdio::inherit()),
                None => command.stdout(io::stderr()),
            };
            let _feeders = self.kept.feed_named_pipes()?;
            wait(command.spawn()?, stop)
        };
        let status = run().map_err(|error| cannot_run(&command, &error))?;
        self.pass_on_output().map_err(|error| format!("the compiler's output could not be written: {error}"))?;
        Ok(status)
    }

    fn pass_on_output(&self) -> io::Result<()> {
        let Some(printed) = &self.printed else { return Ok(()) };
        let out: &mut dyn Write = if self.is_in_build { &mut io::stdout() } else { &mut io::stderr() };
        match io::copy(&mut File::open(printed)?, out).and_then(|_| out.flush()) {
            // The reader has all that it wants, as `head` does.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome,
        }
    }

    pub fn capture(&self, options: &Options) -> Result<Capture, String> {
        let _timer = Step::Reading.begin();
        let in_turn = |streams| Capture { found: Pairs::default(), streams };
        match self.kind.ok_or_else(|| self.is_unknown())? {
            Kind::Clang => llvm::clang(self, options).map(in_turn),
            Kind::Opt => llvm::opt(self, options).map(in_turn),
            Kind::Rustc => llvm::rustc(self, options).map(in_turn),
            Kind::Llc => llc::capture(self, options),
            Kind::Gcc => gcc::capture(self, options),
        }
    }

    /// The compiler, with no arguments yet.
    pub(super) fn again(&self) -> Result<Command, String> {
        let mut command = self.command(self.wrapper.as_ref().unwrap_or(&self.program))?;
        command.args(self.wrapper.as_ref().map(|_| &self.program));
        Ok(command)
    }

    /// Runs `program` with the environment, the folder and the standard input that the compiler had.
    pub(super) fn command(&self, program: impl AsRef<OsStr>) -> Result<Command, String> {
        let mut command = self.setting.command(program);
        command.stdin(self.kept.rewound().map_err(|error| error.to_string())?.unwrap_or_else(Stdio::null));
        Ok(command)
    }

    pub(super) fn note(&self, text: &str) {
        if !self.is_in_build {
            let _ = io::stderr().write_all(format!("note: {text}\n").as_bytes());
        }
    }

    /// A path of the command line, as this process must open it.
    pub(super) fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.setting.path(path)
    }

    /// Whether further runs may know a source by another path than the real one did.
    pub(super) fn has_other_paths(&self) -> bool {
        self.is_cached || !self.kept.originals.is_empty()
    }

    /// Whether it has one of these options, which are named without their dashes and values.
    pub(super) fn asks(&self, questions: &[&str]) -> bool {
        let options = self.arguments.iter().filter_map(|word| word.to_str()?.strip_prefix(['-', '/']));
        options.filter_map(|it| it.trim_start_matches('-').split('=').next()).any(|name| questions.contains(&name))
    }

    /// The driver leaves a response file behind `-Wl,` for the linker to read.
    pub(super) fn with_linker_responses(&self, words: &[String]) -> Vec<String> {
        let words = words.iter().map(Into::into).collect();
        let mut read = |file: &OsStr| std::fs::read(Some(self.path(file)).filter(|it| it.is_file())?).ok();
        Quoting::Gcc.expand(words, &mut read).iter().map(|word| word.to_string_lossy().into()).collect()
    }

    /// The user's name for an input.
    pub(super) fn shown(&self, word: &str) -> String {
        if word == "-" { "<stdin>".into() } else { self.original(word.as_ref()).to_string_lossy().into() }
    }

    fn original<'a>(&'a self, word: &'a OsStr) -> &'a OsStr {
        self.kept.originals.iter().find(|(copy, _)| copy == word).map_or(word, |(_, original)| original)
    }

    /// For `opt` and `llc`.
    pub(super) fn without_output(&self) -> Vec<&OsStr> {
        let kept = self.arguments.iter().enumerate().filter(|&(at, _)| !self.line.is_about_output(at));
        kept.map(|(_, word)| word.as_os_str()).collect()
    }

    /// What `opt` or `llc` started from, if it read anything.
    pub(super) fn input_file(&self) -> Option<&Path> {
        self.input_path.as_deref()
    }

    pub(super) fn input_name(&self) -> String {
        self.shown(&self.line.input.map_or("-".into(), |at| self.arguments[at].to_string_lossy()))
    }

    /// What the real run emitted, if the command line tells where, and it can be read again.
    pub(super) fn output_file(&self) -> Option<&Path> {
        self.output_path.as_deref().filter(|path| path.is_file())
    }

    /// Where to read what the real run wrote to `word`, if it can be read again.
    pub(super) fn written_to(&self, word: &OsStr) -> Option<PathBuf> {
        let path = if is_standard_output(word) { self.printed.as_ref()?.path().into() } else { self.path(word) };
        path.is_file().then_some(path)
    }
}

fn response_file(file: &OsStr, setting: &Setting, kept: &mut Kept) -> io::Result<Vec<u8>> {
    let mut path = setting.path(file);
    match kept::descriptor(file) {
        Some(0) => path = kept.keep_standard_input()?,
        Some(descriptor) => kept.keep_descriptor(descriptor)?,
        None if is_named_pipe(&path) => {
            let mut copy = OsString::from(file);
            kept.replace(&mut copy, &path)?;
            path = copy.into();
        }
        None => {}
    }
    std::fs::read(path)
}

fn is_standard_output(word: &OsStr) -> bool {
    word == "-" || word == "/dev/stdout" || kept::descriptor(word) == Some(1)
}

fn is_named_pipe(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.file_type().is_fifo())
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    let [one, other] =
        [one, other].map(|path| path.metadata().ok().filter(|it| it.is_file()).map(|it| (it.dev(), it.ino())));
    one.is_some() && one == other
}

fn wait(mut child: Child, stop: &Stop) -> io::Result<ExitStatus> {
    while stop.signal().is_none() {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        std::thread::sleep(Duration::from_millis(4));
    }
    kill(Pid::from_raw(child.id().cast_signed()), Signal::SIGTERM)?;
    child.wait()
}

pub(super) fn cannot_run(command: &Command, error: &io::Error) -> String {
    format!("`{}` could not be run: {error}", command.get_program().display())
}

/// The error has the end of the program's message.
pub(super) fn finished(command: &mut Command) -> Result<Output, String> {
    let _timer = Step::Compiling.begin();
    let output = launchers::bypass_caches(command).output().map_err(|error| cannot_run(command, &error))?;
    if output.status.success() {
        return Ok(output);
    }
    let message = String::from_utf8_lossy(&output.stderr);
    let lines: Vec<_> = message.lines().collect();
    // A crash says why before a long trace of the stack.
    let lines = &lines[..lines.iter().position(|line| line.starts_with("Stack dump")).unwrap_or(lines.len())];
    let last_lines = lines[lines.len().saturating_sub(MESSAGE_LINES)..].join("\n");
    Err(format!("{} failed with {}\n{last_lines}", command.get_program().display(), output.status))
}

pub(super) fn output_of(command: &mut Command) -> Result<String, String> {
    Ok(String::from_utf8_lossy(&finished(command)?.stdout).into())
}
