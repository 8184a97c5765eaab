//! The readings under which a pair is checked. It is proved only if it is under each.

use super::strict::{Environment, constrained};
use super::{Setting, Side};
use crate::read::dag::memory_operand::MemoryOperand;
use crate::read::dag::syntax::Dag;
use crate::read::dag::target::Architecture;
use crate::verdict::{Assumption, DagAssumption, FloatAssumption, FloatGap};

/// SVE's greatest. Vectors that are longer still have too many lanes to check.
const GREATEST_CHECKED: u32 = 16;

#[derive(Clone, Copy)]
pub struct Variant {
    pub vscale: u32,
    pub environment: Environment,
    /// One byte of memory is poison. LLVM merges and widens loads as if none were, but it keeps a `freeze` of a load.
    pub has_poison_byte: bool,
}

impl Variant {
    /// Those that can refute come first.
    pub fn all(vscales: &Vscales, sides: [Side; 2]) -> Vec<Self> {
        let is_constrained = sides.iter().flat_map(|side| &side.dag.nodes).any(|node| constrained(node).is_some());
        let readings = [
            Some((Environment::Default, false)),
            is_constrained.then_some((Environment::Any, false)),
            freezes_load(sides[0].dag).then_some((Environment::Default, true)),
        ];
        let at_each_vscale = |(environment, has_poison_byte)| {
            vscales.values.iter().map(move |&vscale| Self { vscale, environment, has_poison_byte })
        };
        readings.into_iter().flatten().flat_map(at_each_vscale).collect()
    }
}

fn freezes_load(dag: &Dag) -> bool {
    let mut is_loaded = Vec::new();
    dag.nodes.iter().any(|node| {
        let mut values = node.operands.iter().filter(|&&operand| !matches!(dag.type_of(operand), "ch" | "glue"));
        let takes_load = values.any(|operand| is_loaded[operand.node.index()]);
        is_loaded.push(takes_load || MemoryOperand::of(node).is_some());
        takes_load && node.opcode == "freeze"
    })
}

/// The values of `vscale` at which a block is checked.
pub struct Vscales {
    pub values: Vec<u32>,
    pub assumption: Option<Assumption>,
    pub gap: Option<FloatGap>,
}

impl Vscales {
    pub fn of(setting: &Setting, sides: [Side; 2]) -> Self {
        let mut nodes = sides.iter().flat_map(|side| &side.dag.nodes);
        if !nodes.any(|node| node.opcode == "vscale" || node.types.iter().any(|ty| ty.starts_with("nxv"))) {
            return Self { values: vec![1], assumption: None, gap: None };
        }
        if let Some(vscale) = setting.options.vscale {
            return Self { values: vec![vscale], assumption: Some(FloatAssumption::Vscale(vscale).into()), gap: None };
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
        let gap = (!is_complete).then(|| FloatGap::OtherVscales(values.clone()));
        Self { values, assumption: Some(DagAssumption::VscaleIsPowerOfTwo.into()), gap }
    }
}
