//! Rules as JSON. The structure is JSON's, and each string is read as the same thing in `.graph` text is.

mod places;
mod reading;
mod wire;
mod writing;

pub use writing::write;

use super::syntax::Document;
use crate::read::tokens::Parsed;
use crate::source::Diagnostic;
use places::Place;
use serde_json::value::RawValue;
use serde_path_to_error::Segment;

const VERSION: u32 = 1;

fn without_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

pub fn recognises(text: &str) -> bool {
    without_mark(text).trim_start().starts_with('{')
}

/// Reads `text`, and gives it to `then`. An error of either names its path.
pub fn read<T>(text: &str, then: impl FnOnce(Document) -> Parsed<T>) -> Parsed<T> {
    let whole: &RawValue = serde_json::from_str(without_mark(text)).map_err(|error| malformed(text, &error))?;
    let root = Place::of(text, whole, 0);
    let document = decode(whole, &root).and_then(|rules| reading::document(&rules, &root));
    document
        .and_then(then)
        .map_err(|error| Diagnostic::new(error.span, format!("${}: {}", root.path(error.span), error.message)))
}

fn decode(whole: &RawValue, root: &Place) -> Parsed<wire::Rules> {
    // Another version may have other fields, so it is the version that must be named.
    let version = serde_json::from_str::<serde_json::Value>(whole.get()).ok().and_then(|it| it["version"].as_u64());
    if let Some(version) = version.filter(|&version| version != u64::from(VERSION)) {
        let message = format!("this is version {version} of the format, but this release reads only {VERSION}");
        return Err(Diagnostic::new(root.field("version").span, message));
    }
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(whole.get())).map_err(|error| {
        let place = error.path().iter().fold(root, |place, segment| match segment {
            Segment::Seq { index } => place.item(*index),
            Segment::Map { key } => place.field(key),
            _ => place,
        });
        Diagnostic::new(place.span, message(error.inner()))
    })
}

fn malformed(text: &str, error: &serde_json::Error) -> Diagnostic {
    let lines = without_mark(text).split_inclusive('\n').take(error.line().saturating_sub(1));
    let line = text.len() - without_mark(text).len() + lines.map(str::len).sum::<usize>();
    let at = text.floor_char_boundary(line + error.column().saturating_sub(1));
    Diagnostic::new((at..at).into(), format!("this is not JSON: {}", message(error)))
}

/// Without the position, which is shown apart.
fn message(error: &serde_json::Error) -> String {
    let text = error.to_string();
    text.rsplit_once(" at line ").map_or(&text[..], |(message, _)| message).into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_published_schema_is_that_of_the_types() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/graph.schema.json");
        let schema = format!("{:#}\n", schemars::schema_for!(super::wire::Rules).to_value());
        if std::env::var_os("REFINES_WRITE_SCHEMA").is_some() {
            std::fs::write(path, &schema).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == schema, "run this test with REFINES_WRITE_SCHEMA=1");
    }
}
