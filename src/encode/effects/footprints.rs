//! Lists each access, with what it claims, for the rules on aliasing and races.

use super::addresses::AddressUse;
use super::{addresses, attributes, escapes};
use crate::bits::Bits;
use crate::encode::machine::Machine;
use crate::encode::memory::{AccessKind, Footprint, MemoryAccess, ObjectId, Pointer};
use crate::encode::state::OCCASION_BITS;
use crate::graph::{Aliasing, Scope};
use crate::term::TermId;
use crate::verdict::ModelDoubt;
use std::rc::Rc;

pub fn note_access<'m>(
    machine: &'m mut Machine,
    pointer: Pointer,
    length: TermId,
    is_write: bool,
    aliasing: &Aliasing,
    when: TermId,
) -> &'m mut MemoryAccess {
    let count = machine.run.footprints.len();
    note_footprint(machine, pointer, length, is_write, aliasing, when);
    let footprint = machine.run.footprints.get(count).cloned();
    let noted = note_unclaimed(machine, pointer, length, is_write, when);
    (noted.aliasing, noted.footprint) = (aliasing.clone(), footprint);
    noted
}

/// An access that takes part in no claim.
pub fn note_unclaimed<'m>(
    machine: &'m mut Machine,
    pointer: Pointer,
    length: TermId,
    is_write: bool,
    when: TermId,
) -> &'m mut MemoryAccess {
    let terms = machine.terms;
    let is_public = if is_write { escapes::is_public(machine, pointer.object) } else { terms.bool(false) };
    let noted = MemoryAccess {
        when: terms.and(machine.is_executing(), when),
        pointer: Pointer { offset: terms.resize(pointer.offset, 64), ..pointer },
        length: terms.resize(length, 64),
        is_write,
        ty: None,
        stored: None,
        depth: machine.depth,
        kind: AccessKind::Plain,
        aliasing: Aliasing::default(),
        address_operand: machine.address_operand,
        contents: machine.state.contents,
        barriers: machine.state.barriers,
        events: machine.state.events,
        is_public,
        traced: machine.run.trace.len(),
        span: machine.span,
        footprint: None,
    };
    machine.run.accesses.push_mut(noted)
}

/// Claims relate only accesses that see the same declaration of their scope.
pub fn declare_scope(machine: &mut Machine, scope: Scope) {
    machine.declared_scopes += 1;
    let instance = machine.terms.number(OCCASION_BITS, machine.declared_scopes);
    Rc::make_mut(&mut machine.state.scope_instances).insert(scope, instance);
}

fn note_footprint(
    machine: &mut Machine,
    pointer: Pointer,
    length: TermId,
    is_write: bool,
    aliasing: &Aliasing,
    when: TermId,
) {
    let terms = machine.terms;
    let unaliased = machine.graph.pointees.iter().enumerate().filter(|(_, pointee)| pointee.noalias);
    let unaliased: Vec<_> = unaliased.map(|(index, _)| index).collect();
    if let Some(size) = aliasing.lane_size {
        let aliasing = Aliasing { lane_size: None, ..aliasing.clone() };
        let whole = terms.as_const(length).and_then(Bits::to_u64).filter(|_| !unaliased.is_empty());
        let Some(whole) = whole else { return note_footprint(machine, pointer, length, is_write, &aliasing, when) };
        for start in (0..whole).step_by(size as usize) {
            let lane = Pointer { offset: terms.plus(pointer.offset, start), ..pointer };
            note_footprint(machine, lane, terms.number(terms.width(length), size), is_write, &aliasing, when);
        }
        return;
    }
    let through: Vec<_> = unaliased.iter().map(|&index| attributes::is_derived_from(machine, pointer, index)).collect();
    if machine.world.survey.null_can_be_valid {
        let noalias = terms.any(unaliased.iter().map(|&index| pointer.is_from_argument(terms, index)));
        machine
            .doubt(terms.all([when, noalias, ObjectId::AT_ZERO.is(terms, pointer.object)]), ModelDoubt::NoaliasAtNull);
    }
    if through.is_empty() && *aliasing == Aliasing::default() {
        return;
    }
    let scopes = aliasing.scopes.iter().chain(&aliasing.excluded);
    let footprint = Footprint {
        when: terms.and(machine.is_executing(), when),
        object: pointer.object,
        offset: terms.resize(pointer.offset, 64),
        length: terms.resize(length, 64),
        address: (!through.is_empty())
            .then(|| terms.resize(addresses::address(machine, pointer, AddressUse::Internal), 64)),
        is_write,
        aliasing: aliasing.clone(),
        instances: scopes.map(|&scope| (scope, machine.state.instance_of(terms, scope))).collect(),
        events: aliasing.access_type.as_ref().map(|_| machine.state.events),
        through,
    };
    machine.run.footprints.push(footprint);
}
