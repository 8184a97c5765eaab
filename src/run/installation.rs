//! The LLVM that a tool belongs to, and the C++ that is built against it, once.

use super::compiler::output_of;
use crate::read::{Options, Release};
use std::ffi::OsString;
use std::fs::File;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Installation {
    tool: PathBuf,
    pub version: String,
    pub release: Release,
}

impl Installation {
    /// `about` is what `tool` says of its version.
    pub fn of(tool: &Path, about: &str) -> Result<Self, String> {
        let after = |words| about.split_once(words).and_then(|(_, rest)| rest.split_whitespace().next());
        let version = ["LLVM version ", "LLVM version: ", "clang version "].into_iter().find_map(after);
        let version = version.ok_or_else(|| format!("`{}` does not name a version of LLVM", tool.display()))?;
        let release = version.parse().map_err(|why| format!("this is LLVM {version}; {why}"))?;
        let tool = which::which(tool).map_err(|error| error.to_string())?;
        Ok(Self { tool: tool.canonicalize().unwrap_or(tool), version: version.into(), release })
    }

    pub fn options(&self, given: &Options) -> Options {
        Options { llvm_release: given.llvm_release.or(Some(self.release)), ..given.clone() }
    }

    pub fn configuration(&self, arguments: &[&str]) -> Result<String, String> {
        let beside = self.tool.with_file_name("llvm-config");
        let numbered = || which::which(format!("llvm-config-{}", self.release)).ok();
        // rustc brings the libraries of its LLVM, but no headers.
        let program = if self.tool.ends_with("rustc") || self.tool.ends_with("rustup") { numbered() } else { None };
        output_of(Command::new(program.unwrap_or(beside)).args(arguments)).map(|text| text.trim().into())
    }

    /// The file that is made from `source`. If it is not in the cache folder yet, `complete` adds to the command that
    /// makes it.
    pub fn built(
        &self,
        name: &str,
        source: &str,
        complete: impl FnOnce(&mut Command) -> Result<(), String>,
    ) -> Result<PathBuf, String> {
        let folder = dirs::cache_dir().ok_or("there is no cache folder; set XDG_CACHE_HOME")?.join("refines");
        let installed = self.tool.metadata().and_then(|file| file.modified()).ok();
        let hash = rustc_hash::FxBuildHasher.hash_one((source, &self.tool, installed));
        let product = folder.join(format!("{name}-{}-{hash:016x}", self.version));
        if product.is_file() {
            return Ok(product);
        }
        let headers = self.configuration(&["--includedir"])?;
        let in_folder = |error: std::io::Error| format!("{}: {error}", folder.display());
        std::fs::create_dir_all(&folder).map_err(in_folder)?;
        // Under `make -j`, one process builds it and the others wait.
        let lock = File::create(folder.join("lock")).map_err(in_folder)?;
        if lock.lock().is_ok() && product.is_file() {
            return Ok(product);
        }
        // It is built aside and then renamed, so that no other run finds half of it.
        let aside = tempfile::tempdir_in(&folder).map_err(in_folder)?;
        let [input, output] = [format!("{name}.cpp"), name.into()].map(|name| aside.path().join(name));
        std::fs::write(&input, source).map_err(in_folder)?;
        let mut compiler = Command::new(std::env::var_os("CXX").filter(is_one_program).unwrap_or_else(|| "c++".into()));
        compiler.args(["-std=c++17", "-fno-rtti", "-fno-exceptions", "-w", "-s", "-isystem", &headers]);
        complete(compiler.arg(input).arg("-o").arg(&output))?;
        output_of(&mut compiler)?;
        std::fs::rename(output, &product).map_err(in_folder).map(|()| product)
    }
}

/// In a build that is being checked, `CXX` may be a command that starts `refines` again.
fn is_one_program(command: &OsString) -> bool {
    which::which(command).is_ok()
}
