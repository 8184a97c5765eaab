//! Where the CPU time goes, for `--stats`. Nothing reads it but the table, so it has no bearing on a verdict.

use crate::cpu;
use enum_map::{Enum, EnumMap};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::fmt;
use std::time::Duration;

#[derive(Clone, Copy, PartialEq, Eq, Enum, Serialize, Deserialize)]
pub enum Step {
    Compiling,
    Reading,
    Comparing,
    Lockstep,
    Aligning,
    Encoding,
    Relating,
    Kernel,
    Rewriting,
    Sampling,
    Enumeration,
    Abstraction,
    Instantiation,
    Gates,
    Sat,
    Integers,
    Smt,
    Replay,
    Explanation,
    Lost,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Cost {
    calls: u64,
    time: Duration,
}

/// The time of a step leaves out that of the steps within it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Stats(EnumMap<Step, Cost>);

/// Ends its step when it is dropped.
#[must_use]
pub struct Timer {
    outer: Option<Step>,
}

struct Clock {
    stats: Stats,
    step: Option<Step>,
    since: Duration,
}

thread_local! {
    static CLOCK: RefCell<Option<Clock>> = const { RefCell::new(None) };
}

/// Starts to keep time on this thread, from nothing.
pub fn start() {
    CLOCK.set(Some(Clock { stats: Stats::default(), step: None, since: now() }));
}

/// What has been kept since the start, if time is being kept.
pub fn finish() -> Option<Stats> {
    CLOCK.take().map(|clock| clock.stats)
}

/// Adds what another process has kept.
pub fn add(more: &Stats) {
    with_clock(|clock| {
        for (cost, more) in clock.stats.0.values_mut().zip(more.0.values()) {
            *cost = Cost { calls: cost.calls + more.calls, time: cost.time + more.time };
        }
    });
}

/// With the time of the compilers and the outside solvers that have ended.
fn now() -> Duration {
    cpu::Clock::of_this_thread().now() + cpu::time_of_children()
}

fn with_clock<T>(act: impl FnOnce(&mut Clock) -> T) -> Option<T> {
    CLOCK.with_borrow_mut(|clock| clock.as_mut().map(act))
}

impl Clock {
    fn switch_to(&mut self, step: Option<Step>) -> Option<Step> {
        let now = now();
        let elapsed = now - std::mem::replace(&mut self.since, now);
        std::mem::replace(&mut self.step, step).inspect(|&ended| self.stats.0[ended].time += elapsed)
    }
}

impl Step {
    pub fn begin(self) -> Timer {
        let outer = with_clock(|clock| {
            let step = clock.step.filter(|outer| outer.is_whole()).unwrap_or(self);
            clock.stats.0[step].calls += u64::from(step == self);
            clock.switch_to(Some(step))
        });
        Timer { outer: outer.flatten() }
    }

    pub fn time<T>(self, work: impl FnOnce() -> T) -> T {
        let _timer = self.begin();
        work()
    }

    /// One call that took this long.
    pub fn taking(self, time: Duration) -> Stats {
        let mut stats = Stats::default();
        stats.0[self] = Cost { calls: 1, time };
        stats
    }

    /// Whether the steps within it count as part of it.
    fn is_whole(self) -> bool {
        matches!(self, Self::Replay | Self::Explanation)
    }

    fn stage_and_name(self) -> (&'static str, &'static str) {
        match self {
            Self::Compiling => ("run", "the compiler"),
            Self::Reading => ("read", "parsing and lowering"),
            Self::Comparing => ("prove", "comparing graphs"),
            Self::Lockstep => ("prove", "lockstep"),
            Self::Aligning => ("prove", "aligning blocks"),
            Self::Encoding => ("encode", "graphs to terms"),
            Self::Relating => ("prove", "cuts and invariants"),
            Self::Kernel => ("prove", "checking simulations"),
            Self::Rewriting => ("prove", "rewriting"),
            Self::Sampling => ("prove", "sampling"),
            Self::Enumeration => ("prove", "enumeration"),
            Self::Abstraction => ("prove", "abstraction"),
            Self::Instantiation => ("prove", "instantiation"),
            Self::Gates => ("solver", "terms to gates"),
            Self::Sat => ("solver", "SAT"),
            Self::Integers => ("solver", "SMT over integers"),
            Self::Smt => ("solver", "SMT over bit-vectors"),
            Self::Replay => ("witness", "replay"),
            Self::Explanation => ("witness", "shrinking and blame"),
            Self::Lost => ("run", "workers that were ended"),
        }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        with_clock(|clock| clock.switch_to(self.outer));
    }
}

/// The costliest step first.
impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let total: Duration = self.0.values().map(|cost| cost.time).sum();
        let mut rows: Vec<_> = self.0.iter().filter(|(_, cost)| cost.calls > 0).collect();
        rows.sort_by_key(|(_, cost)| std::cmp::Reverse(cost.time));
        writeln!(f, "{:<8} {:<24} {:>9} {:>9} {:>6}", "stage", "step", "calls", "seconds", "share")?;
        for (step, Cost { calls, time }) in rows {
            let ((stage, name), share) = (step.stage_and_name(), 100.0 * time.div_duration_f64(total));
            writeln!(f, "{stage:<8} {name:<24} {calls:>9} {:>9.3} {share:>5.1}%", time.as_secs_f64())?;
        }
        writeln!(f, "{:<43} {:>9.3}", "total", total.as_secs_f64())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_time_is_counted_twice() {
        let (pause, started) = (Duration::from_millis(20), now());
        let spin = || {
            let end = cpu::time() + pause;
            while cpu::time() < end {}
        };
        start();
        Step::Encoding.time(|| (0..2).for_each(|_| Step::Sat.time(spin)));
        let (Stats(costs), elapsed) = (finish().unwrap(), now() - started);
        assert_eq!([costs[Step::Encoding].calls, costs[Step::Sat].calls, costs[Step::Smt].calls], [1, 2, 0]);
        assert!(costs[Step::Sat].time >= 2 * pause && costs[Step::Encoding].time + costs[Step::Sat].time <= elapsed);
    }
}
