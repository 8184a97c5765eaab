//! Initialisers, in a form that does not depend on how they were written.

use super::super::{constants, floats};
use crate::float_format::FloatFormat;
use crate::graph::module::{Address, Constant, Significance, Symbols};
use crate::read::llvm::layout::Shapes;
use crate::read::llvm::syntax::{Instruction, Type, Value, ValueKind};
use crate::read::llvm::{lexer, mentions};
use rustc_hash::FxHashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

/// A `splat` with more lanes is compared as it is written.
const MAX_SPLAT: u32 = 1 << 12;

pub struct Constants<'u, 'a> {
    pub text: &'u str,
    pub shapes: &'u Shapes<'u, 'a>,
}

fn number(bits: u64) -> Constant {
    if bits == 0 { Constant::Zero } else { Constant::Number(bits) }
}

fn joined(parts: Vec<Constant>) -> Constant {
    let uniform = [Constant::Zero, Constant::Undef, Constant::Poison];
    uniform.into_iter().find(|all| parts.iter().all(|part| part == all)).unwrap_or(Constant::Parts(parts))
}

/// Symbols without names are numbered afresh when one goes. So that the tables that point to them do not seem to change,
/// each that any equal constant could stand for is referred to by its contents.
pub fn refer_by_contents(symbols: &mut Symbols) {
    let (mut all, mut digests) = (Vec::from_iter(symbols), FxHashMap::<String, String>::default());
    all.sort_by_key(|(_, symbol)| symbol.number.unwrap_or(u32::MAX));
    for (name, symbol) in all {
        let symbol = Arc::make_mut(symbol);
        symbol
            .value
            .iter_mut()
            .filter(|_| !digests.is_empty())
            .for_each(|value| value.rename(&|name| digests.get(name).cloned()));
        let is_plain = symbol.linkage.is_local() && symbol.section.is_none() && symbol.address == Significance::Nobody;
        if symbol.number.is_some()
            && symbol.is_constant
            && is_plain
            && !symbol.referents().into_iter().any(lexer::is_number)
        {
            let digest =
                BuildHasherDefault::<DefaultHasher>::default().hash_one((symbol.ty, symbol.alignment, &symbol.value));
            digests.insert(name.clone(), format!("#{digest:016x}"));
        }
    }
}

impl<'a> Constants<'_, 'a> {
    pub fn lower(&self, value: &Value<'a>) -> Constant {
        let written = || self.text[value.span.range()].split_whitespace().collect::<Vec<_>>().join(" ");
        self.known(value).unwrap_or_else(|| Constant::Opaque(written()))
    }

    fn known(&self, value: &Value<'a>) -> Option<Constant> {
        Some(match (&value.kind, &value.ty) {
            (ValueKind::Zero, _) => Constant::Zero,
            (ValueKind::Undef, _) => Constant::Undef,
            (ValueKind::Poison, _) => Constant::Poison,
            (ValueKind::Integer(text), &Type::Int(width @ ..=128)) => {
                number(constants::integer(text, width)?.to_u64()?)
            }
            (ValueKind::Float(text), Type::Float(name)) => {
                let format = FloatFormat::named(name)?;
                number(floats::literal(text, Some(format), format.width())?.to_u64()?)
            }
            (ValueKind::Bytes(text), _) => {
                joined(lexer::unescape(text).into_iter().map(|it| number(it.into())).collect())
            }
            (ValueKind::Elements(parts), _) => joined(parts.iter().map(|part| self.lower(part)).collect()),
            (ValueKind::Splat(lane), &Type::Vector { count: count @ ..=MAX_SPLAT, .. }) => {
                joined(vec![self.lower(lane); count as usize])
            }
            _ => Constant::Address(self.address(value)?.into()),
        })
    }

    pub fn address(&self, value: &Value<'a>) -> Option<Address> {
        match &value.kind {
            ValueKind::Global(name) => Some(Address { symbol: name.to_string(), ..Address::default() }),
            ValueKind::Expression(it) if it.opcode == "bitcast" => self.address(it.operands.first()?),
            ValueKind::Expression(it) if it.opcode == "getelementptr" => self.element(it),
            // It leads to the same function, though perhaps by way of a stub.
            ValueKind::Other(keyword @ ("dso_local_equivalent" | "no_cfi")) => {
                let (name, _) = mentions::symbols(&self.text[value.span.range()]).next()?;
                Some(Address {
                    symbol: lexer::name(&name[1..]).into(),
                    limit: Some(keyword.to_string()),
                    ..Address::default()
                })
            }
            _ => None,
        }
    }

    /// With no index negative, each flag holds if the result is in bounds.
    fn element(&self, it: &Instruction<'a>) -> Option<Address> {
        let (base, indices) = it.operands.split_first()?;
        let index = |value: &Value| match (&value.kind, &value.ty) {
            (ValueKind::Integer(text), &Type::Int(width @ ..=64)) => {
                constants::integer(text, width).filter(|bits| !bits.is_negative())?.to_u64()
            }
            _ => None,
        };
        let offset = self.shapes.offset(it.ty.as_ref()?, &indices.iter().map(index).collect::<Option<Vec<_>>>()?)?;
        let start = self.address(base).filter(|start| start.limit.is_none())?;
        let limit = self.text[it.span.range()].split_once("inrange").filter(|_| it.flags.contains(&"inrange"));
        let offset = start.offset.checked_add(offset).filter(|&offset| i32::try_from(offset).is_ok())?;
        Some(Address {
            offset,
            is_in_bounds: offset > 0 && (start.is_in_bounds || it.flags.iter().any(|&flag| flag != "inrange")),
            limit: limit.map(|(_, rest)| rest.split(')').next().unwrap_or(rest).into()),
            ..start
        })
    }
}
