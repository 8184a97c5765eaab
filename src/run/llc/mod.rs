//! Runs `llc` as given, and then once more, or a stand-in for it, to see its DAGs.

mod build;

use crate::read::{self, BadInput, Options, Pairs};
use crate::source::Source;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;
use std::process::{Command, Stdio};

/// They only say what to write and where, and take a value.
const OUTPUT_OPTIONS: &[&str] = &["o", "filetype", "split-dwarf-output", "split-dwarf-file", "pass-remarks-output"];

pub fn recognises(program: &OsStr) -> bool {
    let name = Path::new(program).file_name().and_then(OsStr::to_str).unwrap_or_default();
    name == "llc" || name.starts_with("llc-")
}

pub fn capture(command: &[OsString], options: &Options) -> Result<Pairs, String> {
    let (llc, arguments) = (Path::new(&command[0]), without_output(&command[1..]));
    let about = output_of(Command::new(llc).arg("--version"))?;
    let version = about.split_once("LLVM version ").and_then(|(_, rest)| rest.split_whitespace().next());
    let version = version.ok_or_else(|| format!("`{} --version` does not name a version of LLVM", llc.display()))?;
    let release = version.parse().map_err(|why| format!("this is LLVM {version}; {why}"))?;
    let file = arguments.iter().map(Path::new).find(|path| path.is_file());
    let input =
        Input::saved_if(file.is_none()).map_err(|error| format!("standard input could not be kept: {error}"))?;
    let status = Command::new(llc).args(&command[1..]).stdin(input.again()?).stdout(io::stderr()).status();
    match status.map_err(|error| format!("{} could not be run: {error}", llc.display()))? {
        status if status.success() => {}
        status => return Err(format!("{} failed with {status}", llc.display())),
    }
    let log = if about.contains("with assertions") {
        let mut again = Command::new(llc);
        again.args(&arguments).args(["-debug-only=isel,isel-dump", "-filetype=null", "-o", "-"]).stdin(input.again()?);
        String::from_utf8_lossy(&finished(&mut again)?.stderr).into()
    } else {
        let mut stand_in = Command::new(build::capture_program(llc, version)?);
        output_of(stand_in.args(&arguments).stdin(input.again()?))?
    };
    let name = file.map_or("<stdin>".into(), |file| file.display().to_string());
    let source = Source::new(format!("the DAGs of {name}"), log).into();
    let options = Options { llvm_release: options.llvm_release.or(Some(release)), ..options.clone() };
    let mut found =
        read::dags(&source, &options).map_err(|BadInput(message)| format!("the DAGs could not be read\n{message}"))?;
    found.pairs.iter_mut().for_each(|pair| pair.file.clone_from(&name));
    Ok(found)
}

fn without_output(arguments: &[OsString]) -> Vec<OsString> {
    let (mut kept, mut rest) = (Vec::new(), arguments.iter());
    while let Some(argument) = rest.next() {
        let text = argument.to_string_lossy();
        let name =
            text.strip_prefix('-').map(|option| option.trim_start_matches('-').split('=').next().unwrap_or(option));
        if !name.is_some_and(|name| OUTPUT_OPTIONS.contains(&name)) {
            kept.push(argument.clone());
        } else if !text.contains('=') {
            rest.next();
        }
    }
    kept
}

/// Standard input, if both runs need it.
struct Input(Option<File>);

impl Input {
    fn saved_if(is_needed: bool) -> io::Result<Self> {
        let mut file = is_needed.then(tempfile::tempfile).transpose()?;
        file.as_mut().map(|file| io::copy(&mut io::stdin(), file)).transpose()?;
        Ok(Self(file))
    }

    fn again(&self) -> Result<Stdio, String> {
        let Some(mut file) = self.0.as_ref() else { return Ok(Stdio::null()) };
        file.rewind().and_then(|()| file.try_clone()).map(Stdio::from).map_err(|error| error.to_string())
    }
}

fn finished(command: &mut Command) -> Result<std::process::Output, String> {
    let name = Path::new(command.get_program()).display().to_string();
    let output = command.output().map_err(|error| format!("{name} could not be run: {error}"))?;
    let messages = String::from_utf8_lossy(&output.stderr);
    let last_lines = messages.lines().skip(messages.lines().count().saturating_sub(10)).collect::<Vec<_>>().join("\n");
    if output.status.success() {
        Ok(output)
    } else {
        Err(format!("{name} failed with {}\n{last_lines}", output.status))
    }
}

fn output_of(command: &mut Command) -> Result<String, String> {
    Ok(String::from_utf8_lossy(&finished(command)?.stdout).into())
}
