//! What the phis of the two loops hold at the start of a strip.
//!
//! An *induction* has a closed form. Any other phi of `before` is a symbol. A lane of `after` that refines it shares
//! that symbol, which covers first-order recurrences; or else it is a *reduction*.

use super::Strip;
use super::forms::{Key, Place, has_flag};
use super::lanes::Lanes;
use super::linear::Linear;
use super::reductions::Accumulator;
use super::shape::Shape;
use crate::encode::Side;
use crate::graph::{NodeId, Op, Operation, Type};
use crate::kernel::lockstep::values::Value;

/// A phi of `before`.
pub struct Old {
    /// When the strips begin, and at the start of the one in hand.
    pub entry: Value,
    pub start: Value,
    /// At the start of each further trip of the strip, and of the next strip.
    pub later: Vec<Value>,
    step: Option<Linear>,
}

/// A lane of a phi of `after`.
pub struct New {
    pub entry: Value,
    pub start: Value,
    pub relation: Tie,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tie {
    Induction,
    /// It refines the phi of `before` at this position.
    Refines(usize),
    None,
}

/// How a phi is advanced.
struct Advance<'g> {
    steps: Vec<Linear>,
    operations: Vec<&'g Operation>,
}

impl<'r> Strip<'_, 'r, '_> {
    /// None unless each trip adds invariants to the phi, and nothing else.
    fn advance(&mut self, side: Side, shape: &Shape, phi: NodeId) -> Option<Advance<'r>> {
        let program = &self.executor.programs[side as usize];
        let (nodes, mut node) = (&program.graph.nodes, shape.next(program, phi));
        let width = if nodes[phi].ty.has_pointers() { 64 } else { nodes[phi].ty.element()?.width() };
        (2..=64).contains(&width).then_some(())?;
        let mut advance =
            Advance { steps: vec![Linear::constant(width, 0); nodes[phi].ty.lane_count()], operations: Vec::new() };
        while node != phi {
            let (Op::Encoded(operation), true) = (&nodes[node].op, shape.members.contains(&node)) else { return None };
            let is_fixed = |it: NodeId| !shape.members.contains(&it);
            let (from, addends): (_, Vec<_>) = match (&*operation.name, &nodes[node].operands[..]) {
                ("llvm.add", &[from, step] | &[step, from]) if is_fixed(step) => (from, vec![(step, 1)]),
                ("llvm.sub", &[from, step]) => (from, vec![(step, -1)]),
                ("llvm.getelementptr", [from, indices @ ..]) => {
                    (*from, indices.iter().copied().zip(operation.numbers.iter().map(|&it| it as i64)).collect())
                }
                _ => return None,
            };
            for (addend, factor) in addends {
                let lanes = self.invariant_lanes(side, shape, addend)?;
                for (at, step) in advance.steps.iter_mut().enumerate() {
                    let lane = lanes[at.min(lanes.len() - 1)];
                    // A step of `after` that is poison would make the phi so.
                    (side == Side::Before || self.is_defined(lane, self.always)).then_some(())?;
                    *step = step.add(&self.form(lane).filter(|it| it.width == width)?, factor);
                }
            }
            advance.operations.push(operation);
            node = from;
        }
        Some(advance)
    }

    fn invariant_lanes(&mut self, side: Side, shape: &Shape, node: NodeId) -> Option<Lanes> {
        (!shape.members.contains(&node)).then(|| self.lanes_on_entry(side, node))?
    }

    /// `first`, advanced so many `times`.
    fn advanced(&mut self, first: Value, step: &Linear, times: &Linear) -> Option<Key> {
        let times = self.narrowed(times, step.width);
        let distance = self.product(&times, step)?;
        match self.key(first) {
            Key::Number(first) => Some(Key::Number(first.add(&distance, 1))),
            Key::Pointer(Place { root, offset }) if super::pointer_bits(self.values().ty(root)) == Some(64) => {
                Some(Key::Pointer(Place { root, offset: offset.add(&distance, 1) }))
            }
            _ => None,
        }
    }

    pub(super) fn spell_key(&mut self, key: &Key) -> Value {
        match key {
            Key::Number(form) => self.spell(form),
            Key::Pointer(place) => self.spell_place(place),
            &Key::Other(value) => value,
        }
    }

    /// `origins` are the values of the phis when no trip had been made.
    pub(super) fn old_phis(&mut self, shape: &Shape, origins: &[Value]) -> Option<Vec<Old>> {
        let (program, trip, mut olds) = (&self.executor.programs[0], Linear::atom(64, self.trip), Vec::new());
        for (&phi, &origin) in program.phis[shape.head()].iter().zip(origins) {
            let (ty, entry) = (&program.graph.nodes[phi].ty, self.executor.value(&self.path, Side::Before, phi).ok()?);
            let advance = self.advance(Side::Before, shape, phi);
            let closed = advance.as_ref().and_then(|it| self.advanced(origin, &it.steps[0], &trip));
            let step = advance.as_ref().filter(|_| closed.is_some()).map(|it| it.steps[0].clone());
            let start = match closed.zip(advance) {
                Some((Key::Number(form), advance)) if advance.operations.iter().any(|it| !it.flags.is_empty()) => {
                    self.counter(form, origin, &advance)
                }
                Some((key, _)) => self.spell_key(&key),
                None => self.phi_symbol(ty)?,
            };
            olds.push(Old { entry, start, later: Vec::new(), step });
        }
        Some(olds)
    }

    /// The symbols that are made here could not say which objects a pointer may be into.
    fn phi_symbol(&mut self, ty: &Type) -> Option<Value> {
        (matches!(ty, Type::Scalar(_)) && !ty.has_pointers()).then(|| self.symbol(ty))
    }

    /// An induction that has its form, or is poison because it has wrapped.
    fn counter(&mut self, form: Linear, origin: Value, advance: &Advance) -> Value {
        let (counter, mut extended) = (self.symbol(&Type::int(form.width)), Vec::new());
        for (is_signed, flag) in [(true, "nsw"), (false, "nuw")] {
            if let ([addition], Some(_)) = (&advance.operations[..], advance.steps[0].as_constant())
                && addition.name == "llvm.add"
                && has_flag(addition, flag)
                && let Some(first) = self.extended(origin, is_signed)
            {
                let step = self.extension(&advance.steps[0], is_signed).offset;
                extended.push((is_signed, first.add(&Linear::atom(64, self.trip), step)));
            }
        }
        self.forms.add_counter(counter, form, extended);
        *self.counters.push_mut(counter)
    }

    /// By phi, and then by lane.
    pub(super) fn new_phis(
        &mut self,
        shape: &Shape,
        olds: &[Old],
        sums: &[Option<Accumulator>],
    ) -> Option<Vec<Vec<New>>> {
        let (program, mut news) = (&self.executor.programs[1], Vec::<Vec<New>>::new());
        for &phi in program.phis[shape.head()] {
            let (entries, advance) = (self.lanes_on_entry(Side::After, phi)?, self.advance(Side::After, shape, phi));
            let (count, mut lanes) = (entries.len(), Vec::new());
            for (at, entry) in entries.into_iter().enumerate() {
                let step = advance.as_ref().and_then(|it| it.steps[at].divided(self.trips as i64));
                let has_flags = advance.iter().flat_map(|it| &it.operations).any(|it| !it.flags.is_empty());
                let is_free = |old: usize| news.iter().flatten().all(|it| it.relation != Tie::Refines(old));
                let may_share = |&old: &usize| match &olds[old].step {
                    Some(own) => {
                        count == 1
                            && has_flags
                            && self.counters.contains(&olds[old].start)
                            && Some(own) == step.as_ref()
                    }
                    None => step.is_none() && is_free(old) && (count == 1 || at + 1 == count && sums[old].is_none()),
                };
                let candidates: Vec<_> = (0..olds.len()).filter(may_share).collect();
                let closed = step
                    .filter(|_| self.is_defined(entry, self.always))
                    .and_then(|step| self.advanced(entry, &step, &Linear::atom(64, self.trip).minus(&self.done)));
                // A counter that nothing of `before` needs to be defined is better taken as it is.
                let is_open = |this: &mut Self, old: usize| {
                    closed.is_none() || this.trips == 1 || !this.is_defined(olds[old].start, this.always)
                };
                let shared = candidates
                    .into_iter()
                    .find(|&old| is_open(self, old) && self.is_congruent(olds[old].entry, entry, self.always));
                let (start, relation) = match (shared, closed) {
                    (Some(old), _) => (olds[old].start, Tie::Refines(old)),
                    (None, Some(key)) => (self.spell_key(&key), Tie::Induction),
                    (None, None) => (self.phi_symbol(&self.values().ty(entry).clone())?, Tie::None),
                };
                lanes.push(New { entry, start, relation });
            }
            news.push(lanes);
        }
        Some(news)
    }

    /// Whether the next strip starts as this one was taken to.
    pub(super) fn keeps_tie(&mut self, new: &New, next: Value, olds: &[Old]) -> bool {
        match new.relation {
            Tie::Induction => self.is_defined(next, self.always),
            Tie::Refines(old) => self.refines(olds[old].next(), next, self.always),
            Tie::None => true,
        }
    }

    /// How many trips of `before` one of `after` is likely to stand for.
    pub(super) fn guess_trips(&mut self, [old, new]: [&Shape; 2]) -> Option<usize> {
        let program = &self.executor.programs[1];
        if !new.has_vectors {
            let by_size = new.members.len() / old.members.len().max(1);
            return Some(new.accesses.checked_div(old.accesses).unwrap_or(by_size).max(1));
        }
        let tested = &program.graph.nodes[new.test].operands;
        let counter = program.phis[new.head()].iter().find(|&&phi| tested.contains(&new.next(program, phi)))?;
        usize::try_from(self.advance(Side::After, new, *counter)?.steps[0].as_constant()?.unsigned_abs()).ok()
    }
}

impl Old {
    pub fn next(&self) -> Value {
        self.later[self.later.len() - 1]
    }

    pub fn is_induction(&self) -> bool {
        self.step.is_some()
    }
}
