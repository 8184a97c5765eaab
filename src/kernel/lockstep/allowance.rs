//! How much work may be lost on what does not hold: in all, and on any one claim.

use crate::decide::Budget;
use crate::work::Mark;

/// The units of work that each node adds to the allowance.
const WORK_PER_NODE: u64 = 8;
/// The work on windows that hold counts only beyond this many times the limit.
const FRUITFUL_SHARE: u64 = 4;

/// What a claim is tried for. One that is false can spread over the whole function, and must leave work for others.
#[derive(Clone, Copy)]
pub enum Share {
    Guess,
    Glance,
    Need,
}

#[derive(Clone, Copy)]
pub struct Allowance {
    start: Mark,
    /// The work that had been fruitful at the start.
    fruitful: u64,
    units: u64,
    /// The part that does not depend on the size of the pair.
    base: u64,
    budget: Budget,
}

impl Allowance {
    pub fn new(base: u64, nodes: usize, budget: Budget) -> Self {
        Self { start: Mark::now(), fruitful: 0, units: base + WORK_PER_NODE * nodes as u64, base, budget }
    }

    /// `fruitful` is the work so far on windows that hold.
    pub fn is_spent(&self, fruitful: u64) -> bool {
        self.start.units_since() > self.units + (fruitful - self.fruitful).min(FRUITFUL_SHARE * self.base)
            || self.budget.is_spent()
    }

    /// For a claim that is tried from now on.
    pub fn part(&self, share: Share, fruitful: u64) -> Self {
        let units = match share {
            Share::Guess => self.base / 16,
            Share::Glance => self.base / 8,
            Share::Need => self.base / 2,
        };
        Self { start: Mark::now(), fruitful, units, ..*self }
    }
}
