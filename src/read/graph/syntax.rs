//! Rules as they are written, in text or in JSON: names are not resolved, and sizes may be variables.

use crate::graph::Scalar;
use crate::source::Span;
use std::sync::Arc;

/// The operations that the reader gives their meaning. All others are in `encodings/`.
pub const KEYWORDS: &[&str] = &["phi", "field", "pack", "slice", "splice", "load", "store", "call", "inst", "internal"];
/// The key of the way that a `cond` takes if no other matches.
pub const ELSE: &str = "else";

#[derive(Default)]
pub struct Document {
    pub macros: Vec<Arc<Macro>>,
    pub rules: Vec<Arc<Rule>>,
}

#[derive(Clone, Default)]
pub struct Word {
    pub text: String,
    pub span: Span,
}

pub struct Macro {
    pub name: Word,
    pub parameters: Vec<Parameter>,
    pub body: Body,
}

#[derive(Clone, Default)]
pub struct Rule {
    pub name: Word,
    /// The JSON of a `Conversion`, if `refines convert` made this from another dialect.
    pub converted: Option<Word>,
    /// Why there are no sides.
    pub unsupported: Option<String>,
    pub ranges: Vec<Range>,
    pub inputs: Vec<Input>,
    pub requires: Vec<Expr>,
    pub sides: [Body; 2],
}

/// The values that a size variable takes.
#[derive(Clone)]
pub struct Range {
    pub name: Word,
    /// Both ends are included.
    pub stretches: Vec<[u32; 2]>,
}

#[derive(Clone)]
pub struct Input {
    pub name: Word,
    pub kind: InputKind,
}

#[derive(Clone)]
pub enum InputKind {
    Value {
        ty: Ty,
        is_defined: bool,
        is_loose: bool,
    },
    Constant(Ty),
    /// For shuffles of two vectors with `lanes` lanes each.
    Mask {
        entries: Expr,
        lanes: Expr,
    },
}

#[derive(Clone)]
pub struct Parameter {
    pub name: Word,
    pub ty: Ty,
}

#[derive(Clone, Default)]
pub struct Body {
    pub statements: Vec<Statement>,
    pub end: Span,
}

#[derive(Clone)]
pub enum Statement {
    /// A label is a join with one channel and no parameters.
    Join(Vec<Channel>),
    Node(Box<Node>),
    Exit(Span, Exit),
}

#[derive(Clone)]
pub struct Channel {
    pub label: Word,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone)]
pub enum Exit {
    Return(Vec<Expr>),
    Unwind(Expr),
    Unreachable,
    Jump(Target),
    /// Each way has its key.
    Cond(Expr, Vec<(Word, Target)>),
    Fork(Vec<Target>),
}

#[derive(Clone)]
pub struct Target {
    pub label: Word,
    pub arguments: Vec<Expr>,
}

#[derive(Clone, Default)]
pub struct Node {
    pub result: Option<Parameter>,
    /// Empty if the node only names its one operand.
    pub op: Word,
    pub flags: Vec<String>,
    pub callee: Option<Word>,
    /// Each with the key or label before its colon.
    pub operands: Vec<(Option<Word>, Expr)>,
    pub numbers: Vec<Expr>,
    /// The JSON of an `Internal`.
    pub details: Option<Word>,
    /// It is in no block.
    pub floats: bool,
    pub span: Span,
}

#[derive(Clone)]
pub struct Expr {
    pub kind: ExprKind,
    /// If it is written before it.
    pub ty: Option<Ty>,
    pub span: Span,
}

#[derive(Clone)]
pub enum ExprKind {
    Name(String),
    Number(String),
    Poison,
    Undef,
    /// LLVM's undef, which each use may read as another value.
    LooseUndef,
    Lanes(Vec<Expr>),
    Operator(&'static str, Vec<Expr>),
    Function(String, Vec<Expr>),
}

#[derive(Clone)]
pub struct Ty {
    pub shape: Shape,
    pub span: Span,
}

#[derive(Clone)]
pub enum Shape {
    Int(Box<Expr>),
    /// A float or a pointer.
    Other(Scalar),
    Vector(Box<Expr>, Box<Ty>),
    Aggregate(Vec<Ty>),
}

impl Word {
    pub fn new(text: impl Into<String>, span: Span) -> Self {
        Self { text: text.into(), span }
    }

    /// The name that reports show. What follows a `$` only keeps equal names apart.
    pub fn shown(&self) -> &str {
        self.text.rsplit_once('$').map_or(&self.text, |(shown, _)| shown)
    }
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        Self { kind, ty: None, span }
    }

    pub fn name(&self) -> Option<&str> {
        if let ExprKind::Name(name) = &self.kind { Some(name) } else { None }
    }

    pub fn parts(&self) -> &[Self] {
        match &self.kind {
            ExprKind::Lanes(parts) | ExprKind::Operator(_, parts) | ExprKind::Function(_, parts) => parts,
            _ => &[],
        }
    }
}

impl Body {
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.statements.iter().filter_map(|it| if let Statement::Node(node) = it { Some(&**node) } else { None })
    }
}
