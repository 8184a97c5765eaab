//! Exit statuses and options.

use crate::support::{SHIFT_ONE, SHIFT_TWO, Scratch, TIMES_TWO, UNSUPPORTED, function, pair};
use serde_json::json;

fn one_of_each() -> Scratch {
    let pairs = [("_right", SHIFT_ONE), ("_wrong", SHIFT_TWO), ("_odd", UNSUPPORTED)];
    Scratch::with(&[("f.ll", &pairs.map(|(suffix, after)| pair(suffix, TIMES_TWO, after)).concat())])
}

#[test]
fn the_status_is_that_of_the_worst_verdict() {
    let scratch = one_of_each();
    assert_eq!(scratch.check(&["f.ll", "--function", "src_right"]).status, 0);
    assert_eq!(scratch.check(&["f.ll", "--function", "src_right", "--function", "src_odd"]).status, 3);
    assert_eq!(scratch.check(&["f.ll"]).status, 1);
}

#[test]
fn allow_excuses_only_the_verdicts_that_it_names() {
    let scratch = one_of_each();
    let status = |name, allowed| scratch.check(&["f.ll", "--function", name, "--allow", allowed]).status;
    assert_eq!(status("src_odd", "unsupported"), 0);
    assert_eq!(status("src_odd", "bounded,unknown"), 3);
    assert_eq!(status("src_wrong", "bounded,unknown,unsupported"), 1);
    assert_eq!(status("src_wrong", "refuted"), 2);
}

#[test]
fn bad_usage_names_the_option() {
    let scratch = one_of_each();
    for [option, value] in [["--timeout", "0"], ["--timeout", "nan"], ["--jobs", "0"], ["--format", "x"], ["--x", "1"]]
    {
        scratch.check(&["f.ll", option, value]).assert_rejected(&[option]);
    }
    scratch.check(&[]).assert_rejected(&["Usage"]);
}

#[test]
fn function_selects_pairs_in_every_spelling() {
    let scratch = one_of_each();
    for option in ["--function=src_right", "--func=src_right", "-func=src_right", "--function=@src_right"] {
        assert_eq!(scratch.report(&["f.ll", option]).each("function"), ["src_right"], "{option}");
    }
}

#[test]
fn a_function_that_is_not_there_is_an_error() {
    let scratch = one_of_each();
    scratch.check(&["f.ll", "--function", "typo"]).assert_rejected(&["--function"]);
    let run = scratch.report(&["f.ll", "--function", "src_right", "--function", "typo"]);
    assert!(run.status == 2 && run.stderr.contains("`--function typo`"), "{run:#?}");
    assert_eq!(run.each("verdict"), ["proved"]);
}

#[test]
fn src_fn_and_tgt_fn_name_the_sides() {
    let scratch = Scratch::with(&[("f.ll", &(function("f", TIMES_TWO) + &function("f_new", SHIFT_TWO)))]);
    for names in [&["--src-fn", "f", "--tgt-fn", "f_new"][..], &["-src-fn=f", "-tgt-fn=@f_new"]] {
        let run = scratch.report(&[&["f.ll"], names].concat());
        assert_eq!(run.each("function"), ["f"]);
        assert_eq!(run.each("verdict"), ["refuted"]);
        assert_eq!(run.json()["unpaired"], json!([]));
    }
}

#[test]
fn bidirectional_also_checks_the_reverse() {
    let scratch = Scratch::with(&[("f.ll", &pair("", "%r = mul nsw i8 %x, 2\n  ret i8 %r", SHIFT_ONE))]);
    assert_eq!(scratch.check(&["f.ll"]).status, 0);
    for option in ["--bidirectional", "-bidirectional"] {
        let run = scratch.report(&["f.ll", option]);
        assert_eq!(run.each("verdict"), ["proved", "refuted"]);
        assert_eq!(run.each("step"), [json!(null), json!("reversed")]);
        assert_eq!(run.status, 1);
    }
}

#[test]
fn ruling_out_an_input_is_listed_with_the_proof() {
    let undef = pair("", TIMES_TWO, "%r = add i8 %x, %x\n  ret i8 %r");
    let poison = pair("", "ret i8 0", "%r = and i8 %x, 0\n  ret i8 %r");
    for (text, option, assumption) in
        [(undef, "-disable-undef-input", "no input is undef"), (poison, "--disable-poison-input", "no input is poison")]
    {
        let scratch = Scratch::with(&[("f.ll", &text.replace("noundef ", ""))]);
        assert_eq!(scratch.check(&["f.ll"]).status, 1, "{option}");
        let run = scratch.report(&["f.ll", option]);
        assert_eq!(run.each("verdict"), ["proved"]);
        assert!(run.each("assumptions")[0].as_array().unwrap().contains(&json!(assumption)));
    }
}

#[test]
fn results_keep_the_order_of_the_file_with_any_number_of_jobs() {
    let text: String = (0..20).map(|at| pair(&at.to_string(), TIMES_TWO, [SHIFT_ONE, SHIFT_TWO][at % 2])).collect();
    let scratch = Scratch::with(&[("f.ll", &text)]);
    let alone = scratch.report(&["f.ll", "--jobs", "1"]);
    assert_eq!(alone.each("function"), (0..20).map(|at| format!("src{at}")).collect::<Vec<_>>());
    assert_eq!(alone.each("verdict"), ["proved", "refuted"].repeat(10));
    for jobs in ["-j3", "--jobs=64"] {
        let together = scratch.report(&["f.ll", jobs]);
        for field in ["function", "verdict", "counterexample"] {
            assert_eq!(together.each(field), alone.each(field), "{jobs}");
        }
    }
}
