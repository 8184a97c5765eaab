//! The fast-math flags around an operation.

use super::{Outcome, unsupported};
use crate::builder::Builder;
use crate::graph::{Effect, NodeId, Op, Operation, Scalar};
pub(super) use crate::read::floats::{FastMath, is_fast_math_flag, literal};

/// An operand or a result as `nnan`, `ninf` and `nsz` leave it.
pub(super) fn assuming(value: NodeId, flags: &FastMath, graph: &mut Builder) -> Outcome<NodeId> {
    let ty = graph.type_of(value);
    match ty.element() {
        Some(Scalar::Float(_)) if !flags.assumptions.is_empty() => {
            graph.apply(Operation::with_flags("llvm.fast-math", &flags.assumptions), vec![value], ty)
        }
        Some(Scalar::Int(80 | 128)) if !flags.assumptions.is_empty() => {
            unsupported(graph.span, "fast-math flags on `x86_fp80` or `ppc_fp128`")
        }
        None if !flags.assumptions.is_empty() && ty.lane_count() > 0 => {
            unsupported(graph.span, "fast-math flags on an aggregate")
        }
        _ => Ok(value),
    }
}

pub(super) fn operands(operands: Vec<NodeId>, flags: &FastMath, graph: &mut Builder) -> Outcome<Vec<NodeId>> {
    operands.into_iter().map(|operand| assuming(operand, flags, graph)).collect()
}

/// The result of a float operation, which the flags also let the compiler compute in other ways.
pub(super) fn result(mut value: NodeId, flags: &FastMath, graph: &mut Builder) -> Outcome<NodeId> {
    let ty = graph.type_of(value);
    if matches!(ty.element(), Some(Scalar::Float(_))) && graph.block.is_some() {
        value = graph.emit(Op::Effect(Effect::FastMath(flags.rewrite_flags)), vec![value], ty);
    }
    assuming(value, flags, graph)
}
