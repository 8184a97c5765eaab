//! Child processes: the workers that do the checking, compilers and their tools; and the cache.

pub mod bitcode;
pub mod cache;
pub mod compiler;
mod gcc;
mod installation;
mod linking;
mod llc;
mod llvm;
mod outputs;
pub mod workers;

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

/// The file appears whole or not at all, so a kill or a full disk leaves the old one.
pub fn replace_file(path: &Path, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> io::Result<()> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    // A link, a pipe or a device is written through.
    if path.symlink_metadata().is_ok_and(|old| !old.is_file()) {
        return std::fs::write(path, bytes);
    }
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut file = tempfile::Builder::new().make_in(Path::new(".").join(folder), |path| File::create_new(path))?;
    file.write_all(&bytes)?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
