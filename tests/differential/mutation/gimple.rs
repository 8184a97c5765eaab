//! GCC's dumps of the functions, at two passes.

use super::Sides;
use crate::differential::trial::output;
use crate::support::Scratch;

/// From no change but the mutation to all that `-O2` does.
const STEPS: [[&str; 2]; 4] = [["ssa", "ssa"], ["ssa", "release_ssa"], ["release_ssa", "pre"], ["ssa", "optimized"]];

pub fn sides(scratch: &Scratch, seed: u64) -> Sides {
    let [early, late] = STEPS[seed as usize % STEPS.len()];
    let dump = |unit: &str, passes: &[&str]| {
        let options = "-w -O2 -g -fno-eliminate-unused-debug-types -fno-var-tracking-assignments \
                       -gno-statement-frontiers -fno-strict-aliasing -fno-ipa-icf -fno-partial-inlining -c";
        let dumps = passes.iter().map(|pass| format!("-fdump-tree-{pass}-uid-alias-vops-blocks={unit}.{pass}.gimple"));
        let own: Vec<_> = dumps.chain([format!("{unit}.c")]).collect();
        output(scratch, "gcc", &options.split_whitespace().chain(own.iter().map(String::as_str)).collect::<Vec<_>>());
    };
    dump("original", &[early, late]);
    dump("mutant", &[late]);
    Sides {
        before: format!("original.{early}.gimple"),
        control: format!("original.{late}.gimple"),
        mutant: format!("mutant.{late}.gimple"),
        options: &["--object", "original.o"],
    }
}
