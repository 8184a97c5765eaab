//! Compares what two memories hold in one cell, piece by piece, however the writes to it were cut up.

use super::facts::{Fact, FactSet};
use super::memory::{Cell, is_whole_bytes, plain_access};
use super::operators::{OperatorId, pointer_bits};
use super::reasoner::{Claim, Effort, Reasoner};
use super::stores::View;
use super::values::{Blank, Head, Value};
use crate::bits::Bits;
use crate::graph::{Effect, Op, Scalar, Type};
use crate::verdict::Defect;
use smallvec::smallvec;

const MAX_PIECES: usize = 64;
const MAX_WRITES_FOLLOWED: usize = 200;

/// Where some bytes come from.
#[derive(Clone, Copy)]
enum Source {
    /// From `start` on, of a value that this store has written.
    Stored {
        store: OperatorId,
        value: Value,
        start: u64,
    },
    Filled(Value),
    Blank(Blank),
    /// They are what a memory that is not looked into holds there. They are excused if they have come through a copy
    /// that may be taken for one of integers.
    Held {
        memory: Value,
        cell: Cell,
        is_excused: bool,
    },
}

impl Reasoner<'_, '_> {
    /// The cell has a size.
    pub(super) fn contents_refine(&mut self, memories: [Value; 2], cell: Cell, set: &FactSet, effort: Effort) -> bool {
        let (Some(address), Some(size)) = (cell.address, cell.size) else { return false };
        let mut done = 0;
        for _ in 0..if pointer_bits(self.values.ty(address)).is_some_and(|bits| bits <= 64) { MAX_PIECES } else { 0 } {
            let rest = Cell {
                address: Some(self.values.advanced(address, done as i64, &[])),
                size: Some(size - done),
                ..cell
            };
            let (count, old) = self.source(memories[0], rest);
            let (count, new) = self.source(memories[1], Cell { size: Some(count), ..rest });
            if !self.source_refines(old, new, count, set, effort) {
                return false;
            }
            done += count;
            if done == size {
                return true;
            }
        }
        false
    }

    /// That of the first bytes of the cell, and how many they are.
    fn source(&mut self, mut memory: Value, mut cell: Cell) -> (u64, Source) {
        let mut is_excused = false;
        for _ in 0..MAX_WRITES_FOLLOWED {
            let (Some(address), Some(size)) = (cell.address, cell.size) else { unreachable!("it has both") };
            if self.layout.is_constant(&self.values, cell) {
                memory = self.values.make(Head::Constants, Default::default(), self.values.memory);
            } else if let Some(earlier) = self.layout.skip(&self.values, memory, cell) {
                memory = earlier;
                continue;
            }
            let (head, operands) = (self.values.head(memory), self.values.operands(memory).clone());
            let written = self.values.written(memory);
            let place = written.and_then(|it| self.values.distance(it.address?, address).zip(it.size));
            match (head, place) {
                (Head::Blank(blank), _) => return (size, Source::Blank(blank)),
                (Head::Erase(blank), _) if self.values.root(address) == operands[1] => {
                    return (size, Source::Blank(blank));
                }
                (_, Some((start @ ..0, _))) if start.unsigned_abs() < size => cell.size = Some(start.unsigned_abs()),
                (_, Some((start @ 0.., room))) if (start as u64) < room => {
                    let size = size.min(room - start as u64);
                    match (head, &operands[2..]) {
                        (Head::Store(store), &[value]) => {
                            return (size, Source::Stored { store, value, start: start as u64 });
                        }
                        (_, &[_, byte]) => return (size, Source::Filled(byte)),
                        (_, &[_, from, place])
                            if pointer_bits(self.values.ty(place)).is_some_and(|bits| bits <= 64) =>
                        {
                            let address = Some(self.values.advanced(place, start, &[]));
                            is_excused |=
                                self.layout.excuses == Some(Defect::CopyAsInteger) && room <= Defect::MAX_COPY;
                            (memory, cell) = (from, Cell { address, size: Some(size), claims: None });
                        }
                        _ => break,
                    }
                }
                _ => break,
            }
        }
        (cell.size.expect("it has one"), Source::Held { memory, cell, is_excused })
    }

    fn source_refines(&mut self, old: Source, new: Source, count: u64, set: &FactSet, effort: Effort) -> bool {
        let is_undef = |this: &Self, value| this.values.op(value) == Some(&Op::Undef);
        match (old, new) {
            (Source::Blank(Blank::Dead), _) => true,
            (Source::Blank(old), Source::Blank(new)) => old == new,
            (Source::Blank(_), Source::Filled(value) | Source::Stored { value, .. }) => {
                let value = self.part(new, count).unwrap_or(value);
                let undef = self.values.literal(&Op::Undef, self.values.info(value).ty);
                self.refines(undef, value, set, effort)
            }
            (Source::Stored { value, .. }, Source::Blank(Blank::Uninitialised)) if is_undef(self, value) => true,
            (Source::Filled(old), Source::Filled(new)) => self.refines(old, new, set, effort),
            (Source::Held { memory: old, cell: from, .. }, Source::Held { memory: new, cell: to, .. }) => {
                let cells = [from, to].map(|cell| Cell { size: Some(count), ..cell });
                let view = self.view_id(View::of_cells(cells));
                from.address.zip(to.address).is_some_and(|(from, to)| self.refines(from, to, set, effort))
                    && self.prove(Claim::Memory(old, new, view), set, effort)
            }
            _ if let Some((old, new)) = self.plain_bytes(old).zip(self.plain_bytes(new)) => old == new,
            _ => self.stored_refines(old, new, count, set, effort).is_some(),
        }
    }

    /// A load and a store of a value may lose poison's bounds and provenance, so only `before` may be the one to make them.
    fn stored_refines(&mut self, old: Source, new: Source, count: u64, set: &FactSet, effort: Effort) -> Option<()> {
        let (old, new) = match (old, new) {
            (Source::Held { memory, cell, is_excused: true }, _) => {
                let new = self.part(new, count)?;
                (self.held(memory, cell, new)?, new)
            }
            (Source::Stored { value, .. }, _) => {
                let old = self.part(old, count)?;
                // The parts of a value that may be undef are not independent.
                (old == value || self.prove(Claim::Fact(Fact::Defined(value)), set, Effort::Congruence))
                    .then_some(())?;
                (
                    old,
                    if let Source::Held { memory, cell, .. } = new {
                        self.held(memory, cell, old)?
                    } else {
                        self.part(new, count)?
                    },
                )
            }
            _ => return None,
        };
        self.refines(old, new, set, effort).then_some(())
    }

    /// What a load of the type of `like` finds.
    fn held(&mut self, memory: Value, cell: Cell, like: Value) -> Option<Value> {
        let ty = self.values.ty(like).clone();
        let aliasing = cell.claims.and_then(|it| self.values.operators.aliasing(it)).cloned().unwrap_or_default();
        let load = self.values.operators.id(&Op::Effect(Effect::Load(plain_access(&ty, aliasing)?)), &ty);
        Some(self.layout.load(&mut self.values, load, memory, cell.address?))
    }

    /// The value that the bytes of a store hold, if they are all of it, some of its lanes, or part of an integer.
    fn part(&mut self, source: Source, count: u64) -> Option<Value> {
        let Source::Stored { store, value, start } = source else { return None };
        let access = self
            .values
            .operators
            .access(store)
            .filter(|&it| is_whole_bytes(it) && it.aliasing.access_type.is_none())?;
        if count == access.size {
            return Some(value);
        }
        let Type::Vector(lanes, lane) = *self.values.ty(value) else {
            let low = if self.layout.graphs[0].target.big_endian { access.size - start - count } else { start };
            return self.values.bytes_of(value, low, count);
        };
        let size = access.size / u64::from(lanes);
        (start.is_multiple_of(size) && count.is_multiple_of(size)).then_some(())?;
        let ty = if count == size { Type::Scalar(lane) } else { Type::Vector((count / size) as u32, lane) };
        let slice = self.values.operators.id(&Op::Slice { first: (start / size) as usize }, &ty);
        Some(self.apply(slice, smallvec![value]))
    }

    /// The one byte that they all are, if they are part of no pointer to an object.
    fn plain_bytes(&self, source: Source) -> Option<Bits> {
        match source {
            Source::Filled(byte) => self.values.bits(byte).cloned(),
            Source::Stored { store, value, .. } => {
                self.values
                    .operators
                    .access(store)
                    .filter(|&it| is_whole_bytes(it) && it.aliasing.access_type.is_none())?;
                let (bits, lane) = (self.values.bits(value)?, self.values.ty(value).element()?);
                let is_plain = !matches!(lane, Scalar::Pointer(it) if it.null_is_valid || !bits.is_zero());
                let first = bits.extract(0, 8);
                (is_plain && (0..bits.width() / 8).all(|at| bits.extract(8 * at, 8) == first)).then_some(first)
            }
            Source::Blank(_) | Source::Held { .. } => None,
        }
    }
}
