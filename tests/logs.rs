//! The logs of LLVM's passes, and steps across functions.

use crate::support::{Run, SHIFT_ONE, SHIFT_TWO, Scratch, TIMES_TWO, function};

fn module(body: &str) -> String {
    format!("; ModuleID = 'f.ll'\nsource_filename = \"f.c\"\n\n{}\n{}", function("f", body), function("g", "ret i8 %x"))
}

fn log() -> String {
    format!(
        "f.c:1:1: warning: unused\n*** IR Dump At Start ***\n{}\
         *** IR Dump After SROAPass on f omitted because no change ***\n\
         *** IR Dump After RightPass on f ***\n{}*** IR Pass PassManager<Function> on f ignored ***\n\
         *** IR Dump After WrongPass on [module] ***\n{}",
        module(TIMES_TWO),
        module(SHIFT_ONE),
        module(SHIFT_TWO)
    )
}

fn report(text: &str) -> Run {
    Scratch::with(&[("log", text)]).report(&["log"])
}

const LOOP: &str = "@g = global i32 0\n\
    define i32 @f(i32 noundef %n) {\nentry:\n  %start = load i32, i32* @g\n  br label %loop\n\
    loop:\n  %i = phi i32 [ %start, %entry ], [ %next, %loop ]\n  %step = mul i32 %n, 2\n  %next = add i32 %i, %step\n  \
    %more = icmp ult i32 %next, %n\n  br i1 %more, label %loop, label %done\ndone:\n  ret i32 %next\n}\n";

fn opt_log(module: &str, options: &[&str]) -> Run {
    let scratch = Scratch::with(&[("f.ll", module)]);
    let log =
        scratch.tool("opt", &[&["-passes=loop-mssa(licm),instcombine", "-disable-output", "f.ll"], options].concat());
    report(&log.stderr)
}

#[test]
fn each_changed_function_of_each_pass_is_one_result() {
    let marked = format!("\u{feff}{}", log().replace('\n', "\r\n"));
    for text in [log(), marked, log().replace('\n', " \n"), log().replace('\n', "\r"), log().trim_end().into()] {
        let run = report(&text);
        assert_eq!((run.status, run.each("function")), (1, vec!["f".into(), "f".into()]));
        assert_eq!(run.each("step"), ["RightPass", "WrongPass"]);
        assert_eq!(run.each("verdict"), ["proved", "refuted"]);
    }
}

#[test]
fn every_way_to_print_gives_the_same_steps() {
    let ways = [&["-print-changed"][..], &["-print-before-all"], &["-print-before-all", "-print-after-all"]];
    for way in ways {
        let run = opt_log(LOOP, &[way, &["-print-module-scope"]].concat());
        assert_eq!(run.status, 0, "{way:?} {run:#?}");
        assert_eq!(run.each("step"), ["LCSSAPass", "LICMPass", "InstCombinePass"], "{way:?}");
    }
}

#[test]
fn a_loop_that_is_shown_alone_is_checked_with_the_next_step() {
    let run = opt_log(LOOP, &["-print-changed"]);
    assert_eq!((run.status, run.each("step")), (0, vec!["LCSSAPass".into(), "LICMPass, InstCombinePass".into()]));
}

#[test]
fn what_a_log_leaves_out_is_not_guessed() {
    let with_range = LOOP.replace("i32* @g\n", "i32* @g, !range !0\n") + "!0 = !{i32 0, i32 9}\n";
    let run = opt_log(&with_range, &["-print-changed"]);
    assert!(run.each("verdict").iter().all(|verdict| verdict == "unsupported"), "{run:#?}");
    run.assert_first_reason_has("-print-module-scope");
    let alone = |body| format!("*** IR Dump After Pass on f ***\n{}", function("f", body));
    assert_eq!(report(&(alone(TIMES_TWO) + &alone(SHIFT_TWO))).each("verdict"), ["refuted"]);
    let through_memory = "%p = alloca i16\n  store i16 1, ptr %p\n  %r = load i8, ptr %p\n  ret i8 %r";
    report(&(alone(through_memory) + &alone("ret i8 0"))).assert_first_reason_has("the data layout");
}

#[test]
fn a_damaged_header_does_not_hide_its_step() {
    let header = "*** IR Dump After WrongPass";
    for message in ["warning: ", "visiting \"f\"... ", "a \" ", "\x1b[1m"] {
        let run = report(&log().replace(header, &format!("{message}{header}")));
        assert_eq!(run.each("step"), ["RightPass", "WrongPass"], "{message}");
    }
    for damaged in [header.replace(' ', "\u{a0}"), format!("in \"f\" {}\n", header)] {
        let run = report(&log().replace(header, &damaged));
        assert_eq!((run.status, run.each("verdict")), (2, vec!["proved".into()]), "{damaged}");
        assert!(run.stderr.contains("a header that cannot be read"), "{}", run.stderr);
    }
}

#[test]
fn a_log_that_is_cut_short_does_not_pass() {
    let whole = log();
    for end in ["  ret i8 %x", "define i8 @f", "_filename", "; ModuleID"] {
        let run = report(&whole[..whole.rfind(end).unwrap()]);
        assert_eq!((run.status, run.each("verdict")), (2, vec!["proved".into()]), "{end}");
        assert!(run.stderr.contains("cut short in the dump after WrongPass"), "{}", run.stderr);
    }
}

#[test]
fn numbers_of_metadata_and_debug_information_are_no_change() {
    let dump = |number: u32, body: &str| {
        format!(
            "*** IR Dump After Pass on [module] ***\n; ModuleID = 'f.ll'\n\
             define i8 @f(ptr %p) !dbg !1 {{\n  %x = load i8, ptr %p, !dbg !2, !range !{number}\n  {body}\n}}\n\
             !0 = !DIFile(filename: \"src/f.c\", directory: \"\")\n\
             !1 = distinct !DISubprogram(name: \"f\", file: !0, line: 12, unit: !0)\n\
             !2 = !DILocation(line: {number}, scope: !1)\n!{number} = !{{i8 0, i8 9}}\n"
        )
    };
    let run = report(&[dump(3, TIMES_TWO), dump(4, TIMES_TWO), dump(3, SHIFT_ONE)].concat());
    assert_eq!(run.each("location"), [serde_json::json!({"file": "src/f.c", "line": 12})]);
}

#[test]
fn a_saved_failure_is_small_and_gets_the_same_verdict() {
    let scratch = Scratch::with(&[("log", &log())]);
    assert_eq!(scratch.check(&["log", "--save-failures", "saved"]).status, 1);
    assert_eq!(scratch.report(&["saved"]).each("verdict"), ["refuted"]);
    for file in std::fs::read_dir(scratch.path("saved")).unwrap() {
        assert!(!std::fs::read_to_string(file.unwrap().path()).unwrap().contains("@g"));
    }
}

/// The verdict on `@f` of a pass on `unit` that changes `@f` and `@g` from the first of each to the second.
fn step(unit: &str, f: [&str; 2], g: [&str; 2]) -> Vec<(String, String)> {
    let dump =
        |side: usize| format!("*** IR Dump After Pass on {unit} ***\n; ModuleID = 'm'\n{}\n{}\n", f[side], g[side]);
    let run = report(&(dump(0) + &dump(1)));
    let text = |value: serde_json::Value| value.as_str().unwrap().to_string();
    run.each("function").into_iter().map(text).zip(run.each("verdict").into_iter().map(text)).collect()
}

fn results(expected: &[(&str, &str)]) -> Vec<(String, String)> {
    expected.iter().map(|&(function, verdict)| (function.into(), verdict.into())).collect()
}

#[test]
fn only_a_pass_across_functions_is_excused_by_callers() {
    let callee = |result| format!("define internal i8 @f(i8 %x) {{\n  ret i8 {result}\n}}");
    let caller = function("g", "%r = call i8 @f(i8 7)\n  ret i8 %r");
    let outcome = |unit, result| step(unit, [&callee("%x"), &callee(result)], [&caller; 2]);
    assert_eq!(outcome("[module]", "7"), results(&[("f", "proved")]));
    assert_eq!(outcome("[module]", "8"), results(&[("f", "refuted")]));
    assert_eq!(outcome("f", "7"), results(&[("f", "refuted")]));
}

#[test]
fn what_a_callee_newly_asks_for_is_checked_in_callers_that_did_not_change() {
    let callee = |attribute| format!("define internal i8 @f(i8 noundef {attribute}%x) {{\n  ret i8 %x\n}}");
    let outcome = |argument| {
        let caller = function("g", &format!("%r = call i8 @f(i8 {argument})\n  ret i8 %r"));
        step("[module]", [&callee(""), &callee("range(i8 0, 8) ")], [&caller; 2])
    };
    assert_eq!(outcome(7), results(&[("f", "proved"), ("g", "proved")]));
    assert_eq!(outcome(8), results(&[("f", "unknown"), ("g", "refuted")]));
}

#[test]
fn a_caller_is_checked_when_its_callee_changes_how_it_is_called() {
    let caller = "define void @g(ptr %a) {\n  call void @f(ptr %a, ptr null)\n  ret void\n}";
    let callee = |convention, [p, q]: [&str; 2]| {
        format!("define internal {convention}void @f(ptr {p}%p, ptr {q}%q) {{\n  ret void\n}}")
    };
    let (first, second) = (["noundef nonnull ", ""], ["", "noundef nonnull "]);
    for (new, own) in [(callee("", second), "unknown"), (callee("fastcc ", first), "proved")] {
        assert_eq!(step("[module]", [&callee("", first), &new], [caller; 2]), results(&[("f", own), ("g", "refuted")]));
    }
    assert_eq!(step("f", [&callee("", ["", ""]), &callee("", second)], [caller; 2]), results(&[("f", "refuted")]));
}

#[test]
fn a_call_may_not_be_dropped_on_a_promise_that_does_not_cover_it() {
    let callers =
        ["define void @g() {\n  call void (i8, ...) @f(i8 20)\n  ret void\n}", "define void @g() {\n  ret void\n}"];
    let pure = "nounwind willreturn memory(none) {\n  ret void\n}";
    let writes_from_ten = "@x = global i8 0\ndefine internal void @f(i8 noundef %x, ...) {\n  %big = icmp uge i8 %x, 10\n  \
        br i1 %big, label %set, label %done\nset:\n  store i8 1, ptr @x\n  br label %done\ndone:\n  ret void\n}";
    let asks = format!("@x = global i8 0\ndefine internal void @f(i8 noundef range(i8 0, 10) %x, ...) {pure}");
    assert_eq!(step("[module]", [writes_from_ten, &asks], callers), results(&[("f", "proved"), ("g", "unknown")]));
    let weak = ["define weak void @f(i8 %x, ...) {\n  ret void\n}", &format!("define weak void @f(i8 %x, ...) {pure}")];
    assert_eq!(step("[module]", weak, callers), results(&[("f", "proved"), ("g", "refuted"), ("@f", "refuted")]));
}

#[test]
fn a_loop_may_have_the_name_of_a_function() {
    let [old, new] = [TIMES_TWO, SHIFT_TWO].map(|body| function("f", body));
    assert_eq!(step("g", [&old, &new], [&function("g", TIMES_TWO); 2]), results(&[("f", "refuted")]));
}

fn dump(header: &str, body: &str) -> String {
    format!("*** IR Dump {header} ***\n{}", module(body))
}

#[test]
fn a_log_that_lacks_an_end_is_an_error() {
    let ways = [
        (&["-print-after-all", "-disable-verify"][..], "the input of its first pass"),
        (&["-print-changed=quiet"], "the input of its first pass"),
        (&["-print-before-all", "-disable-verify"], "the output of its last pass, InstCombinePass"),
    ];
    for (way, lack) in ways {
        let run = opt_log(LOOP, &[way, &["-print-module-scope"]].concat());
        assert!(run.status == 2 && run.stderr.contains(lack), "{way:?} {run:#?}");
        assert!(run.each("step").contains(&"LICMPass".into()), "{way:?}");
    }
}

#[test]
fn a_step_that_is_missing_from_a_log_is_an_error() {
    let dumps = [("Before A", TIMES_TWO), ("After A", SHIFT_ONE), ("Before C", SHIFT_TWO), ("After C", SHIFT_TWO)];
    let run = report(&dumps.map(|(header, body)| dump(&format!("{header} on f"), body)).concat());
    assert_eq!((run.status, run.each("step")), (2, vec!["A".into()]));
    assert!(run.stderr.contains("leaves out what changed `f` between A and C"), "{}", run.stderr);
}

#[test]
fn a_pass_that_deletes_its_loop_is_not_lost() {
    let start = dump("At Start", TIMES_TWO)
        + &dump("After A on f", SHIFT_ONE)
        + "*** IR Pass LoopDeletionPass invalidated ***\n";
    let run = report(&start);
    assert!(run.status == 2 && run.stderr.contains("what LoopDeletionPass left of `f`"), "{run:#?}");
    assert_eq!(report(&(start + &dump("After B on f", SHIFT_TWO))).each("step"), ["A", "LoopDeletionPass, B"]);
}

#[test]
fn a_pass_may_not_change_another_function_unseen() {
    let [old, right, wrong] = [TIMES_TWO, SHIFT_ONE, SHIFT_TWO];
    let (f, g) = ([old, right].map(|body| function("f", body)), [old, wrong].map(|body| function("g", body)));
    assert_eq!(step("f", [&f[0], &f[1]], [&g[0], &g[1]]), results(&[("f", "proved"), ("g", "refuted")]));
}

#[test]
fn compilations_in_one_log_are_kept_apart() {
    let one = |from, to| dump("Before A on f", from) + &dump("After A on f", to);
    let run = report(&(one(TIMES_TWO, SHIFT_ONE) + &one(SHIFT_TWO, SHIFT_TWO).replace("'f.ll'", "'g.ll'")));
    assert_eq!((run.status, run.each("verdict")), (0, vec!["proved".into()]));
}

#[test]
fn what_a_sanitizer_leaves_is_the_next_input() {
    let times_four = TIMES_TWO.replace(", 2", ", 4");
    let steps = [("At Start", TIMES_TWO), ("After MemorySanitizerPass on f", &times_four), ("After A on f", SHIFT_TWO)];
    let run = report(&steps.map(|(header, body)| dump(header, body)).concat());
    assert_eq!((run.status, run.each("step")), (0, vec!["A".into()]));
    assert!(run.stdout.contains("instrumentation by MemorySanitizerPass"), "{}", run.stdout);
}

#[test]
fn the_plugins_log_must_be_whole() {
    let excerpt = |when, body| {
        format!("*** IR Dump {when} on [module] ***\n; ModuleID = 'refines-excerpt'\n{}", function("f", body))
    };
    let whole = |body| format!("*** IR Dump After B on [module] ***\n; refines-symbols\n{}", function("f", body));
    let log = |last, end| {
        let steps = excerpt("Before A", TIMES_TWO) + &excerpt("After A", SHIFT_ONE) + &whole(last);
        report(&format!("*** IR Pipeline Starts ***\n{steps}*** IR {end} ***\n"))
    };
    assert_eq!(log(SHIFT_ONE, "Pipeline Ends 3").status, 0);
    let faults = [
        (SHIFT_ONE, "Pipeline Ends 4", "has 3 of 4 dumps"),
        (SHIFT_ONE, "Dump Ends", "stops before the end"),
        (TIMES_TWO, "Pipeline Ends 3", "has lost a step"),
    ];
    for (last, end, error) in faults {
        let run = log(last, end);
        assert!(run.status == 2 && run.stderr.contains(error), "{run:#?}");
    }
}
