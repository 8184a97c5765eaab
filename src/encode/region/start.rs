//! The state in which a region starts.

use super::{Arrival, Cut, Part, Region, RegionEncoder, Slot};
use crate::encode::effects::{arguments, values};
use crate::encode::machine::Machine;
use crate::encode::memory::{Holder, Place, Summary, Version, stored_size};
use crate::encode::state::{Edge, OCCASION_BITS, State};
use crate::encode::unknowns::{Site, Step};
use crate::encode::{Lane, Side};
use crate::graph::{BlockId, NodeId, Scalar, Type};
use crate::term::{Marks, Symbol, SymbolId, TermId, Usual};
use std::collections::BTreeMap;

pub struct Start {
    pub cut: Cut,
    pub memory: MemoryInvariant,
    pub(super) edges: [Edge; 2],
    has_lost_argument: [TermId; 2],
}

/// What is said of memory at a cut. Unless it is kept as it was, it is only known to be the same on both sides.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct MemoryInvariant {
    pub keeps_contents: bool,
    pub keeps_lives: bool,
    /// Of the objects that the function did not make.
    pub may_be_undef: bool,
    /// Where the sides need not be the same.
    pub loose: Vec<Cell>,
}

/// What a symbol at a cut says of its slot.
#[derive(Clone, Copy, PartialEq, Eq, Hash, derive_more::Display)]
#[display(rename_all = "snake_case")]
pub enum Role {
    /// All the bits, or a pointer's offset.
    Value,
    Provenance,
    Poison,
    /// For a value that may be undef, these are functions of the use.
    Reading,
    ReadingIsPoison,
}

/// A scalar in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    pub object: TermId,
    pub offset: TermId,
    pub ty: Scalar,
}

impl Cell {
    /// No access need be made there, so nothing is known of its alignment.
    pub(super) fn range(self) -> (Place, u32) {
        (Place { object: self.object, offset: self.offset, alignment: 1 }, stored_size(&Type::Scalar(self.ty)))
    }
}

impl Start {
    pub(super) fn position(&self, side: Side) -> (BlockId, Edge) {
        (self.cut.blocks[side as usize], self.edges[side as usize].clone())
    }
}

impl Region {
    /// The scalars that a side loads and stores within `depth` loops or more, each with whether it stores.
    pub fn cells(&self, side: Side, depth: usize) -> impl Iterator<Item = (Cell, bool)> {
        self.runs[side as usize].accesses.iter().filter(move |touch| touch.depth >= depth).filter_map(|touch| {
            Some((Cell { object: touch.pointer.object, offset: touch.pointer.offset, ty: touch.ty? }, touch.is_write))
        })
    }

    /// How many steps `before` was followed for.
    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// The numbers of steps after which `before` may be at `cut`.
    pub fn steps_to(&self, cut: Cut) -> impl DoubleEndedIterator<Item = usize> {
        (1..=self.steps.len()).filter(move |steps| self.steps[steps - 1].ends.contains_key(&cut.blocks[0]))
    }

    /// The blocks at which `after` leaves.
    pub fn exits(&self) -> impl Iterator<Item = BlockId> {
        self.exits.keys().copied()
    }

    /// The conditions under which each side gets to each of its blocks, and `after` to each cut.
    pub fn branches(&self) -> impl Iterator<Item = TermId> {
        let visits = self.runs[1].visits.iter().chain(&self.runs[0].visits[..self.steps[0].visits]);
        let ends = self.exits.values().chain(self.steps[0].ends.values());
        ends.map(|edge| edge.taken).chain(visits.map(|&(_, when)| when))
    }

    /// The lanes of the arguments, as `after` has them.
    pub fn inputs(&self) -> impl Iterator<Item = Lane> {
        self.runs[1].inputs.iter().flatten().copied()
    }
}

impl RegionEncoder<'_> {
    /// Each region numbers its events from its own base, so that it has inputs of its own for what callees do.
    pub(super) fn events_per_region(&self) -> u32 {
        (1 << (OCCASION_BITS - 1)) / (self.world.graphs[1].blocks.len() as u32)
    }

    fn occasion(&self, cut: Cut, number: u32) -> TermId {
        self.world.terms.number(OCCASION_BITS, cut.blocks[1].raw() * self.events_per_region() + number)
    }

    pub fn entry(&self) -> Start {
        let terms = self.world.terms;
        let edge =
            |side| Edge { taken: terms.bool(true), state: Machine::new(&self.world, side).state, values: Vec::new() };
        let has_lost_argument = [terms.bool(false); 2];
        Start { cut: Cut::ENTRY, memory: MemoryInvariant::default(), edges: Side::BOTH.map(edge), has_lost_argument }
    }

    /// A variable that belongs to `cut`. It is the same each time that it is asked for.
    pub fn variable(&self, cut: Cut, slot: Slot, role: Role, width: u32, usual: Usual) -> TermId {
        self.world.terms.variable(self.symbol(cut, slot, role, width, usual))
    }

    fn symbol(&self, cut: Cut, slot: Slot, role: Role, width: u32, usual: Usual) -> SymbolId {
        let label =
            || format!("{role} of {} at {}", self.describe(slot), self.world.graphs[1].blocks[cut.blocks[1]].name);
        let declare = || self.world.terms.declare(Symbol { label: label(), width, marks: Marks::NONE, usual });
        *self.variables.borrow_mut().entry((cut.blocks[1], slot, role)).or_insert_with(declare)
    }

    /// What `slot` holds if it may be undef: any set of values with `settled` in it, the same for all with one `leader`.
    pub fn any_set(&self, cut: Cut, leader: Slot, slot: Slot, settled: Lane) -> Lane {
        let (terms, scenario) = (self.world.terms, self.world.scenario);
        let (trip, width) = (scenario.unknowns.walk(cut.blocks[1], 0), terms.width(settled.bits));
        let undef_use = |Slot { side, part }| {
            let Part::Value(node, lane) = part else { return None };
            Some(scenario.unknowns.undef(Site { side, trip, node, step: Step::Within(lane, u32::MAX) }, width + 1))
        };
        let Some((undef_use, guess)) = undef_use(slot).zip(undef_use(leader)) else { return settled };
        if slot.side == Side::Before {
            scenario.unknowns.set_skolem_guess(undef_use, guess);
        }
        let reading = |role, width| terms.call(self.symbol(cut, leader, role, width, Usual::Anything), &[undef_use]);
        let other = Lane { bits: reading(Role::Reading, width), poison: reading(Role::ReadingIsPoison, 1) };
        Lane::choose(terms, terms.is_zero(undef_use), settled, other)
    }

    /// The state with these slots. What it keeps of memory, it takes from `first`.
    pub fn start(&self, first: &Arrival, slots: &BTreeMap<Slot, Lane>, memory: MemoryInvariant) -> Start {
        let (world, terms, cut) = (&self.world, self.world.terms, first.cut);
        let contents = self.contents_at(first, slots, &memory);
        let lives =
            if memory.keeps_lives { first.states[1].lives } else { world.lives.summarise(self.occasion(cut, 0)) };
        let bits = |side, part| slots[&Slot { side, part }].bits;
        let edge = |side: Side| {
            let mut machine = Machine::new(world, side);
            machine.state = State {
                contents: contents[side as usize],
                lives,
                events: self.occasion(cut, 2),
                event_range: (2, 2),
                hidden: bits(side, Part::Hidden),
                caught: (bits(side, Part::Thrower), bits(side, Part::Unwound)),
                ..machine.state
            };
            for (slot, lane) in slots.iter().filter(|(slot, _)| slot.side == side) {
                match slot.part {
                    Part::Held(id, holder) => machine.state.escapes.add(terms, id, holder, lane.bits),
                    Part::Alive(id) if !memory.keeps_lives => {
                        machine.set_alive(id.term(terms), false, terms.bool(true));
                        machine.set_alive(id.term(terms), true, lane.bits);
                    }
                    _ => {}
                }
            }
            let value = |node: NodeId| {
                let lanes = 0..machine.graph.nodes[node].ty.lane_count();
                lanes.map(|lane| slots[&Slot { side, part: Part::Value(node, lane) }]).collect()
            };
            Edge {
                taken: terms.bool(true),
                values: self.values_at(side, cut).map(value).collect(),
                state: machine.state,
            }
        };
        let has_lost_argument = Side::BOTH.map(|side| bits(side, Part::HasLostArgument));
        Start { cut, edges: Side::BOTH.map(edge), memory, has_lost_argument }
    }

    fn contents_at(&self, first: &Arrival, slots: &BTreeMap<Slot, Lane>, memory: &MemoryInvariant) -> [Version; 2] {
        let (world, terms) = (&self.world, self.world.terms);
        if memory.keeps_contents {
            return [first.states[1].contents; 2];
        }
        let (mut pointees, mut has_hidden_pointers) = (BTreeMap::new(), false);
        for (slot, lane) in slots {
            if let Part::Held(id, holder) = slot.part {
                pointees.entry(id).and_modify(|held| *held = terms.or(*held, lane.bits)).or_insert(lane.bits);
                has_hidden_pointers |= matches!(holder, Holder::Object(_));
            }
        }
        let [shared, own] = [0, 1].map(|number| {
            world.contents.summarise(Summary {
                occasion: self.occasion(first.cut, number),
                pointees: pointees.clone().into_iter().collect(),
                tags: self.stored_tags.clone(),
                has_hidden_pointers,
                may_be_undef: memory.may_be_undef,
            })
        });
        let loosen = |version, cell: &Cell| {
            let (place, count) = cell.range();
            world.contents.with_bytes_of(Side::After, [version, own], place, count)
        };
        [shared, memory.loose.iter().fold(shared, loosen)]
    }

    pub(super) fn machine_at(&self, side: Side, start: &Start) -> Machine<'_> {
        let mut machine = Machine::new(&self.world, side);
        if start.cut != Cut::ENTRY {
            machine.run.privates = self.privates.borrow()[side as usize].clone();
        }
        machine.has_lost_argument = start.has_lost_argument[side as usize];
        arguments::take_arguments(&mut machine);
        machine
    }

    /// How many loops of one side are around `cut`.
    pub fn depth(&self, side: Side, cut: Cut) -> usize {
        self.layouts[side as usize].flow.loops_around(cut.blocks[side as usize]).count()
    }

    pub fn usual_object(&self) -> Usual {
        self.world.objects.usual_object()
    }

    /// Whether `cell` is surely in no object that only the other side has.
    pub fn has(&self, side: Side, cell: Cell) -> bool {
        let (terms, privates) = (self.world.terms, self.privates.borrow());
        let mut others =
            privates.iter().flat_map(|own| own.keys()).filter(|id| !privates[side as usize].contains_key(*id));
        others.all(|id| terms.is_false(id.is(terms, cell.object)))
    }

    /// What a side has in `cell` when `region` starts, or else at an arrival from it.
    pub fn peek(&self, side: Side, cell: Cell, region: &Region, arrival: Option<&Arrival>) -> Lane {
        let state = arrival.map_or(&region.start.edges[side as usize].state, |arrival| &arrival.states[side as usize]);
        let mut machine = Machine::new(&self.world, side);
        machine.run.privates = self.privates.borrow()[side as usize].clone();
        values::peek(&mut machine, state.contents, cell.range().0, &Type::Scalar(cell.ty))[0]
    }
}
