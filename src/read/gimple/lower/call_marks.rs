//! What a statement says of its call besides the callee and the values: tail calls, return slots and argument types.

use super::callees::{Callees, Claim};
use super::objects::{Object, Objects};
use super::{Lowering, Side};
use crate::graph::{Call, Effect, FnAttr, Graph, Knowledge, NodeId, Op, Type};
use crate::read::gimple::program::without_uid;
use crate::read::gimple::syntax::{Exit, Expr, Mark, MemoryUse, Rhs, Statement};
use crate::read::gimple::types::Ty;
use crate::verdict::{GimpleDoubt, GimpleGap};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// A statement that calls a function.
pub struct CallSite<'a> {
    pub statement: &'a Statement,
    /// As it is printed. It is empty if the call is indirect.
    pub callee: String,
    /// None if the callee's meaning is encoded; then it has become these `effects`.
    pub node: Option<NodeId>,
    pub effects: Vec<NodeId>,
    /// None for a constant, whose type is not printed.
    pub argument_types: Vec<Option<Type>>,
    /// The address of the target, if the result is built there.
    pub slot: Option<NodeId>,
}

impl CallSite<'_> {
    fn is_tail_call(&self) -> bool {
        !self.statement.marks.is_disjoint(Mark::TailCall | Mark::MustTailCall)
    }

    pub fn has_callee_of(&self, other: &Self) -> bool {
        without_uid(&self.callee) == without_uid(&other.callee)
    }

    /// The first string among the arguments, which for a function like `printf` settles the types of the others.
    fn format(&self) -> Option<&[u8]> {
        self.statement
            .source
            .operands()
            .into_iter()
            .find_map(|it| if let Expr::Text(text) = it { Some(&text[..]) } else { None })
    }
}

pub fn call_mut(graph: &mut Graph, node: NodeId) -> &mut Call {
    let Op::Effect(Effect::Call(call)) = &mut graph.nodes[node].op else { unreachable!("a site's node is a call") };
    Arc::make_mut(call)
}

impl Lowering<'_> {
    /// Whether all that follows the statement at `at` of the block at `position` is to return its result.
    pub(super) fn is_in_tail_position(&self, mut position: usize, at: usize) -> bool {
        let blocks = &self.function.blocks;
        let call = &blocks[position].statements[at];
        let mut copies: Vec<_> = call.target.iter().filter_map(super::names::name_of).collect();
        let is_among =
            |copies: &[&str], expr: &Expr| super::names::name_of(expr).is_some_and(|it| copies.contains(&it));
        let mut rest = &blocks[position].statements[at + 1..];
        for _ in blocks {
            for statement in rest.iter().filter(|statement| !statement.is_clobber()) {
                let Some(Expr::Name(target)) = &statement.target else { return false };
                match &statement.source {
                    Rhs::Call(..) | Rhs::Internal(..) => return false,
                    _ if statement.is_volatile() || !self.types.contains_key(&**target) => return false,
                    Rhs::Single(from) | Rhs::Convert(_, from)
                        if is_among(&copies, from) && self.has_bits_of(target, from) =>
                    {
                        copies.push(target);
                    }
                    _ => {}
                }
            }
            let next = match (&blocks[position].exit, self.successors(position).as_deref()) {
                (Exit::Return(Some(value)), _) => return is_among(&copies, value) || self.is_uninitialised(value),
                (_, Ok([])) => return true,
                (Exit::Goto(_) | Exit::Unstated, Ok(&[next])) => next,
                _ => return false,
            };
            let passes_on = |(value, from): &(Expr, u32)| *from == blocks[position].number && is_among(&copies, value);
            let phis: Vec<_> = blocks[next].phis.iter().filter(|phi| phi.arguments.iter().any(passes_on)).collect();
            copies.extend(phis.into_iter().map(|phi| &*phi.name));
            (position, rest) = (next, &blocks[next].statements);
        }
        false
    }

    fn has_bits_of(&self, name: &str, from: &Expr) -> bool {
        let width = |name: &str| match self.ssa_type(name).ok()? {
            Ty::Int(integer) => Some((integer.bits, None)),
            Ty::Pointer { .. } => Some((self.flags.pointer_bits, None)),
            other => Some((0, Some(other))),
        };
        super::names::name_of(from).and_then(width).is_some_and(|from| Some(from) == width(name))
    }

    fn is_uninitialised(&self, value: &Expr) -> bool {
        super::names::name_of(value).is_some_and(|name| name.ends_with("(D)") && !self.values.contains_key(name))
    }
}

pub fn settle(sides: &mut [Side; 2], callees: &Callees) {
    tell_argument_types_apart(sides);
    settle_purity(sides, callees);
    settle_return_slots(sides, callees);
    sides.iter_mut().enumerate().for_each(|(at, side)| settle_tail_calls(side, at == 1));
    let [old, new] = sides
        .each_ref()
        .map(|side| side.function.statements().filter(|it| it.marks.contains(Mark::MustTailCall)).count());
    if new < old {
        sides[1].graph.note_gap(GimpleGap::MustTailCall);
    }
}

/// Lets a mismatch at the calls of `callee` be a refutation.
fn drop_knowledge(sides: &mut [Side; 2], callee: &str) {
    for side in sides {
        for node in side.records.calls.iter().filter(|site| site.callee == callee).filter_map(|site| site.node) {
            call_mut(&mut side.graph, node).knowledge = Knowledge::None;
        }
    }
}

fn settle_purity(sides: &mut [Side; 2], callees: &Callees) {
    for (callee, purity) in callees.iter().filter(|(_, purity)| purity.claim != Claim::Stands) {
        let sites = sides[1].records.calls.iter().filter(|site| site.callee == *callee);
        let nodes: Vec<_> = sites.filter_map(|site| site.node).collect();
        if !nodes.is_empty() {
            let name = if callee.is_empty() { "an indirect callee" } else { without_uid(callee) };
            sides[1].graph.note_gap(GimpleGap::Purity(name.into()));
        }
        if purity.claim == Claim::False {
            drop_knowledge(sides, callee);
            nodes
                .into_iter()
                .for_each(|node| call_mut(&mut sides[1].graph, node).at_site.function |= FnAttr::NoOtherWrite);
        }
    }
}

/// Numbers are passed by their values, so that a constant matches the variable that it replaces. Where a callee gets
/// values of several types in one place, as a variadic one can, each call also says which.
fn tell_argument_types_apart(sides: &mut [Side; 2]) {
    let all: Vec<_> = sides.iter().flat_map(|side| &side.records.calls).filter(|site| site.node.is_some()).collect();
    let typings = sides.each_ref().map(|side| {
        let typed = side.records.calls.iter().filter_map(|site| Some((site.node?, typing(site, &all))));
        typed.filter(|(_, typing)| !typing.is_empty()).collect::<Vec<_>>()
    });
    let untyped = typings.each_ref().map(|all| all.iter().flat_map(|it| &it.1).filter(|(_, ty)| ty.is_none()).count());
    let indirect = sides.each_ref().map(|side| side.records.calls.iter().filter(|it| it.callee.is_empty()).count());
    if untyped[0] != untyped[1] || indirect[0] != indirect[1] && typings.iter().any(|all| !all.is_empty()) {
        sides[0].graph.doubt(GimpleDoubt::ArgumentTypes);
    }
    for (side, typings) in sides.iter_mut().zip(typings) {
        for (node, (at, ty)) in typings.into_iter().flat_map(|(node, all)| all.into_iter().map(move |it| (node, it))) {
            let ty = ty.map_or("a constant".into(), |ty| ty.to_string());
            call_mut(&mut side.graph, node).signature += &format!("; argument {} is {ty}", at + 1);
        }
    }
}

/// The positions at which calls like `site` differ in type, each with the type that `site` has there if that is known.
fn typing(site: &CallSite, all: &[&CallSite]) -> Vec<(usize, Option<Type>)> {
    let count = site.argument_types.len();
    let alike: Vec<_> =
        all.iter().copied().filter(|it| it.has_callee_of(site) && it.argument_types.len() == count).collect();
    let varies = |&at: &usize| types_at(at, alike.iter().copied()).len() > 1;
    let type_at = |at: usize| {
        let closest = alike.iter().copied().filter(|it| it.format().is_some() && it.format() == site.format());
        let inferred = if let [only] = types_at(at, closest)[..] { Some(only.clone()) } else { None };
        (at, site.argument_types[at].clone().or(inferred))
    };
    (0..count).filter(varies).map(type_at).collect()
}

/// Just one, if they all agree.
fn types_at<'a>(at: usize, sites: impl Iterator<Item = &'a CallSite<'a>>) -> Vec<&'a Type> {
    let mut types: Vec<_> = sites.filter_map(|site| site.argument_types[at].as_ref()).collect();
    types.dedup();
    types
}

/// A result that is built in place is like one that is copied there, unless the callee can get at the target. Where it
/// can, the target's address is one more argument.
fn settle_return_slots(sides: &mut [Side; 2], callees: &Callees) {
    if sides[1].records.calls.iter().all(|site| site.slot.is_none()) {
        return;
    }
    let (objects, mut exposed, mut wrong, mut gaps) =
        (Objects::of(&sides[1].graph), FxHashSet::default(), Vec::new(), Vec::new());
    for site in &sides[1].records.calls {
        let (Some(node), Some(slot)) = (site.node, site.slot) else { continue };
        let sources = objects.sources(slot);
        let is_leaked = |it: &Object| it.leaks.contains(&node) || objects.after(&it.leaks, |_| false).contains(&node);
        if sources.iter().all(|&source| objects.get(source).is_some_and(|object| !is_leaked(object))) {
            continue;
        }
        if sides[0].records.calls.iter().any(|old| old.has_callee_of(site) && old.slot.is_some()) {
            exposed.insert(without_uid(&site.callee).to_string());
            continue;
        }
        gaps.push(GimpleGap::ReturnSlot(objects.graph.source.line(site.statement.span)));
        let arguments: Vec<_> =
            objects.graph.nodes[node].operands[1..].iter().flat_map(|&it| objects.sources(it)).collect();
        let is_reached = |source: &NodeId| {
            arguments.contains(source)
                || matches!(objects.graph.nodes[*source].op, Op::Global(id) if !objects.graph.globals[id].is_private)
        };
        let may_read = callees.get(&site.callee).is_none_or(|purity| purity.memory_use > MemoryUse::None);
        if may_read && sources.iter().all(is_reached) && sides[1].records.foreign_calls.contains(&node) {
            exposed.insert(without_uid(&site.callee).to_string());
            wrong.push(site.callee.clone());
        }
    }
    gaps.into_iter().for_each(|gap| sides[1].graph.note_gap(gap));
    wrong.iter().for_each(|callee| drop_knowledge(sides, callee));
    for side in sides {
        for site in side.records.calls.iter().filter(|site| exposed.contains(without_uid(&site.callee))) {
            let (Some(node), Some(slot)) = (site.node, site.slot) else { continue };
            side.graph.nodes[node].operands.push(slot);
            call_mut(&mut side.graph, node).signature += "; its result is built in place";
        }
    }
}

/// A tail call gives up the frame, so its callee may touch no local variable.
fn settle_tail_calls(side: &mut Side, is_after: bool) {
    if !side.records.calls.iter().any(CallSite::is_tail_call) {
        return;
    }
    let objects = Objects::of(&side.graph);
    let (mut promising, mut lines, mut has_dead_local) = (Vec::new(), Vec::new(), false);
    for site in side.records.calls.iter().filter(|site| site.is_tail_call()) {
        let locals = || objects.all.iter().filter(|object| object.is_on_stack);
        let Some(node) = site.node else {
            let touches_local = locals().any(|local| local.uses.iter().any(|user| site.effects.contains(user)));
            lines.extend(touches_local.then(|| side.graph.source.line(site.statement.span)));
            continue;
        };
        let is_known = |local: &Object, ends: &[NodeId]| {
            local.leaks.contains(&node) || objects.after(&local.leaks, |it| ends.contains(&it)).contains(&node)
        };
        if locals().any(|local| is_known(local, &side.ends_of(local))) {
            promising.push(node);
            has_dead_local |= locals().any(|local| is_known(local, &[]) && !is_known(local, &side.ends_of(local)));
        }
    }
    promising.into_iter().for_each(|node| call_mut(&mut side.graph, node).at_site.function |= FnAttr::NoCallerStack);
    if has_dead_local {
        side.graph.doubt(GimpleDoubt::DeadLocal);
    }
    lines.extend(side.records.misplaced_tail_calls.iter().map(|&span| side.graph.source.line(span)));
    lines.into_iter().filter(|_| is_after).for_each(|line| side.graph.note_gap(GimpleGap::TailCall(line)));
}
