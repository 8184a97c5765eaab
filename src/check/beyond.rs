//! What it takes, besides the absence of a counterexample within the bound, for a pair to be `bounded`.
//!
//! The bound leaves out each execution in which a side goes on for longer. These checks keep it from leaving out a
//! difference that shows early in such an execution, an `after` that fails to end, or the body of a loop.

use super::Failure;
use super::unrolling::Checker;
use crate::bits::Bits;
use crate::decide::{Answer, Effort, Prover};
use crate::encode::{Passage, Problem, Scenario, Side};
use crate::graph::{BlockId, Flow, Graph};
use crate::term::{Marks, Model, Program, SymbolId, TermId, Terms, Usual};
use crate::verdict::{Cause, Technique};

/// Inputs below this are tried first, so that the loops that they bound can be followed to their ends.
const SMALL: u32 = 300;
/// A loop runs its body twice within the first of these if it tests last, and within the second if it tests first.
const BOUNDS_TO_REPEAT: [u32; 2] = [2, 3];

type Checked<T = ()> = Result<T, Failure>;

/// A place in a loop that some execution must get to, and then be compared to its end.
#[derive(Clone, Copy, PartialEq)]
pub struct Milestone {
    side: Side,
    head: BlockId,
    /// The second run of its body, rather than only its head.
    is_repetition: bool,
}

/// Inputs, or single rows of functions, with their values.
type Pins = Vec<(SymbolId, Vec<Bits>, Bits)>;

impl Milestone {
    fn passages<'p>(self, problem: &'p Problem) -> impl Iterator<Item = &'p Passage> {
        problem.runs[self.side as usize].passages.iter().filter(move |passage| passage.head == self.head)
    }

    fn is_reached(self, terms: &Terms, problem: &Problem) -> TermId {
        terms.any(self.passages(problem).map(|it| if self.is_repetition { it.repeated } else { it.entered }))
    }
}

impl Checker<'_, '_> {
    /// Where `before` is cut off, the events that it has had so far are still those that `after` must have.
    pub(super) fn compare_beginnings(&mut self, prover: &mut Prover, problem: &Problem, most: Effort) -> Checked {
        let (terms, before) = (self.scenario.terms(), &problem.runs[0]);
        if before.overruns.is_empty() || before.events(terms).next().is_none() {
            return Ok(());
        }
        let scenario = self.with_defined_inputs();
        let beginnings = Problem::of_beginnings(scenario, self.graphs())?;
        let Some((model, technique)) = self.counterexample(prover, &beginnings, most)? else { return Ok(()) };
        self.require_no_replay(prover, scenario, &beginnings, &model, technique)?;
        Err(self.doubted("the events differ in an execution whose end was not reached, and that may yet have UB"))
    }

    /// Where `before` ends within the bound, `after` may need more trips, but must end too.
    pub(super) fn follow_after(&mut self, prover: &mut Prover, problem: &Problem) -> Checked {
        let terms = self.scenario.terms();
        let lags = |problem: &Problem| terms.and(problem.premise, problem.runs[1].overruns(terms));
        if !matches!(prover.unavoidable(lags(problem), Effort::Brief), Answer::Found(..)) {
            return Ok(());
        }
        // Most often a test has only moved from the end of a loop to its start.
        let [old, new] = self.scenario.unroll;
        let scenario =
            Scenario { unroll: [old, new.saturating_mul(2).saturating_add(2)], ..self.with_defined_inputs() };
        let longer = Problem::new(scenario, self.graphs()).ok();
        let problem = longer.as_ref().unwrap_or(problem);
        let question = terms.and(lags(problem), problem.lazy_axioms().all(terms));
        let mut questions = [terms.and(question, has_small_inputs(terms, question)), question].into_iter();
        let found = questions.find_map(|question| prover.unavoidable(question, Effort::Brief).into_model());
        let Some(model) = found else { return Ok(()) };
        self.require_no_replay(prover, scenario, problem, &model, Technique::Solver)?;
        let values = |symbol, args: &[TermId]| model.lookup(terms, symbol, args);
        let run = Problem::new(scenario.with_values(&values, self.graphs()), self.graphs());
        if run.is_ok_and(|run| !model.satisfies(terms, lags(&run))) {
            return Ok(());
        }
        Err(self.doubted("on an input for which before ends, after goes on for as long as it was followed"))
    }

    /// Sees to it that the body of each loop is run twice in an execution that is compared to its end. A vector loop
    /// may need a hundred trips of `before` for that, so the inputs that decide the trip counts are then given values.
    /// Gives the milestones that were reached in that way.
    pub(super) fn reach_loops(&mut self, prover: &mut Prover, within_bound: &Problem) -> Checked<Vec<Milestone>> {
        let mut milestones = Vec::new();
        for side in [Side::After, Side::Before] {
            let graph = &self.graphs()[side as usize];
            let is_live = graph.reached_from([Graph::ENTRY]);
            let heads = Flow::of(graph).loops.into_iter().map(|cycle| cycle.head).filter(|&head| is_live[head]);
            milestones.extend(heads.map(|head| Milestone { side, head, is_repetition: true }));
        }
        // A loop of `before` that always ends within the bound hides nothing.
        let terms = self.scenario.terms();
        let may_hide =
            |milestone: &Milestone| milestone.passages(within_bound).any(|passage| !terms.is_false(passage.overruns));
        milestones.retain(|milestone| milestone.side == Side::After || may_hide(milestone));
        self.drop_reached(prover, within_bound, &mut milestones);
        if milestones.is_empty() {
            return Ok(Vec::new());
        }
        let encode = |bound| Problem::new(Scenario { unroll: [bound; 2], ..self.with_defined_inputs() }, self.graphs());
        let [short, long] = BOUNDS_TO_REPEAT.map(encode);
        let (problems, mut reached) = ([short?, long?], Vec::new());
        while let Some(&milestone) = milestones.first() {
            let name = self.name(milestone);
            let missed = || format!("no execution that repeats the loop at {name} was followed to its end");
            let Some(pins) = self.way_to(prover, milestone, &problems).map_err(|_| self.doubted(&missed()))? else {
                milestones.remove(0);
                if milestone.side == Side::After && milestone.is_repetition {
                    let mut entry = vec![Milestone { is_repetition: false, ..milestone }];
                    self.drop_reached(prover, within_bound, &mut entry);
                    milestones.extend(entry);
                } else if milestone.side == Side::After && self.lies_past_a_bound(milestone.head, &problems[1]) {
                    return Err(self.doubted(&missed()));
                }
                continue;
            };
            let open = milestones.clone();
            self.compare_pinned(prover, &pins, &mut milestones)?;
            if milestones.contains(&milestone) {
                return Err(self.doubted(&missed()));
            }
            reached.extend(open.into_iter().filter(|milestone| !milestones.contains(milestone)));
        }
        Ok(reached)
    }

    /// What a `bounded` result says of the loops that only longer runs reach.
    pub(super) fn describe(&self, milestones: &[Milestone]) -> Option<String> {
        let names: Vec<_> = milestones.iter().map(|&milestone| self.name(milestone)).collect();
        (!names.is_empty()).then(|| format!("longer runs, each of one length, repeat the loop at {}", names.join(", ")))
    }

    fn name(&self, Milestone { side, head, .. }: Milestone) -> String {
        format!("`{}` of {side}", self.graphs()[side as usize].blocks[head].name)
    }

    /// Keeps the milestones that no execution is known to reach, of those that `problem` compares in full.
    pub(super) fn drop_reached(&self, prover: &mut Prover, problem: &Problem, milestones: &mut Vec<Milestone>) {
        let (terms, mut models) = (self.scenario.terms(), Vec::<Model>::new());
        let [before, after] = &problem.runs;
        let is_compared = terms.and(problem.premise, terms.implies(after.overruns(terms), before.recurs(terms)));
        milestones.retain(|milestone| {
            let question = terms.and(is_compared, milestone.is_reached(terms, problem));
            if models.iter().any(|model| model.satisfies(terms, question)) {
                return false;
            }
            let found = prover.satisfy(question, Effort::Brief).into_model();
            found.map(|model| models.push(model)).is_none()
        });
    }

    /// Values for the inputs that decide how long loops run, with which `milestone` is reached soon. None if it is certain
    /// that no execution within the longer of `problems` reaches it.
    fn way_to(
        &self,
        prover: &mut Prover,
        milestone: Milestone,
        [short, long]: &[Problem; 2],
    ) -> Result<Option<Pins>, Cause> {
        let terms = self.scenario.terms();
        let reaches = |problem: &Problem| {
            let is_defined = terms.and_not(problem.lazy_axioms().all(terms), problem.runs[0].ub(terms));
            terms.and(is_defined, milestone.is_reached(terms, problem))
        };
        let ends = |problem: &Problem| terms.not(problem.runs[milestone.side as usize].overruns(terms));
        let small = has_small_inputs(terms, milestone.is_reached(terms, long));
        for (problem, wish) in [(short, ends(short)), (long, ends(long)), (long, small)] {
            if let Some(model) = prover.satisfy(terms.and(reaches(problem), wish), Effort::Brief).into_model() {
                return Ok(Some(pins(terms, problem, milestone, &model)));
            }
        }
        match prover.satisfy(reaches(long), Effort::Full) {
            Answer::Found(model, _) => Ok(Some(pins(terms, long, milestone, &model))),
            Answer::Never => Ok(None),
            Answer::Unknown(cause) => Err(cause),
        }
    }

    /// Whether a block of `after` that `problem` never gets to might be reached by following some loop further.
    fn lies_past_a_bound(&self, block: BlockId, problem: &Problem) -> bool {
        let cut_off = problem.runs[1].passages.iter().filter(|it| !self.scenario.terms().is_false(it.overruns));
        self.graphs()[1].reached_from(cut_off.map(|passage| passage.head))[block]
    }

    /// Compares the executions that have these values, and drops the milestones that they reach.
    fn compare_pinned(&mut self, prover: &mut Prover, pins: &Pins, milestones: &mut Vec<Milestone>) -> Checked {
        let (terms, open) = (self.scenario.terms(), self.with_defined_inputs());
        let pin_all =
            |model: &mut Model| pins.iter().for_each(|(symbol, row, value)| model.set(*symbol, row, value.clone()));
        let mut pinned = Model::default();
        pin_all(&mut pinned);
        let values = |symbol, args: &[TermId]| {
            let row: Option<Vec<_>> = args.iter().map(|&arg| terms.as_const(arg).cloned()).collect();
            let value = row.and_then(|row| pinned.get(symbol, &row).cloned());
            value.map_or_else(|| terms.call(symbol, args), |value| terms.constant(value))
        };
        let scenario = Scenario { forced_work: open.forced_work, ..open.with_values(&values, self.graphs()) };
        let problem = Problem::new(scenario, self.graphs())?;
        if let Some((mut model, technique)) = self.counterexample(prover, &problem, Effort::Full)? {
            pin_all(&mut model);
            return Err(self.refutation(prover, open, &problem, &model, technique));
        }
        self.drop_reached(prover, &problem, milestones);
        Ok(())
    }

    fn counterexample(
        &mut self,
        prover: &mut Prover,
        problem: &Problem,
        most: Effort,
    ) -> Checked<Option<(Model, Technique)>> {
        let mut last = None;
        for effort in Effort::RISING.into_iter().filter(|&effort| effort <= most) {
            match prover.counterexample(problem, effort) {
                Answer::Never => return Ok(None),
                Answer::Found(model, technique) => return Ok(Some((model, technique))),
                Answer::Unknown(cause) => last = Some(cause),
            }
        }
        Err(self.give_up(last.expect("there is a least effort")))
    }

    /// An error if following the loops far, with the values of `model`, shows a counterexample.
    fn require_no_replay(
        &mut self,
        prover: &mut Prover,
        scenario: Scenario,
        query: &Problem,
        model: &Model,
        technique: Technique,
    ) -> Checked {
        let had_doubted = self.has_doubted;
        let failure = self.refutation(prover, scenario, query, model, technique);
        self.has_doubted = had_doubted;
        if matches!(failure, Failure::Refuted(_)) { Err(failure) } else { Ok(()) }
    }

    fn doubted(&mut self, reason: &str) -> Failure {
        self.has_doubted = true;
        Failure::unknown(reason)
    }
}

/// What `model` gives all that decides whether a loop goes on, or whether `milestone` is reached.
fn pins(terms: &Terms, problem: &Problem, milestone: Milestone, model: &Model) -> Pins {
    let mut roots: Vec<_> = problem.runs.iter().flat_map(|run| &run.overruns).copied().collect();
    roots.push(milestone.is_reached(terms, problem));
    let mut pins = Pins::new();
    Program::new(terms, &roots).run(|_, symbol, args| {
        let value = model.value(terms, symbol, args);
        let is_input = !terms.symbol(symbol).marks.meets(Side::Before.freedoms() | Side::After.undef_uses());
        pins.extend(is_input.then(|| (symbol, args.to_vec(), value.clone())));
        value
    });
    pins
}

/// That the numbers among the arguments that `condition` depends on are small.
fn has_small_inputs(terms: &Terms, condition: TermId) -> TermId {
    let is_number = |&term: &TermId| {
        let symbol = terms.as_variable(term).map(|symbol| terms.symbol(symbol));
        symbol.is_some_and(|it| it.usual == Usual::Anything && it.marks == Marks::NONE && it.width > SMALL.ilog2())
    };
    let numbers = terms.cone(&[condition]).into_iter().filter(is_number);
    terms.all(numbers.map(|number| terms.ult(number, terms.number(terms.width(number), SMALL))))
}
