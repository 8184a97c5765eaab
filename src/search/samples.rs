//! Runs both graphs on sampled inputs. Nothing is unrolled in advance, so loops go far beyond any bound.

use crate::bits::Bits;
use crate::decide::{Budget, Sampler};
use crate::encode::{Problem, Scenario};
use crate::graph::{Graph, Op};
use crate::stats::Step;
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
/// A few trips of a vector loop, with and without a remainder. Over memory that is mostly zero, single elements decide.
const SPARSE_COUNTS: [u128; 10] = [8, 16, 9, 8, 19, 16, 32, 12, 35, 64];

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
pub fn run_samples(scenario: Scenario, graphs: &[Graph; 2], hints: TermId, budget: Budget) -> Option<Model> {
    let _timer = Step::Sampling.begin();
    let sampler = Sampler::new(scenario.terms(), &Program::new(scenario.terms(), &[hints]));
    let counts = trip_counts(graphs);
    let mixed = (0..MAX_SAMPLES).map(|sample| {
        let count = sample.checked_sub(FIRST_COUNTED).and_then(|at| counts.get(at)).copied();
        // Most inputs run for ever or not at all, so only some are followed far.
        Style { count, is_sparse: false, work: if sample % 8 == 7 || count.is_some() { LONG_RUN } else { SHORT_RUN } }
    });
    let sparse = SPARSE_COUNTS.map(|count| Style { count: Some(count), is_sparse: true, work: SHORT_RUN });
    first_difference(scenario, graphs, sampler.clone(), mixed.take_while(|_| !budget.is_spent()))
        .or_else(|| first_difference(scenario, graphs, sampler, sparse.into_iter().take_while(|_| !budget.is_spent())))
}

/// How one sample is drawn and run.
struct Style {
    /// The value of all numbers.
    count: Option<u128>,
    /// Memory is mostly zero.
    is_sparse: bool,
    work: usize,
}

impl Style {
    fn draw(&self, sampler: &mut Sampler, symbol: &Symbol, is_variable: bool) -> Bits {
        let is_number = symbol.usual == Usual::Anything && symbol.width > 1;
        match (self.count, &symbol.usual) {
            (Some(count), _) if is_number && is_variable => Bits::new(symbol.width, count),
            _ if is_number && self.is_sparse => sampler.mostly_zero(symbol.width),
            (_, Usual::Value(usual)) if self.is_sparse => usual.clone(),
            _ => sampler.draw(symbol),
        }
    }
}

fn first_difference(
    scenario: Scenario,
    graphs: &[Graph; 2],
    sampler: Sampler,
    styles: impl IntoIterator<Item = Style>,
) -> Option<Model> {
    let (terms, sampler) = (scenario.terms(), RefCell::new(sampler));
    let start = terms.requests();
    for style in styles.into_iter().take_while(|_| terms.requests() - start <= WORK) {
        sampler.borrow_mut().next_sample();
        let model = RefCell::new(Model::default());
        let values = |symbol: SymbolId, args: &[TermId]| {
            if let Some(row) = args.iter().map(|&arg| terms.as_const(arg).cloned()).collect::<Option<Vec<_>>>() {
                let draw = || style.draw(&mut sampler.borrow_mut(), terms.symbol(symbol), args.is_empty());
                model.borrow_mut().get_or_set(symbol, &row, draw);
            }
            model.borrow().lookup(terms, symbol, args)
        };
        let concrete = Scenario { forced_work: style.work, ..scenario.with_values(&values, graphs) };
        let problem = Problem::new(concrete, graphs).ok()?;
        let broken = terms.any(problem.obligations.iter().map(|obligation| obligation.broken));
        let mut question = terms.all([problem.premise, broken, terms.not(problem.doubt())]);
        if !terms.is_false(question) {
            question = terms.all([question, problem.lazy_axioms().facts, problem.lazy_axioms().keeps_claims]);
        }
        if model.borrow().satisfies(terms, question) {
            return Some(model.borrow().clone());
        }
    }
    None
}
