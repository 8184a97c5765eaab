//! The commands that work on a single pair: `reduce`, `eval` and `graph`.

mod reduction;

pub use reduction::{Reduce, reduce};

use super::{Status, print};
use crate::budget::Deadline;
use crate::check::{self, Reporting, Settings};
use crate::graph::Graph;
use crate::read::{self, BadInput, Content, Pair, Program, Release, Triple};
use crate::reduce::Texts;
use crate::report::{self, Finding, Verdict, picture};
use crate::run::workers::{self, Channel, Limits, Stop};
use crate::solver::Engine;
use crate::source::{Source, Span};
use crate::witness::{self, Detail};
use clap::{Args, ValueEnum};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

const MEMORY_LIMIT: u64 = 2000 << 20;
const MAX_PAIRS_TO_NAME: usize = 8;

#[derive(Args)]
#[group(skip)]
struct Selection {
    /// A file with both sides, or with `before` alone; `-` is standard input
    file: PathBuf,
    /// A file with `after`
    after: Option<PathBuf>,
    /// The function or rule, if there are several
    #[arg(long, visible_alias = "func", value_name = "NAME")]
    function: Option<String>,
    /// The pass or the stage, if there are several
    #[arg(long, value_name = "NAME")]
    step: Option<String>,
    /// The block of a SelectionDAG, if there are several
    #[arg(long, value_name = "NAME")]
    block: Option<String>,
    /// The release whose semantics apply, from 14 to 22 [default: the newest]
    #[arg(long, value_name = "N")]
    llvm_version: Option<Release>,
    /// The target of a SelectionDAG [default: what its nodes and registers show]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<Triple>,
    /// The `vscale` of scalable vectors
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024))]
    vscale: Option<u32>,
    /// For GCC's dumps: the object file from `gcc -g -c`
    #[arg(long, value_name = "FILE")]
    object: Option<PathBuf>,
    /// For GCC's dumps: options that they were made with
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    gcc_flags: Option<String>,
}

#[derive(Args)]
pub struct Eval {
    #[command(flatten)]
    selection: Selection,
    /// One for each input, such as x=-1, v=1,2,poison,4 or p=buffer+8
    #[arg(long, value_name = "NAME=VALUE")]
    input: Vec<String>,
    /// Bytes that memory starts with, such as buffer+8=1,0xff; the rest are zero
    #[arg(long, value_name = "ADDRESS=BYTES")]
    memory: Vec<String>,
    /// Show only this side
    #[arg(long, value_enum)]
    side: Option<Side>,
    #[arg(long, value_enum, default_value = "text")]
    format: EvalFormat,
}

#[derive(Args)]
pub struct Draw {
    #[command(flatten)]
    selection: Selection,
    /// Draw only this side
    #[arg(long, value_enum)]
    side: Option<Side>,
    /// [default: dot, or svg if the output's name ends so]
    #[arg(long, value_enum)]
    format: Option<DrawFormat>,
    /// Write the picture to this file
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Check the pair, and if it is refuted, put the counterexample's values on the nodes
    #[arg(long)]
    counterexample: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Side {
    Before,
    After,
}

#[derive(Clone, Copy, ValueEnum)]
enum EvalFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum DrawFormat {
    Dot,
    Svg,
}

/// The files of a selection, and how to read them.
struct Reader<'a> {
    /// The step and the block, if the options name them.
    wanted: [Option<&'a String>; 2],
    options: read::Options,
    names: Vec<String>,
    texts: Texts,
}

fn unreadable(path: &Path, why: impl std::fmt::Display) -> String {
    format!("{} could not be read: {why}", path.display())
}

fn title(pair: &Pair) -> String {
    let parts = [("function", Some(&pair.function)), ("block", pair.block.as_ref()), ("step", pair.step.as_ref())];
    parts.iter().filter_map(|(option, value)| Some(format!("--{option} {:?}", (*value)?))).collect::<Vec<_>>().join(" ")
}

fn graphs(pair: &Pair) -> Result<&[Graph; 2], String> {
    match &pair.content {
        Content::Unsupported(what) => Err(format!("this is not supported: {what}")),
        content => content.graphs().first_chunk().ok_or_else(|| "that step changes nothing".into()),
    }
}

impl<'a> Reader<'a> {
    fn new(selection: &'a Selection) -> Result<Self, String> {
        let Selection { llvm_version, vscale, target, .. } = *selection;
        let functions = selection.function.iter().map(|name| name.trim_start_matches('@').into()).collect();
        let mut options =
            read::Options { functions, llvm_release: llvm_version, vscale, target, ..read::Options::default() };
        if let Some(path) = &selection.object {
            let object = std::fs::read(path).map_err(|error| unreadable(path, error))?;
            options.gcc = Program::from_object(&object).map_err(|why| unreadable(path, why))?;
        }
        options.gcc.apply_flags(selection.gcc_flags.as_deref().unwrap_or_default());
        let paths = || [&selection.file].into_iter().chain(&selection.after);
        let load = |path: &PathBuf| {
            let text =
                if path == Path::new("-") { io::read_to_string(io::stdin()) } else { std::fs::read_to_string(path) };
            let text = text.map_err(|error| unreadable(path, error))?;
            if text.len() < Span::MAX_TEXT_LENGTH { Ok(text) } else { Err(unreadable(path, "it is larger than 4 GB")) }
        };
        let names = paths().map(|path| path.display().to_string()).collect();
        Ok(Self {
            wanted: [selection.step.as_ref(), selection.block.as_ref()],
            options,
            names,
            texts: paths().map(load).collect::<Result<_, _>>()?,
        })
    }

    /// Those in `texts` that the options select.
    fn pairs(&self, texts: &[String]) -> Result<Vec<Pair>, String> {
        let sources: Vec<_> =
            self.names.iter().cycle().zip(texts).map(|(name, text)| Arc::new(Source::new(name, text))).collect();
        let found = match &sources[..] {
            [before, after] => read::between([before, after], &self.options),
            _ => read::within(&sources[0], &self.options),
        };
        let found = found.map_err(|BadInput(message)| message.trim_start_matches("error: ").trim_end().to_string())?;
        let is_selected = |pair: &Pair| {
            self.wanted
                .into_iter()
                .zip([&pair.step, &pair.block])
                .all(|(wanted, own)| wanted.is_none() || wanted == own.as_ref())
        };
        let is_function = |pair: &Pair| !matches!(pair.content, Content::Module(_));
        Ok(found.pairs.into_iter().filter(is_function).filter(is_selected).collect())
    }

    /// The only pair, and whether it is really one function with itself.
    fn only(&self) -> Result<(Pair, bool), String> {
        let mut pairs = self.pairs(&self.texts)?;
        let is_alone = pairs.is_empty() && self.texts.len() == 1;
        if is_alone {
            pairs = self.pairs(&[self.texts[0].clone(), self.texts[0].clone()]).unwrap_or_default();
        }
        match pairs.len() {
            0 => Err("there is no such function, rule or step".into()),
            1 => Ok((pairs.remove(0), is_alone)),
            count => {
                let names: Vec<_> = pairs.iter().take(MAX_PAIRS_TO_NAME).map(title).collect();
                Err(format!("there are {count} pairs; choose one, as with\n  {}", names.join("\n  ")))
            }
        }
    }
}

/// Checks single pairs, each in a process of its own.
struct Judge {
    settings: Settings,
    time: Duration,
    stop: Stop,
}

impl Judge {
    fn new(time: Duration, poison_inputs: bool, undef_inputs: bool) -> Result<Self, String> {
        let settings = Settings {
            engine: Engine::Linked,
            poison_inputs,
            undef_inputs,
            unroll: None,
            without: Default::default(),
            effort: crate::check::Effort::Timed,
        };
        Ok(Self { settings, time, stop: Stop::on_signals().map_err(|error| error.to_string())? })
    }

    /// The finding, if it is a refutation.
    fn refute(&self, content: &Content, detail: Detail) -> Result<Option<Finding>, String> {
        Ok(self.check(content, &self.settings, detail)?.filter(|finding| finding.verdict == Verdict::Refuted))
    }

    /// None if the worker reached a limit.
    fn check(&self, content: &Content, settings: &Settings, detail: Detail) -> Result<Option<Finding>, String> {
        let work = |channel: &Channel| {
            let reporting =
                Reporting { on_draft: &|draft| channel.send_draft(&Finding::from(draft)), ..Reporting::only(detail) };
            Finding::from(check::check(
                content,
                settings,
                Some(super::answering::monitor(channel, None)),
                Deadline::after(self.time),
                reporting,
            ))
        };
        let limits = Limits { workers: 1, time: self.time, memory: MEMORY_LIMIT };
        let finished = workers::run_one(limits, &self.stop, work);
        self.stop.signal().map_or(Ok(()), |signal| signal.raise()).map_err(|error| error.to_string())?;
        finished.failure.map_or(Ok(finished.result.ok()), Err)
    }
}

fn deliver(text: &str, output: Option<&PathBuf>) -> Result<Status, String> {
    let Some(path) = output else { return print(|out| out.write_all(text.as_bytes())) };
    std::fs::write(path, text)
        .map(|()| Status::AllProved)
        .map_err(|error| format!("{} could not be written: {error}", path.display()))
}

pub fn evaluate(arguments: &Eval) -> Result<Status, String> {
    const STACK: usize = 256 << 20;
    let (pair, is_alone) = Reader::new(&arguments.selection)?.only()?;
    let graphs = graphs(&pair)?;
    let mut evaluation = stacker::grow(STACK, || witness::evaluate(graphs, &arguments.input, &arguments.memory))?;
    match arguments.side.or(is_alone.then_some(Side::Before)) {
        Some(Side::Before) => evaluation.after = None,
        Some(Side::After) => evaluation.before = None,
        None => {}
    }
    print(|out| match arguments.format {
        EvalFormat::Text => report::write_evaluation(&evaluation, out),
        EvalFormat::Json => writeln!(out, "{}", serde_json::to_string_pretty(&evaluation)?),
    })
}

pub fn draw(arguments: &Draw) -> Result<Status, String> {
    const TIME: Duration = Duration::from_secs(10);
    let (pair, is_alone) = Reader::new(&arguments.selection)?.only()?;
    let mut listings = witness::statements(graphs(&pair)?);
    if arguments.counterexample {
        let found = Judge::new(TIME, true, true)?
            .refute(&pair.content, Detail::Explained)?
            .and_then(|finding| finding.counterexample);
        let found = found.filter(|it| !it.after.graph.is_empty()).ok_or("there is no counterexample to draw")?;
        listings = [found.before.graph, found.after.graph];
    }
    let only = arguments.side.or(is_alone.then_some(Side::Before));
    let sides = [(Side::Before, "before"), (Side::After, "after")].into_iter().zip(&listings);
    let sides = sides.filter(|((side, _), _)| only.is_none_or(|only| only == *side));
    let sides: Vec<_> = sides
        .map(|((_, name), listing)| (if is_alone { pair.function.as_str() } else { name }, &listing[..]))
        .collect();
    let is_svg = arguments.output.as_ref().is_some_and(|path| path.extension().is_some_and(|ending| ending == "svg"));
    let text = match arguments.format.unwrap_or(if is_svg { DrawFormat::Svg } else { DrawFormat::Dot }) {
        DrawFormat::Dot => picture::dot(&sides),
        DrawFormat::Svg => picture::document(&sides),
    };
    deliver(&text, arguments.output.as_ref())
}
