//! Operands, constants and conversions. A dump prints no type with a constant, so its place supplies one.

use super::floats::Computation;
use super::{Lowering, Outcome, Value, sign};
use crate::bits::Bits;
use crate::float_format::FloatFormat;
use crate::graph::{OBJECT_AT_ZERO, Op, PROVENANCE_BITS};
use crate::read::gimple::syntax::Expr;
use crate::read::gimple::types::Ty;
use num_bigint::{BigInt, Sign};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};

/// `value` modulo 2 to the `width`.
pub fn bits(width: u32, value: &BigInt) -> Bits {
    let magnitude = Bits::from_big(width, value.magnitude().clone());
    if value.sign() == Sign::Minus { magnitude.neg() } else { magnitude }
}

fn float_bits(format: FloatFormat, text: &str) -> Option<Bits> {
    fn parse<F: Float>(text: &str) -> Option<u128> {
        Some(text.trim_start_matches('+').replace("Inf", "inf").parse::<F>().ok()?.to_bits())
    }
    let parsers = [parse::<Half>, parse::<BFloat>, parse::<Single>, parse::<Double>, parse::<Quad>];
    Some(Bits::new(format.width(), parsers[format as usize](text)?))
}

impl Lowering<'_> {
    pub(super) fn ssa_type(&self, name: &str) -> Outcome<Ty> {
        let known = self.values.get(name).map(|value| &value.ty).or_else(|| self.types.get(name)?.as_ref());
        known.cloned().ok_or_else(|| format!("`{name}`, whose type the declarations leave open"))
    }

    pub(super) fn is_in_memory(&self, expr: &Expr) -> bool {
        match (expr.whole(), expr) {
            (_, Expr::Index(_) | Expr::Member(..)) | (Expr::Deref(_) | Expr::Mem(_), _) => true,
            (Expr::Name(name), _) => !self.types.contains_key(&**name) && !self.is_function(name),
            _ => false,
        }
    }

    /// Whether `expr` is a constant that takes its type from its place.
    pub(super) fn is_untyped(expr: &Expr) -> bool {
        matches!(expr, Expr::Integer(_) | Expr::Real(_) | Expr::Elements(_))
    }

    /// `usual` is the type that it has if it is untyped.
    pub(super) fn operand(&mut self, expr: &Expr, usual: &Ty) -> Outcome<Value> {
        match expr {
            _ if self.is_in_memory(expr) => self.load_as(expr, None, false),
            Expr::Name(name) => match self.values.get(name) {
                Some(value) => Ok(value.clone()),
                // The address of a function is printed without `&`.
                None if self.is_function(name) => self.address_of(expr),
                None if name.ends_with("(D)") => self.uninitialised(&self.ssa_type(name)?),
                None => Err(format!("a use of `{name}` before its definition")),
            },
            Expr::Integer(value) | Expr::Pointer(value) if usual.is_pointer() => self.pointer_constant(value),
            Expr::Integer(value) => self.integer(usual, value),
            Expr::Pointer(value) => self.pointer_constant(value),
            Expr::Real(text) => self.real(usual, text),
            Expr::Elements(elements) => self.constructor(elements, usual),
            Expr::Text(_) => self.address_of(expr),
            Expr::Address(of) => self.address_of(of),
            Expr::Part(of, lane) => {
                let whole = self.operand(of, &Ty::Complex(usual.clone().into()))?;
                self.lanes(&whole, *lane, whole.ty.element())
            }
            Expr::BitField { of, size, position } => {
                let whole = self.typed_operand(of)?;
                self.extract(&whole, *size, *position, usual)
            }
            Expr::View(ty, of) => {
                let value = self.typed_operand(of)?;
                self.view(value, ty)
            }
            Expr::Clobber { .. } | Expr::Deref(_) | Expr::Mem(_) | Expr::Member(..) | Expr::Index(_) => {
                Err("a clobber of something that is not in memory".into())
            }
        }
    }

    /// An operand whose place says nothing of its type.
    pub(super) fn typed_operand(&mut self, expr: &Expr) -> Outcome<Value> {
        match expr {
            Expr::BitField { .. } => Err("a part of a value whose type the dump does not show".into()),
            _ if Self::is_untyped(expr) => Err("a constant whose type the dump does not show".into()),
            _ => self.operand(expr, &Ty::Void),
        }
    }

    /// An operand that must have the type `ty`.
    pub(super) fn operand_as(&mut self, expr: &Expr, ty: &Ty) -> Outcome<Value> {
        let value =
            if self.is_in_memory(expr) { self.load_as(expr, Some(ty), false)? } else { self.operand(expr, ty)? };
        self.retyped(value, ty)
    }

    /// Two operands of one type, which is `usual` if both are untyped.
    pub(super) fn operands_alike(&mut self, [a, b]: [&Expr; 2], usual: &Ty) -> Outcome<[Value; 2]> {
        if Self::is_untyped(a) && !Self::is_untyped(b) {
            return self.operands_alike([b, a], usual).map(|[b, a]| [a, b]);
        }
        let a = self.operand(a, usual)?;
        let b = self.operand_as(b, &a.ty)?;
        Ok([a, b])
    }

    /// The same value under a type that GIMPLE needs no conversion to.
    pub(super) fn retyped(&self, value: Value, ty: &Ty) -> Outcome<Value> {
        let (own, wanted) = (&self.graph.nodes[value.node].ty, self.graph_type(ty)?);
        if *own == wanted { Ok(Value { ty: ty.clone(), ..value }) } else { Err(format!("{own} in place of {wanted}")) }
    }

    pub(super) fn constant(&mut self, bits: Bits, ty: &Ty) -> Outcome<Value> {
        Ok(Value { node: self.graph.leaf(Op::Constant(bits), self.graph_type(ty)?), ty: ty.clone() })
    }

    pub(super) fn integer(&mut self, ty: &Ty, value: &BigInt) -> Outcome<Value> {
        match ty.as_integer() {
            Some(integer) => self.constant(bits(integer.bits, value), ty),
            None if matches!(ty.element(), Ty::Unknown(_) | Ty::Beyond(_)) => self.unusable(ty),
            None => Err(format!("the integer {value} in place of another type")),
        }
    }

    pub(super) fn pointer_constant(&mut self, address: &BigInt) -> Outcome<Value> {
        let ty = Ty::pointer(Ty::Void);
        if address.sign() == Sign::NoSign {
            let (object, bits) = (if self.flags.null_is_valid() { OBJECT_AT_ZERO } else { 0 }, self.flags.pointer_bits);
            return self.constant(Bits::new(PROVENANCE_BITS + bits, object.into()).shl(bits), &ty);
        }
        let address = self.integer(&self.size_type(), address)?;
        self.apply(&["inttoptr"], &[&address], &ty)
    }

    fn real(&mut self, ty: &Ty, text: &str) -> Outcome<Value> {
        let &Ty::Float(format) = ty else { return self.unusable(ty) };
        if text.ends_with("Nan") {
            return self.apply(&["nan"], &[], ty);
        }
        self.constant(float_bits(format, text).ok_or_else(|| format!("the constant `{text}`"))?, ty)
    }

    /// Lanes that are left out are zero.
    fn constructor(&mut self, elements: &[Expr], ty: &Ty) -> Outcome<Value> {
        if !matches!(ty, Ty::Vector(..) | Ty::Complex(_)) {
            return self.unusable(ty);
        }
        let mut parts = elements.iter().map(|it| self.operand(it, ty.element())).collect::<Outcome<Vec<_>>>()?;
        for _ in parts.iter().map(|part| part.ty.lane_count()).sum()..ty.lane_count() {
            let width = self.graph_type(ty.element())?.lanes()[0].width();
            parts.push(self.constant(Bits::zero(width), ty.element())?);
        }
        for part in parts.iter_mut().filter(|part| part.ty.is_pointer()) {
            *part = self.convert(part.clone(), ty.element())?;
        }
        self.joined(&parts.iter().collect::<Vec<_>>(), ty)
    }

    /// C's conversion, lane by lane.
    pub(super) fn convert(&mut self, value: Value, ty: &Ty) -> Outcome<Value> {
        if self.graph.nodes[value.node].ty == self.graph_type(ty)? {
            return self.retyped(value, ty);
        }
        match (value.ty.element(), ty.element()) {
            (Ty::Pointer { .. }, Ty::Int(_)) => {
                let address = self.apply(&["ptrtoint"], &[&value], &self.size_type())?;
                // GCC extends a pointer's sign.
                self.convert(Value { ty: Ty::integer(self.flags.pointer_bits, true), ..address }, ty)
            }
            (Ty::Int(_), Ty::Pointer { .. }) => {
                let address = self.convert(value, &self.size_type())?;
                self.apply(&["inttoptr"], &[&address], ty)
            }
            (Ty::Int(_), Ty::Float(_)) => self.compute(Computation::FromInteger, &[&value], ty),
            (Ty::Float(_), Ty::Int(_)) => {
                let words = ["fix_trunc", sign(ty)];
                self.may_raise_exception(&words, &[&value]).and_then(|()| self.apply(&words, &[&value], ty))
            }
            (Ty::Float(_), Ty::Float(_)) => self.compute(Computation::Convert, &[&value], ty),
            _ => self.apply(&["convert", sign(&value.ty)], &[&value], ty),
        }
    }

    /// The same bits as another type.
    pub(super) fn view(&mut self, value: Value, ty: &Ty) -> Outcome<Value> {
        match (&value.ty, ty) {
            _ if self.graph.nodes[value.node].ty == self.graph_type(ty)? => self.retyped(value, ty),
            (Ty::Int(_) | Ty::Pointer { .. }, Ty::Int(_) | Ty::Pointer { .. }) => self.convert(value, ty),
            (Ty::Pointer { .. }, _) | (_, Ty::Pointer { .. }) => {
                let address = self.view(value, &self.size_type())?;
                self.view(address, ty)
            }
            _ => self.apply(&["view_convert"], &[&value], ty),
        }
    }
}
