//! JUnit XML: a suite for each file, and a test for each result or known defect.

use super::text::{self, printable};
use super::{Report, Standing};
use indexmap::IndexMap;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use std::io::{self, Write};

struct Case {
    name: String,
    seconds: f64,
    standing: Standing,
    message: String,
    details: String,
}

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let mut suites = IndexMap::<_, Vec<_>>::new();
    for entry in report.ungrouped() {
        let (standing, message, details) = (entry.standing(), entry.headline(), text::details(entry));
        let case = Case { name: entry.title(), seconds: entry.seconds, standing, message, details };
        suites.entry(&*entry.file).or_default().push(case);
    }
    for defect in report.defects() {
        suites.entry("known defects").or_default().push(Case {
            name: defect.link.into(),
            seconds: defect.entries.iter().map(|entry| entry.seconds).sum(),
            standing: defect.worst().standing(),
            message: defect.headline(),
            details: defect.entries.iter().map(|it| printable(&format!("{} {}", it.file, it.title())) + "\n").collect(),
        });
    }
    let mut xml = Writer::new_with_indent(&mut *out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attribute(("name", "refines")).write_inner_content(|xml| {
        suites.iter().try_for_each(|(file, cases)| suite(xml, file, cases))?;
        report.errors.iter().try_for_each(|message| unreadable(xml, message))
    })?;
    writeln!(out)
}

fn suite(xml: &mut Writer<impl Write>, name: &str, cases: &[Case]) -> io::Result<()> {
    let count = |standing| cases.iter().filter(|case| case.standing == standing).count().to_string();
    let (failures, skipped) = (count(Standing::Fails), count(Standing::Excused));
    let attributes = [
        ("name", &*printable(name)),
        ("tests", &cases.len().to_string()),
        ("failures", &failures),
        ("skipped", &skipped),
    ];
    let element = xml.create_element("testsuite").with_attributes(attributes);
    element.write_inner_content(|xml| cases.iter().try_for_each(|it| case(xml, name, it))).map(drop)
}

fn case(xml: &mut Writer<impl Write>, suite: &str, case: &Case) -> io::Result<()> {
    let attributes = [
        ("classname", &*printable(suite)),
        ("name", &printable(&case.name)),
        ("time", &format!("{:.3}", case.seconds)),
    ];
    let element = xml.create_element("testcase").with_attributes(attributes);
    let name = match case.standing {
        Standing::Passes => return element.write_empty().map(drop),
        Standing::Excused => "skipped",
        Standing::Fails => "failure",
    };
    let outcome = |xml: &mut Writer<_>| {
        let element = xml.create_element(name).with_attribute(("message", &*printable(&case.message)));
        element.write_text_content(BytesText::new(&case.details)).map(drop)
    };
    element.write_inner_content(outcome).map(drop)
}

fn unreadable(xml: &mut Writer<impl Write>, message: &str) -> io::Result<()> {
    let text = message.lines().map(printable).collect::<Vec<_>>().join("\n");
    let suite = xml.create_element("testsuite").with_attributes([("name", "input"), ("tests", "1"), ("errors", "1")]);
    let error = |xml: &mut Writer<_>| xml.create_element("error").write_text_content(BytesText::new(&text)).map(drop);
    suite
        .write_inner_content(|xml| {
            xml.create_element("testcase").with_attribute(("name", "read")).write_inner_content(error).map(drop)
        })
        .map(drop)
}
