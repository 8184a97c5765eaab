//! The report for people.

use super::{Entry, Report, Side, Verdict, counterexample, tally};
use anstyle::{AnsiColor, Style};
use std::io::{self, Write};

/// Fewer results can be taken in without a summary by step and by reason.
const MANY_RESULTS: usize = 20;
const MAX_REASONS: usize = 10;

pub fn write(report: &Report, style: super::Style, out: &mut impl Write) -> io::Result<()> {
    let verdict = |verdict: Verdict| {
        let colour = match verdict {
            Verdict::Proved => AnsiColor::Green,
            Verdict::Refuted => AnsiColor::Red,
            Verdict::Bounded | Verdict::Unknown | Verdict::Unsupported => AnsiColor::Yellow,
        };
        let style = if style.is_coloured { colour.on_default() } else { Style::new() };
        format!("{style}{:<11}{style:#}", verdict.name())
    };
    for entry in report.ungrouped() {
        let (file, line) = entry.place();
        let line = line.map_or_else(String::new, |line| format!(":{line}"));
        let rest = printable(&format!("{file}{line} {}{}", entry.title(), entry.explanation()));
        writeln!(out, "{} {rest}", verdict(entry.finding.verdict))?;
        write_details(entry, out)?;
    }
    for defect in report.defects() {
        writeln!(out, "{} {}", verdict(Verdict::Refuted), printable(&defect.line()))?;
    }
    for unpaired in &report.unpaired {
        let function = unpaired.function.as_ref().map_or_else(String::new, |name| format!(" {}", printable(name)));
        let side = if matches!(unpaired.only_in, Side::Before) { "before" } else { "after" };
        writeln!(out, "unpaired    {}{function}: only in {side}", printable(&unpaired.file))?;
    }
    if style.listing != super::Listing::Verbose && report.results.len() >= MANY_RESULTS {
        write_tallies(report, out)?;
    }
    writeln!(out, "{}", report.summary)
}

fn write_tallies(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let (steps, reasons) = (tally::by_step(report), tally::by_reason(report));
    if !steps.is_empty() {
        writeln!(out, "\nsteps that are not all proved")?;
    }
    steps.iter().try_for_each(|(step, summary)| writeln!(out, "  {}: {summary}", printable(step)))?;
    if !reasons.is_empty() {
        writeln!(out, "\nwhy pairs are not decided")?;
    }
    let (shown, rest) = reasons.split_at(reasons.len().min(MAX_REASONS));
    shown.iter().try_for_each(|(reason, count)| writeln!(out, "{count:>7} {}", printable(reason)))?;
    if !rest.is_empty() {
        writeln!(out, "{:>7} for other reasons", rest.iter().map(|(_, count)| count).sum::<usize>())?;
    }
    writeln!(out)
}

/// The lines under a result's first.
pub fn details(entry: &Entry) -> String {
    let mut text = Vec::new();
    write_details(entry, &mut text).expect("memory can be written");
    String::from_utf8_lossy(&text).into()
}

/// Names come from the input, and must not drive the terminal or start a line of their own.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|c| {
            if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') {
                c.escape_default().to_string()
            } else {
                c.to_string()
            }
        })
        .collect()
}

fn write_details(entry: &Entry, out: &mut impl Write) -> io::Result<()> {
    let finding = &entry.finding;
    if let (Verdict::Bounded, Some(reason)) = (finding.verdict, &finding.reason) {
        writeln!(out, "  {}", printable(reason))?;
    }
    finding
        .sizes
        .iter()
        .flat_map(|sizes| sizes.lines())
        .try_for_each(|line| writeln!(out, "  {}", printable(&line)))?;
    if finding.vacuous {
        writeln!(out, "  warning: before has undefined behaviour on every input, so anything refines it")?;
    }
    entry.upstream().iter().try_for_each(|link| writeln!(out, "  this is the known defect {}", printable(link)))?;
    finding.assumptions.iter().try_for_each(|assumption| writeln!(out, "  assuming {}", printable(assumption)))?;
    finding.counterexample.iter().try_for_each(|it| counterexample::write(it, out))
}
