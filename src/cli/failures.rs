//! Saves a pair that is not proved as files that `check` reads.

use crate::read::Pair;
use crate::report::Finding;
use std::path::Path;

pub fn file_name(text: &str) -> String {
    text.chars().take(60).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect()
}

pub fn save(folder: &Path, pair: &Pair, finding: &Finding) -> Result<(), String> {
    let Some(excerpts) = &pair.excerpts else { return Ok(()) };
    let texts = excerpts.each_ref().map(|source| source.text());
    // The hash keeps apart the steps of one pass, and those of processes that share the folder.
    let hash = crc32fast::hash(texts.concat().as_bytes());
    let [function, step] = [&pair.function, pair.step.as_deref().unwrap_or_default()].map(file_name);
    // It goes last, so that the lines are those that the report names.
    let remark =
        format!("; {}: {:?}\n", finding.verdict.name(), (&pair.file, finding.reason.as_deref().unwrap_or_default()));
    for (side, text) in ["before", "after"].into_iter().zip(texts) {
        let path = folder.join(format!("{function}-{step}-{hash:08x}.{side}.ll"));
        std::fs::write(&path, [text, &remark].concat())
            .map_err(|error| format!("{} could not be written: {error}", path.display()))?;
    }
    Ok(())
}
