//! The syntax of one function to a graph.

mod access_types;
mod aggregates;
mod alignments;
mod bit_fields;
mod builtins;
mod call_marks;
mod callees;
mod calls;
mod composites;
mod control;
mod floats;
mod globals;
mod internal;
mod lifetimes;
mod memory;
mod names;
mod nans;
mod notes;
mod objects;
mod operators;
mod origins;
mod pairing;
mod places;
mod pointer_claims;
mod points_to;
mod prototypes;
mod sums;
mod type_claims;
mod values;
mod vectors;

pub use callees::Summaries;
pub use pairing::{Between, Refusal, pair};

use super::flags::{Flags, Switch};
use super::program::Program;
use super::syntax::Function;
use super::types::{RecordId, Ty};
use super::unit::Unit;
use crate::builder::{Builder, Failure};
use crate::graph::{Effect, Graph, NodeId, Op, Operation, PointerType, Scalar, Target, Type};
use crate::read::c_library::CallChanges;
use crate::source::{Diagnostic, Source, Span};
use enumset::{EnumSet, EnumSetType};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// The error names what is not supported.
type Outcome<T> = Result<T, String>;

impl From<Failure> for String {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Invalid(error) => format!("a statement in which {}", error.message),
            Failure::Unsupported(_, what) => what,
        }
    }
}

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
    /// It looks at some of the bits of an address.
    InspectsAddress,
    /// Of a variable that other files cannot name.
    UsesPrivateVariable,
    /// A number that may be a pointer or a piece of one, as when `memcpy` is folded.
    StoresRawData,
    /// A number of a type of its own, which only a block copy could make a pointer of.
    StoresNumbers,
}

/// What is settled for both sides before either is lowered.
#[derive(Clone)]
struct Context {
    callees: callees::Callees,
    library_calls: CallChanges,
    /// The names that several global variables or functions have.
    homonyms: FxHashSet<String>,
    /// The two sides number their declarations alike.
    is_one_compilation: bool,
    /// An access to a member claims no alignment.
    members_may_be_packed: bool,
}

/// What lowering finds out for the checks that need a whole graph, or both.
#[derive(Default)]
struct Records<'a> {
    calls: Vec<call_marks::CallSite<'a>>,
    /// The calls that may write, and of whose callees GCC knows only the declarations.
    foreign_calls: FxHashSet<NodeId>,
    misplaced_tail_calls: Vec<Span>,
    noted: Vec<notes::Noted<'a>>,
    /// Of the variables, by their addresses.
    uids: FxHashMap<NodeId, u32>,
    /// The addresses of functions.
    functions: FxHashSet<NodeId>,
    /// The clobbers that end the storage of a local variable.
    ends: Vec<NodeId>,
    /// The values that do not fill their bytes, and are loaded through a pointer.
    narrow_loads: Vec<NodeId>,
    /// Each claim that a structure is there, with its size.
    structures: Vec<(NodeId, u64)>,
    /// The members that are named, each with its structure and its uid.
    members: Vec<(RecordId, String, u32)>,
    /// The types in the structures that are accessed as mere bytes, since they may be storage for others.
    untracked_classes: FxHashSet<String>,
    union_classes: FxHashSet<String>,
    /// Each store to a bit-field, with its run.
    bit_field_stores: Vec<(NodeId, bit_fields::Run)>,
    vector_accesses: Vec<alignments::VectorAccess>,
    /// The SSA names that have an `# ALIGN` note. A copy shares its node, but its note may hold on one path only.
    stated_alignments: FxHashSet<&'a str>,
    /// The local variables that may have an `aligned` attribute.
    aligned_locals: Vec<String>,
    /// How many float multiplications there are, fused and not, and how many `PAREN_EXPR`s.
    fused: usize,
    products: usize,
    barriers: usize,
}

/// One side of a pair, lowered.
struct Side<'a> {
    function: &'a Function,
    flags: Flags,
    graph: Graph,
    features: EnumSet<Feature>,
    records: Records<'a>,
}

struct Lowering<'a> {
    unit: &'a Unit,
    program: &'a Program,
    function: &'a Function,
    flags: Flags,
    context: &'a Context,
    graph: Builder,
    /// Of the SSA names. None if several variables have the name, and its uses do not tell which it is.
    types: FxHashMap<&'a str, Option<Ty>>,
    values: FxHashMap<String, Value>,
    /// The address of each variable in memory, with the variable's type.
    variables: FxHashMap<String, Value>,
    features: EnumSet<Feature>,
    records: Records<'a>,
    /// What the statement being lowered has shown of its call so far.
    pending: calls::PendingCall,
}

fn lower<'a>(
    unit: &'a Unit,
    function: &'a Function,
    source: &Arc<Source>,
    context: &'a Context,
) -> Result<Side<'a>, Diagnostic> {
    let flags = unit.program.flags.with(&function.attributes);
    let mut graph = Graph::new(source.clone(), Target::default(), Type::void());
    graph.lacks_poison = true;
    graph.target.forbids_new_stores = !flags.has(Switch::AllowStoreDataRaces);
    let entry = graph.add_block("entry", function.span);
    let mut lowering = Lowering {
        unit,
        program: &unit.program,
        function,
        flags,
        context,
        graph: Builder::new(graph, Some(entry), function.span),
        types: names::types(function),
        values: FxHashMap::default(),
        variables: FxHashMap::default(),
        features: EnumSet::empty(),
        records: Records::default(),
        pending: calls::PendingCall::default(),
    };
    lowering.function().map_err(|what| Diagnostic::new(lowering.graph.span, what))?;
    lowering.trace_pointers();
    lowering.mark_telling_uses();
    lowering.keep_structures_out_of_small_variables();
    lowering.exclude_other_bases();
    lowering.graph.check()?;
    let Lowering { flags, graph, features, records, .. } = lowering;
    Ok(Side { function, flags, graph: graph.finish(), features, records })
}

impl Lowering<'_> {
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
            Ty::Beyond(limit) => Err(limit.to_string()),
            Ty::Array(element, Some(_)) => self.unusable(element),
            _ => Err("a value of this type here".into()),
        }
    }

    fn pointer_type(&self) -> Type {
        let (bits, null_is_valid) = (self.flags.pointer_bits, self.flags.null_is_valid());
        Type::Scalar(Scalar::Pointer(PointerType { space: 0, bits, null_is_valid }))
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
            Ty::Function | Ty::Unknown(_) | Ty::Beyond(_) => return self.unusable(ty),
        })
    }

    fn emit(&mut self, op: Op, operands: Vec<NodeId>, ty: Type) -> NodeId {
        self.graph.emit(op, operands, ty)
    }

    fn perform(&mut self, effect: Effect, operands: Vec<NodeId>) {
        self.graph.perform(effect, operands);
    }

    fn encoded(&mut self, operation: Operation, operands: Vec<NodeId>, ty: Type) -> Outcome<NodeId> {
        Ok(self.graph.apply(operation, operands, ty)?)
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
        Value { node: self.graph.constant(Type::int(self.flags.pointer_bits), bytes.into()), ty: self.size_type() }
    }

    fn always(&mut self) -> NodeId {
        self.graph.always()
    }

    fn uninitialised(&mut self, ty: &Ty) -> Outcome<Value> {
        let graph_type = self.graph_type(ty)?;
        let op = if graph_type.lane_count() == 0 { Op::Join } else { Op::Undef };
        Ok(Value { node: self.graph.leaf(op, graph_type), ty: ty.clone() })
    }
}

/// Adds a statement just before `next`.
fn insert_before(graph: &mut Graph, next: NodeId, op: Op, operands: Vec<NodeId>, ty: Type) -> NodeId {
    let added = graph.add(op, operands, ty, graph.nodes[next].span);
    for block in &mut graph.blocks {
        if let Some(at) = block.nodes.iter().position(|&node| node == next) {
            block.nodes.insert(at, added);
        }
    }
    added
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
