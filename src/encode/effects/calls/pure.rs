//! The occasions of calls that are functions of their arguments and of the memory that they read.

use crate::encode::difference::is_unchanged;
use crate::encode::effects::{addresses, escapes};
use crate::encode::machine::Machine;
use crate::encode::memory::{Class, Pointer, Region};
use crate::encode::run::Label;
use crate::encode::state::OCCASION_BITS;
use crate::encode::unknowns::{PureCallee, Site, Step};
use crate::encode::world::PureCall;
use crate::encode::{InputName, Side, Value};
use crate::graph::{Call, Callee, FnAttr, Scalar, Type};
use crate::term::{TermId, Usual};
use crate::verdict::ModelDoubt;
use enumset::EnumSet;
use std::rc::Rc;

/// A call is compared with this many earlier ones of the same callee.
const MAX_COMPARED: usize = 32;
/// Sets the second reading of an argument apart from the call's other choices.
const SECOND_READING: u32 = u32::MAX - 2;

pub fn pure_occasion(
    machine: &mut Machine,
    site: Site,
    call: &Call,
    label: &Label,
    promised: EnumSet<FnAttr>,
    arguments: &[(&Type, &Value)],
) -> TermId {
    let (terms, scenario) = (machine.terms, machine.world.scenario);
    let Label::Call { name, address, signature, unchecked } = label else { unreachable!("it labels this call") };
    let function = Rc::new(PureCallee {
        name: name.clone(),
        signature: signature.clone(),
        unchecked: unchecked.clone(),
        attributes: promised & FnAttr::NO_WRITES,
    });
    let mut inputs: Vec<_> = address.filter(|_| name.is_none()).into_iter().collect();
    let mut objects = Vec::new();
    for (scalar, lane) in arguments.iter().flat_map(|(ty, value)| ty.lanes().into_iter().zip(value.iter())) {
        let mut bits = lane.bits;
        if let Scalar::Pointer(_) = scalar {
            let pointer = Pointer::of(terms, bits);
            bits =
                terms.concat([addresses::outline_if_private(machine, pointer.object), pointer.object, pointer.offset]);
            objects.push((
                terms.bool(!promised.contains(FnAttr::NoArgRead)),
                scenario.unknowns.settled(machine.side, pointer.object),
            ));
            let is_movable =
                terms.and(terms.bool(machine.world.survey.objects_may_move), Class::is_private(terms, pointer.object));
            machine.doubt(is_movable, ModelDoubt::MovedObjects);
        }
        if machine.side == Side::Before {
            machine.doubt(lane.poison, ModelDoubt::PoisonArgument);
            machine.doubt(scenario.unknowns.is_undef(machine.side, lane.bits), ModelDoubt::UndefArgument);
        }
        inputs.extend([terms.ite(lane.poison, terms.zero(terms.width(bits)), bits), lane.poison]);
    }
    // A callee can tell that an argument is undef by reading it twice, and may then do what it does for no one value.
    for (at, (_, value)) in arguments.iter().enumerate() {
        let again = scenario.unknowns.anew(Site { step: Step::Within(at, SECOND_READING), ..site }, value);
        for (lane, again) in value.iter().zip(again) {
            let difference =
                terms.ite(lane.poison, terms.zero(terms.width(lane.bits)), terms.xor(lane.bits, again.bits));
            inputs.extend([difference, terms.xor(lane.poison, again.poison)]);
        }
    }
    if !promised.contains(FnAttr::NoInaccessibleRead) {
        inputs.push(machine.state.hidden);
    }
    let reads_other = terms.bool(!promised.contains(FnAttr::NoOtherRead));
    let mut region = Region::new(terms, reads_other, objects);
    if !region.is_empty(terms) {
        escapes::follow_pointers(machine, &region);
    }
    if terms.is_true(reads_other) {
        region
            .objects
            .extend(machine.state.escapes.known(terms).into_iter().map(|(id, is_known)| (is_known, id.term(terms))));
    }
    if !region.is_empty(terms) {
        // They only tell which calls to compare, and one side's readings of undef must stay out of the other's terms.
        let settled: Vec<_> = inputs.iter().map(|&input| scenario.unknowns.settled(machine.side, input)).collect();
        let reading = reading(machine, site, &function, &settled, region);
        inputs.push(reading);
    }
    if matches!(call.callee, Callee::Opaque { is_deterministic: false, .. }) {
        inputs.push(scenario.loose_choice(site, OCCASION_BITS, &inputs));
    }
    // The top bit keeps these apart from the numbers of events.
    terms.concat([
        terms.bool(true),
        scenario.function(InputName::Occasion(function), OCCASION_BITS - 1, Usual::Anything, &inputs),
    ])
}

/// A number for what is in `region` now: that of an earlier call with the same arguments, if it saw the same.
fn reading(
    machine: &mut Machine,
    site: Site,
    function: &Rc<PureCallee>,
    arguments: &[TermId],
    region: Region,
) -> TermId {
    let (terms, world) = (machine.terms, machine.world);
    let mut reading = terms.number(OCCASION_BITS, world.scenario.unknowns.site_number(site));
    let mut calls = world.pure_calls.borrow_mut();
    let alike: Vec<_> = calls
        .iter()
        .filter(|earlier| earlier.function == *function && earlier.arguments.len() == arguments.len())
        .collect();
    let is_same_call =
        |earlier: &PureCall| terms.all(earlier.arguments.iter().zip(arguments).map(|(&a, &b)| terms.eq(a, b)));
    let mut alike: Vec<_> = alike
        .into_iter()
        .map(|earlier| (earlier, is_same_call(earlier)))
        .filter(|&(_, is_same)| !terms.is_false(is_same))
        .collect();
    if alike.len() > MAX_COMPARED {
        machine.doubt(terms.bool(true), ModelDoubt::ManyPureCalls);
        alike.sort_by_key(|&(_, is_same)| !terms.is_true(is_same));
        alike.truncate(MAX_COMPARED);
    }
    for (earlier, is_same) in alike.into_iter().rev() {
        let seen = region.union(terms, &earlier.region);
        let (is_unchanged, is_unsure) =
            is_unchanged(world, [(earlier.side, &earlier.state), (machine.side, &machine.state)], &seen);
        machine.doubt(terms.and(is_same, is_unsure), ModelDoubt::PureCallMemory);
        reading = terms.ite(terms.and(is_same, is_unchanged), earlier.reading, reading);
    }
    calls.push(PureCall {
        function: function.clone(),
        arguments: arguments.to_vec(),
        side: machine.side,
        state: machine.state.clone(),
        region,
        reading,
    });
    reading
}
