//! The command line: from arguments to a report and an exit status.

mod answering;
mod arguments;
mod build;
mod checking;
mod compiling;
mod convert;
mod delivery;
mod digest;
mod encodings;
mod failures;
mod inputs;
mod judging;
mod one_pair;
mod parts;
mod premise_verdicts;
mod proofs;
mod rationing;
mod reproducers;

use crate::check::Effort;
use crate::report::{Listing, Report};
use crate::run::compiler::Compiler;
use crate::run::workers::StopSignal;
use crate::stats;
use arguments::{Check, Command, Merge, Options, Run};
use compiling::Compiled;
use delivery::failure;
use digest::Digest;
use judging::Judgement;
use std::io::{self, Write};
use std::process::ExitCode;

/// What each `--output` says until the report takes its place, in case this process is killed.
const UNFINISHED: &str = "the run did not finish";
const STOPPED: &str = "the run was stopped before it was done";

#[derive(Clone, Copy)]
enum Status {
    AllProved = 0,
    Refuted = 1,
    BadInput = 2,
    NotAllProved = 3,
}

/// Runs the `refines` command with this process's arguments. It forks, so the process must have only one thread.
pub fn main() -> ExitCode {
    let (command, encodings) = arguments::parse();
    if !encodings::load(&encodings) {
        if let Command::Check(Check { options, .. }) | Command::Run(Run { options, .. }) = &command {
            options.delivery.leave_error("the encodings could not be loaded");
        }
        return ExitCode::from(Status::BadInput as u8);
    }
    if let Command::Check(Check { options, .. }) | Command::Run(Run { options, .. }) = &command {
        if options.stats {
            stats::start();
        }
        if let Some(level) = options.log {
            tracing_subscriber::fmt()
                .with_max_level(level)
                .with_target(false)
                .without_time()
                .with_writer(io::stderr)
                .init();
        }
    }
    let status = execute(command);
    stats::finish().into_iter().for_each(|stats| complain(&stats.to_string()));
    status
}

fn execute(command: Command) -> ExitCode {
    let status = match command {
        Command::Check(arguments) => check(&arguments),
        Command::Run(ref arguments) if let Some(folder) = &arguments.results => {
            match build::stand_in(arguments, folder) {
                Ok(status) => return ExitCode::from(status),
                Err(message) => Err(message),
            }
        }
        Command::Run(arguments) => run(&arguments),
        Command::Report(arguments) => merge(&arguments),
        Command::Reduce(arguments) => one_pair::reduce(&arguments),
        Command::Eval(arguments) => one_pair::evaluate(&arguments),
        Command::Graph(arguments) => one_pair::draw(&arguments),
        Command::Convert(arguments) => convert::convert(&arguments),
        Command::Ops(arguments) => encodings::ops(&arguments),
        Command::Completions { shell } => print(|out| {
            clap_complete::generate(shell, &mut arguments::description(), "refines", out);
            Ok(())
        }),
        Command::Man => print(manual),
    };
    let status = status.unwrap_or_else(|message| {
        complain(&format!("error: {message}\n"));
        Status::BadInput
    });
    ExitCode::from(status as u8)
}

fn complain(message: &str) {
    let _ = io::stderr().write_all(crate::report::printable_lines(message).as_bytes());
}

fn print(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<Status, String> {
    let mut text = Vec::new();
    let printed = write(&mut text).and_then(|()| io::stdout().write_all(&text));
    printed.map(|()| Status::AllProved).map_err(|error| error.to_string())
}

/// One page, with a section for each command.
fn manual(out: &mut Vec<u8>) -> io::Result<()> {
    let mut description = arguments::description().disable_help_subcommand(true);
    description.build();
    let page = clap_mangen::Man::new(description.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    for command in description.get_subcommands() {
        let (section, mut text) = (clap_mangen::Man::new(command.clone()), Vec::new());
        section.render_description_section(&mut text)?;
        section.render_synopsis_section(&mut text)?;
        section.render_options_section(&mut text)?;
        let text = String::from_utf8_lossy(&text).replace(".SH DESCRIPTION\n", "").replace(".SH ", ".SS ");
        write!(out, ".SH \"REFINES {}\"\n{text}", command.get_name().to_uppercase())?;
    }
    writeln!(out, ".SH \"EXIT STATUS\"\n{}", arguments::EXIT_STATUS)
}

fn check(arguments: &Check) -> Result<Status, String> {
    let options = &arguments.options;
    reporting(&options.delivery, Listing::Fitting, || {
        options.delivery.leave_error(UNFINISHED);
        let digest = Digest::default();
        let inputs = inputs::read(arguments, options.shard.map(|_| digest.clone()))?;
        let mut judgement = judging::judge(inputs, options, options.limits(None), Effort::Timed, true)?;
        judgement.report.inputs = options.shard.map(|_| digest.finish());
        Ok(whole(judgement, options, why_no_pairs(arguments)))
    })
}

fn run(arguments: &Run) -> Result<Status, String> {
    let options = &arguments.options;
    reporting(&options.delivery, Listing::Compact, || {
        options.delivery.leave_error(UNFINISHED);
        let compiler = Compiler::new(&arguments.command, false)?;
        let compiled = Compiled::by(&compiler)?;
        let captured = match compiled.signal() {
            Some(_) => Err(STOPPED.into()),
            None if compiled.status.success() => compiling::capture(&compiler, options),
            None => Err(format!("`{}` failed with {}", arguments.command[0].display(), compiled.status)),
        };
        let judged = captured
            .and_then(|it| compiled.judge(&compiler, it.unwrap_or_default(), options, options.limits(None), true));
        let why_no_pairs = "no step changed a function, or with this command the compiler optimises nothing";
        Ok(judged.map_or_else(|why| (failure(&why), compiled.signal()), |it| whole(it, options, why_no_pairs)))
    })
}

fn merge(arguments: &Merge) -> Result<Status, String> {
    let status = reporting(&arguments.delivery, Listing::Compact, || {
        let mut report = Report::merge(parts::read(&arguments.reports));
        report.keep_steps(&arguments.step);
        report.reject_unmatched_filters();
        if report.results.is_empty() && report.errors.is_empty() {
            report.errors.push(nothing("report", "no JSON report there has a result", &report));
        }
        Ok((report, None))
    });
    arguments.delivery.written_files().try_for_each(|file| parts::set_apart(file, &arguments.reports))?;
    status
}

/// Delivers a report however `work` ends, and then gives way to the signal that cut it short, if one did.
fn reporting(
    arguments: &delivery::Arguments,
    listing: Listing,
    work: impl FnOnce() -> Result<(Report, Option<StopSignal>), String>,
) -> Result<Status, String> {
    let delivery = arguments.prepare(listing).inspect_err(|why| arguments.leave_error(why))?;
    let (report, signal) = work().unwrap_or_else(|why| (failure(&why), None));
    report.errors.iter().for_each(|error| complain(error));
    let status = delivery.deliver(report);
    signal.map_or(Ok(()), StopSignal::raise).map_err(|error| error.to_string())?;
    status
}

/// Adds the errors that only a whole run can have, unlike one compilation of a build.
fn whole(judgement: Judgement, options: &Options, why_no_pairs: &str) -> (Report, Option<StopSignal>) {
    let Judgement { mut report, signal, functions } = judgement;
    if functions.is_empty() && report.errors.is_empty() {
        let why = if options.function.is_empty() { why_no_pairs } else { "no pair has a name that --function gives" };
        report.errors.push(nothing("check", why, &report));
    } else if !functions.is_empty() && signal.is_none() {
        report.reject_unmatched_filters();
    }
    (report, signal)
}

/// The error of a run with no result. The stages that were left out may be why.
fn nothing(to_do: &str, why: &str, report: &Report) -> String {
    let stages = Vec::from_iter(report.unchecked.iter().map(String::as_str)).join(", ");
    let stages = if stages.is_empty() { stages } else { format!("not checked: {stages}\n") };
    format!("error: there is nothing to {to_do}: {why}\n{stages}")
}

fn why_no_pairs(arguments: &Check) -> &'static str {
    match &arguments.after {
        Some(_) => "the two sides define no function of the same name",
        None if arguments.input.is_dir() => {
            "the folder holds no X.before.E with X.after.E, X.src.ll with X.tgt.ll, or file with both sides"
        }
        None => {
            "one file must hold both sides: `@src` and `@tgt`, `.graph` rules, two stages of a DAG, or a log in which a pass changes a function"
        }
    }
}
