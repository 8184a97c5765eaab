//! What the tests of several techniques share.

use crate::solver::{Engine, Limit, Reply, Solver};
use crate::term::smtlib::Script;
use crate::term::{Op, TermId, Terms};
use std::time::Duration;

/// By the solver alone.
pub fn is_satisfiable(terms: &Terms, goal: TermId) -> bool {
    let limit = Limit { deadline: crate::budget::Deadline::after(Duration::from_secs(60)), work: None };
    terms.as_bool(goal).unwrap_or_else(|| {
        match Solver::new(Engine::Z3, None).check(&Script::new(terms, goal, &[]), limit) {
            Reply::Satisfiable(_) => true,
            Reply::Unsatisfiable => false,
            Reply::OutOfBudget | Reply::Failed(_) => panic!("the solver gave no answer"),
        }
    })
}

/// Arithmetic and bitwise operators over `variables`, nested this deep.
pub fn random_sum(terms: &Terms, random: &mut fastrand::Rng, variables: &[TermId], depth: u32) -> TermId {
    let Some(depth) = depth.checked_sub(1) else {
        let constant = terms.number(terms.width(variables[0]), random.i8(..));
        return variables.get(random.usize(..=variables.len())).copied().unwrap_or(constant);
    };
    let [a, b] = [(); 2].map(|()| random_sum(terms, random, variables, depth));
    let ops = [Op::Add, Op::Mul, Op::And, Op::Xor, Op::Shl, Op::URem, Op::SRem];
    ops.get(random.usize(..=ops.len())).map_or_else(|| terms.or(a, b), |op| terms.binary(op.clone(), a, b))
}
