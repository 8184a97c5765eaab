//! `--function` and `--step`: what a run was limited to, and whether each of them selected anything.

use super::Report;
use crate::demangle;
use regex_lite::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The values of one option. In a build, a value is mistyped only if no compilation matched it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Filter {
    /// As they were given. If there is none, everything is selected.
    pub asked: BTreeSet<String>,
    /// Those of them that selected a pair, in whichever shard.
    pub matched: BTreeSet<String>,
}

/// A regular expression that is looked for in a step's name, whatever the case of its letters.
#[derive(Clone)]
pub struct StepPattern(Regex);

impl std::str::FromStr for StepPattern {
    type Err = regex_lite::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        RegexBuilder::new(text).case_insensitive(true).build().map(Self)
    }
}

impl Filter {
    /// `seen` are the functions of all pairs.
    pub fn of_functions(asked: &[String], seen: &BTreeSet<String>) -> Self {
        let is_seen = |name: &str| seen.iter().any(|symbol| demangle::is_named(symbol, name));
        let matched = asked.iter().filter(|name| is_seen(name.trim_start_matches('@')));
        Self { asked: asked.iter().cloned().collect(), matched: matched.cloned().collect() }
    }

    /// Nothing is matched until [`Self::admits_step`] has been asked.
    pub fn of_steps(patterns: &[StepPattern]) -> Self {
        Self { asked: patterns.iter().map(|it| it.0.as_str().into()).collect(), matched: BTreeSet::new() }
    }

    /// Whether `patterns` select the step. Records each one that does.
    pub fn admits_step(&mut self, patterns: &[StepPattern], step: Option<&str>) -> bool {
        let matching = patterns.iter().filter(|it| step.is_some_and(|step| it.0.is_match(step)));
        let matching: Vec<_> = matching.map(|it| it.0.as_str().to_string()).collect();
        let is_selected = patterns.is_empty() || !matching.is_empty();
        self.matched.extend(matching);
        is_selected
    }

    pub fn is_empty(&self) -> bool {
        self.asked.is_empty()
    }

    pub(super) fn append(&mut self, other: Self) {
        self.asked.extend(other.asked);
        self.matched.extend(other.matched);
    }
}

impl Report {
    /// Adds an error for each `--function` and `--step` that selected nothing.
    /// It is for a whole run, and not for one compilation of a build.
    pub fn reject_unmatched_filters(&mut self) {
        for (option, filter) in [("--function", &self.function_filter), ("--step", &self.step_filter)] {
            for value in filter.asked.difference(&filter.matched) {
                let error = format!("error: there is no pair for `{option} {}`\n", super::printable(value));
                if !self.errors.contains(&error) {
                    self.errors.push(error);
                }
            }
        }
    }

    /// Drops the results of the steps that `patterns` do not select.
    pub fn keep_steps(&mut self, patterns: &[StepPattern]) {
        let mut filter = Filter::of_steps(patterns);
        self.results.retain(|entry| filter.admits_step(patterns, entry.step.as_deref()));
        self.summary = super::Summary::of(&self.results);
        self.step_filter.append(filter);
    }
}
