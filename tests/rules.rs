//! Rules with open sizes, constants and preconditions: what `docs/rules.md` says of them holds.

use crate::support::{Run, Scratch};
use serde_json::json;

const MANUAL: &str = include_str!("../docs/rules.md");

fn rule(heading: &str, before: &str, after: &str) -> String {
    format!("rule r {{\n{heading}\nbefore {{\n{before}\n}}\nafter {{\n{after}\n}}\n}}\n")
}

fn report(text: &str, arguments: &[&str]) -> Run {
    Scratch::with(&[("f", text)]).report(&[&["f"], arguments].concat())
}

#[test]
fn the_first_rule_is_refuted_fixed_and_proved_as_the_manual_shows() {
    let blocks: Vec<_> = MANUAL.split("```").skip(1).step_by(2).collect();
    let fixed = blocks[0].replace("divs", "divu").replace("shrs", "shru");
    for (text, shown) in [(blocks[0], blocks[1]), (&fixed, blocks[2])] {
        let run = Scratch::with(&[("divide.graph", text)]).check(&["divide.graph"]);
        assert_eq!(format!("console\n$ refines check divide.graph\n{}", run.stdout), shown);
    }
    assert_eq!(report(blocks[3], &[]).each("sizes"), [json!({"proved": [{"L": [1, 4], "N": [1, 64]}]})]);
}

#[test]
fn only_the_sizes_that_are_proved_are_listed() {
    let same = |heading| report(&rule(heading, "return x", "return x"), &[]).each("sizes").remove(0);
    assert_eq!(same("input x: iN"), json!({"proved": [{"N": [1, 64]}]}));
    assert_eq!(same("for N in 8, 2 to 4\ninput x: iN"), json!({"proved": [{"N": [2, 4]}, {"N": [8, 8]}]}));
    assert_eq!(same("input x: iN\nrequire N > 60 && N != 63"), json!({"proved": [{"N": [61, 62]}, {"N": [64, 64]}]}));
    assert_eq!(
        same("for N in 1 to 3\ninput x: iN\nrequire x != 0, x != -1"),
        json!({"proved": [{"N": [2, 3]}], "inapplicable": [{"N": [1, 1]}]})
    );
    assert_eq!(same("input x: i8"), json!(null));
    let late = report(&rule("input x: iN", "return i1 0", "return N == 40"), &[]);
    assert_eq!(late.each("sizes"), [json!({"proved": [{"N": [1, 39]}], "at": {"N": 40}})]);
}

#[test]
fn a_size_that_runs_out_of_time_is_not_listed() {
    let before = "q: iN = divu x, y\nr: iN = divu q, z\nreturn r";
    let after = "q: iN = divu x, z\nr: iN = divu q, y\nreturn r";
    let run = report(&rule("for N in 1, 64\ninput x: iN, y: iN, z: iN", before, after), &["--timeout", "1"]);
    assert_eq!(run.each("verdict"), ["unknown"]);
    // On a busy machine even the first may not be reached.
    let proved = &run.each("sizes")[0]["proved"];
    assert!([json!([{"N": [1, 1]}]), json!([]), json!(null)].contains(proved), "{run:#?}");
}

#[test]
fn the_precondition_holds_in_both_directions() {
    let text = rule("input const C: i8\nrequire C == 3", "return C", "return 3");
    assert_eq!(report(&text, &["--bidirectional"]).each("verdict"), ["proved"; 2]);
}

#[test]
fn expressions_have_the_values_that_the_manual_gives() {
    let heading = "for N in 8\ninput const C: i8, const D: i8\nrequire C == 12, D == -3";
    for (expression, value) in [
        ("1 + 2 * N", "17"),
        ("1 << N - 1", "-128"),
        ("-7 / 2", "-3"),
        ("log2(N) + (N >> 1)", "7"),
        ("C - D - 1", "14"),
        ("C | 1 ^ 3 & 2", "15"),
        ("~C + -D", "-10"),
        ("divs(C, D)", "-4"),
        ("minu(C, D) + maxs(C, D)", "24"),
        ("maxu(C, D)", "-3"),
        ("log2(C) * 100 + trailing_zeros(C) * 10 + leading_zeros(C)", "68"),
        ("extu(i4 trunc(D))", "13"),
        ("extu(lts(D, C) && !ltu(D, C))", "1"),
        ("log2(C - 12)", "poison"),
    ] {
        let text = rule(heading, &format!("r: i8 = {expression}\nreturn r"), &format!("return {value}"));
        assert_eq!(report(&text, &["--bidirectional"]).each("verdict"), ["proved"; 2], "{expression}");
    }
}

#[test]
fn mistakes_are_named() {
    let (inputs, deep) = ("input x: iN, const C: iN, p: ptr, v: <2 x iN>", vec!["C"; 5000].join(" + "));
    for (heading, body, message) in [
        ("", "r: iN = mul x, 2", "at N = 1: 2 does not fit in i1; leave such sizes out with `for`"),
        ("", "r: iM = extu x", "there is no size `M`"),
        ("", "r: iN = add x, x + 1", "`x` is not a `const` input"),
        ("", "r: iN = add x, C / C", "write `divu(a, b)` or `divs(a, b)`"),
        ("", "r: iN = add x, frob(C)", "no function `frob`"),
        ("", "r: iN = add x, C + undef", "cannot hold `poison` or `undef`"),
        ("", "r: iN = add x, N / 0", "no value as a number"),
        ("", "r: iN = 1 << 99999999999", "no value as a number"),
        ("", &format!("r: iN = {deep}"), "too long"),
        ("", "r: <2 x iN> = shuffle v, v, v", "not a `mask`"),
        ("", "r: iN = load x", "cannot take"),
        ("", "r: iN = store p, x", "cannot take"),
        ("", "r: float = 1", "written as its bits"),
        ("", "call pure f(x)\ncall f(x)", "elsewhere in this rule"),
        ("", "jump a(x, x)\njoin a(y: iN):", "has 1 parameters"),
        ("", "internal #{\"effect\": \"free\"}", "only for rules that `refines convert`"),
        ("for N in 2\nrequire C", "", "must be true or false"),
        ("require is_splat(v)", "", "not a `mask`"),
        ("for N in 0 to 4", "", "a range must rise"),
        ("for N in 1 to 999, M in 1 to 999", "", "combinations"),
        ("input loose u: i8\nrequire u != 0", "", "is `loose`"),
    ] {
        let text = rule(&format!("{inputs}\n{heading}"), &format!("{body}\nreturn x"), "return x");
        Scratch::with(&[("f", &text)]).check(&["f"]).assert_rejected(&[message, "f:"]);
    }
}

#[test]
fn macros_cannot_recurse_or_explode() {
    let using = |name: &str| rule("input x: i8", &format!("r: i8 = {name} x\nreturn r"), "return x");
    let define = |name: &str, inner: &str| {
        format!("macro {name}(a: i8) {{\nb: i8 = {inner} a\nc: i8 = {inner} b\nreturn c\n}}\n")
    };
    let tower: String = (1..40).map(|at| define(&format!("m{at}"), &format!("m{}", at - 1))).collect();
    for (text, message) in [
        (define("m", "m") + &using("m"), "only the macros before it"),
        (define("add", "freeze") + &using("freeze"), "already an operation"),
        (define("m0", "freeze") + &tower + &using("m39"), "too many macros"),
    ] {
        Scratch::with(&[("f", &text)]).check(&["f"]).assert_rejected(&[message]);
    }
}
