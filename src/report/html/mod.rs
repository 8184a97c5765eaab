//! One page that needs nothing else: a table of the results, and each refutation with its graphs.

use super::picture::{self, escaped};
use super::wording::{self, counted};
use super::{Entry, Report, counterexample, overview};
use crate::demangle;
use crate::witness::{Counterexample, Statement};
use std::io::{self, Write};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("filter.js");
/// Whatever a name holds, the page can load nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
const LEGEND: &str = r#"<p class="legend"><span class="blamed">blamed, and its counterpart</span> <span class="changed">changed</span> <span class="flow">poison or undef flows here</span> <span class="skipped">not reached</span> Dashed arrows show control flow.</p>"#;

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">")?;
    writeln!(out, r#"<meta http-equiv="Content-Security-Policy" content="{POLICY}">"#)?;
    writeln!(out, r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#)?;
    let failure = (!report.errors.is_empty()).then(|| format!("{}, ", counted(report.errors.len(), "error")));
    writeln!(
        out,
        "<title>refines: {}{}</title>\n<style>\n{STYLE}{}</style>\n<h1>refines</h1>",
        failure.unwrap_or_default(),
        report.summary,
        picture::STYLE
    )?;
    for error in &report.errors {
        writeln!(out, "<pre class=\"error\">{}</pre>", lines(&wording::error_text(error)))?;
    }
    writeln!(out, "<dl>")?;
    for row in overview::whole(report) {
        writeln!(out, "<dt>{}<dd>{}", row.label, lines(&row.lines.join("\n")))?;
    }
    writeln!(out, "</dl>")?;
    report.defects().iter().try_for_each(|defect| writeln!(out, "<p>{}</p>", escaped(&defect.headline())))?;
    writeln!(
        out,
        r#"<form id="filter"><input type="search" name="text" placeholder="Filter by file, function, step or reason" aria-label="Filter">"#
    )?;
    for (verdict, count) in report.summary.counts() {
        writeln!(
            out,
            r#"<label class="{0}"><input type="checkbox" name="{0}" checked> {count} {0}</label>"#,
            verdict.name()
        )?;
    }
    writeln!(
        out,
        "</form>\n<div class=\"results\"><table id=\"results\">\n<thead><tr><th>verdict<th>file<th>function<th>why<th>seconds</thead>\n<tbody>"
    )?;
    report.results.iter().enumerate().try_for_each(|(index, entry)| write_row(index, entry, out))?;
    writeln!(out, "</tbody></table></div>\n<p id=\"nothing\" hidden>No result matches.</p>")?;
    report.unpaired.iter().try_for_each(|it| writeln!(out, "<p>Unpaired: {}</p>", escaped(&it.line())))?;
    for (index, entry) in report.results.iter().enumerate() {
        entry.finding.counterexample.iter().try_for_each(|found| write_refutation(index, entry, found, out))?;
    }
    writeln!(out, "<script>\n{SCRIPT}</script>\n</html>")
}

fn readable(text: &str) -> String {
    escaped(&demangle::within(text))
}

fn lines(text: &str) -> String {
    text.lines().map(escaped).collect::<Vec<_>>().join("\n")
}

fn write_row(index: usize, entry: &Entry, out: &mut impl Write) -> io::Result<()> {
    let (verdict, title) = (entry.finding.verdict.name(), escaped(&entry.title()));
    let (title, notes) = match entry.finding.counterexample {
        Some(_) => (format!("<a href=\"#r{index}\">{title}</a>"), String::new()),
        None => (title, lines(&entry.details())),
    };
    writeln!(
        out,
        r#"<tr data-verdict="{verdict}" data-section="r{index}"><td class="{verdict}">{verdict}<td>{}<td>{title}<td>{}<small>{notes}</small><td>{:.3}"#,
        escaped(&entry.place()),
        escaped(entry.explanation().trim_start_matches(": ")),
        entry.seconds,
    )
}

fn write_refutation(index: usize, entry: &Entry, found: &Counterexample, out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        "<section id=\"r{index}\">\n<h2>{} <small>{}</small></h2>",
        escaped(&entry.title()),
        escaped(&entry.place())
    )?;
    writeln!(out, "<p>{}</p>", escaped(&entry.headline()))?;
    if let Some(blame) = &found.blame {
        let (code, cause) = (readable(&blame.place.text), readable(&blame.cause));
        writeln!(out, "<p class=\"cause\">line {}: <code>{code}</code><br><b>{cause}</b></p>", blame.place.line)?;
    }
    found
        .suggestion
        .iter()
        .try_for_each(|it| writeln!(out, "<p class=\"fix\">{}</p>", readable(&counterexample::advice(it))))?;
    let [before, after] = with_readable_names([&found.before.graph, &found.after.graph]);
    let sides = [("before", &before), ("after", &after)];
    let is_drawn = !found.after.graph.is_empty();
    if is_drawn {
        writeln!(out, "<div class=\"sides\">")?;
        for (side, statements) in sides {
            let picture = picture::inline(statements, &format!("r{index}-{side}"));
            writeln!(out, "<figure><figcaption>{side}</figcaption>{picture}</figure>")?;
        }
        writeln!(out, "</div>\n{LEGEND}\n<details><summary>Every statement</summary><div class=\"sides\">")?;
        sides.iter().try_for_each(|(_, statements)| write_listing(statements, out))?;
        writeln!(out, "</div></details>")?;
    }
    writeln!(
        out,
        "<details open><summary>As text</summary><pre>{}</pre></details>\n</section>",
        lines(&entry.details())
    )
}

/// Both sides are demangled as one text, so that a callee that changed does not look the same on both.
fn with_readable_names(sides: [&[Statement]; 2]) -> [Vec<Statement>; 2] {
    let mut sides = sides.map(<[_]>::to_vec);
    let texts: Vec<_> = sides.iter().flatten().map(|it| super::printable(&it.place.text)).collect();
    let text = texts.join("\n");
    for (statement, text) in sides.iter_mut().flatten().zip(demangle::within(&text).split('\n')) {
        statement.place.text = text.into();
    }
    sides
}

fn write_listing(statements: &[Statement], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "<div><table class=\"listing\">")?;
    for statement in statements {
        let (code, value) = (escaped(&statement.place.text), escaped(statement.value.as_deref().unwrap_or_default()));
        writeln!(
            out,
            "<tr class=\"{}\"><td>{}<td>{code}<td>{value}",
            picture::classes(statement),
            statement.place.line
        )?;
    }
    writeln!(out, "</table></div>")
}
