//! The types of values in a graph.

use crate::float_format::FloatFormat;
use std::fmt;
use std::sync::Arc;

/// The widest integer that is encoded.
pub const MAX_WIDTH: u32 = 1 << 16;
/// The most lanes that one value may have.
pub const MAX_LANES: usize = 1 << 14;
/// SVE's vectors are at most this many times as long as the shortest.
pub const GREATEST_SVE_VSCALE: u32 = 16;
/// A pointer's term has these bits above its offset. The lowest `OBJECT_BITS` of them number its object.
pub const PROVENANCE_BITS: u32 = 24;
pub const OBJECT_BITS: u32 = 16;
/// The object that null points to where it is a valid address. Elsewhere null has object 0.
pub const OBJECT_AT_ZERO: u16 = 1;
/// The rest of the provenance says which argument a pointer was derived from.
pub const MAX_POINTER_ARGUMENTS: usize = 254;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Int(u32),
    Float(FloatFormat),
    Pointer(PointerType),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PointerType {
    pub space: u32,
    /// Of its address.
    pub bits: u32,
    pub null_is_valid: bool,
}

/// A value is a flat list of scalars, its lanes; the type says how they are grouped.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Scalar(Scalar),
    Vector(u32, Scalar),
    /// A structure, an array, or the several results of one node.
    Aggregate(Arc<[Type]>),
}

impl PointerType {
    pub const PLAIN: Self = Self { space: 0, bits: 64, null_is_valid: false };
}

impl Scalar {
    /// The width of the term that holds a lane of this type.
    pub fn width(self) -> u32 {
        match self {
            Self::Int(width) => width,
            Self::Float(format) => format.width(),
            Self::Pointer(pointer) => PROVENANCE_BITS + pointer.bits,
        }
    }
}

impl Type {
    pub const BOOL: Self = Self::int(1);

    pub const fn int(width: u32) -> Self {
        Self::Scalar(Scalar::Int(width))
    }

    pub fn void() -> Self {
        Self::Aggregate(Arc::default())
    }

    /// The type of each lane of a scalar or a vector.
    pub fn element(&self) -> Option<Scalar> {
        match *self {
            Self::Scalar(scalar) | Self::Vector(_, scalar) => Some(scalar),
            Self::Aggregate(_) => None,
        }
    }

    /// A vector of as many lanes if this is one, or else the scalar.
    pub fn with_element(&self, element: Scalar) -> Self {
        match *self {
            Self::Vector(count, _) => Self::Vector(count, element),
            _ => Self::Scalar(element),
        }
    }

    pub fn has_pointers(&self) -> bool {
        match self {
            Self::Scalar(scalar) | Self::Vector(_, scalar) => matches!(scalar, Scalar::Pointer(_)),
            Self::Aggregate(fields) => fields.iter().any(Self::has_pointers),
        }
    }

    pub fn lane_count(&self) -> usize {
        match self {
            Self::Scalar(_) => 1,
            Self::Vector(count, _) => *count as usize,
            Self::Aggregate(fields) => fields.iter().map(Self::lane_count).sum(),
        }
    }

    pub fn lanes(&self) -> Vec<Scalar> {
        match self {
            Self::Scalar(scalar) | Self::Vector(_, scalar) => vec![*scalar; self.lane_count()],
            Self::Aggregate(fields) => fields.iter().flat_map(Self::lanes).collect(),
        }
    }

    /// How many bytes a scalar or a vector takes in memory.
    pub fn stored_size(&self) -> Option<u64> {
        let bits = match self.element()? {
            Scalar::Pointer(pointer) => pointer.bits,
            other => other.width(),
        };
        Some((u64::from(bits) * self.lane_count() as u64).div_ceil(8))
    }

    /// A field of an aggregate, with the index of its first lane.
    pub fn field(&self, index: usize) -> Option<(usize, &Self)> {
        let Self::Aggregate(fields) = self else { return None };
        let field = fields.get(index)?;
        Some((fields[..index].iter().map(Self::lane_count).sum(), field))
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(width) => write!(f, "i{width}"),
            Self::Float(format) => f.write_str(format.name()),
            Self::Pointer(PointerType { space: 0, .. }) => f.write_str("ptr"),
            Self::Pointer(pointer) => write!(f, "ptr addrspace({})", pointer.space),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Vector(count, scalar) => write!(f, "<{count} x {scalar}>"),
            Self::Aggregate(fields) if fields.is_empty() => f.write_str("void"),
            Self::Aggregate(fields) => {
                write!(f, "{{{}}}", fields.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
