//! What `tests/oracles` needs to run one encoding on a million inputs, for which the command line is too slow.
//!
//! It is no part of the API, and may change in any release.

pub use crate::float_format::FloatFormat;
pub use crate::graph::{PointerType, Scalar, Type};
pub use crate::ops::Sample;

use crate::bits::Bits;
use crate::encode::{self, Side};
use crate::graph::Target;
use crate::ops::{self, Library};
use crate::sexp::Sexp;
use crate::term::{Program, TermId, Terms};
use rustc_hash::FxHashMap;
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Definition(&'static ops::Definition);

/// One use of a definition, compiled. A pointer is only its address.
pub struct Evaluator<'a> {
    terms: &'a Terms,
    program: Program<'a>,
    leaves: FxHashMap<TermId, Leaf>,
    /// Where a run of the program has the bits and the poison of each lane, and the UB.
    lanes: Vec<[usize; 2]>,
    ub: usize,
}

/// Each with the index of its lane: among the operands, or for a choice among the results.
#[derive(Clone, Copy)]
pub enum Leaf {
    Bits(usize),
    Poison(usize),
    Choice(usize),
}

impl Definition {
    pub fn named(name: &str) -> Option<Self> {
        Library::get().operation(name).map(Self)
    }

    /// The built-in ones, but for the composites.
    pub fn all() -> impl Iterator<Item = Self> {
        Library::get().operations().filter(|it| !it.is_composite()).map(Self)
    }

    pub fn aliases() -> impl Iterator<Item = &'static str> {
        Library::get().aliases().filter(|name| Library::get().operation(name).is_some_and(|it| !it.is_composite()))
    }

    /// The first form of `text`.
    pub fn parse(text: &'static str) -> Result<Self, String> {
        let parsed = Sexp::parse(text, 0).and_then(|form| ops::Definition::parse(&form));
        parsed.map(|definition| Self(Box::leak(definition.into()))).map_err(|error| error.message)
    }

    pub fn name(self) -> &'static str {
        self.0.name
    }

    pub fn flags_and_modes(self) -> impl Iterator<Item = &'static str> {
        self.0.flags.iter().chain(&self.0.modes).copied()
    }

    /// For a built-in one: its text, and where each word of the clauses that give its meaning stands in that.
    pub fn words(self) -> (&'static str, Vec<Range<usize>>) {
        let (it, (file, offset)) = (self.0, Library::get().place_of(self.0.name));
        let whole = Sexp::parse(file, offset).expect("it has been parsed once").span.range();
        let mut forms: Vec<_> = it.lets.iter().chain(&it.values).chain(&it.poison).chain(&it.ub).collect();
        let mut words = Vec::new();
        while let Some(form) = forms.pop() {
            forms.extend(form.list().into_iter().flatten());
            words.extend(form.atom().map(|_| form.span.range()).map(|at| at.start - whole.start..at.end - whole.start));
        }
        (&file[whole], words)
    }

    /// Encodes one use, and gives it to `then`. An error says why the use does not fit the definition.
    pub fn evaluate<T>(
        self,
        flags: &[&str],
        sample: &Sample,
        big_endian: bool,
        then: impl FnOnce(&Evaluator) -> T,
    ) -> Result<T, String> {
        let (terms, target) = (&Terms::default(), Target { big_endian, ..Target::default() });
        let (value, run) = encode::alone(terms, target, self.0, flags, sample).map_err(|error| error.message)?;
        // All other symbols are zero, so a pointer has the object of null, and its offset is its address.
        let visible = |(lane, ty): (&encode::Lane, Scalar)| {
            let width = if let Scalar::Pointer(pointer) = ty { pointer.bits } else { ty.width() };
            [terms.resize(lane.bits, width), lane.poison]
        };
        let mut leaves = FxHashMap::default();
        let operands = run.inputs.iter().flatten().zip(sample.operands.iter().flat_map(Type::lanes));
        for (at, [bits, poison]) in operands.map(visible).enumerate() {
            leaves.extend([(bits, Leaf::Bits(at)), (poison, Leaf::Poison(at))]);
        }
        let (lanes, ub): (Vec<_>, _) = (value.iter().zip(sample.result.lanes()).map(visible).collect(), run.ub(terms));
        for (at, lane) in lanes.iter().enumerate() {
            let choices = terms.marked_variables(lane, Side::Before.freedoms());
            leaves.extend(choices.into_iter().map(|choice| (choice, Leaf::Choice(at))));
        }
        let program = Program::new(terms, &[lanes.as_flattened(), &[ub]].concat());
        let position = |term| program.position(term).expect("it is a root");
        let (lanes, ub) = (lanes.iter().map(|lane| lane.map(position)).collect(), position(ub));
        Ok(then(&Evaluator { terms, program, leaves, lanes, ub }))
    }
}

impl Evaluator<'_> {
    pub fn has_choices(&self) -> bool {
        self.leaves.values().any(|leaf| matches!(leaf, Leaf::Choice(_)))
    }

    /// Whether there is UB, and each lane of the result unless it is poison. `value` gets a leaf and its width.
    pub fn run(&self, mut value: impl FnMut(Leaf, u32) -> u128) -> (bool, Vec<Option<u128>>) {
        let values = self.program.run(|term, _, _| {
            let width = self.terms.width(term);
            Bits::new(width, self.leaves.get(&term).map_or(0, |&leaf| value(leaf, width)))
        });
        let lane = |&[bits, poison]: &[usize; 2]| {
            values[poison].is_zero().then(|| values[bits].to_u128().expect("no oracle has wider lanes"))
        };
        (values[self.ub].is_one(), self.lanes.iter().map(lane).collect())
    }
}
