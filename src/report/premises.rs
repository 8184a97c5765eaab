//! Holds a proof to the other results of its step that it relies on.
//!
//! Results may rely on each other in a circle, as those of two functions that call each other do. If all in the circle
//! are proved, all stand: in a run that broke any of their promises, the first to be broken would refute its own result.

use super::{Finding, Verdict};
use crate::graph::pair::Premises;

/// Whether `finding` says anything that a false premise would undo.
pub fn are_needed(finding: &Finding) -> bool {
    matches!(finding.verdict, Verdict::Proved | Verdict::Bounded)
}

/// `verdict_of` gives that of a member of the step, checked by itself.
pub fn discharge(finding: Finding, premises: &Premises, mut verdict_of: impl FnMut(usize) -> Verdict) -> Finding {
    if !are_needed(&finding) {
        return finding;
    }
    let mut verdicts = premises.needed().into_iter().map(|member| (member, verdict_of(member)));
    let Some((member, verdict)) = verdicts.find(|&(_, verdict)| verdict != Verdict::Proved) else { return finding };
    let why = format!("this relies on {}, which is {}", premises.members[member].claim, verdict.name());
    Finding { cross_check: finding.cross_check, ..Finding::because(Verdict::Unknown, &why) }
}
