//! Operations that may be composites, and what their accesses to memory are in GIMPLE.

use super::access_types::Path;
use super::{Feature, Lowering, Outcome, Value, operation};
use crate::builder::{self, Builder, Dialect, Failure, apply_in};
use crate::graph::{Aliasing, NodeId, Operation};
use crate::ops::{Library, MemoryAccess};
use crate::read::gimple::types::Ty;

struct Accesses<'l, 'a>(&'l mut Lowering<'a>);

impl Dialect for Accesses<'_, '_> {
    fn graph(&mut self) -> &mut Builder {
        &mut self.0.graph
    }

    fn aliasing(&mut self) -> Aliasing {
        self.0.aliasing(&Path::default())
    }

    fn advance(&mut self, address: NodeId, bytes: NodeId) -> builder::Outcome<NodeId> {
        let graph = self.graph();
        graph.apply(operation(&["pointer_plus"]), vec![address, bytes], graph.type_of(address))
    }

    fn string_length(&mut self, pointer: NodeId) -> builder::Outcome<Option<NodeId>> {
        let length = self.0.string_length(pointer).map_err(|what| Failure::Unsupported(self.0.graph.span, what))?;
        Ok(Some(length.node))
    }
}

impl Lowering<'_> {
    /// Applies the operation `name`. None if its definition does not cover these operands.
    pub(super) fn composite(&mut self, name: &str, operands: &[&Value], ty: &Ty) -> Outcome<Option<Value>> {
        let (nodes, graph_type) = (operands.iter().map(|operand| operand.node).collect(), self.graph_type(ty)?);
        let Some(definition) = Library::get().operation(name) else { return Ok(None) };
        let accesses = definition.accesses();
        // For a built-in one, the caller says what is known of the accesses.
        if definition.is_custom && !accesses.is_empty() {
            self.may_throw(name, operands)?;
            self.note_access(&Path::default(), false);
            self.features.extend(accesses.contains(MemoryAccess::Writes).then_some(Feature::StoresRawData));
        }
        self.features.extend(accesses.contains(MemoryAccess::Blocks).then_some(Feature::Calls));
        match apply_in(&mut Accesses(self), Operation::named(name), nodes, graph_type) {
            Err(Failure::Invalid(_)) => Ok(None),
            node => Ok(Some(Value { node: node?, ty: ty.clone() })),
        }
    }
}
