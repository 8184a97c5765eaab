//! The grammar of `.graph` files.

use crate::graph::{MAX_LANES, MAX_WIDTH, Type};
use crate::ops::Library;
use crate::read::tokens::{Parsed, Tokens};
use crate::source::{Diagnostic, Span};
use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\u{feff}]+")]
#[logos(skip(r";[^\r\n]*", allow_greedy = true))]
enum Token {
    #[regex(r"\r\n?|\n")]
    Newline,
    #[regex(r"[\p{L}_][\p{L}\p{N}_.]*")]
    Word,
    #[regex(r"-?([0-9]+|0x[0-9a-fA-F]+|0b[01]+)")]
    Number,
    #[regex(r"[=,:\[\]{}<>]")]
    Punctuation,
}

#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
}

pub struct Rule<'a> {
    pub name: Word<'a>,
    pub inputs: Vec<Input<'a>>,
    pub sides: [Side<'a>; 2],
}

pub struct Input<'a> {
    pub name: Word<'a>,
    pub ty: Type,
    pub defined: bool,
}

pub struct Side<'a> {
    pub statements: Vec<Statement<'a>>,
    /// The closing brace.
    pub end: Span,
}

pub enum Statement<'a> {
    Label(Word<'a>),
    Node(Node<'a>),
    Return(Span, Vec<Operand<'a>>),
    Jump(Word<'a>),
    Cond { span: Span, selector: Operand<'a>, cases: Vec<(Word<'a>, Word<'a>)> },
}

pub struct Node<'a> {
    pub name: Word<'a>,
    pub ty: Type,
    pub op: Word<'a>,
    pub flags: Vec<&'a str>,
    /// Each with the key or label before its colon.
    pub operands: Vec<(Option<Word<'a>>, Operand<'a>)>,
    pub mask: Vec<Word<'a>>,
    pub span: Span,
}

pub struct Operand<'a> {
    pub kind: OperandKind<'a>,
    /// A literal's, if it is written before it.
    pub ty: Option<Type>,
    pub span: Span,
}

pub enum OperandKind<'a> {
    Name(&'a str),
    Number(&'a str),
    Poison,
    Undef,
    Lanes(Vec<Operand<'a>>),
}

type Parser<'a> = Tokens<'a, Token>;

pub fn starts_with_rule(text: &str) -> bool {
    Token::lexer(text)
        .spanned()
        .find(|(token, _)| *token != Ok(Token::Newline))
        .is_some_and(|(_, at)| &text[at] == "rule")
}

pub fn rules(text: &str) -> Parsed<Vec<Rule<'_>>> {
    let mut parser = Parser::new(text)?;
    let mut rules = Vec::new();
    while !parser.past_newlines().is_done() {
        rules.push(parser.rule()?);
    }
    Ok(rules)
}

fn integer_width(word: &str) -> Option<u64> {
    word.strip_prefix('i')?.parse().ok()
}

fn ends_statement(token: &str) -> bool {
    matches!(token, "\n" | "\r\n" | "\r" | "}" | "")
}

fn ends_operand(token: &str) -> bool {
    token == "," || ends_statement(token)
}

impl<'a> Parser<'a> {
    fn past_newlines(&mut self) -> &mut Self {
        while self.eat_kind(Token::Newline).is_some() {}
        self
    }

    fn word(&mut self, kind: Token, what: &str) -> Parsed<Word<'a>> {
        Ok(Word { span: self.span(), text: self.expect_kind(kind, what)? })
    }

    /// One item or more, with commas between; a line may break after a comma.
    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self.past_newlines())?);
        }
        Ok(items)
    }

    fn at_line_end(&self) -> bool {
        ends_statement(self.peek())
    }

    fn rule(&mut self) -> Parsed<Rule<'a>> {
        self.expect("rule")?;
        let name = self.word(Token::Word, "the rule's name")?;
        self.past_newlines().expect("{")?;
        let mut inputs = Vec::new();
        while self.past_newlines().eat("input") {
            inputs.extend(self.separated(|parser| {
                let defined = parser.peek_ahead(1) != ":" && parser.eat("defined");
                let name = parser.word(Token::Word, "an input's name")?;
                parser.expect(":")?;
                Ok(Input { name, ty: parser.ty()?, defined })
            })?);
        }
        let sides = [self.side("before")?, self.side("after")?];
        self.past_newlines().expect("}")?;
        Ok(Rule { name, inputs, sides })
    }

    fn side(&mut self, keyword: &str) -> Parsed<Side<'a>> {
        self.past_newlines().expect(keyword)?;
        self.past_newlines().expect("{")?;
        let mut statements = Vec::new();
        while self.past_newlines().peek() != "}" {
            let statement = self.statement()?;
            if !matches!(statement, Statement::Label(_)) && !self.at_line_end() {
                return Err(self.expected("`,` or the end of the line"));
            }
            statements.push(statement);
        }
        let end = self.span();
        self.advance();
        Ok(Side { statements, end })
    }

    fn ty(&mut self) -> Parsed<Type> {
        let start = self.span();
        let ty = self.nested(|parser| {
            if parser.eat("{") {
                return Ok(Type::Aggregate(parser.list("}", Self::ty)?.into()));
            }
            if parser.eat("<") {
                let count = parser.number::<std::num::NonZeroU32>("a number of lanes")?.get();
                parser.expect("x")?;
                let Type::Scalar(element) = parser.ty()? else {
                    return Err(Diagnostic::new(parser.span_from(start), "the lanes of a vector must be scalars"));
                };
                return parser.expect(">").map(|()| Type::Vector(count, element));
            }
            let width =
                integer_width(parser.peek()).ok_or_else(|| parser.expected("a type such as `i8` or `<4 x i8>`"))?;
            parser.advance();
            let width = u32::try_from(width).ok().filter(|width| (1..=MAX_WIDTH).contains(width));
            width.map(Type::int).ok_or_else(|| Diagnostic::new(start, format!("an integer has 1 to {MAX_WIDTH} bits")))
        })?;
        if ty.lane_count() > MAX_LANES {
            return Err(Diagnostic::new(self.span_from(start), format!("a value has at most {MAX_LANES} lanes")));
        }
        Ok(ty)
    }

    /// Whether a type comes next. A name may look like a scalar type, so `follows` must accept the token after one.
    fn type_is_ahead(&self, follows: impl Fn(&str) -> bool) -> bool {
        match self.peek() {
            "<" => self.peek_ahead(2) == "x",
            word => integer_width(word).is_some() && follows(self.peek_ahead(1)),
        }
    }

    fn statement(&mut self) -> Parsed<Statement<'a>> {
        let first = self.word(Token::Word, "an operation, a label or `}`")?;
        if self.eat(":") {
            let is_node = self.peek() == "{" || self.type_is_ahead(|next| next != ":");
            return if is_node || self.peek_ahead(1) == "=" {
                self.node(first).map(Statement::Node)
            } else {
                Ok(Statement::Label(first))
            };
        }
        match first.text {
            "return" if self.at_line_end() => Ok(Statement::Return(first.span, Vec::new())),
            "return" => {
                let values = self.separated(Self::operand)?;
                Ok(Statement::Return(self.span_from(first.span), values))
            }
            "jump" => self.word(Token::Word, "a label").map(Statement::Jump),
            "cond" => {
                let selector = self.operand()?;
                self.expect(",")?;
                let cases = self.past_newlines().separated(|parser| {
                    let key = parser.word(Token::Number, "a key")?;
                    parser.expect(":")?;
                    Ok((key, parser.word(Token::Word, "a label")?))
                })?;
                Ok(Statement::Cond { span: self.span_from(first.span), selector, cases })
            }
            _ => Err(self.expected(&format!("`:` and the type of `{}`", first.text))),
        }
    }

    fn node(&mut self, name: Word<'a>) -> Parsed<Node<'a>> {
        let ty = self.ty()?;
        self.expect("=")?;
        let is_typed_literal = self.type_is_ahead(|next| !ends_operand(next));
        let op = if self.kind() == Some(Token::Word) && Library::built_in().operation(self.peek()).is_some()
            || matches!(self.peek(), "phi" | "field")
            || (self.kind() == Some(Token::Word) && !ends_statement(self.peek_ahead(1)) && !is_typed_literal)
        {
            self.word(Token::Word, "an operation")?
        } else {
            Word { text: "", span: self.span() }
        };
        let mut node =
            Node { name, ty, op, flags: Vec::new(), operands: Vec::new(), mask: Vec::new(), span: name.span };
        let is_flag =
            |word| Library::built_in().operation(op.text).is_some_and(|definition| definition.accepts_flag(word));
        while is_flag(self.peek()) && !ends_operand(self.peek_ahead(1)) {
            node.flags.push(self.advance());
        }
        if !self.at_line_end() {
            self.separated(|parser| {
                if parser.eat("[") {
                    node.mask = parser.mask()?;
                    return Ok(());
                }
                let key = (parser.peek_ahead(1) == ":").then(|| Word { span: parser.span(), text: parser.advance() });
                if key.is_some() {
                    parser.expect(":")?;
                }
                node.operands.push((key, parser.operand()?));
                Ok(())
            })?;
        }
        Ok(Node { span: self.span_from(name.span), ..node })
    }

    /// The numbers after a `[`. They end the operation, so that a second mask cannot replace the first.
    fn mask(&mut self) -> Parsed<Vec<Word<'a>>> {
        let mask = self.past_newlines().separated(|parser| parser.word(Token::Number, "a lane number"))?;
        self.past_newlines().expect("]")?;
        if self.at_line_end() { Ok(mask) } else { Err(self.expected("the end of the line after a mask")) }
    }

    fn operand(&mut self) -> Parsed<Operand<'a>> {
        let start = self.span();
        let ty = if self.type_is_ahead(|next| !ends_operand(next)) { Some(self.ty()?) } else { None };
        let kind = if self.eat("<") {
            OperandKind::Lanes(self.nested(|parser| parser.list(">", |parser| parser.past_newlines().operand()))?)
        } else if let Some(digits) = self.eat_kind(Token::Number) {
            OperandKind::Number(digits)
        } else {
            match self.expect_kind(Token::Word, "a value")? {
                "poison" => OperandKind::Poison,
                "undef" => OperandKind::Undef,
                name => OperandKind::Name(name),
            }
        };
        Ok(Operand { kind, ty, span: self.span_from(start) })
    }
}
