//! Running the binary as a user does.

pub mod expectations;
pub mod nodes;
pub mod objects;

use serde_json::Value;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Output};

/// The bodies of `i8 (i8 %x)` functions. The first two agree, and the third differs from them.
pub const TIMES_TWO: &str = "%r = mul i8 %x, 2\n  ret i8 %r";
pub const SHIFT_ONE: &str = "%r = shl i8 %x, 1\n  ret i8 %r";
pub const SHIFT_TWO: &str = "%r = shl i8 %x, 2\n  ret i8 %r";
/// Its first line is not encoded.
pub const UNSUPPORTED: &str = "callbr void asm \"\", \"\"() to label %next []\nnext:\n  ret i8 %x";

/// `src_needle` is refuted by one input in 2^32, which only a solver finds.
pub const NEEDLE: &str = "define i1 @src_needle(i32 noundef %x) {
  %high = lshr i32 %x, 7
  %mixed = xor i32 %x, %high
  %hash = mul i32 %mixed, 40503
  %hit = icmp eq i32 %hash, 305419896
  ret i1 %hit
}
define i1 @tgt_needle(i32 noundef %x) {
  ret i1 false
}
";

/// `refines check` with these arguments, run in the project's root.
pub fn check(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_refines"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).arg("check").args(arguments);
    command
}

pub fn json(arguments: &[&str]) -> Value {
    Run::of(check(arguments).args(["--format", "json"])).json()
}

pub fn function(name: &str, body: &str) -> String {
    format!("define i8 @{name}(i8 noundef %x) {{\n  {body}\n}}\n")
}

pub fn pair(suffix: &str, before: &str, after: &str) -> String {
    function(&format!("src{suffix}"), before) + &function(&format!("tgt{suffix}"), after)
}

/// A temporary folder to write inputs into and to run in.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| scratch.write(name, text));
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// An executable shell script. A child copies it into place, because a file that this process has open for
    /// writing while another test forks cannot be run for a moment.
    pub fn program(&self, name: &str, script: &str) {
        let draft = format!("{name}.draft");
        self.write(&draft, format!("#!/bin/sh\n{script}\n"));
        assert_eq!(self.tool("cp", &[&draft, name]).status, 0);
        std::fs::set_permissions(self.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }

    pub fn tool(&self, program: &str, arguments: &[&str]) -> Run {
        Run::of(Command::new(program).args(arguments).current_dir(self.0.path()))
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        // The default is too short to rely on in a debug build on a busy machine. A later `--timeout` overrides this.
        let mut command = check(&["--timeout", "120"]);
        command.args(arguments).current_dir(self.0.path());
        command
    }

    pub fn check(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Any other command.
    pub fn refines(&self, arguments: &[&str]) -> Run {
        self.tool(env!("CARGO_BIN_EXE_refines"), arguments)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn report(&self, arguments: &[&str]) -> Run {
        Run::of(self.command(arguments).args(["--format", "json"]))
    }
}

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Fails the test on a panic or a signal, in the program or in one of its workers.
    pub fn of(command: &mut Command) -> Self {
        let Output { status, stdout, stderr } =
            command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; scripts/test installs the tools"));
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!stderr.contains("panicked at"), "{command:?}:\n{stderr}");
        Self { status: status.code().unwrap_or_else(|| panic!("{command:?}: {status}\n{stderr}")), stdout, stderr }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("there is no report: {self:#?}"))
    }

    /// One field of each result.
    pub fn each(&self, field: &str) -> Vec<Value> {
        self.json()["results"].as_array().unwrap().iter().map(|result| result[field].clone()).collect()
    }

    #[track_caller]
    pub fn assert_first_reason_has(&self, text: &str) {
        assert!(self.each("reason")[0].as_str().is_some_and(|reason| reason.contains(text)), "{text}: {self:#?}");
    }

    #[track_caller]
    pub fn assert_rejected(&self, texts: &[&str]) {
        let has_only_errors = || self.each("verdict").is_empty() && self.json()["errors"].is_array();
        assert!(self.status == 2 && (self.stdout.is_empty() || has_only_errors()), "{self:#?}");
        assert!(texts.iter().all(|text| self.stderr.contains(text)), "expected {texts:?} in:\n{}", self.stderr);
    }
}
