//! JUnit XML: a suite for each file, and a test for each result, known defect, omission and error.

use super::escape::printable;
use super::{Report, Standing, overview, wording};
use indexmap::IndexMap;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use std::io::{self, Write};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Passed,
    Skipped,
    Failure,
    Error,
}

impl From<Standing> for Outcome {
    fn from(standing: Standing) -> Self {
        match standing {
            Standing::Passes => Self::Passed,
            Standing::Excused => Self::Skipped,
            Standing::Fails => Self::Failure,
        }
    }
}

struct Case {
    outcome: Outcome,
    seconds: f64,
    message: String,
    /// Printable.
    details: String,
}

impl Case {
    fn skipped(message: String) -> Self {
        Self { outcome: Outcome::Skipped, seconds: 0.0, message, details: String::new() }
    }
}

/// By suite and name. GitLab reads only the first of the tests that share both, which could hide a failure.
#[derive(Default)]
struct Suites {
    cases: IndexMap<String, IndexMap<String, Case>>,
    repeats: IndexMap<(String, String), usize>,
}

impl Suites {
    /// A pass that runs again on a function gives `f (SROAPass) #2`.
    fn add(&mut self, suite: &str, name: &str, case: Case) {
        let (suite, name) = (printable(suite), printable(name));
        let cases = self.cases.entry(suite.clone()).or_default();
        let number = self.repeats.entry((suite, name.clone())).or_insert(1);
        let mut unique = name.clone();
        while cases.contains_key(&unique) {
            *number += 1;
            unique = format!("{name} #{number}");
        }
        cases.insert(unique, case);
    }

    fn of(report: &Report) -> Self {
        let mut suites = Self::default();
        for entry in report.ungrouped() {
            let (outcome, message, details) = (entry.standing().into(), entry.headline(), entry.details());
            suites.add(&entry.path(), &entry.title(), Case { outcome, seconds: entry.seconds, message, details });
        }
        for defect in report.defects() {
            let case = Case {
                outcome: defect.worst().standing().into(),
                seconds: defect.entries.iter().map(|entry| entry.seconds).sum(),
                message: defect.headline(),
                details: defect
                    .entries
                    .iter()
                    .map(|it| printable(&format!("{} {}", it.path(), it.title())) + "\n")
                    .collect(),
            };
            suites.add("known defects", defect.link, case);
        }
        for line in report.unpaired.iter().map(|it| it.line()) {
            suites.add("unpaired", &line, Case::skipped(format!("unpaired: {line}")));
        }
        for row in overview::omissions(report) {
            let line = row.in_one_line();
            suites.add(row.label, &line, Case::skipped(format!("{}: {line}", row.label)));
        }
        for error in &report.errors {
            let (message, details) = (wording::error_line(error), wording::error_text(error));
            suites.add("errors", &message.clone(), Case { outcome: Outcome::Error, seconds: 0.0, message, details });
        }
        suites
    }
}

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let suites = Suites::of(report).cases;
    let mut xml = Writer::new_with_indent(&mut *out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    write_counted(&mut xml, "testsuites", "refines", suites.values().flat_map(IndexMap::values), |xml| {
        suites.iter().try_for_each(|(suite, cases)| {
            write_counted(xml, "testsuite", suite, cases.values(), |xml| {
                cases.iter().try_for_each(|(name, case)| write_case(xml, suite, name, case))
            })
        })
    })?;
    writeln!(out)
}

/// An element that says how many of `cases` have each outcome.
fn write_counted<'c, W: Write>(
    xml: &mut Writer<W>,
    tag: &str,
    name: &str,
    cases: impl Iterator<Item = &'c Case> + Clone,
    content: impl FnOnce(&mut Writer<W>) -> io::Result<()>,
) -> io::Result<()> {
    let count = |outcome| cases.clone().filter(|case| case.outcome == outcome).count().to_string();
    let attributes = [
        ("name", name),
        ("tests", &cases.clone().count().to_string()),
        ("failures", &count(Outcome::Failure)),
        ("errors", &count(Outcome::Error)),
        ("skipped", &count(Outcome::Skipped)),
    ];
    xml.create_element(tag).with_attributes(attributes).write_inner_content(content).map(drop)
}

fn write_case(xml: &mut Writer<impl Write>, suite: &str, name: &str, case: &Case) -> io::Result<()> {
    let attributes = [("classname", suite), ("name", name), ("time", &format!("{:.3}", case.seconds))];
    let element = xml.create_element("testcase").with_attributes(attributes);
    let tag = match case.outcome {
        Outcome::Passed => return element.write_empty().map(drop),
        Outcome::Skipped => "skipped",
        Outcome::Failure => "failure",
        Outcome::Error => "error",
    };
    let outcome = |xml: &mut Writer<_>| {
        let element = xml.create_element(tag).with_attribute(("message", &*printable(&case.message)));
        element.write_text_content(BytesText::new(&case.details)).map(drop)
    };
    element.write_inner_content(outcome).map(drop)
}
