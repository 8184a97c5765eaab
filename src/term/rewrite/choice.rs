//! Rules for `ite`, and for operators applied to one.

use crate::bits::Bits;
use crate::term::{Node, Op, TermId, Terms};

pub(super) fn as_choice_of_constants(terms: &Terms, term: TermId) -> Option<(TermId, [&Bits; 2])> {
    let [condition, then, otherwise] = terms.as_ite(term)?;
    Some((condition, [terms.as_const(then)?, terms.as_const(otherwise)?]))
}

fn operands(node: &Node) -> [TermId; 3] {
    [node.args[0], node.args[1], node.args[2]]
}

/// What `term` is when `condition` has the given truth, as far as its top operator shows.
fn given(terms: &Terms, term: TermId, condition: TermId, truth: bool) -> TermId {
    match terms.as_ite(term) {
        Some([test, then, otherwise]) if test == condition => [otherwise, then][usize::from(truth)],
        _ => term,
    }
}

fn split_on(terms: &Terms, node: &Node, condition: TermId) -> TermId {
    let [then, otherwise] = [true, false].map(|truth| {
        let args = node.args.iter().map(|&arg| given(terms, arg, condition, truth)).collect();
        terms.make(node.op.clone(), node.width, args)
    });
    terms.ite(condition, then, otherwise)
}

/// `x / (c ? 2 : 8)` becomes `c ? x / 2 : x / 8`. A sum is split only if that leaves constants.
pub fn lifts_choice_of_constants(terms: &Terms, node: &Node) -> Option<TermId> {
    let mut tests = node.args.iter().filter_map(|&arg| as_choice_of_constants(terms, arg)).map(|(test, _)| test);
    let condition = tests.next()?;
    let is_settled = |&arg: &TermId| terms.as_const(given(terms, arg, condition, true)).is_some();
    let worthwhile = tests.all(|test| test == condition)
        && match node.op {
            Op::And | Op::Mul => true,
            Op::Add | Op::Xor => node.args.iter().all(is_settled),
            _ => node.args.last().is_some_and(is_settled),
        };
    worthwhile.then(|| split_on(terms, node, condition))
}

/// `(c ? x : 3) == 4` becomes `c && x == 4`, and two choices on one condition are compared arm by arm.
pub fn comparison_enters_arms(terms: &Terms, node: &Node) -> Option<TermId> {
    [(node.args[0], node.args[1]), (node.args[1], node.args[0])].into_iter().find_map(|(choice, other)| {
        let [condition, then, otherwise] = terms.as_ite(choice)?;
        let folds = |arm: TermId| arm == other || terms.as_const(arm).and(terms.as_const(other)).is_some();
        let same_test = terms.as_ite(other).is_some_and(|[test, ..]| test == condition);
        // In a table of cases, one that gives another constant need not be mentioned if the cases exclude each other.
        if node.op == Op::Eq && then != other && folds(then) {
            let later = terms.eq(otherwise, other);
            if terms.is_false(later) || fix_differently(terms, condition, later) {
                return Some(later);
            }
        }
        (same_test || folds(then) || folds(otherwise)).then(|| split_on(terms, node, condition))
    })
}

/// `1 ? a : b` and `c ? a : a` become `a`.
pub fn ite_is_decided(terms: &Terms, node: &Node) -> Option<TermId> {
    let [condition, then, otherwise] = operands(node);
    terms.as_bool(condition).or((then == otherwise).then_some(true)).map(|truth| if truth { then } else { otherwise })
}

/// `!c ? a : b` becomes `c ? b : a`.
pub fn ite_drops_negation(terms: &Terms, node: &Node) -> Option<TermId> {
    let [condition, then, otherwise] = operands(node);
    Some(terms.ite(terms.as_not(condition)?, otherwise, then))
}

/// `c ? a : false` becomes `c && a`, and `c ? !a : a` becomes `c ^ a`.
pub fn ite_on_bits_is_logic(terms: &Terms, node: &Node) -> Option<TermId> {
    let [condition, then, otherwise] = operands(node);
    let truth = |arm: TermId, test: bool| match arm {
        _ if arm == condition => Some(test),
        _ if terms.as_not(arm) == Some(condition) => Some(!test),
        _ => terms.as_bool(arm),
    };
    if node.width != 1 {
        return None;
    }
    match (truth(then, true), truth(otherwise, false)) {
        (Some(true), _) => Some(terms.or(condition, otherwise)),
        (Some(false), _) => Some(terms.and_not(otherwise, condition)),
        (_, Some(true)) => Some(terms.implies(condition, then)),
        (_, Some(false)) => Some(terms.and(condition, then)),
        _ => (terms.not(then) == otherwise).then(|| terms.xor(condition, otherwise)),
    }
}

/// `c ? (c ? a : b) : d` becomes `c ? a : d`.
pub fn ite_skips_repeated_test(terms: &Terms, node: &Node) -> Option<TermId> {
    let [condition, then, otherwise] = operands(node);
    let arms = [given(terms, then, condition, true), given(terms, otherwise, condition, false)];
    (arms != [then, otherwise]).then(|| terms.ite(condition, arms[0], arms[1]))
}

/// `c ? (d ? a : b) : b` becomes `c && d ? a : b`.
pub fn ite_merges_shared_arm(terms: &Terms, node: &Node) -> Option<TermId> {
    let [condition, then, otherwise] = operands(node);
    [(true, then, otherwise), (false, otherwise, then)].into_iter().find_map(|(truth, nested, shared)| {
        let [inner, a, b] = terms.as_ite(nested).filter(|arms| arms[1..].contains(&shared))?;
        let outer = if truth { condition } else { terms.not(condition) };
        Some(if b == shared {
            terms.ite(terms.and(outer, inner), a, b)
        } else {
            terms.ite(terms.and_not(outer, inner), b, a)
        })
    })
}

/// `a == b ? a : b` becomes `b`.
pub fn ite_of_its_own_equation(terms: &Terms, node: &Node) -> Option<TermId> {
    let [condition, then, otherwise] = operands(node);
    let sides = terms.args_of(condition, &Op::Eq)?;
    (sides.contains(&then) && sides.contains(&otherwise)).then_some(otherwise)
}

/// `c ? 0 ++ a : 0 ++ b` becomes `0 ++ (c ? a : b)`, and the same at the low end.
pub fn ite_splits_off_common_part(terms: &Terms, node: &Node) -> Option<TermId> {
    let [condition, then, otherwise] = operands(node);
    let is_joined = |arm: TermId| terms.args_of(arm, &Op::Concat).is_some();
    if ![then, otherwise].into_iter().all(|arm| is_joined(arm) || terms.as_const(arm).is_some()) {
        return None;
    }
    let parts = terms.args_of(then, &Op::Concat).or(terms.args_of(otherwise, &Op::Concat))?;
    let choose =
        |low, width| terms.ite(condition, terms.extract(then, low, width), terms.extract(otherwise, low, width));
    let agree = |low, width| terms.extract(then, low, width) == terms.extract(otherwise, low, width);
    let (top, bottom) = (terms.width(parts[0]), terms.width(parts[parts.len() - 1]));
    let seam = if agree(node.width - top, top) { node.width - top } else { agree(0, bottom).then_some(bottom)? };
    Some(terms.concat([choose(seam, node.width - seam), choose(0, seam)]))
}

/// Whether two conditions each require one term to be a constant, and not the same one.
fn fix_differently(terms: &Terms, a: TermId, b: TermId) -> bool {
    fn fixed<'t>(terms: &'t Terms, condition: &'t TermId) -> impl Iterator<Item = [TermId; 2]> + 't {
        let conjuncts = terms.args_of(*condition, &Op::And).unwrap_or(std::slice::from_ref(condition));
        let sides = conjuncts.iter().filter_map(|&conjunct| terms.args_of(conjunct, &Op::Eq));
        sides.flat_map(|it| [[it[0], it[1]], [it[1], it[0]]]).filter(|&[_, value]| terms.as_const(value).is_some())
    }
    fixed(terms, &a).any(|[term, value]| fixed(terms, &b).any(|[same, other]| same == term && other != value))
}
