//! The results of a run. The field names here are the JSON report's, which `docs/command-line.md` describes.

mod anchor;
mod baseline;
mod citation;
mod counterexample;
mod coverage;
mod escape;
mod filter;
mod finding;
mod github;
mod html;
mod junit;
mod markdown;
mod overview;
pub mod picture;
pub mod premises;
mod sarif;
mod shard;
mod tally;
mod text;
mod upstream;
mod wording;

pub use baseline::Baseline;
pub use counterexample::write_evaluation;
pub use coverage::Coverage;
pub use escape::{printable, printable_lines};
pub use filter::{Filter, StepPattern};
pub use shard::Shard;

use crate::demangle;
use crate::source::Location;
use crate::verdict::Cause;
use crate::witness::Counterexample;
use anchor::Anchor;
use citation::Citation;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;
use tally::Summary;

const SCHEMA: u32 = 1;

/// What `refines` found. Later releases may add fields.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Report {
    pub schema: u32,
    /// Which part of a run this is, if it is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// Of a shard: a digest of all that the run read. The shards of one run, or of one compilation, have the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inputs: Option<String>,
    /// Where it ran, from the root of the repository, unless that is the root itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub directory: Option<String>,
    /// The names given with `--function`.
    #[serde(default, skip_serializing_if = "Filter::is_empty")]
    pub function_filter: Filter,
    /// The patterns given with `--step`.
    #[serde(default, skip_serializing_if = "Filter::is_empty")]
    pub step_filter: Filter,
    pub results: Vec<Entry>,
    pub unpaired: Vec<Unpaired>,
    /// The stages of the compilations that `refines` makes no claim about.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub unchecked: BTreeSet<String>,
    /// Why the report is not whole, as the messages on standard error.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<String>,
    /// Of `refines run`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
    pub summary: Summary,
}

/// CPU time, with that of all child processes.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Cost {
    /// The compiler's command, as it was given.
    pub compile_seconds: f64,
    /// All that `refines` adds: further runs of the compiler, reading and proving.
    pub check_seconds: f64,
}

/// How the text report is written.
#[derive(Clone, Copy, Default)]
pub struct Style {
    pub is_coloured: bool,
    pub listing: Listing,
}

/// Which results the text report lists.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Listing {
    /// Every one, in order.
    Verbose,
    /// Every one if they fit on a screen, and otherwise as `Compact`.
    #[default]
    Fitting,
    /// What is not proved, with refutations last.
    Compact,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Entry {
    pub file: String,
    /// In a report that was put together: the `directory` of the one that it came from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub directory: Option<String>,
    pub function: String,
    /// The readable name, if `function` is a C++ or Rust symbol.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub demangled: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub block: Option<String>,
    pub step: Option<String>,
    /// Where the function is in the source, if there is debug information.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// Of a result that is not proved: where a code host should show it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub anchor: Option<Anchor>,
    #[serde(flatten)]
    pub finding: Finding,
    /// The lines that the reason cites.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cited: Vec<Citation>,
    /// The files that `--save-failures` wrote for it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub saved: Vec<String>,
    pub seconds: f64,
    /// It came from the cache.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cached: bool,
    /// The baseline has it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub known: bool,
    #[serde(skip)]
    pub is_allowed: bool,
}

/// What a result means for a build.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Passes,
    /// By the baseline or by `--allow`.
    Excused,
    Fails,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Finding {
    pub verdict: Verdict,
    pub method: Option<String>,
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bound: Option<u32>,
    /// Of a rule with size variables.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sizes: Option<Coverage>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub vacuous: bool,
    /// Its share of the budget of `refines run` was spent. With `--timeout` it might be decided.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stopped_at_budget: bool,
    /// Of an undecided pair: a place and a state in which the sides differ. No input is known to lead there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suspicion: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assumptions: Vec<String>,
    /// Of a refutation: the public report of a known defect of the compiler that alone explains it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upstream: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<Counterexample>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cross_check: Option<CrossCheck>,
}

/// What the second solver of `--cross-check` said.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CrossCheck {
    /// How many queries it too found unsatisfiable.
    pub confirmed: u32,
    /// The query that only it could satisfy, numbered as by `--emit-smt`.
    pub disputed: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Proved,
    Bounded,
    Refuted,
    Unknown,
    Unsupported,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Unpaired {
    pub file: String,
    /// As for a result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub directory: Option<String>,
    /// Null if the whole file has no partner.
    pub function: Option<String>,
    pub only_in: Side,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Before,
    After,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Junit,
    Sarif,
    Github,
    Markdown,
    Html,
}

impl Format {
    pub fn of_file(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "txt" => Some(Self::Text),
            "json" => Some(Self::Json),
            "xml" => Some(Self::Junit),
            "sarif" => Some(Self::Sarif),
            "html" => Some(Self::Html),
            "md" => Some(Self::Markdown),
            _ => None,
        }
    }
}

impl Verdict {
    pub fn name(self) -> &'static str {
        ["proved", "bounded", "refuted", "unknown", "unsupported"][self as usize]
    }
}

impl Entry {
    pub fn new(file: String, function: String, finding: Finding) -> Self {
        Self {
            file,
            directory: None,
            demangled: demangled(&function),
            function,
            block: None,
            step: None,
            location: None,
            anchor: None,
            finding,
            cited: Vec::new(),
            saved: Vec::new(),
            seconds: 0.0,
            cached: false,
            known: false,
            is_allowed: false,
        }
    }

    pub fn standing(&self) -> Standing {
        match self.finding.verdict {
            Verdict::Proved => Standing::Passes,
            _ if self.known || self.is_allowed => Standing::Excused,
            _ => Standing::Fails,
        }
    }

    fn is_identical(&self) -> bool {
        self.finding.method.as_deref() == Some("identical")
    }

    /// The other side of `--bidirectional` is a step too, but no compiler's.
    fn is_step_of_compiler(&self) -> bool {
        self.step.as_deref().is_some_and(|step| step != crate::read::REVERSED)
    }
}

/// Of an entry's `function`, which has an `@` in front for a change to a symbol.
fn demangled(function: &str) -> Option<String> {
    let symbol = function.strip_prefix('@');
    symbol.map_or_else(|| demangle::demangled(function), |symbol| Some(format!("@{}", demangle::demangled(symbol)?)))
}

/// Reads JSON whose field `key` says which version of its format it has.
fn parse_versioned<T: DeserializeOwned>(text: &str, key: &str, version: u32) -> Result<T, String> {
    let json: serde_json::Value =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())?;
    match json[key].as_u64() {
        Some(own) if own == u64::from(version) => serde_json::from_value(json).map_err(|error| error.to_string()),
        Some(own) => Err(format!("its `{key}` is {own}, but this release knows only {version}")),
        None => Err(format!("it has no `{key}`, so it is another kind of file")),
    }
}

impl Finding {
    pub fn new(verdict: Verdict) -> Self {
        Self {
            verdict,
            method: None,
            reason: None,
            kind: None,
            bound: None,
            sizes: None,
            vacuous: false,
            stopped_at_budget: false,
            suspicion: None,
            assumptions: Vec::new(),
            upstream: None,
            counterexample: None,
            cross_check: None,
        }
    }

    pub fn because(verdict: Verdict, reason: &str) -> Self {
        Self { reason: Some(reason.into()), ..Self::new(verdict) }
    }

    pub fn out_of_time() -> Self {
        Self::because(Verdict::Unknown, &Cause::Time.to_string())
    }
}

impl Report {
    pub fn new(results: Vec<Entry>, unpaired: Vec<Unpaired>, errors: Vec<String>) -> Self {
        Self {
            schema: SCHEMA,
            shard: None,
            inputs: None,
            directory: None,
            function_filter: Filter::default(),
            step_filter: Filter::default(),
            summary: Summary::of(&results),
            results,
            unpaired,
            unchecked: BTreeSet::new(),
            errors,
            cost: None,
        }
    }

    /// Adds an error if nothing was proved. A shard may rightly have no proof, so that is left to the whole.
    /// Pairs with identical sides need no prover, so they count only if there are no others.
    pub fn require_proof(&mut self) -> Option<&str> {
        let changed: Vec<_> = self.results.iter().filter(|entry| !entry.is_identical()).collect();
        let is_proof = |entry: &&Entry| entry.finding.verdict == Verdict::Proved;
        if self.shard.is_some() || changed.iter().any(is_proof) || changed.is_empty() && !self.results.is_empty() {
            return None;
        }
        Some(self.errors.push_mut("error: nothing was proved\n".into()))
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let mut report: Self = parse_versioned(text, "schema", SCHEMA)?;
        for entry in report.results.iter_mut().filter(|entry| entry.demangled.is_none()) {
            entry.demangled = demangled(&entry.function);
        }
        if report.shard.is_none_or(|shard| shard.is_valid()) {
            Ok(report)
        } else {
            Err("its `shard` is out of range".into())
        }
    }

    pub fn write(&self, format: Format, style: Style, out: &mut impl Write) -> io::Result<()> {
        match format {
            Format::Text => text::write(self, style, out)?,
            Format::Json => writeln!(out, "{}", escape::printable_json(&serde_json::to_string_pretty(self)?))?,
            Format::Junit => junit::write(self, out)?,
            Format::Sarif => writeln!(out, "{}", escape::printable_json(&format!("{:#}", sarif::of(self))))?,
            Format::Github => github::write(self, out)?,
            Format::Html => html::write(self, out)?,
            Format::Markdown => markdown::write(self, out)?,
        }
        out.flush()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_published_schema_is_that_of_the_types() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/report.schema.json");
        let schema = format!("{:#}\n", schemars::schema_for!(super::Report).to_value());
        if std::env::var_os("REFINES_WRITE_SCHEMA").is_some() {
            std::fs::write(path, &schema).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == schema, "run this test with REFINES_WRITE_SCHEMA=1");
    }
}
