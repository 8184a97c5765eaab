//! The verdicts of the results that others of their step rely on, each before it is held to its own premises.

use crate::read::{Member, Premises};
use crate::report::Verdict;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Weak};

/// By the address of a step's members.
#[derive(Default)]
pub struct PremiseVerdicts(FxHashMap<*const Member, OfStep>);

struct OfStep {
    /// Keeps the address from being used again, but not the graphs from being freed.
    members: Weak<[Member]>,
    /// By member. It is None while a worker has it.
    verdicts: FxHashMap<usize, Option<Verdict>>,
}

impl PremiseVerdicts {
    /// Notes that the pair with these premises is being checked.
    pub fn expect(&mut self, premises: &Premises) {
        self.slot(premises);
    }

    pub fn insert(&mut self, premises: &Premises, verdict: Verdict) {
        self.slot(premises).get_or_insert(verdict);
    }

    pub fn is_expected(&self, premises: &Premises, member: usize) -> bool {
        self.find(premises, member).is_some()
    }

    pub fn get(&self, premises: &Premises, member: usize) -> Option<Verdict> {
        self.find(premises, member).flatten()
    }

    /// Those of which no pair is left.
    pub fn forget_finished_steps(&mut self) {
        self.0.retain(|_, step| step.members.strong_count() > 0);
    }

    fn find(&self, premises: &Premises, member: usize) -> Option<Option<Verdict>> {
        self.0.get(&premises.members.as_ptr())?.verdicts.get(&member).copied()
    }

    fn slot(&mut self, Premises { members, own }: &Premises) -> &mut Option<Verdict> {
        let new = || OfStep { members: Arc::downgrade(members), verdicts: FxHashMap::default() };
        self.0.entry(members.as_ptr()).or_insert_with(new).verdicts.entry(*own).or_default()
    }
}
