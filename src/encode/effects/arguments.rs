//! The values of a function's arguments.

use super::addresses;
use crate::encode::machine::Machine;
use crate::encode::memory::{Class, ObjectId, Pointer, object_from_outside};
use crate::encode::unknowns::{Site, Step, Trip};
use crate::encode::{InputName, Lane, Side, Value};
use crate::graph::{Input, OBJECT_BITS, Op, PointerType, Scalar};
use crate::term::{TermId, Usual};

pub fn take_arguments(machine: &mut Machine) {
    machine.run.inputs = (0..machine.graph.inputs.len()).map(|index| argument(machine, index)).collect();
}

/// What an argument may be is for `before` to say. Each lane is a value, poison, or undef: as a whole, unless the
/// scenario has undef bits.
fn argument(machine: &mut Machine, index: usize) -> Value {
    let (terms, scenario, before) = (machine.terms, machine.world.scenario, &machine.world.graphs[0]);
    let node = &before.nodes[before.inputs[index]];
    let Op::Input(Input { may_be_poison, may_be_undef, .. }) = node.op else { unreachable!("an input is one") };
    let name = node.name.as_deref().unwrap_or_default();
    let lane = |(lane, scalar): (usize, Scalar)| {
        let variable = |part: &'static str, width, usual| {
            scenario.function(InputName::Argument { name: name.into(), index, lane, part }, width, usual, &[])
        };
        let flag = |part, is_possible: bool| {
            if is_possible { variable(part, 1, Usual::Value(false.into())) } else { terms.bool(false) }
        };
        let settled = match scalar {
            Scalar::Pointer(ty) => pointer_argument(machine, index, ty, variable),
            Scalar::Float(format) => variable("value", scalar.width(), Usual::Float(format)),
            Scalar::Int(width) => variable("value", width, Usual::Anything),
        };
        let site = Site {
            side: machine.side,
            trip: Trip::default(),
            node: machine.graph.inputs[index],
            step: Step::Within(lane, 0),
        };
        let is_undef = flag("undef", may_be_undef && scenario.undef_inputs);
        let is_in_part = scenario.undef_bits && !terms.is_false(is_undef);
        let mask = is_in_part.then(|| variable("undef bits", scalar.width(), Usual::Anything));
        let bits = scenario.unknowns.undef_if(site, is_undef, mask, settled);
        Lane { bits, poison: flag("poison", may_be_poison && scenario.poison_inputs) }
    };
    node.ty.lanes().into_iter().enumerate().map(lane).collect()
}

fn pointer_argument(
    machine: &mut Machine,
    index: usize,
    ty: PointerType,
    variable: impl Fn(&'static str, u32, Usual) -> TermId,
) -> TermId {
    let (terms, world) = (machine.terms, machine.world);
    let pointee = world.graphs[0].pointees.get(index).copied().unwrap_or_default();
    let mut offset = variable("offset", ty.bits, Usual::Offset);
    let object = if let Some((size, alignment)) = pointee.byval {
        offset = terms.zero(ty.bits);
        addresses::adopt(machine, ObjectId::private(Class::Byval, index), Some((size, alignment)))
    } else if pointee.noalias {
        let own = addresses::adopt(machine, ObjectId::private(Class::Noalias, index), None);
        world.objects.for_type(
            terms.ite(variable("is null", 1, Usual::Value(false.into())), ObjectId::NULL.term(terms), own),
            ty,
        )
    } else {
        world.objects.for_type(
            object_from_outside(terms, variable("object", OBJECT_BITS, world.objects.usual_object()), &[]),
            ty,
        )
    };
    if pointee.stays_alive && machine.side == Side::Before {
        world.lives.keep_alive(object);
    }
    let pointer = Pointer::from_argument(terms, index, object, offset);
    machine.pointer_arguments.push(pointer);
    pointer.bits(terms)
}
