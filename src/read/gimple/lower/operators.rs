//! The operators that work lane by lane, or on complex values.

use super::calls::Opaque;
use super::floats::Computation;
use super::{Lowering, Outcome, Value, flag, sign};
use crate::bits::Bits;
use crate::graph::Op;
use crate::read::gimple::flags::Switch;
use crate::read::gimple::syntax::{Expr, Rhs};
use crate::read::gimple::types::{IntegerKind, Ty};
use crate::verdict::GimpleAssumption;

/// Each comparison as it is printed, its name on integers, and the outcomes on floats for which it holds.
const RELATIONS: &[(&str, &str, &[&str])] = &[
    ("<", "lt", &["less"]),
    ("<=", "le", &["less", "equal"]),
    (">", "gt", &["greater"]),
    (">=", "ge", &["greater", "equal"]),
    ("<>", "", &["less", "greater"]),
    ("==", "eq", &["equal"]),
    ("!=", "ne", &["less", "greater", "unordered"]),
    ("unord", "", &["unordered"]),
    ("ord", "", &["less", "equal", "greater"]),
    ("u<", "", &["less", "unordered"]),
    ("u<=", "", &["less", "equal", "unordered"]),
    ("u>", "", &["greater", "unordered"]),
    ("u>=", "", &["greater", "equal", "unordered"]),
    ("u==", "", &["equal", "unordered"]),
];

const FLOAT_ARITHMETIC: &[(&str, &str)] = &[("+", "plus"), ("-", "minus"), ("*", "mult"), ("/", "rdiv")];

pub fn relation(printed: &str) -> Option<(&'static str, &'static [&'static str])> {
    RELATIONS.iter().find(|relation| relation.0 == printed).map(|&(_, name, outcomes)| (name, outcomes))
}

/// The comparisons in the order of GCC's tree codes.
pub fn relation_at(position: usize) -> Option<&'static str> {
    RELATIONS.get(position).map(|relation| relation.0)
}

impl Lowering<'_> {
    pub(super) fn rhs(&mut self, rhs: &Rhs, ty: &Ty, never_returns: bool) -> Outcome<Value> {
        match rhs {
            Rhs::Single(only) => self.operand_as(only, ty),
            Rhs::Convert(to, from) => {
                let from =
                    if let Expr::Integer(_) = from { self.operand(from, &Ty::EXACT) } else { self.typed_operand(from) };
                self.convert(from?, to)
            }
            Rhs::Operator(name, operands) => self.operator(name, operands, ty),
            Rhs::Select(condition, [a, b]) => {
                let condition = match &**condition {
                    Rhs::Single(value) => self.operand(value, &Ty::EXACT)?,
                    comparison => self.rhs(comparison, &Ty::BOOL, false)?,
                };
                self.select(&condition, [a, b], ty)
            }
            Rhs::Call(callee, arguments) => self.call(callee, arguments, ty, never_returns),
            Rhs::Internal(name, arguments) => self.internal(name, arguments, ty),
        }
    }

    pub(super) fn select(&mut self, condition: &Value, [a, b]: [&Expr; 2], ty: &Ty) -> Outcome<Value> {
        let (a, b) = (self.operand_as(a, ty)?, self.operand_as(b, ty)?);
        self.apply(&["cond"], &[condition, &a, &b], ty)
    }

    pub(super) fn operator(&mut self, name: &str, operands: &[Expr], ty: &Ty) -> Outcome<Value> {
        match (name, operands) {
            (_, [a, b]) if relation(name).is_some() => self.comparison(name, [a, b], ty),
            ("<<" | ">>" | "r<<" | "r>>", [x, places]) => {
                let x = self.operand_as(x, ty)?;
                let usual = if let Expr::Elements(_) = places { ty } else { &Ty::EXACT };
                let places = self.operand(places, usual)?;
                let way = match name {
                    "<<" => "left",
                    ">>" => "right",
                    "r<<" => "rotate-left",
                    _ => "rotate-right",
                };
                self.apply(&["shift", way, flag(sign(ty), name == ">>")], &[&x, &places], ty)
            }
            ("+", [pointer, distance]) if ty.is_pointer() => {
                let (pointer, distance) =
                    (self.operand_as(pointer, ty)?, self.operand_as(distance, &self.size_type())?);
                self.apply(&["pointer_plus"], &[&pointer, &distance], ty)
            }
            ("+" | "-" | "*" | "/" | "%" | "/[ex]" | "&" | "|" | "^" | "h*" | "MIN_EXPR" | "MAX_EXPR", [a, b]) => {
                let [a, b] = self.operands_alike([a, b], ty)?;
                self.binary(name, &a, &b, ty)
            }
            ("w*", [a, b]) => {
                let [a, b] = [a, b].map(|factor| self.operand(factor, ty).and_then(|factor| self.convert(factor, ty)));
                self.apply(&["mult"], &[&a?, &b?], ty)
            }
            ("COMPLEX_EXPR", [real, imaginary]) => {
                let (real, imaginary) =
                    (self.operand_as(real, ty.element())?, self.operand_as(imaginary, ty.element())?);
                self.joined(&[&real, &imaginary], ty)
            }
            ("NEGATE_EXPR" | "BIT_NOT_EXPR" | "ABS_EXPR" | "ABSU_EXPR" | "CONJ_EXPR" | "PAREN_EXPR", [x]) => {
                let x = self.operand_as(x, ty)?;
                self.unary(name, x)
            }
            _ => self.vector_operator(name, operands, ty),
        }
    }

    fn overflow_is_undefined(&self, ty: &Ty) -> bool {
        ty.as_integer().is_some_and(|integer| integer.is_signed && integer.kind != IntegerKind::Mask)
            && !self.flags.has(Switch::Wrapv)
    }

    pub(super) fn unary(&mut self, name: &str, x: Value) -> Outcome<Value> {
        let ty = &x.ty;
        match name {
            "NEGATE_EXPR" if ty.is_float() => self.change_sign(&["float.unary", "negate"], &[&x], ty),
            "ABS_EXPR" if ty.is_float() => self.change_sign(&["float.unary", "abs"], &[&x], ty),
            "NEGATE_EXPR" => self.number(ty, 0).and_then(|zero| self.binary("-", &zero, &x, ty)),
            "BIT_NOT_EXPR" => self.number(ty, -1).and_then(|ones| self.binary("^", &x, &ones, ty)),
            "ABS_EXPR" if !ty.is_signed() => Ok(x),
            "ABS_EXPR" if self.overflow_is_undefined(ty) => self.apply(&["abs.strict"], &[&x], ty),
            "ABS_EXPR" | "ABSU_EXPR" => self.apply(&["abs"], &[&x], ty),
            "CONJ_EXPR" => {
                let [real, imaginary] = self.parts(&x)?;
                let negated = self.unary("NEGATE_EXPR", imaginary)?;
                self.joined(&[&real, &negated], ty)
            }
            _ => {
                self.records.barriers += 1;
                Ok(x)
            }
        }
    }

    pub(super) fn binary(&mut self, name: &str, a: &Value, b: &Value, ty: &Ty) -> Outcome<Value> {
        let is_strict = self.overflow_is_undefined(ty);
        let words: &[&str] = match name {
            "*" | "/" if matches!(ty, Ty::Complex(_)) => return self.complex_product(name, a, b),
            "-" if a.ty.is_pointer() => {
                self.graph.assume(GimpleAssumption::PointerDifference);
                &["pointer_diff"]
            }
            _ if a.ty.is_pointer() => return self.on_pointers(name, a, b),
            _ if ty.is_float()
                && let Some(&(_, name)) = FLOAT_ARITHMETIC.iter().find(|it| it.0 == name) =>
            {
                self.records.products += usize::from(name == "mult");
                return self.compute(Computation::Arithmetic(name), &[a, b], ty);
            }
            "MIN_EXPR" if ty.is_float() => &["float.extreme", "min"],
            "MAX_EXPR" if ty.is_float() => &["float.extreme", "max"],
            "+" => &[if is_strict { "plus.strict" } else { "plus" }],
            "-" => &[if is_strict { "minus.strict" } else { "minus" }],
            "*" => &[if is_strict { "mult.strict" } else { "mult" }],
            "/" => &["div", sign(ty)],
            "/[ex]" => &["div", "exact", sign(ty)],
            "%" => &["mod", sign(ty)],
            "h*" => &["mult_highpart", sign(ty)],
            "&" => &["bitwise", "and"],
            "|" => &["bitwise", "ior"],
            "^" => &["bitwise", "xor"],
            "MIN_EXPR" => &["extreme", "min", sign(ty)],
            "MAX_EXPR" => &["extreme", "max", sign(ty)],
            _ => return Err(format!("the operator `{name}`")),
        };
        let is_harmless = |divisor: &Bits| !divisor.is_zero() && divisor.to_i128() != Some(-1);
        let may_fault = !matches!(&self.graph.nodes[b.node].op, Op::Constant(divisor) if is_harmless(divisor));
        if matches!(name, "/" | "/[ex]" | "%") && may_fault {
            self.may_throw("division", &[a, b])?;
        } else if ty.is_float() {
            self.may_raise_exception(words, &[a, b])?;
        }
        self.apply(words, &[a, b], ty)
    }

    fn on_pointers(&mut self, name: &str, a: &Value, b: &Value) -> Outcome<Value> {
        if let "MIN_EXPR" | "MAX_EXPR" = name {
            let takes_first = self.compare(if name == "MIN_EXPR" { "<" } else { ">" }, a, b)?;
            return self.apply(&["cond"], &[&takes_first, a, b], &a.ty);
        }
        let size_type = self.size_type();
        let (x, y) = (self.convert(a.clone(), &size_type)?, self.convert(b.clone(), &size_type)?);
        let address = self.binary(name, &x, &y, &size_type)?;
        self.apply(&["pointer_from"], &[&address, a], &a.ty)
    }

    fn parts(&mut self, complex: &Value) -> Outcome<[Value; 2]> {
        Ok([self.lanes(complex, 0, complex.ty.element())?, self.lanes(complex, 1, complex.ty.element())?])
    }

    /// C leaves the method of division open, and lets a product of floats recover from infinities.
    fn complex_product(&mut self, name: &str, x: &Value, y: &Value) -> Outcome<Value> {
        if name == "/" || x.ty.is_float() {
            let what = format!("{} complex `{name}`", sign(&x.ty));
            let mut operands = vec![x.node, y.node];
            if x.ty.is_float() {
                self.may_raise_exception(&[&what], &[x, y])?;
                operands.extend(self.rounding_mode()?.map(|mode| mode.node));
            } else {
                self.may_throw(&what, &[x, y])?;
            }
            return self.opaque(Opaque::inexact(&what), operands, &x.ty);
        }
        let ([a, b], [c, d], ty) = (self.parts(x)?, self.parts(y)?, x.ty.element());
        let mut sum = |name, products: [[&Value; 2]; 2]| {
            let [first, second] = products.map(|[p, q]| self.binary("*", p, q, ty));
            self.binary(name, &first?, &second?, ty)
        };
        let (real, imaginary) = (sum("-", [[&a, &c], [&b, &d]])?, sum("+", [[&a, &d], [&b, &c]])?);
        self.joined(&[&real, &imaginary], &x.ty)
    }

    /// One bit for each lane.
    pub(super) fn compare(&mut self, printed: &str, a: &Value, b: &Value) -> Outcome<Value> {
        let (name, outcomes) = relation(printed).ok_or_else(|| format!("the comparison `{printed}`"))?;
        let words = match a.ty.element() {
            Ty::Float(_) => [&["float.compare"], outcomes].concat(),
            Ty::Pointer { .. } => vec!["pointer_compare", name],
            _ => vec!["compare", name, flag(sign(&a.ty), !matches!(name, "eq" | "ne"))],
        };
        if a.ty.is_float() {
            self.may_raise_exception(&words, &[a, b])?;
        }
        self.apply(&words, &[a, b], &a.ty.with_element(Ty::BOOL))
    }

    fn comparison(&mut self, printed: &str, operands: [&Expr; 2], ty: &Ty) -> Outcome<Value> {
        let lane = match operands[0] {
            Expr::Real(_) => Ty::Float(crate::float_format::FloatFormat::Quad),
            _ => Ty::EXACT,
        };
        let [a, b] = self.operands_alike(operands, &ty.with_element(lane))?;
        let mut holds = self.compare(printed, &a, &b)?;
        if holds.ty.lane_count() != ty.lane_count() {
            // Whole vectors and complex values are equal if all their lanes are.
            let how = match printed {
                "==" => "and",
                "!=" => "ior",
                _ => return Err(format!("`{printed}` on whole vectors")),
            };
            holds = self.apply(&["reduce", how], &[&holds], &Ty::BOOL)?;
        }
        // True is -1 in a vector. A scalar comparison gives 1, even in the type of such a lane.
        holds.ty = holds.ty.with_element(Ty::integer(1, matches!(ty, Ty::Vector(..))));
        self.convert(holds, ty)
    }
}
