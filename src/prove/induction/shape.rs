//! The conjecture at one cut: which slots keep their terms, which are the same on both sides, and what they can be.
//!
//! It starts as strong as the first arrivals allow, and only ever gets weaker.

use super::classes::{Approach, is_renaming, leader, look_alikes, split, standard, witness};
use super::premises::Reach;
use crate::bits::Bits;
use crate::encode::{Arrival, Carried, Cut, Lane, Obligation, Part, Region, Side, Slot, Stage, Unknowns};
use crate::graph::{PROVENANCE_BITS, Scalar};
use crate::prove::Prover;
use crate::term::{Known, TermId, Terms, Usual};
use indexmap::IndexMap;
use std::collections::{BTreeMap, BTreeSet};

pub struct Shape {
    /// The slots that do not keep the terms that they have on the first arrival.
    varying: BTreeSet<Slot>,
    /// Each is led by its last slot, which is of `after` if any is. That one refines those of `before`.
    pub classes: Vec<Vec<Slot>>,
    may_be_poison: BTreeSet<Slot>,
    may_be_undef: BTreeSet<Slot>,
    known: BTreeMap<Slot, Known>,
    pub carried: Carried,
    /// It can be reached without passing the regions that its first arrivals came through.
    pub forgets: bool,
    /// A pair of values is not split, but left to be proved with the help of invariants.
    pub trusts_pairs: bool,
}

/// The variables that stand for the value of a class.
pub struct Variables {
    pub provenance: Option<TermId>,
    /// All the bits, or a pointer's offset.
    pub number: TermId,
    pub poison: TermId,
}

impl Shape {
    /// The slots in `varying` are sure to vary.
    pub fn new(stage: &Stage, varying: BTreeSet<Slot>, carried: Carried) -> Self {
        let (may_be_poison, may_be_undef, known) = Default::default();
        let mut shape = Self {
            varying,
            classes: Vec::new(),
            may_be_poison,
            may_be_undef,
            known,
            carried,
            forgets: false,
            trusts_pairs: false,
        };
        shape.group_by_type(stage);
        shape
    }

    fn is_trusted(&self, class: &[Slot]) -> bool {
        self.trusts_pairs && matches!(class, [old, new] if old.side != new.side)
    }

    fn group_by_type(&mut self, stage: &Stage) {
        let mut classes: IndexMap<_, Vec<Slot>> = IndexMap::new();
        for &slot in &self.varying {
            classes.entry(stage.type_of(slot).ok_or(slot.part)).or_default().push(slot);
        }
        self.classes = classes.into_values().collect();
    }

    /// Gives up what takes no proof to see that `arrival` breaks, and says whether there was any.
    pub fn admit(&mut self, stage: &Stage, terms: &Terms, first: &Arrival, arrival: &Arrival) -> bool {
        let old = (self.varying.len(), self.carried.clone());
        for slot in first.slots().chain(arrival.slots()) {
            let lane = arrival.get(terms, slot);
            // A choice of `before` is made in its own region. A later one must not make it again.
            let is_chosen = (terms.marks(lane.bits) | terms.marks(lane.poison)).meets(slot.side.choices());
            // The lanes of a vector may share picks, so they cannot be renamed one at a time.
            let (kept, is_scalar) = (first.get(terms, slot), stage.is_scalar(slot));
            if is_chosen || lane != kept && !(is_scalar && is_renaming(terms, slot.side, kept, lane)) {
                self.varying.insert(slot);
            }
        }
        self.carried.keeps_contents &= arrival.shares_contents_with(first);
        self.carried.keeps_lives &= arrival.shares_lives_with(first);
        if self.varying.len() > old.0 {
            self.group_by_type(stage);
        }
        old != (self.varying.len(), self.carried.clone())
    }

    /// Lets two slots vary if the sides compute one value by different terms, as all its uses would differ too.
    pub fn unite(&mut self, prover: &mut Prover, stage: &Stage, approach: &Approach, is_new: impl Fn(Slot) -> bool) {
        let kept: Vec<_> = approach.arrival.slots().filter(|slot| !self.varying.contains(slot)).collect();
        let pairs = look_alikes(prover, stage, approach, &kept, is_new);
        if !pairs.is_empty() {
            self.varying.extend(pairs.into_iter().flatten());
            self.group_by_type(stage);
        }
    }

    /// Gives up the rest of what cannot be shown of an arrival, and says whether there was any.
    pub fn weaken(&mut self, prover: &mut Prover, stage: &Stage, approach: &Approach) -> bool {
        let (terms, Approach { arrival, region, premises, is_thorough }) = (prover.terms, approach);
        let (count, unknowns) = (self.classes.len(), prover.unknowns);
        self.classes = self
            .classes
            .iter()
            .flat_map(|class| match self.is_trusted(class) {
                true => vec![class.clone()],
                false => split(prover, stage, approach, class),
            })
            .collect();
        let mut is_weaker = self.classes.len() > count;
        let mut never = |condition: TermId| {
            let broken = terms.and(arrival.condition(terms), condition);
            let is_settled = !terms.marks(broken).meets(Side::Before.choices());
            terms.is_false(broken)
                || is_settled
                    && *is_thorough
                    && prover.holds(premises, &[Obligation::broken_by(broken)], Reach::Related)
        };
        // What is seen of a class is noted for all its slots, any of which may lead one later.
        for class in &self.classes {
            let (leader, lane) = (leader(class), arrival.get(terms, leader(class)));
            if leader.side == Side::After && !self.may_be_undef.contains(&leader) && !never(stage.is_undef(lane)) {
                self.may_be_undef.extend(class.iter().filter(|slot| slot.side == Side::After));
                is_weaker = true;
            }
        }
        let is_clean = !region.start.carried.may_be_undef;
        if !self.carried.may_be_undef
            && !(is_clean
                && (!stage.may_bring_undef(region, arrival)
                    || *is_thorough && never(stage.brings_undef(region, arrival))))
        {
            (self.carried.may_be_undef, is_weaker) = (true, true);
        }
        for class in &self.classes {
            let (leader, lane) = (leader(class), witness(unknowns, arrival, leader(class)));
            if !terms.is_false(lane.poison) {
                is_weaker |= !self.may_be_poison.contains(&leader);
                self.may_be_poison.extend(class);
            }
            let width = terms.width(lane.bits);
            // In a loop, the known bits of a number would be given up one by one.
            let open = match stage.type_of(leader) {
                Some(Scalar::Pointer(_)) => Bits::low_mask(width, width - PROVENANCE_BITS),
                Some(_) if !arrival.cut.is_in_cycle => Bits::zero(width),
                _ => Bits::ones(width),
            };
            let seen = terms.known(lane.bits);
            let mut seen = Known { min: seen.min.and(&open.not()), max: seen.max.or(&open) };
            // Compilers lean on the sign of a counter most, and with it known, its two extensions are one term.
            let is_counter = arrival.cut.is_in_cycle && class[0].side != leader.side && width > 1;
            if is_counter
                && matches!(stage.type_of(leader), Some(Scalar::Int(_)))
                && self.known.get(&leader).map_or(terms.known(lane.bits).is_negative(), Known::is_negative)
                    == Some(false)
                && *is_thorough
                && never(terms.and_not(terms.sign(lane.bits), lane.poison))
            {
                seen.max = seen.max.lshr(1);
            }
            for &slot in class {
                let known = self.known.entry(slot).or_insert_with(|| seen.clone());
                let wider = Known { min: known.min.and(&seen.min), max: known.max.or(&seen.max) };
                is_weaker |= slot == leader && wider.open() != known.open();
                *known = wider;
            }
        }
        is_weaker
    }

    pub fn variables(&self, stage: &Stage, terms: &Terms, cut: Cut, leader: Slot) -> Variables {
        let variable = |role, width, usual| stage.variable(cut, leader, role, width, usual);
        let poison = match self.may_be_poison.contains(&leader) {
            true => variable("poison", 1, Usual::Value(false.into())),
            false => terms.bool(false),
        };
        let width = self.known[&leader].min.width();
        let (provenance, number) = match (stage.type_of(leader), leader.part) {
            (Some(Scalar::Pointer(ty)), _) => (
                Some(variable("provenance", PROVENANCE_BITS, stage.usual_object())),
                variable("offset", ty.bits, Usual::Offset),
            ),
            (Some(Scalar::Float(format)), _) => (None, variable("value", width, Usual::Float(format))),
            (_, Part::Alive(_)) => (None, variable("value", width, Usual::Value(true.into()))),
            _ => (None, variable("value", width, Usual::Anything)),
        };
        Variables { provenance, number, poison }
    }

    /// The value of a class, or its settled one if it may be undef.
    pub fn value(&self, stage: &Stage, terms: &Terms, cut: Cut, leader: Slot) -> Lane {
        let Variables { provenance, number, poison } = self.variables(stage, terms, cut, leader);
        let (known, any) = (&self.known[&leader], terms.concat(provenance.into_iter().chain([number])));
        // Runs of bits, unlike a mask, come apart again when a pointer is taken to pieces.
        let bits: Vec<_> = (0..terms.width(any)).rev().collect();
        let run = |run: &[u32]| {
            let low = run[run.len() - 1];
            let source = if known.open().bit(low) { any } else { terms.constant(known.min.clone()) };
            terms.extract(source, low, run.len() as u32)
        };
        let open = known.open();
        Lane { bits: terms.concat(bits.chunk_by(|&a, &b| open.bit(a) == open.bit(b)).map(run)), poison }
    }

    /// What each slot holds at the start of the region.
    pub fn slots(&self, stage: &Stage, terms: &Terms, first: &Arrival) -> BTreeMap<Slot, Lane> {
        let mut slots: BTreeMap<_, _> = first.slots().map(|slot| (slot, first.get(terms, slot))).collect();
        for class in &self.classes {
            let (leader, cut) = (leader(class), first.cut);
            let (value, is_set) = (self.value(stage, terms, cut, leader), self.may_be_undef.contains(&leader));
            let own = |slot| if is_set { stage.any_set(cut, leader, slot, value) } else { value };
            slots.extend(class.iter().map(|&slot| (slot, own(slot))));
        }
        slots
    }

    /// Slots are compared one at a time. Those that share a choice of `before` must also hold together, with each
    /// other and with the rest of the region.
    pub fn joint_obligations(
        &self,
        stage: &Stage,
        unknowns: &Unknowns,
        region: &Region,
        arrival: &Arrival,
    ) -> Vec<Obligation> {
        let (terms, mut obligations, mut readers) = (unknowns.terms, Vec::new(), BTreeMap::<_, usize>::new());
        let readings = |slot: Slot| match (slot.side, slot.part, arrival.get(terms, slot)) {
            (Side::Before, Part::Value(node, _), lane) if !stage.is_scalar(slot) => {
                let picks = terms.marked_variables(&[lane.bits, lane.poison], Side::Before.undef_uses());
                picks.into_iter().map(|pick| (node, pick)).collect()
            }
            _ => Vec::new(),
        };
        arrival.slots().flat_map(readings).for_each(|reading| *readers.entry(reading).or_default() += 1);
        let members = self.classes.iter().flat_map(|class| class.iter().map(move |&slot| (slot, class)));
        for (reading, (slot, class)) in
            members.enumerate().filter(|(_, (slot, class))| slot.side == Side::Before && *slot != leader(class))
        {
            let lanes = [arrival.get(terms, slot), standard(unknowns, arrival, leader(class))];
            let roots: Vec<_> = lanes.iter().flat_map(|lane| [lane.bits, lane.poison]).collect();
            let mut own = Vec::new();
            if self.is_trusted(class) || roots.iter().any(|&root| terms.marks(root).meets(Side::Before.choices())) {
                own = stage.refinement(region, arrival, lanes, reading as u32);
            }
            // Past the cut each lane is read on its own, which `before` cannot follow if they share a reading.
            let is_shared = readings(slot).iter().any(|reading| readers[reading] > 1);
            own.extend(is_shared.then(|| Obligation::broken_by(arrival.when[1])));
            let subject = format!("that {} is the same on both sides", stage.describe(slot));
            obligations.extend(own.into_iter().map(|obligation| Obligation { subject: subject.clone(), ..obligation }));
        }
        obligations
    }

    /// Whether each side has a value of one type with no like on the other.
    pub fn has_split_pair(&self, stage: &Stage) -> bool {
        let is_like = |a: Slot, b: Slot| a.side != b.side && stage.type_of(a) == stage.type_of(b);
        self.unrelated().any(|a| self.unrelated().any(|b| is_like(a, b)))
    }

    /// The values that have no like on the other side.
    pub fn unrelated(&self) -> impl Iterator<Item = Slot> {
        let is_one_sided = |class: &&Vec<Slot>| class[0].side == leader(class).side;
        self.classes
            .iter()
            .filter(is_one_sided)
            .map(|class| leader(class))
            .filter(|it| matches!(it.part, Part::Value(..)))
    }
}
