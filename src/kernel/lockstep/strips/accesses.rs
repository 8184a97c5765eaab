//! Matches each lane that `after` loads or stores with an access of `before` in the same strip.
//!
//! The stores are the same, and two accesses change places only if they share no byte. So each load finds what its
//! partner does, the strip leaves the same memory, and that memory need not be modelled.

use super::Strip;
use super::forms::Place;
use super::lanes::{Lanes, Operand};
use super::trip::Trip;
use crate::encode::Side;
use crate::graph::{Aliasing, Effect, NodeId, Op, Scope, Type};
use crate::kernel::lockstep::facts::Fact;
use crate::kernel::lockstep::memory::{is_whole_bytes, plain_access};
use crate::kernel::lockstep::operators::{OperatorId, pointer_bits};
use crate::kernel::lockstep::path::Slot;
use crate::kernel::lockstep::values::{Symbol, Value};
use crate::work::{self, Weight};

/// An access to one scalar.
#[derive(Clone)]
pub struct Transfer {
    pub node: NodeId,
    pub trip: usize,
    pub pointer: Value,
    pub place: Place,
    pub size: i64,
    pub alignment: u64,
    pub guard: Value,
    pub is_store: bool,
    /// What it loads or stores.
    pub value: Value,
    /// The load of one such scalar, with its claims about aliasing.
    pub claims: OperatorId,
    /// The slots of its memory and of its epoch.
    pub home: [Slot; 2],
    pub state: Matching,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Matching {
    Open,
    Matched,
    /// A store for which `after` has made a fill or a copy before the loop.
    Hoisted,
}

impl Strip<'_, '_, '_> {
    pub(super) fn aliasing(&self, transfer: &Transfer) -> &Aliasing {
        self.values().operators.aliasing(transfer.claims).expect("it is a load")
    }

    /// Executes a load or a store, and gives what it has loaded.
    pub(super) fn access(&mut self, trip: &Trip, node: NodeId, operands: &[Operand], guard: Value) -> Option<Lanes> {
        let (side, graph) = (trip.side, self.executor.programs[trip.side as usize].graph);
        let Op::Effect(Effect::Load(access) | Effect::Store(access)) = &graph.nodes[node].op else { return None };
        let (stored, pointer, is_wanted) = (operands.get(2), operands[0].lanes[0], operands[1].lanes[0]);
        let ty = stored.map_or(&graph.nodes[node].ty, |it| &it.ty);
        let is_plain = is_whole_bytes(access) && access.fields[0].1 == *ty && access.aliasing.access_type.is_none();
        (is_plain && pointer_bits(&operands[0].ty) == Some(64) && (side == Side::After || is_wanted == self.always))
            .then_some(())?;
        let lane_type = Type::Scalar(ty.element()?);
        let lane = plain_access(&lane_type, access.aliasing.clone())?;
        if side == Side::Before {
            self.learn(Fact::Defined(pointer), guard);
        }
        let first = Transfer {
            node,
            trip: trip.number,
            pointer,
            place: self.place(pointer),
            size: lane.size as i64,
            alignment: access.alignment,
            guard: self.and(guard, is_wanted),
            is_store: stored.is_some(),
            value: pointer,
            claims: self.executor.reasoner.values.operators.id(&Op::Effect(Effect::Load(lane)), &lane_type),
            home: self.executor.home(side, node, 0),
            state: Matching::Open,
        };
        let mut loaded = Lanes::new();
        for at in 0..ty.lane_count() {
            let value = stored.map_or_else(|| self.symbol(&lane_type), |it| it.lanes[at]);
            let own = Transfer { place: first.place.plus(at as i64 * first.size), value, ..first.clone() };
            let value = if side == Side::Before { self.record(own) } else { self.pair(&own, at, ty.lane_count())? };
            loaded.extend(stored.is_none().then_some(value));
        }
        Some(loaded)
    }

    /// A load gives what an earlier one did, if no store lies between that could matter.
    fn record(&mut self, mut transfer: Transfer) -> Value {
        work::spend(Weight::Visit, self.olds.len());
        let same = self.olds.iter().rposition(|it| !transfer.is_store && self.is_alike(it, &transfer));
        // What a load claims says nothing on a trip that does not make it.
        let is_passed = |this: &mut Self, at: usize, store: usize| {
            let (load, place) = (&this.olds[at], &this.olds[store].place);
            (load.guard == this.always || load.place.distance(place).is_some()) && this.are_plainly_apart(at, store)
        };
        if let Some(at) = same
            && (at + 1..self.olds.len()).all(|other| !self.olds[other].is_store || is_passed(self, at, other))
        {
            transfer.value = self.olds[at].value;
        }
        self.olds.push_mut(transfer).value
    }

    fn is_alike(&self, old: &Transfer, new: &Transfer) -> bool {
        old.is_store == new.is_store && old.place == new.place && self.has_same_type(old, new)
    }

    fn has_same_type(&self, old: &Transfer, new: &Transfer) -> bool {
        self.values().info(old.value).ty == self.values().info(new.value).ty
    }

    /// For lane `at` of an access of `after`. Gives its value.
    fn pair(&mut self, new: &Transfer, at: usize, lanes: usize) -> Option<Value> {
        let Some(partner) = self.partner(new, at, lanes) else {
            // It is in a gap of an interleaved group. What it finds is not known.
            if !new.is_store && at > 0 && new.guard == self.always && self.is_harmless(new) {
                return Some(new.value);
            }
            return self.fail("an access of after has no partner");
        };
        let old = self.olds[partner].clone();
        let is_in_step = self.is_guarded_alike(&old, new);
        let guard = if is_in_step { old.guard } else { self.always };
        let is_covered = is_in_step || !new.is_store && self.is_covered(new);
        let is_allowed = self.has_same_home(&old, new)
            && self.claims_as_much(&old, new)
            && (is_covered || !new.is_store && self.is_harmless(new))
            && (at > 0 || self.is_aligned(new, guard) && self.meets_defined(new, &old, guard));
        if !is_allowed || new.is_store && !self.refines(old.value, new.value, guard) {
            return self.fail("an access of after does more than its partner");
        }
        self.partners.insert((new.node, self.olds.iter().position(|it| it.node == old.node)?));
        work::spend(Weight::Visit, self.olds.len());
        // Where the partner is not made, its claims do not hold. Those of the load do, for it is covered or has none.
        if !is_in_step && old.guard != self.always {
            self.olds[partner].claims = new.claims;
        }
        let mut finds_the_same = true;
        for store in (0..self.olds.len()).filter(|&it| it != partner) {
            match self.olds[store].state {
                _ if !self.olds[store].is_store => {}
                Matching::Hoisted => finds_the_same &= self.are_unrelated(store, partner),
                state if (state == Matching::Matched) != (store < partner) => self.require_apart(store, partner)?,
                _ => {}
            }
        }
        (self.olds[partner].state, self.olds[partner].claims) = (Matching::Matched, old.claims);
        Some(if finds_the_same { old.value } else { new.value })
    }

    /// Which one it is, is a guess: of several, the one whose trip goes with the lane.
    fn partner(&mut self, new: &Transfer, at: usize, lanes: usize) -> Option<usize> {
        work::spend(Weight::Visit, self.olds.len());
        let is_free = |old: &Transfer| !old.is_store || old.state == Matching::Open;
        let like = (0..self.olds.len()).filter(|&it| {
            let old = &self.olds[it];
            is_free(old) && old.is_store == new.is_store && self.has_same_type(old, new)
        });
        let mut like: Vec<_> = like.collect();
        like.sort_by_key(|&it| {
            (self.olds[it].state != Matching::Open, !new.is_store && self.olds[it].trip % lanes != at)
        });
        let same = like.iter().copied().find(|&it| self.olds[it].place == new.place);
        same.or_else(|| like.into_iter().filter(|_| lanes == 1).find(|&it| self.has_same_address(it, new)))
    }

    /// For addresses that are computed in different ways.
    fn has_same_address(&mut self, old: usize, new: &Transfer) -> bool {
        let Transfer { pointer, place, guard, .. } = self.olds[old].clone();
        let gap = place.offset.minus(&new.place.offset);
        match place.root == new.place.root {
            true => self.trips == 1 && self.is_invariant(&gap) && self.are_equal(&place.offset, &new.place.offset),
            false => self.is_congruent(pointer, new.pointer, guard),
        }
    }

    /// Whether `new` happens just when `old` does. Its guard is then defined.
    fn is_guarded_alike(&mut self, old: &Transfer, new: &Transfer) -> bool {
        let is_alike = old.guard == new.guard
            || old.guard != self.always && new.guard != self.always && self.refines(old.guard, new.guard, self.always);
        if is_alike && old.guard != new.guard {
            self.learn(Fact::Defined(new.guard), self.always);
        }
        is_alike
    }

    /// Whether `before` accesses the bytes on every trip, whichever way it goes.
    fn is_covered(&mut self, new: &Transfer) -> bool {
        let is_write_only = self.executor.reasoner.layout.interface.is_write_only;
        let covers = |old: &&Transfer| {
            old.place == new.place
                && old.size == new.size
                && !(old.is_store && is_write_only)
                && self.claims_as_much(old, new)
        };
        let guards: Vec<_> = self.olds.iter().filter(covers).map(|it| it.guard).collect();
        let is_covered = guards.contains(&self.always)
            || guards.len() > 1 && {
                let any = guards.into_iter().reduce(|sofar, guard| self.operate("llvm.or", &[], &[sofar, guard], 1));
                any.is_some_and(|any| self.refines(any, self.always, self.always))
            };
        self.obligations.push((Fact::Defined(new.guard), self.always));
        is_covered
    }

    /// Whether a load that `before` may not make claims nothing, and is of bytes that are there.
    fn is_harmless(&mut self, new: &Transfer) -> bool {
        *self.aliasing(new) == Aliasing::NONE
            && self.executor.reasoner.may_speculate(new.place.root)
            && (self.is_within_global(new) || self.lies_between(new))
    }

    /// Whether `before` loads bytes on either side of it, which are then of one object.
    fn lies_between(&self, new: &Transfer) -> bool {
        let made = self.olds.iter().filter(|it| it.guard == self.always && !it.is_store);
        let extents = made.filter_map(|it| new.place.distance(&it.place).map(|start| (start, start + it.size)));
        extents.clone().any(|(start, _)| start <= 0) && extents.clone().any(|(_, end)| end >= new.size)
    }

    /// On every trip.
    fn is_within_global(&mut self, new: &Transfer) -> bool {
        let Some(count) = self.count.as_constant().filter(|it| (1..1 << 30).contains(it)) else { return false };
        let Some((step, Some(first))) =
            self.as_affine(&new.place.offset).map(|(step, first)| (step, first.as_constant()))
        else {
            return false;
        };
        let ends = [first, first.wrapping_add(step * (count - self.trips as i64))];
        let is_global = matches!(self.values().symbol(new.place.root), Some(Symbol::Global(_)));
        is_global
            && ends.into_iter().all(|start| {
                (0..1 << 40).contains(&start)
                    && self.executor.reasoner.is_inside_object(new.place.root, (start + new.size) as u64)
            })
    }

    /// Both are to the shared memory, or to one private object.
    fn has_same_home(&self, old: &Transfer, new: &Transfer) -> bool {
        matches!((old.home[0], new.home[0]), (Slot::Own(_, first), Slot::Own(_, second)) if first == second)
    }

    /// Apart from the scopes that only `after` has, which are justified for the loop as a whole.
    fn claims_as_much(&self, old: &Transfer, new: &Transfer) -> bool {
        let mut claims = self.aliasing(new).clone();
        let is_old = |scope: &Scope| !self.new_domains.contains(&scope.domain);
        claims.scopes.retain(is_old);
        claims.excluded.retain(is_old);
        self.aliasing(old).claims_as_much_as(&claims)
    }

    fn is_aligned(&mut self, new: &Transfer, guard: Value) -> bool {
        let divides = |distance: i64| (distance as u64).is_multiple_of(new.alignment);
        let shows = |old: &Transfer| {
            let gap = old.place.offset.minus(&new.place.offset);
            let is_in_step =
                old.place.root == new.place.root && divides(gap.offset) && gap.terms.iter().all(|it| divides(it.1));
            (old.guard == self.always || old.guard == guard)
                && old.alignment >= new.alignment
                && (is_in_step || old.place.root != new.place.root && old.pointer == new.pointer)
        };
        let offset = &new.place.offset;
        new.alignment == 1
            || self.olds.iter().any(shows)
            || divides(offset.offset)
                && offset.terms.iter().all(|it| divides(it.1))
                && self.executor.reasoner.shows_aligned(new.place.root, new.alignment, &self.path.facts)
    }

    fn meets_defined(&mut self, new: &Transfer, old: &Transfer, guard: Value) -> bool {
        guard == old.guard && self.is_congruent(old.pointer, new.pointer, guard)
            || self.meets(Fact::Defined(new.pointer), guard)
    }
}
