//! A position in one line of a dump. Its operators and names are told apart by spacing, so there are no tokens.

use crate::read::gimple::limits::{Limit, MAX_NESTING};
use crate::read::gimple::program::Program;
use num_bigint::BigInt;

pub use Fault::NotUnderstood;

pub enum Fault {
    /// The line is then reported as a whole.
    NotUnderstood,
    Beyond(Limit),
}

pub type Parsed<T> = Result<T, Fault>;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a str,
    pub program: &'a Program,
    depth: u32,
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

impl<'a> Cursor<'a> {
    pub fn new(line: &'a str, program: &'a Program) -> Self {
        Self { rest: line, program, depth: 0 }
    }

    pub fn sees(&self, text: &str) -> bool {
        self.rest.trim_start().starts_with(text)
    }

    /// Takes `text` if it is next, with no space before it.
    pub fn eat_attached(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.rest.trim_start().strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(NotUnderstood) }
    }

    pub fn expect_end(&self) -> Parsed<()> {
        if self.rest.trim().is_empty() { Ok(()) } else { Err(NotUnderstood) }
    }

    pub fn take_while(&mut self, accepts: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest.trim_start();
        let (taken, rest) = rest.split_at(rest.find(|c| !accepts(c)).unwrap_or(rest.len()));
        self.rest = rest;
        taken
    }

    /// What comes before `end`, which is taken too.
    pub fn take_through(&mut self, end: &str) -> Parsed<&'a str> {
        let (taken, rest) = self.rest.split_once(end).ok_or(NotUnderstood)?;
        self.rest = rest;
        Ok(taken)
    }

    /// A dot belongs to a name if a digit follows it, as in `iftmp.0_9` and `xD.2072`.
    pub fn name(&mut self) -> Parsed<&'a str> {
        let rest = self.rest.trim_start();
        let continues = |&(at, c): &(usize, char)| {
            is_name_part(c) || c == '.' && rest[at + 1..].starts_with(|next: char| next.is_ascii_digit())
        };
        let end = rest.char_indices().find(|part| !continues(part)).map_or(rest.len(), |(at, _)| at);
        if end == 0 || rest.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            return Err(NotUnderstood);
        }
        self.rest = &rest[end..];
        Ok(&rest[..end])
    }

    pub fn number<N: std::str::FromStr>(&mut self) -> Parsed<N> {
        self.take_while(|c| c.is_ascii_digit()).parse().map_err(|_| NotUnderstood)
    }

    pub fn integer(&mut self) -> Parsed<BigInt> {
        let is_negative = self.eat("-");
        let radix = if self.eat("0x") { 16 } else { 10 };
        // GCC writes hexadecimal digits in lower case, and `B` after a pointer.
        let digits = self.take_while(|c| c.is_digit(radix) && !c.is_ascii_uppercase());
        let magnitude = BigInt::parse_bytes(digits.as_bytes(), radix).ok_or(NotUnderstood)?;
        self.eat_attached("(OVF)");
        Ok(if is_negative { -magnitude } else { magnitude })
    }

    /// Items with commas between them, up to and including `close`.
    pub fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Counts one more level of a tree, whose depth the stack must be able to hold.
    pub fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING { Err(Fault::Beyond(Limit::Nesting)) } else { Ok(()) }
    }

    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        self.deepen()?;
        let parsed = rule(self);
        self.depth = depth;
        parsed
    }
}
