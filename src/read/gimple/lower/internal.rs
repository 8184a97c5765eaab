//! GCC's internal functions, whose names start with a dot.

use super::access_types::Path;
use super::calls::Opaque;
use super::floats::Computation;
use super::operators::relation_at;
use super::places::Place;
use super::{Feature, Lowering, Outcome, Value, flag, operation, sign};
use crate::bits::Bits;
use crate::graph::{Effect, Op, Type};
use crate::ops::Library;
use crate::read::gimple::syntax::{Alignment, Expr};
use crate::read::gimple::types::Ty;
use crate::verdict::GimpleAssumption;
use num_bigint::BigInt;

/// The tree code of `<` in each release that has `.VCOND`. The other comparisons follow it.
const CODES_OF_LESS: &[(u32, usize)] = &[(12, 108), (13, 108), (14, 109)];

/// Each `.COND_` function, and the operator that it applies to the lanes that are on.
const CONDITIONAL: &[(&str, &str)] = &[
    ("ADD", "+"),
    ("SUB", "-"),
    ("MUL", "*"),
    ("RDIV", "/"),
    ("AND", "&"),
    ("IOR", "|"),
    ("XOR", "^"),
    ("MIN", "MIN_EXPR"),
    ("MAX", "MAX_EXPR"),
];

/// What `-ftrivial-auto-var-init` fills a variable with. The second argument of `.DEFERRED_INIT` says which.
fn default_byte(arguments: &[Expr]) -> Outcome<u8> {
    match arguments {
        [_, Expr::Integer(kind), _] if *kind == 1.into() => Ok(0xfe),
        [_, Expr::Integer(kind), _] if *kind == 2.into() => Ok(0),
        _ => Err("`.DEFERRED_INIT` of this kind".into()),
    }
}

impl Lowering<'_> {
    pub(super) fn internal(&mut self, name: &str, arguments: &[Expr], ty: &Ty) -> Outcome<Value> {
        match (name, arguments) {
            ("LOOP_VECTORIZED", _) => {
                Err("the two copies of a loop that `ifcvt` makes, of which only one need be right".into())
            }
            ("MASK_STORE", [pointer, alignment, mask, value]) => {
                let value = self.typed_operand(value)?;
                self.masked(name, [pointer, alignment, mask], &value, &Ty::Void)
            }
            ("MASK_LOAD", [pointer, alignment, mask, otherwise @ ..]) if *ty != Ty::Void => {
                let otherwise = match otherwise {
                    [given] => self.operand_as(given, ty)?,
                    _ => self.operand(&Expr::Elements(Vec::new()), ty)?,
                };
                self.masked(name, [pointer, alignment, mask], &otherwise, ty)
            }
            ("DEFERRED_INIT", _) => self.default_value(arguments, ty),
            ("BUILTIN_EXPECT", [value, ..]) if *ty != Ty::Void => self.operand_as(value, ty),
            // The vectoriser later keeps the test, or drops the loop that it guards.
            ("LOOP_DIST_ALIAS", [_, test]) => {
                let (test, is_kept) = (self.operand_as(test, ty)?, self.apply(&["undecided"], &[], ty)?);
                self.binary("&", &test, &is_kept, ty)
            }
            ("VCOND_MASK", _) => self.vector_operator("VEC_COND_EXPR", arguments, ty),
            ("VCOND" | "VCONDU" | "VCONDEQ", [a, b, then, otherwise, Expr::Integer(code)]) => {
                let ([a, b], relation) = (self.operands_alike([a, b], ty)?, self.relation_of_code(code)?);
                let holds = self.compare(relation, &a, &b)?;
                self.select(&holds, [then, otherwise], ty)
            }
            ("VEC_CONVERT", [x]) => self.typed_operand(x).and_then(|x| self.convert(x, ty)),
            _ if name.starts_with("VEC_WIDEN_") => self.vector_operator(name, arguments, ty),
            (_, [mask, a, b, otherwise])
                if let Some(&(_, operator)) =
                    CONDITIONAL.iter().find(|it| name.strip_prefix("COND_") == Some(it.0)) =>
            {
                // Lanes that are off must not overflow, so they are computed on zeros.
                let mask = self.operand(mask, &ty.with_element(Ty::INT))?;
                let zero = if let Ty::Int(_) = ty { Expr::Integer(0.into()) } else { Expr::Elements(Vec::new()) };
                let [a, b] = [a, b].map(|it| {
                    if ty.is_float() { self.operand_as(it, ty) } else { self.select(&mask, [it, &zero], ty) }
                });
                let (result, otherwise) = (self.binary(operator, &a?, &b?, ty)?, self.operand_as(otherwise, ty)?);
                self.apply(&["cond"], &[&mask, &result, &otherwise], ty)
            }
            _ => {
                let known = match ty.element() {
                    Ty::Float(_) => self.on_floats(name, arguments, ty)?,
                    Ty::Int(_) => self.on_integers(name, arguments, ty)?,
                    _ => None,
                };
                known.map_or_else(|| self.unknown_internal(name, arguments, ty), Ok)
            }
        }
    }

    /// `.DEFERRED_INIT` for a variable in a register.
    fn default_value(&mut self, arguments: &[Expr], ty: &Ty) -> Outcome<Value> {
        let (byte, bytes) = (default_byte(arguments)?, self.size_of(ty)?);
        let pattern = BigInt::from_bytes_le(num_bigint::Sign::Plus, &vec![byte; bytes as usize]);
        match self.graph_type(ty)?.element() {
            _ if ty.is_pointer() => self.pointer_constant(&pattern),
            Some(lane) => self.constant(Bits::from_big(lane.width(), pattern.magnitude().clone()), ty),
            None => self.unusable(ty),
        }
    }

    /// `.DEFERRED_INIT` for a variable in memory.
    pub(super) fn fill_by_default(&mut self, place: &Place, arguments: &[Expr]) -> Outcome<()> {
        let byte = self.number(&Ty::BYTE, default_byte(arguments)?.into())?;
        let size = self.operand(&arguments[0], &self.size_type())?;
        let (address, size) = (self.byte_address(place)?, self.convert(size, &self.size_type())?);
        let aliasing = self.aliasing(&Path::default());
        self.perform(Effect::Fill(aliasing), vec![address.node, byte.node, size.node]);
        Ok(())
    }

    fn unknown_internal(&mut self, name: &str, arguments: &[Expr], ty: &Ty) -> Outcome<Value> {
        let operation = format!("gimple.{name}");
        if Library::get().operation(&operation).is_some_and(|definition| definition.is_custom) {
            let operands = arguments.iter().map(|argument| self.operand(argument, ty)).collect::<Outcome<Vec<_>>>()?;
            return self.defined_internal(name, &Vec::from_iter(&operands), ty);
        }
        self.features |= Feature::Calls;
        let operands = self.arguments(arguments).map_err(|_| format!("`.{name}`"))?;
        self.opaque(Opaque::event(&format!("`.{name}`")), operands, ty)
    }

    fn relation_of_code(&mut self, code: &BigInt) -> Outcome<&'static str> {
        if self.program.release.is_none() {
            self.graph.assume(GimpleAssumption::ComparisonCodes);
        }
        let less = CODES_OF_LESS.iter().find(|(release, _)| *release == self.program.release.unwrap_or(12));
        let relation = || relation_at(usize::try_from(code).ok()?.checked_sub(less?.1)?);
        relation().ok_or_else(|| format!("`.VCOND` with the code {code}"))
    }

    fn defined_internal(&mut self, name: &str, operands: &[&Value], ty: &Ty) -> Outcome<Value> {
        self.composite(&format!("gimple.{name}"), operands, ty)?.ok_or_else(|| format!("`.{name}` with these operands"))
    }

    /// `data` is what is stored, or what a load gives in the lanes that are off.
    fn masked(
        &mut self,
        name: &str,
        [pointer, alignment, mask]: [&Expr; 3],
        data: &Value,
        result: &Ty,
    ) -> Outcome<Value> {
        let ty = &data.ty;
        let (pointer, mask) =
            (self.operand_as(pointer, &Ty::pointer(Ty::Void))?, self.operand(mask, &ty.with_element(Ty::INT))?);
        let bits =
            if let Expr::Pointer(bits) | Expr::Integer(bits) = alignment { u64::try_from(bits).ok() } else { None };
        let bytes = bits.filter(|bits| bits.is_power_of_two()).ok_or("a masked access with this alignment")? / 8;
        self.may_throw("masked access", &[&pointer, &mask])?;
        let zero = self.number(&mask.ty, 0)?;
        let is_on = self.compare("!=", &mask, &zero)?;
        if bytes > self.program.alignment(ty.element()) {
            self.claim_alignment(&pointer, Alignment { bytes, offset: 0 })?;
        } else if bytes > 1 {
            self.claim_alignment_if_on(&pointer, bytes, &is_on)?;
        }
        self.note_access(&Path::default(), false);
        self.defined_internal(name, &[&pointer, &is_on, data], result)
    }

    /// If-conversion gives a masked access the alignment of the scalar one, which holds only where that happens.
    fn claim_alignment_if_on(&mut self, pointer: &Value, bytes: u64, is_on: &Value) -> Outcome<()> {
        let (stated, mut alignment, offset) = (self.size(bytes), self.size(1), self.size(0));
        for at in 0..is_on.ty.lane_count() as usize {
            let lane = Value { node: self.graph.lane(is_on.node, at)?, ty: Ty::BOOL };
            alignment = self.apply(&["cond"], &[&lane, &stated, &alignment], &stated.ty)?;
        }
        self.claim("aligned", &[pointer, &alignment, &offset])
    }

    /// The result as a `ty`, and whether it overflowed.
    pub(super) fn with_overflow(&mut self, kind: &str, [a, b]: [&Value; 2], ty: &Ty) -> Outcome<[Value; 2]> {
        let words =
            ["with_overflow", kind, flag("signed-x", a.ty.is_signed()), flag("signed-y", b.ty.is_signed()), sign(ty)];
        let types = [ty.clone(), ty.with_element(Ty::BOOL)];
        let results = [self.graph_type(&types[0])?, self.graph_type(&types[1])?];
        let both = self.encoded(operation(&words), vec![a.node, b.node], Type::Aggregate(results.clone().into()))?;
        Ok([0, 1].map(|at| {
            let node = self.emit(Op::Slice { first: at * ty.lane_count() as usize }, vec![both], results[at].clone());
            Value { node, ty: types[at].clone() }
        }))
    }

    /// A constant has the type `usual` if it fits, since only its value matters.
    fn exact_operand(&mut self, expr: &Expr, usual: &Ty) -> Outcome<Value> {
        let fits = |value: &BigInt| {
            let room = usual.as_integer().map_or(0, |integer| integer.bits - u32::from(integer.is_signed));
            value.bits() <= room.into() && (usual.is_signed() || *value >= 0.into())
        };
        let is_too_wide = matches!(expr, Expr::Integer(value) if !fits(value));
        self.operand(expr, &if is_too_wide { Ty::EXACT } else { usual.clone() })
    }

    fn on_integers(&mut self, name: &str, arguments: &[Expr], ty: &Ty) -> Outcome<Option<Value>> {
        let (lane, lower) = (ty.element(), name.to_lowercase());
        let bits = ty.as_integer().map_or(1, |integer| integer.bits);
        // Holds any sum or difference of two lanes.
        let wide = Ty::integer(bits + 2, true);
        Ok(Some(match (name, arguments) {
            ("ADD_OVERFLOW" | "SUB_OVERFLOW" | "MUL_OVERFLOW", [a, b]) => {
                let (a, b) = (self.exact_operand(a, lane)?, self.exact_operand(b, lane)?);
                let [result, overflows] = self.with_overflow(&lower[..3], [&a, &b], lane)?;
                let overflows = self.convert(overflows, lane)?;
                self.joined(&[&result, &overflows], ty)?
            }
            ("DIVMOD", [a, b]) => {
                let [a, b] = self.operands_alike([a, b], lane)?;
                let (quotient, remainder) = (self.binary("/", &a, &b, lane)?, self.binary("%", &a, &b, lane)?);
                self.joined(&[&quotient, &remainder], ty)?
            }
            ("POPCOUNT" | "PARITY" | "FFS" | "CLRSB", [x, ..]) => {
                self.typed_operand(x).and_then(|x| self.apply(&["count", &lower], &[&x], ty))?
            }
            ("CLZ" | "CTZ", [x, at_zero @ ..]) => {
                let x = self.typed_operand(x)?;
                let count = self.apply(&["zeros", &lower, flag("zero-is-open", at_zero.is_empty())], &[&x], ty)?;
                let [at_zero] = at_zero else { return Ok(Some(count)) };
                let at_zero = self.operand(at_zero, ty)?;
                self.apply(&["cond"], &[&x, &count, &at_zero], ty)?
            }
            ("REDUC_PLUS" | "REDUC_MIN" | "REDUC_MAX" | "REDUC_AND" | "REDUC_IOR" | "REDUC_XOR", [x]) => {
                let x = self.typed_operand(x)?;
                self.apply(&["reduce", &lower["reduc_".len()..], sign(&x.ty)], &[&x], ty)?
            }
            ("MULH", [_, _]) => self.operator("h*", arguments, ty)?,
            ("AVG_FLOOR" | "AVG_CEIL" | "SAT_ADD" | "SAT_SUB" | "ABD", [a, b]) => {
                let ([a, b], wide) = (self.operands_alike([a, b], ty)?, ty.with_element(wide));
                let (a, b) = (self.convert(a, &wide)?, self.convert(b, &wide)?);
                let exact =
                    self.apply(&[if matches!(name, "SAT_SUB" | "ABD") { "minus" } else { "plus" }], &[&a, &b], &wide)?;
                let result = match name {
                    "SAT_ADD" | "SAT_SUB" => return self.saturated(exact, ty).map(Some),
                    "ABD" => self.apply(&["abs"], &[&exact], &wide)?,
                    _ => {
                        let (carry, one) = (self.number(&wide, (name == "AVG_CEIL").into())?, self.number(&wide, 1)?);
                        let sum = self.apply(&["plus"], &[&exact, &carry], &wide)?;
                        self.apply(&["shift", "right", "signed"], &[&sum, &one], &wide)?
                    }
                };
                self.convert(result, ty)?
            }
            ("SAT_TRUNC", [x]) => self.typed_operand(x).and_then(|x| self.saturated(x, ty))?,
            ("CRC" | "CRC_REV", [sofar, data, polynomial]) => {
                // The width of constant data is not printed; GCC passes 0 where the data is already mixed in.
                let (sofar, data) = (self.operand_as(sofar, ty)?, self.operand(data, ty)?);
                if Self::is_untyped(&arguments[1]) && bits > 8 {
                    return Err(format!("`.{name}` of a constant, whose width the dump does not show"));
                }
                let polynomial = self.operand_as(polynomial, ty)?;
                self.apply(&["crc", flag("reflected", name == "CRC_REV")], &[&sofar, &data, &polynomial], ty)?
            }
            _ => return Ok(None),
        }))
    }

    /// The nearest value of the narrower `ty`.
    fn saturated(&mut self, mut value: Value, ty: &Ty) -> Outcome<Value> {
        let room = ty.as_integer().map_or(0, |integer| integer.bits - u32::from(integer.is_signed));
        let (limit, wide) = (BigInt::from(1) << room, value.ty.clone());
        let least = if ty.is_signed() && wide.is_signed() { -&limit } else { 0.into() };
        for (extreme, bound) in [("MAX_EXPR", least), ("MIN_EXPR", limit - 1)] {
            let bound = self.integer(&wide, &bound)?;
            value = self.binary(extreme, &value, &bound, &wide)?;
        }
        self.convert(value, ty)
    }

    fn on_floats(&mut self, name: &str, arguments: &[Expr], ty: &Ty) -> Outcome<Option<Value>> {
        let lower = name.to_lowercase();
        // None for those that change the sign alone.
        let computation = match (name, arguments.len()) {
            ("FABS", 1) | ("COPYSIGN", 2) => None,
            ("SQRT", 1) => Some(Computation::Sqrt),
            ("TRUNC" | "FLOOR" | "CEIL" | "ROUND", 1) => Some(Computation::Integral(&lower)),
            ("FMA" | "FMS" | "FNMA" | "FNMS", 3) => Some(Computation::Fma),
            _ => return Ok(None),
        };
        let mut operands = arguments.iter().map(|it| self.operand_as(it, ty)).collect::<Outcome<Vec<_>>>()?;
        if operands.len() == 3 {
            self.records.fused += 1;
            for (at, is_negated) in [(0, name.starts_with("FN")), (2, name.ends_with('S'))] {
                if is_negated {
                    operands[at] = self.unary("NEGATE_EXPR", operands[at].clone())?;
                }
            }
        }
        let operands: Vec<_> = operands.iter().collect();
        Ok(Some(match (computation, &operands[..]) {
            (Some(computation), _) => self.compute(computation, &operands, ty)?,
            (None, [_]) => self.change_sign(&["float.unary", "abs"], &operands, ty)?,
            (None, _) => self.change_sign(&["float.copysign"], &operands, ty)?,
        }))
    }
}
