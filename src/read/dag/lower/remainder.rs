//! What a node has that its lowering does not model, and that must therefore be the same on both sides.

use super::Lowering;
use crate::verdict::DagGap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Calls,
    Sequences,
    Fences,
    Subregisters,
}

/// In the order in which the nodes were lowered.
#[derive(Default)]
pub struct Remainder(Vec<(Topic, String)>);

impl Remainder {
    fn on(&self, topic: Topic) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(own, _)| *own == topic).map(|(_, text)| &**text)
    }

    pub fn gap(before: &Self, after: &Self) -> Option<DagGap> {
        let differs = |topic| before.on(topic).ne(after.on(topic));
        // A fence leaves this list when it is lowered to the target's own node.
        let mut old_fences = before.on(Topic::Fences);
        // The numbers of subregisters vary by release, so all that is known is that the same types need the same number.
        let is_renumbered = |new: &str| {
            let key = |text: &'_ str| text.rsplit_once(' ').map(|(key, _)| key.to_owned());
            let mut alike = before.on(Topic::Subregisters).filter(|old| key(old) == key(new)).peekable();
            alike.peek().is_some() && alike.all(|old| old != new)
        };
        let what = if differs(Topic::Calls) {
            "the register mask or the further operands of a call or a return"
        } else if differs(Topic::Sequences) {
            "a call sequence that is not around one call"
        } else if !after.on(Topic::Fences).all(|new| old_fences.any(|old| old == new)) {
            "the ordering or the scope of a fence"
        } else if after.on(Topic::Subregisters).any(is_renumbered) {
            "the number of a subregister"
        } else {
            return None;
        };
        Some(DagGap::Remainder(what))
    }
}

impl Lowering<'_, '_> {
    pub(super) fn keep(&mut self, topic: Topic, text: String) {
        self.remainder.0.push((topic, text));
    }
}
