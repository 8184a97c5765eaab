//! Counts of results: in all, by step and by reason.

use super::{Entry, Report, Verdict};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::fmt;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Summary {
    proved: usize,
    bounded: usize,
    refuted: usize,
    unknown: usize,
    unsupported: usize,
}

impl Summary {
    pub fn of<'e>(entries: impl IntoIterator<Item = &'e Entry>) -> Self {
        let mut summary = Self::default();
        entries.into_iter().for_each(|entry| summary.add(entry.finding.verdict));
        summary
    }

    fn add(&mut self, verdict: Verdict) {
        *match verdict {
            Verdict::Proved => &mut self.proved,
            Verdict::Bounded => &mut self.bounded,
            Verdict::Refuted => &mut self.refuted,
            Verdict::Unknown => &mut self.unknown,
            Verdict::Unsupported => &mut self.unsupported,
        } += 1;
    }

    pub fn counts(self) -> [(Verdict, usize); 5] {
        use Verdict::{Bounded, Proved, Refuted, Unknown, Unsupported};
        [
            (Proved, self.proved),
            (Bounded, self.bounded),
            (Refuted, self.refuted),
            (Unknown, self.unknown),
            (Unsupported, self.unsupported),
        ]
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.counts().map(|(verdict, count)| format!("{count} {}", verdict.name())).join(", "))
    }
}

/// The steps that have a result other than `proved`, in the order in which they first appear.
pub fn by_step(report: &Report) -> Vec<(&str, Summary)> {
    let mut steps = IndexMap::<_, Summary>::new();
    for (step, entry) in report.results.iter().filter_map(|entry| Some((entry.step.as_deref()?, entry))) {
        steps.entry(step).or_default().add(entry.finding.verdict);
    }
    steps.into_iter().filter(|(_, summary)| summary.counts()[1..].iter().any(|&(_, count)| count > 0)).collect()
}

/// Why pairs are `unknown` or `unsupported`, the most frequent first.
pub fn by_reason(report: &Report) -> Vec<(&str, usize)> {
    let undecided =
        report.results.iter().filter(|entry| matches!(entry.finding.verdict, Verdict::Unknown | Verdict::Unsupported));
    let mut counts = IndexMap::<_, usize>::new();
    undecided
        .filter_map(|entry| entry.finding.reason.as_deref())
        .for_each(|reason| *counts.entry(without_place(reason)).or_default() += 1);
    counts.sort_by_key(|_, count| Reverse(*count));
    counts.into_iter().collect()
}

/// A reason may end in `(FILE:LINE)`.
fn without_place(reason: &str) -> &str {
    let is_place = |text: &str| {
        text.strip_suffix(')').and_then(|it| it.rsplit_once(':')).is_some_and(|(_, line)| line.parse::<u32>().is_ok())
    };
    reason.rsplit_once(" (").filter(|(_, rest)| is_place(rest)).map_or(reason, |(what, _)| what)
}
