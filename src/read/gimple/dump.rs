//! Finds the functions in a dump, among whatever else its pass printed.

use super::program::without_uid;
use crate::source::{Diagnostic, Source, Span};
use rustc_hash::FxHashSet;
use std::borrow::Cow;
use std::sync::Arc;

const HEADER: &str = ";; Function ";

/// The text of one function.
#[derive(Clone)]
pub struct Body {
    pub source: Arc<Source>,
    /// The linker's name for it, if the dump says.
    pub name: String,
    /// As its calls spell it.
    pub printed_name: String,
    attributes: Span,
    head: Span,
    inside: Span,
}

pub fn recognises(text: &str) -> bool {
    text.lines().any(|line| {
        let line = line.trim_start_matches('\u{feff}');
        line.starts_with(HEADER) && line.contains("funcdef_no=") || line.trim_start().starts_with("<bb ")
    })
}

/// Each line without the space after it, and its place.
fn lines(text: &str, within: Span) -> impl Iterator<Item = (Span, &str)> {
    text[within.range()].split_inclusive('\n').scan(within.range().start, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        let line = line.trim_end();
        Some(((start + line.len() - line.trim_start().len()..start + line.len()).into(), line))
    })
}

/// The name in the line before a body.
fn name_in_head(head: &str) -> Option<&str> {
    let mut depth = 0;
    let (opening, _) = head.strip_suffix(')').map(|_| head)?.char_indices().rev().find(|&(_, c)| {
        depth += i32::from(c == ')') - i32::from(c == '(');
        depth == 0
    })?;
    head[..opening].split_whitespace().last()
}

/// A pass may print a function several times as it works, and others beside it; the last one of the right name counts.
pub fn bodies(source: &Arc<Source>) -> Result<Vec<Body>, Diagnostic> {
    let text = source.text();
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut lines = lines(text, (start..text.len()).into()).filter(|(_, line)| !line.is_empty());
    let (mut found, mut recent) = (Vec::<Body>::new(), [(Span::default(), ""); 2]);
    // The header's place and two names, and whether its function has been seen.
    let mut section: Option<(Span, &str, &str, bool)> = None;
    while let Some((span, line)) = lines.next() {
        if let Some((printed, rest)) = line.strip_prefix(HEADER).and_then(|header| header.rsplit_once(" (")) {
            let rest = if rest.contains("funcdef_no") { rest } else { line.split_once(" (").map_or("", |it| it.1) };
            let printed = printed.split(" (").next().unwrap_or_default();
            section = Some((span, printed, rest.split(',').next().unwrap_or_default().trim_start_matches('*'), false));
        } else if let Some(printed_name) = name_in_head(recent[1].1).filter(|_| line == "{") {
            let own = without_uid(printed_name);
            let end = lines.find(|&(_, line)| line == "}" || line.starts_with(HEADER)).filter(|&(_, line)| line == "}");
            let (end, _) = end.ok_or_else(|| Diagnostic::new(recent[1].0, "the dump is cut short in this function"))?;
            let name = match &mut section {
                Some((_, printed, _, _)) if !printed.ends_with(own) && !own.starts_with(*printed) => continue,
                Some((_, printed, _, _)) if own.len() > printed.len() && own.contains('.') => continue,
                Some((_, _, linked, is_seen)) => {
                    *is_seen = true;
                    *linked
                }
                None => own,
            };
            let attributes = if recent[0].1.starts_with("__attribute__") { recent[0].0 } else { Span::default() };
            let inside = (span.range().end..end.range().start).into();
            found.retain(|body| body.name != name);
            let (name, printed_name) = (name.into(), printed_name.into());
            found.push(Body { source: source.clone(), name, printed_name, attributes, head: recent[1].0, inside });
        }
        recent = [recent[1], (span, line)];
    }
    match section {
        Some((header, _, name, false)) if found.iter().all(|body| body.name != name) => {
            Err(Diagnostic::new(header, "no body of this name follows; the dump is cut short or edited"))
        }
        _ => Ok(found),
    }
}

/// Drops each `[file.c:3:5] ` that `-lineno` adds, but none within a string.
fn without_positions(line: &str) -> Cow<'_, str> {
    let position = |rest: &str| {
        let inside = &rest.strip_prefix('[')?[..rest.find("] ")? - 1];
        let mut parts = inside.split(" discrim ").next()?.rsplit(':');
        let are_numbers = [parts.next()?, parts.next()?].iter().all(|part| part.parse::<u32>().is_ok());
        (are_numbers && !inside.contains(['[', ']'])).then_some(inside.len() + "[] ".len())
    };
    if !line.contains(':') || !line.contains("] ") {
        return line.into();
    }
    let (mut kept, mut rest, mut is_quoted) = (String::new(), line, false);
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

fn starts_block(line: &str) -> bool {
    line.starts_with("<bb ") || line.starts_with(";;   basic block ")
}

impl Body {
    pub fn attributes(&self) -> &str {
        &self.source.text()[self.attributes.range()]
    }

    pub fn head(&self) -> (Span, Cow<'_, str>) {
        (self.head, without_positions(&self.source.text()[self.head.range()]))
    }

    pub fn text(&self) -> &str {
        &self.source.text()[self.inside.range()]
    }

    pub fn lines(&self) -> impl Iterator<Item = (Span, Cow<'_, str>)> {
        let lines = lines(self.source.text(), self.inside).filter(|(_, line)| !line.is_empty());
        lines.map(|(span, line)| (span, without_positions(line.trim_start())))
    }

    /// Whether `other` differs only in profile counts, in the versions of memory, and by dropping declarations.
    pub fn says_the_same_as(&self, other: &Self) -> bool {
        (self.attributes(), self.head().1) == (other.attributes(), other.head().1)
            && (self.text() == other.text() || self.substance().eq(other.substance()) && self.declares_all_of(other))
    }

    fn declares_all_of(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|body| {
            let declarations = body.lines().map(|(_, line)| line).take_while(|line| !starts_block(line));
            declarations.filter(|line| !line.starts_with('#')).collect::<FxHashSet<_>>()
        });
        others.is_subset(&own)
    }

    fn substance(&self) -> impl Iterator<Item = String> {
        let mut is_in_code = false;
        self.lines().filter_map(move |(_, line)| {
            let starts = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
            let is_label = starts_block(&line);
            is_in_code |= is_label;
            let is_idle = starts(&["# DEBUG ", "# .MEM", "// predicted"]);
            match line.split(['[', ',']).next() {
                Some(start) if is_label || starts(&["goto "]) => Some(start.trim_end().into()),
                _ if starts(&[";;"]) => line.ends_with("succ:").then(|| line.into()),
                _ if starts(&["# VUSE <"]) => Some("VUSE".into()),
                _ if starts(&["# .MEM"]) && line.contains("= VDEF <") => Some("VDEF".into()),
                // A note among the declarations is about the value on entry that follows it.
                _ => (!is_idle && (is_in_code || starts(&["#"]) || line.contains("(D) = "))).then(|| line.into()),
            }
        })
    }
}
