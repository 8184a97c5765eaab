//! One function as a dump prints it.

use super::attributes::Attributes;
use super::types::Ty;
use crate::source::Span;
use enumset::{EnumSet, EnumSetType};
use num_bigint::BigInt;
use std::collections::BTreeSet;

pub struct Function {
    pub name: String,
    /// As its calls spell it.
    pub printed_name: String,
    pub span: Span,
    pub attributes: Attributes,
    pub result: Ty,
    pub parameters: Vec<Declaration>,
    pub locals: Vec<Declaration>,
    /// With `-alias`: the SSA names of the values on entry.
    pub entry_values: Vec<EntryValue>,
    pub blocks: Vec<Block>,
    /// It was dumped with `-vops`, so each call says whether it touches memory.
    pub shows_memory_use: bool,
}

pub struct Declaration {
    pub name: String,
    pub ty: Ty,
    pub is_static: bool,
    pub is_restrict: bool,
    /// As it is printed. The contents are read from the object file.
    pub initialiser: Option<String>,
    /// For a pointer to a function, the name of its type if that has one.
    pub function_typedef: Option<String>,
    pub prototype: Option<Prototype>,
}

/// What the type of a pointer to a function says of how values are passed. All pointers in it are `void *`.
#[derive(Clone, PartialEq)]
pub struct Prototype {
    pub result: Ty,
    /// `...` is a last one of type `void`.
    pub parameters: Vec<Ty>,
}

pub struct EntryValue {
    pub name: String,
    pub variable: String,
    pub notes: Notes,
    pub span: Span,
}

pub struct Block {
    pub number: u32,
    pub span: Span,
    pub labels: Vec<String>,
    pub phis: Vec<Phi>,
    pub statements: Vec<Statement>,
    pub exit: Exit,
    pub exit_span: Span,
}

pub struct Phi {
    pub name: String,
    /// Each with the number of the block that it comes from.
    pub arguments: Vec<(Expr, u32)>,
    pub notes: Notes,
    pub span: Span,
}

pub struct Statement {
    pub target: Option<Expr>,
    pub source: Rhs,
    pub marks: EnumSet<Mark>,
    pub memory_use: MemoryUse,
    pub notes: Notes,
    pub span: Span,
}

#[derive(EnumSetType)]
pub enum Mark {
    Volatile,
    /// The callee builds its result in the statement's target.
    ReturnSlot,
    /// The call may end the function, and give up its frame first.
    TailCall,
    MustTailCall,
}

/// What the comments above a statement claim of the value that it defines, or of its call.
#[derive(Default)]
pub struct Notes {
    pub ranges: Vec<Range>,
    pub is_nonnull: bool,
    pub alignments: Vec<Alignment>,
    pub points_to: Option<PointsTo>,
    /// What the callee may read, and what it may write. An empty set is not printed.
    pub uses: Option<PointsTo>,
    pub clobbers: Option<PointsTo>,
    /// Those that are not modelled, as they are printed.
    pub opaque: Vec<String>,
}

/// An address is `offset` more than a multiple of `bytes`.
#[derive(Clone, Copy)]
pub struct Alignment {
    pub bytes: u64,
    pub offset: u64,
}

/// A set of objects, as GCC's points-to analysis has it.
#[derive(Clone, Default)]
pub struct PointsTo {
    pub anything: bool,
    /// All that exists outside the function.
    pub nonlocal: bool,
    /// All of the function's own objects that the outside knows of.
    pub escaped: bool,
    pub null: bool,
    /// By uid. GCC invents a variable for each allocation, and for what each `restrict` pointer points to.
    pub variables: BTreeSet<u32>,
    /// Whether some of the variables are among the nonlocal objects, and among the escaped ones.
    pub has_nonlocal: bool,
    pub has_escaped: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum MemoryUse {
    #[default]
    None,
    Reads,
    Writes,
}

/// A claim about an integer.
pub struct Range {
    /// Inclusive. No bounds at all claim nothing.
    pub bounds: Vec<[Bound; 2]>,
    /// The value is outside the one pair of bounds.
    pub is_inverted: bool,
    /// The bits that may vary, and what the others are.
    pub mask: BigInt,
    pub known: BigInt,
}

pub enum Bound {
    Least,
    Greatest,
    Exactly(BigInt),
}

pub enum Exit {
    /// None is printed: it goes on to the next block, unless its last call never returns.
    Unstated,
    /// `-blocks` shows that it has no successor.
    Nowhere,
    Goto(u32),
    /// The blocks for true and for false, as they are read.
    If(Rhs, Vec<u32>),
    Switch(Expr, Vec<Case>),
    Return(Option<Expr>),
}

pub struct Case {
    /// Inclusive; None for the default.
    pub keys: Option<[BigInt; 2]>,
    pub label: String,
}

pub enum Rhs {
    Single(Expr),
    Convert(Ty, Expr),
    /// An operator as it is printed, such as `+`, `r<<` or `MIN_EXPR`.
    Operator(String, Vec<Expr>),
    Select(Box<Rhs>, [Expr; 2]),
    Call(Expr, Vec<Expr>),
    /// The name of an internal function, without its dot.
    Internal(String, Vec<Expr>),
}

#[derive(Clone)]
pub enum Expr {
    /// The name of a value on entry ends in `(D)`.
    Name(String),
    Integer(BigInt),
    /// An integer with `B` after it.
    Pointer(BigInt),
    Real(String),
    /// Without the final zero.
    Text(Vec<u8>),
    /// A vector, a complex constant, or if empty an aggregate of zeros.
    Elements(Vec<Expr>),
    Clobber {
        ends_storage: bool,
    },
    Address(Box<Expr>),
    Deref(Box<Expr>),
    Mem(Box<Mem>),
    Member(Box<Expr>, String),
    Index(Box<[Expr; 2]>),
    BitField {
        of: Box<Expr>,
        size: u32,
        position: u64,
    },
    /// Lane 0 or 1 of a complex value.
    Part(Box<Expr>, u32),
    View(Ty, Box<Expr>),
}

#[derive(Clone)]
pub struct Mem {
    /// Printed only if its size is not that of what `alias` points to.
    pub access: Option<Ty>,
    pub alias: Ty,
    pub base: Expr,
    /// Each with its factor.
    pub offsets: Vec<(Expr, BigInt)>,
    /// Accesses of one clique and different bases do not overlap.
    pub clique_and_base: Option<(u32, u32)>,
}

impl PointsTo {
    /// Whether every object of `other` is in this set.
    pub fn covers(&self, other: &Self) -> bool {
        let are_listed = other.variables.is_subset(&self.variables)
            && (self.has_nonlocal >= other.has_nonlocal || self.nonlocal)
            && (self.has_escaped >= other.has_escaped || self.escaped);
        let is_some_included = other.has_nonlocal && self.nonlocal || other.has_escaped && self.escaped;
        let are_included = is_some_included && (other.variables.len() == 1 || self.nonlocal && self.escaped);
        let has_classes = !other.anything && self.nonlocal >= other.nonlocal && self.escaped >= other.escaped;
        self.anything || has_classes && (are_listed || are_included)
    }
}

impl Statement {
    pub fn is_volatile(&self) -> bool {
        self.marks.contains(Mark::Volatile)
    }

    pub fn is_clobber(&self) -> bool {
        matches!(self.source, Rhs::Single(Expr::Clobber { .. }))
    }
}

impl Expr {
    /// What this is a part or a view of.
    pub fn whole(&self) -> &Self {
        match self {
            Self::Member(of, _) | Self::BitField { of, .. } | Self::Part(of, _) | Self::View(_, of) => of.whole(),
            Self::Index(parts) => parts[0].whole(),
            _ => self,
        }
    }

    /// The name of a callee. That of a clone, such as `f.part`, reads like a member.
    pub fn dotted_name(&self) -> Option<String> {
        match self {
            Self::Name(name) => Some(name.clone()),
            Self::Member(of, part) => Some(format!("{}.{part}", of.dotted_name()?)),
            _ => None,
        }
    }
}

impl Rhs {
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            Self::Single(only) | Self::Convert(_, only) => vec![only],
            Self::Operator(_, all) | Self::Call(_, all) | Self::Internal(_, all) => all.iter().collect(),
            Self::Select(condition, arms) => condition.operands().into_iter().chain(arms).collect(),
        }
    }
}

impl Function {
    pub fn statements(&self) -> impl Iterator<Item = &Statement> + Clone {
        self.blocks.iter().flat_map(|block| &block.statements)
    }

    /// Each call of something with a name, which may be that of a pointer.
    pub fn calls(&self) -> impl Iterator<Item = (String, &Statement)> {
        self.statements().filter_map(|statement| match &statement.source {
            Rhs::Call(callee, _) => Some((callee.dotted_name()?, statement)),
            _ => None,
        })
    }
}
