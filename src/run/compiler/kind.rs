//! Tells which compiler a program is: by its name where that is sure, and otherwise by asking it.

use super::launchers::Launch;
use std::io::Read;
use std::path::Path;
use std::process::Stdio;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Clang,
    Opt,
    Rustc,
    Llc,
    Gcc,
}

impl Kind {
    /// What a name such as `aarch64-linux-gnu-gcc-12` or `clang++-mp-17` suggests.
    pub fn named(program: &Path) -> Option<Self> {
        let name = program.file_name()?.to_string_lossy();
        let mut parts =
            name.rsplit('-').map(|part| part.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '_'));
        match parts.find(|part| !["", "mp", "posix", "win", "driver"].contains(part))? {
            "clang" | "clang++" => Some(Self::Clang),
            "cl" if name.contains("clang-cl") => Some(Self::Clang),
            "opt" => Some(Self::Opt),
            "rustc" | "clippy" => Some(Self::Rustc),
            "llc" => Some(Self::Llc),
            // `c` is what is left of `c89` and `c99`.
            "gcc" | "g++" | "xgcc" | "xg++" | "cc" | "c++" | "c" => Some(Self::Gcc),
            _ => None,
        }
    }

    pub fn of(launch: &Launch) -> Option<Self> {
        let named = Self::named(&launch.program);
        match named {
            Some(Self::Opt | Self::Llc | Self::Rustc) => named,
            Some(Self::Clang) if !is_script(launch) => named,
            // `cc` and `gcc` are clang on macOS and the BSDs, and a script may start anything.
            _ => Self::asked(launch).or(named),
        }
    }

    fn asked(launch: &Launch) -> Option<Self> {
        let answer = |option| {
            let output = launch.setting.command(&launch.program).arg(option).stdin(Stdio::null()).output().ok()?;
            Some(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
        };
        let version = answer("--version")?;
        if version.contains("clang version") {
            Some(Self::Clang)
        } else if version.starts_with("rustc ") {
            Some(Self::Rustc)
        } else if version.contains("LLVM version") {
            let help = answer("--help")?;
            let overviews = [("llvm system compiler", Self::Llc), ("modular optimizer", Self::Opt)];
            overviews.into_iter().find(|(words, _)| help.contains(words)).map(|(_, kind)| kind)
        } else {
            // All of GNU's tools answer `--version` alike.
            (version.contains("Free Software Foundation") && answer("-v")?.contains("COLLECT_GCC")).then_some(Self::Gcc)
        }
    }
}

fn is_script(launch: &Launch) -> bool {
    let mut start = [0; 2];
    let file = launch.setting.find(&launch.program).and_then(|path| std::fs::File::open(path).ok());
    file.is_some_and(|mut file| file.read_exact(&mut start).is_ok()) && &start == b"#!"
}
