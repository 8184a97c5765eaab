//! Formulas as real numbers, in a form that is the same for all that are algebraically equal.

use super::formula::{Formula, LaneOf};
use crate::bits::Bits;
use crate::float_format::FloatFormat;
use crate::ops::Arithmetic;
use crate::term::{FloatOp, Mode, TermId, Terms};
use std::collections::{BTreeMap, BTreeSet};

const MAX_MONOMIALS: usize = 256;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Factor {
    Leaf(TermId),
    Least(BTreeSet<Polynomial>),
    Greatest(BTreeSet<Polynomial>),
}

/// The exponent of each factor. None is zero.
type Monomial = BTreeMap<Factor, i32>;

/// Each coefficient is a finite constant other than zero.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Polynomial(BTreeMap<Monomial, TermId>);

pub struct Algebra<'a> {
    pub terms: &'a Terms,
    pub format: FloatFormat,
    /// Constants are combined as a compiler folds them. Otherwise they must combine exactly.
    pub may_round: bool,
    pub leaf: &'a dyn Fn(LaneOf) -> Option<TermId>,
}

impl Polynomial {
    pub fn coefficients(&self) -> impl Iterator<Item = TermId> {
        self.0.values().copied()
    }

    pub fn as_constant(&self, terms: &Terms, format: FloatFormat) -> Option<Bits> {
        match self.0.last_key_value() {
            None => Some(Bits::zero(format.width())),
            Some((factors, &weight)) => terms.as_const(weight).filter(|_| factors.is_empty()).cloned(),
        }
    }
}

impl Algebra<'_> {
    pub fn normal_form(&self, formula: &Formula) -> Option<Polynomial> {
        let step = match formula {
            Formula::Leaf(leaf) => return self.single(Factor::Leaf((self.leaf)(*leaf)?)),
            Formula::Constant(bits) => {
                let constant = (Monomial::new(), self.terms.constant(bits.clone()));
                return self.sum(Polynomial::default(), [constant]);
            }
            Formula::Step(step) => step,
        };
        let operands: Vec<_> = step.operands.iter().map(|it| self.normal_form(it)).collect::<Option<_>>()?;
        let (first, rest) = operands.split_first()?;
        let form = match step.kind {
            Arithmetic::Negation => Some(self.negated(first)),
            Arithmetic::Sum => rest.iter().try_fold(first.clone(), |sofar, next| self.sum(sofar, next.0.clone())),
            Arithmetic::Difference => self.sum(first.clone(), self.negated(&rest[0]).0),
            Arithmetic::Product => rest.iter().try_fold(first.clone(), |sofar, next| self.product(&sofar, next, 1)),
            Arithmetic::Quotient => self.product(first, rest.first().filter(|divisor| divisor.0.len() == 1)?, -1),
            Arithmetic::Least | Arithmetic::Greatest => self.extreme(step.kind, operands.clone()),
        };
        // `x - x` and `x * 0` are zero only if `x` is finite.
        let vanishes = |form: &Polynomial| form.0.is_empty() && operands.iter().any(|it| !it.0.is_empty());
        form.filter(|form| step.flags.has("nnan") || !vanishes(form))
    }

    fn one(&self) -> TermId {
        let operands = [self.mode(Mode::NearestEven), self.terms.bool(true)];
        self.terms.floats(self.format).apply(FloatOp::FromUnsigned, &operands)
    }

    fn mode(&self, mode: Mode) -> TermId {
        self.terms.number(Mode::WIDTH, mode as u8)
    }

    fn single(&self, factor: Factor) -> Option<Polynomial> {
        Some(Polynomial([([(factor, 1)].into(), self.one())].into()))
    }

    fn negated(&self, polynomial: &Polynomial) -> Polynomial {
        let sign = self.terms.constant(Bits::signed_min(self.format.width()));
        Polynomial(polynomial.0.iter().map(|(factors, &it)| (factors.clone(), self.terms.xor(it, sign))).collect())
    }

    fn combined(&self, op: FloatOp, a: TermId, b: TermId) -> Option<TermId> {
        let (terms, floats) = (self.terms, self.terms.floats(self.format));
        let [nearest, up, down] =
            [Mode::NearestEven, Mode::Up, Mode::Down].map(|it| floats.apply(op, &[self.mode(it), a, b]));
        let is_tiny = terms.is_true(terms.or(floats.is_zero(nearest), floats.is_subnormal(nearest)));
        (terms.is_true(floats.eq(up, down)) || self.may_round && !is_tiny).then_some(nearest)
    }

    fn sum(&self, mut sofar: Polynomial, more: impl IntoIterator<Item = (Monomial, TermId)>) -> Option<Polynomial> {
        let (terms, floats) = (self.terms, self.terms.floats(self.format));
        for (factors, weight) in more {
            let total =
                sofar.0.remove(&factors).map_or(Some(weight), |old| self.combined(FloatOp::Add, old, weight))?;
            if terms.is_true(terms.or(floats.is_nan(total), floats.is_infinite(total))) {
                return None;
            }
            sofar.0.extend(terms.is_false(floats.is_zero(total)).then_some((factors, total)));
        }
        (sofar.0.len() <= MAX_MONOMIALS).then_some(sofar)
    }

    /// `a` times `b` to the power of 1, or of -1 if `b` is one monomial.
    fn product(&self, a: &Polynomial, b: &Polynomial, power: i32) -> Option<Polynomial> {
        let mut product = Polynomial::default();
        for ((left, &x), (right, &y)) in a.0.iter().flat_map(|left| b.0.iter().map(move |right| (left, right))) {
            let mut factors = left.clone();
            right.iter().for_each(|(factor, exponent)| *factors.entry(factor.clone()).or_default() += power * exponent);
            factors.retain(|_, exponent| *exponent != 0);
            let weight = self.combined(if power < 0 { FloatOp::Div } else { FloatOp::Mul }, x, y)?;
            product = self.sum(product, [(factors, weight)])?;
        }
        Some(product)
    }

    fn extreme(&self, kind: Arithmetic, operands: Vec<Polynomial>) -> Option<Polynomial> {
        let mut members = BTreeSet::new();
        for operand in operands {
            let first = operand.0.keys().flat_map(Monomial::keys).next();
            match (kind, first.filter(|&it| self.single(it.clone()).as_ref() == Some(&operand))) {
                (Arithmetic::Least, Some(Factor::Least(inner)))
                | (Arithmetic::Greatest, Some(Factor::Greatest(inner))) => {
                    members.extend(inner.iter().cloned());
                }
                _ => drop(members.insert(operand)),
            }
        }
        self.single(if kind == Arithmetic::Least { Factor::Least(members) } else { Factor::Greatest(members) })
    }
}
