//! The budget that the steps of a compilation share under `refines run`.

use crate::support::{Run, Scratch};
use std::process::Command;

/// InstCombine makes a test for overflow of it, which costs the solver more the wider it is.
fn overflow_test(width: u32) -> String {
    format!(
        "define i1 @overflows{width}(i{width} noundef %x, i{width} noundef %y) {{
  %product = mul i{width} %x, %y
  %back = udiv i{width} %product, %x
  %differs = icmp ne i{width} %back, %y
  ret i1 %differs
}}
"
    )
}

fn run(scratch: &Scratch, options: &str) -> Run {
    let words = format!("run {options} -- opt -passes=instcombine f.ll -o f.bc");
    let mut command = Command::new(env!("CARGO_BIN_EXE_refines"));
    command.args(words.split(' ')).current_dir(scratch.path(""));
    Run::of(command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")))
}

#[test]
fn steps_share_a_budget_whatever_the_workers_and_the_cache() {
    let scratch = Scratch::with(&[("f.ll", &[64, 2, 8].map(overflow_test).concat())]);
    let outcome = |run: &Run| ["verdict", "reason", "stopped_at_budget"].map(|field| run.each(field));
    let first = run(&scratch, "--format json --jobs 1 --cache cache");
    assert_eq!(first.each("verdict"), ["unknown", "proved", "proved"], "{first:#?}");
    assert_eq!(Vec::from_iter(first.each("stopped_at_budget").iter().map(|it| it == true)), [true, false, false]);
    assert_eq!(outcome(&run(&scratch, "--format json --jobs 2")), outcome(&first));

    let again = run(&scratch, "--format json --cache cache");
    assert_eq!((outcome(&again), again.each("cached")), (outcome(&first), vec![true.into(); 3]));
    let summary = run(&scratch, "--cache cache").stdout;
    assert!(summary.contains("1 step stopped at the shared budget; --timeout"), "{summary}");

    // What stopped at the budget is not taken for the last word.
    let timed = run(&scratch, "--format json --cache cache --timeout 0.5 --function overflows64");
    timed.assert_first_reason_has("time limit");
    assert!(timed.each("cached")[0].is_null() && timed.each("stopped_at_budget")[0].is_null(), "{timed:#?}");
}
