//! Finds which slots hold one value at an arrival. Each class of them is led by its last slot.

use crate::decide::{Premises, Prover, Reach, frequencies};
use crate::encode::{Arrival, Region, RegionEncoder, Side, Slot};
use crate::kernel::{is_renaming, membership};
use crate::term::TermId;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use std::cell::LazyCell;

/// A slot without a guess is compared with this many others.
const MAX_PARTNERS: usize = 6;
/// So many pairs of slots with different terms are sampled at one cut.
const MAX_LOOK_ALIKES: usize = 400;

/// An arrival, with what is known where it comes from.
pub struct Incoming<'a> {
    pub arrival: &'a Arrival,
    pub region: &'a Region,
    /// Without this, proofs are short, and whatever is built from a reading of undef is taken to be undef.
    pub is_thorough: bool,
    pub premises: LazyCell<Premises<'a>, Box<dyn FnOnce() -> Premises<'a> + 'a>>,
}

pub fn leader(class: &[Slot]) -> Slot {
    class[class.len() - 1]
}

/// Whether `slot` can be shown to belong in a class with `leader` at an arrival.
fn agrees(prover: &mut Prover, encoder: &RegionEncoder, edge: &Incoming, slot: Slot, leader: Slot) -> bool {
    let (terms, reach) = (prover.terms, if edge.is_thorough { Reach::Related } else { Reach::Near });
    let mut belongs = |slots| {
        let obligations = membership(encoder, (edge.region, edge.arrival), slots, 0);
        obligations.is_empty() || prover.holds(&edge.premises, &obligations, reach)
    };
    let [own, other] = [slot, leader].map(|it| edge.arrival.get(terms, it));
    // The other way round only keeps a value of `after` from being taken for poison needlessly.
    belongs([slot, leader])
        && (slot.side == Side::Before || is_renaming(terms, Side::After, other, own) || belongs([leader, slot]))
}

/// The parts into which a class falls at an arrival.
pub fn split(prover: &mut Prover, encoder: &RegionEncoder, edge: &Incoming, class: &[Slot]) -> Vec<Vec<Slot>> {
    let (terms, unknowns, arrival) = (prover.terms, prover.unknowns, edge.arrival);
    let mut agree = |slot, leader| agrees(prover, encoder, edge, slot, leader);
    let mut alike: IndexMap<TermId, Vec<Slot>> = IndexMap::new();
    for &slot in class {
        alike.entry(unknowns.without_freedoms(arrival.get(terms, slot).bits)).or_default().push(slot);
    }
    let mut parts: Vec<Vec<Slot>> = Vec::new();
    for mut rest in alike.into_values() {
        while let Some(leader) = rest.pop() {
            let mut part: Vec<_> = rest.extract_if(.., |slot| agree(*slot, leader)).collect();
            part.push(leader);
            parts.push(part);
        }
    }
    // Terms that differ may still have one value. Those that lack a partner on the other side look for one.
    for side in Side::BOTH {
        let mut at = 0;
        while at < parts.len() {
            let is_lonely = |part: &[Slot]| part[0].side == leader(part).side;
            if !is_lonely(&parts[at]) || parts[at][0].side != side {
                at += 1;
                continue;
            }
            let is_fit = |&other: &usize| {
                leader(&parts[other]).side == Side::After && (side == Side::Before || !is_lonely(&parts[other]))
            };
            let lane = |part: usize| arrival.get(terms, leader(&parts[part]));
            let bits = |part: usize| unknowns.without_freedoms(lane(part).bits);
            let is_open = terms.marks(lane(at).bits).meets(Side::Before.freedoms());
            let matters = unknowns.without_freedoms(terms.and_not(arrival.condition(terms), lane(at).poison));
            let others: Vec<_> = (0..parts.len()).filter(is_fit).collect();
            let differences: Vec<_> =
                others.iter().map(|&it| terms.and(matters, terms.ne(bits(at), bits(it)))).collect();
            let mut others: Vec<_> = frequencies(terms, &differences).into_iter().zip(others).collect();
            others.retain(|&(count, other)| count == 0 || (edge.is_thorough || is_open) && is_lonely(&parts[other]));
            others.sort_by_key(|&(count, other)| (count, !is_lonely(&parts[other])));
            let others = others.into_iter().map(|(_, other)| other);
            let fits = |&other: &usize| parts[at].iter().all(|&slot| agree(slot, leader(&parts[other])));
            match others.take(MAX_PARTNERS).find(fits) {
                Some(other) => {
                    let joined = std::mem::take(&mut parts[at]);
                    parts[other].splice(0..0, joined);
                    let last = parts[other].len() - 1;
                    parts[other][..last].sort_unstable();
                    parts.remove(at);
                }
                None => at += 1,
            }
        }
    }
    // Other arrivals have been checked against the leader that it has.
    if parts.len() == 1 { vec![class.to_vec()] } else { parts }
}

/// Pairs of a slot of `before` and one of `after` that have different terms and one value. Both satisfy `is_new`.
pub fn look_alikes(
    prover: &mut Prover,
    encoder: &RegionEncoder,
    edge: &Incoming,
    slots: &[Slot],
    is_new: impl Fn(Slot) -> bool,
) -> Vec<[Slot; 2]> {
    let (terms, unknowns, arrival) = (prover.terms, prover.unknowns, edge.arrival);
    let values = slots.iter().map(|&slot| (slot, unknowns.without_freedoms(arrival.get(terms, slot).bits)));
    let (olds, news): (Vec<_>, Vec<_>) = values.partition(|(slot, _)| slot.side == Side::Before);
    let lonely = |own: &[(Slot, TermId)], others: &[(Slot, TermId)]| {
        let others: FxHashSet<_> = others.iter().map(|&(_, bits)| bits).collect();
        let is_lonely =
            |&(slot, bits): &(Slot, TermId)| is_new(slot) && !others.contains(&bits) && terms.as_const(bits).is_none();
        own.iter().copied().filter(is_lonely).collect::<Vec<_>>()
    };
    let (olds, news) = (lonely(&olds, &news), lonely(&news, &olds));
    let kind = |slot: Slot| encoder.type_of(slot).ok_or(slot.part);
    let pairs = olds.iter().flat_map(|&old| news.iter().map(move |&new| [old, new]));
    let pairs: Vec<_> = pairs.filter(|[old, new]| kind(old.0) == kind(new.0)).take(MAX_LOOK_ALIKES).collect();
    if pairs.is_empty() {
        return Vec::new();
    }
    // Samples seldom get to a cut, so those that do not still rank the pairs.
    let arrives = unknowns.without_freedoms(arrival.condition(terms));
    let differences = pairs.iter().map(|[old, new]| terms.ne(old.1, new.1));
    let differences: Vec<_> = differences.flat_map(|differ| [terms.and(arrives, differ), differ]).collect();
    let counts = frequencies(terms, &differences);
    let mut pairs: Vec<_> = counts.chunks(2).zip(pairs).filter(|(counts, _)| counts[0] == 0).collect();
    pairs.sort_by_key(|(counts, _)| counts[1]);
    let (mut found, mut failures) = (Vec::<[Slot; 2]>::new(), 0);
    for (_, [(old, _), (new, _)]) in pairs {
        if failures == MAX_PARTNERS || found.iter().any(|pair| pair[0] == old) {
            continue;
        }
        if agrees(prover, encoder, edge, old, new) {
            found.push([old, new]);
        } else {
            failures += 1;
        }
    }
    found
}
