//! The whole ledger in every format, within what GitHub, GitLab and SARIF allow.

use crate::summary::{reported, result};
use crate::support::{Run, Scratch, pair};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::process::Command;

fn refutations(count: usize, reason: &str) -> Vec<Value> {
    vec![result("f", "GVNPass", "refuted", Some(reason)); count]
}

fn in_format(format: &str, results: Vec<Value>, more: Value) -> Run {
    reported(results, more, &["--format", format])
}

#[test]
fn every_format_shows_what_has_no_result_and_fails_on_an_error() {
    let ledger = json!({
        "unpaired": [{"file": "a.c", "function": "lonely", "only_in": "before"}],
        "unchecked": ["the front end"],
        "errors": ["error: a worker died\n"],
    });
    for (format, failure) in [
        ("text", "\nerror       a worker died\n"),
        ("json", "\"errors\": ["),
        ("junit", "<error message=\"a worker died\">"),
        ("sarif", "\"executionSuccessful\": false"),
        ("github", "::error::error: a worker died\n"),
        ("markdown", "**Failed with 1 error"),
        ("html", "<pre class=\"error\">error: a worker died"),
    ] {
        let run = in_format(format, vec![result("f", "P", "proved", None)], ledger.clone());
        let shows = |text| run.stdout.contains(text);
        assert!(
            run.status == 2 && ["lonely", "the front end", "a worker died", failure].into_iter().all(shows),
            "{run:#?}"
        );
    }
}

#[test]
fn no_name_is_a_command_to_the_runner() {
    let mut awkward = result("::error::x ##[error]", "::stop-commands::y", "unknown", Some("::warning::z"));
    awkward["assumptions"] = json!(["::notice::w"]);
    let more = json!({"errors": ["error: a\n  ::error::b ##[group]\n"]});
    for arguments in [&[][..], &["--verbose"], &["--format=json"], &["--format=junit"], &["--format=markdown"]] {
        let run = reported(vec![awkward.clone(); 20], more.clone(), arguments);
        let is_command = |line: &str| line.trim_start().starts_with("::") || line.contains("##[");
        assert!(!run.stdout.lines().chain(run.stderr.lines()).any(is_command), "{run:#?}");
    }
    assert_eq!(in_format("json", vec![awkward.clone()], json!({})).each("function"), [awkward["function"].clone()]);
}

#[test]
fn junit_names_are_unique_when_a_pass_runs_again() {
    let errors = json!({"errors": ["error: twice\nhere", "error: twice\nthere"]});
    let text = in_format("junit", refutations(3, "why"), errors).stdout;
    let document = roxmltree::Document::parse(&text).unwrap();
    let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
    let names: BTreeSet<_> =
        cases.map(|it| [it.attribute("classname").unwrap(), it.attribute("name").unwrap()]).collect();
    assert!(names.len() == 5 && names.contains(&["a.c", "f (GVNPass) #3"]), "{text}");
}

#[test]
fn sarif_has_what_code_scanning_requires() {
    let sarif = in_format("sarif", refutations(2, "it returns {0, 1}"), json!({})).json();
    let (rules, results) = (&sarif["runs"][0]["tool"]["driver"]["rules"], &sarif["runs"][0]["results"]);
    assert!(sarif["$schema"].is_string());
    for rule in rules.as_array().unwrap() {
        let fits = |field| rule[field]["text"].as_str().is_some_and(|text| (1..=1024).contains(&text.len()));
        assert!(["shortDescription", "fullDescription", "help"].into_iter().all(fits), "{rule}");
    }
    assert_eq!(results[0]["message"]["text"], "f (GVNPass): refuted: it returns {{0, 1}}");
    assert_eq!(results[0]["locations"][0]["physicalLocation"]["region"]["startLine"], 1);
    let fingerprint = |at: usize| results[at]["partialFingerprints"]["primaryLocationLineHash"].as_str().unwrap();
    assert_ne!(fingerprint(0), fingerprint(1));
}

#[test]
fn sarif_keeps_the_refutations_when_there_are_too_many_results() {
    let results = [vec![result("g", "P", "unknown", Some("why")); 5001], refutations(1, "why")].concat();
    let run = &in_format("sarif", results, json!({})).json()["runs"][0];
    assert_eq!((run["results"].as_array().unwrap().len(), &run["results"][0]["ruleId"]), (5000, &json!("refuted")));
    assert!(
        run["invocations"][0]["toolExecutionNotifications"].to_string().contains("the 2 results of least severity")
    );
}

#[test]
fn the_last_annotation_counts_those_that_github_would_drop() {
    let errors: Vec<_> = (0..12).map(|at| format!("error: number {at}\n")).collect();
    let text = in_format("github", refutations(30, &"long ".repeat(1000)), json!({"errors": errors})).stdout;
    let annotations: Vec<_> = text.lines().filter(|line| line.starts_with("::error")).collect();
    assert!(annotations.len() == 10 && annotations.iter().all(|line| line.len() < 4200), "{text}");
    assert!(annotations[0].contains("number 0") && annotations[8].contains("refuted"), "{text}");
    assert!(annotations[9].starts_with("::error title=33 more errors::"), "{text}");
}

#[test]
fn a_step_summary_stays_within_a_mebibyte_and_says_what_it_leaves_out() {
    let results = [vec![result("g", "P", "unknown", Some("why"))], refutations(120, &"x".repeat(10_000))].concat();
    let text = in_format("markdown", results, json!({"errors": ["error: a worker died\n"]})).stdout;
    assert!(text.len() < 1 << 20 && text.contains("a worker died"));
    assert!(text.lines().last().unwrap().starts_with("**Left out, to stay within 1 MiB:** 21 refutations"));
}

#[test]
fn paths_are_from_the_root_of_the_repository_wherever_the_check_ran() {
    let scratch = Scratch::with(&[(".git/HEAD", ""), ("lib/f.ll", &pair("", "ret i8 0", "ret i8 1")), ("build/x", "")]);
    let mut check = Command::new(env!("CARGO_BIN_EXE_refines"));
    check.args(["check", "../lib/f.ll", "--output", "../r.json"]).current_dir(scratch.path("build"));
    assert!(Run::of(&mut check).stdout.starts_with("refuted     ../lib/f.ll src"));
    let report = |format| scratch.refines(&["report", "r.json", "--format", format]);
    assert!(report("text").stdout.starts_with("refuted     lib/f.ll src"));
    assert!(report("github").stdout.starts_with("::error file=lib/f.ll,line=5,"), "{:#?}", report("github"));
    let place = &report("sarif").json()["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!((&place["artifactLocation"]["uri"], &place["region"]["startLine"]), (&json!("lib/f.ll"), &json!(5)));
}
