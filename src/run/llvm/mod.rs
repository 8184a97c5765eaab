//! Runs `clang`, `opt` or `rustc` once more, so that it logs what LLVM's passes do and writes nothing else.

mod watch;

use super::compiler::{Compiler, finished, output_of};
use super::installation::Installation;
use crate::read::{Options, Steps};
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;
use watch::{LOGGING, Watch};

/// What the front end can be told to make that runs the optimizer.
const ACTIONS: &[&str] = &["-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"];
/// Options of the front end that write a file, or bear on one. The first take a value.
const WRITING_TO: &str = "-o -dependency-file -MT -MQ -dependency-dot -split-dwarf-output -split-dwarf-file \
    -opt-record-file -opt-record-format -opt-record-passes -serialize-diagnostic-file -stack-usage-file \
    -header-include-file -diagnostic-log-file";
const WRITING: &str = "-MP -MG -sys-header-deps -ftime-trace -stats-file= -fthin-link-bitcode= -coverage-notes-file=";

fn text(argument: &OsStr) -> &str {
    argument.to_str().unwrap_or_default()
}

/// The user's own dumps would be mixed into the log.
fn is_printing(option: &str) -> bool {
    option.starts_with('-')
        && ["print-", "filter-p"].iter().any(|start| option.trim_start_matches('-').starts_with(start))
}

pub fn clang(compiler: &Compiler, options: &Options) -> Result<Vec<Steps>, String> {
    let plan = finished(compiler.again()?.arg("-###").args(&compiler.arguments))?;
    let plan = String::from_utf8_lossy(&plan.stderr);
    let jobs = plan.lines().filter(|line| line.starts_with(" \"")).filter_map(shlex::split);
    let optimises = |job: &Vec<String>| {
        job.get(1).is_some_and(|first| first == "-cc1")
            && job.iter().any(|word| ACTIONS.contains(&&**word))
            && job.iter().all(|word| word != "-disable-llvm-passes")
    };
    let stream = |job: Vec<String>| {
        let (mut kept, mut rest) = (Vec::new(), job[1..].iter().map(String::as_str).peekable());
        while let Some(word) = rest.next() {
            let is_dump = word == "-mllvm" && rest.peek().is_some_and(|next| is_printing(next));
            if is_dump || WRITING_TO.split_whitespace().any(|option| option == word) {
                rest.next();
            } else if !WRITING.split_whitespace().any(|start| word.starts_with(start)) {
                kept.push(if ACTIONS.contains(&word) { "-emit-llvm-only" } else { word });
            }
        }
        let command = |plugin: Option<&Path>| {
            let mut command = compiler.command(&job[0])?;
            command.args(&kept);
            match plugin {
                Some(plugin) => command.arg(joined("-fpass-plugin=", plugin)),
                None => command.args(LOGGING.iter().flat_map(|option| ["-mllvm", option])),
            };
            Ok(command)
        };
        let name = job.last().map_or("", |source| if source == "-" { "<stdin>" } else { source });
        Watch::over(compiler, &Installation::of(Path::new(&job[0]), &plan)?, name, options, command, ())
    };
    jobs.filter(optimises).map(stream).collect()
}

pub fn opt(compiler: &Compiler, options: &Options) -> Result<Vec<Steps>, String> {
    let output = compiler.arguments.windows(2).find(|pair| pair[0] == "-o").map(|pair| Path::new(&pair[1]));
    if output.is_some() && output == compiler.input_file() {
        return Err("`opt` has overwritten its input, so its steps cannot be seen".into());
    }
    let llvm = Installation::of(&compiler.program, &output_of(Command::new(&compiler.program).arg("--version"))?)?;
    let command = |plugin: Option<&Path>| {
        let mut command = compiler.again()?;
        let is_kept = |it: &&OsStr| !is_printing(text(it)) && !text(it).ends_with("-disable-output");
        command.args(compiler.without_output().into_iter().filter(is_kept)).arg("-disable-output");
        match plugin {
            Some(plugin) => command.arg(joined("-load-pass-plugin=", plugin)),
            None => command.args(LOGGING),
        };
        Ok(command)
    };
    Ok(vec![Watch::over(compiler, &llvm, &compiler.input_name(), options, command, ())?])
}

pub fn rustc(compiler: &Compiler, options: &Options) -> Result<Vec<Steps>, String> {
    let is_source = |it: &&OsString| *it == "-" || Path::new(it).extension().is_some_and(|ending| ending == "rs");
    let only_tells = |it: &OsString| ["--print", "--explain"].iter().any(|start| text(it).starts_with(start));
    let Some(source) = compiler.arguments.iter().find(is_source).filter(|_| !compiler.arguments.iter().any(only_tells))
    else {
        return Ok(Vec::new());
    };
    let folder = tempfile::tempdir().map_err(|error| format!("there is no temporary folder: {error}"))?;
    let (mut kept, mut rest) = (Vec::new(), compiler.arguments.iter());
    while let Some(argument) = rest.next() {
        let own = text(argument);
        let known = ["--out-dir", "--emit", "--codegen", "-C", "-o"].into_iter().find(|name| own.starts_with(name));
        let Some(name) = known else {
            kept.push(argument.clone());
            continue;
        };
        let attached = own[name.len()..].trim_start_matches('=');
        let value = if attached.is_empty() { rest.next().map_or("", |value| text(value)) } else { attached };
        let kinds = || value.split(',').filter_map(|kind| kind.split('=').next()).collect::<Vec<_>>().join(",");
        kept.extend(match name {
            "--out-dir" | "-o" => None,
            "--emit" => Some(format!("--emit={}", kinds()).into()),
            // It decides how the crate is split, and a full cache would leave the passes nothing to do.
            _ if value.starts_with("incremental=") => Some(joined("-Cincremental=", &folder.path().join("cache"))),
            _ => Some(format!("-C{value}").into()),
        });
    }
    kept.push(joined("--out-dir=", folder.path()));
    let llvm = Installation::of(&compiler.program, &output_of(Command::new(&compiler.program).arg("-vV"))?)?;
    // With no job to spare, rustc optimises one part of the crate at a time, so the dumps do not mingle.
    let jobs = jobserver::Client::new(0).map_err(|error| error.to_string())?;
    let command = |plugin: Option<&Path>| {
        let mut command = compiler.again()?;
        jobs.configure(command.args(&kept));
        match plugin {
            Some(plugin) => command.arg(joined("-Zllvm-plugins=", plugin)).env("RUSTC_BOOTSTRAP", "1"),
            None => command.args(LOGGING.map(|option| format!("-Cllvm-args={option}"))),
        };
        Ok(command)
    };
    Ok(vec![Watch::over(compiler, &llvm, &source.to_string_lossy(), options, command, (folder, jobs.clone()))?])
}

fn joined(option: &str, path: &Path) -> OsString {
    [OsStr::new(option), path.as_os_str()].into_iter().collect()
}
