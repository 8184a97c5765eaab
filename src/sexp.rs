//! S-expressions with spans: the syntax of encodings and of solvers' answers.

use crate::source::{Diagnostic, Span};
use logos::Logos;

const MAX_DEPTH: usize = 200;

#[derive(Clone, Debug)]
pub struct Sexp<'a> {
    pub span: Span,
    pub shape: Shape<'a>,
}

#[derive(Clone, Debug)]
pub enum Shape<'a> {
    Atom(&'a str),
    List(Vec<Sexp<'a>>),
}

#[derive(Logos)]
#[logos(skip r"\s+")]
#[logos(skip(r";[^\r\n]*", allow_greedy = true))]
enum Token {
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[regex(r#"[^\s();"]+|"[^"]*""#)]
    Atom,
}

impl<'a> Sexp<'a> {
    /// Reads the expression that starts at `offset`, and nothing after it.
    pub fn parse(text: &'a str, offset: usize) -> Result<Self, Diagnostic> {
        let mut open: Vec<(Span, Vec<Self>)> = Vec::new();
        let mut lexer = Token::lexer(text);
        lexer.bump(offset);
        while let Some(token) = lexer.next() {
            let span = Span::from(lexer.span());
            let whole = match token {
                Ok(Token::Open) if open.len() == MAX_DEPTH => return Err(Diagnostic::new(span, "nested too deeply")),
                Ok(Token::Open) => {
                    open.push((span, Vec::new()));
                    continue;
                }
                Ok(Token::Close) => {
                    let (start, items) = open.pop().ok_or_else(|| Diagnostic::new(span, "this `)` closes nothing"))?;
                    Self { span: start.to(span), shape: Shape::List(items) }
                }
                Ok(Token::Atom) => Self { span, shape: Shape::Atom(lexer.slice()) },
                Err(()) => return Err(Diagnostic::new(span, "this string is never closed")),
            };
            match open.last_mut() {
                Some((_, items)) => items.push(whole),
                None => return Ok(whole),
            }
        }
        let span = open.last().map_or(Span::from(text.len()..text.len()), |(span, _)| *span);
        Err(Diagnostic::new(span, "the expression is not complete"))
    }

    /// Whether `text` holds only spaces and comments.
    pub fn is_blank(text: &str) -> bool {
        Token::lexer(text).next().is_none()
    }

    pub fn atom(&self) -> Option<&'a str> {
        match self.shape {
            Shape::Atom(text) => Some(text),
            Shape::List(_) => None,
        }
    }

    pub fn list(&self) -> Option<&[Self]> {
        match &self.shape {
            Shape::Atom(_) => None,
            Shape::List(items) => Some(items),
        }
    }

    /// The head and the rest of `(head rest...)`.
    pub fn form(&self) -> Option<(&'a str, &[Self])> {
        let (head, rest) = self.list()?.split_first()?;
        Some((head.atom()?, rest))
    }
}
