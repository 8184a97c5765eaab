//! The small pieces of graph that nodes are lowered to.

use super::{Lowering, Outcome};
use crate::graph::{Effect, Flat, Graph, Input, NodeId, Op, Operation, Scalar, Type};
use crate::read::dag::constants::width;
use crate::source::Span;

pub fn add_input(graph: &mut Graph, index: usize, name: &str, ty: &Type, span: Span) -> NodeId {
    let input = Input { index: index as u32, may_be_poison: false, may_be_undef: false };
    let node = graph.add(Op::Input(input), Vec::new(), ty.clone(), span);
    graph.nodes[node].name = Some(name.into());
    node
}

pub fn bytes(count: u32) -> Type {
    Type::Vector(count, Scalar::Int(8))
}

impl Lowering<'_, '_> {
    pub(super) fn element_of(&self, value: NodeId) -> Scalar {
        self.graph.nodes[value].ty.element().expect("a DAG has no aggregates")
    }

    pub(super) fn width_of(&self, value: NodeId) -> u32 {
        width(&self.graph.nodes[value].ty)
    }

    pub(super) fn lanes_in(&self, value: NodeId) -> usize {
        self.graph.nodes[value].ty.lane_count()
    }

    /// The same on both sides for the same name and type.
    pub(super) fn input(&mut self, name: String, ty: Type) -> NodeId {
        let (index, span) = (self.shared.inputs.insert_full((name.clone(), ty.clone())).0, self.node().span);
        *self.inputs.entry(index).or_insert_with(|| add_input(&mut self.graph, index, &name, &ty, span))
    }

    pub(super) fn apply(&mut self, name: &str, flags: &[&str], operands: &[NodeId], ty: Type) -> Outcome<NodeId> {
        self.graph.apply(Operation::with_flags(name, flags), operands.into(), ty)
    }

    pub(super) fn binary(&mut self, name: &str, a: NodeId, b: NodeId) -> Outcome<NodeId> {
        self.apply(name, &[], &[a, b], self.graph.type_of(a))
    }

    pub(super) fn plus(&mut self, value: NodeId, amount: i128) -> Outcome<NodeId> {
        if amount == 0 {
            return Ok(value);
        }
        let amount = self.graph.constant(self.graph.type_of(value), amount);
        self.binary("isd.add", value, amount)
    }

    pub(super) fn compare(&mut self, predicate: &str, a: NodeId, b: NodeId) -> Outcome<NodeId> {
        self.apply("llvm.icmp", &[predicate], &[a, b], self.graph.type_of(a).with_element(Scalar::Int(1)))
    }

    pub(super) fn select(&mut self, condition: NodeId, then: NodeId, otherwise: NodeId) -> Outcome<NodeId> {
        self.apply("isd.select", &[], &[condition, then, otherwise], self.graph.type_of(then))
    }

    /// It is UB unless `condition` holds.
    pub(super) fn require(&mut self, condition: NodeId) -> Outcome<()> {
        self.apply("llvm.assume", &[], &[condition], Type::void()).map(drop)
    }

    /// Nothing is proved unless `condition`, which `words` state, holds. It excuses nothing, as UB would.
    pub(super) fn limit(&mut self, condition: NodeId, words: &str) {
        self.graph.perform(Effect::Flat(Flat::Limit(words.into())), vec![condition]);
    }

    pub(super) fn cast(&mut self, value: NodeId, ty: Type) -> Outcome<NodeId> {
        if self.graph.type_of(value) == ty { Ok(value) } else { self.apply("isd.bitcast", &[], &[value], ty) }
    }

    pub(super) fn as_integer(&mut self, value: NodeId) -> Outcome<NodeId> {
        self.cast(value, Type::int(self.width_of(value)))
    }

    /// Each lane cut to `element`, or widened to it by the operation `extension`.
    pub(super) fn resize(&mut self, value: NodeId, element: Scalar, extension: &str) -> Outcome<NodeId> {
        let (ty, own) = (self.graph.type_of(value), self.element_of(value).width());
        if own == element.width() {
            return self.cast(value, ty.with_element(element));
        }
        let bits = self.cast(value, ty.with_element(Scalar::Int(own)))?;
        let name = if own < element.width() { extension } else { "isd.truncate" };
        let resized = self.apply(name, &[], &[bits], ty.with_element(Scalar::Int(element.width())))?;
        self.cast(resized, ty.with_element(element))
    }
}
