//! The second run of `clang`: the jobs that optimise, a link that does, and those that lead from them to an output.

use super::job::Job;
use super::linker;
use super::replay::Replay;
use super::watch::{Logging, Watch};
use super::{clock, joined};
use crate::read::{LogOrigin, Options, Steps};
use crate::run::compiler::{Compiler, finished, output_of};
use crate::run::installation::Installation;
use crate::run::linking::Presence;
use crate::run::outputs::{Likeness, Output, Reading};
use crate::verdict::Stage;
use std::path::Path;

/// What the driver answers at once, without saying who it is on standard error. They are spelled without dashes.
const QUESTIONS: &[&str] = &[
    "version",
    "help",
    "help-hidden",
    "?",
    "dumpversion",
    "dumpmachine",
    "autocomplete",
    "print-diagnostic-categories",
];

/// A link whose passes can be watched.
struct LinkTime {
    lld: Installation,
    bitcode: Presence,
}

pub fn clang(compiler: &Compiler, options: &Options) -> Result<Vec<Steps>, String> {
    let mut replay = Replay::new()?;
    let (mut jobs, about) = plan(compiler, replay.folder())?;
    jobs.iter().flat_map(stages).for_each(|stage| replay.leave(stage));
    let real = |path: &str| compiler.path(path).canonicalize().ok().filter(|path| path.is_file());
    let is_in_place = |job: &&Job| {
        job.optimises() && real(&job.source).is_some_and(|it| job.output.as_deref().and_then(real) == Some(it))
    };
    if let Some(job) = jobs.iter().find(is_in_place) {
        return Err(format!("clang has overwritten its input {}, so its steps cannot be seen", job.source));
    }
    let link = link_time(&jobs, compiler, &mut replay)?;
    jobs = needed(jobs, link.is_some(), compiler);
    let llvm = jobs.iter().find(|job| job.optimises()).map(|job| Installation::of(Path::new(&job.words[0]), &about));
    let llvm = llvm.transpose()?;
    let Some(any) = llvm.as_ref().or(link.as_ref().map(|link| &link.lld)) else { return Ok(replay.into_streams()) };
    let reading = Reading { llvm_dis: any.program("llvm-dis"), data_may_differ: compiler.has_other_paths() };
    let output = |jobs: &[Job]| {
        let places = jobs.iter().filter_map(|job| Some([job.real_output(compiler)?, job.second.clone()]));
        Output { places: places.collect(), reading: reading.clone() }
    };
    clock::turn_back(&mut jobs, compiler, |jobs| {
        jobs.iter().all(|job| job.command(compiler).and_then(|mut it| finished(&mut it)).is_ok())
            && output(jobs).compare().is_ok_and(|likeness| !matches!(likeness, Likeness::Different(_)))
    });
    let ways = llvm.iter().flat_map(|it| Logging::ways(compiler, it, [Logging::CHANGES, Logging::EVERYTHING]));
    let ways: Vec<_> = ways.collect();
    for (at, job) in jobs.iter().enumerate() {
        match (&llvm, &link) {
            (Some(llvm), _) if job.optimises() => {
                replay.add(watch_compiler(job, &ways, compiler, llvm.options(options))?)
            }
            (_, Some(link)) if at + 1 == jobs.len() => replay.add(watch_linker(job, link, compiler, options)?),
            _ => replay.add(job.command(compiler)?),
        }
    }
    replay.add(output(&jobs));
    Ok(replay.into_streams())
}

/// The driver's jobs, and what it says of its version.
fn plan(compiler: &Compiler, folder: &Path) -> Result<(Vec<Job>, String), String> {
    let is_direct = compiler.arguments.first().is_some_and(|first| first == "-cc1" || first == "-cc1as");
    let (lines, about) = if is_direct {
        let words = [compiler.program.as_os_str()].into_iter().chain(compiler.arguments.iter().map(|it| &**it));
        (vec![words.map(|it| it.to_string_lossy().into()).collect()], output_of(compiler.again()?.arg("--version"))?)
    } else {
        let plan = finished(compiler.again()?.arg("-###").args(&compiler.arguments))?;
        let plan = String::from_utf8_lossy(&plan.stderr).into_owned();
        if !plan.contains("Target: ") && !plan.contains("\n \"") && !compiler.asks(QUESTIONS) {
            let program = compiler.program.display();
            return Err(format!("`{program}` does not answer `-###` on standard error, as clang does\n{plan}"));
        }
        let lines = plan.lines().filter(|line| line.starts_with(" \""));
        let split = |line| shlex::split(line).ok_or_else(|| format!("this job of clang cannot be read:{line}"));
        (lines.map(split).collect::<Result<Vec<_>, _>>()?, plan)
    };
    let job = |(at, words): (usize, _)| Job::new(words, &folder.join(at.to_string()));
    let mut jobs: Vec<_> = lines.into_iter().enumerate().map(job).collect();
    // The driver puts a job's input last, but a user need not.
    if let Some(job) = jobs.first_mut().filter(|_| is_direct) {
        job.source = compiler.sources().last().map_or("-".into(), |path| path.display().to_string());
    }
    // What one job hands to the next in a temporary file, it now hands over in ours.
    for at in 0..jobs.len() {
        let Some(gone) = jobs[at].output.clone().filter(|_| is_temporary(&jobs[at], compiler)) else { continue };
        let second = jobs[at].second.display().to_string();
        jobs[at + 1..]
            .iter_mut()
            .flat_map(|job| &mut job.words)
            .filter(|it| **it == gone)
            .for_each(|it| it.clone_from(&second));
    }
    Ok((jobs, about))
}

fn is_temporary(job: &Job, compiler: &Compiler) -> bool {
    job.output.as_ref().is_some_and(|path| path != "-" && !compiler.path(path).exists())
}

fn feeds(job: &Job, later: &Job) -> bool {
    later.has(&job.second.display().to_string())
}

/// The jobs that are watched, those that take their temporary outputs further, and those that make their inputs.
fn needed(jobs: Vec<Job>, is_last_watched: bool, compiler: &Compiler) -> Vec<Job> {
    let mut is_needed: Vec<_> = jobs.iter().map(Job::optimises).collect();
    is_needed.last_mut().into_iter().for_each(|last| *last |= is_last_watched);
    for at in 0..jobs.len() {
        // A job without `-o` edits a file in place, or has an output that we do not know.
        is_needed[at] |= jobs[at].output.is_some() && (0..at).any(|it| is_needed[it] && feeds(&jobs[it], &jobs[at]));
    }
    for at in (0..jobs.len()).rev() {
        is_needed[at] |= is_temporary(&jobs[at], compiler)
            && (at + 1..jobs.len()).any(|later| is_needed[later] && feeds(&jobs[at], &jobs[later]));
    }
    jobs.into_iter().zip(is_needed).filter_map(|(job, is_needed)| is_needed.then_some(job)).collect()
}

fn stages(job: &Job) -> impl Iterator<Item = Stage> {
    let level = job.words.iter().rfind(|word| word.starts_with("-O"));
    let stages = [
        (Stage::FrontEnd, job.compiles() && !job.reads_ir()),
        (Stage::CodeGeneration, job.generates_code()),
        (Stage::Unoptimised, job.compiles() && level.is_none_or(|level| level == "-O0")),
    ];
    stages.into_iter().filter_map(|(stage, is_there)| is_there.then_some(stage))
}

/// Whether the last job is a link whose passes can be watched. Any other passes at link time are named as a stage.
fn link_time(jobs: &[Job], compiler: &Compiler, replay: &mut Replay) -> Result<Option<LinkTime>, String> {
    let Some(last) = jobs.last() else { return Ok(None) };
    let deferring: Vec<_> = jobs.iter().filter(|job| job.compiles() && job.has_start("-flto")).collect();
    let fresh: Vec<_> = deferring.iter().map(|job| job.second.display().to_string()).collect();
    let bitcode = linker::bitcode_of(last, &fresh, compiler);
    let only_plans = last.words.iter().any(|word| word.contains("thinlto-index-only"));
    if bitcode == Presence::Absent || only_plans {
        if only_plans || !deferring.is_empty() {
            replay.leave(Stage::LaterLink);
        }
        return Ok(None);
    }
    replay.leave(Stage::CodeGeneration);
    let linker = Path::new(&last.words[0]);
    let Some(about) = linker::about_lld(last, compiler) else {
        replay.leave(Stage::OtherLinker(linker.file_name().unwrap_or_default().to_string_lossy().into()));
        return Ok(None);
    };
    Ok(Some(LinkTime { lld: Installation::of(linker, &about)?, bitcode }))
}

fn watch_compiler(job: &Job, ways: &[Logging], compiler: &Compiler, options: Options) -> Result<Watch, String> {
    let command = |logging: &Logging| {
        let mut command = job.command(compiler)?;
        match logging {
            Logging::Plugin(plugin) => command.arg(joined("-fpass-plugin=", plugin)),
            Logging::Options(options) => command.args(options.iter().flat_map(|option| ["-mllvm", option])),
        };
        Ok(command)
    };
    let attempts = ways.iter().map(command).collect::<Result<_, String>>()?;
    Ok(Watch::new(compiler.shown(&job.source), LogOrigin::Compiler, options, attempts))
}

fn watch_linker(job: &Job, link: &LinkTime, compiler: &Compiler, options: &Options) -> Result<Watch, String> {
    let command = |logging: Logging| {
        let mut command = job.command(compiler)?;
        // With one job the modules take turns, so their dumps do not mingle.
        command.arg("--thinlto-jobs=1");
        match logging {
            Logging::Plugin(plugin) => command.arg(joined("--load-pass-plugin=", &plugin)),
            Logging::Options(options) => command.args(options.iter().flat_map(|option| ["-mllvm", option])),
        };
        Ok(command)
    };
    let attempts = Logging::ways(compiler, &link.lld, [Logging::CHANGES]).into_iter().map(command);
    let name = job.output.clone().unwrap_or_default();
    let mut watch =
        Watch::new(name, LogOrigin::Linker, link.lld.options(options), attempts.collect::<Result<_, String>>()?);
    watch.may_run_no_pass = link.bitcode == Presence::Possible;
    Ok(watch)
}
