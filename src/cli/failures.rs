//! Saves a pair that is not proved as files that `check` reads.

use crate::read::{self, Notation, Pair};
use crate::report::Finding;
use std::path::Path;

pub fn file_name(text: &str) -> String {
    text.chars().take(60).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect()
}

/// A step of a log is saved in its own dialect, and any other pair that has graphs as a rule.
pub fn save(folder: &Path, pair: &Pair, finding: &Finding) -> Result<(), String> {
    let files = match &pair.excerpts {
        Some([before, after]) => vec![("before.ll", before.text().into()), ("after.ll", after.text().into())],
        None if pair.content.graphs().is_empty() => return Ok(()),
        None => vec![("graph", read::write_rules(std::slice::from_ref(pair), Notation::Graph)?)],
    };
    // The hash keeps apart the steps of one pass, and those of processes that share the folder.
    let hash = crc32fast::hash(files.iter().map(|(_, text)| &**text).collect::<String>().as_bytes());
    let [function, step] = [&pair.function, pair.step.as_deref().unwrap_or_default()].map(file_name);
    // It goes last, so that the lines are those that the report names.
    let remark =
        format!("; {}: {:?}\n", finding.verdict.name(), (&pair.file, finding.reason.as_deref().unwrap_or_default()));
    files.into_iter().try_for_each(|(ending, text)| {
        let path = folder.join(format!("{function}-{step}-{hash:08x}.{ending}"));
        std::fs::write(&path, text + &remark)
            .map_err(|error| format!("{} could not be written: {error}", path.display()))
    })
}
