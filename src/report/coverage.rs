//! The sizes at which a rule with size variables was decided.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const MAX_SHOWN: usize = 8;

/// For each variable its first and last value. It stands for all their combinations.
type Stretch = BTreeMap<String, [u32; 2]>;
type Point = IndexMap<String, u32>;

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Coverage {
    /// Each item gives the first and last value of each variable, and stands for all their combinations.
    pub proved: Vec<Stretch>,
    /// Where nothing satisfies the precondition, or `before` always has UB.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inapplicable: Vec<Stretch>,
    /// The smallest sizes with the result's verdict, unless that is `proved`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<BTreeMap<String, u32>>,
}

impl Coverage {
    pub fn new(proved: &[&Point], inapplicable: &[&Point], at: Option<&Point>) -> Self {
        Self {
            proved: gather(proved),
            inapplicable: gather(inapplicable),
            at: at.map(|at| at.clone().into_iter().collect()),
        }
    }

    pub fn proves(&self, sizes: &[(&str, u32)]) -> bool {
        let is_within = |(name, [first, last]): (&String, &[u32; 2])| {
            sizes.iter().any(|(own, value)| own == name && (first..=last).contains(&value))
        };
        self.proved.iter().any(|stretch| stretch.iter().all(is_within))
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        let lists = [("proved", &self.proved), ("never applies", &self.inapplicable)];
        lists
            .into_iter()
            .filter(|(_, list)| !list.is_empty())
            .map(|(what, list)| format!("{what} for {}", describe(list)))
    }
}

/// Joins neighbours along one variable after another.
fn gather(points: &[&Point]) -> Vec<Stretch> {
    let mut stretches: Vec<Stretch> =
        points.iter().map(|point| point.iter().map(|(name, &value)| (name.clone(), [value; 2])).collect()).collect();
    for name in points.first().into_iter().flat_map(|point| point.keys()) {
        let others =
            |it: &Stretch| it.iter().filter(|(own, _)| *own != name).map(|(_, ends)| *ends).collect::<Vec<_>>();
        stretches.sort_by_cached_key(|it| (others(it), it[name]));
        stretches.dedup_by(|next, last| {
            let ([first, end], [start, new_end]) = (last[name], next[name]);
            let goes_on = end + 1 == start && others(next) == others(last);
            last.extend(goes_on.then(|| (name.clone(), [first, new_end])));
            goes_on
        });
    }
    stretches
}

fn describe(stretches: &[Stretch]) -> String {
    let ends = |(name, &[first, last]): (&String, &[u32; 2])| {
        if first == last { format!("{name} = {first}") } else { format!("{name} = {first} to {last}") }
    };
    let shown = stretches.iter().take(MAX_SHOWN).map(|it| it.iter().map(ends).collect::<Vec<_>>().join(", "));
    let rest = stretches.len().checked_sub(MAX_SHOWN).filter(|&rest| rest > 0);
    shown.chain(rest.map(|rest| format!("and {rest} more, which the JSON report has"))).collect::<Vec<_>>().join("; ")
}
