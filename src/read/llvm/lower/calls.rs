//! Calls and invokes: their operands and attributes, and whether they are inlined, encoded or left opaque.

use super::adaptors::Agreed;
use super::attributes::{FunctionAttributes, ValueAttributes, convention, has};
use super::contradictions::may_break_promise;
use super::floats::FastMath;
use super::inline::Ending;
use super::intrinsic_effects::Effects;
use super::metadata::Claims;
use super::opaque::Opaque;
use super::opaque_calls::CalleeInfo;
use super::{Lowering, Outcome, allocators, control, intrinsics, memory, unsupported};
use crate::builder::Builder;
use crate::graph::{Effect, FnAttr, Graph, NodeId, Op, Operation, Scalar, Type};
use crate::read::llvm::syntax::{self, Function, Instruction, Metadata, Type as Written, ValueKind};
use enumset::EnumSet;

const WITH_BUNDLES: [&str; 2] = ["llvm.assume", "llvm.experimental.guard"];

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
    /// It is marked `musttail`. In an inlined body it is no longer the last thing that the function does.
    pub is_must_tail: bool,
}

/// A call that has been made, and may yet have unwound.
pub struct Called<'a> {
    result: NodeId,
    attributes: ValueAttributes<'a>,
    noreturn: bool,
    /// What the callee's contract puts in the place of the result.
    agreed: Agreed,
    /// If it was inlined.
    pub ending: Option<Ending>,
}

impl<'a> Called<'a> {
    fn plain(result: NodeId, site: &Site<'_, 'a>) -> Self {
        let (attributes, noreturn) = (site.result_attributes.clone(), site.is_noreturn());
        Self { result, attributes, noreturn, agreed: Agreed::Own, ending: None }
    }

    /// Adds what holds once it has returned, and gives its result.
    pub fn finish(self, graph: &mut Builder) -> Outcome<NodeId> {
        if self.noreturn {
            control::never_reached(graph)?;
        }
        let result = self.agreed.apply(self.result, graph)?;
        self.attributes.constrain(result, graph)
    }
}

impl<'s, 'a> Site<'s, 'a> {
    fn is_noreturn(&self) -> bool {
        self.attributes.noreturn || self.declared.noreturn
    }

    /// Those of the call and of the declaration together.
    pub fn fn_attrs(&self) -> EnumSet<FnAttr> {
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
    pub(super) fn call(&mut self, it: &Instruction<'a>) -> Outcome<Called<'a>> {
        let call = it.call.as_deref().expect("the parser gives every call one");
        let name = if let ValueKind::Global(name) = &call.callee.kind { Some(&**name) } else { None };
        if let Some(target) = name.and_then(|name| self.context.unit.aliasee(name, true)) {
            let callee = syntax::Value { kind: target.kind.clone(), ..call.callee.clone() };
            return self
                .call(&Instruction { call: Some(syntax::Call { callee, ..call.clone() }.into()), ..it.clone() });
        }
        let intrinsic = name.filter(|name| name.starts_with("llvm.")).map(intrinsics::plain_name);
        let is_bare = it.attributes.is_empty()
            && call.bundles.is_empty()
            && call.argument_attributes.iter().chain([&call.leading]).all(Vec::is_empty);
        if is_bare && intrinsic.as_deref().is_some_and(intrinsics::is_annotation) {
            return Ok(Called {
                result: self.graph.void(),
                attributes: Default::default(),
                noreturn: false,
                agreed: Agreed::Own,
                ending: None,
            });
        }
        if let (Some("llvm.is.constant"), [operand]) = (intrinsic.as_deref(), &it.operands[..])
            && it.opcode == "call"
            && call.bundles.is_empty()
            && matches!(operand.ty, Written::Int(_) | Written::Pointer(_) | Written::Float(_))
        {
            let site = self.site(it, call, None, intrinsic.as_deref())?;
            let result = match operand.kind {
                ValueKind::Integer(_) | ValueKind::Float(_) | ValueKind::Zero => self.graph.always(),
                _ => self.graph.apply(Operation::named("llvm.is.constant"), site.arguments.clone(), Type::BOOL)?,
            };
            self.graph.require_type(result, &site.result, it.span)?;
            return Ok(Called::plain(result, &site));
        }
        let own = name.and_then(|name| self.context.unit.module.function(name));
        if let Some(((name, callee), within)) = name.zip(own).zip(self.frame.plan.take(it)) {
            let site = self.site(it, call, own, None)?;
            let leftovers = self.metadata.header_leftovers(callee, self.frame.copy)?;
            self.facts.inlined.push((name.into(), leftovers));
            let (result, ending) = self.inline(name, callee, &site, within)?;
            return Ok(Called { ending: Some(ending), ..Called::plain(result, &site) });
        }
        let declaration = name.and_then(|name| self.context.unit.adopted.get(name)).or(own);
        let Some(adapted) = self.adapt(it)? else { return self.call_as(it, declaration, intrinsic.as_deref()) };
        Ok(Called { agreed: adapted.result, ..self.call_as(&adapted.call, adapted.declaration.or(declaration), None)? })
    }

    /// A call that is not inlined, of a callee that is taken to have this declaration.
    fn call_as(
        &mut self,
        it: &Instruction<'a>,
        declaration: Option<&Function<'a>>,
        intrinsic: Option<&str>,
    ) -> Outcome<Called<'a>> {
        let (call, name) = (it.call.as_deref().expect("the parser gives every call one"), it.callee_name());
        let own = name.and_then(|name| self.context.unit.module.function(name));
        let is_as_declared = declaration.is_some_and(|declaration| fits(it, declaration));
        // LLVM gives an intrinsic its own attributes, whatever the file declares.
        let mut site = self.site(it, call, declaration.filter(|_| is_as_declared), intrinsic)?;
        if own.is_some_and(|callee| convention(&callee.leading) != convention(&call.leading)) {
            site.result_attributes.passing.push("in another convention than the callee's".into());
        } else if name.is_some_and(|name| self.context.unit.only_calls(name)) {
            site.result_attributes.drop_local_convention();
            let declared = declaration.filter(|_| is_as_declared).into_iter().flat_map(|it| &it.parameters);
            for ((attributes, own), declared) in
                site.argument_attributes.iter_mut().zip(&call.argument_attributes).zip(declared)
            {
                if has(own, "sret") == has(&declared.attributes, "sret") {
                    attributes.drop_local_sret();
                }
            }
        }
        let lists = [&it.attributes].into_iter().chain(own.map(|it| &it.attributes));
        if lists.flat_map(|list| self.context.unit.expanded(list)).any(|it| it.name == "returns_twice") {
            self.show_variables_to_second_return(it)?;
        }
        let declared = self.note_call(&site, own)?;
        let own = self.context.unit.site_leftovers(&site, &declared);
        if site.attributes.is_convergent || site.declared.is_convergent {
            let has_body = declaration.is_some_and(|declaration| self.context.unit.has_body(declaration));
            self.facts.convergence.mark_call(&site, &site.spell_callee(), has_body, &mut self.graph);
        }
        // An encoded call has no place for what is left over. Its encoding minds `strictfp`.
        let is_plain = own.iter().all(|(text, _)| text == "strictfp")
            && site.result_attributes.passing.iter().all(|word| word.ends_with("ext"))
            && site.claims.callees.is_empty()
            && !intrinsic.or(name).is_some_and(|name| may_break_promise(name, &site));
        let is_external =
            declaration.is_some_and(|declaration| !self.context.unit.has_body(declaration)) && is_as_declared;
        let is_builtin = site.attributes.builtin.or(site.declared.builtin) != Some(false)
            && !site.attributes.no_builtins
            && !self.frame.attributes.no_builtins
            && self.frame.attributes.not_builtin.iter().all(|ordinary| Some(&**ordinary) != name);
        let known = match (intrinsic, name) {
            (Some(intrinsic), _) if is_plain && (call.bundles.is_empty() || WITH_BUNDLES.contains(&intrinsic)) => {
                self.intrinsic(intrinsic, &site)?
            }
            (None, Some(name)) if is_plain && is_external && call.bundles.is_empty() && it.opcode == "call" => {
                match is_builtin {
                    true => self.library_call(name, &site)?.map_or_else(
                        || allocators::allocator_call(&site, self.context.unit, &mut self.graph),
                        |known| Ok(Some(known)),
                    )?,
                    false => None,
                }
            }
            _ => None,
        };
        let result = match known {
            Some(result) if it.opcode == "call" => result,
            Some(_) => return unsupported(it.span, "an `invoke` of this intrinsic"),
            None => self.opaque_call(&site, CalleeInfo { declaration, is_as_declared, is_builtin, own, declared })?,
        };
        self.graph.require_type(result, &site.result, it.span)?;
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
            attributes.allocated_size =
                site.allocation_size().map(|factors| memory::product(&factors, &mut self.graph)).transpose()?;
            attributes.alignment = attributes.alignment.max(allocators::allocation_alignment(&site, &self.graph));
        }
        Ok(Called { result, attributes, noreturn: site.is_noreturn(), agreed: Agreed::Own, ending: None })
    }

    /// Any later call may come back to this one, and the function then finds its variables as they were at that time.
    /// So they count as seen by every callee.
    fn show_variables_to_second_return(&mut self, call: &Instruction) -> Outcome<()> {
        let is_variable =
            |&it: &NodeId| matches!(&self.graph.nodes[it].op, Op::Effect(Effect::Allocate(it)) if !it.on_heap);
        if self.graph.blocks.iter().skip(1).flat_map(|block| &block.nodes).any(is_variable) {
            return unsupported(call.span, "a call that returns twice after an `alloca` outside the entry block");
        }
        let mut variables: Vec<_> = self.graph.blocks[Graph::ENTRY].nodes.iter().copied().filter(is_variable).collect();
        variables.sort_by_key(|&it| self.graph.nodes[it].name.clone());
        Opaque::event("a second return").emit(variables, Type::void(), &mut self.graph);
        Ok(())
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
            let mut attributes = self
                .types()
                .value_attributes(&[&call.argument_attributes[at], declared], &self.graph.type_of(argument))?;
            attributes.alignment = attributes.alignment.filter(|_| !is_masked(it));
            arguments.push(self.at(value.span, |this| attributes.constrain(argument, &mut this.graph))?);
            argument_attributes.push(attributes);
        }
        let result = self.types().written_type(it)?;
        let mut result_attributes = self
            .types()
            .value_attributes(&[&call.leading, trusted.map_or(&[], |declaration| &declaration.leading)], &result)?;
        let mut declared = self.context.unit.function_attributes(declaration.map_or(&[], |it| &it.attributes))?;
        if let Some(effects) = it.callee_name().and_then(Effects::of) {
            declared.set -= effects.lacked();
            declared.is_convergent |= effects.is_convergent();
        }
        Ok(Site {
            claims: self.metadata.claims(&it.metadata, &result, &mut result_attributes, self.frame.copy)?,
            attributes: self.context.unit.function_attributes(&it.attributes)?,
            declared,
            flags: FastMath::among(call.leading.iter().map(|attribute| attribute.name)),
            is_tail: self.frame.has_stack && it.flags.iter().any(|flag| matches!(*flag, "tail" | "musttail")),
            is_must_tail: it.flags.contains(&"musttail") && self.frame.inlined.is_none(),
            it,
            call,
            arguments,
            argument_attributes,
            result,
            result_attributes,
        })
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
