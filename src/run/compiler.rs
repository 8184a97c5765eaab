//! Runs a user's compiler so that it shows its steps.

use crate::read::{Options, Pairs};
use std::ffi::OsString;
use std::path::Path;

/// Runs `command`, which is not empty, and reads the steps that it took.
pub fn capture(command: &[OsString], options: &Options) -> Result<Pairs, String> {
    if super::llc::recognises(&command[0]) {
        return super::llc::capture(command, options);
    }
    if super::gcc::recognises(&command[0]) {
        return super::gcc::capture(command, options);
    }
    Err(format!("`{}` is not a compiler that `refines run` knows", Path::new(&command[0]).display()))
}
