//! The fast-math flags around an operation.

use super::{Lowering, Outcome, unsupported};
use crate::graph::{Effect, NodeId, Op, Operation, Scalar};
pub(super) use crate::read::floats::{FastMath, is_fast_math_flag, literal};

impl Lowering<'_, '_> {
    /// An operand or a result as `nnan`, `ninf` and `nsz` leave it.
    pub(super) fn assuming(&mut self, value: NodeId, flags: &FastMath) -> Outcome<NodeId> {
        let ty = self.graph.type_of(value);
        match ty.element() {
            Some(Scalar::Float(_)) if !flags.assumptions.is_empty() => {
                self.graph.apply(Operation::with_flags("llvm.fast-math", &flags.assumptions), vec![value], ty)
            }
            Some(Scalar::Int(80 | 128)) if !flags.assumptions.is_empty() => {
                unsupported(self.graph.span, "fast-math flags on `x86_fp80` or `ppc_fp128`")
            }
            None if !flags.assumptions.is_empty() && ty.lane_count() > 0 => {
                unsupported(self.graph.span, "fast-math flags on an aggregate")
            }
            _ => Ok(value),
        }
    }

    /// Emits a float operation by way of `emit`, with its flags applied to its operands and its result.
    pub(super) fn with_fast_math(
        &mut self,
        flags: &FastMath,
        operands: Vec<NodeId>,
        emit: impl FnOnce(&mut Self, Vec<NodeId>) -> Outcome<NodeId>,
    ) -> Outcome<NodeId> {
        let operands = operands.into_iter().map(|operand| self.assuming(operand, flags)).collect::<Outcome<_>>()?;
        let result = emit(self, operands)?;
        self.fast_math_result(result, flags)
    }

    pub(super) fn fast_math_result(&mut self, mut result: NodeId, flags: &FastMath) -> Outcome<NodeId> {
        if matches!(self.graph.type_of(result).element(), Some(Scalar::Float(_))) && self.graph.block.is_some() {
            result = self.graph.emit(
                Op::Effect(Effect::FastMath(flags.rewrite_flags)),
                vec![result],
                self.graph.type_of(result),
            );
        }
        self.assuming(result, flags)
    }
}
