//! Measures how much the tables would notice, by changing one word of a definition at a time.

use super::inputs::Effort;
use super::judge::{self, Fault};
use super::oracle::{Answer, Oracle, Trial};
use refines::testing::Definition;
use std::collections::BTreeMap;
use std::ops::Range;

/// Each word is replaced by the other of its pair.
const SWAPS: &str = "bvadd,bvsub bvand,bvor bvxor,bvmul bvshl,bvlshr bvashr,bvlshr bvudiv,bvsdiv bvurem,bvsrem \
                     zext,sext =,distinct bvult,bvule bvslt,bvsle bvugt,bvuge bvsgt,bvsge umin,smin umax,smax <,<= \
                     +,- and,or fp.lt,fp.eq low-half,high-half zero,ones x,y a,b 0,1 2,3";

/// The rest are mostly equivalent, or about poison in a target's node.
const LEAST_SHARE_CAUGHT: f64 = 0.9;

struct Evidence {
    oracle: Oracle,
    trial: Trial,
    answers: Vec<Option<Answer>>,
}

#[test]
#[ignore = "takes minutes"]
fn most_mutants_are_caught() {
    let mut evidence: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for oracle in Oracle::ALL {
        let trials: Vec<_> =
            oracle.rows(Effort::QUICK).into_iter().map(|row| oracle.trial(row, Effort::QUICK)).collect();
        for (answers, trial) in oracle.answers(&trials).into_iter().zip(trials) {
            evidence.entry(trial.row.definition.name()).or_default().push(Evidence { oracle, trial, answers });
        }
    }
    let (mut caught, mut missed) = (0, 0);
    for (name, mut evidence) in evidence {
        for (change, mutant) in mutants(name) {
            let fault = evidence.iter_mut().find_map(|Evidence { oracle, trial, answers }| {
                trial.row.definition = mutant;
                judge::first_fault(trial, answers, oracle.is_big_endian())
            });
            match fault {
                // A type error says nothing of the tables.
                Some(Fault::Unencodable(_)) => {}
                Some(Fault::Differs(_)) => caught += 1,
                None => {
                    println!("missed in {name}: {change}");
                    missed += 1;
                }
            }
        }
    }
    println!("{caught} of {} mutants are caught", caught + missed);
    assert!(f64::from(caught) >= LEAST_SHARE_CAUGHT * f64::from(caught + missed));
}

/// Each with its changed line.
fn mutants(name: &str) -> Vec<(String, Definition)> {
    let (text, words) = Definition::named(name).unwrap().words();
    let mutant = |word: Range<usize>| {
        let (start, other, end) = (&text[..word.start], swapped(&text[word.clone()])?, &text[word.end..]);
        let (left, right) = (start.rsplit('\n').next().unwrap().trim_start(), end.split('\n').next().unwrap());
        Some((format!("{left}[{other}]{right}"), Definition::parse([start, other, end].concat().leak()).unwrap()))
    };
    words.into_iter().filter_map(mutant).collect()
}

fn swapped(word: &str) -> Option<&'static str> {
    let pairs = SWAPS.split(' ').filter_map(|pair| pair.split_once(','));
    pairs.flat_map(|(a, b)| [(a, b), (b, a)]).find(|pair| pair.0 == word).map(|pair| pair.1)
}
