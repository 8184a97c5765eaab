//! Finds the first step of `after` that goes wrong, by walking back from where the difference is seen.
//!
//! Which step that is, is a judgement; what is said of it is read off the replay.

use super::cause::{self, Taint};
use super::history::{Extent, History, Read};
use super::replay::Replay;
use super::statements::label;
use super::values::Address;
use crate::bits::Bits;
use crate::encode::{Fault, Kind, Locus};
use crate::graph::{Callee, Effect, Exit, NodeId, Op};
use rustc_hash::{FxHashMap, FxHashSet};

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
type Deed = (String, Vec<Option<Bits>>);

fn finding(step: usize, cause: String, counterpart: Option<usize>) -> Finding {
    Finding { step, cause, counterpart, ..Finding::default() }
}

fn deed(history: &History, step: usize) -> Option<Deed> {
    let values = history.reads(step).map(|read| history.viewer.read(history.lane(read)));
    Some((label(history.graph, history[step].node?), values.collect()))
}

/// Goes back through what only hands a lane on, and says whether a phi did.
fn resolve(history: &History, mut read: Read) -> (Read, bool) {
    let mut is_chosen = false;
    while let Some(step) = history.source(read).1
        && (history[step].is_plumbing() || history[step].operation().is_some_and(cause::is_annotation))
        && let Some(&earlier) = history.feeds(step, read.lane).first()
    {
        is_chosen |= matches!(history[step].op(), Some(Op::Phi(_)));
        read = earlier;
    }
    (read, is_chosen)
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
        let viewer = self.replay.viewer;
        match self.replay.failed.locus {
            Locus::Address { address, .. } => Some(Address { object: None, offset: viewer.number(address) }),
            Locus::Memory { range, .. } => {
                let [olds, news] = viewer.problem.bytes_in(range);
                let differs = |(&old, &new)| {
                    viewer.read(old).is_some_and(|old| viewer.read(new) != Some(old) || viewer.is_undef(new))
                };
                let start =
                    Address { object: Some(viewer.number(range.object) as u16), offset: viewer.number(range.offset) };
                Some(start.plus(olds.iter().zip(&news).position(differs).unwrap_or(0) as u64))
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
        let plain = finding(step, cause::undefined_behaviour(after, step, fault), None);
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
                    let (line, what) = (after.place(step).line, cause::undefined_behaviour(after, step, fault));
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
        let mut old_deeds = FxHashSet::default();
        old_deeds.extend((0..self.before.steps.len()).filter_map(|step| deed(self.before, step)));
        let is_new =
            |step: usize| !after[step].is_plumbing() && deed(after, step).is_some_and(|it| !old_deeds.contains(&it));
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
            _ => (seen.step, cause::passing(after, seen, taint, &made)),
        };
        let counterpart = self.namesake(step);
        Finding { step, cause, counterpart, origin, flow }
    }

    /// The steps of each side that give a name its first value, its second, and so on.
    fn named_steps(&self) -> Vec<[usize; 2]> {
        let numbered = |history: &'a History| {
            let mut counts = FxHashMap::<_, usize>::default();
            let named = history
                .steps
                .iter()
                .enumerate()
                .filter_map(|(at, step)| Some((at, step.node?, step.node?.name.as_deref()?)));
            // LLVM's numbers shift when an instruction is added.
            let lasting =
                named.filter(|(.., name)| !name.trim_start_matches('%').bytes().all(|byte| byte.is_ascii_digit()));
            lasting.map(move |(at, node, name)| {
                ((name, &node.ty, *counts.entry(name).and_modify(|it| *it += 1).or_default()), at)
            })
        };
        let olds: FxHashMap<_, _> = numbered(self.before).collect();
        numbered(self.after).filter_map(|(key, new)| Some([*olds.get(&key)?, new])).collect()
    }

    fn namesake(&self, step: usize) -> Option<usize> {
        let is_part = |new: usize| new >= step && self.after[new].span == self.after[step].span;
        self.named_steps().into_iter().find(|&[_, new]| is_part(new)).map(|[old, _]| old)
    }

    /// If two steps do the same, a lane of an operand in which they differ.
    fn differing_operand(&self, [old, new]: [usize; 2], lanes: Option<[usize; 2]>) -> Option<[Read; 2]> {
        let (before, after) = (self.before, self.after);
        let meaning = |history: &History, step: usize| {
            history[step].node.map(|node| match &node.op {
                Op::Encoded(operation) => format!("{:?} {}", cause::without_promises(operation), node.ty),
                Op::Effect(Effect::Load(_)) => format!("load {}", node.ty),
                _ => label(history.graph, node),
            })
        };
        if meaning(before, old) != meaning(after, new) || before[old].sources.len() != after[new].sources.len() {
            return None;
        }
        let (olds, news) = match lanes {
            Some([old_lane, new_lane]) => (before.feeds(old, old_lane), after.feeds(new, new_lane)),
            None => (before.reads(old).collect(), after.reads(new).collect::<Vec<_>>()),
        };
        let value = |history: &History, read| history.viewer.read(history.lane(read));
        let is_comparable = |&(a, b): &(Read, Read)| a.operand == b.operand && before.scalar(a) == after.scalar(b);
        let pairs: Vec<_> = olds.into_iter().zip(news).take_while(is_comparable).collect();
        let mut differing =
            pairs.iter().filter(|&&(a, b)| value(before, a).is_some() && value(before, a) != value(after, b));
        let &(a, b) = differing.next()?;
        // With two operands changed, the rewrite as a whole is the better suspect; with a new selector, the other is not.
        let is_choice = after.chosen(new, 0).is_some() && a.operand == 0;
        (is_choice || differing.all(|(other, _)| other.operand == a.operand)).then_some([a, b])
    }

    /// Goes back along both sides for as long as they compute alike from values that differ.
    fn descend(&self, mut reads: [Read; 2]) -> Finding {
        let (before, after, named) = (self.before, self.after, self.named_steps());
        let show = |reads: [Read; 2]| [before.show(reads[0]), after.show(reads[1])];
        loop {
            let ((old, old_is_chosen), (new, new_is_chosen)) = (resolve(before, reads[0]), resolve(after, reads[1]));
            if (old_is_chosen || new_is_chosen)
                && let Some(fork) = self.fork(reads[1].step)
            {
                return fork;
            }
            let old_step = before.source(old).1;
            let Some(step) = after.source(new).1 else {
                let user = if new_is_chosen { new } else { reads[1] };
                return finding(
                    user.step,
                    cause::wrong_operand(after, user, show(reads)),
                    Some(old_step.unwrap_or(old.step)),
                );
            };
            if let Some(earlier) =
                old_step.and_then(|old_step| self.differing_operand([old_step, step], Some([old.lane, new.lane])))
            {
                if let Some(taint) = Taint::of(after, earlier[1]) {
                    return self.follow(earlier[1], taint, false);
                }
                reads = earlier;
                continue;
            }
            let cone = after.slice([step]);
            let is_wrong = |&&[old, new]: &&[usize; 2]| {
                new < step
                    && cone[new]
                    && !after[new].is_plumbing()
                    && before.show_result(old) != after.show_result(new)
            };
            return match named.iter().find(is_wrong) {
                Some(&[old, new]) => {
                    let values = [(before, old), (after, new)]
                        .map(|(history, step)| history.show_result(step).unwrap_or_default());
                    finding(new, cause::wrong_result(after, new, None, values), Some(old))
                }
                None => finding(step, cause::wrong_result(after, step, Some(new.lane), show(reads)), old_step),
            };
        }
    }

    /// The first branch before `end` that the two sides both have and take differently.
    fn fork(&self, end: usize) -> Option<Finding> {
        let (before, after) = (self.before, self.after);
        let next = |history: &'a History, step: usize| (step < history.last()).then(|| history.block_name(step + 1));
        let mut pairs = before.exits().zip(after.exits().filter(|&step| step < end));
        let (old, new) = pairs.find(|&(old, new)| next(before, old) != next(after, new))?;
        let targets = |history: &'a History, step: usize| {
            let exit = &history.graph.blocks[history[step].traced.block].exit;
            let names = exit.successors().into_iter().map(|to| &history.graph.blocks[to].name);
            matches!(exit, Exit::Switch { .. }).then(|| names.collect::<Vec<_>>())
        };
        let (olds, news) = (targets(before, old)?, targets(after, new)?);
        if !news.iter().all(|name| olds.contains(name)) || !olds.iter().all(|name| news.contains(name)) {
            return None;
        }
        let reads = [before.read(old, 0, 0)?, after.read(new, 0, 0)?];
        let ways = format!("goes to `{}` where before goes to `{}`", next(after, new)?, next(before, old)?);
        if olds == news && before.show(reads[0]) != after.show(reads[1]) {
            let found = self.descend(reads);
            return Some(Finding { cause: format!("{}; so after {ways}", found.cause), ..found });
        }
        Some(finding(new, format!("on {} it {ways}", after.show(reads[1])), Some(old)))
    }

    fn memory(&self) -> Option<Finding> {
        let (before, after, viewer) = (self.before, self.after, self.replay.viewer);
        let (byte, writers, end) = (self.byte()?, self.writers(), self.ends()[1]);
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
        let place = viewer.show_address(byte);
        Some(match (writers, extents) {
            ([old, Some(new)], [_, Some(extent)]) => {
                let instead = extents[0].map_or_else(
                    || format!("before does not write the byte at {place}"),
                    |old| format!("before leaves another value at {place}, by writing {}", cause::bytes(before, old)),
                );
                finding(new, format!("writes {}; {instead}", cause::bytes(after, extent)), old)
            }
            ([Some(old), _], _) => self.fork(end).unwrap_or_else(|| {
                let writes = (0..end).filter_map(|step| Some((step, after.extent(step, true)?)));
                let near = writes.filter(|(_, extent)| extent.start.object == byte.object);
                match near.min_by_key(|(_, extent)| extent.start.offset.abs_diff(byte.offset)) {
                    Some((step, extent)) => {
                        let cause = format!(
                            "writes {}, and nothing writes {place} as before does",
                            cause::bytes(after, extent)
                        );
                        finding(step, cause, Some(old))
                    }
                    None => finding(end, format!("nothing has written {place} by here, as before has"), Some(old)),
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
