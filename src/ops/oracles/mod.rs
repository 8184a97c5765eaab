//! Runs the encodings against compilers and processors, row by row of `cases/oracles/`. `docs/oracles.md` is the manual.

mod assembly;
mod coverage;
mod folder;
mod gcc;
mod inputs;
mod ir;
mod judge;
mod lli;
mod records;
mod row;
mod shape;
mod table;
mod tools;

use crate::graph::Target;
use assembly::Machine;
use enumset::EnumSet;
use inputs::{Effort, Input};
use row::{Caveat, Row, Tool};

/// A row, and the inputs to try it on.
struct Trial {
    row: Row,
    inputs: Vec<Input>,
}

/// What an oracle makes of one input.
struct Answer {
    /// The row's caveats that hold, or none if a poison operand leaves that open.
    caveats: Option<EnumSet<Caveat>>,
    /// The lanes of all results.
    lanes: Vec<Seen>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Seen {
    Bits(u128),
    Undef,
    Poison,
}

/// For each trial, the answer to each input. Only the folder may have none.
type Answers = Vec<Vec<Option<Answer>>>;

const LLVM_TABLES: &[&str] = &["llvm", "isd", "gyre", "avx512"];
const OTHER_TABLES: &[&str] = &["big-endian", "gimple", "x86", "aarch64", "riscv"];

#[test]
fn lli_agrees() {
    compare(LLVM_TABLES, Tool::Runner, Target::default(), lli::answers);
}

#[test]
fn the_constant_folder_agrees() {
    compare(LLVM_TABLES, Tool::Folder, Target::default(), |trials| folder::answers(trials, "e"));
}

#[test]
fn the_constant_folder_agrees_on_a_big_endian_target() {
    let target = Target { big_endian: true, ..Target::default() };
    compare(&["big-endian"], Tool::Folder, target, |trials| folder::answers(trials, "E"));
}

#[test]
fn gcc_agrees() {
    compare(&["gimple"], Tool::Runner, Target::default(), gcc::answers);
}

#[test]
fn x86_agrees() {
    compare(&["x86"], Tool::Runner, Target::default(), |trials| Machine::X86.answers(trials));
}

#[test]
fn aarch64_agrees() {
    compare(&["aarch64"], Tool::Runner, Target::default(), |trials| Machine::AArch64.answers(trials));
}

#[test]
fn riscv_agrees() {
    compare(&["riscv"], Tool::Runner, Target::default(), |trials| Machine::RiscV.answers(trials));
}

fn compare(tables: &[&str], tool: Tool, target: Target, oracle: impl Fn(&[Trial]) -> Answers) {
    for mut effort in Effort::rounds() {
        let rows: Vec<_> = tables.iter().flat_map(|name| Row::all_in(name, &mut effort)).collect();
        let rows = rows.into_iter().filter(|row| row.only.is_none_or(|only| only == tool));
        let trials: Vec<_> = rows.map(|row| Trial { inputs: effort.inputs(&row, tool), row }).collect();
        let answers = oracle(&trials);
        let mut faults = Vec::new();
        for (trial, answers) in trials.iter().zip(&answers) {
            let fault = match answers.iter().any(Option::is_some) {
                false if trial.row.only.is_some() => Some("the oracle never answers".into()),
                _ => judge::first_disagreement(trial, answers, target),
            };
            faults.extend(fault.map(|fault| (&trial.row.place, format!("{}\n    {fault}", trial.row.text))));
        }
        let count = faults.len();
        faults.dedup_by_key(|(place, _)| *place);
        let faults: Vec<_> = faults.iter().map(|(place, fault)| format!("{place}: {fault}")).collect();
        assert!(count == 0, "{count} rows disagree; the first of each line:\n{}", faults.join("\n"));
        let answered = trials.iter().zip(&answers).filter(|(_, answers)| answers.iter().any(Option::is_some));
        let rows: Vec<_> = answered.map(|(trial, _)| &trial.row).collect();
        let operations: std::collections::BTreeSet<_> = rows.iter().map(|row| row.definition.name).collect();
        let inputs = answers.iter().flatten().flatten().count();
        assert!(inputs > 0, "nothing was compared");
        println!("{tables:?}, {tool:?}: {} operations, {} rows, {inputs} inputs", operations.len(), rows.len());
    }
}
