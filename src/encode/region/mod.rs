//! Encodes a pair region by region. A region runs from one cut to the next ones, and starts from a symbolic state
//! that is given to it. The kernel says why that is enough.
//!
//! Nothing here guesses where the cuts are, what holds at them, or how far to go.

mod arrival;
mod conditions;
mod limits;
mod progress;
mod start;

pub use arrival::{Arrival, Part, Slot};
pub use conditions::Conditions;
pub use start::{Cell, MemoryInvariant, Role, Start};

use super::execute::{Executor, Mediator, Stops, merge};
use super::layout::Layout;
use super::machine::Machine;
use super::memory::{MemoryAccess, ObjectId, Private};
use super::run::Run;
use super::state::Edge;
use super::unknowns::Trip;
use super::world::{PureCall, World};
use super::{Obstacle, Scenario, Side, Unknowns};
use crate::graph::{BlockId, Graph, NodeId};
use crate::stats::Step;
use crate::term::{SymbolId, TermId, Terms};
use index_vec::IndexVec;
use indexmap::IndexMap;
use progress::Progress;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::collections::BTreeMap;

/// A region's accesses are checked against this many earlier ones for broken claims.
const MAX_EARLIER_CLAIMS: usize = 64;

/// The starts of a block of `before` and of one of `after`, which are taken to be reached together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cut {
    pub blocks: [BlockId; 2],
    /// It breaks a cycle of `after`, so it cannot be left out.
    pub is_in_cycle: bool,
}

/// All the cuts of one attempt.
pub struct Cuts<'a> {
    /// By their blocks in `after`.
    all: &'a BTreeMap<BlockId, Cut>,
    stops: [Stops<'a>; 2],
}

/// How far `before` is followed once `after` has taken its step.
pub struct Horizon<'h> {
    /// It may go on past every cut, and not only past those in loops that `after` stops at.
    pub is_far: bool,
    /// Whether it takes another step, given how many it has taken, and how many nodes each side has executed.
    pub goes_on: &'h mut dyn FnMut(usize, [usize; 2]) -> bool,
}

pub struct RegionEncoder<'a> {
    world: World<'a>,
    layouts: [Layout; 2],
    live: [IndexVec<BlockId, Vec<NodeId>>; 2],
    progress: Progress,
    /// The tags of the pointers that may be stored.
    stored_tags: Vec<u8>,
    /// All are made before the first cut.
    privates: RefCell<[IndexMap<ObjectId, Private>; 2]>,
    variables: RefCell<FxHashMap<(BlockId, Slot, Role), SymbolId>>,
    /// What is true of the globals.
    pub facts: TermId,
}

pub struct Region {
    pub start: Start,
    runs: [Run; 2],
    /// Where `before` is after one step, two steps and so on.
    steps: Vec<SourceStep>,
    /// Where `after` stops.
    exits: Ends,
    has_lost_argument: TermId,
    pure_calls: Vec<PureCall>,
    /// What is true of every real execution.
    pub facts: TermId,
}

type Ends = BTreeMap<BlockId, Edge>;

/// One step of `before`, with the lengths of the lists of its run at the end of it.
struct SourceStep {
    ends: Ends,
    has_lost_argument: TermId,
    accesses: usize,
    observations: usize,
    visits: usize,
}

impl Cut {
    pub const ENTRY: Self = Self { blocks: [Graph::ENTRY; 2], is_in_cycle: false };
}

impl Cuts<'_> {
    /// The cut in this block of `after`.
    pub fn at(&self, block: BlockId) -> Option<Cut> {
        self.all.get(&block).copied()
    }
}

impl<'a> RegionEncoder<'a> {
    pub fn new(scenario: Scenario<'a>, graphs: &'a [Graph; 2]) -> Result<Self, Obstacle> {
        let _timer = Step::Encoding.begin();
        limits::check(graphs).map_err(|what| Obstacle::Unsupported(what.into()))?;
        let (world, layouts) = (World::new(scenario, graphs)?, graphs.each_ref().map(Layout::of));
        let mut initialisers = None;
        for side in Side::BOTH {
            let (mut machine, stops) = (Machine::new(&world, side), Stops::default());
            let mut executor = Executor::new(&mut machine, &layouts[side as usize], &stops, Trip::default());
            initialisers = Some(executor.initialise_globals(initialisers.as_ref())?);
        }
        Ok(Self {
            live: graphs.each_ref().map(Graph::live_values),
            progress: Progress::of(graphs, &layouts),
            stored_tags: limits::stored_tags(graphs, world.survey.makes_pointers),
            privates: RefCell::default(),
            variables: RefCell::default(),
            facts: world.take_facts(),
            world,
            layouts,
        })
    }

    pub fn terms(&self) -> &'a Terms {
        self.world.terms
    }

    pub fn unknowns(&self) -> &'a Unknowns<'a> {
        self.world.scenario.unknowns
    }

    pub fn can_cut(graphs: &[Graph; 2]) -> bool {
        limits::check(graphs).is_ok()
    }

    /// For each block of a graph, whether a cut can be there.
    pub fn allows_cuts(graph: &Graph) -> IndexVec<BlockId, bool> {
        limits::is_past_allocations(graph)
    }

    pub fn cuts<'c>(&'c self, all: &'c BTreeMap<BlockId, Cut>) -> Cuts<'c> {
        let stops =
            |side: usize| all.values().map(|cut| (cut.blocks[side], &self.live[side][cut.blocks[side]][..])).collect();
        Cuts { all, stops: [0, 1].map(stops) }
    }

    pub fn reads_outside(&self) -> bool {
        self.world.contents.reads_outside.get()
    }

    /// Runs `after` up to its next cuts, and `before` at least as far. `dominators` come the nearest first.
    pub fn execute(
        &self,
        start: Start,
        cuts: &Cuts,
        dominators: &[&Region],
        horizon: Horizon,
        mediator: &mut dyn Mediator,
    ) -> Result<Region, Obstacle> {
        let _timer = Step::Encoding.begin();
        let world = &self.world;
        let inherited = dominators.iter().rev().flat_map(|region| &region.pure_calls);
        let count = {
            let mut calls = world.pure_calls.borrow_mut();
            *calls = inherited.cloned().collect();
            calls.len()
        };
        let (walked, has_chosen) =
            world.scenario.unknowns.guessing_skolems(|| self.walk(&start, cuts, horizon, mediator));
        // Taken whatever comes of the walk, so that no later region inherits them.
        let facts = world.take_facts();
        let ([before, after], steps, exits) = walked?;
        let has_lost_argument = after.machine.has_lost_argument;
        let runs = [before.machine.run, after.machine.run];
        if start.cut == Cut::ENTRY {
            let marks = |private: &Private| world.terms.marks(private.size);
            if runs[0].privates.values().any(|private| marks(private).meets(Side::Before.freedoms())) {
                return Err(Obstacle::Unsupported("an object whose size is a free choice".into()));
            }
            self.privates.replace(runs.each_ref().map(|run| run.privates.clone()));
        }
        let mut pure_calls = world.pure_calls.take().split_off(count);
        if has_chosen {
            pure_calls.retain(|call| call.side == Side::After);
        }
        Ok(Region { start, runs, steps, exits, has_lost_argument, pure_calls, facts })
    }

    fn walk<'w>(
        &'w self,
        start: &Start,
        cuts: &'w Cuts,
        Horizon { is_far, goes_on }: Horizon,
        mediator: &mut dyn Mediator,
    ) -> Result<([Walker<'w>; 2], Vec<SourceStep>, Ends), Obstacle> {
        let [mut before, mut after] = Side::BOTH.map(|side| Walker::new(self, side, start, cuts));
        let mut steps = vec![before.advance(vec![start.position(Side::Before)], mediator)?];
        let exits = after.advance(vec![start.position(Side::After)], mediator)?.ends;
        let cycles: Vec<_> = exits.keys().map(|exit| cuts.all[exit]).filter(|cut| cut.is_in_cycle).collect();
        let is_passed = |block: &BlockId| is_far || cycles.iter().any(|cut| cut.blocks[0] == *block);
        while goes_on(steps.len(), [before.work(), after.work()]) {
            let ends = steps.last().into_iter().flat_map(|leg| &leg.ends).filter(|(block, _)| is_passed(block));
            let positions: Vec<_> = ends.map(|(&block, edge)| (block, edge.clone())).collect();
            if positions.is_empty() {
                break;
            }
            steps.push(before.advance(positions, mediator)?);
        }
        // The ways to a cut that is never passed exclude each other, however many trips they take.
        for block in exits.keys().map(|exit| cuts.all[exit].blocks[0]).filter(|block| !is_passed(block)) {
            let Some(last) = steps.iter().rposition(|leg| leg.ends.contains_key(&block)) else { continue };
            let edges = steps.iter_mut().filter_map(|leg| leg.ends.remove(&block)).collect();
            steps[last].ends.extend(merge(&self.world, edges).map(|edge| (block, edge)));
        }
        Ok(([before, after], steps, exits))
    }

    /// That `before` has no UB in `region`, as a list of conditions. They hold whatever it chooses.
    pub fn premises(&self, region: &Region) -> Vec<TermId> {
        region.runs[0].hazards.iter().map(|hazard| self.world.terms.not(hazard.condition)).collect()
    }

    /// That `before` breaks no claim about aliasing in `region`.
    pub fn keeps_claims(&self, region: &Region, dominators: &[&Region]) -> TermId {
        let earlier = self.earlier_accesses(dominators).filter_map(MemoryAccess::timeless_footprint);
        self.world.keeps_claims(&region.runs[0], earlier.take(MAX_EARLIER_CLAIMS))
    }

    /// Those of `before`, the latest first.
    fn earlier_accesses<'r>(&self, dominators: &[&'r Region]) -> impl Iterator<Item = &'r MemoryAccess> {
        let all = dominators.iter().flat_map(|region| region.runs[0].accesses.iter().rev());
        all.filter(|touch| !touch.marks(self.world.terms).meets(Side::Before.freedoms()))
    }
}

/// One side on its way through a region.
struct Walker<'s> {
    encoder: &'s RegionEncoder<'s>,
    machine: Machine<'s>,
    stops: &'s Stops<'s>,
    cut: Cut,
    walks: u32,
}

impl<'s> Walker<'s> {
    fn new(encoder: &'s RegionEncoder<'s>, side: Side, start: &Start, cuts: &'s Cuts) -> Self {
        let stops = &cuts.stops[side as usize];
        Self { encoder, machine: encoder.machine_at(side, start), stops, cut: start.cut, walks: 0 }
    }

    /// Goes on from each of `positions`, which exclude each other, to the next cuts.
    fn advance(
        &mut self,
        positions: Vec<(BlockId, Edge)>,
        mediator: &mut dyn Mediator,
    ) -> Result<SourceStep, Obstacle> {
        let (encoder, side) = (self.encoder, self.machine.side as usize);
        let mut ends: BTreeMap<BlockId, Vec<Edge>> = BTreeMap::new();
        for (block, edge) in positions {
            let trip = encoder.world.scenario.unknowns.walk(self.cut.blocks[1], self.walks);
            self.walks += 1;
            let mut executor = Executor::new(&mut self.machine, &encoder.layouts[side], self.stops, trip);
            executor.mediator = Some(mediator);
            for (end, edges) in executor.run(block, edge, &encoder.live[side][block])? {
                ends.entry(end).or_default().extend(edges);
            }
        }
        let run = &self.machine.run;
        if run.observations.iter().any(|seen| seen.state.event_range.1 + 1 >= encoder.events_per_region()) {
            return Err(Obstacle::TooLarge);
        }
        Ok(SourceStep {
            ends: ends.into_iter().filter_map(|(end, edges)| Some((end, merge(&encoder.world, edges)?))).collect(),
            has_lost_argument: self.machine.has_lost_argument,
            accesses: run.accesses.len(),
            observations: run.observations.len(),
            visits: run.visits.len(),
        })
    }

    /// How many nodes it has executed.
    fn work(&self) -> usize {
        self.machine.run.visits.iter().map(|&(block, _)| 1 + self.machine.graph.blocks[block].nodes.len()).sum()
    }
}
