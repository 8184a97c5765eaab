//! Runs jobs in forked processes, because only a process can be held to a time and a memory limit.
//!
//! A worker inherits the jobs that wait when it is forked, so only their numbers and their results cross the pipes. The
//! caller must have one thread, as `fork` requires.

mod child;
mod handle;
mod stop;

pub use child::Channel;
pub use stop::{Stop, StopSignal};

use handle::Worker;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, VecDeque};
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

/// A signal that arrives just before a wait is noticed after this long.
const LONGEST_WAIT: Duration = Duration::from_millis(200);
/// A job is taken to hang once it has had this many times its CPU time on the wall clock, and some more.
const BACKSTOP_FACTOR: u32 = 20;
const BACKSTOP_SLACK: Duration = Duration::from_secs(25);

#[derive(Clone, Copy)]
pub struct Limits {
    pub workers: usize,
    /// The CPU time for one job.
    pub time: Duration,
    /// For one worker, in bytes.
    pub memory: u64,
}

/// Why a job gave no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    OutOfTime,
    OutOfMemory,
    /// [`Finished::failure`] says how.
    Failed,
    /// A signal ended the run first.
    Stopped,
}

pub struct Finished<T> {
    /// If the worker was lost, this is the last draft.
    pub result: Result<T, Loss>,
    /// The first thing that went wrong on our side, whether or not there is a result.
    pub failure: Option<String>,
    /// CPU time, with that of outside solvers.
    pub time: Duration,
}

/// What a worker writes, one to a line.
#[derive(Serialize, Deserialize)]
enum Message<T> {
    Draft(T),
    Failure(String),
    Done { result: T, time: Duration },
}

type Work<'a, J, T> = dyn Fn(&J, &Channel) -> T + 'a;

/// Jobs may be added while others run, so a slow job never holds up the rest. No worker outlives the pool.
///
/// A worker gets jobs that follow each other for as long as it can, since each may use what the last has left.
pub struct Pool<'a, J, T> {
    limits: Limits,
    backstop: Duration,
    work: Box<Work<'a, J, T>>,
    /// By their numbers, which count up as they are added.
    waiting: BTreeMap<usize, J>,
    added: usize,
    busy: VecDeque<Started<J, T>>,
}

struct Started<J, T> {
    number: usize,
    job: J,
    worker: Worker<T>,
}

impl Limits {
    /// Workers that share a core each take longer on the wall clock.
    fn backstop(self) -> Duration {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let sharing = u32::try_from(self.workers.div_ceil(cores)).unwrap_or(u32::MAX);
        self.time.saturating_mul(BACKSTOP_FACTOR.saturating_mul(sharing)).saturating_add(BACKSTOP_SLACK)
    }
}

impl<T> Finished<T> {
    fn unstarted(loss: Loss, failure: Option<String>) -> Self {
        Self { result: Err(loss), failure, time: Duration::ZERO }
    }
}

impl<'a, J, T: Serialize + DeserializeOwned> Pool<'a, J, T> {
    pub fn new(limits: Limits, work: impl Fn(&J, &Channel) -> T + 'a) -> Self {
        let (waiting, busy) = Default::default();
        Self { limits, backstop: limits.backstop(), work: Box::new(work), waiting, added: 0, busy }
    }

    pub fn add(&mut self, job: J) {
        self.waiting.insert(self.added, job);
        self.added += 1;
    }

    /// Whether a further job would start at once.
    pub fn has_room(&self) -> bool {
        self.waiting.len() + self.busy.len() < self.limits.workers
    }

    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty() && self.busy.is_empty()
    }

    /// Starts the jobs that there is room for, waits a moment, and gives those that have ended. Once the run is asked
    /// to stop, that is all of them.
    pub fn advance(&mut self, stop: &Stop) -> Vec<(J, Finished<T>)> {
        if stop.signal().is_some() {
            return self.abandon_all();
        }
        let mut ended = self.start_workers();
        let (started, is_ready) = (Instant::now(), self.wait());
        // A run that was suspended has not been waiting all that time.
        let waited = started.elapsed().min(2 * LONGEST_WAIT);
        for is_ready in is_ready {
            let Started { number, job, mut worker } = self.busy.pop_front().expect("each has an answer");
            worker.waited += waited;
            let finished = match is_ready.then(|| worker.receive(self.limits, stop)).flatten() {
                Some(finished) => finished,
                None if worker.waited >= self.backstop => worker.abandon_as_hanging(self.backstop),
                None => {
                    self.busy.push_back(Started { number, job, worker });
                    continue;
                }
            };
            // Earlier jobs leave a heap in pieces, and must not cost this one its result.
            if matches!(finished, Finished { result: Err(Loss::OutOfMemory), failure: None, .. })
                && !worker.is_on_first_job()
                && let Ok(fresh) = self.spawn(&job)
            {
                self.busy.push_back(Started { number, job, worker: fresh });
                continue;
            }
            ended.push((job, finished));
            let next = Some(number + 1).filter(|next| self.waiting.contains_key(next)).or_else(|| self.new_start());
            if let Some(number) = next.filter(|&next| worker.start(next)) {
                self.busy.push_back(Started { number, job: self.waiting.remove(&number).expect("it waits"), worker });
            }
        }
        ended
    }

    /// Where a worker with no job to follow goes on: halfway along the longest stretch of jobs that wait, or at its
    /// start if no other worker is heading there.
    fn new_start(&self) -> Option<usize> {
        let numbers: Vec<_> = self.waiting.keys().copied().collect();
        let stretches = || numbers.chunk_by(|earlier, later| earlier + 1 == *later);
        let is_unattended = |stretch: &&[usize]| self.busy.iter().all(|it| it.number + 1 != stretch[0]);
        let unattended = stretches().find(is_unattended).map(|stretch| stretch[0]);
        unattended.or_else(|| stretches().max_by_key(|it| it.len()).map(|stretch| stretch[stretch.len() / 2]))
    }

    fn spawn(&self, job: &J) -> std::io::Result<Worker<T>> {
        Worker::spawn(self.added, |orders, channel| {
            let later = orders.map(|number| &self.waiting[&number]);
            child::serve(std::iter::once(job).chain(later), channel, self.limits, &self.work)
        })
    }

    /// Gives the jobs for which no worker could be started.
    fn start_workers(&mut self) -> Vec<(J, Finished<T>)> {
        let mut failed = Vec::new();
        while self.busy.len() < self.limits.workers
            && let Some((number, job)) = self.new_start().and_then(|number| self.waiting.remove_entry(&number))
        {
            match self.spawn(&job) {
                Ok(worker) => self.busy.push_back(Started { number, job, worker }),
                Err(error) => {
                    let failure = format!("a worker could not be started: {error}");
                    failed.push((job, Finished::unstarted(Loss::Failed, Some(failure))));
                }
            }
        }
        failed
    }

    /// Says of each busy worker whether it has written or ended. Should `poll` keep failing, the backstop ends them.
    fn wait(&self) -> Vec<bool> {
        let mut pipes: Vec<_> = self.busy.iter().map(|it| PollFd::new(it.worker.pipe(), PollFlags::POLLIN)).collect();
        if !pipes.is_empty() {
            let _ = poll(&mut pipes, PollTimeout::from(LONGEST_WAIT.as_millis() as u16));
        }
        pipes.iter().map(|pipe| pipe.any() == Some(true)).collect()
    }

    fn abandon_all(&mut self) -> Vec<(J, Finished<T>)> {
        let started = self.busy.drain(..).map(|mut it| (it.job, it.worker.abandon(Loss::Stopped)));
        let waiting = std::mem::take(&mut self.waiting).into_values();
        started.chain(waiting.map(|job| (job, Finished::unstarted(Loss::Stopped, None)))).collect()
    }
}

/// Runs one job to its end.
pub fn run_one<T: Serialize + DeserializeOwned>(
    limits: Limits,
    stop: &Stop,
    work: impl Fn(&Channel) -> T,
) -> Finished<T> {
    let mut pool = Pool::new(limits, |(), channel| work(channel));
    pool.add(());
    loop {
        if let Some(((), finished)) = pool.advance(stop).pop() {
            return finished;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: Limits = Limits { workers: 1, time: Duration::from_millis(300), memory: u64::MAX };

    fn outcome(work: impl Fn(&Channel) -> u32) -> (Result<u32, Loss>, String) {
        let Finished { result, failure, .. } = run_one(LIMITS, &Stop::default(), work);
        (result, failure.unwrap_or_default())
    }

    fn spin() -> u32 {
        loop {
            std::hint::spin_loop();
        }
    }

    #[test]
    fn only_cpu_time_counts_against_the_limit() {
        assert_eq!(outcome(|_| spin()), (Err(Loss::OutOfTime), String::new()));
        let sleep = |_: &Channel| {
            std::thread::sleep(2 * LIMITS.time);
            1
        };
        assert_eq!(outcome(sleep), (Ok(1), String::new()));
    }

    #[test]
    fn the_last_draft_counts_but_hides_no_crash() {
        let after_drafts = |end: fn() -> u32| {
            outcome(|channel| {
                (1..=2).for_each(|draft| channel.send_draft(&draft));
                end()
            })
        };
        assert_eq!(after_drafts(|| 3), (Ok(3), String::new()));
        assert_eq!(after_drafts(spin), (Ok(2), String::new()));
        assert_eq!(after_drafts(|| std::process::abort()), (Ok(2), "the worker was killed by SIGABRT".into()));
        let (result, failure) = after_drafts(|| panic!("a bug"));
        assert!(result == Ok(2) && failure.contains("panicked at src/") && failure.ends_with("a bug"), "{failure}");
    }

    #[test]
    fn workers_keep_to_stretches_of_jobs() {
        let mut pool = Pool::new(Limits { workers: 2, ..LIMITS }, |_: &usize, _| std::process::id());
        (0..256).for_each(|job| pool.add(job));
        let mut workers = BTreeMap::new();
        while !pool.is_idle() {
            workers.extend(pool.advance(&Stop::default()).into_iter().map(|(job, it)| (job, it.result.unwrap())));
        }
        let workers = Vec::from_iter(workers.into_values());
        // Each change of worker halves what was left.
        assert!(workers.len() == 256 && (2..=10).contains(&workers.chunk_by(u32::eq).count()), "{workers:?}");
    }

    #[test]
    fn a_failure_outlasts_the_time_limit() {
        let work = |channel: &Channel| {
            channel.fail("it broke");
            spin()
        };
        assert_eq!(outcome(work), (Err(Loss::OutOfTime), "it broke".into()));
    }

    #[test]
    fn a_draft_that_cannot_be_read_is_a_failure() {
        let work = |channel: &Channel| {
            channel.send_draft(&"no number");
            spin()
        };
        let (result, failure) = outcome(work);
        assert!(result == Err(Loss::Failed) && failure.contains("could not be read"), "{failure}");
    }
}
