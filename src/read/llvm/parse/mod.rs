//! The grammar of LLVM 14 to 22. It accepts every construct; `lower` decides what is supported.

mod attributes;
mod functions;
mod instructions;
mod lines;
mod types;
mod values;

pub use lines::{Line, Lines};

use super::lexer::{self, Name, Token};
use super::syntax::{Metadata, Module, Symbol, Type, Variable};
use crate::read::tokens::{Parsed, Tokens};
use crate::source::{Diagnostic, Span};

type Parser<'a> = Tokens<'a, Token>;
/// The shared lines that the parser has not come to yet.
type Shared<'a> = &'a [(Span, Line)];

pub fn module(text: &str) -> Parsed<Module<'_>> {
    module_sharing(text, &[])
}

/// `shared` is what [`Lines::shared_by`] gives for the text.
pub fn module_sharing<'a>(text: &'a str, mut shared: Shared<'a>) -> Parsed<Module<'a>> {
    let mut parser = Parser::with_known(text, shared.iter().map(|&(span, _)| (Token::Shared, span)))?;
    let mut module = Module::default();
    let mut globals = Numbering::default();
    while !parser.is_done() {
        let start = parser.span();
        parser.entity(&mut module, &mut globals, &mut shared)?;
        module.entities.push(parser.span_from(start));
    }
    Ok(module)
}

/// Gives out the numbers of unnamed values and blocks, or of unnamed globals.
#[derive(Default)]
struct Numbering(u64);

impl Numbering {
    fn name<'a>(&mut self, written: Option<&'a str>) -> Name<'a> {
        let written = written.filter(|spelled| *spelled != r#""""#);
        let name = written.map_or_else(|| self.0.to_string().into(), lexer::name);
        self.go_on_from(&name);
        name
    }

    fn go_on_from(&mut self, name: &str) {
        if lexer::is_number(name)
            && let Ok(number) = name.parse::<u32>()
        {
            self.0 = u64::from(number) + 1;
        }
    }
}

impl<'a> Parser<'a> {
    fn entity(&mut self, module: &mut Module<'a>, globals: &mut Numbering, shared: &mut Shared<'a>) -> Parsed<()> {
        let span = self.span();
        let twice = |name: &str| Err(Diagnostic::new(span, format!("`{name}` is defined twice")));
        let (name, symbol) = match (self.kind(), self.peek()) {
            (_, "define" | "declare") => self.function(globals, shared)?,
            (Some(Token::Global), _) => self.global(globals)?,
            (Some(Token::Local), spelled) => {
                self.left_side()?;
                self.expect("type")?;
                return module.types.insert(lexer::name(&spelled[1..]), self.ty()?).map_or(Ok(()), |_| twice(spelled));
            }
            (Some(Token::MetadataId | Token::MetadataName), id) => {
                self.left_side()?;
                self.eat("distinct");
                match (module.metadata.get_mut(id), self.metadata()?) {
                    (Some(_), _) if lexer::is_number(&id[1..]) => return twice(id),
                    // A named list may be given in several parts.
                    (Some(Metadata::Tuple(earlier)), Metadata::Tuple(more)) => earlier.extend(more),
                    (_, node) => drop(module.metadata.insert(id, node)),
                }
                return Ok(());
            }
            (_, "attributes") => {
                self.advance();
                let id = self.expect_kind(Token::Group, "an attribute group")?;
                self.expect("=")?;
                self.expect("{")?;
                module.attribute_groups.entry(id).or_default().extend(self.attributes()?);
                return self.expect("}");
            }
            (_, "target") => {
                self.advance();
                let property = self.left_side()?;
                let value = self.string()?;
                match property {
                    "datalayout" => module.layout = Some((value, self.span_from(span))),
                    "triple" => module.triple = Some(value),
                    _ => return Err(Diagnostic::new(span, "expected `target datalayout` or `target triple`")),
                }
                return Ok(());
            }
            _ => return self.entity_for_linker(module),
        };
        if matches!(&symbol, Symbol::Function(function) if !function.blocks.is_empty()) {
            module.defined.push(name.clone());
        }
        module.symbols.insert(name.clone(), symbol).map_or(Ok(()), |_| twice(&format!("@{name}")))
    }

    /// What only the linker or the bitcode writer reads. The source's name, the order of uses and a summary only
    /// describe the module, and are not kept.
    fn entity_for_linker(&mut self, module: &mut Module<'a>) -> Parsed<()> {
        match (self.kind(), self.peek()) {
            (_, "source_filename") => self.left_side().and_then(|_| self.string()).map(drop),
            (_, "module") => {
                self.advance();
                self.expect("asm")?;
                self.string().map(|text| module.assembly.push(text))
            }
            (_, "uselistorder" | "uselistorder_bb") => self.use_list_order(),
            (Some(Token::Comdat), _) => {
                let name = lexer::name(&self.left_side()?[1..]);
                self.expect("comdat")?;
                self.expect_kind(Token::Word, "a selection kind").map(|kind| _ = module.comdats.insert(name, kind))
            }
            (Some(Token::SummaryId), _) => {
                self.left_side()?;
                self.expect_kind(Token::Label, "a summary entry")?;
                if self.peek() == "(" {
                    self.parenthesized().map(drop)
                } else {
                    self.number::<u64>("a number").map(drop)
                }
            }
            _ => Err(self.expected("a definition, a declaration or a global")),
        }
    }

    fn use_list_order(&mut self) -> Parsed<()> {
        if self.advance() == "uselistorder" {
            self.typed_value()?;
        } else {
            self.expect_kind(Token::Global, "a function")?;
            self.expect(",")?;
            self.expect_kind(Token::Local, "a block")?;
        }
        self.expect(",")?;
        self.expect("{")?;
        self.list("}", |parser| parser.number::<u32>("an index")).map(drop)
    }

    /// A token and the `=` after it.
    fn left_side(&mut self) -> Parsed<&'a str> {
        let name = self.advance();
        self.expect("=").map(|()| name)
    }

    /// The text between quotes, still escaped.
    fn string(&mut self) -> Parsed<&'a str> {
        self.expect_kind(Token::String, "a string").map(|quoted| &quoted[1..quoted.len() - 1])
    }

    /// The tokens between balanced parentheses, less commas.
    fn parenthesized(&mut self) -> Parsed<Vec<&'a str>> {
        let start = self.span();
        self.expect("(")?;
        let (mut inside, mut depth) = (Vec::new(), 0usize);
        loop {
            match self.advance() {
                "" => return Err(Diagnostic::new(start, "this `(` is never closed")),
                ")" if depth == 0 => return Ok(inside),
                "," => {}
                token => {
                    depth = depth + usize::from(token == "(") - usize::from(token == ")");
                    inside.push(token);
                }
            }
        }
    }

    fn global(&mut self, globals: &mut Numbering) -> Parsed<(Name<'a>, Symbol<'a>)> {
        let span = self.span();
        let name = globals.name(Some(&self.left_side()?[1..]));
        let mut attributes = self.attributes()?;
        let keyword = self.peek();
        if !matches!(keyword, "global" | "constant" | "alias" | "ifunc") {
            return Err(self.expected("`global`, `constant`, `alias` or `ifunc`"));
        }
        self.advance();
        let ty = self.ty()?;
        let is_alias = matches!(keyword, "alias" | "ifunc");
        let initializer = if is_alias {
            self.expect(",")?;
            Some(if self.starts_type() { self.typed_value()? } else { self.value(Type::Pointer(0))? })
        } else if attributes.iter().any(|attribute| matches!(attribute.name, "external" | "extern_weak")) {
            None
        } else {
            Some(self.value(ty.clone())?)
        };
        let mut metadata = Vec::new();
        self.trailing(&mut attributes, &mut metadata)?;
        attributes.extend(self.attributes()?);
        let (constant, is_ifunc) = (keyword == "constant", keyword == "ifunc");
        let symbol = match initializer {
            Some(target) if is_alias => Symbol::alias(span, attributes, is_ifunc, target),
            initializer => Symbol::Variable(Variable { span, attributes, constant, ty, initializer, metadata }.into()),
        };
        Ok((name, symbol))
    }
}

pub fn is_opcode(word: &str) -> bool {
    instructions::starts_instruction(word)
}
