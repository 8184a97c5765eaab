//! The life of reports: each compilation leaves its own, and none outlives what it tells of.

use crate::support::{Run, SHIFT_ONE, Scratch, TIMES_TWO, pair};
use std::process::Command;

fn source(name: &str) -> String {
    format!("int {name}(int x) {{ int k = 2; return x * k; }}\n")
}

/// Runs a line of the shell, in which `build` stands for `refines run --results r`.
fn shell(scratch: &Scratch, line: &str) -> Run {
    let script = format!("build() {{ \"$REFINES\" run --timeout 120 --results $PWD/r \"$@\"; }}\n{line}\nexit $?");
    let mut bash = Command::new("bash");
    Run::of(bash.args(["-c", &script]).current_dir(scratch.path("")).env("REFINES", env!("CARGO_BIN_EXE_refines")))
}

fn report(scratch: &Scratch) -> Run {
    scratch.refines(&["report", "r", "--format", "json"])
}

fn functions(scratch: &Scratch) -> Vec<String> {
    let names = report(scratch).each("function").into_iter().map(|name| name.as_str().unwrap().to_string());
    names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

#[test]
fn a_file_replaces_its_report_and_another_input_does_not() {
    let scratch = Scratch::with(&[("f.c", &source("first")), ("g.c", &source("second")), ("h.c", &source("third"))]);
    shell(&scratch, "build -- gcc -O2 -c f.c; cp g.c f.c; build -- gcc -O2 -c f.c");
    assert_eq!(functions(&scratch), ["second"]);
    shell(&scratch, "rm -r r; for file in g.c h.c; do build -- gcc -O2 -xc -c - -o t.o < $file; done");
    assert_eq!(functions(&scratch), ["second", "third"]);
    shell(&scratch, "rm -r r; for name in g h; do echo -O2 -c $name.c > words; build -- gcc @words; done");
    assert_eq!(functions(&scratch), ["second", "third"]);
    assert!(report(&scratch).json()["cost"]["compile_seconds"].as_f64() > Some(0.0));
}

#[test]
fn a_compile_error_takes_the_place_of_the_report_until_it_is_mended() {
    let scratch = Scratch::with(&[("f.c", &source("f")), ("g.c", &source("g"))]);
    let broken =
        shell(&scratch, "build -- gcc -O2 -c g.c; build -- gcc -O2 -c f.c; echo WORD >> f.c; build -- gcc -O2 -c f.c");
    assert_eq!((broken.status, report(&scratch).status, functions(&scratch)), (1, 2, vec!["g".into()]));
    shell(&scratch, "build -- gcc -O2 -DWORD= -c f.c");
    assert_eq!((report(&scratch).status, functions(&scratch).len()), (0, 2));
}

#[test]
fn a_run_that_is_killed_leaves_no_clean_report() {
    for signal in ["KILL", "TERM"] {
        let scratch = Scratch::with(&[("f.c", &source("f"))]);
        scratch.program("cc", "gcc \"$@\"; if [ $1 = -O2 -a -n \"$SIGNAL\" ]; then kill -$SIGNAL $PPID; fi");
        let twice = |command| format!("{command} -- ./cc -O2 -c f.c && SIGNAL={signal} {command} -- ./cc -O2 -c f.c");
        for command in ["build", "$REFINES run --output r/alone.json"] {
            assert!(shell(&scratch, &format!("rm -rf r; {}", twice(command))).status > 128);
            let run = report(&scratch);
            assert!(run.status == 2 && run.each("verdict").is_empty(), "{run:#?}");
        }
    }
}

#[test]
fn a_function_need_only_be_in_one_compilation() {
    let scratch = Scratch::with(&[("f.c", &source("f")), ("g.c", &source("g"))]);
    let both = |options| format!("rm -rf r; for file in f.c g.c; do build {options} -- gcc -O2 -c $file; done");
    shell(&scratch, &both("--function f --function g"));
    assert_eq!(report(&scratch).status, 0);
    shell(&scratch, &both("--function f --function typo"));
    let run = report(&scratch);
    assert!(run.status == 2 && run.stderr.contains("--function typo") && !run.each("verdict").is_empty(), "{run:#?}");
}

#[test]
fn probes_and_what_was_not_compiled_again_are_named_and_fail_nothing() {
    let scratch = Scratch::with(&[("conftest.c", "broken"), ("CMakeFiles/CMakeTmp/t.c", &source("probe"))]);
    scratch.write("main.c", source("f") + "int main(void) { return 0; }\n");
    scratch.write("old.c", source("old"));
    shell(&scratch, "build -- gcc -c conftest.c; build -- gcc -O2 -c CMakeFiles/CMakeTmp/t.c; build -- gcc -qversion");
    shell(&scratch, "gcc -c old.c; build --function f -- gcc -O2 -c main.c; build -- gcc main.o");
    let unchecked = || report(&scratch).json()["unchecked"].to_string();
    assert_eq!((report(&scratch).status, functions(&scratch)), (0, vec!["f".into()]));
    assert!(unchecked().contains("test programs") && !unchecked().contains("compile again"), "{}", unchecked());
    shell(&scratch, "build -- gcc main.o old.o");
    assert!(unchecked().contains("compile again"), "{}", unchecked());
}

#[test]
fn an_error_replaces_every_older_output() {
    let scratch = Scratch::with(&[("good.ll", &pair("", TIMES_TWO, SHIFT_ONE)), ("empty.ll", ""), ("none/x.txt", "")]);
    let outputs = ["o.json", "o.xml", "o.sarif", "o.md", "o.html", "o.txt"];
    let options: Vec<_> = outputs.iter().flat_map(|name| ["--output", name]).collect();
    for (command, error) in [
        (&["check", "missing.ll"][..], "could not be read"),
        (&["check", "empty.ll"], "nothing to check"),
        (&["check", "good.ll", "--baseline", "missing"], "could not be read"),
        (&["run", "--timeout=1"], "is not clang"),
        (&["report", "none"], "nothing to report"),
    ] {
        outputs.iter().for_each(|name| scratch.write(name, "older"));
        let compiler: &[_] = if command[0] == "run" { &["--", "true"] } else { &[] };
        scratch.refines(&[command, &options, compiler].concat()).assert_rejected(&[error]);
        outputs.iter().for_each(|name| assert!(scratch.read(name).contains(error), "{command:?}: {name}"));
    }
}

#[test]
fn shards_of_different_inputs_do_not_merge() {
    let scratch = Scratch::with(&[("f.ll", &pair("", TIMES_TWO, SHIFT_ONE)), ("f.c", &source("f"))]);
    let check = |part| format!("$REFINES check f.ll --shard {part}/2 --output r/{part}.json");
    let build = |part| format!("build --shard {part}/2 -- gcc -O2 -c f.c");
    for (first, second) in [(check(1), check(2)), (build(1), build(2))] {
        shell(&scratch, &format!("rm -rf r; {first}; {second}"));
        assert_eq!(report(&scratch).status, 0);
        shell(&scratch, &format!("echo >> f.ll; echo >> f.c; {second}"));
        let run = report(&scratch);
        assert!(run.status == 2 && run.stderr.contains("different inputs"), "{run:#?}");
    }
}
