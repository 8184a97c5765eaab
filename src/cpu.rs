//! CPU time, which unlike the wall clock does not depend on what else the machine is doing.

use nix::errno::Errno;
use nix::libc;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, raise, sigaction, signal};
use nix::sys::time::TimeValLike;
use nix::time::ClockId;
use std::cell::Cell;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

thread_local! {
    /// What other processes have spent on this thread's behalf.
    static CHARGED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// When the [`HardLimit`] ends this process, in nanoseconds of its clock.
static END: AtomicU64 = AtomicU64::new(NEVER);
const NEVER: u64 = u64::MAX;

/// What this thread has used, with what it has been [charged](charge).
pub fn time() -> Duration {
    Clock(ClockId::CLOCK_THREAD_CPUTIME_ID).now() + CHARGED.get()
}

/// Counts an outside solver's time as this thread's own.
pub fn charge(spent: Duration) {
    CHARGED.set(CHARGED.get() + spent);
    let earlier = |end: u64| (end != NEVER).then(|| end.saturating_sub(spent.as_nanos() as u64));
    if END.fetch_update(Ordering::Relaxed, Ordering::Relaxed, earlier).is_ok() {
        enforce_limit(0);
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

/// A clock that any thread can read.
#[derive(Clone, Copy)]
pub struct Clock(ClockId);

impl Clock {
    const OF_PROCESS: Self = Self(ClockId::CLOCK_PROCESS_CPUTIME_ID);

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
        Self::OF_PROCESS
    }

    pub fn now(self) -> Duration {
        self.0.now().expect("a running thread has a clock").into()
    }
}

/// Ends this process, whatever it is doing then, unless it is dropped first.
pub struct HardLimit(());

impl HardLimit {
    /// What the process dies of.
    pub const SIGNAL: Signal = Signal::SIGPROF;

    pub fn set(limit: Duration) -> io::Result<Self> {
        let action = SigAction::new(SigHandler::Handler(enforce_limit), SaFlags::SA_RESTART, SigSet::empty());
        // SAFETY: the handler only loads a number and makes system calls.
        unsafe { sigaction(Self::SIGNAL, &action) }?;
        END.store((Clock::OF_PROCESS.now() + limit).as_nanos() as u64, Ordering::Relaxed);
        signal_after(limit / 2).map(Self)
    }
}

impl Drop for HardLimit {
    fn drop(&mut self) {
        END.store(NEVER, Ordering::Relaxed);
        let _ = set_timer(Duration::ZERO);
    }
}

/// The timer only samples who is running at each tick, and on a busy machine is off by several percent. So it is set
/// for half of what is left, and the exact clock decides.
extern "C" fn enforce_limit(_: i32) {
    let (end, errno) = (END.load(Ordering::Relaxed), Errno::last_raw());
    let left = Duration::from_nanos(end).saturating_sub(Clock::OF_PROCESS.now());
    if end != NEVER && (left.is_zero() || signal_after(left / 2).is_err()) {
        // SAFETY: the default disposition runs no code.
        let _ = unsafe { signal(HardLimit::SIGNAL, SigHandler::SigDfl) }.and_then(|_| raise(HardLimit::SIGNAL));
    }
    Errno::set_raw(errno);
}

/// Sends [`HardLimit::SIGNAL`] once this process has used about so much more. The timer survives `exec`, but not `fork`.
pub fn signal_after(limit: Duration) -> io::Result<()> {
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
