//! Constants and constant expressions.

use super::{Lowering, Outcome, floats, invalid, unsupported};
use crate::bits::Bits;
use crate::graph::{NodeId, OBJECT_AT_ZERO, Op, Scalar, Type};
use crate::read::llvm::lexer;
use crate::read::llvm::syntax::{Type as Written, Value, ValueKind};

/// LLVM wraps a literal that is too wide for its type.
pub(super) fn integer(text: &str, width: u32) -> Option<Bits> {
    match text {
        "true" | "false" => (width == 1).then(|| (text == "true").into()),
        _ if let Some(digits) = text.strip_prefix("u0x") => Bits::parse(width, digits, 16),
        _ if let Some(digits) = text.strip_prefix("s0x") => {
            let written = Bits::parse(4 * digits.len() as u32, digits, 16)?;
            Some(written.resize((written.width() - written.leading_zeros()).max(1)).resize_signed(width))
        }
        _ => Bits::parse(width, text, 10),
    }
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn constant(&mut self, value: &Value<'a>, ty: Type) -> Outcome<NodeId> {
        let span = value.span;
        let parts = match (&value.kind, &ty) {
            (ValueKind::Undef, _) => return Ok(self.graph.emit(Op::Undef, Vec::new(), ty)),
            (ValueKind::Poison, _) => return Ok(self.graph.emit(Op::Poison, Vec::new(), ty)),
            (ValueKind::Expression(expression), _) => return self.expression(expression),
            (ValueKind::Integer(text), &Type::Scalar(Scalar::Int(width))) if let Some(bits) = integer(text, width) => {
                return Ok(self.graph.leaf(Op::Constant(bits), ty));
            }
            (&ValueKind::Number(number), &Type::Scalar(scalar @ (Scalar::Int(_) | Scalar::Float(_)))) => {
                return Ok(self.graph.leaf(Op::Constant(Bits::new(scalar.width(), number.into())), ty));
            }
            (ValueKind::Number(_), _) => return unsupported(span, "a load of this type from a variable of two values"),
            (ValueKind::BlockAddress(owner, block), _) => return self.block_address(value, [owner, block], ty),
            (ValueKind::Float(text), &Type::Scalar(scalar))
                if matches!(self.types().resolved(&value.ty, span)?, Written::Float(_))
                    && let Some(bits) = floats::literal(
                        text,
                        if let Scalar::Float(format) = scalar { Some(format) } else { None },
                        scalar.width(),
                    ) =>
            {
                return Ok(self.graph.leaf(Op::Constant(bits), ty));
            }
            (ValueKind::Global(name), _) if let Some(target) = self.context.unit.aliasee(name, false) => {
                return self.constant(&Value { kind: target.kind.clone(), ..value.clone() }, ty);
            }
            (ValueKind::Global(name), Type::Scalar(Scalar::Pointer(_))) => {
                let global = self.globals.declare(name, span, self.types(), &mut self.graph)?;
                let address = self.graph.emit(Op::Global(global), Vec::new(), ty);
                return self.or_missing(name, address);
            }
            (ValueKind::Zero, &(Type::Scalar(scalar) | Type::Vector(_, scalar))) => {
                let bits = match scalar {
                    Scalar::Pointer(pointer) if pointer.null_is_valid => {
                        Bits::new(scalar.width(), OBJECT_AT_ZERO.into()).shl(pointer.bits)
                    }
                    _ => Bits::zero(scalar.width()),
                };
                return Ok(self.graph.leaf(Op::Constant(bits), ty));
            }
            (ValueKind::Zero, Type::Aggregate(fields)) => {
                fields.iter().map(|field| self.constant(value, field.clone())).collect::<Outcome<_>>()?
            }
            (ValueKind::Splat(lane), &Type::Vector(count, _)) => vec![self.operand(lane)?; count as usize],
            (ValueKind::Elements(elements), _) => self.operands(elements)?,
            (ValueKind::Bytes(text), _) => lexer::unescape(text)
                .into_iter()
                .map(|byte| self.graph.leaf(Op::Constant(Bits::new(8, byte.into())), Type::int(8)))
                .collect(),
            (ValueKind::Other(keyword), _) => return unsupported(span, format!("`{keyword}`")),
            _ => return invalid(span, format!("this is not a constant of type {ty}")),
        };
        let expected = match &ty {
            Type::Vector(count, scalar) => vec![Type::Scalar(*scalar); *count as usize],
            Type::Aggregate(fields) => fields.to_vec(),
            Type::Scalar(_) => return invalid(span, format!("this is not a constant of type {ty}")),
        };
        if !parts.iter().map(|&part| self.graph.type_of(part)).eq(expected) {
            return invalid(span, format!("these are not the elements of {ty}"));
        }
        Ok(self.graph.emit(Op::Join, parts, ty))
    }
}
