//! What the rule of lockstep proves by itself, and that its queries follow the change and not the function.

use crate::support::expectations::expectations;
use crate::support::{Scratch, pair};

const PROVED: &str = "proved in lockstep";

/// How many windows each proof in the log has taken.
fn windows(log: &str) -> Vec<usize> {
    let count = |line: &str| line.split_once(PROVED)?.1.trim().strip_prefix("windows=")?.parse().ok();
    log.lines().filter_map(count).collect()
}

#[test]
fn ordinary_steps_need_no_other_rule() {
    let text = include_str!("../cases/llvm/lockstep/steps.ll");
    let run = Scratch::with(&[("f.ll", text)]).check(&["f.ll", "--jobs", "1", "--log", "debug"]);
    assert_eq!(windows(&run.stderr).len(), expectations(text).len(), "{}", run.stderr);
}

#[test]
fn more_unchanged_code_needs_no_more_windows() {
    let side = |size: usize, change: &str| {
        let piece = |at: usize| {
            let own = if at == size / 2 { change } else { "%a# = xor i8 %v#, %x" };
            let text = format!("{own}\n%v$ = call noundef i8 @g(i8 %a#)\n");
            text.replace('#', &at.to_string()).replace('$', &(at + 1).to_string())
        };
        format!("%v0 = add i8 %x, 1\n{}ret i8 %v{size}", (0..size).map(piece).collect::<String>())
    };
    let counts = [20, 2_000].map(|size| {
        let changed = side(size, "%either = or i8 %v#, %x\n%both = and i8 %v#, %x\n%a# = sub i8 %either, %both");
        let text = pair("", &changed, &side(size, "%a# = xor i8 %v#, %x")) + "declare i8 @g(i8)";
        windows(&Scratch::with(&[("f.ll", &text)]).check(&["f.ll", "--log", "debug"]).stderr)
    });
    assert!(matches!(counts[0][..], [(1..)]) && counts[0] == counts[1], "{counts:?}");
}

/// Refining its operand changes its value, so it does not carry a refinement on as other operations do.
#[test]
fn an_added_operation_that_tests_for_poison_is_not_taken_to_be_monotone() {
    let side = |flag: &str| {
        format!("%sum = add {flag} i8 %x, 1\n%r = call i8 @llvm.mine.test.i8(i8 %sum)\ncall void @g(i8 %r)\nret i8 0")
    };
    let text = pair("", &side("nsw"), &side("")) + "declare i8 @llvm.mine.test.i8(i8)\ndeclare void @g(i8)";
    let definition = "(op llvm.mine.test ((x (bv w))) (bv w) (value (zext w (poison? x))) (poison false))";
    let scratch = Scratch::with(&[("f.ll", &text), ("mine.ops", definition)]);
    assert_eq!(scratch.report(&["f.ll", "--encodings", "mine.ops"]).each("verdict"), ["refuted"]);
}

/// Only a preimage of the hash leads to the fault, but the window needs none.
#[test]
fn a_fault_that_no_input_is_found_for_is_a_suspicion() {
    let round = |at: usize| {
        let text = "%m# = mul i64 %h#, -7046029254386353131\n%s# = lshr i64 %m#, 29\n%t# = xor i64 %m#, %s#\n\
                    %u# = add i64 %t#, %h#\n%v# = add i64 %u#, 1\n%w# = add i64 %v#, 2\n%h$ = add i64 %w#, 3\n";
        text.replace('#', &at.to_string()).replace('$', &(at + 1).to_string())
    };
    let side = |name: &str, operation: &str| {
        format!(
            "define void @{name}(i64 noundef %h0, i8 noundef %x) {{\n{}%hit = icmp eq i64 %h8, 12345\n\
             br i1 %hit, label %rare, label %done\nrare:\n%y = {operation} i8 %x, 1\ncall void @g(i8 %y)\n\
             br label %done\ndone:\nret void\n}}\n",
            (0..8).map(round).collect::<String>()
        )
    };
    let text = side("src", "lshr") + &side("tgt", "ashr") + "declare void @g(i8)";
    // The solver gives up by its own count, so that no clock decides.
    let run = Scratch::with(&[("f.ll", &text)]).report(&["f.ll", "--solver", "cvc5 --incremental --rlimit-per=3000"]);
    assert_eq!(run.each("verdict"), ["unknown"]);
    let suspicion = run.each("suspicion").remove(0);
    assert!(suspicion.as_str().is_some_and(|it| it.contains("%rare") && it.contains("argument 1 is -")), "{suspicion}");
}
