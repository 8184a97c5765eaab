//! SARIF 2.1.0, for code scanning: a result for each pair that is not proved.

use super::{Entry, Report, Standing, Verdict, text};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
const RULES: [(Verdict, &str); 4] = [
    (Verdict::Refuted, "The code after a step can do something that the code before it cannot."),
    (Verdict::Bounded, "The step is right only as far as its loops were followed."),
    (Verdict::Unknown, "The step could not be decided."),
    (Verdict::Unsupported, "The step uses a construct that is not encoded."),
];

pub fn of(report: &Report) -> Value {
    let rules = RULES.map(|(verdict, text)| json!({"id": verdict.name(), "shortDescription": {"text": text}}));
    let findings = report.ungrouped().filter(|entry| entry.finding.verdict != Verdict::Proved);
    let findings = findings
        .map(|entry| result(entry, &format!("{}: {}\n{}", entry.title(), entry.headline(), text::details(entry))));
    let defects = report.defects().into_iter().map(|defect| {
        let mut result = result(defect.worst(), &defect.headline());
        let related = defect.entries.iter().enumerate().map(|(id, entry)| {
            let mut place = location(entry);
            place["id"] = id.into();
            place
        });
        result["relatedLocations"] = related.collect();
        result
    });
    let notifications: Vec<_> =
        report.errors.iter().map(|text| json!({"level": "error", "message": {"text": text}})).collect();
    json!({
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "refines", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{"executionSuccessful": notifications.is_empty(), "toolExecutionNotifications": notifications}],
            "results": findings.chain(defects).collect::<Vec<_>>(),
        }],
    })
}

fn result(entry: &Entry, message: &str) -> Value {
    let level = match (entry.standing(), entry.finding.verdict) {
        (Standing::Fails, Verdict::Refuted) => "error",
        (Standing::Fails, _) => "warning",
        _ => "note",
    };
    // Square brackets make links in a message.
    let message = message.trim_end().replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    let suppressions: Vec<_> = entry.known.then(|| json!({"kind": "external"})).into_iter().collect();
    json!({"ruleId": entry.finding.verdict.name(), "level": level, "message": {"text": message}, "locations": [location(entry)], "suppressions": suppressions})
}

fn location(entry: &Entry) -> Value {
    let (file, line) = entry.place();
    let mut place = json!({
        "physicalLocation": {"artifactLocation": {"uri": utf8_percent_encode(file, NOT_IN_A_PATH).to_string()}},
        "logicalLocations": [{"name": entry.function, "kind": "function"}],
    });
    if let Some(line @ 1..) = line {
        place["physicalLocation"]["region"] = json!({"startLine": line});
    }
    place
}
