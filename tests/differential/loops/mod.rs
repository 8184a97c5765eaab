//! Faults that are planted in vectorised and unrolled loops, against running both for every small count and overlap.

mod generate;

use super::trial::{self, Tally, Verdict};
use crate::support::Scratch;
use fastrand::Rng;

const PASSES: [&[&str]; 4] = [
    &["-passes=loop-vectorize", "-force-vector-width=4", "-force-vector-interleave=1"],
    &["-passes=loop-vectorize", "-force-vector-width=2", "-force-vector-interleave=2"],
    &["-passes=loop-vectorize", "-force-vector-width=4", "-force-vector-interleave=2"],
    &["-passes=loop-unroll<runtime>", "-unroll-count=4", "-unroll-runtime-epilog"],
];
const FAULTS_PER_LOOP: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    AsCompiled,
    RunsDifferently,
}

/// None if a fault has made it invalid. A crash is a behaviour like any other.
fn behaviour(scratch: &Scratch, file: &str) -> Option<String> {
    (scratch.tool("llvm-as-22", &[file, "-o", "valid.bc"]).status == 0).then_some(())?;
    Some(scratch.tool("sh", &["-c", "lli-22 -O0 --extra-module valid.bc driver.ll; echo $?"]).stdout)
}

fn verdict(scratch: &Scratch, after: &str) -> Verdict {
    trial::check(scratch, &["before.ll", after, "--function", "entry"])[0].verdict
}

#[test]
fn a_loop_that_runs_differently_is_not_proved() {
    let mut tally = Tally::new();
    for seed in trial::seeds(16) {
        let (mut random, passes) = (Rng::with_seed(seed), PASSES[seed as usize % PASSES.len()]);
        let files = [("source.ll", &*generate::module(&mut random)), ("driver.ll", include_str!("driver.ll"))];
        let scratch = Scratch::with(&files);
        trial::output(&scratch, "opt-22", &["-S", "-passes=adce,loop-simplify,lcssa", "source.ll", "-o", "before.ll"]);
        let after = trial::output(&scratch, "opt-22", &[&["-S", "before.ll"], passes].concat());
        let describe = |after: &str| format!("seed {seed}:\n{}\n{after}", scratch.read("before.ll"));
        scratch.write("after.ll", &after);
        let (expected, own) = (behaviour(&scratch, "before.ll").unwrap(), verdict(&scratch, "after.ll"));
        assert_ne!(own, Verdict::Refuted, "{}", describe(&after));
        tally.add(Step::AsCompiled, own);
        for _ in 0..FAULTS_PER_LOOP {
            let faulty = generate::plant_fault(&after, &mut random);
            scratch.write("faulty.ll", &faulty);
            if behaviour(&scratch, "faulty.ll").is_some_and(|it| it != expected) {
                let own = verdict(&scratch, "faulty.ll");
                assert_ne!(own, Verdict::Proved, "{}", describe(&faulty));
                tally.add(Step::RunsDifferently, own);
            }
        }
    }
    println!("{tally}");
    assert!(tally.share(Step::AsCompiled, Verdict::Proved) > 0.5, "{tally}");
    assert!(tally.share(Step::RunsDifferently, Verdict::Refuted) > 0.5, "{tally}");
}
