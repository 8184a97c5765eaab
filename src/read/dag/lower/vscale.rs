//! The values of `vscale` at which a block with scalable vectors is checked.

use super::{Setting, Side};
use crate::read::dag::target::Architecture;
use crate::verdict::{DagAssumption, DagGap};

/// SVE's greatest. Vectors that are longer still have too many lanes to check.
const GREATEST_CHECKED: u32 = 16;

pub struct Vscales {
    pub values: Vec<u32>,
    pub assumption: Option<DagAssumption>,
    pub gap: Option<DagGap>,
}

impl Vscales {
    pub fn of(setting: &Setting, sides: [Side; 2]) -> Self {
        let mut nodes = sides.iter().flat_map(|side| &side.dag.nodes);
        if !nodes.any(|node| node.opcode == "vscale" || node.types.iter().any(|ty| ty.starts_with("nxv"))) {
            return Self { values: vec![1], assumption: None, gap: None };
        }
        if let Some(vscale) = setting.options.vscale {
            return Self { values: vec![vscale], assumption: Some(DagAssumption::GivenVscale(vscale)), gap: None };
        }
        let (least, greatest) = match setting.target.architecture {
            Architecture::AArch64 => (1, GREATEST_CHECKED),
            Architecture::RiscV => (2, u32::MAX),
            Architecture::X86 | Architecture::Other => (1, u32::MAX),
        };
        let (least, stated) = sides[0].function.vscales.unwrap_or((least, None));
        let greatest = stated.map_or(greatest, |stated| stated.min(greatest)).max(least);
        // Where no proof is to be had, two lengths are enough to look for a counterexample.
        let is_complete = greatest <= GREATEST_CHECKED || greatest == least;
        let powers = (least.ilog2()..=greatest.ilog2()).map(|log| 1 << log);
        let values: Vec<u32> = powers.take(if is_complete { usize::MAX } else { 2 }).collect();
        let gap = values.last().filter(|_| !is_complete).map(|&last| DagGap::GreaterVscales(last));
        Self { values, assumption: Some(DagAssumption::VscaleIsPowerOfTwo), gap }
    }
}
