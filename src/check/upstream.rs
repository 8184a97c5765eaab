//! Tells whether one known defect of the compiler alone explains a refutation.

use super::{SILENT, Settings, check_variant};
use crate::graph::{Effect, Graph, Op};
use crate::report::Verdict;
use crate::solver::Solver;
use crate::verdict::Defect;
use std::time::Instant;

/// The defect under whose relaxed reading the pair is proved, if there is one.
pub fn explaining_defect(
    graphs: &[Graph; 2],
    settings: &Settings,
    solver: &mut Solver,
    deadline: Instant,
) -> Option<Defect> {
    let defect = suspected_defect(graphs)?;
    let mut relaxed = graphs.clone();
    relaxed[0].excuses = Some(defect);
    let finding = check_variant(&relaxed, settings, solver, deadline, SILENT);
    (finding.verdict == Verdict::Proved && !finding.vacuous).then_some(defect)
}

/// The defect that a step like this one may have.
fn suspected_defect(graphs: &[Graph; 2]) -> Option<Defect> {
    let [old, new] = graphs.each_ref().map(|graph| {
        let count = |is_counted: fn(&Effect) -> bool| {
            graph.nodes.iter().filter(|node| matches!(&node.op, Op::Effect(effect) if is_counted(effect))).count()
        };
        (count(|effect| matches!(effect, Effect::Copy { .. })), count(|effect| matches!(effect, Effect::Load(_))))
    });
    // Without poison there is nothing to spread, so this keeps to LLVM's dialect.
    let has_poison = !graphs[0].lacks_poison;
    (has_poison && old.0 > 0 && new.1 > 0).then_some(Defect::CopyAsInteger)
}
