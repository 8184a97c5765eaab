//! The guess at the relation at one cut: which slots keep their terms, which are equal, and what they can be.
//!
//! It starts as strong as the first arrivals allow, and only ever gets weaker.

use super::classes::{Incoming, leader, look_alikes, split};
use crate::bits::Bits;
use crate::decide::{Prover, Reach};
use crate::encode::{Arrival, Lane, MemoryInvariant, Part, RegionEncoder, Side, Slot};
use crate::graph::{PROVENANCE_BITS, Scalar};
use crate::kernel;
use crate::simulation::{Class, Invariants, Relation};
use crate::term::{Known, TermId};
use indexmap::IndexMap;
use std::collections::{BTreeMap, BTreeSet};

pub struct Conjecture {
    /// The slots that do not keep the terms that they have on the first arrival.
    varying: BTreeSet<Slot>,
    /// A partition of those. Each is led by its last slot, which is of `after` if any is.
    classes: Vec<Vec<Slot>>,
    /// What is seen of a class is noted for all its slots, any of which may lead one later.
    may_be_poison: BTreeSet<Slot>,
    may_be_undef: BTreeSet<Slot>,
    known: BTreeMap<Slot, Known>,
    memory: MemoryInvariant,
    pub inherits_premises: bool,
    /// A class of one value of each side is not split, but left to be proved with the help of invariants.
    keeps_pairs: bool,
}

impl Conjecture {
    /// The slots in `varying` are sure to vary.
    pub fn new(encoder: &RegionEncoder, varying: BTreeSet<Slot>, memory: MemoryInvariant, keeps_pairs: bool) -> Self {
        let (classes, may_be_poison, may_be_undef, known) = Default::default();
        let mut conjecture =
            Self { varying, classes, may_be_poison, may_be_undef, known, memory, inherits_premises: true, keeps_pairs };
        conjecture.group_by_type(encoder);
        conjecture
    }

    /// It has been weakened for at least one arrival.
    pub fn relation(&self) -> Relation {
        let class = |slots: &Vec<Slot>| Class {
            may_be_poison: self.may_be_poison.contains(&leader(slots)),
            may_be_undef: self.may_be_undef.contains(&leader(slots)),
            known: self.known[&leader(slots)].clone(),
            slots: slots.clone(),
        };
        Relation {
            classes: self.classes.iter().map(class).collect(),
            memory: self.memory.clone(),
            inherits_premises: self.inherits_premises,
            invariants: Invariants::default(),
        }
    }

    fn is_kept_pair(&self, class: &[Slot]) -> bool {
        self.keeps_pairs && matches!(class, [old, new] if old.side != new.side)
    }

    pub fn kept_pairs(&self) -> impl Iterator<Item = &[Slot]> {
        self.classes.iter().map(Vec::as_slice).filter(|class| self.is_kept_pair(class))
    }

    fn group_by_type(&mut self, encoder: &RegionEncoder) {
        let mut classes: IndexMap<_, Vec<Slot>> = IndexMap::new();
        for &slot in &self.varying {
            classes.entry(encoder.type_of(slot).ok_or(slot.part)).or_default().push(slot);
        }
        self.classes = classes.into_values().collect();
    }

    /// Gives up what takes no proof to see that `arrival` breaks, and says whether there was any.
    pub fn admit(&mut self, encoder: &RegionEncoder, first: &Arrival, arrival: &Arrival) -> bool {
        let old = (self.varying.len(), self.memory.clone());
        let slots = first.slots().chain(arrival.slots());
        self.varying.extend(slots.filter(|&slot| !kernel::keeps(encoder, slot, first, arrival)));
        self.memory.keeps_contents &= arrival.shares_contents_with(first);
        self.memory.keeps_lives &= arrival.shares_lives_with(first);
        if self.varying.len() > old.0 {
            self.group_by_type(encoder);
        }
        old != (self.varying.len(), self.memory.clone())
    }

    /// Lets two slots vary if the sides compute one value by different terms, as all its uses would differ too.
    pub fn unite(
        &mut self,
        prover: &mut Prover,
        encoder: &RegionEncoder,
        edge: &Incoming,
        is_new: impl Fn(Slot) -> bool,
    ) {
        let kept: Vec<_> = edge.arrival.slots().filter(|slot| !self.varying.contains(slot)).collect();
        let pairs = look_alikes(prover, encoder, edge, &kept, is_new);
        if !pairs.is_empty() {
            self.varying.extend(pairs.into_iter().flatten());
            self.group_by_type(encoder);
        }
    }

    /// Gives up the rest of what cannot be shown of an arrival, and says whether there was any.
    pub fn weaken(&mut self, prover: &mut Prover, encoder: &RegionEncoder, edge: &Incoming) -> bool {
        let count = self.classes.len();
        let parts = |class: &Vec<Slot>| {
            if self.is_kept_pair(class) { vec![class.clone()] } else { split(prover, encoder, edge, class) }
        };
        self.classes = self.classes.iter().flat_map(parts).collect();
        let has_more_undef = self.weaken_for_undef(prover, encoder, edge);
        self.weaken_values(prover, encoder, edge) || has_more_undef || self.classes.len() > count
    }

    fn weaken_for_undef(&mut self, prover: &mut Prover, encoder: &RegionEncoder, edge: &Incoming) -> bool {
        let (Incoming { arrival, region, .. }, mut is_weaker) = (edge, false);
        for class in &self.classes {
            let (leader, lane) = (leader(class), arrival.get(prover.terms, leader(class)));
            let is_claimed = leader.side == Side::After && !self.may_be_undef.contains(&leader);
            if is_claimed && !never(prover, edge, encoder.is_undef(lane)) {
                self.may_be_undef.extend(class.iter().filter(|slot| slot.side == Side::After));
                is_weaker = true;
            }
        }
        let mut brings_none = || {
            !encoder.may_bring_undef(region, arrival)
                || edge.is_thorough && never(prover, edge, encoder.brings_undef(region, arrival))
        };
        if !self.memory.may_be_undef && (region.start.memory.may_be_undef || !brings_none()) {
            (self.memory.may_be_undef, is_weaker) = (true, true);
        }
        is_weaker
    }

    /// For poison and known bits.
    fn weaken_values(&mut self, prover: &mut Prover, encoder: &RegionEncoder, edge: &Incoming) -> bool {
        let mut is_weaker = false;
        for class in &self.classes {
            let (leader, lane) = (leader(class), kernel::settled_value(encoder, edge.arrival, leader(class)));
            if !prover.terms.is_false(lane.poison) {
                is_weaker |= !self.may_be_poison.contains(&leader);
                self.may_be_poison.extend(class);
            }
            let seen = self.bits_worth_knowing(prover, encoder, edge, class, lane);
            for &slot in class {
                let known = self.known.entry(slot).or_insert_with(|| seen.clone());
                let wider = Known { min: known.min.and(&seen.min), max: known.max.or(&seen.max) };
                is_weaker |= slot == leader && wider.open() != known.open();
                *known = wider;
            }
        }
        is_weaker
    }

    fn bits_worth_knowing(
        &self,
        prover: &mut Prover,
        encoder: &RegionEncoder,
        edge: &Incoming,
        class: &[Slot],
        lane: Lane,
    ) -> Known {
        let (terms, leader, is_in_loop) = (prover.terms, leader(class), edge.arrival.cut.is_in_cycle);
        let (width, all) = (terms.width(lane.bits), terms.known(lane.bits));
        // In a loop, the known bits of a number would be given up one by one.
        let open = match encoder.type_of(leader) {
            Some(Scalar::Pointer(_)) => Bits::low_mask(width, width - PROVENANCE_BITS),
            Some(_) if !is_in_loop => Bits::zero(width),
            _ => Bits::ones(width),
        };
        let mut seen = Known { min: all.min.and(&open.not()), max: all.max.or(&open) };
        // Compilers lean on the sign of a counter most, and with it known, its two extensions are one term.
        let is_counter =
            is_in_loop && class[0].side != leader.side && matches!(encoder.type_of(leader), Some(Scalar::Int(2..)));
        if is_counter
            && self.known.get(&leader).unwrap_or(all).is_negative() == Some(false)
            && edge.is_thorough
            && never(prover, edge, terms.and_not(terms.sign(lane.bits), lane.poison))
        {
            seen.max = seen.max.lshr(1);
        }
        seen
    }

    /// Whether each side has a value of one type with no like on the other.
    pub fn has_split_pair(&self, encoder: &RegionEncoder) -> bool {
        let is_like = |a: Slot, b: Slot| a.side != b.side && encoder.type_of(a) == encoder.type_of(b);
        self.unrelated().any(|a| self.unrelated().any(|b| is_like(a, b)))
    }

    /// The values that have no like on the other side.
    pub fn unrelated(&self) -> impl Iterator<Item = Slot> {
        let one_sided = self.classes.iter().filter(|class| class[0].side == leader(class).side);
        one_sided.map(|class| leader(class)).filter(|slot| matches!(slot.part, Part::Value(..)))
    }
}

/// Whether `condition` can be seen, or in a thorough plan shown, never to hold on `edge`.
fn never(prover: &mut Prover, edge: &Incoming, condition: TermId) -> bool {
    let broken = prover.terms.and(edge.arrival.condition(prover.terms), condition);
    prover.terms.is_false(broken) || edge.is_thorough && prover.rules_out(&edge.premises, broken, Reach::Related)
}
