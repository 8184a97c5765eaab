//! Runs the encodings against compilers and processors, row by row of `cases/oracles/`. `docs/oracles.md` is the manual.

mod assembly;
mod coverage;
mod folder;
mod gcc;
mod inputs;
mod ir;
mod judge;
mod lli;
mod mutants;
mod oracle;
mod records;
mod row;
mod shape;
mod table;
mod tools;
mod wrong;

use assembly::Machine;
use inputs::Effort;
use judge::Fault;
use oracle::Oracle;
use std::collections::BTreeSet;

#[test]
fn lli_agrees() {
    assert_agrees(Oracle::Lli);
}

#[test]
fn the_constant_folder_agrees() {
    assert_agrees(Oracle::Folder);
}

#[test]
fn the_constant_folder_agrees_on_a_big_endian_target() {
    assert_agrees(Oracle::BigEndianFolder);
}

#[test]
fn gcc_agrees() {
    assert_agrees(Oracle::Gcc);
}

#[test]
fn x86_agrees() {
    assert_agrees(Oracle::Machine(Machine::X86));
}

#[test]
fn aarch64_agrees() {
    assert_agrees(Oracle::Machine(Machine::AArch64));
}

#[test]
fn riscv_agrees() {
    assert_agrees(Oracle::Machine(Machine::RiscV));
}

fn assert_agrees(oracle: Oracle) {
    // Bounds the size of a program, and the memory that its inputs take.
    const BATCH_INPUTS: usize = 200_000;
    let wanted = std::env::var("REFINES_ORACLE_ROWS").unwrap_or_default();
    for effort in Effort::rounds() {
        let mut rows = oracle.rows(effort);
        rows.retain(|row| row.name.contains(&wanted) || row.place.contains(&wanted));
        let mut trials = rows.into_iter().map(|row| oracle.trial(row, effort)).peekable();
        let (mut faults, mut operations, mut rows, mut inputs) = (Vec::new(), BTreeSet::new(), 0, 0);
        while trials.peek().is_some() {
            let (mut batch, mut size) = (Vec::new(), 0);
            while let Some(trial) = trials.next_if(|_| size < BATCH_INPUTS) {
                size += trial.inputs.len();
                batch.push(trial);
            }
            for (trial, answers) in batch.iter().zip(oracle.answers(&batch)) {
                let (row, answered) = (&trial.row, answers.iter().flatten().count());
                let fault = match answered {
                    // `lli` answers it.
                    0 if oracle == Oracle::Folder && row.only.is_none() => continue,
                    0 => Some("the oracle never answers".into()),
                    _ => judge::first_fault(trial, &answers, oracle.is_big_endian()).map(Fault::into_message),
                };
                faults.extend(fault.map(|fault| (row.place.clone(), format!("{}\n    {fault}", row.text))));
                operations.insert(row.definition.name());
                (rows, inputs) = (rows + 1, inputs + answered);
            }
        }
        let count = faults.len();
        faults.sort_by(|a, b| a.0.cmp(&b.0));
        let of_line = faults.chunk_by(|a, b| a.0 == b.0).flat_map(|line| line.iter().take(3));
        let shown: Vec<_> = of_line.map(|(place, fault)| format!("{place}: {fault}")).collect();
        assert!(count == 0, "{count} rows disagree; up to three of each line:\n{}", shown.join("\n"));
        assert!(inputs > 0 || !wanted.is_empty(), "nothing was compared");
        println!("{oracle:?}: {} operations, {rows} rows, {inputs} inputs", operations.len());
    }
}
