//! `--encodings`, and `refines ops`.

use super::{Status, complain, print};
use crate::ops::{Custom, Library};
use crate::source::Source;
use std::io::Write;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Ops {
    /// An operation to show, or the start of the names to list, such as `x86.`
    name: Option<String>,
}

/// Adds the files to the library, and says whether they are sound. If not, it has said why.
pub fn load(files: &[PathBuf]) -> bool {
    let read = |path: &PathBuf| match std::fs::read_to_string(path) {
        Ok(text) => Ok(Source::new(path.display().to_string(), text)),
        Err(why) => Err(format!("error: {} could not be read: {why}\n", path.display())),
    };
    let errors = match files.iter().map(read).collect::<Result<_, _>>().and_then(Custom::install) {
        Err(error) => vec![error],
        Ok(custom) => {
            let errors =
                custom.operations().filter_map(|(definition, form)| crate::encode::try_out(definition, form).err());
            errors.map(|error| custom.render(&error)).collect()
        }
    };
    errors.iter().for_each(|error| complain(error));
    errors.is_empty()
}

pub fn ops(arguments: &Ops) -> Result<Status, String> {
    let (library, name) = (Library::get(), arguments.name.as_deref().unwrap_or_default());
    let text = library.describe(name).unwrap_or_else(|| library.list(name));
    if text.is_empty() {
        return Err(format!("no operation has a name that starts with `{name}`; `refines ops` lists them all"));
    }
    print(|out| out.write_all(text.as_bytes()))
}
