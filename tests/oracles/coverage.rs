//! Holds the tables and `cases/oracles/without.tsv` to the library: each operation, flag and mode is in exactly one.
//! So is each alias that names a target's node, because it claims that an instruction has some other operation's meaning.
//! A composite has no meaning of its own to run.

use super::inputs::Effort;
use super::oracle::Oracle;
use super::table;
use refines::testing::Definition;
use std::collections::BTreeSet;

#[test]
fn what_has_no_oracle_is_listed_with_its_reason() {
    let mut covered = BTreeSet::new();
    for row in Oracle::ALL.iter().flat_map(|oracle| oracle.rows(Effort::QUICK)) {
        covered.extend([row.definition.name().to_string(), row.name.clone()]);
        covered.extend(row.flags.iter().map(|flag| format!("{} {flag}", row.definition.name())));
    }
    let mut uncovered = BTreeSet::new();
    for definition in Definition::all() {
        let name = definition.name();
        let settings = definition.flags_and_modes().map(|flag| format!("{name} {flag}"));
        match covered.contains(name) {
            true => uncovered.extend(settings.filter(|setting| !covered.contains(setting))),
            false => uncovered.extend([name.to_string()]),
        }
    }
    let is_of_target = |name: &&str| ["x86.", "aarch64.", "riscv."].iter().any(|&start| name.starts_with(start));
    let aliases = Definition::aliases().filter(is_of_target);
    uncovered.extend(aliases.filter(|&name| !covered.contains(name)).map(String::from));
    let list = std::fs::read_to_string(table::folder().join("without.tsv")).unwrap();
    let entry = |line: &str| match line.split_once('\t') {
        Some((name, reason)) if !reason.is_empty() => name.to_string(),
        _ => panic!("`{line}` has no reason"),
    };
    let listed: BTreeSet<_> = list.lines().skip(1).map(entry).collect();
    let (missing, stale): (Vec<_>, Vec<_>) =
        (uncovered.difference(&listed).collect(), listed.difference(&uncovered).collect());
    assert!(missing.is_empty(), "these have no row, and are not in without.tsv: {missing:?}");
    assert!(stale.is_empty(), "these are in without.tsv, but have a row or do not exist: {stale:?}");
}
