//! Checks that an endless run of `after` is matched by one of `before`, and is not UB unless that is.
//!
//! An endless run goes through the junctions for ever. A side stays in the outermost loop whose back edge it takes
//! infinitely often, and that is UB if the loop is promised to end and there are no events.

use super::program::{Position, Program};
use crate::encode::{Spinning, spinning};
use crate::graph::LoopId;
use petgraph::graph::{DiGraph, NodeIndex};
use smallvec::SmallVec;

/// A path from one junction to the next.
pub struct Link {
    pub from: usize,
    pub to: usize,
    /// By side, the loops whose back edges it takes.
    pub repeated: [SmallVec<[LoopId; 2]>; 2],
}

/// The links that lie on cycles, by strongly connected component.
fn cycles<'l>(links: impl Iterator<Item = &'l Link>) -> Vec<Vec<&'l Link>> {
    let (links, mut numbers): (Vec<_>, _) =
        (links.collect(), indexmap::IndexSet::<_, rustc_hash::FxBuildHasher>::default());
    let ends: Vec<_> = links.iter().map(|link| [link.from, link.to].map(|it| numbers.insert_full(it).0)).collect();
    let graph =
        DiGraph::<(), ()>::from_edges(ends.iter().map(|&[from, to]| (NodeIndex::new(from), NodeIndex::new(to))));
    let (components, mut component_of) = (petgraph::algo::kosaraju_scc(&graph), vec![0; numbers.len()]);
    for (at, members) in components.iter().enumerate() {
        members.iter().for_each(|member| component_of[member.index()] = at);
    }
    let mut cycles = vec![Vec::new(); components.len()];
    for (link, [from, to]) in links.into_iter().zip(ends) {
        cycles[component_of[from]].extend((component_of[from] == component_of[to]).then_some(link));
    }
    cycles.retain(|cycle| !cycle.is_empty());
    cycles
}

pub fn is_kept(programs: &[Program; 2], junctions: &[[Position; 2]], links: &[Link]) -> bool {
    if links.iter().all(|link| link.repeated.iter().all(SmallVec::is_empty)) {
        return cycles(links.iter()).is_empty();
    }
    let [olds, news] = programs.each_ref().map(|program| spinning(program.graph, &program.flow));
    let is_promised = |&id: &LoopId| olds[id] == Spinning::Undefined;
    let with_one_side = |idle: usize| cycles(links.iter().filter(|link| link.repeated[idle].is_empty()));
    // A loop that only `before` has must end, or else be UB.
    let is_matched = with_one_side(0).is_empty()
        && with_one_side(1).iter().flatten().all(|link| link.repeated[0].iter().all(is_promised));
    let keeps_promise = |(id, &own): (LoopId, &Spinning)| {
        let is_inside = |junction: usize| programs[1].flow.contains(id, junctions[junction][1].block);
        let inside =
            || links.iter().filter(|link| is_inside(link.from) && is_inside(link.to) && stays_in(programs, link, id));
        let repeats = |cycle: &Vec<&Link>| cycle.iter().any(|link| link.repeated[1].contains(&id));
        let has_promise = |cycle: &Vec<&Link>| {
            // A loop is numbered after the one around it.
            let outermost = cycle.iter().flat_map(|link| &link.repeated[0]).min();
            outermost.is_some_and(|it| is_promised(it) || own == Spinning::Unclear && olds[*it] == Spinning::Unclear)
        };
        let unpromised = || inside().filter(|link| !link.repeated[0].iter().any(is_promised));
        own == Spinning::Allowed
            || cycles(inside()).iter().filter(|cycle| repeats(cycle)).all(has_promise)
                && (own == Spinning::Unclear || !cycles(unpromised()).iter().any(repeats))
    };
    is_matched && news.iter_enumerated().all(keeps_promise)
}

/// Whether `after` takes no back edge of a loop around `id`.
fn stays_in(programs: &[Program; 2], link: &Link, id: LoopId) -> bool {
    let flow = &programs[1].flow;
    link.repeated[1].iter().all(|&other| flow.contains(id, flow.loops[other].head))
}
