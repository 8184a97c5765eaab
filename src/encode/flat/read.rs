//! What one byte of flat memory holds.

use super::{Access, Happening, Range};
use crate::encode::world::World;
use crate::encode::{Lane, Side};
use crate::graph::Order;
use crate::term::{TermId, Usual};

impl World<'_> {
    /// The byte after `steps`, leaving out those that `reader` does not follow.
    pub(super) fn read_flat(
        &self,
        side: Side,
        steps: &[Happening],
        byte: Range,
        is_scratch: bool,
        reader: Option<&Order>,
    ) -> Lane {
        let terms = self.terms;
        let follows = |order: &Order| reader.is_none_or(|reader| reader.follows(order));
        let outside = |barriers: u32| {
            let name = format!("byte after {barriers} barriers");
            Lane::defined(terms, self.scenario.function(&name, 8, Usual::Anything, &[byte.start]))
        };
        let mut writes: Vec<(TermId, Lane)> = Vec::new();
        for step in steps.iter().rev() {
            match step {
                Happening::Access(store) if store.is_scratch() == is_scratch && follows(&store.details.order) => {
                    writes.extend(self.written(store, byte));
                }
                Happening::Event(event) if !is_scratch && follows(&event.order) => {
                    let Some(barrier) = event.barrier else { continue };
                    writes.push((
                        terms.not(self.claims.borrow().is_untouched(terms, barrier, byte)),
                        outside(barrier + 1),
                    ));
                }
                _ => continue,
            }
            if writes.last().is_some_and(|&(applies, _)| terms.is_true(applies)) {
                break;
            }
        }
        let first = if is_scratch {
            Lane::defined(terms, self.scenario.unknowns.uninitialised(side, true, 8))
        } else {
            outside(0)
        };
        writes.into_iter().rfold(first, |older, (applies, lane)| Lane::choose(terms, applies, lane, older))
    }

    /// Under which condition `store` writes `byte`, and what.
    fn written(&self, store: &Access, byte: Range) -> Option<(TermId, Lane)> {
        let (terms, bytes) = (self.terms, store.bytes.as_ref()?);
        if self.claims.borrow().show_apart(byte, store.range) && !store.is_scratch() {
            return None;
        }
        let applies = terms.and(store.when, store.range.contains(terms, byte.start));
        if terms.is_false(applies) {
            return None;
        }
        let distance = terms.sub(byte.start, store.range.start);
        Some((applies, self.byte_at(bytes, distance)))
    }

    /// A tree over the low bits of `index`, which is in range.
    pub(super) fn byte_at(&self, bytes: &[Lane], index: TermId) -> Lane {
        if bytes.len() == 1 {
            return bytes[0];
        }
        let (low, high) = bytes.split_at(bytes.len().next_power_of_two() / 2);
        let is_high = self.terms.bit(index, low.len().ilog2());
        match self.terms.as_bool(is_high) {
            Some(is_high) => self.byte_at(if is_high { high } else { low }, index),
            None => Lane::choose(self.terms, is_high, self.byte_at(high, index), self.byte_at(low, index)),
        }
    }
}
