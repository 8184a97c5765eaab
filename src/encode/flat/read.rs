//! What one byte of flat memory holds.

use super::{Access, Claims, FlatStep, Range};
use crate::encode::{InputName, Lane, Scenario, Side};
use crate::graph::Order;
use crate::term::{TermId, Terms, Usual};

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub is_scratch: bool,
    /// None if it follows all steps.
    pub order: Option<&'a Order>,
    pub exits: u32,
}

impl Claims {
    /// The byte after `steps`, leaving out those that `reader` does not follow.
    pub fn read(&self, scenario: Scenario, side: Side, steps: &[FlatStep], byte: Range, reader: Reader) -> Lane {
        let (terms, is_scratch) = (scenario.terms(), reader.is_scratch);
        let follows = |order: &Order| reader.order.is_none_or(|reader| reader.follows(order));
        let outside = |barriers: u32| {
            Lane::defined(terms, scenario.function(InputName::FlatByte(barriers), 8, Usual::Anything, &[byte.start]))
        };
        let mut writes: Vec<(TermId, Lane)> = Vec::new();
        for step in steps.iter().rev() {
            match step {
                FlatStep::Access(store) if store.is_scratch() == is_scratch && follows(&store.details.order) => {
                    writes.extend(self.written(terms, store, byte, reader.exits));
                }
                FlatStep::Event(event) if !is_scratch && follows(&event.order) => {
                    let Some(barrier) = event.barrier else { continue };
                    writes.push((terms.not(self.is_untouched(terms, barrier, byte)), outside(barrier + 1)));
                }
                _ => continue,
            }
            if writes.last().is_some_and(|&(applies, _)| terms.is_true(applies)) {
                break;
            }
        }
        let first =
            if is_scratch { Lane::defined(terms, scenario.unknowns.uninitialised(side, true, 8)) } else { outside(0) };
        writes.into_iter().rfold(first, |older, (applies, lane)| Lane::choose(terms, applies, lane, older))
    }

    /// Each byte of `store` that may be `byte`, with the condition for that. Taken byte by byte, a store and the
    /// pieces that it is split into give the same terms.
    fn written(&self, terms: &Terms, store: &Access, byte: Range, exits: u32) -> Vec<(TermId, Lane)> {
        let Some(bytes) = &store.bytes else { return Vec::new() };
        let distance = terms.sub(byte.start, store.range.start);
        if let Some(distance) = terms.as_const(distance) {
            let lane = distance.to_u64().and_then(|at| bytes.get(usize::try_from(at).ok()?));
            return lane.map(|&lane| (store.when, lane)).into_iter().collect();
        }
        if !store.is_scratch() && self.show_apart(byte, store.range, exits) {
            return Vec::new();
        }
        let each = store.range.bytes(terms).zip(bytes).rev();
        each.map(|(own, &lane)| (terms.and(store.when, terms.eq(own.start, byte.start)), lane)).collect()
    }
}
