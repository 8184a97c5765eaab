//! Takes the vectors of `after` apart.
//!
//! Each lane becomes a value of its own. Lanes that read one undef are then no longer tied, which only adds to what
//! `after` can do; that is why `before` must have no vectors.

use super::Strip;
use crate::graph::{Op, Operation, Type};
use crate::kernel::lockstep::operators::Kind;
use crate::kernel::lockstep::values::Value;
use crate::ops::{Library, Role};

pub type Lanes = Vec<Value>;

/// An operand of a node, lane by lane.
pub struct Operand {
    pub lanes: Lanes,
    pub ty: Type,
}

impl Operand {
    /// A scalar goes with each lane of the vectors beside it.
    pub fn at(&self, lane: usize) -> Value {
        self.lanes[if matches!(self.ty, Type::Scalar(_)) { 0 } else { lane }]
    }
}

/// Whether each lane of the result is the same operation on that lane of each operand.
pub fn is_lanewise(op: &Op, operands: &[Operand], ty: &Type) -> bool {
    let is_alike = |it: &Operand| {
        matches!(it.ty, Type::Scalar(_)) || it.ty.element().is_some() && it.lanes.len() == ty.lane_count()
    };
    let is_uniform = match op {
        Op::Encoded(it) if it.name == "llvm.bitcast" => operands[0].lanes.len() == ty.lane_count(),
        Op::Encoded(it) => {
            ["llvm.", "gimple."].iter().any(|dialect| it.name.starts_with(dialect))
                && Library::get().operation(&it.name).is_some_and(|it| it.is_lanewise() && !it.is_custom)
        }
        _ => true,
    };
    is_uniform && ty.element().is_some() && operands.iter().all(is_alike)
}

/// The operation that a reduction folds its lanes with, from the first to the last.
pub fn reduced_by(operation: &Operation) -> Option<Op> {
    let name = operation.name.strip_prefix("llvm.vector.reduce.")?;
    let is_known =
        matches!(name, "add" | "mul" | "and" | "or" | "xor" | "smax" | "smin" | "umax" | "umin" | "fadd" | "fmul");
    (is_known && operation.flags.is_empty()).then(|| Op::Encoded(Operation::named(&format!("llvm.{name}"))))
}

impl Strip<'_, '_, '_> {
    /// Those of a value from outside the loop.
    pub(super) fn lanes_of(&mut self, value: Value) -> Lanes {
        let (ty, operands) = (self.values().ty(value).clone(), self.values().operands(value).clone());
        let has_vectors = |it: &Value| !matches!(self.values().ty(*it), Type::Scalar(_));
        let is_pure = matches!(self.values().kind(value), Some(Kind::Literal | Kind::Function | Kind::Restriction));
        if !is_pure || !has_vectors(&value) && !operands.iter().any(has_vectors) {
            return self.slices(value);
        }
        if let Some(known) = self.lanes.get(&value) {
            return known.clone();
        }
        let op = self.values().op(value).expect("it is an operation").clone();
        let operand = |it: Value| Operand {
            lanes: crate::encode::deeper(|| self.lanes_or_scalar(it)),
            ty: self.values().ty(it).clone(),
        };
        let operands: Vec<_> = operands.into_iter().map(operand).collect();
        let lanes = self.compute(&op, &operands, &ty);
        self.lanes.entry(value).or_insert(lanes).clone()
    }

    /// A scalar that both sides have must stay one value.
    pub(super) fn lanes_or_scalar(&mut self, value: Value) -> Lanes {
        if let Type::Scalar(_) = self.values().ty(value) { vec![value] } else { self.lanes_of(value) }
    }

    fn slices(&mut self, whole: Value) -> Lanes {
        match self.values().ty(whole).clone() {
            Type::Scalar(_) => vec![whole],
            ty => (ty.lanes().into_iter().enumerate())
                .map(|(first, it)| self.apply(&Op::Slice { first }, &[whole], &Type::Scalar(it)))
                .collect(),
        }
    }

    pub(super) fn joined(&mut self, lanes: &[Value], ty: &Type) -> Value {
        if let Type::Scalar(_) = ty { lanes[0] } else { self.apply(&Op::Join, lanes, ty) }
    }

    /// For a function of the operands.
    pub(super) fn compute(&mut self, op: &Op, operands: &[Operand], ty: &Type) -> Lanes {
        let scalars: Vec<_> = ty.lanes().into_iter().map(Type::Scalar).collect();
        match op {
            Op::Join => return operands.iter().flat_map(|it| it.lanes.clone()).collect(),
            &Op::Slice { first } => return operands[0].lanes[first..][..scalars.len()].to_vec(),
            &Op::Splice { first } => {
                let mut whole = operands[0].lanes.clone();
                whole[first..][..operands[1].lanes.len()].copy_from_slice(&operands[1].lanes);
                return whole;
            }
            Op::Encoded(operation) if let Some(lanes) = self.rearranged(operation, operands, &scalars) => return lanes,
            _ => {}
        }
        if !operands.is_empty() && !is_lanewise(op, operands, ty) {
            let operands: Vec<_> = operands.iter().map(|it| self.joined(&it.lanes, &it.ty)).collect();
            let whole = self.apply(op, &operands, ty);
            return self.slices(whole);
        }
        if operands.is_empty() && matches!(op, Op::Encoded(_)) {
            let whole = self.apply(op, &[], ty);
            return self.slices(whole);
        }
        let lane = |(at, ty)| self.in_one_step(op, &operands.iter().map(|it| it.at(at)).collect::<Vec<_>>(), ty);
        scalars.iter().enumerate().map(lane).collect()
    }

    /// Applies the operation to scalars. A vector is widened by halves, where the scalar is widened at once.
    fn in_one_step(&mut self, op: &Op, operands: &[Value], ty: &Type) -> Value {
        let is = |op: &Op, name: &str| matches!(op, Op::Encoded(it) if it.name == name && it.flags.is_empty());
        let inner = operands.first().and_then(|&it| self.parts(it)).map(|(it, narrow)| (Op::Encoded(it), narrow));
        match inner {
            Some((inner, narrow))
                if is(&inner, "llvm.zext") && (is(op, "llvm.zext") || is(op, "llvm.sext"))
                    || is(&inner, "llvm.sext") && is(op, "llvm.sext") =>
            {
                self.apply(&inner, &narrow, ty)
            }
            _ => self.apply(op, operands, ty),
        }
    }

    /// For an operation that moves lanes to known places, or folds them.
    fn rearranged(&mut self, operation: &Operation, operands: &[Operand], scalars: &[Type]) -> Option<Lanes> {
        let (mut lanes, ty) = (operands.first()?.lanes.clone(), scalars.first()?);
        let index = |this: &Self, at: usize| {
            let index = this.values().bits(operands[at].lanes[0])?.to_u64()?;
            usize::try_from(index).ok().filter(|&it| it < operands[0].lanes.len())
        };
        match Library::get().role(operation) {
            _ if !operation.name.starts_with("llvm.") || !operation.flags.is_empty() => return None,
            Some(Role::ExtractLane) => lanes = vec![lanes[index(self, 1)?]],
            Some(Role::InsertLane) => lanes[index(self, 2)?] = operands[1].lanes[0],
            Some(Role::Shuffle) => {
                lanes.extend(&operands[1].lanes);
                let poison = self.apply(&Op::Poison, &[], ty);
                let chosen =
                    |&key: &i128| if key == -1 { Some(poison) } else { lanes.get(usize::try_from(key).ok()?).copied() };
                lanes = operation.numbers.iter().map(chosen).collect::<Option<_>>()?;
            }
            _ if operation.name == "llvm.vector.reverse" => lanes.reverse(),
            _ => {
                let op = reduced_by(operation).filter(|_| operands.len() == 1)?;
                lanes = vec![lanes.into_iter().reduce(|sofar, lane| self.apply(&op, &[sofar, lane], ty))?];
            }
        }
        Some(lanes)
    }
}
