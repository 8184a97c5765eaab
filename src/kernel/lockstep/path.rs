//! The state of both sides on one path through the pair.

use super::facts::{Fact, FactSet};
use super::objects::ObjectId;
use super::program::Position;
use super::table::Table;
use super::values::Value;
use crate::bits::Bits;
use crate::encode::Side;
use crate::graph::{Graph, LoopId, NodeId};
use smallvec::SmallVec;

/// Something that has a value on a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// It changes at each event.
    Epoch,
    Own(Side, Part),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    SharedMemory,
    /// Of the last call whose unwinding is caught: whether it unwound, and something that stands for what it threw.
    Unwound,
    Thrown,
    PrivateMemory(ObjectId),
    /// Whether a stack object is alive.
    Life(ObjectId),
    Node(NodeId),
}

/// The place of a slot in a path's table. Those of `before` come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SlotId(usize);

#[derive(Clone, Copy)]
pub struct Numbering {
    first_of_after: usize,
    /// Counted from the first slot of a side.
    first_node: usize,
}

#[derive(Clone)]
pub struct Path {
    pub positions: [Position; 2],
    slots: Table,
    pub facts: FactSet,
    /// What must hold for `after` to have had no UB, and has not been shown yet.
    pub pending: Vec<Fact>,
    /// How many junctions in a row it has come to with some of those.
    pub junctions_in_debt: u32,
    /// The side has just come to a junction of its graph, and waits there.
    pub is_waiting: [bool; 2],
    /// How many more writes to the shared memory `after` has made than `before`, since they were last level.
    pub lead: i32,
    pub stretch: Stretch,
}

/// The part of a path since the last junction.
#[derive(Clone, Default)]
pub struct Stretch {
    /// The junction's number. The entry has none.
    pub from: Option<usize>,
    /// By side, the loops whose back edges have been taken, and whether it has come to another block at all.
    pub repeated: [SmallVec<[LoopId; 2]>; 2],
    pub has_moved: [bool; 2],
    pub has_forked: bool,
    /// Of the last fork: the place of the way that was taken, and a key of it.
    pub last_way: Option<(usize, Option<Bits>)>,
    /// The junctions that it has gone through without waiting.
    pub passed: u32,
    /// The side that has just gone through one, to make the accesses that the other has made.
    pub catching_up: Option<usize>,
    /// `before` has been looked ahead of, into the loop that it waits at.
    pub has_foreseen: bool,
    pub lap: Option<std::rc::Rc<super::strips::Lap>>,
    /// The symbols that it has made, and a hash of where it began, which together are their fingerprints.
    pub symbols: u32,
    pub fingerprint: u64,
}

const FIXED_PARTS: usize = 3;

impl Numbering {
    pub fn new(before: &Graph, objects: usize) -> Self {
        let first_node = FIXED_PARTS + 2 * objects;
        Self { first_of_after: 1 + first_node + before.nodes.len(), first_node }
    }

    pub fn id(self, slot: Slot) -> SlotId {
        let Slot::Own(side, part) = slot else { return SlotId(0) };
        let own = match part {
            Part::SharedMemory => 0,
            Part::Unwound => 1,
            Part::Thrown => 2,
            Part::PrivateMemory(object) => FIXED_PARTS + 2 * object.index(),
            Part::Life(object) => FIXED_PARTS + 2 * object.index() + 1,
            Part::Node(node) => self.first_node + node.index(),
        };
        SlotId(own + if side == Side::Before { 1 } else { self.first_of_after })
    }

    pub fn slot(self, SlotId(id): SlotId) -> Slot {
        let (side, own) = match id {
            0 => return Slot::Epoch,
            _ if id < self.first_of_after => (Side::Before, id - 1),
            _ => (Side::After, id - self.first_of_after),
        };
        let object = || ObjectId::new((own - FIXED_PARTS) / 2);
        let part = match own {
            0 => Part::SharedMemory,
            1 => Part::Unwound,
            2 => Part::Thrown,
            _ if own >= self.first_node => Part::Node(NodeId::new(own - self.first_node)),
            _ if (own - FIXED_PARTS).is_multiple_of(2) => Part::PrivateMemory(object()),
            _ => Part::Life(object()),
        };
        Slot::Own(side, part)
    }
}

impl Path {
    pub fn at_entry() -> Self {
        let (slots, facts, pending, junctions_in_debt, is_waiting, lead, stretch) = Default::default();
        Self {
            positions: [Position { block: Graph::ENTRY, index: 0 }; 2],
            slots,
            facts,
            pending,
            junctions_in_debt,
            is_waiting,
            lead,
            stretch,
        }
    }

    pub fn get(&self, SlotId(id): SlotId) -> Option<Value> {
        self.slots.get(id).checked_sub(1).map(Value::from_raw)
    }

    pub fn set(&mut self, SlotId(id): SlotId, value: Option<Value>) {
        self.slots.set(id, value.map_or(0, |value| value.raw() + 1));
    }

    /// The slots that have a value here, and another or none on `other`.
    pub fn differences<'p>(&'p self, other: &'p Self) -> impl Iterator<Item = SlotId> + 'p {
        self.slots.differences(&other.slots).map(SlotId)
    }
}
