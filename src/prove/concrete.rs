//! Runs both graphs on sampled inputs. Nothing is unrolled in advance, so loops go far beyond any bound.

use super::simulate::Sampler;
use crate::bits::Bits;
use crate::encode::{Problem, Scenario};
use crate::graph::{Graph, Op};
use crate::term::{Model, Program, Symbol, SymbolId, TermId, Usual};
use std::cell::RefCell;
use std::collections::BTreeSet;

const MAX_SAMPLES: usize = 64;
/// Budgets in terms asked for: for one side of a short run and of a long one, and for all samples.
const SHORT_RUN: usize = 30_000;
const LONG_RUN: usize = 500_000;
const WORK: usize = 2_500_000;
/// From this sample on, a few give all numbers one value that should take a loop just past a constant.
const FIRST_COUNTED: usize = 4;
const MAX_COUNTED: usize = 3;
const COUNTS: std::ops::Range<u128> = 8..2040;

/// A little more than each constant that only one side has. A loop that compares its counter with it differs late.
fn trip_counts(graphs: &[Graph; 2]) -> Vec<u128> {
    let [old, new] = graphs.each_ref().map(|graph| {
        let constants =
            graph.nodes.iter().filter_map(|node| if let Op::Constant(bits) = &node.op { bits.to_u128() } else { None });
        constants.filter(|constant| COUNTS.contains(constant)).collect::<BTreeSet<_>>()
    });
    old.symmetric_difference(&new).map(|constant| constant + 2).take(MAX_COUNTED).collect()
}

/// Inputs on which some execution of `before` differs from `after`. `hints` has the constants worth trying.
pub fn run_samples(scenario: Scenario, graphs: &[Graph; 2], hints: TermId) -> Option<Model> {
    let terms = scenario.terms();
    let sampler = RefCell::new(Sampler::new(terms, &Program::new(terms, &[hints])));
    let start = terms.requests();
    let counts = trip_counts(graphs);
    for sample in 0..MAX_SAMPLES {
        let count = sample.checked_sub(FIRST_COUNTED).and_then(|at| counts.get(at));
        let draw = |symbol: &Symbol, is_variable: bool| match count {
            Some(&count) if is_variable && symbol.usual == Usual::Anything && symbol.width > 1 => {
                Bits::new(symbol.width, count)
            }
            _ => sampler.borrow_mut().draw(symbol),
        };
        sampler.borrow_mut().next_sample();
        let model = RefCell::new(Model::default());
        let values = |symbol: SymbolId, args: &[TermId]| {
            if let Some(row) = args.iter().map(|&arg| terms.as_const(arg).cloned()).collect::<Option<Vec<_>>>() {
                model.borrow_mut().get_or_set(symbol, &row, || draw(terms.symbol(symbol), args.is_empty()));
            }
            model.borrow().lookup(terms, symbol, args)
        };
        let mut concrete = scenario.with_values(&values, graphs);
        // Most inputs run for ever or not at all, so only some are followed far.
        concrete.forced_work = if sample % 8 == 7 || count.is_some() { LONG_RUN } else { SHORT_RUN };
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
