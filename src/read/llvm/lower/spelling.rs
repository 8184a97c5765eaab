//! Text for what is compared without being understood. It depends on contents alone: not on the names of types, the
//! numbers of metadata, spacing or escapes.

use super::frame::BodyCopy;
use super::metadata::MetadataReader;
use super::{Outcome, unsupported};
use crate::read::llvm::Unit;
use crate::read::llvm::lexer::{self, Token};
use crate::read::llvm::syntax::{Attachment, Attribute, Metadata, Symbol, Type};
use crate::source::Span;
use logos::Logos;

/// Names let a short text describe a huge type or node, or one that contains itself.
const MAX_NAMES: usize = 1000;
const MAX_DEPTH: usize = 100;

/// A string with its quotes.
pub(super) fn string(quoted: &str) -> String {
    format!("\"{}\"", lexer::unescape(quoted.trim_matches('"')).escape_ascii())
}

impl<'a> Unit<'a> {
    pub(super) fn spell_type(&self, ty: &Type<'a>) -> String {
        self.spell_type_within(ty, 0, &mut 0)
    }

    fn spell_type_within(&self, ty: &Type<'a>, depth: usize, names: &mut usize) -> String {
        *names += usize::from(matches!(ty, Type::Named(_)));
        let may_resolve = depth < MAX_DEPTH && *names < MAX_NAMES;
        let mut inner = |ty: &Type<'a>| self.spell_type_within(ty, depth + 1, names);
        match ty {
            Type::Void => "void".into(),
            Type::Int(width) => format!("i{width}"),
            Type::Float(name) | Type::Other(name) => (*name).into(),
            Type::Pointer(0) => "ptr".into(),
            Type::Pointer(space) => format!("ptr addrspace({space})"),
            Type::Vector { count, scalable: false, element } => format!("<{count} x {}>", inner(element)),
            Type::Vector { count, scalable: true, element } => format!("<vscale x {count} x {}>", inner(element)),
            Type::Array(count, element) => format!("[{count} x {}]", inner(element)),
            Type::Struct { packed, fields } => {
                let fields = fields.iter().map(inner).collect::<Vec<_>>().join(", ");
                if *packed { format!("<{{{fields}}}>") } else { format!("{{{fields}}}") }
            }
            Type::Named(name) => match self.module.types.get(name).filter(|_| may_resolve) {
                Some(definition) => inner(definition),
                None => format!("%{name}"),
            },
            Type::Function(signature) => {
                let mut parameters: Vec<_> = signature.parameters.iter().map(&mut inner).collect();
                parameters.extend(signature.variadic.then(|| "...".into()));
                format!("{} ({})", inner(&signature.result), parameters.join(", "))
            }
        }
    }

    /// The text of a constant, or of an attribute's argument.
    fn spell_tokens(&self, text: &'a str) -> String {
        let tokens = Token::lexer(text).spanned().map(|(kind, range)| match (kind, &text[range]) {
            (Ok(Token::String), quoted) => string(quoted),
            (Ok(Token::Global), spelled) => format!("@{}", lexer::name(&spelled[1..])),
            (Ok(Token::Local), spelled) => self.spell_type(&Type::Named(lexer::name(&spelled[1..]))),
            (_, token) => token.into(),
        });
        tokens.collect::<Vec<_>>().join(" ")
    }

    pub(super) fn spell_attribute(&self, attribute: &Attribute<'a>) -> String {
        let types = attribute.ty.iter().map(|ty| self.spell_type(ty));
        let args: Vec<_> = types.chain(attribute.args.iter().map(|arg| self.spell_tokens(arg))).collect();
        match (attribute.name.starts_with('"'), &*args.join(", ")) {
            (true, "" | "\"\"") => string(attribute.name),
            (true, value) => format!("{}={value}", string(attribute.name)),
            (false, "") => attribute.name.into(),
            (false, args) => format!("{}({args})", attribute.name),
        }
    }

    /// The symbols that have the node `id` in their metadata, as a table of virtual functions has its type.
    fn symbols_with(&self, id: &str) -> String {
        let is_it = |node: &Metadata| matches!(node, Metadata::Reference(own) if *own == id);
        let has_it = |attachment: &Attachment| match &attachment.node {
            Metadata::Reference(own) if let Some(Metadata::Tuple(items)) = self.module.metadata.get(own) => {
                items.iter().any(is_it)
            }
            Metadata::Tuple(items) => items.iter().any(is_it),
            _ => false,
        };
        let owners = self.module.symbols.iter().filter(|(_, symbol)| match symbol {
            Symbol::Function(function) => function.metadata.iter().any(has_it),
            Symbol::Variable(variable) => variable.metadata.iter().any(has_it),
            _ => false,
        });
        let mut names: Vec<_> = owners.map(|(name, _)| format!(" @{name}")).collect();
        names.sort_unstable();
        names.concat()
    }
}

impl<'a> MetadataReader<'_, 'a> {
    pub(super) fn spell(&mut self, node: &Metadata<'a>, span: Span, copy: BodyCopy) -> Outcome<String> {
        self.spell_within(node, span, 0, &mut 0, copy)
    }

    fn spell_within(
        &mut self,
        node: &Metadata<'a>,
        span: Span,
        depth: usize,
        names: &mut usize,
        copy: BodyCopy,
    ) -> Outcome<String> {
        if depth > MAX_DEPTH || *names > MAX_NAMES {
            return unsupported(span, "metadata that is so large, or that contains itself");
        }
        let unit = self.unit;
        let mut list = |this: &mut Self, items: &[Metadata<'a>]| {
            *names += 1;
            let spelled = items.iter().map(|item| this.spell_within(item, span, depth + 1, names, copy));
            spelled.collect::<Outcome<Vec<_>>>().map(|all| format!("!{{{}}}", all.join(", ")))
        };
        Ok(match node {
            Metadata::Reference(id) => match unit.module.metadata.get(id) {
                // An empty node, or one that starts with itself, stands only for its identity. Such nodes are numbered
                // as the function first uses them.
                Some(Metadata::Tuple(items))
                    if items.first().is_none_or(|first| matches!(first, Metadata::Reference(own) if own == id)) =>
                {
                    let number = self.node_identities.insert_full((copy, id)).0;
                    format!("node {number}{} {}", unit.symbols_with(id), list(self, &items[items.len().min(1)..])?)
                }
                Some(definition) => self.spell_within(definition, span, depth + 1, names, copy)?,
                None => return unsupported(span, format!("the metadata `{id}`, which is not defined")),
            },
            Metadata::Tuple(items) => list(self, items)?,
            Metadata::String(text) => format!("!{}", string(text)),
            Metadata::Value(value) if value.is_local() => return unsupported(span, "a local value as metadata"),
            Metadata::Value(value) => {
                format!("{} {}", unit.spell_type(&value.ty), unit.spell_tokens(&unit.source.text()[value.span.range()]))
            }
            Metadata::Other => "null".into(),
        })
    }
}
