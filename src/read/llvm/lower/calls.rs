//! Calls and invokes. One whose meaning is not known here becomes a call in the graph, with what its attributes promise.

use super::attributes::{FunctionAttributes, ValueAttributes, convention};
use super::call_labels::{spell_assembly, unchecked, unsaid};
use super::contradictions::may_break_promise;
use super::floats::FastMath;
use super::intrinsic_effects::Effects;
use super::leftovers::Leftovers;
use super::metadata::Claims;
use super::opaque::Opaque;
use super::{Lowering, Outcome, intrinsics, unsupported};
use crate::graph::{
    Aliasing, Attributes, Call, Callee, Effect, FnAttr, Knowledge, NodeId, Op, Operation, Scalar, Type, Use,
};
use crate::read::llvm::syntax::{self, Function, Instruction, Metadata, Type as Written, ValueKind};
use crate::source::Span;
use crate::verdict::{LlvmDoubt, LlvmGap};
use enumset::EnumSet;

const WITH_BUNDLES: [&str; 2] = ["llvm.assume", "llvm.experimental.guard"];
/// The operand bundles that LLVM knows to write nothing.
const READING_BUNDLES: [&str; 5] = ["convergencectrl", "deopt", "funclet", "kcfi", "ptrauth"];

/// A call with its operands lowered, and its attributes read together with those of the callee's declaration.
pub struct Site<'s, 'a> {
    pub it: &'s Instruction<'a>,
    pub call: &'s syntax::Call<'a>,
    /// Less those that are metadata.
    pub arguments: Vec<NodeId>,
    pub argument_attributes: Vec<ValueAttributes<'a>>,
    pub result: Type,
    pub result_attributes: ValueAttributes<'a>,
    pub attributes: FunctionAttributes,
    pub declared: FunctionAttributes,
    pub flags: FastMath,
    pub claims: Claims<'a>,
    /// It is marked `tail`, and there may be stack objects for the callee to keep off.
    pub is_tail: bool,
}

/// What is known of the function that a call calls, if the call is not expanded.
struct Target<'t, 'a> {
    declaration: Option<&'t Function<'a>>,
    is_as_declared: bool,
    /// The compiler may use what it knows of a function of this name.
    is_builtin: bool,
    /// What the call leaves over, and what the declaration does.
    own: Leftovers,
    declared: Leftovers,
}

impl<'s, 'a> Site<'s, 'a> {
    pub fn promised(&self) -> EnumSet<FnAttr> {
        self.attributes.set | self.declared.set
    }

    /// The arguments whose product is the size of the result, if `allocsize` names them.
    pub fn allocation_size(&self) -> Option<Vec<NodeId>> {
        let named = [&self.attributes, &self.declared]
            .into_iter()
            .map(|attributes| &attributes.allocation_size)
            .find(|named| !named.is_empty())?;
        named.iter().map(|&at| self.arguments.get(at).copied()).collect()
    }

    /// Whether it is a `memcpy`, `memmove` or `memset` that is marked volatile.
    pub fn is_volatile_block(&self) -> bool {
        let is_set = |last: &syntax::Value| {
            last.ty == Written::Int(1) && !matches!(last.kind, ValueKind::Integer("false" | "0") | ValueKind::Zero)
        };
        self.it.callee_name().is_some_and(|name| name.starts_with("llvm.mem"))
            && self.it.operands.last().is_some_and(is_set)
    }

    pub fn metadata_operands(&self) -> impl Iterator<Item = &'s Metadata<'a>> + use<'s, 'a> {
        self.it
            .operands
            .iter()
            .filter_map(|operand| if let ValueKind::Metadata(node) = &operand.kind { Some(&**node) } else { None })
    }
}

impl<'u, 'a> Lowering<'u, 'a> {
    /// The result, and the attributes that apply to it once the call has returned.
    pub(super) fn call(&mut self, it: &Instruction<'a>) -> Outcome<(NodeId, ValueAttributes<'a>, bool)> {
        let call = it.call.as_deref().expect("the parser gives every call one");
        let name = if let ValueKind::Global(name) = &call.callee.kind { Some(&**name) } else { None };
        let intrinsic = name.filter(|name| name.starts_with("llvm.")).map(intrinsics::plain_name);
        let is_bare = it.attributes.is_empty()
            && call.bundles.is_empty()
            && call.argument_attributes.iter().chain([&call.leading]).all(Vec::is_empty);
        if is_bare && intrinsic.as_deref().is_some_and(Self::is_annotation) {
            return Ok((self.graph.void(), ValueAttributes::default(), false));
        }
        let own = name.and_then(|name| self.unit.module.function(name));
        if let Some(((name, callee), within)) = name.zip(own).zip(self.expansions.take(it)) {
            let site = self.site(it, call, own, None)?;
            let leftovers = self.header_leftovers(callee)?;
            self.inlined.push((name.into(), leftovers));
            let result = self.inline(name, callee, &site, within)?;
            return Ok((result, site.result_attributes, site.attributes.noreturn || site.declared.noreturn));
        }
        let adopted = name.and_then(|name| self.unit.adopted.get(name));
        let declaration = adopted.or(own);
        let is_as_declared = declaration.is_some_and(|declaration| fits(it, declaration));
        // LLVM gives an intrinsic its own attributes, whatever the file declares.
        let mut site = self.site(it, call, declaration.filter(|_| is_as_declared), intrinsic.as_deref())?;
        if own.is_some_and(|callee| convention(&callee.leading) != convention(&call.leading)) {
            site.result_attributes.passing.push("in another convention than the callee's".into());
        } else if name.is_some_and(|name| self.unit.only_calls(name)) {
            site.result_attributes.drop_local_convention();
        }
        let declared = self.note_call(&site, own)?;
        let own = self.site_leftovers(&site, &declared);
        if site.attributes.is_convergent || site.declared.is_convergent {
            let has_body = declaration.is_some_and(|declaration| self.unit.has_body(declaration));
            self.mark_convergent_call(&site, &self.spell_callee(&site), has_body);
        }
        // An encoded call has no place for what is left over. Its encoding minds `strictfp`.
        let is_plain = own.iter().all(|(text, _)| text == "strictfp")
            && site.result_attributes.passing.iter().all(|word| word.ends_with("ext"))
            && site.claims.callees.is_empty()
            && !intrinsic.as_deref().or(name).is_some_and(|name| may_break_promise(name, &site));
        let is_external = declaration.is_some_and(|declaration| !self.unit.has_body(declaration)) && is_as_declared;
        let is_builtin = site.attributes.builtin.or(site.declared.builtin) != Some(false)
            && !site.attributes.no_builtins
            && !self.attributes.no_builtins
            && self.attributes.not_builtin.iter().all(|ordinary| Some(&**ordinary) != name);
        let known = match (&intrinsic, name) {
            (Some(intrinsic), _) if is_plain && (call.bundles.is_empty() || WITH_BUNDLES.contains(&&**intrinsic)) => {
                self.intrinsic(intrinsic, &site)?
            }
            (None, Some(name)) if is_plain && is_external && call.bundles.is_empty() && it.opcode == "call" => {
                match is_builtin {
                    true => self
                        .library_call(name, &site)?
                        .map_or_else(|| self.allocator_call(&site), |known| Ok(Some(known)))?,
                    false => None,
                }
            }
            _ => None,
        };
        let result = match known {
            Some(result) if it.opcode == "call" => result,
            Some(_) => return unsupported(it.span, "an `invoke` of this intrinsic"),
            None => self.foreign_call(&site, Target { declaration, is_as_declared, is_builtin, own, declared })?,
        };
        self.require_type(result, &site.result, it.span)?;
        let returned =
            site.argument_attributes.iter().position(|attributes| attributes.returned).map(|at| site.arguments[at]);
        let result =
            match returned.filter(|&argument| self.graph.type_of(argument) == site.result && it.opcode == "call") {
                Some(argument) if argument != result => {
                    self.graph.apply_alike("llvm.attribute.gives-back", vec![result, argument])?
                }
                _ => result,
            };
        let mut attributes = site.result_attributes.clone();
        if known.is_none() && matches!(site.result, Type::Scalar(Scalar::Pointer(_))) {
            attributes.allocated_size = site.allocation_size().map(|factors| self.product(&factors)).transpose()?;
            attributes.alignment = attributes.alignment.max(self.allocation_alignment(&site));
        }
        Ok((result, attributes, site.attributes.noreturn || site.declared.noreturn))
    }

    /// What follows a call that has returned.
    pub(super) fn after_call(
        &mut self,
        (result, attributes, noreturn): (NodeId, ValueAttributes, bool),
    ) -> Outcome<NodeId> {
        if noreturn {
            self.never_reached()?;
        }
        self.constrain(result, &attributes)
    }

    pub(super) fn never_reached(&mut self) -> Outcome<NodeId> {
        let never = self.integer(1, 0);
        self.graph.apply(Operation::named("llvm.assume"), vec![never], Type::void())
    }

    fn site<'s>(
        &mut self,
        it: &'s Instruction<'a>,
        call: &'s syntax::Call<'a>,
        declaration: Option<&Function<'a>>,
        intrinsic: Option<&str>,
    ) -> Outcome<Site<'s, 'a>> {
        let trusted = declaration.filter(|_| intrinsic.is_none());
        let (mut arguments, mut argument_attributes) = (Vec::new(), Vec::new());
        for (at, value) in
            it.operands.iter().enumerate().filter(|(_, value)| !matches!(value.kind, ValueKind::Metadata(_)))
        {
            let argument = self.operand(value)?;
            let declared = trusted
                .and_then(|declaration| declaration.parameters.get(at))
                .map_or(&[][..], |parameter| &parameter.attributes);
            let mut attributes =
                self.value_attributes(&[&call.argument_attributes[at], declared], &self.graph.type_of(argument))?;
            attributes.alignment = attributes.alignment.filter(|_| !is_masked(it));
            arguments.push(self.at(value.span, |this| this.constrain(argument, &attributes))?);
            argument_attributes.push(attributes);
        }
        let result = self.written_type(it)?;
        let mut result_attributes =
            self.value_attributes(&[&call.leading, trusted.map_or(&[], |declaration| &declaration.leading)], &result)?;
        let mut declared = self.unit.function_attributes(declaration.map_or(&[], |it| &it.attributes))?;
        if let Some(effects) = it.callee_name().and_then(Effects::of) {
            declared.set -= effects.lacked();
            declared.is_convergent |= effects.is_convergent();
        }
        Ok(Site {
            claims: self.claims(&it.metadata, &result, &mut result_attributes)?,
            attributes: self.unit.function_attributes(&it.attributes)?,
            declared,
            flags: FastMath::among(call.leading.iter().map(|attribute| attribute.name)),
            is_tail: self.tail_matters && it.flags.iter().any(|flag| matches!(*flag, "tail" | "musttail")),
            it,
            call,
            arguments,
            argument_attributes,
            result,
            result_attributes,
        })
    }

    fn foreign_call(&mut self, site: &Site<'_, 'a>, target: Target<'_, 'a>) -> Outcome<NodeId> {
        let Target { declaration, is_as_declared, is_builtin, own, declared } = target;
        let (span, mut operands) = (site.it.span, site.arguments.clone());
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
            signature: self.signature(site, &opaque),
            declared: Attributes { function: site.declared.for_callers(), forbidden_uses: Vec::new() },
            at_site: Attributes {
                function: site.attributes.for_callers(),
                forbidden_uses: site.argument_attributes.iter().map(|attributes| attributes.never).collect(),
            },
            unchecked: unchecked(site, &own, &declared),
            knowledge: Knowledge::None,
            is_caught: site.it.opcode == "invoke",
            scan: None,
            aliasing: site.claims.aliasing.clone(),
        };
        self.note_opaque(site, opaque);
        call.unchecked.extend(declaration.filter(|_| is_as_declared).into_iter().flat_map(|it| unsaid(site, it)));
        call.at_site.function.extend(site.is_tail.then_some(FnAttr::NoCallerStack));
        let frame = self.frame.as_ref().filter(|_| !call.is_caught);
        call.at_site.function |= frame.map_or(EnumSet::empty(), |frame| frame.set);
        // A callee that writes nothing makes no progress but by returning.
        let must_progress = site.attributes.must_progress || site.declared.must_progress;
        if must_progress && site.promised().is_superset(FnAttr::NO_WRITES) {
            call.at_site.function |= FnAttr::WillReturn;
        }
        let is_caught_outside = frame.is_some_and(|frame| frame.is_caught)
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
            let declared = ty.map(|ty| self.value_attributes(&[&parameter.attributes], &ty)).transpose()?;
            let believed = site.it.callee_name().and_then(Effects::of).map_or(EnumSet::all(), |it| it.never(at));
            call.declared.forbidden_uses.push(declared.map_or(EnumSet::empty(), |found| found.never & believed));
        }
        for (at, (operand, attributes)) in operands.iter_mut().zip(&site.argument_attributes).enumerate() {
            // A callee that unwinds need not have written.
            let is_certain = site.promised().contains(FnAttr::NoUnwind)
                || attributes.unchecked.iter().any(|it| it == "dead_on_unwind");
            if is_certain {
                self.let_callee_initialise(site, at);
            } else if let Some(promise) = attributes.spell_initializes() {
                call.unchecked.push(promise);
                self.graph.doubt(LlvmDoubt::InitializesOrUnwinds);
            }
            if let Some(ty) = &attributes.byval {
                *operand = self.copy_of(*operand, ty, span)?;
            }
        }
        for (tag, values) in &site.call.bundles {
            let values = self.operands(values)?;
            if !READING_BUNDLES.contains(tag) {
                self.opaque(Opaque::bundle_holder(), values.clone(), Type::void());
            }
            operands.extend(values);
        }
        let not_modelled = |what: &str| Knowledge::Unmodelled(LlvmDoubt::Inexact(what.into()).into());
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
                    self.opaque(Opaque::volatile_block(name), Vec::new(), Type::void());
                }
                let mut spelled = name.to_string();
                for node in site.metadata_operands() {
                    spelled.extend([" ", &self.spell_metadata(node, span)?]);
                }
                call.callee = Callee::Opaque { name: format!("`{spelled}`"), is_deterministic: false };
                call.knowledge = not_modelled(&format!("`{name}`"));
            }
            callee => {
                if let (ValueKind::Global(name), Some(declaration)) = (callee, declaration) {
                    let is_library = is_builtin && is_as_declared && !self.unit.has_body(declaration);
                    call.scan = self.scan(name, site);
                    call.scan.take_if(|_| !is_library || call.is_caught || may_break_promise(name, site));
                    if let Some(scan) = call.scan.filter(|_| site.is_tail) {
                        self.keep_scan_off_stack(scan, site)?;
                    }
                    call.knowledge = self.knowledge(name, site, declaration, is_as_declared);
                }
                let space = declaration
                    .map_or(&site.call.leading, |declaration| &declaration.attributes)
                    .iter()
                    .find(|attribute| attribute.name == "addrspace");
                let ty =
                    Written::Pointer(space.map_or(0, |attribute| attribute.args.concat().parse().unwrap_or(u32::MAX)));
                operands.insert(0, self.operand(&syntax::Value { ty, ..site.call.callee.clone() })?);
            }
        }
        if !site.call.bundles.is_empty() {
            // A bundle's reader may look at any memory, whatever the callee promises.
            (call.knowledge, call.declared.function) =
                (not_modelled("an operand bundle"), call.declared.function - FnAttr::NO_READS);
        }
        let is_caught = call.is_caught;
        let result = self.graph.emit(Op::Effect(Effect::Call(call.into())), operands, site.result.clone());
        self.clobber_dead_arguments(site, is_caught);
        if is_caught_outside {
            self.catch_outside()?;
        }
        Ok(result)
    }

    /// A callee that may write through an argument may also leave poison there, so only the others need this.
    fn clobber_dead_arguments(&mut self, site: &Site<'_, 'a>, is_caught: bool) {
        for (&argument, attributes) in site.arguments.iter().zip(&site.argument_attributes) {
            let is_unwritten = attributes.never.contains(Use::Write) || site.promised().contains(FnAttr::NoArgWrite);
            match is_unwritten && attributes.is_dead_after(is_caught) {
                true if is_caught => self.graph.note_gap(LlvmGap::DeadAfterInvoke),
                true => drop(self.opaque(Opaque::clobber(), vec![argument], Type::void())),
                false => {}
            }
        }
    }

    /// What a `byval` argument passes: its bytes, padding included, and then its fields, for the pointers among them.
    fn copy_of(&mut self, pointer: NodeId, ty: &Written<'a>, span: Span) -> Outcome<NodeId> {
        let bytes = Written::Array(self.extent(ty, span)?.size, Written::Int(8).into());
        let (always, mut views) = (self.graph.always(), Vec::new());
        for view in [&bytes, ty] {
            let load = Effect::Load(self.access(view, Some(1), Aliasing::default(), span)?);
            views.push(self.graph.emit(Op::Effect(load), vec![pointer, always], self.value_type(view, span)?));
        }
        let both = Type::Aggregate(views.iter().map(|&view| self.graph.type_of(view)).collect());
        Ok(self.graph.emit(Op::Join, views, both))
    }
}

/// On a masked access, `align` is about the lanes that are accessed, and makes no pointer poison.
pub(super) fn is_masked(call: &Instruction) -> bool {
    call.callee_name().is_some_and(|name| name.starts_with("llvm.masked."))
}

/// Whether a call has the types that its callee is declared with.
pub(super) fn fits<'a>(it: &Instruction<'a>, declaration: &Function<'a>) -> bool {
    match &it.ty {
        Some(Written::Function(signature)) => **signature == declaration.signature,
        result => {
            result.as_ref() == Some(&declaration.signature.result)
                && it.operands.iter().map(|operand| &operand.ty).eq(&declaration.signature.parameters)
        }
    }
}
