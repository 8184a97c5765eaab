//! Decides a question without quantifiers, by ever costlier means.

use super::likeness::Shape;
use super::{Answer, Cause, Effort, Prover, Shortcut, Technique, algebra, extrema, propagate, sampling};
use crate::solver::{Limit, Reply, Solver};
use crate::stats::Step;
use crate::term::smtlib::Script;
use crate::term::{Model, Op, Program, Substitution, TermId, Terms, Usual};

const INTEGER_WORK: u32 = 5_000_000;
const FIRST_TRY_SHARE: u32 = 4;
const MIN_INTEGER_WIDTH: u32 = 16;

impl Prover<'_> {
    /// Looks for values of all symbols that make `goal` true.
    pub fn satisfy(&mut self, goal: TermId, effort: Effort) -> Answer {
        let _timer = Step::Rewriting.begin();
        self.remembered(goal, effort, |this, _| {
            let sorted = if this.takes(Shortcut::Extrema) { extrema::sort(this.terms, goal) } else { goal };
            let (simpler, definitions) = this.propagated(sorted);
            match this.decide(simpler, effort) {
                Answer::Found(mut model, technique) => {
                    definitions.complete(this.terms, &mut model);
                    if !model.satisfies(this.terms, goal) {
                        return Answer::Unknown(Cause::Other("a model did not satisfy its own query".into()));
                    }
                    Answer::Found(this.plainest(model, goal), technique)
                }
                other => other,
            }
        })
    }

    /// `goal` with variables for the `hidden` terms, the same ones each time. If that cannot hold, neither can `goal`.
    pub fn hiding(&mut self, hidden: impl IntoIterator<Item = TermId>, goal: TermId) -> TermId {
        let terms = self.terms;
        let stand_in =
            |term| (term, *self.stand_ins.entry(term).or_insert_with(|| terms.fresh("hidden", terms.width(term))));
        Substitution::default().with(hidden.into_iter().map(stand_in)).apply(terms, goal)
    }

    /// Whether `goal` cannot hold, whatever the `hidden` terms in it come to. `satisfy` then knows that too.
    pub fn is_never_hiding(&mut self, hidden: Vec<TermId>, goal: TermId, effort: Effort) -> bool {
        let general = self.hiding(hidden, goal);
        let is_never = matches!(self.satisfy(general, effort), Answer::Never);
        self.answers.extend(is_never.then_some((goal, (Answer::Never, effort))));
        is_never
    }

    fn propagated(&self, goal: TermId) -> (TermId, propagate::Definitions) {
        if self.takes(Shortcut::Propagation) {
            propagate::simplify(self.terms, goal)
        } else {
            (goal, propagate::Definitions::default())
        }
    }

    fn multiplied_out(&self, goal: TermId) -> TermId {
        if self.takes(Shortcut::Algebra) { algebra::simplify(self.terms, goal) } else { goal }
    }

    /// `ask` is told the effort that has already failed, if any has.
    fn remembered(
        &mut self,
        goal: TermId,
        effort: Effort,
        ask: impl FnOnce(&mut Self, Option<Effort>) -> Answer,
    ) -> Answer {
        let tried = match self.answers.get(&goal) {
            _ if self.terms.is_false(goal) => return Answer::Never,
            Some((Answer::Unknown(_), tried)) if *tried < effort => Some(*tried),
            Some((answer, _)) => return answer.clone(),
            None => None,
        };
        if self.budget.deadline.has_passed() {
            return Answer::Unknown(Cause::Time);
        }
        let answer = ask(self, tried);
        self.answers.insert(goal, (answer.clone(), effort));
        answer
    }

    fn decide(&mut self, goal: TermId, effort: Effort) -> Answer {
        self.remembered(goal, effort, |this, tried| {
            if tried.is_none() {
                let program = Program::new(this.terms, &[goal]);
                if this.takes(Shortcut::Sampling)
                    && let Some(model) = sampling::search(this.terms, &program, goal, Effort::NoSolver)
                {
                    return Answer::Found(model, Technique::Sampling);
                }
                if this.terms.is_false(this.propagated(this.multiplied_out(goal)).0) {
                    return Answer::Never;
                }
                if this.takes(Shortcut::Enumeration)
                    && let Some(found) = sampling::enumerate(this.terms, &program)
                {
                    return this.by(
                        Technique::Enumeration,
                        found.map_or(Answer::Never, |model| Answer::Found(model, Technique::Enumeration)),
                    );
                }
            }
            if effort == Effort::NoSolver || effort == Effort::Brief && !this.honours_work_limits() {
                return Answer::Unknown(Cause::Effort);
            }
            let shape = this.takes(Shortcut::Likeness).then(|| Shape::of(this.terms, goal));
            if shape.as_ref().is_some_and(|shape| this.impossible.contains(shape)) {
                return Answer::Never;
            }
            let answer = this.with_solver(goal, effort);
            this.impossible.extend(shape.filter(|_| matches!(answer, Answer::Never)));
            answer
        })
    }

    fn with_solver(&mut self, goal: TermId, effort: Effort) -> Answer {
        if effort == Effort::Full
            && self.takes(Shortcut::Sampling)
            && let Some(model) = sampling::search(self.terms, &Program::new(self.terms, &[goal]), goal, effort)
        {
            return Answer::Found(model, Technique::Sampling);
        }
        let goal = self.multiplied_out(goal);
        if self.takes(Shortcut::Quotients)
            && let Some(answer) = self.by_quotients(goal, effort)
        {
            return answer;
        }
        if self.takes(Shortcut::Abstraction)
            && let Some(answer) = self.abstracted(goal, effort)
        {
            return answer;
        }
        let answer = self.solve(goal, (effort == Effort::Brief).then_some(self.budget.brief_work));
        self.by(Technique::Solver, answer)
    }

    /// Notes the technique behind a proof.
    pub(super) fn by(&mut self, technique: Technique, answer: Answer) -> Answer {
        if matches!(answer, Answer::Never) {
            self.technique = self.technique.max(technique);
        }
        answer
    }

    /// Asks about a goal without functions. One that is mostly wide sums and comparisons goes as integers, unless it
    /// is easy as it is.
    pub(super) fn ask_flat(&mut self, goal: TermId, work: Option<u32>) -> Answer {
        let terms = self.terms;
        let (mut sums, mut others) = (0, 0);
        for term in terms.cone(&[goal]) {
            sums += usize::from(terms.node(term).op == Op::Add && terms.width(term) >= MIN_INTEGER_WIDTH);
            others += usize::from(!terms.is_linear(term) || is_inner_slice(terms, term));
        }
        let as_bits = |this: &mut Self, work| this.query(work, |solver, limit| solver.check_bits(terms, goal, limit));
        if sums <= 2 * others || !self.takes(Shortcut::Integers) || !self.honours_work_limits() {
            return as_bits(self, work);
        }
        match as_bits(self, Some(self.budget.brief_work / if self.integers_have_failed { 1 } else { FIRST_TRY_SHARE }))
        {
            Answer::Unknown(Cause::Effort) => {}
            answer => return answer,
        }
        match self.ask_solver(&Script::over_integers(terms, goal), Some(work.unwrap_or(INTEGER_WORK))) {
            Answer::Found(model, technique) if model.satisfies(terms, goal) => return Answer::Found(model, technique),
            decided @ (Answer::Never | Answer::Unknown(Cause::Time)) => return decided,
            spent @ Answer::Unknown(Cause::Effort) if work.is_some() && self.integers_have_failed => return spent,
            Answer::Found(..) | Answer::Unknown(_) => {}
        }
        let answer = as_bits(self, work);
        self.integers_have_failed |= !matches!(answer, Answer::Unknown(_));
        answer
    }

    /// One query. The model that comes back has not been checked.
    pub(super) fn ask_solver(&mut self, script: &Script, work: Option<u32>) -> Answer {
        let terms = self.terms;
        self.query(work, |solver, limit| solver.check(script, limit).map(|values| script.model(terms, values)))
    }

    fn query(&mut self, work: Option<u32>, ask: impl FnOnce(&mut Solver, Limit) -> Reply<Model>) -> Answer {
        if self.budget.is_spent() {
            return Answer::Unknown(Cause::Time);
        }
        match &mut self.budget.queries {
            Some(0) => return Answer::Unknown(Cause::Effort),
            Some(left) => *left -= 1,
            None => {}
        }
        match ask(&mut self.solver.borrow_mut(), Limit { deadline: self.budget.deadline, work }) {
            Reply::Unsatisfiable => Answer::Never,
            Reply::OutOfBudget if work.is_some() && !self.budget.deadline.has_passed() => {
                Answer::Unknown(Cause::Effort)
            }
            Reply::OutOfBudget if !self.budget.deadline.has_passed() => {
                Answer::Unknown(Cause::Other("the solver gave up".into()))
            }
            Reply::OutOfBudget => Answer::Unknown(Cause::Time),
            Reply::Failed(why) => Answer::Unknown(Cause::Other(why)),
            Reply::Satisfiable(model) => Answer::Found(model, Technique::Solver),
        }
    }

    /// Gives variables their usual values wherever `goal` allows, so that inputs are poison or undef only if need be.
    fn plainest(&self, mut model: Model, goal: TermId) -> Model {
        const MAX_TRIES: usize = 64;
        let program = Program::new(self.terms, &[goal]);
        let variables = program.order().iter().filter_map(|&term| self.terms.as_variable(term));
        let unusual = variables.filter_map(|symbol| match &self.terms.symbol(symbol).usual {
            Usual::Value(usual) => {
                model.get(symbol, &[]).filter(|value| *value != usual).map(|value| (symbol, usual, value.clone()))
            }
            _ => None,
        });
        for (symbol, usual, value) in unusual.take(MAX_TRIES).collect::<Vec<_>>() {
            model.set(symbol, &[], usual.clone());
            if program.run_on(&model).last().is_some_and(|holds| holds.is_zero()) {
                model.set(symbol, &[], value);
            }
        }
        model
    }
}

/// Bits from the middle of a value take two divisions over the integers.
fn is_inner_slice(terms: &Terms, term: TermId) -> bool {
    let node = terms.node(term);
    matches!(node.op, Op::Extract { low } if low > 0 && low + node.width < terms.width(node.args[0]))
}
