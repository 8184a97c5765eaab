//! The bytes in which two states of memory can differ.

use super::Side;
use super::memory::{Change, LifeChange, Piece, Place, Region};
use super::state::State;
use super::world::World;
use crate::term::TermId;
use indexmap::IndexMap;

/// A longer block is compared at one arbitrary byte.
const MAX_COMPARED_WHOLE: u64 = 32;

/// What was written since two states parted.
#[derive(Default)]
pub struct Difference {
    /// Each range of bytes, with the condition under which it was written.
    pub ranges: IndexMap<(Place, u32), TermId>,
    /// Longer or unknown ranges, by their start and length.
    pub blocks: Vec<(Place, TermId, TermId)>,
    /// What callees may have written.
    pub by_calls: Vec<(TermId, Region)>,
    /// The objects whose lives may differ.
    pub lives: IndexMap<TermId, TermId>,
    /// A cut lies between the states, so that anything may differ.
    pub spans_cut: bool,
}

pub fn difference(world: &World, states: [&State; 2]) -> Difference {
    let (contents, lives) = (states.map(|state| state.contents), states.map(|state| state.lives));
    let terms = world.terms;
    let mut difference = Difference::default();
    let widen = |condition: &mut TermId, more: TermId| *condition = terms.or(*condition, more);
    for (condition, change) in world.contents.history.changes_between(terms, contents) {
        let (place, length, condition) = match change {
            Change::Store { place, bytes, when, .. } => {
                widen(
                    difference.ranges.entry((place, bytes.count)).or_insert(terms.bool(false)),
                    terms.and(condition, when),
                );
                continue;
            }
            Change::Call { region, is_event: false, .. } => {
                difference.blocks.extend(region.objects.iter().map(|&(when, object)| {
                    (Place { object, offset: terms.zero(64), alignment: 1 }, terms.ones(64), terms.and(condition, when))
                }));
                continue;
            }
            Change::Call { region, .. } => {
                difference.by_calls.push((condition, (*region).clone()));
                continue;
            }
            Change::Summary(_) => {
                difference.spans_cut = true;
                continue;
            }
            Change::Fill { place, length, .. } | Change::Copy { place, length, .. } => (place, length, condition),
            Change::Renew { object, when } => {
                (Place { object, offset: terms.zero(64), alignment: 1 }, terms.ones(64), terms.and(condition, when))
            }
        };
        match terms.as_const(length).and_then(|length| length.to_u64()) {
            Some(0) => {}
            Some(count @ ..=MAX_COMPARED_WHOLE) => {
                widen(difference.ranges.entry((place, count as u32)).or_insert(terms.bool(false)), condition)
            }
            _ => difference.blocks.push((place, length, condition)),
        }
    }
    for (condition, change) in world.lives.history.changes_between(terms, lives) {
        difference.spans_cut |= matches!(change, LifeChange::Summary(_));
        if let LifeChange::Set { object, when, .. } = change {
            widen(difference.lives.entry(object).or_insert(terms.bool(false)), terms.and(condition, when));
        }
    }
    difference
}

/// A condition under which `region` holds the same in two states, and one under which it may without that.
pub fn is_unchanged(world: &World, states: [(Side, &State); 2], region: &Region) -> (TermId, TermId) {
    let terms = world.terms;
    let difference = difference(world, states.map(|(_, state)| state));
    if difference.spans_cut {
        return (terms.bool(false), terms.bool(true));
    }
    let versions = states.map(|(side, state)| (side, state.contents));
    let mut changes: Vec<_> = difference
        .lives
        .iter()
        .map(|(&object, &when)| {
            let [was, is] = states.map(|(_, state)| world.lives.is_alive(state.lives, object));
            terms.all([when, region.contains(terms, object), terms.xor(was, is)])
        })
        .collect();
    let mut refined = Vec::new();
    for (&(place, count), &when) in &difference.ranges {
        let is_seen = terms.and(when, region.contains(terms, place.object));
        if !terms.is_false(is_seen) {
            let pointees =
                if world.survey.moves_pointers { world.contents.pointees(versions, place, count) } else { Vec::new() };
            let differs = |Piece { lanes: [a, b] }| {
                terms.or(terms.xor(a.poison, b.poison), terms.and_not(terms.ne(a.bits, b.bits), a.poison))
            };
            let pieces: Vec<_> = world.contents.pieces(versions, place, count).into_iter().chain(pointees).collect();
            if states[0].0 != states[1].0 {
                refined.push(terms.and(
                    is_seen,
                    terms.any(pieces.iter().map(|Piece { lanes: [old, new] }| terms.and_not(old.poison, new.poison))),
                ));
            }
            changes.push(terms.and(is_seen, terms.any(pieces.into_iter().map(differs))));
        }
    }
    let in_blocks =
        difference.blocks.iter().map(|&(place, _, when)| terms.and(when, region.contains(terms, place.object)));
    // Where as many events have passed on the two sides, the same callees have written the same.
    let are_in_step =
        terms.and(terms.bool(states[0].0 != states[1].0), terms.eq(states[0].1.events, states[1].1.events));
    let by_calls = difference
        .by_calls
        .iter()
        .map(|(when, written)| terms.all([*when, written.meets(terms, region), terms.not(are_in_step)]));
    let (is_unsure, by_calls) = (terms.any(in_blocks.chain(refined)), terms.any(by_calls));
    (terms.not(terms.any(changes.into_iter().chain([is_unsure, by_calls]))), is_unsure)
}
