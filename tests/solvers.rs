//! Outside solvers, sound and broken, and the queries that are saved for them.

use crate::support::{NEEDLE, SHIFT_ONE, Scratch, TIMES_TWO, pair};

/// Two ways to ask whether a sum wraps. No rewriting shows that they agree.
const CARRY: &str = "define i1 @src_carry(i32 noundef %x, i32 noundef %y) {
  %sum = add i32 %x, %y
  %wraps = icmp ult i32 %sum, %x
  ret i1 %wraps
}
define i1 @tgt_carry(i32 noundef %x, i32 noundef %y) {
  %room = xor i32 %y, -1
  %wraps = icmp ugt i32 %x, %room
  ret i1 %wraps
}
";

/// With inputs that may be undef or poison, the queries have Boolean leaves and choices too.
fn solver_pairs() -> Scratch {
    let loose = NEEDLE.replace("noundef ", "").replace("_needle", "_loose");
    Scratch::with(&[("f.ll", &[CARRY, NEEDLE, &loose].concat())])
}

#[test]
fn every_solver_gives_the_same_verdicts() {
    let scratch = solver_pairs();
    let linked = scratch.report(&["f.ll"]);
    for solver in [&[][..], &["--solver=z3"], &["--solver=cvc5"], &["--solver=cvc5 --lang smt2 --print-success"]] {
        let run = scratch.report(&[&["f.ll"], solver].concat());
        assert_eq!(run.each("verdict"), ["proved", "refuted", "refuted"], "{solver:?}: {}", run.stdout);
        assert_eq!(run.each("method"), ["solver"; 3], "{solver:?}");
        assert_eq!(run.each("counterexample")[1], linked.each("counterexample")[1], "{solver:?}");
    }
}

#[test]
fn saved_queries_get_the_same_answer_from_both_solver_programs() {
    let scratch = solver_pairs();
    assert_eq!(scratch.check(&["f.ll", "--emit-smt", "new/queries"]).status, 1);
    let mut answers = std::collections::BTreeSet::new();
    for query in std::fs::read_dir(scratch.path("new/queries")).unwrap() {
        let path = query.unwrap().path();
        let [z3, cvc5] = ["z3", "cvc5"].map(|solver| scratch.tool(solver, &[path.to_str().unwrap()]));
        assert_eq!((z3.status, cvc5.status, &z3.stdout), (0, 0, &cvc5.stdout), "{path:?}");
        answers.insert(z3.stdout);
    }
    assert_eq!(Vec::from_iter(answers), ["sat\n", "unsat\n"]);
}

#[test]
fn a_solver_or_query_folder_that_cannot_be_used_is_bad_usage() {
    let scratch = solver_pairs();
    scratch.check(&["f.ll", "--solver", "./absent --flag"]).assert_rejected(&["`./absent` is not installed"]);
    scratch.check(&["f.ll", "--emit-smt", "f.ll/queries"]).assert_rejected(&["f.ll/queries"]);
}

#[test]
fn a_broken_solver_is_an_error() {
    let scratch = Scratch::with(&[("f.ll", &(NEEDLE.to_string() + &pair("", TIMES_TWO, SHIFT_ONE)))]);
    for (script, reason) in [
        ("kill -KILL $$", "ended without an answer"),
        ("echo no such option >&2; exit 3", "no such option"),
        (r#"echo '(error "no licence")'; echo unsat"#, "no licence"),
        ("echo unsatisfied dependency", "unsatisfied dependency"),
        (r"printf 'éé\377\n'", "éé"),
        ("exec yes", "answered `y`"),
        ("exec cat /dev/zero", "answered"),
        ("echo sat; read -r line", "ended without an answer"),
        ("echo sat; exec yes '('", "model that cannot be read"),
        ("echo sat; read -r line; echo '((é é))'", "model that cannot be read"),
        ("echo sat; read -r line; echo '())'", "model that cannot be read"),
    ] {
        scratch.write("mock", format!("{AWAIT_QUERY}\n{script}\n"));
        let run = scratch.report(&["f.ll", "--solver", "sh mock", "--jobs", "1", "--allow", "unknown"]);
        assert_eq!(run.each("verdict"), ["unknown", "proved"], "{script}");
        run.assert_first_reason_has(reason);
        assert!(run.status == 2 && run.stderr.contains(reason), "{run:#?}");
    }
}

#[test]
fn a_solver_may_give_up_or_run_out_of_memory() {
    let scratch = Scratch::with(&[("f.ll", NEEDLE)]);
    for (script, reason) in [
        ("echo unknown", "gave up"),
        (r#"echo '(error "out of memory")'"#, "memory limit"),
        ("echo std::bad_alloc >&2; exit 1", "memory limit"),
    ] {
        scratch.write("mock", format!("{AWAIT_QUERY}\n{script}\n"));
        let run = scratch.report(&["f.ll", "--solver", "sh mock"]);
        run.assert_first_reason_has(reason);
        assert_eq!(run.status, 3, "{run:#?}");
    }
}

#[test]
fn a_failure_counts_even_if_a_later_attempt_would_decide() {
    // A loop is tried by induction first.
    let side = |test: &str| {
        format!(
            "br label %loop\nloop:\n%i = phi i32 [ 1, %0 ], [ %next, %loop ]\n%next = add i32 %i, %n\n{test}\n\
             br i1 %wraps, label %end, label %loop\nend:\nret i32 %i"
        )
    };
    let sides =
        ["%wraps = icmp ult i32 %next, %i", "%room = xor i32 %n, -1\n%wraps = icmp ugt i32 %i, %room"].map(side);
    let text = ["src", "tgt"]
        .iter()
        .zip(sides)
        .map(|(name, body)| format!("define i32 @{name}(i32 noundef %n) {{\n{body}\n}}\n"));
    let mock = "[ -e tried ] && exec z3 -in; : > tried";
    let scratch = Scratch::with(&[("f.ll", &text.collect::<String>()), ("mock", mock)]);
    let arguments = ["f.ll", "--solver", "sh mock", "--allow", "bounded,unknown"];
    assert_eq!([(); 2].map(|()| scratch.report(&arguments).status), [2, 0]);
}

#[test]
fn any_amount_of_chatter_may_come_before_the_answer() {
    // More than a pipe holds, and before it has read anything.
    let mock = "yes success | head -n 30000; printf ';%9000s\\n' x; exec z3 -in smtlib2_compliant=true";
    let scratch = solver_pairs();
    scratch.write("mock", mock);
    assert_eq!(scratch.report(&["f.ll", "--solver", "sh mock"]).each("verdict"), ["proved", "refuted", "refuted"]);
}

#[test]
fn a_false_model_is_an_error() {
    let ignore_assertions = r#"while read -r line; do
  case $line in "(set-"* | "(declare-"* | "(check-sat"* | "(get-value"*) echo "$line" ;; esac
done | z3 -in -smt2"#;
    let scratch = Scratch::with(&[("f.ll", CARRY), ("mock", ignore_assertions)]);
    let run = scratch.report(&["f.ll", "--solver", "sh mock"]);
    assert_eq!((run.status, run.each("verdict")), (2, vec!["unknown".into()]));
    run.assert_first_reason_has("does not satisfy");
}

#[test]
fn a_solver_that_floods_standard_error_is_still_heard() {
    let scratch = Scratch::with(&[("f.ll", NEEDLE), ("mock", "yes | head -n 2000000 >&2; exec z3 -in -smt2")]);
    let run = scratch.report(&["f.ll", "--solver", "sh mock"]);
    assert_eq!(run.each("verdict"), ["refuted"]);
    assert_eq!(run.stderr, "");
}

#[test]
fn a_second_solver_confirms_the_queries_of_a_proof() {
    let run = solver_pairs().report(&["f.ll", "--cross-check", "cvc5"]);
    assert_eq!(run.each("verdict"), ["proved", "refuted", "refuted"]);
    let said = &run.each("cross_check")[0];
    assert!(said["confirmed"].as_u64() > Some(0) && said["disputed"].is_null(), "{said}");
}

const AWAIT_QUERY: &str = r#"while read -r line && [ "$line" != "(check-sat)" ]; do :; done"#;

#[test]
fn solvers_that_disagree_fail_the_run_whatever_is_allowed() {
    let scratch = Scratch::with(&[("f.ll", NEEDLE), ("liar", &format!("{AWAIT_QUERY}\necho unsat\n"))]);
    assert_eq!(scratch.report(&["f.ll", "--solver", "sh liar"]).each("verdict"), ["proved"]);
    for _ in 0..2 {
        let run = scratch.report(&["f.ll", "--solver=sh liar", "--cross-check=z3", "--allow=unknown", "--cache=kept"]);
        assert_eq!((run.status, run.each("verdict")), (2, vec!["unknown".into()]));
        assert!(run.stderr.contains("src_needle in f.ll: the solvers disagree on query 1"), "{run:#?}");
        assert!(run.each("cached")[0].is_null());
    }
}

#[test]
fn a_proof_that_the_second_solver_cannot_confirm_is_unknown() {
    let scratch = Scratch::with(&[("f.ll", CARRY), ("mock", &format!("{AWAIT_QUERY}\necho unknown\n"))]);
    let run = scratch.report(&["f.ll", "--cross-check", "sh mock"]);
    run.assert_first_reason_has("could not be cross-checked");
    assert_eq!(run.status, 3);
}

#[test]
fn stats_count_the_steps_of_all_workers() {
    let scratch = solver_pairs();
    let calls = |flags: &[&str], step: &str| {
        let run = scratch.report(&[&["f.ll", "--stats"], flags].concat());
        assert_eq!(run.each("verdict"), ["proved", "refuted", "refuted"]);
        run.stderr.lines().find_map(|line| line.split_once(step)?.1.split_whitespace().next()?.parse::<u32>().ok())
    };
    assert_eq!(calls(&["--jobs=1"], "replay"), Some(2));
    assert!(calls(&["--jobs=1"], "SAT") >= Some(3));
    assert_eq!(calls(&["--jobs=3"], "SAT"), calls(&["--jobs=1"], "SAT"));
    assert_eq!(calls(&["--solver=z3"], "SAT"), None);
    assert_eq!(scratch.report(&["f.ll"]).stderr, "");
}
