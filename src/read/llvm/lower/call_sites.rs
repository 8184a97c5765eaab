//! What a function's calls require beyond their behaviour, gathered by callee and compared between the sides.

use super::calls::Site;
use super::intrinsic_effects::Effects;
use super::leftovers::Leftovers;
use super::library::builtin_kind;
use super::locations::Access;
use super::treatments::Class;
use super::{Lowering, Outcome};
use crate::graph::Graph;
use crate::read::c_library::BuiltinKind;
use crate::read::llvm::syntax::{Function, ValueKind};
use crate::verdict::{LlvmBreach, LlvmDoubt, LlvmGap};
use enumset::EnumSet;
use std::collections::{BTreeMap, BTreeSet};

/// The callee of every indirect call.
const POINTER: &str = "a pointer";

/// By how people would name the callee.
#[derive(Default)]
pub struct Callees(BTreeMap<String, Calls>);

/// Those of one callee.
#[derive(Default)]
struct Calls {
    count: usize,
    must_tail: usize,
    no_duplicate: usize,
    /// For each different call that is not encoded: what it has that only a call with the same can match.
    opaque: BTreeSet<Vec<String>>,
    /// For each different call: the sizes of its `elementtype`s.
    element_sizes: BTreeSet<Vec<u64>>,
    has_body: bool,
    /// No compiler knows more of it than its declaration says.
    is_not_builtin: bool,
    declared: Leftovers,
}

impl Site<'_, '_> {
    pub(super) fn spell_callee(&self) -> String {
        match &self.call.callee.kind {
            ValueKind::Global(name) => format!("`@{name}`"),
            ValueKind::Assembly(parts) => super::call_labels::spell_assembly(parts),
            _ => POINTER.into(),
        }
    }
}

impl Callees {
    pub(super) fn note_opaque(&mut self, site: &Site, texts: Vec<String>) {
        let callee = site.spell_callee();
        self.0.get_mut(&callee).expect("the call has been counted").opaque.insert(texts);
    }

    pub fn compare(&self, after: &Self, graph: &mut Graph) {
        let none = Calls::default();
        for (callee, new) in &after.0 {
            let old = self.0.get(callee).unwrap_or(&none);
            if old.opaque.union(&new.opaque).nth(1).is_some() {
                graph.doubt(LlvmDoubt::CallsDiffer(callee.clone()));
            }
            if old.count == new.count && new.must_tail < old.must_tail {
                graph.note_gap(LlvmBreach::MustTail(callee.clone()));
            }
            if old.count == new.count && old.element_sizes.is_disjoint(&new.element_sizes) {
                graph.note_gap(LlvmBreach::ElementType(callee.clone()));
            }
            if new.count > old.count && old.no_duplicate + new.no_duplicate > 0 {
                // The others may have come out of a callee's body, or have been indirect.
                let hides_calls = self.0.iter().any(|(other, it)| other != callee && (it.has_body || other == POINTER));
                match old.no_duplicate == old.count && old.count > 0 && !hides_calls {
                    true => graph.note_gap(LlvmBreach::Duplicated(callee.clone())),
                    false => graph.note_gap(LlvmGap::Duplicated(callee.clone())),
                }
            }
            if old.count > 0 && !old.has_body && !new.has_body {
                old.compare_declarations(new, callee, graph);
            }
        }
        // An indirect call may have become a direct one.
        let indirect = |side: &Self| side.0.get(POINTER).map_or(0, |calls| calls.count);
        let mut opaque = self.0.values().chain(after.0.values()).flat_map(|calls| &calls.opaque);
        if indirect(self) != indirect(after) && opaque.any(|texts| !texts.is_empty()) {
            graph.doubt(LlvmDoubt::CallsDiffer(POINTER.into()));
        }
    }
}

impl Calls {
    fn compare_declarations(&self, after: &Self, callee: &str, graph: &mut Graph) {
        for (what, treatment) in after.declared.beyond(&self.declared).filter(|(_, it)| !it.may_add) {
            let (callee, what) = (callee.into(), what.into());
            match self.is_not_builtin && matches!(treatment.class, Class::Promise | Class::Trusted) {
                true => graph.note_gap(LlvmBreach::Declaration { callee, what }),
                false => graph.note_gap(LlvmGap::Declaration { callee, what }),
            }
        }
        for (what, _) in self.declared.beyond(&after.declared).filter(|(_, it)| !it.may_drop) {
            graph.note_gap(LlvmGap::Declaration { callee: callee.into(), what: what.into() });
        }
    }
}

impl<'a> Lowering<'_, 'a> {
    /// Counts a call that is not inlined. Gives what the callee's declaration leaves over.
    pub(super) fn note_call(&mut self, site: &Site<'_, 'a>, declaration: Option<&Function<'a>>) -> Outcome<Leftovers> {
        let (callee, name) = (site.spell_callee(), site.it.callee_name().unwrap_or_default());
        if !self.facts.callees.0.contains_key(&callee) {
            // LLVM gives an intrinsic its own attributes, whatever the file declares.
            let own = declaration.filter(|_| !name.starts_with("llvm."));
            let mut declared =
                own.map(|it| self.metadata.header_leftovers(it, self.frame.copy)).transpose()?.unwrap_or_default();
            declared.forget_facts_of(name);
            let has_body = declaration.is_some_and(|it| self.context.unit.has_body(it));
            let is_not_builtin = builtin_kind(name) == BuiltinKind::NotBuiltin;
            self.facts
                .callees
                .0
                .insert(callee.clone(), Calls { has_body, is_not_builtin, declared, ..Calls::default() });
        }
        // These end the program, whatever they are declared to do.
        let is_trap = matches!(name, "llvm.trap" | "llvm.ubsantrap");
        let known = if is_trap { Access::OF_POINTERS | Access::OF_VOLATILE } else { EnumSet::all() };
        self.facts.accesses_of_calls |= site.attributes.possible_accesses() & site.declared.possible_accesses() & known;
        self.facts.accesses_of_calls.extend(Access::OF_VOLATILE.iter().filter(|_| site.is_volatile_block()));
        let elements = site.call.argument_attributes.iter().flatten().filter(|it| it.name == "elementtype");
        let size = |ty| self.types().extent(ty, site.it.span).map_or(0, |extent| extent.stored);
        let sizes = elements.filter_map(|it| it.ty.as_ref().map(size)).collect();
        let must_tail = site.is_must_tail;
        let lists = [&site.it.attributes].into_iter().chain(declaration.map(|it| &it.attributes));
        let no_duplicate = lists.flat_map(|list| self.context.unit.expanded(list)).any(|it| it.name == "noduplicate")
            || Effects::of(name).is_some_and(Effects::is_noduplicate);
        let calls = self.facts.callees.0.get_mut(&callee).expect("it was added above");
        calls.count += 1;
        calls.must_tail += usize::from(must_tail);
        calls.no_duplicate += usize::from(no_duplicate);
        calls.element_sizes.insert(sizes);
        Ok(calls.declared.clone())
    }
}
