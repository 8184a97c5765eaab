//! Reads a compiler's log of passes while it runs. The pipe holds the compiler back, so the log is never stored.

use crate::read::{BadInput, Log, Options, Record, Steps};
use crate::run::compiler::{Compiler, cannot_run};
use crate::run::installation::Installation;
use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStderr, Command, Stdio};

const PLUGIN: &str = concat!(include_str!("symbols.cpp"), include_str!("plugin.cpp"));
/// These tell what the plugin does, in a time that grows as passes times the size of the module. With `=quiet`, the
/// module would not be shown before the first pass that changes it.
pub const LOGGING: [&str; 2] = ["-print-changed", "-print-module-scope"];

pub struct Watch<K> {
    name: String,
    options: Options,
    /// The last is tried first. One that fails before its first step gives way to the next.
    attempts: Vec<Command>,
    running: Option<(Child, Log<BufReader<ChildStderr>>)>,
    /// What the commands need for as long as they run.
    _kept: K,
}

impl<K: 'static> Watch<K> {
    /// `command` makes the command that logs, with the plugin if it is given one.
    pub fn over(
        compiler: &Compiler,
        llvm: &Installation,
        name: &str,
        options: &Options,
        command: impl Fn(Option<&Path>) -> Result<Command, String>,
        kept: K,
    ) -> Result<Steps, String> {
        let complete = |build: &mut Command| {
            compiler
                .note(&format!("building a plugin that logs the passes of LLVM {}; this is done once", llvm.version));
            build.args(["-O1", "-shared", "-fPIC"]);
            build.args(cfg!(target_os = "macos").then_some("-Wl,-undefined,dynamic_lookup"));
            Ok(())
        };
        let mut attempts = vec![command(None)?];
        match llvm.built("plugin", PLUGIN, complete) {
            Ok(plugin) => attempts.push(command(Some(&plugin))?),
            Err(_) => compiler.note(&format!(
                "large files are much quicker to check with LLVM's headers and a C++17 compiler: \
                 apt-get install llvm-{}-dev g++",
                llvm.release
            )),
        }
        Ok(Box::new(Self { name: name.into(), options: llvm.options(options), attempts, running: None, _kept: kept }))
    }
}

impl<K> Iterator for Watch<K> {
    type Item = Record;

    fn next(&mut self) -> Option<Self::Item> {
        let failure = |why: String| Some(BadInput(format!("error: {why}\n")).into());
        loop {
            if let Some((child, log)) = &mut self.running {
                if let Some(step) = log.next() {
                    self.attempts.clear();
                    return Some(step.into());
                }
                let status = child.wait();
                self.running = None;
                match status {
                    Ok(status) if status.success() => self.attempts.clear(),
                    _ if !self.attempts.is_empty() => {}
                    Ok(status) => return failure(format!("logging the passes on {} failed with {status}", self.name)),
                    Err(error) => return failure(error.to_string()),
                }
            }
            let mut command = self.attempts.pop()?;
            let mut child = match command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn() {
                Ok(child) => child,
                Err(error) => return failure(cannot_run(&command, &error)),
            };
            let pipe = BufReader::with_capacity(1 << 16, child.stderr.take()?);
            self.running = Some((child, Log::new(self.name.clone(), pipe, self.options.clone())));
        }
    }
}

impl<K> Drop for Watch<K> {
    fn drop(&mut self) {
        if let Some((child, _)) = &mut self.running {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}
