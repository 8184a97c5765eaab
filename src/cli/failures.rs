//! Saves a pair that is not proved as files that `check` reads, and the texts whose lines its finding cites.

use crate::read::{self, Notation, Pair};
use crate::report::Finding;
use crate::source::Source;
use std::io::Write;
use std::path::{Path, PathBuf};

const MAX_NAME: usize = 60;

pub fn file_name(text: &str) -> String {
    text.chars().take(MAX_NAME).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect()
}

/// A step of a log of LLVM's passes is saved in its own dialect, and any other pair as a rule. Gives the files' paths.
pub fn save(folder: &Path, pair: &Pair, finding: &Finding) -> Result<Vec<PathBuf>, String> {
    let (files, mut cited) = match &pair.excerpts {
        Some([before, after]) => (vec![("before.ll", before.text().into()), ("after.ll", after.text().into())], vec![]),
        None => (vec![("graph", read::write_rules(std::slice::from_ref(pair), Notation::Graph)?)], pair.sources()),
    };
    // The user has what was read from a file, but not what a compiler showed only to us.
    cited.retain(|source| !Path::new(source.name()).is_file());
    // The hash keeps apart the steps of one pass, and those of processes that share the folder.
    let hash = crc32fast::hash(files.iter().map(|(_, text)| &**text).collect::<String>().as_bytes());
    let [function, step] = [&pair.function, pair.step.as_deref().unwrap_or_default()].map(file_name);
    // It goes last, so that the lines are those that the report names.
    let mut remark =
        format!("; {}: {:?}\n", finding.verdict.name(), (&pair.file, finding.reason.as_deref().unwrap_or_default()));
    let (mut own, mut texts) = (Vec::new(), Vec::new());
    for source in cited {
        let name = name_of_text(source);
        remark += &format!("; {:?} is saved as {name}\n", source.name());
        texts.push((folder.join(name), source.text()));
    }
    for (ending, text) in files {
        own.push((folder.join(format!("{function}-{step}-{hash:08x}.{ending}")), text + &remark));
    }
    // Many steps cite one text.
    let new_texts = texts.iter().filter(|(path, _)| !path.is_file()).map(|(path, text)| (path, *text));
    let own_texts = own.iter().map(|(path, text)| (path, text.as_str()));
    for (path, text) in own_texts.chain(new_texts) {
        if let Err(error) = crate::run::replace_file(path, |out| out.write_all(text.as_bytes())) {
            // One side is of no use without the other.
            own.iter().for_each(|(path, _)| drop(std::fs::remove_file(path)));
            return Err(format!("the pair could not be saved in {}: {error}", folder.display()));
        }
    }
    Ok(own.into_iter().map(|(path, _)| path).chain(texts.into_iter().map(|(path, _)| path)).collect())
}

/// With this ending, a check of the folder passes over the text, which holds other steps too.
fn name_of_text(source: &Source) -> String {
    let name = source.name();
    let end = name.char_indices().nth_back(MAX_NAME - 1).map_or(name, |(start, _)| &name[start..]);
    format!("{}-{:08x}.txt", file_name(end), crc32fast::hash(source.text().as_bytes()))
}
