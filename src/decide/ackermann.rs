//! Solves with uninterpreted functions by treating each application as a variable, and requiring equal arguments to
//! give equal results only where a model turns out to need it. That is Ackermann's reduction, done lazily.

use super::{Answer, Prover, Technique};
use crate::bits::Bits;
use crate::stats::Step;
use crate::term::{Args, Model, Op, Program, Substitution, SymbolId, TermId};
use rustc_hash::FxHashMap;

/// After this many models that needed it, equal results are required for all pairs of applications at once.
const LAZY_ROUNDS: usize = 6;
/// With so few, that costs less than a second model.
const FEW_APPLICATIONS: usize = 64;

struct Application {
    function: SymbolId,
    args: Args,
    result: TermId,
}

impl Prover<'_> {
    pub(super) fn solve(&mut self, goal: TermId, work: Option<u32>) -> Answer {
        let _timer = Step::Abstraction.begin();
        let terms = self.terms;
        let mut applications = Vec::new();
        let mut flat = Substitution::default().apply_with(terms, goal, |term, args| match terms.node(term).op {
            Op::Symbol(function) if !args.is_empty() => {
                let result = terms.fresh(&terms.symbol(function).label, terms.width(term));
                applications.push(Application { function, args, result });
                result
            }
            _ => terms.rebuild(term, args),
        });
        let roots: Vec<_> =
            applications.iter().flat_map(|each| each.args.iter().copied().chain([each.result])).collect();
        let program = Program::new(terms, &roots);
        let consistent = |a: &Application, b: &Application| {
            let same_args = terms.all(a.args.iter().zip(&b.args).map(|(&a, &b)| terms.eq(a, b)));
            terms.implies(same_args, terms.eq(a.result, b.result))
        };
        let lazy_rounds = if applications.len() <= FEW_APPLICATIONS { 1 } else { LAZY_ROUNDS };
        for round in 1.. {
            let mut model: Model = match self.ask_flat(flat, work) {
                Answer::Found(model, _) => model,
                other => return other,
            };
            let values = program.run_on(&model);
            let value = |term: TermId| values[program.position(term).expect("it is a root")].clone();
            let mut rows: FxHashMap<(SymbolId, Vec<Bits>), Vec<&Application>> = FxHashMap::default();
            let mut lemmas = Vec::new();
            for application in &applications {
                let args: Vec<_> = application.args.iter().map(|&arg| value(arg)).collect();
                model.get_or_set(application.function, &args, || value(application.result));
                let earlier = rows.entry((application.function, args)).or_default();
                lemmas.extend(earlier.iter().map(|other| consistent(other, application)));
                earlier.push(application);
            }
            if model.satisfies(terms, goal) || round > lazy_rounds {
                return Answer::Found(model, Technique::Solver);
            }
            if round == lazy_rounds {
                let pairs =
                    applications.iter().enumerate().flat_map(|(at, a)| applications[..at].iter().map(move |b| (a, b)));
                lemmas = pairs.filter(|(a, b)| a.function == b.function).map(|(a, b)| consistent(a, b)).collect();
            }
            flat = terms.and(flat, terms.all(lemmas));
        }
        unreachable!("the last round returns")
    }
}
