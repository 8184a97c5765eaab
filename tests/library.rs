//! The library, as another crate uses it.

use crate::support;
use crate::support::{SHIFT_ONE, SHIFT_TWO, TIMES_TWO, function, pair};
use refines::{Graph, Options, Outcome, Pair, Value, Verdict};

fn graph(build: impl Fn(&mut Graph) -> Value) -> Graph {
    let mut graph = Graph::new();
    let result = build(&mut graph);
    graph.output(&result);
    graph
}

fn options() -> Options {
    Options::default().timeout(std::time::Duration::MAX)
}

fn check(before: &Graph, after: &Graph) -> Outcome {
    Pair::new("a rule", before, after).unwrap().check(&options())
}

#[test]
fn a_counterexample_can_be_read() {
    let before = graph(|graph| {
        let (x, key) = (graph.constant("x", "i8"), graph.literal("i8", "0x2a"));
        graph.node("i1", "llvm.icmp eq", &[&x, &key])
    });
    let outcome = check(&before, &graph(|graph| graph.literal("i1", "0")));
    let counterexample = outcome.counterexample().unwrap();
    assert_eq!(counterexample.inputs().collect::<Vec<_>>(), [("x", "42")]);
    assert_eq!((counterexample.before(), counterexample.after()), (Some("1"), Some("0")));
    assert!(
        outcome.to_string().starts_with("refuted a rule: the result differs\n  at input:9: %0: i1 = (0)\n"),
        "{outcome}"
    );
}

#[test]
fn a_built_rule_has_sizes_and_a_precondition() {
    let before = graph(|graph| {
        let (v, s) = (graph.input("v", "<2 x iN>"), graph.input("s", "i1"));
        graph.require("N > 3");
        let same = graph.shuffle("<2 x iN>", [&v, &v], &[2, 1]);
        graph.mux("<2 x iN>", &s, &[(0, &v), (1, &same)])
    });
    let outcome = check(&before, &graph(|graph| graph.input("v", "<2 x iN>")));
    assert_eq!(outcome.verdict(), Verdict::Proved);
    assert_eq!([3, 4, 64, 65].map(|width| outcome.is_proved_at(&[("N", width)])), [false, true, true, false]);
    assert!(!outcome.is_proved_at(&[]));
}

#[test]
fn options_change_what_is_assumed() {
    let before = graph(|graph| graph.input("x", "i8"));
    let after = graph(|graph| {
        let (x, y) = (graph.input("x", "i8"), graph.input("y", "i8"));
        let zero = graph.node("i8", "sub", &[&y, &y]);
        graph.node("i8", "add", &[&x, &zero])
    });
    assert_eq!(check(&before, &after).verdict(), Verdict::Refuted);
    let outcome = Pair::new("r", &before, &after).unwrap().check(&options().poison_inputs(false));
    assert_eq!((outcome.verdict(), outcome.assumptions().collect()), (Verdict::Proved, vec!["no input is poison"]));
}

#[test]
fn mistakes_are_errors() {
    let (mut first, mut second) = (Graph::new(), Graph::new());
    let [foreign, _] = [&mut first, &mut second].map(|graph| graph.literal("i8", "1"));
    [&mut first, &mut second].into_iter().for_each(|graph| graph.output(&foreign));
    assert!(Pair::new("r", &first, &second).unwrap_err().to_string().contains("there is no value"));
    assert!(Pair::parse("rule r {").unwrap_err().to_string().contains("input:1:"));
    assert!(Pair::parse("").unwrap_err().to_string().contains("nothing to check"));
}

#[test]
fn threads_with_small_stacks_check_any_dialect_at_once() {
    let mut pairs = Pair::parse(&(pair("_a", TIMES_TWO, SHIFT_TWO) + support::NEEDLE)).unwrap();
    pairs.extend(Pair::parse_sides(&function("f", TIMES_TWO), &function("f", SHIFT_ONE)).unwrap());
    let spawn = |pair: Pair| {
        let thread = std::thread::Builder::new().stack_size(64 << 10);
        thread.spawn(move || (pair.name().to_string(), pair.check(&options()).verdict())).unwrap()
    };
    let threads: Vec<_> = pairs.into_iter().map(spawn).collect();
    let found: Vec<_> = threads.into_iter().map(|thread| thread.join().unwrap()).collect();
    let expected = [("src_a", Verdict::Refuted), ("src_needle", Verdict::Refuted), ("f", Verdict::Proved)];
    assert_eq!(found, expected.map(|(name, verdict)| (name.to_string(), verdict)));
}
