//! Blocks, phis and terminators.

use super::{Lowering, Outcome, invalid, unsupported};
use crate::graph::{BlockId, Exit, NodeId, Op, Type};
use crate::read::llvm::lexer::Name;
use crate::read::llvm::syntax::{Block, Function, Instruction};
use crate::source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

impl<'a> Lowering<'_, 'a> {
    /// Adds the blocks that the entry reaches. The others never run, and may even use their own results.
    pub(super) fn declare_blocks<'f>(&mut self, function: &'f Function<'a>) -> Outcome<Vec<(BlockId, &'f Block<'a>)>> {
        let mut by_name = FxHashMap::default();
        for block in &function.blocks {
            if by_name.insert(&block.name, block).is_some() {
                return invalid(block.span, format!("there is already a block `%{}`", block.name));
            }
        }
        let labels = function.blocks.iter().flat_map(|block| &block.instructions).flat_map(|it| &it.labels);
        if let Some((name, span)) = labels.into_iter().find(|(name, _)| !by_name.contains_key(name)) {
            return invalid(*span, format!("there is no block `%{name}`"));
        }
        let (mut reached, mut pending) = (FxHashSet::default(), vec![&function.blocks[0]]);
        while let Some(block) = pending.pop() {
            if reached.insert(&block.name) {
                let terminator = block.instructions.last().expect("a block ends in one");
                pending.extend(terminator.labels.iter().map(|(name, _)| by_name[name]));
            }
        }
        let declare = |block: &'f Block<'a>| {
            let id = self.graph.add_block(format!("%{}", block.name), block.span);
            self.labels.insert(block.name.clone(), id);
            (id, block)
        };
        Ok(function.blocks.iter().filter(|block| reached.contains(&block.name)).map(declare).collect())
    }

    pub(super) fn phi(&mut self, it: &Instruction<'a>) -> Outcome<NodeId> {
        if let Some(flag) = it.flags.first() {
            return unsupported(it.span, format!("`{flag}` on a phi"));
        }
        let (mut from, mut operands) = (Vec::new(), Vec::new());
        for (value, (label, _)) in it.operands.iter().zip(&it.labels) {
            // A block that has several edges to this one is listed once for each, always with the same value.
            if let Some(&block) = self.labels.get(label).filter(|block| !from.contains(*block)) {
                from.push(block);
                operands.push(self.operand(value)?);
            }
        }
        Ok(self.emit(Op::Phi(from), operands, self.written_type(it)?, it.span))
    }

    pub(super) fn terminator(&mut self, it: &Instruction<'a>) -> Outcome<()> {
        let operands = self.operands(&it.operands)?;
        let to: Vec<BlockId> = it.labels.iter().map(|(label, _): &(Name, Span)| self.labels[label]).collect();
        let exit = match (it.opcode, &operands[..]) {
            ("ret", _) if self.attributes.noreturn => Exit::Unreachable,
            ("ret", value) => self.return_value(value.first().copied(), it.span)?,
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
            _ => Exit::Unreachable,
        };
        let block = &mut self.graph.blocks[self.block.expect("a terminator is in a block")];
        (block.exit, block.exit_span) = (exit, it.span);
        Ok(())
    }

    fn return_value(&mut self, value: Option<NodeId>, span: Span) -> Outcome<Exit> {
        let mut value = value.unwrap_or_else(|| self.graph.add(Op::Join, Vec::new(), Type::void(), span));
        self.require_type(value, &self.graph.result, span)?;
        value = self.constrain(value, &self.result_attributes.clone(), span)?;
        if let Some(argument) = self.returned {
            if self.type_of(argument) != self.graph.result {
                return unsupported(span, "`returned` on an argument of another type than the result");
            }
            value = self.adjust("llvm.attribute.returned", vec![value, argument], span)?;
        }
        Ok(Exit::Return(value))
    }
}
