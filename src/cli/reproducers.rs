//! Saves the program that shows a counterexample.

use super::failures::file_name;
use crate::read::Pair;
use crate::reproduce;
use crate::witness::{Counterexample, Reproducer};
use std::path::Path;

pub fn save(folder: &Path, pair: &Pair, counterexample: &Counterexample) -> Reproducer {
    let saved = || {
        let experiment = counterexample.experiment.as_ref().ok_or("the time limit was reached")?;
        let graphs = pair.content.graphs().first_chunk().ok_or("the pair has no graphs")?;
        let program = reproduce::program(graphs, &pair.function, experiment)?;
        // The hash keeps apart the pairs of one name, and those of processes that share the folder.
        let hash = crc32fast::hash(format!("{} {:?} {}", pair.file, pair.step, program.text).as_bytes());
        let path = folder.join(format!("{}-{hash:08x}.{}", file_name(&pair.function), program.ending));
        std::fs::write(&path, program.text)
            .map_err(|error| format!("{} could not be written: {error}", path.display()))?;
        Ok(path.display().to_string())
    };
    saved().map_or_else(Reproducer::Omitted, Reproducer::File)
}
