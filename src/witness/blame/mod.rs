//! Finds the first step of `after` that goes wrong, by walking back from where the difference is seen.
//!
//! Which step that is, is a judgement; what is said of it is read off the replay.

pub mod cause;
mod descent;
mod hazard;

use super::history::{Extent, History, Read};
use super::replay::Replay;
use super::statements::Meaning;
use super::values::Address;
use crate::bits::Bits;
use crate::encode::{Fault, Lane, Locus};
use crate::graph::{Callee, Effect, NodeId, Scalar};
use crate::verdict::Kind;
use cause::Taint;
use rustc_hash::FxHashSet;

/// What the walk found. Numbers are steps of the histories.
#[derive(Default)]
pub struct Finding {
    pub step: usize,
    pub cause: String,
    pub counterpart: Option<usize>,
    /// The input or constant that poison or undef starts from, if no step makes it.
    pub origin: Option<NodeId>,
    pub flow: Vec<usize>,
}

pub struct Inquiry<'a> {
    replay: Replay<'a>,
    sides: &'a [History<'a>; 2],
    before: &'a History<'a>,
    after: &'a History<'a>,
}

/// What a step does, and to which values.
type Computation = (Meaning, Vec<Option<Bits>>);

fn finding(step: usize, cause: String, counterpart: Option<usize>) -> Finding {
    Finding { step, cause, counterpart, ..Finding::default() }
}

fn computation(history: &History, step: usize) -> Option<Computation> {
    let values = history.reads(step).map(|read| history.viewer.read(history.lane(read)));
    Some((Meaning::of(history.graph, history[step].node?), values.collect()))
}

impl<'a> Inquiry<'a> {
    pub fn new(replay: Replay<'a>, sides: &'a [History<'a>; 2]) -> Self {
        Self { replay, sides, before: &sides[0], after: &sides[1] }
    }

    /// The step of each side at which the difference is seen.
    pub fn ends(&self) -> [usize; 2] {
        match self.replay.failed.locus {
            Locus::Operand { moments, .. } | Locus::Memory { moments, .. } | Locus::Address { moments, .. } => {
                [0, 1].map(|side| self.sides[side].at(moments[side]))
            }
            Locus::Event(moment) | Locus::NewStore(moment) | Locus::Unordered([_, moment]) => {
                [self.before.last(), self.after.at(moment)]
            }
            Locus::Elsewhere => [self.before.last(), self.after.last()],
        }
    }

    /// The first byte that differs, if memory does.
    pub fn byte(&self) -> Option<Address> {
        self.differing_byte().map(|(address, _)| address)
    }

    /// With what each side leaves there.
    fn differing_byte(&self) -> Option<(Address, [Lane; 2])> {
        let viewer = self.replay.viewer;
        match self.replay.failed.locus {
            Locus::Address { address, .. } => {
                Some((Address { object: None, offset: viewer.number(address) }, self.replay.failed.shown?.1))
            }
            Locus::Memory { range, .. } => {
                let [olds, news] = viewer.problem.bytes_in(range);
                let differs = |(&old, &new)| {
                    viewer.read(old).is_some_and(|old| viewer.read(new) != Some(old) || viewer.is_undef(new))
                };
                let start =
                    Address { object: Some(viewer.number(range.object) as u16), offset: viewer.number(range.offset) };
                let at = olds.iter().zip(&news).position(differs).unwrap_or(0);
                Some((start.plus(at as u64), [*olds.get(at)?, *news.get(at)?]))
            }
            _ => None,
        }
    }

    /// The last write of each side to that byte.
    pub fn writers(&self) -> [Option<usize>; 2] {
        let (byte, ends) = (self.byte(), self.ends());
        [0, 1].map(|side| self.sides[side].writer(Extent { start: byte?, length: 1 }, ends[side]))
    }

    pub fn blame(&self) -> Finding {
        let (after, ends) = (self.after, self.ends());
        let subject = &self.replay.failed.subject;
        let found = match self.replay.failed.locus {
            _ if self.replay.kind == Kind::Ub => after.fault.map(|fault| self.undefined_behaviour(fault)),
            Locus::Operand { index, lane, .. } => {
                let seen = |side: usize| {
                    let is_call = matches!(self.sides[side][ends[side]].effect(), Some(Effect::Call(call)) if call.callee == Callee::Pointer);
                    self.sides[side].read(ends[side], index + usize::from(is_call), lane)
                };
                seen(0).zip(seen(1)).map(|(old, new)| self.difference([old, new]))
            }
            Locus::Memory { .. } | Locus::Address { .. } => self.memory(),
            Locus::Event(_) if self.replay.kind == Kind::Events => Some(self.event(ends[1])),
            Locus::NewStore(_) => after.extent(ends[1], true).map(|extent| {
                let bytes = cause::bytes(after, extent);
                finding(ends[1], format!("writes {bytes}, and before does not write all of them"), None)
            }),
            Locus::Unordered(moments) => {
                let steps = moments.map(|moment| after.at(moment));
                Some(finding(steps[1], cause::unordered(after, steps), None))
            }
            Locus::Event(_) | Locus::Elsewhere => None,
        };
        found.unwrap_or_else(|| match self.replay.kind {
            Kind::Events => finding(ends[1], format!("has {subject}"), None),
            _ => finding(ends[1], format!("{subject} is not as in before"), None),
        })
    }

    fn undefined_behaviour(&self, fault: &Fault) -> Finding {
        let (after, step) = (self.after, self.after.last());
        let plain = finding(step, hazard::words(after, step, fault), None);
        let mut reads: Vec<_> = after.reads(step).collect();
        // The divisor is the operand that must be defined.
        if after[step].operation().is_some_and(cause::is_division) {
            reads.retain(|read| read.operand == 1 || after.viewer.read(after.lane(*read)).is_none());
            reads.sort_by_key(|read| read.operand != 1);
        }
        let tainted = reads.into_iter().find_map(|read| Some((read, Taint::of(after, read)?)));
        match (fault, tainted) {
            (Fault::Undefined | Fault::Operation, Some((read, taint))) => self.follow(read, taint, true),
            (Fault::Undefined | Fault::Operation | Fault::Outside | Fault::Misaligned(_), None) => {
                self.cause_of_arrival(step).map_or(plain, |earlier| {
                    let (line, what) = (after.place(step).line, hazard::words(after, step, fault));
                    Finding { cause: format!("{}; then at line {line}, {what}", earlier.cause), ..earlier }
                })
            }
            _ => plain,
        }
    }

    /// If `before` has the same statement and no UB in it: the branch or the operand that makes the difference.
    fn cause_of_arrival(&self, step: usize) -> Option<Finding> {
        let (before, after) = (self.before, self.after);
        let text = &after.graph.source.text()[after[step].span.range()];
        let has_text = |span: crate::source::Span| &before.graph.source.text()[span.range()] == text;
        let is_like = |history: &History, other: usize| {
            history[other].op() == after[step].op() && history.graph.source.text()[history[other].span.range()] == *text
        };
        let count = (0..step).filter(|&other| is_like(after, other)).count();
        match (0..before.steps.len()).filter(|&other| is_like(before, other)).nth(count) {
            Some(twin) => self.differing_operand([twin, step], None).map(|reads| self.descend(reads)),
            None => {
                let spans = before.graph.nodes.iter().map(|node| node.span);
                let mut spans = spans.chain(before.graph.blocks.iter().map(|block| block.exit_span));
                spans.any(has_text).then(|| self.fork(step)).flatten()
            }
        }
    }

    fn difference(&self, reads: [Read; 2]) -> Finding {
        match Taint::of(self.after, reads[1]) {
            Some(taint) => self.follow(reads[1], taint, false),
            None => self.descend(reads),
        }
    }

    /// Follows poison or undef back to its origin. The first step on the way that `before` does not take is at fault.
    fn follow(&self, seen: Read, taint: Taint, is_ub: bool) -> Finding {
        let after = self.after;
        // Each step, with the lane of its result and the tainted operand that it has.
        let mut way = vec![(seen.step, seen.lane, Some(seen))];
        let (mut read, mut origin) = (seen, None);
        loop {
            let Some(step) = after.source(read).1 else {
                origin = Some(after[read.step].sources[read.operand].0);
                break;
            };
            let stored = after.writer_for(step).and_then(|writer| Some((writer, after[writer].stored_operand()?)));
            let feeds =
                stored.map_or_else(|| after.feeds(step, read.lane), |(writer, at)| after.lanes(writer, at).collect());
            let earlier = feeds.into_iter().find(|&earlier| Taint::of(after, earlier) == Some(taint));
            way.push((step, read.lane, earlier));
            let Some(earlier) = earlier else { break };
            way.extend((earlier.step != step).then_some((earlier.step, earlier.lane, Some(earlier))));
            read = earlier;
        }
        way.reverse();
        let mut old_computations = FxHashSet::default();
        old_computations.extend((0..self.before.steps.len()).filter_map(|step| computation(self.before, step)));
        let is_new = |step: usize| {
            !after[step].is_plumbing() && computation(after, step).is_some_and(|it| !old_computations.contains(&it))
        };
        let inner = &way[..way.len() - 1];
        let maker = inner.first().filter(|(.., earlier)| earlier.is_none());
        let first_new = inner.iter().find(|&&(step, ..)| is_new(step));
        let flow = way.iter().map(|&(step, ..)| step).collect();
        let made = match maker {
            Some(&(step, lane, _)) => {
                format!("line {}: {}", after.place(step).line, cause::making(after, step, lane, taint))
            }
            None => cause::given(after, origin, taint),
        };
        let (step, cause) = match first_new {
            Some(&(step, lane, None)) => (step, cause::making(after, step, lane, taint)),
            Some(&(step, _, Some(read))) if !(is_ub && is_new(seen.step)) => {
                (step, cause::passing(after, read, taint, &made))
            }
            _ if is_ub => (seen.step, cause::needing(after, seen, taint, &made)),
            _ if let Some(&(step, lane, _)) = maker => {
                (step, format!("{}; before does not let that out", cause::making(after, step, lane, taint)))
            }
            _ => (seen.step, cause::passing(after, seen, taint, &made)),
        };
        let outcome = format!(", and so line {} has undefined behaviour", after.place(seen.step).line);
        let cause = if is_ub && step != seen.step { cause + &outcome } else { cause };
        let counterpart = self.namesake(step);
        Finding { step, cause, counterpart, origin, flow }
    }

    fn memory(&self) -> Option<Finding> {
        let (before, after, viewer) = (self.before, self.after, self.replay.viewer);
        let ((byte, lanes), writers, end) = (self.differing_byte()?, self.writers(), self.ends()[1]);
        let stored = |history: &'a History, step: Option<usize>| {
            let operand = step.and_then(|step| Some((step, history[step].stored_operand()?)));
            operand.into_iter().flat_map(|(step, operand)| history.lanes(step, operand))
        };
        let is_tainted =
            self.replay.failed.shown.is_some_and(|(_, [_, new])| viewer.read(new).is_none() || viewer.is_undef(new));
        if is_tainted
            && let Some((read, taint)) =
                stored(after, writers[1]).find_map(|read| Some((read, Taint::of(after, read)?)))
        {
            return Some(self.follow(read, taint, false));
        }
        let extents = [0, 1].map(|side| self.sides[side].extent(writers[side]?, true));
        let differs = |&(a, b): &(Read, Read)| {
            before.scalar(a) == after.scalar(b)
                && viewer.read(before.lane(a)).is_some_and(|old| viewer.read(after.lane(b)) != Some(old))
        };
        if extents[0] == extents[1]
            && let Some((old, new)) = stored(before, writers[0]).zip(stored(after, writers[1])).find(differs)
        {
            return Some(self.descend([old, new]));
        }
        let ([was, is], place) = (lanes.map(|lane| viewer.lane(Scalar::Int(8), lane, true)), viewer.show_address(byte));
        let outcome = format!("the byte at {place} is {is}, where before has {was}");
        Some(match (writers, extents) {
            ([old, Some(new)], [_, Some(extent)]) if was == is => {
                finding(new, format!("writes {}, not as before does", cause::bytes(after, extent)), old)
            }
            ([old, Some(new)], [_, Some(extent)]) => {
                finding(new, format!("writes {}, so {outcome}", cause::bytes(after, extent)), old)
            }
            ([Some(old), _], _) => self.fork(end).unwrap_or_else(|| {
                let writes = (0..end).filter_map(|step| Some((step, after.extent(step, true)?)));
                let near = writes.filter(|(_, extent)| extent.start.object == byte.object);
                match near.min_by_key(|(_, extent)| extent.start.offset.abs_diff(byte.offset)) {
                    Some((step, extent)) => {
                        finding(step, format!("writes only {}, so {outcome}", cause::bytes(after, extent)), Some(old))
                    }
                    None => finding(end, format!("a write is missing by here: {outcome}"), Some(old)),
                }
            }),
            _ => return None,
        })
    }

    fn event(&self, step: usize) -> Finding {
        let events = |history: &'a History| {
            let events = history.viewer.problem.runs[history.side as usize].events(history.viewer.terms);
            events.filter(|&(when, _)| history.viewer.holds(when)).map(|(_, moment)| history.at(moment))
        };
        self.fork(step).unwrap_or_else(|| {
            let count = events(self.after).take_while(|&event| event < step).count();
            let old = events(self.before).nth(count).unwrap_or(self.before.last());
            let [was, is] = [cause::event(self.before, old), cause::event(self.after, step)];
            let cause = if was == is {
                format!("{is}, but not in the way that before does")
            } else {
                format!("{is} where before {was}")
            };
            finding(step, cause, Some(old))
        })
    }
}
