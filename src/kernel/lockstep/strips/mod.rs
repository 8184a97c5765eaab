//! The rule for strips: a loop of `after` does on each trip what one of `before` does on several, its *strip*.
//!
//! That is what a vectorised or an unrolled loop does. With strips of one trip it is also a loop whose counters have
//! been replaced, or whose stores have become a `memset`. The walk comes to the heads of two such [loops](shape), and
//! goes on from their latches, at the end of the last strip. The rule holds if:
//!
//! 1. **Counts.** `before` is certain to make `count` trips. `after` leaves its loop after a whole number of strips that
//!    is no more than that (`counts`). So both end, and UB of `before` on any of those trips excuses everything.
//! 2. **Phis.** What was taken of the phis at the start of a strip holds on entry and for the next one (`phis`,
//!    `reductions`).
//! 3. **Accesses.** In any one strip, each lane that `after` accesses has a partner, the same is stored, and the order
//!    is kept where it matters (`accesses`, `dependences`, `idioms`).
//! 4. **Safety.** `after` has no UB in that strip unless `before` has (`knowledge`).
//!
//! Lanes that are computed alike are one value, or ask the solver one question, so the cost grows with the length of a
//! strip and not with its square. Where the rule does not hold, the walk goes on as if it had not been tried.

mod accesses;
mod arithmetic;
mod counts;
mod dependences;
mod exit;
mod forms;
mod idioms;
mod knowledge;
mod lanes;
mod linear;
mod phis;
mod reductions;
mod shape;
mod trip;

pub use dependences::ScopedRanges;
pub use shape::Shapes;

use super::execute::Executor;
use super::facts::Fact;
use super::operators::{Kind, OperatorId, pointer_bits};
use super::path::{Part, Path, Slot};
use super::program::{Action, Position};
use super::values::{Symbol, Value, Values};
use crate::bits::Bits;
use crate::encode::Side;
use crate::graph::{LoopId, NodeId, Op, Operation, Type};
use accesses::{Matching, Transfer};
use arithmetic::{Premise, Relation};
use dependences::Dependences;
use exit::Last;
use forms::{Forms, Key};
use indexmap::IndexSet;
use knowledge::Knowledge;
use lanes::Lanes;
use linear::Linear;
use phis::{New, Old, Tie};
use reductions::{Accumulator, Fold};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use shape::Shape;
use std::rc::Rc;
use tracing::debug;
use trip::Trip;

const MAX_TRIPS: usize = 256;

/// The trips that `before` has made in strips, for the next loop of `after` to go on from.
pub struct Lap {
    cycle: LoopId,
    /// The phis before the first of them, and after the last.
    origins: Vec<Value>,
    phis: Vec<Value>,
    trips: Value,
}

struct Strip<'s, 'r, 'w> {
    executor: &'s mut Executor<'r, 'w>,
    /// Its facts are those of the strip in hand, which in the end is taken for the last.
    path: Path,
    always: Value,
    /// How many trips `before` has made at the start of the strip in hand, and of the first.
    trip: Value,
    done: Linear,
    /// Those of one strip, and those that `before` is certain to make in all.
    trips: usize,
    count: Linear,
    /// The bits that say that the strip is among those.
    bounds: Vec<Value>,
    /// The bytes that the widest stream takes on each trip, and the bit that says that it fits in an object.
    extent: Option<(i64, Value)>,
    premises: Vec<Premise>,
    forms: Forms,
    knowledge: Knowledge,
    lanes: FxHashMap<Value, Lanes>,
    /// The inductions of `before` that may be poison, and the symbols that `after` shares.
    counters: Vec<Value>,
    shared: Vec<Value>,
    /// The choices of `before` that `after` has not made yet.
    choices: FxHashMap<OperatorId, Vec<Value>>,
    /// What `after` needs, each under a guard.
    obligations: Vec<(Fact, Value)>,
    /// The accesses of `before`.
    olds: Vec<Transfer>,
    /// Each access of `after`, with the position of the first of the node that a lane of it stands for.
    partners: IndexSet<(NodeId, usize), FxBuildHasher>,
    new_domains: FxHashSet<u32>,
    dependences: Dependences,
}

/// One side of a strip, once it has been executed.
struct Executed<P> {
    phis: Vec<P>,
    last: Trip,
}

/// A phi of `before` by its position, with the lanes of `after` that combine to it.
struct Reduction {
    phi: usize,
    fold: Fold,
    lanes: Vec<Value>,
}

impl<'r> Executor<'r, '_> {
    /// The loop at whose head the side waits, if the rule can follow it.
    fn shape_at(&self, path: &Path, side: Side) -> Option<&'r Shape> {
        let (program, Position { block, index }) = (&self.programs[side as usize], path.positions[side as usize]);
        (path.is_waiting[side as usize] && program.flow.is_head(block) && index == program.phis[block].len())
            .then_some(())?;
        program.shapes.get_or_init(|| shape::shapes(program, self.reasoner.values.operators)).get(&block)
    }

    /// Whether `before` had better stay at the head of its loop while `after` goes through the checks that choose one of
    /// its own. If so, the path learns what those checks need.
    pub fn awaits_strips(&mut self, path: &mut Path) -> bool {
        let [old, new] = self.programs;
        let has_vectors = |program: &super::program::Program| {
            program.graph.nodes.iter().filter(|it| matches!(it.ty, Type::Vector(..))).count()
        };
        let is_expected = *new.expects_strips.get_or_init(|| {
            new.flow.loops.len() > old.flow.loops.len()
                || new.flow.loops.len() == old.flow.loops.len() && has_vectors(new) > has_vectors(old)
        });
        let Some(shape) = self.shape_at(path, Side::Before).filter(|it| is_expected && !it.has_vectors) else {
            return false;
        };
        let depth = |side: usize| self.programs[side].flow.loops_around(path.positions[side].block).count();
        let awaits = depth(1) < depth(0);
        if awaits && !std::mem::replace(&mut path.stretch.has_foreseen, true) {
            self.foresee(path, shape);
        }
        awaits
    }

    /// Takes both sides through the loops that they have come to, if those differ and the rule holds.
    pub fn pass_strips(&mut self, path: &mut Path) -> bool {
        let Some(shapes) = self.shape_at(path, Side::Before).zip(self.shape_at(path, Side::After)).map(<[_; 2]>::from)
        else {
            return false;
        };
        if path.stretch.repeated[1].contains(&shapes[1].id) || shapes[0].has_vectors || !self.differ(path, shapes) {
            return false;
        }
        let mut own = path.clone();
        self.foresee(&mut own, shapes[0]);
        // Past the loop, the checks that led to it are no longer among the latest facts.
        if self.programs[0].is_total {
            self.meet_obligations(&mut own, super::reasoner::Effort::Full);
        }
        let Some(passed) = Strip::new(self, own).check(shapes) else { return false };
        (*path, self.has_strips) = (passed, true);
        true
    }

    /// Whether the two loops are too unlike for the walk.
    fn differ(&self, path: &Path, shapes @ [old, new]: [&Shape; 2]) -> bool {
        let outline = |side: usize| {
            let (program, shape) = (&self.programs[side], shapes[side]);
            let test = &program.graph.nodes[shape.test];
            let operator =
                if let Action::Operator(operator) = program.actions[shape.test] { Some(operator) } else { None };
            (operator, test.operands.first().map(|&it| &program.graph.nodes[it].ty))
        };
        let has_block = path.pending.iter().any(|it| self.reasoner.values.kind(it.subject()) == Some(Kind::Block));
        new.has_vectors
            || has_block
            || outline(0) != outline(1)
            || new.accesses >= 2 * old.accesses.max(1)
            || new.live_out.len() < old.live_out.len()
    }
}

impl<'s, 'r, 'w> Strip<'s, 'r, 'w> {
    fn new(executor: &'s mut Executor<'r, 'w>, mut path: Path) -> Self {
        let ty = executor.reasoner.values.operators.type_id(&Type::int(64));
        let trip = executor.fresh(&mut path, Symbol::Input, ty);
        executor.reasoner.learn(&mut path.facts, Fact::Defined(trip));
        let (bounds, extent, premises, forms, knowledge, lanes, counters, shared) = Default::default();
        let (choices, obligations, olds, partners, new_domains, dependences) = Default::default();
        Self {
            always: executor.booleans[1],
            executor,
            path,
            trip,
            done: Linear::constant(64, 0),
            trips: 1,
            count: Linear::constant(64, 1),
            bounds,
            extent,
            premises,
            forms,
            knowledge,
            lanes,
            counters,
            shared,
            choices,
            obligations,
            olds,
            partners,
            new_domains,
            dependences,
        }
    }

    /// Gives the path at the end of the last strip.
    fn check(mut self, shapes @ [old, new]: [&Shape; 2]) -> Option<Path> {
        self.gather_premises();
        self.trips = self.guess_trips(shapes).filter(|it| (1..=MAX_TRIPS).contains(it))?;
        let origins = self.origins(old)?;
        let (before, is_exact) = self.run_before(old, &origins)?;
        self.level_memories(is_exact && self.trips == 1 && self.done.as_constant() == Some(0))?;

        let sums: Vec<_> = before.phis.iter().map(|it| self.as_accumulator(it)).collect();
        let after = self.run_after(new, &before.phis, &sums)?;
        let test = self.lanes_on(&after.last, new.test)?[0];
        let end = self.count_strips(new, test)?;
        let is_missed = |it: &Transfer| {
            it.is_store && (it.state == Matching::Open || it.state == Matching::Hoisted && end != self.count)
        };
        if self.olds.iter().any(is_missed) {
            return self.fail("a store of before has no partner");
        }
        if !std::mem::take(&mut self.obligations).into_iter().all(|(fact, guard)| self.meets(fact, guard)) {
            return self.fail("after may have UB");
        }
        let reductions = self.check_phis(new, &before.phis, &sums, &after)?;
        self.settle_dependences()?;
        self.justify_scopes(new)?;

        let computed = self.computed_ahead(new);
        let mut last = self.last_strip(&end, computed);
        self.renew_memories();
        let totals = self.leave_after(new, &after.last, reductions, &mut last)?;
        self.leave_before(old, &before, totals, &mut last)?;
        let trips = self.familiar(&last, &Key::Number(end.clone()));
        self.finish_lap(old, origins, trips, is_exact.then_some(&last))?;
        debug!(trips = self.trips, "a loop is passed in strips");
        Some(self.path)
    }

    fn fail<T>(&self, why: &str) -> Option<T> {
        debug!("the rule for strips stops: {why}");
        None
    }

    fn phi_values(&mut self, shape: &Shape, node: impl Fn(NodeId) -> NodeId) -> Option<Vec<Value>> {
        let phis = self.executor.programs[0].phis[shape.head()].iter();
        phis.map(|&phi| self.executor.value(&self.path, Side::Before, node(phi)).ok()).collect()
    }

    /// The phis of `before` from which its trips are counted. Also sets how many it has made since.
    fn origins(&mut self, shape: &Shape) -> Option<Vec<Value>> {
        let phis = self.phi_values(shape, |phi| phi)?;
        let Some(lap) = self.path.stretch.lap.take().filter(|it| it.cycle == shape.id && it.phis == phis) else {
            return Some(phis);
        };
        self.done = self.form(lap.trips)?;
        Some(lap.origins.clone())
    }

    /// Also says whether `count` is all the trips that it makes.
    fn run_before(&mut self, shape: &Shape, origins: &[Value]) -> Option<(Executed<Old>, bool)> {
        let (program, mut phis) = (&self.executor.programs[0], self.old_phis(shape, origins)?);
        let (mut last, mut is_exact) = (None, false);
        for number in 0..self.trips {
            let starts: Vec<_> = phis.iter().map(|it| vec![it.later.last().copied().unwrap_or(it.start)]).collect();
            let trip = self.run_trip(Side::Before, shape, number, &starts)?;
            for (old, &phi) in phis.iter_mut().zip(program.phis[shape.head()]) {
                old.later.push(self.lanes_on(&trip, shape.next(program, phi))?[0]);
            }
            // Until the further trips are known to be made, nothing may be learnt from them.
            if number == 0 {
                let test = self.lanes_on(&trip, shape.test)?[0];
                is_exact = self.count_trips(shape, test)?;
                self.bound_strip()?;
            }
            last = Some(trip).filter(|_| !self.executor.reasoner.is_exhausted());
        }
        Some((Executed { phis, last: last? }, is_exact))
    }

    fn run_after(&mut self, shape: &Shape, olds: &[Old], sums: &[Option<Accumulator>]) -> Option<Executed<Vec<New>>> {
        let phis = self.new_phis(shape, olds, sums)?;
        self.shared =
            phis.iter().flatten().filter(|it| matches!(it.relation, Tie::Refines(_))).map(|it| it.start).collect();
        self.new_domains = dependences::new_domains(self.executor.reasoner.layout.graphs, shape);
        let starts: Vec<_> = phis.iter().map(|lanes| lanes.iter().map(|it| it.start).collect()).collect();
        Some(Executed { last: self.run_trip(Side::After, shape, 0, &starts)?, phis })
    }

    /// Shows that the ties are kept, and gives the reductions. A phi of `before` with neither is not known past the loop.
    fn check_phis(
        &mut self,
        shape: &Shape,
        olds: &[Old],
        sums: &[Option<Accumulator>],
        after: &Executed<Vec<New>>,
    ) -> Option<Vec<Reduction>> {
        let (program, mut lanes, mut reductions) = (&self.executor.programs[1], Vec::new(), Vec::new());
        for (news, &phi) in after.phis.iter().zip(program.phis[shape.head()]) {
            lanes.extend(news.iter().zip(self.lanes_on(&after.last, shape.next(program, phi))?));
        }
        for (phi, (old, sum)) in olds.iter().zip(sums).enumerate() {
            let is_kept = lanes.iter().any(|&(new, next)| new.relation == Tie::Refines(phi) && next == old.next());
            if let Some(sum) = sum.as_ref().filter(|_| !is_kept)
                && let Some(members) = self.reduction(old, sum, &lanes)
                // A lane that shares the symbol must be all of the reduction, for then it goes on refining the phi.
                && members.iter().all(|&at| lanes[at].0.relation == Tie::None || members.len() == 1 && lanes[at].0.relation == Tie::Refines(phi))
            {
                reductions.push(Reduction {
                    phi,
                    fold: sum.fold,
                    lanes: members.iter().map(|&at| lanes[at].1).collect(),
                });
                members.into_iter().rev().for_each(|at| _ = lanes.remove(at));
            }
        }
        let are_kept = lanes.into_iter().all(|(new, next)| self.keeps_tie(new, next, olds));
        if are_kept { Some(reductions) } else { self.fail("the phis do not stay related") }
    }

    /// The values of `after` in the blocks that lead into the loop.
    fn computed_ahead(&mut self, shape: &Shape) -> Vec<Value> {
        let graph = self.executor.programs[1].graph;
        let Some(Op::Phi(from)) = graph.phis(shape.head()).first().map(|&phi| &graph.nodes[phi].op) else {
            return Vec::new();
        };
        let nodes = from.iter().filter(|&&it| it != shape.latch()).flat_map(|&it| &graph.blocks[it].nodes);
        let scalars = nodes.filter(|&&node| matches!(graph.nodes[node].ty, Type::Scalar(_)));
        scalars
            .filter_map(|&node| self.executor.get(&self.path, Slot::Own(Side::After, Part::Node(node))).ok())
            .collect()
    }

    /// Takes `after` out of its loop. Gives a value for each phi of `before` that is a reduction.
    fn leave_after(
        &mut self,
        shape: &Shape,
        trip: &Trip,
        reductions: Vec<Reduction>,
        last: &mut Last,
    ) -> Option<Vec<(usize, Value)>> {
        // Symbols spare the walk the sums behind the lanes.
        let mut finals = FxHashMap::default();
        for &lane in reductions.iter().flat_map(|it| &it.lanes) {
            finals.insert(lane, self.symbol(&self.values().ty(lane).clone()));
        }
        let graph = self.executor.programs[1].graph;
        for &node in &shape.live_out {
            let lanes = self.lanes_on(trip, node)?.into_iter();
            let lanes: Lanes =
                lanes.map(|it| finals.get(&it).copied().unwrap_or_else(|| self.at_last(last, it))).collect();
            let value = self.joined(&lanes, &graph.nodes[node].ty);
            self.executor.set(&mut self.path, Slot::Own(Side::After, Part::Node(node)), value);
        }
        self.path.positions[1] = Position { block: shape.latch(), index: graph.blocks[shape.latch()].nodes.len() };
        self.executor.enter(&mut self.path, Side::After, shape.exit).ok()?;

        let mut ahead = self.path.clone();
        ahead.is_waiting[1] = false;
        let is_pure = |node: &NodeId| !matches!(graph.nodes[*node].op, Op::Effect(_));
        let nodes: Vec<_> = graph.blocks[shape.exit].nodes.iter().copied().take_while(is_pure).collect();
        let computed: Vec<_> =
            nodes.into_iter().filter_map(|node| self.executor.evaluate(&mut ahead, Side::After, node)).collect();
        let total = |Reduction { phi, fold, lanes }| {
            let lanes: Lanes = lanes.iter().map(|it| finals[it]).collect();
            let ty = self.values().info(lanes[0]).ty;
            let found = computed
                .iter()
                .copied()
                .find(|&it| self.values().info(it).ty == ty && self.is_fold_of(it, fold, &lanes));
            Some((phi, found.unwrap_or(self.folded(fold, &lanes, self.width(lanes[0])?))))
        };
        reductions.into_iter().map(total).collect()
    }

    /// Takes `before` to the end of its latch.
    fn leave_before(
        &mut self,
        shape: &Shape,
        before: &Executed<Old>,
        totals: Vec<(usize, Value)>,
        last: &mut Last,
    ) -> Option<()> {
        let program = &self.executor.programs[0];
        let nexts: Vec<_> = program.phis[shape.head()].iter().map(|&phi| shape.next(program, phi)).collect();
        let needed = shape.live_out.iter().chain(&nexts).chain([&shape.test]).filter(|it| shape.members.contains(it));
        for &node in needed {
            let total = totals.iter().find(|&&(phi, _)| nexts[phi] == node).map(|it| it.1);
            let own = *self.lanes_on(&before.last, node)?.first()?;
            let value = total.unwrap_or_else(|| self.at_last(last, own));
            self.executor.set(&mut self.path, Slot::Own(Side::Before, Part::Node(node)), value);
        }
        self.path.positions[0] =
            Position { block: shape.latch(), index: program.graph.blocks[shape.latch()].nodes.len() };
        (self.path.is_waiting[0], self.path.stretch.has_moved[0]) = (false, true);
        Some(())
    }

    /// With `exact`, `before` leaves its loop just if it has made `count` trips, and its test is put in those words.
    fn finish_lap(&mut self, shape: &Shape, origins: Vec<Value>, trips: Value, exact: Option<&Last>) -> Option<()> {
        let (program, end) = (&self.executor.programs[0], self.form(trips)?);
        let phis = self.phi_values(shape, |phi| shape.next(program, phi))?;
        self.path.stretch.lap = Some(Rc::new(Lap { cycle: shape.id, origins, phis, trips }));
        let is_within = self.compare(&end, Relation::AtMost, &self.count.clone());
        if end != self.count {
            self.learn_truth(is_within);
        }
        if let Some(last) = exact.filter(|_| shape.members.contains(&shape.test)) {
            let count = self.familiar(last, &Key::Number(self.count.clone()));
            let test = match end == self.count {
                true => self.executor.booleans[usize::from(shape.leaves_on)],
                false => self.operate("llvm.icmp", &[if shape.leaves_on { "eq" } else { "ne" }], &[count, trips], 1),
            };
            self.executor.set(&mut self.path, Slot::Own(Side::Before, Part::Node(shape.test)), test);
        }
        Some(())
    }

    fn values(&self) -> &Values<'r> {
        &self.executor.reasoner.values
    }

    fn symbol(&mut self, ty: &Type) -> Value {
        let ty = self.executor.reasoner.values.operators.type_id(ty);
        self.executor.fresh(&mut self.path, Symbol::Input, ty)
    }

    fn constant(&mut self, width: u32, number: i64) -> Value {
        self.executor.reasoner.values.constant(Bits::from_signed(width, number.into()))
    }

    fn apply(&mut self, op: &Op, operands: &[Value], ty: &Type) -> Value {
        let reasoner = &mut self.executor.reasoner;
        let operator = reasoner.values.operators.id(op, ty);
        reasoner.apply(operator, operands.into())
    }

    /// An operation that gives an integer. A division is by a constant that is not zero.
    fn operate(&mut self, name: &str, flags: &[&str], operands: &[Value], width: u32) -> Value {
        self.apply(&Op::Encoded(Operation::with_flags(name, flags)), operands, &Type::int(width))
    }
}
