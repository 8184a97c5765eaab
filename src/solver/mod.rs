//! Asks an SMT solver one question at a time. Nothing outside this module knows a solver's name.
//!
//! Limits here are requests; the hard ones are on the worker process around all this.

mod linked;
mod piped;

use crate::bits::Bits;
use crate::term::smtlib::Script;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Debug)]
pub enum Engine {
    /// The Z3 library, in this process.
    Linked,
    /// A program and its arguments. It reads SMT-LIB on its standard input.
    Piped(Vec<String>),
}

#[derive(Clone, Copy)]
pub struct Limit {
    pub time: Duration,
    /// In the solver's own steps, which unlike time are the same on every run.
    pub work: Option<u32>,
}

pub enum Reply {
    Unsatisfiable,
    /// With a value for each of the script's leaves.
    Satisfiable(Vec<Bits>),
    OutOfBudget,
    Failed(String),
}

pub struct Solver {
    engine: Engine,
    /// What the paths of saved queries start with.
    transcript: Option<PathBuf>,
    queries: u32,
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
}

impl Solver {
    pub fn new(engine: Engine, transcript: Option<PathBuf>) -> Self {
        Self { engine, transcript, queries: 0 }
    }

    /// Whether a query can be given up before the time is out, and so may be tried on the off chance.
    pub fn honours_work_limits(&self) -> bool {
        matches!(self.engine, Engine::Linked)
    }

    pub fn queries(&self) -> u32 {
        self.queries
    }

    pub fn check(&mut self, script: &Script, limit: Limit) -> Reply {
        self.queries += 1;
        if let Some(start) = &self.transcript {
            let path = format!("{}-{:03}.smt2", start.display(), self.queries);
            if let Err(error) =
                std::fs::write(&path, format!("(set-logic {})\n{}(check-sat)\n", script.logic, script.text))
            {
                return Reply::Failed(format!("{path} could not be written: {error}"));
            }
        }
        match &self.engine {
            Engine::Linked => linked::check(script, limit),
            Engine::Piped(command) => piped::check(command, script),
        }
    }
}
