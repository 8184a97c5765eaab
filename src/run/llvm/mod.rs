//! Runs `clang`, `opt`, `rustc` or `lld` once more, so that it logs what LLVM's passes do.
//!
//! The second run writes into a temporary folder. If its output is not that of the real run, it was another
//! compilation, and its steps say nothing of the user's: that is an error.

mod clang;
mod clock;
mod job;
mod linker;
mod opt;
mod replay;
mod rustc;
mod watch;

pub use clang::clang;
pub use opt::opt;
pub use rustc::rustc;

use std::ffi::{OsStr, OsString};
use std::path::Path;

fn text(argument: &OsStr) -> &str {
    argument.to_str().unwrap_or_default()
}

/// The user's own dumps would be mixed into the log, and their filters would leave steps out of it.
fn is_printing(option: &str) -> bool {
    let starts =
        ["print-before", "print-after", "print-changed", "print-module-scope", "filter-p", "ir-dump-directory"];
    option.starts_with('-') && starts.iter().any(|start| option.trim_start_matches('-').starts_with(start))
}

fn joined(option: &str, path: &Path) -> OsString {
    [OsStr::new(option), path.as_os_str()].into_iter().collect()
}
