//! Runs jobs in forked processes, because only a process can be held to a time and a memory limit.
//!
//! A worker inherits the jobs, so only their numbers and their results cross the pipes. It leads a process group of its
//! own, so that an outside solver dies with it. The caller must have one thread, as `fork` requires.

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{SigHandler, Signal, killpg, signal};
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::{ForkResult, Pid, alarm, fork, setpgid};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

const STOP_SIGNALS: [Signal; 3] = [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP];
/// A signal that arrives just before a wait is noticed after this long.
const LONGEST_WAIT: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
pub struct Limits {
    pub workers: usize,
    /// For one job.
    pub time: Duration,
    /// For one worker, in bytes.
    pub memory: u64,
}

pub enum Loss {
    OutOfTime,
    /// How the worker ended.
    Died(String),
    /// A signal ended the run first.
    Stopped,
}

/// One that was put off so that what is done can be reported.
#[derive(Clone, Copy)]
pub struct StopSignal(i32);

/// Notes the signals that ask the run to end.
pub struct Stop(Arc<AtomicUsize>);

impl Stop {
    pub fn on_signals() -> io::Result<Self> {
        let stop = Arc::new(AtomicUsize::new(0));
        for signal in STOP_SIGNALS {
            signal_hook::flag::register_usize(signal as i32, stop.clone(), signal as usize)?;
        }
        Ok(Self(stop))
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

pub struct Finished<T> {
    pub result: Result<T, Loss>,
    pub elapsed: Duration,
}

/// Where a job may leave a result that counts if its worker is lost before it gives a better one.
pub struct Drafts<'a>(&'a PipeWriter);

impl Drafts<'_> {
    const MARK: char = '?';

    /// If the parent is gone, writing the result will say so.
    pub fn send(&self, draft: &impl Serialize) {
        if let Ok(json) = serde_json::to_string(draft) {
            let _ = { self.0 }.write_all(format!("{}{json}\n", Self::MARK).as_bytes());
        }
    }
}

enum Reply<T> {
    Done(T),
    NotYet,
    Gone,
}

struct Worker {
    pid: Pid,
    orders: PipeWriter,
    results: BufReader<PipeReader>,
    job: usize,
    started: Instant,
    draft: String,
}

/// Runs `work` on each number below `count`, and gives the results in that order. No worker outlives it.
pub fn run<T: Serialize + DeserializeOwned>(
    count: usize,
    limits: Limits,
    stop: &Stop,
    work: impl Fn(usize, &Drafts) -> T,
    on_each: impl Fn(),
) -> io::Result<Vec<Finished<T>>> {
    let (mut jobs, mut busy, mut finished) = (0..count, Vec::<Worker>::new(), Vec::new());
    while finished.len() < count && stop.signal().is_none() {
        while busy.len() < limits.workers
            && let Some(job) = jobs.next()
        {
            busy.push(Worker::spawn(limits, &work)?.start(job));
        }
        for (mut worker, has_answered) in wait(std::mem::take(&mut busy), limits.time)? {
            let (job, elapsed) = (worker.job, worker.started.elapsed());
            let result = match if has_answered { worker.receive() } else { Reply::NotYet } {
                Reply::Done(result) => {
                    busy.extend(jobs.next().map(|next| worker.start(next)));
                    Ok(result)
                }
                Reply::Gone => worker.last_draft().ok_or_else(|| Loss::Died(worker.stop())),
                Reply::NotYet if elapsed >= limits.time => worker.last_draft().ok_or(Loss::OutOfTime),
                Reply::NotYet => {
                    busy.push(worker);
                    continue;
                }
            };
            finished.push((job, Finished { result, elapsed }));
            on_each();
        }
    }
    let undone = busy.into_iter().map(|worker| worker.job).chain(jobs);
    finished.extend(undone.map(|job| (job, Finished { result: Err(Loss::Stopped), elapsed: Duration::ZERO })));
    finished.sort_by_key(|(job, _)| *job);
    Ok(finished.into_iter().map(|(_, finished)| finished).collect())
}

/// Waits until a worker answers or is due to, and says of each whether it has.
fn wait(workers: Vec<Worker>, limit: Duration) -> io::Result<Vec<(Worker, bool)>> {
    let due =
        workers.iter().map(|worker| limit.saturating_sub(worker.started.elapsed())).fold(LONGEST_WAIT, Duration::min);
    let mut pipes: Vec<_> =
        workers.iter().map(|worker| PollFd::new(worker.results.get_ref().as_fd(), PollFlags::POLLIN)).collect();
    match poll(&mut pipes, PollTimeout::from(due.as_millis() as u16 + 1)) {
        Ok(_) | Err(nix::Error::EINTR) => {}
        Err(error) => return Err(error.into()),
    }
    let answered: Vec<_> = pipes.iter().map(|pipe| pipe.any() == Some(true)).collect();
    Ok(workers.into_iter().zip(answered).collect())
}

impl Worker {
    fn spawn<T: Serialize>(limits: Limits, work: impl Fn(usize, &Drafts) -> T) -> io::Result<Self> {
        let ((read_orders, orders), (results, write_results)) = (io::pipe()?, io::pipe()?);
        // SAFETY: this process has one thread, so the child inherits no lock that is held.
        match unsafe { fork() }? {
            ForkResult::Parent { child } => {
                // Both do this, so that the group exists whichever runs first.
                let _ = setpgid(child, child);
                Ok(Self {
                    pid: child,
                    orders,
                    results: BufReader::new(results),
                    job: 0,
                    started: Instant::now(),
                    draft: String::new(),
                })
            }
            ForkResult::Child => {
                drop((orders, results));
                let serve = std::panic::AssertUnwindSafe(|| serve(read_orders, write_results, limits, work));
                signal_hook::low_level::exit(i32::from(!matches!(std::panic::catch_unwind(serve), Ok(Ok(())))))
            }
        }
    }

    fn start(mut self, job: usize) -> Self {
        (self.job, self.started, self.draft) = (job, Instant::now(), String::new());
        // If the worker is gone, its closed pipe says so at the next wait.
        let _ = self.orders.write_all(&job.to_ne_bytes());
        self
    }

    fn receive<T: DeserializeOwned>(&mut self) -> Reply<T> {
        loop {
            let mut line = String::new();
            if self.results.read_line(&mut line).is_err() || !line.ends_with('\n') {
                return Reply::Gone;
            }
            let Some(draft) = line.strip_prefix(Drafts::MARK) else {
                return serde_json::from_str(&line).map_or(Reply::Gone, Reply::Done);
            };
            self.draft = draft.into();
            // Waiting on the pipe would miss what has already been read from it.
            if self.results.buffer().is_empty() {
                return Reply::NotYet;
            }
        }
    }

    fn last_draft<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(&self.draft).ok()
    }

    /// Ends the worker and all that it started, and says how it ended.
    fn stop(&mut self) -> String {
        let pid = std::mem::replace(&mut self.pid, Pid::from_raw(0));
        if pid.as_raw() == 0 {
            return String::new();
        }
        let _ = killpg(pid, Signal::SIGKILL);
        match waitpid(pid, None) {
            Ok(WaitStatus::Signaled(_, Signal::SIGABRT, _)) => {
                "was aborted, as happens when the memory limit is reached".into()
            }
            Ok(WaitStatus::Signaled(_, signal, _)) => format!("was killed by {signal}"),
            _ => "failed with an internal error".into(),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.stop();
    }
}

fn serve<T: Serialize>(
    mut orders: PipeReader,
    mut results: PipeWriter,
    limits: Limits,
    work: impl Fn(usize, &Drafts) -> T,
) -> io::Result<()> {
    setpgid(Pid::from_raw(0), Pid::from_raw(0))?;
    for (stop, handler) in
        STOP_SIGNALS.map(|stop| (stop, SigHandler::SigDfl)).into_iter().chain([(Signal::SIGTTOU, SigHandler::SigIgn)])
    {
        // SAFETY: neither disposition runs any code.
        unsafe { signal(stop, handler) }?;
    }
    let (_, ceiling) = getrlimit(Resource::RLIMIT_DATA)?;
    setrlimit(Resource::RLIMIT_DATA, limits.memory.min(ceiling), ceiling)?;
    let mut job = [0; size_of::<usize>()];
    while orders.read_exact(&mut job).is_ok() {
        // Should the parent be killed outright, this still ends the job.
        alarm::set(limits.time.as_secs().saturating_add(2).try_into().unwrap_or(u32::MAX));
        let mut line = serde_json::to_vec(&work(usize::from_ne_bytes(job), &Drafts(&results)))?;
        line.push(b'\n');
        results.write_all(&line)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_draft_counts_if_the_worker_is_lost() {
        let limits = Limits { workers: 1, time: Duration::from_secs(2), memory: u64::MAX };
        let work = |job: usize, drafts: &Drafts| {
            (1..=job).for_each(|draft| drafts.send(&draft));
            match job {
                0 | 2 => signal_hook::low_level::exit(1),
                3 => std::thread::sleep(Duration::from_secs(60)),
                _ => {}
            }
            100
        };
        let finished = run(4, limits, &Stop(Arc::default()), work, || ()).unwrap();
        let results: Vec<_> = finished.into_iter().map(|finished| finished.result.ok()).collect();
        assert_eq!(results, [None, Some(100), Some(2), Some(3)]);
    }
}
