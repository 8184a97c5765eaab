//! Workflow commands, which GitHub Actions shows as annotations.

use super::anchor::Anchor;
use super::escape::{clipped, printable};
use super::wording::{self, counted};
use super::{Entry, Report, Standing, Verdict, overview, text};
use std::io::{self, Write};

/// GitHub drops the annotations of a step beyond this many of one level, and the rest of a longer message.
const MAX_ANNOTATIONS: usize = 10;
const MAX_MESSAGE_LENGTH: usize = 4096;
const MAX_TITLE_LENGTH: usize = 255;

struct Annotation {
    anchor: Option<Anchor>,
    title: String,
    message: String,
    /// What stands for it where it gets no annotation of its own.
    line: String,
}

impl Annotation {
    fn of(entry: &Entry) -> Self {
        let message = format!("{}\n{}", printable(&entry.headline()), entry.details());
        let line = printable(&format!("{} {}: {}", entry.place(), entry.brief_title(), entry.headline()));
        Self { anchor: Some(entry.anchor()), title: entry.brief_title(), message, line }
    }

    fn unplaced(title: &str, text: &str) -> Self {
        Self { anchor: None, title: title.into(), message: printable(text), line: printable(text) }
    }
}

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let failing = report.ungrouped().filter(|entry| entry.standing() == Standing::Fails);
    let (refuted, undecided): (Vec<_>, Vec<_>) = failing.partition(|entry| entry.finding.verdict == Verdict::Refuted);
    let defects = report.defects().into_iter().filter(|defect| defect.worst().standing() == Standing::Fails);
    let defects = defects.map(|defect| Annotation::unplaced("known defect", &defect.headline()));
    let mut errors = report.errors.iter().map(|error| Annotation {
        message: wording::error_text(error),
        ..Annotation::unplaced("", &wording::error_line(error))
    });
    // Neither errors nor refutations may crowd the others out.
    let mut failures: Vec<_> = errors.by_ref().take(MAX_ANNOTATIONS / 2).collect();
    failures.extend(refuted.into_iter().map(Annotation::of).chain(defects).chain(errors));
    write_level("error", failures, out)?;
    write_level("warning", undecided.into_iter().map(Annotation::of).collect(), out)?;
    let omissions = overview::omissions(report).into_iter().map(|it| Annotation::unplaced(it.label, &it.in_one_line()));
    let unpaired = report.unpaired.iter().map(|it| Annotation::unplaced("unpaired", &it.line()));
    write_level("notice", omissions.chain(unpaired).collect(), out)?;
    text::write_overview(report, out)
}

/// If there are too many, the last one counts and lists the rest.
fn write_level(level: &str, mut annotations: Vec<Annotation>, out: &mut impl Write) -> io::Result<()> {
    if annotations.len() > MAX_ANNOTATIONS {
        let rest: Vec<_> = annotations.drain(MAX_ANNOTATIONS - 1..).map(|it| it.line).collect();
        let title = counted(rest.len(), &format!("more {level}"));
        let message = format!("{title}, for which GitHub has no room:\n{}", rest.join("\n"));
        annotations.push(Annotation { anchor: None, title, message, line: String::new() });
    }
    for Annotation { anchor, title, message, .. } in annotations {
        let mut properties = Vec::new();
        if let Some(Anchor { path, line }) = anchor {
            properties.push(format!("file={}", property(&path)));
            properties.extend(line.map(|line| format!("line={line}")));
        }
        properties
            .extend((!title.is_empty()).then(|| format!("title={}", property(&clipped(&title, MAX_TITLE_LENGTH)))));
        let command = format!("{level} {}", properties.join(","));
        writeln!(out, "::{}::{}", command.trim_end(), escaped(&clipped(message.trim_end(), MAX_MESSAGE_LENGTH)))?;
    }
    Ok(())
}

fn escaped(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    escaped(&printable(text)).replace(':', "%3A").replace(',', "%2C")
}
