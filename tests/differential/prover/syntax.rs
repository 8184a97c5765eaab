//! A small structured language with variables. Rewrites are easy on it, and it is printed in SSA form.

use enumset::{EnumSet, EnumSetType};

/// The length of each array, which two bits can index past.
pub const ELEMENTS: usize = 3;
/// The first variables start as the arguments, and the others as zero.
pub const VARIABLES: [Type; 8] =
    [Type::Narrow, Type::Narrow, Type::Narrow, Type::Narrow, Type::Bit, Type::Wide, Type::Narrow, Type::Narrow];
/// The variable that counts the trips of an outermost loop. The next is for a loop in that.
pub const COUNTER: usize = 6;

pub struct Pair {
    pub frame: Frame,
    pub sides: [Function; 2],
}

/// What both sides have in common.
#[derive(Clone)]
pub struct Frame {
    pub dialect: Dialect,
    pub narrow: u32,
    pub wide: u32,
    /// For each argument, whether it is free of poison and undef.
    pub is_defined: Vec<bool>,
    /// Values are extended to a byte when they are stored.
    pub fills_bytes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Llvm,
    /// A `.graph` rule, for each narrow width up to the frame's.
    Rule,
}

#[derive(Clone)]
pub struct Function {
    pub body: Block,
    pub result: Expression,
}

pub type Block = Vec<Statement>;

#[derive(Clone)]
pub enum Statement {
    Assign(usize, Expression),
    /// The value, and for an array the index.
    Store(Place, Vec<Expression>),
    /// A call that does nothing but show its argument.
    Emit(Expression),
    Assume(Expression),
    /// Takes the arm with that number, or else the last.
    Branch(Expression, Vec<Block>),
    Loop(Block),
    Once(Block),
    /// Leaves the innermost `Loop` or `Once`, or else the body.
    LeaveIf(Expression),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    GlobalArray,
    LocalArray,
    Local,
    /// What one of two pointer arguments points to.
    Pointee(usize),
}

#[derive(Clone, PartialEq)]
pub struct Expression {
    pub op: Op,
    pub ty: Type,
    pub flags: EnumSet<Flag>,
    pub operands: Vec<Expression>,
}

/// Only the first two are few enough to choose from, so nothing wide is undef or frozen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Bit,
    Narrow,
    Wide,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Op {
    Variable(usize),
    Constant(i64),
    Poison,
    Undef,
    Binary(Binary),
    Compare(Predicate),
    Cast(Cast),
    Select,
    Freeze,
    Load(Place),
    /// The first operand in `before` and the second in `after`. No finished pair has it.
    Either,
}

#[derive(Debug, EnumSetType)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    UMin,
    UMax,
    SMin,
    SMax,
}

#[derive(Debug, EnumSetType)]
pub enum Predicate {
    Eq,
    Ne,
    Ult,
    Ule,
    Ugt,
    Uge,
    Slt,
    Sle,
    Sgt,
    Sge,
}

#[derive(Debug, EnumSetType)]
pub enum Cast {
    ZExt,
    SExt,
    Trunc,
}

#[derive(Debug, EnumSetType)]
pub enum Flag {
    Nuw,
    Nsw,
    Exact,
    Disjoint,
    Nneg,
    SameSign,
}

/// As LLVM spells an operator, a predicate or a flag.
pub fn spelling(word: impl std::fmt::Debug) -> String {
    format!("{word:?}").to_lowercase()
}

impl Frame {
    pub fn width(&self, ty: Type) -> u32 {
        match ty {
            Type::Bit => 1,
            Type::Narrow => self.narrow,
            Type::Wide => self.wide,
        }
    }
}

impl Place {
    pub fn is_array(self) -> bool {
        matches!(self, Self::GlobalArray | Self::LocalArray)
    }
}

impl Op {
    pub fn of(self, ty: Type, operands: impl IntoIterator<Item = Expression>) -> Expression {
        Expression { op: self, ty, flags: EnumSet::empty(), operands: operands.into_iter().collect() }
    }

    pub fn possible_flags(self) -> EnumSet<Flag> {
        use Binary::*;
        match self {
            Self::Binary(Add | Sub | Mul | Shl) | Self::Cast(Cast::Trunc) => Flag::Nuw | Flag::Nsw,
            Self::Binary(UDiv | SDiv | LShr | AShr) => Flag::Exact.into(),
            Self::Binary(Or) => Flag::Disjoint.into(),
            Self::Cast(Cast::ZExt) => Flag::Nneg.into(),
            Self::Compare(_) => Flag::SameSign.into(),
            _ => EnumSet::empty(),
        }
    }
}

impl Expression {
    pub fn variable(variable: usize) -> Self {
        Op::Variable(variable).of(VARIABLES[variable], [])
    }

    pub fn constant(ty: Type, value: i64) -> Self {
        Op::Constant(value).of(ty, [])
    }

    pub fn complement(self) -> Self {
        let ty = self.ty;
        Op::Binary(Binary::Xor).of(ty, [self, Self::constant(ty, -1)])
    }

    /// Operands come first.
    pub fn visit(&mut self, visitor: &mut dyn FnMut(&mut Self)) {
        self.operands.iter_mut().for_each(|operand| operand.visit(visitor));
        visitor(self);
    }
}

impl Statement {
    pub fn blocks(&mut self) -> &mut [Block] {
        match self {
            Self::Branch(_, arms) => arms,
            Self::Loop(body) | Self::Once(body) => std::slice::from_mut(body),
            _ => &mut [],
        }
    }

    /// Those outside its blocks.
    pub fn expressions(&mut self) -> &mut [Expression] {
        match self {
            Self::Assign(_, it) | Self::Emit(it) | Self::Assume(it) | Self::Branch(it, _) | Self::LeaveIf(it) => {
                std::slice::from_mut(it)
            }
            Self::Store(_, operands) => operands,
            Self::Loop(_) | Self::Once(_) => &mut [],
        }
    }
}

/// Inner blocks come first.
pub fn visit_blocks(block: &mut Block, visitor: &mut dyn FnMut(&mut Block)) {
    block.iter_mut().flat_map(Statement::blocks).for_each(|inner| visit_blocks(inner, visitor));
    visitor(block);
}

pub fn visit_expressions(block: &mut Block, visitor: &mut dyn FnMut(&mut Expression)) {
    visit_blocks(block, &mut |block| {
        block.iter_mut().flat_map(Statement::expressions).for_each(|it| it.visit(visitor))
    });
}

impl Function {
    pub fn visit_expressions(&mut self, visitor: &mut dyn FnMut(&mut Expression)) {
        visit_expressions(&mut self.body, visitor);
        self.result.visit(visitor);
    }
}
