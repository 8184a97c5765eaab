//! Takes one pair through encoding, proving and replay, to its verdict.

use crate::encode::{Kind, Obstacle, Problem, Scenario, Unknowns};
use crate::graph::Graph;
use crate::prove::{self, Answer, Cause, Effort, Method, Prover};
use crate::read::Content;
use crate::report::{Finding, Verdict};
use crate::solver::{Engine, Solver};
use crate::term::{Model, Terms};
use crate::witness;
use std::path::PathBuf;
use std::time::Instant;

/// The bounds on loops that are tried in turn.
const UNROLL_STEPS: [u32; 3] = [2, 4, 8];

#[derive(Clone)]
pub struct Settings {
    pub engine: Engine,
    pub poison_inputs: bool,
    pub undef_inputs: bool,
}

/// Queries are saved under paths that start with `transcript`.
pub fn check(content: &Content, settings: &Settings, transcript: Option<PathBuf>, deadline: Instant) -> Finding {
    let (graphs, is_rule) = match content {
        Content::Unsupported(what) => return Finding::because(Verdict::Unsupported, what),
        Content::Function(graphs) => (graphs, false),
        Content::Rule(graphs) => (graphs, true),
    };
    if !is_rule && prove::are_identical(graphs) {
        return Finding { method: Some("identical".into()), ..Finding::new(Verdict::Proved) };
    }
    let terms = Terms::default();
    let unknowns = Unknowns::new(&terms);
    let prover = Prover::new(&unknowns, Solver::new(settings.engine.clone(), transcript), deadline);
    let Settings { poison_inputs, undef_inputs, .. } = *settings;
    let scenario = Scenario { unknowns: &unknowns, poison_inputs, undef_inputs, unroll: [0; 2], fixed: None };
    let mut finding = Checker { graphs, prover, scenario }.deepen();
    if finding.vacuous && is_rule {
        return Finding::because(
            Verdict::Unknown,
            "before has undefined behaviour on every input, so the rule says nothing",
        );
    }
    if finding.verdict == Verdict::Proved && is_rule && prove::are_identical(graphs) {
        finding.method = Some("identical".into());
    }
    if matches!(finding.verdict, Verdict::Proved | Verdict::Bounded) {
        let ruled_out = [(poison_inputs, "no input is poison"), (undef_inputs, "no input is undef")];
        finding
            .assumptions
            .extend(ruled_out.into_iter().filter(|(allowed, _)| !allowed).map(|(_, text)| text.to_string()));
    }
    finding
}

struct Checker<'a> {
    graphs: &'a [Graph; 2],
    prover: Prover<'a>,
    scenario: Scenario<'a>,
}

impl Checker<'_> {
    fn deepen(&mut self) -> Finding {
        let mut sofar: Option<Finding> = None;
        for bound in UNROLL_STEPS {
            self.scenario.unroll = [bound; 2];
            let finding = match self.within_bound() {
                Ok(problem) => self.classify(&problem, bound),
                Err(finding) if finding.verdict == Verdict::Refuted => return *finding,
                Err(finding) => return sofar.filter(|earlier| earlier.verdict == Verdict::Bounded).unwrap_or(*finding),
            };
            if finding.verdict == Verdict::Proved {
                return finding;
            }
            sofar = Some(finding);
        }
        sofar.expect("some bound was tried")
    }

    /// The problem, if it has no counterexample. Inputs that are not undef come first: they need no quantifier.
    fn within_bound(&mut self) -> Result<Problem, Box<Finding>> {
        let defined = Scenario { undef_inputs: false, ..self.scenario };
        let mut open = vec![(defined, Some(Problem::new(defined, self.graphs).map_err(obstacle)?))];
        open.extend(
            (self.scenario.undef_inputs && self.graphs[0].may_have_undef_input()).then_some((self.scenario, None)),
        );
        let mut cause = None;
        for effort in Effort::RISING {
            cause = None;
            for (scenario, problem) in &mut open {
                let problem = match problem {
                    Some(problem) => problem,
                    None => problem.insert(Problem::new(*scenario, self.graphs).map_err(obstacle)?),
                };
                match self.prover.counterexample(problem, effort) {
                    Answer::Never => {}
                    Answer::Found(model, method) => return Err(self.refutation(*scenario, &model, method).into()),
                    Answer::Unknown(why) => cause = Some(why),
                }
                if cause.is_some() && effort != Effort::Brief {
                    break;
                }
            }
            if cause.is_none() {
                break;
            }
        }
        match cause {
            None => Ok(open.swap_remove(0).1.expect("it was made first")),
            Some(cause) => Err(unknown(cause).into()),
        }
    }

    /// What the absence of a counterexample amounts to.
    fn classify(&mut self, problem: &Problem, bound: u32) -> Finding {
        let terms = self.scenario.terms();
        let method = Some(method_name(self.prover.method).into());
        let [before, after] = &problem.runs;
        let goes_on = terms.and_not(terms.or(before.overruns, after.overruns), before.ub(terms));
        if matches!(self.prover.satisfy(goes_on, Effort::Brief), Answer::Never) {
            let vacuous = matches!(self.prover.unavoidable(problem.premise, Effort::Brief), Answer::Never);
            return Finding { method, vacuous, ..Finding::new(Verdict::Proved) };
        }
        match self.prover.unavoidable(terms.and_not(problem.premise, after.overruns), Effort::Full) {
            Answer::Found(..) => Finding { method, bound: Some(bound), ..Finding::new(Verdict::Bounded) },
            Answer::Never => {
                Finding::because(Verdict::Unknown, &format!("no execution ends within {bound} trips of each loop"))
            }
            Answer::Unknown(cause) => unknown(cause),
        }
    }

    fn refutation(&mut self, scenario: Scenario, model: &Model, method: Method) -> Finding {
        match witness::replay(&mut self.prover, scenario, self.graphs, model) {
            Err(cause) => unknown(cause),
            Ok(witness) => Finding {
                method: Some(method_name(method).into()),
                kind: Some(kind_name(witness.kind).into()),
                counterexample: Some(witness.counterexample),
                ..Finding::because(Verdict::Refuted, &witness.reason)
            },
        }
    }
}

fn unknown(cause: Cause) -> Finding {
    match cause {
        Cause::Time => Finding::out_of_time(),
        Cause::Effort => Finding::because(Verdict::Unknown, "the solver gave up"),
        Cause::Other(why) => Finding::because(Verdict::Unknown, &why),
    }
}

fn obstacle(obstacle: Obstacle) -> Box<Finding> {
    Box::new(match obstacle {
        Obstacle::TooLarge => Finding::because(Verdict::Unknown, "the encoding grew too large"),
        Obstacle::BadEncoding(what) => Finding::because(Verdict::Unsupported, &what),
    })
}

fn method_name(method: Method) -> &'static str {
    match method {
        Method::Rewriting => "rewriting",
        Method::Simulation => "simulation",
        Method::Enumeration => "enumeration",
        Method::Abstraction => "abstraction",
        Method::Solver => "solver",
    }
}

fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Ub => "ub",
        Kind::Poison => "poison",
        Kind::Value => "value",
        Kind::Undef => "undef",
    }
}
