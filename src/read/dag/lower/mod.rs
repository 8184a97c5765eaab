//! Turns a pair of DAGs into a pair of graphs, each of one block.
//!
//! A node that is not understood becomes an uninterpreted function, or an event if it has a chain.

mod atomics;
mod build;
mod control;
mod events;
mod leaves;
mod library;
mod memory;
mod objects;
mod operations;
mod order;
mod structured;
mod vectors;

use super::constants::value_type;
use super::log::Function;
use super::syntax::{Dag, Id, Node, Use};
use super::target::{Architecture, Target};
use crate::graph::{self, Exit, Graph, NodeId, Op, Scalar, Type};
use crate::read::{Content, Options};
use crate::source::Source;
use index_vec::{IndexVec, index_vec};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use std::sync::Arc;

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

/// What is not supported.
struct Refusal(String);

type Outcome<T> = Result<T, Refusal>;

/// What the two sides must number alike.
#[derive(Default)]
struct Shared {
    inputs: IndexSet<(String, Type)>,
    address_width: Option<u32>,
}

struct Lowering<'a, 's> {
    setting: &'a Setting<'a>,
    target: &'a Target,
    dag: &'a Dag<'a>,
    other: &'a Dag<'a>,
    shared: &'s mut Shared,
    objects: &'s objects::Objects<'a>,
    origins: &'s IndexVec<Id, objects::Origin>,
    is_after: bool,
    vscale: u32,
    graph: Graph,
    /// The results of each node, but for chains and glue.
    values: IndexVec<Id, Vec<Option<NodeId>>>,
    inputs: FxHashMap<usize, NodeId>,
    order: order::Order,
    control: control::Control<'a>,
    events: Vec<events::Summary>,
    latest_event_node: Option<Id>,
    /// Where there is an event that need not follow the one before it.
    unordered_events: Option<String>,
    /// For each scratch object in use, how far the accesses at constant offsets have reached.
    extents: FxHashMap<objects::ObjectId, u64>,
    /// The node being lowered.
    id: Id,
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
    let types = sides.iter().flat_map(|side| &side.dag.nodes).flat_map(|node| &node.types);
    let is_scalable = types.into_iter().any(|ty| ty.starts_with("nxv"))
        || sides.iter().flat_map(|side| &side.dag.nodes).any(|node| node.opcode == "vscale");
    let vscales = match (is_scalable, setting.options.vscale, setting.target.architecture) {
        (false, ..) => vec![1],
        (_, Some(vscale), _) => vec![vscale],
        (_, _, Architecture::RiscV) => vec![2, 4],
        _ => vec![1, 2, 4],
    };
    let lengths = is_scalable
        .then(|| format!("vscale is {}", vscales.iter().map(u32::to_string).collect::<Vec<_>>().join(" or ")));
    let variant = |&vscale: &u32| {
        let mut graphs = both(setting, sides, vscale)?;
        graphs[0].assumptions.extend(lengths.clone().map(Into::into));
        Ok(graphs)
    };
    match vscales.iter().map(variant).collect() {
        Ok(variants) => Content::Function(variants),
        Err(Refusal(what)) => Content::Unsupported(what),
    }
}

fn both<'a>(setting: &'a Setting<'a>, sides: [Side<'a>; 2], vscale: u32) -> Outcome<[Graph; 2]> {
    let (objects, origins) = objects::Objects::survey(setting, sides);
    let mut shared = Shared::default();
    let mut lower = |at: usize| {
        let (dag, target) = (sides[at].dag, setting.target);
        let layout = graph::Target { big_endian: target.big_endian, ..graph::Target::default() };
        let mut graph = Graph::new(sides[at].source.clone(), layout, Type::void());
        graph.add_block("", dag.nodes[dag.root()].span);
        let lowering = Lowering {
            setting,
            target,
            dag,
            other: sides[1 - at].dag,
            shared: &mut shared,
            objects: &objects,
            origins: &origins[at],
            is_after: at == 1,
            vscale,
            graph,
            values: index_vec![Vec::new(); dag.nodes.len()],
            inputs: FxHashMap::default(),
            order: order::Order::of(dag),
            control: control::Control::default(),
            events: Vec::new(),
            latest_event_node: None,
            unordered_events: None,
            extents: FxHashMap::default(),
            id: dag.root(),
        };
        lowering.run()
    };
    let [before, after] = [lower(0)?, lower(1)?];
    let unordered =
        before.unordered_events.as_ref().map(|place| format!("events with no order may be exchanged ({place})"));
    let doubt = events::doubt_about_change(&before.events, &after.events).or(unordered);
    let [mut before, after] = [before, after].map(|side| side.with_inputs(&shared));
    before.doubts.extend(doubt.map(Into::into));
    before.doubts.extend(setting.target.is_guess.then(|| "the target is not known; give --target".into()));
    before.assumptions.extend(setting.target.assumption.clone().map(Into::into));
    let has_floats = before
        .nodes
        .iter()
        .any(|node| matches!(&node.op, Op::Encoded(_)) && matches!(node.ty.element(), Some(Scalar::Float(_))));
    match sides[0].function.relaxes_floats {
        _ if !has_floats => {}
        Some(false) => {}
        Some(true) => before.doubt("the function's attributes relax the rules for floats"),
        None => before.assumptions.push("no attribute of the function relaxes the rules for floats".into()),
    }
    before.assumptions.push("registers and memory that come from outside the block hold no undef or poison".into());
    Ok([before, after])
}

struct Lowered {
    graph: Graph,
    inputs: FxHashMap<usize, NodeId>,
    events: Vec<events::Summary>,
    unordered_events: Option<String>,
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

impl<'a> Lowering<'a, '_> {
    fn run(mut self) -> Outcome<Lowered> {
        for id in order::schedule(self.dag) {
            self.id = id;
            let first_new = self.graph.nodes.next_idx();
            let mut values = self.lower()?.into_iter();
            let node = self.node();
            for result in 0..node.types.len() {
                let value = self.result_type(id, result)?.map(|ty| values.next().filter(|&it| self.type_of(it) == ty));
                let value = value.map(|value| value.ok_or_else(|| self.malformed())).transpose()?;
                if let Some(value) = value.filter(|&value| value >= first_new && !node.name.is_empty()) {
                    let name = if result == 0 { node.name.into() } else { format!("{}:{result}", node.name) };
                    self.graph.nodes[value].name.get_or_insert(name);
                }
                self.values[id].push(value);
            }
        }
        self.finish()?;
        let nothing = self.emit(Op::Join, Vec::new(), Type::void());
        self.graph.blocks[Graph::ENTRY].exit = Exit::Return(nothing);
        Ok(Lowered {
            graph: self.graph,
            inputs: self.inputs,
            events: self.events,
            unordered_events: self.unordered_events,
        })
    }

    /// The values of the current node.
    fn lower(&mut self) -> Outcome<Vec<NodeId>> {
        self.require_scratch_stays_private()?;
        if self.node().operands.is_empty() {
            return self.leaf();
        }
        let attempts = [Self::control, Self::memory, Self::atomic, Self::structured, Self::vector, Self::operation];
        for attempt in attempts {
            if let Some(values) = attempt(self)? {
                return Ok(values);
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
            (name, _) => {
                value_type(name, self.vscale).map(Some).ok_or_else(|| self.refuse(&format!("the type `{name}`")))
            }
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

    fn place(&self) -> String {
        format!("{}:{}", self.graph.source.name(), self.graph.source.line(self.node().span))
    }

    fn refuse(&self, what: &str) -> Refusal {
        Refusal(format!("{what} ({})", self.place()))
    }

    fn malformed(&self) -> Refusal {
        self.refuse(&format!("`{}` with these operands and types", self.node().opcode))
    }

    fn doubt(&mut self, reason: &str) {
        self.graph.doubt(format!("{reason} ({})", self.place()));
    }

    fn assume(&mut self, text: String) {
        self.graph.assume(text);
    }
}
