//! Size variables: the values that they take, and exact arithmetic on them.

use super::fail;
use super::syntax::{Expr, ExprKind, InputKind, Rule, Shape, Ty};
use crate::graph::pair::Sizes;
use crate::graph::{MAX_LANES, MAX_WIDTH, Type};
use crate::read::tokens::Parsed;
use indexmap::IndexMap;
use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};
use std::collections::BTreeSet;

const USUAL_WIDTHS: [u32; 2] = [1, 64];
const USUAL_LANE_COUNTS: [u32; 2] = [1, 4];
const MAX_INSTANCES: usize = 1 << 14;
const MAX_NUMBER_BITS: u64 = 4 * MAX_WIDTH as u64;

type Variables<'a> = IndexMap<&'a str, BTreeSet<u32>>;

fn note<'a>(size: &'a Expr, [first, last]: [u32; 2], variables: &mut Variables<'a>) {
    if let Some(name) = size.name() {
        variables.entry(name).or_insert_with(|| (first..=last).collect());
    }
    size.parts().iter().for_each(|part| note(part, [first, last], variables));
}

fn note_type<'a>(ty: &'a Ty, variables: &mut Variables<'a>) {
    match &ty.shape {
        Shape::Int(width) => note(width, USUAL_WIDTHS, variables),
        Shape::Vector(count, element) => {
            note_type(element, variables);
            note(count, USUAL_LANE_COUNTS, variables);
        }
        Shape::Aggregate(fields) => fields.iter().for_each(|field| note_type(field, variables)),
        Shape::Other(_) => {}
    }
}

/// All that the rule's ranges and the types of its inputs give, the smallest first.
pub fn all(rule: &Rule) -> Parsed<Vec<Sizes>> {
    let mut variables = Variables::new();
    for range in &rule.ranges {
        let is_sound = |&[first, last]: &[u32; 2]| 1 <= first && first <= last && last <= MAX_WIDTH;
        if range.stretches.is_empty() || !range.stretches.iter().all(is_sound) {
            return fail(range.name.span, format!("a range must rise, and lie within 1 to {MAX_WIDTH}"));
        }
        let values = range.stretches.iter().flat_map(|&[first, last]| first..=last).collect();
        if variables.insert(&range.name.text, values).is_some() {
            return fail(range.name.span, format!("`{}` already has a range", range.name.text));
        }
    }
    for input in &rule.inputs {
        match &input.kind {
            InputKind::Value { ty, .. } | InputKind::Constant(ty) => note_type(ty, &mut variables),
            InputKind::Mask { entries, lanes } => {
                [entries, lanes].into_iter().for_each(|count| note(count, USUAL_LANE_COUNTS, &mut variables))
            }
        }
    }
    let mut all = vec![Sizes::default()];
    for (name, values) in variables {
        if all.len() * values.len() > MAX_INSTANCES {
            let message = format!("this rule has over {MAX_INSTANCES} combinations of sizes: give fewer with `for`");
            return fail(rule.name.span, message);
        }
        all = all.iter().flat_map(|sizes| values.iter().map(move |&value| sizes.with(name, value))).collect();
    }
    all.sort_by_key(|sizes| sizes.0.values().map(|&value| u64::from(value)).sum::<u64>());
    Ok(all)
}

fn number(text: &str) -> Option<BigInt> {
    let digits = text.trim_start_matches('-');
    let (digits, radix) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (rest, 16),
        Some(("0b", rest)) => (rest, 2),
        _ => (digits, 10),
    };
    let magnitude = (digits.len() <= MAX_WIDTH as usize).then(|| BigInt::parse_bytes(digits.as_bytes(), radix))??;
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

fn apply(symbol: &str, operands: &[BigInt]) -> Option<BigInt> {
    let truth = |holds: bool| BigInt::from(u8::from(holds));
    let amount = |amount: &BigInt| amount.to_u64().filter(|&amount| amount <= MAX_NUMBER_BITS);
    let result = match (symbol, operands) {
        ("-", [a]) => -a,
        ("~", [a]) => !a,
        ("!", [a]) => truth(a.is_zero()),
        ("log2", [a]) if a.is_positive() => (a.bits() - 1).into(),
        ("is_power_of_two", [a]) => truth(a.is_positive() && a.magnitude().count_ones() == 1),
        ("+", [a, b]) => a + b,
        ("-", [a, b]) => a - b,
        ("*", [a, b]) => a * b,
        ("/", [a, b]) if !b.is_zero() => a / b,
        ("%", [a, b]) if !b.is_zero() => a % b,
        ("&", [a, b]) => a & b,
        ("|", [a, b]) => a | b,
        ("^", [a, b]) => a ^ b,
        ("<<", [a, b]) => a << amount(b)?,
        (">>", [a, b]) => a >> amount(b)?,
        ("==", [a, b]) => truth(a == b),
        ("!=", [a, b]) => truth(a != b),
        ("<", [a, b]) => truth(a < b),
        ("<=", [a, b]) => truth(a <= b),
        (">", [a, b]) => truth(a > b),
        (">=", [a, b]) => truth(a >= b),
        ("&&", [a, b]) => truth(!a.is_zero() && !b.is_zero()),
        ("||", [a, b]) => truth(!a.is_zero() || !b.is_zero()),
        _ => return None,
    };
    (result.bits() <= MAX_NUMBER_BITS).then_some(result)
}

impl Sizes {
    fn with(&self, name: &str, value: u32) -> Self {
        let mut more = self.clone();
        more.0.insert(name.into(), value);
        more
    }

    /// Whether `expr` is made of numbers and size variables alone, whatever type is written before it.
    pub fn decide(&self, expr: &Expr) -> bool {
        let are_parts_known = || expr.parts().iter().all(|part| part.ty.is_none() && self.decide(part));
        match &expr.kind {
            ExprKind::Number(_) => true,
            ExprKind::Name(name) => self.0.contains_key(name),
            ExprKind::Operator(..) => are_parts_known(),
            ExprKind::Function(name, _) => matches!(&name[..], "log2" | "is_power_of_two") && are_parts_known(),
            _ => false,
        }
    }

    pub fn value(&self, expr: &Expr) -> Parsed<BigInt> {
        let of_parts =
            |symbol| Ok(apply(symbol, &expr.parts().iter().map(|part| self.value(part)).collect::<Parsed<Vec<_>>>()?));
        let value = match &expr.kind {
            ExprKind::Number(text) => number(text),
            ExprKind::Name(name) if let Some(&value) = self.0.get(name) => Some(value.into()),
            ExprKind::Name(name) => {
                return fail(expr.span, format!("there is no size `{name}`: an input's type or a `for` must give it"));
            }
            ExprKind::Operator(symbol, _) => of_parts(symbol)?,
            ExprKind::Function(name, _) => of_parts(name)?,
            _ => None,
        };
        value.map_or_else(|| fail(expr.span, "this has no value as a number"), Ok)
    }

    pub fn lane_count(&self, count: &Expr) -> Parsed<u32> {
        match self.value(count)?.to_u32() {
            Some(count) if (1..=MAX_LANES as u32).contains(&count) => Ok(count),
            _ => fail(count.span, format!("a vector has 1 to {MAX_LANES} lanes")),
        }
    }

    pub fn resolve(&self, ty: &Ty) -> Parsed<Type> {
        let resolved = match &ty.shape {
            Shape::Int(width) => match self.value(width)?.to_u32() {
                Some(width @ 1..=MAX_WIDTH) => Type::int(width),
                _ => return fail(ty.span, format!("an integer has 1 to {MAX_WIDTH} bits")),
            },
            Shape::Other(scalar) => Type::Scalar(*scalar),
            Shape::Vector(count, element) => match self.resolve(element)? {
                Type::Scalar(element) => Type::Vector(self.lane_count(count)?, element),
                _ => return fail(ty.span, "the lanes of a vector must be scalars"),
            },
            Shape::Aggregate(fields) => {
                Type::Aggregate(fields.iter().map(|field| self.resolve(field)).collect::<Parsed<_>>()?)
            }
        };
        if resolved.lane_count() > MAX_LANES {
            return fail(ty.span, format!("a value has at most {MAX_LANES} lanes"));
        }
        Ok(resolved)
    }

    /// Gives the variables that stand alone in `pattern`, and have no value yet, those that `ty` has there.
    pub fn learn(&mut self, pattern: &Ty, ty: &Type) {
        let mut learn = |size: &Expr, value| {
            if let Some(name) = size.name() {
                self.0.entry(name.into()).or_insert(value);
            }
        };
        match (&pattern.shape, ty) {
            (Shape::Int(width), Type::Scalar(scalar)) => learn(width, scalar.width()),
            (Shape::Vector(count, element), &Type::Vector(lanes, scalar)) => {
                learn(count, lanes);
                self.learn(element, &Type::Scalar(scalar));
            }
            (Shape::Aggregate(patterns), Type::Aggregate(fields)) => {
                patterns.iter().zip(fields.iter()).for_each(|(pattern, field)| self.learn(pattern, field))
            }
            _ => {}
        }
    }
}
