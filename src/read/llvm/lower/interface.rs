//! What callers see of a function without running it.

use super::Lowering;
use super::attributes::ValueAttributes;
use crate::graph::Type;
use crate::read::llvm::syntax::Function;
use crate::source::Span;

pub struct Interface {
    span: Span,
    /// The result, then the parameters, each with how it is passed.
    signature: Vec<(Type, Vec<String>)>,
    variadic: bool,
    unchecked: Vec<(String, Span)>,
}

impl Interface {
    pub(super) fn of(function: &Function, lowering: &Lowering, parameters: &[ValueAttributes]) -> Self {
        let result = (lowering.graph.result.clone(), lowering.result_attributes.passing.clone());
        let inputs = lowering.graph.inputs.iter().zip(parameters);
        let inputs = inputs.map(|(&input, attributes)| (lowering.type_of(input), attributes.passing.clone()));
        Self {
            span: function.span,
            signature: [result].into_iter().chain(inputs).collect(),
            variadic: function.signature.variadic,
            unchecked: lowering.attributes.unchecked.clone(),
        }
    }

    /// Why this function cannot be compared with the one that it replaces, if it cannot.
    pub fn conflict_with(&self, before: &Self) -> Option<(Span, String)> {
        if (&self.signature, self.variadic) != (&before.signature, before.variadic) {
            return Some((self.span, "the two sides have different signatures or calling conventions".into()));
        }
        let is_new = |name: &String| before.unchecked.iter().all(|(known, _)| known != name);
        self.unchecked
            .iter()
            .find(|(name, _)| is_new(name))
            .map(|(name, span)| (*span, format!("adding the attribute `{name}`")))
    }
}
