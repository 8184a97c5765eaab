//! The lines of a dump as its grammar has them, which are not quite those of the file.

use super::program::without_uid;
use crate::source::Span;
use std::borrow::Cow;

/// Editors and web pages put this in place of a space. GCC itself prints only ASCII spaces.
const NO_BREAK_SPACE: char = '\u{a0}';

/// Each line that is not empty, with its indentation, and the place of what follows that.
///
/// GCC spells out a structure that has no tag wherever it occurs, with a line for each member. That is joined into one
/// line, in which it stands as `struct {first,second}`.
pub fn lines(text: &str, within: Span) -> impl Iterator<Item = (Span, Cow<'_, str>)> {
    let mut lines = file_lines(text, within).peekable();
    std::iter::from_fn(move || {
        let (mut span, mut line) = lines.next()?;
        while ends_in_record_keyword(&line) && lines.next_if(|(_, next)| next.trim_start() == "{").is_some() {
            let (last, members, rest) = record(&mut lines)?;
            (span, line) = (span.to(last), format!("{line} {{{}}}{rest}", members.join(",")).into());
        }
        Some((span, line))
    })
}

fn file_lines(text: &str, within: Span) -> impl Iterator<Item = (Span, Cow<'_, str>)> {
    let lines = text[within.range()].split_inclusive(['\n', '\r']).scan(within.range().start, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        let line = line.trim_end();
        let span = (start + line.len() - line.trim_start().len()..start + line.len()).into();
        Some((span, if line.is_ascii() { line.into() } else { Cow::from(line.replace(NO_BREAK_SPACE, " ")) }))
    });
    lines.filter(|(_, line)| !line.is_empty())
}

fn ends_in_record_keyword(line: &str) -> bool {
    let before = line.strip_suffix("struct").or_else(|| line.strip_suffix("union"));
    before.is_some_and(|before| !before.ends_with(|c: char| c.is_alphanumeric() || c == '_'))
}

/// After the opening brace: the place of the last line, the names of the members, and what follows the closing brace.
fn record<'a>(lines: impl Iterator<Item = (Span, Cow<'a, str>)>) -> Option<(Span, Vec<String>, String)> {
    let (mut depth, mut members) = (1, Vec::new());
    for (span, line) in lines {
        let line = line.trim_start();
        depth += i32::from(line == "{") - i32::from(line.starts_with('}'));
        match depth {
            0 => return Some((span, members, line[1..].into())),
            1 => members.extend(member_name(line).map(String::from)),
            _ => {}
        }
    }
    None
}

/// In `int aD.7[3];`, `unsigned int b : 2;` or `} c;`. None for a member that has no name.
fn member_name(line: &str) -> Option<&str> {
    let word = line.strip_suffix(';')?.split(" : ").next()?.rsplit(' ').next()?;
    let name = without_uid(word.split('[').next()?);
    (!name.is_empty() && !name.contains(['.', '}'])).then_some(name)
}

/// Drops each `[file.c:3:5] ` that `-lineno` adds, but none within a string.
pub fn without_positions(line: Cow<'_, str>) -> Cow<'_, str> {
    let position = |rest: &str| {
        let inside = &rest.strip_prefix('[')?[..rest.find("] ")? - 1];
        let mut parts = inside.split(" discrim ").next()?.rsplit(':');
        let are_numbers = [parts.next()?, parts.next()?].iter().all(|part| part.parse::<u32>().is_ok());
        (are_numbers && !inside.contains(['[', ']'])).then_some(inside.len() + "[] ".len())
    };
    if !line.contains(':') || !line.contains("] ") {
        return line;
    }
    let (mut kept, mut rest, mut is_quoted) = (String::new(), &*line, false);
    while let Some(next) = rest.chars().next() {
        if let Some(length) = position(rest).filter(|_| !is_quoted) {
            rest = &rest[length..];
            continue;
        }
        let escaped = rest[next.len_utf8()..].chars().next().filter(|_| next == '\\');
        let (taken, later) = rest.split_at(next.len_utf8() + escaped.map_or(0, char::len_utf8));
        is_quoted ^= next == '"';
        kept += taken;
        rest = later;
    }
    kept.into()
}
