//! Saves the program that shows a counterexample.

use super::failures::file_name;
use crate::read::Pair;
use crate::reproduce;
use crate::witness::{Counterexample, Reproducer};
use std::io::Write;
use std::path::Path;

/// The error is a file that could not be written, as against a counterexample that has no program.
pub fn save(folder: &Path, pair: &Pair, counterexample: &Counterexample) -> Result<Reproducer, String> {
    let program = || {
        let experiment = counterexample.experiment.as_ref().ok_or("the time limit was reached")?;
        let graphs = pair.content.graphs().first_chunk().ok_or("the pair has no graphs")?;
        reproduce::program(graphs, &pair.function, experiment)
    };
    let program = match program() {
        Ok(program) => program,
        Err(why) => return Ok(Reproducer::Omitted(why)),
    };
    // The hash keeps apart the pairs of one name, and those of processes that share the folder.
    let hash =
        crc32fast::hash([&*pair.file, pair.step.as_deref().unwrap_or_default(), &program.text].join("\0").as_bytes());
    let path = folder.join(format!("{}-{hash:08x}.{}", file_name(&pair.function), program.ending));
    crate::run::replace_file(&path, |out| out.write_all(program.text.as_bytes()))
        .map_err(|error| format!("a reproducer could not be written to {}: {error}", folder.display()))?;
    Ok(Reproducer::File(path.display().to_string()))
}
