//! Bad input gets its place, its line and exit status 2, and never a crash.

use crate::support::{Run, Scratch, TIMES_TWO, pair};

fn rule(before: &str) -> String {
    format!("rule r {{\ninput x: i8, v: <2 x i8>\nbefore {{\n{before}\n}}\nafter {{\nreturn x\n}}\n}}\n")
}

fn check(text: &str) -> Run {
    Scratch::with(&[("f", text)]).check(&["f"])
}

#[track_caller]
fn assert_error(text: &str, [line, column]: [usize; 2], message: &str) {
    check(text).assert_rejected(&[&format!("f:{line}:{column}\n"), text.lines().nth(line - 1).unwrap(), message]);
}

#[test]
fn llvm_errors_point_at_their_cause() {
    for (body, place, message) in [
        ("%r = frob i8 %x", [2, 8], "expected an instruction"),
        ("%r = add i8 %x 1", [2, 18], "expected `,`"),
        ("%r = add i0 %x, 1", [2, 12], "1 to 8388608 bits"),
        ("%r = add i8 %x, 1", [3, 1], "expected an instruction"),
        ("%r = ret i8 %x", [2, 3], "no result to name"),
        ("ret i8 %y", [2, 10], "`%y` is not defined"),
        ("ret i8 ?", [2, 10], "unexpected character '?'"),
        ("ret i8 \"x", [2, 10], "never closed"),
    ] {
        assert_error(&pair("", body, TIMES_TWO), place, message);
    }
    assert_error("@g = global i8 0\n@g = global i8 1\n", [2, 1], "defined twice");
}

#[test]
fn graph_errors_point_at_their_cause() {
    for (body, place, message) in [
        ("r: i8 = frob x", [4, 9], "no operation `frob`"),
        ("r: i8 = add x, y", [4, 16], "no value `y`"),
        ("r: i8 = add x, 256", [4, 16], "does not fit in i8"),
        ("r: i8 = add x 1", [4, 15], "expected `,`"),
        ("r: i8 = add :x, 1", [4, 13], "expected a value"),
        ("r: i8 = mux x, 0: x, 0: x", [4, 22], "key 0 appears twice"),
        ("r: <1 x i8> = shuffle v, v, [4]", [4, 30], "from -1 to 3"),
        ("r: <1 x i8> = shuffle v, v, [0], [1]", [4, 32], "after a mask"),
        ("r: i8 = add r, 1\nreturn r", [4, 1], "not defined on every path"),
        ("x: i8 = 1", [4, 1], "defined twice"),
        ("jump away", [4, 6], "no label `away`"),
        ("r: i8 = 1", [5, 1], "needs a `return`"),
    ] {
        assert_error(&rule(body), place, message);
    }
    assert_error(&rule("return x").repeat(2), [10, 6], "already a rule `r`");
}

#[test]
fn a_file_that_is_missing_or_not_text_is_named() {
    let scratch = Scratch::with(&[]);
    scratch.check(&["missing.ll"]).assert_rejected(&["missing.ll could not be read"]);
    scratch.write("latin.ll", b"\n; caf\xe9\n");
    scratch.check(&["latin.ll"]).assert_rejected(&["latin.ll:2:6", "; caf", "not UTF-8"]);
}

#[test]
fn the_quoted_line_cannot_flood_or_drive_the_terminal() {
    let run = check(&format!("\x1b[31m{}", "x".repeat(100_000)));
    run.assert_rejected(&["f:1:1"]);
    assert!(run.stderr.len() < 2000 && !run.stderr.contains('\x1b'), "{run:#?}");
}

#[test]
fn deep_nesting_is_an_error_and_not_a_stack_overflow() {
    let llvm = [("%t = type ", "[1 x "), ("%t = type ", "i8 ("), ("!0 = ", "!{"), ("@g = global i8 ", "add (i8 ")];
    for (start, level) in llvm {
        check(&format!("{start}{}", level.repeat(100_000))).assert_rejected(&["f:1:", "nested over"]);
    }
    for (start, level) in [("r: ", "{"), ("r: i8 = ", "<")] {
        check(&rule(&format!("{start}{}", level.repeat(100_000)))).assert_rejected(&["f:4:", "nested over"]);
    }
}

/// Each text cut off at each word, and with each word left out, doubled, or exchanged for another.
fn damaged(text: &str) -> Vec<String> {
    let words: Vec<_> = text.split_inclusive([' ', '\n']).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let at_word = |at: usize| {
        let (start, rest) = (words[..at].concat(), words[at + 1..].concat());
        let others = ["", &words[at].repeat(2), words[random.usize(..words.len())]];
        others.map(|other| format!("{start}{other}{rest}")).into_iter().chain([start])
    };
    (0..words.len()).flat_map(at_word).collect()
}

#[test]
fn damaged_files_get_a_verdict_or_an_error_with_its_place() {
    let llvm = "switch i8 %x, label %b [ i8 1, label %a ]\na:
%v = shufflevector <2 x i8> <i8 1, i8 undef>, <2 x i8> poison, <1 x i32> zeroinitializer
%s = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %x, i8 3)\n%e = extractvalue { i8, i1 } %s, 0\nbr label %b\nb:
%p = phi i8 [ %x, %0 ], [ %e, %a ]\nret i8 %p";
    let graph = "top:\ns: <2 x i8> = shuffle v, <1, undef>, [0, -1]\nc: i1 = trunc x\ncond c, 0: a, 1: b
a:\nm: i8 = mux x, 0: 1, 0x3: poison\njump b\nb:\np: i8 = phi top: x, a: m\nreturn p";
    for (ending, text) in [("ll", pair("", llvm, TIMES_TWO)), ("graph", rule(graph))] {
        let scratch = Scratch::with(&[("whole", &text)]);
        assert_eq!(scratch.check(&["whole"]).status, 1);
        damaged(&text).iter().enumerate().for_each(|(at, text)| scratch.write(&format!("d/{at}.{ending}"), text));
        let run = scratch.report(&["d"]);
        assert!(!run.each("verdict").contains(&"unknown".into()), "{}", run.stdout);
        for error in run.json()["errors"].as_array().unwrap() {
            assert!(error.as_str().unwrap().contains(&format!(".{ending}:")), "{error}");
        }
    }
}
