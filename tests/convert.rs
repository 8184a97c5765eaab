//! `refines convert`, and rules as JSON.

use crate::support;
use crate::support::Scratch;
use crate::support::expectations::{arguments, case_files};
use serde_json::Value;

fn example() -> &'static str {
    include_str!("../docs/graph-json.md").split("```").nth(1).unwrap().trim_start_matches("json")
}

fn convert(scratch: &Scratch, arguments: &[&str]) -> String {
    let run = scratch.refines(&[&["convert"], arguments].concat());
    assert_eq!(run.status, 0, "{arguments:?}: {}", run.stderr);
    run.stdout
}

/// Text and JSON are read as the graphs that they were written from, or they would not be written alike again.
#[test]
fn every_case_survives_both_forms() {
    let scratch = Scratch::with(&[]);
    for file in ["llvm", "dag", "gimple", "graph"].into_iter().flat_map(case_files) {
        let text = std::fs::read_to_string(&file).unwrap();
        let object = support::objects::object_of_case(&text);
        let mut options = vec![file.to_str().unwrap()];
        options
            .extend(arguments(&text).windows(2).filter(|it| matches!(it[0], "--llvm-version" | "--target")).flatten());
        options.extend(object.iter().flat_map(|object| ["--object", object.path().to_str().unwrap()]));
        let first = convert(&scratch, &options);
        scratch.write("text", &first);
        scratch.write("json", convert(&scratch, &["text", "--to", "json"]));
        assert!(convert(&scratch, &["json"]) == first, "{file:?}");
    }
}

#[test]
fn converted_pairs_keep_their_verdicts() {
    let scratch = Scratch::with(&[]);
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/cases/");
    for (file, form) in [
        ("llvm/calls/added_attributes.ll", "graph"),
        ("dag/memory.dag", "json"),
        ("dag/unknown_nodes.dag", "graph"),
        ("gimple/control.gimple", "json"),
        ("graph/joins.graph", "json"),
        ("graph/effects.graph", "graph"),
    ] {
        let path = format!("{root}{file}");
        scratch.write("converted", convert(&scratch, &[&path, "--to", form]));
        let [old, new] = [&path[..], "converted"].map(|input| scratch.report(&[input]));
        for field in ["function", "block", "step", "verdict", "kind", "assumptions", "sizes"] {
            assert_eq!(old.each(field), new.each(field), "{file}");
        }
    }
}

#[test]
fn a_converted_function_is_not_held_to_apply() {
    let scratch = Scratch::with(&[("f.ll", &support::pair("", "unreachable", "ret i8 %x"))]);
    scratch.write("f.graph", convert(&scratch, &["f.ll"]));
    assert_eq!(scratch.report(&["f.graph"]).each("vacuous"), [true]);
}

#[test]
fn json_is_found_in_a_folder_however_it_was_saved() {
    let windows = format!("\u{feff}{}", example().replace('\n', "\r\n"));
    let escaped = example().replace("\"iN\"", "\"\\u0069N\"");
    let files = [
        ("d/a.graph.json", example()),
        ("d/b.graph.json", &windows),
        ("d/c.graph.json", &escaped),
        ("d/other.json", "{}"),
    ];
    assert_eq!(Scratch::with(&files).report(&["d"]).each("verdict"), ["proved"; 3]);
}

#[test]
fn an_error_in_json_names_its_path() {
    for (old, new, message) in [
        ("\"version\": 1", "\"version\": 2, \"new\": 0", "$.version: this is version 2"),
        ("\"version\": 1,", "", "$: missing field `version`"),
        ("\"mul\"", "\"frob\"", "$.rules[0].before[0].op: at N = 2: there is no operation `frob`"),
        ("[\"x\", 2]", "[\"x\", \"y\"]", "$.rules[0].before[0].args[1]: at N = 2: there is no value `y`"),
        ("[\"x\", 2]", "[\"x\", 2.5]", "$.rules[0].before[0].args[1]: expected a string, or an integer"),
        ("[\"x\", 2]", "[\"x\", \"2 2\"]", "$.rules[0].before[0].args[1]: expected nothing more"),
        ("[\"x\", 2]", "[\"x\", \"\"]", "$.rules[0].before[0].args[1]: expected a value"),
        ("[\"x\", 2]", "\"x\"", "$.rules[0].before[0].args: invalid type"),
        ("\"inputs\"", "\"input\"", "$.rules[0].input: unknown field `input`"),
        ("\"type\": \"iN\"", "\"type\": \"int\"", "$.rules[0].inputs[0].type: expected a type"),
        ("\"op\": \"mul\"", "\"op\": \"mul\", \"op\": \"add\"", "duplicate field `op`"),
        (
            "\"op\": \"return\"",
            "\"op\": \"return\", \"flags\": [\"f\"]",
            "$.rules[0].before[1].flags: this statement takes no",
        ),
        ("[\"x\", 2]", "[\"x\", 2,]", "this is not JSON"),
    ] {
        Scratch::with(&[("f", &example().replacen(old, new, 1))]).check(&["f"]).assert_rejected(&[message, "f:"]);
    }
}

/// Each value in turn gets these in its place.
fn damaged(whole: &Value, path: &str, all: &mut Vec<Value>) {
    match whole.pointer(path).unwrap() {
        Value::Array(items) => (0..items.len()).for_each(|at| damaged(whole, &format!("{path}/{at}"), all)),
        Value::Object(fields) => fields.keys().for_each(|key| damaged(whole, &format!("{path}/{key}"), all)),
        _ => {}
    }
    for other in ["0", "3", "[]", "\"i8\"", "\"%p\"", "\"%x\""] {
        let mut copy = whole.clone();
        *copy.pointer_mut(path).unwrap() = serde_json::from_str(other).unwrap();
        all.push(copy);
    }
}

#[test]
fn damaged_json_gets_a_verdict_or_an_error() {
    let llvm = "@g = constant i8 7\ndeclare void @f()
define i8 @src(ptr %p, i8 %x) {\n%a = alloca i8\nstore i8 %x, ptr %a\ncall void @f()\n%r = load i8, ptr @g\nret i8 %r\n}
define i8 @tgt(ptr %p, i8 %x) {\nret i8 7\n}";
    let scratch = Scratch::with(&[("f.ll", llvm)]);
    let (whole, mut all) = (serde_json::from_str(&convert(&scratch, &["f.ll", "--to", "json"])).unwrap(), Vec::new());
    damaged(&whole, "/rules/0", &mut all);
    all.iter().enumerate().for_each(|(at, json)| scratch.write(&format!("d/{at}.graph.json"), json.to_string()));
    let report = scratch.report(&["d"]).json();
    let count = |field: &str| report[field].as_array().unwrap().len();
    assert_eq!(count("results") + count("errors"), all.len());
}

#[test]
fn details_in_another_format_are_not_read() {
    let scratch = Scratch::with(&[("f.ll", &support::pair("", support::TIMES_TWO, support::SHIFT_ONE))]);
    scratch.write("f.graph", convert(&scratch, &["f.ll"]).replace("\"format\":1", "\"format\":2"));
    scratch.check(&["f.graph"]).assert_rejected(&["in format 1"]);
}

#[test]
fn what_was_stored_in_format_1_keeps_its_verdicts() {
    let report = support::json(&["--timeout", "120", "cases/stored/format_1.graph"]);
    let verdicts: Vec<_> = report["results"].as_array().unwrap().iter().map(|result| &result["verdict"]).collect();
    assert_eq!(verdicts, ["proved", "refuted", "refuted", "proved"]);
}

/// A detail that was dropped, or read as another, would not be written back as it stood.
#[test]
fn what_was_stored_is_read_whole() {
    let details = |text: &str| -> Vec<Value> {
        text.lines().filter_map(|line| Some(serde_json::from_str(line.split_once(" #")?.1).unwrap())).collect()
    };
    for file in case_files("stored") {
        let stored = details(&std::fs::read_to_string(&file).unwrap());
        let again = details(&convert(&Scratch::with(&[]), &[file.to_str().unwrap()]));
        assert!(!stored.is_empty() && stored.len() == again.len(), "{file:?}");
        stored.iter().zip(&again).for_each(|(stored, again)| assert_eq!(stored, again, "{file:?}"));
    }
}

#[test]
fn a_converted_pair_keeps_its_place_in_the_program() {
    let place = "!0 = distinct !DISubprogram(name: \"f\", file: !1, line: 7, unit: !1)\n!1 = !DIFile(filename: \"f.c\", directory: \"\")";
    let side = |value| {
        format!(
            "*** IR Dump After Pass on f ***\n; ModuleID = 'm'\ndefine i8 @f() !dbg !0 {{\nret i8 {value}\n}}\n{place}\n"
        )
    };
    let scratch = Scratch::with(&[("log", &(side(1).replace("After", "Before") + &side(2)))]);
    scratch.write("f.graph", convert(&scratch, &["log"]));
    assert_eq!(scratch.report(&["f.graph"]).each("location"), [serde_json::json!({"file": "f.c", "line": 7})]);
}
