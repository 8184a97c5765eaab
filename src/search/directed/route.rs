//! Where `before` is steered: to a changed block, round its loop for some trips, a little further, and out.

use super::targets::{changed_blocks, checked_gaps};
use crate::encode::Side;
use crate::graph::{BlockId, Effect, Exit, Flow, Graph, LoopId, Op};
use index_vec::{IndexVec, index_vec};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt;

const FAR: u32 = u32::MAX / 2;
/// The blocks that one path may enter.
const MAX_STEPS: u32 = 4000;
/// One that has entered this many is too dear to give up near its end.
const LONG_PATH: u32 = 200;
const SYMBOLIC_TRIPS: u32 = 5;
/// A few trips, and enough for two of a vector loop with a remainder.
const SHORT_LOOPS: [u32; 6] = [1, 2, 3, 2, 5, 9];
const LONG_LOOPS: [u32; 10] = [19, 41, 75, 8, 9, 32, 13, 64, 150, 3];

/// What is known of `before`, from one path to the next.
pub struct Map<'g> {
    graph: &'g Graph,
    flow: Flow,
    predecessors: IndexVec<BlockId, Vec<BlockId>>,
    lead: Option<BlockId>,
    changed: Vec<(BlockId, f32)>,
    /// By block: the paths that have come to it, that were meant to, and that have been lost in it.
    reached: IndexVec<BlockId, u32>,
    sought: IndexVec<BlockId, u32>,
    failures: IndexVec<BlockId, u32>,
    has_more_loops: bool,
    /// On some path, `after` has gone on for much longer than `before`.
    has_runaway: bool,
    gaps: Vec<u64>,
    /// How many blocks `after` may enter for each that `before` does.
    slack: u32,
}

#[derive(Clone, Copy, Debug)]
enum Phase {
    /// For the last of the goals.
    Heading,
    Looping(LoopId),
    /// For this many more blocks.
    Wandering(u32),
    Leaving,
}

pub struct Route<'m, 'g> {
    map: &'m mut Map<'g>,
    random: fastrand::Rng,
    pub trips: u32,
    pub expects_runaway: bool,
    pub gap: Option<u64>,
    goals: Vec<BlockId>,
    phase: Phase,
    distances: IndexVec<BlockId, u32>,
    visits: IndexVec<BlockId, u32>,
    block: BlockId,
    /// The blocks that each side has entered.
    steps: [u32; 2],
    detours: u32,
}

impl<'g> Map<'g> {
    pub fn new(graphs: &'g [Graph; 2], lead: Option<BlockId>) -> Self {
        let (graph, flow) = (&graphs[0], Flow::of(&graphs[0]));
        let (is_live, mut changed) = (graph.reached_from([Graph::ENTRY]), changed_blocks(graphs));
        changed.retain(|it| is_live[it.0]);
        let zeros = index_vec![0; graph.blocks.len()];
        Self {
            has_more_loops: Flow::of(&graphs[1]).loops.len() > flow.loops.len()
                || crate::search::has_vector_phis(&graphs[1]),
            has_runaway: false,
            gaps: checked_gaps(graphs),
            slack: if graphs[1].blocks.len() > graph.blocks.len() { 8 } else { 3 },
            graph,
            flow,
            predecessors: graph.predecessors(),
            lead: lead.filter(|&it| is_live.get(it) == Some(&true)),
            changed,
            reached: zeros.clone(),
            sought: zeros.clone(),
            failures: zeros,
        }
    }

    pub fn paths_worth_trying(&self) -> usize {
        16 + 8 * self.graph.blocks.iter().map(|block| block.exit.successors().len().saturating_sub(1)).sum::<usize>()
    }

    /// From each block to the nearest of `goals`. The costs are shaken, so that paths differ.
    fn distances(&self, goals: impl Iterator<Item = BlockId>, random: &mut fastrand::Rng) -> IndexVec<BlockId, u32> {
        let (mut distances, noise) = (index_vec![FAR; self.graph.blocks.len()], [2, 8, 30][random.usize(..3)]);
        let mut pending: BinaryHeap<_> = goals.map(|goal| Reverse((0, goal))).collect();
        while let Some(Reverse((distance, block))) = pending.pop() {
            if distances[block] == FAR {
                distances[block] = distance;
                let cost = 1
                    + self.graph.blocks[block].nodes.len() as u32 / 8
                    + 6 * self.failures[block]
                    + random.u32(..noise);
                pending.extend(self.predecessors[block].iter().map(|&from| Reverse((distance + cost, from))));
            }
        }
        distances
    }

    /// Those at which a path can end, or be stopped by a callee.
    fn ends(&self) -> impl Iterator<Item = BlockId> {
        let may_stop = |&node: &crate::graph::NodeId| matches!(&self.graph.nodes[node].op, Op::Effect(Effect::Call(call)) if !call.attributes().contains(crate::graph::FnAttr::WillReturn));
        let blocks = self.graph.blocks.iter_enumerated();
        blocks
            .filter(move |(_, it)| {
                matches!(it.exit, Exit::Return(_) | Exit::Unwind(_)) || it.nodes.iter().any(may_stop)
            })
            .map(|it| it.0)
    }

    /// Those that have been reached or sought least are the likeliest.
    fn pick(&mut self, random: &mut fastrand::Rng) -> BlockId {
        let weight =
            |&(block, weight): &(BlockId, f32)| weight / (1 + self.reached[block] + self.sought[block]).pow(2) as f32;
        let mut left = random.f32() * self.changed.iter().map(weight).sum::<f32>();
        let found = self.changed.iter().find(|it| {
            left -= weight(it);
            left <= 0.0
        });
        let block = found.map_or_else(|| BlockId::new(random.usize(..self.graph.blocks.len())), |it| it.0);
        self.sought[block] += 1;
        block
    }

    /// A block that no path has come to, or the head of a loop.
    fn pick_unexplored(&self, random: &mut fastrand::Rng) -> BlockId {
        let wants_loop = random.bool();
        let is_wanted = |&it: &BlockId| self.flow.is_head(it) && wants_loop || self.reached[it] == 0 && !wants_loop;
        let wanted: Vec<_> = self.graph.blocks.indices().filter(is_wanted).collect();
        let heads: Vec<_> = self.flow.loops.iter().map(|it| it.head).collect();
        random.choice(wanted).or_else(|| random.choice(heads)).unwrap_or(Graph::ENTRY)
    }
}

impl<'m, 'g> Route<'m, 'g> {
    pub fn new(map: &'m mut Map<'g>, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let lengths: &[u32] = if map.has_more_loops != (seed % 5 == 4) { &LONG_LOOPS } else { &SHORT_LOOPS };
        let mut goals = match map.lead {
            Some(lead) if seed % 4 == 1 => vec![lead],
            Some(lead) if seed.is_multiple_of(2) => vec![lead, map.pick(&mut random)],
            _ => vec![map.pick(&mut random)],
        };
        let gap = random.choice(&map.gaps).copied().filter(|_| seed % 3 == 1);
        if gap.is_some()
            && let Some(cycle) = random.choice(&map.flow.loops)
        {
            goals = vec![cycle.head];
        // A change may show only in what comes of it elsewhere.
        } else if seed % 3 == 2 || map.has_more_loops && seed % 3 == 1 {
            let at = if random.u8(..3) == 0 { goals.len() } else { 0 };
            goals.insert(at, map.pick_unexplored(&mut random));
        }
        let (trips, visits) =
            (lengths[(seed + seed / 12) as usize % lengths.len()], index_vec![0; map.graph.blocks.len()]);
        let distances = map.distances(goals.last().copied().into_iter(), &mut random);
        let mut route = Self {
            gap,
            expects_runaway: map.has_runaway && random.bool(),
            map,
            random,
            trips,
            goals,
            phase: Phase::Heading,
            distances,
            visits,
            block: Graph::ENTRY,
            steps: [0; 2],
            detours: 0,
        };
        route.enter(Side::Before, Graph::ENTRY);
        route
    }

    pub fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Leaving)
    }

    /// Whether `after` is asked to go a way that its inputs do not say. Each time that it is makes the next less likely.
    pub fn explores(&mut self, is_new: bool) -> bool {
        self.detours += 1;
        self.random.u32(..2 + self.detours / 4) < if is_new { 6 } else { 1 }
    }

    /// Whether a loop has gone on for so long that what it loads is better settled at once.
    pub fn is_routine(&self) -> bool {
        self.visits[self.block] > SYMBOLIC_TRIPS
            || self.steps[1] > 0 && self.trips > SYMBOLIC_TRIPS && self.steps[0] > 4 * SYMBOLIC_TRIPS
    }

    pub fn is_worth_finishing(&self) -> bool {
        self.steps[0] > LONG_PATH && (self.steps[1] > 0 || !matches!(self.phase, Phase::Heading))
    }

    pub fn note_failure(&mut self) {
        self.map.failures[self.block] += 1;
    }

    /// The positions among `blocks` that are worth taking, the best first. The inputs now lead to the one that is `taken`.
    pub fn preferences(&mut self, blocks: &[BlockId], taken: Option<usize>) -> Vec<usize> {
        let mut order: Vec<_> = (0..blocks.len()).collect();
        let is_free = self.random.u8(..4) == 0;
        order.sort_by_cached_key(|&at| {
            let (block, is_other) = (blocks[at], Some(at) != taken && !is_free);
            let (distance, visits) = (self.distances[block], self.visits[block]);
            match self.phase {
                Phase::Heading | Phase::Leaving => {
                    (distance == FAR, distance + 4 * visits.pow(2) + u32::from(is_other))
                }
                // An inner loop makes a few trips on each of the outer one.
                Phase::Looping(id) => {
                    let is_stale = visits > 2 * self.visits[self.map.flow.loops[id].head] + 1;
                    (
                        !self.map.flow.contains(id, block),
                        8 * u32::from(is_stale) + 2 * u32::from(is_other) + self.random.u32(..2),
                    )
                }
                Phase::Wandering(_) => {
                    let is_back = visits > 1 || self.map.flow.is_head(block) && visits > 0;
                    (
                        distance == FAR,
                        8 * u32::from(is_back)
                            + 2 * u32::from(is_other)
                            + self.random.u32(..2)
                            + self.map.failures[block],
                    )
                }
            }
        });
        order
    }

    /// Whether `after` has gone on for much longer than `before`, or is expected to.
    pub fn has_run_away(&self) -> bool {
        self.steps[1] > if self.expects_runaway { 0 } else { self.steps[0] + 24 }
    }

    /// None if the path has gone on for too long.
    pub fn enter(&mut self, side: Side, block: BlockId) -> Option<()> {
        self.steps[side as usize] += 1;
        if side == Side::After {
            let is_within = self.steps[1] < self.map.slack * self.steps[0] + 80;
            self.map.has_runaway |= !is_within || self.steps[1] > 2 * self.steps[0] + 8;
            return is_within.then_some(());
        }
        self.block = block;
        self.map.reached[block] += u32::from(self.visits[block] == 0);
        self.visits[block] += 1;
        loop {
            self.phase = match self.phase {
                Phase::Heading if self.goals.last() == Some(&block) || self.distances[block] == FAR => self.next_goal(),
                Phase::Heading if self.visits[block] > 600 => Phase::Leaving,
                Phase::Looping(id)
                    if !self.map.flow.contains(id, block)
                        || self.visits[self.map.flow.loops[id].head] >= self.trips =>
                {
                    Phase::Wandering([1, 3, 8, 30][self.random.usize(..4)])
                }
                Phase::Wandering(0) => Phase::Leaving,
                Phase::Wandering(left) => {
                    self.phase = Phase::Wandering(left - 1);
                    break;
                }
                _ => break,
            };
            if !matches!(self.phase, Phase::Heading) {
                self.distances = self.map.distances(self.map.ends(), &mut self.random);
            }
        }
        (self.steps[0] < MAX_STEPS).then_some(())
    }

    fn next_goal(&mut self) -> Phase {
        let is_reached = self.goals.pop() == Some(self.block);
        if let Some(&goal) = self.goals.last() {
            self.distances = self.map.distances([goal].into_iter(), &mut self.random);
            if self.distances[self.block] != FAR || !is_reached {
                return Phase::Heading;
            }
        }
        let around: Vec<_> = self.map.flow.loops_around(self.block).collect();
        // A block just before a loop may be all that the loop's own change shows in.
        let ahead = self.map.graph.blocks[self.block]
            .exit
            .successors()
            .into_iter()
            .find(|&it| self.map.flow.is_head(it) && self.visits[it] == 0);
        match (ahead, around.first()) {
            (Some(head), _) if self.random.u8(..4) > 0 => {
                (self.goals, self.distances) = (vec![head], self.map.distances([head].into_iter(), &mut self.random));
                Phase::Heading
            }
            (_, Some(&inner)) => {
                Phase::Looping(if self.random.u8(..4) == 0 { around[self.random.usize(..around.len())] } else { inner })
            }
            _ => Phase::Wandering([1, 3, 8, 30][self.random.usize(..4)]),
        }
    }
}

impl fmt::Display for Route<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?} blocks to {}, {:?}", self.steps, self.map.graph.blocks[self.block].name, self.phase)
    }
}
