//! Makes use of what the whole modules on the two sides show of the internal variables that a step does away with, or
//! keeps in another form.

use super::super::attributes::has;
use super::super::constants::integer;
use super::initializers::Constants;
use super::uses;
use crate::graph::module::{Module, Usage};
use crate::graph::representation::{Cells, Field, Representation};
use crate::read::llvm::Unit;
use crate::read::llvm::layout::Shapes;
use crate::read::llvm::lexer::Name;
use crate::read::llvm::syntax::{Attribute, Instruction, Symbol, Type, Value, ValueKind, Variable};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// A plain load or store at a constant place in a symbol.
struct Access<'i, 'a> {
    symbol: String,
    offset: u64,
    ty: &'i Type<'a>,
    stored: Option<&'i Value<'a>>,
}

impl<'i, 'a> Access<'i, 'a> {
    fn of(it: &'i Instruction<'a>, constants: &Constants<'_, 'a>) -> Option<Self> {
        let (ty, stored, pointer) = match (it.opcode, &it.operands[..]) {
            _ if !it.flags.is_empty() => return None,
            ("load", [pointer]) => (it.ty.as_ref()?, None, pointer),
            ("store", [value, pointer]) => (&value.ty, Some(value), pointer),
            _ => return None,
        };
        let address = constants.address(pointer).filter(|it| it.limit.is_none())?;
        Some(Self { symbol: address.symbol, offset: address.offset, ty, stored })
    }

    fn stored_number(&self) -> Option<u64> {
        let (ValueKind::Integer(text), &Type::Int(width)) = (&self.stored?.kind, self.ty) else { return None };
        integer(text, width)?.to_u64()
    }
}

/// Whether [`Unit::simplify_variables`] could make use of `name`.
pub fn may_simplify(name: &str, [before, after]: [&Module; 2]) -> bool {
    let is_changed = |new: &std::sync::Arc<_>| before.symbols[name] != *new;
    before.confined_uses(name).is_some() && after.symbols.get(name).is_none_or(is_changed)
}

impl<'a> Unit<'a> {
    /// Those of the symbols that the functions use for nothing else.
    pub(super) fn cells(&self, constants: &Constants<'_, 'a>) -> BTreeMap<String, Cells> {
        let (mut found, mut others) = (BTreeMap::<_, Cells>::new(), BTreeSet::new());
        let functions = self.module.defined.iter().filter_map(|name| self.module.function(name));
        for it in functions.flat_map(|function| &function.blocks).flat_map(|block| &block.instructions) {
            let access = Access::of(it, constants).and_then(|it| Some((constants.shapes.of(it.ty).size?, it)));
            let rest = &it.operands[..it.operands.len() - usize::from(access.is_some())];
            others.extend(rest.iter().filter_map(uses::named));
            if let Some((size, access)) = access {
                let cell = found.entry(access.symbol.clone()).or_default().entry((access.offset, size)).or_default();
                let is_number = *access.ty == Type::Int(8 * size as u32) && size <= 8;
                cell.is_read |= access.stored.is_none();
                cell.stored.extend(access.stored.map(|_| access.stored_number()));
                cell.stored.extend((!is_number && access.stored.is_some()).then_some(None));
            }
        }
        found.retain(|name, _| !others.contains(&**name));
        found
    }

    /// One that is never written is a constant, and nobody sees the stores to one that is never read.
    pub(in crate::read::llvm) fn simplify_variables(&mut self, [before, after]: [&Module; 2], new: &Self) {
        let is_gone = |name: &str| !after.symbols.contains_key(name);
        for (name, symbol) in &mut self.module_mut().symbols {
            match symbol {
                Symbol::Variable(variable) => {
                    let is_settled = is_gone(name) || after.symbols[&**name].is_constant;
                    let is_never_written = before.confined_uses(name).is_some_and(|it| !it.contains(Usage::Written));
                    variable.constant |= is_settled && is_never_written;
                }
                Symbol::Function(function) => {
                    let is_dead =
                        |name: &str| is_gone(name) && before.confined_uses(name) == Some(Usage::Written.into());
                    let dead: Vec<_> = uses::stores(function).filter(|(_, to)| is_dead(to)).map(|(at, _)| at).collect();
                    function.blocks.iter_mut().for_each(|it| it.instructions.retain(|it| !dead.contains(&it.span)));
                }
                Symbol::Alias(_) => {}
            }
        }
        let forms =
            self.module.symbols.keys().filter_map(|it| Some((it.to_string(), before.representation(it, after)?)));
        let forms: FxHashMap<_, _> = forms.collect();
        if !forms.is_empty() {
            self.represent(&forms, new);
        }
    }

    fn represent(&mut self, forms: &FxHashMap<String, Representation>, after: &Self) {
        let shapes = Shapes::new(&self.layout, &self.module.types);
        let (constants, mut variables) = (Constants { text: self.source.text(), shapes: &shapes }, Vec::new());
        let mut rewritten = |it: &Instruction<'a>| {
            let access = Access::of(it, &constants)?;
            let (all, home) = rewrite(it, &access, forms.get(&access.symbol)?)?;
            let old = self.module.variable(&access.symbol)?;
            variables.extend(home.map(|(name, ty)| (zeroed(old, ty, after.module.variable(&name)), name)));
            Some(all)
        };
        let mut bodies = Vec::new();
        for (name, function) in self.module.defined.iter().filter_map(|it| Some((it, self.module.function(it)?))) {
            for (at, block) in function.blocks.iter().enumerate() {
                let all = block.instructions.iter().flat_map(|it| rewritten(it).unwrap_or_else(|| vec![it.clone()]));
                bodies.push((name.clone(), at, all.collect()));
            }
        }
        let symbols = &mut self.module_mut().symbols;
        for (name, at, instructions) in bodies {
            if let Some(Symbol::Function(function)) = symbols.get_mut(&name) {
                function.blocks[at].instructions = instructions;
            }
        }
        symbols.extend(variables.into_iter().map(|(variable, name)| (name, Symbol::Variable(variable.into()))));
    }
}

/// A variable that takes the place of `old` or of a part of it. It is declared as in `after`, if that shows it.
fn zeroed<'a>(old: &Variable<'a>, ty: Type<'a>, new: Option<&Variable<'a>>) -> Variable<'a> {
    let (span, declared) = (old.span, new.unwrap_or(old));
    let attributes = declared.attributes.iter().map(|it| Attribute { span, ..it.clone() }).collect();
    let ty = new.map_or(ty, |it| it.ty.clone());
    let initializer = Some(Value { ty: ty.clone(), kind: ValueKind::Zero, span });
    Variable { span, attributes, constant: false, ty, initializer, metadata: Vec::new() }
}

/// A variable, with its type.
type Target<'a> = (Name<'a>, Type<'a>);

/// What stands for an access, and the variable that it is to now.
fn rewrite<'a>(
    it: &Instruction<'a>,
    access: &Access<'_, 'a>,
    form: &Representation,
) -> Option<(Vec<Instruction<'a>>, Option<Target<'a>>)> {
    let value = |ty: &Type<'a>, kind| Value { ty: ty.clone(), kind, span: it.span };
    let computed = |opcode, operands| Instruction {
        span: it.span,
        name: it.name.clone(),
        opcode,
        operands,
        ..Instruction::default()
    };
    let moved = |home: &Name<'a>| {
        let mut moved = it.clone();
        moved.operands.last_mut()?.kind = ValueKind::Global(home.clone());
        let align = Attribute { name: "align", ty: None, args: vec!["1"], span: it.span };
        (it.attributes.len() <= usize::from(has(&it.attributes, "align")))
            .then(|| Instruction { attributes: vec![align], ..moved })
    };
    Some(match form {
        Representation::Fields(fields) => match (fields.get(&access.offset)?, access.stored) {
            (Field::Variable(name), _) => {
                let home = Name::from(name.clone());
                (vec![moved(&home)?], Some((home, access.ty.clone())))
            }
            (_, Some(_)) => (Vec::new(), None),
            (_, None) => (vec![computed("freeze", vec![value(access.ty, ValueKind::Zero)])], None),
        },
        &Representation::Flag([first, second]) => {
            let (home, bit) = (Name::from(access.symbol.clone()), Type::Int(1));
            let mut plain = Instruction { metadata: Vec::new(), ..moved(&home)? };
            let all = if access.stored.is_some() {
                let truth = if access.stored_number()? == first { "false" } else { "true" };
                plain.operands[0] = value(&bit, ValueKind::Integer(truth));
                vec![plain]
            } else {
                let name = Name::from(format!("{} as a bit", it.name.as_ref()?));
                let flag = value(&bit, ValueKind::Local(name.clone()));
                let [then, otherwise] = [second, first].map(|number| value(access.ty, ValueKind::Number(number)));
                vec![
                    Instruction { name: Some(name), ty: Some(bit.clone()), ..plain },
                    computed("select", vec![flag, then, otherwise]),
                ]
            };
            (all, Some((home, bit)))
        }
    })
}
