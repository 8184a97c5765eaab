//! What a [`Relation`] means: the symbolic state that stands for it, and what it takes for an arrival to be in it.
//!
//! The symbolic state must lie between the real ones: the real `after` refines its part, and its part for `before`
//! refines the real `before`. A proof of the next region from it is then a proof from the real state.

use crate::decide::{Premises, Prover, Reach};
use crate::encode::{Arrival, Cut, Lane, Obligation, Part, Region, RegionEncoder, Role, Side, Slot, Start};
use crate::graph::{PROVENANCE_BITS, Scalar};
use crate::simulation::{Class, Relation};
use crate::term::{Substitution, TermId, Terms, Usual};
use std::collections::{BTreeMap, BTreeSet};

/// The variables that stand for the value of a class.
pub struct ClassVariables {
    pub provenance: Option<TermId>,
    /// All the bits, or a pointer's offset.
    pub number: TermId,
    pub poison: TermId,
}

impl ClassVariables {
    pub fn of(encoder: &RegionEncoder, cut: Cut, class: &Class) -> Self {
        let (leader, width) = (class.leader(), class.known.min.width());
        let variable = |role, width, usual| encoder.variable(cut, leader, role, width, usual);
        let poison = match class.may_be_poison {
            true => variable(Role::Poison, 1, Usual::Value(false.into())),
            false => encoder.terms().bool(false),
        };
        let (provenance, number) = match (encoder.type_of(leader), leader.part) {
            (Some(Scalar::Pointer(ty)), _) => (
                Some(variable(Role::Provenance, PROVENANCE_BITS, encoder.usual_object())),
                variable(Role::Value, ty.bits, Usual::Offset),
            ),
            (Some(Scalar::Float(format)), _) => (None, variable(Role::Value, width, Usual::Float(format))),
            (_, Part::Alive(_)) => (None, variable(Role::Value, width, Usual::Value(true.into()))),
            _ => (None, variable(Role::Value, width, Usual::Anything)),
        };
        Self { provenance, number, poison }
    }

    /// The value of the class, with its known bits put in. If it may be undef, this is its settled value.
    pub fn value(&self, terms: &Terms, class: &Class) -> Lane {
        let (any, open) = (terms.concat(self.provenance.into_iter().chain([self.number])), class.known.open());
        // Runs of bits, unlike a mask, come apart again when a pointer is taken to pieces.
        let bits: Vec<_> = (0..terms.width(any)).rev().collect();
        let run = |run: &[u32]| {
            let low = run[run.len() - 1];
            let source = if open.bit(low) { any } else { terms.constant(class.known.min.clone()) };
            terms.extract(source, low, run.len() as u32)
        };
        Lane { bits: terms.concat(bits.chunk_by(|&a, &b| open.bit(a) == open.bit(b)).map(run)), poison: self.poison }
    }
}

/// Whether the classes are disjoint, and each has slots of one type that the cut has, led by one of `after` if any is.
pub(super) fn is_well_formed(encoder: &RegionEncoder, relation: &Relation, first: &Arrival) -> bool {
    let (terms, mut seen) = (encoder.terms(), BTreeSet::new());
    let exists = |slot: Slot| matches!(slot.part, Part::Held(..)) || first.has(slot);
    let sort = |slot: Slot| encoder.type_of(slot).ok_or(slot.part);
    relation.classes.iter().all(|class| {
        let Some(&leader) = class.slots.last().filter(|&&leader| exists(leader)) else { return false };
        let fits =
            |&slot: &Slot| exists(slot) && seen.insert(slot) && slot.side <= leader.side && sort(slot) == sort(leader);
        class.known.min.width() == terms.width(first.get(terms, leader).bits) && class.slots.iter().all(fits)
    })
}

/// The symbolic state at the cut that `first` arrives at.
pub(super) fn start(encoder: &RegionEncoder, relation: &Relation, first: &Arrival) -> Start {
    let (terms, cut) = (encoder.terms(), first.cut);
    let mut slots: BTreeMap<_, _> = first.slots().map(|slot| (slot, first.get(terms, slot))).collect();
    for class in &relation.classes {
        let value = ClassVariables::of(encoder, cut, class).value(terms, class);
        let own = |slot| if class.may_be_undef { encoder.any_set(cut, class.leader(), slot, value) } else { value };
        slots.extend(class.slots.iter().map(|&slot| (slot, own(slot))));
    }
    encoder.start(first, &slots, relation.memory.clone())
}

/// What the variables of a class stand for at an arrival: one value that its leader can have.
pub fn settled_value(encoder: &RegionEncoder, arrival: &Arrival, leader: Slot) -> Lane {
    let (lane, unknowns) = (arrival.get(encoder.terms(), leader), encoder.unknowns());
    Lane { bits: unknowns.settled(leader.side, lane.bits), poison: unknowns.settled(leader.side, lane.poison) }
}

/// Whether `copy` is `original` with other readings of undef, and so has the same set of values.
pub fn is_renaming(terms: &Terms, side: Side, original: Lane, copy: Lane) -> bool {
    original == copy || {
        let [olds, news] =
            [original, copy].map(|lane| terms.marked_variables(&[lane.bits, lane.poison], side.undef_uses()));
        let widths = |uses: &[TermId]| uses.iter().map(|&undef_use| terms.width(undef_use)).collect::<Vec<_>>();
        let are_alike = widths(&olds) == widths(&news);
        let mut renaming = Substitution::within(side.undef_uses()).with(olds.into_iter().zip(news));
        are_alike && [original.bits, original.poison].map(|it| renaming.apply(terms, it)) == [copy.bits, copy.poison]
    }
}

/// That `slot` belongs in the class of `leader`: a slot of `after` refines the leader, and the leader refines a slot of
/// `before`. Obligations that are proved together need different numbers for their `reading` of undef.
pub fn membership(
    encoder: &RegionEncoder,
    (region, arrival): (&Region, &Arrival),
    [slot, leader]: [Slot; 2],
    reading: u32,
) -> Vec<Obligation> {
    let (terms, own) = (encoder.terms(), arrival.get(encoder.terms(), slot));
    // `before` may be held to any one of its values.
    let value =
        if leader.side == Side::After { arrival.get(terms, leader) } else { settled_value(encoder, arrival, leader) };
    match slot.side {
        _ if own == value => Vec::new(),
        Side::Before => encoder.refinement(region, arrival, [own, value], reading),
        Side::After if is_renaming(terms, Side::After, value, own) => Vec::new(),
        Side::After => encoder.refinement(region, arrival, [value, own], reading),
    }
}

/// An arrival, held against the relation at its cut.
pub(super) struct Fit<'a> {
    pub encoder: &'a RegionEncoder<'a>,
    pub relation: &'a Relation,
    pub region: &'a Region,
    pub arrival: &'a Arrival,
}

impl Fit<'_> {
    /// Each slot that does not lead its class, with the leader.
    fn members(&self) -> impl Iterator<Item = [Slot; 2]> {
        let pairs =
            self.relation.classes.iter().flat_map(|class| class.slots.iter().map(|&slot| [slot, class.leader()]));
        pairs.filter(|[slot, leader]| slot != leader)
    }

    fn has_choice(&self, slots: [Slot; 2]) -> bool {
        let terms = self.encoder.terms();
        let mut lanes = slots.into_iter().map(|slot| self.arrival.get(terms, slot));
        lanes.any(|lane| (terms.marks(lane.bits) | terms.marks(lane.poison)).meets(Side::Before.choices()))
    }

    /// `before` makes each choice once, so what depends on one must hold together with the rest of the region.
    pub fn joint_obligations(&self) -> Vec<Obligation> {
        let (encoder, terms, arrival) = (self.encoder, self.encoder.terms(), self.arrival);
        let readings = |slot: Slot| match (slot.side, slot.part, arrival.get(terms, slot)) {
            (Side::Before, Part::Value(node, _), lane) if !encoder.is_scalar(slot) => {
                let uses = terms.marked_variables(&[lane.bits, lane.poison], Side::Before.undef_uses());
                uses.into_iter().map(|undef_use| (node, undef_use)).collect()
            }
            _ => Vec::new(),
        };
        let (mut obligations, mut readers) = (Vec::new(), BTreeMap::<_, usize>::new());
        arrival.slots().flat_map(readings).for_each(|reading| *readers.entry(reading).or_default() += 1);
        let slots =
            self.relation.classes.iter().flat_map(|class| class.slots.iter().map(|&slot| [slot, class.leader()]));
        for (reading, slots @ [slot, leader]) in (0..).zip(slots) {
            let mut own = Vec::new();
            if slot != leader && self.has_choice(slots) {
                own = membership(encoder, (self.region, arrival), slots, reading);
            }
            // Past the cut each lane of a class is read on its own, which `before` cannot follow if two share a reading.
            let is_shared = readings(slot).iter().any(|reading| readers[reading] > 1);
            own.extend(is_shared.then(|| Obligation::broken_by(arrival.when[1])));
            let claim = || format!("that {} is the same on both sides", encoder.describe(slot));
            obligations.extend(own.into_iter().map(|obligation| Obligation { subject: claim(), ..obligation }));
        }
        obligations
    }

    /// All that the relation says, but for the joint obligations, the invariants, and the equality of the memories.
    /// `first` is the first arrival at the cut.
    pub fn check(&self, prover: &mut Prover, premises: &Premises, first: &Arrival) -> Result<(), String> {
        let (encoder, terms, arrival) = (self.encoder, self.encoder.terms(), self.arrival);
        let failed = |slot, claim: &str| Err(format!("that {} {claim}", encoder.describe(slot)));
        let in_classes: BTreeSet<_> = self.relation.classes.iter().flat_map(|class| &class.slots).collect();
        let mut kept = first.slots().chain(arrival.slots()).filter(|slot| !in_classes.contains(slot));
        if let Some(slot) = kept.find(|&slot| !keeps(encoder, slot, first, arrival)) {
            return failed(slot, "is unchanged");
        }
        for slots in self.members().filter(|&slots| !self.has_choice(slots)) {
            if !prover.holds(premises, &membership(encoder, (self.region, arrival), slots, 0), Reach::All) {
                return failed(slots[0], "is the same on both sides");
            }
        }
        let mut never =
            |condition| prover.rules_out(premises, terms.and(arrival.condition(terms), condition), Reach::All);
        for class in &self.relation.classes {
            let (leader, value) = (class.leader(), settled_value(encoder, arrival, class.leader()));
            if !class.may_be_poison && !terms.is_false(value.poison) {
                return failed(leader, "is not poison");
            }
            if !class.may_be_undef && leader.side == Side::After && !never(encoder.is_undef(arrival.get(terms, leader)))
            {
                return failed(leader, "is not undef");
            }
            if !never(terms.and_not(has_other_bits(terms, class, value.bits), value.poison)) {
                return failed(leader, "has the bits that are said to be known");
            }
        }
        let (memory, region) = (&self.relation.memory, self.region);
        let mut brings_no_undef =
            || !encoder.may_bring_undef(region, arrival) || never(encoder.brings_undef(region, arrival));
        let holds = (!memory.keeps_contents || arrival.shares_contents_with(first))
            && (!memory.keeps_lives || arrival.shares_lives_with(first))
            && (memory.may_be_undef || !region.start.memory.may_be_undef && brings_no_undef());
        if holds { Ok(()) } else { Err("that memory is as the relation says".into()) }
    }
}

/// Whether `slot` has at `arrival` the term that it has on the `first`, so that it needs no class.
pub fn keeps(encoder: &RegionEncoder, slot: Slot, first: &Arrival, arrival: &Arrival) -> bool {
    let terms = encoder.terms();
    let (kept, lane) = (first.get(terms, slot), arrival.get(terms, slot));
    // A choice is made in its own region. If its variable came into a later one, `before` could make it again.
    let is_chosen = (terms.marks(lane.bits) | terms.marks(lane.poison)).meets(slot.side.choices());
    // The lanes of a vector may share readings of undef, so they cannot be renamed one at a time.
    !is_chosen && (lane == kept || encoder.is_scalar(slot) && is_renaming(terms, slot.side, kept, lane))
}

/// When `bits` differs from `class` in a bit that the class has as known.
fn has_other_bits(terms: &Terms, class: &Class, bits: TermId) -> TermId {
    let (claimed, seen) = (&class.known, terms.known(bits));
    let unseen = claimed.min.and(&seen.min.not()).or(&seen.max.and(&claimed.max.not()));
    let positions = (0..unseen.width()).filter(|&at| unseen.bit(at));
    terms.any(positions.map(|at| terms.xor(terms.extract(bits, at, 1), terms.bool(claimed.min.bit(at)))))
}
