//! One side's execution, step by step, and where each value in it came from.

use super::values::{Address, Viewer};
use super::{Place, statements};
use crate::encode::{Fault, Lane, Side, Traced};
use crate::graph::{Effect, Flat, Graph, Node, NodeId, Op, Operation, Scalar};
use crate::source::Span;
use index_vec::index_vec;
use std::ops::Index;

pub struct History<'a> {
    pub viewer: Viewer<'a>,
    pub side: Side,
    pub graph: &'a Graph,
    /// Up to and with the one that has UB.
    pub steps: Vec<Step<'a>>,
    pub fault: Option<&'a Fault>,
}

pub struct Step<'a> {
    pub traced: &'a Traced,
    /// Its position in the trace, which also has the paths that were not taken.
    moment: usize,
    pub node: Option<&'a Node>,
    pub span: Span,
    /// For each operand, its node, and the step that computed it unless it is an input or a constant.
    pub sources: Vec<(NodeId, Option<usize>)>,
}

/// One lane of one operand of a step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Read {
    pub step: usize,
    pub operand: usize,
    pub lane: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Extent {
    pub start: Address,
    pub length: u64,
}

impl Extent {
    pub fn contains(self, address: Address) -> bool {
        self.start.object == address.object && address.offset.wrapping_sub(self.start.offset) < self.length
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.contains(other.start) && other.length > 0 || other.contains(self.start) && self.length > 0
    }
}

impl<'a> Step<'a> {
    pub fn op(&self) -> Option<&'a Op> {
        self.node.map(|node| &node.op)
    }

    pub fn operation(&self) -> Option<&'a Operation> {
        if let Some(Op::Encoded(operation)) = self.op() { Some(operation) } else { None }
    }

    pub fn effect(&self) -> Option<&'a Effect> {
        if let Some(Op::Effect(effect)) = self.op() { Some(effect) } else { None }
    }

    /// It only hands lanes on.
    pub fn is_plumbing(&self) -> bool {
        matches!(
            self.op(),
            Some(Op::Phi(_) | Op::Join | Op::Slice { .. } | Op::Splice { .. } | Op::Effect(Effect::FastMath(_)))
        )
    }

    /// Which operand holds what it writes.
    pub fn stored_operand(&self) -> Option<usize> {
        match self.effect()? {
            Effect::Store(_) | Effect::Flat(Flat::Store(_)) => Some(2),
            Effect::Fill(_) => Some(1),
            _ => None,
        }
    }
}

impl<'a> Index<usize> for History<'a> {
    type Output = Step<'a>;

    fn index(&self, step: usize) -> &Step<'a> {
        &self.steps[step]
    }
}

impl<'a> History<'a> {
    pub fn of(viewer: Viewer<'a>, graph: &'a Graph, side: Side) -> Self {
        let run = &viewer.problem.runs[side as usize];
        let hazard = run.hazards.iter().find(|hazard| viewer.holds(hazard.condition));
        let end = hazard.map_or(usize::MAX, |hazard| hazard.traced + 1);
        let mut latest = index_vec![None; graph.nodes.len()];
        let (mut steps, mut came_from, mut phis) = (Vec::new(), None, Vec::new());
        for (moment, traced) in run.trace.iter().enumerate().take(end).filter(|(_, traced)| viewer.holds(traced.when)) {
            let (block, node) = (&graph.blocks[traced.block], traced.node.map(|node| &graph.nodes[node]));
            let operands: Vec<_> = match node {
                Some(Node { op: Op::Phi(from), operands, .. }) => {
                    from.iter().position(|&from| Some(from) == came_from).map(|at| operands[at]).into_iter().collect()
                }
                _ => {
                    // The phis of a block all read before any of them writes.
                    phis.drain(..).for_each(|(phi, step)| latest[phi] = Some(step));
                    node.map_or_else(|| block.exit.operand().into_iter().collect(), |node| node.operands.clone())
                }
            };
            let sources = operands.into_iter().take(traced.operands.len()).map(|it| (it, latest[it])).collect();
            match traced.node {
                Some(id) if matches!(graph.nodes[id].op, Op::Phi(_)) => phis.push((id, steps.len())),
                Some(id) => latest[id] = Some(steps.len()),
                None => came_from = Some(traced.block),
            }
            steps.push(Step { traced, moment, node, span: node.map_or(block.exit_span, |node| node.span), sources });
        }
        Self { viewer, side, graph, steps, fault: hazard.map(|hazard| &hazard.fault) }
    }

    pub fn last(&self) -> usize {
        self.steps.len().saturating_sub(1)
    }

    /// The step at a position in the trace, or else the last one before it.
    pub fn at(&self, moment: usize) -> usize {
        self.steps.partition_point(|step| step.moment <= moment).saturating_sub(1)
    }

    /// A node that a reader made up may have no text, and then goes by what came before it.
    pub fn span(&self, step: usize) -> Span {
        let (earlier, later) = self.steps.split_at(self.steps.len().min(step + 1));
        earlier
            .iter()
            .rev()
            .chain(later)
            .map(|step| step.span)
            .find(|span| !span.range().is_empty())
            .unwrap_or_default()
    }

    pub fn place(&self, step: usize) -> Place {
        statements::place(self.graph, self.span(step))
    }

    pub fn lane(&self, read: Read) -> Lane {
        self[read.step].traced.operands[read.operand][read.lane]
    }

    pub fn source(&self, read: Read) -> (&'a Node, Option<usize>) {
        let (node, step) = self[read.step].sources[read.operand];
        (&self.graph.nodes[node], step)
    }

    pub fn scalar(&self, read: Read) -> Scalar {
        let ty = &self.source(read).0.ty;
        ty.element().unwrap_or_else(|| ty.lanes()[read.lane])
    }

    pub fn show(&self, read: Read) -> String {
        self.viewer.lane(self.scalar(read), self.lane(read), true)
    }

    pub fn show_operand(&self, step: usize, operand: usize) -> String {
        self.viewer.show(
            &self.graph.nodes[self[step].sources[operand].0].ty,
            &self[step].traced.operands[operand],
            true,
        )
    }

    pub fn show_result(&self, step: usize) -> Option<String> {
        let node = self[step].node.filter(|node| node.ty.lane_count() > 0)?;
        Some(self.viewer.show(&node.ty, &self[step].traced.value, true))
    }

    /// The read, if the step has such an operand and that such a lane.
    pub fn read(&self, step: usize, operand: usize, lane: usize) -> Option<Read> {
        let own = self.steps.get(step).filter(|own| operand < own.sources.len())?;
        (lane < own.traced.operands[operand].len()).then_some(Read { step, operand, lane })
    }

    /// Every lane of one operand.
    pub fn lanes(&self, step: usize, operand: usize) -> impl Iterator<Item = Read> {
        (0..).map_while(move |lane| self.read(step, operand, lane))
    }

    pub fn reads(&self, step: usize) -> impl Iterator<Item = Read> {
        (0..self[step].sources.len()).flat_map(move |operand| self.lanes(step, operand))
    }

    /// The operands' lanes that one lane of a step's result is computed from.
    pub fn feeds(&self, step: usize, lane: usize) -> Vec<Read> {
        let (own, traced) = (&self[step], self[step].traced);
        let nth = |index: Option<usize>| index.and_then(|index| self.reads(step).nth(index)).into_iter().collect();
        let alongside = |operand: usize| match traced.operands[operand].len() {
            count if count == traced.value.len() => vec![Read { step, operand, lane }],
            _ => self.lanes(step, operand).collect(),
        };
        match own.op() {
            Some(Op::Join) => nth(Some(lane)),
            Some(Op::Slice { first }) => nth(Some(first + lane)),
            Some(Op::Splice { first }) => {
                let inner = lane.checked_sub(*first).and_then(|lane| self.read(step, 1, lane));
                inner.or(self.read(step, 0, lane)).into_iter().collect()
            }
            _ if let Some(read) = self.by_index(step, lane) => vec![read],
            _ if let Some(mask) = self.mask(step) => nth(mask.get(lane).copied().flatten()),
            _ if let Some(chosen) = self.chosen(step, lane) => {
                [0].into_iter().chain(chosen).flat_map(alongside).collect()
            }
            _ => (0..own.sources.len()).flat_map(alongside).collect(),
        }
    }

    /// The lane that an insertion or an extraction hands on, if its index is in range.
    fn by_index(&self, step: usize, lane: usize) -> Option<Read> {
        let name = short_name(self[step].operation()?);
        let index = |operand| Some(self.viewer.read(self.lane(self.read(step, operand, 0)?))?.shift_amount() as usize);
        match name {
            "extractelement" | "extract_vector_elt" => self.read(step, 0, index(1)?),
            "insertelement" | "insert_vector_elt" => match self.read(step, 0, index(2)?)?.lane {
                at if at == lane => self.read(step, 1, 0),
                _ => self.read(step, 0, lane),
            },
            _ => None,
        }
    }

    /// For a shuffle, the lane that each of the result's is taken from.
    pub fn mask(&self, step: usize) -> Option<Vec<Option<usize>>> {
        let (own, operation) = (&self[step], self[step].operation()?);
        if operation.name == "gimple.vec_perm" {
            let count = own.traced.operands[0].len() as u64;
            let index = |lane: &Lane| Some((self.viewer.number(lane.bits) % count) as usize);
            return Some(own.traced.operands[1].iter().map(index).collect());
        }
        statements::shuffle(self.graph, own.node?).map(|shuffle| shuffle.mask)
    }

    /// For a choice by the first operand, the operand that is chosen, if any is.
    pub fn chosen(&self, step: usize, lane: usize) -> Option<Option<usize>> {
        let operation = self[step].operation()?;
        let selector =
            self.read(step, 0, lane).or(self.read(step, 0, 0)).map(|read| self.viewer.read(self.lane(read)))?;
        match short_name(operation) {
            "select" | "vselect" | "cond" if self[step].sources.len() == 3 => {
                Some(selector.map(|bits| if bits.is_zero() { 2 } else { 1 }))
            }
            "mux" => Some(selector.and_then(|bits| {
                let is_key = |&key: &i128| crate::bits::Bits::from_signed(bits.width(), key) == bits;
                operation.numbers.iter().position(is_key).map(|at| at + 1)
            })),
            _ => None,
        }
    }

    pub fn address(&self, step: usize, operand: usize) -> Option<Address> {
        let read = self.read(step, operand, 0)?;
        Some(self.viewer.address(self.scalar(read), &self.viewer.read(self.lane(read))?))
    }

    /// The bytes that a step writes, or reads.
    pub fn extent(&self, step: usize, is_write: bool) -> Option<Extent> {
        let number = |operand: usize| self.viewer.number(self[step].traced.operands[operand][0].bits);
        let (operand, length) = match (self[step].effect()?, is_write) {
            (Effect::Store(access), true) | (Effect::Load(access), false) => (0, access.size * number(1)),
            (Effect::Flat(Flat::Store(access)), true) | (Effect::Flat(Flat::Load(access)), false) => {
                (0, u64::from(access.size) * number(1))
            }
            (Effect::Fill(_) | Effect::Copy { .. }, true) => (0, number(2)),
            (Effect::Copy { .. }, false) => (1, number(2)),
            _ => return None,
        };
        Some(Extent { start: self.address(step, operand)?, length }).filter(|_| length > 0)
    }

    /// The last step before `end` that writes to `extent`.
    pub fn writer(&self, extent: Extent, end: usize) -> Option<usize> {
        const MAX_STEPS_BACK: usize = 5000;
        (0..end).rev().take(MAX_STEPS_BACK).find(|&step| self.extent(step, true).is_some_and(|it| it.overlaps(extent)))
    }

    /// For a load, the write that it sees.
    pub fn writer_for(&self, step: usize) -> Option<usize> {
        self.writer(self.extent(step, false)?, step)
    }

    /// The steps that these are computed from, themselves included.
    pub fn slice(&self, roots: impl IntoIterator<Item = usize>) -> Vec<bool> {
        const MAX_LOADS: usize = 200;
        let (mut is_in, mut pending) = (vec![false; self.steps.len()], Vec::from_iter(roots));
        let mut loads = 0;
        while let Some(step) = pending.pop() {
            if is_in.get_mut(step).is_some_and(|is_in| !std::mem::replace(is_in, true)) {
                pending.extend(self[step].sources.iter().filter_map(|&(_, source)| source));
                if loads < MAX_LOADS && self.extent(step, false).is_some() {
                    loads += 1;
                    pending.extend(self.writer_for(step));
                }
            }
        }
        is_in
    }

    /// The steps that end a block.
    pub fn exits(&self) -> impl Iterator<Item = usize> {
        (0..self.steps.len()).filter(|&step| self[step].node.is_none())
    }

    pub fn block_name(&self, step: usize) -> &'a str {
        &self.graph.blocks[self[step].traced.block].name
    }
}

/// An operation's name without its dialect and variant.
pub fn short_name(operation: &Operation) -> &str {
    operation.name.trim_end_matches(".strict").rsplit('.').next().unwrap_or_default()
}
