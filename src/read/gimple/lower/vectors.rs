//! The operators that move values between lanes, or bits within a value.

use super::calls::Opaque;
use super::origins::is_operation;
use super::{Lowering, Outcome, Value, operation};
use crate::bits::Bits;
use crate::graph::{Node, NodeId, Op, Operation};
use crate::read::gimple::syntax::Expr;
use crate::read::gimple::types::Ty;

/// How far back a vector of addresses is followed to its pointers.
const MAX_SHUFFLES: u32 = 6;

impl Lowering<'_> {
    /// As many lanes as `ty` has, from `first` on.
    pub(super) fn lanes(&mut self, whole: &Value, first: u32, ty: &Ty) -> Outcome<Value> {
        Ok(Value { node: self.graph.slice(whole.node, first as usize, self.graph_type(ty)?)?, ty: ty.clone() })
    }

    pub(super) fn joined(&mut self, parts: &[&Value], ty: &Ty) -> Outcome<Value> {
        let nodes = parts.iter().map(|part| part.node).collect();
        Ok(Value { node: self.graph.join(nodes, self.graph_type(ty)?)?, ty: ty.clone() })
    }

    /// GCC has no vectors of pointers, and uses integers of their width. This is the type that such a `ty` stands for.
    pub(super) fn as_pointer_vector(&self, ty: &Ty) -> Option<Ty> {
        let is_as_wide = matches!(ty, Ty::Vector(_, lane) if lane.computes_like(&self.size_type()));
        is_as_wide.then(|| ty.with_element(Ty::pointer(Ty::Void)))
    }

    /// A vector of addresses as the pointers that it was made from, so that they keep their objects in memory.
    pub(super) fn as_pointers(&mut self, value: Value) -> Value {
        let Some(ty) = self.as_pointer_vector(&value.ty) else { return value };
        let pointers = self
            .pointers_behind(value.node, MAX_SHUFFLES)
            .filter(|_| !matches!(self.graph.nodes[value.node].op, Op::Constant(_)));
        pointers.map_or(value, |node| Value { node, ty })
    }

    fn pointers_behind(&mut self, addresses: NodeId, depth: u32) -> Option<NodeId> {
        let Node { op, mut operands, ty, .. } = self.graph.nodes[addresses].clone();
        let ty = ty.with_element(self.pointer_type().element()?);
        let moved = match &op {
            _ if is_operation(&op, "ptrtoint") => return Some(operands[0]),
            Op::Constant(bits) if bits.is_zero() => {
                return Some(self.graph.leaf(Op::Constant(Bits::zero(ty.element()?.width())), ty));
            }
            _ if is_operation(&op, "vec_perm") => 1,
            Op::Join | Op::Slice { .. } | Op::Splice { .. } => operands.len(),
            _ => return None,
        };
        for operand in &mut operands[..moved] {
            *operand = self.pointers_behind(*operand, depth.checked_sub(1)?)?;
        }
        Some(self.emit(op, operands, ty))
    }

    fn bit_count(&self, ty: &Ty) -> Outcome<u32> {
        let lanes = self.graph_type(ty)?.lanes();
        Ok(if ty.is_pointer() { self.flags.pointer_bits } else { lanes.iter().map(|lane| lane.width()).sum() })
    }

    /// The first lane of `whole` that a `part` at this bit is made of, if it is made of whole lanes.
    fn lane_at(&self, whole: &Ty, position: u64, part: &Ty) -> Outcome<Option<u32>> {
        let width = u64::from(self.bit_count(whole.element())?);
        let is_aligned =
            self.graph_type(whole.element())? == self.graph_type(part.element())? && position.is_multiple_of(width);
        Ok(is_aligned.then_some((position / width) as u32))
    }

    /// `whole` as one integer, in which `size` bits at `position` must lie.
    fn as_bits(&mut self, whole: &Value, size: u32, position: u64) -> Outcome<Value> {
        let width = self.bit_count(&whole.ty)?;
        if size == 0 || position.saturating_add(size.into()) > width.into() {
            return Err("a part that is not within its value".into());
        }
        self.view(whole.clone(), &Ty::integer(width, false))
    }

    fn at_position(&mut self, name: &str, operands: &[&Value], position: u64, ty: Ty) -> Outcome<Value> {
        let operation = Operation { numbers: vec![position.into()], ..operation(&[name]) };
        let operands = operands.iter().map(|operand| operand.node).collect();
        Ok(Value { node: self.encoded(operation, operands, self.graph_type(&ty)?)?, ty })
    }

    pub(super) fn extract(&mut self, whole: &Value, size: u32, position: u64, ty: &Ty) -> Outcome<Value> {
        if let (Some(first), true) = (self.lane_at(&whole.ty, position, ty)?, size == self.bit_count(ty)?) {
            return self.lanes(whole, first, ty);
        }
        let bits = self.as_bits(whole, size, position)?;
        let part = self.at_position("bit_field_ref", &[&bits], position, Ty::integer(size, false))?;
        self.view(part, ty)
    }

    pub(super) fn insert(&mut self, whole: &Value, part: Value, position: u64) -> Outcome<Value> {
        let size = self.bit_count(&part.ty)?;
        if let Some(first) = self.lane_at(&whole.ty, position, &part.ty)?
            && position + u64::from(size) <= self.bit_count(&whole.ty)?.into()
        {
            return Ok(Value { node: self.graph.splice(whole.node, first as usize, part.node)?, ty: whole.ty.clone() });
        }
        let (bits, part) = (self.as_bits(whole, size, position)?, self.view(part, &Ty::integer(size, false))?);
        let changed = self.at_position("bit_insert", &[&bits, &part], position, bits.ty.clone())?;
        self.view(changed, &whole.ty)
    }

    /// Each lane of `expr` as a `lane`. A constant has lanes that fit.
    pub(super) fn widened(&mut self, expr: &Expr, lane: &Ty) -> Outcome<Value> {
        let count = if let Expr::Elements(elements) = expr { elements.len() as u32 } else { 1 };
        let value = self.operand(expr, &Ty::Vector(count.max(1), lane.clone().into()))?;
        let ty = value.ty.with_element(lane.clone());
        self.convert(value, &ty)
    }

    /// Lanes `first`, `first + step` and so on.
    pub(super) fn every(&mut self, step: u32, first: u32, whole: &Value, ty: &Ty) -> Outcome<Value> {
        let lanes = (0..ty.lane_count()).map(|at| self.lanes(whole, first + at * step, ty.element()));
        let lanes = lanes.collect::<Outcome<Vec<_>>>()?;
        self.joined(&lanes.iter().collect::<Vec<_>>(), ty)
    }

    /// The half of the lanes of `expr` that the end of `name` picks, widened to those of `ty`.
    fn widened_half(&mut self, name: &str, expr: &Expr, ty: &Ty) -> Outcome<Value> {
        let (step, first) = match name.trim_end_matches("_EXPR").rsplit('_').next() {
            Some("LO") => (1, 0),
            Some("HI") => (1, ty.lane_count()),
            Some("EVEN") => (2, 0),
            Some("ODD") => (2, 1),
            _ => return Err(format!("the operator `{name}`")),
        };
        let whole = self.widened(expr, ty.element())?;
        self.every(step, first, &whole, ty)
    }

    /// Only the total of the lanes is specified. So what each lane would gain may go to the lane before it instead, as
    /// the target sees fit; `psadbw` does that with the odd ones.
    fn accumulate(&mut self, terms: &Value, sums: &Value) -> Outcome<Value> {
        let (ty, count) = (&sums.ty, sums.ty.lane_count());
        let result = self.apply(&["accumulate"], &[terms, sums], ty)?;
        if count == 1 {
            return Ok(result);
        }
        let moves = self.opaque(Opaque::by_target("choice of lanes"), Vec::new(), &ty.with_element(Ty::BOOL))?;
        let (gains, zero) = (self.apply(&["minus"], &[&result, sums], ty)?, self.number(ty, 0)?);
        let moved = self.apply(&["cond"], &[&moves, &gains, &zero], ty)?;
        let first = self.lanes(&moved, 0, ty.element())?;
        let rest = self.lanes(&moved, 1, &Ty::Vector(count - 1, ty.element().clone().into()))?;
        let (received, kept) = (self.joined(&[&rest, &first], ty)?, self.apply(&["minus"], &[&result, &moved], ty)?);
        self.apply(&["plus"], &[&kept, &received], ty)
    }

    pub(super) fn vector_operator(&mut self, name: &str, operands: &[Expr], ty: &Ty) -> Outcome<Value> {
        let family = name.trim_start_matches("VEC_").trim_end_matches("_EXPR");
        match (family, operands) {
            ("COND", [mask, a, b]) => {
                let mask = self.operand(mask, &ty.with_element(Ty::INT))?;
                self.select(&mask, [a, b], ty)
            }
            ("PERM", [a, b, mask]) => {
                let [a, b] = self.operands_alike([a, b], ty)?;
                let both = self.joined(&[&a, &b], &Ty::Vector(2 * a.ty.lane_count(), ty.element().clone().into()))?;
                let mask = self.operand(mask, &ty.with_element(Ty::INT))?;
                self.apply(&["vec_perm"], &[&both, &mask], ty)
            }
            ("BIT_INSERT", [whole, part, Expr::Integer(position), size @ ..]) => {
                let usual = match size {
                    [Expr::Integer(size)] if let Ok(size @ 1..=128) = size.try_into() => Ty::integer(size, false),
                    _ => ty.element().clone(),
                };
                let (whole, part) = (self.operand_as(whole, ty)?, self.operand(part, &usual)?);
                self.insert(&whole, part, u32::try_from(position).map_err(|_| "a part at this position")?.into())
            }
            ("DUPLICATE", [lane]) => {
                let lane = self.operand_as(lane, ty.element())?;
                self.joined(&vec![&lane; ty.lane_count() as usize], ty)
            }
            ("PACK_TRUNC" | "PACK_FIX_TRUNC" | "PACK_FLOAT", [a, b]) => {
                let [a, b] = self.operands_alike([a, b], &Ty::Void)?;
                let both = self.joined(&[&a, &b], &ty.with_element(a.ty.element().clone()))?;
                self.convert(both, ty)
            }
            (_, [x]) if family.starts_with("UNPACK_") => self.widened_half(name, x, ty),
            ("WIDEN_SUM" | "DOT_PROD" | "SAD", [narrow @ .., sums]) => {
                let wide = narrow.iter().map(|it| self.widened(it, ty.element())).collect::<Outcome<Vec<_>>>()?;
                let terms = match (family, &wide[..]) {
                    ("WIDEN_SUM", [only]) => only.clone(),
                    ("DOT_PROD", [a, b]) => self.apply(&["mult"], &[a, b], &a.ty)?,
                    ("SAD", [a, b]) => {
                        let difference = self.apply(&["minus"], &[a, b], &a.ty)?;
                        self.apply(&["abs"], &[&difference], &a.ty)?
                    }
                    _ => return Err(format!("`{name}` with these operands")),
                };
                let sums = self.operand_as(sums, ty)?;
                self.accumulate(&terms, &sums)
            }
            (_, [a, b]) if let Some(["WIDEN", kind @ ("MULT" | "PLUS" | "MINUS"), _]) = words(family) => {
                let (a, b) = (self.widened_half(name, a, ty)?, self.widened_half(name, b, ty)?);
                self.apply(&[&kind.to_lowercase()], &[&a, &b], ty)
            }
            _ => Err(format!("the operator `{name}`")),
        }
    }
}

fn words(name: &str) -> Option<[&str; 3]> {
    name.split('_').collect::<Vec<_>>().try_into().ok()
}
