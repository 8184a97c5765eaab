//! Lowers a callee's body in place of a call. Only `before` is treated so, because some of the callee's promises are lost.

use super::attributes::{FunctionAttributes, ValueAttributes, convention};
use super::calls::Site;
use super::expansions::Expansions;
use super::{Lowering, Outcome, metadata};
use crate::graph::{BlockId, Effect, Exit, FnAttr, Graph, Node, NodeId, Op, Scalar, Type};
use crate::read::llvm::lexer::Name;
use crate::read::llvm::syntax::{Block, Function, Instruction, ValueKind};
use crate::source::Span;
use crate::verdict::ModuleDoubt;
use enumset::EnumSet;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::mem::{replace, swap, take};

/// A callee whose body is being lowered.
pub struct Frame {
    /// Tells its scopes from those of other copies of the body.
    pub instance: usize,
    /// The attributes that the calls in it inherit from the call that it stands for.
    pub set: EnumSet<FnAttr>,
    /// An `invoke` around it catches what is thrown.
    pub is_caught: bool,
    /// Those that were expanded on the way to it, the innermost first.
    invokes: Vec<Span>,
    /// Where control goes on, and the blocks that lead there with the result or else the exception.
    next: BlockId,
    returns: Vec<(BlockId, NodeId)>,
    throws: Vec<(BlockId, NodeId)>,
}

/// What is local to one body.
#[derive(Default)]
struct Locals<'a> {
    values: FxHashMap<Name<'a>, NodeId>,
    forward: Vec<(Name<'a>, NodeId)>,
    labels: FxHashMap<Name<'a>, BlockId>,
    attributes: FunctionAttributes,
    result_attributes: ValueAttributes<'a>,
    returned: Option<NodeId>,
    expansions: Expansions,
    tail_matters: bool,
}

/// How an expanded call ends.
pub struct Ending {
    pub has_unwound: NodeId,
    /// If anything in it can throw.
    pub exception: Option<NodeId>,
}

impl<'a> Lowering<'_, 'a> {
    fn exchange(&mut self, locals: &mut Locals<'a>) {
        swap(&mut self.values, &mut locals.values);
        swap(&mut self.forward, &mut locals.forward);
        swap(&mut self.labels, &mut locals.labels);
        swap(&mut self.attributes, &mut locals.attributes);
        swap(&mut self.result_attributes, &mut locals.result_attributes);
        swap(&mut self.returned, &mut locals.returned);
        swap(&mut self.expansions, &mut locals.expansions);
        swap(&mut self.tail_matters, &mut locals.tail_matters);
    }

    /// Gives the result. For an `invoke`, it leaves in `ending` how the body ended.
    pub(super) fn inline(
        &mut self,
        name: &str,
        callee: &Function<'a>,
        site: &Site<'_, 'a>,
        expansions: Expansions,
    ) -> Outcome<NodeId> {
        metadata::require_no_meaning(&callee.metadata)?;
        let (span, start) = (site.it.span, self.graph.current_block());
        if convention(&callee.leading) != convention(&site.call.leading) {
            self.never_reached()?;
        }
        let promises_more = !(site.promised() - FnAttr::NoUnwind).is_empty()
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
        let mut attributes = self.unit.function_attributes(&callee.attributes)?;
        attributes.must_progress |= site.promised().contains(FnAttr::WillReturn);
        let outer = self.frame.take();
        let set = site.promised() & FnAttr::NoUnwind;
        let is_invoke = site.it.opcode == "invoke";
        let pads = outer.as_ref().map_or(&[][..], |outer| &outer.invokes);
        let invokes: Vec<_> = is_invoke.then_some(span).into_iter().chain(pads.iter().copied()).collect();
        let blocks = self.in_place(callee, site, &invokes);
        self.instances += 1;
        self.frame = Some(Frame {
            instance: self.instances,
            set: set | outer.as_ref().filter(|_| !is_invoke).map_or(EnumSet::empty(), |outer| outer.set),
            is_caught: is_invoke || outer.as_ref().is_some_and(|outer| outer.is_caught),
            invokes,
            next: self.graph.add_continuation(),
            returns: Vec::new(),
            throws: Vec::new(),
        });
        let names = callee.parameters.iter().map(|parameter| parameter.name.clone());
        let values = names.zip(site.arguments.iter().copied()).collect();
        // Unless this call has the mark too, one in the body is not about the caller's stack.
        let mut locals = Locals { values, attributes, expansions, tail_matters: site.is_tail, ..Locals::default() };
        self.exchange(&mut locals);
        let objects = self.body(callee, &blocks, start, span)?;
        self.exchange(&mut locals);
        let Frame { next, mut returns, throws, .. } = replace(&mut self.frame, outer).expect("it was set above");

        // A branch that is never taken keeps what follows reachable, even if the callee never returns.
        let nothing = self.graph.leaf(Op::Poison, site.result.clone());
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
        let result = match site.result == Type::void() {
            true => self.graph.void(),
            false => merged(self, site.result.clone(), &|own, has_unwound| if has_unwound { nothing } else { own }),
        };
        let truths = [0, 1].map(|truth| self.integer(1, truth));
        let ending = match throws.first().map(|&(_, exception)| self.graph.type_of(exception)) {
            None => Ending { has_unwound: truths[0], exception: None },
            Some(ty) => {
                let none = self.graph.leaf(Op::Poison, ty.clone());
                let exception = merged(self, ty, &|own, has_unwound| if has_unwound { own } else { none });
                let has_unwound = merged(self, Type::BOOL, &|_, has_unwound| truths[usize::from(has_unwound)]);
                Ending { has_unwound, exception: Some(exception) }
            }
        };
        for object in objects {
            self.graph.perform(Effect::Lifetime { starts: false }, vec![object]);
        }
        match (is_invoke, ending.exception) {
            (true, _) => self.ending = Some(ending),
            (false, Some(exception)) => self.pass_on(ending.has_unwound, |_| exception),
            (false, None) => {}
        }
        Ok(result)
    }

    /// The callee's blocks as an inliner leaves them. A call through a parameter is to the function that was passed.
    /// A landing pad is now the last that the unwinder looks at in this frame, so it also takes what the pads of
    /// `invokes` take, and its `resume` passes that on.
    fn in_place(&self, callee: &Function<'a>, site: &Site<'_, 'a>, invokes: &[Span]) -> Vec<Block<'a>> {
        let is_function =
            |kind: &ValueKind| matches!(kind, ValueKind::Global(name) if self.unit.module.function(name).is_some());
        let passed = callee.parameters.iter().zip(&site.it.operands).filter(|(_, value)| is_function(&value.kind));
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
        let mut functions = self.unit.module.defined.iter().filter_map(|name| self.unit.module.function(name));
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
        let (mut blocks, first) = (self.declare_blocks(callee)?, self.graph.nodes.next_idx());
        let by_name: FxHashMap<_, _> = in_place.iter().map(|block| (&block.name, block)).collect();
        blocks.iter_mut().for_each(|(_, block)| *block = by_name[&block.name]);
        (self.graph.blocks[start].exit, self.graph.blocks[start].exit_span) = (Exit::Jump(blocks[0].0), span);
        // They go to the start of the function, where LLVM's inliner puts them.
        let (count, mut objects) = (self.graph.blocks[Graph::ENTRY].nodes.len(), Vec::new());
        self.graph.block = Some(Graph::ENTRY);
        for it in callee.blocks[0].instructions.iter().filter(|it| it.opcode == "alloca") {
            objects.push(self.at(it.span, |this| this.alloca(it))?);
            it.name.iter().try_for_each(|name| self.define(name, objects[objects.len() - 1], it.span))?;
        }
        self.graph.blocks[Graph::ENTRY].nodes.rotate_left(count);
        self.lower_blocks(blocks)?;
        self.resolve_forward_uses()?;
        // The callee's names would clash with the caller's.
        self.graph.nodes[first..].iter_mut().for_each(|node| node.name = None);
        self.mark_lifetimes();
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
            [Type::Scalar(Scalar::Pointer(self.pointer_type(0, self.graph.span)?)), Type::int(32)].into(),
        );
        let has_unwound = self.graph.emit(Op::Effect(Effect::Unwound), Vec::new(), Type::BOOL);
        self.pass_on(has_unwound, |this| this.graph.emit(Op::Effect(Effect::Exception), Vec::new(), ty));
        Ok(())
    }

    /// A landing pad that an expanded `invoke` leads to gets what its body threw, which may not be the last thing thrown.
    pub(super) fn deliver_exceptions(&mut self) {
        let thrown = take(&mut self.thrown);
        let pads: BTreeSet<_> = thrown.keys().map(|&(_, pad)| pad).collect();
        let predecessors = if pads.is_empty() { Default::default() } else { self.graph.predecessors() };
        for pad in pads {
            let is_exception = |&node: &NodeId| self.graph.nodes[node].op == Op::Effect(Effect::Exception);
            let Some(at) = self.graph.blocks[pad].nodes.iter().position(is_exception) else { continue };
            self.graph.blocks[pad].nodes[..=at].rotate_right(1);
            let phi = self.graph.blocks[pad].nodes[0];
            let Node { op, ty, span, .. } = self.graph.nodes[phi].clone();
            self.graph.span = span;
            for &from in &predecessors[pad] {
                self.graph.block = Some(from);
                let known = thrown.get(&(from, pad)).copied();
                let value = known.unwrap_or_else(|| self.graph.emit(op.clone(), Vec::new(), ty.clone()));
                self.graph.nodes[phi].operands.push(value);
            }
            self.graph.nodes[phi].op = Op::Phi(predecessors[pad].clone());
        }
    }

    /// Where a body that is being lowered in place goes with its result, or with an exception that is caught.
    pub(super) fn leave_frame(&mut self, value: NodeId, has_unwound: bool) -> Option<Exit> {
        let frame = self.frame.as_mut().filter(|frame| frame.is_caught || !has_unwound)?;
        let ends = if has_unwound { &mut frame.throws } else { &mut frame.returns };
        ends.push((self.graph.block?, value));
        Some(Exit::Jump(frame.next))
    }

    /// Leaves the body if `has_unwound`, and goes on in a new block if not.
    pub(super) fn pass_on(&mut self, has_unwound: NodeId, exception: impl FnOnce(&mut Self) -> NodeId) {
        let (from, [thrown, next]) = (self.graph.current_block(), [(); 2].map(|()| self.graph.add_continuation()));
        self.graph.blocks[from].exit =
            Exit::Switch { selector: has_unwound, cases: vec![(true.into(), thrown)], default: Some(next) };
        self.graph.block = Some(thrown);
        let exception = exception(self);
        self.graph.blocks[thrown].exit = self.leave_frame(exception, true).unwrap_or(Exit::Unwind(exception));
        self.graph.block = Some(next);
    }
}
