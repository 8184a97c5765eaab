//! Accounts for each function and block of a log: its steps are pairs, or another selector took it, or it is an error.

use super::log::{Block, Log};
use crate::read::{BadInput, Options, Pairs};
use crate::verdict::Stage;
use rustc_hash::FxHashSet;

/// The stages that every block goes through. The others are printed only if something is left for them to do.
const USUAL_STAGES: [&str; 5] = ["Initial", "Optimized lowered", "Type-legalized", "Legalized", "Optimized legalized"];
/// How many functions a stage names before it only counts them.
const MAX_NAMED: usize = 8;

/// What is known of a run of `llc` whose whole log we have.
pub struct Selection<'a> {
    pub file: &'a str,
    /// A function then has DAGs only if GlobalISel gave up on it.
    pub has_global_isel: bool,
    /// It was told to run only some passes.
    pub is_partial: bool,
}

/// What any log shows to be left out of its pairs.
pub fn of_log(log: &Log, file: &str, options: &Options) -> Pairs {
    let mut found = Pairs::default();
    let blocks = || log.functions.iter().flat_map(|function| function.blocks.iter().map(move |it| (function.name, it)));
    if blocks().any(|(_, block)| block.stages.iter().any(|stage| stage.is_selected())) {
        found.unclaimed.push(Stage::InstructionSelection);
    }
    let taken = log.fast_isel.iter().copied().filter(|name| options.wants(name));
    found.unclaimed.extend(listed(taken, file).map(Stage::FastIsel));
    // Alone, such a block leaves nothing to check, which is an error of its own.
    if blocks().count() > 1 {
        let is_lone = |block: &Block| matches!(&block.stages[..], [only] if !only.is_selected());
        for (function, block) in blocks().filter(|(function, block)| options.wants(function) && is_lone(block)) {
            found.errors.push(fault(file, function, block, "has only one stage; is the log cut short?"));
        }
    }
    found
}

/// What a whole log must have besides: every function, and every stage of each block.
pub fn of_run(log: &Log, selection: &Selection, options: &Options) -> Pairs {
    let (mut found, file) = (Pairs::default(), selection.file);
    for function in log.functions.iter().filter(|function| options.wants(function.name)) {
        for block in &function.blocks {
            let mut stages = block.stages.iter();
            if let Some(lacking) = USUAL_STAGES.iter().find(|&&usual| !stages.any(|stage| stage.name == Some(usual))) {
                found.errors.push(fault(file, function.name, block, &format!("lacks the stage `{lacking}`")));
            }
        }
    }
    let seen: FxHashSet<_> =
        log.functions.iter().map(|it| it.name.trim()).chain(log.fast_isel.iter().copied()).collect();
    let unseen = log.defined.iter().copied().filter(|name| options.wants(name) && !seen.contains(name));
    if selection.has_global_isel {
        found.unclaimed.extend(listed(unseen, file).map(Stage::GlobalIsel));
    } else if !(selection.is_partial && seen.is_empty()) {
        found.errors.extend(unseen.map(|name| BadInput(format!("error: llc showed no DAG of `{name}` in {file}\n"))));
    }
    found
}

fn fault(file: &str, function: &str, block: &Block, what: &str) -> BadInput {
    BadInput(format!("error: block {} of `{function}` in {file} {what}\n", block.name.unwrap_or("?")))
}

/// Such as `f.ll (first, second and 3 more)`.
fn listed<'a>(mut functions: impl Iterator<Item = &'a str>, file: &str) -> Option<String> {
    let named: Vec<_> = functions.by_ref().take(MAX_NAMED).collect();
    let more = match functions.count() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    (!named.is_empty()).then(|| format!("{file} ({}{more})", named.join(", ")))
}
