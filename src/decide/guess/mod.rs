//! Guesses how `before` should choose so as to match `after`. A guess can only lead to a proof, so any is safe.

mod nans;

use crate::bits::Bits;
use crate::encode::{Side, Unknowns};
use crate::term::{FloatOp, Op, Substitution, TermId, Terms};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::hash::BuildHasher;

/// For each choice and pick of `before`, a term that has none.
pub type Guess = BTreeMap<TermId, TermId>;

const MAX_CANDIDATES: usize = 8;
const MAX_INVERSION_STEPS: u32 = 200;

pub struct Guesser<'a> {
    terms: &'a Terms,
    unknowns: &'a Unknowns<'a>,
    /// The choices and picks of `before`.
    pub open: Vec<TermId>,
    /// Those of `after`.
    offered: Vec<TermId>,
    /// Pairs of a term of `before` and the value that it should have.
    wishes: Vec<[TermId; 2]>,
    cone: Vec<TermId>,
    pub random: fastrand::Rng,
}

impl<'a> Guesser<'a> {
    pub fn new(unknowns: &'a Unknowns<'a>, question: TermId, wishes: Vec<[TermId; 2]>) -> Self {
        let terms = unknowns.terms;
        let roots: Vec<_> = wishes.iter().flatten().copied().chain([question]).collect();
        let marks = Side::Before.freedoms() | Side::After.freedoms();
        Self {
            terms,
            unknowns,
            open: terms.marked_variables(&roots, Side::Before.freedoms()),
            offered: terms.marked_variables(&roots, Side::After.freedoms()),
            wishes,
            cone: terms.cone_where(&roots, |term| terms.marks(term).meets(marks)),
            random: fastrand::Rng::with_seed(1),
        }
    }

    fn is_open(&self, term: TermId) -> bool {
        self.terms.marks(term).meets(Side::Before.freedoms())
    }

    /// A choice that is made once cannot follow each new reading of an undef value.
    fn assign(&self, guess: &mut Guess, variable: TermId, value: TermId) {
        let is_made_once = self.terms.marks(variable).meets(Side::Before.choices());
        guess.insert(variable, if is_made_once { self.unknowns.settled(Side::After, value) } else { value });
    }

    fn are_related(&self, a: TermId, b: TermId) -> bool {
        self.unknowns.freedom(a).settled == self.unknowns.freedom(b).settled
    }

    /// The guess that takes nothing from `after`.
    pub fn settled(&self) -> Guess {
        self.open.iter().map(|&variable| (variable, self.unknowns.freedom(variable).settled)).collect()
    }

    /// Each variable follows the one at the same place in a term of the same shape, or else a related one.
    pub fn by_structure(&self) -> Guess {
        let shapes = self.shapes();
        let mut alike: FxHashMap<u64, Vec<TermId>> = FxHashMap::default();
        self.cone
            .iter()
            .filter(|&&term| !self.is_open(term))
            .for_each(|term| alike.entry(shapes[term]).or_default().push(*term));
        let (mut guess, mut matched) = (Guess::new(), FxHashSet::default());
        let mut used = FxHashSet::default();
        let by_shape =
            self.cone.iter().rev().filter(|&&term| self.is_open(term) && self.terms.as_variable(term).is_none());
        for (old, new) in self.wishes.iter().map(|&[old, new]| (old, Some(new))).chain(by_shape.map(|&old| (old, None)))
        {
            let similar = || alike.get(&shapes[&old])?.iter().rev().copied().min_by_key(|new| used.contains(new));
            let mut pending: Vec<_> = new.or_else(similar).map(|new| (old, new)).into_iter().collect();
            while let Some((old, new)) = pending.pop() {
                let (left, right) = (self.terms.node(old), self.terms.node(new));
                let is_variable = self.terms.as_variable(old).is_some();
                let fits = left.width == right.width
                    && (is_variable || left.op == right.op && left.args.len() == right.args.len());
                if !self.is_open(old) || !fits || !matched.insert(old) {
                    continue;
                }
                used.insert(new);
                if is_variable {
                    self.assign(&mut guess, old, new);
                }
                let shape = |term: &TermId| shapes.get(term).copied().unwrap_or(term.raw().into());
                let mut partners = right.args.clone();
                for &arg in &left.args {
                    match partners
                        .iter()
                        .position(|partner| shape(partner) == shape(&arg))
                        .filter(|_| left.op.commutes())
                    {
                        Some(at) => pending.push((arg, partners.remove(at))),
                        None if !left.op.commutes() => pending.push((arg, partners.remove(0))),
                        None => {}
                    }
                }
            }
        }
        for &variable in &self.open {
            if !guess.contains_key(&variable) {
                let related = self.offered.iter().copied().filter(|&other| self.are_related(variable, other));
                let value =
                    related.min_by_key(|other| used.contains(other)).unwrap_or(self.unknowns.freedom(variable).settled);
                used.insert(value);
                self.assign(&mut guess, variable, value);
            }
        }
        guess
    }

    /// A hash that is the same for terms that differ only in which of several related variables they use.
    fn shapes(&self) -> FxHashMap<TermId, u64> {
        let mut shapes: FxHashMap<TermId, u64> = FxHashMap::default();
        for &term in &self.cone {
            let node = self.terms.node(term);
            let mut args: Vec<u64> =
                node.args.iter().map(|arg| shapes.get(arg).copied().unwrap_or(arg.raw().into())).collect();
            if node.op.commutes() {
                args.sort_unstable();
            }
            let shape = match self.terms.as_variable(term) {
                Some(_) => FxBuildHasher.hash_one(self.unknowns.freedom(term).settled),
                None => FxBuildHasher.hash_one((&node.op, node.width, args)),
            };
            shapes.insert(term, shape);
        }
        shapes
    }

    /// Changes `guess` in one of the ways that often help.
    pub fn vary(&mut self, guess: &mut Guess) {
        if self.random.u8(..3) == 0 {
            let [term, target] = self.wishes[self.random.usize(..self.wishes.len())];
            if self.random.bool() {
                self.follow_nan(guess, term, target);
            }
            return self.invert(guess, term, target);
        }
        let variable = self.open[self.random.usize(..self.open.len())];
        let width = self.terms.width(variable);
        let mut candidates: Vec<_> =
            self.offered.iter().copied().filter(|&other| self.terms.width(other) == width).collect();
        self.random.shuffle(&mut candidates);
        candidates.sort_by_key(|&other| !self.are_related(variable, other));
        candidates.truncate(MAX_CANDIDATES);
        let corner = [Bits::zero(width), Bits::ones(width), Bits::new(width, 1), Bits::signed_min(width)]
            [self.random.usize(..4)]
        .clone();
        candidates.extend([self.unknowns.freedom(variable).settled, self.terms.constant(corner)]);
        let value = candidates[self.random.usize(..candidates.len())];
        let all_related = self.random.u8(..3) == 0;
        for &other in
            self.open.iter().filter(|&&other| other == variable || all_related && self.are_related(variable, other))
        {
            self.assign(guess, other, value);
        }
    }

    /// Solves `term = target` for some of the open variables, as far as the operators on the way can be undone.
    fn invert(&mut self, guess: &mut Guess, term: TermId, target: TermId) {
        let terms = self.terms;
        let mut pending = vec![(term, target)];
        for _ in 0..MAX_INVERSION_STEPS {
            let Some((term, target)) = pending.pop() else { return };
            let node = terms.node(term);
            let open: Vec<usize> = (0..node.args.len()).filter(|&at| self.is_open(node.args[at])).collect();
            let Some(&at) = self.random.choice(&open) else {
                if self.is_open(term) {
                    self.assign(guess, term, target);
                }
                continue;
            };
            let chosen = node.args[at];
            let mut substitution = Substitution::within(Side::Before.freedoms()).with(guess.clone());
            let mut current = |term: TermId| substitution.apply(terms, term);
            let others = node.args.iter().enumerate().filter(|&(other, _)| other != at).map(|(_, &arg)| arg);
            let width = terms.width(chosen);
            match node.op {
                Op::Float(FloatOp::WithNan, _) => pending.extend(node.args.iter().map(|&arg| (arg, target))),
                Op::Float(op @ (FloatOp::Mul | FloatOp::Add), format) if at > 0 => {
                    let one = Bits::ones(format.exponent_bits() - 1).resize(width).shl(format.fraction_bits());
                    let neutral = if op == FloatOp::Mul { one } else { Bits::signed_min(width) };
                    pending.extend([(chosen, target), (node.args[3 - at], terms.constant(neutral))]);
                }
                Op::Not => pending.push((chosen, terms.not(target))),
                Op::Xor => pending.push((chosen, terms.xor(target, current(terms.fold(Op::Xor, width, others))))),
                Op::Add => pending.push((chosen, terms.sub(target, current(terms.fold(Op::Add, width, others))))),
                Op::And if terms.is_false(target) => pending.push((chosen, target)),
                Op::And => pending.extend(node.args.iter().map(|&arg| (arg, target))),
                Op::Mul => {
                    let factor = others
                        .clone()
                        .find_map(|other| terms.as_const(other)?.inverse())
                        .unwrap_or(Bits::new(width, 1));
                    pending.push((chosen, terms.mul(target, terms.constant(factor))));
                    pending.extend(others.map(|other| (other, terms.number(width, 1))));
                }
                Op::Shl | Op::LShr | Op::AShr => {
                    pending.extend([(node.args[0], target), (node.args[1], terms.zero(width))])
                }
                Op::UDiv | Op::SDiv => pending.extend([(node.args[0], target), (node.args[1], terms.number(width, 1))]),
                Op::URem | Op::SRem => pending.push((node.args[0], target)),
                Op::Ite if at == 0 => {
                    let truth = self.random.bool();
                    pending.extend([(chosen, terms.bool(truth)), (node.args[2 - usize::from(truth)], target)]);
                }
                Op::Ite => pending.extend([(node.args[1], target), (node.args[2], target)]),
                Op::Extract { low } => {
                    let (whole, top) = (current(chosen), low + node.width);
                    let (above, below) = (
                        (top < width).then(|| terms.above(whole, top)),
                        (low > 0).then(|| terms.extract(whole, 0, low)),
                    );
                    pending.push((chosen, terms.concat(above.into_iter().chain([target]).chain(below))));
                }
                Op::Concat => pending.extend(node.args.iter().scan(node.width, |top, &part| {
                    *top -= terms.width(part);
                    Some((part, terms.extract(target, *top, terms.width(part))))
                })),
                Op::Eq => {
                    let other = current(node.args[1 - at]);
                    pending.push((chosen, terms.ite(target, other, terms.not(other))));
                }
                Op::Ult | Op::Slt => {
                    let least =
                        terms.constant(if node.op == Op::Slt { Bits::signed_min(width) } else { Bits::zero(width) });
                    let left = terms.ite(target, least, terms.not(least));
                    pending.extend([(node.args[0], left), (node.args[1], terms.not(left))]);
                }
                _ => {}
            }
        }
    }
}
