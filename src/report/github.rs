//! Workflow commands, which GitHub Actions shows as annotations.

use super::{Report, Standing, Verdict, text};
use std::io::{self, Write};

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    for entry in report.ungrouped().filter(|entry| entry.standing() == Standing::Fails) {
        let level = if entry.finding.verdict == Verdict::Refuted { "error" } else { "warning" };
        let text = format!("{}\n{}", text::printable(&entry.headline()), text::details(entry));
        let (file, line) = entry.place();
        writeln!(
            out,
            "::{level} file={}{},title={}::{}",
            property(file),
            line.map_or_else(String::new, |line| format!(",line={line}")),
            property(&entry.title()),
            message(&text)
        )?;
    }
    for defect in report.defects().iter().filter(|defect| defect.worst().standing() == Standing::Fails) {
        writeln!(out, "::error title=known defect::{}", message(&text::printable(&defect.headline())))?;
    }
    report.errors.iter().try_for_each(|error| writeln!(out, "::error::{}", message(error)))?;
    writeln!(out, "{}", report.summary)
}

fn message(text: &str) -> String {
    text.trim_end().replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    message(&text::printable(text)).replace(':', "%3A").replace(',', "%2C")
}
