//! What a check may spend: CPU time, so that a verdict does not depend on what else the machine is doing, and perhaps
//! counted work, so that it does not depend on the machine at all.

use crate::cpu;
use crate::work::Mark;
use std::cell::Cell;
use std::time::{Duration, Instant};

/// A moment on the CPU clock of this thread, or in its count of work if that comes first.
#[derive(Clone, Copy)]
pub struct Deadline {
    cpu: Duration,
    /// The CPU clock runs no faster than the wall clock, which is much cheaper to read. Only a solver with several
    /// threads is an exception, and the hard limit holds for it too.
    earliest: Instant,
    work: Option<Mark>,
}

thread_local!(static SHORTAGES: Cell<u64> = const { Cell::new(0) });

/// Does `task`, and says whether some part of it found its limit on work reached.
pub fn watching_work<T>(task: impl FnOnce() -> T) -> (T, bool) {
    let earlier = SHORTAGES.get();
    (task(), SHORTAGES.get() != earlier)
}

impl Deadline {
    pub fn after(time: Duration) -> Self {
        Self { earliest: Instant::now() + time, cpu: cpu::time() + time, work: None }
    }

    /// The same moment on the clock, or when this many units of work from now are spent.
    pub fn with_work(self, units: u64) -> Self {
        Self { work: Some(Mark::after(units)), ..self }
    }

    pub fn time_left(self) -> Duration {
        self.cpu.saturating_sub(cpu::time())
    }

    pub fn work_left(self) -> Option<u64> {
        self.work.map(Mark::units_until)
    }

    /// Whether more than this many units of work are left, if work is counted.
    pub fn affords(self, units: u64) -> bool {
        let is_short = self.work.is_some_and(|limit| Mark::after(units) >= limit);
        SHORTAGES.set(SHORTAGES.get() + u64::from(is_short));
        !is_short
    }

    pub fn has_passed(self) -> bool {
        !self.affords(0) || Instant::now() >= self.earliest && self.time_left().is_zero()
    }

    /// When this share of what is left has been used. Where work is counted, the clock is only a backstop.
    pub fn part(self, share: f32) -> Self {
        match self.work_left() {
            Some(units) => self.with_work((units as f64 * f64::from(share)) as u64),
            None => Self::after(self.time_left().mul_f32(share)),
        }
    }
}
