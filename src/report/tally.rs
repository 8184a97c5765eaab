//! Counts of results: in all, by step, by reason and by function.

use super::{Entry, Report, Standing, Verdict, citation, wording};
use crate::demangle;
use crate::source::Location;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::fmt;
use std::path::Path;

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

    pub fn total(self) -> usize {
        self.proved + self.not_proved()
    }

    pub fn not_proved(self) -> usize {
        self.bounded + self.refuted + self.unknown + self.unsupported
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

/// The steps that have a result other than `proved`, those with the most first.
pub fn by_step(report: &Report) -> Vec<(&str, Summary)> {
    let mut steps = IndexMap::<_, Summary>::new();
    for (step, entry) in report.results.iter().filter_map(|entry| Some((entry.step.as_deref()?, entry))) {
        steps.entry(step).or_default().add(entry.finding.verdict);
    }
    steps.sort_by_key(|_, summary| Reverse(summary.not_proved()));
    steps.into_iter().filter(|(_, summary)| summary.not_proved() > 0).collect()
}

/// Why pairs are `unknown` or `unsupported`, the most frequent first.
pub fn by_reason(report: &Report) -> Vec<(String, usize)> {
    let undecided =
        report.results.iter().filter(|entry| matches!(entry.finding.verdict, Verdict::Unknown | Verdict::Unsupported));
    let mut counts = IndexMap::<_, usize>::new();
    for reason in undecided.filter_map(|entry| entry.finding.reason.as_deref()) {
        *counts.entry(citation::without_places(reason)).or_default() += 1;
    }
    counts.sort_by_key(|_, count| Reverse(*count));
    counts.into_iter().map(|(reason, count)| (demangle::within(&reason).into(), count)).collect()
}

/// Results of one function with one verdict and one reason, which share a line. There is at least one.
pub struct Group<'r>(pub Vec<&'r Entry>);

/// What is neither refuted nor soundly proved: undecided and bounded results, and vacuous proofs.
/// Those that fail the build come first.
pub fn open_groups(report: &Report) -> Vec<Group<'_>> {
    let is_open = |entry: &&Entry| match entry.finding.verdict {
        Verdict::Proved => entry.finding.vacuous,
        verdict => verdict != Verdict::Refuted,
    };
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for entry in report.results.iter().filter(is_open) {
        let finding = &entry.finding;
        let reason = finding.reason.as_deref().filter(|_| finding.bound.is_none()).map(citation::without_places);
        let outcome = (finding.verdict.name(), finding.bound, reason, entry.known);
        groups.entry((&entry.directory, &entry.file, &entry.function, outcome)).or_default().push(entry);
    }
    groups.values_mut().for_each(|entries| entries.sort_by_key(|it| it.finding.suspicion.is_none()));
    groups.sort_by_key(|_, entries| (entries[0].standing() != Standing::Fails, entries[0].finding.suspicion.is_none()));
    groups.into_values().map(Group).collect()
}

impl<'r> Group<'r> {
    pub fn first(&self) -> &'r Entry {
        self.0[0]
    }

    /// A function from a system header is placed in the file that includes it.
    pub fn place(&self) -> String {
        let first = self.first();
        let is_foreign = |it: &Location| Path::new(&it.file).is_absolute() && it.file != first.file;
        if first.location.as_ref().is_some_and(is_foreign) { first.path() } else { first.place() }
    }

    /// Such as `f (SROAPass, InstCombinePass x3)`.
    pub fn title(&self) -> String {
        const MAX_STEPS: usize = 4;
        if let [only] = self.0[..] {
            return only.brief_title();
        }
        let mut steps = IndexMap::<_, usize>::new();
        self.0.iter().for_each(|entry| *steps.entry(entry.step.as_deref().unwrap_or("no step")).or_default() += 1);
        let steps =
            steps.iter().map(|(step, &times)| if times > 1 { format!("{step} x{times}") } else { step.to_string() });
        format!("{} ({})", demangle::abridged(self.first().name()), wording::listed(steps, MAX_STEPS))
    }
}
