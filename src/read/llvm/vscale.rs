//! The values of `vscale` at which a function with scalable vectors is checked.

use crate::verdict::Assumption;

/// The values of `vscale` that are tried where the function gives no upper bound.
const USUAL_VSCALES: [u32; 3] = [1, 2, 4];

/// `range` is the function's `vscale_range`. The assumption says which values were left out, if any were.
pub fn to_check(given: Option<u32>, range: Option<(u32, u32)>) -> (Vec<u32>, Option<Assumption>) {
    let (vscales, is_complete) = match (given, range) {
        (Some(vscale), _) => (vec![vscale], false),
        (_, Some((least, greatest @ 1..))) => {
            ((0..=greatest.ilog2()).map(|log| 1 << log).filter(|&vscale| vscale >= least).collect(), true)
        }
        (_, range) => {
            (USUAL_VSCALES.map(|vscale| vscale * range.map_or(1, |(least, _)| least.clamp(1, 1 << 16))).into(), false)
        }
    };
    let listed: Vec<_> = vscales.iter().map(u32::to_string).collect();
    (vscales, (!is_complete).then(|| format!("vscale is {}", listed.join(" or ")).into()))
}
