//! `refines run` with clang, opt and rustc, alone and inside a build.

use crate::support;
use crate::support::{Run, Scratch};
use std::process::Command;

const REFINES: &str = env!("CARGO_BIN_EXE_refines");
const SOURCE: &str = "static int twice(int x) { return x * 2; }\n\
    int f(int a, int b) {\n  int sum = twice(a);\n  return b > 0 ? sum + b : sum;\n}\n";
const MAIN: &str = "int f(int, int);\nint main(void) { return f(1, 5); }\n";

/// The plugins are built once for all the tests.
fn command(scratch: &Scratch, program: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(scratch.path("")).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command
}

fn run_command(scratch: &Scratch, compiler: &[&str]) -> Command {
    command(scratch, REFINES, &[&["run", "--format", "json", "--timeout", "120", "--"], compiler].concat())
}

fn run(scratch: &Scratch, compiler: &[&str]) -> Run {
    Run::of(&mut run_command(scratch, compiler))
}

fn files(scratch: &Scratch) -> Vec<(std::ffi::OsString, Vec<u8>)> {
    let entries = std::fs::read_dir(scratch.path("")).unwrap().map(Result::unwrap);
    let mut files: Vec<_> = entries.map(|entry| (entry.file_name(), std::fs::read(entry.path()).unwrap())).collect();
    files.sort();
    files
}

#[test]
fn clang_writes_what_it_would_have_and_each_pass_has_a_place() {
    let arguments = ["-O2", "-g", "-fdebug-compilation-dir=.", "-MD", "-c", "f.c"];
    let [checked, plain] = [(); 2].map(|()| Scratch::with(&[("f.c", SOURCE)]));
    let result = run(&checked, &[&["clang"], &arguments[..]].concat());
    assert_eq!(result.status, 0, "{result:#?}");
    assert!(result.each("step").contains(&"InlinerPass".into()));
    assert!(result.each("location").contains(&serde_json::json!({"file": "f.c", "line": 2})));
    assert_eq!(plain.tool("clang", &arguments).status, 0);
    assert!(files(&checked) == files(&plain));
}

#[test]
fn without_the_plugin_the_steps_are_the_same() {
    let scratch = Scratch::with(&[("f.c", SOURCE)]);
    let compiler = ["clang", "-O2", "-c", "f.c"];
    let logged =
        Run::of(run_command(&scratch, &compiler).env("CXX", "false").env("XDG_CACHE_HOME", scratch.path("cache")));
    let plugged = run(&scratch, &compiler);
    assert!(logged.stderr.contains("apt-get install llvm-") && !plugged.stderr.contains("apt-get"), "{plugged:#?}");
    // Releases from 19 on delete a dead function between passes, which LLVM's log does not show until the next one.
    let steps = |run: &Run| {
        Vec::from_iter(run.each("function").into_iter().zip(run.each("step")).filter(|it| it.0 != "@twice"))
    };
    assert_eq!((logged.status, steps(&logged)), (0, steps(&plugged)));
}

#[test]
fn opt_may_read_standard_input() {
    let scratch = Scratch::with(&[("f.ll", &support::function("f", support::TIMES_TWO))]);
    let mut command = run_command(&scratch, &["opt", "-passes=instcombine", "-S", "-o", "out.ll"]);
    let result = Run::of(command.stdin(std::fs::File::open(scratch.path("f.ll")).unwrap()));
    assert_eq!((result.status, result.each("step")), (0, vec!["InstCombinePass".into()]));
    assert!(scratch.read("out.ll").contains("shl"));
}

#[test]
fn the_guilty_pass_is_named() {
    let scratch = Scratch::with(&[("f.ll", "")]);
    let dump =
        |pass, body| format!("*** IR Dump After {pass} on f ***\n; ModuleID = 'f'\n{}", support::function("f", body));
    scratch.write(
        "log",
        dump("First", support::TIMES_TWO).replace("After", "Before") + &dump("Guilty", support::SHIFT_TWO),
    );
    scratch
        .program("opt", "case \"$*\" in --version) echo LLVM version 19.1.0;; *-print-after-all*) cat log >&2;; esac");
    let result = run(&scratch, &["./opt", "f.ll"]);
    assert_eq!((result.status, result.each("step")), (1, vec!["Guilty".into()]));
}

#[test]
fn rustc_is_checked_and_leaves_only_its_own_files() {
    let scratch =
        Scratch::with(&[("lib.rs", "#[no_mangle]\npub fn f(x: u32) -> u32 { if x > 9 { x / 4 } else { x * 2 } }\n")]);
    let result = run(&scratch, &["rustc", "-O", "--crate-type=lib", "--emit=obj=f.o", "lib.rs"]);
    // A toolchain may be ahead of the releases of LLVM that are known.
    if result.status == 2 {
        return result.assert_rejected(&["this is LLVM"]);
    }
    assert!(result.status != 1 && result.each("verdict").contains(&"proved".into()), "{result:#?}");
    assert_eq!(files(&scratch).into_iter().map(|(name, _)| name).collect::<Vec<_>>(), ["f.o", "lib.rs"]);
}

#[test]
fn a_failure_of_the_compiler_is_shown() {
    let scratch = Scratch::with(&[("broken.c", "int f( {"), ("f.c", SOURCE)]);
    run(&scratch, &["clang", "-c", "broken.c"]).assert_rejected(&["broken.c:1", "`clang` failed"]);
    run(&scratch, &["clang", "-E", "f.c"]).assert_rejected(&["optimises nothing"]);
    run(&scratch, &["ld", "f.o"]).assert_rejected(&["`ld` is not clang"]);
}

#[test]
fn a_parallel_build_works_and_leaves_a_report() {
    let makefile = "CFLAGS = -O2\nprogram: f.o main.o\n\t$(CC) f.o main.o -o program\n";
    let scratch = Scratch::with(&[("f.c", SOURCE), ("main.c", MAIN), ("Makefile", makefile)]);
    let compiler = format!("CC={REFINES} run --timeout 120 --results results -- clang");
    let mut counts = Vec::new();
    for _ in 0..2 {
        let built = Run::of(&mut command(&scratch, "make", &["-sB", "-j2", &compiler]));
        assert_eq!((built.status, &*built.stdout, &*built.stderr), (0, "", ""));
        let report = scratch.refines(&["report", "results", "--format", "json"]);
        assert_eq!(report.status, 0, "{report:#?}");
        assert!(["f.c", "main.c"].iter().all(|&file| report.each("file").contains(&file.into())));
        counts.push(report.each("file").len());
    }
    assert_eq!((counts[0], scratch.tool("./program", &[]).status), (counts[1], 7));
}

#[test]
fn in_a_build_output_and_status_are_the_compilers() {
    let scratch = Scratch::with(&[("broken.c", "int f( {"), ("f.c", SOURCE)]);
    for arguments in [&["-E", "f.c"][..], &["-c", "broken.c"], &["--version"], &["-O2", "-S", "f.c", "-o", "-"]] {
        let ours =
            Run::of(&mut command(&scratch, REFINES, &[&["run", "--results", "r", "--", "clang"], arguments].concat()));
        let plain = scratch.tool("clang", arguments);
        assert_eq!((ours.status, ours.stdout, ours.stderr), (plain.status, plain.stdout, plain.stderr));
    }
    let report = scratch.refines(&["report", "r", "--format", "json"]);
    assert!(report.each("file").iter().all(|file| file == "f.c"), "{report:#?}");
    assert_eq!(report.json()["errors"], serde_json::json!(["error: `clang -c broken.c` failed with exit status: 1\n"]));
}

#[test]
fn a_file_without_optimisation_is_refined_by_the_same_with_it() {
    let source = format!("{SOURCE}int g(int *p) {{ return f(p[0], 3) + twice(p[1]); }}\n");
    let scratch = Scratch::with(&[("f.c", &source)]);
    for level in ["O0", "O2"] {
        let arguments =
            [&format!("-{level}"), "-fno-strict-aliasing", "-S", "-emit-llvm", "f.c", "-o", &format!("{level}.ll")];
        assert_eq!(scratch.tool("clang", &arguments).status, 0);
    }
    let result = scratch.report(&["O0.ll", "O2.ll"]);
    assert_eq!(result.status, 0, "{result:#?}");
    assert_eq!(result.each("function"), ["f", "g", "@f", "@g", "@twice"]);
}

#[test]
fn changes_to_the_module_are_shown_with_and_without_the_plugin() {
    let module = "@dead = internal global i8 0\ndefine void @api() {\n  ret void\n}\n";
    let scratch = Scratch::with(&[("f.ll", module)]);
    let compiler = ["opt", "-passes=globaldce,internalize", "-disable-output", "f.ll"];
    let logged =
        Run::of(run_command(&scratch, &compiler).env("CXX", "false").env("XDG_CACHE_HOME", scratch.path("cache")));
    for result in [run(&scratch, &compiler), logged] {
        assert_eq!(result.status, 0, "{result:#?}");
        assert_eq!(result.each("function"), ["api", "@api", "@dead"]);
        assert_eq!(result.each("step"), ["InternalizePass", "InternalizePass", "GlobalDCEPass"]);
    }
}
