//! The limits on time, memory and disk space hold, and no process outlives the run.

use crate::support;
use crate::support::{NEEDLE, SHIFT_ONE, Scratch, TIMES_TWO, pair};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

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
    let huge = NEEDLE.replace("i32", "i1024").replace("40503", "%x");
    let scratch = Scratch::with(&[("f.ll", &(huge + NEEDLE.replace("_needle", "_small").as_str()))]);
    let run = scratch.report(&["f.ll", "--memory-limit", "150", "--jobs", "1"]);
    assert_eq!(run.each("verdict"), ["unknown", "refuted"], "{}", run.stdout);
    run.assert_first_reason_has("memory limit");
}

fn in_shell(scratch: &Scratch, script: &str) -> support::Run {
    scratch.tool("sh", &["-c", script, env!("CARGO_BIN_EXE_refines")])
}

#[test]
fn a_closed_pipe_or_a_full_device_is_an_error() {
    let scratch = Scratch::with(&[("f.ll", &pair("", TIMES_TWO, SHIFT_ONE))]);
    for arguments in [&["check", "f.ll"][..], &["convert", "f.ll"], &["graph", "f.ll"], &["ops", "llvm.add"]] {
        let (closed, full) = (std::io::pipe().unwrap().1, std::fs::File::create("/dev/full").unwrap());
        for (out, cause) in [(Stdio::from(closed), "Broken pipe"), (full.into(), "No space left")] {
            let mut command = Command::new(env!("CARGO_BIN_EXE_refines"));
            support::Run::of(command.args(arguments).current_dir(scratch.path("")).stdout(out))
                .assert_rejected(&[cause]);
        }
    }
}

#[test]
fn a_file_that_cannot_be_written_whole_stays_as_it_was() {
    let scratch = Scratch::with(&[("f.ll", NEEDLE)]);
    for option in ["--output", "--write-baseline"] {
        scratch.write("out/kept.json", "earlier");
        // No file may grow, as on a full disk.
        let run =
            in_shell(&scratch, &format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" check f.ll {option} out/kept.json"));
        assert!(run.status == 2 && run.stderr.contains("kept.json could not be written"), "{run:#?}");
        assert_eq!(scratch.read("out/kept.json"), "earlier");
        assert_eq!(std::fs::read_dir(scratch.path("out")).unwrap().count(), 1);
    }
}
