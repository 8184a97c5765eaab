//! Types, the contents of constant pools, and float constants, which a dump rounds to seven digits.

use super::parse::{split_list, take_group};
use super::syntax::{Dag, Node};
use crate::bits::Bits;
use crate::float_format::FloatFormat;
use crate::graph::{MAX_LANES, MAX_WIDTH, Scalar, Type};
use crate::read::floats::literal as float_literal;

/// A type as a DAG spells it, such as `v4f32`.
pub fn value_type(name: &str, vscale: u32) -> Option<Type> {
    let (scale, name) = name.strip_prefix("nx").map_or((1, name), |rest| (vscale, rest));
    let Some(rest) = name.strip_prefix('v') else { return scalar(name).map(Type::Scalar) };
    let (count, lane) = rest.split_at(rest.find(|digit: char| !digit.is_ascii_digit())?);
    let count =
        count.parse::<u32>().ok()?.checked_mul(scale).filter(|&count| (1..=MAX_LANES).contains(&(count as usize)))?;
    Some(Type::Vector(count, scalar(lane)?)).filter(|ty| width(ty) <= MAX_WIDTH)
}

/// Formats that are not encoded are plain bits, so operations on them are uninterpreted.
fn scalar(name: &str) -> Option<Scalar> {
    let float = |name| FloatFormat::named(name).map(Scalar::Float);
    match name {
        "f16" => float("half"),
        "bf16" => float("bfloat"),
        "f32" => float("float"),
        "f64" => float("double"),
        "f128" => float("fp128"),
        "f80" | "x86_fp80" => Some(Scalar::Int(80)),
        "x86mmx" => Some(Scalar::Int(64)),
        _ => float(name).or_else(|| {
            name.strip_prefix('i')?.parse().ok().filter(|width| (1..=MAX_WIDTH).contains(width)).map(Scalar::Int)
        }),
    }
}

pub fn width(ty: &Type) -> u32 {
    ty.element().map_or(0, Scalar::width) * ty.lane_count() as u32
}

#[derive(Clone)]
pub enum Element {
    Bits(Bits),
    Undef,
}

/// The elements of a pool entry such as `<2 x i8> <i8 1, i8 undef>`, which all have one type.
pub fn pool_entry(text: &str) -> Option<(Scalar, Vec<Element>)> {
    let (group, value) = take_group(text);
    if group.is_empty() {
        let (ty, value) = text.split_once(' ')?;
        return Some((scalar(ty)?, vec![element(scalar(ty)?, value)?]));
    }
    let (count, lane) = group.get(1..group.len() - 1)?.split_once(" x ")?;
    let (count, lane) = (count.parse().ok().filter(|count| (1..=MAX_LANES).contains(count))?, scalar(lane)?);
    let typed = |text: &str| element(lane, text.split_once(' ')?.1);
    let elements = match value.trim() {
        "zeroinitializer" => vec![Element::Bits(Bits::zero(lane.width())); count],
        value if let Some(splat) = value.strip_prefix("splat (") => vec![typed(splat.strip_suffix(')')?)?; count],
        value if let Some(text) = value.strip_prefix("c\"") => string_bytes(text.strip_suffix('"')?)?,
        list if list.starts_with(['<', '[']) => {
            split_list(list.get(1..list.len() - 1)?).into_iter().map(typed).collect::<Option<_>>()?
        }
        value => vec![element(lane, value)?; count],
    };
    Some((lane, elements)).filter(|(_, elements)| elements.len() == count)
}

/// Each byte is a character, a doubled backslash, or a backslash and two hexadecimal digits.
fn string_bytes(mut text: &str) -> Option<Vec<Element>> {
    let mut bytes = Vec::new();
    while let Some(&first) = text.as_bytes().first() {
        let (byte, length) = match first {
            b'\\' if text.starts_with("\\\\") => (first, 2),
            b'\\' => (u8::from_str_radix(text.get(1..3)?, 16).ok()?, 3),
            _ => (first, 1),
        };
        bytes.push(Element::Bits(Bits::new(8, byte.into())));
        text = text.get(length..)?;
    }
    Some(bytes)
}

fn element(ty: Scalar, text: &str) -> Option<Element> {
    Some(Element::Bits(match (ty, text) {
        // The bytes that get emitted are not poison.
        (_, "undef" | "poison") => return Some(Element::Undef),
        (Scalar::Int(1), "true" | "false") => (text == "true").into(),
        (Scalar::Float(format), _) => float_literal(text, Some(format), format.width())?,
        _ if text.starts_with("0x") => float_literal(text, None, ty.width())?,
        _ => Bits::parse(ty.width(), text, 10)?,
    }))
}

pub struct FloatConstant {
    pub bits: Bits,
    pub certainty: Certainty,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Certainty {
    Exact,
    /// The printed digits are a value of the format, and no stage shows another that prints so.
    Likely,
    Rounded,
}

fn as_double(bits: &Bits) -> Option<f64> {
    match bits.width() {
        32 => Some(f32::from_bits(bits.to_u64()? as u32).into()),
        64 => Some(f64::from_bits(bits.to_u64()?)),
        _ => None,
    }
}

/// The values of this width that `dags` show exactly.
fn exact_values(dags: &[&Dag], width: u32) -> Vec<Bits> {
    let values = |node: &Node| match node.plain_opcode() {
        "ConstantPool" => pool_entry(node.bracketed()).map_or_else(Vec::new, |(_, elements)| elements),
        "Constant" if node.types[0] == format!("i{width}") => {
            element(Scalar::Int(width), node.bracketed()).into_iter().collect()
        }
        _ => Vec::new(),
    };
    let elements = dags.iter().flat_map(|dag| &dag.nodes).flat_map(values);
    elements
        .filter_map(|element| if let Element::Bits(bits) = element { Some(bits) } else { None })
        .filter(|bits| bits.width() == width)
        .collect()
}

/// What a `ConstantFP` that prints as `text` is taken to be. The other stages of its block may show it exactly.
pub fn float_constant(text: &str, width: u32, relatives: &[&Dag]) -> Option<FloatConstant> {
    if let Some(bits) = text.strip_prefix("APFloat(") {
        return Some(FloatConstant {
            bits: Bits::parse(width, bits.strip_suffix(')')?, 10)?,
            certainty: Certainty::Exact,
        });
    }
    // The sign of a NaN is not printed.
    let value: f64 = text.parse().ok().filter(|_| matches!(width, 32 | 64))?;
    let nearest = if width == 32 {
        Bits::new(32, (value as f32).to_bits().into())
    } else {
        Bits::new(64, value.to_bits().into())
    };
    if value == 0.0 || value.is_infinite() {
        return Some(FloatConstant { bits: nearest, certainty: Certainty::Exact });
    }
    let prints_alike = |bits: &Bits| as_double(bits).is_some_and(|own| format!("{own:.6e}") == format!("{value:.6e}"));
    let mut shown: Vec<_> = exact_values(relatives, width).into_iter().filter(prints_alike).collect();
    let is_unanimous = shown.iter().all(|bits| *bits == shown[0]);
    let is_representable =
        as_double(&nearest).is_some_and(|own| format!("{own:.40e}").contains(&"0".repeat(34)) && own.is_finite());
    let is_likely = is_unanimous && !value.is_nan() && is_representable && shown.iter().all(|bits| *bits == nearest);
    let bits = shown.pop().unwrap_or(nearest);
    Some(FloatConstant { bits, certainty: if is_likely { Certainty::Likely } else { Certainty::Rounded } })
}
