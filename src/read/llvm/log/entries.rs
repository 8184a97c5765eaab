//! Cuts a log at its dividers. Nothing here parses the IR between them.

use super::dump::EXCERPT;
use super::header::{Divider, Header};
use std::collections::VecDeque;
use std::io::{self, BufRead};

/// How many of the compiler's own lines are kept, and how many characters of each.
const MESSAGE_LINES: usize = 12;
const MESSAGE_WIDTH: usize = 300;

pub enum Entry {
    Dump {
        header: Header,
        text: String,
        end: End,
    },
    /// Any but `Divider::Dump` and `Divider::Other`.
    Divider(Divider),
    /// Why the rest of the log cannot be read.
    Fault(String),
}

/// What a dump ends with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Divider,
    Input,
    /// The input, in the middle of a line.
    Line,
}

pub struct Entries<R> {
    input: Option<R>,
    /// The last line ended with a carriage return, so a line feed that follows belongs to it.
    is_after_return: bool,
    /// Of the dump that is read next.
    header: Option<Header>,
    /// What comes after the entry that was given last.
    queued: Option<Entry>,
    messages: VecDeque<String>,
}

impl<R: BufRead> Entries<R> {
    pub fn new(input: R) -> Self {
        Self { input: Some(input), is_after_return: false, header: None, queued: None, messages: VecDeque::new() }
    }

    /// The last lines since the latest header that are the compiler's own.
    pub fn messages(&self) -> impl Iterator<Item = &str> {
        self.messages.iter().map(String::as_str)
    }

    /// Appends a line without its end, which is LF, CR or both. Tells whether it had one.
    fn read_line(&mut self, line: &mut Vec<u8>) -> io::Result<bool> {
        while let Some(input) = &mut self.input {
            let bytes = match input.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                bytes => bytes?,
            };
            if bytes.is_empty() {
                self.input = None;
            } else if std::mem::take(&mut self.is_after_return) && bytes[0] == b'\n' {
                input.consume(1);
            } else if let Some(end) = memchr::memchr2(b'\n', b'\r', bytes) {
                line.extend_from_slice(&bytes[..end]);
                self.is_after_return = bytes[end] == b'\r';
                input.consume(end + 1);
                return Ok(true);
            } else {
                line.extend_from_slice(bytes);
                let length = bytes.len();
                input.consume(length);
            }
        }
        Ok(false)
    }

    /// Appends the whole lines that have arrived, up to one that may be a divider. It is for the plugin's dumps, which
    /// are most of a log and have no messages in them.
    fn read_plain_lines(&mut self, text: &mut String) {
        let Some(input) = self.input.as_mut().filter(|_| !self.is_after_return) else { return };
        // An error comes again when the next line is read.
        let Ok(bytes) = input.fill_buf() else { return };
        let bytes = &bytes[..memchr::memmem::find(bytes, b"***").unwrap_or(bytes.len())];
        let length = memchr::memrchr(b'\n', bytes).map_or(0, |end| end + 1);
        if let (Ok(lines), None) = (str::from_utf8(&bytes[..length]), memchr::memchr(b'\r', bytes)) {
            *text += lines;
            input.consume(length);
        }
    }

    fn keep_message(&mut self, line: &str) {
        let mut words = line.split_whitespace();
        let is_number = |word: &str| word.trim_start_matches('#').parse::<u32>().is_ok();
        let is_frame = words.next().is_some_and(is_number) && words.any(|word| word.starts_with("0x"));
        if !is_frame && !line.is_empty() {
            self.messages.push_back(line.chars().take(MESSAGE_WIDTH).collect());
            self.messages.drain(..self.messages.len().saturating_sub(MESSAGE_LINES));
        }
    }

    fn fail(&mut self, why: String) {
        (self.input, self.queued) = (None, Some(Entry::Fault(why)));
    }

    /// Reads up to the next divider, and gives the dump that ends there, if it is one.
    fn read_dump(&mut self) -> Option<Entry> {
        let (header, mut text, mut bytes, mut end) = (self.header.take(), String::new(), Vec::new(), End::Input);
        let mut is_excerpt = false;
        while self.input.is_some() {
            bytes.clear();
            let has_end = self.read_line(&mut bytes).unwrap_or_else(|error| {
                self.fail(format!("could not be read: {error}"));
                false
            });
            let line = String::from_utf8_lossy(&bytes);
            let line = line.trim_end();
            if memchr::memchr(b'*', &bytes).is_some() && self.divides(line) {
                end = End::Divider;
                break;
            }
            if !has_end && !line.is_empty() && !line.ends_with(['}', ')']) {
                end = End::Line;
            }
            if header.is_none() || !may_be_ir(line) {
                self.keep_message(line);
            }
            if header.is_some() && (has_end || !line.is_empty()) {
                text.extend([line, "\n"]);
                is_excerpt |= line == EXCERPT;
            }
            if is_excerpt {
                self.read_plain_lines(&mut text);
            }
        }
        Some(Entry::Dump { header: header?, text, end })
    }

    /// Whether `line` ends a dump. If so, it is taken in.
    fn divides(&mut self, line: &str) -> bool {
        match Divider::parse(line) {
            Some(Divider::Dump(header)) => {
                self.header = Some(header);
                self.messages.clear();
            }
            Some(Divider::Other) => {}
            Some(divider) => self.queued = Some(Entry::Divider(divider)),
            // Taken for a message, it would join two dumps and hide the step between them.
            None if Divider::is_damaged(line) => {
                let shown: String = line.chars().take(MESSAGE_WIDTH).collect();
                self.fail(format!("has a header that cannot be read: {shown:?}"));
            }
            None => return false,
        }
        true
    }
}

/// LLVM's own log does not mark where a dump ends and a message begins.
fn may_be_ir(line: &str) -> bool {
    let keywords = ["define ", "declare ", "attributes ", "target ", "source_filename ", "module "];
    line.starts_with([' ', ';', '@', '%', '!', '$', '}'])
        || line.contains("; preds = ")
        || !line.contains(' ')
        || keywords.iter().any(|keyword| line.starts_with(keyword))
}

impl<R: BufRead> Iterator for Entries<R> {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        while self.queued.is_none() && (self.input.is_some() || self.header.is_some()) {
            if let Some(dump) = self.read_dump() {
                return Some(dump);
            }
        }
        self.queued.take()
    }
}
