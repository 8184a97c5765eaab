//! A term seen as a weighted sum, the normal form of additions.

use super::{Args, Node, Op, TermId, Terms};
use crate::bits::Bits;
use std::collections::BTreeMap;

/// Longer sums stay whole inside others, or a chain of additions would cost its length squared.
const MAX_FLATTENED: usize = 24;
const MAX_WIDENING_DEPTH: u32 = 6;

#[derive(Clone, Debug)]
pub struct Linear {
    pub constant: Bits,
    /// No weight is zero.
    pub weights: BTreeMap<TermId, Bits>,
}

impl Linear {
    pub fn zero(width: u32) -> Self {
        Self { constant: Bits::zero(width), weights: BTreeMap::new() }
    }

    pub fn of(terms: &Terms, term: TermId) -> Self {
        let mut sum = Self::zero(terms.width(term));
        sum.add(terms, term, &Bits::new(terms.width(term), 1));
        sum
    }

    pub fn difference(terms: &Terms, a: TermId, b: TermId) -> Self {
        let mut sum = Self::of(terms, a);
        sum.add(terms, b, &Bits::ones(terms.width(a)));
        sum
    }

    pub fn add(&mut self, terms: &Terms, term: TermId, weight: &Bits) {
        if weight.is_zero() {
            return;
        }
        let node = terms.node(term);
        match &node.op {
            Op::Const(bits) => self.constant = self.constant.add(&bits.mul(weight)),
            Op::Add if node.args.len() <= MAX_FLATTENED => {
                node.args.iter().for_each(|&arg| self.add(terms, arg, weight));
            }
            Op::Not => {
                self.constant = self.constant.sub(weight);
                self.add(terms, node.args[0], &weight.neg());
            }
            Op::Mul if let Some(factor) = node.args.iter().find_map(|&arg| terms.as_const(arg)) => {
                let rest = node.args.iter().copied().filter(|&arg| terms.as_const(arg).is_none());
                self.add(terms, terms.fold(Op::Mul, node.width, rest), &weight.mul(factor));
            }
            Op::Concat if let Some(low) = terms.as_const(node.args[node.args.len() - 1]) => {
                self.constant = self.constant.add(&low.resize(node.width).mul(weight));
                let high = widen(terms, terms.above(term, low.width()), node.width, 0);
                self.add(terms, high, &weight.shl(low.width()));
            }
            _ => {
                let total = self.weights.remove(&term).map_or_else(|| weight.clone(), |old| old.add(weight));
                if !total.is_zero() {
                    self.weights.insert(term, total);
                }
            }
        }
    }

    pub fn to_term(&self, terms: &Terms) -> TermId {
        let width = self.constant.width();
        if let [(&only, weight)] = self.weights.iter().collect::<Vec<_>>()[..]
            && weight.is_ones()
            && self.constant.is_ones()
        {
            return terms.not(only);
        }
        let mut summands: Args = self.weights.iter().map(|(&atom, weight)| scale(terms, atom, weight)).collect();
        if !self.constant.is_zero() || summands.is_empty() {
            summands.push(terms.constant(self.constant.clone()));
        }
        let overlap = summands.iter().try_fold(Bits::zero(width), |used, &summand| {
            let bits = &terms.known(summand).max;
            used.and(bits).is_zero().then(|| used.or(bits))
        });
        if overlap.is_some() {
            return terms.fold(Op::Xor, width, summands);
        }
        summands.sort_unstable();
        terms.intern(Node { op: Op::Add, width, args: summands })
    }
}

fn scale(terms: &Terms, atom: TermId, weight: &Bits) -> TermId {
    if let Some(exponent) = weight.log2() {
        return terms.shl_by(atom, exponent);
    }
    let mut args = terms.args_of(atom, &Op::Mul).map_or_else(|| Args::from_slice(&[atom]), Args::from_slice);
    args.push(terms.constant(weight.clone()));
    args.sort_unstable();
    terms.intern(Node { op: Op::Mul, width: weight.width(), args })
}

/// Some term of `width` bits whose low bits are `term`: where it can, the one that `term` was cut from.
fn widen(terms: &Terms, term: TermId, width: u32, depth: u32) -> TermId {
    let node = terms.node(term);
    let deeper = |arg: TermId, width: u32| widen(terms, arg, width, depth + 1);
    match &node.op {
        _ if depth == MAX_WIDENING_DEPTH => terms.resize(term, width),
        Op::Const(bits) => terms.constant(bits.resize_signed(width)),
        Op::Extract { low } => terms.resize(terms.above(node.args[0], *low), width),
        Op::Not | Op::And | Op::Xor | Op::Add | Op::Mul => {
            terms.make(node.op.clone(), width, node.args.iter().map(|&arg| deeper(arg, width)).collect())
        }
        Op::Ite => terms.ite(node.args[0], deeper(node.args[1], width), deeper(node.args[2], width)),
        Op::Concat => {
            let top = deeper(node.args[0], terms.width(node.args[0]) + width - node.width);
            terms.concat([top].into_iter().chain(node.args[1..].iter().copied()))
        }
        _ => terms.resize(term, width),
    }
}
