//! What it takes for `after` to refine `before`, as one question for each thing that can be observed.

mod aliasing;
mod effective_types;
mod exceptions;
mod flat;
mod observations;
mod ordering;
mod races;

use super::memory::{Class, Pointer, Version};
use super::run::{Run, Seen};
use super::world::World;
use super::{Lane, Side};
use crate::graph::Scalar;
use crate::term::{TermId, Terms, Usual};
use crate::verdict::{Doubt, Kind, ModelDoubt};

#[derive(Clone)]
pub struct Obligation {
    pub kind: Kind,
    pub broken: TermId,
    /// What is observed, as the subject of a sentence.
    pub subject: String,
    /// What `before` and `after` show there, if it is a value.
    pub shown: Option<(Scalar, [Lane; 2])>,
    /// Terms of `before` and of `after` that must agree, which suggests how `before` should choose.
    pub counterparts: Vec<[TermId; 2]>,
    pub locus: Locus,
}

/// Where an obligation is broken. Its moments are positions in the traces of `before` and `after`.
#[derive(Clone, Copy, Default)]
pub enum Locus {
    #[default]
    Elsewhere,
    /// A lane of what is returned, passed or left in a register. A callee's address is not counted.
    Operand {
        moments: [usize; 2],
        index: usize,
        lane: usize,
    },
    Memory {
        moments: [usize; 2],
        range: MemoryRange,
    },
    /// One byte of flat memory.
    Address {
        moments: [usize; 2],
        address: TermId,
    },
    /// An event of `after` that `before` lacks there.
    Event(usize),
    /// A store of `after` to bytes that `before` does not write.
    NewStore(usize),
    /// Two steps of `after` that need an order.
    Unordered([usize; 2]),
}

/// Some bytes in a state of each side.
#[derive(Clone, Copy)]
pub struct MemoryRange {
    pub(super) versions: [Version; 2],
    pub object: TermId,
    pub offset: TermId,
    pub count: u32,
}

pub(super) struct List<'a> {
    pub world: &'a World<'a>,
    pub terms: &'a Terms,
    pub runs: [&'a Run; 2],
    pub obligations: Vec<Obligation>,
    pub doubts: Vec<(TermId, Doubt)>,
    /// Those that hold even where `after` has UB.
    pub claim_doubts: Vec<(TermId, Doubt)>,
    /// Tells apart the readings that observers make of undef values.
    pub looks: u32,
}

impl Obligation {
    pub fn broken_by(broken: TermId) -> Self {
        Self {
            kind: Kind::Ub,
            broken,
            subject: String::new(),
            shown: None,
            counterparts: Vec::new(),
            locus: Locus::Elsewhere,
        }
    }
}

impl<'a> List<'a> {
    pub fn new(world: &'a World<'a>, runs: [&'a Run; 2]) -> Self {
        Self {
            world,
            terms: world.terms,
            runs,
            obligations: Vec::new(),
            doubts: Vec::new(),
            claim_doubts: Vec::new(),
            looks: 0,
        }
    }

    /// For a list that is checked together with one that has made up to `looks` readings.
    pub fn continuing(self, looks: u32) -> Self {
        Self { looks, ..self }
    }

    pub fn require(&mut self, kind: Kind, broken: TermId, subject: &str) {
        self.push(Obligation { kind, subject: subject.into(), ..Obligation::broken_by(broken) });
    }

    pub fn push(&mut self, obligation: Obligation) {
        if !self.terms.is_false(obligation.broken) {
            self.obligations.push(obligation);
        }
    }

    /// Notes where the obligations that `add` adds would be broken, unless they say so themselves.
    pub fn at(&mut self, locus: Locus, add: impl FnOnce(&mut Self)) {
        let first = self.obligations.len();
        add(self);
        let unplaced = self.obligations[first..].iter_mut().filter(|it| matches!(it.locus, Locus::Elsewhere));
        unplaced.for_each(|obligation| obligation.locus = locus);
    }

    pub fn doubt(&mut self, condition: TermId, reason: impl Into<Doubt>) {
        if !self.terms.is_false(condition) {
            self.doubts.push((condition, reason.into()));
        }
    }

    /// An obligation that can stop a proof and cannot refute. It does not stand in the way of other counterexamples.
    pub fn require_doubtfully(&mut self, condition: TermId, subject: &str, doubt: impl Into<Doubt>) {
        self.push_doubtfully(Obligation { subject: subject.into(), ..Obligation::broken_by(condition) }, doubt);
    }

    /// `condition`, and a switch. A counterexample to another obligation turns that off, and is then free of the doubt.
    fn suspected(&self, condition: TermId) -> TermId {
        self.terms
            .and(condition, self.world.scenario.function("a suspicion is true", 1, Usual::Value(false.into()), &[]))
    }

    fn push_doubtfully(&mut self, obligation: Obligation, doubt: impl Into<Doubt>) {
        if !self.terms.is_false(obligation.broken) {
            let broken = self.suspected(obligation.broken);
            self.push(Obligation { broken, ..obligation });
            self.doubt(broken, doubt);
        }
    }

    /// Under `condition`, whoever sees `new` sees nothing that `old` could not show.
    pub fn refines(
        &mut self,
        condition: TermId,
        Seen { ty, lane: old }: Seen,
        new: Lane,
        subject: &str,
        kind: Option<Kind>,
    ) {
        let terms = self.terms;
        let mut looks = vec![(Kind::Value, [old, new])];
        // A choice that is made once can match any one reading of an undef value, but not two.
        let before_marks = terms.marks(old.bits) | terms.marks(old.poison) | terms.marks(condition);
        if before_marks.meets(Side::Before.choices())
            && (terms.marks(new.bits) | terms.marks(new.poison)).meets(Side::After.undef_uses())
        {
            looks.push((Kind::Undef, self.look([old, new])));
        }
        for (value_kind, [old, new]) in looks {
            let matters = terms.and_not(condition, old.poison);
            let (differs, bits) = match ty {
                Scalar::Pointer(pointer) => {
                    self.pointers_differ(terms.and_not(matters, new.poison), [old.bits, new.bits], pointer.bits)
                }
                _ => (terms.all([matters, terms.not(new.poison), terms.ne(old.bits, new.bits)]), [old.bits, new.bits]),
            };
            let shown = Some((ty, [Lane { bits: bits[0], ..old }, Lane { bits: bits[1], ..new }]));
            let poisons = [old.poison, new.poison];
            for (own, broken, counterparts) in [
                (Kind::Poison, terms.and(matters, new.poison), vec![poisons]),
                (value_kind, differs, vec![bits, poisons]),
            ] {
                self.push(Obligation {
                    kind: kind.unwrap_or(own),
                    broken,
                    subject: subject.into(),
                    shown,
                    counterparts,
                    locus: Locus::Elsewhere,
                });
            }
        }
    }

    /// An offset that is any other's equal only by chance.
    pub fn probe(&mut self) -> TermId {
        self.looks += 1;
        self.world.scenario.unknowns.probe(self.looks)
    }

    /// New readings of a lane of each side.
    pub fn look(&mut self, lanes: [Lane; 2]) -> [Lane; 2] {
        self.look_together([lanes])[0]
    }

    /// One new reading of all of these.
    pub fn look_together(&mut self, lanes: impl IntoIterator<Item = [Lane; 2]>) -> Vec<[Lane; 2]> {
        self.looks += 1;
        let look = |side, lane| self.world.scenario.unknowns.look(side, self.looks, lane);
        lanes.into_iter().map(|[old, new]| [look(Side::Before, old), look(Side::After, new)]).collect()
    }

    /// Whether `condition` holds and the second pointer does not refine the first; and the two without their addresses.
    /// A pointer that can access nothing is refined by any with its address.
    fn pointers_differ(&mut self, condition: TermId, seen: [TermId; 2], width: u32) -> (TermId, [TermId; 2]) {
        let terms = self.terms;
        let (bits, addresses) = (seen.map(|seen| terms.above(seen, width)), seen.map(|seen| terms.resize(seen, width)));
        let [old, new] = bits.map(|bits| Pointer::of(terms, bits));
        let same_address = terms.eq(addresses[0], addresses[1]);
        let is_powerless = terms.or(terms.is_zero(old.object), terms.is_zero(addresses[0]));
        let is_same = terms.and(terms.eq(old.object, new.object), terms.eq(old.offset, new.offset));
        let differs = terms.and_not(condition, terms.or(is_same, terms.and(is_powerless, same_address)));
        let is_guessed = terms.or(old.is_guessed(terms), new.is_guessed(terms));
        self.doubt(terms.all([differs, same_address, is_guessed]), ModelDoubt::GuessedProvenance);
        self.doubt_if_moved(differs, [old.object, new.object]);
        let is_within_one =
            terms.all([differs, terms.eq(old.object, new.object), Class::is_private(terms, old.object)]);
        self.doubt(
            terms.and(is_within_one, terms.bool(self.world.survey.objects_are_renamed)),
            ModelDoubt::MovedObjects,
        );
        (differs, bits)
    }

    fn doubt_if_moved(&mut self, condition: TermId, [old, new]: [TermId; 2]) {
        let (terms, world) = (self.terms, self.world);
        let is_local = terms.and(terms.bool(world.survey.objects_may_move), Class::is_private(terms, old));
        let is_movable = terms.or(is_local, terms.and(world.objects.is_constant(old), world.objects.is_constant(new)));
        self.doubt(terms.all([condition, is_movable, terms.ne(old, new)]), ModelDoubt::MovedObjects);
    }
}
