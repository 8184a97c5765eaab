//! Runs every file under `cases/` and compares each pair's verdict with the comment above it. `cases/README.md` has the
//! format.

use crate::support;
use crate::support::expectations::{arguments, expectations};
use std::path::Path;

fn mismatches(file: &Path, extra: &[&str]) -> Vec<String> {
    let text = std::fs::read_to_string(file).unwrap();
    let path = file.to_str().unwrap();
    let object = support::objects::object_of_case(&text);
    let mut arguments = arguments(&text);
    arguments.extend(object.iter().flat_map(|object| ["--object", object.path().to_str().unwrap()]));
    let report = support::json(&[&["--timeout", "120", path], &arguments[..], extra].concat());
    let (results, expected) = (report["results"].as_array().unwrap(), expectations(&text));
    assert_eq!(results.len(), expected.len(), "{path}: every pair needs one `; expect:` comment");
    let mismatch = |result: &serde_json::Value| {
        let expected = expected.iter().find(|expected| result["function"] == expected.function).unwrap();
        let is_explained = |detail: &str| match expected.verdict {
            "refuted" if !result["counterexample"].is_null() => result["kind"] == detail,
            "proved" if detail == "vacuous" => result["vacuous"] == true,
            "proved" => result["method"] == detail,
            _ => result["reason"].as_str().is_some_and(|reason| reason.contains(detail)),
        };
        let is_wrongly_vacuous = result["vacuous"] == true && expected.detail != Some("vacuous");
        let agrees = result["verdict"] == expected.verdict && expected.detail.is_none_or(is_explained);
        let blame = &result["counterexample"]["blame"];
        let is_blamed =
            ["text", "cause"].iter().all(|field| blame[field].as_str().is_some_and(|text| !text.is_empty()));
        let names_breach = result["counterexample"].is_null() && expected.detail.is_some();
        (!agrees || is_wrongly_vacuous || result["verdict"] == "refuted" && !is_blamed && !names_breach)
            .then(|| format!("{path}: expected {expected:?}, got {result}"))
    };
    results.iter().filter_map(mismatch).collect()
}

fn assert_all_agree(folder: &str, extra: &[&str]) {
    let files = support::expectations::case_files(folder);
    assert!(!files.is_empty());
    let mismatches: Vec<_> = files.iter().flat_map(|file| mismatches(file, extra)).collect();
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
fn llvm_cases_get_their_verdicts() {
    assert_all_agree("llvm", &[]);
}

#[test]
fn dag_cases_get_their_verdicts() {
    assert_all_agree("dag", &[]);
}

#[test]
fn graph_cases_get_their_verdicts() {
    assert_all_agree("graph", &[]);
}

#[test]
fn what_a_release_stored_keeps_its_verdicts() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases/stored/format_1_whole.graph");
    assert_eq!(mismatches(&file, &[]), [""; 0]);
}

#[test]
fn gimple_cases_get_their_verdicts() {
    assert_all_agree("gimple", &[]);
}
