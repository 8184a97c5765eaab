//! The chain of steps under `refines run`, and the commands that run LLVM's passes in other ways than `clang -c`.

use crate::support::{Run, Scratch, TIMES_TWO, function};
use std::process::Command;

fn command(scratch: &Scratch, compiler: &str) -> Command {
    command_with(scratch, "--timeout 120", compiler)
}

fn command_with(scratch: &Scratch, options: &str, compiler: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_refines"));
    command.args(["run", "--format", "json"]).args(options.split(' ')).arg("--").args(compiler.split(' '));
    // The plugins are built once for all the tests.
    command.current_dir(scratch.path("")).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command
}

fn run(scratch: &Scratch, compiler: &str) -> Run {
    Run::of(&mut command(scratch, compiler))
}

fn without_plugin(scratch: &Scratch, compiler: &str) -> Run {
    Run::of(command(scratch, compiler).env("CXX", "false").env("XDG_CACHE_HOME", scratch.path("cache")))
}

fn has(run: &Run, field: &str, value: &str) -> bool {
    run.each(field).contains(&value.into())
}

/// Nothing is refuted, and there is no error.
fn assert_clean(run: &Run) {
    assert!([0, 3].contains(&run.status) && has(run, "verdict", "proved"), "{run:#?}");
}

#[test]
fn a_pass_that_hides_its_change_is_caught() {
    let body = "%d = sub i8 %x, 1\n  %p = insertvalue {i8, i8} zeroinitializer, i8 %d, 0\n  \
        %r = extractvalue {i8, i8} %p, 0\n  ret i8 %r";
    let module = function("g", body) + &function("f", body);
    let scratch = Scratch::with(&[("f.ll", &module), ("sly.cpp", include_str!("passes/sly.cpp"))]);
    let headers = scratch.tool("llvm-config", &["--includedir"]).stdout;
    let flags = ["-std=c++17", "-fno-rtti", "-shared", "-fPIC", "-w", "sly.cpp", "-o", "sly.so"];
    assert_eq!(scratch.tool("c++", &[&flags[..], &["-isystem", headers.trim()]].concat()).status, 0);
    let sly = |fault| {
        scratch.write("token", "");
        run(&scratch, &format!("opt -load-pass-plugin=./sly.so -passes=sly-{fault} f.ll -o out.bc"))
    };
    // The plugin does not hash the index, so only its last print shows that.
    for (fault, victim) in [("index", "f"), ("other", "g")] {
        let run = sly(fault);
        assert_eq!((run.status, run.each("function")), (1, vec![victim.into()]), "{run:#?}");
    }
    // The shared budget finds this at once, and its small allowance must not cut the explanation short.
    let chain: String = (1..=120).map(|at| format!("  %v{at} = xor i64 %v{}, %y\n", at - 1)).collect();
    let start = "define i1 @g(i64 noundef %x, i64 noundef %y) {\n  %v0 = sub i64 %x, %y\n";
    let end = "  %r = icmp ugt i64 %v120, 1000000007\n  ret i1 %r\n}\n";
    scratch.write("long.ll", [start, &chain, end, &function("f", body)].concat());
    let [shared, timed] = ["--jobs 1", "--timeout 120"].map(|options| {
        let opt = "opt -load-pass-plugin=./sly.so -passes=sly-other long.ll -o out.bc";
        Run::of(&mut command_with(&scratch, options, opt)).each("counterexample")
    });
    assert!(shared[0].is_object() && shared == timed, "{shared:#?}{timed:#?}");
    for (fault, error) in [("once", "did not give the same out.bc"), ("crash", "the token is gone")] {
        let run = sly(fault);
        assert!(run.status == 2 && run.stderr.contains(error), "{run:#?}");
    }
}

#[test]
fn a_source_that_changes_between_the_runs_is_an_error() {
    let scratch = Scratch::with(&[("f.c", "int f(int x) { return x * 2; }\nint main(void) { return 0; }\n")]);
    scratch
        .program("clang", "/usr/bin/env clang \"$@\" && case \"$*\" in -O2*) sed -i.old 's/x \\*/x * 3 */' f.c;; esac");
    for (arguments, output) in [("-c f.c", "f.o"), ("-S -emit-llvm f.c", "f.ll"), ("f.c -o program", "program")] {
        let run = run(&scratch, &format!("./clang -O2 {arguments}"));
        assert!(run.status == 2 && run.stderr.contains(&format!("did not give the same {output}")), "{run:#?}");
    }
}

#[test]
fn the_time_of_the_real_compilation_is_used_again() {
    let scratch = Scratch::with(&[("f.c", "int f(int x) { return x * 2 + __TIME__[7]; }\n")]);
    scratch.program("clang", "/usr/bin/env clang \"$@\" && case \"$*\" in -O2*) sleep 1;; esac");
    assert_clean(&Run::of(command(&scratch, "./clang -O2 -c f.c").env("TZ", "XYZ-5:30")));
}

#[test]
fn a_compiler_that_shows_no_pass_is_an_error() {
    let scratch = Scratch::with(&[("f.ll", &function("f", TIMES_TWO))]);
    scratch.program("opt", "exec /usr/bin/env opt \"$@\" 2>/dev/null");
    let run = run(&scratch, "./opt -passes=instcombine f.ll -o out.bc");
    assert!(run.status == 2 && run.stderr.contains("could not be logged"), "{run:#?}");
}

#[test]
fn opt_may_work_in_place_and_with_the_legacy_pass_manager() {
    for arguments in ["-passes=instcombine", "-passes=instcombine -S", "-enable-new-pm=0 -instcombine"] {
        for run in [run, without_plugin] {
            let scratch = Scratch::with(&[("f.ll", &function("f", TIMES_TWO))]);
            let run = run(&scratch, &format!("opt {arguments} f.ll -o ./f.ll"));
            // Later releases keep the legacy pass manager only for the passes of code generation.
            if !run.stderr.contains("Unknown command line argument") {
                assert_eq!((run.status, run.each("function")), (0, vec!["f".into()]), "{run:#?}");
            }
        }
    }
    let sunk = "target triple = \"x86_64-linux-gnu\"\ndefine i8 @f(i8 %x, i1 %c) {\n  %z = icmp eq i8 %x, 0\n  \
        br i1 %c, label %a, label %b\na:\n  %r = zext i1 %z to i8\n  ret i8 %r\nb:\n  ret i8 7\n}\n";
    assert_clean(&run(&Scratch::with(&[("f.ll", sunk)]), "opt -codegenprepare f.ll -o out.bc"));
}

#[test]
fn a_caller_that_a_pass_rewrites_has_a_result() {
    let module = "define internal i8 @read(i8* %p) {\n  %v = load i8, i8* %p\n  ret i8 %v\n}\n\
        define i8 @f(i8* %p) {\n  %v = call i8 @read(i8* %p)\n  ret i8 %v\n}\n";
    let run = run(&Scratch::with(&[("f.ll", module)]), "opt -passes=argpromotion f.ll -o out.bc");
    assert!(has(&run, "function", "f") && !has(&run, "verdict", "refuted"), "{run:#?}");
}

#[test]
fn stages_that_are_not_claimed_are_named() {
    let source = "int f(int *p) { return *p * 2; }\n__attribute__((optnone, noinline)) int g(void) { return 1; }\n";
    let scratch = Scratch::with(&[("f.c", source)]);
    let stages = [
        ("-fsanitize=memory", "instrumentation by MemorySanitizerPass"),
        ("--coverage", "instrumentation by GCOVProfilerPass"),
        ("-flto", "link-time passes, unless"),
        ("-g", "code generation"),
    ];
    for (option, stage) in stages {
        let run = run(&scratch, &format!("clang -O1 {option} -c f.c"));
        assert_clean(&run);
        assert!(["the front end", "optnone", stage].iter().all(|it| run.stdout.contains(it)), "{run:#?}");
    }
}

#[test]
fn passes_at_link_time_are_checked_with_lld() {
    let main = "int twice(int);\nint main(int count, char **words) { return twice(count); }\n";
    let scratch = Scratch::with(&[("main.c", main), ("twice.c", "int twice(int x) { return x * 2; }\n")]);
    for (kind, file) in [("full", "program"), ("thin", "main.c")] {
        let clang = format!("clang -O2 -flto={kind} -fuse-ld=lld-22");
        let at_once = run(&scratch, &format!("{clang} main.c twice.c -o program"));
        assert_eq!(scratch.tool("clang", &["-O2", &format!("-flto={kind}"), "-c", "main.c", "twice.c"]).status, 0);
        let link = format!("{clang} main.o twice.o -o program");
        for run in [at_once, run(&scratch, &link), without_plugin(&scratch, &link)] {
            assert_clean(&run);
            let mut steps = run.each("file").into_iter().zip(run.each("step")).zip(run.each("function"));
            assert!(steps.any(|it| it == ((file.into(), "InlinerPass".into()), "main".into())), "{run:#?}");
        }
    }
    scratch.program("other-ld", "[ \"$1\" = --version ] || exec ld.lld-22 \"$@\"");
    let other = run(&scratch, "clang -O2 -flto --ld-path=./other-ld main.c twice.c -o program");
    assert!(other.stdout.contains("link-time passes in other-ld"), "{other:#?}");
}

#[test]
fn rustc_may_merge_functions_and_print_while_it_compiles() {
    let twin = |name| format!("#[inline(never)]\npub fn {name}(x: u8) -> u8 {{ x / 4 }}\n");
    let scratch = Scratch::with(&[("source", &(twin("one") + &twin("other")))]);
    let run = run(&scratch, "rustc -O --crate-type rlib --print native-static-libs source");
    // A toolchain may be ahead of the releases of LLVM that are known.
    if !run.stderr.contains("this is LLVM") {
        assert_clean(&run);
        assert!(has(&run, "step", "MergeFunctionsPass") && !run.stdout.contains("the match between"), "{run:#?}");
    }
}

#[test]
fn recursion_that_becomes_a_loop_is_not_refuted() {
    let module = "define i8 @halvings(i8 noundef %x) readnone nounwind {
entry:
  %is_small = icmp ult i8 %x, 2
  br i1 %is_small, label %done, label %again
again:
  %half = lshr i8 %x, 1
  %rest = call i8 @halvings(i8 noundef %half)
  %all = add i8 %rest, 1
  ret i8 %all
done:
  ret i8 0
}
";
    let run = run(&Scratch::with(&[("f.ll", module)]), "opt -passes=tailcallelim f.ll -o f.bc");
    assert_eq!(run.each("verdict"), ["unknown"], "{run:#?}");
    run.assert_first_reason_has("the body of");
}

#[test]
fn the_plugin_names_what_llvm_only_numbers() {
    let module = "%0 = type { i8, i8 }
@0 = external global %0
define i8 @f(i8 %0, i8 %v3) {
  %2 = add i8 %0, 0
  %3 = load i8, i8* getelementptr (%0, %0* @0, i32 0, i32 1), !llvm.mem.parallel_loop_access !0
  %4 = mul i8 %3, 2
  %5 = xor i8 %4, %2
  %6 = sub i8 %5, %v3
  ret i8 %6
}
!0 = distinct !{!0}
";
    for opt in ["opt", "opt-22"] {
        let scratch = Scratch::with(&[("f.ll", module)]);
        // The step is saved because its metadata is not supported.
        let options = "--save-failures saved";
        let run =
            Run::of(&mut command_with(&scratch, options, &format!("{opt} -passes=instcombine f.ll -S -o out.ll")));
        assert_eq!(run.status, 3, "{run:#?}");
        let [before, after] = [0, 1].map(|side| scratch.read(run.each("saved")[0][side].as_str().unwrap()));
        // The first instruction has gone, and the shift has taken the place of the product.
        assert!(before.contains("%v4 = mul i8 %v3_, 2") && after.contains("%v4 = shl i8 %v3_, 1"), "{before}{after}");
        assert!(after.contains("%v6 = sub i8 %v5, %v3\n") && after.contains("@unnamed."), "{after}");
        run.assert_first_reason_has("parallel_loop_access");
        let path = run.each("saved")[0][1].as_str().unwrap().to_string();
        assert_eq!(scratch.tool(opt, &["-disable-output", &path]).status, 0, "{after}");
    }
}
