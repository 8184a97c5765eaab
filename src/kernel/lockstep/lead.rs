//! Where a proof has failed, for the search for a counterexample and for people. Nothing is proved from it.

use super::Stuck;
use super::execute::Executor;
use super::path::Path;
use super::reasoner::Claim;
use super::values::Head;
use crate::graph::BlockId;

/// A suspicion shows the values of this many inputs of its window.
const MAX_INPUTS_SHOWN: usize = 6;

#[derive(Clone)]
pub struct Lead {
    /// Of `before`.
    pub block: BlockId,
    /// What goes wrong there, and in which state. No input of the function need lead to that.
    pub suspicion: Option<String>,
}

impl Executor<'_, '_> {
    pub fn lead(&mut self, path: &Path, stuck: Stuck) -> Lead {
        let suspicion = match stuck {
            Stuck::Events => Some(self.describe_failure(path, stuck)),
            Stuck::Unshown(claim) => self.failing_window(path, claim),
            _ => None,
        };
        Lead { block: path.positions[0].block, suspicion }
    }

    fn failing_window(&mut self, path: &Path, claim: Claim) -> Option<String> {
        let values = &self.reasoner.values;
        let claim = match claim {
            Claim::Memory(old, new, _) => {
                let are_stores = [old, new].iter().all(|&it| matches!(values.head(it), Head::Store(_)));
                let (olds, news) = (values.operands(old), values.operands(new));
                let at = are_stores
                    .then(|| (1..3).find(|&at| olds[at] != news[at] && values.ty(olds[at]) == values.ty(news[at])))??;
                Claim::Refines(olds[at], news[at])
            }
            claim => claim,
        };
        let state = self.reasoner.counterexample(claim, &path.facts)?;
        let shown = state
            .iter()
            .take(MAX_INPUTS_SHOWN)
            .map(|(input, value)| format!("{} is {value}", self.spell_on(path, *input)));
        let (place, claim) = (self.spell_positions(path.positions), self.spell_claim(path, claim));
        let state: Vec<_> = shown.collect();
        Some(format!(
            "at {place}, it is false that {claim}{}{}",
            if state.is_empty() { "" } else { " where " },
            state.join(", ")
        ))
    }
}
