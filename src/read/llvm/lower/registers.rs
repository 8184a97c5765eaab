//! The attributes on which it depends how x86 passes a wide vector.

use super::types::Types;
use crate::graph::{Graph, Scalar, Type};
use crate::read::llvm::syntax::{Function, Type as Written};
use crate::verdict::{LlvmBreach, LlvmGap};

const LEGAL_WIDTH: &str = "\"min-legal-vector-width\"";

pub struct VectorPassing {
    /// In bits, over the function's signature and its calls.
    widest: u64,
    /// Among those that pass to or from another module.
    widest_outside: u64,
    /// The width of the vector registers, if the features alone decide it.
    register: Option<u64>,
    legal_width: Option<String>,
}

impl VectorPassing {
    pub fn compare(&self, after: &Self, graph: &mut Graph) {
        let passed = self.widest_outside.min(after.widest_outside);
        if let Some((old, new)) = self.register.zip(after.register)
            && old.min(passed) != new.min(passed)
        {
            graph.note_gap(LlvmBreach::VectorRegisters(passed));
        }
        if after.widest > 256 && self.legal_width != after.legal_width {
            graph.note_gap(LlvmGap::Added(format!("{LEGAL_WIDTH}={}", after.legal_width.as_deref().unwrap_or("none"))));
        }
    }
}

/// For the text of `target-features`, on a processor that has no more than SSE by itself.
fn register_width(features: &str) -> Option<u64> {
    let words: Vec<_> = features.trim_matches('"').split(',').collect();
    let has = |starts: &[&str]| words.iter().any(|word| starts.iter().any(|start| word.starts_with(start)));
    match (has(&["+avx512", "+avx10"]), has(&["+avx", "+fma", "+f16c", "+xop", "+vaes", "+vpclmul", "+sm", "+sha512"]))
    {
        (_, true) if has(&["-avx", "-sse", "-evex"]) => None,
        (true, _) => Some(512),
        (_, true) => Some(256),
        _ => Some(128),
    }
}

impl<'a> Types<'_, 'a> {
    pub(super) fn vector_passing(&self, function: &Function<'a>) -> VectorPassing {
        let bits = |ty: &Written<'a>| match (ty, self.value_type(ty, function.span)) {
            (Written::Vector { scalable: false, .. }, Ok(Type::Vector(count, lane))) => {
                u64::from(count) * u64::from(if let Scalar::Pointer(it) = lane { it.bits } else { lane.width() })
            }
            _ => 0,
        };
        let is_vector = |ty: &&Written| matches!(ty, Written::Vector { scalable: false, .. });
        let own = function.signature.parameters.iter().chain([&function.signature.result]);
        let mut widest = own.filter(is_vector).map(bits).max().unwrap_or(0);
        let mut widest_outside = if function.is_local() { 0 } else { widest };
        for it in function.blocks.iter().flat_map(|block| &block.instructions).filter(|it| it.call.is_some()) {
            let types = it.operands.iter().map(|operand| &operand.ty).chain(it.ty.as_ref().map(Written::call_result));
            let (Some(passed), callee) = (types.filter(is_vector).map(bits).max(), it.callee_name()) else { continue };
            if callee.is_some_and(|name| name.starts_with("llvm.")) {
                continue;
            }
            widest = widest.max(passed);
            if callee
                .and_then(|name| self.context.unit.module.function(name))
                .is_some_and(|it| !self.context.unit.has_body(it))
            {
                widest_outside = widest_outside.max(passed);
            }
        }
        let value = |name: &str| {
            self.context
                .unit
                .expanded(&function.attributes)
                .find(|it| it.name == name)
                .and_then(|it| it.args.first().copied())
        };
        let is_baseline = value("\"target-cpu\"").is_none_or(|cpu| matches!(cpu, "\"x86-64\"" | "\"x86-64-v2\""));
        VectorPassing {
            widest,
            widest_outside,
            register: register_width(value("\"target-features\"").unwrap_or_default()).filter(|_| is_baseline),
            legal_width: value(LEGAL_WIDTH).map(String::from),
        }
    }
}
