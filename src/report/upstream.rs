//! The refutations that one known defect of the compiler explains, which a report shows together.

use super::{Entry, Report, Standing, Verdict, wording};
use indexmap::IndexMap;

/// How many of a defect's results are named in its line.
const MAX_NAMED: usize = 3;

pub struct Defect<'r> {
    pub link: &'r str,
    /// There is at least one.
    pub entries: Vec<&'r Entry>,
}

impl Entry {
    pub fn upstream(&self) -> Option<&str> {
        self.finding.upstream.as_deref().filter(|_| self.finding.verdict == Verdict::Refuted)
    }
}

impl Report {
    /// In the order in which they are first met.
    pub(super) fn defects(&self) -> Vec<Defect<'_>> {
        let mut by_link = IndexMap::<_, Vec<_>>::new();
        for (link, entry) in self.results.iter().filter_map(|entry| Some((entry.upstream()?, entry))) {
            by_link.entry(link).or_default().push(entry);
        }
        by_link.into_iter().map(|(link, entries)| Defect { link, entries }).collect()
    }

    /// The results that belong to no defect.
    pub(super) fn ungrouped(&self) -> impl Iterator<Item = &Entry> {
        self.results.iter().filter(|entry| entry.upstream().is_none())
    }
}

impl<'r> Defect<'r> {
    /// One that fails the build, if any does.
    pub fn worst(&self) -> &'r Entry {
        self.entries.iter().copied().find(|entry| entry.standing() == Standing::Fails).unwrap_or(self.entries[0])
    }

    /// What follows the verdict.
    pub fn line(&self) -> String {
        let named = self.entries.iter().map(|entry| format!("{} {}", entry.path(), entry.brief_title()));
        format!("{} by the known defect {} in {}", self.entries.len(), self.link, wording::listed(named, MAX_NAMED))
    }

    pub fn headline(&self) -> String {
        format!("{} {}", Verdict::Refuted.name(), self.line())
    }
}
