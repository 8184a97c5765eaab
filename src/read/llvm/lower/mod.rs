//! Turns one function into a graph.
//!
//! Whatever has a meaning is either given one here or reported as unsupported; only what is listed as having none is
//! passed over.

mod attributes;
mod calls;
mod constants;
mod control;
mod instructions;
mod interface;
mod types;

use super::Unit;
use super::lexer::Name;
use super::syntax::{self, Function, Value, ValueKind};
use crate::graph::{BlockId, Graph, Input, NodeId, Op, Operation, Target, Type};
use crate::ops::Library;
use crate::source::{Diagnostic, Span};
use attributes::{FunctionAttributes, ValueAttributes};
use interface::Interface;
use rustc_hash::FxHashMap;

pub struct Lowered {
    pub graph: Graph,
    pub interface: Interface,
}

pub enum Failure {
    /// LLVM would reject this too.
    Invalid(Diagnostic),
    Unsupported(Span, String),
}

type Outcome<T> = Result<T, Failure>;

fn invalid<T>(span: Span, message: impl Into<String>) -> Outcome<T> {
    Err(Failure::Invalid(Diagnostic::new(span, message)))
}

fn unsupported<T>(span: Span, what: impl Into<String>) -> Outcome<T> {
    Err(Failure::Unsupported(span, what.into()))
}

struct Lowering<'u, 'a> {
    unit: &'u Unit<'a>,
    graph: Graph,
    attributes: FunctionAttributes,
    result_attributes: ValueAttributes,
    /// The argument that the function promises to return.
    returned: Option<NodeId>,
    values: FxHashMap<Name<'a>, NodeId>,
    /// Stand-ins for values that were used before the line that defines them.
    forward: Vec<(Name<'a>, NodeId)>,
    /// The blocks that the entry reaches.
    labels: FxHashMap<Name<'a>, BlockId>,
    /// Where new nodes go; constants go nowhere.
    block: Option<BlockId>,
}

pub fn function(unit: &Unit, name: &str) -> Outcome<Lowered> {
    let function = unit.module.function(name).expect("only defined functions are paired");
    let target = Target { big_endian: unit.layout.big_endian };
    let result = unit.value_type(&function.signature.result, function.span)?;
    let mut lowering = Lowering {
        unit,
        attributes: unit.function_attributes(&function.attributes)?,
        result_attributes: unit.value_attributes(&function.leading, &result)?,
        graph: Graph::new(unit.source.clone(), target, result),
        returned: None,
        values: FxHashMap::default(),
        forward: Vec::new(),
        labels: FxHashMap::default(),
        block: Some(Graph::ENTRY),
    };
    attributes::require_no_meaning(&function.metadata)?;
    let blocks = lowering.declare_blocks(function)?;
    let parameters = lowering.parameters(function)?;
    for (id, block) in blocks {
        lowering.block = Some(id);
        block.instructions.iter().try_for_each(|instruction| lowering.instruction(instruction))?;
    }
    lowering.resolve_forward_uses()?;
    lowering.graph.check().map_err(Failure::Invalid)?;
    Ok(Lowered { interface: Interface::of(function, &lowering, &parameters), graph: lowering.graph })
}

impl<'a> Lowering<'_, 'a> {
    fn parameters(&mut self, function: &Function<'a>) -> Outcome<Vec<ValueAttributes>> {
        let mut all = Vec::new();
        for (index, (parameter, ty)) in (0..).zip(function.parameters.iter().zip(&function.signature.parameters)) {
            let ty = self.unit.value_type(ty, parameter.span)?;
            let attributes = self.unit.value_attributes(&parameter.attributes, &ty)?;
            let input = Input { index, may_be_poison: !attributes.noundef, may_be_undef: !attributes.noundef };
            let node = self.graph.add(Op::Input(input), Vec::new(), ty, parameter.span);
            self.graph.inputs.push(node);
            self.graph.nodes[node].name = Some(format!("%{}", parameter.name));
            let value = self.constrain(node, &attributes, parameter.span)?;
            self.returned = self.returned.or(attributes.returned.then_some(value));
            self.define(&parameter.name, value, parameter.span)?;
            all.push(attributes);
        }
        Ok(all)
    }

    fn define(&mut self, name: &Name<'a>, node: NodeId, span: Span) -> Outcome<()> {
        self.values.insert(name.clone(), node).map_or(Ok(()), |_| invalid(span, format!("`%{name}` is defined twice")))
    }

    fn resolve_forward_uses(&mut self) -> Outcome<()> {
        let mut resolved = FxHashMap::default();
        for (name, stand_in) in &self.forward {
            let used = &self.graph.nodes[*stand_in];
            let Some(&node) = self.values.get(name) else {
                return invalid(used.span, format!("`%{name}` is not defined on any path to this use"));
            };
            self.require_type(node, &used.ty, used.span)?;
            resolved.insert(*stand_in, node);
        }
        self.graph.replace_uses(|node| resolved.get(&node).copied().unwrap_or(node));
        Ok(())
    }

    fn require_type(&self, node: NodeId, expected: &Type, span: Span) -> Outcome<()> {
        let actual = self.type_of(node);
        if actual == *expected { Ok(()) } else { invalid(span, format!("this is {actual}, not {expected}")) }
    }

    fn type_of(&self, node: NodeId) -> Type {
        self.graph.nodes[node].ty.clone()
    }

    fn operand(&mut self, value: &Value<'a>) -> Outcome<NodeId> {
        let ty = self.unit.value_type(&value.ty, value.span)?;
        let node = match &value.kind {
            ValueKind::Local(name) if self.block.is_none() => {
                return invalid(value.span, format!("`%{name}` is not a constant"));
            }
            ValueKind::Local(name) if let Some(&node) = self.values.get(name) => node,
            ValueKind::Local(name) => {
                self.forward.push((name.clone(), self.graph.nodes.next_idx()));
                return Ok(self.graph.add(Op::Poison, Vec::new(), ty, value.span));
            }
            _ => self.outside_blocks(|this| this.constant(value, ty.clone()))?,
        };
        self.require_type(node, &ty, value.span).map(|()| node)
    }

    fn operands(&mut self, values: &[Value<'a>]) -> Outcome<Vec<NodeId>> {
        values.iter().map(|value| self.operand(value)).collect()
    }

    fn outside_blocks<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let block = self.block.take();
        let lowered = lower(self);
        self.block = block;
        lowered
    }

    fn emit(&mut self, op: Op, operands: Vec<NodeId>, ty: Type, span: Span) -> NodeId {
        let node = self.graph.add(op, operands, ty, span);
        if let Some(block) = self.block {
            self.graph.blocks[block].nodes.push(node);
        }
        node
    }

    /// Emits an operation from `encodings/`, once its flags and types are seen to fit.
    fn apply(&mut self, operation: Operation, operands: Vec<NodeId>, ty: Type, span: Span) -> Outcome<NodeId> {
        let Some(definition) = Library::built_in().operation(&operation.name) else {
            return unsupported(span, format!("`{}`", operation.name));
        };
        if let Some(flag) = operation.flags.iter().find(|flag| !definition.accepts_flag(flag)) {
            return unsupported(span, format!("`{flag}` on `{}`", operation.name));
        }
        let types: Vec<_> = operands.iter().map(|&operand| Some(&self.graph.nodes[operand].ty)).collect();
        definition.bind(&operation, &types, &ty).or_else(|message| invalid(span, message))?;
        Ok(self.emit(Op::Encoded(operation), operands, ty, span))
    }

    /// Emits an operation whose result has the type of its first operand.
    fn adjust(&mut self, name: &str, operands: Vec<NodeId>, span: Span) -> Outcome<NodeId> {
        let ty = self.type_of(operands[0]);
        self.apply(Operation::named(name), operands, ty, span)
    }

    fn written_type(&self, instruction: &syntax::Instruction<'a>) -> Outcome<Type> {
        let Some(ty) = &instruction.ty else { return invalid(instruction.span, "the type of the result is missing") };
        self.unit.value_type(ty.call_result(), instruction.span)
    }
}
