//! CPU time, which unlike the wall clock does not depend on what else the machine is doing.

use nix::errno::Errno;
use nix::libc;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::signal::Signal;
use nix::sys::time::TimeValLike;
use nix::time::ClockId;
use std::cell::Cell;
use std::io;
use std::time::Duration;

thread_local! {
    /// What other processes have spent on this thread's behalf.
    static CHARGED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
    /// The [`time`] at which the [`HardLimit`] ends this process.
    static END: Cell<Option<Duration>> = const { Cell::new(None) };
}

/// What this thread has used, with what it has been [charged](charge).
pub fn time() -> Duration {
    Clock(ClockId::CLOCK_THREAD_CPUTIME_ID).now() + CHARGED.get()
}

/// Counts an outside solver's time as this thread's own.
pub fn charge(spent: Duration) {
    CHARGED.set(CHARGED.get() + spent);
    if let Some(end) = END.get() {
        // The timer was accepted when it was set, and if it is left as it is, it still ends the job.
        let _ = end_process_after(end.saturating_sub(time()));
    }
}

/// What all the processes that this one has waited for have used, with those that they have waited for.
pub fn time_of_children() -> Duration {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).expect("every process has these counts");
    Duration::from_micros((usage.user_time() + usage.system_time()).num_microseconds() as u64)
}

/// Runs `wait`, and also gives the time of the processes that it reaps.
pub fn time_of_reaped<T>(wait: impl FnOnce() -> T) -> (T, Duration) {
    let before = time_of_children();
    (wait(), time_of_children().saturating_sub(before))
}

/// A thread's clock, which other threads can read.
#[derive(Clone, Copy)]
pub struct Clock(ClockId);

impl Clock {
    #[cfg(target_os = "linux")]
    pub fn of_this_thread() -> Self {
        let mut id = libc::CLOCK_PROCESS_CPUTIME_ID;
        // SAFETY: the thread exists, as it is this one.
        unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &mut id) };
        Self(ClockId::from_raw(id))
    }

    /// macOS has no name for a thread's clock. That of the process is as good in a worker, where one thread computes.
    #[cfg(not(target_os = "linux"))]
    pub fn of_this_thread() -> Self {
        Self(ClockId::CLOCK_PROCESS_CPUTIME_ID)
    }

    pub fn now(self) -> Duration {
        self.0.now().expect("a running thread has a clock").into()
    }
}

/// Has the kernel end this process, whatever it is doing then, unless it is dropped first.
pub struct HardLimit(());

impl HardLimit {
    /// What the process dies of.
    pub const SIGNAL: Signal = Signal::SIGPROF;

    pub fn set(limit: Duration) -> io::Result<Self> {
        END.set(Some(time() + limit));
        end_process_after(limit).map(Self)
    }
}

impl Drop for HardLimit {
    fn drop(&mut self) {
        END.set(None);
        let _ = set_timer(Duration::ZERO);
    }
}

/// Sends [`HardLimit::SIGNAL`] once this process has used so much more. The timer survives `exec`, but not `fork`.
pub fn end_process_after(limit: Duration) -> io::Result<()> {
    // Zero would stop the timer.
    set_timer(limit.max(Duration::from_micros(1)))
}

fn set_timer(time: Duration) -> io::Result<()> {
    let timeval = |time: Duration| libc::timeval { tv_sec: time.as_secs() as _, tv_usec: time.subsec_micros() as _ };
    let timer = libc::itimerval { it_interval: timeval(Duration::ZERO), it_value: timeval(time) };
    // SAFETY: the call only reads `timer`.
    Errno::result(unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut()) })?;
    Ok(())
}
