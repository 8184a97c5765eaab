//! What an oracle's program reads and writes: a record for each input, trial after trial, with no padding.
//!
//! An input's record has the lanes of the operands. An answer's has a byte of caveats, then the lanes of the results.

use super::oracle::{Answer, Answers, Seen, Trial};
use super::row::Row;
use super::shape::Shape;
use super::tools;
use enumset::EnumSet;
use std::path::Path;
use std::process::Command;

/// Where each operand or result starts in its record, and the record's size.
pub struct Layout {
    pub fields: Vec<(usize, Shape)>,
    pub size: usize,
}

impl Layout {
    pub fn of_operands(row: &Row) -> Self {
        Self::after(0, row.operands.iter().map(|it| it.shape))
    }

    pub fn of_results(row: &Row) -> Self {
        Self::after(1, row.results.iter().map(|it| it.shape))
    }

    fn after(mut size: usize, shapes: impl Iterator<Item = Shape>) -> Self {
        let place = |shape: Shape| {
            size += shape.bytes();
            (size - shape.bytes(), shape)
        };
        Self { fields: shapes.map(place).collect(), size }
    }
}

/// The bytes that the program reads, and those that it writes.
pub fn sizes(trials: &[Trial]) -> [usize; 2] {
    [Layout::of_operands, Layout::of_results]
        .map(|layout| trials.iter().map(|trial| trial.inputs.len() * layout(&trial.row).size).sum())
}

/// Runs the program. It gets files as its streams, so that one `read` and one `write` will do.
pub fn exchange(trials: &[Trial], folder: &Path, program: &mut Command) -> Answers {
    let mut bytes = Vec::new();
    for trial in trials {
        let shapes = trial.row.operands.iter().flat_map(|it| std::iter::repeat_n(it.shape, it.shape.lanes()));
        for (lane, shape) in trial.inputs.iter().flatten().zip(shapes.cycle()) {
            bytes.extend(&lane.expect("a program gets no poison").to_le_bytes()[..shape.lane_bytes()]);
        }
    }
    let (input, output) = (tools::save(folder, "input", bytes), folder.join("output"));
    tools::run(program.stdin(std::fs::File::open(input).unwrap()).stdout(std::fs::File::create(&output).unwrap()));
    let bytes = std::fs::read(output).unwrap();
    assert_eq!(bytes.len(), sizes(trials)[1], "the program's output is not whole");
    let mut rest = &bytes[..];
    let mut take =
        |count: usize| rest.split_off(..count).unwrap().iter().rfold(0, |sum, &it| sum << 8 | u128::from(it));
    let mut answer = |row: &Row| Answer {
        caveats: Some(EnumSet::from_u128(take(1))),
        lanes: row.result_lanes().map(|it| Seen::Bits(take(it.shape.lane_bytes()) & it.shape.mask())).collect(),
    };
    trials.iter().map(|trial| trial.inputs.iter().map(|_| Some(answer(&trial.row))).collect()).collect()
}
