//! Runs `llc` once more, or a stand-in for it, to see its DAGs. That run must give the code that the real one did.

mod build;

use super::bitcode;
use super::compiler::{Capture, Compiler, ToolLine, finished, output_of};
use super::installation::Installation;
use super::outputs::{self, Likeness};
use crate::read::{self, BadInput, Options, Pairs, Selection};
use crate::source::Source;
use crate::verdict::Stage;
use regex_lite::Regex;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, Output};

/// The options that name a file which only the real run may write.
const WRITING: &[&str] = &["o", "filetype", "split-dwarf-output", "pass-remarks-output", "time-trace", "save-stats"];
/// With one of these, instruction selection may not run at all.
const LIMITING: &[&str] = &["start-before", "start-after", "stop-before", "stop-after"];
/// The list shows whether GlobalISel runs.
const LIST_PASSES: &str = "-debug-pass=Arguments";
const UNCLAIMED: [Stage; 3] = [Stage::CodeGenerationOnIr, Stage::BuildingDags, Stage::InstructionSelection];

/// Where `llc` writes if it has no `-o`.
pub fn default_output(input: &OsStr, line: &ToolLine) -> OsString {
    let mut stem = Path::new(input).to_path_buf();
    if stem.extension().is_some_and(|ending| ending == "ll" || ending == "bc" || ending == "mir") {
        stem.set_extension("");
    }
    match line.value("filetype").and_then(OsStr::to_str) {
        Some("null") => "/dev/null".into(),
        Some("obj") => stem.with_added_extension("o").into(),
        _ => stem.with_added_extension("s").into(),
    }
}

pub fn capture(llc: &Compiler, options: &Options) -> Result<Capture, String> {
    let (Some(input), name) = (llc.input_file(), llc.input_name()) else { return Ok(Capture::default()) };
    if llc.line.has("run-pass") || name.ends_with(".mir") || llc.line.value("x").is_some_and(|it| it == "mir") {
        let found = Pairs { unclaimed: vec![Stage::InstructionSelection], ..Pairs::default() };
        return Ok(Capture { found, streams: Vec::new() });
    }
    let about = output_of(llc.again()?.arg("--version"))?;
    let llvm = Installation::of(&llc.program, &about)?;
    let real = real_output(llc)?;
    let (second, log) = match about.contains("with assertions") {
        true => watch_itself(llc, input, outputs::is_elf(&real))?,
        false => watch_stand_in(llc, &llvm, outputs::is_elf(&real))?,
    };
    let messages = String::from_utf8_lossy(&second.stderr);
    let selection = Selection {
        file: &name,
        has_global_isel: messages
            .lines()
            .any(|line| line.starts_with("Pass Arguments:") && line.contains(" -irtranslator")),
        is_partial: LIMITING.iter().any(|option| llc.line.has(option)),
    };
    let source = Source::new(format!("the DAGs of {name}"), log).into();
    let found = read::compiled_dags(&source, &selection, &llvm.options(options));
    let (mut found, steps) = found.map_err(|BadInput(message)| format!("the DAGs could not be read\n{message}"))?;
    found.unclaimed.extend(UNCLAIMED);

    let comparison = match outputs::is_elf(&real) {
        true => outputs::compare_objects(&second.stdout, &real, false)?,
        false => outputs::compare_assembly(&second.stdout, &real),
    };
    match comparison {
        Likeness::Same => {}
        Likeness::SameInPart | Likeness::Unknown => found.unclaimed.push(Stage::UncomparedOutput),
        Likeness::Different(place) => found.errors.push(BadInput(format!(
            "error: the second run on {name} gave other code than the real one ({place}), so its DAGs are not those \
             that made the output\n"
        ))),
    }
    Ok(Capture { found, streams: vec![steps] })
}

/// An `llc` with assertions can print its DAGs. Gives what it wrote, and the log.
fn watch_itself(llc: &Compiler, input: &Path, as_object: bool) -> Result<(Output, String), String> {
    let output = finished(emitting(llc, llc.again()?.args(["-debug-only=isel,isel-dump", LIST_PASSES]), as_object))?;
    let functions = listed_functions(input).map_err(|why| format!("{} could not be read: {why}", llc.input_name()))?;
    let log = String::from_utf8_lossy(&output.stderr).into_owned() + &functions;
    Ok((output, log))
}

fn watch_stand_in(llc: &Compiler, llvm: &Installation, as_object: bool) -> Result<(Output, String), String> {
    let log = tempfile::NamedTempFile::new().map_err(|error| format!("there is no temporary file: {error}"))?;
    let mut command = llc.command(build::capture_program(llc, llvm)?)?;
    let output = finished(emitting(llc, command.arg("-dag-log").arg(log.path()).arg(LIST_PASSES), as_object))?;
    let log = std::fs::read(log).map_err(|error| error.to_string())?;
    Ok((output, String::from_utf8_lossy(&log).into()))
}

/// Adds the user's arguments, with the code going to standard output. Each option becomes one word, so the stand-in
/// can pass over those that it does not know.
fn emitting<'a>(llc: &Compiler, command: &'a mut Command, as_object: bool) -> &'a mut Command {
    for option in llc.line.options.iter().filter(|it| !WRITING.contains(&&*it.name) && it.name != "debug-pass") {
        command.arg(llc.arguments[option.words.clone()].join(OsStr::new("=")));
    }
    command.args([if as_object { "-filetype=obj" } else { "-filetype=asm" }, "-o=-"]);
    command.args(llc.line.input.map(|at| &llc.arguments[at]))
}

/// What the real run emitted, as assembly or ELF. If it left nothing of the kind, the real `llc` is asked again.
fn real_output(llc: &Compiler) -> Result<Vec<u8>, String> {
    let is_assembly = llc.line.value("filetype").is_none_or(|kind| kind == "asm");
    // For Windows the default name is another, and a file of this one is from an earlier run.
    let is_guess = !is_assembly && !llc.line.has("o");
    let is_new = |path: &&Path| path.metadata().and_then(|file| file.modified()).is_ok_and(|time| time >= llc.started);
    match llc.output_file().filter(|path| !is_guess || is_new(path)).and_then(|path| std::fs::read(path).ok()) {
        Some(output) if is_assembly || outputs::is_elf(&output) => Ok(output),
        _ => Ok(finished(emitting(llc, &mut llc.again()?, false))?.stdout),
    }
}

/// The lines by which the stand-in lists the functions that must be compiled. Those whose names have no plain
/// spelling are known by the `===` lines of the log alone.
fn listed_functions(module: &Path) -> Result<String, String> {
    let mut bytes = std::fs::read(module).map_err(|error| error.to_string())?;
    if bitcode::recognises(&bytes) {
        bytes = bitcode::disassemble(&bytes, None)?;
    }
    let definition =
        Regex::new(r#"(?m)^\s*define ([^@]*)@(?:([-a-zA-Z$._][-\w$.]*)|"([^"\\]+)")\("#).expect("it is valid");
    let text = String::from_utf8_lossy(&bytes);
    let emitted = definition.captures_iter(&text).filter(|found| !found[1].contains("available_externally"));
    Ok(emitted
        .filter_map(|found| Some(format!("\n; defines: {}\n", found.get(2).or(found.get(3))?.as_str())))
        .collect())
}
