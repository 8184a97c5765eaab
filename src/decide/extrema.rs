//! Puts nested minima and maxima in one order. A solver would have to try every ordering of their operands.

use crate::term::{Op, Substitution, TermId, Terms};

#[derive(Clone, PartialEq)]
struct Extremum {
    less: Op,
    is_maximum: bool,
}

fn as_extremum(terms: &Terms, term: TermId) -> Option<(Extremum, [TermId; 2])> {
    let [condition, then, otherwise] = terms.as_ite(term)?;
    let test = terms.node(condition);
    let is_maximum = test.args[..] == [otherwise, then];
    (matches!(test.op, Op::Ult | Op::Slt) && (is_maximum || test.args[..] == [then, otherwise]))
        .then(|| (Extremum { less: test.op.clone(), is_maximum }, [then, otherwise]))
}

/// A term that equals `goal`.
pub fn sort(terms: &Terms, goal: TermId) -> TermId {
    Substitution::default().apply_with(terms, goal, |term, args| {
        let term = terms.rebuild(term, args);
        let Some((kind, _)) = as_extremum(terms, term) else { return term };
        let (mut operands, mut pending) = (Vec::new(), vec![term]);
        while let Some(next) = pending.pop() {
            match as_extremum(terms, next) {
                Some((inner, both)) if inner == kind => pending.extend(both),
                _ => operands.push(next),
            }
        }
        operands.sort_unstable();
        operands.dedup();
        let choose = |a, b| {
            let is_less = terms.make(kind.less.clone(), 1, [a, b].into_iter().collect());
            if kind.is_maximum { terms.ite(is_less, b, a) } else { terms.ite(is_less, a, b) }
        };
        operands.into_iter().reduce(choose).expect("there are operands")
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::testing::is_satisfiable;

    #[test]
    fn sorting_keeps_the_value_and_joins_only_extrema_of_one_kind() {
        let kinds = [(Op::Ult, false), (Op::Ult, true), (Op::Slt, false), (Op::Slt, true)];
        for (inner, outer) in kinds.iter().flat_map(|inner| kinds.iter().map(move |outer| (inner, outer))) {
            let terms = Terms::default();
            let [x, y, z] = [(); 3].map(|()| terms.fresh("x", 8));
            let choose = |(less, is_maximum): &(Op, bool), a, b| {
                let is_less = terms.make(less.clone(), 1, [a, b].into_iter().collect());
                if *is_maximum { terms.ite(is_less, b, a) } else { terms.ite(is_less, a, b) }
            };
            let nests = [[z, y, x], [x, z, y]].map(|[a, b, c]| choose(outer, choose(inner, a, b), c));
            let sorted = nests.map(|nest| sort(&terms, nest));
            assert_eq!(sorted[0] == sorted[1], inner == outer, "{inner:?} in {outer:?}");
            for (nest, sorted) in nests.into_iter().zip(sorted) {
                assert!(!is_satisfiable(&terms, terms.ne(nest, sorted)), "{inner:?} in {outer:?}");
            }
        }
    }
}
