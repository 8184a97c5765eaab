//! A call whose meaning is not encoded stays a call in the graph, with what its attributes promise.

use super::call_labels::{spell_assembly, unchecked, unsaid};
use super::calls::Site;
use super::contradictions::may_break_promise;
use super::intrinsic_effects::Effects;
use super::leftovers::Leftovers;
use super::opaque::Opaque;
use super::{Lowering, Outcome, initializes, library};
use crate::graph::{Attributes, Call, Callee, Effect, FnAttr, Knowledge, NodeId, Op, Operation, Type, Use};
use crate::read::llvm::syntax::{self, Function, Type as Written, ValueKind};
use crate::verdict::{LlvmDoubt, LlvmGap};
use enumset::EnumSet;

/// The operand bundles that LLVM knows to write nothing.
const READING_BUNDLES: [&str; 5] = ["convergencectrl", "deopt", "funclet", "kcfi", "ptrauth"];

/// What is known of the function that a call calls, if the call is not inlined.
pub struct CalleeInfo<'t, 'a> {
    pub declaration: Option<&'t Function<'a>>,
    pub is_as_declared: bool,
    /// The compiler may use what it knows of a function of this name.
    pub is_builtin: bool,
    /// What the call leaves over, and what the declaration does.
    pub own: Leftovers,
    pub declared: Leftovers,
}

fn not_modelled(what: &str) -> Knowledge {
    Knowledge::Unmodelled(LlvmDoubt::Inexact(what.into()).into())
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn opaque_call(&mut self, site: &Site<'_, 'a>, target: CalleeInfo<'_, 'a>) -> Outcome<NodeId> {
        let CalleeInfo { declaration, is_as_declared, is_builtin, ref own, ref declared } = target;
        let mut operands = site.arguments.clone();
        if !site.claims.callees.is_empty() {
            let mut candidates = vec![self.operand(&site.call.callee)?];
            candidates.extend(self.operands(&site.claims.callees)?);
            self.graph.apply(Operation::named("llvm.attribute.callees"), candidates, Type::void())?;
        }
        let mut opaque: Vec<_> = own.iter().filter(|(_, it)| !it.may_drop).map(|(text, _)| text.into()).collect();
        let is_intrinsic = site.it.callee_name().is_some_and(|name| name.starts_with("llvm."));
        opaque.extend((!is_builtin && !is_intrinsic).then(|| "nobuiltin".into()));
        let mut call = Call {
            callee: Callee::Pointer,
            signature: self.context.unit.signature(site, &opaque),
            declared: Attributes { function: site.declared.for_callers(), forbidden_uses: Vec::new() },
            at_site: Attributes {
                function: site.attributes.for_callers(),
                forbidden_uses: site.argument_attributes.iter().map(|attributes| attributes.never).collect(),
            },
            unchecked: unchecked(site, own, declared),
            knowledge: Knowledge::None,
            is_caught: site.it.opcode == "invoke",
            scan: None,
            aliasing: site.claims.aliasing.clone(),
        };
        self.facts.callees.note_opaque(site, opaque);
        call.unchecked.extend(declaration.filter(|_| is_as_declared).into_iter().flat_map(|it| unsaid(site, it)));
        call.at_site.function.extend(site.is_tail.then_some(FnAttr::NoCallerStack));
        if !call.is_caught {
            call.at_site.function |= self.frame.inherited_attributes();
        }
        // A callee that writes nothing makes no progress but by returning.
        let must_progress = site.attributes.must_progress || site.declared.must_progress;
        if must_progress && site.fn_attrs().is_superset(FnAttr::NO_WRITES) {
            call.at_site.function |= FnAttr::WillReturn;
        }
        let is_caught_outside = !call.is_caught
            && self.frame.is_caught()
            && !(call.at_site.function | call.declared.function).contains(FnAttr::NoUnwind);
        call.is_caught |= is_caught_outside;
        for (at, parameter) in declaration
            .filter(|_| is_as_declared)
            .into_iter()
            .flat_map(|declaration| &declaration.parameters)
            .enumerate()
        {
            let ty = site
                .arguments
                .get(at)
                .map(|&argument| self.graph.type_of(argument))
                .filter(|_| site.arguments.len() == site.it.operands.len());
            let declared = ty.map(|ty| self.types().value_attributes(&[&parameter.attributes], &ty)).transpose()?;
            let believed = site.it.callee_name().and_then(Effects::of).map_or(EnumSet::all(), |it| it.never(at));
            call.declared.forbidden_uses.push(declared.map_or(EnumSet::empty(), |found| found.never & believed));
        }
        for (at, (operand, attributes)) in operands.iter_mut().zip(&site.argument_attributes).enumerate() {
            // A callee that unwinds need not have written.
            let is_certain = site.fn_attrs().contains(FnAttr::NoUnwind)
                || attributes.unchecked.iter().any(|it| it == "dead_on_unwind");
            if is_certain {
                initializes::let_callee_initialise(site, at, &mut self.graph);
            } else if let Some(promise) = attributes.spell_initializes() {
                call.unchecked.push(promise);
                self.graph.doubt(LlvmDoubt::InitializesOrUnwinds);
            }
            if let Some(ty) = &attributes.byval {
                *operand = self.copy_of(*operand, ty, site)?;
            }
        }
        for (tag, values) in &site.call.bundles {
            let values = self.operands(values)?;
            if !READING_BUNDLES.contains(tag) {
                Opaque::bundle_holder().emit(values.clone(), Type::void(), &mut self.graph);
            }
            operands.extend(values);
        }
        operands.splice(..0, self.identify_callee(&mut call, site, &target)?);
        if !site.call.bundles.is_empty() {
            // A bundle's reader may look at any memory, whatever the callee promises.
            (call.knowledge, call.declared.function) =
                (not_modelled("an operand bundle"), call.declared.function - FnAttr::NO_READS);
        }
        let (is_caught, first) = (call.is_caught, usize::from(call.callee == Callee::Pointer));
        let result = self.graph.emit(Op::Effect(Effect::Call(call.into())), operands, site.result.clone());
        for (at, attributes) in site.argument_attributes.iter().enumerate().filter(|_| !is_caught) {
            for &(start, length) in &attributes.initializes {
                let bytes = i128::from(start)..i128::from(start) + i128::from(length);
                self.facts.initialised.entry(result).or_default().push((first + at, bytes));
            }
        }
        self.clobber_dead_arguments(site, is_caught);
        if is_caught_outside {
            self.catch_outside()?;
        }
        Ok(result)
    }

    /// Says in `call` what it calls and what a compiler may know of that. Gives the function's address, if it has one.
    fn identify_callee(
        &mut self,
        call: &mut Call,
        site: &Site<'_, 'a>,
        target: &CalleeInfo<'_, 'a>,
    ) -> Outcome<Option<NodeId>> {
        let (&CalleeInfo { declaration, is_as_declared, is_builtin, .. }, span) = (target, site.it.span);
        match &site.call.callee.kind {
            ValueKind::Assembly(parts) => {
                (call.callee, call.knowledge) = (
                    Callee::Opaque { name: spell_assembly(parts), is_deterministic: true },
                    not_modelled("inline assembly"),
                );
                call.at_site.function.extend((!parts.contains(&"unwind")).then_some(FnAttr::NoUnwind));
                call.at_site.function -=
                    if parts.contains(&"sideeffect") { FnAttr::NoInaccessibleWrite.into() } else { EnumSet::empty() };
            }
            ValueKind::Global(name) if name.starts_with("llvm.") => {
                // Its declaration does not say that it must happen.
                if site.is_volatile_block() {
                    Opaque::volatile_block(name).emit(Vec::new(), Type::void(), &mut self.graph);
                }
                let mut spelled = name.to_string();
                for node in site.metadata_operands() {
                    spelled.extend([" ", &self.metadata.spell(node, span, self.frame.copy)?]);
                }
                call.callee = Callee::Opaque { name: format!("`{spelled}`"), is_deterministic: false };
                call.knowledge = not_modelled(&format!("`{name}`"));
            }
            callee => {
                if let (ValueKind::Global(name), Some(declaration)) = (callee, declaration) {
                    let is_library = is_builtin && is_as_declared && !self.context.unit.has_body(declaration);
                    call.scan = self.scan(name, site);
                    call.scan.take_if(|_| !is_library || call.is_caught || may_break_promise(name, site));
                    if let Some(scan) = call.scan.filter(|_| site.is_tail) {
                        library::keep_scan_off_stack(scan, site, &mut self.graph)?;
                    }
                    call.knowledge = self.context.unit.knowledge(name, site, declaration, is_as_declared);
                }
                let space = declaration
                    .map_or(&site.call.leading, |declaration| &declaration.attributes)
                    .iter()
                    .find(|attribute| attribute.name == "addrspace");
                let ty =
                    Written::Pointer(space.map_or(0, |attribute| attribute.args.concat().parse().unwrap_or(u32::MAX)));
                return self.operand(&syntax::Value { ty, ..site.call.callee.clone() }).map(Some);
            }
        }
        Ok(None)
    }

    /// A callee that may write through an argument may also leave poison there, so only the others need this.
    fn clobber_dead_arguments(&mut self, site: &Site<'_, 'a>, is_caught: bool) {
        for (&argument, attributes) in site.arguments.iter().zip(&site.argument_attributes) {
            let is_unwritten = attributes.never.contains(Use::Write) || site.fn_attrs().contains(FnAttr::NoArgWrite);
            match is_unwritten && attributes.is_dead_after(is_caught) {
                true if is_caught => self.graph.note_gap(LlvmGap::DeadAfterInvoke),
                true => drop(Opaque::clobber().emit(vec![argument], Type::void(), &mut self.graph)),
                false => {}
            }
        }
    }

    /// What a `byval` argument passes: its bytes, padding included, and then its fields, for the pointers among them.
    fn copy_of(&mut self, pointer: NodeId, ty: &Written<'a>, site: &Site) -> Outcome<NodeId> {
        let span = site.it.span;
        let bytes = Written::Array(self.types().extent(ty, span)?.size, Written::Int(8).into());
        let (always, mut views) = (self.graph.always(), Vec::new());
        for view in [&bytes, ty] {
            let load = Effect::Load(self.types().access(view, Some(1), site.claims.aliasing.only_scopes(), span)?);
            views.push(self.graph.emit(Op::Effect(load), vec![pointer, always], self.types().value_type(view, span)?));
        }
        let both = Type::Aggregate(views.iter().map(|&view| self.graph.type_of(view)).collect());
        Ok(self.graph.emit(Op::Join, views, both))
    }
}
