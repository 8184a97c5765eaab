//! `refines reduce` and `refines eval`.

use crate::support::{SHIFT_ONE, SHIFT_TWO, Scratch, TIMES_TWO, pair};
use serde_json::json;

const MODULE: &str = "@count = global i32 0
declare void @note(i32)

define i32 @f(i32 %0, i32 %1, i1 %2) #0 {
  %4 = mul i32 %0, %1
  call void @note(i32 %4)
  br i1 %2, label %5, label %7

5:
  store i32 %1, ptr @count
  %6 = sdiv i32 %4, 4
  br label %7

7:
  %8 = phi i32 [ %6, %5 ], [ 0, %3 ]
  ret i32 %8
}

attributes #0 = { nounwind }
";

#[test]
fn a_module_is_cut_down_to_the_rewrite_and_llvm_still_reads_it() {
    let scratch = Scratch::with(&[("a.ll", MODULE), ("b.ll", &MODULE.replace("sdiv i32 %4, 4", "ashr i32 %4, 2"))]);
    let run = scratch.refines(&["reduce", "a.ll", "b.ll", "--output", "small.ll", "--timeout", "120"]);
    assert_eq!(run.status, 0, "{run:#?}");
    let small = scratch.read("small.ll");
    let code: Vec<_> = small
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split_once(" i32")?.0.split(' ').next_back())
        .collect();
    assert_eq!(code, ["sdiv", "ret", "ashr", "ret"], "{small}");
    assert!(!small.contains("@note") && !small.contains('#'), "{small}");
    assert_eq!(scratch.tool("llvm-as", &["small.ll"]).status, 0, "{small}");
    assert_eq!(scratch.report(&["small.ll"]).each("kind"), ["value"]);
}

#[test]
fn a_rule_is_cut_out_of_its_file() {
    let rule = |name: &str, last: &str| {
        let side = |op: &str| format!("{{\n    a: i8 = xor x, 5\n    r: i8 = {op}\n    return r\n  }}");
        format!("rule {name} {{\n  input x: i8\n  before {}\n  after {}\n}}\n", side("divs a, 2"), side(last))
    };
    let scratch = Scratch::with(&[("f.graph", &(rule("right", "divs a, 2") + &rule("wrong", "shrs a, 1")))]);
    let expected = "rule wrong {\n  input x: i8\n  before {\n    r: i8 = divs x, 2\n    return r\n  }\n  after {\n    r: i8 = shrs x, 1\n    return r\n  }\n}\n";
    assert_eq!(scratch.refines(&["reduce", "f.graph", "--timeout", "120"]).stdout, expected);
}

#[test]
fn only_a_refuted_pair_can_be_reduced() {
    let scratch = Scratch::with(&[("f.ll", &pair("", TIMES_TWO, SHIFT_ONE))]);
    scratch.refines(&["reduce", "f.ll"]).assert_rejected(&["no pair is refuted"]);
}

#[test]
fn both_sides_run_on_the_given_values() {
    let scratch = Scratch::with(&[("f.ll", &pair("", TIMES_TWO, SHIFT_TWO))]);
    let expected = "  inputs\n    %x: i8 = -3\n  before\n    %r: i8 = -6\n    returns -6\n  after\n    %r: i8 = -12\n    returns -12\n";
    assert_eq!(scratch.refines(&["eval", "f.ll", "--input", "x=-3"]).stdout, expected);
    let after = scratch.refines(&["eval", "f.ll", "--input", "%x=0x11", "--side", "after", "--format", "json"]).json();
    assert_eq!((&after["after"]["result"], after.get("before")), (&json!("68"), None));
}

#[test]
fn one_function_runs_on_lanes_floats_and_memory() {
    let text = "define <2 x float> @f(<2 x float> %v, ptr %p) {\n%n = load i16, ptr %p\n%x = uitofp i16 %n to float\n\
                %w = insertelement <2 x float> %v, float %x, i32 1\n%r = fadd <2 x float> %w, %v\nret <2 x float> %r\n}\n";
    let arguments = [
        "eval",
        "f.ll",
        "--input",
        "v=<poison, 0.5>",
        "--input",
        "p=buffer+2",
        "--memory",
        "buffer+2=1,0x02",
        "--format=json",
    ];
    let run = Scratch::with(&[("f.ll", text)]).refines(&arguments).json();
    assert_eq!(run["before"]["result"], "<poison, 513.5 (0x44006000)>");
    assert_eq!(run["inputs"][1]["value"], "buffer + 2");
}

#[test]
fn bad_values_and_unclear_choices_are_rejected() {
    let scratch = Scratch::with(&[
        ("f.ll", &pair("", TIMES_TWO, SHIFT_TWO)),
        ("two.ll", &(pair("1", TIMES_TWO, SHIFT_TWO) + &pair("2", TIMES_TWO, SHIFT_TWO))),
    ]);
    let cases = [
        ("x", "is not NAME=VALUE"),
        ("y=1", "there is no input `y`; there are: %x"),
        ("x=256", "cannot be `256`"),
        ("x=-129", "cannot be `-129`"),
        ("x=poison", "cannot be `poison`"),
        ("x=1,2", "has 1 lanes, not 2"),
    ];
    for (input, message) in cases {
        scratch.refines(&["eval", "f.ll", "--input", input]).assert_rejected(&[message]);
    }
    scratch.refines(&["eval", "f.ll"]).assert_rejected(&["`%x`, of type i8, needs an --input"]);
    scratch.refines(&["eval", "f.ll", "--input", "x=1", "--memory", "p=1"]).assert_rejected(&["ADDRESS=BYTE"]);
    scratch.refines(&["graph", "two.ll"]).assert_rejected(&["there are 2 pairs", "--function \"src2\""]);
    scratch.refines(&["graph", "missing.ll"]).assert_rejected(&["missing.ll could not be read"]);
}
