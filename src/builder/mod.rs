//! Adds nodes to a graph, and checks their types as it does. Every dialect is lowered through it.

mod dialect;
mod expand;
mod fits;

pub use dialect::{Alignment, Dialect, Place, plain_access, write_block};
#[cfg(test)]
pub use expand::EXPANDED;
pub use expand::{apply_in, expand_all, try_composite};

use crate::bits::Bits;
use crate::graph::{Attributes, BlockId, Call, Callee, Effect, Graph, Knowledge, NodeId, Op, Operation, Scalar, Type};
use crate::ops::{Binding, Definition, Library};
use crate::source::{Diagnostic, Span};
use std::ops::{Deref, DerefMut};

/// A graph under construction, with the place at which it grows. It dereferences to the graph.
pub struct Builder {
    graph: Graph,
    /// New nodes go at the end of this block. With none they are constants.
    pub block: Option<BlockId>,
    /// The source text that new nodes stand for.
    pub span: Span,
}

/// Why a function could not be lowered.
pub enum Failure {
    /// The input is ill-formed: its own compiler would reject it too.
    Invalid(Diagnostic),
    /// The text is a noun phrase that names the construct.
    Unsupported(Span, String),
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Invalid(error)
    }
}

pub type Outcome<T> = Result<T, Failure>;

pub fn invalid<T>(span: Span, message: impl Into<String>) -> Outcome<T> {
    Err(Failure::Invalid(Diagnostic::new(span, message)))
}

pub fn unsupported<T>(span: Span, what: impl Into<String>) -> Outcome<T> {
    Err(Failure::Unsupported(span, what.into()))
}

/// The type of a node with these results.
pub fn one_type(results: &[Type]) -> Type {
    if let [only] = results { only.clone() } else { Type::Aggregate(results.into()) }
}

/// A call of something that is known only by its name and its attributes.
pub fn opaque_call(name: &str, signature: String, declared: Attributes, knowledge: Knowledge) -> Call {
    let callee = Callee::Opaque { name: name.into(), is_deterministic: true };
    let (at_site, unchecked, aliasing) = Default::default();
    Call { callee, signature, declared, at_site, unchecked, knowledge, is_caught: false, scan: None, aliasing }
}

impl Builder {
    pub fn new(graph: Graph, block: Option<BlockId>, span: Span) -> Self {
        Self { graph, block, span }
    }

    pub fn finish(self) -> Graph {
        self.graph
    }

    pub fn current_block(&self) -> BlockId {
        self.block.expect("only constants are built outside blocks")
    }

    /// Adds a block for part of what the current one is in the source, and so of the same name.
    pub fn add_continuation(&mut self) -> BlockId {
        let name = self.blocks[self.current_block()].name.clone();
        self.graph.add_block(name, self.span)
    }

    pub fn type_of(&self, node: NodeId) -> Type {
        self.nodes[node].ty.clone()
    }

    pub fn require_type(&self, node: NodeId, expected: &Type, span: Span) -> Outcome<()> {
        let actual = &self.nodes[node].ty;
        if actual == expected { Ok(()) } else { invalid(span, format!("this is {actual}, not {expected}")) }
    }

    /// The [`Call::signature`] of a call that passes all its values in the plain way.
    pub fn signature(&self, operands: &[NodeId], result: &Type) -> String {
        let types: Vec<_> = operands.iter().map(|&operand| self.nodes[operand].ty.to_string()).collect();
        format!("{result}({})", types.join(", "))
    }

    /// The value of an integer constant, or of all lanes of a vector of them.
    pub fn as_constant(&self, node: NodeId) -> Option<u64> {
        let node = &self.nodes[node];
        match &node.op {
            Op::Constant(bits) => bits.to_u64(),
            Op::Encoded(it) if Library::get().operation(&it.name)?.only_checks_operand() => {
                self.as_constant(node.operands[0])
            }
            Op::Join => node.operands.iter().map(|&lane| self.as_constant(lane)).reduce(|a, b| a.filter(|_| a == b))?,
            _ => None,
        }
    }

    /// Adds a node with no operands, which is in no block.
    pub fn leaf(&mut self, op: Op, ty: Type) -> NodeId {
        self.graph.add(op, Vec::new(), ty, self.span)
    }

    /// The value of no lanes.
    pub fn void(&mut self) -> NodeId {
        self.leaf(Op::Join, Type::void())
    }

    /// `value` in each lane, wrapped to its width.
    pub fn constant(&mut self, ty: Type, value: i128) -> NodeId {
        self.leaf(Op::Constant(Bits::from_signed(ty.element().map_or(1, Scalar::width), value)), ty)
    }

    pub fn integer(&mut self, width: u32, value: u64) -> NodeId {
        self.constant(Type::int(width), value.into())
    }

    pub fn always(&mut self) -> NodeId {
        self.constant(Type::BOOL, 1)
    }

    /// Adds a node as it is given, unchecked.
    pub fn emit(&mut self, op: Op, operands: Vec<NodeId>, ty: Type) -> NodeId {
        let node = self.graph.add(op, operands, ty, self.span);
        if let Some(block) = self.block {
            self.graph.blocks[block].nodes.push(node);
        }
        node
    }

    /// Emits an effect that has no result.
    pub fn perform(&mut self, effect: Effect, operands: Vec<NodeId>) -> NodeId {
        self.emit(Op::Effect(effect), operands, Type::void())
    }

    /// The definition of `operation`, if it takes these flags and operands and gives a `ty`.
    pub fn definition(&self, operation: &Operation, operands: &[NodeId], ty: &Type) -> Outcome<&'static Definition> {
        let Some(definition) = Library::get().operation(&operation.name) else {
            return unsupported(self.span, format!("`{}`", operation.name));
        };
        let types = operands.iter().map(|&operand| &self.nodes[operand].ty).chain([ty]);
        let kind = fits::Kind::of(definition, operation, types)
            .or_else(|flag| unsupported(self.span, format!("`{flag}` on `{}`", operation.name)))?;
        kind.check_once(|| self.bind(definition, operation, operands, ty).map(drop)).map(|()| definition)
    }

    fn bind(&self, definition: &Definition, operation: &Operation, operands: &[NodeId], ty: &Type) -> Outcome<Binding> {
        let types: Vec<_> = operands.iter().map(|&operand| Some(&self.nodes[operand].ty)).collect();
        definition.bind(operation, &types, ty).or_else(|why| invalid(self.span, why))
    }

    /// Emits an operation from `encodings/`, or if it is a composite, the nodes that it is built from.
    pub fn apply(&mut self, operation: Operation, operands: Vec<NodeId>, ty: Type) -> Outcome<NodeId> {
        apply_in(self, operation, operands, ty)
    }

    /// An alias becomes the operation that it names.
    fn emit_operation(
        &mut self,
        definition: &Definition,
        mut it: Operation,
        operands: Vec<NodeId>,
        ty: Type,
    ) -> NodeId {
        definition.name.clone_into(&mut it.name);
        self.emit(Op::Encoded(it), operands, ty)
    }

    /// Takes back the latest nodes, which must all be constants or in the current block.
    pub fn remove_from(&mut self, first: NodeId) {
        self.graph.nodes.truncate(first.index());
        if let Some(block) = self.block {
            self.graph.blocks[block].nodes.retain(|&node| node < first);
        }
    }

    /// Emits an operation with no flags, whose result has the type of its first operand.
    pub fn apply_alike(&mut self, name: &str, operands: Vec<NodeId>) -> Outcome<NodeId> {
        let ty = self.type_of(operands[0]);
        self.apply(Operation::named(name), operands, ty)
    }

    /// An integer, or a vector of them, at another width. A truncation has `flags`.
    pub fn resize(&mut self, node: NodeId, width: u32, is_signed: bool, flags: &[&str]) -> Outcome<NodeId> {
        let ty = self.type_of(node);
        let Some(Scalar::Int(own)) = ty.element() else {
            return invalid(self.span, format!("expected an integer, but this is {ty}"));
        };
        let operation = match own.cmp(&width) {
            std::cmp::Ordering::Equal => return Ok(node),
            std::cmp::Ordering::Less => Operation::named(if is_signed { "llvm.sext" } else { "llvm.zext" }),
            std::cmp::Ordering::Greater => Operation::with_flags("llvm.trunc", flags),
        };
        self.apply(operation, vec![node], ty.with_element(Scalar::Int(width)))
    }

    /// The lanes of a `ty`, from `first` on.
    pub fn slice(&mut self, whole: NodeId, first: usize, ty: Type) -> Outcome<NodeId> {
        self.require_part(whole, first, &ty)?;
        Ok(self.emit(Op::Slice { first }, vec![whole], ty))
    }

    pub fn lane(&mut self, vector: NodeId, at: usize) -> Outcome<NodeId> {
        match self.nodes[vector].ty.element() {
            Some(lane) => self.slice(vector, at, Type::Scalar(lane)),
            None => invalid(self.span, format!("{} is not a vector", self.nodes[vector].ty)),
        }
    }

    /// `whole`, with its lanes from `first` on replaced by those of `part`.
    pub fn splice(&mut self, whole: NodeId, first: usize, part: NodeId) -> Outcome<NodeId> {
        self.require_part(whole, first, &self.nodes[part].ty)?;
        Ok(self.emit(Op::Splice { first }, vec![whole, part], self.type_of(whole)))
    }

    pub fn join(&mut self, parts: Vec<NodeId>, ty: Type) -> Outcome<NodeId> {
        if parts.iter().flat_map(|&part| self.nodes[part].ty.lanes()).ne(ty.lanes()) {
            return invalid(self.span, format!("the parts do not make up {ty}"));
        }
        Ok(self.emit(Op::Join, parts, ty))
    }

    /// Each of the results of a node that may have several.
    pub fn results(&mut self, node: NodeId) -> Vec<NodeId> {
        let ty = self.type_of(node);
        let Type::Aggregate(fields) = &ty else { return vec![node] };
        let fields = (0..fields.len()).filter_map(|at| ty.field(at));
        fields.map(|(first, ty)| self.emit(Op::Slice { first }, vec![node], ty.clone())).collect()
    }

    fn require_part(&self, whole: NodeId, first: usize, part: &Type) -> Outcome<()> {
        let whole = &self.nodes[whole].ty;
        let is_part = match whole.element().zip(part.element()) {
            Some((own, wanted)) => own == wanted && first.saturating_add(part.lane_count()) <= whole.lane_count(),
            None => whole.lanes().get(first..).is_some_and(|rest| rest.starts_with(&part.lanes())),
        };
        if is_part { Ok(()) } else { invalid(self.span, format!("{whole} has no {part} at lane {first}")) }
    }
}

impl Deref for Builder {
    type Target = Graph;

    fn deref(&self) -> &Graph {
        &self.graph
    }
}

impl DerefMut for Builder {
    fn deref_mut(&mut self) -> &mut Graph {
        &mut self.graph
    }
}
