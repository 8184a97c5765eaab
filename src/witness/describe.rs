//! Writes a replay down as a counterexample.

use super::blame::{Finding, Inquiry};
use super::history::{Extent, History};
use super::replay::Replay;
use super::statements::{self, Listing};
use super::values::Address;
use super::{Blame, Counterexample, Execution, Mismatch, Named};
use crate::encode::{Lane, Locus, Side};
use crate::graph::{Effect, Exit, Op, Scalar, Type};
use indexmap::IndexMap;

/// A function with more nodes is not listed.
const MAX_NODES_TO_LIST: usize = 5000;
const MAX_MEMORY_VALUES: usize = 256;
const MAX_COPIED_BYTES: u64 = 4096;

pub fn histories(replay: Replay) -> [History; 2] {
    Side::BOTH.map(|side| History::of(replay.viewer, &replay.graphs[side as usize], side))
}

/// The values alone.
pub fn plain(replay: Replay, sides: &[History; 2]) -> Counterexample {
    let mismatch = replay.failed.shown.map(|(ty, lanes)| {
        let [before, after] = lanes.map(|lane| replay.viewer.lane(ty, lane, true));
        Mismatch { what: replay.failed.subject.trim_end_matches(',').into(), before, after }
    });
    let [before, after] = sides.each_ref().map(execution);
    let (blame, suggestion, reproducer, experiment) = (None, None, None, None);
    Counterexample {
        inputs: inputs(&sides[0]),
        memory: Vec::new(),
        before,
        after,
        mismatch,
        blame,
        suggestion,
        reproducer,
        experiment,
    }
}

/// With the blame, the graphs, and what matters told from what does not.
pub fn explained(replay: Replay, sides: &[History; 2], inquiry: &Inquiry, finding: &Finding) -> Counterexample {
    let (mut all, after) = (plain(replay, sides), &sides[1]);
    let (ends, writers, byte) = (inquiry.ends(), inquiry.writers(), inquiry.byte());
    let blamed = [finding.counterpart, Some(finding.step)];
    let slices = [0, 1].map(|side| {
        let is_branch = |&step: &usize| {
            step <= ends[side]
                && matches!(sides[side].graph.blocks[sides[side][step].traced.block].exit, Exit::Switch { .. })
        };
        let end = byte.is_none().then_some(ends[side]);
        sides[side].slice(sides[side].exits().filter(is_branch).chain(end).chain(writers[side]).chain(blamed[side]))
    });
    for (side, execution) in [&mut all.before, &mut all.after].into_iter().enumerate() {
        let is_part = |step: usize| {
            blamed[side].is_some_and(|it| {
                step >= it && sides[side].steps[it..=step].iter().all(|other| other.span == sides[side][it].span)
            })
        };
        for (named, step) in execution.values.iter_mut().zip(named_steps(&sides[side])) {
            named.incidental = !slices[side][step] && !is_part(step);
        }
    }
    for (index, input) in all.inputs.iter_mut().enumerate() {
        input.incidental = !sides.iter().zip(&slices).any(|(history, slice)| {
            let steps = history.steps.iter().zip(slice).filter(|(_, is_in)| **is_in);
            steps.flat_map(|(step, _)| &step.sources).any(|(node, _)| history.graph.inputs.get(index) == Some(node))
        });
    }
    all.memory = memory(sides, &slices);
    if let (Some(mismatch), Locus::Memory { range, .. }, Some(byte)) = (&mut all.mismatch, replay.failed.locus, byte) {
        let start = Address { offset: replay.viewer.number(range.offset), ..byte };
        mismatch.what = format!(
            "{}, in {}",
            mismatch.what,
            super::blame::cause::bytes(after, Extent { start, length: range.count.into() })
        );
    }
    let origin = finding.origin.map(|node| &after.graph.nodes[node]).filter(|node| matches!(node.op, Op::Input(_)));
    let origin = origin.map(|node| statements::place(after.graph, node.span));
    let mut flow: Vec<_> = origin.into_iter().chain(finding.flow.iter().map(|&step| after.place(step))).collect();
    flow.dedup();
    all.blame = Some(Blame {
        file: after.graph.source.name().into(),
        place: after.place(finding.step),
        cause: finding.cause.clone(),
        counterpart: finding.counterpart.map(|step| sides[0].place(step)),
        flow,
    });
    if replay.graphs.iter().all(|graph| graph.nodes.len() <= MAX_NODES_TO_LIST) {
        let mut listings = Listing::pair(replay.graphs);
        for (side, listing) in listings.iter_mut().enumerate() {
            let focus = finding.flow.last().copied().filter(|_| side == 1).or(blamed[side]);
            listing.annotate(&sides[side], focus.unwrap_or(ends[side]));
            blamed[side]
                .and_then(|step| listing.get_mut(sides[side].span(step)))
                .into_iter()
                .for_each(|it| it.blamed = true);
        }
        finding
            .flow
            .iter()
            .for_each(|&step| listings[1].get_mut(after.span(step)).into_iter().for_each(|it| it.in_flow = true));
        [all.before.graph, all.after.graph] = listings.map(Listing::finish);
        let input = after.graph.inputs.iter().position(|&input| Some(input) == finding.origin);
        input.into_iter().for_each(|index| all.after.graph[index].in_flow = true);
    }
    all
}

pub fn inputs(history: &History) -> Vec<Named> {
    let (graph, viewer) = (history.graph, history.viewer);
    let inputs = graph.inputs.iter().zip(&viewer.problem.runs[history.side as usize].inputs);
    inputs
        .map(|(&node, value)| named(history, &graph.nodes[node], viewer.show(&graph.nodes[node].ty, value, false)))
        .collect()
}

fn named(history: &History, node: &crate::graph::Node, value: String) -> Named {
    let (name, line) = (node.name.clone().unwrap_or_default(), history.graph.source.line(node.span));
    Named { name, ty: node.ty.to_string(), value, line, incidental: false }
}

/// Those that give a name a value.
fn named_steps<'a>(history: &'a History) -> impl Iterator<Item = usize> + 'a {
    let count = history.steps.len().saturating_sub(history.fault.is_some().into());
    (0..count).filter(|&step| history[step].node.is_some_and(|node| node.name.is_some()))
}

pub fn execution(history: &History) -> Execution {
    let (graph, viewer) = (history.graph, history.viewer);
    let (run, is_defined) = (&viewer.problem.runs[history.side as usize], history.fault.is_none());
    let value = |step: usize| {
        history[step].node.map(|node| named(history, node, viewer.show(&node.ty, &history[step].traced.value, true)))
    };
    let entries = (0..history.steps.len()).filter(|&step| step == 0 || history[step - 1].node.is_none());
    let events = run.events(viewer.terms).filter(|&(when, _)| viewer.holds(when)).map(|(_, moment)| history.at(moment));
    let result = run.result.as_ref().filter(|(returns, _)| is_defined && viewer.holds(*returns));
    Execution {
        path: entries.map(|step| history.block_name(step).to_string()).filter(|name| !name.is_empty()).collect(),
        values: named_steps(history).filter_map(value).collect(),
        events: events.filter(|&step| is_defined || step < history.last()).map(|step| history.place(step)).collect(),
        result: result.map(|(_, value)| viewer.show(&graph.result, value, true)),
        ub: history.fault.map(|_| history.place(history.last())),
        graph: Vec::new(),
    }
}

/// What a step reads of the memory that the caller left: where, as which type, and its value.
pub fn read_on_entry(history: &History, step: usize) -> Vec<(Address, Type, Vec<Lane>)> {
    let (viewer, own) = (history.viewer, &history[step]);
    let Some(Extent { start, length }) = history.extent(step, false) else { return Vec::new() };
    let fields = match own.effect() {
        Some(Effect::Load(access)) => access.fields.clone(),
        _ => vec![(0, Type::Vector(length.min(MAX_COPIED_BYTES) as u32, Scalar::Int(8)))],
    };
    let field = |(offset, ty): (u64, Type)| {
        let address = start.plus(offset);
        let lanes = match address.object.map(|object| viewer.object(object)) {
            Some(object)
                if viewer.problem.is_callers(object)
                    || viewer.problem.global(object).is_some_and(|it| !it.is_constant || it.contents.is_none()) =>
            {
                viewer.problem.on_entry(object, viewer.terms.number(64, address.offset), &ty)
            }
            None if history.writer_for(step).is_none() => own.traced.value.to_vec(),
            _ => return None,
        };
        (lanes.len() == ty.lane_count()).then_some((address, ty, lanes))
    };
    fields.into_iter().filter_map(field).collect()
}

fn memory(sides: &[History; 2], slices: &[Vec<bool>; 2]) -> Vec<Named> {
    let mut found = IndexMap::new();
    for (history, slice) in sides.iter().zip(slices) {
        let loads =
            (0..slice.len()).filter(|&step| slice[step]).filter_map(|step| Some((step, history.extent(step, false)?)));
        for (step, extent) in loads.take(MAX_MEMORY_VALUES) {
            let written = history.writer_for(step).and_then(|writer| history.extent(writer, true));
            if written.is_some_and(|it| it.contains(extent.start) && it.contains(extent.start.plus(extent.length - 1)))
            {
                continue;
            }
            for (address, ty, lanes) in read_on_entry(history, step) {
                let (name, value) = (history.viewer.show_address(address), history.viewer.show(&ty, &lanes, false));
                let named =
                    Named { name, ty: ty.to_string(), value, line: history.place(step).line, incidental: false };
                found.entry((address, named.ty.clone())).or_insert(named);
            }
        }
    }
    found.sort_keys();
    found.into_values().collect()
}
