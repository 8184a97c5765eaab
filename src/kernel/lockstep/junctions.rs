//! Merges the paths that come to one pair of positions, and closes the loops.
//!
//! The state at a junction stands for all that can arrive there: a slot in which they differ holds a phi, and only the
//! facts that all have are kept. A path that arrives after the walk has gone on is a back edge. It must fit the state
//! as it was; if it does not, the plan for the junction is weakened, and the pass is worth nothing.

use super::execute::Executor;
use super::facts::{Fact, FactSet};
use super::objects::Origin;
use super::operators::OperatorId;
use super::path::{Part, Path, Slot, SlotId};
use super::program::Position;
use super::reasoner::{Claim, Edge, Effort, Join};
use super::values::{JoinId, Symbol, Value, fingerprint};
use crate::encode::Side;
use crate::graph::{NodeId, Op, Operation, Scalar, Type};
use crate::work::{self, Weight};
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeSet;
use std::rc::Rc;
use tracing::trace;

/// How many values of `before` are tried, with some effort, as the partner of one of `after`.
const PARTNERS_TRIED: usize = 3;
const CONDITIONALS_TRIED: usize = 16;

/// What earlier passes have learnt of a junction. Any plan is sound.
#[derive(Default)]
pub struct Plan {
    pub is_loop: bool,
    varying: BTreeSet<SlotId>,
    /// Some back edge has no value for these.
    forgotten: BTreeSet<SlotId>,
    /// The fingerprints of the facts that some back edge lacks.
    dropped: FxHashSet<u64>,
    /// Pairs of slots that some back edge does not keep together.
    parted: FxHashSet<Pair>,
}

/// A junction that the walk has gone on from.
pub struct Passed {
    pub state: Path,
    pub head: Option<LoopHead>,
}

pub struct LoopHead {
    pub join: JoinId,
    /// Those that have a phi of their own, in its order.
    pub varying: Vec<SlotId>,
    pub pairs: Vec<Pair>,
    /// Those of them that may well be wrong.
    pub doubtful: Vec<Pair>,
}

/// A slot of `after` that has been given the phi of one of `before`, perhaps extended, since it refines that on every edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pair {
    pub old: SlotId,
    pub new: SlotId,
    pub extension: Option<OperatorId>,
}

#[derive(PartialEq)]
enum Likeness {
    Same,
    Like,
    Unlike,
}

/// That a pair of slots stays together on a back edge.
pub struct Tie {
    pub pair: Pair,
    pub claim: Claim,
    pub facts: FactSet,
}

impl Plan {
    pub fn part(&mut self, pair: Pair) {
        self.parted.insert(pair);
    }
}

impl<'r> Executor<'r, '_> {
    /// One state for several. They have no obligations open.
    pub fn merge(&mut self, mut paths: Vec<Path>) -> Path {
        if paths.len() == 1 {
            return paths.remove(0);
        }
        let (join, mut merged) = (self.reasoner.joins.next_idx(), paths[0].clone());
        let mut slots: Vec<_> = paths[1..].iter().flat_map(|other| paths[0].differences(other)).collect();
        slots.sort_unstable();
        slots.dedup();
        work::spend(Weight::Visit, slots.len() * paths.len());
        let (mut phis, mut edges) = (FxHashMap::default(), vec![Vec::new(); paths.len()]);
        for conditional in self.conditionals_on_all(&paths) {
            let arms = paths.iter().map(|path| self.reasoner.arm_taken(conditional, &path.facts));
            phis.insert(arms.collect(), conditional);
        }
        self.reasoner.grounds.clear();
        for slot in slots {
            let incoming: Option<SmallVec<[Value; 4]>> = paths.iter().map(|path| path.get(slot)).collect();
            let phi = incoming.map(|incoming| {
                *phis.entry(incoming).or_insert_with_key(|incoming: &SmallVec<[Value; 4]>| {
                    let (position, ty) = (edges[0].len(), self.reasoner.values.info(incoming[0]).ty);
                    edges.iter_mut().zip(incoming).for_each(|(edge, &value)| edge.push(value));
                    let symbol = Symbol::Phi(join, position, self.origin(slot));
                    self.reasoner.values.fresh(symbol, ty, fingerprint((merged.positions, slot)))
                })
            });
            merged.set(slot, phi);
        }
        for other in &paths[1..] {
            self.reasoner.facts.intersect(&mut merged.facts, &other.facts);
        }
        let edges = paths.into_iter().zip(edges).map(|(path, values)| Rc::new(Edge { facts: path.facts, values }));
        self.reasoner.values.pass(self.reasoner.joins.push(Join { edges: edges.collect(), is_loop: false }));
        merged
    }

    /// The last few conditionals of `after` that all the paths have. A phi whose edges give what one does there is that.
    fn conditionals_on_all(&self, paths: &[Path]) -> Vec<Value> {
        let slots = self
            .conditionals
            .iter()
            .rev()
            .take(CONDITIONALS_TRIED)
            .map(|&node| Slot::Own(Side::After, Part::Node(node)));
        let common = |slot| paths[0].get(slot).filter(|&value| paths.iter().all(|path| path.get(slot) == Some(value)));
        slots.filter_map(|slot| common(self.numbering.id(slot))).collect()
    }

    /// Whether `after` has just chosen between two values by the bit.
    pub fn has_conditional_on(&self, path: &Path, bit: Value) -> bool {
        let all = self.conditionals_on_all(std::slice::from_ref(path));
        all.into_iter().any(|value| self.reasoner.values.conditional(value).is_some_and(|parts| parts[0] == bit))
    }

    fn origin(&self, slot: SlotId) -> Origin {
        match self.numbering.slot(slot) {
            Slot::Own(side, Part::Node(node)) => self.reasoner.layout.objects.origin(side, node),
            _ => Origin::Anywhere,
        }
    }

    /// The slots that the loops at `positions` plainly change. The phis at the positions themselves come first.
    fn likely_varying(&self, positions: [Position; 2]) -> IndexSet<SlotId> {
        let mut slots = Vec::new();
        for (side, program) in Side::BOTH.into_iter().zip(self.programs) {
            let position @ Position { block, .. } = positions[side as usize];
            let around = program.flow.innermost[block].filter(|_| program.loops_at(position).is_empty());
            let loops: Vec<_> = program
                .loops_at(position)
                .iter()
                .copied()
                .chain(around.filter(|_| self.are_alike(positions)))
                .collect();
            let Some(summary) = loops.first().map(|&id| &program.loops[id]) else { continue };
            let blocks = [block].into_iter().chain(loops.iter().rev().map(|&id| program.flow.loops[id].head));
            slots.extend(blocks.flat_map(|block| program.phis[block]).map(|&phi| Slot::Own(side, Part::Node(phi))));
            slots.extend(summary.private_objects.iter().map(|&object| Slot::Own(side, Part::PrivateMemory(object))));
            slots.extend(summary.writes_shared.then_some(Slot::Own(side, Part::SharedMemory)));
            slots.extend(summary.has_events.then_some(Slot::Epoch));
        }
        slots.into_iter().map(|slot| self.numbering.id(slot)).collect()
    }

    /// Whether both sides are at the start of code that begins in the same way.
    pub fn are_alike(&self, positions: [Position; 2]) -> bool {
        let signature = |side: usize| {
            let (program, Position { block, index }) = (&self.programs[side], positions[side]);
            (index == program.phis[block].len()).then(|| program.signature(block))
        };
        signature(0).is_some_and(|own| Some(own) == signature(1))
    }

    /// Makes `path` stand for every trip of a loop.
    pub fn generalise(&mut self, path: &mut Path, plan: &Plan) -> LoopHead {
        let (join, entry) = (self.reasoner.joins.next_idx(), path.clone());
        plan.forgotten.iter().for_each(|&slot| path.set(slot, None));
        let mut slots = self.likely_varying(path.positions);
        slots.extend(&plan.varying);
        slots.retain(|&slot| path.get(slot).is_some());
        let (olds, news): (Vec<_>, Vec<_>) =
            slots.into_iter().partition(|&it| !matches!(self.numbering.slot(it), Slot::Own(Side::After, _)));
        let (mut head, mut values) =
            (LoopHead { join, varying: olds, pairs: Vec::new(), doubtful: Vec::new() }, Vec::new());
        // Partners are found first, since that must not split at a join which has no edges yet.
        let namesakes: FxHashMap<_, _> =
            head.varying.iter().filter_map(|&slot| Some((self.name(slot)?, slot))).collect();
        for slot in news {
            let namesake = self.name(slot).and_then(|name| namesakes.get(name).copied());
            let plain = namesake.map(|old| Pair { old, new: slot, extension: None });
            let plain = plain.filter(|pair| entry.get(pair.old) == entry.get(slot) && !plan.parted.contains(pair));
            match plain.map(|pair| (pair, false)).or_else(|| self.partner(slot, namesake, &head, &entry, plan)) {
                Some((pair, is_doubtful)) => {
                    head.pairs.push(pair);
                    head.doubtful.extend(is_doubtful.then_some(pair));
                }
                None => head.varying.push(slot),
            }
        }
        for &slot in &head.varying {
            let start = entry.get(slot).expect("it has a value");
            let (symbol, ty) =
                (Symbol::Phi(join, values.len(), self.origin(slot)), self.reasoner.values.info(start).ty);
            path.set(slot, Some(self.reasoner.values.fresh(symbol, ty, fingerprint((path.positions, slot, ())))));
            values.push(start);
        }
        for &pair in &head.pairs {
            let value = self.image(pair, path);
            path.set(pair.new, value);
        }
        // On the first trip the epoch is the one that these were incurred in.
        let epochs = [&entry, &*path].map(|it| it.get(self.numbering.id(Slot::Epoch)));
        for fact in &mut path.pending {
            if let (Fact::Allowed(touch), [Some(old), Some(new)]) = (fact, epochs)
                && touch.epoch == old
            {
                touch.epoch = new;
            }
        }
        if !plan.dropped.is_empty() {
            for id in entry.facts.beyond(&FactSet::default()) {
                let facts = &mut self.reasoner.facts;
                if plan.dropped.contains(&facts.fingerprint(&self.reasoner.values, facts.get(id))) {
                    facts.remove(&mut path.facts, id);
                }
            }
        }
        let edges = vec![Rc::new(Edge { facts: entry.facts, values })];
        self.reasoner.values.pass(self.reasoner.joins.push(Join { edges, is_loop: true }));
        head
    }

    /// What the slot of `after` is to refine.
    fn image(&mut self, pair: Pair, path: &Path) -> Option<Value> {
        let old = path.get(pair.old)?;
        Some(pair.extension.map_or(old, |extension| self.reasoner.apply(extension, smallvec![old])))
    }

    /// For a slot of `after`: one of `before` that it refines on entry, and is likely to go on refining. Also says
    /// whether another was about as likely.
    fn partner(
        &mut self,
        new: SlotId,
        namesake: Option<SlotId>,
        head: &LoopHead,
        entry: &Path,
        plan: &Plan,
    ) -> Option<(Pair, bool)> {
        let (Slot::Own(_, part), start) = (self.numbering.slot(new), entry.get(new)?) else { return None };
        let recurrence = if let Part::Node(node) = part { self.recurrence(Side::After, node) } else { 0 };
        let (wide, mut candidates) = (self.reasoner.values.ty(start).clone(), Vec::new());
        for &old in &head.varying {
            let likeness = match (self.numbering.slot(old), part) {
                _ if namesake == Some(old) => Likeness::Same,
                (Slot::Own(Side::Before, Part::Node(node)), Part::Node(_)) => {
                    if self.recurrence(Side::Before, node) == recurrence { Likeness::Like } else { Likeness::Unlike }
                }
                (Slot::Own(Side::Before, own), _) if own == part => Likeness::Same,
                _ => continue,
            };
            // A counter may have been widened.
            let extensions: &[_] = match (self.reasoner.values.ty(entry.get(old)?), &wide) {
                (own, _) if *own == wide && head.pairs.iter().all(|it| it.old != old || it.extension.is_some()) => {
                    &[None]
                }
                (Type::Scalar(Scalar::Int(own @ 8..)), Type::Scalar(Scalar::Int(wide))) if own < wide => {
                    &[Some("llvm.sext"), Some("llvm.zext")]
                }
                _ => &[],
            };
            for name in extensions {
                let extension =
                    name.map(|name| self.reasoner.values.operators.id(&Op::Encoded(Operation::named(name)), &wide));
                let pair = Pair { old, new, extension };
                let first = self.image(pair, entry)?;
                let is_taken =
                    head.pairs.iter().any(|it| it.old == old && it.extension.is_some() == extension.is_some());
                candidates.push((
                    (
                        likeness != Likeness::Same,
                        first != start,
                        likeness == Likeness::Unlike,
                        is_taken,
                        extension.is_some(),
                    ),
                    pair,
                    first,
                ));
            }
        }
        candidates.sort_by_key(|&(rank, ..)| rank);
        // One that has been tried in vain leaves only those that look right.
        let has_failed = candidates.iter().any(|(_, pair, _)| plan.parted.contains(pair));
        candidates.retain(|(rank, pair, _)| !plan.parted.contains(pair) && !(has_failed && (rank.2 || rank.3)));
        let &(rank, pair, _) = candidates.iter().take(PARTNERS_TRIED).find(|&&(_, pair, first)| {
            let effort = if pair.extension.is_some() { Effort::Full } else { Effort::Local };
            self.reasoner.shows(self.reasoner.refinement(first, start), &entry.facts, effort)
        })?;
        let has_rival = candidates
            .iter()
            .any(|&(other, rival, _)| rival.old != pair.old && (other.0, other.1, other.2) <= (rank.0, rank.1, rank.2));
        Some((pair, has_rival || rank.2))
    }

    /// A number is no name, since a pass shifts those.
    fn name(&self, slot: SlotId) -> Option<&'r str> {
        let Slot::Own(side, Part::Node(node)) = self.numbering.slot(slot) else { return None };
        let name = self.programs[side as usize].graph.nodes[node].name.as_deref();
        name.filter(|name| !name.bytes().skip(1).all(|byte| byte.is_ascii_digit()))
    }

    /// A hash of how a phi is updated, to tell apart those that start alike.
    fn recurrence(&self, side: Side, phi: NodeId) -> u64 {
        let program = &self.programs[side as usize];
        let nodes = &program.graph.nodes;
        let Op::Phi(from) = &nodes[phi].op else { return 0 };
        let outline = |node: NodeId| match &nodes[node].op {
            Op::Encoded(operation) => fingerprint(&operation.name),
            Op::Constant(bits) => fingerprint(bits.to_i128()),
            op => fingerprint(std::mem::discriminant(op)),
        };
        let last = from.iter().zip(&nodes[phi].operands).max_by_key(|&(&block, _)| program.ranks[block]);
        last.map_or(0, |(_, &next)| {
            nodes[next].operands.iter().fold(outline(next), |sum, &operand| sum.wrapping_add(outline(operand) >> 1))
        })
    }

    /// Adds a back edge, and gives what is left to show of it. None if it does not fit, and the plan has been changed.
    pub fn close(&mut self, path: &Path, passed: &Passed, plan: &mut Plan) -> Option<Vec<Tie>> {
        let head = passed.head.as_ref();
        let phis =
            head.into_iter().flat_map(|it| it.varying.iter().copied().chain(it.pairs.iter().map(|pair| pair.new)));
        let phis: FxHashSet<_> = phis.collect();
        let mut fits = head.is_some();
        for slot in passed.state.differences(path) {
            if path.get(slot).is_none() {
                plan.forgotten.insert(slot);
            } else if phis.contains(&slot) {
                continue;
            }
            trace!(slot = ?self.numbering.slot(slot), "varies");
            plan.varying.insert(slot);
            fits = false;
        }
        for id in passed.state.facts.beyond(&path.facts) {
            plan.dropped.insert(self.reasoner.facts.fingerprint(&self.reasoner.values, self.reasoner.facts.get(id)));
            fits = false;
        }
        plan.is_loop = true;
        let head = head.filter(|_| fits)?;
        let value = |slot| path.get(slot).expect("it fits");
        let edge = Edge { facts: path.facts.clone(), values: head.varying.iter().copied().map(value).collect() };
        self.reasoner.joins[head.join].edges.push(edge.into());
        let mut ties = Vec::new();
        for &pair in &head.pairs {
            let old = self.image(pair, path).filter(|&old| old != value(pair.new));
            ties.extend(old.map(|old| Tie {
                pair,
                claim: self.reasoner.refinement(old, value(pair.new)),
                facts: path.facts.clone(),
            }));
        }
        Some(ties)
    }
}
