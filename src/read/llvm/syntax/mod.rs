//! An LLVM module as it is written. It holds every construct of the grammar, encoded or not.

mod instructions;
mod symbols;

pub use instructions::{Instructions, Placement};
pub use symbols::{Module, Symbol, Variable};

use super::lexer::Name;
use crate::source::Span;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type<'a> {
    Void,
    Int(u32),
    Float(&'a str),
    /// With its address space. What a typed pointer points to has no meaning.
    Pointer(u32),
    Vector {
        count: u32,
        scalable: bool,
        element: Rc<Type<'a>>,
    },
    Array(u64, Rc<Type<'a>>),
    Struct {
        packed: bool,
        fields: Rc<[Type<'a>]>,
    },
    Named(Name<'a>),
    Function(Rc<Signature<'a>>),
    /// `label`, `metadata`, `token`, `opaque` or a target's own type.
    Other(&'a str),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature<'a> {
    pub result: Type<'a>,
    pub parameters: Vec<Type<'a>>,
    pub variadic: bool,
}

/// Any keyword or string that qualifies something, linkage and calling conventions included. `#N` names a group.
#[derive(Clone, Debug)]
pub struct Attribute<'a> {
    pub name: &'a str,
    pub ty: Option<Type<'a>>,
    /// The tokens in its parentheses or after its `=`, less commas.
    pub args: Vec<&'a str>,
    pub span: Span,
}

pub struct Function<'a> {
    pub span: Span,
    pub signature: Signature<'a>,
    pub parameters: Vec<Parameter<'a>>,
    /// Those written before the result type.
    pub leading: Vec<Attribute<'a>>,
    pub attributes: Vec<Attribute<'a>>,
    pub metadata: Vec<Attachment<'a>>,
    /// Empty in a declaration.
    pub blocks: Vec<Block<'a>>,
}

pub struct Parameter<'a> {
    pub name: Name<'a>,
    pub attributes: Vec<Attribute<'a>>,
    pub span: Span,
}

pub struct Block<'a> {
    pub name: Name<'a>,
    pub span: Span,
    /// The last is the terminator.
    pub instructions: Instructions<'a>,
}

/// An instruction or a constant expression.
#[derive(Clone, Debug, Default)]
pub struct Instruction<'a> {
    pub span: Span,
    pub name: Option<Name<'a>>,
    pub opcode: &'a str,
    /// Flags, predicates and orderings.
    pub flags: Vec<&'a str>,
    /// A type that is not an operand's: what is cast to, loaded, allocated, indexed or called.
    pub ty: Option<Type<'a>>,
    pub operands: Vec<Value<'a>>,
    pub labels: Vec<(Name<'a>, Span)>,
    pub indices: Vec<u32>,
    /// `align`, `addrspace` and `syncscope`, or a call's function attributes.
    pub attributes: Vec<Attribute<'a>>,
    pub call: Option<Box<Call<'a>>>,
    pub metadata: Vec<Attachment<'a>>,
}

/// The arguments are the instruction's operands.
#[derive(Clone, Debug)]
pub struct Call<'a> {
    pub callee: Value<'a>,
    /// Those written before the result type.
    pub leading: Vec<Attribute<'a>>,
    pub argument_attributes: Vec<Vec<Attribute<'a>>>,
    pub bundles: Vec<(&'a str, Vec<Value<'a>>)>,
}

#[derive(Clone, Debug)]
pub struct Value<'a> {
    pub ty: Type<'a>,
    pub kind: ValueKind<'a>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ValueKind<'a> {
    Local(Name<'a>),
    Global(Name<'a>),
    Integer(&'a str),
    /// An integer that is in no text.
    Number(u64),
    Float(&'a str),
    /// `null` or `zeroinitializer`.
    Zero,
    Undef,
    Poison,
    Elements(Vec<Value<'a>>),
    Splat(Box<Value<'a>>),
    Bytes(&'a str),
    Expression(Box<Instruction<'a>>),
    Metadata(Box<Metadata<'a>>),
    /// Its keywords, text and constraints.
    Assembly(Vec<&'a str>),
    /// The function, and its block.
    BlockAddress(Name<'a>, Name<'a>),
    /// `ptrauth`, `none` and the like, by keyword.
    Other(&'a str),
}

#[derive(Clone, Debug)]
pub struct Attachment<'a> {
    /// Without its `!`.
    pub kind: &'a str,
    pub node: Metadata<'a>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Metadata<'a> {
    Reference(&'a str),
    Tuple(Vec<Metadata<'a>>),
    String(&'a str),
    Value(Value<'a>),
    /// `null`, or debug information.
    Other,
}

impl Function<'_> {
    pub fn size(&self) -> usize {
        self.blocks.iter().map(|block| block.instructions.len()).sum()
    }

    /// Other modules cannot name it.
    pub fn is_local(&self) -> bool {
        self.leading.iter().any(|attribute| matches!(attribute.name, "internal" | "private"))
    }
}

impl Instruction<'_> {
    /// For a direct call.
    pub fn callee_name(&self) -> Option<&str> {
        if let ValueKind::Global(name) = &self.call.as_ref()?.callee.kind { Some(name) } else { None }
    }
}

impl Value<'_> {
    pub fn is_local(&self) -> bool {
        matches!(self.kind, ValueKind::Local(_))
    }
}

impl ValueKind<'_> {
    /// A constant with no parts, which names nothing.
    pub fn is_plain(&self) -> bool {
        matches!(self, Self::Integer(_) | Self::Float(_) | Self::Zero | Self::Undef | Self::Poison)
    }
}

impl Metadata<'_> {
    pub fn is_reference(&self) -> bool {
        matches!(self, Self::Reference(_))
    }
}

impl<'a> Type<'a> {
    /// What a call whose written type is this returns.
    pub fn call_result(&self) -> &Self {
        if let Self::Function(signature) = self { &signature.result } else { self }
    }
}
