//! The inside of a worker: the limits that it puts on itself, and what it tells its parent.

use super::{Limits, Message, Work, stop};
use crate::cpu::{self, HardLimit};
use nix::errno::Errno;
use nix::libc;
use nix::sys::resource::{Resource, UsageWho, getrlimit, getrusage, setrlimit};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use nix::unistd::{Pid, getppid, setpgid};
use serde::Serialize;
use signal_hook::low_level::exit;
use std::backtrace::Backtrace;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

/// The exit status of a worker that has reached its memory limit.
pub const OUT_OF_MEMORY: i32 = 71;
const FAILED: i32 = 70;

/// What a job can tell the parent before it ends. That arrives even if the worker is then lost.
#[derive(Clone)]
pub struct Channel {
    pipe: Arc<PipeWriter>,
    has_failed: Arc<AtomicBool>,
}

/// The numbers of the jobs that the parent hands out.
pub struct Orders(pub PipeReader);

impl Channel {
    /// Leaves a result that counts unless a better one follows.
    pub fn send_draft(&self, draft: &impl Serialize) {
        if let Err(error) = self.send(&Message::Draft(draft)) {
            self.fail(&format!("a draft of the result was lost: {error}"));
        }
    }

    /// Reports a failure of our own. The job may go on.
    pub fn fail(&self, failure: &str) {
        self.has_failed.store(true, Ordering::Relaxed);
        if self.send(&Message::<()>::Failure(failure.into())).is_err() {
            exit(FAILED);
        }
    }

    /// Whether the job in hand has reported a failure.
    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed)
    }

    fn send(&self, message: &Message<impl Serialize>) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        (&*self.pipe).write_all(&line)
    }
}

impl Iterator for Orders {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        let mut number = [0; size_of::<usize>()];
        self.0.read_exact(&mut number).ok().map(|()| usize::from_ne_bytes(number))
    }
}

/// The whole life of a forked process. It never returns or unwinds, since the values further up the stack, such as the
/// other workers, are the parent's to drop.
pub fn run(parent: Pid, pipe: PipeWriter, serve: impl FnOnce(&Channel) -> io::Result<()>) -> ! {
    let channel = Channel { pipe: pipe.into(), has_failed: Arc::default() };
    report_panics(channel.clone());
    if let Err(error) = detach(parent).and_then(|()| serve(&channel)) {
        channel.fail(&format!("the worker could not do its job: {error}"));
        exit(FAILED);
    }
    exit(0)
}

pub fn serve<'j, J: 'j, T: Serialize>(
    jobs: impl Iterator<Item = &'j J>,
    channel: &Channel,
    limits: Limits,
    work: &Work<J, T>,
) -> io::Result<()> {
    limit_memory(limits.memory)?;
    for job in jobs {
        channel.has_failed.store(false, Ordering::Relaxed);
        Errno::clear();
        let (start, limit) = (cpu::time(), HardLimit::set(limits.time)?);
        let result = work(job, channel);
        drop(limit);
        channel.send(&Message::Done { result, time: cpu::time() - start })?;
    }
    Ok(())
}

fn set_handler(signal: Signal, handler: SigHandler, flags: SaFlags) -> io::Result<()> {
    // SAFETY: the handlers of this file only load a number and make system calls.
    unsafe { sigaction(signal, &SigAction::new(handler, flags | SaFlags::SA_RESTART, SigSet::empty())) }?;
    Ok(SigSet::from(signal).thread_unblock()?)
}

/// The worker leaves the terminal's process group, so that Ctrl-C reaches the parent alone, and dies with the parent.
fn detach(parent: Pid) -> io::Result<()> {
    setpgid(Pid::from_raw(0), Pid::from_raw(0))?;
    set_handler(Signal::SIGTTOU, SigHandler::SigIgn, SaFlags::empty())?;
    for signal in stop::signals().chain([HardLimit::SIGNAL]) {
        set_handler(signal, SigHandler::SigDfl, SaFlags::empty())?;
    }
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?;
    #[cfg(not(target_os = "linux"))]
    std::thread::Builder::new().spawn(move || {
        while getppid() == parent {
            std::thread::sleep(super::LONGEST_WAIT);
        }
        exit(FAILED)
    })?;
    if getppid() == parent { Ok(()) } else { Err(io::Error::other("its parent is gone")) }
}

/// When `malloc` is refused, Rust and the C++ of the solvers abort or panic, as they do on a bug. Only `errno` tells
/// the two apart.
fn exit_if_out_of_memory() {
    if Errno::last() == Errno::ENOMEM {
        exit(OUT_OF_MEMORY);
    }
}

fn report_panics(channel: Channel) {
    // The runtime would print a backtrace before it aborts, and so overwrite `errno`.
    let wants_backtrace = std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0");
    // SAFETY: a forked process has one thread.
    unsafe { libc::unsetenv(c"RUST_BACKTRACE".as_ptr()) };
    std::panic::set_hook(Box::new(move |panic| {
        exit_if_out_of_memory();
        let place = panic.location().map_or_else(String::new, |place| format!(" at {place}"));
        channel.fail(&format!("the worker panicked{place}: {}", panic.payload_as_str().unwrap_or_default()));
        if wants_backtrace {
            let _ = writeln!(io::stderr(), "{}", Backtrace::force_capture());
        }
        exit(FAILED)
    }));
}

fn limit_memory(bytes: u64) -> io::Result<()> {
    extern "C" fn on_abort(_: i32) {
        exit_if_out_of_memory();
        let _ = nix::sys::signal::raise(Signal::SIGABRT);
    }
    set_handler(Signal::SIGABRT, SigHandler::Handler(on_abort), SaFlags::SA_RESETHAND)?;
    let limit = |(_, ceiling)| setrlimit(Resource::RLIMIT_DATA, bytes.min(ceiling), ceiling);
    getrlimit(Resource::RLIMIT_DATA).and_then(limit).or_else(|_| watch_memory(bytes))
}

/// Where the kernel takes no limit, as on macOS, the worker looks at its own size while it computes.
fn watch_memory(bytes: u64) -> io::Result<()> {
    const PERIOD: libc::timeval = libc::timeval { tv_sec: 0, tv_usec: 10_000 };
    /// The unit of `max_rss`, in bytes.
    const UNIT: u64 = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    static LIMIT: AtomicU64 = AtomicU64::new(u64::MAX);
    extern "C" fn look(_: i32) {
        if getrusage(UsageWho::RUSAGE_SELF).is_ok_and(|it| it.max_rss() as u64 > LIMIT.load(Ordering::Relaxed)) {
            exit(OUT_OF_MEMORY);
        }
    }
    LIMIT.store(bytes / UNIT, Ordering::Relaxed);
    set_handler(Signal::SIGVTALRM, SigHandler::Handler(look), SaFlags::empty())?;
    let timer = libc::itimerval { it_interval: PERIOD, it_value: PERIOD };
    // SAFETY: the call only reads `timer`.
    Errno::result(unsafe { libc::setitimer(libc::ITIMER_VIRTUAL, &timer, std::ptr::null_mut()) })?;
    Ok(())
}
