//! What a check may spend. Time is CPU time, so that a verdict does not depend on what else the machine is doing.

use crate::cpu;
use std::time::{Duration, Instant};

/// A moment on the CPU clock of this thread.
#[derive(Clone, Copy)]
pub struct Deadline {
    cpu: Duration,
    /// The CPU clock runs no faster than the wall clock, which is much cheaper to read. Only a solver with several
    /// threads is an exception, and the hard limit holds for it too.
    earliest: Instant,
}

impl Deadline {
    pub fn after(time: Duration) -> Self {
        Self { earliest: Instant::now() + time, cpu: cpu::time() + time }
    }

    pub fn time_left(self) -> Duration {
        self.cpu.saturating_sub(cpu::time())
    }

    pub fn has_passed(self) -> bool {
        Instant::now() >= self.earliest && self.time_left().is_zero()
    }

    /// When this share of the time that is left has been used.
    pub fn part(self, share: f32) -> Self {
        Self::after(self.time_left().mul_f32(share))
    }
}
