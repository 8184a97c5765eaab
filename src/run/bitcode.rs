//! Turns LLVM bitcode into text with the user's `llvm-dis`.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn recognises(bytes: &[u8]) -> bool {
    // The second is the wrapper that Apple's targets put around it.
    bytes.starts_with(b"BC\xc0\xde") || bytes.starts_with(b"\xde\xc0\x17\x0b")
}

pub fn disassemble(bytes: &[u8], tool: Option<PathBuf>) -> Result<Vec<u8>, String> {
    if let Some(tool) = tool {
        return run_tool(&tool, bytes);
    }
    // A release reads all older bitcode. Debian and Ubuntu name each by its number; the plain one may be of any age.
    let numbered = (14..=30).rev().find_map(|release| which::which(format!("llvm-dis-{release}")).ok());
    match (numbered, which::which("llvm-dis").ok()) {
        (Some(numbered), Some(plain)) => {
            run_tool(&numbered, bytes).or_else(|error| run_tool(&plain, bytes).map_err(|_| error))
        }
        (Some(tool), None) | (None, Some(tool)) => run_tool(&tool, bytes),
        (None, None) => Err("it is bitcode, and no `llvm-dis` is on the PATH; install LLVM or give --llvm-dis".into()),
    }
}

fn run_tool(tool: &Path, bytes: &[u8]) -> Result<Vec<u8>, String> {
    let run = || {
        let mut input = tempfile::tempfile()?;
        input.write_all(bytes)?;
        input.rewind()?;
        Command::new(tool).args(["-", "-o", "-"]).stdin(input).output()
    };
    match run() {
        Ok(output) if output.status.success() => Ok(output.stdout),
        Ok(output) => Err(format!("{} failed: {}", tool.display(), String::from_utf8_lossy(&output.stderr).trim())),
        Err(error) => Err(format!("{} could not be run: {error}", tool.display())),
    }
}
