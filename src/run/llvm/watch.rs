//! Reads a compiler's log of passes while it runs. The pipe holds the compiler back, so the log is never stored.

use crate::read::{Log, LogOrigin, Options, Record};
use crate::run::compiler::{Compiler, cannot_run};
use crate::run::installation::Installation;
use nix::libc::{SIGHUP, SIGINT, SIGKILL, SIGTERM};
use std::collections::VecDeque;
use std::fs::File;
use std::io::BufReader;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, ChildStderr, Command, Stdio};

const PLUGIN: &str = concat!(
    include_str!("plugin/symbols.cpp"),
    include_str!("plugin/names.cpp"),
    include_str!("plugin/forms.cpp"),
    include_str!("plugin/excerpt.cpp"),
    include_str!("plugin/log.cpp"),
);

/// A way to make LLVM show its steps. Its own take a time that grows as passes times the size of the module.
pub enum Logging {
    Plugin(PathBuf),
    /// Options of LLVM.
    Options(&'static [&'static str]),
}

impl Logging {
    /// With `=quiet`, the module would not be shown before the first pass that changes it.
    pub const CHANGES: Self = Self::Options(&["-print-changed", "-print-module-scope"]);
    /// The legacy pass manager knows no other way.
    pub const EVERYTHING: Self = Self::Options(&["-print-before-all", "-print-after-all", "-print-module-scope"]);

    /// The plugin, if it can be built, and then `fallbacks`.
    pub fn ways(compiler: &Compiler, llvm: &Installation, fallbacks: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let complete = |build: &mut Command| {
            compiler
                .note(&format!("building a plugin that logs the passes of LLVM {}; this is done once", llvm.release));
            build.args(["-O2", "-DNDEBUG", "-fvisibility-inlines-hidden", "-shared", "-fPIC"]);
            build.args(cfg!(target_os = "macos").then_some("-Wl,-undefined,dynamic_lookup"));
            Ok(())
        };
        let plugin = llvm.built("plugin", PLUGIN, complete).inspect_err(|_| {
            compiler.note(&format!(
                "large files are much quicker to check with LLVM's headers and a C++17 compiler: \
                 apt-get install llvm-{}-dev g++",
                llvm.release
            ));
        });
        plugin.map(Self::Plugin).into_iter().chain(fallbacks).collect()
    }
}

pub struct Watch {
    name: String,
    origin: LogOrigin,
    options: Options,
    /// One that fails before its first step, or shows no pipeline, gives way to the next.
    attempts: VecDeque<Command>,
    /// Where standard output goes, if that is what the compiler emits.
    pub output: Option<PathBuf>,
    /// A linker may find that it needs none of the bitcode in its archives.
    pub may_run_no_pass: bool,
    running: Option<(Child, Log<BufReader<ChildStderr>>)>,
}

pub enum Progress {
    Step(Record),
    /// The compiler has ended well. These are the stages and the errors of its log.
    Done(Vec<Record>),
}

impl Watch {
    /// `attempts` is not empty.
    pub fn new(name: String, origin: LogOrigin, options: Options, attempts: VecDeque<Command>) -> Self {
        Self { name, origin, options, attempts, output: None, may_run_no_pass: false, running: None }
    }

    pub fn origin(&self) -> LogOrigin {
        self.origin
    }

    pub fn advance(&mut self) -> Result<Progress, String> {
        loop {
            let Some((child, log)) = &mut self.running else {
                self.start()?;
                continue;
            };
            let mut ending = Vec::new();
            for record in log.by_ref() {
                if matches!(record, Record::Step(_)) {
                    self.attempts.clear();
                    return Ok(Progress::Step(record));
                }
                ending.push(record);
            }
            let (has_pipeline, said) = (log.has_pipeline(), log.messages().map(|it| format!("\n  {it}")));
            let said: String = said.collect();
            let status = child.wait().map_err(|error| error.to_string())?;
            self.running = None;
            // A signal to the whole process group is no failure of this way to log, and a slower one must not start.
            let is_last =
                self.attempts.is_empty() || matches!(status.signal(), Some(SIGINT | SIGTERM | SIGHUP | SIGKILL));
            if status.success() && (has_pipeline || is_last && self.may_run_no_pass) {
                return Ok(Progress::Done(ending));
            }
            match (is_last, status.success()) {
                (false, _) => {}
                (true, true) => return Err(format!("the passes on {} could not be logged{said}", self.name)),
                (true, false) => return Err(format!("logging the passes on {} failed with {status}{said}", self.name)),
            }
        }
    }

    fn start(&mut self) -> Result<(), String> {
        let mut command = self.attempts.pop_front().expect("the last attempt ends the watch");
        let output = self.output.as_ref().map(File::create).transpose().map_err(|error| error.to_string())?;
        command.stdout(output.map_or(Stdio::null(), Stdio::from)).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|error| cannot_run(&command, &error))?;
        let pipe = child.stderr.take().expect("it was piped");
        // One dump can be larger than the usual size, and the two processes would take turns over it.
        #[cfg(target_os = "linux")]
        let _ = nix::fcntl::fcntl(&pipe, nix::fcntl::F_SETPIPE_SZ(1 << 20));
        let pipe = BufReader::with_capacity(1 << 18, pipe);
        self.running = Some((child, Log::of(self.origin, self.name.clone(), pipe, self.options.clone())));
        Ok(())
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if let Some((child, _)) = &mut self.running {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}
