//! Builds the capture program against one installation of LLVM, once.

use super::output_of;
use std::ffi::OsString;
use std::hash::BuildHasher;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

const SOURCE: &str = include_str!("capture.cpp");
const TARGETS: [&str; 3] = ["X86", "AArch64", "RISCV"];
/// The source's macros, and how the mangled names that they stand for start. The ends differ between releases.
const WRAPPED: [(&str, &str); 5] = [
    ("WRAP_SET", "_ZN4llvm20FunctionLoweringInfo3setE"),
    ("WRAP_COMBINE", "_ZN4llvm12SelectionDAG7CombineE"),
    ("WRAP_TYPES", "_ZN4llvm12SelectionDAG13LegalizeTypesE"),
    ("WRAP_VECTORS", "_ZN4llvm12SelectionDAG15LegalizeVectorsE"),
    ("WRAP_LEGALIZE", "_ZN4llvm12SelectionDAG8LegalizeE"),
];

/// The program for the LLVM that `llc` belongs to, which calls itself `version`.
pub fn capture_program(llc: &Path, version: &str) -> Result<PathBuf, String> {
    let llc = which::which(llc)
        .map_err(|error| error.to_string())
        .and_then(|path| path.canonicalize().map_err(|error| error.to_string()))?;
    let major = version.split('.').next().unwrap_or(version);
    let folder = dirs::cache_dir().ok_or("there is no cache folder; set XDG_CACHE_HOME")?.join("refines");
    let installed = llc.metadata().and_then(|file| file.modified()).ok();
    let program = folder
        .join(format!("capture-{version}-{:016x}", rustc_hash::FxBuildHasher.hash_one((SOURCE, &llc, installed))));
    if program.is_file() {
        return Ok(program);
    }
    let _ = writeln!(
        std::io::stderr(),
        "note: building a program that captures the DAGs of LLVM {version}; this is done once"
    );
    build(&llc.with_file_name("llvm-config"), &folder, &program).map_err(|why| {
        format!(
            "this llc cannot print DAGs, and the program that captures them could not be built: {why}\n\
             It needs LLVM {major}'s headers and static libraries, and a C++17 compiler. On Debian and Ubuntu:\n    \
             apt-get install llvm-{major}-dev g++ libzstd-dev zlib1g-dev libxml2-dev libtinfo-dev"
        )
    })?;
    Ok(program)
}

fn build(config: &Path, folder: &Path, program: &Path) -> Result<(), String> {
    let ask = |arguments: &[&str]| output_of(Command::new(config).args(arguments)).map(|text| text.trim().to_string());
    let (libraries, built) = (PathBuf::from(ask(&["--libdir"])?), ask(&["--targets-built"])?);
    let targets: Vec<_> = TARGETS.into_iter().filter(|&target| built.split(' ').any(|own| own == target)).collect();
    let archive = libraries.join("libLLVMSelectionDAG.a");
    let archive = std::fs::read(&archive).map_err(|error| format!("{}: {error}", archive.display()))?;
    std::fs::create_dir_all(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    // It is built aside and then renamed, so that no other run finds half of it.
    let aside = tempfile::tempdir_in(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let [source, output] = ["capture.cpp", "capture"].map(|name| aside.path().join(name));
    std::fs::write(&source, SOURCE).map_err(|error| error.to_string())?;
    let mut compiler = Command::new(std::env::var_os("CXX").unwrap_or_else(|| OsString::from("c++")));
    compiler.args([
        "-std=c++17",
        "-fno-rtti",
        "-fno-exceptions",
        "-w",
        "-s",
        "-Wl,--gc-sections,--as-needed",
        "-isystem",
    ]);
    compiler.arg(ask(&["--includedir"])?).arg("-L").arg(libraries).arg(source).arg("-o").arg(&output);
    compiler.arg(format!(
        "-DINITIALIZE_TARGETS={}",
        targets.iter().map(|name| format!("INITIALIZE({name})")).collect::<String>()
    ));
    for (name, start) in WRAPPED {
        // An archive starts with the names that it defines, each ended by a zero.
        let symbol = archive.split(|&byte| byte == 0).find(|symbol| symbol.starts_with(start.as_bytes()));
        let symbol = String::from_utf8_lossy(symbol.ok_or(format!("its libraries have no {start}"))?);
        compiler.args([format!("-D{name}=\"{symbol}\""), format!("-Wl,--wrap={symbol}")]);
    }
    let components =
        [&["--link-static", "--libs", "--system-libs", "irreader", "codegen", "selectiondag"], &targets[..]].concat();
    output_of(compiler.args(ask(&components)?.split_whitespace()))?;
    std::fs::rename(output, program).map_err(|error| format!("{}: {error}", program.display()))
}
