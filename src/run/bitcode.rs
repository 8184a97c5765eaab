//! Turns LLVM bitcode into text with the user's `llvm-dis`.

use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;

pub fn recognises(bytes: &[u8]) -> bool {
    // The second is the wrapper that Apple's targets put around it.
    bytes.starts_with(b"BC\xc0\xde") || bytes.starts_with(b"\xde\xc0\x17\x0b")
}

/// The newest `llvm-dis` reads all older bitcode; Debian and Ubuntu name each by its release.
fn installed_tool() -> Option<PathBuf> {
    (14..=30)
        .rev()
        .map(|release| format!("llvm-dis-{release}"))
        .chain(["llvm-dis".into()])
        .find_map(|name| which::which(name).ok())
}

pub fn disassemble(bytes: &[u8], tool: Option<PathBuf>) -> Result<Vec<u8>, String> {
    let tool = tool
        .or_else(installed_tool)
        .ok_or("it is bitcode, and no `llvm-dis` is on the PATH; install LLVM or give --llvm-dis")?;
    let run = || {
        let mut input = tempfile::tempfile()?;
        input.write_all(bytes)?;
        input.rewind()?;
        Command::new(&tool).args(["-", "-o", "-"]).stdin(input).output()
    };
    match run() {
        Ok(output) if output.status.success() => Ok(output.stdout),
        Ok(output) => Err(format!("{} failed: {}", tool.display(), String::from_utf8_lossy(&output.stderr).trim())),
        Err(error) => Err(format!("{} could not be run: {error}", tool.display())),
    }
}
