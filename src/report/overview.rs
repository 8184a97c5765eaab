//! The few lines that sum a report up: what was proved, what was left out, on which assumptions and at what cost.

use super::escape::{clipped, printable};
use super::wording::{counted, listed};
use super::{Cost, Entry, Report, Summary, Verdict, tally};
use crate::demangle;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

const MAX_STEPS: usize = 5;
const MAX_REASONS: usize = 4;
const MAX_ASSUMPTIONS: usize = 12;
const MAX_STAGES: usize = 24;
const MAX_NAMES: usize = 4;
const USUAL_LINE_LENGTH: usize = 100;
const MAX_LINE_LENGTH: usize = 2000;

/// Its lines are printable.
pub struct Row {
    pub label: &'static str,
    pub lines: Vec<String>,
}

impl Row {
    pub fn in_one_line(&self) -> String {
        self.lines.join("; ")
    }
}

/// None if there is nothing to say.
fn row(label: &'static str, lines: impl IntoIterator<Item = String>) -> Option<Row> {
    let lines = lines.into_iter().filter(|line| !line.is_empty());
    let lines: Vec<_> = lines.map(|line| clipped(&printable(&line), MAX_LINE_LENGTH)).collect();
    (!lines.is_empty()).then_some(Row { label, lines })
}

/// All rows, for a report that has tables by step and by reason, or needs none.
pub fn whole(report: &Report) -> Vec<Row> {
    [shares(report), omissions(report), assumptions(report), cost(report)].into_iter().flatten().collect()
}

pub fn shares(report: &Report) -> Vec<Row> {
    [row("results", verdicts(report)), row("functions", functions(report))].into_iter().flatten().collect()
}

/// The steps and the reasons that most often stand in the way of a proof.
pub fn obstacles(report: &Report) -> Vec<Row> {
    let steps = tally::by_step(report).into_iter();
    let steps = steps.map(|(step, it)| format!("{step} {} of {}", it.not_proved(), it.total()));
    let reasons = tally::by_reason(report);
    let (shown, rest) = reasons.split_at(reasons.len().min(MAX_REASONS));
    let others = rest.iter().map(|(_, count)| count).sum::<usize>();
    let others = (others > 0).then(|| format!("{others} for {}", counted(rest.len(), "other reason")));
    let reasons = shown.iter().map(|(reason, count)| format!("{count}: {reason}")).chain(others);
    [row("not proved", [listed(steps, MAX_STEPS)]), row("undecided", reasons)].into_iter().flatten().collect()
}

/// What has no result, other than by an error. Every format shows these.
pub fn omissions(report: &Report) -> Vec<Row> {
    let filters = [("--function", &report.function_filter), ("--step", &report.step_filter)];
    let filters = filters.iter().flat_map(|(option, it)| it.asked.iter().map(move |value| format!("{option} {value}")));
    let limits: Vec<_> = filters.chain(report.shard.map(|shard| format!("--shard {shard}"))).collect();
    [row("limited to", [limits.join(", ")]), row("not checked", stages(report))].into_iter().flatten().collect()
}

/// Several to a line. Some name a file, so a build can have many; the short ones, which name none, come first.
fn stages(report: &Report) -> Vec<String> {
    let mut stages: Vec<_> = report.unchecked.iter().map(|stage| demangle::within(stage)).collect();
    stages.sort_by_key(|stage| stage.len());
    let mut lines = Vec::<String>::new();
    for stage in stages.iter().take(MAX_STAGES) {
        match lines.last_mut().filter(|line| line.len() + stage.len() < USUAL_LINE_LENGTH) {
            Some(line) => line.extend(["; ", stage]),
            None => lines.push(stage.to_string()),
        }
    }
    let rest = stages.len().checked_sub(MAX_STAGES).filter(|&rest| rest > 0);
    lines.extend(rest.map(|rest| format!("and {rest} more, which the JSON report has")));
    lines
}

/// Each once, the most common first. Those that differ only in a quoted name share a line.
pub fn assumptions(report: &Report) -> Vec<Row> {
    let mut kinds = IndexMap::<_, (usize, IndexSet<_>)>::new();
    for assumption in report.results.iter().flat_map(|entry| &entry.finding.assumptions) {
        let quoted = assumption.split_once('`').and_then(|(start, rest)| Some((start, rest.split_once('`')?)));
        let (start, (name, end)) = quoted.unwrap_or((assumption, ("", "")));
        let (count, variants) = kinds.entry((start, end)).or_default();
        *count += 1;
        variants.insert((assumption, name));
    }
    kinds.sort_by_key(|_, (count, _)| Reverse(*count));
    let lines = kinds.values().take(MAX_ASSUMPTIONS).map(|(_, variants)| {
        let others = listed(variants.iter().skip(1).map(|(_, name)| format!("`{name}`")), MAX_NAMES);
        let others = if others.is_empty() { others } else { format!(" (likewise {others})") };
        demangle::within(&format!("{}{others}", variants[0].0)).into_owned()
    });
    let rest = kinds.len().checked_sub(MAX_ASSUMPTIONS).filter(|&rest| rest > 0);
    Vec::from_iter(row("assuming", lines.chain(rest.map(|rest| format!("and {rest} more, which --verbose lists")))))
}

pub fn cost(report: &Report) -> Vec<Row> {
    let line = report.cost.map(|Cost { compile_seconds: compile, check_seconds: check }| {
        let ratio = if compile > 0.0 {
            format!(", {:.1} times the compile's {compile:.2} s", check / compile)
        } else {
            "".into()
        };
        format!("{check:.2} s of CPU time{ratio}")
    });
    [row("budget", budget(report)), row("cost", line)].into_iter().flatten().collect()
}

/// What more effort could decide.
fn budget(report: &Report) -> Option<String> {
    let stopped = report.results.iter().filter(|entry| entry.finding.stopped_at_budget).count();
    let advice = "--timeout SECONDS gives each step that much instead";
    (stopped > 0).then(|| format!("{} stopped at the shared budget; {advice}", counted(stopped, "step")))
}

/// How to see the texts of a compiler's steps, if results cite their lines.
pub fn texts(report: &Report) -> Vec<Row> {
    let cites_unsaved = |entry: &Entry| {
        let cites = entry.finding.counterexample.is_some() || entry.finding.reason.as_deref().is_some_and(cites_lines);
        cites && entry.is_step_of_compiler() && entry.saved.is_empty()
    };
    let hint = "line numbers are those of each step's own text, which --save-failures DIR keeps";
    Vec::from_iter(row("note", report.ungrouped().any(cites_unsaved).then(|| hint.into())))
}

fn cites_lines(reason: &str) -> bool {
    super::citation::without_places(reason) != reason
}

/// Pairs with identical sides would flatter the shares, so they are counted apart.
fn verdicts(report: &Report) -> Option<String> {
    let changed = Summary::of(report.results.iter().filter(|entry| !entry.is_identical()));
    let (total, identical) = (changed.total(), report.results.len() - changed.total());
    let shares = changed.counts().into_iter().filter(|&(_, count)| count > 0);
    let shares: Vec<_> = shares.map(|(verdict, count)| format!("{} {}", share(count, total), verdict.name())).collect();
    match (total, identical) {
        (0, 0) => None,
        (0, _) => Some(format!("{identical} with identical sides")),
        (_, 0) => Some(format!("{total}: {}", shares.join(", "))),
        _ => Some(format!("{total}: {}; and {identical} with identical sides", shares.join(", "))),
    }
}

/// Only all is 100%, and only nothing is 0%.
fn share(count: usize, total: usize) -> String {
    if count == total {
        return "100%".into();
    }
    format!("{:.1}%", (100.0 * count as f64 / total as f64).clamp(0.1, 99.9))
}

/// A function is proved end to end if each of its steps is, and each change to its symbol.
/// After an error or with `--step`, some of its steps may have no result.
fn functions(report: &Report) -> Option<String> {
    let mut are_proved = FxHashMap::default();
    let mut doubtful_symbols = FxHashSet::default();
    for entry in report.results.iter().filter(|entry| entry.is_step_of_compiler() && entry.function != "[module]") {
        let is_proved = entry.finding.verdict == Verdict::Proved;
        match entry.function.strip_prefix('@') {
            Some(symbol) => doubtful_symbols.extend((!is_proved).then_some((&entry.directory, &entry.file, symbol))),
            None => *are_proved.entry((&entry.directory, &entry.file, &*entry.function)).or_insert(true) &= is_proved,
        }
    }
    let proved = are_proved.iter().filter(|&(key, &is_proved)| is_proved && !doubtful_symbols.contains(key)).count();
    let claim = if !report.errors.is_empty() {
        "proved in the steps that were checked; an error may hide others"
    } else if !report.step_filter.is_empty() {
        "proved in the steps that were selected"
    } else {
        "proved end to end"
    };
    (!are_proved.is_empty()).then(|| format!("{proved} of {} {claim}", are_proved.len()))
}
