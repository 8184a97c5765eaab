//! LLVM's types as the graph's.

use super::{Outcome, invalid, unsupported};
use crate::graph::{MAX_LANES, MAX_WIDTH, Scalar, Type};
use crate::read::llvm::Unit;
use crate::read::llvm::syntax::Type as Written;
use crate::source::Span;

const MAX_DEPTH: u32 = 200;

impl<'a> Unit<'a> {
    pub(super) fn value_type(&self, ty: &Written<'a>, span: Span) -> Outcome<Type> {
        let mut room = MAX_LANES;
        self.value_type_within(ty, span, 0, &mut room)
    }

    /// Counts lanes and empty fields against `room` as it goes: a short text can describe a huge type.
    fn value_type_within(&self, ty: &Written<'a>, span: Span, depth: u32, room: &mut usize) -> Outcome<Type> {
        let too_many = || unsupported(span, format!("a value of over {MAX_LANES} lanes"));
        if depth > MAX_DEPTH {
            return invalid(span, "this type contains itself, or is nested too deeply");
        }
        let cost = match ty {
            Written::Vector { count, .. } => *count as usize - 1,
            Written::Array(1.., _) | Written::Named(_) => 0,
            Written::Struct { fields, .. } => usize::from(fields.is_empty()),
            _ => 1,
        };
        let Some(left) = room.checked_sub(cost) else { return too_many() };
        *room = left;
        let mut inner = |ty| self.value_type_within(ty, span, depth + 1, room);
        match ty {
            Written::Void => Ok(Type::void()),
            Written::Int(width) if *width > MAX_WIDTH => {
                unsupported(span, format!("an integer of over {MAX_WIDTH} bits"))
            }
            Written::Int(width) => Ok(Type::Scalar(Scalar::Int(*width))),
            Written::Vector { scalable: true, .. } => unsupported(span, "a scalable vector"),
            Written::Vector { count, element, .. } => match inner(element)? {
                Type::Scalar(scalar) => Ok(Type::Vector(*count, scalar)),
                _ => invalid(span, "the lanes of a vector must be scalars"),
            },
            Written::Array(count, element) => {
                (0..*count).map(|_| inner(element)).collect::<Outcome<_>>().map(Type::Aggregate)
            }
            Written::Struct { fields, .. } => fields.iter().map(inner).collect::<Outcome<_>>().map(Type::Aggregate),
            Written::Named(name) => match self.module.types.get(name) {
                Some(definition) => inner(definition),
                None => invalid(span, format!("there is no type `%{name}`")),
            },
            Written::Pointer(_) => unsupported(span, "a pointer"),
            Written::Float(name) | Written::Other(name) => unsupported(span, format!("the type `{name}`")),
            Written::Function(_) => invalid(span, "a value cannot have a function type"),
        }
    }
}
