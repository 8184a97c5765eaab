//! Starts the outside programs. One that is missing fails the test.

use std::path::{Path, PathBuf};
use std::process::Command;

/// The tables use the intrinsics and flags of this release.
const LLVM_RELEASE: u32 = 22;

pub fn llvm(tool: &str) -> Command {
    Command::new(format!("{tool}-{LLVM_RELEASE}"))
}

pub fn save(folder: &Path, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.join(name);
    std::fs::write(&path, contents).unwrap();
    path
}

/// Gives what the command prints.
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; scripts/test installs it"));
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {}\n{errors:.4000}", output.status);
    String::from_utf8(output.stdout).unwrap()
}
