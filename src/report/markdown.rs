//! Markdown, for a job's summary or a comment: the totals, each refutation, and what else is not proved.

use super::{Report, Verdict, tally, text};
use std::io::{self, Write};

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "## refines\n\n{}", report.summary)?;
    report.errors.iter().try_for_each(|error| writeln!(out, "\n{}", verbatim(error)))?;
    report.defects().iter().try_for_each(|defect| writeln!(out, "\n{}", plain(&defect.headline())))?;
    for entry in report.ungrouped().filter(|entry| entry.finding.verdict == Verdict::Refuted) {
        writeln!(out, "\n### {} in {}\n\n{}", plain(&entry.title()), plain(&entry.file), plain(&entry.headline()))?;
        writeln!(out, "\n{}", verbatim(&text::details(entry)))?;
    }
    let steps = tally::by_step(report);
    if !steps.is_empty() {
        writeln!(out, "\n| step | proved | bounded | refuted | unknown | unsupported |\n|---|--:|--:|--:|--:|--:|")?;
    }
    for (step, summary) in steps {
        writeln!(out, "| {} | {} |", plain(step), summary.counts().map(|(_, count)| count.to_string()).join(" | "))?;
    }
    let reasons = tally::by_reason(report);
    if !reasons.is_empty() {
        writeln!(out, "\n| pairs | not decided because |\n|--:|---|")?;
    }
    reasons.into_iter().try_for_each(|(reason, count)| writeln!(out, "| {count} | {} |", plain(reason)))
}

/// Any ASCII punctuation may mean something to some renderer.
fn plain(text: &str) -> String {
    text::printable(text)
        .chars()
        .flat_map(|c| c.is_ascii_punctuation().then_some('\\').into_iter().chain([c]))
        .collect()
}

/// An indented block, which nothing in it can end.
fn verbatim(text: &str) -> String {
    text.lines().map(|line| format!("    {}", text::printable(line))).collect::<Vec<_>>().join("\n")
}
