//! C's types, as far as GIMPLE's meaning depends on them.

use super::limits::Limit;
use crate::float_format::FloatFormat;
use std::rc::Rc;

index_vec::define_index_type! {
    pub struct RecordId = u32;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ty {
    Void,
    Int(Integer),
    Float(FloatFormat),
    /// With `aliases_all`, an access through it may be to an object of any type.
    Pointer {
        to: Rc<Ty>,
        aliases_all: bool,
        /// It points to a typedef that lowers the alignment of its type.
        is_unaligned: bool,
    },
    Vector(u32, Rc<Ty>),
    Complex(Rc<Ty>),
    /// Without a length if that is not a constant.
    Array(Rc<Ty>, Option<u64>),
    Record(RecordId),
    Function,
    /// Only its name is known.
    Unknown(Rc<str>),
    Beyond(Limit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    pub bits: u32,
    pub is_signed: bool,
    pub kind: IntegerKind,
}

/// What tells integers of one width apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub enum IntegerKind {
    Plain,
    Long,
    LongLong,
    /// A lane of a vector comparison.
    Mask,
}

#[derive(Clone, Debug, Default)]
pub struct Record {
    pub is_union: bool,
    pub has_tag: bool,
    /// None if it is only declared.
    pub size: Option<u64>,
    /// Only if an attribute sets it.
    pub alignment: Option<u64>,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub name: Option<String>,
    /// For a bit-field, an integer of its own width.
    pub ty: Ty,
    pub bit_offset: u64,
    pub is_bit_field: bool,
}

impl Ty {
    pub const BOOL: Self = Self::integer(1, false);
    pub const BYTE: Self = Self::integer(8, false);
    pub const INT: Self = Self::integer(32, true);
    /// Holds any constant that a dump prints without a type.
    pub const EXACT: Self = Self::integer(130, true);

    pub const fn integer(bits: u32, is_signed: bool) -> Self {
        Self::Int(Integer { bits, is_signed, kind: IntegerKind::Plain })
    }

    pub fn pointer(to: Self) -> Self {
        Self::Pointer { to: to.into(), aliases_all: false, is_unaligned: false }
    }

    /// The type of each lane; a scalar is its own.
    pub fn element(&self) -> &Self {
        match self {
            Self::Vector(_, element) | Self::Complex(element) => element,
            _ => self,
        }
    }

    pub fn lane_count(&self) -> u32 {
        match self {
            Self::Vector(count, _) => *count,
            Self::Complex(_) => 2,
            _ => 1,
        }
    }

    /// As many lanes, of another type.
    pub fn with_element(&self, element: Self) -> Self {
        match self {
            Self::Vector(count, _) => Self::Vector(*count, element.into()),
            Self::Complex(_) => Self::Complex(element.into()),
            _ => element,
        }
    }

    /// The type of its lanes, if they are integers.
    pub fn as_integer(&self) -> Option<Integer> {
        if let Self::Int(integer) = self.element() { Some(*integer) } else { None }
    }

    pub fn is_signed(&self) -> bool {
        self.as_integer().is_some_and(|integer| integer.is_signed)
    }

    pub fn is_float(&self) -> bool {
        matches!(self.element(), Self::Float(_))
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self, Self::Pointer { .. })
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array(..) | Self::Record(_))
    }

    /// Whether operations mean the same on both.
    pub fn computes_like(&self, other: &Self) -> bool {
        self.lane_count() == other.lane_count()
            && match (self.element(), other.element()) {
                (Self::Int(a), Self::Int(b)) => (a.bits, a.is_signed) == (b.bits, b.is_signed),
                (Self::Pointer { .. }, Self::Pointer { .. }) => true,
                (a, b) => a == b,
            }
    }
}
