//! The programs that `--reproducer` writes, run for real.

use crate::support::{Scratch, pair};
use serde_json::Value;

fn reproducer(scratch: &Scratch, files: &[&str]) -> Value {
    scratch.report(&[files, &["--reproducer", "out"]].concat()).each("counterexample")[0]["reproducer"].clone()
}

fn lli(scratch: &Scratch, files: &[&str]) -> String {
    let reproducer = reproducer(scratch, files);
    let file = reproducer["file"].as_str().unwrap_or_else(|| panic!("{reproducer}"));
    let is_old = scratch.tool("lli", &["--version"]).stdout.contains("version 14.");
    let run = scratch.tool("lli", &["-opaque-pointers", file][usize::from(!is_old)..]);
    assert_eq!(run.status, 0, "{run:#?}\n{}", scratch.read(file));
    run.stdout
}

/// `before`, and the same with one word changed.
fn mutated(before: &str, old: &str, new: &str) -> Scratch {
    Scratch::with(&[("a.ll", before), ("b.ll", &before.replace(old, new))])
}

const BOTH: &[&str] = &["a.ll", "b.ll"];

#[test]
fn it_prints_both_results() {
    let examples =
        ["before", "after"].map(|side| format!("{}/cases/examples/halve.{side}.ll", env!("CARGO_MANIFEST_DIR")));
    assert_eq!(
        lli(&Scratch::with(&[]), &[&examples[0], &examples[1], "--function", "halve"]),
        "before: 0\nafter:  -1\n"
    );
}

#[test]
fn it_sets_up_memory_and_prints_the_bytes_that_differ() {
    let text = "@g = external global i16\ndefine void @main(ptr %p) {\n%q = load ptr, ptr %p\n%v = load i8, ptr %q\n%w = sext i8 %v to i16\nstore i16 %w, ptr @g\nret void\n}\n";
    assert_eq!(lli(&mutated(text, "sext", "zext"), BOTH), "before: ff ff\nafter:  ff 00\n");
}

#[test]
fn it_prints_the_lane_that_differs() {
    let text = "define <2 x float> @f(<2 x float> %v) {\n%r = fneg <2 x float> %v\n%s = shufflevector <2 x float> %r, <2 x float> %v, <2 x i32> <i32 0, i32 1>\nret <2 x float> %s\n}\n";
    assert_eq!(lli(&mutated(text, "i32 1>", "i32 3>"), BOTH), "before: -0 0x80000000\nafter:  0 0x00000000\n");
}

#[test]
fn callees_get_stand_ins_whatever_their_names() {
    let text = "declare i8 @\"a\\22%n\\0Ab\"(i8)\ndefine void @f(i8 noundef %x) {\n%y = add i8 %x, 1\ncall i8 @\"a\\22%n\\0Ab\"(i8 %y)\nret void\n}\n";
    assert_eq!(lli(&mutated(text, "%x, 1", "%x, 2"), BOTH), "before: @0 1;\nafter:  @0 2;\n");
}

#[test]
fn a_visible_difference_is_sought_where_the_first_is_poison() {
    let after = "%a = add nuw i8 %x, 100\n%odd = icmp eq i8 %x, 77\n%r = select i1 %odd, i8 0, i8 %a\nret i8 %r";
    let scratch = Scratch::with(&[("f.ll", &pair("", "%a = add i8 %x, 100\nret i8 %a", after))]);
    assert_eq!(lli(&scratch, &["f.ll"]), "before: -79\nafter:  0\n");
}

#[test]
fn what_running_cannot_show_gets_a_reason_and_no_program() {
    let sum = "%r = add i8 %x, 1\nret i8 %r";
    let cases = [
        (sum.replace("add", "add nsw"), "is poison"),
        (format!("%q = udiv i8 1, %x\n{sum}"), "is undefined behaviour"),
        ("%a = add nsw i8 %x, 1\n%r = freeze i8 %a\nret i8 %r".into(), "free choice"),
    ];
    for (after, why) in cases {
        let scratch = Scratch::with(&[("f.ll", &pair("", sum, &after))]);
        let reproducer = reproducer(&scratch, &["f.ll"]);
        assert!(reproducer["omitted"].as_str().is_some_and(|reason| reason.contains(why)), "{reproducer}");
        assert_eq!(std::fs::read_dir(scratch.path("out")).unwrap().count(), 0);
    }
}

#[test]
fn a_side_that_never_returns_gets_no_program() {
    let endless = "entry:\nbr label %loop\nloop:\ncall void @f()\nbr label %loop";
    let scratch = Scratch::with(&[("f.ll", &("declare void @f()\n".to_string() + &pair("", "ret i8 0", endless)))]);
    assert_eq!(reproducer(&scratch, &["f.ll"])["omitted"], "one side is not seen to return");
}

#[test]
fn a_c_driver_tells_the_right_code_from_the_wrong() {
    let dump = |statement: &str| {
        format!(
            "int f (int * p)\n{{\n  int _1;\n  int _2;\n\n  <bb 2> :\n  _1 = *p_3(D);\n  _2 = {statement};\n  return _2;\n}}\n"
        )
    };
    let scratch = Scratch::with(&[("a.gimple", &dump("_1 / 2")), ("b.gimple", &dump("_1 >> 1"))]);
    let reproducer = reproducer(&scratch, &["a.gimple", "b.gimple"]);
    for (code, linked) in [("*p / 2", "0x00000000"), ("*p >> 1", "0xffffffff")] {
        scratch.write("f.c", format!("int f(int *p) {{ return {code}; }}\n"));
        let built =
            scratch.tool("gcc", &["-Wall", "-Werror", reproducer["file"].as_str().unwrap(), "f.c", "-o", "driver"]);
        assert_eq!(built.status, 0, "{built:#?}");
        let run = scratch.tool(scratch.path("driver").to_str().unwrap(), &[]);
        assert_eq!(run.stdout, format!("before: 0x00000000\nlinked: {linked}\n"));
    }
}
