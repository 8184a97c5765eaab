//! Input texts, places in them, and errors about those places.

use codespan_reporting::diagnostic::{self, Label};
use codespan_reporting::files::{Files, SimpleFile};
use std::ops::Range;

/// Of each line of a message. One line of input can hold megabytes of data.
const MAX_COLUMNS: usize = 500;

#[derive(Debug)]
pub struct Source {
    file: SimpleFile<String, String>,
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
        Self { file: SimpleFile::new(name.into(), text.into()) }
    }

    pub fn name(&self) -> &str {
        self.file.name()
    }

    pub fn text(&self) -> &str {
        self.file.source()
    }

    /// The line on which `span` starts, counted from 1.
    pub fn line(&self, span: Span) -> usize {
        self.file.line_index((), span.start as usize).map_or(0, |index| index + 1)
    }

    /// With its line break. Lines are counted from 1.
    pub fn text_of_line(&self, line: usize) -> Option<&str> {
        self.text().get(self.file.line_range((), line.checked_sub(1)?).ok()?)
    }

    /// The message with `file:line:column` and the source line under it.
    pub fn render(&self, error: &Diagnostic) -> String {
        let report = diagnostic::Diagnostic::error()
            .with_message(&error.message)
            .with_label(Label::primary((), error.span.range()));
        let config =
            codespan_reporting::term::Config { chars: codespan_reporting::term::Chars::ascii(), ..Default::default() };
        let rendered = codespan_reporting::term::emit_into_string(&config, &self.file, &report)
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
