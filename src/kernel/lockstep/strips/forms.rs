//! Integers and pointers in closed form.
//!
//! The *form* of a value is a sum that it equals unless it is poison. Only values that cannot be undef have one, since
//! a sum cancels and repeats its atoms.

use super::Strip;
use super::linear::Linear;
use crate::bits::Bits;
use crate::graph::{Op, Operation, Scalar, Type};
use crate::kernel::lockstep::operators::{Kind, OperatorId, pointer_bits};
use crate::kernel::lockstep::values::{Head, Operands, Value};
use crate::work::{self, Weight};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Two sums are multiplied out if that gives no more terms.
const MAX_PRODUCTS: usize = 8;

/// A pointer is this, or poison. The root may be anything.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub root: Value,
    pub offset: Linear,
}

/// Two values with one key are interchangeable unless one is poison.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Number(Linear),
    Pointer(Place),
    Other(Value),
}

#[derive(Default)]
pub struct Forms {
    numbers: IndexMap<Value, Option<Linear>, FxBuildHasher>,
    places: IndexMap<Value, Place, FxBuildHasher>,
    /// For a counter that is poison once it wraps: its extension to 64 bits, with or without its sign.
    extended: FxHashMap<(Value, bool), Linear>,
    /// The first of those that apply one operation to equal operands.
    atoms: FxHashMap<(OperatorId, Vec<Key>), Value>,
    spelt: FxHashMap<Linear, Value>,
    varying: FxHashMap<Value, bool>,
}

impl Forms {
    pub fn add_counter(&mut self, counter: Value, form: Linear, extended: impl IntoIterator<Item = (bool, Linear)>) {
        self.numbers.insert(counter, Some(form));
        self.extended.extend(extended.into_iter().map(|(is_signed, form)| ((counter, is_signed), form)));
    }

    /// The values that have been looked at.
    pub fn seen(&self) -> Vec<Value> {
        self.numbers.keys().chain(self.places.keys()).copied().collect()
    }
}

impl Place {
    pub fn plus(&self, bytes: i64) -> Self {
        Self { root: self.root, offset: self.offset.plus(bytes) }
    }

    pub fn distance(&self, to: &Self) -> Option<i64> {
        self.offset.distance(&to.offset).filter(|it| self.root == to.root && it.unsigned_abs() < 1 << 40)
    }
}

pub fn has_flag(operation: &Operation, flag: &str) -> bool {
    operation.flags.iter().any(|it| it == flag)
}

impl Strip<'_, '_, '_> {
    /// The operation that gives `value`, and its operands.
    pub(super) fn parts(&self, value: Value) -> Option<(Operation, Operands)> {
        let Op::Encoded(operation) = self.values().op(value)? else { return None };
        Some((operation.clone(), self.values().operands(value).clone()))
    }

    pub(super) fn width(&self, value: Value) -> Option<u32> {
        if let Type::Scalar(Scalar::Int(width @ ..=64)) = *self.values().ty(value) { Some(width) } else { None }
    }

    pub(super) fn number(&self, value: Value) -> Option<i64> {
        self.width(value).and(self.values().bits(value)?.to_i128()).map(|it| it as i64)
    }

    /// Whether it may differ from strip to strip. All symbols that are younger than the count of trips do.
    pub(super) fn varies(&mut self, value: Value) -> bool {
        if value <= self.trip || self.values().symbol(value).is_some() {
            return value >= self.trip;
        }
        if let Some(&known) = self.forms.varying.get(&value) {
            return known;
        }
        let varies =
            self.values().operands(value).clone().into_iter().any(|it| crate::encode::deeper(|| self.varies(it)));
        *self.forms.varying.entry(value).or_insert(varies)
    }

    pub(super) fn is_invariant(&mut self, form: &Linear) -> bool {
        form.terms.iter().all(|&(atom, _)| !self.varies(atom))
    }

    /// The step from trip to trip and the value on the first, if those are a constant and an invariant.
    pub(super) fn as_affine(&mut self, form: &Linear) -> Option<(i64, Linear)> {
        Some(form.split(self.trip)).filter(|(step, first)| step.unsigned_abs() < 1 << 30 && self.is_invariant(first))
    }

    pub(super) fn key(&mut self, value: Value) -> Key {
        match self.form(value) {
            Some(form) => Key::Number(form),
            None if pointer_bits(self.values().ty(value)).is_some() => Key::Pointer(self.place(value)),
            None => Key::Other(value),
        }
    }

    pub(super) fn form(&mut self, value: Value) -> Option<Linear> {
        let width = self.width(value)?;
        if let Some(number) = self.number(value) {
            return Some(Linear::constant(width, number));
        }
        if let Some(known) = self.forms.numbers.get(&value) {
            return known.clone();
        }
        work::spend(Weight::Term, 2);
        let form = crate::encode::deeper(|| self.decompose(value, width).or_else(|| self.as_atom(value, width)));
        self.forms.numbers.insert(value, form.clone());
        form
    }

    fn as_atom(&mut self, value: Value, width: u32) -> Option<Linear> {
        self.is_defined(value, self.always).then_some(())?;
        let Some(operator) = self.values().operator(value) else { return Some(Linear::atom(width, value)) };
        let operands = self.values().operands(value).clone();
        if !operands.iter().all(|&it| self.is_defined(it, self.always)) {
            return Some(Linear::atom(width, value));
        }
        let keys = operands.into_iter().map(|it| self.key(it)).collect();
        Some(Linear::atom(width, *self.forms.atoms.entry((operator, keys)).or_insert(value)))
    }

    fn decompose(&mut self, value: Value, width: u32) -> Option<Linear> {
        if let Some(operand) = self.values().frozen(value) {
            return self.is_defined(operand, self.always).then(|| self.form(operand))?;
        }
        let (operation, operands) = self.parts(value).filter(|_| width > 1)?;
        let whole = match (&*operation.name, &operands[..]) {
            _ if self.values().kind(value) == Some(Kind::Restriction) => self.form(operands[0])?,
            ("llvm.trunc", &[wide]) => self.form(wide)?,
            ("llvm.sext", &[narrow]) => self.extended(narrow, true)?,
            ("llvm.zext", &[narrow]) => {
                let signed = (has_flag(&operation, "nneg") && self.varies(narrow)).then(|| self.extended(narrow, true));
                signed.flatten().filter(|it| self.as_affine(it).is_some()).or_else(|| self.extended(narrow, false))?
            }
            ("llvm.ptrtoint" | "llvm.ptrtoaddr", &[pointer]) => {
                let place = self.place(pointer);
                self.address(&place)?
            }
            ("llvm.xor", &[operand, mask]) if self.number(mask) == Some(-1) => self.form(operand)?.times(-1).plus(-1),
            _ => self.combine(&operation, &operands, Self::form)?,
        };
        Some(self.narrowed(&whole, width))
    }

    /// An addition, a subtraction or a multiplication of what `form` gives for the operands.
    fn combine(
        &mut self,
        operation: &Operation,
        operands: &[Value],
        mut form: impl FnMut(&mut Self, Value) -> Option<Linear>,
    ) -> Option<Linear> {
        let &[left, right] = operands else { return None };
        match &*operation.name {
            "llvm.add" => Some(form(self, left)?.add(&form(self, right)?, 1)),
            "llvm.or" if has_flag(operation, "disjoint") => Some(form(self, left)?.add(&form(self, right)?, 1)),
            "llvm.sub" => Some(form(self, left)?.minus(&form(self, right)?)),
            "llvm.shl" => {
                let amount =
                    self.number(right).filter(|&it| it >= 0 && self.width(left).is_some_and(|own| it < own.into()))?;
                Some(form(self, left)?.times(1 << amount))
            }
            "llvm.mul" => {
                let (left, right) = (form(self, left)?, form(self, right)?);
                self.product(&left, &right)
            }
            _ => None,
        }
    }

    pub(super) fn product(&mut self, left: &Linear, right: &Linear) -> Option<Linear> {
        (left.terms.len() * right.terms.len() <= MAX_PRODUCTS).then_some(())?;
        let mut sum = left.times(right.offset).add(&right.plus(right.offset.wrapping_neg()), left.offset);
        for (&(a, first), &(b, second)) in
            left.terms.iter().flat_map(|it| right.terms.iter().map(move |other| (it, other)))
        {
            let factors = [a.min(b), a.max(b)].map(|atom| self.spell(&Linear::atom(sum.width, atom)));
            let atom = self.operate("llvm.mul", &[], &factors, sum.width);
            sum = sum.add(&self.new_atom(atom, sum.width), first.wrapping_mul(second));
        }
        Some(sum)
    }

    /// For an operation on atoms that is never poison.
    fn new_atom(&mut self, atom: Value, width: u32) -> Linear {
        self.take_as_defined(atom);
        self.forms.numbers.insert(atom, Some(Linear::atom(width, atom)));
        Linear::atom(width, atom)
    }

    pub(super) fn narrowed(&mut self, form: &Linear, width: u32) -> Linear {
        let mut sum = Linear::constant(width, form.offset);
        for &(atom, weight) in &form.terms {
            let inner = match self.values().op(atom) {
                Some(Op::Encoded(it)) if matches!(&*it.name, "llvm.zext" | "llvm.sext") => {
                    Some(self.values().operands(atom)[0]).filter(|&inner| self.width(inner) >= Some(width))
                }
                _ => None,
            };
            let inner = inner.and_then(|inner| self.form(inner)).map(|inner| self.narrowed(&inner, width));
            sum = sum.add(&inner.unwrap_or_else(|| Linear::atom(width, atom)), weight);
        }
        sum
    }

    /// The form of `value` at 64 bits. An operation that is poison if it wraps can be done at that width.
    pub(super) fn extended(&mut self, value: Value, is_signed: bool) -> Option<Linear> {
        if let Some(known) = self.forms.extended.get(&(value, is_signed)) {
            return Some(known.clone());
        }
        let flag = if is_signed { "nsw" } else { "nuw" };
        if (self.varies(value) || self.executor.programs[0].is_total)
            && let Some((operation, operands)) = self.parts(value)
            && (has_flag(&operation, flag) || has_flag(&operation, "disjoint"))
            && let Some(form) = self.combine(&operation, &operands, |this, it| this.extended(it, is_signed))
        {
            return Some(self.forms.extended.entry((value, is_signed)).or_insert(form).clone());
        }
        let form = self.form(value)?;
        Some(self.extension(&form, is_signed))
    }

    pub(super) fn extension(&mut self, form: &Linear, is_signed: bool) -> Linear {
        let mask = if is_signed { u64::MAX } else { u64::MAX >> (64 - form.width) };
        match form.as_constant() {
            _ if form.width == 64 => form.clone(),
            Some(number) => Linear::constant(64, number & mask as i64),
            None => {
                let narrow = self.spell(form);
                let atom = self.operate(if is_signed { "llvm.sext" } else { "llvm.zext" }, &[], &[narrow], 64);
                self.new_atom(atom, 64)
            }
        }
    }

    pub(super) fn place(&mut self, pointer: Value) -> Place {
        if let Some(known) = self.forms.places.get(&pointer) {
            return known.clone();
        }
        let place = crate::encode::deeper(|| self.offset_from_base(pointer));
        let place = place.unwrap_or(Place { root: pointer, offset: Linear::constant(64, 0) });
        self.forms.places.insert(pointer, place.clone());
        place
    }

    fn offset_from_base(&mut self, pointer: Value) -> Option<Place> {
        let (operation, operands) = self.parts(pointer)?;
        if self.values().kind(pointer) == Some(Kind::Restriction) {
            return Some(self.place(operands[0]));
        }
        (operation.name == "llvm.getelementptr" && pointer_bits(self.values().ty(pointer)) == Some(64)).then_some(())?;
        let mut place = self.place(operands[0]);
        for (&index, &scale) in operands[1..].iter().zip(&operation.numbers) {
            place.offset = place.offset.add(&self.form(index).filter(|it| it.width == 64)?, scale as i64);
        }
        Some(place)
    }

    pub(super) fn address(&mut self, place: &Place) -> Option<Linear> {
        (pointer_bits(self.values().ty(place.root)) == Some(64) && self.is_defined(place.root, self.always))
            .then_some(())?;
        let atom = self.operate("llvm.ptrtoaddr", &[], &[place.root], 64);
        Some(self.new_atom(atom, 64).add(&place.offset, 1))
    }

    /// A value that is never poison, and has this form.
    pub(super) fn spell(&mut self, form: &Linear) -> Value {
        if let Some(&known) = self.forms.spelt.get(form) {
            return known;
        }
        let (width, mut sum, mut terms) = (form.width, None, form.terms.clone());
        terms.sort_by_key(|&(_, weight)| weight < 0);
        for (atom, weight) in terms {
            let atom =
                if self.width(atom) == Some(width) { atom } else { self.operate("llvm.trunc", &[], &[atom], width) };
            let is_subtracted = weight < 0 && sum.is_some();
            let factor = self.constant(width, if is_subtracted { weight.wrapping_neg() } else { weight });
            let is_one = self.values().bits(factor).is_some_and(Bits::is_one);
            let part = if is_one { atom } else { self.operate("llvm.mul", &[], &[atom, factor], width) };
            let name = if is_subtracted { "llvm.sub" } else { "llvm.add" };
            sum = Some(sum.map_or(part, |sum| self.operate(name, &[], &[sum, part], width)));
        }
        let offset = self.constant(width, form.offset);
        let value = match sum {
            Some(sum) if form.offset != 0 => self.operate("llvm.add", &[], &[sum, offset], width),
            sum => sum.unwrap_or(offset),
        };
        self.take_as_defined(value);
        self.forms.numbers.entry(value).or_insert_with(|| Some(form.clone()));
        *self.forms.spelt.entry(form.clone()).or_insert(value)
    }

    /// A pointer that is as defined as the root of its place.
    pub(super) fn spell_place(&mut self, place: &Place) -> Value {
        if place.offset.as_constant() == Some(0) {
            return place.root;
        }
        let operation = Operation { numbers: vec![1], ..Operation::named("llvm.getelementptr") };
        let (offset, ty) = (self.spell(&place.offset), self.values().ty(place.root).clone());
        self.apply(&Op::Encoded(operation), &[place.root, offset], &ty)
    }

    /// Whether it is made of other values, in a way that a sum can say.
    pub(super) fn is_composed(&mut self, value: Value) -> bool {
        match self.key(value) {
            Key::Number(form) => form != Linear::atom(form.width, value),
            Key::Pointer(place) => place.root != value && matches!(self.values().head(value), Head::Apply(_)),
            Key::Other(_) => false,
        }
    }
}
