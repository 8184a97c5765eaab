//! Proves claims about values from the facts of a path: by congruence, in a window, or edge by edge at a join.
//!
//! A phi stands for what the edge into its join has given. So a claim that mentions one holds if, on each edge, it holds
//! of what that edge gives. At the head of a loop the claim becomes an *invariant*: it is shown for the way in and
//! assumed from then on, and `check_invariants` shows it for each back edge once all those are known.

use super::allowance::{Allowance, Share};
use super::facts::{Fact, FactId, FactSet, Facts, Touch};
use super::memory::Layout;
use super::operators::{Kind, OperatorId};
use super::stores::{View, ViewId};
use super::values::{Age, Head, JoinId, Operands, Symbol, Value, Values, fingerprint};
use super::window::Windows;
use crate::encode::deeper;
use crate::graph::{Op, Scalar, Type};
use crate::work::{self, Weight};
use index_vec::IndexVec;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::mem::replace;
use std::rc::Rc;
use tracing::debug;

/// A claim about more than a phi or a load is split at this many joins in a row.
const MAX_SPLITS: u32 = 3;
/// An invariant may need one that needs another, this many times over.
const MAX_GENERATION: u32 = 4;
/// The facts of a path are carried back to the edges of a join from among this many.
const FACTS_CARRIED: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Claim {
    Fact(Fact),
    /// Each reading of the second value refines some reading of the first.
    Refines(Value, Value),
    /// The same for each byte of two memories that is in the view.
    Memory(Value, Value, ViewId),
    /// No execution takes the path.
    Absurd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    Congruence,
    /// Also the smallest windows, and splitting for a phi or a load.
    Local,
    Full,
}

pub struct Edge {
    pub facts: FactSet,
    /// For each phi of the join.
    pub values: Vec<Value>,
}

pub struct Join {
    /// The head of a loop has one way in, and then its back edges.
    pub edges: Vec<Rc<Edge>>,
    pub is_loop: bool,
}

#[derive(Clone, Copy)]
struct Invariant {
    claim: Claim,
    join: JoinId,
    generation: u32,
}

/// What earlier passes have learnt of invariants.
#[derive(Default)]
pub struct Doubts {
    /// The fingerprints of those that could not be kept.
    pub broken: FxHashSet<u64>,
    /// The passes that have found some.
    pub rounds: usize,
    /// Most branches go one way on the first trip of a loop and not always, so at first that is not guessed.
    pub guesses_branches: bool,
    /// What `before` takes for a bit that it is free to choose, and that `after` has settled.
    pub undecided_is_true: bool,
}

pub struct Reasoner<'r, 'w> {
    pub values: Values<'r>,
    pub facts: Facts,
    pub layout: Layout<'r>,
    pub joins: IndexVec<JoinId, Join>,
    pub(super) windows: &'r mut Windows<'w>,
    pub(super) views: IndexSet<View, FxBuildHasher>,
    /// For a value, the last one that it was shown to be refined by.
    pub(super) refinements: FxHashMap<Value, Value>,
    pub(super) supports: FxHashMap<Value, Rc<[Value]>>,
    /// The facts that the proofs in hand rest on.
    pub(super) grounds: Vec<FactId>,
    /// A claim holds wherever the facts of one of its proofs do.
    proved: FxHashMap<Claim, SmallVec<[Box<[FactId]>; 1]>>,
    /// By the version of the facts. A claim in hand is here too, so that it cannot rest on itself.
    failed: FxHashMap<(Claim, u32), Effort>,
    substituted: FxHashMap<(Value, JoinId, u32), Value>,
    invariants: Vec<Invariant>,
    pub doubts: &'r Doubts,
    /// Some branch might have been decided by an invariant.
    pub wants_guess: bool,
    /// A bit for each argument that `after` may store, pass or return where `before` has poison, or nothing.
    pub misplaced: u64,
    generation: u32,
    splits: u32,
    allowance: Allowance,
    /// Those of the claims in hand.
    shares: Vec<Allowance>,
    /// The claims of `proved`, in the order of their proofs.
    history: Vec<Claim>,
}

impl<'r, 'w> Reasoner<'r, 'w> {
    pub fn new(
        values: Values<'r>,
        layout: Layout<'r>,
        windows: &'r mut Windows<'w>,
        doubts: &'r Doubts,
        allowance: Allowance,
    ) -> Self {
        let (facts, joins, refinements, supports, grounds, proved, failed, substituted, invariants) =
            Default::default();
        Self {
            values,
            facts,
            layout,
            joins,
            windows,
            views: IndexSet::from_iter([View::default()]),
            refinements,
            supports,
            grounds,
            proved,
            failed,
            substituted,
            invariants,
            doubts,
            wants_guess: false,
            misplaced: 0,
            generation: 0,
            splits: 0,
            allowance,
            shares: Vec::new(),
            history: Vec::new(),
        }
    }

    pub fn is_exhausted(&self) -> bool {
        self.allowance.is_spent(self.windows.fruitful_work)
    }

    pub(super) fn capped(&mut self, share: Share, attempt: impl FnOnce(&mut Self) -> bool) -> bool {
        self.shares.push(self.allowance.part(share, self.windows.fruitful_work));
        let holds = attempt(self);
        self.shares.pop();
        holds
    }

    pub fn learn(&mut self, set: &mut FactSet, fact: Fact) {
        self.facts.learn(&mut self.values, set, fact);
    }

    /// Whether `fact` is in `set`. If so, the proof in hand rests on it.
    pub(super) fn knows(&mut self, set: &FactSet, fact: Fact) -> bool {
        let found = self.facts.find(&self.values, set, fact);
        self.grounds.extend(found);
        found.is_some()
    }

    /// An operation's value, folded if its operands are constants.
    pub fn apply(&mut self, operator: OperatorId, operands: Operands) -> Value {
        let traits = self.values.operators.traits(operator);
        if let (&Op::Slice { first }, Some(&whole)) = (self.values.operators.op(operator), operands.first())
            && self.values.op(whole) == Some(&Op::Join)
            && self.values.operands(whole).iter().all(|&part| self.values.info(part).ty == traits.ty)
            && self.values.operators.ty(traits.ty).lane_count() == 1
        {
            return self.values.operands(whole)[first];
        }
        if let (&Op::Slice { first }, Some(&whole)) = (self.values.operators.op(operator), operands.first())
            && let (Some(&Op::Splice { first: place }), &[rest, part]) =
                (self.values.op(whole), &self.values.operands(whole)[..])
        {
            let [own, theirs] = [self.values.operators.ty(traits.ty), self.values.ty(part)].map(Type::lane_count);
            if place == first && self.values.info(part).ty == traits.ty {
                return part;
            } else if first + own <= place || place + theirs <= first {
                return deeper(|| self.apply(operator, [rest].into_iter().collect()));
            }
        }
        if let (Some(crate::ops::Role::ExtractLane), &[whole, index]) = (traits.role, &operands[..])
            && self.values.op(whole) == Some(&Op::Join)
            && self.values.operands(whole).iter().all(|&part| self.values.info(part).ty == traits.ty)
            && let Some(&lane) =
                self.values.bits(index).and_then(|it| self.values.operands(whole).get(it.to_u64()? as usize))
        {
            return lane;
        }
        let is_constant = |&operand: &Value| self.values.bits(operand).is_some();
        if !operands.is_empty()
            && (matches!(traits.kind, Kind::Function | Kind::Restriction) || self.is_safe_division(operator, &operands))
            && operands.iter().all(is_constant)
            && matches!(self.values.operators.ty(traits.ty), Type::Scalar(Scalar::Int(_) | Scalar::Float(_)))
        {
            let applied = [operator].into_iter().chain(operands.iter().filter_map(|&it| self.values.operator(it)));
            let big_endian = self.layout.graphs[0].target.big_endian;
            if let Some(literal) = self.windows.fold(self.values.operators, applied.collect(), big_endian) {
                return self.values.literal(&literal, traits.ty);
            }
        }
        self.values.apply(operator, operands)
    }

    pub fn complement(&mut self, bit: Value) -> Value {
        match self.values.bits(bit) {
            Some(bits) => self.values.constant(bits.not()),
            None => self.values.make(Head::Complement, [bit].into_iter().collect(), self.values.info(bit).ty),
        }
    }

    /// `value` with other operands.
    pub(super) fn rebuild(&mut self, value: Value, mut operands: Operands) -> Value {
        let (head, ty) = (self.values.head(value), self.values.info(value).ty);
        if operands == *self.values.operands(value) {
            return value;
        }
        match head {
            Head::Apply(operator) => return self.apply(operator, operands),
            Head::Complement => return self.complement(operands[0]),
            Head::Address { offset, scales } => {
                let scales = self.values.scales(scales).iter().copied();
                let indices: SmallVec<[_; 4]> = operands[1..].iter().copied().zip(scales).collect();
                return self.values.advanced(operands[0], offset, &indices);
            }
            _ => {}
        }
        for address in operands.iter_mut().skip(1).step_by(3) {
            *address = self.values.address(*address);
        }
        match head {
            Head::Load(load) => self.layout.load(&mut self.values, load, operands[0], operands[1]),
            _ => self.values.make(head, operands, ty),
        }
    }

    /// For the walk: tries ever harder, up to `effort`.
    pub fn shows(&mut self, claim: Claim, set: &FactSet, effort: Effort) -> bool {
        let share = if effort == Effort::Full { Share::Need } else { Share::Glance };
        let holds = self.capped(share, |this| this.prove(claim, set, effort));
        self.grounds.clear();
        holds
    }

    pub(super) fn refines(&mut self, old: Value, new: Value, set: &FactSet, effort: Effort) -> bool {
        self.prove(self.refinement(old, new), set, effort)
    }

    pub fn refinement(&self, old: Value, new: Value) -> Claim {
        match self.values.info(old).ty == self.values.memory {
            true => Claim::Memory(old, new, View::WHOLE),
            false => Claim::Refines(old, new),
        }
    }

    pub(super) fn prove(&mut self, claim: Claim, set: &FactSet, effort: Effort) -> bool {
        match claim {
            Claim::Refines(old, new) | Claim::Memory(old, new, _) if old == new => return true,
            Claim::Refines(old, new) if self.values.info(old).ty != self.values.info(new).ty => return false,
            Claim::Fact(fact) if self.knows(set, fact) => return true,
            _ => {}
        }
        if self.recalls(claim, set) {
            return true;
        }
        let tried = self.failed.get(&(claim, set.version)).copied();
        let efforts = [Effort::Congruence, Effort::Local, Effort::Full].into_iter();
        let first = effort.min(Effort::Local);
        for effort in efforts.filter(|&it| (first..=effort).contains(&it) && Some(it) > tried) {
            work::spend(Weight::Unit, 1);
            if self.is_exhausted() || self.shares.iter().any(|share| share.is_spent(self.windows.fruitful_work)) {
                break;
            }
            self.failed.insert((claim, set.version), effort);
            let mark = self.grounds.len();
            if deeper(|| self.attempt(claim, set, effort)) {
                if let Claim::Refines(old, new) = claim
                    && self.values.ty(old).has_pointers()
                    && !self.knows(set, Fact::Defined(old))
                {
                    self.note_misplaced(new);
                }
                let mut grounds = self.grounds.split_off(mark);
                grounds.sort_unstable();
                grounds.dedup();
                self.grounds.extend(&grounds);
                self.record(claim, grounds.into());
                self.refinements.extend(if let Claim::Refines(old, new) = claim { Some((old, new)) } else { None });
                return true;
            }
            self.grounds.truncate(mark);
        }
        false
    }

    /// For a value of `after` that `before` may not have in its place.
    pub(super) fn note_misplaced(&mut self, value: Value) {
        let address = self.values.address(value);
        let root = self.values.root(address);
        self.misplaced |= match self.values.symbol(root) {
            _ if !self.values.ty(value).has_pointers() || self.values.kind(root) == Some(Kind::Literal) => 0,
            Some(&Symbol::Argument(at)) => super::promises::bit(at),
            Some(Symbol::Global(_) | Symbol::Object(_) | Symbol::Allocation) => 0,
            _ => u64::MAX,
        };
    }

    /// Proves it edge by edge, which rests on no fact of the path, and remembers that.
    pub(super) fn establish(&mut self, claim: Claim, effort: Effort) -> bool {
        let holds = self.by_edges(claim, effort);
        if holds {
            self.record(claim, Box::default());
        }
        holds
    }

    fn record(&mut self, claim: Claim, grounds: Box<[FactId]>) {
        self.proved.entry(claim).or_default().push(grounds);
        self.history.push(claim);
    }

    pub(super) fn recalls(&mut self, claim: Claim, set: &FactSet) -> bool {
        let mut proofs = self.proved.get(&claim).into_iter().flatten();
        let found = proofs.find(|grounds| grounds.iter().all(|&fact| set.has(fact)));
        self.grounds.extend(found.into_iter().flatten());
        found.is_some()
    }

    fn attempt(&mut self, claim: Claim, set: &FactSet, effort: Effort) -> bool {
        let by_rule = match claim {
            Claim::Refines(old, new) => self.by_congruence(old, new, set, effort),
            Claim::Memory(old, new, view) => return self.compare_memories([old, new], view, set, effort),
            Claim::Fact(fact) => self.derives(fact, set, effort),
            Claim::Absurd => None,
        };
        let is_atomic = self.is_atomic(claim);
        by_rule.unwrap_or_else(|| match effort {
            Effort::Congruence => false,
            Effort::Local => self.in_window(claim, set, 0) || is_atomic && self.by_edges(claim, effort),
            Effort::Full => {
                self.in_window(claim, set, 1)
                    || self.limited(!is_atomic, |this| this.by_edges(claim, effort))
                    || self.in_window(claim, set, 2)
                    || self.limited(true, |this| this.by_edges_with_facts(claim, set))
            }
        })
    }

    pub(super) fn limited(&mut self, counts: bool, split: impl FnOnce(&mut Self) -> bool) -> bool {
        self.splits += u32::from(counts);
        let holds = self.splits <= MAX_SPLITS && split(self);
        self.splits -= u32::from(counts);
        holds
    }

    /// Whether the claim is about something that only splitting can look into.
    fn is_atomic(&self, claim: Claim) -> bool {
        let is_atom = |value| {
            matches!(self.values.head(value), Head::Load(_))
                || matches!(self.values.symbol(value), Some(Symbol::Phi(..)))
        };
        match claim {
            Claim::Refines(old, new) => is_atom(old) || is_atom(new),
            Claim::Fact(fact) => is_atom(fact.subject()),
            Claim::Memory(..) => true,
            Claim::Absurd => false,
        }
    }

    /// None if that does not settle it.
    fn by_congruence(&mut self, old: Value, new: Value, set: &FactSet, effort: Effort) -> Option<bool> {
        let taken = [old, new].map(|value| self.arm_taken(value, set));
        if taken != [old, new] {
            return Some(self.refines(taken[0], taken[1], set, effort));
        }
        if self.pointer_from_integer(old).is_some_and(|cast| self.refines(cast, new, set, effort)) {
            return Some(true);
        }
        let is_literal = |this: &Self, value| this.values.kind(value) == Some(Kind::Literal);
        let holds = match (self.values.op(old), self.values.head(old), self.values.head(new)) {
            (Some(Op::Poison), ..) => true,
            (Some(Op::Undef), ..) => self.prove(Claim::Fact(Fact::Defined(new)), set, effort),
            _ if is_literal(self, old) && is_literal(self, new) => return Some(false),
            _ if self.values.distance(old, new).is_some_and(|distance| distance != 0) => return Some(false),
            (_, Head::Load(first), Head::Load(second)) => self.loads_refine([old, new], [first, second], set, effort),
            (_, Head::Apply(_), _) if self.values.kind(old) == Some(Kind::Erratic) => {
                self.values.head(old) == self.values.head(new) && self.operands_are_equal(old, new, set, effort)
            }
            (_, Head::Apply(first), Head::Apply(second)) if self.is_same_operation(first, second) => {
                // Even if the flags differ, this tells a window which operands stand for each other.
                self.operands_refine(old, new, set, effort) && self.values.operators.is_weaker(second, first)
            }
            (_, first @ (Head::Address { .. } | Head::Complement), second) if first == second => {
                self.operands_refine(old, new, set, effort)
            }
            _ => false,
        };
        (holds || self.through_wrappers(old, new, set, effort) || self.is_stored_back(old, new, set, effort))
            .then_some(true)
    }

    /// What a conditional comes to, as far as its conditions are known.
    pub fn arm_taken(&mut self, mut value: Value, set: &FactSet) -> Value {
        while let Some([condition, then, otherwise]) = self.values.conditional(value) {
            work::spend(Weight::Visit, 2);
            let condition = deeper(|| self.arm_taken(condition, set));
            let truth = |(id, fact)| {
                Some((
                    Some(id),
                    self.facts.keys(if let Fact::Among(_, keys) = fact { keys } else { return None }).only()?,
                ))
            };
            let constant = self.values.bits(condition).map(|bits| (None, bits));
            let Some((ground, truth)) = constant.or_else(|| self.facts.about(set, condition).find_map(truth)) else {
                break;
            };
            value = if truth.is_one() { then } else { otherwise };
            self.grounds.extend(ground);
        }
        value
    }

    pub(super) fn is_same_operation(&self, old: OperatorId, new: OperatorId) -> bool {
        match [old, new].map(|it| self.values.operators.op(it)) {
            [Op::Encoded(old), Op::Encoded(new)] => (&old.name, &old.numbers) == (&new.name, &new.numbers),
            _ => self.values.operators.is_weaker(new, old),
        }
    }

    pub(super) fn operands_refine(&mut self, old: Value, new: Value, set: &FactSet, effort: Effort) -> bool {
        let [olds, news] = [old, new].map(|value| self.values.operands(value).clone());
        let are_other_constants = |(&old, &new): (&Value, &Value)| {
            old != new && self.values.bits(old).is_some() && self.values.bits(new).is_some()
        };
        olds.len() == news.len()
            && !olds.iter().zip(&news).any(are_other_constants)
            && olds.into_iter().zip(news).all(|(old, new)| self.refines(old, new, set, effort))
    }

    pub(super) fn operands_are_equal(&mut self, old: Value, new: Value, set: &FactSet, effort: Effort) -> bool {
        let mut pairs = self.values.operands(old).clone().into_iter().zip(self.values.operands(new).clone());
        self.operands_refine(old, new, set, effort)
            && pairs.all(|(old, new)| old == new || self.prove(Claim::Fact(Fact::Defined(old)), set, effort))
    }

    /// `before` may drop a restriction or a fast-math flag, and `after` may freeze.
    fn through_wrappers(&mut self, old: Value, new: Value, set: &FactSet, effort: Effort) -> bool {
        if let Some(Kind::FastMath | Kind::Restriction) = self.values.kind(old)
            && self.refines(self.values.operands(old)[0], new, set, effort.min(Effort::Local))
        {
            return true;
        }
        if let Some(operand) = self.values.frozen(new)
            && self.refines(old, operand, set, effort)
        {
            return true;
        }
        self.values.frozen(old).is_some_and(|operand| {
            self.refines(operand, new, set, effort) && self.prove(Claim::Fact(Fact::Defined(operand)), set, effort)
        })
    }

    fn parts(&self, claim: Claim) -> SmallVec<[Value; 4]> {
        match claim {
            Claim::Fact(Fact::Allowed(touch)) => [touch.address, touch.epoch].into_iter().collect(),
            Claim::Fact(fact) => [fact.subject()].into_iter().collect(),
            Claim::Refines(old, new) => [old, new].into_iter().collect(),
            Claim::Memory(old, new, view) => {
                [old, new].into_iter().chain(self.views[view.index()].addresses()).collect()
            }
            Claim::Absurd => SmallVec::new(),
        }
    }

    fn last_join(&self, claim: Claim) -> Option<JoinId> {
        self.parts(claim).into_iter().filter_map(|part| self.values.info(part).join).max()
    }

    /// Splits at the last join that the claim mentions, and uses only the facts of its edges.
    fn by_edges(&mut self, claim: Claim, effort: Effort) -> bool {
        let Some(join) = self.last_join(claim) else { return false };
        let Join { ref edges, is_loop } = self.joins[join];
        let edges = edges[..if is_loop { 1 } else { edges.len() }].to_vec();
        if is_loop && !self.may_assume(claim, join) {
            return false;
        }
        let mark = self.grounds.len();
        let holds = (0..).zip(&edges).all(|(at, edge)| {
            let claim = self.on_edge(claim, join, at);
            self.prove(claim, &edge.facts, effort)
                || effort == Effort::Full && self.prove(Claim::Absurd, &edge.facts, Effort::Local)
        });
        let holds = holds && (!is_loop || self.assume(Invariant { claim, join, generation: self.generation }));
        self.grounds.truncate(mark);
        holds
    }

    /// For a claim that holds on the way into its loop. If a back edge that is known already does not keep it, it is
    /// withdrawn with all that has been proved from it.
    fn assume(&mut self, invariant: Invariant) -> bool {
        let (invariants, history) = (self.invariants.len(), self.history.len());
        self.invariants.push(invariant);
        self.record(invariant.claim, Box::default());
        let is_kept = self.is_kept(invariant);
        if !is_kept {
            self.invariants.truncate(invariants);
            for claim in self.history.drain(history..) {
                self.proved.entry(claim).or_default().pop();
            }
        }
        is_kept
    }

    fn is_kept(&mut self, Invariant { claim, join, generation }: Invariant) -> bool {
        let outer = (replace(&mut self.generation, generation + 1), replace(&mut self.splits, 0));
        let is_kept = (0..).zip(self.joins[join].edges.clone()).skip(1).all(|(at, edge)| {
            let claim = self.on_edge(claim, join, at);
            self.prove(claim, &edge.facts, Effort::Full)
        });
        (self.generation, self.splits) = outer;
        is_kept
    }

    /// A symbol that is made within the loop has another value on each trip, so an invariant cannot mention it.
    fn may_assume(&mut self, claim: Claim, join: JoinId) -> bool {
        if matches!(claim, Claim::Fact(Fact::Among(..))) && !self.doubts.guesses_branches {
            self.wants_guess = true;
            return false;
        }
        self.parts(claim).into_iter().all(|part| self.values.info(part).age <= Age::of_join(join))
            && self.generation < if self.is_atomic(claim) { MAX_GENERATION } else { 1 }
            && !self.doubts.broken.contains(&self.fingerprint(claim))
    }

    fn fingerprint(&self, claim: Claim) -> u64 {
        let parts: SmallVec<[_; 4]> =
            self.parts(claim).into_iter().map(|it| self.values.info(it).fingerprint).collect();
        let own = if let Claim::Fact(fact) = claim { self.facts.fingerprint(&self.values, fact) } else { 0 };
        fingerprint((own, parts))
    }

    /// The same, but the facts of `set` hold on each edge as well, which may rule it out.
    pub(super) fn by_edges_with_facts(&mut self, claim: Claim, set: &FactSet) -> bool {
        let is_carried = |fact: &(FactId, Fact)| matches!(fact.1, Fact::Among(..) | Fact::Defined(_));
        let latest: Vec<_> = self.facts.latest(set, FACTS_CARRIED).filter(is_carried).collect();
        let branches = latest.iter().filter(|(_, fact)| matches!(fact, Fact::Among(..))).take(2);
        let of_branches = branches.filter_map(|(_, fact)| self.values.info(fact.subject()).join).max();
        let is_acyclic = |join: &JoinId| !self.joins[*join].is_loop;
        let Some(join) = self.last_join(claim).max(of_branches.filter(is_acyclic)).filter(is_acyclic) else {
            return false;
        };
        let carried: Vec<_> =
            latest.into_iter().filter(|it| self.values.info(it.1.subject()).join == Some(join)).collect();
        let mark = self.grounds.len();
        let holds = (0..).zip(self.joins[join].edges.clone()).all(|(at, edge)| {
            let mut both = edge.facts.clone();
            set.beyond(&edge.facts).into_iter().for_each(|fact| self.facts.insert(&mut both, fact));
            for &(_, fact) in &carried {
                let subject = self.substitute(fact.subject(), join, at);
                self.learn(&mut both, fact.about(subject));
            }
            let (claim, mut own) = (self.on_edge(claim, join, at), both.beyond(set));
            own.retain(|&fact| matches!(self.facts.get(fact), Fact::Among(..)));
            own.iter().rev().take(FACTS_CARRIED).any(|&fact| self.is_contradicted(fact, &both))
                || self.prove(claim, &both, Effort::Full)
                || self.in_window(Claim::Absurd, &both, 1)
        });
        let used: Vec<_> = self.grounds.drain(mark..).filter(|&fact| set.has(fact)).collect();
        self.grounds.extend(used.into_iter().chain(carried.iter().map(|&(id, _)| id)));
        holds
    }

    fn is_contradicted(&mut self, id: FactId, set: &FactSet) -> bool {
        let Fact::Among(value, keys) = self.facts.get(id) else { return false };
        let others = self.facts.keys_id(self.facts.keys(keys).inverse());
        self.prove(Claim::Fact(Fact::Among(value, others)), set, Effort::Congruence)
    }

    fn on_edge(&mut self, claim: Claim, join: JoinId, edge: u32) -> Claim {
        match claim {
            Claim::Fact(Fact::Allowed(touch)) => {
                let [pointer, epoch] = [touch.address, touch.epoch].map(|part| self.substitute(part, join, edge));
                let address = self.values.address(pointer);
                let epoch = self.layout.epoch_of(&self.values, address, epoch);
                Claim::Fact(Fact::Allowed(Touch { address, epoch, ..touch }))
            }
            Claim::Fact(fact) => Claim::Fact(fact.about(self.substitute(fact.subject(), join, edge))),
            Claim::Refines(old, new) => {
                Claim::Refines(self.substitute(old, join, edge), self.substitute(new, join, edge))
            }
            Claim::Memory(old, new, view) => {
                let view = self.views[view.index()].clone().map_addresses(|address| {
                    let pointer = self.substitute(address, join, edge);
                    self.values.address(pointer)
                });
                Claim::Memory(self.substitute(old, join, edge), self.substitute(new, join, edge), self.view_id(view))
            }
            Claim::Absurd => claim,
        }
    }

    /// `value`, which mentions no later join, with what the edge gives in place of each phi of `join`.
    fn substitute(&mut self, value: Value, join: JoinId, edge: u32) -> Value {
        debug_assert!(self.values.info(value).join <= Some(join));
        if self.values.info(value).join != Some(join) {
            return value;
        }
        if let Some(&Symbol::Phi(_, position, _)) = self.values.symbol(value) {
            return self.joins[join].edges[edge as usize].values[position];
        }
        if let Some(&known) = self.substituted.get(&(value, join, edge)) {
            return known;
        }
        work::spend(Weight::Term, 2);
        let operands = self.values.operands(value).clone().into_iter();
        let operands = operands.map(|operand| deeper(|| self.substitute(operand, join, edge))).collect();
        let result = self.rebuild(value, operands);
        self.substituted.insert((value, join, edge), result);
        result
    }

    /// Gives the fingerprints of the invariants that some back edge is not shown to keep.
    pub fn check_invariants(&mut self) -> Vec<u64> {
        let (mut broken, mut next) = (Vec::new(), 0);
        while let Some(&invariant @ Invariant { claim, .. }) = self.invariants.get(next) {
            let is_kept = self.capped(Share::Need, |this| this.is_kept(invariant));
            self.grounds.clear();
            next += 1;
            if !is_kept {
                debug!("a back edge breaks: {}", self.spell_claim(&|_| None, claim));
            }
            broken.extend((!is_kept).then(|| self.fingerprint(claim)));
        }
        broken
    }

    /// The fingerprint of the last invariant that has decided a branch.
    pub fn last_guess(&self) -> Option<u64> {
        let mut guesses = self.invariants.iter().filter(|it| matches!(it.claim, Claim::Fact(Fact::Among(..))));
        guesses.next_back().map(|it| self.fingerprint(it.claim))
    }

    pub fn invariants(&self, join: JoinId) -> impl Iterator<Item = Claim> {
        self.invariants.iter().filter(move |it| it.join == join).map(|it| it.claim)
    }
}
