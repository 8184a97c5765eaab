//! What one run leaves for another: baselines, the cache, and the reports of shards.

use crate::support::{Scratch, pair};

const DOUBLE: &str = "%y = add i8 %x, %x\n  ret i8 %y";
const SHIFT: &str = "%y = shl i8 %x, 1\n  ret i8 %y";

fn right(name: &str) -> String {
    pair(name, DOUBLE, SHIFT)
}

fn wrong(name: &str) -> String {
    pair(name, DOUBLE, "ret i8 %x")
}

const UNSUPPORTED: &str = "define i8 @src_b(i8 %x) { ret i8 %x }\ndefine i16 @tgt_b(i8 %x) { ret i16 0 }\n";

#[test]
fn only_new_findings_fail_against_a_baseline() {
    let scratch = Scratch::with(&[("f.ll", &(wrong("_a") + UNSUPPORTED))]);
    assert_eq!(scratch.check(&["f.ll", "--write-baseline", "known.json"]).status, 0);
    let status = |text: String| {
        scratch.write("f.ll", text);
        scratch.check(&["f.ll", "--baseline", "known.json"]).status
    };
    assert_eq!(status(right("_z") + &wrong("_a") + UNSUPPORTED), 0);
    assert_eq!(status(right("_a")), 0);
    assert_eq!(status(UNSUPPORTED.replace("_b", "_a")), 0);
    assert_eq!(status(wrong("_a") + &wrong("_c")), 1);
    assert_eq!(status(wrong("_b")), 1);
    assert_eq!(status(UNSUPPORTED.replace("_b", "_c")), 3);
}

#[test]
fn a_baseline_is_neither_misread_nor_made_from_part_of_a_run() {
    let scratch =
        Scratch::with(&[("in/f.ll", &wrong("_a")), ("in/g.ll", "define"), ("next.json", r#"{"baseline": 2}"#)]);
    assert_eq!(scratch.check(&["in", "--write-baseline", "known.json", "--output", "report.json"]).status, 1);
    assert!(!scratch.path("known.json").exists());
    scratch.check(&["in", "--baseline", "next.json"]).assert_rejected(&["next.json", "knows only 1"]);
    scratch.check(&["in", "--baseline", "report.json"]).assert_rejected(&["another kind of file"]);
}

#[test]
fn the_cache_answers_for_the_same_graphs_and_options() {
    let scratch = Scratch::with(&[("f.ll", &(right("_a") + &wrong("_b")))]);
    let cached = |more: &[&str]| {
        let run = scratch.report(&[&["f.ll", "--cache", "cache"], more].concat());
        assert_eq!(run.each("verdict")[1], "refuted");
        run.each("cached").iter().map(|cached| cached == true).collect::<Vec<_>>()
    };
    assert_eq!(cached(&[]), [false, false]);
    assert_eq!(cached(&[]), [true, true]);
    assert_eq!(cached(&["--disable-poison-input"]), [false, false]);
    assert_eq!(cached(&["--without", "sampling"]), [false, false]);
    // The counterexample quotes lines.
    scratch.write("f.ll", format!("\n{}", right("_a") + &wrong("_b")));
    assert_eq!(cached(&[]), [true, false]);
    scratch.write("f.ll", right("_a").replace("shl", "shl nuw") + &wrong("_b"));
    assert_eq!(scratch.report(&["f.ll", "--cache", "cache"]).each("verdict"), ["refuted", "refuted"]);
}

#[test]
fn a_damaged_entry_is_a_miss() {
    let scratch = Scratch::with(&[("f.ll", &wrong("_a"))]);
    let damages: [fn(Vec<u8>) -> Vec<u8>; 3] = [
        |_| Vec::new(),
        |bytes| bytes[..bytes.len() / 2].into(),
        |bytes| [&bytes[..32], String::from_utf8_lossy(&bytes[32..]).replace("refuted", "proved").as_bytes()].concat(),
    ];
    scratch.report(&["f.ll", "--cache", "cache"]);
    for damage in damages {
        let entry = std::fs::read_dir(scratch.path("cache")).unwrap().next().unwrap().unwrap().path();
        std::fs::write(&entry, damage(std::fs::read(&entry).unwrap())).unwrap();
        let run = scratch.report(&["f.ll", "--cache", "cache"]);
        assert_eq!((run.status, run.each("cached")), (1, vec![serde_json::Value::Null]));
    }
}

#[test]
fn shards_run_in_parallel_add_up_to_the_whole() {
    let text: String = (0..12).map(|at| right(&format!("_{at}"))).collect();
    let scratch = Scratch::with(&[("in/f.ll", &text), ("in/g.ll", &wrong("_a"))]);
    let each =
        ["check", "in", "--cache", "cache", "--shard", "{}/3", "--output", "parts/{}.json", ":::", "1", "2", "3"];
    let program = [&["--will-cite", "-q", env!("CARGO_BIN_EXE_refines")], &each[..]].concat();
    // Its status is the number of jobs that failed.
    assert_eq!(scratch.tool("parallel", &program).status, 1);
    let merged = scratch.refines(&["report", "parts", "--format", "json"]);
    assert_eq!((merged.status, &merged.json()["summary"]), (1, &scratch.report(&["in"]).json()["summary"]));
    let sizes = ["1", "2", "3"].map(|part| scratch.read(&format!("parts/{part}.json")).matches("\"verdict\"").count());
    assert!(sizes.iter().all(|size| (1..12).contains(size)), "{sizes:?}");
    scratch.refines(&["report", "parts", "--write-baseline", "known.json"]);
    assert_eq!(scratch.refines(&["report", "parts", "--baseline", "known.json"]).status, 0);
    let short = scratch.refines(&["report", "parts/1.json", "parts/3.json", "--baseline", "known.json"]);
    assert!(short.status == 2 && short.stderr.contains("missing for shard 2/3"), "{short:#?}");
    scratch.check(&["in", "--shard", "0/3"]).assert_rejected(&["expected K/N"]);
}

#[test]
fn what_is_not_a_report_fails_the_merge() {
    let scratch =
        Scratch::with(&[("f.ll", &right("_a")), ("parts/cut.json", "{\"schema\": 1, \"res"), ("empty/notes.txt", "")]);
    assert_eq!(scratch.check(&["f.ll", "--output", "parts/whole.json"]).status, 0);
    let run = scratch.refines(&["report", "parts"]);
    assert!(run.status == 2 && run.stderr.contains("cut.json could not be read") && run.stdout.contains("1 proved"));
    scratch.refines(&["report", "empty"]).assert_rejected(&["nothing to report"]);
}

#[test]
fn a_failure_in_any_dialect_can_be_saved_and_checked_again() {
    let scratch = Scratch::with(&[]);
    let cases = concat!(env!("CARGO_MANIFEST_DIR"), "/cases/gimple/control.gimple");
    let first = scratch.report(&[cases, "--save-failures", "saved"]).json()["summary"]["refuted"].clone();
    let again = scratch.report(&["saved"]).json()["summary"].clone();
    assert!(first != 0 && again["refuted"] == first && again["proved"] == 0, "{first} {again}");
}

#[test]
fn the_text_that_a_finding_cites_is_saved_if_the_user_has_no_file_of_it() {
    let scratch = Scratch::with(&[("f.ll", &(right("_a") + UNSUPPORTED + &wrong("_c")))]);
    let saved = |command: &str| {
        let script = format!("exec \"$0\" check --save-failures saved --format json {command}");
        let run = scratch.tool("sh", &["-c", &script, env!("CARGO_BIN_EXE_refines")]);
        run.each("saved")[2].as_array().unwrap().iter().map(|it| scratch.read(it.as_str().unwrap())).collect::<Vec<_>>()
    };
    assert_eq!(saved("f.ll").len(), 1);
    assert_eq!(saved("- < f.ll")[1], scratch.read("f.ll"));
    // The reason of the unsupported pair names its file, so the two runs save it apart.
    let again = scratch.report(&["saved"]).json()["summary"].clone();
    assert_eq!([&again["proved"], &again["refuted"], &again["unsupported"]], [0, 1, 2]);
}
