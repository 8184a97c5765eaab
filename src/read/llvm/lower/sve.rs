//! AArch64's SVE intrinsics. A predicated one is a plain operation on all lanes, and then a choice for each lane.

use super::calls::Site;
use super::{Lowering, Outcome};
use crate::bits::Bits;
use crate::float_format::FloatFormat;
use crate::graph::{NodeId, Op, Operation, Scalar, Type};
use crate::read::llvm::syntax::{Value, ValueKind};

/// What an active lane holds, in terms of the operands after the predicate.
enum Formula {
    Operand(usize),
    Apply(&'static str, Vec<Formula>),
}

use Formula::{Apply, Operand};

const A: Formula = Operand(0);
const B: Formula = Operand(1);
const C: Formula = Operand(2);

impl Formula {
    fn arity(&self) -> usize {
        match self {
            Operand(index) => index + 1,
            Apply(_, operands) => operands.iter().map(Self::arity).max().unwrap_or(0),
        }
    }
}

fn integer_formula(name: &str) -> Option<Formula> {
    let of = |name, x, y| Apply(name, vec![x, y]);
    let plain = match name {
        "subr" => return Some(of("llvm.sub", B, A)),
        "udivr" => return Some(of("aarch64.sve.udiv", B, A)),
        "sdivr" => return Some(of("aarch64.sve.sdiv", B, A)),
        "mla" => return Some(of("llvm.add", A, of("llvm.mul", B, C))),
        "mls" => return Some(of("llvm.sub", A, of("llvm.mul", B, C))),
        "mad" => return Some(of("llvm.add", of("llvm.mul", A, B), C)),
        "msb" => return Some(of("llvm.sub", C, of("llvm.mul", A, B))),
        "add" => "llvm.add",
        "sub" => "llvm.sub",
        "mul" => "llvm.mul",
        "and" => "llvm.and",
        "orr" => "llvm.or",
        "eor" => "llvm.xor",
        "umin" => "llvm.umin",
        "umax" => "llvm.umax",
        "smin" => "llvm.smin",
        "smax" => "llvm.smax",
        "uqadd" => "llvm.uadd.sat",
        "sqadd" => "llvm.sadd.sat",
        "uqsub" => "llvm.usub.sat",
        "sqsub" => "llvm.ssub.sat",
        "lsl" => "aarch64.sve.lsl",
        "lsr" => "aarch64.sve.lsr",
        "asr" => "aarch64.sve.asr",
        "udiv" => "aarch64.sve.udiv",
        "sdiv" => "aarch64.sve.sdiv",
        "bic" => "aarch64.sve.bic",
        "umulh" => "aarch64.sve.umulh",
        "smulh" => "aarch64.sve.smulh",
        "uabd" => "aarch64.sve.uabd",
        "sabd" => "aarch64.sve.sabd",
        _ => return None,
    };
    Some(of(plain, A, B))
}

/// LLVM exchanges these with its own operations, so their NaNs are as loose as those.
fn float_formula(name: &str) -> Option<Formula> {
    let of = |name, x, y| Apply(name, vec![x, y]);
    let fma = |x, y, z| Apply("llvm.fma", vec![x, y, z]);
    let minus = |x| Apply("llvm.fneg", vec![x]);
    Some(match name {
        "fadd" => of("llvm.fadd", A, B),
        "fsub" => of("llvm.fsub", A, B),
        "fsubr" => of("llvm.fsub", B, A),
        "fmul" => of("llvm.fmul", A, B),
        "fdiv" => of("llvm.fdiv", A, B),
        "fdivr" => of("llvm.fdiv", B, A),
        "fmin" => of("llvm.minimum", A, B),
        "fmax" => of("llvm.maximum", A, B),
        "fminnm" => of("aarch64.sve.fminnm", A, B),
        "fmaxnm" => of("aarch64.sve.fmaxnm", A, B),
        "fabd" => Apply("llvm.fabs", vec![of("llvm.fsub", A, B)]),
        "fmla" => fma(B, C, A),
        "fmls" => fma(minus(B), C, A),
        "fnmla" => fma(minus(B), C, minus(A)),
        "fnmls" => fma(B, C, minus(A)),
        "fmad" => fma(A, B, C),
        "fmsb" => fma(minus(A), B, C),
        "fnmad" => fma(minus(A), B, minus(C)),
        "fnmsb" => fma(A, B, minus(C)),
        _ => return None,
    })
}

/// The mode of `icmp`, and how a `.wide` form extends its narrow operand.
fn comparison(name: &str) -> Option<(&'static str, &'static str)> {
    Some(match name.strip_prefix("cmp")? {
        "eq" => ("eq", "llvm.sext"),
        "ne" => ("ne", "llvm.sext"),
        "ge" => ("sge", "llvm.sext"),
        "gt" => ("sgt", "llvm.sext"),
        "le" => ("sle", "llvm.sext"),
        "lt" => ("slt", "llvm.sext"),
        "hs" => ("uge", "llvm.zext"),
        "hi" => ("ugt", "llvm.zext"),
        "ls" => ("ule", "llvm.zext"),
        "lo" => ("ult", "llvm.zext"),
        _ => return None,
    })
}

impl<'a> Lowering<'_, 'a> {
    /// None if the intrinsic is not known, or not at these types.
    pub(super) fn sve_intrinsic(&mut self, name: &str, site: &Site<'_, 'a>) -> Outcome<Option<NodeId>> {
        let (ty, arguments) = (site.result.clone(), site.arguments.clone());
        let types: Vec<_> = arguments.iter().map(|&argument| self.graph.type_of(argument)).collect();
        if let Some(nothing) = self.idle_access(name, site)? {
            return Ok(Some(nothing));
        }
        let Type::Vector(lanes, element) = ty else { return Ok(None) };
        let (predicate, register) = (Type::Vector(lanes, Scalar::Int(1)), 128 * self.vscale());
        let is_full = |ty: &Type| matches!(ty, Type::Vector(count, lane) if count * lane.width() == register);
        let is_governed = types.first() == Some(&predicate);
        let (stem, form) = name.split_once('.').unwrap_or((name, ""));

        let formula = match element {
            Scalar::Int(_) => integer_formula(stem),
            Scalar::Float(FloatFormat::Half | FloatFormat::Single | FloatFormat::Double) => float_formula(stem),
            _ => None,
        };
        if let Some(formula) = formula {
            let is_known = if ty == predicate { form == "z" } else { matches!(form, "" | "u") };
            let fits = is_governed && types[1..] == vec![ty; formula.arity()];
            return if is_known && fits { self.predicated(&formula, form, site) } else { Ok(None) };
        }
        if !site.flags.is_empty() {
            return Ok(None);
        }
        let splat = |this: &mut Self, x| this.graph.apply(Operation::named("aarch64.sve.dup.x"), vec![x], ty.clone());
        let named = Operation::named(&format!("aarch64.sve.{name}"));
        let result = match (name, &arguments[..]) {
            ("ptrue", &[pattern]) if ty == predicate => match self.uniform_constant(pattern) {
                // Spelled like `splat (i1 true)`, which is the same at every `vscale`.
                Some(31) => {
                    let one = self.graph.always();
                    self.graph.emit(Op::Join, vec![one; lanes as usize], ty)
                }
                Some(..31) => self.graph.apply(named, arguments, ty)?,
                _ => return Ok(None),
            },
            ("dup.x", &[x]) => splat(self, x)?,
            ("dup", &[inactive, active, x]) if types[..2] == [ty.clone(), predicate.clone()] => {
                let all = splat(self, x)?;
                self.choose_lanes(active, all, inactive)?
            }
            ("sel", &[active, x, y]) if is_governed => self.choose_lanes(active, x, y)?,
            ("convert.to.svbool" | "convert.from.svbool", [_]) => self.graph.apply(named, arguments, ty)?,
            ("tbl" | "dupq.lane", [_, _]) if is_full(&ty) && matches!(element.width(), 8 | 16 | 32 | 64) => {
                self.graph.apply(named, arguments, ty)?
            }
            (_, &[active, mut x, mut y])
                if let Some((mode, extend)) = comparison(stem)
                    && matches!(form, "" | "wide")
                    && is_governed
                    && types[1..].iter().all(is_full) =>
            {
                if form == "wide" {
                    let wide = Type::Vector(lanes, Scalar::Int(64));
                    x = self.graph.apply(Operation::named(extend), vec![x], wide.clone())?;
                    y = self.graph.apply(Operation::named("aarch64.sve.overlapping"), vec![y], wide)?;
                }
                let all = self.graph.apply(Operation::with_flags("llvm.icmp", &[mode]), vec![x, y], ty)?;
                self.or_false(active, all)?
            }
            _ => return Ok(None),
        };
        Ok(Some(result))
    }

    /// A load or a store with no active lane touches no memory, and a load gives zeros.
    fn idle_access(&mut self, name: &str, site: &Site<'_, 'a>) -> Outcome<Option<NodeId>> {
        let is_access = ["ld1", "ld2", "ld3", "ld4", "ldnt1", "st1", "st2", "st3", "st4", "stnt1", "prf"];
        let predicate =
            site.arguments.iter().find(|&&it| matches!(self.graph.type_of(it), Type::Vector(_, Scalar::Int(1))));
        let is_idle = predicate.is_some_and(|&it| self.uniform_constant(it) == Some(0));
        if !is_idle || !is_access.iter().any(|start| name.starts_with(start)) {
            return Ok(None);
        }
        let zero = Value { kind: ValueKind::Zero, ..site.call.callee.clone() };
        self.outside_blocks(|this| this.constant(&zero, site.result.clone())).map(Some)
    }

    fn predicated(&mut self, formula: &Formula, form: &str, site: &Site<'_, 'a>) -> Outcome<Option<NodeId>> {
        let emit = |this: &mut Self, arguments: Vec<NodeId>| {
            let (active, all) = (arguments[0], this.formula(formula, &arguments[1..])?);
            match form {
                "z" => this.or_false(active, all),
                _ if this.uniform_constant(active) == Some(1) => Ok(all),
                "u" => this.graph.apply(
                    Operation::named("aarch64.sve.or-undef"),
                    vec![active, all],
                    this.graph.type_of(all),
                ),
                _ => this.choose_lanes(active, all, arguments[1]),
            }
        };
        match site.result.element() {
            // Under `strictfp` the rounding mode is not known.
            Some(Scalar::Float(_)) if self.attributes.is_strict || site.attributes.is_strict => Ok(None),
            Some(Scalar::Float(_)) => {
                self.require_ieee_subnormals()?;
                self.with_fast_math(&site.flags, site.arguments.clone(), emit).map(Some)
            }
            _ if site.flags.is_empty() => emit(self, site.arguments.clone()).map(Some),
            _ => Ok(None),
        }
    }

    fn formula(&mut self, formula: &Formula, operands: &[NodeId]) -> Outcome<NodeId> {
        match formula {
            Operand(index) => Ok(operands[*index]),
            Apply(name, parts) => {
                let parts = parts.iter().map(|part| self.formula(part, operands)).collect::<Outcome<_>>()?;
                self.graph.apply_alike(name, parts)
            }
        }
    }

    fn choose_lanes(&mut self, active: NodeId, x: NodeId, inactive: NodeId) -> Outcome<NodeId> {
        self.graph.apply(Operation::named("llvm.select"), vec![active, x, inactive], self.graph.type_of(x))
    }

    fn or_false(&mut self, active: NodeId, x: NodeId) -> Outcome<NodeId> {
        let none = self.graph.leaf(Op::Constant(Bits::zero(1)), self.graph.type_of(x));
        self.choose_lanes(active, x, none)
    }
}
