//! The signatures in `functions.tsv`, whose header explains the notation.

use crate::float_format::FloatFormat;
use crate::graph::{Scalar, Type, Use};
use enumset::EnumSet;

pub struct Signature {
    pub result: CType,
    pub parameters: Vec<CType>,
    pub is_variadic: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CType {
    Any,
    Void,
    Integer(Integer),
    /// The float type that the suffix of the name says.
    Real,
    Complex,
    /// A pointer of which nothing is said.
    Pointer,
    /// A pointer to memory that nothing else points to.
    New,
    /// A pointer through which the function only does these.
    Buffer {
        accesses: EnumSet<Use>,
        escape: Escape,
        is_restrict: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Integer {
    Int,
    Long,
    LongLong,
    Size,
    Alignment,
}

/// What is left of a pointer after the call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Escape {
    Nothing,
    /// The result, or a later call, may point into its object.
    Kept,
    Returned,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    Double,
    Float,
    LongDouble,
    Float128,
}

impl Precision {
    pub(super) const SUFFIXES: [(&str, Self); 4] =
        [("", Self::Double), ("f", Self::Float), ("l", Self::LongDouble), ("f128", Self::Float128)];

    /// Whether the C type has this format on some target.
    fn may_be(self, format: FloatFormat) -> bool {
        match format {
            FloatFormat::Single => self == Self::Float,
            FloatFormat::Double => matches!(self, Self::Double | Self::LongDouble),
            FloatFormat::Quad => matches!(self, Self::LongDouble | Self::Float128),
            FloatFormat::Half | FloatFormat::BFloat => false,
        }
    }
}

impl Signature {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (result, list) = text.strip_suffix(')')?.split_once(" (")?;
        let parameters = list.split(", ").filter(|word| !matches!(*word, "" | "...")).map(CType::parse);
        let parameters = parameters.collect::<Option<_>>()?;
        Some(Self { result: CType::parse(result)?, parameters, is_variadic: list.ends_with("...") })
    }

    pub(super) fn has_precision(&self) -> bool {
        self.parameters.iter().chain([&self.result]).any(|ty| matches!(ty, CType::Real | CType::Complex))
    }

    /// Whether a call with these types may be one of the function. The widths of integers depend on the target, so
    /// they are not checked.
    pub fn fits(&self, precision: Precision, arguments: &[Type], result: &Type) -> bool {
        let fits = |(declared, ty): (&CType, &Type)| match (declared, ty) {
            (CType::Any | CType::Complex, _) | (CType::Integer(_), Type::Scalar(Scalar::Int(8..))) => true,
            (CType::Void, _) => ty.lane_count() == 0,
            (CType::Real, &Type::Scalar(Scalar::Float(format))) => precision.may_be(format),
            (CType::Pointer | CType::New | CType::Buffer { .. }, Type::Scalar(Scalar::Pointer(_))) => true,
            _ => false,
        };
        (arguments.len() == self.parameters.len() || self.is_variadic && arguments.len() > self.parameters.len())
            && self.parameters.iter().zip(arguments).chain([(&self.result, result)]).all(fits)
    }

    /// The positions of the parameters of one integer type.
    pub fn positions_of(&self, integer: Integer) -> impl Iterator<Item = usize> {
        (0..self.parameters.len()).filter(move |&at| self.parameters[at] == CType::Integer(integer))
    }
}

impl CType {
    fn parse(text: &str) -> Option<Self> {
        let words: Vec<_> = text.split(' ').collect();
        let buffer = |accesses, marks: &[&str]| {
            let (marks, is_restrict) = marks.strip_suffix(&["restrict"]).map_or((marks, false), |rest| (rest, true));
            let escape = match marks {
                [] => Escape::Nothing,
                ["kept"] => Escape::Kept,
                ["returned"] => Escape::Returned,
                _ => return None,
            };
            Some(Self::Buffer { accesses, escape, is_restrict })
        };
        Some(match &words[..] {
            ["_"] => Self::Any,
            ["void"] => Self::Void,
            ["int"] => Self::Integer(Integer::Int),
            ["long"] => Self::Integer(Integer::Long),
            ["long-long"] => Self::Integer(Integer::LongLong),
            ["size"] => Self::Integer(Integer::Size),
            ["alignment"] => Self::Integer(Integer::Alignment),
            ["real"] => Self::Real,
            ["complex"] => Self::Complex,
            ["ptr"] => Self::Pointer,
            ["new"] => Self::New,
            ["in", marks @ ..] => buffer(Use::Read.into(), marks)?,
            ["out", marks @ ..] => buffer(Use::Write.into(), marks)?,
            ["inout", marks @ ..] => buffer(Use::Read | Use::Write, marks)?,
            _ => return None,
        })
    }
}
