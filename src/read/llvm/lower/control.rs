//! Blocks, phis and terminators.

use super::calls::Site;
use super::floats::is_fast_math_flag;
use super::opaque::Opaque;
use super::{Failure, Lowering, Outcome, invalid, unsupported};
use crate::builder::Builder;
use crate::graph::{BlockId, Effect, Exit, NodeId, Op, Operation, Type};
use crate::read::llvm::lexer::Name;
use crate::read::llvm::syntax::{Block, Instruction, Placement, Type as Written, Value, ValueKind};
use crate::source::{Diagnostic, Span};

impl<'a> Lowering<'_, 'a> {
    pub(super) fn lower_blocks(&mut self, blocks: Vec<(BlockId, &Block<'a>)>) -> Outcome<()> {
        for (id, block) in blocks {
            self.graph.block = Some(id);
            for (it, placement) in block.instructions.with_placements() {
                // This leaves the block that holds the terminator.
                self.edges.tails.extend(self.graph.block.filter(|&part| part != id).map(|part| (id, part)));
                let lower = |this: &mut Self| this.at(it.span, |this| this.instruction(it));
                match placement {
                    None => lower(self)?,
                    Some(placement) => self.placing(placement, lower)?,
                }
            }
        }
        Ok(())
    }

    /// Lowers a shared instruction, and gives what comes of it the spans of the line in hand.
    fn placing(&mut self, placement: Placement, lower: impl FnOnce(&mut Self) -> Outcome<()>) -> Outcome<()> {
        let (block, new_nodes, new_blocks) =
            (self.graph.current_block(), self.graph.nodes.len(), self.graph.blocks.len());
        let (lowered, place) = (lower(self), |span: &mut Span| *span = placement.place(*span));
        self.graph.nodes.raw[new_nodes..].iter_mut().for_each(|node| place(&mut node.span));
        self.graph.blocks.raw[new_blocks..].iter_mut().for_each(|block| place(&mut block.exit_span));
        place(&mut self.graph.blocks[block].exit_span);
        lowered.map_err(|mut failure| {
            let (Failure::Invalid(Diagnostic { span, .. }) | Failure::Unsupported(span, _)) = &mut failure;
            place(span);
            failure
        })
    }

    pub(super) fn phi(&mut self, it: &Instruction<'a>) -> Outcome<NodeId> {
        if let Some(flag) = it.flags.iter().find(|flag| !is_fast_math_flag(flag)) {
            return unsupported(it.span, format!("`{flag}` on a phi"));
        }
        let (mut from, mut operands) = (Vec::new(), Vec::new());
        for (value, (label, _)) in it.operands.iter().zip(&it.labels) {
            // A block that has several edges to this one is listed once for each, always with the same value.
            if let Some(&block) = self.frame.labels.get(label).filter(|block| !from.contains(*block)) {
                from.push(block);
                operands.push(self.operand(value)?);
            }
        }
        Ok(self.graph.emit(Op::Phi(from), operands, self.types().written_type(it)?))
    }

    pub(super) fn terminator(&mut self, it: &Instruction<'a>) -> Outcome<()> {
        let operands = match self.frame.result_instead.clone().filter(|_| it.opcode == "ret") {
            Some(result) => self.operands(result.map(|value| Value { span: it.span, ..value }).as_slice())?,
            None => self.operands(&it.operands)?,
        };
        let to: Vec<BlockId> = it.labels.iter().map(|(label, _): &(Name, Span)| self.frame.labels[label]).collect();
        let exit = match (it.opcode, &operands[..]) {
            ("ret", _) if self.frame.attributes.noreturn => Exit::Unreachable,
            ("ret", value) => self.return_value(value.first().copied())?,
            ("resume", &[exception]) => {
                self.frame.leave_inlined(exception, true, &self.graph).unwrap_or(Exit::Unwind(exception))
            }
            ("br", []) => Exit::Jump(to[0]),
            ("br", &[selector]) => Exit::Switch { selector, cases: vec![(true.into(), to[0])], default: Some(to[1]) },
            ("switch", &[selector, ref keys @ ..]) => {
                let case = |(&key, &to): (&NodeId, &BlockId)| match &self.graph.nodes[key].op {
                    Op::Constant(bits) => Ok((bits.clone(), to)),
                    _ => invalid(self.graph.nodes[key].span, "a case must be an integer"),
                };
                Exit::Switch {
                    selector,
                    cases: keys.iter().zip(&to[1..]).map(case).collect::<Outcome<_>>()?,
                    default: Some(to[0]),
                }
            }
            ("indirectbr", &[target]) => self.indirect_branch(it, target)?,
            _ => Exit::Unreachable,
        };
        self.end_block(exit, it);
        Ok(())
    }

    fn end_block(&mut self, exit: Exit, terminator: &Instruction<'a>) -> BlockId {
        let id = self.graph.current_block();
        (self.graph.blocks[id].exit, self.graph.blocks[id].exit_span) = (exit, terminator.span);
        if self.frame.attributes.must_progress
            || self.context.unit.has_loop_property(&terminator.metadata, "llvm.loop.mustprogress")
        {
            self.graph.finite_loops.push(id);
        }
        id
    }

    /// What holds once the callee has returned goes in a block of its own, on the edge to the normal successor.
    pub(super) fn invoke(&mut self, it: &Instruction<'a>) -> Outcome<NodeId> {
        let [normal, unwinding] = [0, 1].map(|at| self.frame.labels[&it.labels[at].0]);
        let (first, called) = (self.graph.current_block(), self.call(it)?);
        let selector = match &called.ending {
            None => self.graph.emit(Op::Effect(Effect::Unwound), Vec::new(), Type::BOOL),
            Some(ending) => {
                let (tails, tail) = (&mut self.edges.tails, self.graph.current_block());
                let written = tails.iter().find(|(_, part)| **part == first).map_or(first, |(&written, _)| written);
                tails.insert(written, tail);
                self.edges.thrown.extend(ending.exception.map(|exception| ((tail, unwinding), exception)));
                ending.has_unwound
            }
        };
        let name = self.graph.blocks[normal].name.clone();
        let returned = self.graph.add_block(name, it.span);
        let from = self
            .end_block(Exit::Switch { selector, cases: vec![(true.into(), unwinding)], default: Some(returned) }, it);
        self.edges.normal_edges.insert((from, normal), returned);
        self.graph.block = Some(returned);
        let result = called.finish(&mut self.graph)?;
        self.end_block(Exit::Jump(normal), it);
        Ok(result)
    }

    /// `llvm.experimental.guard`. If it fails, the runtime takes over and gives the function's result.
    pub(super) fn guard(&mut self, site: &Site<'_, 'a>) -> Outcome<Option<NodeId>> {
        let is_plain = self.frame.inlined.is_none() && !self.frame.attributes.noreturn;
        let is_plain =
            is_plain && site.attributes.set.is_empty() && site.argument_attributes.iter().all(|it| it.never.is_empty());
        let (true, [selector, passed @ ..], [("deopt", state)]) =
            (is_plain && site.it.opcode == "call", &site.arguments[..], &site.call.bundles[..])
        else {
            return Ok(None);
        };
        // LangRef lets it fail although its condition holds.
        let spurious = self.graph.leaf(Op::Poison, Type::BOOL);
        let spurious = self.graph.apply_alike("llvm.freeze", vec![spurious])?;
        let selector = self.graph.apply_alike("llvm.and", vec![*selector, spurious])?;
        let [fails, holds] = [(); 2].map(|()| self.graph.add_continuation());
        self.end_block(Exit::Switch { selector, cases: vec![(true.into(), holds)], default: Some(fails) }, site.it);
        self.graph.block = Some(fails);
        let operands = [passed, &self.operands(state)?].concat();
        let result = Opaque::deoptimisation(passed.len()).emit(operands, self.graph.result.clone(), &mut self.graph);
        let exit = self.return_value(Some(result))?;
        self.end_block(exit, site.it);
        self.graph.block = Some(holds);
        Ok(Some(self.graph.void()))
    }

    /// The personality decides from the clauses whether an exception lands here, so they must stay as they are. One
    /// that matches none passes a pad without `cleanup` by.
    pub(super) fn landing_pad(&mut self, it: &Instruction<'a>) -> Outcome<NodeId> {
        let ty = self.types().written_type(it)?;
        let catches_all = it.operands.iter().any(|clause| match &clause.ty {
            Written::Array(count, _) => *count == 0,
            _ => matches!(clause.kind, ValueKind::Zero),
        });
        self.facts.model.has_partial_pad |= !catches_all;
        // An inlined `invoke` replaces this node, so it comes first.
        let exception = self.graph.emit(Op::Effect(Effect::Exception), Vec::new(), ty);
        if it.operands.is_empty() {
            return Ok(exception);
        }
        let (clauses, matching) =
            (self.operands(&it.operands)?, Opaque::event(&format!("`landingpad {}`", it.flags.join(" "))));
        let is_skipped = matching.emit(clauses, Type::BOOL, &mut self.graph);
        if !catches_all && !it.flags.contains(&"cleanup") {
            self.frame.unwind_if(is_skipped, |_| exception, &mut self.graph);
        }
        Ok(exception)
    }

    fn return_value(&mut self, value: Option<NodeId>) -> Outcome<Exit> {
        let (span, mut value) = (self.graph.span, value.unwrap_or_else(|| self.graph.void()));
        if let Some(exit) = self.frame.leave_inlined(value, false, &self.graph) {
            return Ok(exit);
        }
        self.graph.require_type(value, &self.graph.result, span)?;
        value = self.frame.result_attributes.constrain(value, &mut self.graph)?;
        if self.frame.result_attributes.dereferenceable.max(self.frame.result_attributes.dereferenceable_or_null) > 0 {
            let length = self.graph.always();
            super::attributes::require_off_stack(&mut self.graph, value, length)?;
        }
        if let Some(argument) = self.frame.returned {
            if self.graph.type_of(argument) != self.graph.result {
                return unsupported(span, "`returned` on an argument of another type than the result");
            }
            value = self.graph.apply_alike("llvm.attribute.returned", vec![value, argument])?;
        }
        Ok(Exit::Return(value))
    }
}

/// It is UB to get here.
pub(super) fn never_reached(graph: &mut Builder) -> Outcome<NodeId> {
    let never = graph.integer(1, 0);
    graph.apply(Operation::named("llvm.assume"), vec![never], Type::void())
}
