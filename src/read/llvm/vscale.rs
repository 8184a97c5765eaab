//! The values of `vscale` at which a function with scalable vectors is checked.

use crate::graph::GREATEST_SVE_VSCALE;
use crate::graph::Graph;
use crate::read::BadInput;
use crate::verdict::{FloatAssumption, FloatGap};

/// The greatest value that RISC-V's vector extension allows. Like SVE, it allows only powers of two.
const RISCV_LIMIT: u32 = 1024;
/// Up to this, values are checked however many lanes they give.
const ALWAYS_CHECKED: u32 = 4;
/// No greater value is checked once the two sides have this many lanes in all: if it may complete a proof, and if not.
const MAX_LANES_TO_PROVE: usize = 16_384;
const MAX_LANES_TO_SEARCH: usize = 1024;

/// What is known of `vscale`.
pub struct Legal<'a> {
    /// By `--vscale`.
    pub given: Option<u32>,
    /// The function's `vscale_range`, in which 0 is no upper bound.
    pub range: Option<(u32, u32)>,
    pub triple: Option<&'a str>,
}

impl Legal<'_> {
    /// The values to check, the least first, and whether they are all that there are.
    fn values(&self) -> (Vec<u32>, bool) {
        let of_target = self.triple.and_then(|triple| match triple.trim_matches('"').split('-').next()? {
            "aarch64" | "aarch64_be" | "arm64" => Some(GREATEST_SVE_VSCALE),
            "riscv32" | "riscv64" => Some(RISCV_LIMIT),
            _ => None,
        });
        let (least, stated) = self.range.unwrap_or((1, 0));
        let (least, greatest) = (least.max(1), Some(stated).filter(|&stated| stated > 0).or(of_target));
        let last = greatest.unwrap_or(RISCV_LIMIT).max(least);
        let mut values: Vec<_> = (least.ilog2()..=last.ilog2()).map(|log| 1 << log).collect();
        if self.range.is_none() && of_target.is_none() {
            // LangRef makes it a power of two only by way of the attribute.
            values.insert(2, 3);
        }
        (values, greatest.is_some())
    }

    /// The pair at each value, as `lower` gives it. That may refuse with an inner error, which for all but the first
    /// value only ends the list. If values are left out, the pairs have a gap that says so.
    pub fn variants<R>(
        &self,
        mut lower: impl FnMut(u32) -> Result<Result<[Graph; 2], R>, BadInput>,
    ) -> Result<Result<Vec<[Graph; 2]>, R>, BadInput> {
        let (values, are_all) = self.given.map_or_else(|| self.values(), |given| (vec![given], true));
        let most_lanes = if are_all { MAX_LANES_TO_PROVE } else { MAX_LANES_TO_SEARCH };
        let mut variants: Vec<[Graph; 2]> = Vec::new();
        for &vscale in &values {
            let lanes = variants.last().into_iter().flatten().flat_map(|it| &it.nodes).map(|it| it.ty.lane_count());
            if vscale > ALWAYS_CHECKED && lanes.sum::<usize>() > most_lanes {
                break;
            }
            let mut graphs = match lower(vscale)? {
                Ok(graphs) => graphs,
                Err(refusal) if variants.is_empty() => return Ok(Err(refusal)),
                Err(_) => break,
            };
            graphs[0].assume(FloatAssumption::Vscale(vscale));
            variants.push(graphs);
        }
        if !are_all || variants.len() < values.len() {
            let checked = values[..variants.len()].to_vec();
            variants.iter_mut().for_each(|graphs| graphs[0].note_gap(FloatGap::OtherVscales(checked.clone())));
        }
        Ok(Ok(variants))
    }
}
