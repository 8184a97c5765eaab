//! JUnit XML: a suite for each file, and a test for each result.

use super::text::{self, printable};
use super::{Entry, Report, Standing};
use indexmap::IndexMap;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use std::io::{self, Write};

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let mut suites = IndexMap::<_, Vec<_>>::new();
    report.results.iter().for_each(|entry| suites.entry(&entry.file).or_default().push(entry));
    let mut xml = Writer::new_with_indent(&mut *out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attribute(("name", "refines")).write_inner_content(|xml| {
        suites.iter().try_for_each(|(file, entries)| suite(xml, file, entries))?;
        report.errors.iter().try_for_each(|message| unreadable(xml, message))
    })?;
    writeln!(out)
}

fn suite(xml: &mut Writer<impl Write>, file: &str, entries: &[&Entry]) -> io::Result<()> {
    let count = |standing| entries.iter().filter(|entry| entry.standing() == standing).count().to_string();
    let (failures, skipped) = (count(Standing::Fails), count(Standing::Excused));
    let attributes = [
        ("name", &*printable(file)),
        ("tests", &entries.len().to_string()),
        ("failures", &failures),
        ("skipped", &skipped),
    ];
    let element = xml.create_element("testsuite").with_attributes(attributes);
    element.write_inner_content(|xml| entries.iter().try_for_each(|entry| case(xml, entry))).map(drop)
}

fn case(xml: &mut Writer<impl Write>, entry: &Entry) -> io::Result<()> {
    let attributes = [
        ("classname", &*printable(&entry.file)),
        ("name", &printable(&entry.title())),
        ("time", &format!("{:.3}", entry.seconds)),
    ];
    let element = xml.create_element("testcase").with_attributes(attributes);
    let name = match entry.standing() {
        Standing::Passes => return element.write_empty().map(drop),
        Standing::Excused => "skipped",
        Standing::Fails => "failure",
    };
    let outcome = |xml: &mut Writer<_>| {
        let element = xml.create_element(name).with_attribute(("message", &*printable(&entry.headline())));
        element.write_text_content(BytesText::new(&text::details(entry))).map(drop)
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
