//! Input texts, places in them, and errors about those places.

use codespan_reporting::diagnostic::{self, Label};
use codespan_reporting::files::SimpleFile;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// Of each line of a message. One line of input can hold megabytes of data.
const MAX_COLUMNS: usize = 500;

#[derive(Debug)]
pub struct Source {
    name: String,
    text: Arc<Text>,
}

#[derive(Debug)]
struct Text {
    whole: String,
    /// Most texts are never cited.
    line_starts: OnceLock<Vec<usize>>,
    digest: OnceLock<blake3::Hash>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    start: u32,
    end: u32,
}

/// Where a function is in the program that was compiled.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Location {
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub span: Span,
    pub message: String,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let text = Text { whole: text.into(), line_starts: OnceLock::new(), digest: OnceLock::new() };
        Self { name: name.into(), text: text.into() }
    }

    /// It shares the text.
    pub fn renamed(&self, name: impl Into<String>) -> Self {
        Self { name: name.into(), text: self.text.clone() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text.whole
    }

    pub fn has_text_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.text, &other.text) || self.text() == other.text()
    }

    /// Of the text alone.
    pub fn digest(&self) -> blake3::Hash {
        *self.text.digest.get_or_init(|| blake3::hash(self.text().as_bytes()))
    }

    fn line_starts(&self) -> &[usize] {
        let ends = || memchr::memchr_iter(b'\n', self.text().as_bytes());
        self.text.line_starts.get_or_init(|| [0].into_iter().chain(ends().map(|end| end + 1)).collect())
    }

    /// The line on which `span` starts, counted from 1.
    pub fn line(&self, span: Span) -> usize {
        self.line_starts().partition_point(|&start| start <= span.start as usize)
    }

    /// With its line break. Lines are counted from 1.
    pub fn text_of_line(&self, line: usize) -> Option<&str> {
        let starts = self.line_starts();
        self.text().get(*starts.get(line.checked_sub(1)?)?..starts.get(line).copied().unwrap_or(self.text().len()))
    }

    /// The message with `file:line:column` and the source line under it.
    pub fn render(&self, error: &Diagnostic) -> String {
        let report = diagnostic::Diagnostic::error()
            .with_message(&error.message)
            .with_label(Label::primary((), error.span.range()));
        let config =
            codespan_reporting::term::Config { chars: codespan_reporting::term::Chars::ascii(), ..Default::default() };
        let file = SimpleFile::new(self.name(), self.text());
        let rendered = codespan_reporting::term::emit_into_string(&config, &file, &report)
            .unwrap_or_else(|_| format!("error: {}: {}\n", self.name(), error.message));
        rendered.lines().map(printable).collect()
    }
}

/// The line is from the input, and must not flood or drive the terminal.
fn printable(line: &str) -> String {
    let mut visible = line.chars().filter(|c| !c.is_control());
    let start: String = visible.by_ref().take(MAX_COLUMNS).collect();
    start + if visible.next().is_some() { "...\n" } else { "\n" }
}

impl Span {
    /// Offsets are 32 bits wide.
    pub const MAX_TEXT_LENGTH: usize = u32::MAX as usize;

    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }
}

impl Diagnostic {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }
}
