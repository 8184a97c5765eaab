//! What a build's report must show, and what must not fail it.

use crate::commands::{shell, unchecked};
use crate::support::{self, Run, Scratch};
use serde_json::{Value, json};

const MAIN: &str = "int main(int count, char **words) { int k = 2; return count * k; }\n";

/// Runs a line of the shell, in which `cc` puts a command under `refines run --results`, and then reports.
fn build(scratch: &Scratch, line: &str) -> Run {
    let line = format!("top=$PWD; cc() {{ $REFINES run --timeout 120 --results $top/results -- \"$@\"; }}\n{line}");
    shell(scratch, &line);
    scratch.refines(&["report", "results", "--format", "json"])
}

#[track_caller]
fn assert_whole(run: &Run) {
    assert!(run.json()["errors"] == Value::Null && !run.each("step").is_empty(), "{run:#?}");
}

#[test]
fn questions_to_a_compiler_are_no_errors() {
    let questions =
        "for q in --version --help -dumpversion -dumpmachine -v -print-search-dirs; do cc gcc $q; cc clang $q; done
        cc gcc -Q --help=target; cc gcc --target-help; cc gcc -dumpspecs; cc gcc --version -c m.c
        for q in --version --help; do cc opt $q; cc llc $q; cc rustc $q; done; cc rustc --print sysroot";
    assert_whole(&build(&Scratch::with(&[("m.c", MAIN)]), &format!("{questions}\ncc gcc -O1 -c m.c")));
}

#[test]
fn a_script_that_takes_clangs_messages_away_is_an_error() {
    let scratch = Scratch::with(&[("m.c", MAIN)]);
    scratch.program("quiet", "exec clang \"$@\" 2>&1");
    build(&scratch, "cc ./quiet -O2 -c m.c").assert_rejected(&["does not answer `-###`"]);
}

#[test]
fn other_constants_and_addresses_are_another_output() {
    for (source, words) in [
        ("extern int g[9]; int f(void) { return g[5]; }", "-c"),
        ("float f(float x) { return x * 5; }", "-c"),
        ("const char table[] = {5, 1};", "-S"),
        ("void f(void) { asm(\"->SIZE %0\" : : \"i\"(5)); }", "-S"),
    ] {
        let scratch = Scratch::with(&[("f.c", source)]);
        scratch.program("cc", "gcc \"$@\"; case $1 in -O2) sed -i s/5/7/ f.c;; esac");
        let run = shell(&scratch, &format!("run ./cc -O2 {words} f.c"));
        assert!(run.status == 2 && run.stderr.contains("other code than the real one"), "{source}: {run:#?}");
    }
}

#[test]
fn other_data_from_llc_is_another_output() {
    let module = format!("@g = global i32 12345\n{}", support::function("f", support::TIMES_TWO));
    let scratch = Scratch::with(&[("f.ll", &module)]);
    scratch.program("edit", "\"$@\" && if [ -f f.s ]; then sed -i s/12345/54321/ f.s; fi");
    let run = shell(&scratch, "run ./edit llc f.ll -o f.s");
    assert!(run.status == 2 && run.stderr.contains("other code than the real one"), "{run:#?}");
}

#[test]
fn unusual_commands_of_gcc_are_no_errors() {
    let marker = "int f(int x) { int k = 2; asm(\"\\n->SIZE %0\" : : \"i\"(4)); return x * k; }";
    let scratch = Scratch::with(&[("m.c", MAIN), ("marker.c", marker), ("h.h", "int g(void);\n")]);
    for line in [
        "run gcc -O2 -fverbose-asm -S marker.c",
        "gcc -O2 h.h -o only.h.gch; run gcc -O2 -include only.h -c m.c",
        "run gcc -O2 --coverage -c m.c",
    ] {
        assert_whole(&shell(&scratch, line));
    }
}

#[test]
fn clangs_front_end_may_have_its_input_anywhere() {
    let run = shell(&Scratch::with(&[("m.c", MAIN)]), "run clang -cc1 -O2 -emit-obj m.c -o m.o");
    assert!(run.status == 0 && run.each("file").contains(&"m.c".into()), "{run:#?}");
}

#[test]
fn the_bitcode_that_rustc_embeds_is_not_compared() {
    let scratch = Scratch::with(&[("lib.rs", "#[no_mangle]\npub fn f(x: u32) -> u32 { x / 4 }\n")]);
    let run = shell(&scratch, "run rustc -O --crate-type=lib --emit=link,asm,llvm-ir lib.rs");
    // A toolchain may be ahead of the releases of LLVM that are known.
    if !run.stderr.contains("this is LLVM") {
        assert_whole(&run);
    }
}

#[test]
fn the_second_run_of_clang_has_the_date_of_the_first() {
    let scratch = Scratch::with(&[("m.c", &format!("const char built[] = __DATE__;\n{MAIN}"))]);
    // The real run, and the `date` that tells its zone, are a day behind.
    scratch.program("cc", "TZ=WEST+12 exec clang \"$@\"");
    scratch.program("date", "echo -1200");
    assert_whole(&shell(&scratch, "TZ=EAST-12 PATH=$PWD:$PATH run ./cc -O2 -c m.c"));
}

#[test]
fn link_time_passes_are_found_behind_response_files_and_scripts() {
    let scratch = Scratch::with(&[("m.c", MAIN), ("words", "m.o"), ("all.ld", "INPUT(m.o)"), ("f.c", "int f;")]);
    for input in ["-Wl,@words", "all.ld"] {
        let run = shell(&scratch, &format!("clang -O2 -flto -c m.c; run clang -fuse-ld=lld-22 {input} -o linked"));
        assert!(run.each("file").contains(&"linked".into()), "{run:#?}");
    }
    for (line, stage) in [
        ("gcc -flto -c m.c; ar rc libm.a m.o; run gcc libm.a", "link-time optimisation by GCC"),
        (
            "clang -flto -c f.c; ar rcS libf.a f.o; ln -s $(command -v ld.lld-22) ld.lld; run gcc -B. -fuse-ld=lld m.c -L. -lf",
            "in a link that GCC drives",
        ),
        ("run gcc m.c", if cfg!(target_arch = "x86_64") { "of a linked program" } else { "and the output" }),
    ] {
        let run = shell(&scratch, line);
        assert!(unchecked(&run).contains(stage), "{run:#?}");
    }
}

#[test]
fn a_failure_stays_until_the_same_thing_is_made() {
    for (failing, other) in [
        ("./cc -c m.c", "./cc -MM m.c"),
        ("./cc m.o", "./cc --version"),
        ("./opt -S -passes=verify < f.ll | cat", "./opt -S -passes=verify < /dev/null | cat"),
    ] {
        let scratch = Scratch::with(&[("m.c", MAIN), ("f.ll", &support::function("f", support::TIMES_TWO))]);
        for (name, tool) in [("cc", "gcc"), ("opt", "opt")] {
            scratch.program(name, &format!("case $FAIL$1 in yes--version) ;; yes*) exit 1;; esac; exec {tool} \"$@\""));
        }
        let run = build(&scratch, &format!("cc gcc -O1 -c m.c; FAIL=yes cc {failing}; cc {other}"));
        assert!(run.status == 2 && run.stderr.contains("failed with"), "{failing}: {run:#?}");
        assert_whole(&build(&scratch, &format!("cc {failing}")));
    }
}

#[test]
fn a_compilation_into_a_pipe_leaves_its_report() {
    assert_whole(&build(&Scratch::with(&[("m.c", MAIN)]), "cc gcc -O1 -S m.c -o - | cat"));
}

#[test]
fn a_baseline_tells_files_of_one_name_apart() {
    let scratch = Scratch::with(&[]);
    let wrong = support::pair("", support::TIMES_TWO, support::SHIFT_TWO);
    ["a/f.ll", "z/f.ll"].iter().for_each(|file| scratch.write(file, &wrong));
    let status = |folder, option| {
        shell(&scratch, &format!("mkdir -p .git; cd {folder}; $REFINES check f.ll {option} ../known.json")).status
    };
    assert_eq!([status("a", "--write-baseline"), status("a", "--baseline"), status("z", "--baseline")], [0, 0, 1]);
    let mut known: Value = serde_json::from_str(&scratch.read("known.json")).unwrap();
    assert_eq!(known["findings"][0].as_object_mut().unwrap().remove("path"), Some(json!("a/f.ll")));
    scratch.write("known.json", known.to_string());
    assert_eq!(status("z", "--baseline"), 0);
}

#[test]
fn a_report_that_is_written_among_its_parts_is_not_one_of_them() {
    let scratch = Scratch::with(&[]);
    let status = |after, output, more: &[&str]| {
        scratch.write("f.ll", support::pair("", support::TIMES_TWO, after));
        scratch.refines(&["check", "f.ll", "--output", output]);
        scratch.refines(&[&["report", "parts"], more].concat()).status
    };
    assert_eq!(status(support::SHIFT_TWO, "parts/f.json", &["--output", "parts/all.json"]), 1);
    assert_eq!(status(support::TIMES_TWO, "parts/f.json", &[]), 0);
    assert_eq!(status(support::SHIFT_TWO, "parts/all.json", &[]), 1);
}
