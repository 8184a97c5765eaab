//! Stores of `before` for which `after` has one fill or one copy ahead of the loop.
//!
//! They can all be made first if they are streams that leave no gaps, and nothing else in the loop touches their bytes
//! or writes their source.

use super::Strip;
use super::accesses::Matching;
use super::forms::Place;
use super::linear::Linear;
use crate::encode::Side;
use crate::graph::{Effect, Op, Scalar, Type};
use crate::kernel::lockstep::facts::Fact;
use crate::kernel::lockstep::operators::{Kind, OperatorId};
use crate::kernel::lockstep::path::Slot;
use crate::kernel::lockstep::reasoner::Effort;
use crate::kernel::lockstep::values::{Head, Value};

const MAX_BLOCKS: usize = 8;

/// Streams with one step, that together take in each byte of a range once.
struct Run {
    /// By address.
    members: Vec<usize>,
    step: i64,
    start: Place,
}

fn on_side(slot: Slot, side: Side) -> Slot {
    if let Slot::Own(_, part) = slot { Slot::Own(side, part) } else { slot }
}

impl Strip<'_, '_, '_> {
    /// The slots of `before` for the memories that the loop accesses, and for their epochs.
    pub(super) fn homes(&self) -> Vec<[Slot; 2]> {
        let mut homes = Vec::new();
        self.olds.iter().for_each(|it| homes.extend((!homes.contains(&it.home)).then_some(it.home)));
        homes
    }

    fn both(&self, slot: Slot) -> Option<[Value; 2]> {
        let [old, new] = Side::BOTH.map(|side| self.executor.get(&self.path, on_side(slot, side)).ok());
        Some([old?, new?])
    }

    /// Shows that the memories of `after` refine those of `before`, once that has made the stores that are hoisted.
    pub(super) fn level_memories(&mut self, may_hoist: bool) -> Option<()> {
        for [memory, epoch] in self.homes() {
            let ([old, mut new], epochs) = (self.both(memory)?, self.both(epoch)?);
            for _ in 0..if may_hoist { MAX_BLOCKS } else { 0 } {
                match self.values().head(new) {
                    Head::Block(block) if new != old && self.hoist(block, new, memory).is_some() => {
                        new = self.values().operands(new)[0]
                    }
                    _ => break,
                }
            }
            let reasoner = &mut self.executor.reasoner;
            if epochs[0] != epochs[1] || !reasoner.shows(reasoner.refinement(old, new), &self.path.facts, Effort::Full)
            {
                return self.fail("the memories differ at the start of the loop");
            }
        }
        Some(())
    }

    /// Gives both sides one new memory for each that the loop writes.
    pub(super) fn renew_memories(&mut self) {
        for home in self.homes() {
            if self.olds.iter().any(|it| it.is_store && it.home == home) {
                let ty = self.values().memory;
                let memory = self.executor.fresh(&mut self.path, super::Symbol::Input, ty);
                Side::BOTH
                    .into_iter()
                    .for_each(|side| self.executor.set(&mut self.path, on_side(home[0], side), memory));
            }
        }
        self.path.lead = 0;
    }

    fn hoist(&mut self, block: OperatorId, memory: Value, home: Slot) -> Option<()> {
        let operands = self.values().operands(memory).clone();
        let risk = self.risk_of(block, &operands)?;
        let pointers: Vec<_> = self.values().operands(risk).iter().copied().skip(1).step_by(2).collect();
        let is_open = |this: &Self, at: usize| {
            this.olds[at].is_store && this.olds[at].state == Matching::Open && this.olds[at].home[0] == home
        };
        let stores: Vec<_> = (0..self.olds.len()).filter(|&at| is_open(self, at)).collect();
        let target = self.run_for(pointers[0], operands[2], &stores, block)?;
        let sources = match operands[3..] {
            [byte] => target.members.iter().all(|&at| self.is_filled_with(self.olds[at].value, byte)).then(Vec::new)?,
            _ => self.sources(&target, pointers[1], &operands, block)?,
        };
        for other in (0..self.olds.len()).filter(|it| !target.members.contains(it)) {
            let mut moved = target.members.iter().chain(&sources);
            (!self.olds[other].is_store || moved.all(|&own| self.are_unrelated(own, other))).then_some(())?;
        }
        target.members.iter().for_each(|&at| self.olds[at].state = Matching::Hoisted);
        self.path.pending.retain(|&it| it != Fact::Safe(risk));
        pointers.into_iter().chain([operands[2]]).for_each(|it| self.learn(Fact::Defined(it), self.always));
        Some(())
    }

    /// The obligation that `after` has incurred, in this epoch, by making a write with these operands.
    fn risk_of(&mut self, block: OperatorId, write: &[Value]) -> Option<Value> {
        let epochs: Vec<_> = self.homes().into_iter().filter_map(|[_, epoch]| Some(self.both(epoch)?[1])).collect();
        self.path.pending.clone().into_iter().map(Fact::subject).find(|&risk| {
            let operands = self.values().operands(risk).clone();
            let is_block = self.values().operator(risk) == Some(block);
            let addresses = write.iter().skip(1).step_by(3);
            let is_same = |(place, &address): (&[Value], &Value)| {
                self.executor.reasoner.values.address(place[0]) == address && epochs.contains(&place[1])
            };
            is_block && operands[0] == write[2] && operands[1..].chunks(2).zip(addresses).all(is_same)
        })
    }

    /// Those among `candidates` that take in just the `length` bytes from `pointer` on, and claim all that `block` does.
    fn run_for(&mut self, pointer: Value, length: Value, candidates: &[usize], block: OperatorId) -> Option<Run> {
        let (wanted, claims) = (self.place(pointer), self.values().operators.aliasing(block)?.clone());
        let size = self.form(length).filter(|_| self.is_defined(length, self.always))?;
        let size = self.extension(&size, false);
        candidates.iter().find_map(|&first| {
            let run = self.run_from(first, candidates).filter(|it| it.start.root == wanted.root)?;
            let is_claimed = run.members.iter().all(|&at| self.aliasing(&self.olds[at]).claims_as_much_as(&claims));
            let fits = is_claimed
                && self.are_equal(&run.start.offset, &wanted.offset)
                && self.are_equal(&self.count.times(run.step.abs()), &size)
                && self.is_defined_at(pointer, self.olds[first].alignment);
            fits.then_some(run)
        })
    }

    /// The one whose lowest member is `first`.
    fn run_from(&mut self, first: usize, candidates: &[usize]) -> Option<Run> {
        let ((step, offset), place) = (self.as_stream(first).filter(|it| it.0 != 0)?, self.olds[first].place.clone());
        let (mut members, mut covered) = (Vec::new(), 0);
        while covered < step.abs() {
            let is_next = |&at: &usize| {
                self.olds[at].guard == self.always && place.distance(&self.olds[at].place) == Some(covered)
            };
            covered += self.olds[*members.push_mut(candidates.iter().copied().find(is_next)?)].size;
        }
        let offset: Linear = offset.add(&self.count.plus(-1), step.min(0));
        (covered == step.abs()).then_some(Run { members, step, start: Place { root: place.root, offset } })
    }

    /// For a pointer whose address is known to have this alignment.
    fn is_defined_at(&mut self, pointer: Value, alignment: u64) -> bool {
        match self.parts(pointer).filter(|_| self.values().kind(pointer) == Some(Kind::Restriction)) {
            Some((operation, operands)) if operation.name == "llvm.attribute.align" => {
                self.number(operands[1]).is_some_and(|it| it > 0 && alignment.is_multiple_of(it as u64))
                    && self.is_defined_at(operands[0], alignment)
            }
            _ => self.meets(Fact::Defined(pointer), self.always),
        }
    }

    fn is_filled_with(&mut self, stored: Value, byte: Value) -> bool {
        match self.values().bits(stored).zip(self.values().bits(byte)) {
            Some((bits, byte)) => {
                let is_plain = !matches!(self.values().ty(stored), Type::Scalar(Scalar::Pointer(it)) if it.null_is_valid || !bits.is_zero());
                is_plain && (0..bits.width() / 8).all(|at| bits.extract(8 * at, 8) == *byte)
            }
            None => !self.varies(stored) && self.is_congruent(stored, byte, self.always),
        }
    }

    /// The loads whose values the stores of `target` are, if a copy with these operands reads the same.
    fn sources(&mut self, target: &Run, pointer: Value, copy: &[Value], block: OperatorId) -> Option<Vec<usize>> {
        let load_for =
            |&store: &usize| self.olds.iter().position(|it| !it.is_store && it.value == self.olds[store].value);
        let loads: Vec<_> = target.members.iter().map(load_for).collect::<Option<_>>()?;
        let source =
            self.run_for(pointer, copy[2], &loads, block).filter(|it| it.members == loads && it.step == target.step)?;
        // Only writes that are hoisted too, and so are to other bytes, may lie between the copy and the loop.
        let [old, new] = self.both(self.olds[loads[0]].home[0])?;
        (copy[3] == copy[0] && self.olds[loads[0]].home == self.olds[target.members[0]].home
            || copy[3] == old && old == new)
            .then_some(())?;
        let may_overlap =
            matches!(self.values().operators.op(block), Op::Effect(Effect::Copy { may_overlap: true, .. }));
        let reads_ahead = source.start.distance(&target.start).is_some_and(|it| it.signum() != target.step.signum());
        let is_apart = loads.iter().all(|&load| target.members.iter().all(|&store| self.are_unrelated(load, store)));
        (is_apart || may_overlap && reads_ahead && loads.len() == 1).then_some(loads)
    }
}
