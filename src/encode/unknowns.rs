//! The variables of a check: inputs, and the free choices of each side.
//!
//! A *choice* is made once, like that of `freeze`. An *undef use* is the value that one use of an undef reads, so each
//! use of a value replaces those in it by new ones: in `add %x, %x`, an undef `%x` gives two. Each is named by where it
//! arises, so encoding a graph again, even with its inputs fixed, gives the same variables.

use super::skolem::{Origin, SkolemGuesses};
use super::{Lane, Value};
use crate::graph::{BlockId, FnAttr, Graph, LoopId, NodeId, Use};
use crate::term::{Marks, Op, Substitution, Symbol, SymbolId, TermId, Terms, Usual};
use derive_more::Display;
use enumset::EnumSet;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, derive_more::Display)]
#[display(rename_all = "lowercase")]
pub enum Side {
    Before,
    After,
}

/// One combination of iterations of the loops around a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Trip(u32);

#[derive(PartialEq, Eq, Hash)]
enum Stretch {
    Loop(Trip, LoopId),
    Cut(BlockId),
}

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
    Exit(BlockId),
    /// A free choice within an operation, by lane and order.
    Within(usize, u32),
}

/// Which input a symbol is. Its words only label saved queries.
#[derive(Clone, PartialEq, Eq, Hash, Display)]
pub enum InputName {
    /// One part of a lane: `value`, `poison` or `undef`, and for a pointer `object`, `offset` or `is null`.
    #[display("{name} {index}.{lane} {part}")]
    Argument { name: String, index: usize, lane: usize, part: &'static str },
    /// What the outside left at an object and an offset; with a third argument, what the callee on that occasion did.
    #[display("byte")]
    Byte,
    /// The object of the pointer that starts at such a byte.
    #[display("byte points into")]
    Pointee,
    /// Of an object from outside.
    #[display("size")]
    Size,
    /// What is at an integer address when so many barriers have passed.
    #[display("byte after {_0} barriers")]
    FlatByte(u32),
    /// Whether a callee does what the attribute rules out.
    #[display("violates {_0:?}{_1}")]
    Violates(FnAttr, &'static str),
    /// Whether a callee puts the argument at this position to that use.
    #[display("{_0:?} {_1}")]
    Uses(Use, usize),
    /// The occasion of a call, as a function of its arguments and of what it reads.
    #[display("call of {}", _0.name.as_deref().unwrap_or("a pointer"))]
    Occasion(Rc<PureCallee>),
    /// The encoder's own words for one that nothing needs to recognise.
    Other(String),
}

/// Calls that differ in any of this are never taken to give the same result.
#[derive(PartialEq, Eq, Hash)]
pub struct PureCallee {
    pub name: Option<String>,
    pub signature: String,
    pub unchecked: Vec<String>,
    pub attributes: EnumSet<FnAttr>,
}

impl<T: AsRef<str> + ?Sized> From<&T> for InputName {
    fn from(words: &T) -> Self {
        Self::Other(words.as_ref().into())
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Input(InputName, SmallVec<[u32; 4]>),
    Loose(Site),
    Probe(u32),
    Uninitialised(Side, bool, u32),
    /// Of the byte at this place in memory.
    UndefBits(Side, SmallVec<[TermId; 3]>),
    Made(Site),
    Copy(TermId, Site),
    /// In bytes that were copied to this object and offset.
    Copied(TermId, [TermId; 2]),
    Look(TermId, u32),
    Double(TermId),
    StandIn(SymbolId, SmallVec<[TermId; 3]>),
}

/// What is known of a choice or an undef use.
#[derive(Clone, Copy)]
pub struct Freedom {
    /// A value that it may take. Copies of one undef use have the same, so it also tells which are related.
    pub settled: TermId,
    /// Without this, the variable does not matter.
    pub guard: TermId,
}

pub struct Unknowns<'t> {
    pub terms: &'t Terms,
    symbols: RefCell<FxHashMap<Key, SymbolId>>,
    inputs: RefCell<FxHashMap<SymbolId, InputName>>,
    freedoms: RefCell<FxHashMap<TermId, Freedom>>,
    trips: RefCell<FxHashMap<(Stretch, u32), Trip>>,
    objects: RefCell<IndexSet<(u32, Trip)>>,
    sites: RefCell<IndexSet<Site>>,
    probes: RefCell<IndexSet<TermId>>,
    /// By the value of an argument, which of its bits may be undef.
    masks: RefCell<FxHashMap<TermId, TermId>>,
    guesses: RefCell<SkolemGuesses>,
}

/// Which executions an encoding covers.
#[derive(Clone, Copy)]
pub struct Scenario<'a> {
    pub unknowns: &'a Unknowns<'a>,
    pub poison_inputs: bool,
    pub undef_inputs: bool,
    /// Any bit of memory, of a call's result and of an argument that may be undef can be undef by itself.
    pub undef_bits: bool,
    /// How many trips of each loop are followed, for `before` and `after`.
    pub unroll: [u32; 2],
    /// How many further trips, of all loops together, are followed because no execution can leave on them.
    pub forced_trips: u32,
    /// Such trips also stop once a side has asked for this many terms.
    pub forced_work: usize,
    /// For a second attempt: the C library's scanning functions are computed even where both sides call them alike,
    /// and a call that writes only through its arguments is a function instead of an event.
    pub looks_closer: bool,
    /// If set, this gives the values of the inputs and of the choices of `after`.
    pub fixed: Option<Values<'a>>,
    /// If set, only one path is followed.
    pub guide: Option<&'a dyn super::Guide>,
    /// Each step is recorded, for an explanation.
    pub traces: bool,
}

pub type Values<'a> = &'a dyn Fn(SymbolId, &[TermId]) -> TermId;

impl Side {
    pub const BOTH: [Self; 2] = [Self::Before, Self::After];

    pub fn choices(self) -> Marks {
        Marks(1 << (2 * self as u8))
    }

    pub fn undef_uses(self) -> Marks {
        Marks(2 << (2 * self as u8))
    }

    pub fn freedoms(self) -> Marks {
        self.choices() | self.undef_uses()
    }
}

impl<'t> Unknowns<'t> {
    pub fn new(terms: &'t Terms) -> Self {
        Self {
            terms,
            symbols: RefCell::default(),
            inputs: RefCell::default(),
            freedoms: RefCell::default(),
            trips: RefCell::default(),
            objects: RefCell::default(),
            sites: RefCell::default(),
            probes: RefCell::default(),
            masks: RefCell::default(),
            guesses: RefCell::default(),
        }
    }

    pub fn input_name(&self, symbol: SymbolId) -> Option<InputName> {
        self.inputs.borrow().get(&symbol).cloned()
    }

    pub fn freedom(&self, variable: TermId) -> Freedom {
        self.freedoms.borrow()[&variable]
    }

    /// Runs `encode`, and pairs the variables that it asks for. Also says whether `before` made a choice in it.
    pub(super) fn guessing_skolems<T>(&self, encode: impl FnOnce() -> T) -> (T, bool) {
        self.guesses.borrow_mut().start_recording();
        (encode(), self.guesses.borrow_mut().pair(self.terms))
    }

    /// The variable of `after` that one of `before` had best follow. That of a choice is never an undef use.
    pub fn skolem_guess(&self, variable: TermId) -> Option<TermId> {
        self.guesses.borrow().pairs.get(&variable).copied()
    }

    /// A plain variable for what `symbol` gives at these arguments.
    pub fn stand_in(&self, symbol: SymbolId, args: &[TermId]) -> TermId {
        let declare = || Symbol { marks: Marks::NONE, ..self.terms.symbol(symbol).clone() };
        self.terms.variable(self.symbol(Key::StandIn(symbol, args.into()), declare))
    }

    /// Another name for a choice or an undef use of `after`.
    pub fn double(&self, variable: TermId) -> TermId {
        self.free(Key::Double(variable), self.terms.marks(variable), self.freedom(variable))
    }

    pub(super) fn set_skolem_guess(&self, variable: TermId, guess: TermId) {
        self.guesses.borrow_mut().pairs.insert(variable, guess);
    }

    pub fn trip(&self, outer: Trip, of: LoopId, iteration: u32) -> Trip {
        self.numbered_trip(Stretch::Loop(outer, of), iteration)
    }

    /// For one of the walks that start at the cut in this block of `after`.
    pub fn walk(&self, cut: BlockId, number: u32) -> Trip {
        self.numbered_trip(Stretch::Cut(cut), number)
    }

    fn numbered_trip(&self, stretch: Stretch, number: u32) -> Trip {
        let mut trips = self.trips.borrow_mut();
        let next = Trip(trips.len() as u32 + 1);
        *trips.entry((stretch, number)).or_insert(next)
    }

    fn symbol(&self, key: Key, declare: impl FnOnce() -> Symbol) -> SymbolId {
        *self.symbols.borrow_mut().entry(key).or_insert_with(|| self.terms.declare(declare()))
    }

    fn free(&self, key: Key, marks: Marks, freedom: Freedom) -> TermId {
        let origin = match key {
            Key::Copy(undef_use, _) => Origin::Copy(undef_use, None),
            Key::Uninitialised(_, is_data, width) => Origin::Uninitialised(is_data, width),
            _ => Origin::Made(freedom.settled),
        };
        self.free_from(origin, key, marks, freedom)
    }

    fn free_from(&self, origin: Origin, key: Key, marks: Marks, freedom: Freedom) -> TermId {
        let side = if marks.meets(Side::Before.freedoms()) { "before" } else { "after" };
        let kind = if marks.meets(Side::Before.undef_uses() | Side::After.undef_uses()) { "undef" } else { "choice" };
        let width = self.terms.width(freedom.settled);
        let symbol =
            self.symbol(key, || Symbol { label: format!("{side} {kind}"), width, marks, usual: Usual::Anything });
        let variable = self.terms.variable(symbol);
        self.freedoms.borrow_mut().insert(variable, freedom);
        self.guesses.borrow_mut().record(variable, origin);
        variable
    }

    fn replace_undef_uses(
        &self,
        side: Side,
        mut replacement: impl FnMut(TermId) -> TermId,
    ) -> impl FnMut(TermId) -> TermId {
        let mut substitution = Substitution::within(side.undef_uses());
        move |root| {
            substitution.apply_with(self.terms, root, |term, args| match self.terms.node(term).op {
                Op::Symbol(_) if args.is_empty() => replacement(term),
                _ => self.terms.rebuild(term, args),
            })
        }
    }

    /// One value that `term` can have: if it is not undef, its only one.
    pub fn settled(&self, side: Side, term: TermId) -> TermId {
        self.replace_undef_uses(side, |undef_use| self.freedom(undef_use).settled)(term)
    }

    /// Whether this reading of `term` shows it to be undef. That some reading does is what makes it so.
    pub fn is_undef(&self, side: Side, term: TermId) -> TermId {
        match self.terms.as_ite(term) {
            Some([guard, undef_use, settled]) if self.is_undef_use_for(side, undef_use, guard, settled) => guard,
            Some([guard, reading, settled]) if let Some(mask) = self.mask_of(side, reading, guard, settled) => {
                self.terms.and(guard, self.terms.is_nonzero(mask))
            }
            _ if self.is_undef_use(side, term) && self.terms.is_true(self.freedom(term).guard) => self.terms.bool(true),
            _ => self.terms.ne(term, self.settled(side, term)),
        }
    }

    fn is_undef_use(&self, side: Side, term: TermId) -> bool {
        self.terms.as_variable(term).is_some() && self.terms.marks(term).meets(side.undef_uses())
    }

    fn is_undef_use_for(&self, side: Side, undef_use: TermId, guard: TermId, settled: TermId) -> bool {
        self.is_undef_use(side, undef_use)
            && (self.freedom(undef_use).guard, self.freedom(undef_use).settled) == (guard, settled)
    }

    /// The value as a new use reads it.
    pub fn anew(&self, site: Site, value: &[Lane]) -> Value {
        let undef_uses = site.side.undef_uses();
        // All loads copy the same few undef uses, so it takes their values to tell them apart.
        let is_load = matches!(site.step, Step::Within(..)) && self.guesses.borrow().is_recording();
        let loaded = value
            .first()
            .filter(|lane| is_load && self.terms.marks(lane.bits).meets(undef_uses))
            .map(|lane| self.without_freedoms(lane.bits));
        let mut copy = self.replace_undef_uses(site.side, |undef_use| {
            self.free_from(
                Origin::Copy(undef_use, loaded),
                Key::Copy(undef_use, site),
                undef_uses,
                self.freedom(undef_use),
            )
        });
        value.iter().map(|lane| Lane { bits: copy(lane.bits), poison: copy(lane.poison) }).collect()
    }

    /// `bytes` as a copy to `destination` has read them. Two copies of one undef byte may differ.
    pub fn copied(&self, side: Side, destination: [TermId; 2], bytes: TermId) -> TermId {
        self.renew_with_guess(side, |undef_use| Key::Copied(undef_use, destination))(bytes)
    }

    /// Replaces each undef use by the one that `key` names. One of `before` is guessed to follow its old guess.
    fn renew_with_guess(&self, side: Side, key: impl Fn(TermId) -> Key) -> impl FnMut(TermId) -> TermId {
        self.replace_undef_uses(side, move |undef_use| {
            if self.probes.borrow().contains(&undef_use) {
                return undef_use;
            }
            let renew = |side: Side, undef_use| self.free(key(undef_use), side.undef_uses(), self.freedom(undef_use));
            let own = renew(side, undef_use);
            self.skolem_guess(undef_use)
                .into_iter()
                .for_each(|guess| self.set_skolem_guess(own, renew(Side::After, guess)));
            own
        })
    }

    /// A lane as the observer with this number reads it.
    pub fn look(&self, side: Side, number: u32, lane: Lane) -> Lane {
        let mut copy = self.renew_with_guess(side, |undef_use| Key::Look(undef_use, number));
        Lane { bits: copy(lane.bits), poison: copy(lane.poison) }
    }

    /// An offset at which an observer looks. Like a reading of undef, it may depend on what `before` chose.
    pub fn probe(&self, number: u32) -> TermId {
        let probe = self.free(Key::Probe(number), Side::After.undef_uses(), self.anything(64));
        self.probes.borrow_mut().insert(probe);
        probe
    }

    /// The undef uses behind uninitialised memory. Whoever reads them must renew them.
    pub fn uninitialised(&self, side: Side, is_data: bool, width: u32) -> TermId {
        let undef_uses = Side::BOTH
            .map(|side| self.free(Key::Uninitialised(side, is_data, width), side.undef_uses(), self.anything(width)));
        self.set_skolem_guess(undef_uses[0], undef_uses[1]);
        undef_uses[side as usize]
    }

    /// `term` with all that either side is free in settled, which tells whether two terms are one computation.
    pub fn without_freedoms(&self, term: TermId) -> TermId {
        self.settle(Side::Before.freedoms() | Side::After.freedoms(), term)
    }

    pub fn without_freedoms_of(&self, side: Side, term: TermId) -> TermId {
        self.settle(side.freedoms(), term)
    }

    fn settle(&self, marks: Marks, term: TermId) -> TermId {
        let settled =
            self.terms.marked_variables(&[term], marks).into_iter().map(|free| (free, self.freedom(free).settled));
        Substitution::within(marks).with(settled).apply(self.terms, term)
    }

    /// `settled`, but if `guard` holds with any value in the bits of `mask`, or else in all bits.
    pub fn undef_if(&self, site: Site, guard: TermId, mask: Option<TermId>, settled: TermId) -> TermId {
        if self.terms.is_false(guard) {
            return settled;
        }
        let undef_use = self.free(Key::Made(site), site.side.undef_uses(), Freedom { settled, guard });
        self.masks.borrow_mut().extend(mask.map(|mask| (settled, mask)));
        self.terms.ite(guard, mask.map_or(undef_use, |mask| self.blend(settled, mask, undef_use)), settled)
    }

    /// `byte`, which is at `place`, with any value in the bits of `mask`. Whoever reads it must renew the undef use.
    /// Each byte has its own, so that the sides' undef uses pair off however wide their loads are.
    pub fn with_undef_bits(&self, side: Side, place: &[TermId], mask: TermId, byte: TermId) -> TermId {
        let (terms, settled) = (self.terms, self.without_freedoms(byte));
        let freedom = Freedom { settled, guard: terms.bool(true) };
        let undef_uses =
            Side::BOTH.map(|side| self.free(Key::UndefBits(side, place.into()), side.undef_uses(), freedom));
        self.set_skolem_guess(undef_uses[0], undef_uses[1]);
        terms.xor(byte, terms.and(mask, terms.xor(settled, undef_uses[side as usize])))
    }

    fn blend(&self, settled: TermId, mask: TermId, undef_use: TermId) -> TermId {
        self.terms.xor(settled, self.terms.and(mask, self.terms.xor(settled, undef_use)))
    }

    /// The mask, if `term` is one reading of what `undef_if` made of this guard and this value.
    fn mask_of(&self, side: Side, term: TermId, guard: TermId, settled: TermId) -> Option<TermId> {
        let mask = *self.masks.borrow().get(&settled)?;
        let [undef_use] = self.terms.marked_variables(&[term], side.undef_uses())[..] else { return None };
        (self.is_undef_use_for(side, undef_use, guard, settled) && term == self.blend(settled, mask, undef_use))
            .then_some(mask)
    }

    /// These numbers are the same each time a graph is encoded.
    pub fn object_index(&self, key: u32, trip: Trip) -> usize {
        self.objects.borrow_mut().insert_full((key, trip)).0
    }

    pub fn site_number(&self, site: Site) -> u32 {
        self.sites.borrow_mut().insert_full(site).0 as u32
    }

    fn anything(&self, width: u32) -> Freedom {
        Freedom { settled: self.terms.zero(width), guard: self.terms.bool(true) }
    }

    pub fn undef(&self, site: Site, width: u32) -> TermId {
        self.free(Key::Made(site), site.side.undef_uses(), self.anything(width))
    }
}

impl<'a> Scenario<'a> {
    pub fn terms(&self) -> &'a Terms {
        self.unknowns.terms
    }

    /// The one execution, but for the choices of `before`, that these inputs give. Its loops are followed far.
    pub fn with_values(self, values: Values<'a>, graphs: &[Graph; 2]) -> Self {
        const WORK: usize = 40_000;
        let trips = (WORK / (graphs[0].nodes.len() + graphs[1].nodes.len() + 1)).clamp(64, 2048) as u32;
        Self {
            fixed: Some(values),
            forced_work: usize::MAX,
            forced_trips: trips + self.forced_trips + 4 * self.unroll[0].max(self.unroll[1]),
            ..self
        }
    }

    fn value_of(&self, variable: TermId) -> TermId {
        let terms = self.terms();
        match (self.fixed, terms.as_variable(variable)) {
            (Some(value), Some(symbol)) if !terms.marks(variable).meets(Side::Before.choices()) => value(symbol, &[]),
            _ => variable,
        }
    }

    pub fn choice(&self, site: Site, width: u32) -> TermId {
        self.value_of(self.unknowns.free(Key::Made(site), site.side.choices(), self.unknowns.anything(width)))
    }

    /// `term` with each undef use made once and for all.
    pub fn frozen(&self, site: Site, term: TermId) -> TermId {
        let unknowns = self.unknowns;
        // Lanes that share a reading go on sharing it.
        let site = Site { step: Step::Within(0, 0), ..site };
        let choose = |undef_use| {
            self.value_of(unknowns.free(Key::Copy(undef_use, site), site.side.choices(), unknowns.freedom(undef_use)))
        };
        unknowns.replace_undef_uses(site.side, choose)(term)
    }

    /// A choice that goes with a reading of `operands`: where they are undef, each use makes it anew.
    pub fn loose_choice(&self, site: Site, width: u32, operands: &[TermId]) -> TermId {
        let (terms, unknowns) = (self.terms(), self.unknowns);
        let guard = terms.any(
            terms
                .marked_variables(operands, site.side.undef_uses())
                .into_iter()
                .map(|undef_use| unknowns.freedom(undef_use).guard),
        );
        let made_once = self.choice(site, width);
        if terms.is_false(guard) {
            return made_once;
        }
        terms.ite(
            guard,
            unknowns.free(Key::Loose(site), site.side.undef_uses(), Freedom { guard, ..unknowns.anything(width) }),
            made_once,
        )
    }

    /// An input: a variable, or with arguments an arbitrary function. The name and the widths say which.
    pub fn function(&self, name: impl Into<InputName>, width: u32, usual: Usual, args: &[TermId]) -> TermId {
        let (terms, name) = (self.terms(), name.into());
        let key = Key::Input(name.clone(), args.iter().map(|&arg| terms.width(arg)).chain([width]).collect());
        let symbol = self.unknowns.symbol(key, || Symbol { label: name.to_string(), width, marks: Marks::NONE, usual });
        self.unknowns.inputs.borrow_mut().entry(symbol).or_insert(name);
        self.fixed.map_or_else(|| terms.call(symbol, args), |value| value(symbol, args))
    }
}
