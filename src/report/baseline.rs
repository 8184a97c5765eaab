//! The findings that a project knows of, which do not fail its build.

use super::anchor::joined;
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
    /// The file, from the root of the repository. A finding that is recorded without it stands for any of that name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    path: Option<String>,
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

/// `directory` is that of the entry's report.
fn path_of(entry: &Entry, directory: Option<&str>) -> String {
    joined(entry.directory.as_deref().or(directory), &entry.file)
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
            let path = Some(path_of(entry, report.directory.as_deref()));
            *counts.entry((Identity::of(entry), path, Outcome::of(entry))).or_default() += 1;
        }
        let findings =
            counts.into_iter().map(|((identity, path, outcome), count)| Known { identity, path, outcome, count });
        Self { baseline: FORMAT_VERSION, findings: findings.collect() }
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        super::parse_versioned(text, "baseline", FORMAT_VERSION)
    }

    pub fn mark(&self, Report { results, directory, .. }: &mut Report) {
        let mut left = BTreeMap::<_, Vec<_>>::new();
        self.findings.iter().for_each(|it| left.entry(&it.identity).or_default().push((it, it.count)));
        let mut open: Vec<_> = results.iter_mut().filter(|entry| entry.finding.verdict != Verdict::Proved).collect();
        // Neither an undecided result nor one that `--allow` passes anyway may use up the finding that another needs.
        open.sort_by_key(|entry| (entry.is_allowed, entry.finding.verdict != Verdict::Refuted));
        for entry in open {
            let (found, path) = (Outcome::of(entry), path_of(entry, directory.as_deref()));
            let known = left.get_mut(&Identity::of(entry)).into_iter().flatten();
            let covering = known.filter(|(it, count)| {
                *count > 0 && it.outcome.covers(&found) && it.path.as_ref().is_none_or(|own| *own == path)
            });
            if let Some((_, count)) = covering.min_by_key(|(it, _)| (it.outcome != found, it.path.is_none())) {
                (*count, entry.known) = (*count - 1, true);
            }
        }
    }
}
