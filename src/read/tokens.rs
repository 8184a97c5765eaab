//! A cursor over the tokens of a text, for the readers' recursive-descent parsers.

use crate::source::{Diagnostic, Span};
use logos::Logos;
use std::ops::Range;

const MAX_NESTING: u32 = 200;
/// Of one line, in tokens.
const USUAL_LENGTH: usize = 32;

pub type Parsed<T> = Result<T, Diagnostic>;

pub struct Tokens<'a, K> {
    text: &'a str,
    tokens: Vec<(K, Span)>,
    at: usize,
    depth: u32,
    /// If set, the text is a string that stands here in some file, and so does each token.
    place: Option<Span>,
    /// What the spans that are given out count from.
    base: usize,
}

impl<'a, K: Logos<'a, Source = str, Extras = ()> + Copy + PartialEq> Tokens<'a, K> {
    pub fn new(text: &'a str) -> Parsed<Self> {
        Self::with_known(text, [].into_iter())
    }

    /// Each of the `known` stretches, which are in order, is one token and is not looked into.
    pub fn with_known(text: &'a str, known: impl Iterator<Item = (K, Span)>) -> Parsed<Self> {
        let mut all = Self { text, tokens: Vec::with_capacity(USUAL_LENGTH), at: 0, depth: 0, place: None, base: 0 };
        let mut start = 0;
        for token @ (_, span) in known {
            all.lex(start..span.range().start)?;
            all.tokens.push(token);
            start = span.range().end;
        }
        all.lex(start..text.len()).map(|()| all)
    }

    fn lex(&mut self, stretch: Range<usize>) -> Parsed<()> {
        let (start, text) = (stretch.start, &self.text[stretch]);
        for (kind, range) in K::lexer(text).spanned() {
            let span = Span::from(start + range.start..start + range.end);
            let kind = kind.map_err(|_| match text[range].chars().next() {
                Some('"') => Diagnostic::new(span, "this string is never closed"),
                other => Diagnostic::new(span, format!("unexpected character {:?}", other.unwrap_or_default())),
            })?;
            self.tokens.push((kind, span));
        }
        Ok(())
    }

    /// Its spans are as if the text started at `base`.
    pub fn placed_from(text: &'a str, base: usize) -> Parsed<Self> {
        Ok(Self { base, ..Self::new(text)? })
    }

    pub fn placed(text: &'a str, place: Span) -> Parsed<Self> {
        let tokens = Self::new(text).map_err(|error| Diagnostic { span: place, ..error })?;
        Ok(Self { place: Some(place), ..tokens })
    }

    /// Whether no space lies between the next token and the one after it.
    pub fn touches_next(&self) -> bool {
        matches!(self.tokens[self.at..], [(_, first), (_, second), ..] if first.range().end == second.range().start)
    }

    pub fn is_done(&self) -> bool {
        self.at == self.tokens.len()
    }

    pub fn kind(&self) -> Option<K> {
        self.kind_ahead(0)
    }

    pub fn kind_ahead(&self, distance: usize) -> Option<K> {
        self.tokens.get(self.at + distance).map(|&(kind, _)| kind)
    }

    /// The text of the next token; empty at the end.
    pub fn peek(&self) -> &'a str {
        self.peek_ahead(0)
    }

    pub fn peek_ahead(&self, distance: usize) -> &'a str {
        self.tokens.get(self.at + distance).map_or("", |(_, span)| &self.text[span.range()])
    }

    pub fn text(&self, span: Span) -> &'a str {
        &self.text[span.range().start - self.base..span.range().end - self.base]
    }

    /// The place of the next token, or at the end of the last one.
    pub fn span(&self) -> Span {
        self.place
            .or(self.tokens.get(self.at).or(self.tokens.last()).map(|&(_, span)| self.based(span)))
            .unwrap_or_default()
    }

    /// From `start` to the last token taken.
    pub fn span_from(&self, start: Span) -> Span {
        self.place.unwrap_or_else(|| start.to(self.based(self.tokens[self.at.saturating_sub(1)].1)))
    }

    fn based(&self, span: Span) -> Span {
        (self.base + span.range().start..self.base + span.range().end).into()
    }

    pub fn advance(&mut self) -> &'a str {
        let text = self.peek();
        self.at = self.tokens.len().min(self.at + 1);
        text
    }

    #[inline]
    pub fn eat(&mut self, text: &str) -> bool {
        let next = self.tokens.get(self.at).map_or(&[][..], |(_, span)| &self.text.as_bytes()[span.range()]);
        let found = next == text.as_bytes();
        self.at += usize::from(found);
        found
    }

    pub fn eat_kind(&mut self, kind: K) -> Option<&'a str> {
        (self.kind() == Some(kind)).then(|| self.advance())
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn expect_kind(&mut self, kind: K, what: &str) -> Parsed<&'a str> {
        self.eat_kind(kind).ok_or_else(|| self.expected(what))
    }

    pub fn number<N: std::str::FromStr>(&mut self, what: &str) -> Parsed<N> {
        let number = self.peek().parse().map_err(|_| self.expected(what))?;
        self.advance();
        Ok(number)
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.peek().trim() {
            _ if self.is_done() => format!("the end of the {}", if self.place.is_some() { "string" } else { "file" }),
            "" => "the end of the line".into(),
            text => format!("`{}`", text.chars().take(40).collect::<String>()),
        };
        Diagnostic::new(self.span(), format!("expected {what}, found {found}"))
    }

    /// Items with commas between them, up to and including `close`.
    pub fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Runs a rule that may recurse, within a depth that the stack can hold.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            return Err(Diagnostic::new(self.span(), format!("this is nested over {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let parsed = rule(self);
        self.depth -= 1;
        parsed
    }
}
