//! SARIF 2.1.0, with the fields that GitHub's code scanning requires and within its limits.
//!
//! Code scanning reads neither `suppressions` nor notifications. So a result's level and message also say whether it
//! is excused, and each error is also a result.

use super::anchor::Anchor;
use super::escape::{clipped, printable};
use super::wording::{self, counted};
use super::{Entry, Report, Standing, Verdict, overview};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::{Value, json};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
/// Code scanning keeps no more results of a run, or locations of a result.
const MAX_RESULTS: usize = 5000;
const MAX_LOCATIONS: usize = 100;
/// With `MAX_RESULTS`, this keeps a compressed file within its 10 MB.
const MAX_MESSAGE_LENGTH: usize = 3000;
const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Each rule's id, what it means, and what to do about it.
const RULES: [[&str; 3]; 6] = [
    [
        "refuted",
        "The code after a step can do something that the code before it cannot.",
        "The message has the counterexample. Run refines with --save-failures DIR to keep both sides, and with --reproducer DIR for a program that shows the difference.",
    ],
    [
        "bounded",
        "The step is right only as far as its loops were followed.",
        "No counterexample is within the stated bound. --unroll N follows loops further, and --allow bounded accepts such results.",
    ],
    [
        "unknown",
        "The step could not be decided.",
        "The message says why. If a limit was reached, raise --timeout or --memory-limit. --allow unknown accepts such results.",
    ],
    [
        "unsupported",
        "The step uses a construct that is not encoded.",
        "The message names the construct. --allow unsupported accepts such results.",
    ],
    [
        "unpaired",
        "Only one side has this function or file.",
        "It was compared with nothing. Check that it was meant to come or go.",
    ],
    [
        "error",
        "Something that should have been checked was not.",
        "The report is not whole, and neither --allow nor a baseline excuses that. Mend what the message names, and run refines again.",
    ],
];

/// The most severe first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Error,
    Warning,
    Note,
}

struct Alert<'r> {
    rule: &'static str,
    level: Level,
    text: String,
    anchor: Anchor,
    /// What stays the same from one commit to the next, as lines do not.
    identity: String,
    /// The results that it stands for, the one at `anchor` first.
    entries: Vec<&'r Entry>,
}

impl<'r> Alert<'r> {
    fn of(entry: &'r Entry) -> Self {
        let level = match (entry.standing(), entry.finding.verdict) {
            (Standing::Fails, Verdict::Refuted) => Level::Error,
            (Standing::Fails, _) => Level::Warning,
            _ => Level::Note,
        };
        let text =
            format!("{}\n{}", printable(&format!("{}: {}", entry.brief_title(), entry.headline())), entry.details());
        let (rule, anchor, identity) = (entry.finding.verdict.name(), entry.anchor(), entry.title());
        Self { rule, level, text, anchor, identity, entries: vec![entry] }
    }

    fn without_result(rule: &'static str, level: Level, path: String, text: String) -> Self {
        Self { rule, level, identity: text.clone(), text, anchor: Anchor { path, line: None }, entries: Vec::new() }
    }
}

pub fn of(report: &Report) -> Value {
    let mut alerts = alerts(report);
    alerts.sort_by_key(|alert| alert.level);
    let errors = report.errors.iter().map(|error| (Level::Error, wording::error_text(error)));
    let omissions = overview::omissions(report).into_iter();
    let omissions = omissions.map(|row| (Level::Note, format!("{}: {}", row.label, row.in_one_line())));
    let excess = alerts.len().checked_sub(MAX_RESULTS).filter(|&excess| excess > 0);
    let excess =
        excess.map(|it| (Level::Warning, format!("left out: the {} of least severity", counted(it, "result"))));
    let notifications = errors.take(MAX_RESULTS).chain(omissions).chain(excess);
    let notifications: Vec<_> =
        notifications.map(|(level, text)| json!({"level": level, "message": message(&text)})).collect();
    let mut seen = FxHashMap::default();
    let results: Vec<_> = alerts.iter().take(MAX_RESULTS).map(|alert| result(alert, &mut seen)).collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "refines", "version": env!("CARGO_PKG_VERSION"), "rules": RULES.map(rule)}},
            "invocations": [{"executionSuccessful": report.errors.is_empty(), "toolExecutionNotifications": notifications}],
            "results": results,
        }],
    })
}

fn alerts(report: &Report) -> Vec<Alert<'_>> {
    let findings = report.ungrouped().filter(|entry| entry.finding.verdict != Verdict::Proved).map(Alert::of);
    let defects = report.defects().into_iter().map(|defect| {
        let mut alert =
            Alert { text: printable(&defect.headline()), identity: defect.link.into(), ..Alert::of(defect.worst()) };
        alert.entries.extend(defect.entries.iter().filter(|&&entry| !std::ptr::eq(entry, defect.worst())));
        alert
    });
    let unpaired = report.unpaired.iter().map(|it| {
        let path = super::anchor::joined(report.directory.as_deref(), &it.path());
        Alert::without_result("unpaired", Level::Note, path, printable(&it.line()))
    });
    // A result must have a place, and an error is one of the whole repository.
    let errors = report.errors.iter();
    let errors =
        errors.map(|error| Alert::without_result("error", Level::Error, ".".into(), wording::error_text(error)));
    findings.chain(defects).chain(unpaired).chain(errors).collect()
}

fn rule([id, meaning, help]: [&str; 3]) -> Value {
    json!({
        "id": id,
        "shortDescription": {"text": meaning},
        "fullDescription": {"text": format!("{meaning} {help}")},
        "help": {"text": help},
    })
}

/// `seen` counts the earlier results with each hash, since a pass may run on a function several times.
fn result(alert: &Alert, seen: &mut FxHashMap<String, usize>) -> Value {
    let hash = blake3::hash(format!("{}\0{}\0{}", alert.rule, alert.anchor.path, alert.identity).as_bytes()).to_hex();
    let occurrence = seen.entry(hash.to_string()).and_modify(|count| *count += 1).or_insert(1);
    let first = alert.entries.first().copied();
    let is_known = first.is_some_and(|entry| entry.known);
    let mut result = json!({
        "ruleId": alert.rule,
        "level": alert.level,
        "message": message(&alert.text),
        "locations": [location(&alert.anchor, first)],
        "partialFingerprints": {"primaryLocationLineHash": format!("{}:{occurrence}", &hash[..16])},
        "suppressions": Vec::from_iter(is_known.then(|| json!({"kind": "external"}))),
    });
    if alert.entries.len() > 1 {
        let related = alert.entries.iter().take(MAX_LOCATIONS).enumerate().map(|(id, entry)| {
            let mut place = location(&entry.anchor(), Some(entry));
            place["id"] = id.into();
            place
        });
        result["relatedLocations"] = related.collect();
    }
    result
}

/// In a message, square brackets make links (section 3.11.6) and braces make placeholders (3.11.5).
fn message(text: &str) -> Value {
    let text =
        clipped(text.trim_end(), MAX_MESSAGE_LENGTH).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

/// Code scanning requires a region, so one without a line is the start of the file.
fn location(Anchor { path, line }: &Anchor, entry: Option<&Entry>) -> Value {
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(path, NOT_IN_A_PATH));
    let line = line.unwrap_or(1).max(1);
    let mut place =
        json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line, "endLine": line}}});
    if let Some(entry) = entry {
        place["logicalLocations"] =
            json!([{"name": entry.name(), "decoratedName": entry.function, "kind": "function"}]);
    }
    place
}
