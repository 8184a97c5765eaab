//! The grammar of attributes and metadata.

use super::{Parser, Token, instructions, types, values};
use crate::read::llvm::syntax::{Attachment, Attribute, Metadata};
use crate::read::tokens::Parsed;

const WITH_TYPE: &[&str] = &["byval", "byref", "sret", "inalloca", "preallocated", "elementtype"];
const WITH_ONE_TOKEN: &[&str] = &["align", "cc", "section", "partition", "gc", "code_model"];
const WITH_VALUE: &[&str] = &["personality", "prefix", "prologue"];
const KEYWORDS: &[&str] = &[
    "define",
    "declare",
    "attributes",
    "source_filename",
    "module",
    "global",
    "constant",
    "alias",
    "ifunc",
    "uselistorder",
    "uselistorder_bb",
    "to",
];

/// Most lists have one item, and the items are large.
fn push_sparingly<T>(list: &mut Vec<T>, item: T) {
    list.reserve_exact(usize::from(list.is_empty()));
    list.push(item);
}

impl<'a> Parser<'a> {
    /// Every word that cannot start anything else is an attribute, so one from a later release still parses.
    pub(super) fn attributes(&mut self) -> Parsed<Vec<Attribute<'a>>> {
        let mut attributes = Vec::new();
        loop {
            let word = self.peek();
            let is_reserved = || {
                types::is_type_word(word)
                    || values::is_value_word(word)
                    || instructions::starts_instruction(word)
                    || KEYWORDS.contains(&word)
            };
            match self.kind() {
                Some(Token::Group | Token::String) => {}
                Some(Token::Word) if !is_reserved() => {}
                _ => return Ok(attributes),
            }
            push_sparingly(&mut attributes, self.attribute()?);
        }
    }

    pub(super) fn attribute(&mut self) -> Parsed<Attribute<'a>> {
        let start = self.span();
        let name = self.advance();
        let (mut ty, mut args) = (None, Vec::new());
        if WITH_TYPE.contains(&name) && self.eat("(") {
            ty = Some(self.ty()?);
            self.expect(")")?;
        } else if self.peek() == "(" {
            args = self.parenthesized()?;
        } else if self.eat("=") || WITH_ONE_TOKEN.contains(&name) {
            if !matches!(self.kind(), Some(Token::Integer | Token::String)) {
                return Err(self.expected(&format!("the value of `{name}`")));
            }
            args.push(self.advance());
        } else if WITH_VALUE.contains(&name) {
            let value = self.nested(Self::typed_value)?;
            args.push(self.text(value.span));
        }
        Ok(Attribute { name, ty, args, span: self.span_from(start) })
    }

    /// What may follow an instruction or a global, each item after a comma.
    pub(super) fn trailing(
        &mut self,
        attributes: &mut Vec<Attribute<'a>>,
        metadata: &mut Vec<Attachment<'a>>,
    ) -> Parsed<()> {
        while self.eat(",") {
            match self.kind() {
                Some(Token::MetadataName) => push_sparingly(metadata, self.attachment()?.expect("it has begun")),
                Some(Token::Word) if !self.starts_type() => push_sparingly(attributes, self.attribute()?),
                _ => return Err(self.expected("metadata or an attribute")),
            }
        }
        Ok(())
    }

    pub(super) fn attachments(&mut self) -> Parsed<Vec<Attachment<'a>>> {
        std::iter::from_fn(|| self.attachment().transpose()).collect()
    }

    fn attachment(&mut self) -> Parsed<Option<Attachment<'a>>> {
        let start = self.span();
        let Some(kind) = self.eat_kind(Token::MetadataName) else { return Ok(None) };
        Ok(Some(Attachment { kind: &kind[1..], node: self.metadata()?, span: self.span_from(start) }))
    }

    pub(super) fn metadata(&mut self) -> Parsed<Metadata<'a>> {
        self.nested(|parser| {
            if let Some(id) = parser.eat_kind(Token::MetadataId) {
                Ok(Metadata::Reference(id))
            } else if parser.eat_kind(Token::MetadataName).is_some() {
                parser.parenthesized().map(|_| Metadata::Other)
            } else if parser.eat("null") {
                Ok(Metadata::Other)
            } else if !parser.eat("!") {
                parser.typed_value().map(Metadata::Value)
            } else if parser.eat("{") {
                parser.list("}", Self::metadata).map(Metadata::Tuple)
            } else {
                parser.string().map(Metadata::String)
            }
        })
    }
}
