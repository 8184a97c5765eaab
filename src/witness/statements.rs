//! A graph as its source has it: one statement for all the nodes that a reader made of one piece of text.

use super::history::{History, short_name};
use super::{Place, Shuffle, Statement};
use crate::graph::{Effect, Flat, Graph, Node, NodeId, Op};
use crate::source::Span;
use index_vec::{IndexVec, index_vec};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use std::hash::{Hash, Hasher};
use std::mem::{Discriminant, discriminant};
use std::ops::Range;

const MAX_TEXT_LENGTH: usize = 240;

pub struct Listing<'a> {
    graph: &'a Graph,
    /// By where their text starts.
    statements: IndexMap<usize, Statement>,
    /// What each computes, whatever its values are called.
    meanings: Vec<u64>,
}

/// A node that stands for something about one operand has only that word as its text, and goes by its line.
fn widened(graph: &Graph, span: Span) -> Range<usize> {
    let (text, range) = (graph.source.text(), span.range());
    if text[range.clone()].contains(' ') {
        return range;
    }
    let start = text[..range.start].rfind('\n').map_or(0, |at| at + 1);
    let end = text[range.end..].find('\n').map_or(text.len(), |at| range.end + at);
    end - text[start..end].trim_start().len()..end
}

pub fn place(graph: &Graph, span: Span) -> Place {
    let first = graph.source.text()[widened(graph, span)].lines().next().unwrap_or_default().trim();
    let cut = first.char_indices().nth(MAX_TEXT_LENGTH);
    let text = cut.map_or_else(|| first.into(), |(end, _)| format!("{}...", &first[..end]));
    Place { line: graph.source.line(span), text }
}

/// For a shuffle with a written mask.
pub fn shuffle(graph: &Graph, node: &Node) -> Option<Shuffle> {
    let Op::Encoded(operation) = &node.op else { return None };
    matches!(short_name(operation), "shuffle" | "shufflevector" | "vector_shuffle").then(|| Shuffle {
        sources: node.operands.iter().map(|&operand| graph.nodes[operand].ty.lane_count()).sum(),
        mask: operation.numbers.iter().map(|&index| usize::try_from(index).ok()).collect(),
    })
}

/// What a node does, in terms that mean the same on both sides.
#[derive(PartialEq, Eq, Hash)]
pub enum Meaning {
    Phi,
    Global(String),
    Input(u32),
    Flat(Discriminant<Flat>),
    Other(Op),
}

impl Meaning {
    pub fn of(graph: &Graph, node: &Node) -> Self {
        match &node.op {
            Op::Phi(_) => Self::Phi,
            Op::Global(global) => Self::Global(graph.globals[*global].name.clone()),
            Op::Input(input) => Self::Input(input.index),
            Op::Effect(Effect::Flat(flat)) => Self::Flat(discriminant(flat)),
            op => Self::Other(op.clone()),
        }
    }
}

impl<'a> Listing<'a> {
    /// Both sides, with what only one of them has marked.
    pub fn pair(graphs: &'a [Graph; 2]) -> [Self; 2] {
        let mut sides = graphs.each_ref().map(Self::of);
        for (own, other) in [(0, 1), (1, 0)] {
            let texts: FxHashSet<_> = sides[other].statements.values().map(|it| it.place.text.clone()).collect();
            let meanings: FxHashSet<_> = sides[other].meanings.iter().copied().collect();
            let Self { statements, meanings: own_meanings, .. } = &mut sides[own];
            for (statement, meaning) in statements.values_mut().zip(own_meanings) {
                statement.changed = !texts.contains(&statement.place.text) && !meanings.contains(meaning);
            }
        }
        sides
    }

    fn of(graph: &'a Graph) -> Self {
        let mut listing = Self { graph, statements: IndexMap::new(), meanings: Vec::new() };
        let mut owners: IndexVec<NodeId, Option<usize>> = index_vec![None; graph.nodes.len()];
        let (mut hashes, mut uses, mut ends) = (FxHashMap::default(), Vec::new(), Vec::new());
        for &input in &graph.inputs {
            let node = &graph.nodes[input];
            // A parameter's text may be the whole of the function's first line.
            let name = node.name.as_deref().unwrap_or_default();
            let text = format!("{name}: {}", node.ty);
            let place = Place { line: graph.source.line(node.span), text };
            owners[input] = Some(listing.statements.len());
            // If it has a text of its own, its attributes are part of it.
            let start = node.span.range().start;
            let is_own = !node.span.range().is_empty()
                && graph.source.text()[node.span.range()].ends_with(name)
                && !listing.statements.contains_key(&start);
            listing.statements.insert(
                if is_own { start } else { usize::MAX - input.index() },
                Statement { place, ..Statement::default() },
            );
            listing.meanings.push(meaning(graph, input, &mut hashes));
        }
        for block in &graph.blocks {
            let mut first = None;
            for &node in &block.nodes {
                owners[node] = listing.add(graph.nodes[node].span, &block.name, meaning(graph, node, &mut hashes));
                if let Some(owner) = owners[node] {
                    first = first.or((owner >= graph.inputs.len()).then_some(owner));
                    uses.extend(graph.nodes[node].operands.iter().map(|&operand| (owner, operand)));
                    let drawn = &mut listing.statements[owner].shuffle;
                    *drawn = drawn.take().or_else(|| shuffle(graph, &graph.nodes[node]));
                }
            }
            let operand = block.exit.operand();
            let targets: Vec<_> = block.exit.successors().into_iter().map(|to| &graph.blocks[to].name).collect();
            let own = hash((operand.map(|operand| meaning(graph, operand, &mut hashes)), targets));
            let exit = listing.add(block.exit_span, &block.name, own);
            uses.extend(exit.zip(operand));
            ends.push((first.or(exit), exit));
        }
        let mut seen = FxHashSet::default();
        while let Some((user, node)) = uses.pop() {
            match owners[node] {
                _ if !seen.insert((user, node)) => {}
                Some(owner) => listing.statements[user].operands.extend((owner != user).then_some(owner)),
                None => uses.extend(graph.nodes[node].operands.iter().map(|&operand| (user, operand))),
            }
        }
        for (block, &(_, exit)) in graph.blocks.iter().zip(&ends) {
            let Some(exit) = exit else { continue };
            let successors = block.exit.successors().into_iter().filter_map(|to| ends[to.index()].0);
            listing.statements[exit].successors.extend(successors.filter(|&first| first != exit));
        }
        for links in listing.statements.values_mut().flat_map(|it| [&mut it.operands, &mut it.successors]) {
            links.sort_unstable();
            links.dedup();
        }
        listing
    }

    /// Adds one more part to the statement at `span`, unless there is no text.
    fn add(&mut self, span: Span, block: &str, meaning: u64) -> Option<usize> {
        if span.range().is_empty() {
            return None;
        }
        let entry = self.statements.entry(widened(self.graph, span).start);
        let at = entry.index();
        entry.or_insert_with(|| Statement {
            place: place(self.graph, span),
            block: Some(block.into()),
            ..Statement::default()
        });
        self.meanings.resize(self.statements.len(), 0);
        self.meanings[at] = hash((self.meanings[at], meaning));
        Some(at)
    }

    pub fn get_mut(&mut self, span: Span) -> Option<&mut Statement> {
        self.statements.get_mut(&widened(self.graph, span).start)
    }

    /// Puts on each statement the value that it last had up to the step `end`, or else first had.
    pub fn annotate(&mut self, history: &History, end: usize) {
        let (graph, viewer) = (self.graph, history.viewer);
        self.statements.values_mut().for_each(|statement| statement.skipped = statement.block.is_some());
        let inputs = graph.inputs.iter().zip(&viewer.problem.runs[history.side as usize].inputs);
        for (statement, (&input, value)) in self.statements.values_mut().zip(inputs) {
            statement.value = Some(viewer.show(&graph.nodes[input].ty, value, false));
        }
        let count = history.steps.len();
        for step in (0..count.min(end + 1)).rev().chain(end + 1..count) {
            let own = &history[step];
            let Some(statement) = self.get_mut(own.span) else { continue };
            statement.skipped = false;
            if let (None, Some(mask)) = (&statement.shuffle, history.mask(step)) {
                statement.shuffle = Some(Shuffle { sources: own.traced.operands[0].len(), mask });
            }
            statement.value = statement.value.take().or_else(|| match own.node {
                _ if step == history.last() && history.fault.is_some() => Some("undefined behaviour".into()),
                Some(node) => node.name.as_ref().and_then(|_| history.show_result(step)),
                None => history.read(step, 0, 0).map(|_| history.show_operand(step, 0)),
            });
        }
    }

    pub fn finish(self) -> Vec<Statement> {
        self.statements.into_values().collect()
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A number for all that goes into a node. A phi counts by its name, which ends the recursion.
fn meaning(graph: &Graph, id: NodeId, known: &mut FxHashMap<NodeId, u64>) -> u64 {
    if let Some(&known) = known.get(&id) {
        return known;
    }
    let node = &graph.nodes[id];
    let own = match node.op {
        Op::Phi(_) => hash((&node.name, node.operands.len())),
        _ => {
            let of = |&operand: &NodeId| stacker::maybe_grow(1 << 16, 1 << 20, || meaning(graph, operand, known));
            hash((Meaning::of(graph, node), &node.ty, node.operands.iter().map(of).collect::<Vec<_>>()))
        }
    };
    known.insert(id, own);
    own
}
