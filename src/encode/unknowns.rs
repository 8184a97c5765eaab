//! The variables of a check: inputs, and the free choices of each side.
//!
//! A *choice* is made once, like that of `freeze`. A *pick* stands for one reading of an undef value, and every use of
//! a value replaces the picks in it by new ones. Each is named by where it arises, so encoding a graph again, even
//! with its inputs fixed, gives the same variables.

use super::{Lane, Value};
use crate::bits::Bits;
use crate::graph::{Input, LoopId, NodeId};
use crate::term::{Marks, Model, Op, Substitution, Symbol, SymbolId, TermId, Terms, Usual};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Before,
    After,
}

/// One combination of iterations of the loops around a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Trip(u32);

/// A step within one execution of one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub side: Side,
    pub trip: Trip,
    pub node: NodeId,
    pub step: Step,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Reading the operand at this position.
    Operand(usize),
    /// Being read by the exit of this block.
    Exit(crate::graph::BlockId),
    /// A free choice within an operation, by lane and order.
    Within(usize, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Key {
    Input(&'static str, u32, usize),
    Made(Site),
    Copy(TermId, Site),
    SecondLook(TermId),
}

/// What is known of a choice or a pick.
#[derive(Clone, Copy)]
pub struct Freedom {
    /// A value that it may take. Copies of one pick have the same, so it also tells which are related.
    pub settled: TermId,
    /// Without this, the variable does not matter.
    pub guard: TermId,
}

pub struct Unknowns<'t> {
    pub terms: &'t Terms,
    symbols: RefCell<FxHashMap<Key, SymbolId>>,
    freedoms: RefCell<FxHashMap<TermId, Freedom>>,
    trips: RefCell<FxHashMap<(Trip, LoopId, u32), Trip>>,
}

/// Which executions an encoding covers.
#[derive(Clone, Copy)]
pub struct Scenario<'a> {
    pub unknowns: &'a Unknowns<'a>,
    pub poison_inputs: bool,
    pub undef_inputs: bool,
    /// How many trips of each loop are followed, for `before` and `after`.
    pub unroll: [u32; 2],
    /// If set, inputs and the choices of `after` have these values.
    pub fixed: Option<&'a Model>,
}

impl Side {
    pub fn choices(self) -> Marks {
        Marks(1 << (2 * self as u8))
    }

    pub fn picks(self) -> Marks {
        Marks(2 << (2 * self as u8))
    }

    pub fn freedoms(self) -> Marks {
        self.choices() | self.picks()
    }
}

impl<'t> Unknowns<'t> {
    pub fn new(terms: &'t Terms) -> Self {
        Self { terms, symbols: RefCell::default(), freedoms: RefCell::default(), trips: RefCell::default() }
    }

    pub fn freedom(&self, variable: TermId) -> Freedom {
        self.freedoms.borrow()[&variable]
    }

    pub fn trip(&self, outer: Trip, of: LoopId, iteration: u32) -> Trip {
        let mut trips = self.trips.borrow_mut();
        let next = Trip(trips.len() as u32 + 1);
        *trips.entry((outer, of, iteration)).or_insert(next)
    }

    fn symbol(&self, key: Key, declare: impl FnOnce() -> Symbol) -> SymbolId {
        *self.symbols.borrow_mut().entry(key).or_insert_with(|| self.terms.declare(declare()))
    }

    fn free(&self, key: Key, marks: Marks, freedom: Freedom) -> TermId {
        let side = if marks.meets(Side::Before.freedoms()) { "before" } else { "after" };
        let kind = if marks.meets(Side::Before.picks() | Side::After.picks()) { "undef" } else { "choice" };
        let width = self.terms.width(freedom.settled);
        let symbol =
            self.symbol(key, || Symbol { label: format!("{side} {kind}"), width, marks, usual: Usual::Anything });
        let variable = self.terms.variable(symbol);
        self.freedoms.borrow_mut().insert(variable, freedom);
        variable
    }

    fn replace_picks(&self, side: Side, mut replacement: impl FnMut(TermId) -> TermId) -> impl FnMut(TermId) -> TermId {
        let mut substitution = Substitution::within(side.picks());
        move |root| {
            substitution.apply_with(self.terms, root, |term, args| match self.terms.node(term).op {
                Op::Symbol(_) if args.is_empty() => replacement(term),
                _ => self.terms.rebuild(term, args),
            })
        }
    }

    /// One value that `term` can have: if it is not undef, its only one.
    pub fn settled(&self, side: Side, term: TermId) -> TermId {
        self.replace_picks(side, |pick| self.freedom(pick).settled)(term)
    }

    /// Whether this reading of `term` shows it to be undef. That some reading does is what makes it so.
    pub fn is_undef(&self, side: Side, term: TermId) -> TermId {
        match self.terms.as_ite(term) {
            Some([guard, pick, settled]) if self.is_pick_for(side, pick, guard, settled) => guard,
            _ if self.is_pick(side, term) && self.terms.is_true(self.freedom(term).guard) => self.terms.bool(true),
            _ => self.terms.ne(term, self.settled(side, term)),
        }
    }

    fn is_pick(&self, side: Side, term: TermId) -> bool {
        self.terms.as_variable(term).is_some() && self.terms.marks(term).meets(side.picks())
    }

    fn is_pick_for(&self, side: Side, pick: TermId, guard: TermId, settled: TermId) -> bool {
        self.is_pick(side, pick) && (self.freedom(pick).guard, self.freedom(pick).settled) == (guard, settled)
    }

    /// The value as a new use reads it.
    pub fn anew(&self, site: Site, value: &[Lane]) -> Value {
        let picks = site.side.picks();
        let mut copy =
            self.replace_picks(site.side, |pick| self.free(Key::Copy(pick, site), picks, self.freedom(pick)));
        value.iter().map(|lane| Lane { bits: copy(lane.bits), poison: copy(lane.poison) }).collect()
    }

    /// The same lane read once more by whoever observes it.
    pub fn second_look(&self, side: Side, lane: Lane) -> Lane {
        let mut copy =
            self.replace_picks(side, |pick| self.free(Key::SecondLook(pick), side.picks(), self.freedom(pick)));
        Lane { bits: copy(lane.bits), poison: copy(lane.poison) }
    }

    fn anything(&self, width: u32) -> Freedom {
        Freedom { settled: self.terms.zero(width), guard: self.terms.bool(true) }
    }

    pub fn undef(&self, site: Site, width: u32) -> TermId {
        self.free(Key::Made(site), site.side.picks(), self.anything(width))
    }
}

impl<'a> Scenario<'a> {
    pub fn terms(&self) -> &'a Terms {
        self.unknowns.terms
    }

    fn value_of(&self, variable: TermId) -> TermId {
        let terms = self.terms();
        match (self.fixed, terms.as_variable(variable)) {
            (Some(model), Some(symbol)) if !terms.marks(variable).meets(Side::Before.choices()) => {
                model.lookup(terms, symbol, &[])
            }
            _ => variable,
        }
    }

    pub fn choice(&self, site: Site, width: u32) -> TermId {
        self.value_of(self.unknowns.free(Key::Made(site), site.side.choices(), self.unknowns.anything(width)))
    }

    /// `term` with each pick made once and for all.
    pub fn frozen(&self, site: Site, term: TermId) -> TermId {
        let unknowns = self.unknowns;
        let choose =
            |pick| self.value_of(unknowns.free(Key::Copy(pick, site), site.side.choices(), unknowns.freedom(pick)));
        unknowns.replace_picks(site.side, choose)(term)
    }

    /// One lane of an argument, which is a value, poison, or undef as a whole.
    pub fn input(&self, site: Site, input: Input, name: &str, lane: usize, width: u32) -> Lane {
        let terms = self.terms();
        let variable = |part: &'static str, width: u32, usual: Usual| {
            let declare = || Symbol { label: format!("{name} {lane} {part}"), width, marks: Marks::NONE, usual };
            self.value_of(terms.variable(self.unknowns.symbol(Key::Input(part, input.index, lane), declare)))
        };
        let flag = |part, possible: bool| {
            if possible { variable(part, 1, Usual::Value(Bits::zero(1))) } else { terms.bool(false) }
        };
        let settled = variable("value", width, Usual::Anything);
        let poison = flag("poison", input.may_be_poison && self.poison_inputs);
        let guard = flag("undef", input.may_be_undef && self.undef_inputs);
        if terms.is_false(guard) {
            return Lane { bits: settled, poison };
        }
        let pick = self.unknowns.free(Key::Made(site), site.side.picks(), Freedom { settled, guard });
        Lane { bits: terms.ite(guard, pick, settled), poison }
    }
}
