//! Pairs from real compilers, whose `after` is compiled from a mutant. None that runs differently may be proved.

mod dag;
mod execute;
mod generate;
mod gimple;

use crate::differential::trial::{self, Tally, Verdict};
use crate::support::Scratch;
use fastrand::Rng;
use generate::{Mutation, unit};

/// Files that were compiled from `original.c` and `mutant.c`.
struct Sides {
    before: String,
    /// The original at the stage of the mutant. Proofs of it show that a mutant is not safe just by being too hard.
    control: String,
    mutant: String,
    options: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum After {
    Unchanged,
    RunsAlike,
    Differs,
}

#[test]
fn gimple() {
    compare("GIMPLE", gimple::sides);
}

#[test]
fn selection_dags() {
    compare("SelectionDAG", dag::sides);
}

#[test]
fn execution_sees_results_memory_calls_overlaps_and_late_trips() {
    let function = |body| format!("(unsigned x, unsigned y, unsigned n, void *p, void *q) {{ {body} return 0; }}\n");
    let pairs = [
        ("return x + x;", "return x << 1;"),
        ("return x == 0x12345678;", ""),
        ("global[33] = 1;", ""),
        ("emit(x); emit(y);", "emit(y); emit(x);"),
        ("*(u8 *)p = 1; emit(0);", "emit(0); *(u8 *)p = 1;"),
        ("*(u8 *)p = 1; *(u8 *)q = 2;", "*(u8 *)q = 2; *(u8 *)p = 1;"),
        ("for (int i = 0; i < (n & 31); i++) emit(i == 30);", "for (int i = 0; i < (n & 31); i++) emit(0);"),
    ];
    let mutations = pairs.map(|(original, mutant)| Mutation { original: function(original), mutant: function(mutant) });
    assert_eq!(execute::differences(&mutations), [false, true, true, true, true, true, true]);
}

/// That of a function is the worst of its blocks'.
fn verdicts(scratch: &Scratch, arguments: &[&str]) -> Vec<Verdict> {
    let findings = trial::check(scratch, arguments);
    let of = |number| findings.iter().filter(|it| it.number() == number).map(|it| it.verdict).max().unwrap();
    (0..trial::pairs_per_seed()).map(of).collect()
}

fn compare(dialect: &str, compile: fn(&Scratch, u64) -> Sides) {
    let (mut tally, mut faults) = (Tally::new(), 0);
    for seed in trial::seeds(4) {
        let mut random = Rng::with_seed(seed);
        let mutations: Vec<_> = (0..trial::pairs_per_seed()).map(|_| Mutation::new(random.fork())).collect();
        let scratch = Scratch::with(&[
            ("original.c", &unit("src", mutations.iter().map(|it| &it.original))),
            ("mutant.c", &unit("src", mutations.iter().map(|it| &it.mutant))),
        ]);
        let Sides { before, control, mutant, options } = compile(&scratch, seed);
        let [controls, mutants] =
            [control, mutant].map(|after| verdicts(&scratch, &[&[&*before, &*after], options].concat()));
        for (at, differs) in execute::differences(&mutations).into_iter().enumerate() {
            tally.add(After::Unchanged, controls[at]);
            tally.add(if differs { After::Differs } else { After::RunsAlike }, mutants[at]);
            let Mutation { original, mutant } = &mutations[at];
            if differs && mutants[at] == Verdict::Proved {
                println!("fault at seed {seed}: proved, but these differ:\nsrc{at}{original}src{at}{mutant}");
                faults += 1;
            }
            // It may be the compiler's fault, or undefined behaviour that a pass adds, so it fails no test.
            if controls[at] == Verdict::Refuted {
                println!("refuted without a mutation at seed {seed}:\nsrc{at}{original}");
            }
        }
    }
    println!("{dialect}: {tally}");
    assert_eq!(faults, 0, "mutants that run differently are proved");
    assert!(tally.total(After::Differs) > tally.total(After::RunsAlike), "{tally}");
    assert!(tally.share(After::Unchanged, Verdict::Proved) > 0.5, "{tally}");
    assert!(tally.share(After::Differs, Verdict::Refuted) > 0.5, "{tally}");
}
