//! Operands: names, literals, and expressions over constants.

use super::Lowering;
use crate::bits::Bits;
use crate::graph::{Input, NodeId, Op, Operation, Scalar, Type};
use crate::ops::{Definition, Library, Parameter};
use crate::read::graph::fail;
use crate::read::graph::syntax::{Expr, ExprKind};
use crate::read::tokens::Parsed;
use crate::source::Span;
use num_bigint::BigInt;
use num_traits::{Signed, Zero};

/// The values that may be named at some place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Allowed {
    All,
    /// In a precondition.
    Inputs,
    Constants,
}

/// What an operator or a function does to values. Functions are the operations whose names start with `rule.`.
fn meaning(expr: &Expr) -> Parsed<&'static Definition> {
    let name = match (&expr.kind, expr.parts().len()) {
        (ExprKind::Function(name, _), _) => &format!("rule.{name}"),
        (ExprKind::Operator("-", _), 1) => "rule.neg",
        (ExprKind::Operator(symbol, _), _) => match *symbol {
            "~" => "rule.not",
            "!" => "rule.is_false",
            "&&" => "rule.both",
            "||" => "rule.either",
            "+" => "add",
            "-" => "sub",
            "*" => "mul",
            "&" => "and",
            "|" => "or",
            "^" => "xor",
            "<<" => "shl",
            "==" => "eq",
            "!=" => "ne",
            _ => return fail(expr.span, needs_a_sign(symbol)),
        },
        _ => return fail(expr.span, "expected an operator or a function"),
    };
    let unknown = || fail(expr.span, format!("there is no function `{}`", name.trim_start_matches("rule.")));
    Library::get().operation(name).filter(|definition| definition.is_pure()).map_or_else(unknown, Ok)
}

fn needs_a_sign(symbol: &str) -> String {
    let stems = [("/", "div"), ("%", "rem"), (">>", "shr"), ("<", "lt"), ("<=", "le"), (">", "gt"), (">=", "ge")];
    let stem = stems.iter().find(|(own, _)| *own == symbol).map_or("", |(_, stem)| stem);
    format!("`{symbol}` is for sizes; a value has no sign of its own, so write `{stem}u(a, b)` or `{stem}s(a, b)`")
}

impl Lowering<'_> {
    /// The type that an operand has wherever it stands, if it has one.
    pub(super) fn type_of(&self, operand: &Expr) -> Option<Type> {
        match (&operand.ty, &operand.kind) {
            (Some(ty), _) => self.scope.sizes.resolve(ty).ok(),
            (_, ExprKind::Name(name)) => self.scope.values.get(&name[..]).map(|&node| self.type_at(node)),
            (_, ExprKind::Operator(..) | ExprKind::Function(..)) if !self.scope.sizes.decide(operand) => {
                let (definition, types) = (meaning(operand).ok()?, self.types_of_parts(operand));
                definition.infer(&types, None).type_of(definition.results.first()?)
            }
            _ => None,
        }
    }

    fn types_of_parts(&self, expr: &Expr) -> Vec<Option<Type>> {
        expr.parts().iter().map(|part| self.type_of(part)).collect()
    }

    pub(super) fn operand(&mut self, operand: &Expr, wanted: Option<&Type>) -> Parsed<NodeId> {
        self.value(operand, wanted, Allowed::All)
    }

    pub(super) fn operand_of_type(&mut self, operand: &Expr, ty: &Type) -> Parsed<NodeId> {
        let node = self.operand(operand, Some(ty))?;
        let actual = &self.graph.nodes[node].ty;
        if actual == ty { Ok(node) } else { fail(operand.span, format!("expected {ty}, but this is {actual}")) }
    }

    pub(super) fn value(&mut self, expr: &Expr, wanted: Option<&Type>, allowed: Allowed) -> Parsed<NodeId> {
        let written = expr.ty.as_ref().map(|ty| self.scope.sizes.resolve(ty)).transpose()?;
        let (span, is_number) = (expr.span, self.scope.sizes.decide(expr));
        let (ty, op, lanes) = match (&expr.kind, written.as_ref().or(wanted)) {
            (ExprKind::Name(name), _) if !is_number && written.is_some() => {
                return fail(span, format!("`{name}` is a name, so it takes no type"));
            }
            (ExprKind::Name(name), _) if !is_number => return self.named(name, allowed, span),
            (ExprKind::Operator(..) | ExprKind::Function(..), ty) if !is_number => {
                let node =
                    self.application(expr, ty, if allowed == Allowed::All { Allowed::Constants } else { allowed })?;
                return match written.filter(|ty| *ty != self.type_at(node)) {
                    Some(ty) => fail(span, format!("expected {ty}, but this is {}", self.type_at(node))),
                    None => Ok(node),
                };
            }
            (_, None) => return fail(span, "nothing says what type this has: write one before it, as in `i8 0`"),
            (ExprKind::Poison | ExprKind::Undef | ExprKind::LooseUndef, _) if allowed != Allowed::All => {
                return fail(span, "an expression cannot hold `poison` or `undef`");
            }
            (ExprKind::Poison, Some(ty)) => (ty, Op::Poison, Vec::new()),
            (ExprKind::LooseUndef, Some(ty)) => (ty, Op::Undef, Vec::new()),
            (ExprKind::Undef, Some(ty)) if matches!(ty.element(), Some(Scalar::Int(_) | Scalar::Float(_))) => {
                (ty, Op::Encoded(Operation::named("undef")), Vec::new())
            }
            (_, Some(ty)) if is_number && let Some(scalar) = ty.element() => {
                (ty, Op::Constant(self.bits(expr, scalar)?), Vec::new())
            }
            (ExprKind::Lanes(lanes), Some(ty @ &Type::Vector(count, scalar))) if lanes.len() == count as usize => {
                (ty, Op::Join, lanes.iter().map(|lane| self.lane(lane, scalar, allowed)).collect::<Parsed<_>>()?)
            }
            (_, Some(ty)) => return fail(span, format!("this is not a literal of type {ty}")),
        };
        let is_constant = is_number || op == Op::Join && lanes.iter().all(|lane| self.constants.contains(lane));
        let node = self.graph.add(op, lanes, ty.clone(), span);
        self.floating.insert(node);
        self.constants.extend(is_constant.then_some(node));
        Ok(node)
    }

    fn lane(&mut self, lane: &Expr, scalar: Scalar, allowed: Allowed) -> Parsed<NodeId> {
        let is_word = matches!(lane.kind, ExprKind::Poison | ExprKind::Undef | ExprKind::LooseUndef);
        let ty = Type::Scalar(scalar);
        if !is_word && !self.scope.sizes.decide(lane) || self.type_of(lane).is_some_and(|own| own != ty) {
            return fail(lane.span, format!("the lanes of this literal must be numbers of {ty}, `poison` or `undef`"));
        }
        self.value(lane, Some(&ty), allowed)
    }

    fn named(&self, name: &str, allowed: Allowed, span: Span) -> Parsed<NodeId> {
        let Some(&node) = self.scope.values.get(name) else { return fail(span, format!("there is no value `{name}`")) };
        match (allowed, &self.graph.nodes[node].op) {
            (Allowed::Constants, _) if !self.constants.contains(&node) => {
                fail(span, format!("`{name}` is not a `const` input, so it cannot be in an expression"))
            }
            (Allowed::Inputs, Op::Input(Input { may_be_undef: true, .. })) => {
                fail(span, format!("`{name}` is `loose`, so it has no one value for a precondition to test"))
            }
            _ => Ok(node),
        }
    }

    /// A number must fit its width as a signed or as an unsigned one.
    pub(super) fn bits(&self, number: &Expr, scalar: Scalar) -> Parsed<Bits> {
        let (value, width) = (self.scope.sizes.value(number)?, scalar.width());
        let is_hex = matches!(&number.kind, ExprKind::Number(text) if text.starts_with("0x"));
        match scalar {
            Scalar::Float(_) if !is_hex && !value.is_zero() => {
                return fail(number.span, "a float is written as its bits, starting with `0x`");
            }
            Scalar::Pointer(_) if !value.is_zero() && !self.context.may_use_internals => {
                return fail(number.span, "the only number that is a pointer is 0");
            }
            _ => {}
        }
        let modulus = BigInt::from(1) << width;
        if value >= modulus || -&value > &modulus >> 1 {
            let shown = if number.parts().is_empty() { number.to_string() } else { value.to_string() };
            return fail(number.span, format!("{shown} does not fit in {scalar}"));
        }
        Ok(Bits::from_big(width, if value.is_negative() { value + modulus } else { value }.into_parts().1))
    }

    fn application(&mut self, expr: &Expr, wanted: Option<&Type>, allowed: Allowed) -> Parsed<NodeId> {
        let (definition, parts) = (meaning(expr)?, expr.parts());
        let (Some(patterns), [result]) = (definition.patterns(parts.len()), &definition.results[..]) else {
            return fail(expr.span, format!("this function cannot take {} operands", parts.len()));
        };
        let binding = definition.infer(&self.types_of_parts(expr), wanted);
        let operands =
            parts.iter().zip(patterns).map(|(it, pattern)| self.value(it, binding.type_of(pattern).as_ref(), allowed));
        let operands = operands.collect::<Parsed<Vec<_>>>()?;
        let Some(ty) = binding.type_of(result) else {
            return fail(expr.span, "nothing says what type this has: write one before it, as in `i8 extu(C)`");
        };
        let mut operation = Operation::named(definition.name);
        // A function of masks is told the lanes that each picks from.
        if definition.parameters.iter().any(|(_, parameter)| matches!(parameter, Parameter::Numbers)) {
            for (operand, part) in operands.iter().zip(parts) {
                let Some(&lanes) = self.masks.get(operand) else { return fail(part.span, "this is not a `mask`") };
                operation.numbers.push(lanes.into());
            }
        }
        if definition.name == "rule.compose" && operation.numbers[1] != self.type_at(operands[0]).lane_count() as i128 {
            return fail(parts[1].span, "this mask is not for the vectors that the first one makes");
        }
        let mask = operation.numbers.first().filter(|_| matches!(ty, Type::Vector(..))).map(|&lanes| lanes as u32);
        let node = self.compute(operation, operands, ty, expr.span)?;
        self.masks.extend(mask.map(|lanes| (node, lanes)));
        Ok(node)
    }

    /// Adds a node that depends on inputs alone.
    pub(super) fn compute(
        &mut self,
        operation: Operation,
        operands: Vec<NodeId>,
        ty: Type,
        span: Span,
    ) -> Parsed<NodeId> {
        self.check_use(&operation, &operands, &ty, span)?;
        let node = self.graph.add(Op::Encoded(operation), operands, ty, span);
        self.prelude.push(node);
        self.constants.insert(node);
        Ok(node)
    }
}
