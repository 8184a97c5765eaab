//! An outside solver's process. It is held to a CPU time, and neither it nor what it starts outlives this process.

use crate::cpu::{self, HardLimit};
use nix::errno::Errno;
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

/// So many bytes of its standard error are kept, to say why it failed.
const MAX_COMPLAINT: usize = 1 << 10;
/// How long a solver whose input has ended may take to exit by itself.
const GRACE: Duration = Duration::from_secs(2);

/// Reading gives its output. Meanwhile its input is fed and its standard error drained, so no pipe can fill up and
/// leave both sides waiting.
pub struct Process {
    child: Child,
    unsent: VecDeque<u8>,
    complaint: Vec<u8>,
    /// The CPU time that it may use and that has not been charged yet.
    limit: Duration,
    group: Group,
}

pub struct Ending {
    pub status: ExitStatus,
    pub is_out_of_time: bool,
    /// The start of its standard error.
    pub complaint: String,
}

/// A process group, led by a shell that kills the group once its input ends. Only this process holds that pipe, so the
/// group goes with it even after SIGKILL.
struct Group(Child);

impl Group {
    fn new() -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "trap '' HUP INT TERM; read -r _; kill -KILL 0"]).process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }

    fn id(&self) -> i32 {
        self.0.id() as i32
    }

    fn kill(&self) {
        let _ = killpg(Pid::from_raw(self.id()), Signal::SIGKILL);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
        let _ = self.0.wait();
    }
}

/// The timer is fine-grained, but holds for one process. The coarse limit is inherited, as by the solver behind a script.
fn limit_this_process(limit: Duration) -> io::Result<()> {
    let (inherited, ceiling) = getrlimit(Resource::RLIMIT_CPU)?;
    // The limit is met with SIGKILL, which no solver catches and which leaves no core file.
    let seconds = (limit.as_secs() + 2).min(inherited).min(ceiling);
    let _ = setrlimit(Resource::RLIMIT_CPU, seconds, seconds);
    cpu::signal_after(limit)
}

impl Process {
    pub fn start(words: &[String], limit: Duration) -> io::Result<Self> {
        let (group, mut command) = (Group::new()?, Command::new(&words[0]));
        command.args(&words[1..]).process_group(group.id());
        // SAFETY: between `fork` and `exec` it only makes system calls.
        unsafe { command.pre_exec(move || limit_this_process(limit)) };
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        fcntl(child.stdin.as_ref().expect("it is piped"), FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        Ok(Self { child, unsent: VecDeque::new(), complaint: Vec::new(), limit, group })
    }

    /// The text goes out while the reply is waited for.
    pub fn send(&mut self, text: &str) {
        self.unsent.extend(text.as_bytes());
    }

    /// Ends it and all that it has started, and charges its time to this thread. With `is_awaited` it may first exit by
    /// itself: a script passes on the status and the time of the solver behind it only then.
    pub fn end(mut self, is_awaited: bool) -> io::Result<Ending> {
        self.child.stdin = None;
        let latest = Instant::now() + if is_awaited { GRACE } else { Duration::ZERO };
        let (status, spent) = cpu::time_of_reaped(|| {
            let mut pause = Duration::from_micros(100);
            while Instant::now() < latest && self.child.try_wait()?.is_none() {
                std::thread::sleep(pause);
                pause += pause / 2;
            }
            self.group.kill();
            // It may have left the group.
            self.child.kill()?;
            self.child.wait()
        });
        let status = status?;
        let is_out_of_time = spent >= self.limit || status.signal() == Some(HardLimit::SIGNAL as i32);
        // The timer goes by the kernel's ticks, and may be a little early.
        cpu::charge(if is_out_of_time { spent.max(self.limit) } else { spent });
        self.pump(PollTimeout::ZERO)?;
        Ok(Ending { status, is_out_of_time, complaint: String::from_utf8_lossy(&self.complaint).into() })
    }

    /// Waits for one of the pipes, serves input and standard error, and says whether there is output or its end.
    fn pump(&mut self, timeout: PollTimeout) -> io::Result<bool> {
        let Child { stdin, stdout, stderr, .. } = &self.child;
        let mut pipes = [
            stdin.as_ref().filter(|_| !self.unsent.is_empty()).map(|it| PollFd::new(it.as_fd(), PollFlags::POLLOUT)),
            stdout.as_ref().map(|it| PollFd::new(it.as_fd(), PollFlags::POLLIN)),
            stderr.as_ref().map(|it| PollFd::new(it.as_fd(), PollFlags::POLLIN)),
        ];
        let is_open = pipes.each_ref().map(Option::is_some);
        let mut open: Vec<_> = pipes.iter_mut().filter_map(Option::take).collect();
        match poll(&mut open, timeout) {
            Ok(_) | Err(Errno::EINTR) => {}
            Err(error) => return Err(error.into()),
        }
        let mut ready = open.iter().map(|pipe| pipe.any() == Some(true));
        let [takes_input, has_output, complains] = is_open.map(|is_open| is_open && ready.next() == Some(true));
        if takes_input {
            self.feed();
        }
        if complains {
            self.drain()?;
        }
        Ok(has_output)
    }

    fn feed(&mut self) {
        let Some(input) = &mut self.child.stdin else { return };
        match input.write(self.unsent.as_slices().0) {
            Ok(count) => drop(self.unsent.drain(..count)),
            Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {}
            // It has stopped reading, and its output may say why.
            Err(_) => self.child.stdin = None,
        }
    }

    fn drain(&mut self) -> io::Result<()> {
        let mut buffer = [0; 1 << 14];
        match self.child.stderr.as_mut().map_or(Ok(0), |pipe| pipe.read(&mut buffer))? {
            0 => self.child.stderr = None,
            count => self.complaint.extend(&buffer[..count.min(MAX_COMPLAINT - self.complaint.len())]),
        }
        Ok(())
    }

    /// Whether all that was sent has gone into its pipe.
    pub fn has_taken_all(&self) -> bool {
        self.unsent.is_empty()
    }
}

impl Read for Process {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        const PERIOD: u16 = 200;
        let mut has_exited = false;
        // A child of its own may keep the pipe open after it has died.
        while !self.pump(if has_exited { PollTimeout::ZERO } else { PERIOD.into() })? {
            if has_exited {
                return Ok(0);
            }
            let (status, spent) = cpu::time_of_reaped(|| self.child.try_wait());
            cpu::charge(spent);
            self.limit = self.limit.saturating_sub(spent);
            has_exited = status?.is_some();
        }
        self.child.stdout.as_mut().map_or(Ok(0), |pipe| pipe.read(buffer))
    }
}
