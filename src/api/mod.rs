//! The library's public face. It wraps the inner types, so that those stay free to change.

mod build;
mod outcome;

pub use build::{Graph, Value};
pub use outcome::{Counterexample, Outcome, Verdict};

use crate::budget::Deadline;
use crate::check::{self, Reporting, Settings};
use crate::read::{self, BadInput, Pairs};
use crate::report::{Finding, premises};
use crate::solver::Engine;
use crate::source::{Source, Span};
use crate::witness::Detail;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

/// The stack of a main thread. A caller's thread may have less.
const STACK: usize = 8 << 20;
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

/// A graph before a rewrite, and the graph after it.
#[derive(Clone)]
pub struct Pair(read::Pair);

/// How to check a pair.
#[derive(Clone, Debug)]
pub struct Options {
    timeout: Duration,
    poison_inputs: bool,
    undef_inputs: bool,
}

/// Input that cannot be read. It is displayed with the line that it is about.
#[derive(Clone, Debug)]
pub struct Error(String);

impl Pair {
    /// The pairs of a text that holds both sides, in any dialect that `refines check FILE` reads. There is at least one.
    pub fn parse(text: &str) -> Result<Vec<Self>, Error> {
        let source = source("input", text)?;
        pairs(|options| match read::is_pass_log(text) {
            true => {
                let mut found = Pairs::default();
                found.extend(read::Log::new("input".into(), io::Cursor::new(text.to_string()), options.clone()));
                found.errors.pop().map_or(Ok(found), Err)
            }
            false => read::within(&source, options),
        })
    }

    /// The pairs of two texts that hold one side each, with functions paired by name. There is at least one.
    /// For LLVM IR, each change outside the functions' bodies follows as a pair of its own.
    pub fn parse_sides(before: &str, after: &str) -> Result<Vec<Self>, Error> {
        let sources = [source("before", before)?, source("after", after)?];
        pairs(|options| read::between(sources.each_ref(), options))
    }

    /// The rule that rewrites `before` to `after`. Inputs of the same name are the same.
    pub fn new(name: &str, before: &Graph, after: &Graph) -> Result<Self, Error> {
        Ok(Self::parse(&build::rule(name, [before, after]))?.remove(0))
    }

    /// That of the rule or of the function; for a change to a module, `@` and the symbol's, or `[module]`.
    pub fn name(&self) -> &str {
        &self.0.function
    }

    /// Decides whether `after` refines `before`, on the calling thread. Several threads may check at once.
    /// The other pairs of the same step that its proof relies on are checked with it, within the same time.
    pub fn check(&self, options: &Options) -> Outcome {
        let Options { timeout, poison_inputs, undef_inputs } = *options;
        let settings = Settings {
            engine: Engine::Linked,
            poison_inputs,
            undef_inputs,
            unroll: None,
            without: Default::default(),
            effort: crate::check::Effort::Timed,
        };
        let deadline = Deadline::after(timeout.min(LONGEST_TIMEOUT));
        let reporting = Reporting::only(Detail::Explained);
        let check = |content| {
            Finding::from(stacker::grow(STACK, || check::check(content, &settings, None, deadline, reporting)))
        };
        let finding = match (check(&self.0.content), &self.0.premises) {
            (finding, Some(all)) => premises::discharge(finding, all, |it| check(&all.members[it].content).verdict),
            (finding, None) => finding,
        };
        Outcome::new(&self.0, finding)
    }
}

fn source(name: &str, text: &str) -> Result<Arc<Source>, Error> {
    match text.len() < Span::MAX_TEXT_LENGTH {
        true => Ok(Source::new(name, text).into()),
        false => Err(Error(format!("error: {name} is larger than 4 GB"))),
    }
}

fn pairs(read: impl FnOnce(&read::Options) -> Result<Pairs, BadInput>) -> Result<Vec<Pair>, Error> {
    match stacker::grow(STACK, || read(&read::Options::default())) {
        Err(BadInput(message)) => Err(Error(message)),
        Ok(found) if found.pairs.is_empty() => Err(Error("error: there is nothing to check".into())),
        Ok(found) => Ok(found.pairs.into_iter().map(Pair).collect()),
    }
}

impl fmt::Debug for Pair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pair").field("name", &self.name()).finish_non_exhaustive()
    }
}

impl Default for Options {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(10), poison_inputs: true, undef_inputs: true }
    }
}

impl Options {
    /// The time for one pair, by default 10 seconds. It is a request: unlike the command, the library starts no process
    /// that it could kill.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Whether inputs may be poison where the pair does not rule it out. By default they may.
    #[must_use]
    pub fn poison_inputs(self, poison_inputs: bool) -> Self {
        Self { poison_inputs, ..self }
    }

    /// Whether inputs may be LLVM's undef where the pair does not rule it out. By default they may.
    #[must_use]
    pub fn undef_inputs(self, undef_inputs: bool) -> Self {
        Self { undef_inputs, ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.trim_end())
    }
}

impl std::error::Error for Error {}
