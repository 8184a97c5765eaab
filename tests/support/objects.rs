//! The object file for a case that declares C types or variables.

use std::process::Command;
use tempfile::NamedTempFile;

/// Compiles the `; c:` comments of a file under `cases/`, if it has any.
pub fn object_of_case(text: &str) -> Option<NamedTempFile> {
    let lines: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("; c: ")).collect();
    lines.first()?;
    let [source, object] = [".c", ".o"].map(|ending| NamedTempFile::with_suffix(ending).unwrap());
    std::fs::write(&source, lines.join("\n")).unwrap();
    let mut gcc = Command::new("gcc");
    gcc.args(["-O2", "-g", "-fno-eliminate-unused-debug-types", "-c"]).arg(source.path()).arg("-o").arg(object.path());
    assert!(gcc.status().expect("scripts/test installs GCC").success());
    Some(object)
}
