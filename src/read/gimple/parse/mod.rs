//! The text of one function to its syntax, line by line.

mod cursor;
mod expressions;
mod types;

pub use types::NAMELESS;

use super::dump::Body;
use super::program::Program;
use super::syntax::{Block, Bound, Case, EntryValue, Exit, Expr, Function, MemoryUse, Phi, Range, Rhs, Statement};
use crate::source::{Diagnostic, Span};
use cursor::{Cursor, NotUnderstood, Parsed};

/// Comments on the next statement. They hold what GCC has worked out and could work out again, so leaving them out
/// on both sides hides no fault: the pass that relies on a wrong one is refuted.
const IDLE_NOTES: &[&str] = &["DEBUG ", "PT =", "USE =", "CLB ="];
/// Marks after a call, on how it is to be made.
const CALL_MARKS: &[&str] = &["[return slot optimization]", "[tail call]", "[must tail call]"];

struct Parser {
    function: Function,
    /// What the comments so far say of the next statement.
    range: Option<Range>,
    memory_use: MemoryUse,
    span: Span,
}

pub fn function(body: &Body, program: &Program) -> Result<Function, Diagnostic> {
    let not_understood = |span, line: &str| {
        let what = match line.trim_start() {
            line if line.starts_with("__asm__") => "inline assembly".into(),
            line if line.starts_with("goto ") => "a computed `goto`".into(),
            line if line.contains("(ab)") => "abnormal control flow, as from `setjmp`".into(),
            line => format!("the line `{}`", line.chars().take(80).collect::<String>()),
        };
        Diagnostic::new(span, what)
    };
    let (span, head) = body.head();
    let function = signature(body, span, Cursor::new(&head, program)).map_err(|_| not_understood(span, &head))?;
    let mut parser = Parser { function, range: None, memory_use: MemoryUse::None, span };
    let mut lines = body.lines();
    while let Some((span, mut line)) = lines.next() {
        // A structure without a name is spelled out over several lines.
        if matches!(line.split_whitespace().last(), Some("struct" | "union")) {
            let mut depth = 0;
            let last = lines.find(|(_, line)| {
                depth += i32::from(line.starts_with('{')) - i32::from(line.starts_with('}'));
                depth == 0
            });
            line = format!("{line}  {}", last.as_ref().map_or("", |(_, last)| last.trim_start_matches('}'))).into();
        }
        parser.span = span;
        parser.line(Cursor::new(&line, program)).map_err(|_| not_understood(span, &line))?;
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
        span,
        attributes: body.attributes().into(),
        result,
        parameters,
        locals: Vec::new(),
        entry_values: Vec::new(),
        blocks: Vec::new(),
        shows_memory_use: false,
        has_alignment_notes: false,
        has_float_ranges: false,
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
            if let (true, Some(block)) = (line.rest.trim() == "succ:", self.function.blocks.last_mut()) {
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
        let declaration = line.declaration()?;
        if declaration.name.ends_with("(D)") && line.eat("=") {
            let (name, range) = (declaration.name.clone(), self.range.take());
            self.function.entry_values.push(EntryValue { name, variable: line.value_name()?, range, span: self.span });
        }
        // What else can follow is an initialiser, which is read from the object file, or a hint for debuggers.
        if !line.sees("=") && !line.sees("[value-expr:") {
            line.expect(";")?;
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
        } else if line.sees("ALIGN =") {
            self.function.has_alignment_notes = true;
        } else if line.sees("RANGE [frange]") {
            self.function.has_float_ranges = true;
        } else if line.sees("RANGE [prange]") {
            self.function.has_alignment_notes |= line.rest.contains("MASK");
        } else if line.eat("RANGE ") {
            self.range = Some(range(line)?);
        } else if !IDLE_NOTES.iter().any(|note| line.eat(note) && !line.rest.starts_with('_')) {
            let name = line.value_name()?;
            line.expect("= PHI <")?;
            let arguments = line.list(">", |line| {
                let value = line.operand()?;
                line.expect("(")?;
                let from = line.number()?;
                line.expect(")").map(|()| (value, from))
            })?;
            let phi = Phi { name, arguments, range: self.range.take(), span: self.span };
            self.function.blocks.last_mut().ok_or(NotUnderstood)?.phis.push(phi);
        }
        Ok(())
    }

    fn statement(&mut self, mut line: Cursor) -> Parsed<()> {
        let (range, memory_use, span) = (self.range.take(), std::mem::take(&mut self.memory_use), self.span);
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
            (Exit::Unstated, None) if line.eat("return;") => Exit::Return(None),
            (Exit::Unstated, None) if line.eat("return ") => {
                let value = line.operand()?;
                line.expect(";").map(|()| Exit::Return(Some(value)))?
            }
            (Exit::Unstated, None) => {
                match line.rest.strip_suffix(':') {
                    Some(label) => block.labels.push(label.into()),
                    None => {
                        let (target, is_volatile, source) = assignment(line)?;
                        block.statements.push(Statement { target, source, is_volatile, memory_use, range, span });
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

fn assignment(mut line: Cursor) -> Parsed<(Option<Expr>, bool, Rhs)> {
    let mut ahead = line;
    let target = ahead.operand().ok().filter(|_| ahead.eat("="));
    if target.is_some() {
        line = ahead;
    }
    let is_volatile = line.eat_attached("{v}");
    let source = line.rhs()?;
    line.expect(";")?;
    while CALL_MARKS.iter().any(|mark| line.eat(mark)) {}
    line.expect_end()?;
    let is_call = matches!(source, Rhs::Call(..) | Rhs::Internal(..));
    if target.is_some() || is_call { Ok((target, is_volatile, source)) } else { Err(NotUnderstood) }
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

/// GCC 12 prints `~[1, 5] NONZERO 7`, and later ones `[irange] int [0, 0][6, +INF] MASK 0x7 VALUE 0x0`.
fn range(mut line: Cursor) -> Parsed<Range> {
    if line.eat("[irange]") && !line.sees("UNDEFINED") {
        line.ty()?;
    }
    let mut range = Range { bounds: Vec::new(), is_inverted: line.eat("~"), mask: (-1).into(), known: 0.into() };
    let bound = |line: &mut Cursor, close| {
        let bound = match () {
            () if line.eat("-INF") => Bound::Least,
            () if line.eat("+INF") => Bound::Greatest,
            () => Bound::Exactly(line.integer()?),
        };
        line.expect(close).map(|()| bound)
    };
    while line.eat("[") {
        range.bounds.push([bound(&mut line, ",")?, bound(&mut line, "]")?]);
    }
    let _ = ["VR_VARYING", "VARYING", "UNDEFINED"].iter().any(|word| line.eat(word));
    if line.eat("NONZERO") || line.eat("MASK") {
        range.mask = line.integer()?;
    }
    if line.eat("VALUE") {
        range.known = line.integer()?;
    }
    line.expect_end().map(|()| range)
}
