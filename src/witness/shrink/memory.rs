//! The steps that change several cells together: those of an object, or of a number in memory.

use super::candidates::SMALL_NUMBERS;
use super::{Cell, Shrinker};
use crate::bits::Bits;
use crate::graph::OBJECT_BITS;
use crate::term::Usual;
use rustc_hash::FxHashSet;

fn spread(bytes: &[Cell], word: &Bits) -> Vec<(Cell, Bits)> {
    bytes.iter().zip(0..).map(|(byte, at)| (byte.clone(), word.extract(8 * at, 8))).collect()
}

impl Shrinker<'_, '_> {
    /// Gives each pointer an object of its own where it can, so that no aliasing is shown that does not matter.
    pub(super) fn renumber_objects(&mut self) -> bool {
        let first = |cell: &Cell| {
            if let Usual::Near(first) = self.symbol(cell).usual { Some((cell.clone(), first)) } else { None }
        };
        let pointers: Vec<_> = self.cells.iter().filter_map(first).collect();
        let mut has_changed = false;
        for (cell, first) in &pointers {
            let (old, others) = (self.value(cell), pointers.iter().filter(|(other, _)| other != cell));
            let taken: FxHashSet<_> = others.map(|(other, _)| self.value(other)).collect();
            let mut free = (*first..).map(|number| Bits::new(old.width(), number.into())).take(pointers.len());
            let Some(new) = free.find(|new| !taken.contains(new)).filter(|new| *new != old && !old.is_zero()) else {
                continue;
            };
            // The new object starts as a copy of the old.
            let rows = self.cells.iter().filter(|(_, args)| args.first() == Some(&old));
            let copy = |row: &Cell| ((row.0, [std::slice::from_ref(&new), &row.1[1..]].concat()), self.value(row));
            let changes = rows.map(copy).chain([(cell.clone(), new.clone())]).collect();
            has_changed |= self.attempt(changes);
        }
        has_changed
    }

    /// Makes objects start where pointers into them point. No address changes, and so no alignment does.
    pub(super) fn move_objects(&mut self) -> bool {
        const MAX_OBJECTS: usize = 6;
        let having = |usual: Usual| {
            self.cells
                .iter()
                .filter(|cell| self.symbol(cell).usual == usual)
                .take(MAX_OBJECTS)
                .cloned()
                .collect::<Vec<_>>()
        };
        let (bases, offsets, mut has_changed) = (having(Usual::Address), having(Usual::Offset), false);
        for (offset, base) in offsets.iter().flat_map(|offset| bases.iter().map(move |base| (offset, base))) {
            let (distance, start) = (self.value(offset), self.value(base));
            let moved = start.add(&distance.resize_signed(start.width()));
            has_changed |= !distance.is_zero()
                && self.attempt(vec![(offset.clone(), Bits::zero(distance.width())), (base.clone(), moved)]);
        }
        for (word, base) in self.stored_pointers().into_iter().take(MAX_OBJECTS) {
            let (address, start) = (self.word(&word), self.value(&base));
            has_changed |=
                address != start && (self.attempt(spread(&word, &start)) || self.attempt(vec![(base, address)]));
        }
        has_changed
    }

    /// The bytes of each pointer in memory, which hold its address, and the cell for the start of its object.
    fn stored_pointers(&self) -> Vec<(Vec<Cell>, Cell)> {
        let base = |first: &Cell| {
            let object = self
                .cells
                .iter()
                .find(|cell| cell.1 == first.1 && matches!(self.symbol(cell).usual, Usual::Near(_)))?;
            let object = [self.value(object).resize(OBJECT_BITS - 1).resize(OBJECT_BITS)];
            self.cells.iter().find(|cell| self.symbol(cell).usual == Usual::Address && cell.1 == object).cloned()
        };
        self.words(8)
            .into_iter()
            .filter_map(|word| Some((base(&word[0])?, word)))
            .map(|(base, word)| (word, base))
            .collect()
    }

    /// The pointers in memory to the starts of objects, with those starts. Changing either would add an offset.
    pub(super) fn stored_addresses(&self) -> FxHashSet<Cell> {
        let exact = self.stored_pointers().into_iter().filter(|(word, base)| self.word(word) == self.value(base));
        exact.flat_map(|(word, base)| word.into_iter().chain([base])).collect()
    }

    fn word(&self, bytes: &[Cell]) -> Bits {
        bytes.iter().map(|byte| self.value(byte)).reduce(|low, high| high.concat(&low)).expect("a word has bytes")
    }

    /// The runs of `size` bytes of memory that are asked for one after the other, and so are likely one number.
    pub(super) fn words(&self, size: usize) -> Vec<Vec<Cell>> {
        let is_byte = |cell: &&Cell| {
            !cell.1.is_empty() && self.symbol(cell).width == 8 && self.symbol(cell).usual == Usual::Anything
        };
        let bytes: Vec<_> = self.cells.iter().filter(is_byte).cloned().collect();
        let follows = |a: &Cell, b: &Cell| {
            a.0 == b.0 && a.1.iter().zip(&b.1).filter(|(a, b)| a != b).map(|(a, b)| b.sub(a).is_one()).eq([true])
        };
        bytes.chunk_by(follows).flat_map(|run| run.chunks_exact(size)).map(<[_]>::to_vec).collect()
    }

    /// Says whether they are a small number in the end.
    pub(super) fn simplify_word(&mut self, bytes: &[Cell]) -> bool {
        let value = self.word(bytes);
        let mut small = SMALL_NUMBERS.into_iter().map(|number| Bits::from_signed(8 * bytes.len() as u32, number));
        small.any(|word| word == value || self.attempt(spread(bytes, &word)))
    }
}
