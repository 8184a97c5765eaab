//! The lines that a reason cites. Under `run` they are in texts that the user never sees, so results quote them.

use super::Entry;
use super::escape::clipped;
use crate::source::Source;
use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

const MAX_QUOTE_LENGTH: usize = 400;

/// A reason cites a line of `after` as `at line 4`, or two as `at lines 4 and 7`.
static LINES_OF_AFTER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r",? at lines? (\d+)(?: and (\d+))?").expect("the pattern is valid"));

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Citation {
    /// A file, or the name of a text that was taken from a compiler, such as `after`.
    pub file: String,
    pub line: usize,
    pub text: String,
}

impl Entry {
    /// Quotes the lines that the reason cites. A counterexample has its own quotes.
    ///
    /// `sources` start with the text of `before` and that of `after`, or are the one that holds both.
    pub fn quote(&mut self, sources: &[&Source]) {
        let ([after] | [_, after, ..]) = *sources else { return };
        let Some(reason) = self.finding.reason.as_deref().filter(|_| self.finding.counterexample.is_none()) else {
            return;
        };
        let mut places = Vec::new();
        for found in LINES_OF_AFTER.captures_iter(reason) {
            places.extend(found.iter().skip(1).filter_map(|line| Some((after, line?.as_str().parse().ok()?))));
        }
        if let Some((_, name, line)) = split_place(reason) {
            places.extend(sources.iter().find(|it| it.name() == name).map(|&source| (source, line)));
        }
        places.dedup_by_key(|&mut (source, line)| (source.name(), line));
        let quote = |(source, line): (&Source, usize)| {
            let text = clipped(source.text_of_line(line)?.trim(), MAX_QUOTE_LENGTH);
            Some(Citation { file: source.name().into(), line, text })
        };
        self.cited = places.into_iter().filter_map(quote).collect();
    }
}

/// A reason may end in `(FILE:LINE)`. Gives what comes before that, the file and the line.
pub fn split_place(reason: &str) -> Option<(&str, &str, usize)> {
    let (rest, line) = reason.strip_suffix(')')?.rsplit_once(':')?;
    // The file's name may have brackets of its own.
    let mut closed = 0;
    let opening = rest.rfind(|c| {
        closed += i32::from(c == ')') - i32::from(c == '(');
        closed < 0
    })?;
    Some((rest[..opening].trim_end(), &rest[opening + 1..], line.parse().ok()?))
}

/// What a reason has in common with those that differ only in the lines that they cite.
pub fn without_places(reason: &str) -> String {
    let reason = split_place(reason).map_or(reason, |(what, ..)| what);
    if reason.contains(" at line") { LINES_OF_AFTER.replace_all(reason, "").into() } else { reason.into() }
}
