//! The syntax of one function to a graph.

mod access_types;
mod aggregates;
mod builtins;
mod calls;
mod control;
mod globals;
mod internal;
mod memory;
mod names;
mod operators;
mod origins;
mod pairing;
mod places;
mod values;
mod vectors;

pub use pairing::{Refusal, pair};

use super::flags::Flags;
use super::program::Program;
use super::syntax::{Function, MemoryUse};
use super::types::Ty;
use super::unit::Unit;
use crate::bits::Bits;
use crate::graph::{BlockId, Effect, Graph, NodeId, Op, Operation, PointerType, Scalar, Target, Type};
use crate::ops::Library;
use crate::source::{Diagnostic, Source, Span};
use enumset::{EnumSet, EnumSetType};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The error names what is not supported.
type Outcome<T> = Result<T, String>;

#[derive(Clone)]
struct Value {
    node: NodeId,
    ty: Ty,
}

/// Something about one side that bears on how the pair is to be judged.
#[derive(EnumSetType)]
enum Feature {
    Calls,
    /// Through a pointer, not by a variable's name.
    IndirectAccess,
    /// An indirect access whose alignment the dump does not show.
    IrregularAccess,
    PackedAccess,
    /// Of a variable that other files cannot name.
    UsesPrivateVariable,
    /// An integer that may be a pointer, as when `memcpy` is folded.
    StoresRawWords,
    /// An integer as wide as a pointer, which a block copy could make one of.
    StoresWords,
    FusesMultiplication,
}

struct Lowering<'a> {
    unit: &'a Unit<'a>,
    program: &'a Program,
    function: &'a Function,
    flags: Flags,
    /// What each callee does with memory, if the dumps show it.
    memory_uses: &'a FxHashMap<String, MemoryUse>,
    graph: Graph,
    block: BlockId,
    span: Span,
    /// Of the SSA names. None if several variables have the name, and its uses do not tell which it is.
    types: FxHashMap<&'a str, Option<Ty>>,
    values: FxHashMap<String, Value>,
    /// The address of each variable in memory, with the variable's type.
    variables: FxHashMap<String, Value>,
    features: EnumSet<Feature>,
}

fn lower<'a>(
    unit: &'a Unit,
    function: &'a Function,
    source: &Arc<Source>,
    memory_uses: &'a FxHashMap<String, MemoryUse>,
) -> Result<(Graph, EnumSet<Feature>), Diagnostic> {
    let mut flags = unit.program.flags.clone();
    flags.apply_attributes(&function.attributes);
    let mut graph = Graph::new(source.clone(), Target::default(), Type::void());
    graph.lacks_poison = true;
    let mut lowering = Lowering {
        unit,
        program: unit.program,
        function,
        flags,
        memory_uses,
        block: graph.add_block("entry", function.span),
        graph,
        span: function.span,
        types: names::types(function),
        values: FxHashMap::default(),
        variables: FxHashMap::default(),
        features: EnumSet::empty(),
    };
    lowering.function().map_err(|what| Diagnostic::new(lowering.span, what))?;
    lowering.trace_pointers();
    lowering.exclude_other_bases();
    lowering.graph.check()?;
    Ok((lowering.graph, lowering.features))
}

impl Lowering<'_> {
    fn assume(&mut self, text: &str) {
        self.graph.assume(text);
    }

    fn doubt(&mut self, text: &str) {
        self.graph.doubt(text);
    }

    /// The refusal for something that only the object file tells.
    fn lacking<T>(&self, what: &str) -> Outcome<T> {
        Err(match self.program.release {
            Some(_) => format!("{what}, which the debugging information does not settle"),
            None => format!("{what}, which no dump gives; add --object with the file that `gcc -g -c` makes"),
        })
    }

    fn unusable<T>(&self, ty: &Ty) -> Outcome<T> {
        match ty.element() {
            Ty::Unknown(name) if matches!(&**name, "long double" | "_Float64x") => Err(format!("the type `{name}`")),
            Ty::Unknown(name) => self.lacking(&format!("the definition of `{name}`")),
            Ty::Array(element, Some(_)) => self.unusable(element),
            _ => Err("a value of this type here".into()),
        }
    }

    fn pointer_type(&self) -> Type {
        Type::Scalar(Scalar::Pointer(PointerType { space: 0, bits: self.flags.pointer_bits, null_is_valid: false }))
    }

    /// The unsigned integer that is as wide as a pointer.
    fn size_type(&self) -> Ty {
        Ty::integer(self.flags.pointer_bits, false)
    }

    fn size_of(&self, ty: &Ty) -> Outcome<u64> {
        self.program.size(ty).map_or_else(|| self.unusable(ty), Ok)
    }

    /// A complex value is two lanes, and an aggregate is the scalars in it.
    fn graph_type(&self, ty: &Ty) -> Outcome<Type> {
        Ok(match ty {
            Ty::Void => Type::void(),
            Ty::Int(integer) => Type::int(integer.bits),
            Ty::Float(format) => Type::Scalar(Scalar::Float(*format)),
            Ty::Pointer { .. } => self.pointer_type(),
            Ty::Vector(_, lane) | Ty::Complex(lane) => match self.graph_type(lane)? {
                Type::Scalar(lane) => Type::Vector(ty.lane_count(), lane),
                _ => return self.unusable(ty),
            },
            Ty::Array(..) | Ty::Record(_) => {
                Type::Aggregate(self.leaves(ty)?.iter().map(|leaf| self.graph_type(&leaf.ty)).collect::<Outcome<_>>()?)
            }
            Ty::Function | Ty::Unknown(_) => return self.unusable(ty),
        })
    }

    fn emit(&mut self, op: Op, operands: Vec<NodeId>, ty: Type) -> NodeId {
        let node = self.graph.add(op, operands, ty, self.span);
        self.graph.blocks[self.block].nodes.push(node);
        node
    }

    fn perform(&mut self, effect: Effect, operands: Vec<NodeId>) {
        self.emit(Op::Effect(effect), operands, Type::void());
    }

    fn encoded(&mut self, operation: Operation, operands: Vec<NodeId>, ty: Type) -> Outcome<NodeId> {
        let types: Vec<_> = operands.iter().map(|&operand| Some(&self.graph.nodes[operand].ty)).collect();
        let definition = Library::get().operation(&operation.name).expect("this reader's operations are built in");
        definition.bind(&operation, &types, &ty).map_err(|why| format!("a statement in which {why}"))?;
        Ok(self.emit(Op::Encoded(operation), operands, ty))
    }

    /// `words` is the operation's name without `gimple.`, and then its flags.
    fn apply(&mut self, words: &[&str], operands: &[&Value], ty: &Ty) -> Outcome<Value> {
        let (operands, graph_type) = (operands.iter().map(|operand| operand.node).collect(), self.graph_type(ty)?);
        Ok(Value { node: self.encoded(operation(words), operands, graph_type)?, ty: ty.clone() })
    }

    /// Applies an operation that has no result, only UB.
    fn claim(&mut self, name: &str, operands: &[&Value]) -> Outcome<()> {
        self.apply(&[name], operands, &Ty::Void).map(drop)
    }

    /// The same integer in each lane.
    fn number(&mut self, ty: &Ty, value: i128) -> Outcome<Value> {
        self.integer(ty, &value.into())
    }

    fn size(&mut self, bytes: impl Into<i128>) -> Value {
        let (bits, ty) = (self.flags.pointer_bits, self.size_type());
        let constant = Op::Constant(Bits::from_signed(bits, bytes.into()));
        Value { node: self.graph.add(constant, Vec::new(), Type::int(bits), self.span), ty }
    }

    fn always(&mut self) -> NodeId {
        self.graph.add(Op::Constant(true.into()), Vec::new(), Type::BOOL, self.span)
    }

    fn uninitialised(&mut self, ty: &Ty) -> Outcome<Value> {
        let graph_type = self.graph_type(ty)?;
        let op = if graph_type.lane_count() == 0 { Op::Join } else { Op::Undef };
        Ok(Value { node: self.graph.add(op, Vec::new(), graph_type, self.span), ty: ty.clone() })
    }
}

/// Empty words are left out, so that a flag can be conditional.
fn operation(words: &[&str]) -> Operation {
    let flags: Vec<_> = words[1..].iter().copied().filter(|flag| !flag.is_empty()).collect();
    Operation::with_flags(&format!("gimple.{}", words[0]), &flags)
}

fn flag(name: &'static str, is_set: bool) -> &'static str {
    if is_set { name } else { "" }
}

fn sign(ty: &Ty) -> &'static str {
    flag("signed", ty.is_signed())
}
