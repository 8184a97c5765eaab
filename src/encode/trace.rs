//! What an encoding with fixed inputs keeps so that a counterexample can be explained. No proof depends on any of it.

use super::machine::Machine;
use super::memory::{Place, Version};
use super::unknowns::{Site, Step, Trip};
use super::{Lane, Problem, Side, Value, operation};
use crate::graph::{BlockId, FnAttr, NodeId, Operation, Type, Use};
use crate::term::TermId;

/// One execution of a node, or of a block's exit.
pub struct Traced {
    pub block: BlockId,
    /// None for the exit.
    pub node: Option<NodeId>,
    pub when: TermId,
    /// As this use read them. A phi has only the one that it took.
    pub operands: Vec<Value>,
    pub value: Value,
}

/// Which rule a hazard breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// One of the operation's own.
    Operation,
    /// An operand is poison or undef.
    Undefined,
    Misaligned(u64),
    Outside,
    ReadOnly,
    Dead,
    NotInvariant,
    Overlap,
    NotDereferenceable,
    /// A loop that is promised to end runs for ever, with no event.
    NoProgress,
    /// An allocator is given another family, size or pool than the object has.
    AllocatorArgument,
    /// The function does what it promises not to.
    Attribute(FnAttr),
    Use(Use),
    /// The callee does what the call promises that it does not.
    CalleeAttribute(FnAttr),
    CalleeUse(usize, Use),
}

/// Where an obligation is broken. Its moments are positions in the traces of `before` and `after`.
#[derive(Clone, Copy, Default)]
pub enum Locus {
    #[default]
    Elsewhere,
    /// A lane of what is returned, passed or left in a register. A callee's address is not counted.
    Operand {
        moments: [usize; 2],
        index: usize,
        lane: usize,
    },
    Memory {
        moments: [usize; 2],
        range: MemoryRange,
    },
    /// One byte of flat memory.
    Address {
        moments: [usize; 2],
        address: TermId,
    },
    /// An event of `after` that `before` lacks there.
    Event(usize),
    /// A store of `after` to bytes that `before` does not write.
    NewStore(usize),
    /// Two steps of `after` that need an order.
    Unordered([usize; 2]),
}

/// Some bytes in a state of each side.
#[derive(Clone, Copy)]
pub struct MemoryRange {
    pub(super) versions: [Version; 2],
    pub object: TermId,
    pub offset: TermId,
    pub count: u32,
}

impl Problem<'_> {
    /// A machine that knows the objects of one side.
    fn machine(&self, side: Side) -> Machine<'_> {
        let mut machine = Machine::new(&self.world, side);
        machine.run.privates = self.runs[side as usize].privates.clone();
        machine
    }

    /// What `node` would give as another operation, and when that would be UB.
    pub fn apply(&self, side: Side, node: NodeId, other: &Operation, operands: &[Value]) -> Option<(Value, TermId)> {
        let (mut machine, site) =
            (self.machine(side), Site { side, trip: Trip::default(), node, step: Step::Within(0, 0) });
        let value = operation::apply(&mut machine, site, other, operands).ok()?;
        Some((value, machine.run.ub(self.world.terms)))
    }

    /// What memory holds when the function is entered.
    pub fn on_entry(&self, object: TermId, offset: TermId, ty: &Type) -> Vec<Lane> {
        self.machine(Side::Before).peek(Version::default(), Place { object, offset, alignment: 1 }, ty)
    }

    /// The bytes of `range` on each side.
    pub fn bytes_in(&self, range: MemoryRange) -> [Vec<Lane>; 2] {
        let place = Place { object: range.object, offset: range.offset, alignment: 1 };
        let ty = Type::int(8).element().map(|byte| Type::Vector(range.count, byte)).expect("a byte is a scalar");
        Side::BOTH.map(|side| self.machine(side).peek(range.versions[side as usize], place, &ty))
    }

    /// Where an object starts, and its size.
    pub fn extent_of(&self, side: Side, object: TermId) -> [TermId; 2] {
        let mut machine = self.machine(side);
        [machine.base_of(object, 64), machine.size_of(object, 64)]
    }

    /// Whether the caller provides the object, rather than the function or the module.
    pub fn is_callers(&self, object: TermId) -> bool {
        let terms = self.world.terms;
        self.world.global(object).is_none() && terms.is_false(super::memory::Class::is_new(terms, object))
    }

    pub fn global(&self, object: TermId) -> Option<&crate::graph::Global> {
        self.world.global(object)
    }
}
