//! The results of a run. The field names here are the JSON report's, which `docs/command-line.md` describes.

mod text;

use crate::witness::Counterexample;
use serde::{Deserialize, Serialize};
use std::io::{self, Write};

#[derive(Serialize)]
pub struct Report {
    schema: u32,
    pub results: Vec<Entry>,
    pub unpaired: Vec<Unpaired>,
    /// Input that could not be read, as the messages on standard error.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<String>,
    summary: Summary,
}

#[derive(Serialize)]
pub struct Entry {
    pub file: String,
    pub function: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub block: Option<String>,
    pub step: Option<String>,
    #[serde(flatten)]
    pub finding: Finding,
    pub seconds: f64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Finding {
    pub verdict: Verdict,
    pub method: Option<String>,
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bound: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub vacuous: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assumptions: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<Counterexample>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Proved,
    Bounded,
    Refuted,
    Unknown,
    Unsupported,
}

#[derive(Serialize)]
pub struct Unpaired {
    pub file: String,
    /// None if the whole file has no partner.
    pub function: Option<String>,
    pub only_in: &'static str,
}

#[derive(Serialize)]
struct Summary {
    proved: usize,
    bounded: usize,
    refuted: usize,
    unknown: usize,
    unsupported: usize,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

impl Finding {
    pub fn new(verdict: Verdict) -> Self {
        Self {
            verdict,
            method: None,
            reason: None,
            kind: None,
            bound: None,
            vacuous: false,
            assumptions: Vec::new(),
            counterexample: None,
        }
    }

    pub fn because(verdict: Verdict, reason: &str) -> Self {
        Self { reason: Some(reason.into()), ..Self::new(verdict) }
    }

    pub fn out_of_time() -> Self {
        Self::because(Verdict::Unknown, "the time limit was reached")
    }
}

impl Report {
    pub fn new(results: Vec<Entry>, unpaired: Vec<Unpaired>, errors: Vec<String>) -> Self {
        let count = |verdict| results.iter().filter(|entry| entry.finding.verdict == verdict).count();
        let summary = Summary {
            proved: count(Verdict::Proved),
            bounded: count(Verdict::Bounded),
            refuted: count(Verdict::Refuted),
            unknown: count(Verdict::Unknown),
            unsupported: count(Verdict::Unsupported),
        };
        Self { schema: 1, results, unpaired, errors, summary }
    }

    pub fn write(&self, format: Format, out: &mut impl Write) -> io::Result<()> {
        match format {
            Format::Text => text::write(self, out)?,
            Format::Json => {
                serde_json::to_writer_pretty(&mut *out, self)?;
                writeln!(out)?;
            }
        }
        out.flush()
    }
}
