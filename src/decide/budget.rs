//! What a piece of work may spend.

use crate::budget::Deadline;

/// In the solver's steps; about a fifth of a second.
const BRIEF_WORK: u32 = 600_000;

/// A value: a part of the work that is to get less is run [`within`](super::Prover::within) a smaller one.
#[derive(Clone, Copy)]
pub struct Budget {
    pub deadline: Deadline,
    /// If set, how many more times the solver may be asked.
    pub(super) queries: Option<u32>,
    /// What one brief query may cost, in the solver's steps.
    pub(super) brief_work: u32,
}

impl Budget {
    pub fn until(deadline: Deadline) -> Self {
        Self { deadline, queries: None, brief_work: BRIEF_WORK }
    }

    /// With this share of the time that is left.
    pub fn part(self, share: f32) -> Self {
        Self { deadline: self.deadline.part(share), ..self }
    }

    pub fn with_work(self, units: u64) -> Self {
        Self { deadline: self.deadline.with_work(units), ..self }
    }

    pub fn with_queries(self, queries: u32) -> Self {
        Self { queries: Some(queries), ..self }
    }

    pub fn with_brief_work(self, brief_work: u32) -> Self {
        Self { brief_work, ..self }
    }

    /// Whether a task that takes this many units of work can be begun.
    pub fn affords(self, units: u64) -> bool {
        self.deadline.affords(units)
    }

    pub fn is_spent(self) -> bool {
        self.deadline.has_passed()
    }
}
