//! Extends a proof to undef bits in arguments, in memory and in the results of calls.
//!
//! A pair is first checked without them, since each use of such a value needs a reading of its own. Only the sources
//! that could break that proof are then encoded with theirs.

use super::{SILENT, Settings, check_variant};
use crate::budget::Deadline;
use crate::graph::Graph;
use crate::ops::Library;
use crate::prove;
use crate::report::{Finding, Verdict};
use crate::solver::Solver;
use crate::verdict::{ModelAssumption, ModelGap};

/// What becomes of `finding`, which was reached without undef bits.
///
/// A mismatch that needs them is not refuted. LLVM's own passes have such mismatches wherever they turn comparisons of a
/// loaded value into a `switch`, so one says little about the step.
pub fn with_undef_bits(
    mut finding: Finding,
    graphs: &[Graph; 2],
    settings: &Settings,
    solver: &mut Solver,
    deadline: Deadline,
) -> Finding {
    if !graphs[0].target.has_undef_bits
        || !settings.undef_inputs
        || !matches!(finding.verdict, Verdict::Proved | Verdict::Bounded)
    {
        return finding;
    }
    let discharged = ModelAssumption::OutsideIsDefined.to_string();
    finding.assumptions.retain(|assumption| *assumption != discharged);
    let mut marked = graphs.clone();
    for graph in &mut marked {
        graph.promote_variables(Library::get());
        graph.fold_branches();
        graph.tidy(Library::get());
    }
    if prove::are_identical_but_for_placement(&marked) || !prove::mark_undef_sources(&mut marked) {
        return finding;
    }
    let second = check_variant(&marked, settings, solver, deadline, SILENT);
    match second.verdict {
        Verdict::Proved => Finding { vacuous: finding.vacuous || second.vacuous, ..finding },
        Verdict::Bounded if finding.verdict == Verdict::Bounded && finding.bound <= second.bound => finding,
        Verdict::Bounded => Finding { assumptions: finding.assumptions, ..second },
        Verdict::Refuted => Finding::because(Verdict::Unknown, &ModelGap::NeedsUndefBits.to_string()),
        Verdict::Unknown | Verdict::Unsupported => {
            Finding::because(Verdict::Unknown, &ModelGap::UndefBits(second.reason.unwrap_or_default()).to_string())
        }
    }
}
