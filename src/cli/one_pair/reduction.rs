//! `refines reduce`.

use super::{Judge, Reader, Selection, deliver, graphs};
use crate::check::Settings;
use crate::cli::Status;
use crate::cli::arguments::duration;
use crate::graph::Graph;
use crate::read::llvm_text::{self, Joined};
use crate::read::{Content, Pair};
use crate::reduce::{self, Cutter, Texts};
use crate::report::{Finding, Verdict};
use crate::witness::{Action, Detail, Suggestion};
use clap::Args;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Args)]
pub struct Reduce {
    #[command(flatten)]
    selection: Selection,
    /// Write the result to this file; twice, for two files that are not LLVM IR
    #[arg(long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// The time for each check
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = |text: &str| duration(text, 1.0))]
    timeout: Duration,
    /// Assume that no argument is undef
    #[arg(long)]
    disable_undef_input: bool,
    /// Assume that no argument is poison
    #[arg(long)]
    disable_poison_input: bool,
}

/// How far a cut in a loop is shown to make no new fault.
const TRIPS: u32 = 3;

/// Holds a reduction to the pair and the fault that it started from.
struct Reduction<'a> {
    reader: Reader<'a>,
    judge: Judge,
    /// The block and the step.
    place: (Option<String>, Option<String>),
    fault: Fault,
}

/// What tells one fault from another.
#[derive(Default)]
struct Fault {
    kind: Option<String>,
    /// The fix; or if there is none, the words of the cause.
    mark: Option<String>,
}

fn fault(finding: Finding) -> Fault {
    let mark = finding.counterexample.and_then(|found| match found.suggestion {
        Some(Suggestion { action: Action::Drop, subject, .. }) => Some(subject),
        Some(Suggestion { action: Action::Freeze, .. }) => Some("freeze".into()),
        None => found.blame.map(|blame| {
            let words = blame.cause.split([' ', ',', ';']).filter(|word| !word.contains(|c: char| c.is_ascii_digit()));
            words.collect()
        }),
    });
    Fault { kind: finding.kind, mark }
}

fn function(graphs: &[Graph; 2]) -> Content {
    Content::Function([graphs.clone()].into())
}

impl reduce::Judge for Reduction<'_> {
    fn read(&self, texts: &Texts) -> Option<[Graph; 2]> {
        let pair = self
            .reader
            .pairs(texts)
            .ok()?
            .into_iter()
            .find(|it| (&it.block, &it.step) == (&self.place.0, &self.place.1))?;
        graphs(&pair).ok().cloned()
    }

    fn fails(&self, graphs: &[Graph; 2]) -> Result<bool, String> {
        let found = self.judge.refute(&function(graphs), Detail::Explained)?.map(fault);
        Ok(found
            .is_some_and(|it| it.kind == self.fault.kind && (self.fault.mark.is_none() || it.mark == self.fault.mark)))
    }

    fn holds(&self, graphs: &[Graph; 2]) -> Result<bool, String> {
        let settings = Settings { unroll: Some([TRIPS; 2]), ..self.judge.settings.clone() };
        let found = self.judge.check(&function(graphs), &settings, Detail::Bare)?;
        Ok(found.is_some_and(|finding| matches!(finding.verdict, Verdict::Proved | Verdict::Bounded)))
    }
}

pub fn reduce(arguments: &Reduce) -> Result<Status, String> {
    let mut reader = Reader::new(&arguments.selection)?;
    let judge = Judge::new(arguments.timeout, !arguments.disable_poison_input, !arguments.disable_undef_input)?;
    let refuted = |pair: Pair| judge.refute(&pair.content, Detail::Bare).map(|found| found.map(|_| pair)).transpose();
    let pair = reader
        .pairs(&reader.texts)?
        .into_iter()
        .find_map(refuted)
        .ok_or("there is nothing to reduce: no pair is refuted")??;
    let (texts, cutter, name, place) = match Joined::of(graphs(&pair)?) {
        Some(joined) => (vec![llvm_text::tidy(&joined.text())], Cutter::Llvm, "src".into(), (None, None)),
        None => (reader.texts.clone(), Cutter::Lines, pair.function, (pair.block, pair.step)),
    };
    match (texts.len(), arguments.output.len()) {
        (1, 0 | 1) | (2, 2) => {}
        (1, _) => return Err("the result is one file, so give --output at most once".into()),
        _ => return Err("the result is two files, so give --output twice".into()),
    }
    (reader.options.functions, reader.wanted) = (vec![name], [None, None]);
    let mut reduction = Reduction { reader, judge, place, fault: Fault::default() };
    let start = reduce::Judge::read(&reduction, &texts)
        .map(|graphs| reduction.judge.refute(&function(&graphs), Detail::Explained));
    let lost = match cutter {
        Cutter::Llvm => {
            "the pair is not refuted once both functions are in one module, with the declarations of before"
        }
        Cutter::Lines => "the rule is not refuted at its first size; narrow its `for` to a size at which it is",
    };
    reduction.fault = fault(start.transpose()?.flatten().ok_or(lost)?);
    let reduced = reduce::reduce(texts, cutter, &reduction)?;
    reduced.iter().enumerate().try_fold(Status::AllProved, |_, (file, text)| deliver(text, arguments.output.get(file)))
}
