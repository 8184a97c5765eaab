//! What a DAG's meaning depends on and its dump does not state.

use super::log::Log;
use crate::read::{Options, Release};
use crate::verdict::DagAssumption;
use regex_lite::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    X86,
    AArch64,
    RiscV,
    Other,
}

/// It decides how library routines are called, and what `long double` is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abi {
    /// That of Linux and the BSDs, and LLVM's for a triple that names no system.
    SystemV,
    Apple,
    /// Of any system: arguments are on the stack.
    I386,
    Windows,
}

/// What `--target` names.
#[derive(Clone, Copy, Debug)]
pub struct Triple {
    architecture: Architecture,
    big_endian: bool,
    abi: Abi,
}

/// How true is written in more than one bit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Booleans {
    One,
    AllOnes,
    /// The other bits are arbitrary.
    LowBit,
}

pub struct Target {
    pub architecture: Architecture,
    pub big_endian: bool,
    /// If a triple was given.
    pub abi: Option<Abi>,
    pub scalar_booleans: Booleans,
    pub float_booleans: Booleans,
    pub vector_booleans: Booleans,
    pub release: Release,
    /// What was inferred and not given.
    pub assumption: Option<DagAssumption>,
    /// Nothing at all was known.
    pub is_guess: bool,
}

impl std::str::FromStr for Triple {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.split('-').next().unwrap_or(text);
        let architecture = match name {
            "x86" | "x86_64" | "x86_64h" | "amd64" | "i386" | "i486" | "i586" | "i686" => Architecture::X86,
            "aarch64" | "aarch64_be" | "aarch64_32" | "arm64" | "arm64e" | "arm64_32" => Architecture::AArch64,
            "riscv" | "riscv32" | "riscv64" => Architecture::RiscV,
            _ => return Err("expected x86_64, aarch64, aarch64_be or riscv64, or a triple that starts with one".into()),
        };
        let names = |systems: &[&str]| text.split('-').any(|part| systems.iter().any(|it| part.starts_with(it)));
        let abi = if names(&["windows", "win32", "mingw", "cygwin", "uefi"]) {
            Abi::Windows
        } else if name.starts_with('i') {
            Abi::I386
        } else if names(&["apple", "darwin", "macos", "ios", "tvos", "watchos", "xros"]) {
            Abi::Apple
        } else {
            Abi::SystemV
        };
        Ok(Self { architecture, big_endian: name.ends_with("_be"), abi })
    }
}

fn architecture_shown(texts: &[&str]) -> Option<Architecture> {
    let has = |mark: &str| texts.iter().any(|text| text.contains(mark));
    let by_nodes =
        [("X86ISD::", Architecture::X86), ("AArch64ISD::", Architecture::AArch64), ("RISCVISD::", Architecture::RiscV)];
    if let Some((_, architecture)) = by_nodes.into_iter().find(|(mark, _)| has(mark)) {
        return Some(architecture);
    }
    let by_registers = [
        (r"\$([er](ax|bx|cx|dx|si|di|sp)|[xyz]mm\d+)\b", Architecture::X86),
        (r"\$(w\d+|[wx]zr|nzcv)\b", Architecture::AArch64),
        (r"\$(f\d+_[fdh]|x10)\b", Architecture::RiscV),
    ];
    let matches =
        |pattern: &str| Regex::new(pattern).is_ok_and(|pattern| texts.iter().any(|text| pattern.is_match(text)));
    by_registers
        .into_iter()
        .find(|(pattern, _)| !has("ISD::") && matches(pattern))
        .map(|(_, architecture)| architecture)
}

/// The newest release that prints like this.
fn release_shown(texts: &[&str]) -> Release {
    let has = |mark: &str| texts.iter().any(|text| text.contains(mark));
    let major = if has(": ch = EntryToken") {
        "15"
    } else if has("ISD::RET_FLAG") || has("= addcarry ") {
        "16"
    } else if has(" poison:") || has("= poison") || has(" splat (") {
        "22"
    } else {
        "19"
    };
    major.parse().expect("these are releases")
}

impl Target {
    pub fn of(texts: &[&str], log: &Log, options: &Options) -> Self {
        let fact = |key: &str| log.facts.get(key).copied();
        let given = options.target.or_else(|| fact("triple")?.parse().ok());
        let architecture = given.map(|triple| triple.architecture).or_else(|| architecture_shown(texts));
        let release = options.llvm_release.or_else(|| fact("release")?.parse().ok());
        let release = release.unwrap_or_else(|| release_shown(texts));
        let booleans = |key, usual| match fact(key) {
            Some("0/1") => Booleans::One,
            Some("0/-1") => Booleans::AllOnes,
            Some(_) => Booleans::LowBit,
            None => usual,
        };
        let has_narrow_masks = architecture == Some(Architecture::RiscV) && !release.riscv_masks_are_all_ones();
        let is_stated = given.is_some() || fact("bool.int").is_some();
        let assumption = match architecture {
            Some(Architecture::X86) => "x86",
            Some(Architecture::AArch64) => "little-endian AArch64",
            Some(Architecture::RiscV) => "RISC-V",
            _ => "little-endian, and true is 1 in a scalar and all ones in a vector",
        };
        Self {
            architecture: architecture.unwrap_or(Architecture::Other),
            big_endian: fact("endian").map_or(given.is_some_and(|triple| triple.big_endian), |order| order == "big"),
            abi: given.map(|triple| triple.abi),
            scalar_booleans: booleans("bool.int", Booleans::One),
            float_booleans: booleans("bool.float", Booleans::One),
            vector_booleans: booleans("bool.vector", if has_narrow_masks { Booleans::One } else { Booleans::AllOnes }),
            release,
            assumption: (!is_stated).then_some(DagAssumption::Target(assumption)),
            is_guess: !is_stated && architecture.is_none(),
        }
    }
}
