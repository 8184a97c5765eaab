//! What `refines convert` writes after a `#`: the parts of the IR that only other dialects have.
//!
//! Users keep these files, so the format has types of its own, which only ever gain variants and optional fields. When
//! the IR changes, the conversions follow it. `cases/stored/` has every part of each released format.

mod function;
mod mirror;
mod module;

pub use mirror::{Stored, is_default};

use super::fail;
use super::syntax::Word;
use crate::graph::Graph;
use crate::read::tokens::Parsed;
use crate::verdict::{Assumption, Doubt, Gap};
use function::{Attributes, Effect, Global, Pointee, Target};
use module::{Change, Claim, Location};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub const FORMAT: u32 = 1;

/// Marks a rule as a pair from a compiler, which is proved if `before` always has UB.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Conversion {
    pub format: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub block: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub step: Option<String>,
    /// It is the rule before it, at another length of scalable vectors.
    #[serde(skip_serializing_if = "is_default")]
    pub continues: bool,
    /// The sides were written alike, under these assumptions, and so were never made into graphs.
    #[serde(skip_serializing_if = "is_default")]
    pub alike: Option<Vec<Assumption>>,
    /// It stands for this change outside the functions, and has no graphs either.
    #[serde(skip_serializing_if = "is_default")]
    pub module: Option<Change>,
    /// The other rules of its step that its proof relies on.
    #[serde(skip_serializing_if = "is_default")]
    pub premises: Vec<Claim>,
    #[serde(skip_serializing_if = "is_default")]
    pub location: Option<Location>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Internal {
    Effect(Effect),
    /// Of the global with this name.
    Address(String),
    /// The numbers in its contents count the statement's operands.
    Global(Global),
    Function(Traits),
}

/// What a graph says of its function as a whole.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Traits {
    #[serde(skip_serializing_if = "is_default")]
    pub target: Target,
    #[serde(skip_serializing_if = "is_default", rename = "promises")]
    pub attributes: Attributes,
    #[serde(skip_serializing_if = "is_default")]
    pub pointees: Vec<Pointee>,
    /// By their labels.
    #[serde(skip_serializing_if = "is_default")]
    pub finite_loops: Vec<String>,
    /// Whether each may be poison and whether undef, if that is not as in `before`.
    #[serde(skip_serializing_if = "is_default")]
    pub inputs: Vec<[bool; 2]>,
    #[serde(skip_serializing_if = "is_default")]
    pub lacks_poison: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub doubts: Vec<Doubt>,
    #[serde(skip_serializing_if = "is_default")]
    pub assumptions: Vec<Assumption>,
    #[serde(skip_serializing_if = "is_default")]
    pub gaps: Vec<Gap>,
}

impl Traits {
    /// Those that name no node or block.
    pub fn of(graph: &Graph) -> Self {
        let Graph {
            target,
            attributes,
            pointees,
            lacks_poison,
            doubts,
            assumptions,
            gaps,
            // The rule's statements hold these.
            inputs: _,
            result: _,
            nodes: _,
            blocks: _,
            globals: _,
            finite_loops: _,
            // No reader sets these, or they are about the text.
            excuses: _,
            source: _,
        } = graph;
        Self {
            target: target.store(),
            attributes: attributes.store(),
            pointees: pointees.store(),
            lacks_poison: *lacks_poison,
            doubts: doubts.store(),
            assumptions: assumptions.store(),
            gaps: gaps.store(),
            ..Self::default()
        }
    }
}

pub fn read<T: DeserializeOwned>(details: &Word) -> Parsed<T> {
    serde_json::from_str(&details.text)
        .or_else(|error| fail(details.span, format!("these details are damaged: {error}")))
}

pub fn write(details: &impl Serialize) -> Word {
    Word { text: serde_json::to_string(details).expect("all keys are strings"), ..Word::default() }
}
