//! What stands at the top level of a module.

use super::{Attachment, Attribute, Function, Metadata, Type, Value};
use crate::read::llvm::lexer::Name;
use crate::source::Span;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Module<'a> {
    pub layout: Option<(&'a str, Span)>,
    /// All that stands at the top level, in the file's order.
    pub entities: Vec<Span>,
    pub triple: Option<&'a str>,
    /// The strings of `module asm`, still escaped.
    pub assembly: Vec<&'a str>,
    /// The selection kind of each.
    pub comdats: FxHashMap<Name<'a>, &'a str>,
    pub types: FxHashMap<Name<'a>, Type<'a>>,
    pub symbols: FxHashMap<Name<'a>, Symbol<'a>>,
    /// The names of the functions with a body, in the file's order.
    pub defined: Vec<Name<'a>>,
    pub attribute_groups: FxHashMap<&'a str, Vec<Attribute<'a>>>,
    pub metadata: FxHashMap<&'a str, Metadata<'a>>,
}

pub enum Symbol<'a> {
    Function(Box<Function<'a>>),
    Variable(Box<Variable<'a>>),
    Alias(Box<Alias<'a>>),
}

/// An `alias` or an `ifunc`.
pub struct Alias<'a> {
    pub span: Span,
    pub attributes: Vec<Attribute<'a>>,
    pub is_ifunc: bool,
    pub target: Value<'a>,
}

pub struct Variable<'a> {
    pub span: Span,
    pub attributes: Vec<Attribute<'a>>,
    pub constant: bool,
    pub ty: Type<'a>,
    pub initializer: Option<Value<'a>>,
    pub metadata: Vec<Attachment<'a>>,
}

impl<'a> Symbol<'a> {
    pub fn alias(span: Span, attributes: Vec<Attribute<'a>>, is_ifunc: bool, target: Value<'a>) -> Self {
        Self::Alias(Alias { span, attributes, is_ifunc, target }.into())
    }
}

impl<'a> Module<'a> {
    pub fn variable(&self, name: &str) -> Option<&Variable<'a>> {
        match self.symbols.get(name)? {
            Symbol::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    pub fn function(&self, name: &str) -> Option<&Function<'a>> {
        match self.symbols.get(name)? {
            Symbol::Function(function) => Some(function),
            _ => None,
        }
    }
}
