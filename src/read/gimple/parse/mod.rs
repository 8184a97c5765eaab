//! The text of one function to its syntax, line by line.

mod cursor;
mod expressions;
mod notes;
mod types;

pub use types::NAMELESS;

use super::attributes::Attributes;
use super::dump::Body;
use super::limits::Limit;
use super::program::Program;
use super::syntax::{Block, Case, EntryValue, Exit, Expr, Function, Mark, MemoryUse, Notes, Phi, Rhs, Statement};
use crate::source::{Diagnostic, Span};
use cursor::{Cursor, Fault, NotUnderstood, Parsed};
use enumset::EnumSet;
use std::mem::take;

/// Marks after a call, on how it is to be made.
const CALL_MARKS: &[(&str, Mark)] = &[
    ("[return slot optimization]", Mark::ReturnSlot),
    ("[tail call]", Mark::TailCall),
    ("[must tail call]", Mark::MustTailCall),
];

struct Parser {
    function: Function,
    /// What the comments so far say of the next statement.
    notes: Notes,
    memory_use: MemoryUse,
    span: Span,
}

pub fn function(body: &Body, program: &Program) -> Result<Function, Diagnostic> {
    let not_understood = |fault, span, line: &str| {
        let what = match line.trim_start() {
            _ if let Fault::Beyond(limit) = fault => Limit::to_string(&limit),
            line if line.starts_with("__asm__") => "inline assembly".into(),
            line if line.starts_with("goto ") => "a computed `goto`".into(),
            line if line.contains("(ab)") => "abnormal control flow, as from `setjmp`".into(),
            line => format!("the line `{}`", line.chars().take(80).collect::<String>()),
        };
        Diagnostic::new(span, what)
    };
    let (span, head) = body.head();
    let function = signature(body, span, Cursor::new(&head, program)).map_err(|it| not_understood(it, span, &head))?;
    let mut parser = Parser { function, notes: Notes::default(), memory_use: MemoryUse::None, span };
    for (span, line) in body.lines() {
        parser.span = span;
        parser.line(Cursor::new(&line, program)).map_err(|it| not_understood(it, span, &line))?;
    }
    if parser.function.blocks.is_empty() {
        return Err(Diagnostic::new(span, "a function without basic blocks, as in the dumps before `cfg`"));
    }
    Ok(parser.function)
}

fn signature(body: &Body, span: Span, mut head: Cursor) -> Parsed<Function> {
    let result = head.ty()?;
    head.take_through(" (")?;
    let parameters = if head.eat("void)") { Vec::new() } else { head.list(")", Cursor::declaration)? };
    head.expect_end()?;
    Ok(Function {
        name: body.name.clone(),
        printed_name: body.printed_name.clone(),
        span,
        attributes: Attributes::parse(&body.attributes),
        result,
        parameters,
        locals: Vec::new(),
        entry_values: Vec::new(),
        blocks: Vec::new(),
        shows_memory_use: false,
    })
}

impl Parser {
    fn line(&mut self, mut line: Cursor) -> Parsed<()> {
        if line.eat("<bb ") || line.eat(";;   basic block ") {
            let (number, span) = (line.number()?, self.span);
            if self.function.blocks.last().is_none_or(|last| last.number != number) {
                let (labels, phis, statements) = (Vec::new(), Vec::new(), Vec::new());
                let block = Block { number, span, labels, phis, statements, exit: Exit::Unstated, exit_span: span };
                self.function.blocks.push(block);
            }
            Ok(())
        } else if line.eat(";;") {
            if let Some(block @ Block { exit: Exit::Unstated, .. }) = self.function.blocks.last_mut()
                && line.rest.trim() == "succ:"
            {
                block.exit = Exit::Nowhere;
            }
            Ok(())
        } else if line.eat("#") {
            self.note(line)
        } else if line.sees("// predicted") || matches!(line.rest, "GIMPLE_NOP" | "else") {
            Ok(())
        } else if self.function.blocks.is_empty() {
            self.declaration(line)
        } else {
            self.statement(line)
        }
    }

    fn declaration(&mut self, mut line: Cursor) -> Parsed<()> {
        let (mut declaration, notes) = (line.declaration()?, take(&mut self.notes));
        if declaration.name.ends_with("(D)") && line.eat("=") {
            let name = declaration.name.clone();
            self.function.entry_values.push(EntryValue { name, variable: line.value_name()?, notes, span: self.span });
        }
        if line.eat("=") {
            declaration.initialiser = Some(line.rest.trim().into());
        } else if !line.sees("[value-expr:") {
            line.expect(";")?;
            line.expect_end()?;
        }
        self.function.locals.push(declaration);
        Ok(())
    }

    fn note(&mut self, mut line: Cursor) -> Parsed<()> {
        if line.sees(".MEM") || line.sees("VUSE <") {
            self.function.shows_memory_use = true;
            if !line.rest.contains("= PHI <") {
                self.memory_use = if line.sees("VUSE") { MemoryUse::Reads } else { MemoryUse::Writes };
            }
        } else if !line.sees("DEBUG ") && !self.notes.read(line)? {
            let name = line.value_name()?;
            line.expect("= PHI <")?;
            let arguments = line.list(">", |line| {
                let value = line.operand()?;
                line.expect("(")?;
                let from = line.number()?;
                line.expect(")").map(|()| (value, from))
            })?;
            line.expect_end()?;
            let phi = Phi { name, arguments, notes: take(&mut self.notes), span: self.span };
            self.function.blocks.last_mut().ok_or(NotUnderstood)?.phis.push(phi);
        }
        Ok(())
    }

    fn statement(&mut self, mut line: Cursor) -> Parsed<()> {
        let (notes, memory_use, span) = (take(&mut self.notes), take(&mut self.memory_use), self.span);
        let block = self.function.blocks.last_mut().ok_or(NotUnderstood)?;
        let goes_to = line.eat("goto <bb ").then(|| line.number()).transpose()?;
        block.exit = match (&mut block.exit, goes_to) {
            (Exit::If(_, ways), Some(to)) if ways.len() < 2 => {
                ways.push(to);
                return Ok(());
            }
            (Exit::Unstated, Some(to)) => Exit::Goto(to),
            (Exit::Unstated, None) if line.eat("if (") => {
                let condition = line.rhs()?;
                line.expect(")")?;
                line.expect_end().map(|()| Exit::If(condition, Vec::new()))?
            }
            (Exit::Unstated, None) if line.eat("switch (") => switch(line)?,
            (Exit::Unstated, None) if line.eat("return;") => line.expect_end().map(|()| Exit::Return(None))?,
            (Exit::Unstated, None) if line.eat("return ") => {
                let value = line.operand()?;
                line.expect(";")?;
                line.expect_end().map(|()| Exit::Return(Some(value)))?
            }
            (Exit::Unstated, None) => {
                match line.rest.strip_suffix(':') {
                    Some(label) => block.labels.push(label.into()),
                    None => {
                        let (target, marks, source) = assignment(line)?;
                        block.statements.push(Statement { target, source, marks, memory_use, notes, span });
                    }
                }
                Exit::Unstated
            }
            _ => return Err(NotUnderstood),
        };
        block.exit_span = span;
        Ok(())
    }
}

fn assignment(mut line: Cursor) -> Parsed<(Option<Expr>, EnumSet<Mark>, Rhs)> {
    let mut ahead = line;
    let target = ahead.operand().ok().filter(|_| ahead.eat("="));
    if target.is_some() {
        line = ahead;
    }
    let mut marks: EnumSet<_> = line.eat_attached("{v}").then_some(Mark::Volatile).into_iter().collect();
    let source = line.rhs()?;
    line.expect(";")?;
    let is_call = matches!(source, Rhs::Call(..) | Rhs::Internal(..));
    while let Some(&(_, mark)) = CALL_MARKS.iter().find(|(printed, _)| is_call && line.eat(printed)) {
        marks |= mark;
    }
    line.expect_end()?;
    if target.is_some() || is_call { Ok((target, marks, source)) } else { Err(NotUnderstood) }
}

fn switch(mut line: Cursor) -> Parsed<Exit> {
    let selector = line.operand()?;
    line.expect(") <")?;
    let cases = line.list(">", |line| {
        let mut keys = None;
        if !line.eat("default") {
            line.expect("case")?;
            let low = line.integer()?;
            keys = Some([low.clone(), if line.eat("...") { line.integer()? } else { low }]);
        }
        line.expect(":")?;
        let label = if line.eat("<") { format!("<{}>", line.take_through(">")?) } else { line.name()?.into() };
        if line.eat("[") {
            line.take_through("]")?;
        }
        Ok(Case { keys, label })
    })?;
    line.expect_end().map(|()| Exit::Switch(selector, cases))
}
