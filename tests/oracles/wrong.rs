//! Shows that the comparison can fail, by putting the definitions of `cases/oracles/wrong.ops` in place of the real ones.

use super::inputs::Effort;
use super::judge::{self, Fault};
use super::oracle::Oracle;
use super::row::Row;
use super::table;
use refines::testing::Definition;
use std::collections::BTreeSet;

#[test]
fn wrong_definitions_are_caught() {
    let wrong = definitions();
    let mut missed: BTreeSet<_> = wrong.iter().map(|it| it.name()).collect();
    assert_eq!(missed.len(), wrong.len(), "an operation is there twice");
    for oracle in Oracle::ALL {
        let replace =
            |row: Row| Some(Row { definition: *wrong.iter().find(|it| it.name() == row.definition.name())?, ..row });
        let rows = oracle.rows(Effort::QUICK).into_iter().filter_map(replace);
        let trials: Vec<_> = rows.map(|row| oracle.trial(row, Effort::QUICK)).collect();
        let mut has_caught = false;
        for (trial, answers) in trials.iter().zip(oracle.answers(&trials)) {
            if let Some(Fault::Differs(_)) = judge::first_fault(trial, &answers, oracle.is_big_endian()) {
                missed.remove(trial.row.definition.name());
                has_caught = true;
            }
        }
        assert!(has_caught, "{oracle:?} catches nothing");
    }
    assert!(missed.is_empty(), "no oracle catches {missed:?}");
}

fn definitions() -> Vec<Definition> {
    let text = &*std::fs::read_to_string(table::folder().join("wrong.ops")).unwrap().leak();
    let parse = |(at, _)| Definition::parse(&text[at..]).unwrap();
    text.match_indices("\n(op ").map(parse).collect()
}
