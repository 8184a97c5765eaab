//! `blockaddress` and `indirectbr`.
//!
//! The address of a block is good only for jumping there, so any numbers will do that tell the blocks apart. A pass
//! renames and merges blocks, and so an address is numbered by where it stands: its place in a table, or else its place
//! among the destinations. A block may then have several.

use super::{Lowering, Outcome, unsupported};
use crate::bits::Bits;
use crate::graph::{BlockId, Exit, NodeId, Op, Operation, Scalar, Type};
use crate::read::llvm::Unit;
use crate::read::llvm::lexer::Name;
use crate::read::llvm::syntax::{Function, Instruction, Symbol, Value, ValueKind};
use crate::source::Span;
use crate::verdict::{LlvmAssumption, LlvmDoubt};
use std::collections::BTreeMap;

/// The low bits of a number are the place, and the others come from the table's name. All fit 31 bits.
const PLACE_BITS: u32 = 14;

/// By number: the block, and where the table's entry is written.
pub type Labels<'a> = BTreeMap<u32, (Name<'a>, Option<Span>)>;

/// None if two get one number.
fn number<'a>(unit: &Unit<'a>, function: &Function<'a>) -> Option<Labels<'a>> {
    let (mut labels, is_own) =
        (Labels::new(), |name: &str| unit.module.function(name).is_some_and(|it| std::ptr::eq(it, function)));
    let mut add = |table: u32, place: usize, label| {
        (place < 1 << PLACE_BITS && labels.insert(table << PLACE_BITS | place as u32, label).is_none()).then_some(())
    };
    for (name, symbol) in &unit.module.symbols {
        let Symbol::Variable(variable) = symbol else { continue };
        let (mut pending, mut place) = (Vec::from_iter(&variable.initializer), 0);
        let table = 2 + (crc32fast::hash(name.as_bytes()) >> (PLACE_BITS + 2));
        while let Some(value) = pending.pop() {
            match &value.kind {
                ValueKind::Elements(parts) => pending.extend(parts.iter().rev()),
                ValueKind::BlockAddress(owner, block) if is_own(owner) => {
                    add(table, place, (block.clone(), Some(value.span)))?
                }
                _ => {}
            }
            place += usize::from(matches!(value.kind, ValueKind::BlockAddress(..)));
        }
    }
    let jumps =
        function.blocks.iter().filter_map(|block| block.instructions.last().filter(|it| it.opcode == "indirectbr"));
    let destinations: indexmap::IndexSet<_> = jumps.flat_map(|it| &it.labels).map(|(name, _)| name).collect();
    let is_in_no_table = |block: &&Name| labels.values().all(|(own, _)| own != *block);
    let others: Vec<_> = destinations.into_iter().filter(is_in_no_table).collect();
    (others.len() < 1 << PLACE_BITS).then_some(())?;
    labels.extend((1 << PLACE_BITS..).zip(others.into_iter().map(|block| (block.clone(), None))));
    Some(labels)
}

impl<'a> Lowering<'_, 'a> {
    fn labels(&mut self, span: Span) -> Outcome<&Labels<'a>> {
        self.graph.assume(LlvmAssumption::LabelsAreOnlyJumpedTo);
        self.graph.doubt(LlvmDoubt::Inexact("the address of a block".into()));
        match self.labels.get_or_init(|| number(self.context.unit, self.function)) {
            Some(labels) if self.frame.inlined.is_none() => Ok(labels),
            _ => unsupported(span, "these addresses of blocks"),
        }
    }

    pub(super) fn block_address(&mut self, value: &Value<'a>, [owner, block]: [&Name; 2], ty: Type) -> Outcome<NodeId> {
        let is_own = self.context.unit.module.function(owner).is_some_and(|it| std::ptr::eq(it, self.function));
        let Some(scalar @ Scalar::Pointer(_)) =
            ty.element().filter(|it| is_own && matches!(it, Scalar::Pointer(it) if it.bits >= 32))
        else {
            return unsupported(value.span, "the address of a block of another function");
        };
        let numbers = self.labels(value.span)?.iter().filter(|(_, (own, _))| own == block);
        let Some((&number, _)) = numbers.min_by_key(|(_, (_, entry))| *entry != Some(value.span)) else {
            return unsupported(value.span, "the address of a block that no `indirectbr` lists");
        };
        Ok(self.graph.leaf(Op::Constant(Bits::new(scalar.width(), number.into())), ty))
    }

    pub(super) fn indirect_branch(&mut self, it: &Instruction<'a>, target: NodeId) -> Outcome<Exit> {
        let width = self.graph.pointer_type(target)?.bits;
        let is_listed = |block: &Name| it.labels.iter().any(|(own, _)| own == block);
        let listed = self.labels(it.span)?.iter().filter(|(_, (block, _))| is_listed(block));
        let listed: Vec<_> = listed.map(|(&number, (block, _))| (number, block.clone())).collect();
        let case = |(number, block): (u32, Name)| -> (Bits, BlockId) {
            (Bits::new(width, number.into()), self.frame.labels[&block])
        };
        let cases: Vec<_> = listed.into_iter().map(case).collect();
        if width < 32 {
            return unsupported(it.span, "`indirectbr` on so narrow a pointer");
        }
        let selector = self.graph.apply(Operation::named("llvm.ptrtoaddr"), vec![target], Type::int(width))?;
        Ok(if cases.is_empty() { Exit::Unreachable } else { Exit::Switch { selector, cases, default: None } })
    }
}
