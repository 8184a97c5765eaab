//! `run --results`: stands in for the compiler in a build, and leaves a report for `refines report`.

use super::arguments::Run;
use super::inputs::Inputs;
use super::judging::{Judgement, judge};
use crate::report::{Format, Report, Style};
use crate::run::compiler::Compiler;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;

/// Gives the compiler's exit status.
pub fn stand_in(arguments: &Run, folder: &Path) -> Result<u8, String> {
    let unwritable = |error: io::Error| format!("{} could not be written: {error}", folder.display());
    std::fs::create_dir_all(folder).map_err(unwritable)?;
    let (compiler, options) = (Compiler::new(&arguments.command, true)?, &arguments.options);
    let status = compiler.run_as_given()?;
    if !status.success() {
        return Ok(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)) as u8);
    }
    // The build already runs as many of these as it has cores for.
    let outcome = compiler
        .capture(&options.read_options())
        .and_then(|capture| judge(Inputs::from(capture), options, options.limits(Some(1)), false));
    let (report, signal) = match outcome {
        Ok(Judgement { report, signal, .. }) => (report, signal),
        Err(why) => (Report::new(Vec::new(), Vec::new(), vec![format!("error: {why}\n")]), None),
    };
    // A file that is compiled again replaces its report.
    let command = format!(
        "{:?} {:?} {:?}",
        std::env::current_dir().ok(),
        arguments.command,
        options.shard.map(|it| it.to_string())
    );
    let path = folder.join(format!("{}.json", &blake3::hash(command.as_bytes()).to_hex()[..24]));
    if report.results.is_empty() && report.errors.is_empty() && report.shard.is_none() {
        let _ = std::fs::remove_file(path);
    } else {
        crate::run::replace_file(&path, |out| report.write(Format::Json, Style::default(), out)).map_err(unwritable)?;
    }
    signal.map_or(Ok(()), |signal| signal.raise()).map_err(|error| error.to_string())?;
    Ok(0)
}
