//! Shows that what `after` does is not UB, mostly because `before` does the like.

use super::facts::{Fact, FactId, FactSet, Manner, Touch};
use super::memory::Cell;
use super::objects::Reach;
use super::operators::{Kind, OperatorId};
use super::reasoner::{Claim, Effort, Reasoner};
use super::values::{Head, Symbol, Value};
use crate::bits::Bits;
use crate::graph::{Aliasing, Effect, FnAttr, Op, Scalar, Type, Use};
use crate::work::{self, Weight};

/// A fact that may stand for an obligation is looked for among this many, and the likeliest few get some effort.
const FACTS_SEARCHED: usize = 400;
const CANDIDATES_TRIED: usize = 3;

/// What a pointer must be, not to be poison.
enum Demand {
    Aligned(u64),
    Inside,
}

impl Reasoner<'_, '_> {
    /// None if no rule settles it.
    pub(super) fn derives(&mut self, fact: Fact, set: &FactSet, effort: Effort) -> Option<bool> {
        let holds = match fact {
            Fact::Among(value, keys) => {
                let arm = self.arm_taken(value, set);
                if arm != value {
                    return Some(self.prove(Claim::Fact(fact.about(arm)), set, effort));
                }
                if let Some(bits) = self.values.bits(value) {
                    return Some(self.facts.keys(keys).has(bits));
                }
                let is_stronger = |known: &(FactId, Fact)| matches!(known.1, Fact::Among(_, own) if self.facts.keys(own).is_subset(self.facts.keys(keys)));
                let found = self.facts.about(set, value).find(is_stronger);
                self.grounds.extend(found.map(|(id, _)| id));
                found.is_some()
            }
            Fact::Defined(value) => match self.values.op(value) {
                Some(Op::Poison | Op::Undef) => return Some(false),
                _ => {
                    self.is_plainly_defined(value)
                        || self.by_extent(value, set, effort).is_some()
                        || self.by_counterpart(fact, set, effort)
                }
            },
            Fact::Safe(risk) => {
                self.is_plain_division(risk)
                    || self.by_counterpart(fact, set, effort)
                    || self.by_accesses(risk, set, effort).is_some()
            }
            Fact::Allowed(touch) => {
                self.is_private_access(touch, set)
                    || self.is_covered(touch, set, effort)
                    || self.by_counterpart(fact, set, effort)
            }
            Fact::Read(..) | Fact::Chosen(_) | Fact::Followed(_) => return Some(false),
        };
        holds.then_some(true)
    }

    pub fn is_plainly_defined(&self, value: Value) -> bool {
        match self.values.symbol(value) {
            Some(Symbol::Global(_) | Symbol::Object(_) | Symbol::Allocation) => true,
            _ => {
                self.values.bits(value).or(self.values.fixed_address(value)).is_some()
                    || self.values.frozen(value).is_some()
            }
        }
    }

    /// By a constant other than 0 and -1. These are common, and need no search for a counterpart.
    pub fn is_plain_division(&self, risk: Value) -> bool {
        self.values.operator(risk).is_some_and(|it| self.is_safe_division(it, self.values.operands(risk)))
    }

    pub(super) fn is_safe_division(&self, operator: OperatorId, operands: &[Value]) -> bool {
        let Op::Encoded(operation) = self.values.operators.op(operator) else { return false };
        matches!(&*operation.name, "llvm.udiv" | "llvm.urem" | "llvm.sdiv" | "llvm.srem")
            && self.values.bits(operands[1]).is_some_and(|it| !it.is_zero() && !it.not().is_zero())
    }

    /// A pointer with a flag or an attribute is defined if its base is, and the accesses around it bear that out.
    fn by_extent(&mut self, pointer: Value, set: &FactSet, effort: Effort) -> Option<()> {
        let (Op::Encoded(operation), &Type::Scalar(Scalar::Pointer(ty))) =
            (self.values.op(pointer)?, self.values.ty(pointer))
        else {
            return None;
        };
        let (operands, mark) = (self.values.operands(pointer).clone(), self.grounds.len());
        let amounts =
            || operands[1..].iter().map(|&it| self.values.bits(it).and_then(Bits::to_u64).filter(|&it| it < 1 << 30));
        let demand = match &*operation.name {
            "llvm.attribute.nonnull" if !ty.null_is_valid => Demand::Inside,
            "llvm.attribute.align" => Demand::Aligned(amounts().next()?.filter(|it| it.is_power_of_two())?),
            // No step is backwards or wraps, so each lies between the two ends.
            "llvm.getelementptr" if ty.bits == 64 && operation.numbers.iter().all(|it| (0..1 << 28).contains(it)) => {
                (operands.len() <= 8 && amounts().all(|it| it.is_some())).then_some(Demand::Inside)?
            }
            _ => return None,
        };
        let [from, to] = [operands[0], pointer].map(|it| self.values.address(it));
        let holds = match demand {
            Demand::Aligned(alignment) => self.is_aligned(to, alignment, set),
            Demand::Inside => self.is_within_accessed(from, to, set),
        };
        let holds = holds && self.prove(Claim::Fact(Fact::Defined(operands[0])), set, effort.min(Effort::Local));
        self.grounds.truncate(if holds { usize::MAX } else { mark });
        holds.then_some(())
    }

    /// Whether two addresses are in or just past an object, as are some bytes on either side that have been accessed.
    fn is_within_accessed(&mut self, from: Value, to: Value, set: &FactSet) -> bool {
        let Some(length @ 0..) = self.values.distance(from, to) else { return false };
        if self.is_inside_object(from, length.unsigned_abs().max(1)) {
            return true;
        }
        let touches = || {
            self.facts.about(set, self.values.root(from)).take(FACTS_SEARCHED).filter_map(|(id, fact)| {
                let Fact::Allowed(touch @ Touch { size: 1..0x4000_0000, .. }) = fact else { return None };
                let start = self.values.distance(from, touch.address).filter(|it| it.unsigned_abs() < 1 << 30)?;
                Some((id, start..start + touch.size as i64))
            })
        };
        let ends = touches().find(|it| it.1.start <= 0).zip(touches().find(|it| it.1.end >= length && it.1.end > 0));
        let ends = ends.map(|(first, last)| [first.0, last.0]);
        self.grounds.extend(ends.into_iter().flatten());
        ends.is_some()
    }

    /// Looks for a fact of the same kind about something that the subject refines.
    fn by_counterpart(&mut self, wanted: Fact, set: &FactSet, effort: Effort) -> bool {
        let latest: Vec<_> = self.facts.latest(set, FACTS_SEARCHED).collect();
        work::spend(Weight::Visit, 2 * latest.len());
        let mut candidates: Vec<_> =
            latest.into_iter().filter_map(|(id, known)| Some((self.unlikeness(id, known, wanted)?, id))).collect();
        candidates
            .sort_by_key(|&(unlikeness, id)| (unlikeness, (unlikeness[2] || unlikeness[3]).then_some(!id.raw()), id));
        let likeliest = candidates.iter().take(CANDIDATES_TRIED).map(|&(_, id)| (id, effort));
        let mut tries =
            candidates.iter().take(8 * CANDIDATES_TRIED).map(|&(_, id)| (id, Effort::Congruence)).chain(likeliest);
        let found = tries.find(|&(id, effort)| self.stands_for(self.facts.get(id), wanted, set, effort));
        self.grounds.extend(found.map(|(id, _)| id));
        self.facts.spent.extend(found.map(|(id, _)| id));
        found.is_some()
    }

    /// A guess, the lower the better. None if `known` cannot stand for `wanted`.
    fn unlikeness(&mut self, id: FactId, known: Fact, wanted: Fact) -> Option<[bool; 5]> {
        let (old, new) = (known.subject(), wanted.subject());
        let fits = match (known, wanted) {
            (Fact::Defined(_), Fact::Defined(_)) => true,
            (Fact::Safe(_), Fact::Safe(_)) => {
                self.values.operators.is_weaker(self.values.operator(new)?, self.values.operator(old)?)
            }
            (Fact::Allowed(old), Fact::Allowed(new)) => old.size >= new.size && self.is_as_demanding(old, new),
            _ => false,
        };
        (fits && self.values.info(old).ty == self.values.info(new).ty).then_some(())?;
        let [from, to] = [old, new].map(|it| self.values.address(it));
        let shape = |it| {
            (self.values.offset(it), self.values.operands(it).len(), std::mem::discriminant(&self.values.head(it)))
        };
        let is_other_epoch =
            matches!((known, wanted), (Fact::Allowed(old), Fact::Allowed(new)) if old.epoch != new.epoch);
        let is_known =
            from == to || self.refinements.get(&from) == Some(&to) || self.refinements.get(&old) == Some(&new);
        let is_elsewhere = self.values.distance(from, to).is_some_and(|distance| distance != 0);
        (!is_elsewhere).then_some([
            is_other_epoch,
            !is_known,
            id < self.facts.recent,
            self.facts.spent.contains(&id),
            shape(from) != shape(to),
        ])
    }

    fn stands_for(&mut self, known: Fact, wanted: Fact, set: &FactSet, effort: Effort) -> bool {
        match (known, wanted) {
            (Fact::Allowed(old), Fact::Allowed(new)) => {
                self.refines(old.epoch, new.epoch, set, effort.min(Effort::Local))
                    && self.refines(old.address, new.address, set, effort)
                    && [old, new]
                        .iter()
                        .any(|it| old.alignment >= new.alignment || self.is_aligned(it.address, new.alignment, set))
            }
            (Fact::Safe(old), Fact::Safe(new)) if self.values.kind(new) == Some(Kind::Erratic) => {
                self.operands_are_equal(old, new, set, effort)
            }
            (Fact::Safe(old), Fact::Safe(new)) => self.operands_refine(old, new, set, effort),
            _ => self.refines(known.subject(), wanted.subject(), set, effort),
        }
    }

    /// A fill or a copy of a constant length is safe if its accesses are, and they do not overlap where they must not.
    fn by_accesses(&mut self, risk: Value, set: &FactSet, effort: Effort) -> Option<()> {
        let (claims, operands) = (self.values.operator(risk)?, self.values.operands(risk).clone());
        (self.values.kind(risk)? == Kind::Block).then_some(())?;
        let (size, mut cells) = (self.values.bits(operands[0])?.to_u64()?, Vec::new());
        for (place, manner) in operands[1..].chunks(2).zip([Manner::Write, Manner::Read]) {
            let touch =
                Touch { address: self.values.address(place[0]), epoch: place[1], size, alignment: 1, manner, claims };
            let mut facts = [Fact::Allowed(touch), Fact::Defined(place[0])].into_iter();
            facts.all(|fact| self.prove(Claim::Fact(fact), set, effort)).then_some(())?;
            cells.push(Cell { address: Some(touch.address), size: Some(size), claims: None });
        }
        let is_memcpy = |this: &Self, risk| {
            matches!(this.values.op(risk), Some(Op::Effect(Effect::Copy { may_overlap: false, .. })))
        };
        if !is_memcpy(self, risk) || self.layout.are_disjoint(&self.values, cells[0], cells[1]) {
            return Some(());
        }
        let copies: Vec<_> = self
            .facts
            .latest(set, FACTS_SEARCHED)
            .filter(|it| matches!(it.1, Fact::Safe(it) if is_memcpy(self, it)))
            .collect();
        let (id, _) = copies.into_iter().find(|&(_, copy)| {
            let operands = self.values.operands(copy.subject()).clone();
            let size = self.values.bits(operands[0]).and_then(|length| length.to_u64());
            let [to, from] =
                [1, 3].map(|at| Cell { address: Some(self.values.address(operands[at])), size, claims: None });
            let start = |whole: Cell, part: Cell| self.values.distance(whole.address?, part.address?);
            self.values.contains(to, cells[0]) && start(to, cells[0]) == start(from, cells[1])
        })?;
        self.grounds.push(id);
        Some(())
    }

    /// The epoch of a private object is whether it is alive.
    fn is_private_access(&mut self, touch: Touch, set: &FactSet) -> bool {
        let Some(&Symbol::Object(id)) = self.values.symbol(self.values.root(touch.address)) else { return false };
        let object = &self.layout.objects.all[id];
        object.reach == Reach::Private
            && self.values.bits(touch.epoch).is_some_and(|is_alive| is_alive.is_one())
            && self.is_inside_object(touch.address, touch.size)
            && self.is_aligned(touch.address, touch.alignment, set)
    }

    fn claims(&self, touch: Touch) -> &Aliasing {
        const NONE: &Aliasing = &Aliasing::NONE;
        self.values.operators.aliasing(touch.claims).unwrap_or(NONE)
    }

    /// Whether `old` is UB whenever `new` is, if they are of the same bytes at the same time, and aligned.
    fn is_as_demanding(&self, old: Touch, new: Touch) -> bool {
        let is_implied = match (old.manner, new.manner) {
            (_, Manner::Probe) | (Manner::Write, Manner::Write) | (Manner::Read, Manner::Read | Manner::Load) => true,
            (Manner::Load, Manner::Load) => true,
            (Manner::Write, Manner::Read | Manner::Load) => !self.layout.interface.is_write_only,
            (Manner::Probe, Manner::Load) => self.may_speculate(new.address),
            _ => false,
        };
        is_implied && self.claims(old).claims_as_much_as(self.claims(new))
    }

    /// Whether a load from bytes that are there breaks no promise of `after`, and reads no dead object that it must not.
    pub fn may_speculate(&self, address: Value) -> bool {
        let (after, root) = (&self.layout.graphs[1], self.values.symbol(self.values.root(address)));
        let (attributes, has_noalias) = (&after.attributes, after.pointees.iter().any(|it| it.noalias));
        let may_read = |at: usize| !attributes.forbidden_for(at).contains(Use::Read);
        match root {
            Some(&Symbol::Global(at)) if self.layout.interface.globals[at].is_constant => true,
            _ if has_noalias => false,
            Some(Symbol::Global(_)) => !attributes.has(FnAttr::NoOtherRead),
            Some(&Symbol::Argument(at)) => !attributes.has(FnAttr::NoArgRead) && may_read(at),
            _ => {
                attributes.function.is_disjoint(FnAttr::NoArgRead | FnAttr::NoOtherRead)
                    && (0..after.inputs.len()).all(may_read)
                    && after.target.dead_stack_reads_poison
            }
        }
    }

    /// Whether accesses of `before` at constant distances take in all the bytes.
    fn is_covered(&mut self, wanted: Touch, set: &FactSet, effort: Effort) -> bool {
        let root = self.values.root(wanted.address);
        let pointees = &self.layout.graphs[0].pointees;
        let stays = !self.layout.interface.frees
            && matches!(self.values.symbol(root), Some(&Symbol::Argument(at)) if pointees.get(at).is_some_and(|it| it.stays_alive));
        let near = self.facts.about(set, root).filter_map(|(id, known)| {
            let Fact::Allowed(known) = known else { return None };
            let start = i128::from(self.values.distance(wanted.address, known.address)?);
            let bytes = start..start + i128::from(known.size);
            let meets = bytes.start < wanted.size.into() && bytes.end > 0;
            (meets && self.is_as_demanding(known, wanted)).then_some((id, known, bytes))
        });
        let mut near: Vec<_> = near.take(FACTS_SEARCHED).collect();
        near.sort_by_key(|(_, known, bytes)| (bytes.start, known.epoch != wanted.epoch));
        let (mut covered, mut other_epochs) = (0, 0);
        for (id, known, bytes) in near {
            let is_timely = |this: &mut Self, other_epochs: &mut usize| {
                known.epoch == wanted.epoch || stays && known.manner == Manner::Probe || {
                    *other_epochs += 1;
                    *other_epochs <= CANDIDATES_TRIED
                        && this.refines(known.epoch, wanted.epoch, set, effort.min(Effort::Local))
                }
            };
            if bytes.contains(&covered) && is_timely(self, &mut other_epochs) {
                self.grounds.push(id);
                covered = bytes.end;
            }
        }
        covered >= wanted.size.into() && self.is_aligned(wanted.address, wanted.alignment, set)
    }

    pub fn shows_aligned(&mut self, address: Value, alignment: u64, set: &FactSet) -> bool {
        let holds = self.is_aligned(address, alignment, set);
        self.grounds.clear();
        holds
    }

    /// By the alignment of its object, or of another access that has been made.
    pub(super) fn is_aligned(&mut self, address: Value, alignment: u64, set: &FactSet) -> bool {
        let (root, divides) = (self.values.root(address), |distance: i64| (distance as u64).is_multiple_of(alignment));
        let has_aligned_steps = |address| self.values.indices(address).all(|(_, scale)| divides(scale));
        let own = match self.values.symbol(root) {
            Some(&Symbol::Object(id)) => self.layout.objects.all[id].alignment,
            Some(&Symbol::Global(at)) => self.layout.interface.globals[at].alignment,
            _ => 1,
        };
        if own >= alignment && divides(self.values.offset(address)) && has_aligned_steps(address) {
            return true;
        }
        let shows = |known: &(FactId, Fact)| {
            let Fact::Allowed(known) = known.1 else { return false };
            let is_in_step = self.values.distance(known.address, address).is_some()
                || has_aligned_steps(address) && has_aligned_steps(known.address);
            let distance = self.values.offset(address).wrapping_sub(self.values.offset(known.address));
            known.alignment >= alignment && is_in_step && divides(distance)
        };
        let found = self.facts.about(set, root).find(shows);
        self.grounds.extend(found.map(|(id, _)| id));
        found.is_some()
    }

    /// Whether the bytes are within a named object, whatever has been executed.
    pub fn is_inside_object(&self, address: Value, size: u64) -> bool {
        let root = self.values.root(address);
        let room = match self.values.symbol(root) {
            Some(&Symbol::Object(id)) => Some(self.layout.objects.all[id].size),
            Some(&Symbol::Global(at)) => self.layout.interface.globals[at].size,
            _ => None,
        };
        let cell = |address, size| Cell { address: Some(address), size, claims: None };
        matches!(self.values.head(root), Head::Symbol(_))
            && self.values.contains(cell(root, room), cell(address, Some(size)))
    }
}
