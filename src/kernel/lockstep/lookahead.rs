//! Runs `before` on alone, on a copy of the path, for what it is certain to do before the outside can stop it.

use super::execute::{Executor, Stop};
use super::facts::Fact;
use super::path::{Part, Path, Slot};
use super::reasoner::{Claim, Effort};
use super::stores::View;
use crate::encode::Side;
use crate::graph::{Effect, Exit, Op};
use smallvec::smallvec;

/// How many junctions, branches and events it may come to, on all its paths together.
const MAX_STOPS: usize = 24;

impl Executor<'_, '_> {
    /// Whether the obligations are met by what `before` does next, whichever way it goes.
    pub fn is_met_ahead(&mut self, path: &Path, pending: Vec<Fact>) -> bool {
        let mut start = path.clone();
        start.pending = pending;
        self.on_all_ways(start, |this, path, _| {
            this.meet_obligations(path, Effort::Full);
            path.pending.is_empty()
        })
    }

    /// For a call that only `before` catches: whether all that it does with an exception is to pass it on.
    pub fn only_passes_on(&mut self, path: &Path) -> bool {
        let mut start = path.clone();
        self.set(&mut start, Slot::Own(Side::Before, Part::Unwound), self.booleans[1]);
        self.on_all_ways(start, |this, path, stop| stop == Stop::End && this.rethrows(path).is_some())
    }

    fn rethrows(&mut self, path: &Path) -> Option<()> {
        let graph = self.programs[0].graph;
        let Exit::Unwind(node) = graph.blocks[path.positions[0].block].exit else { return None };
        let exception = self.reasoner.values.operators.id(&Op::Effect(Effect::Exception), &graph.nodes[node].ty);
        let thrown = self.get(path, Slot::Own(Side::Before, Part::Thrown)).ok()?;
        let same = Claim::Refines(
            self.value(path, Side::Before, node).ok()?,
            self.reasoner.values.apply(exception, smallvec![thrown]),
        );
        let [old, new] = Side::BOTH.map(|side| self.get(path, Slot::Own(side, Part::SharedMemory)).ok());
        let seen = Claim::Memory(old?, new?, self.reasoner.view_id(View::of_caller()));
        [same, seen].into_iter().all(|claim| self.reasoner.shows(claim, &path.facts, Effort::Full)).then_some(())
    }

    /// Whether each path from `start` has UB or comes to a stop that `is_goal` accepts, with no event that may not return.
    fn on_all_ways(&mut self, start: Path, is_goal: impl Fn(&mut Self, &mut Path, Stop) -> bool) -> bool {
        let mut paths = vec![start];
        for _ in 0..MAX_STOPS {
            let Some(mut path) = paths.pop() else { break };
            path.is_waiting[0] = false;
            let Ok(stop) = self.run(&mut path, Side::Before, None) else { return false };
            if stop == Stop::Branch && self.learn_selector(&mut path).is_err() {
                return false;
            }
            match stop {
                Stop::Undefined => {}
                _ if is_goal(self, &mut path, stop) => {}
                Stop::Junction => paths.push(path),
                Stop::Branch if self.decide(&mut path, Side::Before, Effort::Congruence) == Ok(true) => {
                    paths.push(path)
                }
                Stop::Branch if let Ok(Some(ways)) = self.fork(&mut path, Side::Before, Effort::Congruence) => {
                    paths.extend(ways)
                }
                Stop::Event(node, operator) if self.pass_lifetime_alone(&mut path, node, operator) == Ok(true) => {
                    paths.push(path)
                }
                _ => return false,
            }
        }
        paths.is_empty()
    }
}
