//! Leaves the sides as they are at the end of the last strip.

use super::Strip;
use super::forms::{Key, Place};
use super::linear::Linear;
use crate::kernel::lockstep::facts::Fact;
use crate::kernel::lockstep::values::{Head, Value};
use rustc_hash::FxHashMap;

/// Puts the number of the last strip's first trip into values. A symbol that is left stands for what it was then.
pub struct Last {
    trip: Linear,
    /// Values that the sides have computed, which the walk will meet again.
    familiar: FxHashMap<Key, Value>,
    done: FxHashMap<Value, Value>,
}

impl Strip<'_, '_, '_> {
    /// `computed` are values of `after` from just before the loop.
    pub(super) fn last_strip(&mut self, end: &Linear, computed: Vec<Value>) -> Last {
        let mut familiar = FxHashMap::default();
        for value in computed.into_iter().chain(self.forms.seen()) {
            if value < self.trip && self.is_defined(value, self.always) {
                self.executor.reasoner.learn(&mut self.path.facts, Fact::Defined(value));
                familiar.entry(self.key(value)).or_insert(value);
            }
        }
        Last { trip: end.plus(-(self.trips as i64)), familiar, done: FxHashMap::default() }
    }

    /// A value with this key, which is defined if the root of a pointer is.
    pub(super) fn familiar(&mut self, last: &Last, key: &Key) -> Value {
        let known = last.familiar.get(key).copied().filter(|_| !matches!(key, Key::Number(it) if it.terms.is_empty()));
        let value = known.unwrap_or_else(|| self.spell_key(key));
        if self.is_defined(value, self.always) {
            self.executor.reasoner.learn(&mut self.path.facts, Fact::Defined(value));
        }
        value
    }

    pub(super) fn at_last(&mut self, last: &mut Last, value: Value) -> Value {
        if !self.varies(value) {
            return value;
        }
        if let Some(&known) = last.done.get(&value) {
            return known;
        }
        let is_closed = (value == self.trip || self.is_composed(value)) && self.is_defined(value, self.always);
        let result = crate::encode::deeper(|| match self.key(value) {
            Key::Number(form) if is_closed => {
                let key = Key::Number(self.form_at_last(last, &form));
                self.familiar(last, &key)
            }
            Key::Pointer(Place { root, offset }) if is_closed && !self.varies(root) => {
                let key = Key::Pointer(Place { root, offset: self.form_at_last(last, &offset) });
                self.familiar(last, &key)
            }
            _ if matches!(self.values().head(value), Head::Apply(_)) => {
                let operands =
                    self.values().operands(value).clone().into_iter().map(|it| self.at_last(last, it)).collect();
                self.executor.reasoner.rebuild(value, operands)
            }
            // A counter that may be poison is still refined by its form, if `after` does not share it.
            Key::Number(form) if self.counters.contains(&value) && !self.shared.contains(&value) => {
                let key = Key::Number(self.form_at_last(last, &form));
                self.familiar(last, &key)
            }
            _ => value,
        });
        *last.done.entry(value).or_insert(result)
    }

    fn form_at_last(&mut self, last: &mut Last, form: &Linear) -> Linear {
        let mut sum = Linear::constant(form.width, form.offset);
        for &(atom, weight) in &form.terms {
            let own = match atom == self.trip {
                true => last.trip.clone(),
                false => {
                    // It is equal to the atom, and so as defined.
                    let value = self.at_last(last, atom);
                    self.take_as_defined(value);
                    self.form(value).unwrap_or_else(|| Linear::atom(form.width, atom))
                }
            };
            sum = sum.add(&self.narrowed(&own, form.width), weight);
        }
        sum
    }
}
