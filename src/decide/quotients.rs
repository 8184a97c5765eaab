//! Division by a constant, and the multiplications that compilers put in its place.
//!
//! Over the integers both are linear, where their circuits would keep a solver busy for hours.

use super::{Answer, Effort, Prover, Technique};
use crate::term::smtlib::Script;
use crate::term::{Op, Substitution, TermId, Terms};

/// Narrower circuits are no burden.
const MIN_WIDTH: u32 = 13;
const BRIEF_WORK: u32 = 600_000;
const FULL_WORK: u32 = 10_000_000;

impl Prover<'_> {
    /// An answer for `goal`, if it divides by a constant and the integers give one.
    pub(super) fn by_quotients(&mut self, goal: TermId, effort: Effort) -> Option<Answer> {
        let terms = self.terms;
        if !self.honours_work_limits() || !terms.cone(&[goal]).into_iter().any(|term| divides(terms, term)) {
            return None;
        }
        let unsigned = Substitution::default().apply_with(terms, goal, |term, args| {
            let term = terms.rebuild(term, args);
            without_signs(terms, term).unwrap_or(term)
        });
        let work = if effort == Effort::Full { FULL_WORK } else { BRIEF_WORK };
        match self.ask_solver(&Script::over_integers(terms, unsigned), Some(work)) {
            Answer::Never => Some(self.by(Technique::Solver, Answer::Never)),
            Answer::Found(model, technique) if model.satisfies(terms, goal) => Some(Answer::Found(model, technique)),
            _ => None,
        }
    }
}

fn divides(terms: &Terms, term: TermId) -> bool {
    let node = terms.node(term);
    matches!(node.op, Op::UDiv | Op::URem | Op::SDiv | Op::SRem)
        && node.width >= MIN_WIDTH
        && terms.as_const(node.args[1]).is_some_and(|divisor| !divisor.is_zero())
}

/// A signed division by a constant, in terms of the division of the magnitudes.
fn without_signs(terms: &Terms, term: TermId) -> Option<TermId> {
    let node = terms.node(term);
    let unsigned = match node.op {
        Op::SDiv if divides(terms, term) => Op::UDiv,
        Op::SRem if divides(terms, term) => Op::URem,
        _ => return None,
    };
    let (dividend, divisor) = (node.args[0], terms.as_const(node.args[1])?);
    let negated_if = |condition, value| terms.ite(condition, terms.neg(value), value);
    let magnitude = terms.binary(unsigned, negated_if(terms.sign(dividend), dividend), terms.constant(divisor.abs()));
    let flips = terms.bool(node.op == Op::SDiv && divisor.is_negative());
    Some(negated_if(terms.xor(terms.sign(dividend), flips), magnitude))
}
