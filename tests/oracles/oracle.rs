//! The oracles: which tables each reads, what it is asked, and what it answers.

use super::assembly::Machine;
use super::inputs::{Effort, Input};
use super::row::{Caveat, Row, Tool};
use super::{folder, gcc, lli};
use enumset::EnumSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Oracle {
    Lli,
    Folder,
    BigEndianFolder,
    Gcc,
    Machine(Machine),
}

/// A row, and the inputs to try it on.
pub struct Trial {
    pub row: Row,
    pub inputs: Vec<Input>,
}

/// What an oracle makes of one input.
pub struct Answer {
    /// The row's caveats that hold, or none if a poison operand leaves that open.
    pub caveats: Option<EnumSet<Caveat>>,
    /// The lanes of all results.
    pub lanes: Vec<Seen>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seen {
    Bits(u128),
    Undef,
    Poison,
}

/// For each trial, the answer to each input. Only the folder may have none.
pub type Answers = Vec<Vec<Option<Answer>>>;

impl Oracle {
    pub const ALL: [Self; 7] = [
        Self::Lli,
        Self::Folder,
        Self::BigEndianFolder,
        Self::Gcc,
        Self::Machine(Machine::X86),
        Self::Machine(Machine::AArch64),
        Self::Machine(Machine::RiscV),
    ];

    pub fn rows(self, effort: Effort) -> Vec<Row> {
        let tables = match self {
            Self::Lli | Self::Folder => "ir",
            Self::BigEndianFolder => "ir-big-endian",
            Self::Gcc => "c",
            Self::Machine(Machine::X86) => "x86",
            Self::Machine(Machine::AArch64) => "aarch64",
            Self::Machine(Machine::RiscV) => "riscv",
        };
        let mut rows = Row::all_in(tables, effort);
        if tables == "ir" {
            rows.retain(|row| row.only.is_none_or(|only| only == self.tool()));
        }
        rows
    }

    pub fn trial(self, row: Row, effort: Effort) -> Trial {
        Trial { inputs: effort.inputs(&row, self.tool()), row }
    }

    pub fn answers(self, trials: &[Trial]) -> Answers {
        match self {
            Self::Lli => lli::answers(trials),
            Self::Folder | Self::BigEndianFolder => folder::answers(trials, self.is_big_endian()),
            Self::Gcc => gcc::answers(trials),
            Self::Machine(machine) => machine.answers(trials),
        }
    }

    pub fn is_big_endian(self) -> bool {
        self == Self::BigEndianFolder
    }

    fn tool(self) -> Tool {
        if matches!(self, Self::Folder | Self::BigEndianFolder) { Tool::Folder } else { Tool::Runner }
    }
}
