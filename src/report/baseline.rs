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
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Outcome {
    /// Which of the other verdicts a pair gets may depend on the machine's speed.
    refuted: bool,
    /// The obligation that failed. A refutation that is recorded without one stands for any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    kind: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Known {
    #[serde(flatten)]
    identity: Identity,
    #[serde(flatten)]
    outcome: Outcome,
    /// One pass may run on a function several times.
    count: usize,
}

impl Identity {
    fn of(entry: &Entry) -> Self {
        Self { file: entry.file.clone(), function: entry.function.clone(), step: entry.step.clone() }
    }
}

impl Outcome {
    fn of(entry: &Entry) -> Self {
        let refuted = entry.finding.verdict == Verdict::Refuted;
        Self { refuted, kind: entry.finding.kind.clone().filter(|_| refuted) }
    }

    /// A known refutation also covers a run in which that pair is left undecided, but not the other way round.
    fn covers(&self, found: &Self) -> bool {
        !found.refuted || self.refuted && (self.kind.is_none() || self.kind == found.kind)
    }
}

impl Baseline {
    pub fn of(report: &Report) -> Self {
        let mut counts = BTreeMap::<_, usize>::new();
        for entry in report.results.iter().filter(|entry| entry.finding.verdict != Verdict::Proved) {
            *counts.entry((Identity::of(entry), Outcome::of(entry))).or_default() += 1;
        }
        let findings = counts.into_iter().map(|((identity, outcome), count)| Known { identity, outcome, count });
        Self { baseline: FORMAT_VERSION, findings: findings.collect() }
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        super::parse_versioned(text, "baseline", FORMAT_VERSION)
    }

    pub fn mark(&self, results: &mut [Entry]) {
        let mut left = BTreeMap::<_, Vec<_>>::new();
        self.findings.iter().for_each(|it| left.entry(&it.identity).or_default().push((&it.outcome, it.count)));
        let mut open: Vec<_> = results.iter_mut().filter(|entry| entry.finding.verdict != Verdict::Proved).collect();
        // Neither an undecided result nor one that `--allow` passes anyway may use up the finding that another needs.
        open.sort_by_key(|entry| (entry.is_allowed, entry.finding.verdict != Verdict::Refuted));
        for entry in open {
            let found = Outcome::of(entry);
            let known = left.get_mut(&Identity::of(entry)).into_iter().flatten();
            let covering = known.filter(|(outcome, count)| *count > 0 && outcome.covers(&found));
            if let Some((_, count)) = covering.min_by_key(|(outcome, _)| **outcome != found) {
                (*count, entry.known) = (*count - 1, true);
            }
        }
    }
}
