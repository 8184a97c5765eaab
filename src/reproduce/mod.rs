//! Writes an experiment as a program. Nothing here runs one, or opens a file.

mod c;
mod llvm;

use crate::graph::Graph;
use crate::read::{self, llvm_text::Joined};
use crate::witness::{Experiment, Watch};

pub struct Program {
    pub ending: &'static str,
    pub text: String,
}

/// Or else why there is none. `function` is the name that the linker knows.
pub fn program(
    graphs: &[Graph; 2],
    function: &str,
    experiment: &Result<Experiment, String>,
) -> Result<Program, String> {
    let experiment = || experiment.as_ref().map_err(String::clone);
    if read::is_gimple(graphs[0].source.text()) {
        return Ok(Program { ending: "c", text: c::driver(graphs, function, experiment()?)? });
    }
    let joined = Joined::of(graphs).ok_or("only LLVM IR and GIMPLE can be run")?;
    Ok(Program { ending: "ll", text: llvm::module(joined, experiment()?)? })
}

/// What a program prints, in words that are safe in a comment of either language.
fn watched(experiment: &Experiment) -> String {
    let text = match &experiment.watch {
        Watch::Calls => "the calls that are made".into(),
        Watch::Argument { callee, index, lane: 0 } => format!("argument {} of {callee}", index + 1),
        Watch::Argument { callee, index, lane } => format!("lane {lane} of argument {} of {callee}", index + 1),
        Watch::Result { lane: 0 } => "the result, or its first lane".into(),
        Watch::Result { lane } => format!("lane {lane} of the result"),
        Watch::Memory { object, offset, count } => {
            format!(
                "the bytes of {} from {offset} up to {}",
                experiment.objects[*object].name,
                offset + i64::from(*count)
            )
        }
    };
    text.replace(|c: char| !c.is_ascii_alphanumeric() && !" ,.@_-".contains(c), "_")
}

/// A name that needs no quotes in either language.
fn is_plain(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
