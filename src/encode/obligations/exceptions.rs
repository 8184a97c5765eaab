//! The floating-point exceptions that constrained operations raise.
//!
//! The status flags are sticky, so neither the order of exceptions counts nor their number: only which are raised
//! between one event, which may read or clear the flags, and the next.

use super::List;
use crate::encode::run::{EXCEPTIONS, Run};
use crate::encode::state::OCCASION_BITS;
use crate::graph::{Effect, FnAttr, Graph, Op};
use crate::term::{TermId, Terms};
use crate::verdict::{FloatDoubt, Kind};

const SUBJECT: &str = "the set of floating-point exceptions that are raised";

/// What `run` may raise, and what it must, after this many events and before the next.
fn raised(terms: &Terms, run: &Run, events: TermId) -> [TermId; 2] {
    let none = terms.zero(EXCEPTIONS);
    run.raises.iter().fold([none; 2], |[may, must], raise| {
        let counts = terms.and(raise.when, terms.eq(raise.events, events));
        [terms.or(may, terms.ite(counts, raise.may, none)), terms.or(must, terms.ite(counts, raise.must, none))]
    })
}

/// Whether some call may read the flags, and yet is no event.
fn peeks(graph: &Graph) -> bool {
    graph.nodes.iter().any(|node| {
        let Op::Effect(Effect::Call(call)) = &node.op else { return false };
        let attributes = call.attributes();
        !attributes.contains(FnAttr::NoInaccessibleRead)
            && attributes.is_superset(FnAttr::NoInaccessibleWrite | FnAttr::NoOtherWrite)
    })
}

impl List<'_> {
    /// Only where both sides are followed to their ends: a side that is cut off may be about to raise more.
    pub fn match_exceptions(&mut self) {
        let (terms, graphs, [before, after]) = (self.terms, self.world.graphs, self.runs);
        if before.raises.is_empty() && after.raises.is_empty() {
            return;
        }
        let is_whole = terms.not(terms.or(before.overruns(terms), after.overruns(terms)));
        let events = terms.resize(self.probe(), OCCASION_BITS);
        let [[old_may, old_must], [new_may, new_must]] = [before, after].map(|run| raised(terms, run, events));
        let exceeds = |some, others| terms.and(is_whole, terms.is_nonzero(terms.and_not(some, others)));
        let (adds, drops) = (exceeds(new_may, old_may), exceeds(old_must, new_must));
        self.require(Kind::Memory, terms.or(adds, drops), SUBJECT);
        // What an operation that ignores exceptions raises is not recorded, and it may be the one that `after` has.
        let computes = graphs[0].nodes.iter().any(|node| matches!(node.op, Op::Effect(Effect::FastMath(_))));
        self.doubt(terms.and(adds, terms.bool(computes && before.raises.is_empty())), FloatDoubt::IgnoredExceptions);
        if graphs.iter().any(peeks) {
            self.require(Kind::Memory, terms.bool(true), SUBJECT);
            self.doubt(terms.bool(true), FloatDoubt::ReadsStatusFlags);
        }
    }
}
