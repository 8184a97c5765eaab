//! Replays a counterexample on both graphs, outside the query that found it, and says what it shows.

mod values;

use crate::encode::{Kind, Problem, Run, Scenario, Side};
use crate::graph::Graph;
use crate::prove::{Answer, Cause, Effort, Prover};
use crate::term::Model;
use serde::{Deserialize, Serialize};
use values::Viewer;

pub struct Witness {
    pub kind: Kind,
    pub reason: String,
    pub counterexample: Counterexample,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Counterexample {
    pub inputs: Vec<Named>,
    pub before: Execution,
    pub after: Execution,
}

/// Where `before` has free choices, this is one of its executions; none of them matches.
#[derive(Debug, Serialize, Deserialize)]
pub struct Execution {
    /// In the order in which they were computed, up to the first UB.
    pub values: Vec<Named>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ub: Option<Place>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Named {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub value: String,
    pub line: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Place {
    pub line: usize,
    pub text: String,
}

/// Runs both graphs with the inputs and the choices of `after` that `model` gives, and shows that no choice of `before`
/// matches or has UB.
pub fn replay(prover: &mut Prover, scenario: Scenario, graphs: &[Graph; 2], model: &Model) -> Result<Witness, Cause> {
    let terms = scenario.terms();
    let does_not_replay = || Cause::Other("a counterexample was found, but it did not replay".into());
    let problem = Problem::new(Scenario { fixed: Some(model), ..scenario }, graphs).map_err(|_| does_not_replay())?;
    let broken = terms.any(problem.obligations.iter().map(|obligation| obligation.broken));
    match prover.escape(terms.and(problem.premise, broken), model, Effort::Full) {
        Answer::Never => {}
        Answer::Found(..) => return Err(does_not_replay()),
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
        Kind::Value => format!("{subject} differs"),
        Kind::Undef => format!("through undef, {subject} can take a value in after that it cannot in before"),
    };
    let viewer = Viewer { terms, model };
    let inputs = graphs[0]
        .inputs
        .iter()
        .zip(&problem.runs[0].inputs)
        .map(|(&node, value)| viewer.named(&graphs[0], node, value, false));
    let [before, after] = [0, 1].map(|side| execution(viewer, &graphs[side], &problem.runs[side]));
    Ok(Witness { kind, reason, counterexample: Counterexample { inputs: inputs.collect(), before, after } })
}

fn execution(viewer: Viewer, graph: &Graph, run: &Run) -> Execution {
    let holds = |condition| viewer.model.satisfies(viewer.terms, condition);
    let ub = run.hazards.iter().find(|hazard| holds(hazard.condition));
    let executed = run.trace[..ub.map_or(run.trace.len(), |hazard| hazard.traced)]
        .iter()
        .filter(|(_, reached, _)| holds(*reached));
    Execution {
        values: executed.map(|(node, _, value)| viewer.named(graph, *node, value, true)).collect(),
        result: (ub.is_none() && holds(run.returns)).then(|| viewer.show(&graph.result, &run.result, true)),
        ub: ub.map(|hazard| Place {
            line: graph.source.line(hazard.span),
            text: graph.source.text()[hazard.span.range()].lines().next().unwrap_or_default().into(),
        }),
    }
}
