//! The visible functions that lead to a function, each with the bodies of all that it calls in place on both sides.

use super::lower::{self, InlinePlan, Settings, Side};
use super::{Unit, context};
use crate::read::Options;
use crate::read::pending::{Program, Programs};
use crate::source::Source;
use crate::verdict::{Doubt, ModuleDoubt};
use indexmap::IndexSet;
use std::sync::Arc;

/// Longer modules are not read again for each function that stays undecided.
pub const MAX_TEXT: usize = 1 << 20;
const MAX_PROGRAMS: usize = 3;

/// A function, in two versions of its whole module.
pub struct InModules {
    pub sources: [Arc<Source>; 2],
    pub function: String,
    pub options: Options,
}

impl Programs for InModules {
    fn read(&self) -> Vec<Program> {
        let [Ok(mut before), Ok(after)] = self.sources.each_ref().map(Unit::parse) else { return Vec::new() };
        before.borrow_layout(&after);
        let is_visible =
            |name: &str| before.module.function(name).is_some_and(|it| !it.is_local()) && after.defines(name);
        let roots = roots(&self.function, |callee| before.callers(callee), is_visible);
        roots.iter().filter_map(|root| program([&before, &after], root, &self.options)).collect()
    }
}

/// The nearest visible functions from which calls lead to `function`, which may be one itself.
pub fn roots(function: &str, callers: impl Fn(&str) -> Vec<String>, is_visible: impl Fn(&str) -> bool) -> Vec<String> {
    let (mut seen, mut next) = (IndexSet::from([function.to_string()]), 0);
    while let Some(name) = seen.get_index(next) {
        seen.extend(if is_visible(name) { Vec::new() } else { callers(name) });
        next += 1;
    }
    seen.into_iter().filter(|name| is_visible(name)).take(MAX_PROGRAMS).collect()
}

/// None if nothing can be put in place, or the sides cannot be compared.
pub(super) fn program(units: [&Unit; 2], root: &str, options: &Options) -> Option<Program> {
    let plans = units.map(|unit| InlinePlan::of_all_calls(unit, root));
    (plans.iter().any(|plan| !plan.is_empty()) && units[0].layout == units[1].layout).then_some(())?;
    let library_calls = &lower::library_call_changes(units, [root; 2]);
    let settings = Settings { release: options.llvm_release.unwrap_or_default(), vscale: 1, library_calls };
    let [old, new] = plans;
    let mut before = lower::function(units[0], root, Side::Before, settings, old).ok()?;
    let mut after = lower::function(units[1], root, Side::After, settings, new).ok()?;
    // A promise that `after` has lost could only have made it worse.
    after.graph.doubts.retain(|it| !matches!(it, Doubt::Module(ModuleDoubt::PromisesOfExpanded(_))));
    (lower::compare(&mut before, &after).is_none() && !before.uses_vscale && !after.uses_vscale).then_some(())?;
    let mut graphs = [before.graph, after.graph];
    context::note_module_doubts(&mut graphs, units);
    Some(Program { root: root.into(), graphs })
}
