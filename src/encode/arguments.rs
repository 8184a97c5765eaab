//! The values of a function's arguments.

use super::machine::Machine;
use super::memory::{Class, ObjectId, Pointer, object_from_outside};
use super::unknowns::{Site, Step, Trip};
use super::{Lane, Value};
use crate::graph::{Input, OBJECT_BITS, Op, PointerType, Scalar};
use crate::term::{TermId, Usual};

/// Of the symbol for one part of a lane: `value`, `poison` or `undef`, and for a pointer `object`, `offset` or `is null`.
pub fn argument_label(name: &str, index: usize, lane: usize, part: &str) -> String {
    format!("{name} {index}.{lane} {part}")
}

impl Machine<'_> {
    pub fn take_arguments(&mut self) {
        self.run.inputs = (0..self.graph.inputs.len()).map(|index| self.argument(index)).collect();
    }

    /// What an argument may be is for `before` to say. Each lane is a value, poison, or undef: as a whole, unless it is among the `undef_sources`.
    fn argument(&mut self, index: usize) -> Value {
        let (terms, scenario, before) = (self.terms, self.world.scenario, &self.world.graphs[0]);
        let node = &before.nodes[before.inputs[index]];
        let Op::Input(Input { may_be_poison, may_be_undef, .. }) = node.op else { unreachable!("an input is one") };
        let name = node.name.as_deref().unwrap_or_default();
        let lane = |(lane, scalar): (usize, Scalar)| {
            let variable = |part: &str, width, usual| {
                scenario.function(&argument_label(name, index, lane, part), width, usual, &[])
            };
            let flag = |part, is_possible: bool| {
                if is_possible { variable(part, 1, Usual::Value(false.into())) } else { terms.bool(false) }
            };
            let settled = match scalar {
                Scalar::Pointer(ty) => self.pointer_argument(index, ty, variable),
                Scalar::Float(format) => variable("value", scalar.width(), Usual::Float(format)),
                Scalar::Int(width) => variable("value", width, Usual::Anything),
            };
            let site = Site {
                side: self.side,
                trip: Trip::default(),
                node: self.graph.inputs[index],
                step: Step::Within(lane, 0),
            };
            let is_undef = flag("undef", may_be_undef && scenario.undef_inputs);
            let is_in_part = before.undef_sources.contains(&before.inputs[index]) && !terms.is_false(is_undef);
            let mask = is_in_part.then(|| variable("undef bits", scalar.width(), Usual::Anything));
            let bits = scenario.unknowns.undef_if(site, is_undef, mask, settled);
            Lane { bits, poison: flag("poison", may_be_poison && scenario.poison_inputs) }
        };
        node.ty.lanes().into_iter().enumerate().map(lane).collect()
    }

    fn pointer_argument(
        &mut self,
        index: usize,
        ty: PointerType,
        variable: impl Fn(&str, u32, Usual) -> TermId,
    ) -> TermId {
        let (terms, world) = (self.terms, self.world);
        let pointee = world.graphs[0].pointees.get(index).copied().unwrap_or_default();
        let mut offset = variable("offset", ty.bits, Usual::Offset);
        let object = if let Some((size, alignment)) = pointee.byval {
            offset = terms.zero(ty.bits);
            self.adopt(ObjectId::private(Class::Copy, index), Some((size, alignment)))
        } else if pointee.noalias {
            let own = self.adopt(ObjectId::private(Class::Unaliased, index), None);
            world.for_type(
                terms.ite(variable("is null", 1, Usual::Value(false.into())), ObjectId::NULL.term(terms), own),
                ty,
            )
        } else {
            world.for_type(object_from_outside(terms, variable("object", OBJECT_BITS, world.usual_object()), &[]), ty)
        };
        if pointee.stays_alive && self.side == super::Side::Before && !world.kept_alive.borrow().contains(&object) {
            world.kept_alive.borrow_mut().push(object);
        }
        let pointer = Pointer::from_argument(terms, index, object, offset);
        self.pointer_arguments.push(pointer);
        pointer.bits(terms)
    }
}
