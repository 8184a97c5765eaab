//! What each effect does to a [`Machine`].
//!
//! A module uses only those before it in this list: `attributes`, `escapes`, `addresses`, `footprints`, `values`,
//! `access`, `observe`, `allocation`, `arguments`, `calls`. `flat` uses none of them.

pub mod access;
pub mod addresses;
mod allocation;
pub mod arguments;
mod attributes;
mod calls;
mod escapes;
mod flat;
mod footprints;
pub mod observe;
pub mod values;

use super::machine::Machine;
use super::memory::Pointer;
use super::run::{EXCEPTIONS, Raise};
use super::unknowns::Site;
use super::{Lane, Obstacle, Side, Value};
use crate::graph::{Effect, FastMathFlag, NodeId, Scalar};
use crate::verdict::FloatDoubt;
use enumset::EnumSet;

pub fn perform(machine: &mut Machine, site: Site, effect: &Effect, operands: &[Value]) -> Result<Value, Obstacle> {
    let (terms, ty) = (machine.terms, &machine.graph.nodes[site.node].ty);
    let lane = |at: usize| operands[at][0];
    let pointer = |pointer: Pointer| Ok(Value::from_slice(&[Lane::defined(terms, pointer.bits(terms))]));
    machine.address_operand = machine.graph.nodes[site.node].operands.first().map(|&address| (address, site.trip));
    match (effect, ty.element()) {
        (Effect::Allocate(allocation), Some(Scalar::Pointer(ty))) => {
            return pointer(allocation::allocate(machine, site, allocation, lane(0), ty)?);
        }
        (Effect::StackSave, Some(Scalar::Pointer(ty))) => return pointer(allocation::stack_mark(machine, site, ty)),
        (Effect::Allocate(_) | Effect::StackSave, _) => unreachable!("readers give these a pointer type"),
        (Effect::Load(access), _) => return Ok(access::load(machine, site, access, lane(0), lane(1))),
        (Effect::Call(call), _) => return Ok(calls::call(machine, site, call, operands)),
        (Effect::Flat(flat), _) => return Ok(flat::perform(machine, site, flat, operands)),
        (Effect::Unwound, _) => return Ok(Value::from_slice(&[Lane::defined(terms, machine.state.caught.1)])),
        (Effect::Exception, _) => return Ok(observe::caught_exception(machine, ty)),
        (Effect::FastMath(rewrite_flags), _) => {
            note_fast_math(machine, site.node, *rewrite_flags, &operands[0]);
            return Ok(operands[0].clone());
        }
        (Effect::Store(access), _) => access::store(machine, site, access, lane(0), lane(1), &operands[2]),
        (Effect::Free, _) => allocation::free(machine, lane(0), lane(1)),
        (Effect::Realloc, _) => allocation::move_contents(machine, lane(0), lane(1)),
        (Effect::Fill(aliasing), _) => access::fill(machine, site, aliasing, lane(0), lane(1), lane(2)),
        (Effect::Copy { may_overlap, aliasing }, _) => {
            access::copy(machine, *may_overlap, aliasing, lane(0), lane(1), lane(2))
        }
        (Effect::Lifetime { starts }, _) => allocation::lifetime(machine, lane(0), *starts),
        (Effect::Clobber { start, length }, _) => access::clobber(machine, lane(0), *start, *length),
        (Effect::Initialises { start, length, reads_other }, _) => {
            access::let_callee_initialise(machine, operands, *start, *length, *reads_other)
        }
        (Effect::AllocatorArgument { frees, position }, _) => {
            allocation::pass_to_allocator(machine, site, *frees, *position, lane(0), lane(1))
        }
        (Effect::Dereferenceable { or_null, writable }, _) => {
            access::require_dereferenceable(machine, lane(0), lane(1), *or_null, *writable)
        }
        (Effect::StackRestore, _) => allocation::restore_stack(machine, lane(0)),
        (Effect::NewScope(scope), _) => footprints::declare_scope(machine, *scope),
    }
    Ok(Value::new())
}

/// Unless `is_strict`, a compiler may leave the exceptions out. Where they are poison, they can be any.
pub fn raise(machine: &mut Machine, exceptions: Lane, is_strict: bool) {
    let (terms, none) = (machine.terms, machine.terms.zero(EXCEPTIONS));
    machine.run.raises.push(Raise {
        when: machine.is_executing(),
        events: machine.state.events,
        may: terms.ite(exceptions.poison, terms.ones(EXCEPTIONS), exceptions.bits),
        must: terms.ite(terms.or(exceptions.poison, terms.bool(!is_strict)), none, exceptions.bits),
    });
}

/// Such flags give a result no other value here, but they excuse a mismatch, and `after` may not help itself to them.
fn note_fast_math(machine: &mut Machine, node: NodeId, flags: EnumSet<FastMathFlag>, result: &[Lane]) {
    let (terms, world) = (machine.terms, machine.world);
    machine.doubt(terms.bool(!flags.is_empty()), FloatDoubt::MayBeRewritten);
    for lane in result {
        let value = world.scenario.unknowns.without_freedoms(lane.bits);
        match machine.side {
            Side::Before => world.fast_math.grant(value, flags),
            Side::After if world.fast_math.allows(node, value, flags) => {}
            Side::After => machine.suspect(terms.bool(true), FloatDoubt::GainsFlags),
        }
    }
}
