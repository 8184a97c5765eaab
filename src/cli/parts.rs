//! The reports that `refines report` puts together.
//!
//! What it writes into a folder that it reads is no part of the next whole, or a mended fault would stay for ever.
//! A hidden file beside it holds its digest, so another report that takes its name is read again.

use super::delivery::failure;
use super::inputs;
use crate::report::Report;
use std::fs;
use std::path::{Path, PathBuf};

/// One that cannot be read counts as a report of that error.
pub fn read(paths: &[PathBuf]) -> Vec<Report> {
    let read = |path: &Path| {
        let report = fs::read_to_string(path).map_err(|error| error.to_string()).and_then(|text| Report::parse(&text));
        report.map_err(|why| format!("{} could not be read: {why}", path.display()))
    };
    let mut parts = Vec::new();
    for entry in paths.iter().flat_map(|path| walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name()) {
        let part = match entry {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) if entry.depth() > 0 && (!is_json(entry.path()) || is_set_apart(entry.path())) => continue,
            Ok(entry) => read(entry.path()),
            Err(error) => Err(inputs::walk_failure(&error)),
        };
        parts.push(part.unwrap_or_else(|why| failure(&why)));
    }
    parts
}

/// Marks a file that was made from `paths`, if it is within one of them.
pub fn set_apart(file: &Path, paths: &[PathBuf]) -> Result<(), String> {
    let Some(folder) = Path::new(".").join(file).parent().and_then(|it| it.canonicalize().ok()) else { return Ok(()) };
    let is_within = paths.iter().any(|path| path.canonicalize().is_ok_and(|path| folder.starts_with(path)));
    if !is_within || !is_json(file) || !file.is_file() {
        return Ok(());
    }
    let written = digest(file).and_then(|digest| fs::write(mark_of(file), digest));
    written.map_err(|error| format!("{} could not be written: {error}", mark_of(file).display()))
}

fn is_set_apart(file: &Path) -> bool {
    fs::read_to_string(mark_of(file)).is_ok_and(|marked| digest(file).is_ok_and(|own| own == marked))
}

fn is_json(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == "json")
}

fn mark_of(file: &Path) -> PathBuf {
    file.with_file_name(format!(".{}.merged", file.file_name().unwrap_or_default().display()))
}

fn digest(file: &Path) -> std::io::Result<String> {
    Ok(blake3::hash(&fs::read(file)?).to_string())
}
