//! SelectionDAG dumps as users bring them, and `refines run` with `llc`.

use crate::support;
use crate::support::{Run, Scratch};
use std::process::Command;

/// `x + x`, or what `operation` makes of `t2`, as a release build prints it.
fn body(operation: &str) -> String {
    let count = 7 + operation.matches("Constant").count();
    format!(
        "SelectionDAG has {count} nodes:\n  t0: ch,glue = EntryToken\n      t2: i32,ch = CopyFromReg t0, Register:i32 %0\n    \
         t3: i32 = {operation}\n  t5: ch,glue = CopyToReg t0, Register:i32 $eax, t3\n  \
         t6: ch = X86ISD::RET_GLUE t5, Register:i32 $eax, t5:1\n\n"
    )
}

fn stage(name: &str, operation: &str) -> String {
    format!("{name} selection DAG: %bb.0 'twice:entry'\n{}", body(operation))
}

const SUM: &str = "add t2, t2";
const SHIFT: &str = "shl t2, Constant:i8<1>";
const WRONG: &str = "shl t2, Constant:i8<2>";

fn log() -> String {
    let stages = [("Initial", SUM), ("Optimized lowered", SHIFT), ("Type-legalized", SHIFT), ("Legalized", WRONG)];
    format!("\n=== twice\n{}", stages.map(|(name, operation)| stage(name, operation)).concat())
}

fn verdicts(text: &str) -> Vec<serde_json::Value> {
    Scratch::with(&[("f.txt", text)]).report(&["f.txt"]).each("verdict")
}

#[test]
fn each_step_of_a_log_is_one_result() {
    let run = Scratch::with(&[("f.dag", &log())]).report(&["."]);
    assert_eq!(run.status, 1);
    assert_eq!(run.each("step"), ["Optimized lowered", "Type-legalized", "Legalized"]);
    assert_eq!(run.each("verdict"), ["proved", "proved", "refuted"]);
    assert_eq!(run.each("method")[1], "identical");
    assert_eq!((run.each("function"), run.each("block")), (vec!["twice".into(); 3], vec!["%bb.0".into(); 3]));
    assert_eq!(run.each("counterexample")[2]["inputs"][0]["name"], "%0");
}

#[test]
fn the_way_a_log_is_printed_or_saved_does_not_matter() {
    let trace = "\nCombining: t3: i32 = add t2, t2\nCreating new node: t9: i32 = undef\nt9: i32 = undef\n\nLegalized";
    let variants = [
        log().replace('\n', "\r\n"),
        log().replace('\n', "\r"),
        format!("\u{feff}{}", log().trim()),
        log().replace(" t", " 0x55d0").replace(" 0x55d0wice", " twice"),
        log().replace("\nLegalized", trace),
        log()
            .replace(" = shl ", " = shl [ORD=2] [ID=5] # D:0 ")
            .replace("<1>\n", "<1>, twice.c:3:10 @[ main.c:9:3 ]\n"),
        log().replace("  t5:", "warning: this is chatter\n  t5:"),
        log().replace('\n', "\n\n"),
    ];
    for text in variants {
        assert_eq!(verdicts(&text), ["proved", "proved", "refuted"], "{text}");
    }
}

#[test]
fn pasted_dags_need_no_headers() {
    let nodes = |operation| body(operation).split_once('\n').unwrap().1.to_string();
    assert_eq!(verdicts(&format!("Before:\n```\n{}```\nAfter:\n```\n{}```\n", nodes(SUM), nodes(WRONG))), ["refuted"]);
    assert_eq!(verdicts(&(body(SUM) + &body(SHIFT))), ["proved"]);
}

#[test]
fn two_files_hold_one_dag_each() {
    let files = [
        ("a", stage("Initial", SUM)),
        ("b", body(SHIFT)),
        ("log", log()),
        ("c.ll", support::function("f", "ret i8 %x")),
    ];
    let scratch = Scratch::with(&files.each_ref().map(|(name, text)| (*name, &**text)));
    assert_eq!(scratch.report(&["a", "b"]).each("verdict"), ["proved"]);
    scratch.check(&["a", "log"]).assert_rejected(&["log holds several stages"]);
    scratch.check(&["c.ll", "a"]).assert_rejected(&["only a holds a DAG"]);
    scratch.check(&["a"]).assert_rejected(&["nothing to check"]);
}

#[test]
fn selected_nodes_are_said_to_be_out_of_scope() {
    let (first, selected) = (stage("Initial", SUM), stage("Selected", "ADD32rr t2, t2"));
    let whole = first.clone() + &stage("Legalized", SHIFT) + &selected;
    let scratch = Scratch::with(&[("a", &first), ("b", &selected), ("log", &whole)]);
    scratch.report(&["a", "b"]).assert_first_reason_has("out of scope");
    let run = scratch.report(&["log"]);
    assert_eq!((run.status, run.each("verdict").len()), (0, 1));
    assert_eq!(run.json()["unchecked"], serde_json::json!(["instruction selection and what follows it"]));
}

#[test]
fn a_log_that_is_cut_short_does_not_pass() {
    let whole = stage("Initial", SUM) + &stage("Optimized lowered", SHIFT) + &stage("Legalized", SHIFT);
    // A last line that is cut can still be read, as another node.
    let cuts = [
        ("  t6", "unsupported"),
        ("  t5: ", "unsupported"),
        ("SelectionDAG has", "unsupported"),
        ("_GLUE t5", "unknown"),
    ];
    for (end, verdict) in cuts {
        let run = Scratch::with(&[("log", &whole[..whole.rfind(end).unwrap()])]).report(&["log"]);
        assert_eq!((run.status, run.each("verdict")), (3, vec!["proved".into(), verdict.into()]), "{end}");
    }
}

#[test]
fn a_broken_dag_is_rejected_at_its_line() {
    for (operation, message) in
        [("add t2, t9", "`t9` is not defined"), ("add t2, t3", "depends on itself"), ("add t2, t2:4", "no result 4")]
    {
        let text = stage("Initial", SUM) + &stage("Legalized", operation);
        Scratch::with(&[("log", &text)]).check(&["log"]).assert_rejected(&[message, "log:13"]);
    }
}

#[test]
fn the_target_is_inferred_or_given() {
    let dag = |name: &str, lanes: &str| {
        format!(
            "{name} selection DAG: %bb.0 'f:'\n  t0: ch = EntryToken\n  t1: v2i8,ch = CopyFromReg t0, Register:v2i8 %0\n  \
             t2: i16 = bitcast t1\n  t3: i8 = {lanes}\n  t4: ch = CopyToReg t0, Register:i8 %1, t3\n"
        )
    };
    let text = dag("Initial", "truncate t2") + &dag("Legalized", "extract_vector_elt t1, Constant:i64<0>");
    let scratch = Scratch::with(&[("bare", &text), ("x86", &log())]);
    let assumptions = |arguments: &[&str]| scratch.report(arguments).each("assumptions")[0].to_string();
    assert!(assumptions(&["bare"]).contains("the target is little-endian"));
    assert!(assumptions(&["x86"]).contains("the target is x86"));
    assert!(!assumptions(&["x86", "--target", "x86_64-linux-gnu"]).contains("the target"));
    assert_eq!(scratch.report(&["bare", "--target", "aarch64_be"]).each("verdict"), ["refuted"]);
    scratch.check(&["bare", "--target", "vax"]).assert_rejected(&["expected x86_64"]);
}

fn run(scratch: &Scratch, command: &[&str]) -> Run {
    let mut refines = Command::new(env!("CARGO_BIN_EXE_refines"));
    refines.args(["run", "--format", "json", "--timeout", "120", "--"]).args(command);
    Run::of(refines.current_dir(scratch.path("")).env("XDG_CACHE_HOME", scratch.path("cache")))
}

/// An `llc` that writes `out.s` when asked to, and prints `dags` when asked to.
fn mock_llc(scratch: &Scratch, build: &str) {
    let script = format!(
        "case \"$*\" in\n--version) echo 'LLVM version 19.1.7'; echo '{build}';;\n*-debug-only=*out.s*|*out.s*-debug-only=*) exit 9;;\n\
         *-debug-only=*) cat dags >&2;;\n*broken*) echo 'no such target' >&2; exit 1;;\n*) echo code > out.s;;\nesac"
    );
    scratch.program("llc", &script);
}

#[test]
fn an_llc_with_assertions_prints_its_own_dags() {
    let scratch = Scratch::with(&[("f.ll", ""), ("dags", &log())]);
    mock_llc(&scratch, "Optimized build with assertions.");
    let found = run(&scratch, &["./llc", "f.ll", "-o", "out.s"]);
    assert_eq!((found.status, found.each("file")), (1, vec!["f.ll".into(); 3]));
    assert_eq!(std::fs::read_to_string(scratch.path("out.s")).unwrap(), "code\n");
    run(&scratch, &["./llc", "-mtriple=broken", "f.ll"]).assert_rejected(&["no such target", "`./llc` failed"]);
}

#[test]
fn what_a_run_of_llc_does_not_show_is_an_error() {
    let module = support::function("twice", "ret i8 %x") + &support::function("lost", "ret i8 %x");
    let scratch = Scratch::with(&[("f.ll", &module), ("dags", &log().replace(WRONG, SHIFT))]);
    scratch.program(
        "llc",
        "case \"$*\" in\n--version) echo LLVM version 19.1.7 with assertions;;\n\
         *-debug-only=*) cat dags >&2; printf 'f:\\n\\tshl\\n';;\n*) printf 'f:\\n\\tadd\\n' > f.s;;\nesac",
    );
    let found = run(&scratch, &["./llc", "f.ll"]);
    let errors = ["lacks the stage `Optimized legalized`", "no DAG of `lost`", "other code than the real one (line 2)"];
    assert!(found.status == 2 && errors.iter().all(|error| found.stderr.contains(error)), "{found:#?}");
}

#[test]
fn without_llvms_libraries_it_says_what_to_install() {
    let scratch = Scratch::with(&[("f.ll", "")]);
    mock_llc(&scratch, "Optimized build.");
    run(&scratch, &["./llc", "f.ll"]).assert_rejected(&["llvm-config", "apt-get install llvm-19-dev"]);
}

#[test]
fn a_release_llc_is_captured_with_exact_constants_and_objects() {
    // The two constants print alike in llc's own dump, and the vector goes through the stack.
    let module = "@g = global i32 0, align 16\ndefine float @f(float %x, <4 x i32> %v, i32 %i) {\n\
        %a = fmul float %x, 0x3FF0000020000000\n%b = fadd float %a, 0x3FF0000040000000\n\
        %e = extractelement <4 x i32> %v, i32 %i\nstore i32 %e, i32* @g\nret float %b\n}\n";
    let scratch = Scratch::with(&[("f.ll", module)]);
    let first = run(&scratch, &["llc", "-mtriple=x86_64-linux-gnu", "f.ll", "-o", "ours.s"]);
    assert_eq!(first.status, 0, "{}{}", first.stdout, first.stderr);
    assert!(first.each("method").iter().any(|method| method != "identical"));
    assert!(!first.stdout.contains("prints as") && !first.stdout.contains("is aligned to"), "{}", first.stdout);
    assert_eq!(scratch.tool("llc", &["-mtriple=x86_64-linux-gnu", "f.ll", "-o", "theirs.s"]).status, 0);
    let [ours, theirs] = ["ours.s", "theirs.s"].map(|name| std::fs::read(scratch.path(name)).unwrap());
    assert_eq!(ours, theirs);
    let second = run(&scratch, &["llc", "-mtriple=aarch64-linux-gnu", "f.ll"]);
    assert_eq!(second.status, 0, "{}{}", second.stdout, second.stderr);
    assert!(first.stderr.contains("building") && !second.stderr.contains("building"));

    // Graphs hold no addresses of blocks or values, or the cache would never have them.
    let branch = "%c = icmp ult i8 %x, 9\n  br i1 %c, label %a, label %b\na:\n  store volatile i8 1, i8* null\n  \
        br label %b\nb:\n  ret i8 %x";
    let variadic = "declare void @llvm.va_start(i8*)\ndefine void @g(i8* %list, ...) {\n  \
        call void @llvm.va_start(i8* %list)\n  ret void\n}\n";
    scratch.write("f.ll", support::function("f", branch) + variadic);
    let [_, again] = [(); 2].map(|()| {
        let mut refines = Command::new(env!("CARGO_BIN_EXE_refines"));
        refines.args("run --format json --cache verdicts -- llc -mtriple=x86_64 f.ll".split(' '));
        Run::of(refines.current_dir(scratch.path("")).env("XDG_CACHE_HOME", scratch.path("cache")))
    });
    assert!(again.each("cached").len() > 8 && again.each("cached").iter().all(|it| it == true), "{again:#?}");

    scratch.write("f.ll", support::function("f", support::TIMES_TWO).replace("i8", "i32"));
    for (options, stage) in [
        (["-mtriple=x86_64", "-asm-verbose=false", "-o=/dev/null"], "the IR passes of code generation"),
        (["-mtriple=x86_64", "-O0", "-filetype=obj"], "what FastISel takes of f.ll (f)"),
        (["-mtriple=aarch64", "-global-isel", "-o=-"], "what GlobalISel takes of f.ll (f)"),
        (["-mtriple=riscv64", "-O1", "-o=./f.ll"], "building the first DAG"),
    ] {
        let found = run(&scratch, &[&["llc", "f.ll"], &options[..]].concat());
        let is_whole = !found.stderr.contains("error:") || found.stderr.contains("nothing to check");
        assert!(is_whole && found.json()["unchecked"].to_string().contains(stage), "{found:#?}");
    }
}
