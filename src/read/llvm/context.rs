//! What the two modules around a pair of functions mean for its verdict.

use super::callees::{INEXACT, new_demands};
use super::syntax::{Attribute, Function, Instruction, Symbol};
use super::{Unit, marks, mentions};
use crate::graph::pair::Claim;
use crate::graph::{Callee, Effect, Global, Graph, Op};
use crate::read::Content;
use crate::verdict::{Assumption, LlvmBreach, LlvmDoubt, ModuleAssumption, ModuleDoubt, ModuleGap};
use rustc_hash::FxHashMap;

/// The results that discharge what `content` assumes. `callers` gives the functions of `after` that call one, and
/// `is_settled` says whether an earlier step has a result for its promises.
pub fn assumed(
    content: &Content,
    callers: impl Fn(&str) -> Vec<String>,
    is_settled: impl Fn(&str) -> bool,
) -> Vec<Claim> {
    let functions = |assumption: &Assumption| match assumption {
        Assumption::Module(ModuleAssumption::CalleeKeepsPromises(callee)) if is_settled(callee) => Vec::new(),
        Assumption::Module(
            ModuleAssumption::CalleeKeepsPromises(callee) | ModuleAssumption::CalleeKeepsContract(callee),
        ) => vec![callee.clone()],
        Assumption::Module(ModuleAssumption::CallersMeetDemands(callee)) => callers(callee),
        _ => Vec::new(),
    };
    content.graphs().iter().flat_map(|graph| &graph.assumptions).flat_map(functions).map(Claim::Function).collect()
}

/// Of `after` it changes nothing, but for the gaps that it adds.
pub fn qualify(graphs: &mut [Graph; 2], units: [&Unit; 2], names: [&str; 2]) {
    let [Some(old), Some(new)] = [0, 1].map(|side| units[side].module.function(names[side])) else { return };
    // The sides of one file share their module, so no step can have made use of the rest of it.
    let sees_module = !std::ptr::eq(units[0], units[1]) && !units[0].is_marked(old, marks::UNSEEN);
    let [before, after] = graphs;
    let adopted = before.globals.iter().map(|it| &it.name[1..]).filter(|name| units[0].adopted.contains_key(*name));
    for callee in adopted.map(String::from).collect::<Vec<_>>() {
        before.assume(ModuleAssumption::CalleeKeepsPromises(callee));
    }
    let by_name: FxHashMap<_, _> = before.globals.iter().map(|global| (&global.name, global)).collect();
    let gap = after.globals.iter().find_map(|new| changed_variable([by_name.get(&new.name)?, new], units));
    gap.into_iter().for_each(|gap| after.note_gap(gap));
    if sees_module {
        internal_globals([before, after], units).into_iter().for_each(|doubt| before.doubt(doubt));
    }
    // Even a pass on one function sees that function's body, and may turn its recursion into a loop.
    if self_calls(before, names[0]) != self_calls(after, names[1]) && !std::ptr::eq(units[0], units[1]) {
        before.doubt(LlvmDoubt::CalleeBody(names[0].into()));
    }
    called_through_pointer(before, units[0]).into_iter().for_each(|doubt| before.doubt(doubt));
    if old.personality().is_some_and(|own| new.personality() != Some(own)) && new.catches() {
        after.note_gap(ModuleGap::Personality);
    }
    if is_inlined_under_another_personality([old, new], units[0]) {
        after.note_gap(LlvmBreach::Personality);
    }
    instructions(new).filter_map(|it| evades_demand(it, units)).for_each(|gap| after.note_gap(gap));
}

/// What the rest of the two modules may have to say, if the bodies of all callees are in place.
pub fn note_module_doubts([before, after]: &mut [Graph; 2], units: [&Unit; 2]) {
    let doubts = [internal_globals([before, after], units), called_through_pointer(before, units[0])];
    doubts.into_iter().flatten().for_each(|doubt| before.doubt(doubt));
}

fn instructions<'f, 'a>(function: &'f Function<'a>) -> impl Iterator<Item = &'f Instruction<'a>> {
    function.blocks.iter().flat_map(|block| &block.instructions)
}

/// The contents of a constant that is not modelled are taken to be the same unknown on both sides. And a variable's
/// new alignment is a fact only if this definition is linked, and the linker is free to place it.
fn changed_variable([old, new]: [&Global; 2], units: [&Unit; 2]) -> Option<ModuleGap> {
    let name = &new.name[1..];
    let variables = [units[0].module.variable(name)?, units[1].module.variable(name)?];
    let is_fixed = |it: &Attribute| it.name == "section" || INEXACT.contains(&it.name);
    if old.alignment < new.alignment && variables[1].attributes.iter().any(is_fixed) {
        return Some(ModuleGap::OverAligned(name.into()));
    }
    let is_unread = [old, new].iter().all(|it| it.is_constant && it.is_final && it.contents.is_none());
    let text = |side: usize| Some(&units[side].source.text()[variables[side].initializer.as_ref()?.span.range()]);
    // Comparing the words of a large table for each function that reads it is slow.
    let differ = |old: &str, new: &str| old != new && old.split_whitespace().ne(new.split_whitespace());
    (is_unread && differ(text(0)?, text(1)?)).then(|| ModuleGap::Contents(name.into()))
}

/// A pass that sees all uses of an internal symbol may split it, merge it with another, or work out what it can hold.
fn internal_globals(graphs: [&Graph; 2], units: [&Unit; 2]) -> Option<ModuleDoubt> {
    let reads = |op: &Op| matches!(op, Op::Effect(Effect::Load(_) | Effect::Copy { .. }));
    let may_read = graphs[0].nodes.iter().any(|node| reads(&node.op));
    let mut globals = (0..2).flat_map(|side| graphs[side].globals.iter().map(move |global| (side, global)));
    globals.find_map(|(side, global)| {
        let name = &global.name[1..];
        let is_lone = !units[1 - side].module.symbols.contains_key(name);
        match units[side].module.symbols.get(name)? {
            Symbol::Variable(_) if !global.is_private => None,
            Symbol::Variable(_) if !global.is_constant => {
                (is_lone || may_read && !units[0].lets_escape(name)).then(|| ModuleDoubt::InternalVariable(name.into()))
            }
            Symbol::Variable(_) | Symbol::Function(_) => {
                let is_replaced = side == 0
                    && is_lone
                    && graphs[1].globals.iter().any(|new| {
                        new.is_constant
                            && new.size == global.size
                            && graphs[0].globals.iter().all(|it| it.name != new.name)
                    });
                (is_replaced && (global.is_private || units[0].defines(name))).then(|| ModuleDoubt::Merged(name.into()))
            }
            Symbol::Alias(_) => None,
        }
    })
}

/// A step may find out where a pointer leads, and go on to use the body of that function, or what it knows of it.
fn called_through_pointer(graph: &Graph, unit: &Unit) -> Option<ModuleDoubt> {
    let is_call = |op: &Op| matches!(op, Op::Effect(Effect::Call(call)) if call.callee == Callee::Pointer);
    let mut calls = graph.nodes.iter_enumerated().filter(|(_, node)| is_call(&node.op));
    calls.find(|&(call, _)| graph.callee_name(call).is_none())?;
    let passed = graph.nodes.iter().flat_map(|node| node.operands.iter().skip(is_call(&node.op).into()));
    let held = graph.globals.iter().flat_map(|global| global.contents.iter().flatten()).map(|(_, part)| part);
    passed.chain(held).find_map(|&node| {
        let Op::Global(global) = graph.nodes[node].op else { return None };
        let name = &graph.globals[global].name[1..];
        let function = unit.module.function(name)?;
        (unit.has_body(function) && !unit.is_marked(function, marks::UNSEEN))
            .then(|| ModuleDoubt::CalledThroughPointer(name.into()))
    })
}

/// Whether `after` has gained clauses, and all the callees that they can have come from have another personality.
fn is_inlined_under_another_personality([old, new]: [&Function; 2], before: &Unit) -> bool {
    let clauses = |function: &Function| {
        instructions(function).filter(|it| it.opcode == "landingpad").map(|it| it.operands.len()).sum::<usize>()
    };
    let is_lost = |name: &&str| instructions(new).all(|it| it.callee_name() != Some(name));
    let lost = instructions(old).filter_map(Instruction::callee_name).filter(is_lost);
    let mut sources = lost.filter_map(|name| before.module.function(name)).filter(|it| clauses(it) > 0).peekable();
    let is_other = |callee: &Function| callee.personality() != new.personality();
    clauses(new) > clauses(old) && sources.peek().is_some() && sources.all(is_other)
}

/// A callee's attributes are applied only to a call that has its types, but the callee relies on all its callers.
fn evades_demand(call: &Instruction, units: [&Unit; 2]) -> Option<ModuleGap> {
    let name = call.callee_name()?;
    let (old, new) = (units[0].module.function(name)?, units[1].module.function(name)?);
    let asks_more = units[1].only_calls(name) && new_demands(old, new).iter().any(|list| !list.is_empty());
    (asks_more && !Unit::fits(call, new)).then(|| ModuleGap::DemandOfOtherType(name.into()))
}

impl<'a> Function<'a> {
    /// As it is spelled. Older releases put a cast around it.
    pub(super) fn personality(&self) -> Option<&'a str> {
        let value = self.attributes.iter().find(|attribute| attribute.name == "personality")?.args.first()?;
        Some(mentions::symbols(value).next().map_or(value, |(name, _)| name))
    }

    pub(super) fn catches(&self) -> bool {
        self.blocks.iter().any(|block| block.instructions.last().is_some_and(|it| it.opcode == "invoke"))
    }
}

fn self_calls(graph: &Graph, name: &str) -> usize {
    let callees = graph.nodes.indices().filter_map(|node| graph.callee_name(node));
    callees.filter(|callee| callee.strip_prefix('@') == Some(name)).count()
}
