//! Replays a counterexample on both graphs, outside the query that found it, and says what it shows.
//!
//! Only the first replay bears on the verdict. All that follows it makes the counterexample easier to read.

mod blame;
mod describe;
mod evaluate;
mod experiment;
mod history;
mod mend;
mod record;
mod replay;
mod shrink;
mod statements;
mod values;

pub use evaluate::{Evaluation, evaluate};
pub use experiment::{Datum, Experiment, Object, ROOM, Watch};
pub use record::{
    Action, Blame, Counterexample, Execution, Mismatch, Named, Place, Reproducer, Shuffle, Statement, Suggestion,
};
pub use replay::Subject;

use crate::decide::{Effort, Prover};
use crate::encode::{Problem, Scenario};
use crate::graph::Graph;
use crate::term::Model;
use crate::verdict::{Cause, Kind};
use replay::Replay;

/// How often each stage may ask the solver, each time briefly.
const QUERIES: u32 = 6;
/// Where work is counted, an explanation has this much of its own.
const EXPLAINING_WORK: u64 = 1_000_000;

pub struct Witness {
    pub kind: Kind,
    pub reason: String,
    pub counterexample: Counterexample,
}

/// How much to make of a counterexample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Its values, as they were found.
    Bare,
    Explained,
    /// Explained, and if possible one that running can show.
    Runnable,
}

/// Both sides as their sources have them, with the changes marked.
pub fn statements(graphs: &[Graph; 2]) -> [Vec<Statement>; 2] {
    statements::Listing::pair(graphs).map(statements::Listing::finish)
}

fn witness(replay: Replay, counterexample: Counterexample) -> Witness {
    Witness { kind: replay.kind, reason: replay.reason(), counterexample }
}

/// Shows that no choice of `before` matches what `after` does on `model`, or has UB.
pub fn replay(prover: &mut Prover, subject: Subject, model: &Model) -> Result<Witness, Cause> {
    subject.traced().replay(prover, model, Effort::Full, |_, replay| {
        witness(replay, describe::plain(replay, &describe::histories(replay)))
    })
}

/// A counterexample that has been replayed, and where it came from.
pub struct Replayed<'a> {
    pub subject: Subject<'a>,
    pub query: &'a Problem<'a>,
    pub model: &'a Model,
    pub kind: Kind,
    /// All the executions that count, of which the subject may cover some.
    pub whole: Scenario<'a>,
}

impl Replayed<'_> {
    /// Shrinks and explains it. `on_draft` gets the explanation before the search for a suggestion starts.
    pub fn explain(&self, prover: &mut Prover, detail: Detail, on_draft: &dyn Fn(Witness)) -> Option<Witness> {
        let budget = prover.budget();
        // People read a refutation, so how well it is explained does not depend on its share of a budget.
        let budget = if budget.deadline.work_left().is_some() { budget.with_work(EXPLAINING_WORK) } else { budget };
        prover.within(budget, |prover| self.explain_within_budget(prover, detail, on_draft))
    }

    fn explain_within_budget(
        &self,
        prover: &mut Prover,
        detail: Detail,
        on_draft: &dyn Fn(Witness),
    ) -> Option<Witness> {
        // Should time be short, the blame matters more than small values.
        let budget = prover.budget();
        let (subject, model, kind) =
            prover.within(budget.part(0.5).with_queries(QUERIES), |prover| self.plainest(prover, detail));
        let describe = |prover: &mut Prover, model| {
            subject.traced().replay(prover, model, Effort::Full, |prover, replay| {
                let readings = shrink::readings(prover, replay);
                let replay = Replay { viewer: values::Viewer { model: &readings, ..replay.viewer }, ..replay };
                let sides = describe::histories(replay);
                let inquiry = blame::Inquiry::new(replay, &sides);
                let finding = inquiry.blame();
                let changes = mend::changes(&sides[1], &finding);
                let explained = || witness(replay, describe::explained(replay, &sides, &inquiry, &finding));
                if !changes.is_empty() {
                    on_draft(explained());
                }
                (explained(), changes)
            })
        };
        let (mut witness, changes) = describe(prover, &model).ok()?;
        let design = |prover: &mut Prover| experiment::design(subject, prover, &model, kind);
        witness.counterexample.experiment =
            (detail == Detail::Runnable).then(|| prover.within(budget.with_queries(QUERIES), design));
        let suggest =
            |prover: &mut Prover| mend::suggest(Subject { scenario: self.whole, ..subject }, prover, &model, &changes);
        witness.counterexample.suggestion = prover.within(budget.with_queries(2 * QUERIES), suggest);
        Some(witness)
    }

    /// The shrunk model, or that of another counterexample if this one needs poison or undef, or cannot be run.
    fn plainest(&self, prover: &mut Prover, detail: Detail) -> (Subject<'_>, Model, Kind) {
        let (subject, terms) = (self.subject, self.subject.scenario.terms());
        let model = shrink::shrink(subject, prover, self.query, self.model, self.kind);
        let is_defined = self.query.runs[0].inputs.iter().flatten().all(|lane| {
            let fixed = model.fix(terms, lane.bits, |symbol| terms.symbol(symbol).marks == crate::term::Marks::NONE);
            !model.satisfies(terms, lane.poison) && terms.as_const(fixed).is_some()
        });
        let must_show = detail == Detail::Runnable && experiment::design(subject, prover, &model, self.kind).is_err();
        let defined =
            Subject { scenario: Scenario { poison_inputs: false, undef_inputs: false, ..subject.scenario }, ..subject };
        let wishes = [(must_show, true), (!is_defined, false)].into_iter().filter(|&(is_wanted, _)| is_wanted);
        let other = wishes.filter_map(|(_, must_show)| another(defined, prover, must_show)).next();
        other.map_or((subject, model, self.kind), |(model, kind)| (defined, model, kind))
    }
}

/// Searches briefly for a counterexample, and shrinks it. With `must_show`, only for one that running can show.
fn another(subject: Subject, prover: &mut Prover, must_show: bool) -> Option<(Model, Kind)> {
    let terms = subject.scenario.terms();
    let mut query = Problem::new(subject.scenario, subject.graphs).ok()?;
    if must_show {
        query.premise = terms.and_not(query.premise, query.runs[1].ub(terms));
        query.obligations.retain(|it| it.kind != Kind::Ub && it.kind != Kind::Poison);
        let poison = query.obligations.iter().filter_map(|it| Some(terms.and(it.broken, it.shown?.1[1].poison)));
        query.premise = terms.and_not(query.premise, terms.any(poison));
    }
    let budget = prover.budget().with_queries(QUERIES);
    let (model, kind) = prover.within(budget, |prover| {
        let model = prover.counterexample(&query, Effort::Brief).into_model()?;
        let kind = subject.replay(prover, &model, Effort::Brief, |_, replay| replay.kind).ok()?;
        Some((shrink::shrink(subject, prover, &query, &model, kind), kind))
    })?;
    let shows = |prover: &mut Prover| experiment::design(subject, prover, &model, kind).is_ok();
    (!must_show || prover.within(budget, shows)).then_some((model, kind))
}
