//! Proofs as people read them, and the log of the search.

use crate::support::{SHIFT_ONE, SHIFT_TWO, Scratch, TIMES_TWO, pair};

const EXAMPLE: &str = include_str!("../cases/llvm/loops/unrolled_sum.ll");

#[test]
fn the_example_in_the_manual_is_what_is_written() {
    let name = "cases/llvm/loops/unrolled_sum.ll";
    let scratch = Scratch::with(&[(name, EXAMPLE)]);
    assert_eq!(scratch.check(&[name, "--emit-proof", "proofs"]).status, 0);
    let proof = scratch.read("proofs/0000-src.proof");
    assert!(proof.contains("steps 2:1") && include_str!("../docs/induction.md").contains(&proof), "{proof}");
}

#[test]
fn only_what_is_proved_gets_a_file_and_a_warm_cache_does_not_stop_that() {
    let scratch = Scratch::with(&[("f.ll", &(pair("_a", TIMES_TWO, SHIFT_TWO) + &pair("_b", TIMES_TWO, SHIFT_ONE)))]);
    assert_eq!(scratch.check(&["f.ll", "--cache", "cache"]).status, 1);
    assert_eq!(scratch.check(&["f.ll", "--cache", "cache", "--emit-proof", "proofs"]).status, 1);
    assert_eq!(std::fs::read_dir(scratch.path("proofs")).unwrap().count(), 1);
    assert!(scratch.read("proofs/0001-src_b.proof").starts_with("f.ll src_b: proved, by rewriting\n"));
}

#[test]
fn the_log_tells_what_the_search_tried() {
    let scratch = Scratch::with(&[("f.ll", EXAMPLE)]);
    assert_eq!(scratch.check(&["f.ll"]).stderr, "");
    let log = scratch.check(&["f.ll", "--log", "debug"]).stderr;
    for text in ["Simulation(Quick)", "it could not be shown", "Simulation(Thorough)", "invariants", "proved"] {
        assert!(log.contains(text), "{text}: {log}");
    }
}
