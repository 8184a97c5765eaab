//! Walks back along both sides at once, to where their values part.

use super::cause::{self, Taint};
use super::{Finding, Inquiry, finding};
use crate::graph::{Effect, Exit, Op, Scalar};
use crate::witness::history::{History, Read, short_name};
use crate::witness::statements::Meaning;
use rustc_hash::FxHashMap;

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

/// Goes back through the changes of width and the masks that leave an integer's low bits as they are.
fn peel(history: &History, mut read: Read) -> Read {
    let bits = |read| history.viewer.read(history.lane(read));
    while let Some(step) = history.source(read).1
        && let Some(name) = history[step].operation().map(short_name)
        && let Some(&inner) = history.feeds(step, read.lane).first()
        && let (Scalar::Int(_), Some(outside), Some(inside)) = (history.scalar(inner), bits(read), bits(inner))
    {
        let is_mask = name == "and"
            && history[step]
                .sources
                .get(1)
                .is_some_and(|&(node, _)| matches!(history.graph.nodes[node].op, Op::Constant(_)));
        let is_resize = history[step].sources.len() == 1 && outside.width() != inside.width() && !name.contains("cast");
        let width = outside.width().min(inside.width());
        if !is_mask && !is_resize || outside.resize(width) != inside.resize(width) || history.source(inner).1.is_none()
        {
            break;
        }
        read = resolve(history, inner).0;
    }
    read
}

impl<'a> Inquiry<'a> {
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

    pub(super) fn namesake(&self, step: usize) -> Option<usize> {
        let is_part = |new: usize| new >= step && self.after[new].span == self.after[step].span;
        self.named_steps().into_iter().find(|&[_, new]| is_part(new)).map(|[old, _]| old)
    }

    /// If two steps do the same, a lane of an operand in which they differ.
    pub(super) fn differing_operand(&self, [old, new]: [usize; 2], lanes: Option<[usize; 2]>) -> Option<[Read; 2]> {
        let (before, after) = (self.before, self.after);
        let meaning = |history: &History, step: usize| {
            history[step].node.map(|node| match &node.op {
                Op::Encoded(operation) => {
                    (Some(Meaning::Other(Op::Encoded(cause::without_promises(operation)))), Some(node.ty.clone()))
                }
                Op::Effect(Effect::Load(_)) => (None, Some(node.ty.clone())),
                _ => (Some(Meaning::of(history.graph, node)), None),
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
    pub(super) fn descend(&self, mut reads: [Read; 2]) -> Finding {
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
            let peeled = [peel(before, old), peel(after, new)];
            if peeled != [old, new] && self.differ_in_low_bits(peeled) {
                reads = peeled;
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
                None if let Some(cast) = after
                    .read(step, 0, 0)
                    .filter(|_| after[step].operation().is_some_and(cause::is_reinterpretation))
                    && let Some(maker) = after.source(resolve(after, cast).0).1 =>
                {
                    let ([was, is], whole) = (show(reads), after.show_operand(step, 0));
                    finding(maker, format!("gives {whole}, which is read as {is} where before has {was}"), old_step)
                }
                None => finding(step, cause::wrong_result(after, step, Some(new.lane), show(reads)), old_step),
            };
        }
    }

    fn differ_in_low_bits(&self, reads: [Read; 2]) -> bool {
        let [old, new] = [0, 1].map(|side| self.sides[side].viewer.read(self.sides[side].lane(reads[side])));
        old.zip(new).is_some_and(|(old, new)| {
            let width = old.width().min(new.width());
            old.resize(width) != new.resize(width)
        })
    }

    /// The first branch before `end` that the two sides both have and take differently.
    pub(super) fn fork(&self, end: usize) -> Option<Finding> {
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
}
