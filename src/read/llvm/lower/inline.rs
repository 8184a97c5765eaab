//! Lowers a callee's body in place of a call. Some of the callee's promises are lost, so a proof treats only `before` so.

use super::attributes::{convention, has};
use super::calls::Site;
use super::frame::{BodyCopy, Frame, Inlined};
use super::inline_plan::InlinePlan;
use super::scopes::{Body, MAX_RESTRICTED, Restricted};
use super::{Lowering, Outcome, control, memory, metadata};
use crate::graph::{Aliasing, Allocation, BlockId, Effect, Exit, FnAttr, Graph, NodeId, Op, Scalar, Type};
use crate::read::llvm::lexer::Name;
use crate::read::llvm::syntax::{Block, Function, Instruction, Type as Written, ValueKind};
use crate::source::Span;
use crate::verdict::ModuleDoubt;
use enumset::EnumSet;
use rustc_hash::FxHashMap;
use std::mem::replace;

/// How an inlined call ends.
pub struct Ending {
    pub has_unwound: NodeId,
    /// If anything in it can throw.
    pub exception: Option<NodeId>,
}

impl<'a> Lowering<'_, 'a> {
    /// Gives the result, and whether the body has unwound, on which an `invoke` has yet to branch.
    pub(super) fn inline(
        &mut self,
        name: &str,
        callee: &Function<'a>,
        site: &Site<'_, 'a>,
        plan: InlinePlan,
    ) -> Outcome<(NodeId, Ending)> {
        metadata::require_no_meaning(&callee.metadata)?;
        let (span, start) = (site.it.span, self.graph.current_block());
        if plan.is_undefined || convention(&callee.leading) != convention(&site.call.leading) {
            control::never_reached(&mut self.graph)?;
        }
        let promises_more = !(site.fn_attrs() - FnAttr::NoUnwind).is_empty()
            || site.claims.aliasing != Default::default()
            || site.flags.names().next().is_some()
            || site.argument_attributes.iter().any(|it| !it.unchecked.is_empty())
            || callee.blocks.iter().flat_map(|block| block.instructions.last()).any(|it| it.opcode == "resume")
            || site
                .argument_attributes
                .iter()
                .any(|it| it.noalias || !it.never.is_empty() || !it.initializes.is_empty());
        if promises_more {
            self.graph.doubt(ModuleDoubt::PromisesOfExpanded(name.into()));
        }
        let mut attributes = self.context.unit.function_attributes(&callee.attributes)?;
        attributes.must_progress |= site.fn_attrs().contains(FnAttr::WillReturn);
        let is_invoke = site.it.opcode == "invoke";
        let outer_invokes = self.frame.inlined.iter().flat_map(|outer| outer.invokes.iter().copied());
        let invokes: Vec<_> = is_invoke.then_some(span).into_iter().chain(outer_invokes).collect();
        let blocks = self.in_place(callee, site, &invokes);
        let inherited = if is_invoke { EnumSet::empty() } else { self.frame.inherited_attributes() };
        // Unless this call is marked `tail` too, one in the body says nothing of the caller's stack.
        let mut frame = Frame::new(attributes, site.is_tail, plan);
        self.last_copy = self.last_copy.next();
        frame.copy = self.last_copy;
        frame.inlined = Some(Inlined {
            attributes: site.fn_attrs() & FnAttr::NoUnwind | inherited,
            invokes,
            continuation: self.graph.add_continuation(),
            returns: Vec::new(),
            throws: Vec::new(),
        });
        let (mut copies, restricted) = (Vec::new(), self.restrict_arguments(name, callee, site, frame.copy));
        let own = |at: usize| restricted.iter().find(|it| it.0 == at).map_or(site.arguments[at], |it| it.1.pointer);
        for ((parameter, argument), passed) in
            callee.parameters.iter().zip((0..site.arguments.len()).map(own)).zip(&site.argument_attributes)
        {
            let copy =
                passed.byval.as_ref().map(|ty| self.copy_argument(argument, ty, passed.alignment)).transpose()?;
            frame.define(&parameter.name, copy.unwrap_or(argument), parameter.span)?;
            copies.extend(copy);
        }
        let caller = replace(&mut self.frame, frame);
        let (first_node, first_block) = (self.graph.nodes.len(), self.graph.blocks.len());
        let objects = self.body(callee, &blocks, start, span)?;
        let body = Body { nodes: first_node..self.graph.nodes.len(), blocks: first_block..self.graph.blocks.len() };
        body.inherit(&site.claims.aliasing, &mut self.graph);
        if !restricted.is_empty() {
            body.restrict(&restricted.into_iter().map(|(_, it)| it).collect::<Vec<_>>(), &mut self.graph);
        }
        let inlined = replace(&mut self.frame, caller).inlined.expect("it was set above");
        let (result, ending) = self.merge_exits(inlined, start, &site.result);
        for object in copies.into_iter().chain(objects) {
            self.graph.perform(Effect::Lifetime { starts: false }, vec![object]);
        }
        if let Some(exception) = ending.exception.filter(|_| !is_invoke) {
            self.frame.unwind_if(ending.has_unwound, |_| exception, &mut self.graph);
        }
        Ok((result, ending))
    }

    /// Declares a scope for each `noalias` argument that the body uses, under the name that LLVM would give it.
    fn restrict_arguments(
        &mut self,
        name: &str,
        callee: &Function<'a>,
        site: &Site<'_, 'a>,
        copy: BodyCopy,
    ) -> Vec<(usize, Restricted)> {
        let is_used = |name: &Name| {
            let all = callee.blocks.iter().flat_map(|block| &block.instructions).flat_map(|it| &it.operands);
            all.into_iter().any(|value| matches!(&value.kind, ValueKind::Local(own) if own == name))
        };
        let all = callee.parameters.iter().zip(&site.argument_attributes).enumerate();
        let all = all.filter(|(_, (own, passed))| passed.noalias && is_used(&own.name)).take(MAX_RESTRICTED);
        let mut found = Vec::new();
        for (place, (at, (own, _))) in all.enumerate().filter(|(_, (_, (_, passed)))| passed.byval.is_none()) {
            let label = match own.name.bytes().all(|it| it.is_ascii_digit()) {
                true => format!("{name}: argument {place}"),
                false => format!("{name}: %{}", own.name),
            };
            let (scope, argument) = (self.metadata.scope_of_argument(at, &label, copy), site.arguments[at]);
            self.graph.perform(Effect::NewScope(scope), Vec::new());
            // The same value may be passed for another parameter too.
            let pointer = self.graph.emit(Op::Slice { first: 0 }, vec![argument], self.graph.type_of(argument));
            self.facts.stand_ins.push(pointer);
            found.push((at, Restricted { pointer, scope }));
        }
        found
    }

    /// The callee's own copy of a `byval` argument. Its room is at the start of the function.
    fn copy_argument(&mut self, pointer: NodeId, ty: &Written<'a>, alignment: Option<u64>) -> Outcome<NodeId> {
        let extent = self.types().extent(ty, self.graph.span)?;
        let (size, alignment) = (self.graph.integer(64, extent.size), alignment.unwrap_or(extent.alignment));
        let room =
            Allocation { on_heap: false, alignment, zeroed: false, may_fail: false, has_lifetime: true, throws: None };
        let here = self.graph.block.replace(Graph::ENTRY);
        let copy = self.graph.emit(Op::Effect(Effect::Allocate(room)), vec![size], self.graph.type_of(pointer));
        self.graph.blocks[Graph::ENTRY].nodes.rotate_right(1);
        self.graph.block = here;
        self.graph.perform(Effect::Lifetime { starts: true }, vec![copy]);
        self.graph
            .perform(Effect::Copy { may_overlap: false, aliasing: Aliasing::default() }, vec![copy, pointer, size]);
        Ok(copy)
    }

    /// Starts the continuation of a body that `start` jumps to, with phis for its result of type `ty` and its ending.
    fn merge_exits(&mut self, inlined: Inlined, start: BlockId, ty: &Type) -> (NodeId, Ending) {
        let (Inlined { continuation: next, mut returns, throws, .. }, span) = (inlined, self.graph.span);
        // A branch that is never taken keeps what follows reachable, even if the callee never returns.
        let nothing = self.graph.leaf(Op::Poison, ty.clone());
        if returns.is_empty()
            && throws.is_empty()
            && let Exit::Jump(entry) = self.graph.blocks[start].exit
        {
            let (selector, gate) = (self.graph.always(), self.graph.add_block("", span));
            self.graph.blocks[start].exit = Exit::Jump(gate);
            self.graph.blocks[gate].exit =
                Exit::Switch { selector, cases: vec![(true.into(), entry)], default: Some(next) };
            returns.push((gate, nothing));
        }
        self.graph.block = Some(next);
        let ends = || returns.iter().map(|&end| (end, false)).chain(throws.iter().map(|&end| (end, true)));
        let merged = |this: &mut Self, ty: Type, value: &dyn Fn(NodeId, bool) -> NodeId| {
            let (from, operands) = ends().map(|((from, own), has_unwound)| (from, value(own, has_unwound))).unzip();
            this.graph.emit(Op::Phi(from), operands, ty)
        };
        let result = match *ty == Type::void() {
            true => self.graph.void(),
            false => merged(self, ty.clone(), &|own, has_unwound| if has_unwound { nothing } else { own }),
        };
        let truths = [0, 1].map(|truth| self.graph.integer(1, truth));
        let ending = match throws.first().map(|&(_, exception)| self.graph.type_of(exception)) {
            None => Ending { has_unwound: truths[0], exception: None },
            Some(ty) => {
                let none = self.graph.leaf(Op::Poison, ty.clone());
                let exception = merged(self, ty, &|own, has_unwound| if has_unwound { own } else { none });
                let has_unwound = merged(self, Type::BOOL, &|_, has_unwound| truths[usize::from(has_unwound)]);
                Ending { has_unwound, exception: Some(exception) }
            }
        };
        (result, ending)
    }

    /// The callee's blocks as an inliner leaves them. A call through a parameter is to the function that was passed.
    /// A landing pad is now the last that the unwinder looks at in this frame, so it also takes what the pads of
    /// `invokes` take, and its `resume` passes that on.
    fn in_place(&self, callee: &Function<'a>, site: &Site<'_, 'a>, invokes: &[Span]) -> Vec<Block<'a>> {
        let module = &self.context.unit.module;
        let is_function = |kind: &ValueKind| matches!(kind, ValueKind::Global(name) if module.function(name).is_some());
        let passed = callee.parameters.iter().zip(&site.it.operands);
        let passed = passed.filter(|(own, value)| is_function(&value.kind) && !has(&own.attributes, "byval"));
        let passed: FxHashMap<_, _> = passed.map(|(parameter, value)| (&parameter.name, &value.kind)).collect();
        let outer: Vec<_> = invokes.iter().filter(|_| callee.catches()).filter_map(|&it| self.pad_of(it)).collect();
        let placed = |it: &Instruction<'a>| {
            let mut it = it.clone();
            if let Some(call) = &mut it.call {
                for value in it.operands.iter_mut().chain([&mut call.callee]) {
                    if let ValueKind::Local(name) = &value.kind
                        && let Some(&function) = passed.get(name)
                    {
                        value.kind = function.clone();
                    }
                }
            } else if it.opcode == "landingpad" {
                it.operands.extend(outer.iter().flat_map(|pad| pad.operands.iter().cloned()));
                let (cleanups, clauses): (Vec<_>, Vec<_>) = it
                    .flags
                    .iter()
                    .chain(outer.iter().flat_map(|pad| &pad.flags))
                    .partition(|&&flag| flag == "cleanup");
                it.flags = cleanups.into_iter().take(1).chain(clauses).collect();
            }
            it
        };
        let block = |it: &Block<'a>| Block {
            name: it.name.clone(),
            span: it.span,
            instructions: it.instructions.iter().map(placed).collect(),
        };
        callee.blocks.iter().map(block).collect()
    }

    /// The `landingpad` of the `invoke` that is written here.
    fn pad_of(&self, invoke: Span) -> Option<&Instruction<'a>> {
        let mut functions =
            self.context.unit.module.defined.iter().filter_map(|name| self.context.unit.module.function(name));
        functions.find_map(|function| {
            let mut ends = function.blocks.iter().filter_map(|block| block.instructions.last());
            let (label, _) = ends.find(|it| it.span == invoke)?.labels.get(1)?;
            let block = function.blocks.iter().find(|block| block.name == *label)?;
            block.instructions.iter().find(|it| it.opcode == "landingpad")
        })
    }

    /// Lowers the blocks, and gives the stack objects whose lives are those of the call.
    fn body(
        &mut self,
        callee: &Function<'a>,
        in_place: &[Block<'a>],
        start: BlockId,
        span: Span,
    ) -> Outcome<Vec<NodeId>> {
        let (mut blocks, first) = (self.frame.declare_blocks(callee, &mut self.graph)?, self.graph.nodes.next_idx());
        let by_name: FxHashMap<_, _> = in_place.iter().map(|block| (&block.name, block)).collect();
        blocks.iter_mut().for_each(|(_, block)| *block = by_name[&block.name]);
        (self.graph.blocks[start].exit, self.graph.blocks[start].exit_span) = (Exit::Jump(blocks[0].0), span);
        // They go to the start of the function, where LLVM's inliner puts them.
        let (count, mut objects) = (self.graph.blocks[Graph::ENTRY].nodes.len(), Vec::new());
        self.graph.block = Some(Graph::ENTRY);
        for it in callee.blocks[0].instructions.iter().filter(|it| it.opcode == "alloca") {
            objects.push(self.at(it.span, |this| this.alloca(it))?);
            it.name.iter().try_for_each(|name| self.frame.define(name, objects[objects.len() - 1], it.span))?;
        }
        self.graph.blocks[Graph::ENTRY].nodes.rotate_left(count);
        self.lower_blocks(blocks)?;
        self.frame.resolve_forward_references(&mut self.graph)?;
        // The callee's names would clash with the caller's.
        self.graph.nodes[first..].iter_mut().for_each(|node| node.name = None);
        memory::mark_lifetimes(&mut self.graph);
        objects
            .retain(|&it| matches!(&self.graph.nodes[it].op, Op::Effect(Effect::Allocate(room)) if !room.has_lifetime));
        self.graph.block = Some(start);
        for &object in &objects {
            self.graph.perform(Effect::Lifetime { starts: true }, vec![object]);
        }
        Ok(objects)
    }

    /// After a call in a body whose exceptions are caught outside it.
    pub(super) fn catch_outside(&mut self) -> Outcome<()> {
        let ty = Type::Aggregate(
            [Type::Scalar(Scalar::Pointer(self.types().pointer_type(0, self.graph.span)?)), Type::int(32)].into(),
        );
        let has_unwound = self.graph.emit(Op::Effect(Effect::Unwound), Vec::new(), Type::BOOL);
        self.frame.unwind_if(
            has_unwound,
            |graph| graph.emit(Op::Effect(Effect::Exception), Vec::new(), ty),
            &mut self.graph,
        );
        Ok(())
    }
}
