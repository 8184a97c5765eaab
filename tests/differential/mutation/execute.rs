//! The oracle: compiles each function and its mutant for the host, and runs them.

use super::generate::{Mutation, unit};
use crate::differential::trial::output;
use crate::support::Scratch;

/// For each, whether some input shows a difference. Undefined behaviour traps, and fails the test.
pub fn differences(mutations: &[Mutation]) -> Vec<bool> {
    let pairs: String = (0..mutations.len()).map(|at| format!("{{src{at}, tgt{at}}}, ")).collect();
    let program = format!(
        "{}{}typedef __typeof__(src0) function;\nstatic function *const pairs[][2] = {{{pairs}}};\n{}",
        unit("src", mutations.iter().map(|it| &it.original)),
        unit("tgt", mutations.iter().map(|it| &it.mutant)),
        include_str!("driver.c")
    );
    let scratch = Scratch::with(&[("run.c", &program)]);
    output(
        &scratch,
        "gcc",
        &["-w", "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error", "run.c", "-o", "run"],
    );
    output(&scratch, "./run", &[]).chars().map(|digit| digit == '1').collect()
}
