//! What flows along the edges of a graph besides its values.

use super::Value;
use super::memory::{Contents, Escapes, Lives, Version};
use crate::graph::Scope;
use crate::term::{TermId, Terms};
use std::collections::BTreeMap;
use std::rc::Rc;

/// The width of the number of an event.
pub const OCCASION_BITS: u32 = 24;

#[derive(Clone)]
pub struct State {
    pub contents: Version,
    pub lives: Version,
    pub escapes: Escapes,
    /// No call so far has failed to return. It is kept apart from the path so that paths still merge simply.
    pub is_running: TermId,
    /// How many events there have been, and the least and the most that this can be.
    pub events: TermId,
    pub event_range: (u32, u32),
    /// The number of events when state that the module cannot name last changed.
    pub hidden: TermId,
    /// The occasion of the last call whose unwinding is caught, and whether it unwound.
    pub caught: (TermId, TermId),
    /// How many of the events since the entry, or since the last cut, let other threads look at memory.
    pub barriers: TermId,
    /// Which declaration of each alias scope was executed last. A scope that is missing is in its instance 0.
    pub scope_instances: Rc<BTreeMap<Scope, TermId>>,
}

impl State {
    pub fn merge(contents: &Contents, lives: &Lives, condition: TermId, then: &Self, otherwise: &Self) -> Self {
        let terms = contents.format.terms;
        let choose = |field: fn(&Self) -> TermId| terms.ite(condition, field(then), field(otherwise));
        Self {
            contents: contents.history.merge(condition, then.contents, otherwise.contents),
            lives: lives.history.merge(condition, then.lives, otherwise.lives),
            escapes: Escapes::merge(terms, condition, &then.escapes, &otherwise.escapes),
            is_running: choose(|state| state.is_running),
            events: choose(|state| state.events),
            event_range: (
                then.event_range.0.min(otherwise.event_range.0),
                then.event_range.1.max(otherwise.event_range.1),
            ),
            hidden: choose(|state| state.hidden),
            caught: (choose(|state| state.caught.0), choose(|state| state.caught.1)),
            barriers: choose(|state| state.barriers),
            scope_instances: if Rc::ptr_eq(&then.scope_instances, &otherwise.scope_instances) {
                then.scope_instances.clone()
            } else {
                let merged = |&scope: &Scope| {
                    let [a, b] = [then, otherwise].map(|state| state.instance_of(terms, scope));
                    (scope, terms.ite(condition, a, b))
                };
                Rc::new(then.scope_instances.keys().chain(otherwise.scope_instances.keys()).map(merged).collect())
            },
        }
    }

    pub fn instance_of(&self, terms: &Terms, scope: Scope) -> TermId {
        self.scope_instances.get(&scope).copied().unwrap_or_else(|| terms.zero(OCCASION_BITS))
    }
}

/// Control on its way into a block, with the values for that block's phis. Those that are live at a stop follow them.
#[derive(Clone)]
pub struct Edge {
    pub taken: TermId,
    pub state: State,
    pub values: Vec<Value>,
}
