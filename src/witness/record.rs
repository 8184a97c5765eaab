//! A counterexample as reports carry it. The field names are the JSON report's, which `docs/counterexamples.md` describes.

use super::Experiment;
use serde::{Deserialize, Serialize};
use std::ops::Not;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Counterexample {
    pub inputs: Vec<Named>,
    /// What the execution depends on of the memory that it finds. Each `name` is an address.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub memory: Vec<Named>,
    pub before: Execution,
    pub after: Execution,
    /// What the two sides show where they differ, if that is a value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mismatch: Option<Mismatch>,
    /// Absent only if the time limit came first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blame: Option<Blame>,
    /// One change to `after` with which the pair was proved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<Suggestion>,
    /// With `--reproducer`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reproducer: Option<Reproducer>,
    /// If one was asked for: how to see the difference by running, or why it cannot be seen.
    #[serde(skip)]
    pub experiment: Option<Result<Experiment, String>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Mismatch {
    pub what: String,
    pub before: String,
    pub after: String,
}

/// The first statement of `after` that goes wrong.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Blame {
    /// The one that holds `after`.
    pub file: String,
    #[serde(flatten)]
    pub place: Place,
    pub cause: String,
    /// What `before` has in its stead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counterpart: Option<Place>,
    /// The statements from where poison or undef is made to where it is seen.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flow: Vec<Place>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Suggestion {
    pub action: Action,
    /// The flag or attribute to drop, or the value to freeze.
    pub subject: String,
    pub line: usize,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Drop,
    Freeze,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Reproducer {
    /// The path of the program.
    File(String),
    /// Why there is none.
    Omitted(String),
}

/// Where `before` has free choices, this is one of its executions; none of them matches.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Execution {
    /// The blocks that it goes through.
    #[serde(default)]
    pub path: Vec<String>,
    /// In the order in which they were computed, up to the first UB.
    pub values: Vec<Named>,
    /// The calls and the volatile and atomic accesses that happen.
    pub events: Vec<Place>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ub: Option<Place>,
    /// All statements, whether they run or not. Absent for a very large function.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub graph: Vec<Statement>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Named {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub value: String,
    pub line: usize,
    /// The difference is not computed from it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub incidental: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Place {
    pub line: usize,
    pub text: String,
}

/// An input, an instruction or the end of a block, as the source has it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Statement {
    #[serde(flatten)]
    pub place: Place,
    /// Absent for an input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub block: Option<String>,
    /// The statements whose values it uses, by their positions in `graph`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub operands: Vec<usize>,
    /// The first statements of the blocks that it branches to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub successors: Vec<usize>,
    /// In a loop, the one on the trip that goes wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shuffle: Option<Shuffle>,
    /// The other side has no statement like it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub changed: bool,
    /// The counterexample does not reach it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub skipped: bool,
    /// It is among the blame's `flow`.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub in_flow: bool,
    /// It is the blamed statement, or in `before` its counterpart.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub blamed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Shuffle {
    /// How many lanes it chooses from, in all operands together.
    pub sources: usize,
    /// For each lane of the result, the one that it takes; null for none.
    pub mask: Vec<Option<usize>>,
}
