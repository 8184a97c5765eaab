//! Turns texts into pairs of graphs. The dialect is recognised from the content.
//!
//! Nothing here opens a file.

mod c_library;
mod dag;
mod floats;
mod gimple;
mod graph;
mod llvm;
mod pending;
mod premises;
mod tokens;

pub use crate::graph::pair::{Content, Member, Pair, Premises};
pub use dag::{Selection, Triple, of_run as compiled_dags};
pub use gimple::{DumpName, Origin, Program, Series};
pub use graph::{Notation, spelled, write as write_rules};
pub use llvm::Release;
pub use llvm::log::{Log, LogOrigin, recognises as is_pass_log};
pub use llvm::text as llvm_text;
pub use pending::{Pending, Sides};

use crate::demangle;
use crate::graph::module::{Change, Symbol, SymbolKind};
use crate::source::{Diagnostic, Source};
use crate::verdict::Stage;
use std::sync::Arc;

/// A function that only one side has.
pub struct Unpaired {
    pub file: String,
    pub function: String,
    pub is_in_before: bool,
}

#[derive(Default)]
pub struct Pairs {
    pub pairs: Vec<Pair>,
    pub unpaired: Vec<Unpaired>,
    pub unclaimed: Vec<Stage>,
    /// What should have given pairs and did not, while the rest of the input did.
    pub errors: Vec<BadInput>,
}

#[derive(Clone, Default)]
pub struct Options {
    /// What the names of the two sides' functions start with, where they are not simply the same.
    pub prefixes: Option<[String; 2]>,
    /// If not empty, only these are read.
    pub functions: Vec<String>,
    /// Also gives each pair with its sides exchanged.
    pub both_ways: bool,
    pub llvm_release: Option<Release>,
    pub vscale: Option<u32>,
    pub target: Option<Triple>,
    /// What GCC's dumps leave out.
    pub gcc: Program,
}

/// A line of a run's ledger. Each compilation, function and changed step ends as one of these, so none passes in silence.
#[derive(derive_more::From)]
pub enum Record {
    #[from(Pending)]
    Step(Box<Pending>),
    #[from]
    Unpaired(Unpaired),
    #[from]
    Unclaimed(Stage),
    #[from]
    Error(BadInput),
}

/// Records that are read as they are asked for.
pub type Steps = Box<dyn Iterator<Item = Record>>;

/// A rendered message about input that cannot be read.
pub struct BadInput(pub String);

/// The pairs of a file that holds both sides.
pub fn within(source: &Arc<Source>, options: &Options) -> Result<Pairs, BadInput> {
    within_other_dialects(source, options).unwrap_or_else(|| Pairs::of_whole(llvm::Pairing::within(source, options)?))
}

/// The pairs of two files that hold one side each.
pub fn between(sources: [&Arc<Source>; 2], options: &Options) -> Result<Pairs, BadInput> {
    between_other_dialects(sources, options)
        .unwrap_or_else(|| Pairs::of_whole(llvm::Pairing::between(sources, options)?))
}

/// What [`within`] gives for `first` alone, or [`between`] with `second`. Nothing is parsed before a record is asked
/// for, and of LLVM IR only a few pairs are held at a time.
pub fn steps(first: Arc<Source>, second: Option<Arc<Source>>, options: Options) -> Steps {
    let start = move || -> Result<Steps, BadInput> {
        Ok(match &second {
            None if let Some(found) = within_other_dialects(&first, &options) => Box::new(found?.into_records()),
            None => Box::new(llvm::Pairing::within(&first, &options)?),
            Some(second) if let Some(found) = between_other_dialects([&first, second], &options) => {
                Box::new(found?.into_records())
            }
            Some(second) => Box::new(llvm::Pairing::between([&first, second], &options)?),
        })
    };
    Box::new(
        std::iter::once_with(start).flat_map(|it| it.unwrap_or_else(|error| Box::new(std::iter::once(error.into())))),
    )
}

/// None for a text that can only be LLVM IR.
fn within_other_dialects(source: &Arc<Source>, options: &Options) -> Option<Result<Pairs, BadInput>> {
    match source.text() {
        text if graph::recognises(text) => Some(graph::within(source, options)),
        text if dag::recognises(text) => Some(dag::within(source, options)),
        text => gimple::recognises(text).then(|| gimple::within(source, options)),
    }
}

fn between_other_dialects(sources: [&Arc<Source>; 2], options: &Options) -> Option<Result<Pairs, BadInput>> {
    let refuse = |why: String| Some(Err(BadInput(format!("error: {why}\n"))));
    match sources.map(|source| dag::recognises(source.text())) {
        [true, true] => return Some(dag::between(sources, options)),
        [false, false] => {}
        [is_first, _] => return refuse(format!("only {} holds a DAG", sources[usize::from(!is_first)].name())),
    }
    match sources.iter().find(|source| graph::recognises(source.text())) {
        Some(rules) => refuse(format!("{} holds both sides of its rules, so check it alone", rules.name())),
        None => sources.iter().any(|it| gimple::recognises(it.text())).then(|| gimple::between(sources, options)),
    }
}

pub fn is_gimple(text: &str) -> bool {
    !dag::recognises(text) && gimple::recognises(text)
}

/// The `step` of a pair whose sides were exchanged.
pub const REVERSED: &str = "reversed";

impl From<Pair> for Record {
    fn from(pair: Pair) -> Self {
        Pending::from(pair).into()
    }
}

impl From<Result<Pair, BadInput>> for Record {
    fn from(step: Result<Pair, BadInput>) -> Self {
        step.map_or_else(Self::from, Self::from)
    }
}

impl Pairs {
    /// For an input that an error makes useless.
    fn of_whole(records: impl Iterator<Item = Record>) -> Result<Self, BadInput> {
        let mut found = Self::default();
        found.extend(records);
        found.errors.pop().map_or(Ok(found), Err)
    }

    fn into_records(self) -> impl Iterator<Item = Record> {
        let Self { pairs, unpaired, unclaimed, errors } = self;
        let others = unpaired.into_iter().map(Record::from).chain(unclaimed.into_iter().map(Record::from));
        others.chain(errors.into_iter().map(Record::from)).chain(pairs.into_iter().map(Record::from))
    }

    pub fn append(&mut self, Self { pairs, unpaired, unclaimed, errors }: Self) {
        self.pairs.extend(pairs);
        self.unpaired.extend(unpaired);
        self.unclaimed.extend(unclaimed);
        self.errors.extend(errors);
    }
}

impl Extend<Record> for Pairs {
    fn extend<I: IntoIterator<Item = Record>>(&mut self, records: I) {
        for record in records {
            match record {
                Record::Step(pair) => self.pairs.push(pair.map(|sides| sides.read())),
                Record::Unpaired(function) => self.unpaired.push(function),
                Record::Unclaimed(stage) => self.unclaimed.push(stage),
                Record::Error(error) => self.errors.push(error),
            }
        }
    }
}

impl Options {
    fn wants(&self, function: &str) -> bool {
        self.functions.is_empty() || self.functions.iter().any(|wanted| demangle::is_named(function, wanted))
    }

    /// A function is compared with its linkage and all else about its symbol.
    fn wants_change(&self, change: &Change) -> bool {
        match change {
            _ if self.functions.is_empty() => true,
            Change::Symbol(change) => {
                let defines_function = |it: &Arc<Symbol>| it.is_defined && it.kind == SymbolKind::Function;
                self.wants(&change.name) && change.sides.iter().flatten().any(defines_function)
            }
            Change::Property { .. } => false,
        }
    }
}

impl BadInput {
    fn at(source: &Source, error: &Diagnostic) -> Self {
        Self(source.render(error))
    }
}
