//! Builds the capture program against one installation of LLVM.

use crate::run::compiler::Compiler;
use crate::run::installation::Installation;
use std::path::PathBuf;
use std::process::Command;

const SOURCE: &str = include_str!("capture.cpp");
const TARGETS: [&str; 3] = ["X86", "AArch64", "RISCV"];
/// The source's macros, and how the mangled names that they stand for start. The ends differ between releases.
const WRAPPED: [(&str, &str); 7] = [
    ("WRAP_ACCESS", "_ZNK4llvm17MachineMemOperand5printE"),
    ("WRAP_FAST", "_ZN4llvm8FastISel13startNewBlockE"),
    ("WRAP_SET", "_ZN4llvm20FunctionLoweringInfo3setE"),
    ("WRAP_COMBINE", "_ZN4llvm12SelectionDAG7CombineE"),
    ("WRAP_TYPES", "_ZN4llvm12SelectionDAG13LegalizeTypesE"),
    ("WRAP_VECTORS", "_ZN4llvm12SelectionDAG15LegalizeVectorsE"),
    ("WRAP_LEGALIZE", "_ZN4llvm12SelectionDAG8LegalizeE"),
];

pub fn capture_program(llc: &Compiler, llvm: &Installation) -> Result<PathBuf, String> {
    let complete = |command: &mut Command| {
        llc.note(&format!("building a program that captures the DAGs of LLVM {}; this is done once", llvm.version));
        link(llvm, command)
    };
    llvm.built("capture", SOURCE, complete).map_err(|why| {
        format!(
            "this llc cannot print DAGs, and the program that captures them could not be built: {why}\n\
             It needs LLVM {major}'s headers and static libraries, and a C++17 compiler. On Debian and Ubuntu:\n    \
             apt-get install llvm-{major}-dev g++ libzstd-dev zlib1g-dev libxml2-dev libtinfo-dev",
            major = llvm.release
        )
    })
}

fn link(llvm: &Installation, command: &mut Command) -> Result<(), String> {
    let (libraries, built) =
        (PathBuf::from(llvm.configuration(&["--libdir"])?), llvm.configuration(&["--targets-built"])?);
    let targets: Vec<_> = TARGETS.into_iter().filter(|&target| built.split(' ').any(|own| own == target)).collect();
    let archive = libraries.join("libLLVMSelectionDAG.a");
    let archive = std::fs::read(&archive).map_err(|error| format!("{}: {error}", archive.display()))?;
    command.args(["-O1", "-Wl,--gc-sections,--as-needed", "-L"]).arg(libraries).arg(format!(
        "-DINITIALIZE_TARGETS={}",
        targets.iter().map(|name| format!("INITIALIZE({name})")).collect::<String>()
    ));
    for (name, start) in WRAPPED {
        // An archive starts with the names that it defines, each ended by a zero.
        let symbol = archive.split(|&byte| byte == 0).find(|symbol| symbol.starts_with(start.as_bytes()));
        let symbol = String::from_utf8_lossy(symbol.ok_or(format!("its libraries have no {start}"))?);
        command.args([format!("-D{name}=\"{symbol}\""), format!("-Wl,--wrap={symbol}")]);
    }
    let components =
        [&["--link-static", "--libs", "--system-libs", "irreader", "codegen", "selectiondag"], &targets[..]].concat();
    command.args(llvm.configuration(&components)?.split_whitespace());
    Ok(())
}
