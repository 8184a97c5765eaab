//! The limits on time, memory and disk space hold, and no process outlives the run.

use crate::support;
use crate::support::{NEEDLE, SHIFT_ONE, SHIFT_TWO, Scratch, TIMES_TWO, pair};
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
const SPIN: &str = "while :; do :; done";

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
fn a_solver_that_uses_up_the_time_costs_one_unknown_and_is_ended() {
    // The second spins in a process of its own.
    for (limit, spin) in [("-smt-to=500", SPIN.to_string()), ("--timeout=0.5", format!("sh -c '{SPIN}'; exit 1"))] {
        let mock = Mock::that(&spin);
        let run = mock.scratch.report(&["f.ll", "--solver", "sh mock", "--jobs", "1", "--allow", "unknown", limit]);
        assert_eq!(run.each("verdict"), ["unknown", "proved"]);
        run.assert_first_reason_has("time limit");
        assert_eq!(run.status, 0);
        mock.await_start();
        mock.assert_gone();
    }
}

#[test]
fn time_in_which_nothing_computes_is_not_counted() {
    let scratch = Scratch::with(&[("f.ll", NEEDLE), ("mock", "sleep 2.5; exec z3 -in")]);
    assert_eq!(scratch.report(&["f.ll", "--solver", "sh mock", "--timeout", "2"]).each("verdict"), ["refuted"]);
}

#[test]
fn the_linked_z3_stops_at_the_time_limit_and_serves_the_next_pair() {
    let hard = NEEDLE.replace("i32", "i256").replace("40503", "%x");
    let scratch = Scratch::with(&[("f.ll", &(hard + &NEEDLE.replace("_needle", "_small")))]);
    let run = scratch.report(&["f.ll", "--without", "gates", "--timeout", "1.5", "--jobs", "1"]);
    assert_eq!((run.status, run.each("verdict")), (1, vec!["unknown".into(), "refuted".into()]), "{run:#?}");
    run.assert_first_reason_has("time limit");
    assert!(run.json()["errors"].is_null(), "{run:#?}");
}

/// Checks that the first pair ends as an error which nothing hides or keeps, and that the second is still checked.
fn assert_fails_with(mock: &Mock, limit: &str, text: &str) {
    let hiding = ["--allow=unknown", "--cache=kept", "--write-baseline=known.json", "--output=report.json"];
    let run =
        mock.scratch.report(&[&["f.ll", "--solver=sh mock", "--jobs=1", limit, "--format=json"], &hiding[..]].concat());
    assert_eq!((run.status, run.each("verdict")), (2, vec!["unknown".into(), "proved".into()]), "{run:#?}");
    assert!(
        run.json()["errors"][0].as_str().is_some_and(|it| it.contains("src_needle") && it.contains(text)),
        "{run:#?}"
    );
    assert_eq!(mock.scratch.refines(&["report", "report.json", "--allow=unknown"]).status, 2);
    assert!(!mock.scratch.path("known.json").exists());
    mock.await_start();
    mock.assert_gone();
    mock.scratch.write("mock", "echo unknown");
    let again = mock.scratch.report(&["f.ll", "--solver=sh mock", "--cache=kept", limit]);
    assert_eq!(again.each("cached"), [serde_json::Value::Null, true.into()]);
}

#[test]
fn a_solver_that_hangs_is_an_error() {
    assert_fails_with(&Mock::that(HANG), "--timeout=0.3", "hangs");
}

#[test]
fn a_solver_that_crashes_is_an_error_and_its_child_is_ended() {
    assert_fails_with(&Mock::that("sleep 100 & kill -KILL $$"), "--timeout=60", "ended without an answer");
}

#[test]
fn a_worker_that_dies_is_an_error_and_is_replaced() {
    // The solver's parent is the worker.
    for signal in ["KILL", "TERM", "ABRT"] {
        let mock = Mock::that(&format!("kill -{signal} $PPID; {HANG}"));
        assert_fails_with(&mock, "--timeout=60", &format!("killed by SIG{signal}"));
    }
}

#[test]
fn no_solver_outlives_a_parent_that_is_killed_outright() {
    let mock = Mock::that(HANG);
    let mut run = mock.scratch.command(&["f.ll", "--solver", "sh mock"]).spawn().unwrap();
    mock.await_start();
    run.kill().unwrap();
    run.wait().unwrap();
    mock.assert_gone();
}

#[test]
fn a_hangup_that_was_ignored_stays_ignored() {
    // The solver sends it to the parent and to the worker.
    let scratch = Scratch::with(&[("f.ll", NEEDLE), ("mock", "kill -HUP $PARENT $PPID; exec z3 -in")]);
    let run = in_shell(&scratch, "trap '' HUP; PARENT=$$ exec \"$0\" check f.ll --solver 'sh mock'");
    assert!(run.status == 1 && !run.stderr.contains("error"), "{run:#?}");
}

#[test]
fn what_was_found_before_a_stop_is_saved() {
    let mock = Mock::that(HANG);
    mock.scratch.write("f.ll", pair("_wrong", TIMES_TWO, SHIFT_TWO) + NEEDLE);
    let arguments = ["f.ll", "--solver=sh mock", "--jobs=1", "--save-failures=saved", "--without=explanation"];
    let mut run = mock.scratch.command(&arguments).stdout(Stdio::null()).spawn().unwrap();
    mock.await_start();
    kill(Pid::from_raw(run.id() as i32), Signal::SIGTERM).unwrap();
    run.wait().unwrap();
    let saved = mock.scratch.report(&["saved"]);
    assert_eq!((saved.each("function"), saved.each("verdict")), (vec!["src_wrong".into()], vec!["refuted".into()]));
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
    scratch.write("refuse.c", REFUSE_LIMITS);
    assert_eq!(scratch.tool("gcc", &["-shared", "-fPIC", "refuse.c", "-o", "refuse.so"]).status, 0);
    for (name, value) in [("RUST_BACKTRACE", "1"), ("LD_PRELOAD", "./refuse.so")] {
        let mut command = scratch.command(&["f.ll", "--memory-limit=80", "--jobs=1", "--format=json"]);
        let run = support::Run::of(command.env(name, value));
        assert_eq!(run.each("verdict"), ["unknown", "refuted"], "{run:#?}");
        run.assert_first_reason_has("memory limit");
        assert!(run.json()["errors"].is_null(), "{run:#?}");
    }
}

/// As macOS does for the size of the data.
const REFUSE_LIMITS: &str = "#include <errno.h>
static int refuse(void) { return errno = EINVAL, -1; }
int setrlimit(void) __attribute__((alias(\"refuse\")));
int setrlimit64(void) __attribute__((alias(\"refuse\")));
";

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
fn no_file_is_left_half_written() {
    let scratch = Scratch::with(&[("f.ll", NEEDLE)]);
    // An earlier report must not pass for this run's.
    for (option, left) in [("--output", ""), ("--write-baseline", "earlier")] {
        scratch.write("out/kept.json", "earlier");
        // No file may grow, as on a full disk.
        let run =
            in_shell(&scratch, &format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" check f.ll {option} out/kept.json"));
        assert!(run.status == 2 && run.stderr.contains("kept.json could not be written"), "{run:#?}");
        assert_eq!(scratch.read("out/kept.json"), left);
        assert_eq!(std::fs::read_dir(scratch.path("out")).unwrap().count(), 1);
    }
}

#[test]
fn a_full_disk_under_saved_files_is_an_error_that_keeps_the_report() {
    let scratch = Scratch::with(&[("f.ll", NEEDLE)]);
    for option in ["--save-failures", "--emit-smt", "--reproducer"] {
        let run = in_shell(
            &scratch,
            &format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" check f.ll --format json {option} out"),
        );
        assert_eq!(run.each("verdict"), ["refuted"], "{option}");
        assert!(run.json()["errors"][0].as_str().is_some_and(|it| it.contains("File too large")), "{run:#?}");
        assert_eq!(std::fs::read_dir(scratch.path("out")).unwrap().count(), 0, "{option}");
    }
}
