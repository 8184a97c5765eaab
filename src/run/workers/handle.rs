//! A worker as its parent sees it.

use super::child::{self, Channel, Orders};
use super::{Finished, Limits, Loss, Message, Stop};
use crate::cpu;
use nix::sys::signal::{SigHandler, Signal, kill, signal};
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::{ForkResult, Pid, fork, getpid};
use serde::de::DeserializeOwned;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

pub struct Worker<T> {
    /// None once it has been reaped.
    pid: Option<Pid>,
    orders: PipeWriter,
    messages: PipeReader,
    /// The start of a message whose end has not come yet.
    partial: Vec<u8>,
    /// How many jobs had been added when it was forked. It cannot be given a later one.
    inherited: usize,
    /// The CPU time of the jobs that it has finished, if there are any.
    spent: Option<Duration>,
    /// How long the parent has waited for the job in hand.
    pub waited: Duration,
    draft: Option<T>,
    failure: Option<String>,
}

impl<T: DeserializeOwned> Worker<T> {
    /// `serve` runs in the new process, and starts on its first job unasked.
    pub fn spawn(inherited: usize, serve: impl FnOnce(Orders, &Channel) -> io::Result<()>) -> io::Result<Self> {
        let ((read_orders, orders), (messages, write_messages), parent) = (io::pipe()?, io::pipe()?, getpid());
        // Were it inherited as ignored, the kernel would not keep how a worker ended.
        // SAFETY: the default disposition runs no code.
        unsafe { signal(Signal::SIGCHLD, SigHandler::SigDfl) }?;
        // SAFETY: this process has one thread, so the child inherits no lock that is held.
        match unsafe { fork() }? {
            ForkResult::Parent { child } => {
                let (partial, spent, waited, draft, failure) = Default::default();
                Ok(Self { pid: Some(child), orders, messages, partial, inherited, spent, waited, draft, failure })
            }
            ForkResult::Child => {
                drop((orders, messages));
                child::run(parent, write_messages, |channel| serve(Orders(read_orders), channel))
            }
        }
    }

    /// Gives it the job of this number, if it is alive and has inherited that job.
    pub fn start(&mut self, job: usize) -> bool {
        self.waited = Duration::ZERO;
        self.pid.is_some() && job < self.inherited && self.orders.write_all(&job.to_ne_bytes()).is_ok()
    }

    pub fn is_on_first_job(&self) -> bool {
        self.spent.is_none()
    }

    pub fn pipe(&self) -> BorrowedFd<'_> {
        self.messages.as_fd()
    }

    /// Reads once from a pipe that is ready, so it never blocks. Gives the job's outcome if that is the end of it.
    pub fn receive(&mut self, limits: Limits, stop: &Stop) -> Option<Finished<T>> {
        let mut buffer = [0; 1 << 14];
        let count = match self.messages.read(&mut buffer) {
            Ok(0) => return Some(self.bury(limits, stop)),
            Ok(count) => count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return None,
            Err(error) => return Some(self.abandon_as_garbled(&error)),
        };
        for piece in buffer[..count].split_inclusive(|&byte| byte == b'\n') {
            self.partial.extend_from_slice(piece);
            if !piece.ends_with(b"\n") {
                break;
            }
            match serde_json::from_slice(&std::mem::take(&mut self.partial)) {
                Ok(Message::Draft(draft)) => self.draft = Some(draft),
                Ok(Message::Failure(failure)) => self.fail(failure),
                Ok(Message::Done { result, time }) => {
                    (self.draft, self.spent) = (None, Some(self.spent.unwrap_or_default() + time));
                    return Some(Finished { result: Ok(result), failure: self.failure.take(), time });
                }
                Err(error) => return Some(self.abandon_as_garbled(&error)),
            }
        }
        None
    }

    pub fn abandon_as_hanging(&mut self, backstop: Duration) -> Finished<T> {
        self.fail(format!(
            "the worker or its solver hangs: {:.0} seconds have passed, and it has not used up its CPU time",
            backstop.as_secs_f64()
        ));
        self.abandon(Loss::Failed)
    }

    fn abandon_as_garbled(&mut self, error: &dyn std::error::Error) -> Finished<T> {
        self.fail(format!("a message of the worker could not be read: {error}"));
        self.abandon(Loss::Failed)
    }

    pub fn abandon(&mut self, loss: Loss) -> Finished<T> {
        self.kill();
        let (_, time) = self.reap();
        self.lost(loss, time)
    }

    /// For a worker whose pipe has closed. It is ending by itself, and a kill now would hide why.
    fn bury(&mut self, limits: Limits, stop: &Stop) -> Finished<T> {
        let (status, time) = self.reap();
        let how = match status {
            Some(WaitStatus::Signaled(_, cpu::HardLimit::SIGNAL, _)) => {
                return self.lost(Loss::OutOfTime, time.max(limits.time));
            }
            Some(WaitStatus::Exited(_, child::OUT_OF_MEMORY)) => return self.lost(Loss::OutOfMemory, time),
            // The signal that stops the run may have been sent to all its processes.
            Some(WaitStatus::Signaled(..)) if stop.signal().is_some() => return self.lost(Loss::Stopped, time),
            Some(WaitStatus::Signaled(_, signal, _)) => format!("was killed by {signal}"),
            Some(WaitStatus::Exited(_, status)) => format!("ended with status {status}"),
            _ => "was lost".into(),
        };
        self.fail(format!("the worker {how}"));
        self.lost(Loss::Failed, time)
    }

    fn fail(&mut self, failure: String) {
        self.failure.get_or_insert(failure);
    }

    fn lost(&mut self, loss: Loss, time: Duration) -> Finished<T> {
        Finished { result: self.draft.take().ok_or(loss), failure: self.failure.take(), time }
    }
}

impl<T> Worker<T> {
    fn kill(&self) {
        if let Some(pid) = self.pid {
            let _ = kill(pid, Signal::SIGKILL);
        }
    }

    /// How it ended, and the CPU time of its last job.
    fn reap(&mut self) -> (Option<WaitStatus>, Duration) {
        let Some(pid) = self.pid.take() else { return (None, Duration::ZERO) };
        let (status, total) = cpu::time_of_reaped(|| waitpid(pid, None).ok());
        (status, total.saturating_sub(self.spent.unwrap_or_default()))
    }
}

impl<T> Drop for Worker<T> {
    fn drop(&mut self) {
        self.kill();
        self.reap();
    }
}
