//! What the text and JSON reports say.

use crate::support;
use crate::support::{Run, SHIFT_ONE, Scratch, TIMES_TWO, UNSUPPORTED, function, pair};
use serde_json::json;

/// Only 127 shows the fault, so the report does not depend on how it is found.
fn overflowing() -> String {
    pair("", "%next = add i8 %x, 1\n  ret i8 %next", "%sum = add nsw i8 %x, 1\n  ret i8 %sum")
}

#[test]
fn a_refutation_shows_the_obligation_the_inputs_and_both_sides() {
    let run = Scratch::with(&[("f.ll", &overflowing())]).check(&["f.ll"]);
    let expected = "\
refuted     f.ll src: the result is poison in after but not in before
  at f.ll:6: %sum = add nsw i8 %x, 1
    `nsw` broken: 127 + 1 overflows i8
    it flows through lines 6 -> 7
  fix: without `nsw` at line 6, the pair is proved
  inputs
    %x: i8 = 127
  before
    %next: i8 = -128
    returns -128
  after
    %sum: i8 = poison
    returns poison
0 proved, 0 bounded, 1 refuted, 0 unknown, 0 unsupported
";
    assert_eq!((&*run.stdout, &*run.stderr), (expected, ""));
}

#[test]
fn undefined_behaviour_is_shown_with_its_line() {
    let run = Scratch::with(&[("f.ll", &pair("", "ret i8 0", "%q = udiv i8 0, %x\n  ret i8 %q"))]).check(&["f.ll"]);
    assert!(run.stdout.contains("undefined behaviour at line 5: %q = udiv i8 0, %x"), "{}", run.stdout);
}

#[test]
fn the_json_report_has_the_promised_fields() {
    let text = overflowing()
        + &pair("_same", TIMES_TWO, &TIMES_TWO.replace("%r", "%s"))
        + &pair("_odd", SHIFT_ONE, UNSUPPORTED);
    let run = Scratch::with(&[("f.ll", &text)]).report(&["f.ll"]);
    let report = run.json();
    assert_eq!(report["schema"], 1);
    assert_eq!(report["summary"], json!({"proved": 1, "bounded": 0, "refuted": 1, "unknown": 0, "unsupported": 1}));
    for result in report["results"].as_array().unwrap() {
        let fields = ["file", "function", "step", "verdict", "method", "reason"];
        assert!(fields.iter().all(|field| result.get(field).is_some()) && result["seconds"].is_number(), "{result}");
    }
    assert_eq!(run.each("verdict"), ["refuted", "proved", "unsupported"]);
    assert_eq!(run.each("method")[1], "identical");
    assert_eq!(run.each("kind")[0], "poison");
    let counterexample = &run.each("counterexample")[0];
    assert_eq!(counterexample["inputs"], json!([{"name": "%x", "type": "i8", "value": "127", "line": 1}]));
    assert_eq!(counterexample["before"]["result"], "-128");
    assert_eq!(counterexample["after"]["result"], "poison");
}

#[test]
fn a_vacuous_proof_comes_with_a_warning() {
    let scratch = Scratch::with(&[("f.ll", &pair("", "unreachable", TIMES_TWO))]);
    assert_eq!(scratch.report(&["f.ll"]).each("vacuous"), [true]);
    assert!(scratch.check(&["f.ll"]).stdout.contains("warning: before has undefined behaviour on every input"));
}

#[test]
fn a_name_cannot_start_a_line_of_the_report() {
    let run = Scratch::with(&[("f.ll", &function(r#""f\0Arefuted\1B""#, TIMES_TWO))]).check(&["f.ll", "f.ll"]);
    assert!(run.stdout.lines().count() == 2 && !run.stdout.contains('\x1b'), "{run:#?}");
}

#[test]
fn the_examples_get_their_verdicts() {
    let run = Run::of(&mut support::check(&["cases/examples", "--format=json", "--timeout=120"]));
    assert_eq!(run.each("function"), ["sum", "halve", "src"]);
    assert_eq!(run.each("verdict"), ["proved", "refuted", "refuted"]);
}

#[test]
fn a_proof_lists_what_it_assumes() {
    let assumptions = |text: &str, flags: &[&str]| {
        let report = Scratch::with(&[("pair.ll", text)]).report(&[&["pair.ll"], flags].concat()).json();
        assert_eq!(report["results"][0]["verdict"], "proved");
        report["results"][0]["assumptions"].to_string()
    };
    let scale = pair("", "%v = call i8 @llvm.vscale.i8()\n  ret i8 %v", "ret i8 1");
    assert_eq!(assumptions(&scale, &["--vscale", "1"]), r#"["vscale is 1"]"#);
    let double = pair("", "%r = mul nsw i8 %x, 2\n  ret i8 %r", "%r = add nsw i8 %x, %x\n  ret i8 %r");
    assert_eq!(assumptions(&double, &[]), "null");
    let third = |name| format!("%{name} = fdiv arcp float 1.0, 3.0\n  %{name}.i = fptosi float %{name} to i8\n  ");
    let once = format!("{}%r = or i8 %a.i, %a.i\n  ret i8 %r", third("a"));
    let twice = format!("{}{}%r = or i8 %a.i, %b.i\n  ret i8 %r", third("a"), third("b"));
    assert!(assumptions(&pair("", &once, &twice), &[]).contains("the same result when it is repeated"));
}

#[test]
fn the_refutations_of_a_known_defect_share_a_line_and_can_be_allowed() {
    const LINK: &str = "https://example.org/bugs/7";
    let text = ["_a", "_b", "_c"].map(|suffix| pair(suffix, "ret i8 0", "ret i8 1")).concat();
    let scratch = Scratch::with(&[("f.ll", &text)]);
    let mut report = scratch.report(&["f.ll"]).json();
    (0..2).for_each(|at| report["results"][at]["upstream"] = LINK.into());
    scratch.write("some.json", report.to_string());
    report["results"][2]["upstream"] = LINK.into();
    scratch.write("all.json", report.to_string());

    let line = format!("refuted     2 by the known defect {LINK} in f.ll src_a, f.ll src_b\n");
    assert!(scratch.refines(&["report", "some.json"]).stdout.contains(&line));
    for format in ["text", "github", "markdown", "sarif", "junit", "html"] {
        let shown = scratch.refines(&["report", "all.json", "--format", format]).stdout;
        assert_eq!(shown.matches("3 by the known defect").count(), 1, "{shown}");
    }
    let status = |file, allowed| scratch.refines(&["report", file, "--allow", allowed]).status;
    assert_eq!(
        [status("all.json", "unknown"), status("all.json", "upstream"), status("some.json", "upstream")],
        [1, 0, 1]
    );
}

#[test]
fn a_baseline_excuses_only_the_kind_of_refutation_that_it_records() {
    let scratch = Scratch::with(&[("f.ll", &overflowing())]);
    assert_eq!(scratch.check(&["f.ll", "--write-baseline", "known.json"]).status, 0);
    assert_eq!(scratch.check(&["f.ll", "--baseline", "known.json"]).status, 0);
    scratch.write("f.ll", pair("", "ret i8 0", "ret i8 1"));
    assert_eq!(scratch.check(&["f.ll", "--baseline", "known.json"]).status, 1);
    let finding = json!({"file": "f.ll", "function": "src", "step": null, "refuted": true, "count": 1});
    scratch.write("kindless.json", json!({"baseline": 1, "findings": [finding]}).to_string());
    assert_eq!(scratch.check(&["f.ll", "--baseline", "kindless.json"]).status, 0);
}

#[test]
fn a_filter_is_mistyped_only_if_no_compilation_of_a_build_matched_it() {
    let scratch = Scratch::with(&[("f.ll", &pair("", TIMES_TWO, SHIFT_ONE))]);
    let mut report = scratch.report(&["f.ll"]).json();
    for name in ["f", "g"] {
        report["function_filter"] = json!({"asked": ["f", "g"], "matched": [name]});
        scratch.write(&format!("parts/{name}.json"), report.to_string());
    }
    assert_eq!(scratch.refines(&["report", "parts"]).status, 0);
    let part = scratch.refines(&["report", "parts/f.json"]);
    assert!(part.status == 2 && part.stderr.contains("`--function g`"), "{part:#?}");
}
