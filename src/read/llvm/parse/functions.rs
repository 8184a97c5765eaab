//! The grammar of functions and their blocks.

use super::{Numbering, Parser, Shared, Token, instructions};
use crate::read::llvm::lexer::Name;
use crate::read::llvm::syntax::{Block, Function, Instruction, Instructions, Parameter, Placement, Signature, Symbol};
use crate::read::tokens::Parsed;
use crate::source::Diagnostic;

impl<'a> Parser<'a> {
    pub(super) fn function(
        &mut self,
        globals: &mut Numbering,
        shared: &mut Shared<'a>,
    ) -> Parsed<(Name<'a>, Symbol<'a>)> {
        let has_body = self.advance() == "define";
        let mut metadata = self.attachments()?;
        let leading = self.attributes()?;
        let result = self.ty()?;
        let span = self.span();
        let name = globals.name(Some(&self.expect_kind(Token::Global, "the function's name")?[1..]));
        let mut signature = Signature { result, parameters: Vec::new(), variadic: false };
        let (mut parameters, mut numbering) = (Vec::new(), Numbering::default());
        self.expect("(")?;
        self.list(")", |parser| {
            let start = parser.span();
            if parser.eat("...") {
                signature.variadic = true;
                return Ok(());
            }
            signature.parameters.push(parser.ty()?);
            let attributes = parser.attributes()?;
            let name = numbering.name(parser.eat_kind(Token::Local).map(|spelled| &spelled[1..]));
            parameters.push(Parameter { name, attributes, span: parser.span_from(start) });
            Ok(())
        })?;
        let attributes = self.attributes()?;
        let mut blocks = Vec::new();
        if has_body {
            metadata.extend(self.attachments()?);
            self.expect("{")?;
            while blocks.is_empty() || !self.eat("}") {
                if self.peek().starts_with("uselistorder") && self.kind() == Some(Token::Word) {
                    self.use_list_order()?;
                } else {
                    blocks.push(self.block(&mut numbering, shared)?);
                }
            }
        }
        // The syntax is kept while the whole file is checked, and spare room would be half of it.
        blocks.shrink_to_fit();
        parameters.shrink_to_fit();
        signature.parameters.shrink_to_fit();
        let function = Function { span, signature, parameters, leading, attributes, metadata, blocks };
        Ok((name, Symbol::Function(function.into())))
    }

    fn block(&mut self, numbering: &mut Numbering, shared: &mut Shared<'a>) -> Parsed<Block<'a>> {
        let span = self.span();
        let name = numbering.name(self.eat_kind(Token::Label).map(|label| &label[..label.len() - 1]));
        let mut block = Block { name, span, instructions: Instructions::default() };
        loop {
            while self.eat_kind(Token::DebugRecord).is_some() {
                self.parenthesized()?;
            }
            if let [(span, line), rest @ ..] = *shared
                && *span == self.span()
            {
                *shared = rest;
                self.advance();
                line.instruction().name.iter().for_each(|name| numbering.go_on_from(name));
                block.instructions.push_shared(line.instruction(), Placement { start: span.range().start });
            } else {
                block.instructions.push(self.named_instruction(numbering)?);
            }
            if block.instructions.last().is_some_and(|it| instructions::is_terminator(it.opcode)) {
                return Ok(block);
            }
        }
    }

    fn named_instruction(&mut self, numbering: &mut Numbering) -> Parsed<Instruction<'a>> {
        let start = self.span();
        let (written, mut instruction) = self.statement()?;
        if instructions::has_result(&instruction) {
            instruction.name = Some(numbering.name(written));
        } else if written.is_some() {
            return Err(Diagnostic::new(start, "this instruction has no result to name"));
        }
        Ok(instruction)
    }

    /// An instruction, and the name that is written for its result.
    pub(super) fn statement(&mut self) -> Parsed<(Option<&'a str>, Instruction<'a>)> {
        let start = self.span();
        let written = if self.kind() == Some(Token::Local) { Some(&self.left_side()?[1..]) } else { None };
        let mut instruction = self.instruction()?;
        instruction.span = self.span_from(start);
        instruction.operands.shrink_to_fit();
        Ok((written, instruction))
    }
}
