//! Chooses what to draw. In a large graph, each run of statements that are far from the fault becomes one box.

use crate::witness::Statement;
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::ops::Range;

/// A graph with no more statements is drawn whole.
const SMALL: usize = 20;
const MAX_SHOWN: usize = 40;

pub struct Folded {
    /// The statements in each.
    pub boxes: Vec<Range<usize>>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub is_control: bool,
}

fn edges(statements: &[Statement]) -> impl Iterator<Item = Edge> {
    let all = statements.iter().enumerate().flat_map(|(own, statement)| {
        let data = statement.operands.iter().map(move |&from| Edge { from, to: own, is_control: false });
        data.chain(statement.successors.iter().map(move |&to| Edge { from: own, to, is_control: true }))
    });
    let used: FxHashSet<_> = statements.iter().flat_map(|statement| &statement.operands).copied().collect();
    let ends: FxHashMap<_, _> =
        statements.iter().enumerate().filter_map(|(at, it)| Some((it.block.as_ref()?, at))).collect();
    // A statement that nothing uses would float free of its block.
    let loose = statements.iter().enumerate().filter(move |(at, it)| !used.contains(at) && it.successors.is_empty());
    let loose =
        loose.filter_map(move |(from, it)| Some(Edge { from, to: *ends.get(it.block.as_ref()?)?, is_control: true }));
    // A report that is read back may hold anything.
    all.chain(loose).filter(|edge| edge.from.max(edge.to) < statements.len())
}

pub fn fold(statements: &[Statement]) -> Folded {
    let is_shown = shown(statements);
    let (mut boxes, mut owners) = (Vec::<Range<usize>>::new(), Vec::new());
    for index in 0..statements.len() {
        match boxes.last_mut() {
            Some(last) if !is_shown[index] && !is_shown[last.start] => last.end += 1,
            _ => boxes.push(index..index + 1),
        }
        owners.push(boxes.len() - 1);
    }
    let between = edges(statements).map(|edge| Edge { from: owners[edge.from], to: owners[edge.to], ..edge });
    let edges: IndexSet<_> = between.filter(|edge| edge.from != edge.to).collect();
    Folded { boxes, edges: edges.into_iter().collect() }
}

/// The blame and its flow, the changes, and their neighbours; of too many, those nearest to the blame.
fn shown(statements: &[Statement]) -> Vec<bool> {
    let is_notable = |index: usize| statements[index].blamed || statements[index].in_flow || statements[index].changed;
    let mut neighbours = vec![Vec::new(); statements.len()];
    for Edge { from, to, .. } in edges(statements) {
        neighbours[from].push(to);
        neighbours[to].push(from);
    }
    let all = || 0..statements.len();
    if statements.len() <= SMALL {
        return vec![true; statements.len()];
    }
    let mut distances = vec![usize::MAX; statements.len()];
    let mut pending: VecDeque<_> = all().filter(|&index| statements[index].blamed).map(|index| (index, 0)).collect();
    while let Some((index, distance)) = pending.pop_front() {
        if distances[index] == usize::MAX {
            distances[index] = distance;
            pending.extend(neighbours[index].iter().map(|&next| (next, distance + 1)));
        }
    }
    // An input may have hundreds of users, which are no more to the point for that.
    let is_near =
        |index: usize| neighbours[index].iter().any(|&other| is_notable(other) && statements[other].block.is_some());
    let has_focus = all().any(is_notable);
    let mut wanted: Vec<_> = all()
        .filter(|&index| !has_focus || is_notable(index) || is_near(index) || index + 1 == statements.len())
        .collect();
    wanted.sort_by_key(|&index| (distances[index] > 1, !statements[index].in_flow, distances[index]));
    let mut is_shown = vec![false; statements.len()];
    wanted.into_iter().take(MAX_SHOWN).for_each(|index| is_shown[index] = true);
    is_shown
}
