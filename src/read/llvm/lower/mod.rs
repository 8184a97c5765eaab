//! Turns one function into a graph.
//!
//! Whatever has a meaning is given one here, or is left over to be compared between the sides, or is reported as
//! unsupported. Only what `treatments.tsv` lists as inert is passed over.

mod allocators;
mod attributes;
mod call_labels;
mod call_sites;
mod calls;
mod composites;
mod computations;
mod constants;
mod constrained;
mod contradictions;
mod control;
mod convergence;
mod copies;
mod expansions;
mod floats;
mod globals;
mod initializes;
mod inline;
mod instructions;
mod interface;
mod intrinsic_effects;
mod intrinsics;
mod leftovers;
mod library;
mod linkage;
mod markers;
mod memory;
mod metadata;
mod opaque;
mod pairwise;
mod registers;
mod spelling;
mod strings;
mod subnormals;
mod treatments;
mod types;

pub use crate::builder::Failure;
pub use expansions::Expansions;
pub use interface::compare;
pub use intrinsics::x86_name;
pub use library::library_call_changes;

use super::lexer::Name;
use super::syntax::{self, Function, Value, ValueKind};
use super::{Release, Unit};
use crate::builder::{Builder, Outcome, invalid, unsupported};
use crate::graph::{BlockId, FnAttr, Graph, Input, MAX_POINTER_ARGUMENTS, NodeId, Op, Pointee, Scalar, Target, Type};
use crate::read::c_library::{BuiltinKind, CallChanges};
use crate::source::Span;
use crate::verdict::LlvmDoubt;
use attributes::{FunctionAttributes, ValueAttributes};
use indexmap::IndexSet;
use interface::Interface;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};

pub struct Lowered {
    pub graph: Graph,
    pub interface: Interface,
    pub uses_vscale: bool,
    notes: pairwise::Notes,
}

#[derive(Clone, Copy)]
pub struct Settings<'c> {
    pub release: Release,
    pub vscale: u32,
    /// Only `before` may lose a promise.
    pub is_before: bool,
    /// Where the sides call the C library differently, what can be worked out of a call is.
    pub library_calls: &'c CallChanges,
}

struct Lowering<'u, 'a> {
    unit: &'u Unit<'a>,
    graph: Builder,
    attributes: FunctionAttributes,
    result_attributes: ValueAttributes<'a>,
    settings: Settings<'u>,
    uses_vscale: Cell<bool>,
    /// The argument that the function promises to return.
    returned: Option<NodeId>,
    values: FxHashMap<Name<'a>, NodeId>,
    /// Stand-ins for values that were used before the line that defines them.
    forward: Vec<(Name<'a>, NodeId)>,
    /// The blocks that the entry reaches.
    labels: FxHashMap<Name<'a>, BlockId>,
    /// The flags of phis, which are applied once all the phis of their block are there.
    pending_phis: Vec<(Name<'a>, NodeId, floats::FastMath)>,
    /// For an edge out of an `invoke`: the block that was put on it.
    detours: FxHashMap<(BlockId, BlockId), BlockId>,
    /// In the order of the graph's globals.
    globals: IndexSet<Name<'a>>,
    has_private_variable: bool,
    /// A call that is marked `tail` has something on the stack to keep off.
    tail_matters: bool,
    /// What `initializes` says of the function's own arguments.
    initialized: Vec<NodeId>,
    notes: pairwise::Notes,
    /// What the graph does not show, gathered for the [`Interface`].
    callees: call_sites::Callees,
    convergence: convergence::Convergence,
    copies: copies::Copies,
    inlined: Vec<(String, leftovers::Leftovers)>,
    markers: Vec<markers::Marker>,
    reads_constant_tag: bool,
    context: markers::Context,
    /// The metadata nodes that stand only for themselves, with the copy of a body that they are in.
    node_identities: IndexSet<(usize, &'a str)>,
    extents: RefCell<FxHashMap<syntax::Type<'a>, types::Extent>>,
    /// With the copy of a body that they are in.
    scope_names: IndexSet<(usize, &'a str)>,
    type_fingerprints: FxHashMap<&'a str, u64>,
    /// The calls of the body in hand that are to be lowered as their callees' bodies, and how many have been.
    expansions: Expansions,
    instances: usize,
    frame: Option<inline::Frame>,
    /// Of the `invoke` that has just been expanded.
    ending: Option<inline::Ending>,
    /// What such an `invoke` throws, by the edge to its landing pad.
    thrown: FxHashMap<(BlockId, BlockId), NodeId>,
    /// For a block that an expanded call has split, its last part.
    last_parts: FxHashMap<BlockId, BlockId>,
}

pub fn function(unit: &Unit, name: &str, settings: Settings, expansions: Expansions) -> Outcome<Lowered> {
    let function = unit.module.function(name).expect("only defined functions are paired");
    let target = Target {
        big_endian: unit.layout.big_endian,
        dead_stack_reads_poison: settings.release.dead_stack_reads_poison(),
        forbids_new_stores: true,
        has_undef_bits: true,
    };
    let mut lowering = Lowering {
        unit,
        settings,
        attributes: unit.function_attributes(&function.attributes)?,
        result_attributes: ValueAttributes::default(),
        graph: Builder::new(Graph::new(unit.source.clone(), target, Type::void()), Some(Graph::ENTRY), function.span),
        uses_vscale: Cell::default(),
        returned: None,
        values: FxHashMap::default(),
        forward: Vec::new(),
        labels: FxHashMap::default(),
        pending_phis: Vec::new(),
        detours: FxHashMap::default(),
        globals: IndexSet::new(),
        extents: RefCell::default(),
        has_private_variable: false,
        tail_matters: function.signature.variadic
            || function.parameters.iter().any(|parameter| attributes::has(&parameter.attributes, "byval"))
            || function.blocks.iter().flat_map(|block| &block.instructions).any(|it| it.opcode == "alloca"),
        initialized: Vec::new(),
        notes: pairwise::Notes::default(),
        callees: Default::default(),
        convergence: Default::default(),
        copies: Default::default(),
        inlined: Vec::new(),
        markers: Vec::new(),
        reads_constant_tag: false,
        context: Default::default(),
        node_identities: IndexSet::new(),
        scope_names: IndexSet::new(),
        type_fingerprints: FxHashMap::default(),
        expansions,
        instances: 0,
        frame: None,
        ending: None,
        thrown: FxHashMap::default(),
        last_parts: FxHashMap::default(),
    };
    lowering.context = lowering.context_of(function);
    let blocks = lowering.declare_blocks(function)?;
    let parameters = lowering.header(name, function)?;
    lowering.lower_blocks(blocks)?;
    lowering.resolve_forward_uses()?;
    lowering.take_detours();
    lowering.deliver_exceptions();
    lowering.graph.check().map_err(Failure::Invalid)?;
    lowering.mark_convergent_loops();
    lowering.mark_lifetimes();
    lowering.settle_initializes();
    lowering.initialise_globals()?;
    Ok(Lowered {
        interface: lowering.interface(function, &parameters)?,
        uses_vscale: lowering.uses_vscale.get(),
        notes: lowering.notes,
        graph: lowering.graph.finish(),
    })
}

impl<'a> Lowering<'_, 'a> {
    /// Takes in the result type, the function's promises and its parameters, and gives the parameters' attributes.
    fn header(&mut self, name: &str, function: &Function<'a>) -> Outcome<Vec<ValueAttributes<'a>>> {
        self.graph.result = self.value_type(&function.signature.result, function.span)?;
        self.result_attributes = self.value_attributes(&[&function.leading], &self.graph.result)?;
        self.graph.attributes.function = self.attributes.set - FnAttr::Speculatable;
        if self.unit.only_calls(name) {
            self.result_attributes.drop_local_convention();
        }
        self.note_callers(name, function);
        if library::builtin_kind(name) != BuiltinKind::NotBuiltin {
            self.graph.doubt(LlvmDoubt::DefinesLibraryFunction(name.into()));
        }
        let demands = self.unit.demands.get(name);
        let parameters = function.parameters.iter().zip(&function.signature.parameters).enumerate();
        parameters.map(|(at, (own, ty))| self.parameter(at, own, demands.map_or(&[], |all| &all[at]), ty)).collect()
    }

    fn parameter(
        &mut self,
        index: usize,
        parameter: &syntax::Parameter<'a>,
        demands: &[syntax::Attribute<'a>],
        ty: &syntax::Type<'a>,
    ) -> Outcome<ValueAttributes<'a>> {
        let span = parameter.span;
        self.graph.span = span;
        let ty = self.value_type(ty, span)?;
        if index >= MAX_POINTER_ARGUMENTS && ty.lanes().iter().any(|lane| matches!(lane, Scalar::Pointer(_))) {
            return unsupported(span, format!("a pointer after the first {MAX_POINTER_ARGUMENTS} arguments"));
        }
        let attributes = self.value_attributes(&[&parameter.attributes, demands], &ty)?;
        let copy = attributes.byval.as_ref().map(|ty| self.extent(ty, span)).transpose()?;
        self.graph.attributes.forbidden_uses.push(attributes.never);
        self.graph.pointees.push(Pointee {
            noalias: attributes.noalias && matches!(ty, Type::Scalar(_)),
            byval: copy.map(|extent| (extent.size, attributes.alignment.unwrap_or(extent.alignment))),
            stays_alive: attributes.dereferenceable > 0 || attributes.dereferenceable_or_null > 0,
        });
        let input = Input {
            index: index as u32,
            may_be_poison: !attributes.is_defined(),
            may_be_undef: !attributes.is_defined(),
        };
        let node = self.graph.leaf(Op::Input(input), ty);
        self.graph.inputs.push(node);
        self.graph.nodes[node].name = Some(format!("%{}", parameter.name));
        let value = self.constrain(node, &attributes)?;
        let claims = self.forget_initialized(value, &attributes);
        self.initialized.extend(claims);
        self.returned = self.returned.or(attributes.returned.then_some(value));
        self.define(&parameter.name, value, span).map(|()| attributes)
    }

    fn integer(&mut self, width: u32, value: u64) -> NodeId {
        self.graph.constant(Type::int(width), value.into())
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
        // A name can stand for another value as it is, and that one may have been used early too.
        let last = |node| {
            std::iter::successors(Some(node), |node| resolved.get(node).copied()).take(resolved.len() + 1).last()
        };
        self.graph.replace_uses(|node| last(node).unwrap_or(node));
        Ok(())
    }

    fn require_type(&self, node: NodeId, expected: &Type, span: Span) -> Outcome<()> {
        let actual = self.graph.type_of(node);
        if actual == *expected { Ok(()) } else { invalid(span, format!("this is {actual}, not {expected}")) }
    }

    fn operand(&mut self, value: &Value<'a>) -> Outcome<NodeId> {
        self.at(value.span, |this| this.operand_here(value))
    }

    fn operand_here(&mut self, value: &Value<'a>) -> Outcome<NodeId> {
        let ty = self.value_type(&value.ty, value.span)?;
        let node = match &value.kind {
            ValueKind::Local(name) if self.graph.block.is_none() => {
                return invalid(value.span, format!("`%{name}` is not a constant"));
            }
            ValueKind::Local(name) if let Some(&node) = self.values.get(name) => node,
            ValueKind::Local(name) => {
                self.forward.push((name.clone(), self.graph.nodes.next_idx()));
                return Ok(self.graph.leaf(Op::Poison, ty));
            }
            _ => self.outside_blocks(|this| this.constant(value, ty.clone()))?,
        };
        self.require_type(node, &ty, value.span).map(|()| node)
    }

    fn operands(&mut self, values: &[Value<'a>]) -> Outcome<Vec<NodeId>> {
        values.iter().map(|value| self.operand(value)).collect()
    }

    /// Lowers something that has its own place in the text.
    fn at<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.graph.span, span);
        let lowered = lower(self);
        self.graph.span = outer;
        lowered
    }

    fn outside_blocks<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let block = self.graph.block.take();
        let lowered = lower(self);
        self.graph.block = block;
        lowered
    }

    fn written_type(&self, instruction: &syntax::Instruction<'a>) -> Outcome<Type> {
        let Some(ty) = &instruction.ty else { return invalid(instruction.span, "the type of the result is missing") };
        self.value_type(ty.call_result(), instruction.span)
    }
}
