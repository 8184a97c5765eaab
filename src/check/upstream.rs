//! Tells whether one known defect of the compiler alone explains a refutation.

use super::{SILENT, Settings, Telling, check_variant};
use crate::budget::Deadline;
use crate::graph::{Effect, Graph};
use crate::report::{Finding, Verdict};
use crate::solver::Solver;
use crate::verdict::Defect;
use crate::witness::Detail;

/// The finding for one pair. A refutation has `upstream` if the pair is proved under the reading that excuses a defect.
pub fn check(
    graphs: &[Graph; 2],
    settings: &Settings,
    solver: &mut Solver,
    deadline: Deadline,
    telling: Telling,
) -> Finding {
    let Some(defect) = suspected_defect(graphs) else {
        return check_variant(graphs, settings, solver, deadline, telling);
    };
    // Explaining a refutation may take all the time, and whether a build fails matters more. So that comes last.
    let mut bare = check_variant(graphs, settings, solver, deadline, SILENT);
    if bare.verdict != Verdict::Refuted {
        return bare;
    }
    (telling.on_draft)(&bare);
    let mut relaxed = graphs.clone();
    relaxed[0].excuses = Some(defect);
    let excused = check_variant(&relaxed, settings, solver, deadline, SILENT);
    bare.upstream = (excused.verdict == Verdict::Proved && !excused.vacuous).then(|| defect.report().into());
    if telling.detail == Detail::Bare {
        return bare;
    }
    (telling.on_draft)(&bare);
    match check_variant(graphs, settings, solver, deadline, Telling { detail: telling.detail, ..SILENT }) {
        explained if explained.verdict == Verdict::Refuted => Finding { upstream: bare.upstream, ..explained },
        _ => bare,
    }
}

/// The defect that a step like this one may have, with nothing else that keeps it from being proved.
fn suspected_defect([before, after]: &[Graph; 2]) -> Option<Defect> {
    let copies = before.effects().any(|(_, effect)| matches!(effect, Effect::Copy { .. }));
    let loads = after.effects().any(|(_, effect)| matches!(effect, Effect::Load(_)));
    let has_gaps = !before.gaps.is_empty() || !after.gaps.is_empty();
    (copies && loads && !before.lacks_poison && !has_gaps).then_some(Defect::CopyAsInteger)
}
