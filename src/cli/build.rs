//! `run --results`: stands in for the compiler in a build, and leaves a report for `refines report`.
//!
//! From before the compiler starts until the check is done, the report says that it is unfinished. So whatever ends
//! this process, the folder holds no clean report of code that was not checked.

use super::arguments::Run;
use super::compiling::{self, Compiled};
use super::delivery::{failure, leave_error};
use crate::report::{Format, Report, Style};
use crate::run::compiler::Compiler;
use crate::run::workers::StopSignal;
use crate::verdict::Stage;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};

/// Within the results: an empty file for each crate and object that was compiled under `refines`.
const PRODUCTS: &str = ".products";

/// The files of one command in the results.
struct Slot<'a> {
    folder: &'a Path,
    report: PathBuf,
    /// Where a compile error goes. It is apart, so that it is forgotten once other options make the file compile.
    failure: PathBuf,
    /// The same for a command that stops early, such as `-MM`, whose success must not hide a failure to compile.
    early_failure: PathBuf,
}

/// Gives the compiler's exit status.
pub fn stand_in(arguments: &Run, folder: &Path) -> Result<u8, String> {
    let unwritable = |error: io::Error| format!("{} could not be written: {error}", folder.display());
    fs::create_dir_all(folder.join(PRODUCTS)).map_err(unwritable)?;
    let (shard, command) = (arguments.options.shard, shown(arguments));
    let path = |name: &str| {
        folder.join(format!("{name}{}.json", shard.map_or(String::new(), |it| format!("-{it}")).replace('/', "of")))
    };
    let compiler = Compiler::new(&arguments.command, true)?;
    let early_failure = path(&format!("{}-early", compiler.goal()));
    let failure = if compiler.stops_early() { early_failure.clone() } else { path(&compiler.goal()) };
    let slot = Slot { folder, report: path(&compiler.identity()), failure, early_failure };
    let (is_probe, was_there) = (compiler.is_probe(), slot.report.exists());
    if !is_probe {
        slot.begin(&compiler, &command).map_err(unwritable)?;
    }
    let compiled = Compiled::by(&compiler)?;
    let (status, mut signal) = (compiled.status, compiled.signal());
    let written = if is_probe {
        write(&folder.join("probes.json"), &Report { unchecked: [Stage::Probes.to_string()].into(), ..empty() })
    } else if signal.is_some() {
        Ok(())
    } else if status.success() {
        let report;
        (report, signal) = check(arguments, &compiler, compiled);
        slot.finish(&compiler, report)
    } else {
        let matters = was_there || compiler.has_product() || compiler.has_crashed(status);
        slot.fail(matters.then(|| format!("{command} failed with {status}")))
    };
    signal.map_or(Ok(()), StopSignal::raise).map_err(|error| error.to_string())?;
    written.map_err(unwritable)?;
    Ok(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)) as u8)
}

/// Gives no report for a command that compiles nothing, such as `-E` or a plain link.
fn check(arguments: &Run, compiler: &Compiler, compiled: Compiled) -> (Option<Report>, Option<StopSignal>) {
    // The build already runs as many of these as it has cores for.
    let (options, limits) = (&arguments.options, arguments.options.limits(Some(1)));
    match compiling::capture(compiler, options) {
        Ok(None) => (None, compiled.signal()),
        captured => {
            match captured.and_then(|it| compiled.judge(compiler, it.unwrap_or_default(), options, limits, false)) {
                Ok(judgement) => (Some(judgement.report), judgement.signal),
                Err(why) => (Some(failure(&format!("{}: {why}", shown(arguments)))), compiled.signal()),
            }
        }
    }
}

fn shown(arguments: &Run) -> String {
    format!("`{}`", arguments.command.join(OsStr::new(" ")).display())
}

fn empty() -> Report {
    Report::new(Vec::new(), Vec::new(), Vec::new())
}

fn write(path: &Path, report: &Report) -> io::Result<()> {
    crate::run::replace_file(path, |out| report.write(Format::Json, Style::default(), out))
}

fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Whether ccache started this process as its prefix, which it does not for the files that it has in its cache.
fn is_behind_cache(compiler: &Compiler) -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    is_set("CCACHE_PREFIX") && !is_set("CCACHE_RECACHE") && !compiler.is_cached
}

impl Slot<'_> {
    fn begin(&self, compiler: &Compiler, command: &str) -> io::Result<()> {
        leave_error(&self.report, Format::Json, &format!("the check of {command} did not finish"))?;
        // Cargo starts on a crate's users while it is still being compiled.
        compiler.products().iter().try_for_each(|name| File::create(self.product(name)).map(drop))
    }

    fn finish(&self, compiler: &Compiler, report: Option<Report>) -> io::Result<()> {
        let has_older_parts = compiler.ingredients().any(|name| !self.product(name).exists());
        let stages =
            [has_older_parts.then_some(Stage::CompiledEarlier), is_behind_cache(compiler).then_some(Stage::CacheHits)];
        let stages: Vec<_> = stages.iter().flatten().map(Stage::to_string).collect();
        match report.or_else(|| (!stages.is_empty()).then(empty)) {
            None => remove(&self.report)?,
            Some(mut report) => {
                report.unchecked.extend(stages);
                report.locate_beside(self.folder);
                write(&self.report, &report)?;
            }
        }
        remove(&self.failure).and_then(|()| remove(&self.early_failure))
    }

    fn fail(&self, error: Option<String>) -> io::Result<()> {
        error.map_or(Ok(()), |error| leave_error(&self.failure, Format::Json, &error))?;
        remove(&self.report)
    }

    fn product(&self, name: &OsStr) -> PathBuf {
        self.folder.join(PRODUCTS).join(&blake3::hash(name.as_encoded_bytes()).to_hex()[..24])
    }
}
