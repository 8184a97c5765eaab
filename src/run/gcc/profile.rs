//! Lets the second run find the profile that the first did. GCC looks for it beside its dumps, which go elsewhere.

use super::plan::Job;
use crate::run::compiler::Compiler;
use std::io;
use std::path::{Path, PathBuf};

/// The job, made to read its profile from `BASE.gcda`, which becomes a link to the real one.
pub fn redirected(gcc: &Compiler, job: &Job, base: &Path) -> io::Result<Job> {
    // Up to GCC 10 these name the profile, apart from the dumps.
    if job.has("-auxbase") || job.has("-auxbase-strip") {
        return Ok(job.clone());
    }
    let folder = std::env::current_dir()?.join(gcc.path("")).canonicalize()?;
    // GCC takes the shell's name for the folder, which may go through links.
    let logical =
        std::env::var_os("PWD").map(PathBuf::from).filter(|it| it.canonicalize().is_ok_and(|it| it == folder));
    let folder = logical.unwrap_or(folder);
    let profile = folder.join(profile_of(job, &folder));
    if profile.exists() {
        std::os::unix::fs::symlink(profile, base.with_extension("gcda"))?;
    }
    let mut job = job.without("-fprofile-dir= -fprofile-prefix-path=");
    for (option, _) in &mut job.options {
        if let Some((name @ ("-fprofile-use" | "-fprofile-generate"), _)) = option.split_once('=') {
            *option = name.into();
        }
    }
    Ok(job)
}

/// Where the job looks for its profile, if it runs in `folder`.
fn profile_of(job: &Job, folder: &Path) -> String {
    let value = |name| job.value(&[name]).unwrap_or_default();
    let base = value("-dumpbase");
    let base = format!("{}{}", value("-dumpdir"), base.strip_suffix(value("-dumpbase-ext")).unwrap_or(base));
    match job.value(&["-fprofile-use", "-fprofile-generate", "-fprofile-dir"]) {
        None => format!("{base}.gcda"),
        Some(profiles) if base.starts_with('/') => format!("{profiles}/{base}.gcda"),
        // The whole path becomes one name, so that the profiles of a project can share a folder.
        Some(profiles) => {
            let whole = format!("{}/{base}", folder.display());
            let rest = job.value(&["-fprofile-prefix-path"]).and_then(|prefix| whole.strip_prefix(prefix));
            let parts = rest.map_or(&*whole, |rest| rest.trim_start_matches('/')).split('/');
            let parts: Vec<_> = parts.map(|part| if part == ".." { "^" } else { part }).collect();
            format!("{profiles}/{}.gcda", parts.join("#"))
        }
    }
}
