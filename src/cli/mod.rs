//! The command line: from arguments to a report and an exit status.

mod arguments;
mod inputs;

use crate::check::{self, Settings};
use crate::read::{Pair, Pairs};
use crate::report::{Entry, Finding, Report, Unpaired, Verdict};
use crate::run::compiler;
use crate::run::workers::{self, Loss};
use arguments::{Check, Command, Options, Run};
use indexmap::IndexSet;
use inputs::Inputs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

#[derive(Clone, Copy)]
enum Status {
    AllProved = 0,
    Refuted = 1,
    BadInput = 2,
    NotAllProved = 3,
}

/// Runs the `refines` command with this process's arguments. It forks, so the process must have only one thread.
pub fn main() -> ExitCode {
    let status = match arguments::parse() {
        Command::Check(arguments) => check(&arguments),
        Command::Run(arguments) => run(&arguments),
    };
    let status = status.unwrap_or_else(|message| {
        complain(&format!("error: {message}\n"));
        Status::BadInput
    });
    ExitCode::from(status as u8)
}

fn complain(message: &str) {
    let _ = io::stderr().write_all(message.as_bytes());
}

fn check(arguments: &Check) -> Result<Status, String> {
    judge(inputs::read(arguments)?, &arguments.options, why_no_pairs(arguments))
}

fn run(arguments: &Run) -> Result<Status, String> {
    let found = compiler::capture(&arguments.command, &arguments.options.read_options())?;
    judge(Inputs { found, ..Inputs::default() }, &arguments.options, "the compiler took no step on any function")
}

fn judge(inputs: Inputs, arguments: &Options, why_no_pairs: &str) -> Result<Status, String> {
    let Inputs { found: Pairs { pairs, unpaired, notes }, lone_files, errors } = inputs;
    errors.iter().for_each(|error| complain(error));
    notes.iter().collect::<IndexSet<_>>().into_iter().for_each(|note| complain(&format!("note: {note}\n")));
    if pairs.is_empty() && errors.is_empty() {
        let why = if arguments.function.is_empty() { why_no_pairs } else { "no pair has a name that --function gives" };
        return Err(format!("there is nothing to check: {why}"));
    }
    if pairs.is_empty() {
        return Ok(Status::BadInput);
    }
    if let Some(missing) = arguments.unmatched_function(&pairs) {
        return Err(format!("there is no pair for `--function {missing}`"));
    }
    if let Some(folder) = &arguments.emit_smt {
        std::fs::create_dir_all(folder).map_err(|error| format!("{} could not be made: {error}", folder.display()))?;
    }
    let results = check_all(arguments, &pairs).map_err(|error| format!("a worker could not be run: {error}"))?;
    let side = |is_in_before| if is_in_before { "before" } else { "after" };
    let functions = unpaired.into_iter().map(|it| Unpaired {
        file: it.file,
        function: Some(it.function),
        only_in: side(it.is_in_before),
    });
    let files = lone_files.into_iter().map(|(file, is_in_before)| Unpaired {
        file,
        function: None,
        only_in: side(is_in_before),
    });
    let report = Report::new(results, functions.chain(files).collect(), errors);
    let mut out = io::BufWriter::new(io::stdout().lock());
    report.write(arguments.format, &mut out).map_err(|error| format!("the report could not be written: {error}"))?;
    let mut verdicts = report.results.iter().map(|entry| entry.finding.verdict);
    Ok(if verdicts.clone().any(|verdict| verdict == Verdict::Refuted) {
        Status::Refuted
    } else if !report.errors.is_empty() {
        Status::BadInput
    } else if verdicts.all(|verdict| arguments.allows(verdict)) {
        Status::AllProved
    } else {
        Status::NotAllProved
    })
}

fn why_no_pairs(arguments: &Check) -> &'static str {
    match &arguments.after {
        Some(_) => "the two sides define no function of the same name",
        None if arguments.input.is_dir() => {
            "the folder holds no X.before.E with X.after.E, X.src.ll with X.tgt.ll, or file with both sides"
        }
        None => "one file must hold both sides, as `@src` and `@tgt` or as `.graph` rules",
    }
}

fn check_all(arguments: &Options, pairs: &[Pair]) -> io::Result<Vec<Entry>> {
    let (limits, settings): (_, Settings) = (arguments.limits(), arguments.settings());
    let finished = workers::run(pairs.len(), limits, |job| {
        let transcript = arguments.emit_smt.as_ref().map(|folder| transcript(folder, job, &pairs[job]));
        // A little earlier than the hard limit, so that the worker can usually answer and be kept.
        check::check(&pairs[job].content, &settings, transcript, Instant::now() + limits.time.mul_f64(0.98))
    })?;
    let entry = |(pair, finished): (&Pair, workers::Finished<Finding>)| Entry {
        file: pair.file.clone(),
        function: pair.function.clone(),
        block: pair.block.clone(),
        step: pair.step.clone(),
        finding: finished.result.unwrap_or_else(|loss| match loss {
            Loss::OutOfTime => Finding::out_of_time(),
            Loss::Died(how) => Finding::because(Verdict::Unknown, &format!("the worker {how}")),
        }),
        seconds: finished.elapsed.as_micros() as f64 / 1e6,
    };
    Ok(pairs.iter().zip(finished).map(entry).collect())
}

fn transcript(folder: &std::path::Path, job: usize, pair: &Pair) -> PathBuf {
    let name: String =
        pair.function.chars().take(60).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    folder.join(format!("{job:04}-{name}"))
}
