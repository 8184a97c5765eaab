//! Finds the names in LLVM's text without parsing it.

use rustc_hash::FxHashSet;
use std::ops::Range;

/// Where `text` spells `@symbol`, `%local`, `#group` or `!metadata`, outside strings and comments.
pub fn mentions(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    let past = move |from: usize, end: char| text[from..].find(end).map_or(text.len(), |length| from + length + 1);
    std::iter::from_fn(move || {
        loop {
            let start = at + bytes[at..].iter().position(|byte| b"@%#!\";".contains(byte))?;
            at = match (bytes[start], bytes.get(start + 1)) {
                (b'"', _) => past(start + 1, '"'),
                (b';', _) => past(start + 1, '\n'),
                (b'@' | b'%', Some(b'"')) => past(start + 2, '"'),
                _ => {
                    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-$._".contains(byte);
                    start + 1 + bytes[start + 1..].iter().take_while(is_in_name).count()
                }
            };
            if !matches!(bytes[start], b'"' | b';') && at > start + 1 {
                return Some(start..at);
            }
        }
    })
}

/// The symbols that `text` mentions, each with whether an argument list follows.
pub fn symbols(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let symbols = mentions(text).filter(|at| text[at.start..].starts_with('@'));
    symbols.map(|at| (&text[at.clone()], text[at.end..].starts_with('(')))
}

/// The symbols whose address is used for more than a call.
pub fn addressed(text: &str) -> FxHashSet<&str> {
    symbols(text).filter(|&(_, is_called)| !is_called).map(|(name, _)| name).collect()
}
