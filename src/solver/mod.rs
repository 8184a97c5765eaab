//! Asks an SMT solver one question at a time. Nothing outside this module knows a solver's name.
//!
//! Limits here are requests; the hard ones are on the worker process around all this.

mod circuit;
mod linked;
mod piped;

use crate::bits::Bits;
use crate::budget::Deadline;
use crate::stats::Step;
use crate::term::smtlib::Script;
use crate::term::{Model, TermId, Terms};
use crate::work::Weight;
use derive_more::Display;
use std::cell::LazyCell;
use std::path::PathBuf;

pub const OUT_OF_MEMORY: &str = "the memory limit was reached";

#[derive(Clone, Debug, Hash)]
pub enum Engine {
    /// In this process: the SAT solver for queries over bit-vectors, and Z3 for integers and quantifiers.
    Linked,
    /// The Z3 library for all.
    Z3,
    /// A program and its arguments. It reads SMT-LIB on its standard input.
    Piped(Vec<String>),
    /// The first answers, and the second must confirm each `unsat`. A `sat` needs nobody: its model is checked.
    CrossChecked(Box<[Self; 2]>),
}

#[derive(Clone, Copy)]
pub struct Limit {
    pub deadline: Deadline,
    /// In the solver's own steps, which unlike time are the same on every run.
    pub work: Option<u32>,
}

/// The model of a script is a value for each of its leaves.
pub enum Reply<M = Vec<Bits>> {
    Unsatisfiable,
    Satisfiable(M),
    OutOfBudget,
    /// The query is beyond a limit on size or memory, or there has been a [`Failure`].
    Failed(String),
}

/// A fault of a solver or of the machine, which says nothing about the query.
#[derive(Clone, Display)]
pub struct Failure(String);

/// Follows the queries of one pair.
pub struct Monitor {
    /// What the paths of saved queries start with.
    pub transcript: Option<PathBuf>,
    /// Is told at once. The prover takes a failed query for an open one, and may well go on to a verdict without it.
    pub on_failure: Box<dyn Fn(&Failure)>,
}

/// Answers the queries of one pair.
pub struct Solver {
    engine: Engine,
    monitor: Option<Monitor>,
    z3: linked::Session,
    queries: u32,
    confirmed: u32,
    /// The number of the query that the two solvers disagree on.
    disputed: Option<u32>,
    /// No query is answered after it.
    failure: Option<Failure>,
}

impl Limit {
    /// How many steps of this weight fit before the deadline, if that is one on work.
    fn affords(self, weight: Weight) -> Option<usize> {
        self.deadline.work_left().map(|units| (units.saturating_mul(Weight::Unit as u64) / weight as u64) as usize)
    }
}

impl<M> Reply<M> {
    fn out_of_memory() -> Self {
        Self::Failed(OUT_OF_MEMORY.into())
    }

    pub fn map<N>(self, convert: impl FnOnce(M) -> N) -> Reply<N> {
        match self {
            Self::Unsatisfiable => Reply::Unsatisfiable,
            Self::Satisfiable(model) => Reply::Satisfiable(convert(model)),
            Self::OutOfBudget => Reply::OutOfBudget,
            Self::Failed(why) => Reply::Failed(why),
        }
    }
}

impl Engine {
    /// An outside solver, by a known name or by its whole command line.
    pub fn named(name: &str) -> Result<Self, String> {
        let command = match name {
            "z3" => "z3 -in -smt2",
            "cvc5" => "cvc5 --lang smt2",
            "yices" => "yices-smt2",
            "bitwuzla" => "bitwuzla --lang smt2",
            command => command,
        };
        let words = shlex::split(command).filter(|words| !words.is_empty()).ok_or("this is not a command")?;
        which::which(&words[0]).map_err(|_| format!("`{}` is not installed, or not on the PATH", words[0]))?;
        Ok(Self::Piped(words))
    }

    /// The one that answers, as against the one that confirms.
    fn first(&self) -> &Self {
        match self {
            Self::CrossChecked(engines) => engines[0].first(),
            _ => self,
        }
    }

    fn answer(&self, z3: &mut linked::Session, script: &Script, limit: Limit) -> Result<Reply, Failure> {
        let _timer = if script.logic == "QF_LIA" { Step::Integers } else { Step::Smt }.begin();
        match self.first() {
            Self::Piped(command) => piped::check(command, script, limit),
            _ => z3.check(script, limit),
        }
    }
}

impl Solver {
    pub fn new(engine: Engine, monitor: Option<Monitor>) -> Self {
        Self { engine, monitor, z3: Default::default(), queries: 0, confirmed: 0, disputed: None, failure: None }
    }

    /// Whether a query can be given up before the time is out, and so may be tried on the off chance.
    pub fn honours_work_limits(&self) -> bool {
        !matches!(self.engine.first(), Engine::Piped(_))
    }

    pub fn queries(&self) -> u32 {
        self.queries
    }

    /// How many queries a second solver has confirmed, if there is one.
    pub fn confirmed(&self) -> Option<u32> {
        matches!(self.engine, Engine::CrossChecked(_)).then_some(self.confirmed)
    }

    pub fn disputed(&self) -> Option<u32> {
        self.disputed
    }

    pub fn check(&mut self, script: &Script, limit: Limit) -> Reply {
        self.ask(&|| script, limit, |engine, z3| engine.answer(z3, script, limit))
    }

    /// Looks for a model of a goal that has no functions.
    pub fn check_bits(&mut self, terms: &Terms, goal: TermId, limit: Limit) -> Reply<Model> {
        let script = LazyCell::new(|| Script::new(terms, goal, &[]));
        self.ask(&|| &script, limit, |engine, z3| {
            if matches!(engine.first(), Engine::Linked) {
                return Ok(circuit::check(terms, goal, limit));
            }
            match engine.answer(z3, &script, limit)?.map(|values| script.model(terms, values)) {
                Reply::Satisfiable(model) if !model.satisfies(terms, goal) => {
                    Err(Failure("the solver gave a model that does not satisfy its query".into()))
                }
                reply => Ok(reply),
            }
        })
    }

    fn ask<'s, M>(
        &mut self,
        script: &dyn Fn() -> &'s Script,
        limit: Limit,
        answer: impl FnOnce(&Engine, &mut linked::Session) -> Result<Reply<M>, Failure>,
    ) -> Reply<M> {
        if let Some(failure) = &self.failure {
            return Reply::Failed(failure.to_string());
        }
        self.queries += 1;
        self.save(script);
        let reply = answer(&self.engine, &mut self.z3).and_then(|reply| match reply {
            Reply::Unsatisfiable => self.confirm(script, limit),
            reply => Ok(reply),
        });
        reply.unwrap_or_else(|failure| {
            self.monitor.iter().for_each(|monitor| (monitor.on_failure)(&failure));
            Reply::Failed(self.failure.insert(failure).to_string())
        })
    }

    fn save<'s>(&self, script: &dyn Fn() -> &'s Script) {
        let Some(Monitor { transcript: Some(start), on_failure }) = &self.monitor else { return };
        let (path, script) = (format!("{}-{:03}.smt2", start.display(), self.queries), script());
        if let Err(error) = std::fs::write(&path, format!("(set-logic {})\n{}(check-sat)\n", script.logic, script.text))
        {
            let _ = std::fs::remove_file(&path);
            let folder = start.parent().unwrap_or(start).display();
            on_failure(&Failure(format!("a query could not be written to {folder}: {error}")));
        }
    }

    /// What becomes of the first solver's `unsat`.
    fn confirm<'s, M>(&mut self, script: &dyn Fn() -> &'s Script, limit: Limit) -> Result<Reply<M>, Failure> {
        let Engine::CrossChecked(engines) = &self.engine else { return Ok(Reply::Unsatisfiable) };
        Ok(match engines[1].answer(&mut self.z3, &script().without_leaves(), limit)? {
            Reply::Unsatisfiable => {
                self.confirmed += 1;
                Reply::Unsatisfiable
            }
            Reply::Satisfiable(_) => {
                self.disputed = Some(self.queries);
                let advice = "so one of them is wrong (--emit-smt saves it)";
                return Err(Failure(format!("the solvers disagree on query {}, {advice}", self.queries)));
            }
            Reply::Failed(why) => Reply::Failed(format!("a query could not be cross-checked: {why}")),
            Reply::OutOfBudget if limit.deadline.has_passed() => Reply::OutOfBudget,
            Reply::OutOfBudget => Reply::Failed("a query could not be cross-checked: the solver gave up".into()),
        })
    }
}
