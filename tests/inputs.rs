//! How files, folders and standard input become pairs.

use crate::support::{Run, SHIFT_ONE, SHIFT_TWO, Scratch, TIMES_TWO, function, pair};
use serde_json::json;
use std::fs::File;
use std::os::unix::fs::symlink;

const RULE: &str = "; Doubling.
rule double {
  input x: i8
  before {
    r: i8 = mul x, 2 ; a comment
    return r
  }
  after {
    r: i8 = shl x, 1
    return r
  }
}
";

#[test]
fn two_files_pair_functions_by_name() {
    let before = function("f", TIMES_TWO) + &function("g", TIMES_TWO);
    let after = function("g", SHIFT_TWO) + &function("f", SHIFT_ONE);
    let run = Scratch::with(&[("a.ll", &before), ("b.ll", &after)]).report(&["a.ll", "b.ll"]);
    assert_eq!(run.each("function"), ["f", "g"]);
    assert_eq!(run.each("verdict"), ["proved", "refuted"]);
}

#[test]
fn two_files_may_hold_src_and_tgt() {
    let scratch = Scratch::with(&[("a.ll", &function("src", TIMES_TWO)), ("b.ll", &function("tgt", SHIFT_ONE))]);
    assert_eq!(scratch.report(&["a.ll", "b.ll"]).each("verdict"), ["proved"]);
}

#[test]
fn an_unpaired_internal_function_is_listed_and_leaves_the_status_alone() {
    let internal = |name| function(name, TIMES_TWO).replace("define", "define internal");
    let before = function("f", TIMES_TWO) + &internal("gone");
    let after = function("f", SHIFT_ONE) + &internal("new");
    let scratch = Scratch::with(&[("a.ll", &before), ("b.ll", &after)]);
    let run = scratch.report(&["a.ll", "b.ll"]);
    assert_eq!(run.status, 0);
    let expected = json!([
        {"file": "a.ll", "function": "gone", "only_in": "before"},
        {"file": "b.ll", "function": "new", "only_in": "after"},
    ]);
    assert_eq!(run.json()["unpaired"], expected);
    assert!(scratch.check(&["a.ll", "b.ll"]).stdout.contains("a.ll gone: only in before"));
}

#[test]
fn a_folder_is_paired_by_the_marks_in_its_names() {
    let run = Scratch::with(&[
        ("d/a.before.ll", &function("f", TIMES_TWO)),
        ("d/a.after.ll", &function("f", SHIFT_ONE)),
        ("d/b.ll", &pair("", TIMES_TWO, SHIFT_ONE)),
        ("d/c.graph", RULE),
        ("d/deep/e.src.ll", &function("f", TIMES_TWO)),
        ("d/deep/e.tgt.ll", &function("f", SHIFT_TWO)),
        ("d/lone.after.ll", &function("f", TIMES_TWO)),
        ("d/notes.txt", "not ours"),
    ])
    .report(&["d"]);
    assert_eq!(run.each("file"), ["d/a.before.ll", "d/b.ll", "d/c.graph", "d/deep/e.src.ll"]);
    assert_eq!(run.each("verdict"), ["proved", "proved", "proved", "refuted"]);
    assert_eq!(run.json()["unpaired"], json!([{"file": "d/lone.after.ll", "function": null, "only_in": "after"}]));
}

#[test]
fn two_folders_pair_files_by_name() {
    let [before, after] = [TIMES_TWO, SHIFT_ONE].map(|body| function("f", body));
    let scratch = Scratch::with(&[("a/x/f.ll", &before), ("b/x/f.ll", &after), ("a/lone.ll", &before)]);
    let run = scratch.report(&["a", "b"]);
    assert_eq!(run.each("file"), ["a/x/f.ll"]);
    assert_eq!(run.json()["unpaired"], json!([{"file": "a/lone.ll", "function": null, "only_in": "before"}]));
    assert_eq!(run.status, 0);
    scratch.check(&["a", "b/x/f.ll"]).assert_rejected(&["two files or two folders"]);
}

#[test]
fn a_bad_file_or_link_does_not_stop_its_folder() {
    let scratch = Scratch::with(&[("d/good.ll", &pair("", TIMES_TWO, SHIFT_ONE))]);
    symlink("nowhere", scratch.path("d/latest")).unwrap();
    symlink(".", scratch.path("d/again")).unwrap();
    assert_eq!(scratch.check(&["d"]).status, 0);

    symlink("nowhere", scratch.path("d/link.ll")).unwrap();
    scratch.write("d/bad.ll", "define");
    let run = scratch.report(&["d"]);
    assert_eq!(run.each("verdict"), ["proved"]);
    assert_eq!(run.json()["errors"].as_array().unwrap().len(), 2);
    assert!(run.status == 2 && run.stderr.contains("d/bad.ll:1:") && run.stderr.contains("d/link.ll"), "{run:#?}");
}

#[test]
fn a_dash_is_standard_input_in_any_dialect() {
    let scratch = Scratch::with(&[
        ("both", &pair("", TIMES_TWO, SHIFT_ONE)),
        ("rule", RULE),
        ("before", &function("f", TIMES_TWO)),
        ("after", &function("f", SHIFT_ONE)),
    ]);
    for (input, arguments) in [("both", &["-"][..]), ("rule", &["-"]), ("before", &["-", "after"])] {
        let run =
            Run::of(scratch.command(arguments).arg("--format=json").stdin(File::open(scratch.path(input)).unwrap()));
        assert_eq!(run.each("file"), ["<stdin>"]);
        assert_eq!(run.each("verdict"), ["proved"]);
    }
    scratch.check(&["-", "-"]).assert_rejected(&["only one side"]);
}

#[test]
fn nothing_to_check_is_an_error() {
    let scratch = Scratch::with(&[("empty.ll", ""), ("f.ll", &function("f", TIMES_TWO)), ("d/notes.txt", "")]);
    for arguments in [&["empty.ll"][..], &["f.ll"], &["empty.ll", "empty.ll"], &["d"]] {
        scratch.check(arguments).assert_rejected(&["nothing to check"]);
    }
    assert_eq!(scratch.check(&["f.ll", "empty.ll"]).status, 1);
}

#[test]
fn how_an_editor_saved_the_file_makes_no_difference() {
    for text in [format!("; Doubling, é.\n{}", pair("", TIMES_TWO, SHIFT_ONE)), RULE.into()] {
        let (marked, unended) = (format!("\u{feff}{text}"), text.trim_end().into());
        for saved in [text.replace('\n', "\r\n"), text.replace('\n', "\r"), text.replace(' ', "\t"), marked, unended] {
            assert_eq!(Scratch::with(&[("f", &saved)]).report(&["f"]).each("verdict"), ["proved"], "{saved:?}");
        }
    }
}

fn with_bitcode() -> Scratch {
    let scratch = Scratch::with(&[("a.ll", &function("f", TIMES_TWO)), ("b.ll", &function("f", SHIFT_TWO))]);
    assert_eq!(scratch.tool("llvm-as", &["a.ll", "-o", "a.bc"]).status, 0);
    scratch
}

#[test]
fn bitcode_is_read_through_llvm_dis() {
    let scratch = with_bitcode();
    assert_eq!(scratch.report(&["a.bc", "a.ll"]).each("verdict"), ["proved"]);
    assert_eq!(scratch.report(&["a.bc", "b.ll", "--llvm-dis", "llvm-dis"]).each("verdict"), ["refuted"]);
}

#[test]
fn an_old_numbered_llvm_dis_does_not_hide_a_newer_plain_one() {
    let scratch = with_bitcode();
    scratch.program("bin/llvm-dis-14", "exit 1");
    symlink(which::which("llvm-dis").unwrap(), scratch.path("bin/llvm-dis")).unwrap();
    assert_eq!(Run::of(scratch.command(&["a.bc", "a.ll"]).env("PATH", scratch.path("bin"))).status, 0);
}

#[test]
fn bitcode_that_cannot_be_read_says_why() {
    let scratch = with_bitcode();
    Run::of(scratch.command(&["a.bc", "a.ll"]).env("PATH", scratch.path("none"))).assert_rejected(&["no `llvm-dis`"]);
    scratch.write("cut.bc", b"BC\xc0\xde\x35");
    scratch.check(&["cut.bc"]).assert_rejected(&["cut.bc could not be read", "llvm-dis"]);
}

#[test]
fn no_file_of_ours_in_a_folder_passes_in_silence() {
    let wrong = pair("_a", TIMES_TWO, SHIFT_TWO);
    let pasted = wrong.replace("define", "; *** IR Dump After SomePass on f ***\ndefine");
    let one_dump = format!("; *** IR Dump After SomePass on f ***\n{}", function("f", TIMES_TWO));
    let cases = [
        ("x.LL", &*wrong, 1),
        ("x.ll", &pasted, 1),
        ("x.ll", "", 2),
        ("x.ll", &wrong.replace("@src", "@old").replace("@tgt", "@new"), 2),
        ("x.ll", &one_dump, 2),
    ];
    for (name, text, status) in cases {
        let run = Scratch::with(&[("good.ll", &pair("", TIMES_TWO, SHIFT_ONE)), (name, text)]).report(&["."]);
        assert!(run.status == status && run.stdout.contains(name), "{text}: {run:#?}");
    }
}

#[test]
fn a_file_name_starts_no_command_of_a_workflow() {
    let run = Scratch::with(&[("a\n::error::b ##[error]c.ll", "define"), ("d\n  ::error::e.ll", "")]).check(&["."]);
    let starts_command = run.stderr.lines().any(|line| line.trim_start().starts_with("::"));
    assert!(run.status == 2 && !starts_command && !run.stderr.contains("##["), "{run:#?}");
}
