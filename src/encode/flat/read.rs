//! What one byte of flat memory holds.

use super::{Access, Happening, Range};
use crate::encode::world::World;
use crate::encode::{Lane, Side};
use crate::graph::Order;
use crate::term::{TermId, Usual};

/// Of the function from an address to what is there when so many barriers have passed.
pub fn flat_byte_label(barriers: u32) -> String {
    format!("byte after {barriers} barriers")
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub is_scratch: bool,
    /// None if it follows all steps.
    pub order: Option<&'a Order>,
    pub exits: u32,
}

impl World<'_> {
    /// The byte after `steps`, leaving out those that `reader` does not follow.
    pub(super) fn read_flat(&self, side: Side, steps: &[Happening], byte: Range, reader: Reader) -> Lane {
        let (terms, is_scratch) = (self.terms, reader.is_scratch);
        let follows = |order: &Order| reader.order.is_none_or(|reader| reader.follows(order));
        let outside = |barriers: u32| {
            let name = flat_byte_label(barriers);
            Lane::defined(terms, self.scenario.function(&name, 8, Usual::Anything, &[byte.start]))
        };
        let mut writes: Vec<(TermId, Lane)> = Vec::new();
        for step in steps.iter().rev() {
            match step {
                Happening::Access(store) if store.is_scratch() == is_scratch && follows(&store.details.order) => {
                    writes.extend(self.written(store, byte, reader.exits));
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

    /// Each byte of `store` that may be `byte`, with the condition for that. Taken byte by byte, a store and the
    /// pieces that it is split into give the same terms.
    fn written(&self, store: &Access, byte: Range, exits: u32) -> Vec<(TermId, Lane)> {
        let terms = self.terms;
        let Some(bytes) = &store.bytes else { return Vec::new() };
        let distance = terms.sub(byte.start, store.range.start);
        if let Some(distance) = terms.as_const(distance) {
            let lane = distance.to_u64().and_then(|at| bytes.get(usize::try_from(at).ok()?));
            return lane.map(|&lane| (store.when, lane)).into_iter().collect();
        }
        if !store.is_scratch() && self.claims.borrow().show_apart(byte, store.range, exits) {
            return Vec::new();
        }
        let each = store.range.bytes(terms).zip(bytes).rev();
        each.map(|(own, &lane)| (terms.and(store.when, terms.eq(own.start, byte.start)), lane)).collect()
    }
}
