//! The grammar of `.graph` files: rules, macros and their statements.

mod values;

pub use values::{LITERALS, is_scalar_type};

use super::syntax::{
    Body, Channel, Document, ELSE, Exit, Expr, Input, InputKind, KEYWORDS, Macro, Node, Parameter, Range, Rule,
    Statement, Target, Ty, Word,
};
use crate::ops::Library;
use crate::read::tokens::{Parsed, Tokens};
use crate::source::{Diagnostic, Span};
use logos::Logos;
use std::sync::Arc;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\u{feff}]+")]
#[logos(skip(r";[^\r\n]*", allow_greedy = true))]
pub enum Token {
    #[regex(r"\r\n?|\n")]
    Newline,
    #[regex(r"([\p{L}_$]|%[\p{L}\p{N}_.])[\p{L}\p{N}_.$]*")]
    Word,
    #[regex(r#""([^"\\\r\n]|\\[^\r\n])*""#)]
    Quoted,
    #[regex(r"[0-9]+|0x[0-9a-fA-F]+|0b[01]+")]
    Number,
    #[regex(r"#[^\r\n]*", allow_greedy = true)]
    Details,
    #[regex(r"[-+*/%&|^~!=,:()\[\]{}<>]")]
    Punctuation,
}

type Parser<'a> = Tokens<'a, Token>;

pub fn starts_a_document(text: &str) -> bool {
    Token::lexer(text)
        .spanned()
        .find(|(token, _)| *token != Ok(Token::Newline))
        .is_some_and(|(_, at)| matches!(&text[at], "rule" | "macro"))
}

/// Whether `text` can be written without quotes.
pub fn is_word(text: &str) -> bool {
    let mut lexer = Token::lexer(text);
    lexer.next() == Some(Ok(Token::Word)) && lexer.slice() == text
}

pub fn document(text: &str) -> Parsed<Document> {
    let (mut parser, mut document) = (Parser::new(text)?, Document::default());
    while !parser.past_newlines().is_done() {
        if parser.eat("macro") {
            let (name, parameters) = (parser.name("the macro's name")?, parser.parameters()?);
            document.macros.push(Macro { name, parameters, body: parser.body(&document.macros)? }.into());
        } else {
            document.rules.push(parser.rule(&document.macros)?.into());
        }
    }
    Ok(document)
}

/// Parses all of a string that stands at `place` in some other format.
fn fragment<'a, T>(text: &'a str, place: Span, rule: impl FnOnce(&mut Parser<'a>) -> Parsed<T>) -> Parsed<T> {
    let mut parser = Parser::placed(text, place)?;
    let parsed = rule(&mut parser)?;
    if parser.is_done() { Ok(parsed) } else { Err(parser.expected("nothing more")) }
}

pub fn expression(text: &str, place: Span) -> Parsed<Expr> {
    fragment(text, place, Parser::expression)
}

pub fn ty(text: &str, place: Span) -> Parsed<Ty> {
    fragment(text, place, Parser::ty)
}

pub fn name(text: &str, place: Span) -> Parsed<Word> {
    fragment(text, place, |parser| parser.name("a name, which starts with a letter, `_` or `%`"))
}

pub fn key(text: &str, place: Span) -> Parsed<Word> {
    fragment(text, place, Parser::key)
}

fn ends_statement(token: &str) -> bool {
    matches!(token, "\n" | "\r\n" | "\r" | "}" | "") || token.starts_with('#')
}

fn is_operation(name: &str, macros: &[Arc<Macro>]) -> bool {
    KEYWORDS.contains(&name) || Library::get().operation(name).is_some() || macros.iter().any(|it| it.name.text == name)
}

impl Parser<'_> {
    fn past_newlines(&mut self) -> &mut Self {
        while self.eat_kind(Token::Newline).is_some() {}
        self
    }

    fn name_ahead(&self, distance: usize) -> Option<String> {
        match self.kind_ahead(distance)? {
            Token::Word => Some(self.peek_ahead(distance).into()),
            Token::Quoted => serde_json::from_str(self.peek_ahead(distance)).ok(),
            _ => None,
        }
    }

    fn name(&mut self, what: &str) -> Parsed<Word> {
        let word = Word::new(self.name_ahead(0).ok_or_else(|| self.expected(what))?, self.span());
        self.advance();
        Ok(word)
    }

    fn key(&mut self) -> Parsed<Word> {
        match self.peek() {
            "-" => {
                Err(Diagnostic::new(self.span(), "a key is the selector's unsigned value, so it cannot be negative"))
            }
            ELSE => self.name("a key"),
            _ => Ok(Word { span: self.span(), text: self.expect_kind(Token::Number, "a key")?.into() }),
        }
    }

    fn details(&mut self) -> Option<Word> {
        let span = self.span();
        self.eat_kind(Token::Details).map(|text| Word::new(&text[1..], span))
    }

    /// One item or more, with commas between; a line may break after a comma.
    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self.past_newlines())?);
        }
        Ok(items)
    }

    /// The items in parentheses, if any come next.
    fn bracketed<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if self.eat("(") { self.list(")", |parser| item(parser.past_newlines())) } else { Ok(Vec::new()) }
    }

    fn at_line_end(&self) -> bool {
        ends_statement(self.peek())
    }

    fn rule(&mut self, macros: &[Arc<Macro>]) -> Parsed<Rule> {
        self.expect("rule")?;
        let mut rule = Rule { name: self.name("the rule's name")?, ..Rule::default() };
        self.past_newlines().expect("{")?;
        loop {
            if self.past_newlines().eat("input") {
                rule.inputs.extend(self.separated(Self::input)?);
            } else if self.eat("require") {
                rule.requires.extend(self.separated(Self::expression)?);
            } else if self.eat("for") {
                rule.ranges.extend(self.ranges()?);
            } else if self.eat("converted") {
                rule.converted = Some(self.details().ok_or_else(|| self.expected("`#` and details"))?);
            } else if self.eat("unsupported") {
                rule.unsupported = Some(self.name("a reason in quotes")?.text);
                break;
            } else {
                rule.sides = [self.side("before", macros)?, self.side("after", macros)?];
                break;
            }
        }
        self.past_newlines().expect("}")?;
        Ok(rule)
    }

    /// `N in 1 to 8, 16, L in 2`
    fn ranges(&mut self) -> Parsed<Vec<Range>> {
        let mut ranges = Vec::<Range>::new();
        self.separated(|parser| {
            if ranges.is_empty() || parser.kind() != Some(Token::Number) {
                ranges.push(Range { name: parser.name("a size variable")?, stretches: Vec::new() });
                parser.expect("in")?;
            }
            let first = parser.number("a number, or a range such as `2 to 64`")?;
            let last = if parser.eat("to") { parser.number("a number")? } else { first };
            ranges.last_mut().expect("one was begun").stretches.push([first, last]);
            Ok(())
        })?;
        Ok(ranges)
    }

    fn input(&mut self) -> Parsed<Input> {
        let [is_constant, is_mask] = ["const", "mask"].map(|word| self.peek_ahead(1) != ":" && self.peek() == word);
        let mut modifier = |word| self.peek_ahead(1) != ":" && self.eat(word);
        let is_value = !(is_constant && modifier("const") || is_mask && modifier("mask"));
        let [is_defined, is_loose] = ["defined", "loose"].map(|word| is_value && modifier(word));
        let name = self.name("an input's name")?;
        self.expect(":")?;
        let kind = if is_mask {
            self.expect("[")?;
            let entries = self.expression()?;
            self.expect("of")?;
            let lanes = self.expression()?;
            self.expect("]")?;
            InputKind::Mask { entries, lanes }
        } else if is_constant {
            InputKind::Constant(self.ty()?)
        } else {
            InputKind::Value { ty: self.ty()?, is_defined, is_loose }
        };
        Ok(Input { name, kind })
    }

    fn parameters(&mut self) -> Parsed<Vec<Parameter>> {
        self.bracketed(|parser| {
            let name = parser.name("a parameter's name")?;
            parser.expect(":")?;
            Ok(Parameter { name, ty: parser.ty()? })
        })
    }

    fn side(&mut self, keyword: &str, macros: &[Arc<Macro>]) -> Parsed<Body> {
        self.past_newlines().expect(keyword)?;
        self.body(macros)
    }

    fn body(&mut self, macros: &[Arc<Macro>]) -> Parsed<Body> {
        self.past_newlines().expect("{")?;
        let mut statements = Vec::new();
        while self.past_newlines().peek() != "}" {
            let statement = self.statement(macros)?;
            if !matches!(statement, Statement::Join(_)) && !self.at_line_end() {
                return Err(self.expected("`,` or the end of the line"));
            }
            statements.push(statement);
        }
        let end = self.span();
        self.advance();
        Ok(Body { statements, end })
    }

    fn statement(&mut self, macros: &[Arc<Macro>]) -> Parsed<Statement> {
        let start = self.span();
        let floats = self.peek_ahead(1) != ":" && self.eat("constant");
        let node = Node { floats, span: start, ..Node::default() };
        if self.peek_ahead(1) != ":" && self.name_ahead(0).is_some_and(|name| is_operation(&name, macros)) {
            let op = self.name("an operation")?;
            return self.operation(Node { op, ..node });
        }
        let first = self.name("an operation, a label or `}`")?;
        if self.eat(":") {
            if !(floats || self.type_is_ahead(|next| next != ":") || self.peek_ahead(1) == "=") {
                return Ok(Statement::Join(vec![Channel { label: first, parameters: Vec::new() }]));
            }
            let result = Some(Parameter { name: first, ty: self.ty()? });
            self.expect("=")?;
            let op =
                if self.operation_is_ahead(macros) { self.name("an operation")? } else { Word::new("", self.span()) };
            return self.operation(Node { result, op, ..node });
        }
        let exit = match if floats { "" } else { &first.text } {
            "join" => return self.channels().map(Statement::Join),
            "return" if self.at_line_end() => Exit::Return(Vec::new()),
            "return" => Exit::Return(self.separated(Self::expression)?),
            "unwind" => Exit::Unwind(self.expression()?),
            "unreachable" => Exit::Unreachable,
            "jump" => Exit::Jump(self.target()?),
            "fork" => Exit::Fork(self.separated(Self::target)?),
            "cond" => {
                let selector = self.expression()?;
                self.expect(",")?;
                let ways = self.past_newlines().separated(|parser| {
                    let key = parser.key()?;
                    parser.expect(":")?;
                    Ok((key, parser.target()?))
                })?;
                Exit::Cond(selector, ways)
            }
            _ => return Err(self.expected(&format!("`:` and the type of `{}`", first.text))),
        };
        Ok(Statement::Exit(self.span_from(start), exit))
    }

    fn channels(&mut self) -> Parsed<Vec<Channel>> {
        let channels =
            self.separated(|parser| Ok(Channel { label: parser.name("a label")?, parameters: parser.parameters()? }))?;
        self.expect(":").map(|()| channels)
    }

    fn target(&mut self) -> Parsed<Target> {
        Ok(Target { label: self.name("a label")?, arguments: self.bracketed(Self::expression)? })
    }

    /// An unknown word with a value after it counts too, so that the error can name it.
    fn operation_is_ahead(&self, macros: &[Arc<Macro>]) -> bool {
        let has_operand = matches!(self.kind_ahead(1), Some(Token::Word | Token::Quoted | Token::Number));
        self.name_ahead(0).is_some_and(|name| {
            !self.function_is_ahead() && (is_operation(&name, macros) || has_operand && !is_scalar_type(&name))
        })
    }

    /// What follows the name of an operation.
    fn operation(&mut self, mut node: Node) -> Parsed<Statement> {
        if node.op.text == "call" {
            while self.name_ahead(1).is_some() {
                node.flags.push(self.name("a flag")?.text);
            }
            node.callee = Some(self.name("the name of a function")?);
            node.operands = self.bracketed(|parser| Ok((None, parser.expression()?)))?;
        } else {
            self.flags(&mut node);
            if !self.at_line_end() {
                self.separated(|parser| parser.operand(&mut node))?;
            }
        }
        let span = self.span_from(node.span);
        Ok(Statement::Node(Node { span, details: self.details(), ..node }.into()))
    }

    fn flags(&mut self, node: &mut Node) {
        let Some(definition) = Library::get().operation(&node.op.text) else { return };
        let takes_operands = definition.patterns(0).is_none();
        while let Some(flag) = self.name_ahead(0).filter(|word| definition.accepts_flag(word))
            && !(takes_operands && (self.peek_ahead(1) == "," || ends_statement(self.peek_ahead(1))))
        {
            node.flags.push(flag);
            self.advance();
        }
    }

    fn operand(&mut self, node: &mut Node) -> Parsed<()> {
        if self.eat("[") {
            node.numbers = self.past_newlines().separated(Self::expression)?;
            self.past_newlines().expect("]")?;
            // The numbers end the operation, so that a second mask cannot replace the first.
            return if self.at_line_end() { Ok(()) } else { Err(self.expected("the end of the line after a mask")) };
        }
        let key = match (self.peek(), self.peek_ahead(1), self.peek_ahead(2)) {
            (_, ":", _) if self.name_ahead(0).is_some() => Some(self.name("a label")?),
            (_, ":", _) | ("-", _, ":") => Some(self.key()?),
            _ => None,
        };
        if key.is_some() {
            self.expect(":")?;
        }
        node.operands.push((key, self.expression()?));
        Ok(())
    }
}
