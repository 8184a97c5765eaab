//! Asks an SMT solver one question at a time. Nothing outside this module knows a solver's name.
//!
//! Limits here are requests; the hard ones are on the worker process around all this.

mod circuit;
mod linked;
mod piped;

use crate::bits::Bits;
use crate::stats::Step;
use crate::term::smtlib::Script;
use crate::term::{Model, TermId, Terms};
use std::cell::LazyCell;
use std::path::PathBuf;
use std::time::Duration;

const DISAGREEMENT: &str = "the solvers disagree";

#[derive(Clone, Debug)]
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
    pub time: Duration,
    /// In the solver's own steps, which unlike time are the same on every run.
    pub work: Option<u32>,
}

/// The model of a script is a value for each of its leaves.
pub enum Reply<M = Vec<Bits>> {
    Unsatisfiable,
    Satisfiable(M),
    OutOfBudget,
    Failed(String),
}

pub struct Solver {
    engine: Engine,
    /// What the paths of saved queries start with.
    transcript: Option<PathBuf>,
    queries: u32,
    confirmed: u32,
    /// The number of the query that the two solvers disagree on. None is answered after it.
    disputed: Option<u32>,
}

impl<M> Reply<M> {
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

    fn answer(&self, script: &Script, limit: Limit) -> Reply {
        let _timer = if script.logic == "QF_LIA" { Step::Integers } else { Step::Smt }.begin();
        match self.first() {
            Self::Piped(command) => piped::check(command, script),
            _ => linked::check(script, limit),
        }
    }
}

impl Solver {
    pub fn new(engine: Engine, transcript: Option<PathBuf>) -> Self {
        Self { engine, transcript, queries: 0, confirmed: 0, disputed: None }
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
        self.ask(&|| script, limit, |engine| engine.answer(script, limit))
    }

    /// Looks for a model of a goal that has no functions.
    pub fn check_bits(&mut self, terms: &Terms, goal: TermId, limit: Limit) -> Reply<Model> {
        let script = LazyCell::new(|| Script::new(terms, goal, &[]));
        self.ask(&|| &script, limit, |engine| match engine.first() {
            Engine::Linked => circuit::check(terms, goal, limit),
            _ => engine.answer(&script, limit).map(|values| script.model(terms, values)),
        })
    }

    fn ask<'s, M>(
        &mut self,
        script: &dyn Fn() -> &'s Script,
        limit: Limit,
        answer: impl FnOnce(&Engine) -> Reply<M>,
    ) -> Reply<M> {
        if self.disputed.is_some() {
            return Reply::Failed(DISAGREEMENT.into());
        }
        self.queries += 1;
        if let Some(start) = &self.transcript {
            let path = format!("{}-{:03}.smt2", start.display(), self.queries);
            if let Err(error) =
                std::fs::write(&path, format!("(set-logic {})\n{}(check-sat)\n", script().logic, script().text))
            {
                return Reply::Failed(format!("{path} could not be written: {error}"));
            }
        }
        match (answer(&self.engine), &self.engine) {
            (Reply::Unsatisfiable, Engine::CrossChecked(engines)) => {
                match engines[1].answer(&script().without_leaves(), limit) {
                    Reply::Unsatisfiable => {
                        self.confirmed += 1;
                        Reply::Unsatisfiable
                    }
                    Reply::Satisfiable(_) => {
                        self.disputed = Some(self.queries);
                        Reply::Failed(DISAGREEMENT.into())
                    }
                    Reply::Failed(why) => Reply::Failed(format!("a query could not be cross-checked: {why}")),
                    Reply::OutOfBudget => Reply::OutOfBudget,
                }
            }
            (reply, _) => reply,
        }
    }
}
