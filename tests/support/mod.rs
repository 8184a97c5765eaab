//! Running the binary as a user does.
#![allow(dead_code, reason = "each test file uses some of this")]

pub mod expectations;

use std::process::Command;

/// `refines check` with these arguments, run in the project's root.
pub fn check(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_refines"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).arg("check").args(arguments);
    command
}

pub fn json(arguments: &[&str]) -> serde_json::Value {
    let output = check(arguments).args(["--format", "json"]).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("no report for {arguments:?}:\n{stderr}"))
}
