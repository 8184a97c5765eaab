//! Replays a counterexample on both graphs, outside the query that found it, and says what it shows.

mod values;

use crate::encode::{Kind, Problem, Run, Scenario, Side};
use crate::graph::{Graph, Type};
use crate::prove::{Answer, Cause, Effort, Prover};
use crate::source::Span;
use crate::term::{Model, SymbolId, TermId};
use serde::{Deserialize, Serialize};
use values::Viewer;

pub struct Witness {
    pub kind: Kind,
    pub reason: String,
    pub counterexample: Counterexample,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Counterexample {
    pub inputs: Vec<Named>,
    pub before: Execution,
    pub after: Execution,
    /// What the two sides show where they differ, if that is a value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mismatch: Option<Mismatch>,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Mismatch {
    pub what: String,
    pub before: String,
    pub after: String,
}

/// Where `before` has free choices, this is one of its executions; none of them matches.
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Execution {
    /// In the order in which they were computed, up to the first UB.
    pub values: Vec<Named>,
    /// The calls and the volatile and atomic accesses that happen.
    pub events: Vec<Place>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ub: Option<Place>,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Named {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub value: String,
    pub line: usize,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Place {
    pub line: usize,
    pub text: String,
}

/// Runs both graphs with the inputs and the choices of `after` that `model` gives, and shows that no choice of `before`
/// matches or has UB.
pub fn replay(prover: &mut Prover, scenario: Scenario, graphs: &[Graph; 2], model: &Model) -> Result<Witness, Cause> {
    let terms = scenario.terms();
    let does_not_replay = || Cause::Other("a counterexample was found, but it did not replay".into());
    let values = |symbol: SymbolId, args: &[TermId]| model.lookup(terms, symbol, args);
    let problem = Problem::new(scenario.with_values(&values, graphs), graphs).map_err(|_| does_not_replay())?;
    let (broken, fine_print) =
        (terms.any(problem.obligations.iter().map(|obligation| obligation.broken)), problem.fine_print());
    // The facts limit where `before` may put its objects.
    let fails = terms.implies(
        fine_print.facts,
        terms.all([problem.premise, fine_print.keeps_claims, broken, terms.not(problem.doubt())]),
    );
    // Undef may be read at other places than in the query, so its readings may have to be found again.
    let model = &match prover.escape(fails, model, Effort::Brief) {
        Answer::Never => model.clone(),
        _ => match prover.counterexample(&problem, Effort::Full) {
            Answer::Found(readings, _) => readings,
            Answer::Never => return Err(does_not_replay()),
            Answer::Unknown(cause) => return Err(cause),
        },
    };
    match prover.escape(fails, model, Effort::Full) {
        Answer::Never if model.satisfies(terms, fine_print.facts) => {}
        Answer::Never | Answer::Found(..) => return Err(does_not_replay()),
        Answer::Unknown(cause) => return Err(cause),
    }
    let failed = problem.obligations.iter().filter(|obligation| model.satisfies(terms, obligation.broken));
    let failed = failed.min_by_key(|obligation| obligation.kind).ok_or_else(does_not_replay)?;
    let is_undef = failed.kind == Kind::Value && terms.marks(failed.broken).meets(Side::After.picks());
    let kind = if is_undef { Kind::Undef } else { failed.kind };
    let subject = &failed.subject;
    let reason = match kind {
        Kind::Ub => "after has undefined behaviour where before has none".into(),
        Kind::Poison => format!("{subject} is poison in after but not in before"),
        Kind::Events => format!("after has {subject} where before has something else"),
        Kind::Value | Kind::Memory => format!("{subject} differs"),
        Kind::Undef => format!("through undef, {subject} can take a value in after that it cannot in before"),
    };
    let viewer = Viewer { terms, model, problem: &problem };
    let mismatch = failed.shown.map(|(ty, lanes)| {
        let [before, after] = lanes.map(|lane| viewer.show(&Type::Scalar(ty), &[lane], true));
        Mismatch { what: subject.clone(), before, after }
    });
    let inputs = graphs[0]
        .inputs
        .iter()
        .zip(&problem.runs[0].inputs)
        .map(|(&node, value)| viewer.named(&graphs[0], node, value, false));
    let [before, after] = [0, 1].map(|side| execution(viewer, &graphs[side], &problem.runs[side]));
    Ok(Witness { kind, reason, counterexample: Counterexample { inputs: inputs.collect(), before, after, mismatch } })
}

fn execution(viewer: Viewer, graph: &Graph, run: &Run) -> Execution {
    let holds = |condition| viewer.model.satisfies(viewer.terms, condition);
    let ub = run.hazards.iter().find(|hazard| holds(hazard.condition));
    let executed = run.trace[..ub.map_or(run.trace.len(), |hazard| hazard.traced)]
        .iter()
        .filter(|(_, reached, _)| holds(*reached));
    Execution {
        values: executed.map(|(node, _, value)| viewer.named(graph, *node, value, true)).collect(),
        events: run
            .events(viewer.terms)
            .filter(|&(when, _)| ub.is_none() && holds(when))
            .map(|(_, span)| place(graph, span))
            .collect(),
        result: run
            .result
            .as_ref()
            .filter(|(returns, _)| ub.is_none() && holds(*returns))
            .map(|(_, value)| viewer.show(&graph.result, value, true)),
        ub: ub.map(|hazard| place(graph, hazard.span)),
    }
}

fn place(graph: &Graph, span: Span) -> Place {
    Place {
        line: graph.source.line(span),
        text: graph.source.text()[span.range()].lines().next().unwrap_or_default().into(),
    }
}
