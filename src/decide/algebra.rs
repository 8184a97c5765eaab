//! Decides equations by multiplying both sides out.
//!
//! Bitwise operators take part through `x | y = x + y - (x & y)` and `x ^ y = x + y - 2 (x & y)`, and remainders
//! through `x % y = x - y (x / y)`. A solver would have to find such identities one carry at a time.

use crate::bits::Bits;
use crate::term::{Linear, Op, Substitution, TermId, Terms};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

const MAX_MONOMIALS: usize = 300;
const MAX_DEGREE: usize = 16;
const MAX_DEPTH: u32 = 40;
/// A bitwise function of more operands stays opaque: its expansion doubles with each.
const MAX_BITWISE_OPERANDS: usize = 5;

/// The coefficient of each sorted list of factors.
type Polynomial = BTreeMap<Vec<TermId>, Bits>;

/// `goal`, with each equation whose sides differ by a constant replaced by its truth.
pub fn simplify(terms: &Terms, goal: TermId) -> TermId {
    let mut expander = Expander { terms, expanded: FxHashMap::default(), depth: 0 };
    Substitution::default().apply_with(terms, goal, |term, args| {
        let term = terms.rebuild(term, args);
        let Some(&[a, b]) = terms.args_of(term, &Op::Eq) else { return term };
        let mut difference = expander.expand(a);
        add_scaled(&mut difference, &expander.expand(b), &Bits::ones(terms.width(a)));
        if difference.keys().all(Vec::is_empty) { terms.bool(difference.is_empty()) } else { term }
    })
}

fn add_monomial(sum: &mut Polynomial, factors: Vec<TermId>, weight: Bits) {
    let total = sum.remove(&factors).map_or_else(|| weight.clone(), |old| old.add(&weight));
    if !total.is_zero() {
        sum.insert(factors, total);
    }
}

fn add_scaled(sum: &mut Polynomial, addend: &Polynomial, scale: &Bits) {
    addend.iter().for_each(|(factors, weight)| add_monomial(sum, factors.clone(), weight.mul(scale)));
}

fn multiply(a: &Polynomial, b: &Polynomial) -> Option<Polynomial> {
    let mut product = Polynomial::new();
    if a.len() * b.len() > 8 * MAX_MONOMIALS {
        return None;
    }
    for ((left, left_weight), (right, right_weight)) in
        a.iter().flat_map(|left| b.iter().map(move |right| (left, right)))
    {
        let mut factors = [&left[..], right].concat();
        factors.sort_unstable();
        if factors.len() > MAX_DEGREE {
            return None;
        }
        add_monomial(&mut product, factors, left_weight.mul(right_weight));
    }
    Some(product)
}

struct Expander<'t> {
    terms: &'t Terms,
    expanded: FxHashMap<TermId, Polynomial>,
    depth: u32,
}

impl Expander<'_> {
    fn expand(&mut self, term: TermId) -> Polynomial {
        if let Some(known) = self.expanded.get(&term) {
            return known.clone();
        }
        self.depth += 1;
        let expansion =
            (self.depth < MAX_DEPTH).then(|| self.expand_top(term)).flatten().filter(|sum| sum.len() <= MAX_MONOMIALS);
        self.depth -= 1;
        let expansion = expansion.unwrap_or_else(|| self.opaque(term));
        self.expanded.insert(term, expansion.clone());
        expansion
    }

    fn opaque(&self, term: TermId) -> Polynomial {
        [(vec![term], Bits::new(self.terms.width(term), 1))].into()
    }

    fn expand_top(&mut self, term: TermId) -> Option<Polynomial> {
        let (terms, node) = (self.terms, self.terms.node(term));
        let (one, mut sum) = (Bits::new(node.width, 1), Polynomial::new());
        let linear = Linear::of(terms, term);
        if !linear.weights.contains_key(&term) {
            add_monomial(&mut sum, Vec::new(), linear.constant);
            linear.weights.iter().for_each(|(&atom, weight)| add_scaled(&mut sum, &self.expand(atom), weight));
            return Some(sum);
        }
        match (&node.op, &node.args[..]) {
            (Op::Add, summands) => {
                summands.iter().for_each(|&summand| add_scaled(&mut sum, &self.expand(summand), &one))
            }
            (Op::Mul, [first, rest @ ..]) => {
                return rest.iter().try_fold(self.expand(*first), |sofar, &next| multiply(&sofar, &self.expand(next)));
            }
            (Op::Shl, &[value, amount]) if terms.as_const(value) != Some(&one) => {
                return multiply(&self.expand(value), &self.expand(terms.binary(Op::Shl, terms.constant(one), amount)));
            }
            (Op::URem | Op::SRem, &[dividend, divisor]) => {
                let quotient = terms.binary(if node.op == Op::URem { Op::UDiv } else { Op::SDiv }, dividend, divisor);
                sum = self.expand(dividend);
                add_scaled(&mut sum, &multiply(&self.expand(divisor), &self.expand(quotient))?, &one.neg());
            }
            (Op::And | Op::Xor, _) => return self.expand_bitwise(term),
            _ => return None,
        }
        Some(sum)
    }

    /// A bitwise function is a weighted sum of the `and`s of subsets of its operands, where the empty `and` is -1.
    fn expand_bitwise(&mut self, term: TermId) -> Option<Polynomial> {
        let (terms, width) = (self.terms, self.terms.width(term));
        let is_bitwise = |term: TermId| matches!(terms.node(term).op, Op::Not | Op::And | Op::Xor);
        let mut leaves: Vec<_> =
            terms.cone_where(&[term], is_bitwise).iter().flat_map(|&inner| terms.node(inner).args.clone()).collect();
        leaves.retain(|&leaf| !is_bitwise(leaf));
        // The complement of a sum is another sum. The older of the two stands for both.
        let operand_of = |leaf| if terms.node(leaf).op == Op::Add { terms.not(leaf).min(leaf) } else { leaf };
        let mut operands: Vec<_> = leaves.iter().map(|&leaf| operand_of(leaf)).collect();
        operands.sort_unstable();
        operands.dedup();
        if operands.len() > MAX_BITWISE_OPERANDS {
            return None;
        }
        let is_in = |subset: usize, at: usize| subset >> at & 1 == 1;
        let output = |subset| {
            let inputs = leaves.iter().map(|&leaf| {
                let at = operands.partition_point(|&operand| operand < operand_of(leaf));
                (leaf, terms.fill(terms.bool(is_in(subset, at) == (operands[at] == leaf)), width))
            });
            terms.as_bool(Substitution::default().with(inputs).apply(terms, term)).map(i128::from)
        };
        let mut weights: Vec<i128> = (0..1 << operands.len()).map(output).collect::<Option<_>>()?;
        for at in 0..operands.len() {
            (0..weights.len())
                .filter(|&subset| is_in(subset, at))
                .for_each(|subset| weights[subset] -= weights[subset ^ 1 << at]);
        }
        let mut sum = Polynomial::new();
        for (subset, weight) in weights.into_iter().enumerate().filter(|&(_, weight)| weight != 0) {
            let conjunction =
                terms.fold(Op::And, width, (0..operands.len()).filter(|&at| is_in(subset, at)).map(|at| operands[at]));
            let part = if subset.count_ones() > 1 { self.opaque(conjunction) } else { self.expand(conjunction) };
            add_scaled(&mut sum, &part, &Bits::from_signed(width, weight));
        }
        Some(sum)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::testing::{is_satisfiable, random_sum};

    #[test]
    fn identities_are_decided_and_near_misses_are_left() {
        let terms = Terms::default();
        let [x, y] = [(); 2].map(|()| terms.fresh("x", 5));
        let twice_both = terms.shl_by(terms.and(x, y), 1);
        let sum = terms.add(x, terms.fresh("z", 5));
        let identities = [
            (terms.xor(sum, y), terms.sub(terms.or(sum, y), terms.and(sum, y))),
            (terms.or(x, y), terms.sub(terms.add(x, y), terms.and(x, y))),
            (terms.xor(x, y), terms.sub(terms.add(x, y), terms.add(terms.and(x, y), terms.and(x, y)))),
            (terms.mul(terms.add(x, y), terms.sub(x, y)), terms.sub(terms.mul(x, x), terms.mul(y, y))),
            (terms.binary(Op::URem, x, y), terms.sub(x, terms.mul(y, terms.binary(Op::UDiv, x, y)))),
            (terms.binary(Op::SRem, x, y), terms.sub(x, terms.mul(y, terms.binary(Op::SDiv, x, y)))),
            (terms.binary(Op::Shl, x, y), terms.mul(x, terms.binary(Op::Shl, terms.number(5, 1), y))),
        ];
        for (at, (a, b)) in identities.into_iter().enumerate() {
            assert!(!is_satisfiable(&terms, terms.ne(a, b)), "{at}");
            assert!(terms.is_true(simplify(&terms, terms.eq(a, b))), "{at}");
            assert!(terms.is_false(simplify(&terms, terms.eq(a, terms.plus(b, 1)))), "{at}");
            assert!(terms.as_const(simplify(&terms, terms.eq(a, terms.add(b, twice_both)))).is_none(), "{at}");
        }
    }

    #[test]
    fn an_expansion_has_the_value_of_its_term() {
        let (terms, mut random) = (Terms::default(), fastrand::Rng::with_seed(1));
        let variables = [(); 3].map(|()| terms.fresh("x", 3));
        for _ in 0..60 {
            let term = random_sum(&terms, &mut random, &variables, 3);
            let polynomial = Expander { terms: &terms, expanded: FxHashMap::default(), depth: 0 }.expand(term);
            let monomials = polynomial
                .into_iter()
                .map(|(factors, weight)| terms.fold(Op::Mul, 3, factors.into_iter().chain([terms.constant(weight)])));
            assert!(
                !is_satisfiable(&terms, terms.ne(term, terms.fold(Op::Add, 3, monomials))),
                "{:?}",
                terms.node(term)
            );
        }
    }
}
