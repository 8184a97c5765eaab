//! What a function's graph does not show of it, and how the two sides may differ in that.

use super::attributes::ValueAttributes;
use super::call_sites::Callees;
use super::convergence::Convergence;
use super::copies::Copies;
use super::leftovers::{Leftovers, of_argument};
use super::locations::Access;
use super::markers::Marker;
use super::pairwise::ModelFacts;
use super::ranges::Ranges;
use super::registers::VectorPassing;
use super::scopes::{self, ScopeNames};
use super::subnormals::Subnormals;
use super::treatments::{Class, Treatment};
use super::{Lowered, Lowering, Outcome, convergence, markers};
use crate::graph::{Effect, FnAttr, Graph, NodeId, Type};
use crate::read::llvm::lexer;
use crate::read::llvm::syntax::Function;
use crate::source::Span;
use crate::verdict::{LlvmBreach, LlvmDoubt, LlvmGap};
use enumset::EnumSet;
use std::mem::take;

pub struct Interface {
    span: Span,
    /// The result, then the parameters.
    signature: Vec<Slot>,
    variadic: bool,
    /// Other modules may call it, and they are not compiled anew.
    is_exported: bool,
    /// If a landing pad has clauses for it to interpret.
    personality: Option<String>,
    subnormals: Subnormals,
    leftovers: Leftovers,
    /// The least and the greatest `vscale`, which is 0 if there is no bound.
    pub vscale_range: Option<(u32, u32)>,
    pub(super) is_convergent: bool,
    must_progress: bool,
    pub(super) facts: Facts,
    vectors: VectorPassing,
    reads_constant_tag: bool,
    scope_names: ScopeNames,
}

/// What lowering finds in a body, and the graph does not show.
#[derive(Default)]
pub struct Facts {
    pub callees: Callees,
    pub convergence: Convergence,
    pub copies: Copies,
    pub markers: Vec<Marker>,
    /// The leftovers of the callees that were inlined.
    pub inlined: Vec<(String, Leftovers)>,
    pub model: ModelFacts,
    pub ranges: Ranges,
    pub initialised: super::initializes::ByCallees,
    /// Nodes that give their operand, and are only there to be told from it while a body is inlined.
    pub stand_ins: Vec<NodeId>,
    /// What stands for each result that a callee's contract drops, with the callee.
    pub dropped_results: Vec<(NodeId, String)>,
    pub accesses_of_calls: EnumSet<Access>,
}

struct Slot {
    ty: Type,
    /// The type as it is written, which tells `x86_fp80` from `i80`, and the attributes that say how it is passed.
    passing: Vec<String>,
    is_copied: bool,
}

/// Notes in the graph of `before` how the sides differ in what is not modelled. Gives the reason if they cannot be
/// compared at all.
pub fn compare(before: &mut Lowered, after: &Lowered) -> Option<(Span, String)> {
    if let Some(conflict) = after.interface.conflict_with(&before.interface) {
        return Some((after.interface.span, conflict.into()));
    }
    super::pairwise::compare_models(
        &mut before.graph,
        &after.graph,
        [before.interface.facts.model, after.interface.facts.model],
    );
    markers::compare(before, after);
    convergence::compare(before, after);
    let (graph, old, new) = (&mut before.graph, &before.interface, &after.interface);
    if old.personality.as_ref().zip(new.personality.as_ref()).is_some_and(|(old, new)| old != new) {
        graph.note_gap(LlvmBreach::Personality);
    }
    // LangRef applies it to the calls in the function, but not to their callees, which leaves this open.
    let may_stall = |(_, effect): (_, &Effect)| matches!(effect, Effect::Call(call) if !call.attributes().contains(FnAttr::WillReturn));
    let is_checked = after.graph.attributes.will_return() || graph.attributes.will_return();
    if new.must_progress && !old.must_progress && !is_checked && after.graph.effects().any(may_stall) {
        graph.note_gap(LlvmGap::Added("mustprogress".into()));
    }
    super::releases::drop_idle_marks(graph, Some(&after.graph));
    scopes::renumber(graph, &after.graph, [&old.scope_names, &new.scope_names]);
    old.facts.ranges.compare(&new.facts.ranges, graph, &after.graph);
    old.compare_passing(new, graph);
    old.compare_leftovers(new, graph);
    old.facts.callees.compare(&new.facts.callees, graph);
    old.facts.copies.compare(&new.facts.copies, graph);
    old.vectors.compare(&new.vectors, graph);
    if new.reads_constant_tag
        && !(after.graph.attributes.function - graph.attributes.function).is_disjoint(FnAttr::NO_READS)
    {
        graph.doubt(LlvmDoubt::ConstantRead);
    }
    None
}

/// The name that `text` starts with. Older releases cast a personality, so more may follow it.
fn symbol(text: &str) -> String {
    lexer::name(text.split_whitespace().next().unwrap_or(text)).into()
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn interface(&mut self, function: &Function<'a>, parameters: &[ValueAttributes]) -> Outcome<Interface> {
        let inputs = self.graph.inputs.iter().map(|&input| self.graph.type_of(input));
        let types = [self.graph.result.clone()].into_iter().chain(inputs);
        let written = [&function.signature.result].into_iter().chain(&function.signature.parameters);
        let attributes = [&self.frame.result_attributes].into_iter().chain(parameters);
        let signature = types.zip(written).zip(attributes).map(|((ty, written), attributes)| Slot {
            ty,
            passing: [&[self.context.unit.spell_type(written)], &attributes.passing[..]].concat(),
            is_copied: attributes.byval.is_some(),
        });
        let mut all = self.function.blocks.iter().flat_map(|block| &block.instructions);
        let has_clauses = all.any(|it| it.opcode == "landingpad" && !it.operands.is_empty());
        let personality = function.attributes.iter().find(|it| it.name == "personality" && has_clauses);
        Ok(Interface {
            personality: personality.and_then(|it| it.args.first()?.split_once('@')).map(|(_, rest)| symbol(rest)),
            span: function.span,
            signature: signature.collect(),
            variadic: function.signature.variadic,
            is_exported: !function.is_local(),
            subnormals: self.frame.attributes.subnormals,
            leftovers: self.own_leftovers(function, parameters)?,

            vscale_range: self.frame.attributes.vscale_range,
            is_convergent: self.frame.attributes.is_convergent,
            must_progress: self.frame.attributes.must_progress,
            facts: take(&mut self.facts),
            vectors: self.types().vector_passing(self.function),
            scope_names: take(&mut self.metadata.scope_names),
            reads_constant_tag: self.metadata.reads_constant_tag,
        })
    }

    /// With the promises that are modelled for callers, but to which the function's own body is not held.
    fn own_leftovers(&mut self, function: &Function<'a>, parameters: &[ValueAttributes]) -> Outcome<Leftovers> {
        let mut leftovers = self.metadata.header_leftovers(function, self.frame.copy)?;
        let own = &self.frame.attributes;
        let promises = [
            ("speculatable", own.set.contains(FnAttr::Speculatable), Treatment::TRUSTED),
            ("nocallback", own.no_callback, Treatment::TRUSTED),
            (
                "noalias (result)",
                self.frame.result_attributes.noalias && !self.context.unit.gives_fresh_result(self.function),
                Treatment::PROMISE,
            ),
        ];
        promises.into_iter().filter(|it| it.1).for_each(|(text, _, treatment)| leftovers.insert(text, treatment));
        let mut all = self.function.blocks.iter().flat_map(|block| &block.instructions);
        if !own.finer_promises().is_empty() {
            let mut accesses = self.facts.accesses_of_calls | Access::OF_POINTERS;
            accesses
                .extend(Access::OF_VOLATILE.iter().filter(|_| all.clone().any(|it| it.flags.contains(&"volatile"))));
            (own.finer_promises() & accesses)
                .iter()
                .for_each(|it| leftovers.insert(it.to_string(), Treatment::PROMISE));
        }
        let has_special_store =
            all.any(|it| it.opcode == "store" && it.flags.iter().any(|flag| matches!(*flag, "volatile" | "atomic")));
        for (at, attributes) in parameters.iter().enumerate() {
            // Such a store is UB as the first write.
            let initializes = attributes.spell_initializes().filter(|_| has_special_store);
            for promise in attributes.unchecked.iter().chain(&initializes) {
                leftovers.insert(of_argument(promise, at), Treatment::PROMISE);
            }
        }
        Ok(leftovers)
    }
}

impl Interface {
    /// Why this function cannot be compared with the one that it replaces, if it cannot.
    fn conflict_with(&self, before: &Self) -> Option<&'static str> {
        let outline = |it: &Self| it.signature.iter().map(|slot| (slot.ty.clone(), slot.is_copied)).collect::<Vec<_>>();
        let copy_differs = |(new, old): (&Slot, &Slot)| new.is_copied && new.passing != old.passing;
        if (outline(self), self.variadic) != (outline(before), before.variadic)
            || self.signature.iter().zip(&before.signature).any(copy_differs)
        {
            Some("the two sides have different signatures or calling conventions")
        } else if self.vscale_range.is_some() && self.vscale_range != before.vscale_range {
            Some("changing `vscale_range`")
        } else if self.subnormals != before.subnormals {
            Some("changing `denormal-fp-math`")
        } else {
            None
        }
    }

    fn compare_passing(&self, after: &Self, graph: &mut Graph) {
        let slots = self.signature.iter().zip(&after.signature).enumerate();
        for (at, (old, new)) in slots.filter(|(_, (old, new))| old.passing != new.passing) {
            // A function may extend its result unasked, and need not use that an argument was extended.
            let (more, less) = if at == 0 { (new, old) } else { (old, new) };
            let others = more.passing.iter().filter(|word| !matches!(&***word, "zeroext" | "signext"));
            if !self.is_exported || others.eq(&less.passing) {
                graph.note_gap(LlvmGap::Passing);
                continue;
            }
            let value = if at == 0 { "the result".into() } else { format!("argument {at}") };
            graph.note_gap(LlvmBreach::Passing { value, before: old.passing.join(" "), after: new.passing.join(" ") });
        }
    }

    fn compare_leftovers(&self, after: &Self, graph: &mut Graph) {
        for (text, _) in self.leftovers.iter().filter(|(_, treatment)| treatment.may_excuse()) {
            graph.doubt(LlvmDoubt::NotModelled(text.into()));
        }
        for (text, treatment) in self.leftovers.beyond(&after.leftovers).filter(|(_, it)| !it.may_drop) {
            match treatment.class {
                Class::Required => graph.note_gap(LlvmBreach::Requirement(text.into())),
                _ => graph.note_gap(LlvmGap::Dropped(text.into())),
            }
        }
        // A function without a collector takes on that of a callee.
        let is_inherited =
            |text: &str| text.starts_with("gc(") && self.facts.inlined.iter().any(|(_, it)| it.contains(text));
        for (text, _) in after.leftovers.beyond(&self.leftovers).filter(|(text, it)| !it.may_add && !is_inherited(text))
        {
            graph.note_gap(LlvmGap::Added(text.into()));
        }
        for (callee, leftovers) in &self.facts.inlined {
            let lost = leftovers.beyond(&after.leftovers).filter(|(_, it)| !it.may_drop);
            let imposed = after.leftovers.beyond(leftovers).filter(|(_, it)| it.may_excuse());
            for (what, _) in lost.chain(imposed).filter(|(_, treatment)| treatment.follows_body) {
                graph.note_gap(LlvmGap::Inlined { callee: callee.clone(), what: what.into() });
            }
        }
    }
}
