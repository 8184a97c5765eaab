//! Faults that are planted in what LLVM's passes across functions make of a module, against running both modules.

mod generate;

use super::trial::{self, Tally, Verdict};
use crate::support::Scratch;
use fastrand::Rng;

const PASSES: [&str; 6] =
    ["ipsccp", "deadargelim", "argpromotion", "function-attrs,argpromotion", "inline", "ipsccp,deadargelim"];
const FAULTS_PER_MODULE: usize = 2;

/// Prints the calls, the result and the memory of `@entry`, for arguments that do and do not overlap its global.
const DRIVER: &str = r#"
@shared = external global [2 x i8]
@format = private constant [4 x i8] c"%d \00"
declare i32 @printf(ptr, ...)
declare i8 @entry(i8, i8, ptr)
define void @emit(i8 %byte) {
  %number = zext i8 %byte to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %number)
  %old = load i8, ptr @shared
  %new = add i8 %old, 1
  store i8 %new, ptr @shared
  ret void
}
define void @show(ptr %bytes) {
  %both = load i16, ptr %bytes, align 1
  %number = zext i16 %both to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %number)
  ret void
}
define i32 @main() {
start:
  %own = alloca i16
  store i16 2827, ptr %own
  br label %trial
trial:
  %x = phi i8 [ 0, %start ], [ %next, %trial ]
  %y = mul i8 %x, 37
  %overlaps = trunc i8 %x to i1
  %p = select i1 %overlaps, ptr @shared, ptr %own
  %result = call i8 @entry(i8 %x, i8 %y, ptr %p)
  call void @emit(i8 %result)
  call void @show(ptr %own)
  call void @show(ptr @shared)
  %next = add i8 %x, 1
  %more = icmp ult i8 %next, 24
  br i1 %more, label %trial, label %done
done:
  ret i32 0
}
"#;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    AsCompiled,
    RunsDifferently,
}

/// None if a fault has made it invalid.
fn behaviour(scratch: &Scratch, file: &str) -> Option<String> {
    let run = scratch.tool("lli-22", &["-O0", "--extra-module", file, "driver.ll"]);
    (run.status == 0).then_some(run.stdout)
}

/// That of its worst result.
fn verdict(scratch: &Scratch, after: &str) -> Verdict {
    trial::check(scratch, &["before.ll", after]).iter().map(|finding| finding.verdict).max().unwrap()
}

#[test]
fn a_module_that_runs_differently_is_not_proved() {
    let mut tally = Tally::new();
    for seed in trial::seeds(60) {
        let (mut random, passes) = (Rng::with_seed(seed), PASSES[seed as usize % PASSES.len()]);
        let scratch = Scratch::with(&[("before.ll", &generate::module(&mut random)), ("driver.ll", DRIVER)]);
        let after = trial::output(&scratch, "opt-22", &["-S", "-passes", passes, "before.ll"]);
        let describe = |after: &str| format!("seed {seed}, {passes}:\n{}\n{after}", scratch.read("before.ll"));
        scratch.write("after.ll", &after);
        let (expected, own) = (behaviour(&scratch, "before.ll").unwrap(), verdict(&scratch, "after.ll"));
        assert_ne!(own, Verdict::Refuted, "{}", describe(&after));
        tally.add(Step::AsCompiled, own);
        for _ in 0..FAULTS_PER_MODULE {
            let faulty = generate::plant_fault(&after, &mut random);
            scratch.write("faulty.ll", &faulty);
            if behaviour(&scratch, "faulty.ll").is_some_and(|it| it != expected) {
                let own = verdict(&scratch, "faulty.ll");
                assert!(own > Verdict::Bounded, "{}", describe(&faulty));
                tally.add(Step::RunsDifferently, own);
            }
        }
    }
    println!("{tally}");
    assert!(tally.share(Step::AsCompiled, Verdict::Proved) > 0.5, "{tally}");
    assert!(2 * tally.total(Step::RunsDifferently) > tally.total(Step::AsCompiled), "{tally}");
}
