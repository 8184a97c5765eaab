//! Simplifies a conjunction by using each of its parts in the others.

use crate::term::{Model, Op, Substitution, SymbolId, TermId, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_ROUNDS: usize = 8;

/// The variables that were eliminated, round by round, each with its value in terms of what remained.
#[derive(Default)]
pub struct Definitions(Vec<Vec<(SymbolId, TermId)>>);

impl Definitions {
    /// Turns a model of the simplified goal into one of the original.
    pub fn complete(&self, terms: &Terms, model: &mut Model) {
        for round in self.0.iter().rev() {
            let values: Vec<_> = round.iter().map(|&(symbol, term)| (symbol, model.evaluate(terms, term))).collect();
            values.into_iter().for_each(|(symbol, value)| model.set(symbol, &[], value));
        }
    }
}

/// A goal that can be satisfied exactly if `goal` can.
pub fn simplify(terms: &Terms, mut goal: TermId) -> (TermId, Definitions) {
    let mut definitions = Definitions::default();
    for _ in 0..MAX_ROUNDS {
        let mut solved = solve_equations(terms, goal);
        let next = if solved.is_empty() {
            assume_conjuncts(terms, goal)
        } else {
            Substitution::default().with(solved.iter().copied()).apply(terms, goal)
        };
        let next = if next == goal { drop_idle_choices(terms, goal, &mut solved) } else { next };
        definitions.0.push(
            solved.into_iter().filter_map(|(variable, value)| Some((terms.as_variable(variable)?, value))).collect(),
        );
        if std::mem::replace(&mut goal, next) == next {
            break;
        }
    }
    (goal, definitions)
}

/// A conjunct as a term and the constant that it equals.
pub fn as_assignment(terms: &Terms, conjunct: TermId) -> (TermId, TermId) {
    match (terms.as_not(conjunct), terms.args_of(conjunct, &Op::Eq)) {
        (Some(negated), _) => (negated, terms.bool(false)),
        (_, Some(&[a, b])) if terms.as_const(b).is_some() => (a, b),
        (_, Some(&[a, b])) if terms.as_const(a).is_some() => (b, a),
        _ => (conjunct, terms.bool(true)),
    }
}

/// Variables that the conjuncts fix, wholly or in a range of bits. The values are to be substituted all at once.
fn solve_equations(terms: &Terms, goal: TermId) -> Vec<(TermId, TermId)> {
    let conjuncts = terms.conjuncts(goal);
    let mut solved: Vec<(TermId, TermId)> = Vec::new();
    let mut taken = FxHashSet::default();
    for &conjunct in &conjuncts {
        let (term, value) = as_assignment(terms, conjunct);
        let node = terms.node(term);
        let (variable, low) = if let Op::Extract { low } = node.op { (node.args[0], low) } else { (term, 0) };
        if terms.as_variable(variable).is_some() && taken.insert(variable) {
            let high = (low + node.width < terms.width(variable)).then(|| terms.above(variable, low + node.width));
            let rest = (low > 0).then(|| terms.extract(variable, 0, low));
            solved.push((variable, terms.concat(high.into_iter().chain([value]).chain(rest))));
        }
    }
    for sides in conjuncts.iter().filter_map(|&conjunct| terms.args_of(conjunct, &Op::Eq)) {
        for (variable, value) in [(sides[1], sides[0]), (sides[0], sides[1])] {
            if terms.as_variable(variable).is_none() || taken.contains(&variable) {
                continue;
            }
            let below = terms.cone(&[value]);
            if below.iter().all(|term| *term != variable && !solved.iter().any(|(earlier, _)| earlier == term)) {
                taken.extend(below.into_iter().chain([variable]));
                solved.push((variable, value));
            }
        }
    }
    solved
}

/// Replaces what a conjunct fixes wherever else it occurs. A conjunct's own parts are smaller than it, so nothing
/// ends up justified by itself.
fn assume_conjuncts(terms: &Terms, goal: TermId) -> TermId {
    let assignments: Vec<_> =
        terms.conjuncts(goal).into_iter().map(|conjunct| as_assignment(terms, conjunct)).collect();
    let mut substitution = Substitution::default().with(assignments.iter().copied());
    terms.all(assignments.iter().map(|&(term, value)| {
        let args = terms.node(term).args.iter().map(|&arg| substitution.apply(terms, arg)).collect();
        terms.eq(terms.rebuild(term, args), value)
    }))
}

/// `c ? p : x` becomes `x` if the variables `p` and `x` occur nowhere else. An input that may be undef and is read once
/// thereby gives the very query that defined inputs gave.
fn drop_idle_choices(terms: &Terms, goal: TermId, solved: &mut Vec<(TermId, TermId)>) -> TermId {
    let cone = terms.cone(&[goal]);
    let mut users: FxHashMap<TermId, u32> = FxHashMap::default();
    cone.iter().flat_map(|&term| &terms.node(term).args).for_each(|&arg| *users.entry(arg).or_default() += 1);
    let is_idle = |arm: TermId| terms.as_variable(arm).is_some() && users[&arm] == 1;
    let choices = cone.iter().filter_map(|&term| terms.as_ite(term));
    solved.extend(
        choices
            .filter(|&[_, then, otherwise]| is_idle(then) && is_idle(otherwise))
            .map(|[_, then, otherwise]| (then, otherwise)),
    );
    Substitution::default().with(solved.iter().copied()).apply(terms, goal)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::sampling::enumerate;
    use crate::decide::testing::{is_satisfiable, random_sum};
    use crate::term::Program;

    #[test]
    fn a_goal_stays_as_satisfiable_as_it_was_and_its_models_carry_back() {
        let (mut random, mut outcomes) = (fastrand::Rng::with_seed(1), FxHashSet::default());
        for round in 0..100 {
            let terms = Terms::default();
            let variables = [(); 3].map(|()| terms.fresh("x", 3));
            let conjunct = |_| {
                let [a, b] = [random.u32(..2), 1].map(|depth| random_sum(&terms, &mut random, &variables, depth));
                let idle = terms.ite(terms.bit(b, 0), terms.fresh("idle", 3), terms.fresh("idle", 3));
                match random.u8(..6) {
                    0 => terms.ult(a, b),
                    1 => terms.bit(a, random.u32(..3)),
                    2 if round % 10 == 0 => terms.ult(idle, a),
                    _ => terms.eq(a, b),
                }
            };
            let goal = terms.all((0..3).map(conjunct).collect::<Vec<_>>());
            let ((simpler, definitions), expected) = (simplify(&terms, goal), is_satisfiable(&terms, goal));
            assert_eq!(is_satisfiable(&terms, simpler), expected, "round {round}");
            if let Some(Some(mut model)) = enumerate(&terms, &Program::new(&terms, &[simpler])) {
                definitions.complete(&terms, &mut model);
                assert!(model.satisfies(&terms, goal), "round {round}");
            }
            outcomes.insert((simpler != goal, expected));
        }
        assert!(outcomes.contains(&(true, true)) && outcomes.contains(&(true, false)));
    }
}
