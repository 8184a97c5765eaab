//! The names that people know C++ and Rust symbols by.
//!
//! Only the symbol identifies a function: two symbols may have one readable name.

use cpp_demangle::{DemangleOptions, Symbol};
use regex_lite::{Captures, Regex};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::fmt::{self, Write};
use std::sync::LazyLock;

/// Back references let a short symbol stand for an exponentially long name.
const MAX_LENGTH: usize = 4096;
/// A name within a sentence or a list is abridged to about this many characters.
const BRIEF_LENGTH: usize = 90;

/// With its parameters, as in `geo::area(Shape const&)`. None if `symbol` is not mangled.
pub fn demangled(symbol: &str) -> Option<String> {
    spelled(symbol, DemangleOptions::new().no_return_type())
}

/// The demangled name if there is one, and otherwise the symbol.
pub fn readable(symbol: &str) -> Cow<'_, str> {
    demangled(symbol).map_or(symbol.into(), Cow::Owned)
}

/// Whether a user means `symbol` by `name`. `geo::max<int>(int, int)` is also `geo::max<int>` and `geo::max`.
pub fn is_named(symbol: &str, name: &str) -> bool {
    let is_path = |path: String| path == name || nested_up_to(&path, 0, false).is_some_and(|bare| bare == name);
    symbol == name || demangled(symbol).is_some_and(|full| full == name || path(symbol).is_some_and(is_path))
}

/// `text` with a brief name for each symbol in it. Symbols that would then look alike are kept apart.
pub fn within(text: &str) -> Cow<'_, str> {
    static MANGLED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b_[ZR][\w$.]*[\w$]").expect("the pattern is valid"));
    if !text.contains("_Z") && !text.contains("_R") {
        return text.into();
    }
    let symbols: Vec<_> = MANGLED.find_iter(text).map(|it| it.as_str()).collect();
    let mut names = FxHashMap::default();
    let spellings: [fn(&str) -> Option<String>; 2] = [|symbol| path(symbol).map(|it| abridged(&it)), demangled];
    for spelling in spellings {
        let mut owners = FxHashMap::<_, Vec<_>>::default();
        for &symbol in symbols.iter().filter(|&symbol| !names.contains_key(symbol)) {
            spelling(symbol).into_iter().for_each(|name| owners.entry(name).or_default().push(symbol));
        }
        let unshared = owners.into_iter().filter(|(_, symbols)| symbols.iter().all(|it| *it == symbols[0]));
        names.extend(unshared.map(|(name, symbols)| (symbols[0], name)));
    }
    MANGLED.replace_all(text, |found: &Captures| names.get(&found[0]).map_or(&found[0], String::as_str).to_string())
}

/// A long name without its innermost template arguments and parameters: `std::vector<...>::push_back(int const&)`.
pub fn abridged(name: &str) -> String {
    static QUALIFIED_TYPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b(?:[a-z0-9_]+::)+([A-Z])").expect("the pattern is valid"));
    if name.len() <= BRIEF_LENGTH {
        return name.into();
    }
    // Rust names a method `<core::slice::Iter<T> as core::iter::Iterator>::fold`. The type matters, and its module less.
    let is_method = name.starts_with('<');
    let name = if is_method { QUALIFIED_TYPE.replace_all(name, "$1") } else { name.into() };
    let mut shorter = (1..=3).rev().filter_map(|depth| nested_up_to(&name, depth, true));
    let fitting = shorter.find(|it| it.len() <= BRIEF_LENGTH);
    fitting.or_else(|| nested_up_to(&name, is_method.into(), true)).unwrap_or_else(|| name.into())
}

/// The name without its parameters.
fn path(symbol: &str) -> Option<String> {
    spelled(symbol, DemangleOptions::new().no_return_type().no_params())
}

fn spelled(symbol: &str, options: DemangleOptions) -> Option<String> {
    if !symbol.starts_with("_Z") && !symbol.starts_with("_R") {
        return None;
    }
    let mut name = Bounded::default();
    // Rust's older scheme is that of C++, with a hash of 17 characters as the last part.
    let rust = rustc_demangle::try_demangle(symbol).ok().filter(|_| symbol.starts_with("_R") || symbol.contains("17h"));
    let written = match rust {
        Some(rust) => name.write_str(&format!("{rust:#}")),
        None => Symbol::new(symbol).ok()?.structured_demangle(&mut name, &options),
    };
    (written.is_ok() && !name.0.is_empty()).then_some(name.0)
}

/// Fails once it would exceed `MAX_LENGTH`.
#[derive(Default)]
struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > MAX_LENGTH { Err(fmt::Error) } else { self.0.write_str(text) }
    }
}

/// Drops what is inside more than `depth` brackets, and leaves `<...>` in its place if `marks_gaps`.
/// None if the brackets do not pair up, as in `operator<`.
fn nested_up_to(name: &str, depth: usize, marks_gaps: bool) -> Option<String> {
    // These hold brackets that enclose no arguments, so they are set aside while brackets are counted.
    const WORDS: [(&str, &str); 3] = [("->", "\u{1}"), ("()", "\u{2}"), ("(anonymous namespace)", "\u{3}")];
    let name = WORDS.iter().fold(name.to_string(), |name, (word, mark)| name.replace(word, mark));
    let (mut kept, mut open) = (String::new(), 0_usize);
    for c in name.chars() {
        let (opens, closes) = (matches!(c, '<' | '('), matches!(c, '>' | ')'));
        open = open.checked_sub(closes.into())?;
        let is_edge = open == depth && (opens || closes);
        if open <= depth && (marks_gaps || !is_edge) {
            kept.push(c);
            kept.push_str(if is_edge && opens { "..." } else { "" });
        }
        open += usize::from(opens);
    }
    // Rust writes `::` before a function's generic arguments.
    let kept = kept.trim_end_matches("::").to_string();
    (open == 0).then(|| WORDS.iter().fold(kept, |name, (word, mark)| name.replace(mark, word)))
}
