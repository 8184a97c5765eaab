//! The records of a log that have not been asked for yet.

use super::passes;
use crate::read::{BadInput, Pair, Pending, Record};
use crate::verdict::Stage;
use indexmap::IndexSet;
use std::collections::{BTreeMap, VecDeque};

/// After this many breaks in a log, more would tell its reader nothing.
const MAX_ERRORS: usize = 5;

#[derive(Default)]
pub struct Ledger {
    /// What errors call the log.
    subject: String,
    steps: VecDeque<Pending>,
    /// The changes to symbols. They come last, by name, so that it does not matter how often the module is shown.
    changes: BTreeMap<String, Vec<Pair>>,
    stages: IndexSet<Stage>,
    errors: IndexSet<String>,
}

impl Ledger {
    pub fn new(subject: String) -> Self {
        Self { subject, ..Self::default() }
    }

    pub fn next_step(&mut self) -> Option<Record> {
        self.steps.pop_front().map(Record::from)
    }

    /// Once the log has ended: the changes to symbols, then the stages, then the errors.
    pub fn next_of_ending(&mut self) -> Option<Record> {
        self.steps.extend(std::mem::take(&mut self.changes).into_values().flatten().map(Pending::from));
        self.next_step()
            .or_else(|| self.stages.shift_remove_index(0).map(Record::from))
            .or_else(|| self.errors.shift_remove_index(0).map(|error| BadInput(error).into()))
    }

    pub fn add(&mut self, pair: impl Into<Pending>) {
        self.steps.push_back(pair.into());
    }

    pub fn add_change(&mut self, pair: Pair) {
        match pair.step.as_deref().and_then(passes::unclaimed) {
            Some(stage) => self.leave(stage),
            None => self.changes.entry(pair.function.clone()).or_default().push(pair),
        }
    }

    pub fn leave(&mut self, stage: Stage) {
        self.stages.insert(stage);
    }

    pub fn fail(&mut self, why: &str) {
        if self.errors.len() < MAX_ERRORS {
            self.errors.insert(format!("error: {} {why}\n", self.subject));
        }
    }
}
