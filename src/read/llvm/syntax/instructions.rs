//! The instructions of a block. The versions of a function share those whose lines are the same.

use super::Instruction;
use crate::source::Span;

#[derive(Default)]
pub struct Instructions<'a>(Vec<Held<'a>>);

enum Held<'a> {
    Own(Box<Instruction<'a>>),
    Shared(&'a Instruction<'a>, Placement),
}

/// Where a shared instruction stands in the text in hand. Its own spans are in no text: they count from
/// [`Placement::NOWHERE`], and must be [placed](Placement::place) before they are used.
#[derive(Clone, Copy)]
pub struct Placement {
    pub start: usize,
}

#[derive(Clone)]
pub struct Iter<'i, 'a>(std::slice::Iter<'i, Held<'a>>);

impl Placement {
    /// A text that shares instructions is shorter than this.
    pub const NOWHERE: usize = 1 << 31;

    /// A span that is in the text already stays as it is.
    pub fn place(self, span: Span) -> Span {
        let range = span.range();
        range.start.checked_sub(Self::NOWHERE).map_or(span, |offset| {
            let start = self.start + offset;
            (start..start + range.len()).into()
        })
    }
}

impl<'a> Held<'a> {
    fn get(&self) -> &Instruction<'a> {
        match self {
            Self::Own(own) => own,
            Self::Shared(shared, _) => shared,
        }
    }
}

impl<'a> Instructions<'a> {
    pub fn push(&mut self, instruction: Instruction<'a>) {
        self.0.push(Held::Own(instruction.into()));
    }

    pub fn push_shared(&mut self, instruction: &'a Instruction<'a>, placement: Placement) {
        self.0.push(Held::Shared(instruction, placement));
    }

    pub fn retain(&mut self, keeps: impl Fn(&Instruction<'a>) -> bool) {
        self.0.retain(|held| keeps(held.get()));
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> Iter<'_, 'a> {
        Iter(self.0.iter())
    }

    pub fn last(&self) -> Option<&Instruction<'a>> {
        self.0.last().map(Held::get)
    }

    /// Each with its placement, if it is shared.
    pub fn with_placements(&self) -> impl Iterator<Item = (&Instruction<'a>, Option<Placement>)> {
        self.0
            .iter()
            .map(|held| (held.get(), if let Held::Shared(_, placement) = *held { Some(placement) } else { None }))
    }
}

impl<'a> FromIterator<Instruction<'a>> for Instructions<'a> {
    fn from_iter<I: IntoIterator<Item = Instruction<'a>>>(all: I) -> Self {
        Self(all.into_iter().map(|it| Held::Own(it.into())).collect())
    }
}

impl<'i, 'a> IntoIterator for &'i Instructions<'a> {
    type Item = &'i Instruction<'a>;
    type IntoIter = Iter<'i, 'a>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'i, 'a> Iterator for Iter<'i, 'a> {
    type Item = &'i Instruction<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(Held::get)
    }
}

impl DoubleEndedIterator for Iter<'_, '_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.0.next_back().map(Held::get)
    }
}
