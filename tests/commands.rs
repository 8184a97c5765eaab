//! `refines run` takes a command as users type it, and its second run is of the same compilation.

use crate::support::{self, Run, Scratch};
use serde_json::Value;
use std::process::Command;

/// The passes change each function, and `NAME` is `f` unless the command says otherwise.
const SOURCE: &str = "#ifndef NAME\n#define NAME f\n#endif\nint NAME(int x) { int k = 2; return x * k; }\n";

/// Runs a line of the shell, in which `run` stands for `refines run --format json --`.
pub fn shell(scratch: &Scratch, line: &str) -> Run {
    let script = format!("run() {{ \"$REFINES\" run --format json --timeout 120 -- \"$@\"; }}\n{line}");
    let mut bash = Command::new("bash");
    bash.args(["-c", &script]).current_dir(scratch.path("")).env("REFINES", env!("CARGO_BIN_EXE_refines"));
    Run::of(bash.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")).env("CCACHE_DIR", scratch.path("ccache")))
}

#[track_caller]
fn assert_checks(run: &Run, function: &str) {
    assert!(run.status == 0 && run.each("function").contains(&function.into()), "{function}: {run:#?}");
}

pub fn unchecked(run: &Run) -> String {
    run.json()["unchecked"].to_string()
}

#[test]
fn launchers_are_seen_through() {
    let scratch = Scratch::with(&[("f.c", SOURCE), ("sub/g.c", "#include <name.h>\n#include \"../f.c\"\n")]);
    scratch.write("headers/name.h", "#define NAME from_header\n");
    scratch.program("cc", "CPATH=headers exec gcc \"$@\"");
    scratch.program("wrap", "exec \"$@\" -DNAME=wrapped");
    for (line, function) in [
        ("run nice -n 5 env A=1 timeout 60 ccache gcc -O2 -c f.c", "f"),
        ("run ccache gcc -O2 -c f.c", "f"),
        ("mkdir mask; ln -s $(command -v ccache) mask/gcc; PATH=$PWD/mask:$PATH run gcc -O2 -c f.c", "f"),
        ("run env -u CPATH -C sub CPATH=../headers gcc -O2 -c g.c", "from_header"),
        ("run ./cc -O2 -c sub/g.c", "from_header"),
        ("run ./wrap gcc -O2 -c f.c", "wrapped"),
    ] {
        assert_checks(&shell(&scratch, line), function);
    }
}

#[test]
fn a_compiler_is_known_by_what_it_says() {
    let scratch = Scratch::with(&[("f.c", SOURCE)]);
    scratch.program("gcc", "exec clang \"$@\"");
    scratch.program("compile", "exec gcc \"$@\"");
    for (compiler, step) in [("./gcc", "SROAPass"), ("./compile", "ccp1")] {
        let run = shell(&scratch, &format!("run {compiler} -O2 -c f.c"));
        assert!(run.each("step").contains(&step.into()), "{run:#?}");
    }
}

#[test]
fn response_files_nest_and_have_each_compilers_quoting() {
    let scratch = Scratch::with(&[
        ("a b.c", SOURCE),
        ("outer", "-O2 @inner"),
        ("inner", "-c 'a\\ b.c' \"-DNAME=qu\"oted"),
        ("dash", "-O2 -x c -c - -o out.o"),
        ("windows", "--target=x86_64-linux-gnu -O2 -c -DX=a\\b -x c \"-\" -o out.o"),
        ("again", "@again"),
    ]);
    assert_checks(&shell(&scratch, "run gcc @outer"), "quoted");
    assert_checks(&shell(&scratch, "run clang @dash < 'a b.c'"), "f");
    assert_checks(&shell(&scratch, "run clang --rsp-quoting=windows @windows < 'a b.c'"), "f");
    shell(&scratch, "run gcc @again").assert_rejected(&["`gcc` failed"]);
}

#[test]
fn a_pipe_is_read_twice() {
    let scratch = Scratch::with(&[("f.c", SOURCE), ("f.ll", &support::function("f", support::TIMES_TWO))]);
    for line in [
        "cat f.c | run gcc -O2 -x c -c /dev/stdin -o f.o",
        "run gcc -O2 -x c -c <(cat f.c) -o f.o",
        "mkfifo named.c; cat f.c > named.c & run gcc -O2 -c named.c && test -s named.o",
        "run opt -passes=instcombine <(cat f.ll) -o f.bc",
        "cat f.ll | run opt -passes instcombine -pass-remarks-filter f.c -o f.bc",
    ] {
        assert_checks(&shell(&scratch, line), "f");
    }
}

#[test]
fn opt_does_not_wait_for_input_that_it_would_not_read() {
    let scratch = Scratch::with(&[("f.ll", &support::function("f", support::TIMES_TWO))]);
    scratch.write("words", "-passes=instcombine f.ll -o f.bc");
    // A pipe that is also open for writing never ends.
    let endless = |words| {
        format!("mkfifo endless; timeout 900 $REFINES run -- opt {words} <> endless; s=$?; rm endless; exit $s")
    };
    assert_eq!(shell(&scratch, &endless("@words")).status, 0);
    shell(&scratch, &endless("--print-passes")).assert_rejected(&["nothing to check"]);
}

#[test]
fn opt_may_overwrite_its_input() {
    for output in ["-o f.ll", "-o=./f.ll", "--o link.ll"] {
        let scratch = Scratch::with(&[("f.ll", &support::function("f", support::TIMES_TWO))]);
        let run = shell(&scratch, &format!("ln -s f.ll link.ll; run opt -S -passes=instcombine f.ll {output}"));
        assert_eq!((run.each("file"), run.each("step")), (vec!["f.ll".into()], vec!["InstCombinePass".into()]));
        assert!(scratch.read("f.ll").contains("shl"));
    }
}

#[test]
fn gcc_reads_its_own_command_line() {
    let source = format!("#ifdef __cplusplus\nextern \"C\"\n#endif\n{SOURCE}");
    let scratch = Scratch::with(&[("T.CPP", &source), ("f.c", SOURCE), ("name.h", "#define NAME included\n")]);
    for (words, function) in [
        ("-c T.CPP", "f"),
        ("--include name.h --std c11 -flto -fno-lto -c f.c", "included"),
        ("--define-macro NAME=defined_here -pipe -S f.c -o -", "defined_here"),
        ("-no-integrated-cpp -g3 -gsplit-dwarf -ffunction-sections -c f.c", "f"),
    ] {
        assert_checks(&shell(&scratch, &format!("run gcc -O2 {words}")), function);
    }
}

#[test]
fn what_gcc_leaves_for_link_time_is_named() {
    let scratch = Scratch::with(&[("f.c", "int f(int a, int b) { int k = 2; return a > 3 ? a * k + b * k : b; }")]);
    let [slim, fat] = ["-fno-fat-lto-objects", "-ffat-lto-objects"].map(|option| {
        let run = shell(&scratch, &format!("run gcc -O2 -flto {option} -c f.c"));
        assert_checks(&run, "f");
        assert!(unchecked(&run).contains("link-time") && !unchecked(&run).contains("not dumped"), "{run:#?}");
        run.each("step")
    });
    assert!(fat.starts_with(&slim) && fat.len() > slim.len(), "{slim:?} {fat:?}");
}

#[test]
fn the_second_run_of_gcc_finds_the_profile() {
    let source = "__attribute__((noinline)) unsigned rest(unsigned a, unsigned b) { return a % b; }
        int main(int count, char **words) { unsigned a = 0; while (a < 999) a += 1 + rest(a, count + 4); return 0; }";
    for folder in ["", "=profiles"] {
        let scratch = Scratch::with(&[("p.c", source)]);
        let train = format!("gcc -O2 -fprofile-generate{folder} -c p.c && gcc -fprofile-generate p.o && ./a.out");
        let check = format!("$REFINES run --format json --function rest -- gcc -O2 -fprofile-use{folder} -c p.c");
        let run = shell(&scratch, &format!("{train} && {check}"));
        assert!(run.json()["errors"].is_null() && !run.each("step").is_empty(), "{run:#?}");
    }
}

#[test]
fn a_second_run_that_gives_other_code_is_an_error() {
    let source = format!("{SOURCE}int main(void) {{ return 0; }}\n");
    for words in ["-c f.c", "-S f.c", "f.c -o program"].iter().take(if cfg!(target_arch = "x86_64") { 3 } else { 2 }) {
        let scratch = Scratch::with(&[("f.c", &source)]);
        scratch.program("cc", "gcc \"$@\"; case $1 in -O2) sed -i 's/k = 2/k = 5/' f.c;; esac");
        let run = shell(&scratch, &format!("run ./cc -O2 {words}"));
        assert!(run.status == 2 && run.stderr.contains("other code than the real one"), "{words}: {run:#?}");
    }
}

#[test]
fn the_time_of_day_is_no_other_code() {
    let scratch = Scratch::with(&[("f.c", "int f(void) { int at = 7; return __TIME__[at]; }\n")]);
    scratch.program("cc", "case $1 in -O2) export SOURCE_DATE_EPOCH=1;; esac; exec gcc \"$@\"");
    let run = shell(&scratch, "SOURCE_DATE_EPOCH=2 run ./cc -O2 -c f.c");
    assert!(run.json()["errors"] == Value::Null && unchecked(&run).contains("time of day"), "{run:#?}");
}

#[test]
fn a_second_run_that_fails_shows_the_compilers_message() {
    let scratch = Scratch::with(&[("f.c", SOURCE)]);
    scratch.program("cc", "gcc \"$@\" || exit; case $1 in -O2) echo '#error spoilt' > f.c;; esac");
    shell(&scratch, "run ./cc -O2 -c f.c").assert_rejected(&["f.c:1", "spoilt"]);
}

#[test]
fn an_output_that_cannot_be_compared_with_the_second_run_is_named() {
    let scratch = Scratch::with(&[(
        "f.c",
        "int main(int count, char **words) { int twice = count * 2; return twice - count; }\n",
    )]);
    for (options, is_named) in
        [(&["-o", "program"][..], false), (&["-s", "-o", "program"], true), (&["-c", "-o", "/dev/null"], true)]
    {
        let run = scratch.refines(&[&["run", "--format", "json", "--", "gcc", "-O1", "f.c"], options].concat());
        let unchecked = run.json()["unchecked"].to_string();
        assert_eq!(
            unchecked.contains("the match between the last step and the output"),
            is_named,
            "{options:?}: {run:#?}"
        );
    }
}
