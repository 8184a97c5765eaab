//! Nodes without operands.

use super::objects::Origin;
use super::{Lowering, Outcome};
use crate::bits::Bits;
use crate::graph::{NodeId, Op, Type};
use crate::read::dag::constants::{Certainty, float_constant, value_type, width};
use crate::read::dag::syntax::Node;
use crate::verdict::{DagAssumption, DagDoubt};

/// For a DAG that is compared by its text alone.
pub fn rounding_assumption(node: &Node) -> Option<DagAssumption> {
    let width = width(&value_type(node.types[0], 1).filter(|_| node.plain_opcode() == "ConstantFP")?);
    let is_exact = float_constant(node.bracketed(), width, &[]).is_some_and(|it| it.certainty == Certainty::Exact);
    (!is_exact).then_some(DagAssumption::FloatsPrintAlike)
}

impl Lowering<'_, '_> {
    pub(super) fn leaf(&mut self) -> Outcome<Vec<NodeId>> {
        let node = self.node();
        let Some(ty) = self.result_types()?.into_iter().next() else { return Ok(Vec::new()) };
        let bits = |ty: &Type| Some(width(ty)).filter(|_| matches!(ty, Type::Scalar(_)));
        let value = match node.plain_opcode() {
            _ if !node.flags.is_empty() || self.origins[self.id] == Origin::Opaque => self.opaque_leaf(ty),
            "undef" | "IMPLICIT_DEF" => self.graph.leaf(Op::Undef, ty),
            "poison" => self.graph.leaf(Op::Poison, ty),
            "carry_false" => self.graph.constant(ty, 0),
            "Constant" | "OpaqueConstant" | "OpaqueTargetConstant" => {
                let value = bits(&ty).and_then(|width| Bits::parse(width, node.bracketed(), 10));
                self.graph.leaf(Op::Constant(value.ok_or_else(|| self.malformed())?), ty)
            }
            "ConstantFP" => self.float(bits(&ty).ok_or_else(|| self.malformed())?, ty)?,
            "Register" => self.register_operand(ty)?,
            "FrameIndex" | "GlobalAddress" | "ConstantPool" => self.object_address(ty)?,
            "ExternalSymbol" => {
                // The text of inline assembly is a symbol too, and may hold quotes.
                let name = node.details.strip_prefix('\'').and_then(|rest| rest.rsplit_once('\''));
                self.input(format!("&{}", name.map_or(node.details, |(name, _)| name)), ty)
            }
            "JumpTable" => self.input(format!("jump table {}", node.bracketed()), ty),
            "BlockAddress" => {
                self.input(format!("block address {}", node.details.split(" [").next().unwrap_or_default()), ty)
            }
            _ => self.opaque_leaf(ty),
        };
        Ok(vec![value])
    }

    fn opaque_leaf(&mut self, ty: Type) -> NodeId {
        let node = self.node();
        let text = [&[node.opcode, node.details], &node.flags[..]].concat().join(" ");
        self.doubt(DagDoubt::NotEncoded(text.trim_end().into()));
        self.input(text, ty)
    }

    fn float(&mut self, width: u32, ty: Type) -> Outcome<NodeId> {
        let text = self.node().bracketed();
        let constant = float_constant(text, width, self.setting.relatives).ok_or_else(|| self.malformed())?;
        if constant.certainty != Certainty::Exact {
            let bits = constant.bits.to_u64().unwrap_or_default();
            self.graph.assume(DagAssumption::FloatConstant { ty: ty.to_string(), text: text.into(), bits });
        }
        if constant.certainty == Certainty::Rounded {
            self.doubt(DagDoubt::RoundedConstant(text.into()));
        }
        Ok(self.graph.leaf(Op::Constant(constant.bits), ty))
    }
}
