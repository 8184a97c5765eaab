//! Turns one function into a graph.
//!
//! Whatever has a meaning is given one here, or is left over to be compared between the sides, or is reported as
//! unsupported. Only what `treatments.tsv` lists as inert is passed over.

mod adaptors;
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
mod disclosure;
mod edges;
mod floats;
mod frame;
mod fresh_results;
mod globals;
mod initializes;
mod inline;
mod inline_plan;
mod instructions;
mod interface;
mod intrinsic_effects;
mod intrinsics;
mod labels;
mod leftovers;
mod library;
mod linkage;
mod locations;
mod markers;
mod memory;
mod metadata;
mod opaque;
mod opaque_calls;
mod output;
mod pairwise;
mod ranges;
mod registers;
mod releases;
mod scopes;
mod spelling;
mod strings;
mod subnormals;
mod treatments;
mod types;

pub use crate::builder::Failure;
pub use inline_plan::InlinePlan;
pub use interface::{Interface, compare};
pub use intrinsics::x86_name;
pub use library::library_call_changes;
pub use linkage::may_simplify;

use super::syntax::{self, Function, Value, ValueKind};
use super::{Release, Unit};
use crate::builder::{Builder, Outcome, invalid, unsupported};
use crate::graph::{Effect, FnAttr, Graph, Input, MAX_POINTER_ARGUMENTS, NodeId, Op, Pointee, Scalar, Target, Type};
use crate::read::c_library::{BuiltinKind, CallChanges};
use crate::source::Span;
use crate::verdict::LlvmDoubt;
use attributes::ValueAttributes;
use edges::SplitEdges;
use frame::{BodyCopy, Frame};
use globals::Globals;
use interface::Facts;
use metadata::MetadataReader;
use rustc_hash::FxHashMap;
use std::cell::{Cell, OnceCell, RefCell};
use types::Types;

pub struct Lowered {
    pub graph: Graph,
    pub interface: Interface,
    pub uses_vscale: bool,
    /// As the other side of a pair it might have been lowered in another way.
    pub minds_side: bool,
}

#[derive(Clone, Copy)]
pub struct Settings<'c> {
    pub release: Release,
    pub vscale: u32,
    /// Where the sides call the C library differently, what can be worked out of a call is.
    pub library_calls: &'c CallChanges,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

/// What is the same for every body in the module.
pub struct ModuleContext<'u, 'a> {
    unit: &'u Unit<'a>,
    settings: Settings<'u>,
    /// The graph is for one value of `vscale` only.
    uses_vscale: Cell<bool>,
    side: Side,
    minds_side: Cell<bool>,
    extents: RefCell<FxHashMap<syntax::Type<'a>, types::Extent>>,
    /// By the address of a structure's fields in the module, and whether it is packed.
    offsets: RefCell<FxHashMap<(*const [syntax::Type<'a>], bool), types::FieldOffsets>>,
}

impl ModuleContext<'_, '_> {
    fn vscale(&self) -> u32 {
        self.uses_vscale.set(true);
        self.settings.vscale
    }

    /// Only `before` may lose a promise.
    fn is_before(&self) -> bool {
        self.minds_side.set(true);
        self.side == Side::Before
    }
}

/// Lowers instructions. Whatever needs only one of these parts is a method of that part.
struct Lowering<'u, 'a> {
    context: &'u ModuleContext<'u, 'a>,
    /// The one that the graph is of.
    function: &'u Function<'a>,
    graph: Builder,
    /// That of the body in hand. `inline` holds those of its callers.
    frame: Frame<'a>,
    last_copy: BodyCopy,
    edges: SplitEdges,
    globals: Globals<'a>,
    metadata: MetadataReader<'u, 'a>,
    facts: Facts,
    labels: OnceCell<Option<labels::Labels<'a>>>,
}

pub fn function(unit: &Unit, name: &str, side: Side, settings: Settings, plan: InlinePlan) -> Outcome<Lowered> {
    let function = unit.module.function(name).expect("only defined functions are paired");
    let target = Target {
        big_endian: unit.layout.big_endian,
        dead_stack_reads_poison: settings.release.dead_stack_reads_poison(),
        forbids_new_stores: true,
        has_undef_bits: true,
    };
    let (uses_vscale, minds_side, extents, offsets) = Default::default();
    let context = &ModuleContext { unit, settings, uses_vscale, side, minds_side, extents, offsets };
    let has_stack = function.signature.variadic
        || function.parameters.iter().any(|parameter| attributes::has(&parameter.attributes, "byval"))
        || function.blocks.iter().flat_map(|block| &block.instructions).any(|it| it.opcode == "alloca");
    let frame = Frame::new(unit.function_attributes(&function.attributes)?, has_stack, plan);
    let graph = Builder::new(Graph::new(unit.source.clone(), target, Type::void()), Some(Graph::ENTRY), function.span);
    let metadata = MetadataReader::new(unit, settings.release, function);
    let (last_copy, edges, globals, facts, labels) = Default::default();
    Lowering { context, function, graph, frame, last_copy, edges, globals, metadata, facts, labels }
        .function(name, function)
}

impl<'u, 'a> Lowering<'u, 'a> {
    fn function(mut self, name: &str, function: &Function<'a>) -> Outcome<Lowered> {
        let blocks = self.frame.declare_blocks(function, &mut self.graph)?;
        let contract = self.context.unit.terms.contracts.get(name).filter(|it| it.concerns_body());
        let adapted = contract.and_then(|contract| self.adapted_header(function, contract));
        let header = adapted.as_ref().unwrap_or(function);
        let parameters = self.header(name, header)?;
        contract.map_or(Ok(()), |contract| self.enter_by(contract, [function, header]))?;
        let entry = self.graph.blocks[Graph::ENTRY].nodes.iter().copied();
        let initializes: Vec<_> =
            entry.filter(|&it| matches!(self.graph.nodes[it].op, Op::Effect(Effect::Clobber { .. }))).collect();
        self.lower_blocks(blocks)?;
        let graph = &mut self.graph;
        self.frame.resolve_forward_references(graph)?;
        self.edges.repair_phis(graph);
        scopes::remove_stand_ins(&self.facts.stand_ins, graph);
        if !self.metadata.scope_names.is_empty() {
            scopes::prune(graph);
        }
        releases::drop_idle_marks(graph, None);
        graph.check()?;
        self.facts.convergence.mark_loops(graph);
        self.facts.model.indirect_lifetimes = memory::mark_lifetimes(graph);
        initializes::settle(&initializes, &self.facts.initialised, || self.context.is_before(), graph);
        self.require_dropped_results_unused();
        self.initialise_globals()?;
        let interface = self.interface(header, &parameters)?;
        let (uses_vscale, minds_side) = (self.context.uses_vscale.get(), self.context.minds_side.get());
        Ok(Lowered { interface, uses_vscale, minds_side, graph: self.graph.finish() })
    }

    fn types(&self) -> Types<'u, 'a> {
        Types { context: self.context, null_is_valid: self.frame.attributes.null_is_valid }
    }

    /// Takes in the result type, the function's promises and its parameters, and gives the parameters' attributes.
    fn header(&mut self, name: &str, function: &Function<'a>) -> Outcome<Vec<ValueAttributes<'a>>> {
        self.graph.result = self.types().value_type(&function.signature.result, function.span)?;
        self.frame.result_attributes = self.types().value_attributes(&[&function.leading], &self.graph.result)?;
        self.graph.attributes.function = self.frame.attributes.set - FnAttr::Speculatable;
        if self.context.unit.only_calls(name) {
            self.frame.result_attributes.drop_local_convention();
        }
        self.context.unit.note_callers(name, function, &mut self.graph);
        if library::builtin_kind(name) != BuiltinKind::NotBuiltin {
            self.graph.doubt(LlvmDoubt::DefinesLibraryFunction(name.into()));
        }
        let demands = self.context.unit.demands.get(name);
        let parameters = function.parameters.iter().zip(&function.signature.parameters).enumerate();
        let mut all: Vec<_> = parameters
            .map(|(at, (own, ty))| self.parameter(at, own, demands.map_or(&[], |all| &all[at]), ty))
            .collect::<Outcome<_>>()?;
        if self.context.unit.only_calls(name) {
            all.iter_mut().for_each(ValueAttributes::drop_local_sret);
        }
        Ok(all)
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
        let ty = self.types().value_type(ty, span)?;
        if index >= MAX_POINTER_ARGUMENTS && ty.lanes().iter().any(|lane| matches!(lane, Scalar::Pointer(_))) {
            return unsupported(span, format!("a pointer after the first {MAX_POINTER_ARGUMENTS} arguments"));
        }
        let attributes = self.types().value_attributes(&[&parameter.attributes, demands], &ty)?;
        let copy = attributes.byval.as_ref().map(|ty| self.types().extent(ty, span)).transpose()?;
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
        let value = attributes.constrain(node, &mut self.graph)?;
        attributes.clobber_initialized(value, &mut self.graph);
        self.frame.returned = self.frame.returned.or(attributes.returned.then_some(value));
        self.frame.define(&parameter.name, value, span).map(|()| attributes)
    }

    fn operand(&mut self, value: &Value<'a>) -> Outcome<NodeId> {
        let ty = self.types().value_type(&value.ty, value.span)?;
        let node = self.at(value.span, |this| match &value.kind {
            ValueKind::Local(name) if this.graph.block.is_none() => {
                invalid(value.span, format!("`%{name}` is not a constant"))
            }
            ValueKind::Local(name) => Ok(this.frame.value(name, &ty, &mut this.graph)),
            _ => this.outside_blocks(|this| this.constant(value, ty.clone())),
        })?;
        self.graph.require_type(node, &ty, value.span).map(|()| node)
    }

    fn operands(&mut self, values: &[Value<'a>]) -> Outcome<Vec<NodeId>> {
        let mut nodes = Vec::with_capacity(values.len());
        for value in values {
            nodes.push(self.operand(value)?);
        }
        Ok(nodes)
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
}
