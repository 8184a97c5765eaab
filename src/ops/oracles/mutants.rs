//! Measures how much the tables would notice, by changing one word of a definition at a time.

use super::inputs::Effort;
use super::judge::{self, Fault};
use super::oracle::{Answer, Oracle, Trial};
use crate::ops::{Definition, FILES, Library};
use crate::sexp::Sexp;
use std::collections::BTreeMap;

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
            evidence.entry(trial.row.definition.name).or_default().push(Evidence { oracle, trial, answers });
        }
    }
    let (mut caught, mut missed) = (0, 0);
    for (name, mut evidence) in evidence {
        for (change, mutant) in mutants(name) {
            let fault = evidence.iter_mut().find_map(|Evidence { oracle, trial, answers }| {
                trial.row.definition = mutant;
                judge::first_fault(trial, answers, oracle.target())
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
fn mutants(name: &str) -> Vec<(String, &'static Definition)> {
    let library = Library::get();
    let (entry, real) = (&library.operations[name], library.operation(name).unwrap());
    let file = FILES[entry.file].1;
    let whole = Sexp::parse(file, entry.offset).unwrap().span.range();
    let mut forms: Vec<_> = real.lets.iter().chain(&real.values).chain(&real.poison).chain(&real.ub).collect();
    let mut mutants = Vec::new();
    while let Some(form) = forms.pop() {
        forms.extend(form.list().into_iter().flatten());
        let Some(other) = form.atom().and_then(swapped) else { continue };
        let word = form.span.range();
        let (start, end) = (&file[whole.start..word.start], &file[word.end..whole.end]);
        let mutant = Sexp::parse([start, other, end].concat().leak(), 0).and_then(|it| Definition::parse(&it)).unwrap();
        let (left, right) = (start.rsplit('\n').next().unwrap().trim_start(), end.split('\n').next().unwrap());
        mutants.push((format!("{left}[{other}]{right}"), &*Box::leak(mutant.into())));
    }
    mutants
}

fn swapped(word: &str) -> Option<&'static str> {
    let pairs = SWAPS.split(' ').filter_map(|pair| pair.split_once(','));
    pairs.flat_map(|(a, b)| [(a, b), (b, a)]).find(|pair| pair.0 == word).map(|pair| pair.1)
}
