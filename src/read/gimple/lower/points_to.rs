//! Holds the points-to sets of `after` to where its pointers come from.
//!
//! A set must have the objects of each *source* of its pointer: a variable, an allocation, an argument, a load or a
//! call. GCC's analysis is finer than this one, so a set also stands if `before` claims as much of the same source.

use super::Side;
use super::builtins::{gives_new_object, is_library};
use super::call_marks::CallSite;
use super::notes::Noted;
use super::objects::{Object, Objects};
use super::origins::is_operation;
use crate::graph::{Effect, Graph, NodeId, Op, Scalar};
use crate::read::gimple::syntax::{MemoryUse, Notes, PointsTo};
use crate::verdict::GimpleGap;
use rustc_hash::{FxHashMap, FxHashSet};

/// How many times a pointer is followed through a local variable.
const MAX_LOADS: u32 = 3;

struct Analysis<'a> {
    side: &'a Side<'a>,
    objects: Objects<'a>,
    /// The set that a value is given where it is defined.
    own_sets: FxHashMap<NodeId, &'a PointsTo>,
}

/// The first claim of `after` that does not stand.
pub fn unjustified(sides: &[Side; 2]) -> Option<GimpleGap> {
    let has_sets = |side: &Side| side.records.noted.iter().any(|it| it.notes.points_to.is_some());
    let has_effects = |side: &Side| side.records.calls.iter().any(|it| it.statement.notes.uses.is_some());
    let is_alias_dump = has_sets(&sides[1]) || !sides[1].function.entry_values.is_empty();
    // Only then does a missing note stand for the empty set.
    let shows_effects = has_effects(&sides[1]) || has_effects(&sides[0]) && is_alias_dump;
    if !shows_effects && !has_sets(&sides[1]) {
        return None;
    }
    let [before, after] = sides.each_ref().map(Analysis::of);
    let records = &after.side.records;
    if let Some(pointer) = records.noted.iter().find(|pointer| !after.pointer_stands(pointer, &before)) {
        return Some(GimpleGap::PointsTo(pointer.name.into()));
    }
    let call = records.calls.iter().find(|site| shows_effects && !after.call_stands(site, &before))?;
    Some(GimpleGap::CallEffects(after.side.graph.source.line(call.statement.span)))
}

fn is_pointer(graph: &Graph, node: NodeId) -> bool {
    matches!(graph.nodes[node].ty.element(), Some(Scalar::Pointer(_)))
}

impl<'a> Analysis<'a> {
    fn of(side: &'a Side) -> Self {
        let definitions = side.records.noted.iter().filter(|pointer| pointer.is_definition);
        let own_sets = definitions.filter_map(|it| Some((it.value, it.notes.points_to.as_ref()?))).collect();
        Self { side, objects: Objects::of(&side.graph), own_sets }
    }

    fn has_source(&self, pointer: NodeId, name: Option<&str>) -> bool {
        name.is_some() && self.objects.sources(pointer).into_iter().any(|source| self.objects.name(source) == name)
    }

    fn pointer_stands(&self, pointer: &Noted, before: &Self) -> bool {
        let Some(set) = &pointer.notes.points_to else { return true };
        self.objects.sources(pointer.value).into_iter().all(|source| {
            let is_own = source == pointer.value && pointer.is_definition;
            let vouches = |old: &Noted| {
                (!is_own || old.name == pointer.name)
                    && old.notes.points_to.as_ref().is_some_and(|old| set.covers(old))
                    && before.has_source(old.value, self.objects.name(source))
            };
            (if is_own { self.has_origin(set, source, MAX_LOADS) } else { self.has(set, source, MAX_LOADS) })
                || before.side.records.noted.iter().any(vouches)
        })
    }

    /// Whether `set` has all that `source` may point to. A set of its own is checked where it is given.
    fn has(&self, set: &PointsTo, source: NodeId, loads: u32) -> bool {
        let own = self.own_sets.get(&source);
        let is_invented = self.objects.get(source).is_some() && !self.side.records.uids.contains_key(&source)
            || matches!(self.side.graph.nodes[source].op, Op::Input(_)) && !set.nonlocal;
        own.is_some_and(|own| set.covers(own)) || !(is_invented && own.is_some()) && self.has_origin(set, source, loads)
    }

    fn has_origin(&self, set: &PointsTo, source: NodeId, loads: u32) -> bool {
        let graph = &self.side.graph;
        match &graph.nodes[source].op {
            _ if set.anything => true,
            // Nothing writes these, so it does not matter who points to them.
            Op::Global(id) if graph.globals[*id].is_constant || self.side.records.functions.contains(&source) => true,
            Op::Global(_) => set.nonlocal || self.lists(set, source) && set.has_nonlocal,
            Op::Input(input) => {
                set.nonlocal || graph.pointees[input.index as usize].noalias && !set.variables.is_empty()
            }
            _ if let Some(object) = self.objects.get(source) => self.has_object(set, object),
            _ if let Some(stored) = self.stored_pointers(source).filter(|_| loads > 0) => {
                stored.into_iter().flat_map(|it| self.objects.sources(it)).all(|it| self.has(set, it, loads - 1))
            }
            _ if graph.callee_name(source).is_some_and(|name| gives_new_object(name, &self.side.flags))
                && self.has_new_object(set) =>
            {
                true
            }
            _ => self.has_all_that_is_outside(set),
        }
    }

    fn lists(&self, set: &PointsTo, variable: NodeId) -> bool {
        self.side.records.uids.get(&variable).is_some_and(|uid| set.variables.contains(uid))
    }

    /// GCC invents a variable for each allocation.
    fn has_new_object(&self, set: &PointsTo) -> bool {
        set.nonlocal || set.variables.iter().any(|uid| !self.side.records.uids.values().any(|known| known == uid))
    }

    fn lists_object(&self, set: &PointsTo, object: &Object) -> bool {
        match self.side.records.uids.contains_key(&object.node) {
            true => self.lists(set, object.node),
            false => self.has_new_object(set),
        }
    }

    fn has_object(&self, set: &PointsTo, object: &Object) -> bool {
        let (records, is_listed) = (&self.side.records, self.lists_object(set, object));
        let escapes = object.leaks.iter().any(|leak| records.foreign_calls.contains(leak));
        is_listed && (!escapes || set.has_escaped || set.escaped) || set.escaped && !object.leaks.is_empty()
    }

    fn has_all_that_is_outside(&self, set: &PointsTo) -> bool {
        let mut leaked = self.objects.all.iter().filter(|object| !object.leaks.is_empty());
        set.anything || set.nonlocal && leaked.all(|object| self.has_object(set, object))
    }

    /// If `source` is loaded from local variables that only plain stores write, the pointers that those store.
    fn stored_pointers(&self, source: NodeId) -> Option<Vec<NodeId>> {
        let (graph, mut stored) = (&self.side.graph, Vec::new());
        let loaded = Some(&graph.nodes[source]).filter(|node| is_operation(&node.op, "loaded_pointer"))?.operands[0];
        let load = Some(&graph.nodes[loaded]).filter(|node| matches!(node.op, Op::Effect(Effect::Load(_))))?;
        for holder in self.objects.sources(load.operands[0]) {
            for &user in &self.objects.get(holder).filter(|object| object.leaks.is_empty())?.uses {
                match graph.nodes[user].op {
                    Op::Effect(Effect::Store(_)) => stored.push(graph.nodes[user].operands[2]),
                    Op::Effect(Effect::Copy { .. }) => return None,
                    _ => {}
                }
            }
        }
        stored.retain(|&value| is_pointer(graph, value));
        Some(stored)
    }

    /// The pointers through which a call may read, or those through which it may write.
    fn accessed(&self, site: &CallSite, writes: bool) -> Vec<NodeId> {
        let graph = &self.side.graph;
        let of_effect = |&effect: &NodeId| {
            let operands = &graph.nodes[effect].operands;
            match &graph.nodes[effect].op {
                Op::Effect(Effect::Call(call)) if call.scan.is_some() && !writes => &operands[..],
                Op::Effect(Effect::Call(_)) if site.node == Some(effect) => &operands[1..=site.argument_types.len()],
                Op::Effect(Effect::Copy { .. }) if !writes => &operands[1..2],
                Op::Effect(Effect::Copy { .. } | Effect::Fill(_)) if writes => &operands[..1],
                _ => &[],
            }
        };
        site.effects.iter().flat_map(of_effect).copied().filter(|&operand| is_pointer(graph, operand)).collect()
    }

    /// The function's own objects that a call can get at from its arguments, through any number of stored pointers.
    fn reached(&self, site: &CallSite, writes: bool) -> Vec<&Object> {
        let (graph, mut found) = (&self.side.graph, Vec::<&Object>::new());
        let (mut pending, mut seen) = (self.accessed(site, writes), FxHashSet::default());
        while let Some(pointer) = pending.pop() {
            for source in self.objects.sources(pointer).into_iter().filter(|&source| seen.insert(source)) {
                pending.extend(self.stored_pointers(source).into_iter().flatten());
                let Some(object) = self.objects.get(source) else { continue };
                found.push(object);
                for user in object.uses.iter().map(|&user| &graph.nodes[user]) {
                    let is_store = matches!(user.op, Op::Effect(Effect::Store(_)));
                    if is_store && self.objects.sources(user.operands[0]).contains(&source) {
                        pending.push(user.operands[2]);
                    }
                }
            }
        }
        found
    }

    /// Whether GCC may count `object` as escaped. It does not for being read by a callee, or stored in a variable that
    /// does not escape itself.
    fn may_escape(&self, object: &Object, seen: &mut FxHashSet<NodeId>) -> bool {
        let (graph, calls) = (&self.side.graph, &self.side.records.calls);
        let only_reads = |call| {
            self.side.function.shows_memory_use
                && calls.iter().any(|site| site.node == Some(call) && site.statement.memory_use < MemoryUse::Writes)
        };
        seen.insert(object.node)
            && object.leaks.iter().any(|&leak| match graph.nodes[leak].op {
                Op::Effect(Effect::Store(_)) => {
                    let mut holders = self.objects.sources(graph.nodes[leak].operands[0]).into_iter();
                    holders.any(|it| self.objects.get(it).is_none_or(|it| !it.is_on_stack || self.may_escape(it, seen)))
                }
                _ => !only_reads(leak),
            })
    }

    /// What a call without a `VDEF` does is for `callees` to check.
    fn call_stands(&self, site: &CallSite, before: &Self) -> bool {
        let notes = &site.statement.notes;
        // GCC has its own description of what these access, and gives them no sets.
        if notes.uses.is_none()
            && notes.clobbers.is_none()
            && (site.node.is_none() || is_library(&site.callee, &self.side.flags))
        {
            return true;
        }
        let stated = if self.side.function.shows_memory_use { site.statement.memory_use } else { MemoryUse::Writes };
        let set_of =
            |notes: &Notes, writes| (if writes { &notes.clobbers } else { &notes.uses }).clone().unwrap_or_default();
        let ways = [(false, MemoryUse::Reads), (true, MemoryUse::Writes)];
        ways.into_iter().filter(|&(_, least)| stated >= least).all(|(writes, _)| {
            let set = set_of(notes, writes);
            let olds = before.side.records.calls.iter().filter(|old| old.has_callee_of(site));
            let olds: Vec<_> = olds.filter(|old| set.covers(&set_of(&old.statement.notes, writes))).collect();
            let is_vouched_for = |source| {
                let mut pointers = olds.iter().flat_map(|old| before.accessed(old, writes));
                pointers.any(|pointer| before.has_source(pointer, self.objects.name(source)))
            };
            let mut sources = self.accessed(site, writes).into_iter().flat_map(|it| self.objects.sources(it));
            let is_covered = |object: &Object| {
                let name = self.objects.name(object.node);
                let mut old_objects = olds.iter().flat_map(|old| before.reached(old, writes));
                set.anything
                    || self.lists_object(&set, object)
                    || set.escaped && self.may_escape(object, &mut FxHashSet::default())
                    || name.is_some() && old_objects.any(|old| before.objects.name(old.node) == name)
            };
            let follows_pointers = site.node.is_some() && !is_library(&site.callee, &self.side.flags);
            (!follows_pointers || self.reached(site, writes).into_iter().all(is_covered))
                && (site.node.is_none() || self.has_all_that_is_outside(&set) || !olds.is_empty())
                && sources.all(|source| self.has(&set, source, MAX_LOADS) || is_vouched_for(source))
        })
    }
}
