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

/// Apple numbers its compilers by Xcode. From each of these versions on, they branched from this release of LLVM.
const APPLE_RELEASES: &[([u32; 3], &str)] = &[
    ([21, 0, 0], "21"),
    ([17, 0, 0], "19"),
    ([16, 0, 0], "17"),
    ([15, 0, 0], "16"),
    ([14, 0, 3], "15"),
    ([14, 0, 0], "14"),
];

fn release_of(about: &str, version: &str) -> Result<Release, String> {
    if !["Apple clang version", "Apple LLVM version"].iter().any(|words| about.contains(words)) {
        return version.parse().map_err(|why| format!("this is LLVM {version}; {why}"));
    }
    let numbers: Vec<u32> = version.split('.').map_while(|number| number.parse().ok()).collect();
    let known = APPLE_RELEASES.iter().find(|(first, _)| numbers[..] >= first[..]);
    known.ok_or_else(|| format!("Apple's version {version} is older than LLVM 14"))?.1.parse()
}

impl Installation {
    /// `about` is what `tool` says of its version.
    pub fn of(tool: &Path, about: &str) -> Result<Self, String> {
        let after = |words| about.split_once(words).and_then(|(_, rest)| rest.split_whitespace().next());
        let version = ["LLVM version ", "LLVM version: ", "clang version ", "LLD "].into_iter().find_map(after);
        let version = version.ok_or_else(|| format!("`{}` does not name a version of LLVM", tool.display()))?;
        let release = release_of(about, version)?;
        let tool = which::which(tool).map_err(|error| error.to_string())?;
        Ok(Self { tool: tool.canonicalize().unwrap_or(tool), version: version.into(), release })
    }

    pub fn options(&self, given: &Options) -> Options {
        Options { llvm_release: given.llvm_release.or(Some(self.release)), ..given.clone() }
    }

    /// Another program of this release.
    pub fn program(&self, name: &str) -> Option<PathBuf> {
        // rustc brings the libraries of its LLVM, but no headers and no tools.
        let is_rustc = ["rustc", "rustup", "clippy-driver"].iter().any(|own| self.tool.ends_with(own));
        match is_rustc {
            true => which::which(format!("{name}-{}", self.release)).ok()?.canonicalize().ok(),
            false => Some(self.tool.with_file_name(name)).filter(|beside| beside.is_file()),
        }
    }

    fn configurator(&self) -> Result<PathBuf, String> {
        self.program("llvm-config").ok_or_else(|| format!("`{}` has no `llvm-config`", self.tool.display()))
    }

    pub fn configuration(&self, arguments: &[&str]) -> Result<String, String> {
        output_of(Command::new(self.configurator()?).args(arguments)).map(|text| text.trim().into())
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
        // It depends on the headers alone, so all the tools of an installation share it.
        let configurator = self.configurator()?;
        let installed = configurator.metadata().and_then(|file| file.modified()).ok();
        let hash = rustc_hash::FxBuildHasher.hash_one((source, configurator, installed));
        let product = folder.join(format!("{name}-{}-{hash:016x}", self.release));
        if product.is_file() {
            return Ok(product);
        }
        let headers = self.configuration(&["--includedir"])?;
        let in_folder = |error: std::io::Error| format!("{}: {error}", folder.display());
        std::fs::create_dir_all(&folder).map_err(in_folder)?;
        // Under `make -j`, one process builds it and the others wait.
        let lock = File::create(product.with_added_extension("lock")).map_err(in_folder)?;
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

#[cfg(test)]
mod tests {
    use super::release_of;

    #[test]
    fn apples_versions_are_not_llvms() {
        let release = |maker, version| release_of(&format!("{maker} clang version {version}"), version).ok();
        assert_eq!(release("Apple", "17.0.0"), "19".parse().ok());
        assert_eq!(release("Apple", "14.0.3"), "15".parse().ok());
        assert_eq!(release("Apple", "13.1.6"), None);
        assert_eq!(release("Homebrew", "17.0.0"), "17".parse().ok());
    }
}
