//! Changes outside the bodies of functions, and results that rely on each other. `cases/README.md` has the format of
//! `cases/modules/`.

use crate::support::expectations::{arguments, case_files};
use crate::support::{Run, Scratch};
use serde_json::Value;

fn sides(name: &str) -> [String; 2] {
    ["before", "after"].map(|side| format!("{}/cases/modules/{name}.{side}.ll", env!("CARGO_MANIFEST_DIR")))
}

fn results(run: &Run) -> Vec<Value> {
    run.json()["results"].as_array().unwrap().clone()
}

fn verdict_of(run: &Run, function: &str) -> Option<Value> {
    results(run).into_iter().find(|result| result["function"] == function).map(|result| result["verdict"].clone())
}

fn mismatches(text: &str, run: &Run) -> Vec<String> {
    let (mut left, mut found) = (results(run), Vec::new());
    for line in text.lines().filter_map(|line| line.strip_prefix("; expect ")) {
        let (subject, expected) = line.split_once(": ").unwrap();
        let (verdict, words) = expected.trim_end_matches(')').split_once(" (").unwrap_or((expected, ""));
        let result = left.iter().position(|result| result["function"] == subject).map(|at| left.remove(at));
        let agrees = |it: &Value| it["verdict"] == verdict && it["reason"].as_str().unwrap_or_default().contains(words);
        if !result.as_ref().is_some_and(agrees) {
            found.push(format!(
                "expected {line}, got {:?}",
                result.map(|it| format!("{} {}", it["verdict"], it["reason"]))
            ));
        }
    }
    found.extend(left.iter().map(|result| format!("unexpected {result}")));
    found
}

#[test]
fn module_cases_get_their_verdicts_also_when_converted() {
    let (scratch, mut found) = (Scratch::with(&[]), Vec::new());
    let files = case_files("modules");
    let names: Vec<_> = files.iter().filter_map(|it| it.file_name()?.to_str()?.strip_suffix(".before.ll")).collect();
    assert!(!names.is_empty());
    for name in names {
        let [before, after] = sides(name);
        let text = std::fs::read_to_string(&before).unwrap();
        let given = [&[&*before, &*after], &arguments(&text)[..]].concat();
        scratch.write("converted", scratch.refines(&[&["convert"], &given[..]].concat()).stdout);
        // A converted pair has no callers or callees to follow.
        let alone = text.replace("refuted (callees followed)", "unknown");
        let forms = [("", &text, scratch.report(&given)), (", converted", &alone, scratch.report(&["converted"]))];
        for (form, text, run) in forms {
            found.extend(mismatches(text, &run).into_iter().map(|mismatch| format!("{name}{form}: {mismatch}")));
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn only_the_named_functions_are_compared() {
    let [before, after] = sides("coming_and_going");
    let only = |name| Scratch::with(&[]).report(&[&before, &after, "--function", name]);
    let (kept, lost) = (only("other_half"), only("api"));
    assert_eq!((kept.status, kept.each("function")), (0, vec!["other_half".into()]));
    assert_eq!(
        (lost.status, lost.each("function"), lost.each("kind")),
        (1, vec!["@api".into()], vec!["symbol".into()])
    );
}

#[test]
fn a_premise_is_checked_wherever_its_own_result_goes() {
    let scratch = Scratch::with(&[]);
    for (case, standing, falling) in [
        ("new_promises", "of_small", "of_large"),
        ("new_demands", "met", "unmet"),
        ("recursive_promises", "ping", "ping_badly"),
    ] {
        let [before, after] = sides(case);
        let dump = |path| {
            format!(
                "*** IR Dump After Pass on [module] ***\n; ModuleID = 'm'\n{}",
                std::fs::read_to_string(path).unwrap()
            )
        };
        scratch.write("log", dump(&before).replacen("After", "Before", 1) + &dump(&after));
        for input in [&[&*before, &*after][..], &["log"]] {
            let check = |options: &[&str]| scratch.report(&[input, &["--cache", "cache"], options].concat());
            let shards = ["1/3", "2/3", "3/3"].map(|shard| check(&["--shard", shard]));
            for (function, verdict) in [(standing, "proved"), (falling, "unknown")] {
                assert_eq!(check(&["--function", function]).each("verdict"), [verdict], "{function} {input:?}");
                let sharded: Vec<_> = shards.iter().filter_map(|run| verdict_of(run, function)).collect();
                assert_eq!(sharded, [verdict], "{function} {input:?}");
            }
        }
    }
}

#[test]
fn the_library_holds_a_proof_to_its_premises() {
    let [before, after] = sides("new_promises").map(|path| std::fs::read_to_string(path).unwrap());
    let options = refines::Options::default().timeout(std::time::Duration::from_secs(120));
    let pairs = refines::Pair::parse_sides(&before, &after).unwrap();
    let verdict = |name| pairs.iter().find(|pair| pair.name() == name).unwrap().check(&options).verdict();
    assert_eq!([verdict("of_small"), verdict("of_large")], [refines::Verdict::Proved, refines::Verdict::Unknown]);
}

fn log(steps: &[(&str, &str)]) -> Run {
    let dump = |(pass, module): &(&str, &str)| format!("*** IR Dump After {pass} ***\n; ModuleID = 'm'\n{module}\n");
    Scratch::with(&[("log", &steps.iter().map(dump).collect::<String>().replacen("After", "Before", 1))])
        .report(&["log"])
}

#[test]
fn a_log_names_the_pass_that_changed_a_symbol() {
    let module = |linkage, value| format!("@x = {linkage}global i8 {value}\ndefine void @f() {{\n  ret void\n}}");
    let run = log(&[("First on f", &module("", 1)), ("Idle on f", &module("", 1)), ("Guilty on f", &module("", 2))]);
    assert_eq!((run.status, run.each("function"), run.each("step")), (1, vec!["@x".into()], vec!["Guilty".into()]));
    for (pass, status) in [("InternalizePass on [module]", 0), ("GlobalOptPass on [module]", 1)] {
        assert_eq!(log(&[("First on f", &module("", 1)), (pass, &module("internal ", 1))]).status, status, "{pass}");
    }
}

#[test]
fn a_function_may_be_emptied_only_on_its_way_out() {
    let module = |body: &str, result: &str| format!("{body}define ptr @f() {{\n  ret ptr {result}\n}}");
    let [whole, empty] = ["ret i8 1", "unreachable"].map(|it| format!("define linkonce_odr i8 @g() {{\n  {it}\n}}\n"));
    let verdicts = |result, last: &str| {
        let [first, second, third] = [&*whole, &empty, last].map(|body| module(body, result));
        log(&[("First on f", &first), ("InlinerPass on (f)", &second), ("Last on [module]", &third)]).each("verdict")
    };
    assert_eq!(verdicts("null", ""), ["proved"]);
    assert_eq!(verdicts("null", &empty), ["unsupported"]);
    assert_eq!(verdicts("@g", &empty), ["refuted"]);
}
