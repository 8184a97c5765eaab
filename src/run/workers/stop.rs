//! Puts off the signals that ask the run to end, so that what is done can be reported.

use nix::libc;
use nix::sys::signal::Signal;
use std::io;
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// One that was put off.
#[derive(Clone, Copy)]
pub struct StopSignal(i32);

/// Notes the last such signal.
#[derive(Default)]
pub struct Stop(Arc<AtomicUsize>);

/// SIGHUP is left out if it is ignored, which is how `nohup` asks that the run go on.
pub(super) fn signals() -> impl Iterator<Item = Signal> {
    [Signal::SIGINT, Signal::SIGTERM].into_iter().chain(Some(Signal::SIGHUP).filter(|&it| !is_ignored(it)))
}

fn is_ignored(signal: Signal) -> bool {
    let mut action = MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: with no new action, the call only fills in the present one. All zeros are a valid action too.
    unsafe {
        libc::sigaction(signal as i32, std::ptr::null(), action.as_mut_ptr());
        action.assume_init().sa_sigaction == libc::SIG_IGN
    }
}

impl Stop {
    pub fn on_signals() -> io::Result<Self> {
        let stop = Self::default();
        for signal in signals() {
            signal_hook::flag::register_usize(signal as i32, stop.0.clone(), signal as usize)?;
        }
        Ok(stop)
    }

    pub fn signal(&self) -> Option<StopSignal> {
        Some(self.0.load(Ordering::Relaxed)).filter(|&signal| signal > 0).map(|signal| StopSignal(signal as i32))
    }
}

impl StopSignal {
    /// Ends this process as the signal would have.
    pub fn raise(self) -> io::Result<()> {
        signal_hook::low_level::emulate_default_handler(self.0)
    }
}
