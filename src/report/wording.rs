//! The words for a result or an error, which all formats for people share. Symbols are demangled here.

use super::escape::{printable, printable_lines};
use super::{Entry, Side, Unpaired, Verdict, anchor, counterexample};
use crate::demangle;
use std::io::{self, Write};

impl Entry {
    /// The file as given or, in a report that was put together, from the root of the repository.
    pub(super) fn path(&self) -> String {
        anchor::joined(self.directory.as_deref(), &self.file)
    }

    /// The file that a person would open, with the line if it is known.
    pub(super) fn place(&self) -> String {
        match &self.location {
            Some(it) => format!("{}:{}", anchor::joined(self.directory.as_deref(), &it.file), it.line),
            None => self.path(),
        }
    }

    pub(super) fn name(&self) -> &str {
        self.demangled.as_deref().unwrap_or(&self.function)
    }

    /// Which pair of its file this is.
    pub fn title(&self) -> String {
        self.titled(self.name())
    }

    /// The title, with a long name abridged.
    pub(super) fn brief_title(&self) -> String {
        self.titled(&demangle::abridged(self.name()))
    }

    fn titled(&self, name: &str) -> String {
        let block = self.block.as_ref().map_or_else(String::new, |block| format!(" {block}"));
        let step = self.step.as_ref().map_or_else(String::new, |step| format!(" ({step})"));
        format!("{name}{block}{step}")
    }

    /// What follows the verdict, if anything does.
    pub(super) fn explanation(&self) -> String {
        let known = if self.known { " (in the baseline)" } else { "" };
        match (self.finding.verdict, &self.finding.reason, self.finding.bound) {
            (Verdict::Bounded, _, Some(bound)) => {
                format!(": no counterexample within {bound} trips of each loop{known}")
            }
            (_, Some(reason), _) => format!(": {}{known}", demangle::within(reason)),
            _ => known.into(),
        }
    }

    pub(super) fn headline(&self) -> String {
        format!("{}{}", self.finding.verdict.name(), self.explanation())
    }

    /// All that the text report says of it, but for its file.
    pub fn in_full(&self) -> String {
        format!("{} {}{}\n{}", self.finding.verdict.name(), self.title(), self.explanation(), self.details())
    }

    /// The lines under a result's first. They are printable.
    pub(super) fn details(&self) -> String {
        self.details_assuming(&self.finding.assumptions)
    }

    /// The same, for a report that lists all assumptions in one place.
    pub(super) fn evidence(&self) -> String {
        self.details_assuming(&[])
    }

    fn details_assuming(&self, assumptions: &[String]) -> String {
        let mut text = Vec::new();
        self.write_details(assumptions, &mut text).expect("memory can be written");
        let mut text = printable_lines(&demangle::within(&String::from_utf8_lossy(&text)));
        // These are for looking things up, so they keep their symbols.
        let mut add = |line: String| text.push_str(&format!("  {}\n", printable(&line)));
        if self.demangled.is_some() && self.finding.verdict == Verdict::Refuted {
            add(format!("symbol: {}", self.function));
        }
        let counterexample = self.finding.counterexample.as_ref();
        counterexample
            .and_then(|it| it.reproducer.as_ref())
            .map(counterexample::reproducer)
            .into_iter()
            .for_each(&mut add);
        if !self.saved.is_empty() {
            add(format!("saved as {}", self.saved.join(" and ")));
        }
        text
    }

    fn write_details(&self, assumptions: &[String], out: &mut impl Write) -> io::Result<()> {
        let finding = &self.finding;
        let mut line = |text: &str| writeln!(out, "  {}", printable(text));
        if let (Verdict::Bounded, Some(reason), Some(_)) = (finding.verdict, &finding.reason, finding.bound) {
            line(reason)?;
        }
        self.cited.iter().try_for_each(|it| line(&format!("at {}:{}: {}", it.file, it.line, it.text)))?;
        finding.sizes.iter().flat_map(|sizes| sizes.lines()).try_for_each(|sizes| line(&sizes))?;
        finding.suspicion.iter().try_for_each(|it| line(&format!("suspicion: {it}")))?;
        if finding.vacuous {
            line("warning: before has undefined behaviour on every input, so anything refines it")?;
        }
        self.upstream().iter().try_for_each(|link| line(&format!("this is the known defect {link}")))?;
        assumptions.iter().try_for_each(|assumption| line(&format!("assuming {assumption}")))?;
        finding.counterexample.iter().try_for_each(|it| counterexample::write(it, out))
    }
}

impl Unpaired {
    pub(super) fn path(&self) -> String {
        anchor::joined(self.directory.as_deref(), &self.file)
    }

    /// What follows the word `unpaired`.
    pub(super) fn line(&self) -> String {
        let function = self.function.as_ref().map_or_else(String::new, |it| format!(" {}", demangle::readable(it)));
        let side = if matches!(self.only_in, Side::Before) { "before" } else { "after" };
        format!("{}{function}: only in {side}", self.path())
    }
}

/// An error in full. It is printable.
pub fn error_text(error: &str) -> String {
    printable_lines(&demangle::within(error.trim_end()))
}

/// An error in one line: its message, and its place if it points into a file.
pub fn error_line(error: &str) -> String {
    let mut lines = error.strip_prefix("error: ").unwrap_or(error).lines();
    let message = demangle::within(lines.next().unwrap_or_default());
    let place = lines.next().and_then(|line| line.trim_start().strip_prefix("--> "));
    printable(&place.map_or_else(|| message.to_string(), |place| format!("{place}: {message}")))
}

/// Such as `1 error` and `2 errors`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first `most` of `items`, and how many more there are.
pub fn listed(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let rest = items.len().checked_sub(most).filter(|&rest| rest > 0);
    items.take(most).chain(rest.map(|rest| format!("and {rest} more"))).collect::<Vec<_>>().join(", ")
}
