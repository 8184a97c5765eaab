//! Calls and invokes. One whose meaning is not known here becomes a call in the graph, with what its attributes promise.

use super::attributes::{FunctionAttributes, ValueAttributes, convention};
use super::contradictions::may_break_promise;
use super::floats::FastMath;
use super::library::{Familiarity, familiarity};
use super::metadata::Claims;
use super::{Lowering, Outcome, intrinsics, unsupported};
use crate::graph::{Aliasing, Call, Callee, Deed, Effect, Insight, NodeId, Op, Operation, Promises, Scalar, Type};
use crate::read::llvm::marks;
use crate::read::llvm::syntax::{self, Attribute, Function, Instruction, Metadata, Type as Written, ValueKind};
use crate::source::Span;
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
}

impl<'s, 'a> Site<'s, 'a> {
    pub fn promised(&self) -> EnumSet<Deed> {
        self.attributes.never | self.declared.never
    }

    /// The arguments whose product is the size of the result, if `allocsize` names them.
    pub fn allocation_size(&self) -> Option<Vec<NodeId>> {
        let named = [&self.attributes, &self.declared]
            .into_iter()
            .map(|attributes| &attributes.allocation_size)
            .find(|named| !named.is_empty())?;
        named.iter().map(|&at| self.arguments.get(at).copied()).collect()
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
        if intrinsic.as_deref().is_some_and(Self::is_annotation) {
            if call.argument_attributes.iter().any(|attributes| !attributes.is_empty()) {
                self.site(it, call, None, intrinsic.as_deref())?;
            }
            return Ok((
                self.graph.add(Op::Join, Vec::new(), Type::void(), it.span),
                ValueAttributes::default(),
                false,
            ));
        }
        let own = name.and_then(|name| self.unit.module.function(name));
        if let Some(((name, callee), within)) = name.zip(own).zip(self.expansions.take(it)) {
            let site = self.site(it, call, own, None)?;
            let result = self.inline(name, callee, &site, within)?;
            return Ok((result, site.result_attributes, site.attributes.noreturn || site.declared.noreturn));
        }
        let adopted = name.and_then(|name| self.unit.adopted.get(name));
        if adopted.is_some() {
            self.assume_once("each callee keeps what after promises of it, which its own result is about");
        }
        let declaration = adopted.or(own);
        let is_as_declared = declaration.is_some_and(|declaration| fits(it, declaration));
        // LLVM gives an intrinsic its own attributes, whatever the file declares.
        let mut site = self.site(it, call, declaration.filter(|_| is_as_declared), intrinsic.as_deref())?;
        if own.is_some_and(|callee| convention(&callee.leading) != convention(&call.leading)) {
            site.result_attributes.passing.push("in another convention than the callee's".into());
        } else if name.is_some_and(|name| self.unit.only_calls(name)) {
            site.result_attributes.drop_local_convention();
        }
        let is_plain = site.result_attributes.passing.iter().all(|word| word.ends_with("ext"))
            && site.claims.callees.is_empty()
            && !intrinsic.as_deref().or(name).is_some_and(|name| may_break_promise(name, &site));
        let is_external = declaration.is_some_and(|declaration| !self.unit.has_body(declaration)) && is_as_declared;
        let is_builtin = site.attributes.builtin.or(site.declared.builtin).or(self.attributes.builtin) != Some(false)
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
            None => self.foreign_call(&site, declaration, is_as_declared, is_builtin)?,
        };
        self.require_type(result, &site.result, it.span)?;
        let returned =
            site.argument_attributes.iter().position(|attributes| attributes.returned).map(|at| site.arguments[at]);
        let result = match returned.filter(|&argument| self.type_of(argument) == site.result && it.opcode == "call") {
            Some(argument) if argument != result => {
                self.adjust("llvm.attribute.gives-back", vec![result, argument], it.span)?
            }
            _ => result,
        };
        let mut attributes = site.result_attributes.clone();
        if known.is_none() && matches!(site.result, Type::Scalar(Scalar::Pointer(_))) {
            attributes.allocated_size =
                site.allocation_size().map(|factors| self.product(&factors, it.span)).transpose()?;
            attributes.alignment = attributes.alignment.max(self.allocation_alignment(&site));
        }
        Ok((result, attributes, site.attributes.noreturn || site.declared.noreturn))
    }

    /// What follows a call that has returned.
    pub(super) fn after_call(
        &mut self,
        (result, attributes, noreturn): (NodeId, ValueAttributes, bool),
        span: Span,
    ) -> Outcome<NodeId> {
        if noreturn {
            self.never_reached(span)?;
        }
        self.constrain(result, &attributes, span)
    }

    pub(super) fn never_reached(&mut self, span: Span) -> Outcome<NodeId> {
        let never = self.integer(1, 0, span);
        self.apply(Operation::named("llvm.assume"), vec![never], Type::void(), span)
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
                self.value_attributes(&[&call.argument_attributes[at], declared], &self.type_of(argument))?;
            // On a masked access, `align` is about the lanes that are accessed.
            attributes.alignment =
                attributes.alignment.filter(|_| !intrinsic.is_some_and(|name| name.starts_with("llvm.masked.")));
            arguments.push(self.constrain(argument, &attributes, value.span)?);
            argument_attributes.push(attributes);
        }
        let result = self.written_type(it)?;
        let mut result_attributes =
            self.value_attributes(&[&call.leading, trusted.map_or(&[], |declaration| &declaration.leading)], &result)?;
        Ok(Site {
            claims: self.claims(&it.metadata, &result, &mut result_attributes)?,
            attributes: self.unit.function_attributes(&it.attributes)?,
            declared: self.unit.function_attributes(declaration.map_or(&[], |declaration| &declaration.attributes))?,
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

    fn foreign_call(
        &mut self,
        site: &Site<'_, 'a>,
        declaration: Option<&Function<'a>>,
        is_as_declared: bool,
        is_builtin: bool,
    ) -> Outcome<NodeId> {
        let (span, mut operands) = (site.it.span, site.arguments.clone());
        if !site.claims.callees.is_empty() {
            let mut candidates = vec![self.operand(&site.call.callee)?];
            candidates.extend(self.operands(&site.claims.callees)?);
            self.apply(Operation::named("llvm.attribute.callees"), candidates, Type::void(), span)?;
        }
        self.pass_over_claims(&site.claims.aliasing);
        let mut call = Call {
            callee: Callee::Pointer,
            shape: self.shape(site),
            declared: Promises { deeds: site.declared.for_callers(), uses: Vec::new() },
            at_site: Promises {
                deeds: site.attributes.for_callers(),
                uses: site.argument_attributes.iter().map(|attributes| attributes.never).collect(),
            },
            unchecked: unchecked(site),
            insight: Insight::None,
            is_caught: site.it.opcode == "invoke",
            scan: None,
        };
        call.at_site.deeds.extend(site.is_tail.then_some(Deed::TouchesStack));
        let frame = self.frame.as_ref().filter(|_| !call.is_caught);
        call.at_site.deeds |= frame.map_or(EnumSet::empty(), |frame| frame.never);
        // A callee that writes nothing makes no progress but by returning.
        let must_progress = [&self.attributes, &site.attributes, &site.declared].iter().any(|it| it.must_progress);
        if must_progress && site.promised().is_superset(Deed::WRITES) {
            call.at_site.deeds |= Deed::NeverReturns;
        }
        let is_caught_outside = frame.is_some_and(|frame| frame.is_caught)
            && !(call.at_site.deeds | call.declared.deeds).contains(Deed::Unwinds);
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
                .map(|&argument| self.type_of(argument))
                .filter(|_| site.arguments.len() == site.it.operands.len());
            call.declared.uses.push(ty.map_or(Ok(EnumSet::empty()), |ty| {
                self.value_attributes(&[&parameter.attributes], &ty).map(|found| found.never)
            })?);
        }
        for (operand, attributes) in operands.iter_mut().zip(&site.argument_attributes) {
            // A callee that unwinds need not have written.
            let is_certain =
                site.promised().contains(Deed::Unwinds) || attributes.unchecked.iter().any(|it| it == "dead_on_unwind");
            if is_certain && !self.forget_initialized(*operand, attributes, span).is_empty() {
                self.assume_once(super::initializes::NOT_READ);
            } else if !attributes.initializes.is_empty() {
                call.unchecked.push(format!("initializes{:?}", attributes.initializes));
                self.graph.doubt("`initializes` on a call that may unwind is not modelled");
            }
            if let Some(ty) = &attributes.byval {
                *operand = self.copy_of(*operand, ty, span)?;
            }
        }
        for (tag, values) in &site.call.bundles {
            let values = self.operands(values)?;
            call.shape += &format!(
                " [{tag}({})]",
                values.iter().map(|&value| self.type_of(value).to_string()).collect::<Vec<_>>().join(", ")
            );
            operands.extend(values);
        }
        let not_modelled = |what: &str| Insight::Full(format!("{what} is not modelled exactly").into());
        match &site.call.callee.kind {
            ValueKind::Assembly(parts) => {
                (call.callee, call.insight) = (
                    Callee::Opaque { name: format!("assembly {parts:?}"), is_deterministic: true },
                    not_modelled("inline assembly"),
                );
                call.at_site.deeds.extend((!parts.contains(&"unwind")).then_some(Deed::Unwinds));
                call.at_site.deeds -=
                    if parts.contains(&"sideeffect") { Deed::WritesHidden.into() } else { EnumSet::empty() };
            }
            ValueKind::Global(name) if name.starts_with("llvm.") => {
                let immediates: Vec<_> = site.metadata_operands().map(|node| self.describe_metadata(node)).collect();
                call.callee =
                    Callee::Opaque { name: format!("`{name}{}`", immediates.concat()), is_deterministic: false };
                call.insight = not_modelled(&format!("`{name}`"));
            }
            callee => {
                if let (ValueKind::Global(name), Some(declaration)) = (callee, declaration) {
                    let is_library = is_builtin && is_as_declared && !self.unit.has_body(declaration);
                    call.scan = self.scan(name, site);
                    call.scan.take_if(|_| !is_library || call.is_caught || may_break_promise(name, site));
                    if let Some(scan) = call.scan.filter(|_| site.is_tail) {
                        self.keep_scan_off_stack(scan, site)?;
                    }
                    call.insight = self.insight(name, site, declaration, is_as_declared);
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
            (call.insight, call.declared.deeds) =
                (not_modelled("an operand bundle"), call.declared.deeds - Deed::READS);
        }
        let result = self.emit(Op::Effect(Effect::Call(call.into())), operands, site.result.clone(), span);
        if is_caught_outside {
            self.catch_outside(span)?;
        }
        Ok(result)
    }

    fn describe_metadata(&self, node: &Metadata<'a>) -> String {
        match (node, self.tuple(node)) {
            (Metadata::String(text), _) | (_, Some([Metadata::String(text)])) => format!(" {text}"),
            _ => format!(" {node:?}"),
        }
    }

    fn insight(&self, name: &str, site: &Site<'_, 'a>, declaration: &Function<'a>, is_as_declared: bool) -> Insight {
        match familiarity(name) {
            _ if self.unit.has_body(declaration) && !self.unit.is_marked(declaration, marks::UNSEEN) => {
                Insight::Full(format!("the body of `@{name}` may excuse this").into())
            }
            _ if !is_as_declared => Insight::Full(format!("`@{name}` is called with other types than it has").into()),
            _ if site.declared.writes_only_errno || site.attributes.writes_only_errno => {
                Insight::Full("which memory is `errno` is not modelled".into())
            }
            Familiarity::Folded => Insight::Full(format!("the compiler may know what `@{name}` gives").into()),
            Familiarity::Stranger => Insight::None,
            Familiarity::Known => {
                let own = site.call.argument_attributes.iter().chain([&site.call.leading, &site.it.attributes]);
                let declared = declaration
                    .parameters
                    .iter()
                    .map(|parameter| &parameter.attributes)
                    .chain([&declaration.leading, &declaration.attributes]);
                let spelled = |list: &Vec<Attribute<'a>>| {
                    self.unit
                        .expanded(list)
                        .filter(|attribute| !attribute.name.ends_with("unnamed_addr"))
                        .map(|attribute| [attribute.name, &attribute.args.concat()].concat())
                        .collect::<Vec<_>>()
                };
                Insight::Library(format!("{name} {:?}", own.chain(declared).map(spelled).collect::<Vec<_>>()))
            }
        }
    }

    fn shape(&self, site: &Site<'_, 'a>) -> String {
        let passed = |ty: &Type, attributes: &ValueAttributes| {
            let copy_alignment = attributes.byval.as_ref().map(|_| attributes.alignment);
            format!("{ty} {} {copy_alignment:?}", attributes.passing.join(" "))
        };
        let arguments = site
            .arguments
            .iter()
            .zip(&site.argument_attributes)
            .map(|(&argument, attributes)| passed(&self.type_of(argument), attributes));
        let fixed = if let Some(Written::Function(signature)) = &site.it.ty {
            signature.variadic.then_some(signature.parameters.len())
        } else {
            None
        };
        format!(
            "{}({}) {fixed:?}",
            passed(&site.result, &site.result_attributes),
            arguments.collect::<Vec<_>>().join(", ")
        )
    }

    /// What a `byval` argument passes: its bytes, padding included, and then its fields, for the pointers among them.
    fn copy_of(&mut self, pointer: NodeId, ty: &Written<'a>, span: Span) -> Outcome<NodeId> {
        let bytes = Written::Array(self.extent(ty, span)?.size, Written::Int(8).into());
        let (always, mut views) = (self.integer(1, 1, span), Vec::new());
        for view in [&bytes, ty] {
            let load = Effect::Load(self.access(view, Some(1), Aliasing::default(), span)?);
            views.push(self.emit(Op::Effect(load), vec![pointer, always], self.value_type(view, span)?, span));
        }
        let both = Type::Aggregate(views.iter().map(|&view| self.type_of(view)).collect());
        Ok(self.emit(Op::Join, views, both, span))
    }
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

/// The promises at a call that are neither used nor checked.
fn unchecked(site: &Site) -> Vec<String> {
    let mut all = [&site.attributes.unchecked[..], &site.declared.unchecked].concat();
    for (at, attributes) in site.argument_attributes.iter().enumerate() {
        let marks = attributes
            .noalias
            .then_some("noalias")
            .into_iter()
            .chain((attributes.returned && site.it.opcode != "call").then_some("returned"));
        all.extend(
            attributes
                .unchecked
                .iter()
                .map(String::as_str)
                .chain(marks)
                .map(|promise| format!("{promise} (argument {})", at + 1)),
        );
    }
    let marks = [
        ("noalias", site.result_attributes.noalias),
        ("allockind", !site.declared.allocation_kind.is_empty()),
        ("!invariant.load", site.claims.invariant),
        ("!tbaa", site.claims.aliasing.tag.is_some()),
        ("!alias.scope", !site.claims.aliasing.scopes.is_empty()),
        ("!noalias", !site.claims.aliasing.excluded.is_empty()),
    ];
    let marks = marks.into_iter().chain(site.attributes.weakened()).filter(|mark| mark.1).map(|mark| mark.0);
    all.extend(marks.chain(site.flags.names()).map(String::from));
    all
}
