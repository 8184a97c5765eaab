//! What callers see of a function without running it.

use super::attributes::ValueAttributes;
use super::subnormals::Subnormals;
use super::{Lowered, Lowering};
use crate::graph::{Deed, Type};
use crate::read::llvm::syntax::Function;
use crate::source::Span;
use indexmap::IndexSet;

pub struct Interface {
    span: Span,
    /// The result, then the parameters, each with how it is passed.
    signature: Vec<(Type, Vec<String>)>,
    variadic: bool,
    subnormals: Subnormals,
    /// Promises that are neither used nor checked.
    pub unchecked: Vec<String>,
    allocators: IndexSet<&'static str>,
    /// The least and the greatest `vscale`, which is 0 if there is no bound.
    pub vscale_range: Option<(u32, u32)>,
}

/// Why the two functions cannot be compared, if they cannot.
pub fn compare(before: &mut Lowered, after: &Lowered) -> Option<(Span, String)> {
    let mut unchecked = before.interface.unchecked.iter();
    if let Some(promise) = unchecked.find(|promise| !matches!(promise.as_str(), "speculatable" | "nocallback")) {
        before.graph.doubt(format!("`{promise}` is not modelled"));
    }
    after.interface.conflict_with(&before.interface)
}

impl Interface {
    pub(super) fn of(function: &Function, lowering: &Lowering, parameters: &[ValueAttributes]) -> Self {
        let result = (lowering.graph.result.clone(), lowering.result_attributes.passing.clone());
        let inputs = lowering.graph.inputs.iter().zip(parameters);
        let inputs = inputs.map(|(&input, attributes)| (lowering.type_of(input), attributes.passing.clone()));
        let own = &lowering.attributes;
        let mut unchecked = own.unchecked.clone();
        let marks = [
            ("speculatable", own.never.contains(Deed::HasUb)),
            ("noalias", lowering.result_attributes.noalias),
            ("allocsize", !own.allocation_size.is_empty()),
            ("allockind", !own.allocation_kind.is_empty()),
            ("llvm.loop.parallel_accesses", lowering.has_parallel_loop),
        ];
        unchecked.extend(marks.into_iter().chain(own.weakened()).filter(|mark| mark.1).map(|mark| mark.0.into()));
        let mut all = function.blocks.iter().flat_map(|block| &block.instructions);
        let has_special_store =
            all.any(|it| it.opcode == "store" && it.flags.iter().any(|flag| matches!(*flag, "volatile" | "atomic")));
        for (at, attributes) in parameters.iter().enumerate() {
            // Such a store is UB as the first write.
            let ranges = attributes.initializes.iter().filter(|_| has_special_store);
            unchecked.extend(ranges.map(|range| format!("initializes{range:?} (argument {})", at + 1)));
            unchecked.extend(attributes.unchecked.iter().map(|promise| format!("{promise} (argument {})", at + 1)));
        }
        Self {
            span: function.span,
            signature: [result].into_iter().chain(inputs).collect(),
            variadic: function.signature.variadic,
            subnormals: own.subnormals,
            unchecked,
            allocators: lowering.allocators.clone(),
            vscale_range: own.vscale_range,
        }
    }

    /// Why this function cannot be compared with the one that it replaces, if it cannot.
    fn conflict_with(&self, before: &Self) -> Option<(Span, String)> {
        let added = self.unchecked.iter().find(|promise| !before.unchecked.contains(promise));
        let what = match added {
            _ if (&self.signature, self.variadic) != (&before.signature, before.variadic) => {
                "the two sides have different signatures or calling conventions".into()
            }
            _ if self.vscale_range.is_some() && self.vscale_range != before.vscale_range => {
                "changing `vscale_range`".into()
            }
            _ if self.subnormals != before.subnormals => "changing `denormal-fp-math`".into(),
            _ if !before.allocators.is_empty() && !self.allocators.is_subset(&before.allocators) => {
                "changing to another family of allocators".into()
            }
            added => format!("adding the attribute `{}`", added?),
        };
        Some((self.span, what))
    }
}
