//! The arguments, with alive-tv's spellings beside our own.

use super::{delivery, one_pair};
use crate::check::{Effort, Settings};
use crate::decide::Shortcut;
use crate::read::{self, Release, Triple};
use crate::report::{Filter, Shard, StepPattern};
use crate::run::workers::Limits;
use crate::solver::Engine;
use clap::{Args, CommandFactory, Parser, Subcommand};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

const MAX_UNROLL: i64 = 1 << 20;
const USUAL_TIMEOUT: Duration = Duration::from_secs(10);
pub const EXIT_STATUS: &str =
    "Exit status: 0 all proved, 1 something refuted, 2 bad usage or an error, 3 not all proved.";

/// Proves that a compiler's rewrite is right, or shows an input on which it is wrong
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Add the operations that this file defines; may be repeated
    #[arg(long, value_name = "FILE", global = true)]
    encodings: Vec<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check that `after` refines `before`
    #[command(after_help = EXIT_STATUS)]
    Check(Check),
    /// Run a compiler as given, and check every step that it takes
    #[command(after_help = EXIT_STATUS)]
    Run(Run),
    /// Put JSON reports together, and write them in any format
    #[command(after_help = EXIT_STATUS)]
    Report(Merge),
    /// Cut a refuted pair down to a minimal one that is still refuted
    Reduce(one_pair::Reduce),
    /// Run the sides of a pair on given values
    Eval(one_pair::Eval),
    /// Draw a pair, as DOT or SVG
    Graph(one_pair::Draw),
    /// Print the pairs of any input as `.graph` rules or as JSON
    Convert(super::convert::Convert),
    /// List the operations that are encoded, or show the definition of one
    Ops(super::encodings::Ops),
    /// Print the script that completes this program's arguments in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

#[derive(Args)]
#[command(args_override_self = true)]
pub struct Merge {
    /// JSON reports, or folders to search for them
    #[arg(required = true)]
    pub reports: Vec<PathBuf>,
    /// Report only the steps in whose names this regular expression is found, in any case; may be repeated
    #[arg(long, value_name = "PATTERN")]
    pub step: Vec<StepPattern>,
    #[command(flatten)]
    pub delivery: delivery::Arguments,
}

#[derive(Args)]
#[command(args_override_self = true)]
pub struct Check {
    /// A file or folder with both sides, or with `before` alone; `-` is standard input
    pub input: PathBuf,
    /// A file or folder with `after`
    pub after: Option<PathBuf>,
    /// For GCC's dumps: the object file from `gcc -g -c`, which has the types, variables and options
    #[arg(long, value_name = "FILE")]
    pub object: Option<PathBuf>,
    /// For GCC's dumps: options that they were made with, such as "-fwrapv -funsigned-char"
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    pub gcc_flags: Option<String>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
#[command(args_override_self = true)]
pub struct Run {
    /// The compiler and its arguments
    #[arg(last = true, required = true)]
    pub command: Vec<OsString>,
    /// In a build: act as the compiler alone would, and add a report to this folder for `refines report`
    #[arg(long, value_name = "DIR", conflicts_with_all = ["format", "output", "allow", "baseline", "write_baseline", "require_proof", "verbose"])]
    pub results: Option<PathBuf>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    pub delivery: delivery::Arguments,
    /// Check only this function or rule, by its symbol or its demangled name; may be repeated
    #[arg(long, visible_alias = "func", value_name = "NAME")]
    pub function: Vec<String>,
    /// Check only the steps in whose names this regular expression is found, in any case; may be repeated
    #[arg(long, value_name = "PATTERN")]
    pub step: Vec<StepPattern>,
    /// The CPU time for one pair, all its queries together [default: 10; under `run`, the steps share a budget]
    #[arg(long, value_name = "SECONDS", value_parser = |text: &str| duration(text, 1.0))]
    timeout: Option<Duration>,
    /// The memory for one worker
    #[arg(long, value_name = "MEGABYTES", default_value = "2000", value_parser = clap::value_parser!(u32).range(32..))]
    memory_limit: u32,
    /// How many pairs to check at once [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Keep verdicts in this folder, and use those that are there
    #[arg(long, value_name = "DIR")]
    pub cache: Option<PathBuf>,
    /// Write each pair that is not proved into this folder, in a form that `check` reads
    #[arg(long, value_name = "DIR")]
    pub save_failures: Option<PathBuf>,
    /// Check only the Kth of N parts, counted from 1
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// Use z3, cvc5, yices, bitwuzla or a command that reads SMT-LIB, instead of the linked solvers
    #[arg(long, value_parser = Engine::named)]
    solver: Option<Engine>,
    /// Have this second solver confirm every query that a proof rests on
    #[arg(long, value_name = "SOLVER", value_parser = Engine::named)]
    cross_check: Option<Engine>,
    /// For each refutation, write a program in this folder that shows the difference when it is run
    #[arg(long, value_name = "DIR")]
    pub reproducer: Option<PathBuf>,
    /// Save each query in this folder as SMT-LIB
    #[arg(long, value_name = "DIR")]
    pub emit_smt: Option<PathBuf>,
    /// Write each proof into this folder: its cuts, the relations at them, and the steps between them
    #[arg(long, value_name = "DIR")]
    pub emit_proof: Option<PathBuf>,
    /// Show on standard error what is tried: `debug` for attempts and plans, `trace` for each region too
    #[arg(long, value_name = "LEVEL")]
    pub log: Option<tracing::Level>,
    /// Show on standard error where the time went
    #[arg(long)]
    pub stats: bool,
    /// The program that turns bitcode into text [default: the newest on the PATH]
    #[arg(long, value_name = "PROGRAM")]
    pub llvm_dis: Option<PathBuf>,
    /// Follow each loop for this many trips, instead of deepening by itself
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_UNROLL))]
    unroll: Option<u32>,
    /// The same for `before` alone
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_UNROLL))]
    src_unroll: Option<u32>,
    /// The same for `after` alone
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_UNROLL))]
    tgt_unroll: Option<u32>,
    /// The release whose semantics apply, from 14 to 22 [default: the newest]
    #[arg(long, value_name = "N")]
    llvm_version: Option<Release>,
    /// The target of a SelectionDAG, such as x86_64 or a triple [default: what its nodes and registers show]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<Triple>,
    /// Check scalable vectors at this `vscale` alone
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024))]
    vscale: Option<u32>,
    /// Assume that no argument is undef
    #[arg(long)]
    disable_undef_input: bool,
    /// Assume that no argument is poison
    #[arg(long)]
    disable_poison_input: bool,
    /// Also check that `before` refines `after`
    #[arg(long)]
    bidirectional: bool,
    /// What the names of the `before` functions start with [default: src]
    #[arg(long, value_name = "NAME")]
    src_fn: Option<String>,
    /// What the names of the `after` functions start with [default: tgt]
    #[arg(long, value_name = "NAME")]
    tgt_fn: Option<String>,
    /// The same as --timeout, in milliseconds
    #[arg(long, value_name = "MILLISECONDS", value_parser = |text: &str| duration(text, 0.001))]
    smt_to: Option<Duration>,
    /// For testing the prover: leave these steps out
    #[arg(long, value_name = "STEP,...", value_delimiter = ',', value_parser = shortcut, hide = true)]
    without: Vec<Shortcut>,
}

fn shortcut(name: &str) -> Result<Shortcut, &'static str> {
    enumset::EnumSet::<Shortcut>::all().iter().find(|it| it.to_string() == name).ok_or("there is no such step")
}

pub fn duration(text: &str, unit: f64) -> Result<Duration, &'static str> {
    const YEAR: f64 = 365.0 * 24.0 * 3600.0;
    let seconds = text.parse::<f64>().ok().filter(|amount| *amount > 0.0).ok_or("expected a number above 0")? * unit;
    Ok(Duration::from_secs_f64(seconds.min(YEAR)))
}

pub fn description() -> clap::Command {
    Arguments::command()
}

/// The command, and the files of `--encodings`.
pub fn parse() -> (Command, Vec<PathBuf>) {
    let ours = std::env::args_os().take_while(|argument| argument != "--").map(with_two_dashes);
    let parsed = Arguments::parse_from(ours.chain(std::env::args_os().skip_while(|argument| argument != "--")));
    (parsed.command, parsed.encodings)
}

/// LLVM's tools take long options with one dash, and so do people's alive-tv commands.
fn with_two_dashes(argument: OsString) -> OsString {
    let name = argument.to_str().and_then(|text| text.strip_prefix('-')?.split('=').next());
    let is_ours = |name: &str| {
        let mut options = Arguments::command();
        options.build();
        let options = options.get_subcommands_mut().flat_map(|command| command.get_arguments());
        options.flat_map(|option| option.get_long_and_visible_aliases()).flatten().any(|long| long == name)
    };
    match name {
        Some(name) if name.len() > 1 && !name.starts_with('-') && is_ours(name) => {
            ["-".into(), argument].into_iter().collect()
        }
        _ => argument,
    }
}

impl Options {
    /// `workers` is the default for `--jobs`, if that is not the number of cores.
    pub fn limits(&self, workers: Option<usize>) -> Limits {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let asked = self.jobs.map(NonZeroUsize::get).or(workers).unwrap_or(cores);
        // Workers that share a core evict each other's caches, so that each needs more CPU time and none is done sooner.
        // An outside solver may do its work on another machine.
        let waits_for_others = self.solver.is_some() || self.cross_check.is_some();
        Limits {
            workers: if waits_for_others { asked } else { asked.min(cores) },
            time: self.smt_to.or(self.timeout).unwrap_or(USUAL_TIMEOUT),
            memory: u64::from(self.memory_limit) << 20,
        }
    }

    /// What each step of a compiler gets at first. An outside solver's work cannot be counted, so it is timed.
    pub fn effort_of_run(&self) -> Effort {
        let is_timed = self.smt_to.or(self.timeout).is_some() || self.solver.is_some() || self.cross_check.is_some();
        if is_timed { Effort::Timed } else { Effort::Cheap }
    }

    fn engine(&self) -> Engine {
        let first = self.solver.clone().unwrap_or(if self.without.contains(&Shortcut::Gates) {
            Engine::Z3
        } else {
            Engine::Linked
        });
        match self.cross_check.clone() {
            Some(second) => Engine::CrossChecked([first, second].into()),
            None => first,
        }
    }

    pub fn settings(&self) -> Settings {
        Settings {
            effort: Effort::Timed,
            engine: self.engine(),
            poison_inputs: !self.disable_poison_input,
            undef_inputs: !self.disable_undef_input,
            unroll: self
                .unroll
                .or(self.src_unroll)
                .or(self.tgt_unroll)
                .map(|any| [self.src_unroll.unwrap_or(any), self.tgt_unroll.unwrap_or(any)]),
            without: self.without.iter().copied().collect(),
        }
    }

    pub fn read_options(&self) -> read::Options {
        let prefix = |given: &Option<String>, default: &str| given.clone().unwrap_or_else(|| default.into());
        read::Options {
            prefixes: (self.src_fn.is_some() || self.tgt_fn.is_some())
                .then(|| [prefix(&self.src_fn, "src"), prefix(&self.tgt_fn, "tgt")]),
            functions: self.function.iter().map(|name| name.trim_start_matches('@').into()).collect(),
            both_ways: self.bidirectional,
            llvm_release: self.llvm_version,
            vscale: self.vscale,
            target: self.target,
            gcc: read::Program::default(),
        }
    }

    /// A name given with `--function` that selects nothing, which would otherwise pass in silence.
    pub fn unmatched_function(&self, functions: &BTreeSet<String>) -> Option<String> {
        let filter = Filter::of_functions(&self.function, functions);
        filter.asked.difference(&filter.matched).next().cloned()
    }
}
