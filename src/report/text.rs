//! The report for people. Its last line is always the count of each verdict.
//!
//! A log is read from its end, so a compact report ends with what matters most. Its length is bounded.

use super::escape::printable;
use super::overview::{self, Row};
use super::wording::{self, counted};
use super::{Entry, Listing, Report, Standing, Style, Verdict, tally};
use anstyle::AnsiColor;
use std::io::{self, Write};

/// From this many results on, they no longer fit on a screen.
const MANY_RESULTS: usize = 20;
/// The width of the first column, which holds a verdict or a label.
const MARGIN: usize = 11;

// Of a compact report.
const MAX_OPEN_GROUPS: usize = 40;
const MAX_UNPAIRED: usize = 20;
const MAX_REFUTATIONS: usize = 100;
const MAX_COUNTEREXAMPLES: usize = 10;
const MAX_ERRORS: usize = 20;

pub fn write(report: &Report, style: Style, out: &mut impl Write) -> io::Result<()> {
    let mut page = Page { report, is_coloured: style.is_coloured, out, is_blank: true };
    match style.listing {
        Listing::Verbose => page.every_result(true),
        Listing::Fitting if report.results.len() < MANY_RESULTS => page.every_result(false),
        Listing::Fitting | Listing::Compact => page.compact(),
    }?;
    writeln!(out, "{}", report.summary)
}

/// What a log shows below the annotations.
pub fn write_overview(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let rows = if is_long(report) { overview::whole(report) } else { Vec::new() };
    Page { report, is_coloured: false, out, is_blank: true }.rows([rows])?;
    writeln!(out, "{}", report.summary)
}

/// Whether it is of a compilation, or too long to take in without being summed up.
fn is_long(report: &Report) -> bool {
    report.cost.is_some() || report.results.len() >= MANY_RESULTS
}

struct Page<'a, W> {
    report: &'a Report,
    is_coloured: bool,
    out: &'a mut W,
    /// Nothing has been written since the last empty line.
    is_blank: bool,
}

impl<W: Write> Page<'_, W> {
    /// Unless `is_verbose`, the refutations of a known defect share a line, and an error takes one.
    fn every_result(&mut self, is_verbose: bool) -> io::Result<()> {
        let report = self.report;
        for entry in report.results.iter().filter(|entry| is_verbose || entry.upstream().is_none()) {
            self.result(entry, &entry.title(), &entry.details())?;
        }
        if !is_verbose {
            self.defects()?;
        }
        self.unpaired(usize::MAX)?;
        if is_verbose {
            report.errors.iter().try_for_each(|error| writeln!(self.out, "{}", wording::error_text(error)))?;
        } else {
            self.errors()?;
        }
        if !is_long(report) {
            return self.rows([overview::omissions(report), overview::texts(report)]);
        }
        self.tables()?;
        self.gap()?;
        self.rows([
            overview::shares(report),
            overview::omissions(report),
            overview::cost(report),
            overview::texts(report),
        ])
    }

    fn compact(&mut self) -> io::Result<()> {
        let report = self.report;
        self.open_results()?;
        self.unpaired(MAX_UNPAIRED)?;
        self.gap()?;
        self.defects()?;
        self.refutations()?;
        self.gap()?;
        self.errors()?;
        self.gap()?;
        let obstacles = if report.results.len() >= MANY_RESULTS { overview::obstacles(report) } else { Vec::new() };
        self.rows([overview::shares(report), obstacles, overview::omissions(report)])?;
        self.rows([overview::assumptions(report), overview::cost(report), overview::texts(report)])
    }

    fn open_results(&mut self) -> io::Result<()> {
        let groups = tally::open_groups(self.report);
        let (shown, rest) = groups.split_at(groups.len().min(MAX_OPEN_GROUPS));
        for group in shown {
            let first = group.first();
            self.verdict(
                first.finding.verdict,
                &format!("{} {}{}", group.place(), group.title(), first.explanation()),
            )?;
            self.out.write_all(first.evidence().as_bytes())?;
        }
        self.left_out(rest.iter().map(|group| group.0.len()).sum(), "more result")
    }

    /// The first of those that fail the build have their counterexamples, and come last.
    fn refutations(&mut self) -> io::Result<()> {
        let mut refuted: Vec<_> = self.report.ungrouped().filter(|it| it.finding.verdict == Verdict::Refuted).collect();
        refuted.sort_by_key(|entry| entry.standing() != Standing::Fails);
        let in_full = refuted.iter().take(MAX_COUNTEREXAMPLES).filter(|it| it.standing() == Standing::Fails).count();
        let shown = refuted.len().min(MAX_REFUTATIONS);
        refuted[in_full..shown].iter().try_for_each(|entry| self.result(entry, &entry.brief_title(), ""))?;
        self.left_out(refuted.len() - shown, "more refutation")?;
        for entry in &refuted[..in_full] {
            self.gap()?;
            self.result(entry, &entry.title(), &entry.evidence())?;
        }
        Ok(())
    }

    fn defects(&mut self) -> io::Result<()> {
        self.report.defects().iter().try_for_each(|defect| self.verdict(Verdict::Refuted, &defect.line()))
    }

    fn unpaired(&mut self, most: usize) -> io::Result<()> {
        let unpaired = &self.report.unpaired;
        unpaired.iter().take(most).try_for_each(|it| self.line("unpaired", None, &it.line()))?;
        self.left_out(unpaired.len().saturating_sub(most), "more unpaired name")
    }

    /// Standard error has them in full.
    fn errors(&mut self) -> io::Result<()> {
        let errors = &self.report.errors;
        for error in errors.iter().take(MAX_ERRORS) {
            self.line("error", Some(AnsiColor::Red), &wording::error_line(error))?;
        }
        self.left_out(errors.len().saturating_sub(MAX_ERRORS), "more error")
    }

    fn tables(&mut self) -> io::Result<()> {
        let steps = tally::by_step(self.report).into_iter().map(|(step, summary)| format!("  {step}: {summary}"));
        let reasons = tally::by_reason(self.report).into_iter().map(|(reason, count)| format!("{count:>7} {reason}"));
        let tables: [(_, Vec<_>); 2] =
            [("steps that are not all proved", steps.collect()), ("why pairs are not decided", reasons.collect())];
        for (heading, lines) in tables.iter().filter(|(_, lines)| !lines.is_empty()) {
            writeln!(self.out, "\n{heading}")?;
            lines.iter().try_for_each(|line| writeln!(self.out, "{}", printable(line)))?;
        }
        Ok(())
    }

    fn rows<const N: usize>(&mut self, rows: [Vec<Row>; N]) -> io::Result<()> {
        for Row { label, lines } in rows.into_iter().flatten() {
            let labels = std::iter::once(label).chain(std::iter::repeat(""));
            labels.zip(lines).try_for_each(|(label, line)| self.line(label, None, &line))?;
        }
        Ok(())
    }

    fn result(&mut self, entry: &Entry, title: &str, details: &str) -> io::Result<()> {
        self.verdict(entry.finding.verdict, &format!("{} {title}{}", entry.place(), entry.explanation()))?;
        self.out.write_all(details.as_bytes())
    }

    fn verdict(&mut self, verdict: Verdict, text: &str) -> io::Result<()> {
        let colour = match verdict {
            Verdict::Proved => AnsiColor::Green,
            Verdict::Refuted => AnsiColor::Red,
            Verdict::Bounded | Verdict::Unknown | Verdict::Unsupported => AnsiColor::Yellow,
        };
        self.line(verdict.name(), Some(colour), text)
    }

    fn left_out(&mut self, count: usize, noun: &str) -> io::Result<()> {
        if count == 0 {
            return Ok(());
        }
        self.line("...", None, &format!("and {}, which --verbose lists", counted(count, noun)))
    }

    fn line(&mut self, label: &str, colour: Option<AnsiColor>, text: &str) -> io::Result<()> {
        let style = colour.filter(|_| self.is_coloured).map(AnsiColor::on_default).unwrap_or_default();
        self.is_blank = false;
        writeln!(self.out, "{style}{label:<MARGIN$}{style:#} {}", printable(text))
    }

    /// Sets two parts apart.
    fn gap(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.is_blank, true) { Ok(()) } else { writeln!(self.out) }
    }
}
