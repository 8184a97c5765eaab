//! The grammar of instructions.

use super::{Parser, Token, lexer};
use crate::read::llvm::syntax::{Attribute, Call, Instruction, Type};
use crate::read::tokens::Parsed;

pub(super) fn is_terminator(opcode: &str) -> bool {
    matches!(opcode, "ret" | "br" | "switch" | "indirectbr" | "invoke" | "callbr" | "resume" | "unreachable")
        || matches!(opcode, "catchswitch" | "catchret" | "cleanupret")
}

const ORDERINGS: &[&str] = &["unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];

/// How an instruction goes on after its opcode and flags.
enum Form {
    /// This many operands, each with its type.
    Typed(usize),
    /// One type and two operands.
    Binary,
    Cast,
    Call,
    Special,
}

fn form(opcode: &str) -> Option<Form> {
    Some(match opcode {
        "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "shl" | "lshr" | "ashr" | "and" | "or" | "xor"
        | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "icmp" | "fcmp" => Form::Binary,
        "trunc" | "zext" | "sext" | "fptrunc" | "fpext" | "fptoui" | "fptosi" | "uitofp" | "sitofp" | "ptrtoint"
        | "ptrtoaddr" | "inttoptr" | "bitcast" | "addrspacecast" => Form::Cast,
        "unreachable" | "fence" => Form::Typed(0),
        "fneg" | "freeze" | "resume" | "extractvalue" => Form::Typed(1),
        "extractelement" | "insertvalue" | "store" | "atomicrmw" => Form::Typed(2),
        "select" | "insertelement" | "shufflevector" | "cmpxchg" => Form::Typed(3),
        "call" | "invoke" | "callbr" | "tail" | "musttail" | "notail" => Form::Call,
        "ret" | "br" | "switch" | "indirectbr" | "phi" | "alloca" | "load" | "getelementptr" | "va_arg"
        | "landingpad" | "catchswitch" | "catchpad" | "cleanuppad" | "catchret" | "cleanupret" => Form::Special,
        _ => return None,
    })
}

pub(super) fn starts_instruction(word: &str) -> bool {
    form(word).is_some()
}

pub(super) fn has_result(instruction: &Instruction) -> bool {
    match instruction.opcode {
        "call" | "invoke" | "callbr" => instruction.ty.as_ref().is_some_and(|ty| *ty.call_result() != Type::Void),
        "catchswitch" => true,
        "store" | "fence" => false,
        opcode => !is_terminator(opcode),
    }
}

impl<'a> Parser<'a> {
    pub(super) fn instruction(&mut self) -> Parsed<Instruction<'a>> {
        let form = form(self.peek()).ok_or_else(|| self.expected("an instruction"))?;
        let mut it = Instruction { opcode: self.advance(), ..Instruction::default() };
        match form {
            Form::Typed(count) => {
                if count > 0 {
                    self.flags(&mut it)?;
                }
                for at in 0..count {
                    if at > 0 {
                        self.expect(",")?;
                    }
                    it.operands.push(self.typed_value()?);
                }
                while self.kind_ahead(1) == Some(Token::Integer) && self.eat(",") {
                    it.indices.push(self.number("an index")?);
                }
            }
            Form::Binary => {
                self.flags(&mut it)?;
                let first = self.typed_value()?;
                self.expect(",")?;
                let second = self.value(first.ty.clone())?;
                it.operands = vec![first, second];
            }
            Form::Cast => {
                self.flags(&mut it)?;
                it.operands.push(self.typed_value()?);
                self.expect("to")?;
                it.ty = Some(self.ty()?);
            }
            Form::Call => self.call(&mut it)?,
            Form::Special if it.opcode.starts_with("catch") || it.opcode.starts_with("cleanup") => {
                self.funclet(&mut it)?
            }
            Form::Special if is_terminator(it.opcode) => self.branch(&mut it)?,
            Form::Special => self.special(&mut it)?,
        }
        if self.peek() == "syncscope" {
            it.attributes.push(self.attribute()?);
        }
        while ORDERINGS.contains(&self.peek()) {
            it.flags.push(self.advance());
        }
        self.trailing(&mut it.attributes, &mut it.metadata)?;
        Ok(it)
    }

    /// The words between an opcode and the type or parenthesis after it.
    pub(super) fn flags(&mut self, it: &mut Instruction<'a>) -> Parsed<()> {
        while self.kind() == Some(Token::Word) && !self.starts_type() {
            let flag = self.advance();
            if flag == "inrange" {
                let (span, args) = (self.span(), self.parenthesized()?);
                it.attributes.push(Attribute { name: flag, ty: None, args, span });
            }
            it.flags.push(flag);
        }
        Ok(())
    }

    fn bare_label(&mut self, it: &mut Instruction<'a>) -> Parsed<()> {
        let span = self.span();
        it.labels.push((lexer::name(&self.expect_kind(Token::Local, "a block")?[1..]), span));
        Ok(())
    }

    fn label(&mut self, it: &mut Instruction<'a>) -> Parsed<()> {
        self.expect("label")?;
        self.bare_label(it)
    }

    fn labels(&mut self, it: &mut Instruction<'a>) -> Parsed<()> {
        self.expect("[")?;
        self.list("]", |parser| parser.label(it)).map(drop)
    }

    /// Takes a comma if an operand follows it.
    fn another_operand(&mut self) -> bool {
        let is_trailing =
            self.kind_ahead(1) == Some(Token::MetadataName) || matches!(self.peek_ahead(1), "align" | "addrspace");
        !is_trailing && self.eat(",")
    }

    fn branch(&mut self, it: &mut Instruction<'a>) -> Parsed<()> {
        match it.opcode {
            "ret" if self.peek_ahead(1) != "(" && self.eat("void") => return Ok(()),
            "br" if self.peek() == "label" => return self.label(it),
            _ => it.operands.push(self.typed_value()?),
        }
        if it.opcode == "ret" {
            return Ok(());
        }
        self.expect(",")?;
        if it.opcode == "indirectbr" {
            return self.labels(it);
        }
        self.label(it)?;
        if it.opcode == "br" {
            self.expect(",")?;
            return self.label(it);
        }
        self.expect("[")?;
        while !self.eat("]") {
            it.operands.push(self.typed_value()?);
            self.expect(",")?;
            self.label(it)?;
        }
        Ok(())
    }

    fn special(&mut self, it: &mut Instruction<'a>) -> Parsed<()> {
        self.flags(it)?;
        if it.opcode == "va_arg" {
            it.operands.push(self.typed_value()?);
            self.expect(",")?;
        }
        let ty = self.ty()?;
        it.ty = Some(ty.clone());
        match it.opcode {
            "phi" => {
                while (it.operands.is_empty() && self.peek() == "[") || self.another_operand() {
                    self.expect("[")?;
                    it.operands.push(self.value(ty.clone())?);
                    self.expect(",")?;
                    self.bare_label(it)?;
                    self.expect("]")?;
                }
            }
            "landingpad" => {
                while matches!(self.peek(), "cleanup" | "catch" | "filter") {
                    it.flags.push(self.advance());
                    if it.flags.last() != Some(&"cleanup") {
                        it.operands.push(self.typed_value()?);
                    }
                }
            }
            _ => {
                while self.another_operand() {
                    it.operands.push(self.typed_value()?);
                }
            }
        }
        Ok(())
    }

    /// The instructions of Windows' exception handling.
    fn funclet(&mut self, it: &mut Instruction<'a>) -> Parsed<()> {
        self.expect(if it.opcode.ends_with("ret") { "from" } else { "within" })?;
        it.operands.push(self.value(Type::Other("token"))?);
        match it.opcode {
            "catchret" => return self.expect("to").and_then(|()| self.label(it)),
            "catchswitch" => self.labels(it)?,
            "cleanupret" => {}
            _ => {
                self.expect("[")?;
                return self.list("]", Self::typed_value).map(|operands| it.operands.extend(operands));
            }
        }
        self.expect("unwind")?;
        if self.eat("to") { self.expect("caller") } else { self.label(it) }
    }

    fn call(&mut self, it: &mut Instruction<'a>) -> Parsed<()> {
        if it.opcode.ends_with("tail") {
            it.flags.push(it.opcode);
            it.opcode = "call";
            self.expect("call")?;
        }
        let leading = self.attributes()?;
        it.ty = Some(self.ty()?);
        let callee = self.value(Type::Pointer(0))?;
        let mut argument_attributes = Vec::new();
        self.expect("(")?;
        self.list(")", |parser| {
            if parser.eat("...") {
                it.flags.push("...");
                return Ok(());
            }
            let ty = parser.ty()?;
            argument_attributes.push(if ty == Type::Other("metadata") { Vec::new() } else { parser.attributes()? });
            it.operands.push(parser.value(ty)?);
            Ok(())
        })?;
        it.attributes = self.attributes()?;
        let bundle = |parser: &mut Self| {
            let tag = parser.string()?;
            parser.expect("(")?;
            Ok((tag, parser.list(")", Self::typed_value)?))
        };
        let bundles = if self.eat("[") { self.list("]", bundle)? } else { Vec::new() };
        it.call = Some(Call { callee, leading, argument_attributes, bundles }.into());
        if it.opcode == "call" {
            return Ok(());
        }
        self.expect("to")?;
        self.label(it)?;
        if it.opcode == "callbr" { self.labels(it) } else { self.expect("unwind").and_then(|()| self.label(it)) }
    }
}
