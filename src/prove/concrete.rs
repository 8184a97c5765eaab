//! Runs both graphs on sampled inputs. Nothing is unrolled in advance, so loops go far beyond any bound.

use super::simulate::Sampler;
use crate::encode::{Problem, Scenario};
use crate::graph::Graph;
use crate::term::{Model, Program, SymbolId, TermId};
use std::cell::RefCell;

const MAX_SAMPLES: usize = 64;
/// Budgets in terms asked for: for one side of a short run and of a long one, and for all samples.
const SHORT_RUN: usize = 30_000;
const LONG_RUN: usize = 500_000;
const WORK: usize = 2_500_000;

/// Inputs on which some execution of `before` differs from `after`. `hints` has the constants worth trying.
pub fn run_samples(scenario: Scenario, graphs: &[Graph; 2], hints: TermId) -> Option<Model> {
    let terms = scenario.terms();
    let sampler = RefCell::new(Sampler::new(terms, &Program::new(terms, &[hints])));
    let start = terms.requests();
    for sample in 0..MAX_SAMPLES {
        sampler.borrow_mut().next_sample();
        let model = RefCell::new(Model::default());
        let values = |symbol: SymbolId, args: &[TermId]| {
            if let Some(row) = args.iter().map(|&arg| terms.as_const(arg).cloned()).collect::<Option<Vec<_>>>() {
                model.borrow_mut().get_or_set(symbol, &row, || sampler.borrow_mut().draw(terms.symbol(symbol)));
            }
            model.borrow().lookup(terms, symbol, args)
        };
        let mut concrete = scenario.with_values(&values, graphs);
        // Most inputs run for ever or not at all, so only some are followed far.
        concrete.forced_work = if sample % 8 == 7 { LONG_RUN } else { SHORT_RUN };
        let problem = Problem::new(concrete, graphs).ok()?;
        let broken = terms.any(problem.obligations.iter().map(|obligation| obligation.broken));
        let mut question = terms.all([problem.premise, broken, terms.not(problem.doubt())]);
        if !terms.is_false(question) {
            question = terms.all([question, problem.fine_print().facts, problem.fine_print().keeps_claims]);
        }
        if model.borrow().satisfies(terms, question) {
            return Some(model.borrow().clone());
        }
        if terms.requests() - start > WORK {
            break;
        }
    }
    None
}
