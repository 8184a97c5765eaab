//! The prover against brute force, with its shortcuts on and off.

mod arithmetic;
mod generate;
mod interpret;
mod llvm;
mod oracle;
mod peepholes;
mod rewrite;
mod rule;
mod syntax;

use crate::differential::trial::{self, Finding, Tally, Verdict};
use crate::support::Scratch;
use fastrand::Rng;
use generate::Family;
use oracle::Truth;

/// The costly families have few seeds, so the shortcuts that only they take come first.
const SHORTCUTS: [&str; 17] = [
    "lockstep",
    "gates",
    "likeness",
    "sweeping",
    "cuts",
    "identical",
    "columns",
    "extrema",
    "propagation",
    "algebra",
    "sampling",
    "enumeration",
    "quotients",
    "abstraction",
    "integers",
    "guessing",
    "instantiation",
];

/// The oracle's operations for one pair at one width.
const FUEL: usize = 40_000;

macro_rules! families {
    ($($name:ident: $family:ident, $seeds:literal;)*) => {
        $(#[test] fn $name() { compare(Family::$family, $seeds) })*
    };
}

families! {
    values: Values, 14;
    wide_values: WideValues, 14;
    bitwise_rules: BitwiseRules, 14;
    branches: Branches, 14;
    memory: Memory, 7;
    long_functions: Long, 3;
    large_functions: Large, 2;
    loops: Loops, 4;
    loops_over_memory: LoopsOverMemory, 3;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rewrite {
    Right,
    Wrong,
}

struct Case {
    text: String,
    truth: Truth,
}

fn cases(family: Family, seed: u64) -> Vec<Case> {
    let mut random = Rng::with_seed(seed << 8 | family as u64);
    let pairs = std::iter::repeat_with(|| rewrite::pair(family, random.fork()));
    let fuel = if family == Family::Large { 10 * FUEL } else { FUEL };
    let decided = pairs.filter_map(|pair| oracle::decide(&pair, fuel).map(|truth| (pair, truth)));
    // Anything refines a function that always has UB, so few of those are kept.
    let telling = decided.enumerate().filter(|(at, (_, truth))| truth.can_run || at % 8 == 0).map(|(_, case)| case);
    let print = if family == Family::BitwiseRules { rule::pair } else { llvm::pair };
    telling
        .take(trial::pairs_per_seed())
        .enumerate()
        .map(|(at, (pair, truth))| Case { text: print(&pair, at), truth })
        .collect()
}

/// Each shortcut in turn. Pairs this small seldom get past enumeration and sampling, so those often go too.
fn left_out(seed: u64) -> String {
    let count = SHORTCUTS.len() as u64;
    let mut names = vec![SHORTCUTS[(seed % count) as usize]];
    match seed % 5 {
        0 => {}
        1 => names.push("enumeration"),
        2 | 3 => names.extend(["sampling", "enumeration"]),
        _ => {
            let mut random = Rng::with_seed(seed);
            names.extend(SHORTCUTS.iter().filter(|_| random.bool()));
        }
    }
    names.join(",")
}

fn agrees(finding: &Finding, truth: &Truth) -> bool {
    let trips = truth.counterexample.as_ref().map(|found| found.trips);
    match finding.verdict {
        Verdict::Proved => trips.is_none() && !(finding.vacuous && truth.can_run),
        Verdict::Bounded => trips.is_none_or(|trips| trips > finding.bound.unwrap() as usize),
        Verdict::Refuted => trips.is_some(),
        Verdict::Unknown => true,
        Verdict::Unsupported => false,
    }
}

/// The cases of one seed, in a file.
struct Batch {
    cases: Vec<Case>,
    file: &'static str,
    scratch: Scratch,
}

impl Batch {
    fn new(family: Family, seed: u64) -> Self {
        let (file, prelude) =
            if family == Family::BitwiseRules { ("f.graph", String::new()) } else { ("f.ll", llvm::prelude()) };
        let cases = cases(family, seed);
        let scratch = Scratch::with(&[(file, &cases.iter().fold(prelude, |text, case| text + &case.text))]);
        Self { cases, file, scratch }
    }

    fn check(&self, options: &[&str]) -> Vec<(&Case, Finding)> {
        let findings = trial::check(&self.scratch, &[&[self.file], options].concat());
        assert_eq!(findings.len(), self.cases.len());
        findings.into_iter().map(|finding| (&self.cases[finding.number()], finding)).collect()
    }
}

fn compare(family: Family, seeds: u64) {
    let (mut tallies, mut faults) = ([Tally::new(), Tally::new()], 0);
    for seed in trial::seeds(seeds) {
        let (batch, left_out) = (Batch::new(family, seed), left_out(seed));
        for (tally, options) in tallies.iter_mut().zip([&[][..], &["--without", &left_out]]) {
            for (Case { text, truth }, finding) in batch.check(options) {
                let rewrite = if truth.counterexample.is_some() { Rewrite::Wrong } else { Rewrite::Right };
                tally.add(rewrite, finding.verdict);
                if !agrees(&finding, truth) {
                    println!("fault at seed {seed}, {options:?}: {finding:?}\nbut {truth:?}\n{text}");
                    faults += 1;
                } else if let (Verdict::Unknown, Some(reason)) = (finding.verdict, &finding.reason) {
                    println!("unknown at seed {seed}, {options:?}: {}: {reason}", finding.function);
                }
            }
        }
    }
    println!("{family:?} with all shortcuts: {}\n{family:?} without some: {}", tallies[0], tallies[1]);
    assert_eq!(faults, 0, "verdicts differ from the oracle's");
    // A large pair is often right only because a far part of it hides the change, and time is short for that.
    let least = if family == Family::Large { 0.1 } else { 0.5 };
    for tally in tallies {
        let [right, wrong] = [Rewrite::Right, Rewrite::Wrong].map(|rewrite| tally.total(rewrite));
        assert!(6 * right.min(wrong) > right.max(wrong), "{tally}");
        assert!(tally.share(Rewrite::Right, Verdict::Proved) > least, "{tally}");
        assert!(tally.share(Rewrite::Wrong, Verdict::Refuted) > least, "{tally}");
    }
}

/// With these options the program answers another question, as a faulty one would.
#[test]
fn wrong_verdicts_are_caught() {
    let is_caught = |options: &[&str], verdict| {
        (0..50).any(|seed| {
            let batch = Batch::new(Family::Values, seed);
            batch.check(options).iter().any(|(case, it)| it.verdict == verdict && !agrees(it, &case.truth))
        })
    };
    assert!(is_caught(&["--disable-undef-input"], Verdict::Proved));
    assert!(is_caught(&["--disable-poison-input"], Verdict::Proved));
    assert!(is_caught(&["--src-fn=tgt", "--tgt-fn=src"], Verdict::Refuted));
}
