//! The grammar of types.

use super::{Parser, Token, lexer};
use crate::read::llvm::syntax::{Signature, Type};
use crate::read::tokens::Parsed;
use crate::source::Diagnostic;

/// LLVM's own limit.
const MAX_INTEGER_WIDTH: u32 = 1 << 23;

fn simple_type(word: &str) -> Option<Type<'_>> {
    Some(match word {
        "void" => Type::Void,
        "half" | "bfloat" | "float" | "double" | "fp128" | "x86_fp80" | "ppc_fp128" => Type::Float(word),
        "label" | "metadata" | "token" | "opaque" | "x86_mmx" | "x86_amx" => Type::Other(word),
        _ => Type::Int(word.strip_prefix('i')?.parse().ok()?),
    })
}

pub(super) fn is_type_word(word: &str) -> bool {
    matches!(word, "ptr" | "target") || simple_type(word).is_some()
}

impl<'a> Parser<'a> {
    pub(super) fn starts_type(&self) -> bool {
        self.kind() == Some(Token::Local) || matches!(self.peek(), "<" | "[" | "{") || is_type_word(self.peek())
    }

    pub(super) fn ty(&mut self) -> Parsed<Type<'a>> {
        let base = self.nested(Self::base_type)?;
        self.with_suffixes(base)
    }

    fn with_suffixes(&mut self, mut ty: Type<'a>) -> Parsed<Type<'a>> {
        loop {
            if self.peek() == "*" || self.peek() == "addrspace" && self.peek_ahead(4) == "*" {
                ty = Type::Pointer(self.address_space()?);
                self.advance();
            } else if !matches!(ty, Type::Function(_)) && self.eat("(") {
                let mut variadic = false;
                let parameters = self.list(")", |parser| {
                    variadic = parser.eat("...");
                    if variadic { Ok(None) } else { parser.nested(Self::ty).map(Some) }
                })?;
                let parameters = parameters.into_iter().flatten().collect();
                ty = Type::Function(Signature { result: ty, parameters, variadic }.into());
            } else {
                return Ok(ty);
            }
        }
    }

    fn address_space(&mut self) -> Parsed<u32> {
        if !self.eat("addrspace") {
            return Ok(0);
        }
        self.expect("(")?;
        // A symbolic space stands for a number in the data layout; no real space has this one.
        let space = if self.eat_kind(Token::String).is_some() { u32::MAX } else { self.number("an address space")? };
        self.expect(")").map(|()| space)
    }

    fn base_type(&mut self) -> Parsed<Type<'a>> {
        if !self.starts_type() {
            return Err(self.expected("a type"));
        }
        let span = self.span();
        Ok(match self.advance() {
            "ptr" => Type::Pointer(self.address_space()?),
            "target" => self.parenthesized().map(|_| Type::Other(self.text(self.span_from(span))))?,
            "{" => Type::Struct { packed: false, fields: self.list("}", Self::ty)?.into() },
            "<" if self.eat("{") => {
                let fields = self.list("}", Self::ty)?.into();
                self.expect(">")?;
                Type::Struct { packed: true, fields }
            }
            "<" => {
                let scalable = self.eat("vscale");
                if scalable {
                    self.expect("x")?;
                }
                let count = self.number::<std::num::NonZeroU32>("a number of lanes")?.get();
                Type::Vector { count, scalable, element: self.element_type(">")?.into() }
            }
            "[" => Type::Array(self.number("a number of elements")?, self.element_type("]")?.into()),
            word => match simple_type(word) {
                Some(Type::Int(width)) if !(1..=MAX_INTEGER_WIDTH).contains(&width) => {
                    return Err(Diagnostic::new(span, format!("an integer has 1 to {MAX_INTEGER_WIDTH} bits")));
                }
                Some(simple) => simple,
                None => Type::Named(lexer::name(&word[1..])),
            },
        })
    }

    fn element_type(&mut self, close: &str) -> Parsed<Type<'a>> {
        self.expect("x")?;
        let element = self.ty()?;
        self.expect(close).map(|()| element)
    }
}
