//! What a check found.

use crate::report::{self, Entry, Finding};
use crate::{read, witness};
use std::fmt;

/// Whether `after` refines `before`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// It does, on all inputs.
    Proved,
    /// It does for as many trips of each loop as were followed.
    Bounded,
    /// It does not: there is a counterexample, or the reason names a symbol that was broken.
    Refuted,
    /// The time ran out, the rule never applies, or a mismatch could not be confirmed.
    Unknown,
    /// The pair uses something that is not encoded.
    Unsupported,
}

/// A verdict with its evidence. It is displayed as in the command's report.
pub struct Outcome(Box<Entry>);

/// Inputs on which `after` does something that `before` cannot. Values are spelled as in the command's report.
#[derive(Clone, Copy, Debug)]
pub struct Counterexample<'a>(&'a witness::Counterexample);

impl Outcome {
    pub(super) fn new(pair: &read::Pair, finding: Finding) -> Self {
        let read::Pair { file, function, block, step, location, .. } = pair.clone();
        Self(Entry { block, step, location, ..Entry::new(file, function, finding) }.into())
    }

    /// Whether `after` refines `before`.
    pub fn verdict(&self) -> Verdict {
        match self.0.finding.verdict {
            report::Verdict::Proved => Verdict::Proved,
            report::Verdict::Bounded => Verdict::Bounded,
            report::Verdict::Refuted => Verdict::Refuted,
            report::Verdict::Unknown => Verdict::Unknown,
            report::Verdict::Unsupported => Verdict::Unsupported,
        }
    }

    /// Why the pair is not proved, or what changed in a module. It is for people, and its wording may change.
    pub fn reason(&self) -> Option<&str> {
        self.0.finding.reason.as_deref()
    }

    /// What the verdict takes for granted.
    pub fn assumptions(&self) -> impl Iterator<Item = &str> {
        self.0.finding.assumptions.iter().map(String::as_str)
    }

    /// Whether the rule is proved where its size variables have these values, such as `[("N", 32)]`. All must be given.
    pub fn is_proved_at(&self, sizes: &[(&str, u32)]) -> bool {
        self.0.finding.sizes.as_ref().map_or(self.verdict() == Verdict::Proved, |coverage| coverage.proves(sizes))
    }

    /// There is one if the verdict on a function or a rule is [`Verdict::Refuted`].
    pub fn counterexample(&self) -> Option<Counterexample<'_>> {
        self.0.finding.counterexample.as_ref().map(Counterexample)
    }
}

impl<'a> Counterexample<'a> {
    /// The name and the value of each input.
    pub fn inputs(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        self.0.inputs.iter().map(|input| (&input.name[..], &input.value[..]))
    }

    /// What `before` returns, if it returns.
    pub fn before(&self) -> Option<&'a str> {
        self.0.before.result.as_deref()
    }

    /// What `after` returns, if it returns without undefined behaviour.
    pub fn after(&self) -> Option<&'a str> {
        self.0.after.result.as_deref()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.in_full().trim_end())
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outcome")
            .field("verdict", &self.verdict())
            .field("reason", &self.reason())
            .finish_non_exhaustive()
    }
}
