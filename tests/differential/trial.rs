//! How long a run is, what it asks the program, and the count of what came back.

use crate::support::{Run, Scratch};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::process::Command;
use std::str::FromStr;

fn setting<T: FromStr>(name: &str, default: T) -> T {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}

/// The seeds of a test that takes `count` of them by default.
pub fn seeds(count: u64) -> Range<u64> {
    let first = setting("REFINES_TEST_SEED", 0);
    first..first + count * setting("REFINES_TEST_EFFORT", 1)
}

/// They share a file and a process. Asking for more leaves the first ones as they are.
pub fn pairs_per_seed() -> usize {
    setting("REFINES_TEST_PAIRS", 10)
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Proved,
    Bounded,
    Unknown,
    Unsupported,
    Refuted,
}

#[derive(Debug, Deserialize)]
pub struct Finding {
    pub function: String,
    pub verdict: Verdict,
    pub reason: Option<String>,
    pub bound: Option<u32>,
    #[serde(default)]
    pub vacuous: bool,
}

impl Finding {
    /// The pairs of a file are named `src0`, `src1` and so on.
    pub fn number(&self) -> usize {
        self.function.trim_start_matches(char::is_alphabetic).parse().unwrap()
    }
}

/// A long run is faster with a release build, which `REFINES_TEST_BINARY` can name.
pub fn refines(scratch: &Scratch) -> Command {
    let binary = std::env::var_os("REFINES_TEST_BINARY").unwrap_or(env!("CARGO_BIN_EXE_refines").into());
    let mut command = Command::new(std::path::absolute(binary).unwrap());
    command.current_dir(scratch.path(""));
    command
}

/// What a program prints, which must succeed.
pub fn output(scratch: &Scratch, program: &str, arguments: &[&str]) -> String {
    let run = scratch.tool(program, arguments);
    assert_eq!(run.status, 0, "{program} {arguments:?}: {}", run.stderr);
    run.stdout
}

/// With one worker, since the tests already run side by side.
pub fn check(scratch: &Scratch, arguments: &[&str]) -> Vec<Finding> {
    let seconds = setting("REFINES_TEST_TIMEOUT", 2.0).to_string();
    let options = ["--format", "json", "--jobs", "1", "--timeout", &seconds, "--without", "explanation"];
    let run = Run::of(refines(scratch).arg("check").args(options).args(arguments));
    assert_ne!(run.status, 2, "{}", run.stderr);
    serde_json::from_value(run.json()["results"].take()).unwrap()
}

/// Verdicts, by what the oracle said.
pub struct Tally<Truth>(BTreeMap<(Truth, Verdict), usize>);

impl<Truth: Copy + Ord> Tally<Truth> {
    pub fn new() -> Self {
        Self(BTreeMap::new())
    }

    pub fn add(&mut self, truth: Truth, verdict: Verdict) {
        *self.0.entry((truth, verdict)).or_default() += 1;
    }

    pub fn total(&self, truth: Truth) -> usize {
        self.0.iter().filter(|((own, _), _)| *own == truth).map(|(_, count)| count).sum()
    }

    /// Of the pairs with that truth.
    pub fn share(&self, truth: Truth, verdict: Verdict) -> f64 {
        self.0.get(&(truth, verdict)).map_or(0, |&count| count) as f64 / self.total(truth) as f64
    }
}

impl<Truth: fmt::Debug> fmt::Display for Tally<Truth> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let parts = self.0.iter().map(|((truth, verdict), count)| format!("{count} {truth:?}/{verdict:?}"));
        out.write_str(&parts.collect::<Vec<_>>().join(", "))
    }
}
