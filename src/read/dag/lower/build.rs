//! The small pieces of graph that nodes are lowered to.

use super::{Lowering, Outcome};
use crate::bits::Bits;
use crate::graph::{Effect, Flat, Graph, Input, NodeId, Op, Operation, Scalar, Type};
use crate::ops::Library;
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
    pub(super) fn type_of(&self, value: NodeId) -> Type {
        self.graph.nodes[value].ty.clone()
    }

    pub(super) fn element_of(&self, value: NodeId) -> Scalar {
        self.graph.nodes[value].ty.element().expect("a DAG has no aggregates")
    }

    pub(super) fn width_of(&self, value: NodeId) -> u32 {
        width(&self.graph.nodes[value].ty)
    }

    pub(super) fn lanes_in(&self, value: NodeId) -> usize {
        self.graph.nodes[value].ty.lane_count()
    }

    pub(super) fn emit(&mut self, op: Op, operands: Vec<NodeId>, ty: Type) -> NodeId {
        let node = self.graph.add(op, operands, ty, self.node().span);
        self.graph.blocks[Graph::ENTRY].nodes.push(node);
        node
    }

    /// The same on both sides for the same name and type.
    pub(super) fn input(&mut self, name: String, ty: Type) -> NodeId {
        let (index, span) = (self.shared.inputs.insert_full((name.clone(), ty.clone())).0, self.node().span);
        *self.inputs.entry(index).or_insert_with(|| add_input(&mut self.graph, index, &name, &ty, span))
    }

    pub(super) fn literal(&mut self, op: Op, ty: Type) -> NodeId {
        self.graph.add(op, Vec::new(), ty, self.node().span)
    }

    /// `value` in each lane.
    pub(super) fn constant(&mut self, ty: Type, value: i128) -> NodeId {
        self.literal(Op::Constant(Bits::from_signed(ty.element().map_or(1, Scalar::width), value)), ty)
    }

    /// None if there is no such operation, or it does not take these types.
    pub(super) fn try_apply(&mut self, operation: Operation, operands: &[NodeId], ty: Type) -> Option<NodeId> {
        let definition = Library::get().operation(&operation.name)?;
        let types: Vec<_> = operands.iter().map(|&operand| Some(&self.graph.nodes[operand].ty)).collect();
        definition.bind(&operation, &types, &ty).ok()?;
        Some(self.emit(Op::Encoded(Operation { name: definition.name.into(), ..operation }), operands.into(), ty))
    }

    pub(super) fn apply(&mut self, name: &str, flags: &[&str], operands: &[NodeId], ty: Type) -> Outcome<NodeId> {
        self.try_apply(Operation::with_flags(name, flags), operands, ty).ok_or_else(|| self.malformed())
    }

    pub(super) fn binary(&mut self, name: &str, a: NodeId, b: NodeId) -> Outcome<NodeId> {
        self.apply(name, &[], &[a, b], self.type_of(a))
    }

    pub(super) fn plus(&mut self, value: NodeId, amount: i128) -> Outcome<NodeId> {
        if amount == 0 {
            return Ok(value);
        }
        let amount = self.constant(self.type_of(value), amount);
        self.binary("isd.add", value, amount)
    }

    pub(super) fn compare(&mut self, predicate: &str, a: NodeId, b: NodeId) -> Outcome<NodeId> {
        self.apply("llvm.icmp", &[predicate], &[a, b], self.type_of(a).with_element(Scalar::Int(1)))
    }

    pub(super) fn select(&mut self, condition: NodeId, then: NodeId, otherwise: NodeId) -> Outcome<NodeId> {
        self.apply("isd.select", &[], &[condition, then, otherwise], self.type_of(then))
    }

    /// It is UB unless `condition` holds.
    pub(super) fn require(&mut self, condition: NodeId) -> Outcome<()> {
        self.apply("llvm.assume", &[], &[condition], Type::void()).map(drop)
    }

    /// Nothing is proved unless `condition`, which `words` state, holds. It excuses nothing, as UB would.
    pub(super) fn limit(&mut self, condition: NodeId, words: &str) {
        self.emit(Op::Effect(Effect::Flat(Flat::Limit(words.into()))), vec![condition], Type::void());
    }

    pub(super) fn cast(&mut self, value: NodeId, ty: Type) -> Outcome<NodeId> {
        if self.type_of(value) == ty { Ok(value) } else { self.apply("isd.bitcast", &[], &[value], ty) }
    }

    pub(super) fn as_integer(&mut self, value: NodeId) -> Outcome<NodeId> {
        self.cast(value, Type::int(self.width_of(value)))
    }

    /// Each lane cut to `element`, or widened to it by the operation `extension`.
    pub(super) fn resize(&mut self, value: NodeId, element: Scalar, extension: &str) -> Outcome<NodeId> {
        let (ty, own) = (self.type_of(value), self.element_of(value).width());
        if own == element.width() {
            return self.cast(value, ty.with_element(element));
        }
        let bits = self.cast(value, ty.with_element(Scalar::Int(own)))?;
        let name = if own < element.width() { extension } else { "isd.truncate" };
        let resized = self.apply(name, &[], &[bits], ty.with_element(Scalar::Int(element.width())))?;
        self.cast(resized, ty.with_element(element))
    }

    /// The lanes of `ty`, from `first` on.
    pub(super) fn slice(&mut self, value: NodeId, first: usize, ty: Type) -> Outcome<NodeId> {
        let lanes = self.type_of(value).lanes();
        if lanes.get(first..).is_none_or(|rest| !rest.starts_with(&ty.lanes())) {
            return Err(self.malformed());
        }
        Ok(self.emit(Op::Slice { first }, vec![value], ty))
    }

    pub(super) fn lane(&mut self, value: NodeId, at: usize) -> Outcome<NodeId> {
        self.slice(value, at, Type::Scalar(self.element_of(value)))
    }

    pub(super) fn join(&mut self, parts: Vec<NodeId>, ty: Type) -> Outcome<NodeId> {
        if parts.iter().flat_map(|&part| self.type_of(part).lanes()).ne(ty.lanes()) {
            return Err(self.malformed());
        }
        Ok(self.emit(Op::Join, parts, ty))
    }

    pub(super) fn splice(&mut self, whole: NodeId, first: usize, part: NodeId) -> Outcome<NodeId> {
        if self.element_of(whole) != self.element_of(part)
            || first.saturating_add(self.lanes_in(part)) > self.lanes_in(whole)
        {
            return Err(self.malformed());
        }
        Ok(self.emit(Op::Splice { first }, vec![whole, part], self.type_of(whole)))
    }

    /// One type for all the results of a node.
    pub(super) fn together(types: &[Type]) -> Type {
        if let [only] = types { only.clone() } else { Type::Aggregate(types.into()) }
    }

    pub(super) fn apart(&mut self, value: NodeId) -> Outcome<Vec<NodeId>> {
        let ty = self.type_of(value);
        let Type::Aggregate(fields) = &ty else { return Ok(vec![value]) };
        (0..fields.len())
            .filter_map(|at| ty.field(at))
            .map(|(first, ty)| self.slice(value, first, ty.clone()))
            .collect()
    }
}
