//! Finds out whether a link runs LLVM's passes, and in which linker.

use super::job::Job;
use crate::run::compiler::{Compiler, output_of};
use crate::run::linking::{Inputs, Ir, Presence};

/// How much bitcode `job` links. `fresh` are the files of bitcode that earlier jobs are yet to write.
pub fn bitcode_of(job: &Job, fresh: &[String], compiler: &Compiler) -> Presence {
    if job.is_clangs() {
        return Presence::Absent;
    }
    if fresh.iter().any(|file| job.has(file)) {
        return Presence::Linked;
    }
    // The driver passes these under `-flto`. The bitcode may be in a fat object.
    let is_expected = job.has_start("-plugin-opt=") || job.has("--fat-lto-objects");
    let least = if is_expected { Presence::Possible } else { Presence::Absent };
    Inputs::of(&job.words[1..], compiler).presence(Ir::Bitcode).max(least)
}

/// What the linker of `job` says of its version, if it is lld for ELF.
pub fn about_lld(job: &Job, compiler: &Compiler) -> Option<String> {
    let about = output_of(compiler.command(&job.words[0]).ok()?.arg("--version")).ok()?;
    (about.contains("LLD ") && about.contains("GNU linkers")).then_some(about)
}
