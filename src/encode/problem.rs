//! The question that a pair comes down to.

use super::execute::execute;
use super::obligations::{List, Obligation};
use super::run::{Hazard, Label, Run};
use super::world::World;
use super::{Fault, Obstacle, Scenario, Side};
use crate::graph::{FnAttr, Graph};
use crate::stats::Step;
use crate::term::{TermId, Terms};
use crate::verdict::{Doubt, Kind, ModelDoubt};
use std::cell::OnceCell;

/// Refinement fails if some inputs and choices of `after`, for all choices of `before`, satisfy the premises and break
/// an obligation.
pub struct Problem<'a> {
    /// `before` has no UB, and within the bound it ends or is seen to go on for ever.
    pub premise: TermId,
    pub obligations: Vec<Obligation>,
    /// Where one of these holds, a broken obligation may be an artefact, for the reason given.
    pub doubts: Vec<(TermId, Doubt)>,
    pub runs: [Run; 2],
    pub(super) world: World<'a>,
    lazy_axioms: OnceCell<LazyAxioms>,
}

/// The premises that are costly and that few proofs need. They are added only once a model may break them.
#[derive(Clone, Copy)]
pub struct LazyAxioms {
    /// What is true of every real execution.
    pub facts: TermId,
    /// `before` breaks none of its claims about aliasing.
    pub keeps_claims: TermId,
}

impl LazyAxioms {
    pub fn all(self, terms: &Terms) -> TermId {
        terms.and(self.facts, self.keeps_claims)
    }
}

/// Where `is_cut_off` holds, nothing is known of `before` past the events that it has had. So what `after` does later
/// than that does not count. Says when `after` has no later event.
fn keep_to_beginning(terms: &Terms, is_cut_off: TermId, before: &Run, after: &mut Run) -> TermId {
    let events: Vec<_> = before.observations.iter().filter(|seen| matches!(seen.label, Label::Call { .. })).collect();
    let mut later_events = Vec::new();
    for seen in &mut after.observations {
        let (least, most) = seen.state.event_range;
        let near = events.iter().filter(|old| old.state.event_range.0 <= most && least <= old.state.event_range.1);
        let has_partner = terms.any(near.map(|old| terms.and(old.when, terms.eq(old.state.events, seen.state.events))));
        let is_later = terms.and_not(is_cut_off, has_partner);
        later_events.extend(matches!(seen.label, Label::Call { .. }).then(|| terms.and(seen.when, is_later)));
        seen.when = terms.and_not(seen.when, is_later);
    }
    after.observations.retain(|seen| !terms.is_false(seen.when));
    terms.not(terms.any(later_events))
}

impl<'a> Problem<'a> {
    pub fn new(scenario: Scenario<'a>, graphs: &'a [Graph; 2]) -> Result<Self, Obstacle> {
        Self::build(scenario, graphs, false)
    }

    /// The question for the executions in which `before` overruns: whether the events differ until then. A model is no
    /// counterexample by itself, since `before` may still reach UB.
    pub fn of_beginnings(scenario: Scenario<'a>, graphs: &'a [Graph; 2]) -> Result<Self, Obstacle> {
        let (terms, problem) = (scenario.terms(), Self::build(scenario, graphs, true)?);
        let [before, after] = &problem.runs;
        let premise = terms.and_not(before.overruns(terms), terms.or(before.ub(terms), after.ub(terms)));
        Ok(Self { premise, ..problem })
    }

    fn build(scenario: Scenario<'a>, graphs: &'a [Graph; 2], is_of_beginnings: bool) -> Result<Self, Obstacle> {
        let _timer = Step::Encoding.begin();
        let (terms, world) = (scenario.terms(), World::new(scenario, graphs)?);
        let (before, initial) = execute(&world, Side::Before, None)?;
        let (mut after, _) = execute(&world, Side::After, Some(&initial))?;
        let recurs = before.recurs(terms);
        let is_cut_off = terms.or(recurs, terms.bool(is_of_beginnings));
        if !terms.is_false(is_cut_off) {
            let stays_within = keep_to_beginning(terms, is_cut_off, &before, &mut after);
            if !is_of_beginnings {
                after.hazards.iter_mut().for_each(|it| it.condition = terms.and(it.condition, stays_within));
            }
            // It either has other events than `before`, or never returns.
            let (fault, traced) = (Fault::Attribute(FnAttr::WillReturn), after.trace.len());
            let will_return = graphs[1].attributes.function.contains(FnAttr::WillReturn);
            after.hazards.extend(will_return.then(|| Hazard {
                condition: recurs,
                span: Default::default(),
                fault,
                traced,
            }));
        }
        let mut list = List::new(&world, [&before, &after]);
        after.hazards.iter().for_each(|hazard| list.require(Kind::Ub, hazard.condition, "after"));
        list.match_claims();
        list.match_observations();
        list.match_stores(&before.accesses.iter().collect::<Vec<_>>(), &[]);
        list.match_stored_types(terms.bool(true), &before.accesses, &[]);
        list.match_loaded_types();
        list.match_atomicity();
        list.match_flat_effects();
        list.match_exceptions();
        list.doubt_atomics();
        let List { obligations, mut doubts, claim_doubts, .. } = list;
        // What is seen does not matter where `after` has UB.
        let has_ub = after.ub(terms);
        doubts.iter_mut().for_each(|(condition, _)| *condition = terms.and_not(*condition, has_ub));
        if before.quiet_calls != after.quiet_calls {
            // Later callees are then out of step, and the UB may come from what one of them does.
            let droppable = before.quiet_calls.iter().chain(&after.quiet_calls).filter(|call| call.can_drop);
            doubts.push((terms.and(has_ub, terms.any(droppable.map(|call| call.when))), ModelDoubt::QuietCalls.into()));
        }
        doubts.extend(claim_doubts);
        doubts.extend(before.doubts.iter().chain(&after.doubts).cloned());
        doubts.extend(graphs.iter().flat_map(|graph| &graph.doubts).map(|reason| (terms.bool(true), reason.clone())));
        let premise = terms.not(terms.or(before.ub(terms), terms.and_not(before.overruns(terms), recurs)));
        Ok(Self { premise, obligations, doubts, runs: [before, after], world, lazy_axioms: OnceCell::new() })
    }

    pub fn lazy_axioms(&self) -> LazyAxioms {
        let terms = self.world.terms;
        *self.lazy_axioms.get_or_init(|| LazyAxioms {
            facts: self.world.facts(),
            keeps_claims: terms.and(
                self.world.claims.borrow().hold(terms),
                self.world.keeps_claims(&self.runs[0], std::iter::empty()),
            ),
        })
    }

    /// The premise, with what `before` claims of its addresses.
    pub fn can_run(&self) -> TermId {
        self.world.terms.and(self.premise, self.world.claims.borrow().hold(self.world.terms))
    }

    pub fn doubt(&self) -> TermId {
        self.world.terms.any(self.doubts.iter().map(|&(condition, _)| condition))
    }

    pub fn reads_outside(&self) -> bool {
        self.world.contents.reads_outside.get()
    }

    /// The name of the object with this number, for people.
    pub fn object_name(&self, number: u16) -> String {
        self.world.objects.object_name(number)
    }
}
