//! Runs `llc` once more, or a stand-in for it, to see its DAGs.

mod build;

use super::compiler::{Compiler, finished, output_of};
use super::installation::Installation;
use crate::read::{self, BadInput, Options, Pairs};
use crate::source::Source;
use std::process::Command;

pub fn capture(llc: &Compiler, options: &Options) -> Result<Pairs, String> {
    let (about, arguments) = (output_of(Command::new(&llc.program).arg("--version"))?, llc.without_output());
    let llvm = Installation::of(&llc.program, &about)?;
    let log = if about.contains("with assertions") {
        let printing = ["-debug-only=isel,isel-dump", "-filetype=null", "-o", "-"];
        String::from_utf8_lossy(&finished(llc.command(&llc.program)?.args(arguments).args(printing))?.stderr).into()
    } else {
        output_of(llc.command(build::capture_program(llc, &llvm)?)?.args(arguments))?
    };
    let name = llc.input_name();
    let source = Source::new(format!("the DAGs of {name}"), log).into();
    let found = read::dags(&source, &llvm.options(options));
    let mut found = found.map_err(|BadInput(message)| format!("the DAGs could not be read\n{message}"))?;
    found.pairs.iter_mut().for_each(|pair| pair.file.clone_from(&name));
    Ok(found)
}
