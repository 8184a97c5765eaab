//! How many trips the loops make. A count is guessed from a loop's test, and then checked against it.

use super::Strip;
use super::arithmetic::Relation;
use super::forms::has_flag;
use super::linear::Linear;
use super::shape::Shape;
use crate::encode::{Side, Spinning, spinning};
use crate::graph::{NodeId, Op, Operation};
use crate::kernel::lockstep::execute::{Executor, Stop};
use crate::kernel::lockstep::facts::Fact;
use crate::kernel::lockstep::path::{Part, Path, Slot};
use crate::kernel::lockstep::program::Program;
use crate::kernel::lockstep::values::Value;

fn operation<'g>(program: &Program<'g>, node: NodeId) -> Option<(&'g Operation, &'g [NodeId])> {
    let node = &program.graph.nodes[node];
    if let Op::Encoded(operation) = &node.op { Some((operation, &node.operands)) } else { None }
}

/// The two nodes whose being equal is what ends the loop.
fn ends_on_equality(program: &Program, shape: &Shape) -> Option<[NodeId; 2]> {
    let (test, operands) = operation(program, shape.test).filter(|it| it.0.name == "llvm.icmp")?;
    has_flag(test, if shape.leaves_on { "eq" } else { "ne" }).then(|| [operands[0], operands[1]])
}

fn is_promised_to_end(program: &Program, shape: &Shape) -> bool {
    spinning(program.graph, &program.flow)[shape.id] == Spinning::Undefined
}

/// Whether the node is a phi that goes up or down by an odd constant, or the next value of one.
fn takes_every_value(program: &Program, shape: &Shape, node: NodeId) -> bool {
    program.phis[shape.head()].iter().any(|&phi| {
        let next = shape.next(program, phi);
        let is_odd = |step: NodeId| matches!(&program.graph.nodes[step].op, Op::Constant(bits) if bits.bit(0));
        let is_step = matches!(operation(program, next), Some((it, &[from, step])) if it.name == "llvm.add" && from == phi && is_odd(step));
        is_step && (node == phi || node == next)
    })
}

impl Executor<'_, '_> {
    /// Learns what `before`, which waits at the head of the loop, is certain to need in it.
    pub(super) fn foresee(&mut self, path: &mut Path, shape: &Shape) {
        let (mut ahead, program) = (path.clone(), &self.programs[0]);
        ahead.is_waiting[0] = false;
        if self.run(&mut ahead, Side::Before, None) == Ok(Stop::Branch) {
            let _ = self.learn_selector(&mut ahead);
        }
        path.facts = ahead.facts;
        // A loop that must end, and ends only when two values are equal, has UB unless they are defined then.
        let Some(compared) = ends_on_equality(program, shape) else { return };
        for [counter, bound] in [compared, [compared[1], compared[0]]] {
            let bound = match operation(program, bound) {
                Some((cast, &[pointer])) if cast.name == "llvm.ptrtoaddr" && shape.members.contains(&bound) => pointer,
                _ => bound,
            };
            if !shape.members.contains(&bound)
                && (takes_every_value(program, shape, counter) || is_promised_to_end(program, shape))
                && let Ok(bound) = self.value(path, Side::Before, bound)
            {
                self.learn_with_sources(path, bound);
            }
        }
    }

    /// That a value is defined, and so is each that it is an injective function of.
    fn learn_with_sources(&mut self, path: &mut Path, value: Value) {
        let values = &self.reasoner.values;
        let source = |&value: &Value| match (values.op(value)?, &values.operands(value)[..]) {
            (Op::Encoded(it), &[source]) if matches!(&*it.name, "llvm.zext" | "llvm.sext") => Some(source),
            (Op::Encoded(it), &[source, step]) if it.name == "llvm.add" && values.bits(step).is_some() => Some(source),
            _ => None,
        };
        for value in std::iter::successors(Some(value), source).collect::<Vec<_>>() {
            self.reasoner.learn(&mut path.facts, Fact::Defined(value));
        }
    }
}

impl Strip<'_, '_, '_> {
    /// Sets `count` to a number of trips that `before` is certain to make, and says whether it makes no more.
    pub(super) fn count_trips(&mut self, shape: &Shape, test: Value) -> Option<bool> {
        let (trip, zero) = (Linear::atom(64, self.trip), Linear::constant(64, 0));
        let (leaves, stays) = self.outcomes(shape, test);
        self.learn_divisibility(shape, test);
        let (mut guesses, mut inexact) = (self.guess_ends(test, 1), None);
        let stated = self.stated_counts();
        // A count that LLVM has computed is what its checks are made of.
        guesses.splice(0..0, stated);
        guesses.dedup();
        for count in guesses {
            let last = count.plus(-1);
            let [is_early, is_last] = [Relation::Below, Relation::Equal].map(|it| self.compare(&trip, it, &last));
            if self.is_invariant(&count)
                && self.shows(&count, Relation::Unequal, &zero)
                && self.holds(stays, &[is_early])
            {
                if self.holds(leaves, &[is_last]) {
                    self.count = count;
                    return Some(true);
                }
                inexact = inexact.or(Some(count));
            }
        }
        self.count = inexact.or_else(|| self.fail("the trips of before cannot be counted"))?;
        Some(false)
    }

    /// The bits that say that the loop is left, and that it is not.
    fn outcomes(&mut self, shape: &Shape, test: Value) -> (Value, Value) {
        let opposite = self.not(test);
        if shape.leaves_on { (test, opposite) } else { (opposite, test) }
    }

    /// How fast the operands of a comparison draw together, and how far apart they are on the first trip.
    fn approach(&mut self, test: Value) -> Option<(i64, Linear)> {
        let (_, operands) = self.parts(test).filter(|it| it.0.name == "llvm.icmp")?;
        let difference = self.form(operands[0])?.minus(&self.form(operands[1])?);
        let (step, first) = self.as_affine(&difference).filter(|it| it.0 != 0)?;
        Some((step.abs(), first.times(-step.signum())))
    }

    /// A pointer that steps past its bound never ends the loop.
    fn learn_divisibility(&mut self, shape: &Shape, test: Value) {
        let program = &self.executor.programs[0];
        if let Some((step, gap)) = self.approach(test).filter(|it| it.0 > 1 && it.0.count_ones() == 1)
            && ends_on_equality(program, shape).is_some()
            && is_promised_to_end(program, shape)
        {
            let is_multiple = self.is_multiple(&gap, step);
            self.learn_truth(is_multiple);
        }
    }

    pub(super) fn is_multiple(&mut self, form: &Linear, divisor: i64) -> Value {
        let [divisor, zero] = [divisor, 0].map(|it| self.constant(form.width, it));
        let dividend = self.spell(form);
        let remainder = self.operate("llvm.urem", &[], &[dividend, divisor], form.width);
        self.operate("llvm.icmp", &["eq"], &[remainder, zero], 1)
    }

    /// For a test that is made once in so many `trips`.
    fn guess_ends(&mut self, test: Value, trips: i64) -> Vec<Linear> {
        let Some((step, gap)) = self.approach(test) else { return Vec::new() };
        let is_strict =
            self.parts(test).is_some_and(|it| !["ule", "uge", "sle", "sge"].iter().any(|mode| has_flag(&it.0, mode)));
        let mut guesses = Vec::new();
        for slack in if is_strict { [step - 1, step] } else { [step, step - 1] } {
            let operands = [self.spell(&gap.plus(slack)), self.constant(gap.width, step)];
            let quotient = if step == 1 { operands[0] } else { self.operate("llvm.udiv", &[], &operands, gap.width) };
            if let Some(last) = self.form(quotient) {
                guesses.extend([self.extension(&last.plus(trips), false), self.extension(&last, false).plus(trips)]);
            }
        }
        guesses.dedup();
        guesses
    }

    /// What `after` has last divided by the length of a strip.
    fn stated_counts(&mut self) -> Option<Linear> {
        let program = &self.executor.programs[1];
        let dividends = program.graph.nodes.indices().filter_map(|node| match operation(program, node)? {
            (it, &[dividend, _]) if it.name == "llvm.urem" && self.trips > 1 => self
                .executor
                .get(&self.path, Slot::Own(Side::After, Part::Node(node)))
                .ok()
                .map(|remainder| (remainder, dividend)),
            _ => None,
        });
        let is_by_trips = |it: &(Value, NodeId)| {
            self.values().operands(it.0).get(1).and_then(|&it| self.number(it)) == Some(self.trips as i64)
        };
        let (_, dividend) = dividends.filter(is_by_trips).max()?;
        let dividend = self.executor.value(&self.path, Side::After, dividend).ok()?;
        let form = self.form(dividend)?;
        Some(self.extension(&form, false))
    }

    /// From now on, the trips in hand are a whole strip of those that `before` is certain to make.
    pub(super) fn bound_strip(&mut self) -> Option<()> {
        let (trip, done, count) = (Linear::atom(64, self.trip), self.done.clone(), self.count.clone());
        let length = Linear::constant(64, self.trips as i64);
        if !self.shows(&done, Relation::AtMost, &count) || !self.shows(&length, Relation::AtMost, &count.minus(&done)) {
            return self.fail("before may make too few trips for a strip");
        }
        self.bounds = vec![
            self.compare(&done, Relation::AtMost, &trip),
            self.compare(&trip, Relation::AtMost, &count.minus(&length)),
        ];
        for at in 0..self.olds.len() {
            if let Some((step, _)) = self.as_stream(at).filter(|it| it.0 != 0 && count.as_constant().is_none()) {
                // No object takes half of the address space.
                let span = self.olds[at].size.min(step.abs());
                let fits = self.compare(&count, Relation::AtMost, &Linear::constant(64, i64::MAX / span));
                self.extent = self.extent.filter(|it| it.0 >= span).or(Some((span, fits)));
            }
        }
        self.extent.into_iter().for_each(|(_, fits)| self.learn_truth(fits));
        Some(())
    }

    /// The number of trips that `before` has made when `after` leaves its loop.
    pub(super) fn count_strips(&mut self, shape: &Shape, test: Value) -> Option<Linear> {
        let (trips, done, count) = (self.trips as i64, self.done.clone(), self.count.clone());
        let (reached, (leaves, _)) = (Linear::atom(64, self.trip).plus(trips), self.outcomes(shape, test));
        let guesses =
            (trips == 1).then(|| count.clone()).into_iter().chain(self.guess_ends(test, trips).into_iter().take(2));
        let end = guesses.into_iter().find(|end| {
            let [is_last, is_within] = [Relation::Equal, Relation::AtMost].map(|it| self.compare(&reached, it, end));
            let agrees = self.operate("llvm.icmp", &["eq"], &[leaves, is_last], 1);
            let is_whole = if trips == 1 { self.always } else { self.is_multiple(&end.minus(&done), trips) };
            self.is_invariant(end)
                && self.holds(agrees, &[is_within])
                && (*end == count
                    || self.shows(&done, Relation::Below, end) && self.shows(end, Relation::AtMost, &count))
                && self.holds(is_whole, &[])
        });
        end.or_else(|| self.fail("the trips of after cannot be counted"))
    }
}
