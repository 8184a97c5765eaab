//! The grammar of operands and constants.

use super::{Parser, Token, instructions, lexer};
use crate::read::llvm::syntax::{Instruction, Type, Value, ValueKind};
use crate::read::tokens::Parsed;

pub(super) fn is_value_word(word: &str) -> bool {
    const WORDS: &[&str] = &[
        "true",
        "false",
        "null",
        "none",
        "undef",
        "poison",
        "zeroinitializer",
        "splat",
        "c",
        "asm",
        "blockaddress",
        "dso_local_equivalent",
        "no_cfi",
        "ptrauth",
    ];
    WORDS.contains(&word)
}

impl<'a> Parser<'a> {
    pub(super) fn typed_value(&mut self) -> Parsed<Value<'a>> {
        let ty = self.ty()?;
        self.value(ty)
    }

    pub(super) fn value(&mut self, ty: Type<'a>) -> Parsed<Value<'a>> {
        let start = self.span();
        let kind = if ty == Type::Other("metadata") {
            ValueKind::Metadata(self.metadata()?.into())
        } else {
            self.nested(Self::value_kind)?
        };
        Ok(Value { ty, kind, span: self.span_from(start) })
    }

    fn value_kind(&mut self) -> Parsed<ValueKind<'a>> {
        let word = self.peek();
        match self.kind() {
            Some(Token::Local) => return Ok(ValueKind::Local(lexer::name(&self.advance()[1..]))),
            Some(Token::Global) => return Ok(ValueKind::Global(lexer::name(&self.advance()[1..]))),
            Some(Token::Integer) => return Ok(ValueKind::Integer(self.advance())),
            Some(Token::Float) => return Ok(ValueKind::Float(self.advance())),
            _ if instructions::starts_instruction(word) && self.opens_expression() => {
                return Ok(ValueKind::Expression(self.constant_expression()?.into()));
            }
            _ if is_value_word(word) || matches!(word, "<" | "[" | "{") => self.advance(),
            _ => return Err(self.expected("a value")),
        };
        Ok(match word {
            "true" | "false" => ValueKind::Integer(word),
            "null" | "zeroinitializer" => ValueKind::Zero,
            "undef" => ValueKind::Undef,
            "poison" => ValueKind::Poison,
            "c" => ValueKind::Bytes(self.string()?),
            "[" => ValueKind::Elements(self.list("]", Self::typed_value)?),
            "{" => ValueKind::Elements(self.list("}", Self::typed_value)?),
            "<" if self.eat("{") => {
                let fields = self.list("}", Self::typed_value)?;
                self.expect(">").map(|()| ValueKind::Elements(fields))?
            }
            "<" => ValueKind::Elements(self.list(">", Self::typed_value)?),
            "splat" => {
                self.expect("(")?;
                let lane = self.typed_value()?;
                self.expect(")").map(|()| ValueKind::Splat(lane.into()))?
            }
            "asm" => {
                let mut parts: Vec<_> = std::iter::from_fn(|| self.eat_kind(Token::Word)).collect();
                parts.push(self.string()?);
                self.expect(",")?;
                parts.push(self.string()?);
                ValueKind::Assembly(parts)
            }
            "blockaddress" => match self.parenthesized()?[..] {
                [function, block] if function.starts_with('@') && block.starts_with('%') => {
                    ValueKind::BlockAddress(lexer::name(&function[1..]), lexer::name(&block[1..]))
                }
                _ => ValueKind::Other(word),
            },
            "ptrauth" => self.parenthesized().map(|_| ValueKind::Other(word))?,
            "dso_local_equivalent" | "no_cfi" => {
                self.expect_kind(Token::Global, "a function").map(|_| ValueKind::Other(word))?
            }
            _ => ValueKind::Other(word),
        })
    }

    /// Whether the opcode ahead is followed by flags and a `(`, unlike one that starts the next instruction.
    fn opens_expression(&self) -> bool {
        let after_flags = (1..)
            .find(|&at| self.kind_ahead(at) != Some(Token::Word) || super::types::is_type_word(self.peek_ahead(at)));
        after_flags.is_some_and(|at| self.peek_ahead(at) == "(")
    }

    fn constant_expression(&mut self) -> Parsed<Instruction<'a>> {
        let start = self.span();
        let mut expression = Instruction { opcode: self.advance(), ..Instruction::default() };
        self.flags(&mut expression)?;
        self.expect("(")?;
        if expression.opcode == "getelementptr" {
            expression.ty = Some(self.ty()?);
            self.expect(",")?;
        }
        self.list(")", |parser| {
            if parser.kind() == Some(Token::Integer) {
                expression.indices.push(parser.number("an index")?);
                return Ok(());
            }
            if parser.eat("inrange") {
                expression.flags.push("inrange");
                expression.indices.push(expression.operands.len() as u32);
            }
            expression.operands.push(parser.typed_value()?);
            if parser.eat("to") {
                expression.ty = Some(parser.ty()?);
            }
            Ok(())
        })?;
        Ok(Instruction { span: self.span_from(start), ..expression })
    }
}
