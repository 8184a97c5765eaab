//! What people read of a run with many results: the compact list, the summary and demangled names.

use crate::support::{Scratch, function, pair};
use serde_json::{Value, json};

/// A result as a JSON report has it.
pub fn result(function: &str, step: &str, verdict: &str, reason: Option<&str>) -> Value {
    json!({"file": "a.c", "function": function, "step": step, "verdict": verdict, "method": null, "reason": reason, "seconds": 0})
}

/// `refines report` on one report, which has `results` and the fields of `more`.
pub fn reported(results: Vec<Value>, more: Value, arguments: &[&str]) -> crate::support::Run {
    let summary = json!({"proved": 0, "bounded": 0, "refuted": 0, "unknown": 0, "unsupported": 0});
    let mut report = json!({"schema": 1, "results": results, "unpaired": [], "summary": summary});
    report.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    Scratch::with(&[("r.json", &report.to_string())]).refines(&[&["report", "r.json"], arguments].concat())
}

fn compilation() -> Vec<Value> {
    let slow = Some("the time limit was reached");
    let mut results = vec![
        result("wrong", "GVNPass", "refuted", Some("the result differs")),
        result("_ZN3geo4areaEii", "SROAPass", "unknown", slow),
        result("_ZN3geo4areaEii", "GVNPass", "unknown", slow),
        result("_ZN3geo4areaEii", "SROAPass", "unknown", slow),
        result("wrong", "SROAPass", "proved", None),
    ];
    results.extend((0..15).map(|at| {
        let mut proved = result(&format!("f{}", at % 3), "SROAPass", "proved", None);
        proved["assumptions"] = json!(["the semantics of LLVM 22", format!("`@g{}` is pure", at % 2)]);
        proved
    }));
    results
}

#[test]
fn a_compilation_shows_what_is_not_proved_and_then_a_summary() {
    let more = json!({"unchecked": ["the front end"], "cost": {"compile_seconds": 0.5, "check_seconds": 6}});
    let expected = "\
unknown     a.c geo::area(int, int) (SROAPass x2, GVNPass): the time limit was reached

refuted     a.c wrong (GVNPass): the result differs

results     20: 80.0% proved, 5.0% refuted, 15.0% unknown
functions   3 of 5 proved end to end
not proved  GVNPass 2 of 2, SROAPass 2 of 18
undecided   3: the time limit was reached
not checked the front end
assuming    the semantics of LLVM 22
            `@g0` is pure (likewise `@g1`)
cost        6.00 s of CPU time, 12.0 times the compile's 0.50 s
16 proved, 0 bounded, 1 refuted, 3 unknown, 0 unsupported
";
    assert_eq!(reported(compilation(), more.clone(), &[]).stdout, expected);
    let verbose = reported(compilation(), more, &["--verbose"]).stdout;
    assert_eq!(verbose.matches(" a.c ").count(), 20, "{verbose}");
}

#[test]
fn thousands_of_undecided_steps_take_two_screens() {
    let undecided = |at| result(&format!("f{at}"), &format!("Pass{at}"), "unknown", Some(&format!("reason {at}")));
    let results = compilation().into_iter().chain((0..2000).map(undecided)).collect();
    let text = reported(results, json!({}), &[]).stdout;
    assert!(text.lines().count() < 60 && text.contains("and 1961 more results"), "{text}");
    assert!(text.rfind("\nunknown ") < text.find("\nrefuted "), "{text}");
}

#[test]
fn no_function_is_claimed_end_to_end_if_a_step_may_lack_a_result() {
    let filtered = reported(compilation(), json!({}), &["--step", "^sroa"]);
    assert!(filtered.status == 3 && filtered.stdout.contains("limited to  --step ^sroa\n"), "{filtered:#?}");
    let broken = reported(compilation(), json!({"errors": ["error: a worker died\n"]}), &[]);
    assert!(!filtered.stdout.contains("end to end") && !broken.stdout.contains("end to end"), "{broken:#?}");
    let lost = [compilation(), vec![result("@f0", "GlobalDCEPass", "refuted", Some("it is gone"))]].concat();
    assert!(reported(lost, json!({}), &[]).stdout.contains("2 of 5 proved end to end"));
}

#[test]
fn stages_that_name_files_do_not_crowd_out_the_others() {
    let of_files = (0..100).map(|at| format!("a stage of the file number {at}"));
    let stages: Vec<_> = of_files.chain(["the front end".into()]).collect();
    let text = reported(compilation(), json!({"unchecked": stages}), &[]).stdout;
    assert!(text.contains("\nnot checked the front end; a stage") && text.contains("and 77 more"), "{text}");
}

#[test]
fn a_vacuous_proof_is_listed_in_a_compact_report() {
    let mut vacuous = result("f", "SROAPass", "proved", None);
    vacuous["vacuous"] = true.into();
    assert!(reported(vec![vacuous], json!({}), &[]).stdout.starts_with("proved      a.c f (SROAPass)\n  warning: "));
}

/// `geo::twice<int>(int)` and two functions of Rust, in its two schemes. Each returns another value in `after`.
fn mangled() -> Scratch {
    let symbols = ["_ZN3geo5twiceIiEET_S1_", "_ZN6shapes4area17h0123456789abcdefE", "_RNvCs1234_6shapes4edge"];
    let side = |body| symbols.map(|symbol| function(symbol, body)).concat();
    Scratch::with(&[("a.ll", &side("ret i8 0")), ("b.ll", &side("ret i8 1"))])
}

#[test]
fn people_read_demangled_names_and_programs_read_symbols() {
    let scratch = mangled();
    let run = scratch.report(&["a.ll", "b.ll", "--write-baseline", "known.json"]);
    assert_eq!(run.each("demangled"), ["geo::twice<int>(int)", "shapes::area", "shapes::edge"]);
    assert_eq!(run.each("function")[2], "_RNvCs1234_6shapes4edge");
    assert!(scratch.read("known.json").contains("\"_RNvCs1234_6shapes4edge\""));
    for format in ["text", "junit", "sarif", "github", "markdown", "html"] {
        let shown = scratch.check(&["a.ll", "b.ll", "--format", format]).stdout;
        assert!(shown.replace('\\', "").replace("%3A", ":").contains("shapes::edge"), "{shown}");
    }
}

#[test]
fn function_takes_a_demangled_name() {
    let scratch = mangled();
    for name in ["geo::twice<int>(int)", "geo::twice<int>", "geo::twice"] {
        let run = scratch.report(&["a.ll", "b.ll", "--function", name]);
        assert_eq!((run.each("function"), &*run.stderr), (vec![json!("_ZN3geo5twiceIiEET_S1_")], ""), "{name}");
    }
    assert_eq!(scratch.check(&["a.ll", "b.ll", "--function", "geo::twi"]).status, 2);
}

#[test]
fn symbols_within_a_reason_are_demangled_and_stay_distinct() {
    let reason = "`@_ZN1a1fEi` became `@_ZN1a1fEl`, `@_ZN1aC1Ev` became `@_ZN1aC2Ev`, in _ZN1a1gEv. _RESULT";
    let text = reported(vec![result("f", "P", "unknown", Some(reason))], json!({}), &[]).stdout;
    assert!(
        text.contains("`@a::f(int)` became `@a::f(long)`, `@_ZN1aC1Ev` became `@_ZN1aC2Ev`, in a::g. _RESULT"),
        "{text}"
    );
}

#[test]
fn a_long_name_is_abridged_in_a_list() {
    let symbol = "_ZNSt6vectorIiSaIiEE17_M_realloc_insertIJRKiEEEvN9__gnu_cxx17__normal_iteratorIPiS1_EEDpOT_";
    let text = reported(vec![result(symbol, "P", "unknown", Some("why"))], json!({}), &[]).stdout;
    assert!(text.starts_with("unknown     a.c std::vector<...>::_M_realloc_insert<...>(...) (P): why\n"), "{text}");
    let symbol = "_RINvXs2J_NtNtCsgEmfK2I1SDS_4core5slice4iterINtB7_4ItermENtNtNtNtBb_4iter6traits8iterator8Iterator4foldmNCNvCs66qv5BOQzbG_1l5total0EB1H_";
    let text = reported(vec![result(symbol, "P", "unknown", Some("why"))], json!({}), &[]).stdout;
    assert!(text.contains(" <Iter<u32> as Iterator>::fold::<u32, l::total::{closure#0}> (P)"), "{text}");
}

#[test]
fn a_line_of_a_text_that_the_user_does_not_have_is_quoted() {
    let dump = |when, body| format!("; *** IR Dump {when} OddPass on f ***\n{}", function("f", body));
    let log = dump("Before", "ret i8 %x") + &dump("After", crate::support::UNSUPPORTED);
    let text = Scratch::with(&[("log.txt", &log)]).check(&["log.txt"]).stdout;
    let quote = text.lines().find(|line| line.starts_with("  at after:")).expect(&text);
    assert!(quote.contains(": callbr void asm") && text.contains("--save-failures"), "{text}");
}

#[test]
fn step_selects_pairs_and_must_match() {
    let scratch = Scratch::with(&[("f.ll", &pair("", "ret i8 poison", "ret i8 %x"))]);
    let run = scratch.report(&["f.ll", "--bidirectional", "--step", "REV"]);
    assert_eq!((run.status, run.each("step")), (1, vec![json!("reversed")]));
    let typo = scratch.check(&["f.ll", "--bidirectional", "--step", "revresed"]);
    assert!(typo.status == 2 && typo.stderr.contains("`--step revresed`"), "{typo:#?}");
    scratch.check(&["f.ll", "--step", "("]).assert_rejected(&["--step"]);
}

#[test]
fn require_proof_fails_a_run_in_which_only_identical_sides_are_proved() {
    let mut identical = result("f", "P", "proved", None);
    identical["method"] = "identical".into();
    let undecided = result("g", "P", "unknown", Some("why"));
    let status = |results| reported(results, json!({}), &["--allow", "unknown", "--require-proof"]).status;
    assert_eq!(status(vec![identical.clone(), undecided.clone()]), 2);
    assert_eq!(status(vec![result("f", "P", "proved", None), undecided]), 0);
    assert_eq!(status(vec![identical]), 0);
}
