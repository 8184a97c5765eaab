//! Turns a pair of DAGs into a pair of graphs, each of one block.
//!
//! A node that is not understood becomes an uninterpreted function, or an event if it has a chain.

mod atomics;
mod build;
mod control;
mod convention;
mod events;
mod frames;
mod leaves;
mod library;
mod memory;
mod objects;
mod operations;
mod order;
mod promises;
mod remainder;
mod strict;
mod structured;
mod symbols;
mod variants;
mod vectors;

use super::constants::value_type;
use super::log::{Floats, Function};
use super::memory_operand::MemoryOperand;
use super::syntax::{Dag, Id, Node, Use};
use super::target::Target;
use crate::builder::{Builder, Failure, Outcome};
use crate::graph::{self, Effect, Exit, Flat, Graph, NodeId, Op, Scalar, Type};
use crate::read::{Content, Options};
use crate::source::{Source, Span};
use crate::verdict::{DagAssumption, DagDoubt, DagGap, Doubt};
use index_vec::{IndexVec, index_vec};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use variants::Variant;

/// The order of the nodes is kept as a matrix.
const MAX_NODES: usize = 30_000;

pub struct Setting<'a> {
    pub target: &'a Target,
    pub options: &'a Options,
    /// The first stages of the function's blocks, as far as they are known.
    pub initials: &'a [&'a Dag<'a>],
    /// All known stages of this block.
    pub relatives: &'a [&'a Dag<'a>],
    /// This block's first stage is among `initials`.
    pub knows_first_stage: bool,
}

#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub source: &'a Arc<Source>,
    pub function: &'a Function<'a>,
    pub dag: &'a Dag<'a>,
}

/// What the two sides must number alike, and what `before` leaves for `after` to compare itself with.
#[derive(Default)]
struct Shared {
    inputs: IndexSet<(String, Type)>,
    address_width: Option<u32>,
    /// Where `before` has its constrained operations, and its calls of float routines.
    constrained: Vec<order::Position>,
    routines: Vec<(String, order::Position)>,
    /// The physical registers that `before` passes or reads without glue.
    unglued: IndexSet<String>,
}

struct Lowering<'a, 's> {
    setting: &'a Setting<'a>,
    target: &'a Target,
    dag: &'a Dag<'a>,
    other: &'a Dag<'a>,
    shared: &'s mut Shared,
    objects: &'s objects::Objects<'a>,
    origins: &'s IndexVec<Id, objects::Origin>,
    vocabulary: &'s promises::Vocabulary<'a>,
    is_after: bool,
    variant: Variant,
    graph: Builder,
    /// The results of each node, but for chains and glue.
    values: IndexVec<Id, Vec<Option<NodeId>>>,
    inputs: FxHashMap<usize, NodeId>,
    order: order::Order,
    control: control::Control<'a>,
    events: Vec<events::Summary>,
    latest_event_node: Option<Id>,
    /// Where there is an event that need not follow the one before it.
    unordered_events: Option<Doubt>,
    /// The events that may never return, and how many of them the latest nodes of the graph follow.
    exits: Vec<Id>,
    exits_passed: usize,
    exceptions: IndexMap<order::Position, NodeId>,
    remainder: remainder::Remainder,
    /// For each scratch object in use, how far the accesses at constant offsets have reached.
    extents: FxHashMap<objects::ObjectId, u64>,
    /// The node being lowered.
    id: Id,
    /// Those of its flags that its lowering has given a meaning.
    read_flags: Vec<&'a str>,
}

pub fn pair<'a>(setting: &'a Setting<'a>, sides: [Side<'a>; 2]) -> Content {
    if sides[0].dag.is_same_as(sides[1].dag) {
        return Content::Identical(
            sides[0].dag.nodes.iter().filter_map(leaves::rounding_assumption).map(Into::into).take(1).collect(),
        );
    }
    if sides.iter().any(|side| side.dag.nodes.len() > MAX_NODES) {
        return Content::Unsupported(format!("a DAG of more than {MAX_NODES} nodes"));
    }
    let vscales = variants::Vscales::of(setting, sides);
    let lower = |variant| {
        let mut graphs = both(setting, sides, variant)?;
        graphs[0].assumptions.extend(vscales.assumption.clone());
        graphs[0].gaps.extend(vscales.gap.clone().map(Into::into));
        Ok(graphs)
    };
    let variants = Variant::all(&vscales, sides).into_iter().map(lower).collect::<Result<_, Content>>();
    variants.map_or_else(|unsupported| unsupported, Content::Function)
}

/// The two graphs, or what is not supported.
fn both<'a>(setting: &'a Setting<'a>, sides: [Side<'a>; 2], variant: Variant) -> Result<[Graph; 2], Content> {
    let (objects, origins) = objects::Objects::survey(setting, sides);
    let (mut shared, vocabulary) = (Shared::default(), promises::Vocabulary::of(sides.map(|side| side.dag)));
    let mut lower = |at: usize| {
        let (dag, target) = (sides[at].dag, setting.target);
        let layout = graph::Target { big_endian: target.big_endian, ..graph::Target::default() };
        let mut graph = Graph::new(sides[at].source.clone(), layout, Type::void());
        let block = graph.add_block("", dag.nodes[dag.root()].span);
        let mut lowering = Lowering {
            setting,
            target,
            dag,
            other: sides[1 - at].dag,
            shared: &mut shared,
            objects: &objects,
            origins: &origins[at],
            vocabulary: &vocabulary,
            is_after: at == 1,
            variant,
            graph: Builder::new(graph, Some(block), Span::default()),
            values: index_vec![Vec::new(); dag.nodes.len()],
            inputs: FxHashMap::default(),
            order: order::Order::of(dag),
            control: control::Control::default(),
            events: Vec::new(),
            latest_event_node: None,
            unordered_events: None,
            extents: FxHashMap::default(),
            exits: Vec::new(),
            exits_passed: 0,
            exceptions: IndexMap::new(),
            remainder: remainder::Remainder::default(),
            id: dag.root(),
            read_flags: Vec::new(),
        };
        let (span, what) = match lowering.run() {
            Ok(()) => return Ok(lowering.into_lowered()),
            Err(Failure::Invalid(error)) => (error.span, lowering.misfit()),
            Err(Failure::Unsupported(span, what)) => (span, what),
        };
        Err(Content::unsupported(sides[at].source, span, &what))
    };
    let [before, after] = [lower(0)?, lower(1)?];
    let doubt = events::doubt_about_change(&before.events, &after.events).map(Doubt::from);
    let doubt = doubt.or(before.unordered_events.clone());
    let gaps = remainder::Remainder::gap(&before.remainder, &after.remainder).into_iter().chain(objects.gaps());
    let [mut before, after] = [before, after].map(|side| side.with_inputs(&shared));
    before.doubts.extend(doubt);
    gaps.for_each(|gap| before.note_gap(gap));
    before.doubts.extend(variant.has_poison_byte.then_some(DagDoubt::PoisonInMemory.into()));
    qualify(&mut before, &after, setting.target, sides[0].function);
    Ok([before, after])
}

/// Adds what the verdict owes to the block's surroundings.
fn qualify(before: &mut Graph, after: &Graph, target: &Target, function: &Function) {
    before.doubts.extend(target.is_guess.then_some(DagDoubt::UnknownTarget.into()));
    before.assumptions.extend(target.assumption.clone().map(Into::into));
    let has_floats = |graph: &Graph| {
        let is_float = |node: &graph::Node| matches!(node.ty.element(), Some(Scalar::Float(_)));
        let mut operations = graph.nodes.iter().filter(|node| matches!(node.op, Op::Encoded(_)));
        operations.any(|node| is_float(node) || node.operands.iter().any(|&operand| is_float(&graph.nodes[operand])))
    };
    match function.floats {
        Some(Floats::Flushing) if has_floats(before) || has_floats(after) => {
            before.doubt(DagDoubt::RelaxedFloats);
            before.note_gap(DagGap::FlushedSubnormals);
        }
        Some(Floats::Relaxed) if has_floats(before) => before.doubt(DagDoubt::RelaxedFloats),
        None if has_floats(before) => before.assume(DagAssumption::ExactFloats),
        _ => {}
    }
    before.assume(DagAssumption::DefinedInputs);
}

struct Lowered {
    graph: Graph,
    inputs: FxHashMap<usize, NodeId>,
    events: Vec<events::Summary>,
    unordered_events: Option<Doubt>,
    remainder: remainder::Remainder,
}

impl Lowered {
    /// Gives the graph the inputs that only the other side uses, too.
    fn with_inputs(mut self, shared: &Shared) -> Graph {
        for (index, (name, ty)) in shared.inputs.iter().enumerate() {
            let start = self.graph.blocks[Graph::ENTRY].exit_span;
            let node = self.inputs.get(&index).copied();
            let node = node.unwrap_or_else(|| build::add_input(&mut self.graph, index, name, ty, start));
            self.graph.inputs.push(node);
        }
        self.graph
    }
}

/// Whether what the node has in angle brackets is of a kind that some lowering reads.
fn has_known_details(node: &Node) -> bool {
    match (node.opcode, MemoryOperand::of(node)) {
        (opcode, Some(operand)) => operand.suits(opcode),
        ("vector_shuffle" | "lifetime.start" | "lifetime.end", None) => true,
        _ => node.details.is_empty() || !node.has_chain() && node.bracketed().parse::<i128>().is_ok(),
    }
}

impl<'a> Lowering<'a, '_> {
    fn run(&mut self) -> Outcome<()> {
        for id in order::schedule(self.dag) {
            self.turn_to(id);
            let first_new = self.graph.nodes.next_idx();
            let mut values = self.lower()?.into_iter();
            let node = self.node();
            for result in 0..node.types.len() {
                let value =
                    self.result_type(id, result)?.map(|ty| values.next().filter(|&it| self.graph.type_of(it) == ty));
                let value = value.map(|value| value.ok_or_else(|| self.malformed())).transpose()?;
                if let Some(value) = value.filter(|&value| value >= first_new && !node.name.is_empty()) {
                    let name = if result == 0 { node.name.into() } else { format!("{}:{result}", node.name) };
                    self.graph.nodes[value].name.get_or_insert(name);
                }
                self.values[id].push(value);
            }
        }
        self.finish()?;
        let nothing = self.graph.emit(Op::Join, Vec::new(), Type::void());
        self.graph.blocks[Graph::ENTRY].exit = Exit::Return(nothing);
        Ok(())
    }

    fn into_lowered(self) -> Lowered {
        Lowered {
            graph: self.graph.finish(),
            inputs: self.inputs,
            events: self.events,
            unordered_events: self.unordered_events,
            remainder: self.remainder,
        }
    }

    /// Makes `id` the current node. It runs only if the exits that it follows return, wherever the schedule has put it.
    fn turn_to(&mut self, id: Id) {
        (self.id, self.graph.span) = (id, self.dag.nodes[id].span);
        self.read_flags.clear();
        let passed = self.exits.partition_point(|&exit| self.order.follows(id, exit));
        if std::mem::replace(&mut self.exits_passed, passed) != passed {
            let exits = u16::try_from(passed).expect("there are no more exits than nodes");
            self.graph.perform(Effect::Flat(Flat::Past(exits)), Vec::new());
        }
    }

    /// The values of the current node.
    fn lower(&mut self) -> Outcome<Vec<NodeId>> {
        self.require_scratch_stays_private()?;
        if self.node().operands.is_empty() {
            return self.leaf();
        }
        let node = self.node();
        if !promises::has_known_flags(node) || !has_known_details(node) {
            return self.unknown();
        }
        let attempts = [Self::control, Self::memory, Self::atomic, Self::structured, Self::vector, Self::operation];
        for attempt in attempts {
            if let Some(values) = attempt(self)? {
                return self.with_other_flags(values);
            }
        }
        self.unknown()
    }

    fn node(&self) -> &'a Node<'a> {
        &self.dag.nodes[self.id]
    }

    /// None for a chain, and for glue that carries nothing.
    fn result_type(&self, id: Id, result: usize) -> Outcome<Option<Type>> {
        let node = &self.dag.nodes[id];
        match (node.types[result], node.opcode) {
            ("glue", "addc" | "adde" | "subc" | "sube" | "carry_false") => Ok(Some(Type::BOOL)),
            // Older releases give AArch64's flags other types.
            ("glue", "AArch64ISD::ADDS" | "AArch64ISD::SUBS" | "AArch64ISD::ADCS" | "AArch64ISD::SBCS")
            | ("f16" | "f32" | "f64", "AArch64ISD::FCMP" | "AArch64ISD::STRICT_FCMP" | "AArch64ISD::STRICT_FCMPE") => {
                Ok(Some(Type::int(32)))
            }
            ("ch" | "glue", _) => Ok(None),
            ("Untyped", _) if node.operands.is_empty() => Ok(None),
            (name, _) => value_type(name, self.variant.vscale)
                .map(Some)
                .ok_or_else(|| self.refuse(&format!("the type `{name}`"))),
        }
    }

    fn result_types(&self) -> Outcome<Vec<Type>> {
        (0..self.node().types.len()).filter_map(|result| self.result_type(self.id, result).transpose()).collect()
    }

    /// The type of the first value of the current node.
    fn ty(&self) -> Outcome<Type> {
        self.result_types()?.into_iter().next().ok_or_else(|| self.malformed())
    }

    fn value(&self, operand: Use) -> Option<NodeId> {
        self.values[operand.node][operand.result]
    }

    /// The operands that are values, but for the number of an intrinsic.
    fn value_uses(&self) -> Vec<Use> {
        let uses = self.node().operands.iter().copied().filter(|&operand| self.value(operand).is_some());
        uses.skip(self.node().opcode.starts_with("llvm.").into()).collect()
    }

    fn operands(&self) -> Vec<NodeId> {
        self.value_uses().into_iter().filter_map(|operand| self.value(operand)).collect()
    }

    fn exactly<const N: usize>(&self) -> Outcome<[NodeId; N]> {
        self.operands().try_into().map_err(|_| self.malformed())
    }

    /// The operand at this position among the values, which must be a constant.
    fn number(&self, position: usize) -> Outcome<i128> {
        self.value_uses().get(position).and_then(|&operand| self.dag.number(operand)).ok_or_else(|| self.malformed())
    }

    fn refuse(&self, what: &str) -> Failure {
        Failure::Unsupported(self.node().span, what.into())
    }

    fn malformed(&self) -> Failure {
        self.refuse(&self.misfit())
    }

    /// A dump cannot be verified, so a node that is ill-typed for us counts as not supported.
    fn misfit(&self) -> String {
        format!("`{}` with these operands and types", self.node().opcode)
    }

    /// `doubt`, at the current node.
    fn placed(&self, doubt: DagDoubt) -> Doubt {
        let source = &self.graph.source;
        Doubt::At { doubt: Box::new(doubt.into()), file: source.name().into(), line: source.line(self.node().span) }
    }

    fn doubt(&mut self, doubt: DagDoubt) {
        let doubt = self.placed(doubt);
        self.graph.doubt(doubt);
    }

    /// The operands that are neither values nor edges: blocks, condition codes, types and register masks.
    fn labels(&self) -> Vec<&'a Node<'a>> {
        let labels = self.node().operands.iter().filter(|&&operand| self.dag.is_label(operand));
        labels.map(|label| &self.dag.nodes[label.node]).collect()
    }
}
