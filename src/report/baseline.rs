//! The findings that a project knows of, which do not fail its build.

use super::{Entry, Report, Verdict};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    baseline: u32,
    findings: Vec<Known>,
}

/// Lines and reasons are left out, so that an edit elsewhere does not make a finding new.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Identity {
    file: String,
    function: String,
    step: Option<String>,
    /// Whether it is refuted. Which of the other verdicts a pair gets may depend on the machine's speed.
    refuted: bool,
}

#[derive(Serialize, Deserialize)]
struct Known {
    #[serde(flatten)]
    identity: Identity,
    /// One pass may run on a function several times.
    count: usize,
}

fn identity(entry: &Entry, refuted: bool) -> Identity {
    Identity { file: entry.file.clone(), function: entry.function.clone(), step: entry.step.clone(), refuted }
}

impl Baseline {
    pub fn of(report: &Report) -> Self {
        let mut counts = BTreeMap::<_, usize>::new();
        for entry in report.results.iter().filter(|entry| entry.finding.verdict != Verdict::Proved) {
            *counts.entry(identity(entry, entry.finding.verdict == Verdict::Refuted)).or_default() += 1;
        }
        Self {
            baseline: FORMAT_VERSION,
            findings: counts.into_iter().map(|(identity, count)| Known { identity, count }).collect(),
        }
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        super::parse_versioned(text, "baseline", FORMAT_VERSION)
    }

    /// A known refutation also covers a run in which that pair is left undecided, but not the other way round.
    pub fn mark(&self, results: &mut [Entry]) {
        let mut left = BTreeMap::<_, usize>::new();
        self.findings.iter().for_each(|known| *left.entry(known.identity.clone()).or_default() += known.count);
        for (is_refuted, was_refuted) in [(true, true), (false, false), (false, true)] {
            let is_open = |entry: &&mut Entry| !entry.known && entry.finding.verdict != Verdict::Proved;
            let mut open: Vec<_> = results.iter_mut().filter(is_open).collect();
            // One that `--allow` passes anyway must not use up the finding that another needs.
            open.sort_by_key(|entry| entry.is_allowed);
            for entry in open.into_iter().filter(|entry| (entry.finding.verdict == Verdict::Refuted) == is_refuted) {
                if let Some(count @ 1..) = left.get_mut(&identity(entry, was_refuted)) {
                    (*count, entry.known) = (*count - 1, true);
                }
            }
        }
    }
}
