//! The C library's functions that walk over bytes, as loops that are followed up to a bound.

use crate::encode::effects::{access, values};
use crate::encode::machine::Machine;
use crate::encode::memory::Pointer;
use crate::encode::unknowns::{Site, Step};
use crate::encode::{Lane, Value};
use crate::graph::{Aliasing, Scan, Type};
use crate::term::TermId;

/// How many bytes are followed for each trip that loops are, where their contents decide how far it goes.
const BYTES_PER_TRIP: u32 = 4;
const MAX_FIXED_LENGTH: u64 = 64;
const MAX_BYTES: u32 = 4096;

/// A walk that has come to some byte.
struct Walk<'c> {
    site: Site,
    aliasing: &'c Aliasing,
    index: u32,
    stride: i64,
    goes_on: TermId,
    /// It has read a poison byte.
    is_poisoned: TermId,
}

pub fn scan(
    machine: &mut Machine,
    site: Site,
    (scan, aliasing): (Scan, &Aliasing),
    operands: &[Value],
    result: &Type,
) -> Lane {
    let terms = machine.terms;
    let mut lanes: Vec<Lane> = operands.iter().map(|value| value[0]).collect();
    let limit = lanes.get(if scan == Scan::Length { 1 } else { 2 }).map(|&limit| machine.defined(limit));
    if let (Scan::FindBackwards, Some(length)) = (scan, limit) {
        access::accessed(machine, lanes[0], length, false, aliasing, terms.bool(true));
        let mut last = Pointer::of(terms, lanes[0].bits);
        last.offset = terms.add(last.offset, terms.plus(terms.resize(length, terms.width(last.offset)), -1));
        lanes[0].bits = last.bits(terms);
    }
    let width = result.lanes()[0].width();
    let stride = if scan == Scan::FindBackwards { -1 } else { 1 };
    let mut walk = Walk { site, aliasing, index: 0, stride, goes_on: terms.bool(true), is_poisoned: terms.bool(false) };
    let (mut value, mut budget) =
        (terms.zero(width), BYTES_PER_TRIP.saturating_mul(machine.world.scenario.unroll[machine.side as usize]));
    if let (Scan::Compare { stops_at_zero: false, .. }, Some(length)) = (scan, limit) {
        for &pointer in &lanes[..2] {
            access::accessed(machine, pointer, length, false, aliasing, terms.bool(true));
        }
    }
    let is_short =
        limit.and_then(|limit| terms.as_const(limit)?.to_u64()).is_some_and(|limit| limit <= MAX_FIXED_LENGTH);
    loop {
        if let Some(limit) = limit {
            walk.goes_on = terms.and(walk.goes_on, terms.ult(terms.number(terms.width(limit), walk.index), limit));
        }
        if terms.is_false(walk.goes_on) || budget == 0 || walk.index == MAX_BYTES {
            break;
        }
        let (stops, outcome) = step(machine, &mut walk, scan, &lanes, value);
        value = terms.ite(walk.goes_on, outcome, value);
        walk.goes_on = terms.and_not(walk.goes_on, stops);
        walk.index += 1;
        budget -= u32::from(!is_short && terms.as_const(walk.goes_on).is_none());
    }
    machine.overrun(machine.settled(walk.goes_on));
    if matches!(scan, Scan::Compare { stops_at_zero: false, .. }) {
        return Lane { bits: value, poison: walk.is_poisoned };
    }
    machine.hazard(walk.is_poisoned);
    Lane::defined(terms, value)
}

/// Whether the walk stops at this byte, and the result if it goes no further.
fn step(machine: &mut Machine, walk: &mut Walk, scan: Scan, lanes: &[Lane], sofar: TermId) -> (TermId, TermId) {
    let (terms, width) = (machine.terms, machine.terms.width(sofar));
    let (at, byte) = byte_at(machine, walk, lanes[0], 0);
    match scan {
        Scan::Length => (
            terms.is_zero(byte),
            terms.ite(terms.is_zero(byte), terms.number(width, walk.index), terms.number(width, walk.index + 1)),
        ),
        Scan::Find { .. } | Scan::FindBackwards | Scan::FindLast => {
            let is_found = terms.eq(byte, terms.resize(machine.defined(lanes[1]), 8));
            let stops = match scan {
                Scan::FindLast => terms.is_zero(byte),
                Scan::Find { stops_at_zero: true } => terms.or(is_found, terms.is_zero(byte)),
                _ => is_found,
            };
            (stops, terms.ite(is_found, at.bits(terms), sofar))
        }
        Scan::Compare { stops_at_zero, is_ordered } => {
            let (_, other) = byte_at(machine, walk, lanes[1], 1);
            // Only the sign of the result is specified, and for `bcmp` only that it is not zero.
            let any = machine.world.scenario.loose_choice(walk.site, width, &[byte, other]);
            let sign = if is_ordered { terms.ult(byte, other) } else { terms.sign(any) };
            let signed = terms.concat([sign, terms.resize(any, width - 1)]);
            let nonzero = terms.ite(terms.is_zero(signed), terms.number(width, 1), signed);
            let (differs, ends) = (terms.ne(byte, other), terms.and(terms.bool(stops_at_zero), terms.is_zero(byte)));
            (terms.or(differs, ends), terms.ite(differs, nonzero, terms.zero(width)))
        }
    }
}

fn byte_at(machine: &mut Machine, walk: &mut Walk, start: Lane, which: u32) -> (Pointer, TermId) {
    let terms = machine.terms;
    let mut pointer = Pointer::of(terms, start.bits);
    pointer.offset = terms.plus(pointer.offset, walk.stride * i64::from(walk.index));
    let pointer = access::accessed(
        machine,
        Lane { bits: pointer.bits(terms), ..start },
        terms.number(64, 1),
        false,
        walk.aliasing,
        walk.goes_on,
    );
    let sees_undef = machine.world.scenario.undef_bits;
    let byte = values::read_as(
        machine,
        None,
        sees_undef,
        machine.state.contents,
        access::place(machine, pointer, 1),
        &Type::int(8),
    );
    let byte = machine
        .world
        .scenario
        .unknowns
        .anew(Site { step: Step::Within(walk.index as usize + 1, which), ..walk.site }, &byte)[0];
    walk.is_poisoned = terms.or(walk.is_poisoned, terms.and(walk.goes_on, byte.poison));
    (pointer, byte.bits)
}
