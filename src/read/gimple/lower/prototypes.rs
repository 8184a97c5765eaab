//! The type of the pointer in an indirect call decides where the arguments and the result are passed.
//!
//! GCC keeps the type of a call apart from that of its pointer, and prints only the latter. So a difference refutes nothing.

use super::Side;
use super::call_marks::{CallSite, call_mut};
use super::names::{name_of, stem};
use crate::graph::{NodeId, Type};
use crate::read::gimple::program::without_uid;
use crate::read::gimple::syntax::{Declaration, Function, Prototype, Rhs};
use crate::verdict::{GimpleAssumption, GimpleDoubt, GimpleGap};
use rustc_hash::FxHashSet;

/// What tells indirect calls apart: the number of arguments, and the prototype of each variable that the pointer may be.
type Convention<'a> = (usize, Vec<&'a Prototype>);

pub fn settle(sides: &mut [Side; 2]) {
    let [old, new] = sides.each_ref().map(|side| typedefs_called_through(side.function));
    if !old.is_subset(&new) && !new.is_subset(&old) {
        sides[1].graph.note_gap(GimpleGap::CallingConvention);
    }
    settle_direct_calls(sides);
    let calls = sides.each_ref().map(indirect_calls);
    let all: Vec<_> = calls.iter().flatten().map(|(_, convention)| convention).collect();
    let mut numbers = [Vec::new(), Vec::new()];
    for ((side, calls), numbers) in sides.iter_mut().zip(&calls).zip(&mut numbers) {
        for (node, own) in calls.iter().filter(|(_, own)| all.iter().any(|other| other.0 == own.0 && other.1 != own.1))
        {
            let number = all.iter().take_while(|&&other| other != own).count();
            call_mut(&mut side.graph, *node).signature += &format!("; by prototype {number}");
            numbers.push(number);
        }
    }
    if numbers[0] != numbers[1] {
        sides[0].graph.doubt(GimpleDoubt::Prototypes);
    }
}

/// A cast of the callee is not printed. C leaves a call through an incompatible type undefined, and GCC warns of one, so a
/// call has its callee's prototype. But where results of two types show that there is a cast, the sides must agree.
fn settle_direct_calls(sides: &mut [Side; 2]) {
    let [old, new] = sides.each_ref().map(direct_results);
    let is_recast = |(callee, ty): &&(&str, &Type)| {
        let others = || old.iter().filter(|(other, ty)| other == callee && ty.lane_count() > 0);
        ty.lane_count() > 0 && others().next().is_some() && others().all(|(_, other)| other != ty)
    };
    let (has_calls, recast) =
        (!new.is_empty(), new.iter().find(is_recast).map(|(callee, _)| without_uid(callee).to_string()));
    recast.into_iter().for_each(|callee| sides[1].graph.note_gap(GimpleGap::CalleeCast(callee)));
    if has_calls {
        sides[0].graph.assume(GimpleAssumption::CalleePrototype);
    }
}

/// The callee of each direct call, with the type of its result, which is void if that is not used.
fn direct_results<'a>(side: &'a Side) -> Vec<(&'a str, &'a Type)> {
    let direct = side.records.calls.iter().filter(|site| !site.callee.is_empty());
    direct.filter_map(|site| Some((&*site.callee, &side.graph.nodes[site.node?].ty))).collect()
}

fn indirect_calls<'a>(side: &Side<'a>) -> Vec<(NodeId, Convention<'a>)> {
    let call = |site: &CallSite<'a>| {
        let Rhs::Call(callee, arguments) = &site.statement.source else { return None };
        let mut prototypes: Vec<_> =
            declarations(side.function, name_of(callee)?).filter_map(|it| it.prototype.as_ref()).collect();
        prototypes.dedup();
        Some((site.node?, (arguments.len(), prototypes)))
    };
    side.records.calls.iter().filter(|site| site.callee.is_empty()).filter_map(call).collect()
}

/// Those that the SSA name `pointer` may belong to.
fn declarations<'a>(function: &'a Function, pointer: &str) -> impl Iterator<Item = &'a Declaration> {
    let all = function.parameters.iter().chain(&function.locals);
    all.filter(move |it| pointer == it.name || stem(pointer) == Some(without_uid(&it.name)))
}

/// Two typedefs of pointers to functions may differ in an attribute such as `ms_abi`, which nothing shows.
fn typedefs_called_through(function: &Function) -> FxHashSet<&str> {
    let called = function.calls().flat_map(|(callee, _)| declarations(function, &callee).collect::<Vec<_>>());
    called.filter_map(|it| it.function_typedef.as_deref()).collect()
}
