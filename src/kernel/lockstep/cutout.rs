//! Chooses what goes into the window for a claim: which values are computed, which stand for each other, and which facts
//! are premises.
//!
//! All that is a guess. Any choice is sound, as an input allows more than the value that it replaces.

use super::allowance::Share;
use super::facts::{Fact, FactId, FactSet};
use super::operators::Kind;
use super::reasoner::{Claim, Effort, Reasoner};
use super::values::{Head, Symbol, Value};
use crate::bits::Bits;
use crate::graph::{Op, Operation, Scalar, Type};
use crate::work::{self, Mark, Weight};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::smallvec;
use std::collections::VecDeque;
use std::rc::Rc;
use tracing::trace;

/// For each size of window: how deep it goes, how far into what is common, and how many facts it takes.
const SIZES: [Size; 3] = [
    Size { depth: 6, into_common: 0, facts: 0 },
    Size { depth: 6, into_common: 1, facts: 3 },
    Size { depth: 9, into_common: 4, facts: 7 },
];
const RANGE: &str = "llvm.attribute.range";
const MAX_CONE: usize = 40;
/// A fact bears on a claim if they share a value within this depth of it.
const SUPPORT_DEPTH: u32 = 4;
pub const CONDITIONS_SEARCHED: usize = 200;
/// How many pairs of inputs are compared, to find those that stand for each other.
const MAX_PAIRS: usize = 8;

#[derive(Clone, Copy)]
pub struct Size {
    depth: u32,
    into_common: u32,
    pub facts: usize,
}

type Cone = IndexSet<Value, FxBuildHasher>;

/// The claim and its premises, with values of `after` in place of those of `before` that they refine.
pub struct Sketch {
    pub old: Option<Value>,
    pub new: Option<Value>,
    pub premises: Vec<Fact>,
    pub originals: Originals,
}

/// For a value that was put in, the one that it replaces. It is defined if that is.
pub type Originals = FxHashMap<Value, Original>;

#[derive(Clone, Copy)]
pub struct Original {
    pub value: Value,
    /// Only operands were replaced, so it is also safe if that is.
    pub is_same_operation: bool,
}

impl Reasoner<'_, '_> {
    /// The operands that a window can look at, if it can look into the value.
    fn inside(&self, value: Value) -> Option<&[Value]> {
        let is_open = match self.values.head(value) {
            Head::Apply(operator) => {
                self.values.operators.traits(operator).is_transparent || self.values.is_note(value)
            }
            Head::Address { .. } | Head::Complement => true,
            Head::Symbol(_) if let Some(Symbol::Choice(_, operands)) = self.values.symbol(value) => {
                return self.values.frozen(value).map(|_| &operands[..]);
            }
            _ => false,
        };
        is_open.then(|| &self.values.operands(value)[..])
    }

    pub(super) fn is_literal(&self, value: Value) -> bool {
        self.values.kind(value) == Some(Kind::Literal)
    }

    /// The values within `depth` of `root`, the nearest first, less the literals.
    pub(super) fn cone(&self, root: Option<Value>, depth: u32) -> Cone {
        let (mut cone, mut pending) = (Cone::default(), VecDeque::from_iter(root.map(|root| (root, depth))));
        while let Some((value, depth)) = pending.pop_front().filter(|_| cone.len() < MAX_CONE) {
            if !self.is_literal(value) && cone.insert(value) && depth > 0 {
                pending.extend(self.inside(value).into_iter().flatten().map(|&operand| (operand, depth - 1)));
            }
        }
        work::spend(Weight::Visit, 4 + 3 * cone.len());
        cone
    }

    fn support(&mut self, value: Value) -> Rc<[Value]> {
        if let Some(known) = self.supports.get(&value) {
            return known.clone();
        }
        let support: Rc<[_]> = self.cone(Some(value), SUPPORT_DEPTH).into_iter().collect();
        self.supports.entry(value).or_insert(support).clone()
    }

    pub(super) fn in_window(&mut self, claim: Claim, set: &FactSet, size: usize) -> bool {
        let (old, new, size) = match claim {
            Claim::Refines(old, new) if self.values.ty(old).lane_count() > 0 => (Some(old), Some(new), SIZES[size]),
            // A branch is decided by others.
            Claim::Fact(Fact::Among(value, _)) => (None, Some(value), SIZES[size.max(1)]),
            Claim::Fact(Fact::Defined(value) | Fact::Safe(value)) if self.inside(value).is_some() => {
                (None, Some(value), SIZES[size])
            }
            Claim::Fact(Fact::Defined(value)) if size > 0 => (None, Some(value), SIZES[size]),
            Claim::Absurd => (None, None, SIZES[size.max(1)]),
            _ => return false,
        };
        let mark = self.grounds.len();
        let sketch = self.sketch(old, new, set, size);
        let holds = sketch.old.is_some() && sketch.old == sketch.new
            || self.holds_in_window(claim, &sketch, set, size, &[])
            || size.facts > 0 && self.holds_for_counters(claim, &sketch, set, size);
        if !holds {
            self.grounds.truncate(mark);
        }
        holds
    }

    /// The inputs of the largest window for `claim`, with values for which it fails.
    pub(super) fn counterexample(&mut self, claim: Claim, set: &FactSet) -> Option<Vec<(Value, String)>> {
        let (old, new) = match claim {
            Claim::Refines(old, new) if self.values.ty(old).lane_count() > 0 => (Some(old), new),
            Claim::Fact(Fact::Defined(value) | Fact::Safe(value)) => (None, value),
            _ => return None,
        };
        let mut sketch = self.sketch(old, Some(new), set, SIZES[2]);
        // A premise lets `before` have inputs that it does not read.
        sketch.premises.push(Fact::Defined(self.values.constant(true.into())));
        let (window, inputs) = self.cut_out(claim, &sketch, set, SIZES[2], &[])?;
        self.grounds.clear();
        let values = self.windows.counterexample(self.values.operators, &window)?;
        Some(inputs.into_iter().zip(values).filter_map(|(input, value)| input.zip(value)).collect())
    }

    fn holds_in_window(&mut self, claim: Claim, sketch: &Sketch, set: &FactSet, size: Size, ranges: &[Value]) -> bool {
        let (Some((window, _)), start) = (self.cut_out(claim, sketch, set, size, ranges), Mark::now()) else {
            return false;
        };
        let (pieces, premises) = (window.pieces.len(), window.premises.len());
        let holds = self.windows.holds(self.values.operators, window);
        trace!(holds, pieces, premises, work = start.units_since(), "{}", self.spell_claim(&|_| None, claim));
        holds
    }

    /// Much that a pass knows of a loop comes down to its counters not being negative, or being in the range in question.
    fn holds_for_counters(&mut self, claim: Claim, sketch: &Sketch, set: &FactSet, size: Size) -> bool {
        let cone = self.cone(sketch.new, size.depth);
        let is_counter = |&value: &Value| {
            let is_phi = matches!(self.values.symbol(value), Some(Symbol::Phi(..)));
            is_phi && matches!(self.values.ty(value), Type::Scalar(Scalar::Int(8..)))
        };
        let counters: Vec<_> = cone.iter().copied().filter(is_counter).collect();
        let is_range = |&&value: &&Value| matches!(self.values.op(value), Some(Op::Encoded(it)) if it.name == RANGE);
        let bounds = |&value: &Value| match self.values.operands(value)[..] {
            [_, low, high] => Some([self.values.bits(low)?.clone(), self.values.bits(high)?.clone()]),
            _ => None,
        };
        let asked = cone.iter().filter(is_range).find_map(bounds);
        let guesses =
            asked.into_iter().flat_map(|[low, high]| [[Bits::signed_min(low.width()), high.clone()], [low, high]]);
        guesses.rev().map(Some).chain([None]).any(|guess| {
            let mut ranges: Vec<_> =
                counters.iter().filter_map(|&counter| self.in_range(counter, guess.clone())).collect();
            if ranges.is_empty() || !self.holds_in_window(claim, sketch, set, size, &ranges) {
                return false;
            }
            let count = ranges.len();
            ranges.retain(|&range| {
                let claim = Claim::Refines(self.values.operands(range)[0], range);
                self.prove(claim, set, Effort::Local) || self.establish(claim, Effort::Full)
            });
            ranges.len() == count || !ranges.is_empty() && self.holds_in_window(claim, sketch, set, size, &ranges)
        })
    }

    /// The integer, or poison if it is not within the bounds. Without any, it is not to be negative.
    fn in_range(&mut self, value: Value, bounds: Option<[Bits; 2]>) -> Option<Value> {
        let ty = self.values.ty(value).clone();
        let width = ty.element()?.width();
        let bounds = bounds.unwrap_or_else(|| [Bits::zero(width), Bits::signed_min(width)]);
        (bounds[0].width() == width && bounds[0] != bounds[1]).then_some(())?;
        let [low, high] = bounds.map(|bits| self.values.constant(bits));
        let range = self.values.operators.id(&Op::Encoded(Operation::named(RANGE)), &ty);
        Some(self.apply(range, smallvec![value, low, high]))
    }

    fn sketch(&mut self, old: Option<Value>, new: Option<Value>, set: &FactSet, size: Size) -> Sketch {
        let [olds, news] = [old, new].map(|root| self.cone(root, size.depth));
        let conditions: Vec<_> =
            self.facts.latest_conditions(set, if size.facts > 0 { CONDITIONS_SEARCHED } else { 0 }).collect();
        let mut pool = olds.clone();
        for &fact in conditions.iter().take(2) {
            pool.extend(self.support(self.facts.get(fact).subject()).iter());
        }
        let replacements = self.correspondence(&pool, &news, [old, new], set);
        if !replacements.is_empty() {
            self.grounds.extend(conditions.iter().take(2));
        }
        let mut bearing: FxHashSet<_> = olds.into_iter().chain(news).chain(replacements.keys().copied()).collect();
        let mut chosen: Vec<FactId> = conditions.iter().copied().take(usize::from(new.is_none())).collect();
        for round in 0..if size.into_common > 1 || new.is_none() { 2 } else { 1 } {
            for fact in chosen.clone().into_iter().filter(|_| round > 0 || new.is_none()) {
                bearing.extend(self.support(self.facts.get(fact).subject()).iter());
            }
            for &fact in &conditions {
                if chosen.len() < size.facts
                    && !chosen.contains(&fact)
                    && self.support(self.facts.get(fact).subject()).iter().any(|value| bearing.contains(value))
                {
                    chosen.push(fact);
                }
            }
        }
        work::spend(Weight::Visit, 4 * conditions.len());
        self.grounds.extend(&chosen);
        let mut originals = FxHashMap::default();
        let mut replace = |this: &mut Self, value| this.replaced(value, &replacements, size.depth, &mut originals);
        let old = old.map(|old| replace(self, old));
        let premises = chosen.into_iter().map(|id| self.facts.get(id)).collect::<Vec<_>>();
        let premises = premises.into_iter().map(|fact| fact.about(replace(self, fact.subject()))).collect();
        Sketch { old, new, premises, originals }
    }

    /// For some values in `pool`, one in `news` that refines it.
    fn correspondence(
        &mut self,
        pool: &Cone,
        news: &Cone,
        roots: [Option<Value>; 2],
        set: &FactSet,
    ) -> FxHashMap<Value, Value> {
        let mut found = FxHashMap::default();
        for &old in pool.iter().filter(|&old| !news.contains(old)) {
            if let Some(&new) = self.refinements.get(&old).filter(|&new| news.contains(new))
                && self.recalls(Claim::Refines(old, new), set)
            {
                found.insert(old, new);
            }
        }
        let is_load = |this: &Self, value| matches!(this.values.head(value), Head::Load(_));
        let is_opaque = |this: &Self, value: Value| {
            this.inside(value).is_none() && this.values.symbol(value).is_none_or(|it| matches!(it, Symbol::Phi(..)))
        };
        let mut pairs = Vec::new();
        for (place, &old) in pool.iter().enumerate().filter(|&(_, old)| !news.contains(old) && !found.contains_key(old))
        {
            for (other_place, &new) in news.iter().enumerate().filter(|&(_, &new)| [Some(old), Some(new)] != roots) {
                let is_free = !pool.contains(&new) && !found.values().any(|&it| it == new);
                let [old_is_opaque, new_is_opaque] = [old, new].map(|value| is_opaque(self, value));
                let is_likely = old_is_opaque && (new_is_opaque || self.values.symbol(new).is_some())
                    || new_is_opaque && is_free && self.values.symbol(new).is_some()
                    || is_free
                        && !roots.contains(&Some(old))
                        && !roots.contains(&Some(new))
                        && self.are_one_operation(old, new);
                if is_likely && self.values.info(old).ty == self.values.info(new).ty {
                    let is_unlike = old_is_opaque != new_is_opaque || is_load(self, old) != is_load(self, new);
                    pairs.push((!is_free, is_unlike, place.abs_diff(other_place), place, old, new));
                }
            }
        }
        pairs.sort_unstable();
        let mut tries = 0;
        for (.., old, new) in pairs {
            if tries < MAX_PAIRS && !found.contains_key(&old) {
                tries += 1;
                let refines = self.capped(Share::Guess, |this| this.refines(old, new, set, Effort::Local));
                found.extend(refines.then_some((old, new)));
            }
        }
        found
    }

    fn are_one_operation(&self, old: Value, new: Value) -> bool {
        self.values
            .operator(old)
            .zip(self.values.operator(new))
            .is_some_and(|(old, new)| self.is_same_operation(old, new))
    }

    /// Operations are monotone, so the result refines `value`.
    fn replaced(
        &mut self,
        value: Value,
        replacements: &FxHashMap<Value, Value>,
        depth: u32,
        originals: &mut Originals,
    ) -> Value {
        let result = match replacements.get(&value) {
            Some(&new) => new,
            None if replacements.is_empty() || depth == 0 || self.inside(value).is_none() => return value,
            None => {
                let operands = self.values.operands(value).clone().into_iter();
                let operands =
                    operands.map(|operand| self.replaced(operand, replacements, depth - 1, originals)).collect();
                self.rebuild(value, operands)
            }
        };
        let is_same_operation =
            !replacements.contains_key(&value) && self.values.head(result) == self.values.head(value);
        originals.extend((result != value).then_some((result, Original { value, is_same_operation })));
        result
    }

    /// The values that the window computes. All others are its inputs.
    pub(super) fn opened(&self, sketch: &Sketch, size: Size, is_step: bool) -> FxHashSet<Value> {
        let premises = sketch.premises.iter().map(|fact| Some(fact.subject()));
        let roots: Vec<_> = [sketch.new, sketch.old].into_iter().chain(premises).collect();
        let cones: Vec<_> = roots.iter().map(|&root| self.cone(root, size.depth)).collect();
        let is_common = |value: &Value| cones.iter().filter(|cone| cone.contains(value)).nth(1).is_some();
        let (mut opened, mut seen) = (FxHashSet::default(), FxHashSet::default());
        let depth = |at: usize| {
            if is_step {
                1
            } else if at < 2 {
                size.depth
            } else {
                SUPPORT_DEPTH
            }
        };
        let starts = roots.iter().enumerate().filter_map(|(at, &root)| Some((root?, depth(at), size.into_common)));
        let mut pending: VecDeque<_> = starts.collect();
        while let Some((value, depth, into_common)) = pending.pop_front().filter(|_| opened.len() < MAX_CONE) {
            let Some(into_common) = into_common.checked_sub(is_common(&value).into()) else { continue };
            let Some(operands) = self.inside(value).filter(|_| depth > 0 && seen.insert(value)) else { continue };
            // What `after` freezes is its own choice, so nothing else may depend on that.
            if self.values.frozen(value).is_none() || cones[0].contains(&value) && !is_common(&value) {
                opened.insert(value);
                pending.extend(operands.iter().map(|&operand| (operand, depth - 1, into_common)));
            }
        }
        opened
    }
}
