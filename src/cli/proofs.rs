//! Saves a proof for people to read.

use crate::read::Pair;
use crate::report::{Finding, printable};
use std::io::Write;
use std::path::Path;

const NO_SIMULATION: &str = "There is no cut but the entry: the sides were compared as wholes.";

/// A function has several `simulations` if it has scalable vectors, one for each length.
pub fn save(path: &Path, pair: &Pair, finding: &Finding, simulations: &[String]) -> Result<(), String> {
    let write = |out: &mut Vec<u8>| {
        let step = pair.step.as_ref().map_or_else(String::new, |step| format!(" ({step})"));
        let method = finding.method.as_deref().unwrap_or_default();
        writeln!(out, "{}", printable(&format!("{} {}{step}: proved, by {method}", pair.file, pair.function)))?;
        finding.assumptions.iter().try_for_each(|assumption| writeln!(out, "assuming {}", printable(assumption)))?;
        if simulations.is_empty() {
            writeln!(out, "{NO_SIMULATION}")
        } else {
            write!(out, "{}", simulations.join("\n----\n"))
        }
    };
    crate::run::replace_file(path, write).map_err(|error| format!("{} could not be written: {error}", path.display()))
}
