//! The JSON form of rules. `docs/graph.schema.json` is generated from these types and their comments.

use serde::{Deserialize, Serialize, Serializer};

/// Rewrite rules for `refines`. Names, types and values are spelled as in `.graph` text.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Rules {
    #[serde(rename = "$schema", default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    /// Of this format.
    #[cfg_attr(test, schemars(range(min = 1, max = 1)))]
    pub version: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub macros: Vec<Macro>,
    pub rules: Vec<Rule>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Macro {
    pub name: String,
    #[serde(default, serialize_with = "one_a_line")]
    pub parameters: Vec<Parameter>,
    #[serde(serialize_with = "one_a_line")]
    pub body: Vec<Statement>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub name: String,
    /// Written by `refines convert`, for the same release to read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub converted: Option<serde_json::Value>,
    /// In place of the sides: what the rule uses that cannot be written here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unsupported: Option<String>,
    #[serde(rename = "for", default, skip_serializing_if = "Vec::is_empty", serialize_with = "one_a_line")]
    pub ranges: Vec<Range>,
    #[serde(default, skip_serializing_if = "Vec::is_empty", serialize_with = "one_a_line")]
    pub inputs: Vec<Input>,
    /// Preconditions, all of which hold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub require: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty", serialize_with = "one_a_line")]
    pub before: Vec<Statement>,
    #[serde(default, skip_serializing_if = "Vec::is_empty", serialize_with = "one_a_line")]
    pub after: Vec<Statement>,
}

/// The values of a size variable.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Range {
    pub name: String,
    /// Each is a first and a last value.
    #[serde(rename = "in")]
    pub stretches: Vec<[u32; 2]>,
}

/// It has a `type` or a `mask`.
#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Input {
    pub name: String,
    #[serde(rename = "type", default, skip_serializing_if = "Option::is_none")]
    pub ty: Option<String>,
    /// The number of entries, and of the lanes in each vector that it picks from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mask: Option<[Value; 2]>,
    /// It is a symbolic constant.
    #[serde(rename = "const", default, skip_serializing_if = "std::ops::Not::not")]
    pub is_constant: bool,
    /// It is not poison.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub defined: bool,
    /// It may be LLVM's undef.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub loose: bool,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
}

/// A node, the start of a block (`join`), or its end (`return`, `jump`, `cond`, `unreachable`).
#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Statement {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub ty: Option<String>,
    /// Without one, the node names its one argument.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub op: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<String>,
    /// Of a `call`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub callee: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<Value>,
    /// Of a `mux`, one for each argument after the selector; of a `phi`, a label for each argument.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<Value>,
    /// What text has in square brackets, such as a shuffle's mask.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub numbers: Vec<Value>,
    /// Of a `join`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub channels: Vec<Channel>,
    /// Where a `jump`, `cond` or `fork` goes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub to: Vec<Target>,
    /// Written by `refines convert`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub constant: bool,
    /// Written by `refines convert`, for the same release to read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<serde_json::Value>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Channel {
    pub label: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<Parameter>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Target {
    /// In a `cond`: a number, or `else`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<Value>,
    pub label: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<Value>,
}

/// An integer of at most 64 bits, or the text of a name, a literal or an expression.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a string, or an integer of at most 64 bits")]
pub enum Value {
    Signed(i64),
    Unsigned(u64),
    Text(String),
}

fn one_a_line<T: Serialize, S: Serializer>(items: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    let lines: Result<Vec<_>, _> = items.iter().map(serde_json::value::to_raw_value).collect();
    lines.map_err(serde::ser::Error::custom)?.serialize(serializer)
}
