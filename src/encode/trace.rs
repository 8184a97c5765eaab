//! What a counterexample asks of an encoding, so that it can be explained. No proof depends on any of it.

use super::effects::{addresses, values};
use super::machine::Machine;
use super::memory::{Class, Place, Version};
use super::obligations::MemoryRange;
use super::unknowns::{Site, Step, Trip};
use super::{Lane, Problem, Side, Value, operation};
use crate::graph::{NodeId, Operation, Type};
use crate::term::TermId;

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
        values::peek(&mut self.machine(Side::Before), Version::default(), Place { object, offset, alignment: 1 }, ty)
    }

    /// The bytes of `range` on each side.
    pub fn bytes_in(&self, range: MemoryRange) -> [Vec<Lane>; 2] {
        let place = Place { object: range.object, offset: range.offset, alignment: 1 };
        let ty = Type::int(8).element().map(|byte| Type::Vector(range.count, byte)).expect("a byte is a scalar");
        Side::BOTH.map(|side| values::peek(&mut self.machine(side), range.versions[side as usize], place, &ty))
    }

    /// Where an object starts, and its size.
    pub fn extent_of(&self, side: Side, object: TermId) -> [TermId; 2] {
        let mut machine = self.machine(side);
        [addresses::base_of(&mut machine, object, 64), addresses::size_of(&machine, object, 64)]
    }

    /// Whether the caller provides the object, rather than the function or the module.
    pub fn is_callers(&self, object: TermId) -> bool {
        let terms = self.world.terms;
        self.world.objects.global(object).is_none() && terms.is_false(Class::is_new(terms, object))
    }

    pub fn global(&self, object: TermId) -> Option<&crate::graph::Global> {
        self.world.objects.global(object)
    }
}
