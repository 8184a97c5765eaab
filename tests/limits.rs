//! The time and memory limits hold, and no process outlives the run.

mod support;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;
use support::{NEEDLE, SHIFT_ONE, Scratch, TIMES_TWO, pair};

/// Only a failing test waits this long. The mocks sleep for longer.
const PATIENCE: Duration = Duration::from_secs(60);
const HANG: &str = "exec sleep 100";

/// A solver that ignores polite signals and starts a child. Both hold a named pipe, which closes when both are gone.
struct Mock {
    scratch: Scratch,
    pipe: Receiver<String>,
}

impl Mock {
    fn that(then: &str) -> Self {
        let script = format!("trap '' INT TERM HUP\nexec 3>alive\nsleep 100 >/dev/null &\necho started >&3\n{then}\n");
        let pairs = NEEDLE.to_string() + &pair("", TIMES_TWO, SHIFT_ONE);
        let scratch = Scratch::with(&[("f.ll", &pairs), ("mock", &script)]);
        assert_eq!(scratch.tool("mkfifo", &["alive"]).status, 0);
        let (path, (lines, pipe)) = (scratch.path("alive"), channel());
        std::thread::spawn(move || {
            BufReader::new(std::fs::File::open(path).unwrap()).lines().try_for_each(|line| lines.send(line.unwrap()))
        });
        Self { scratch, pipe }
    }

    fn await_start(&self) {
        assert_eq!(self.pipe.recv_timeout(PATIENCE).as_deref(), Ok("started"));
    }

    fn assert_gone(&self) {
        let end = std::iter::repeat_with(|| self.pipe.recv_timeout(PATIENCE)).find_map(Result::err);
        assert_eq!(end, Some(RecvTimeoutError::Disconnected), "a process was left behind");
    }
}

#[test]
fn a_hanging_solver_costs_one_unknown_and_is_ended() {
    for limit in ["--timeout=3", "-smt-to=3000"] {
        let mock = Mock::that(HANG);
        let run = mock.scratch.report(&["f.ll", "--solver", "sh mock", "--jobs", "1", "--allow", "unknown", limit]);
        assert_eq!(run.each("verdict"), ["unknown", "proved"]);
        run.assert_first_reason_has("time limit");
        assert_eq!(run.status, 0);
        mock.await_start();
        mock.assert_gone();
    }
}

#[test]
fn the_child_of_a_crashed_solver_is_ended() {
    let mock = Mock::that("kill -KILL $$");
    assert_eq!(mock.scratch.report(&["f.ll", "--solver", "sh mock"]).each("verdict"), ["unknown", "proved"]);
    mock.await_start();
    mock.assert_gone();
}

#[test]
fn a_worker_that_dies_is_replaced() {
    // The solver's parent is the worker.
    let mock = Mock::that("kill -KILL $PPID");
    let run = mock.scratch.report(&["f.ll", "--solver", "sh mock", "--jobs", "1"]);
    assert_eq!(run.each("verdict"), ["unknown", "proved"]);
    run.assert_first_reason_has("SIGKILL");
    mock.await_start();
    mock.assert_gone();
}

#[test]
fn stopping_the_run_ends_its_solvers_and_leaves_a_report() {
    for signal in [Signal::SIGINT, Signal::SIGTERM] {
        let mock = Mock::that(HANG);
        let mut run =
            mock.scratch.command(&["f.ll", "--solver", "sh mock", "--output", "partial.json"]).spawn().unwrap();
        mock.await_start();
        kill(Pid::from_raw(run.id() as i32), signal).unwrap();
        assert_eq!(run.wait().unwrap().signal(), Some(signal as i32));
        mock.assert_gone();
        let partial = mock.scratch.refines(&["report", "partial.json", "--format", "json", "--allow", "unknown"]);
        partial.assert_first_reason_has("stopped");
        assert_eq!(partial.status, 2);
    }
}

#[test]
fn an_outside_solver_is_under_the_memory_limit() {
    let scratch = Scratch::with(&[("f.ll", NEEDLE), ("mock", "ulimit -d > kilobytes")]);
    scratch.check(&["f.ll", "--solver", "sh mock", "--memory-limit", "300"]);
    assert_eq!(std::fs::read_to_string(scratch.path("kilobytes")).unwrap().trim(), (300 * 1024).to_string());
}

#[test]
fn reaching_the_memory_limit_costs_one_unknown() {
    // A multiplier this wide has millions of gates.
    let huge = NEEDLE.replace("i32", "i4096").replace("40503", "%x");
    let scratch = Scratch::with(&[("f.ll", &(huge + NEEDLE.replace("_needle", "_small").as_str()))]);
    let run = scratch.report(&["f.ll", "--memory-limit", "150", "--jobs", "1"]);
    assert_eq!(run.each("verdict"), ["unknown", "refuted"], "{}", run.stdout);
    run.assert_first_reason_has("memory limit");
}
