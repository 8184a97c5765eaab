//! Splits a run into parts for several machines, and puts their reports together again.

use super::Report;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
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
    /// A shard that is missing, or there more often than the others, is an error of the whole.
    pub fn merge(parts: Vec<Self>) -> Self {
        let shards: Vec<_> = parts.iter().filter_map(|part| part.shard).collect();
        let unchecked = parts.iter().flat_map(|part| part.unchecked.clone()).collect();
        let (mut results, mut unpaired, mut errors) = (Vec::new(), Vec::new(), Vec::new());
        for part in parts {
            results.extend(part.results);
            unpaired.extend(part.unpaired);
            errors.extend(part.errors.into_iter().filter(|error| !errors.contains(error)).collect::<Vec<_>>());
        }
        for count in shards.iter().map(|shard| shard.count).collect::<BTreeSet<_>>() {
            let mut seen = vec![0; count as usize];
            shards.iter().filter(|shard| shard.count == count).for_each(|shard| seen[shard.index as usize - 1] += 1);
            let most = seen.iter().copied().max().unwrap_or(0);
            let missing =
                (1..).zip(seen).filter(|&(_, times)| times < most).map(|(index, _)| Shard { index, count }.to_string());
            let missing: Vec<_> = missing.collect();
            errors.extend(
                (!missing.is_empty()).then(|| format!("error: a report is missing for shard {}\n", missing.join(", "))),
            );
        }
        Self { unchecked, ..Self::new(results, unpaired, errors) }
    }
}
