//! Finds the functions in a dump, among whatever else its pass printed.

use super::lines::{lines, without_positions};
use super::program::{uid, without_uid};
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
    /// The line before its signature, if that starts with `__attribute__`.
    pub attributes: String,
    head: Span,
    inside: Span,
}

pub fn recognises(text: &str) -> bool {
    text.split(['\n', '\r']).any(|line| {
        let line = line.trim_start_matches('\u{feff}');
        let is_label = line.trim_start().strip_prefix("<bb").is_some_and(|rest| rest.starts_with(char::is_whitespace));
        is_label || starts_block(line) || line.starts_with(HEADER) && line.contains("funcdef_no=")
    })
}

/// The name in the line before a body.
fn name_in_head(head: &str) -> Option<&str> {
    let mut depth = 0;
    let (opening, _) = head.strip_suffix(')').map(|_| head)?.char_indices().rev().find(|&(_, c)| {
        depth += i32::from(c == ')') - i32::from(c == '(');
        depth == 0
    })?;
    head[..opening].split_whitespace().last().filter(|name| !name.ends_with(')') || name.contains("operator"))
}

/// A line such as `;; Function f (f, funcdef_no=0, decl_uid=7, ...)`.
struct Header {
    span: Span,
    printed: String,
    symbol: String,
    uid: Option<u32>,
}

impl Header {
    fn parse(span: Span, line: &str) -> Option<Self> {
        let header = line.strip_prefix(HEADER)?;
        let names = header.split(", funcdef_no=").next().unwrap_or(header);
        let (printed, symbol) = names.rsplit_once(" (").unwrap_or((names, names));
        let symbol = symbol.split([',', ')']).next().unwrap_or(symbol).trim_start_matches('*');
        let uid = header.split_once("decl_uid=").and_then(|(_, rest)| rest.split(',').next()?.parse().ok());
        Some(Self { span, printed: printed.split(" (").next().unwrap_or(printed).into(), symbol: symbol.into(), uid })
    }

    fn announces(&self, body: &Body) -> bool {
        let own = without_uid(&body.printed_name);
        let is_part = own.len() > self.printed.len() && own.contains('.');
        self.uid.is_some() && self.uid == uid(&body.printed_name)
            || !is_part && (self.printed.ends_with(own) || own.starts_with(&self.printed))
    }
}

/// What lies between two headers, or before the first.
#[derive(Default)]
struct Section {
    header: Option<Header>,
    bodies: Vec<Body>,
    /// The first sign of a function that could not be read. What a pass prints as it works may look the same.
    stray: Option<Diagnostic>,
}

impl Section {
    /// A pass may print its function several times as it works, and others beside it, but it ends with that function. So
    /// what comes before is passed over, and any function after it is one that has no header.
    fn finish(mut self) -> Result<Vec<Body>, Diagnostic> {
        let Some(header) = self.header else { return self.stray.map_or(Ok(self.bodies), Err) };
        // The two lines may spell a name of C++ in different ways.
        let last = self.bodies.len().checked_sub(1).filter(|_| header.symbol.starts_with("_Z"));
        let Some(own) = self.bodies.iter().rposition(|body| header.announces(body)).or(last) else {
            let missing =
                || Diagnostic::new(header.span, "no body of this name follows; the dump is cut short or edited");
            return Err(self.stray.unwrap_or_else(missing));
        };
        self.bodies[own].name = header.symbol;
        Ok(self.bodies.split_off(own))
    }
}

/// All the functions of a dump. It is an error if a header, a lone `{` or a block is there and its function cannot be found.
pub fn bodies(source: &Arc<Source>) -> Result<Vec<Body>, Diagnostic> {
    let text = source.text();
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut lines = lines(text, (start..text.len()).into());
    let (mut found, mut section) = (Vec::new(), Section::default());
    let (mut attributes, mut head) = <((Span, Cow<str>), (Span, Cow<str>))>::default();
    while let Some((span, line)) = lines.next() {
        if let Some(header) = Header::parse(span, &line) {
            let last = std::mem::take(&mut section);
            // With `-details`, a pass may print the header again before it comes to the body.
            if !last.bodies.is_empty() || last.header.as_ref().is_none_or(|last| last.symbol != header.symbol) {
                found.extend(last.finish()?);
            }
            section.header = Some(header);
        } else if let Some(printed_name) = name_in_head(&head.1).filter(|_| line == "{") {
            let end = lines.find(|(_, line)| line == "}" || line == "{" || line.starts_with(HEADER));
            let cut_short = || Diagnostic::new(head.0, "the dump is cut short in this function: no line is just `}`");
            let (end, _) = end.filter(|(_, line)| line == "}").ok_or_else(cut_short)?;
            section.bodies.push(Body {
                source: source.clone(),
                name: without_uid(printed_name).into(),
                printed_name: printed_name.into(),
                attributes: if attributes.1.starts_with("__attribute__") {
                    attributes.1.to_string()
                } else {
                    String::new()
                },
                head: head.0,
                inside: (span.range().end..end.range().start).into(),
            });
        } else if line == "{" {
            let message = "a body follows, so this line must be a signature, with nothing after its `)`";
            section.stray.get_or_insert_with(|| Diagnostic::new(head.0, message));
        } else if starts_block(line.trim_start()) {
            let message = "this block is in no function; one starts with a signature and a line that is just `{`";
            section.stray.get_or_insert_with(|| Diagnostic::new(span, message));
        }
        attributes = std::mem::replace(&mut head, (span, line));
    }
    found.extend(section.finish()?);
    Ok(found)
}

fn starts_block(line: &str) -> bool {
    line.starts_with("<bb ") || line.starts_with(";;   basic block ")
}

impl Body {
    pub fn head(&self) -> (Span, Cow<'_, str>) {
        let (_, line) = lines(self.source.text(), self.head).next().expect("it was read from there");
        (self.head, without_positions(line))
    }

    pub fn text(&self) -> &str {
        &self.source.text()[self.inside.range()]
    }

    pub fn lines(&self) -> impl Iterator<Item = (Span, Cow<'_, str>)> {
        lines(self.source.text(), self.inside).map(|(span, line)| {
            let unindented = match line {
                Cow::Borrowed(line) => line.trim_start().into(),
                Cow::Owned(line) => Cow::Owned(line.trim_start().into()),
            };
            (span, without_positions(unindented))
        })
    }

    pub fn is_written_like(&self, other: &Self) -> bool {
        self.text() == other.text() && self.has_heading_of(other)
    }

    fn has_heading_of(&self, other: &Self) -> bool {
        self.attributes == other.attributes && self.head().1 == other.head().1
    }

    /// Whether `other` differs only in profile counts, in the versions of memory, and by dropping declarations.
    pub fn says_the_same_as(&self, other: &Self) -> bool {
        self.has_heading_of(other)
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
