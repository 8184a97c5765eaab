//! Splits a run into parts for several machines, and puts their reports together again.

use super::{Cost, Report, Summary};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;

/// Part `index` of `count`, counted from 1.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Shard {
    index: u32,
    count: u32,
}

const MAX_SHARDS: u32 = 100_000;

impl std::str::FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard = numbers.map(|(index, count)| Self { index, count });
        shard.filter(Self::is_valid).ok_or(format!("expected K/N, with K from 1 to N and N at most {MAX_SHARDS}"))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl Shard {
    pub(super) fn is_valid(&self) -> bool {
        (1..=self.count).contains(&self.index) && self.count <= MAX_SHARDS
    }

    /// It depends on the two names alone, and not on the folder, which may differ from machine to machine.
    pub fn holds(self, file: &str, function: &str) -> bool {
        let name = file.rsplit('/').next().unwrap_or(file);
        crc32fast::hash(format!("{name}\0{function}").as_bytes()) % self.count + 1 == self.index
    }
}

impl Report {
    /// A shard that is missing, or there more often than the others of the same inputs, is an error of the whole.
    pub fn merge(parts: Vec<Self>) -> Self {
        let (missing, mut whole) = (missing_shards(&parts), Self::new(Vec::new(), Vec::new(), Vec::new()));
        let mut errors = IndexSet::new();
        for mut part in parts {
            let of_results = part.results.iter_mut().map(|entry| &mut entry.directory);
            let directories = of_results.chain(part.unpaired.iter_mut().map(|it| &mut it.directory));
            directories.filter(|it| it.is_none()).for_each(|it| it.clone_from(&part.directory));
            whole.results.extend(part.results);
            whole.unpaired.extend(part.unpaired);
            whole.unchecked.extend(part.unchecked);
            whole.function_filter.append(part.function_filter);
            whole.step_filter.append(part.step_filter);
            errors.extend(part.errors);
            if let Some(cost) = part.cost {
                let sum = whole.cost.get_or_insert(Cost { compile_seconds: 0.0, check_seconds: 0.0 });
                // Every shard runs the compiler, and the plain build runs it once.
                let is_repeat = part.shard.is_some_and(|shard| shard.index > 1);
                *(if is_repeat { &mut sum.check_seconds } else { &mut sum.compile_seconds }) += cost.compile_seconds;
                sum.check_seconds += cost.check_seconds;
            }
        }
        errors.extend(missing);
        Self { summary: Summary::of(&whole.results), errors: errors.into_iter().collect(), ..whole }
    }
}

/// An error for each run that lacks a shard.
fn missing_shards(parts: &[Report]) -> Vec<String> {
    let mut runs = BTreeMap::<_, Vec<usize>>::new();
    for (shard, inputs) in parts.iter().filter_map(|part| Some((part.shard?, &part.inputs))) {
        let times_seen = runs.entry((shard.count, inputs)).or_insert_with(|| vec![0; shard.count as usize]);
        times_seen[shard.index as usize - 1] += 1;
    }
    let hint = if runs.len() > 1 { ", or the shards were made from different inputs" } else { "" };
    let mut errors = Vec::new();
    for ((count, _), times_seen) in runs {
        let most = times_seen.iter().copied().max().unwrap_or(0);
        let missing = (1..).zip(times_seen).filter(|&(_, times)| times < most);
        let missing: Vec<_> = missing.map(|(index, _)| Shard { index, count }.to_string()).collect();
        if !missing.is_empty() {
            errors.push(format!("error: a report is missing for shard {}{hint}\n", missing.join(", ")));
        }
    }
    errors
}
