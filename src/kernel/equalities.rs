//! Replaces values of `after` by values of `before` while a region is executed, as SAT sweeping merges nodes.
//!
//! Each value must refine its replacement in every state. The region then does no less than `after` really does.

use crate::decide::{Answer, Effort, Prover};
use crate::encode::{Lane, Mediator, Side};
use crate::graph::NodeId;
use crate::simulation::Equality;
use crate::term::{TermId, Terms};

/// What an [`Equality`] comes to for two lanes.
pub struct Merge {
    pub replacement: Lane,
    /// The lane of `after` refines the replacement if this never holds.
    pub broken: TermId,
}

impl Merge {
    pub fn new(terms: &Terms, [old, new]: [Lane; 2], is_negated: bool, adds_poison: bool) -> Self {
        let bits = if is_negated { terms.not(old.bits) } else { old.bits };
        let differs = terms.ne(bits, new.bits);
        let poison = if adds_poison { terms.or(old.poison, new.poison) } else { new.poison };
        Self {
            replacement: Lane { bits, poison },
            broken: if adds_poison { terms.and_not(differs, poison) } else { differs },
        }
    }

    /// A choice or a reading of undef belongs to one side, and must not pass to the other or be lost.
    pub fn may_involve(terms: &Terms, side: Side, lane: Lane) -> bool {
        !(terms.marks(lane.bits) | terms.marks(lane.poison)).meets(side.freedoms())
    }
}

pub(super) struct Merger<'m, 'p> {
    prover: &'m mut Prover<'p>,
    /// Those that are still to come.
    equalities: &'m [Equality],
    lanes: [Vec<Lane>; 2],
}

impl<'m, 'p> Merger<'m, 'p> {
    pub fn new(prover: &'m mut Prover<'p>, equalities: &'m [Equality]) -> Self {
        Self { prover, equalities, lanes: Default::default() }
    }

    /// An equality that cannot be shown is not used, and holds up those after it.
    pub fn has_shown_all(&self) -> bool {
        self.equalities.is_empty()
    }

    fn replacement(&mut self, position: usize, new: Lane) -> Option<Lane> {
        let (terms, (equality, rest)) = (self.prover.terms, self.equalities.split_first()?);
        let old = *self.lanes[0].get(equality.before.position).filter(|_| equality.after.position == position)?;
        let are_plain = Merge::may_involve(terms, Side::Before, old) && Merge::may_involve(terms, Side::After, new);
        (are_plain && terms.width(old.bits) == terms.width(new.bits)).then_some(())?;
        let merge = Merge::new(terms, [old, new], equality.is_negated, equality.adds_poison);
        matches!(self.prover.satisfy(merge.broken, Effort::Brief), Answer::Never).then_some(())?;
        self.equalities = rest;
        Some(merge.replacement)
    }
}

impl Mediator for Merger<'_, '_> {
    fn mediate(&mut self, side: Side, _: NodeId, lane: Lane) -> Lane {
        let position = self.lanes[side as usize].len();
        self.lanes[side as usize].push(lane);
        if side == Side::After { self.replacement(position, lane).unwrap_or(lane) } else { lane }
    }
}
