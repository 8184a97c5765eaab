//! Markdown, for a job's summary or a comment: the totals, errors and refutations, and then what else is not proved.

use super::escape::{clipped, printable};
use super::wording::{self, counted};
use super::{Entry, Report, Standing, Verdict, overview, tally};
use std::io::{self, Write};

/// GitHub drops a step's summary that exceeds 1 MiB. This leaves room for the closing line.
const MAX_SIZE: usize = 1_000_000;
/// So that no single item takes the room of all others.
const MAX_ITEM_SIZE: usize = 20_000;

/// Takes items, the most important first, for as long as they fit.
struct Page {
    text: String,
    left_out: Vec<String>,
}

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let mut page = Page { text: head(report), left_out: Vec::new() };
    let errors = report.errors.iter().map(|error| format!("\n{}\n", verbatim(&wording::error_text(error))));
    page.section("\n### Errors\n", errors, "error", MAX_SIZE / 2);
    let defects = report.defects().into_iter().map(|defect| format!("\n{}\n", plain(&defect.headline())));
    page.section("\n### Known defects\n", defects, "known defect", MAX_SIZE);
    let mut refuted: Vec<_> = report.ungrouped().filter(|entry| entry.finding.verdict == Verdict::Refuted).collect();
    refuted.sort_by_key(|entry| entry.standing() != Standing::Fails);
    page.section("", refuted.into_iter().map(refutation), "refutation", MAX_SIZE);

    let steps = tally::by_step(report).into_iter().map(|(step, summary)| {
        format!("| {} | {} |\n", plain(step), summary.counts().map(|(_, count)| count.to_string()).join(" | "))
    });
    let heading = "\n| step | proved | bounded | refuted | unknown | unsupported |\n|---|--:|--:|--:|--:|--:|\n";
    page.section(heading, steps, "step", MAX_SIZE);
    let reasons =
        tally::by_reason(report).into_iter().map(|(reason, count)| format!("| {count} | {} |\n", plain(&reason)));
    page.section("\n| pairs | not decided because |\n|--:|---|\n", reasons, "reason", MAX_SIZE);
    let unpaired = report.unpaired.iter().map(|it| format!("- {}\n", plain(&it.line())));
    page.section("\n### Unpaired\n\n", unpaired, "unpaired name", MAX_SIZE);
    let open = tally::open_groups(report).into_iter().map(|group| {
        let first = group.first();
        let notes = first.evidence();
        let why: Vec<_> = [&*first.headline()].into_iter().chain(notes.lines()).map(|it| plain(it.trim())).collect();
        format!("| {} | {} | {} |\n", plain(&group.place()), plain(&group.title()), why.join("<br>"))
    });
    page.section("\n### Left open\n\n| file | function | result |\n|---|---|---|\n", open, "open row", MAX_SIZE);

    out.write_all(page.text.as_bytes())?;
    if !page.left_out.is_empty() {
        writeln!(out, "\n**Left out, to stay within 1 MiB:** {}. The JSON report has them.", page.left_out.join(", "))?;
    }
    Ok(())
}

impl Page {
    /// Adds items until the page would exceed `limit`.
    fn section(&mut self, heading: &str, items: impl ExactSizeIterator<Item = String>, noun: &str, limit: usize) {
        let total = items.len();
        for (done, item) in items.enumerate() {
            let heading = if done == 0 { heading } else { "" };
            if self.text.len() + heading.len() + item.len() > limit {
                return self.left_out.push(counted(total - done, noun));
            }
            self.text.extend([heading, &item]);
        }
    }
}

fn head(report: &Report) -> String {
    let mut text = format!("## refines\n\n{}\n", report.summary);
    if !report.errors.is_empty() {
        text += &format!("\n**Failed with {}: the report is not whole.**\n", counted(report.errors.len(), "error"));
    }
    text.push('\n');
    for row in overview::whole(report).into_iter().chain(overview::texts(report)) {
        text += &format!("- **{}:** {}\n", row.label, plain(&row.in_one_line()));
    }
    text
}

fn refutation(entry: &Entry) -> String {
    let [title, place, headline] = [entry.title(), entry.place(), entry.headline()].map(|it| plain(&it));
    format!("\n### {title} in {place}\n\n{headline}\n\n{}\n", verbatim(&entry.details()))
}

/// Any ASCII punctuation may mean something to some renderer.
fn plain(text: &str) -> String {
    let text = clipped(&printable(text), MAX_ITEM_SIZE);
    text.chars().flat_map(|c| c.is_ascii_punctuation().then_some('\\').into_iter().chain([c])).collect()
}

/// An indented block, which nothing in it can end. `text` is printable.
fn verbatim(text: &str) -> String {
    clipped(text, MAX_ITEM_SIZE).lines().map(|line| format!("    {line}")).collect::<Vec<_>>().join("\n")
}
