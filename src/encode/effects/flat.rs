//! Performs the effects of machine-level code.

use crate::encode::flat::{Access, Event, FlatStep, Marker, Moment, Range, Reader, Statement};
use crate::encode::machine::Machine;
use crate::encode::run::Fault;
use crate::encode::unknowns::{Site, Step};
use crate::encode::{Lane, Side, Value};
use crate::graph::{Flat, FlatAccess};
use crate::term::Usual;
use crate::verdict::DagDoubt;

pub fn perform(machine: &mut Machine, site: Site, flat: &Flat, operands: &[Value]) -> Value {
    let (terms, moment) = (machine.terms, moment(machine));
    match flat {
        Flat::Load(details) => return flat_load(machine, site, details, operands),
        Flat::Store(details) => {
            let access = flat_access(machine, details, operands);
            machine.run.flat.steps.push(FlatStep::Access(access));
        }
        Flat::Event { label, is_barrier, order } => {
            let barrier = is_barrier.then_some(machine.run.flat.barriers);
            machine.run.flat.barriers += u32::from(*is_barrier);
            let event = Event { label: label.clone(), barrier, order: order.clone(), moment };
            machine.run.flat.steps.push(FlatStep::Event(event));
        }
        Flat::Output(label) => {
            let ty = &machine.graph.nodes[machine.graph.nodes[site.node].operands[0]].ty;
            machine.run.flat.outputs.insert(label.clone(), (ty.clone(), operands[0].clone(), moment));
        }
        &Flat::Past(exits) => {
            let returns = |exit: u16| {
                let name = format!("control comes back from exit {}", exit + 1);
                machine.world.scenario.function(&name, 1, Usual::Value(true.into()), &[])
            };
            machine.state.is_running = terms.all((0..exits).map(returns));
            machine.run.flat.exits = exits.into();
        }
        Flat::Claim(claim) => {
            let lanes = operands.iter().flatten().copied().collect();
            machine.run.flat.statements.push(Statement { claim: claim.clone(), lanes, moment });
        }
        Flat::Limit(words) => {
            let (holds, line) = (operands[0][0], machine.graph.source.line(machine.span));
            // Whatever `before` chooses must be within the limit, so no choice may be left to it.
            let is_undef = machine.world.scenario.unknowns.is_undef(machine.side, holds.bits);
            let fails = terms.not(machine.settled(holds.bits));
            let excess = terms.and(moment.is_reached, terms.any([fails, is_undef, holds.poison]));
            machine.run.flat.excesses.push((excess, DagDoubt::BeyondLimit { limit: words.clone(), line }));
        }
        Flat::Lifetime(details) => {
            let (address, position) = (operands[0][0].bits, machine.run.flat.steps.len());
            machine.run.flat.markers.push(Marker { details: details.clone(), address, position });
        }
    }
    Value::new()
}

fn moment(machine: &Machine) -> Moment {
    let (exits, is_reached) = (machine.run.flat.exits, machine.state.is_running);
    Moment { exits, is_reached, span: machine.span, traced: machine.run.trace.len() }
}

fn flat_load(machine: &mut Machine, site: Site, details: &FlatAccess, operands: &[Value]) -> Value {
    let (terms, world, access) = (machine.terms, machine.world, flat_access(machine, details, operands));
    let reader = Reader { is_scratch: access.is_scratch(), order: Some(&details.order), exits: access.moment.exits };
    let read = |byte| world.claims.borrow().read(world.scenario, machine.side, &machine.run.flat.steps, byte, reader);
    // Bytes that nothing wrote are undef each on its own.
    let renewed = |(at, byte)| world.scenario.unknowns.anew(Site { step: Step::Within(at, 0), ..site }, &[byte])[0];
    let bytes: Value = access.range.bytes(terms).map(read).enumerate().map(renewed).collect();
    if machine.side == Side::Before && details.is_invariant && access.barriers > 0 {
        let on_entry = access
            .range
            .bytes(terms)
            .map(|byte| world.claims.borrow().read(world.scenario, machine.side, &[], byte, reader));
        let differs = terms.any(on_entry.zip(&bytes).map(|(first, now)| terms.ne(first.bits, now.bits)));
        machine.doubt(terms.and(access.when, differs), DagDoubt::InvariantChanges);
    }
    machine.run.flat.steps.push(FlatStep::Access(access));
    bytes
}

fn flat_access(machine: &mut Machine, details: &FlatAccess, operands: &[Value]) -> Access {
    let [address, when]: [Lane; 2] = [operands[0][0], operands[1][0]];
    let when = machine.defined(when);
    let range = Range::new(machine.terms, machine.defined_if(when, address), details.size);
    let access = Access {
        range,
        when,
        bytes: operands.get(2).cloned(),
        details: details.clone(),
        barriers: machine.run.flat.barriers,
        moment: moment(machine),
    };
    if machine.side == Side::Before {
        machine.world.claims.borrow_mut().add(machine.terms, &machine.run.flat.steps, &access);
        doubt_overlaps(machine, &access);
    }
    if machine.side == Side::Before || !machine.world.claims.borrow().show_alignment(machine.terms, &access) {
        machine.fault(Fault::Misaligned(details.alignment), access.is_misaligned(machine.terms));
    }
    access
}

/// These doubts belong to the run, so that they also stand where a load that overlaps a store leads to UB in `after`.
/// With the inputs fixed, all addresses have one base; the query has already kept them apart.
fn doubt_overlaps(machine: &mut Machine, access: &Access) {
    let terms = machine.terms;
    let others = machine.run.flat.accesses().filter(|other| !other.is_scratch() && access.interacts_with(other));
    let (mut hidden, mut races) = (Vec::new(), Vec::new());
    for other in others {
        let is_unordered = !access.details.order.follows(&other.details.order);
        if !access.is_judged_in_the_open(terms, other) {
            hidden.push(access.overlaps(terms, other));
        } else if is_unordered && access.range.base == other.range.base {
            races.push(other.races_with(terms, access));
        }
    }
    for (conditions, doubt) in [(hidden, DagDoubt::HiddenAliasFacts), (races, DagDoubt::RaceInBefore)] {
        let condition = Some(terms.any(conditions)).filter(|&condition| !terms.is_false(condition));
        machine.run.doubts.extend(condition.map(|condition| (condition, doubt.into())));
    }
}
