//! The grammar of types and of expressions.

use super::{Parser, Token};
use crate::float_format::FloatFormat;
use crate::graph::{PointerType, Scalar};
use crate::read::graph::syntax::{Expr, ExprKind, Shape, Ty};
use crate::read::tokens::Parsed;
use crate::source::{Diagnostic, Span};

/// The words that are values.
pub const LITERALS: [&str; 3] = ["poison", "undef", "llvm.undef"];
/// From the loosest to the tightest, as in Rust.
const LEVELS: &[&[&str]] = &[
    &["||"],
    &["&&"],
    &["==", "!=", "<=", ">=", "<", ">"],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const SUMS: usize = 7;
/// Later stages recurse over an expression.
const MAX_DEPTH: usize = 200;
const MAX_ADDRESS_BITS: u32 = 128;

/// The width of `i8` or `iN`.
fn width_in(word: &str) -> Option<ExprKind> {
    let width = word.strip_prefix('i').filter(|width| width.chars().all(|c| c.is_ascii_alphanumeric()))?;
    match width.chars().next()? {
        'A'..='Z' => Some(ExprKind::Name(width.into())),
        _ => width.bytes().all(|byte| byte.is_ascii_digit()).then(|| ExprKind::Number(width.into())),
    }
}

pub fn is_scalar_type(word: &str) -> bool {
    word == "ptr" || width_in(word).is_some() || FloatFormat::named(word).is_some()
}

fn depth(expr: &Expr) -> usize {
    1 + expr.parts().iter().map(depth).max().unwrap_or(0)
}

fn operator(symbol: &'static str, operands: Vec<Expr>, span: Span) -> Parsed<Expr> {
    let expr = Expr::new(ExprKind::Operator(symbol, operands), span);
    if depth(&expr) > MAX_DEPTH { Err(Diagnostic::new(span, "this expression is too long")) } else { Ok(expr) }
}

impl Parser<'_> {
    fn opens_at_once(&self) -> bool {
        self.peek_ahead(1) == "(" && self.touches_next()
    }

    pub(super) fn function_is_ahead(&self) -> bool {
        self.kind() == Some(Token::Word) && self.opens_at_once()
    }

    /// A name may look like a scalar type, so `follows` must accept the token after one.
    pub(super) fn type_is_ahead(&self, follows: impl Fn(&str) -> bool) -> bool {
        match self.peek() {
            "{" => true,
            "<" => self.peek_ahead(1) == "(" || matches!(self.peek_ahead(2), "x" | "*" | "/" | "+"),
            "i" | "ptr" if self.opens_at_once() => true,
            word => is_scalar_type(word) && follows(self.peek_ahead(1)),
        }
    }

    pub(super) fn ty(&mut self) -> Parsed<Ty> {
        let start = self.span();
        let shape = self.nested(|parser| {
            if parser.eat("{") {
                return parser.list("}", Self::ty).map(Shape::Aggregate);
            }
            if parser.eat("<") {
                let count = parser.binary(SUMS)?;
                parser.expect("x")?;
                let element = parser.ty()?;
                return parser.expect(">").map(|()| Shape::Vector(count.into(), element.into()));
            }
            if parser.peek() == "ptr" {
                return parser.pointer().map(|pointer| Shape::Other(Scalar::Pointer(pointer)));
            }
            if parser.opens_at_once() && parser.eat("i") {
                return parser.primary().map(|width| Shape::Int(width.into()));
            }
            let int = width_in(parser.peek()).map(|width| Shape::Int(Expr::new(width, start).into()));
            let shape = int.or(FloatFormat::named(parser.peek()).map(|format| Shape::Other(Scalar::Float(format))));
            let shape = shape.ok_or_else(|| parser.expected("a type such as `i8`, `iN` or `<4 x i8>`"))?;
            parser.advance();
            Ok(shape)
        })?;
        Ok(Ty { shape, span: self.span_from(start) })
    }

    /// `ptr`, `ptr(BITS, SPACE)` or `ptr(BITS, SPACE, null)`.
    fn pointer(&mut self) -> Parsed<PointerType> {
        let is_plain = !self.opens_at_once();
        self.advance();
        if is_plain {
            return Ok(PointerType::PLAIN);
        }
        self.advance();
        let (span, bits) = (self.span(), self.number("the width of an address")?);
        if !(1..=MAX_ADDRESS_BITS).contains(&bits) {
            return Err(Diagnostic::new(span, format!("an address has 1 to {MAX_ADDRESS_BITS} bits")));
        }
        self.expect(",")?;
        let (space, null_is_valid) = (self.number("an address space")?, self.eat(","));
        if null_is_valid {
            self.expect("null")?;
        }
        self.expect(")").map(|()| PointerType { space, bits, null_is_valid })
    }

    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.binary(0)
    }

    /// The binary operator that comes next, and its level. One of two characters is two tokens.
    fn operator_ahead(&self) -> Option<(usize, &'static str)> {
        if self.kind() != Some(Token::Punctuation) {
            return None;
        }
        let next = if self.touches_next() { self.peek_ahead(1) } else { "" };
        let symbols = LEVELS.iter().enumerate().flat_map(|(level, symbols)| symbols.iter().map(move |&it| (level, it)));
        let fits = |symbol: &str| symbol.strip_prefix(self.peek()).is_some_and(|rest| rest.is_empty() || rest == next);
        symbols.filter(|(_, symbol)| fits(symbol)).max_by_key(|(_, symbol)| symbol.len())
    }

    fn binary(&mut self, loosest: usize) -> Parsed<Expr> {
        let (start, mut left) = (self.span(), self.nested(Self::unary)?);
        while let Some((level, symbol)) = self.operator_ahead().filter(|&(level, _)| level >= loosest) {
            for _ in 0..symbol.len() {
                self.advance();
            }
            let right = self.past_newlines().nested(|parser| parser.binary(level + 1))?;
            left = operator(symbol, vec![left, right], self.span_from(start))?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let starts_value = |next: &str| next.starts_with(|c: char| c.is_alphanumeric() || "_%$\"-~(<".contains(c));
        if self.type_is_ahead(starts_value) {
            let (ty, value) = (self.ty()?, self.nested(Self::unary)?);
            return match value.ty {
                None => Ok(Expr { ty: Some(ty), span: self.span_from(start), ..value }),
                Some(second) => Err(Diagnostic::new(second.span, "this already has a type")),
            };
        }
        let Some(symbol) = ["-", "~", "!"].into_iter().find(|symbol| self.eat(symbol)) else { return self.primary() };
        match if symbol == "-" { self.eat_kind(Token::Number) } else { None } {
            Some(digits) => Ok(Expr::new(ExprKind::Number(format!("-{digits}")), self.span_from(start))),
            None => operator(symbol, vec![self.nested(Self::unary)?], self.span_from(start)),
        }
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let kind = if self.eat("(") {
            let inner = self.expression()?;
            return self.expect(")").map(|()| inner);
        } else if self.eat("<") {
            ExprKind::Lanes(self.list(">", |parser| parser.past_newlines().nested(Self::unary))?)
        } else if let Some(digits) = self.eat_kind(Token::Number) {
            ExprKind::Number(digits.into())
        } else if self.function_is_ahead() {
            ExprKind::Function(self.advance().into(), self.bracketed(Self::expression)?)
        } else if let Some(at) = LITERALS.iter().position(|word| self.eat(word)) {
            [ExprKind::Poison, ExprKind::Undef, ExprKind::LooseUndef][at].clone()
        } else {
            ExprKind::Name(self.name("a value")?.text)
        };
        Ok(Expr::new(kind, self.span_from(start)))
    }
}
