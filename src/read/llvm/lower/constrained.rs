//! The constrained float intrinsics: their rounding modes, and the exceptions that they raise.

use super::Outcome;
use super::calls::Site;
use super::opaque::Opaque;
use crate::builder::Builder;
use crate::graph::{NodeId, Operation, Scalar, Type};
use crate::read::llvm::syntax::Metadata;
use crate::verdict::FloatAssumption;

/// In the order of their numbers in the encodings.
const MODES: [&str; 5] = ["towardzero", "tonearest", "upward", "downward", "tonearestaway"];

/// These raise an exception only for a signalling NaN.
const QUIET: &[&str] = &[
    "fcmp",
    "fpext",
    "ceil",
    "floor",
    "round",
    "roundeven",
    "trunc",
    "nearbyint",
    "minnum",
    "maxnum",
    "minimum",
    "maximum",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exceptions {
    Ignored,
    /// None may be added.
    MayTrap,
    /// None may be added or lost.
    Strict,
}

/// Turns the metadata operands into a flag or a rounding mode. None if one is not understood.
pub(super) fn read_constraints(
    operation: &mut Operation,
    arguments: &mut Vec<NodeId>,
    site: &Site,
    graph: &mut Builder,
) -> Outcome<Option<Exceptions>> {
    let mut exceptions = None;
    for operand in site.metadata_operands() {
        let Metadata::String(text) = operand else { return Ok(None) };
        match text.split_once('.') {
            Some(("fpexcept", "ignore")) => exceptions = Some(Exceptions::Ignored),
            Some(("fpexcept", "maytrap")) => exceptions = Some(Exceptions::MayTrap),
            Some(("fpexcept", "strict")) => exceptions = Some(Exceptions::Strict),
            Some(("round", mode)) => {
                operation.name = operation.name.replace("llvm.", "llvm.constrained.");
                arguments.push(match MODES.iter().position(|known| *known == mode) {
                    Some(number) => {
                        let mode = graph.integer(3, number as u64);
                        graph.apply_alike("llvm.constrained.stated-mode", vec![mode])?
                    }
                    None if mode == "dynamic" => {
                        graph.apply(Operation::named("llvm.constrained.dynamic-mode"), Vec::new(), Type::int(3))?
                    }
                    None => return Ok(None),
                });
            }
            _ => operation.flags.push((*text).into()),
        }
    }
    Ok(exceptions)
}

/// Raises the exceptions of the operation `name` on `operands`, and gives its `result` as it is with them.
pub(super) fn raise(
    name: &str,
    exceptions: Exceptions,
    operands: Vec<NodeId>,
    result: NodeId,
    graph: &mut Builder,
) -> Outcome<NodeId> {
    let ty = graph.type_of(result);
    let gives_float = matches!(ty.element(), Some(Scalar::Float(_)));
    if exceptions == Exceptions::Ignored {
        if gives_float {
            graph.assume(FloatAssumption::SignallingNansPass);
        }
        return Ok(result);
    }
    let bits = match ty {
        Type::Vector(lanes, _) => Type::Vector(lanes, Scalar::Int(5)),
        _ => Type::int(5),
    };
    let mode = match name {
        "fadd" | "fsub" | "fmul" | "fdiv" | "fma" | "sqrt" | "fcmps" => Some(name),
        _ => QUIET.contains(&name).then_some("quiet"),
    };
    let raised = match mode {
        Some(mode) => {
            let is_float = |&node: &NodeId| matches!(graph.type_of(node).element(), Some(Scalar::Float(_)));
            let floats = operands.into_iter().filter(is_float).collect();
            graph.apply(Operation::with_flags("llvm.constrained.exceptions", &[mode]), floats, bits)?
        }
        None => Opaque::pure(&format!("what `{name}` to {ty} raises")).emit(operands, bits, graph),
    };
    let flags: &[_] = if exceptions == Exceptions::Strict { &["strict"] } else { &[] };
    graph.apply(Operation::with_flags("llvm.constrained.raise", flags), vec![raised], Type::void())?;
    if gives_float { graph.apply_alike("llvm.constrained.quieted", vec![result]) } else { Ok(result) }
}
