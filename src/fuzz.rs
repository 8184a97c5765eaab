//! What `scripts/fuzz` runs. Only a build for fuzzing exports it.

use crate::ops::Custom;
use crate::read::{self, Log, Options};
use crate::source::Source;
use std::io::Cursor;

/// Reads `text` as `check` or `--encodings` would, whichever dialect it turns out to be, and says if it is accepted.
pub fn fuzz(text: &str) -> bool {
    let source = || Source::new("input", text);
    if text.trim_start().starts_with('(') {
        let Ok(custom) = Custom::parse(vec![source()]) else { return false };
        custom.operations().all(|(definition, form)| crate::encode::try_out(definition, form).is_ok())
    } else if read::is_pass_log(text) {
        Log::new("input".into(), Cursor::new(text.to_string()), Options::default())
            .all(|it| !matches!(it, read::Record::Error(_)))
    } else {
        read::within(&source().into(), &Options::default()).is_ok()
    }
}

#[test]
fn malformed_inputs_are_read_without_a_panic() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/cases/malformed");
    for file in std::fs::read_dir(folder).unwrap() {
        let path = file.unwrap().path();
        let is_accepted = fuzz(&std::fs::read_to_string(&path).unwrap());
        assert_eq!(is_accepted, path.extension().unwrap() == "accepted", "{path:?}");
    }
}
