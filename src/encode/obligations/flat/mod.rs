//! What it takes for the flat effects of `after` to refine those of `before`.

mod claims;
mod lifetimes;

use super::{List, Locus};
use crate::encode::flat::{Access, Event, FlatStep, Range, Ranges, Reader, Record, ranges};
use crate::encode::run::Seen;
use crate::encode::{Lane, Side};
use crate::graph::{Area, Scalar};
use crate::source::Span;
use crate::term::TermId;
use crate::verdict::{DagDoubt, Kind};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

/// Memory is readable or not in pages of at least this size.
const PAGE: u64 = 4096;

impl List<'_> {
    /// Each obligation counts only if its place is reached, since the UB of `before` there does too.
    pub fn match_flat_effects(&mut self) {
        let [before, after] = self.runs.map(|run| &run.flat);
        if self.match_events(before, after) {
            self.match_outputs(before, after);
            self.match_memory(before, after);
        }
        self.require_no_new_bytes(before, after);
        self.require_no_races(before, after);
        self.require_no_new_promises(before, after);
        self.require_no_new_statements(before, after);
        self.match_lifetimes(before, after);
        for (excess, doubt) in before.excesses.iter().chain(&after.excesses) {
            self.suspect(*excess, doubt.clone());
            self.doubt(*excess, doubt.clone());
        }
        let scratch_races = unordered_pairs(before).filter(|[a, b]| a.is_scratch() && a.range.base == b.range.base);
        self.doubt(self.terms.any(scratch_races.map(|[a, b]| a.races_with(self.terms, b))), DagDoubt::RaceInBefore);
    }

    fn line(&self, side: Side, span: Span) -> usize {
        self.world.graphs[side as usize].source.line(span)
    }

    /// Says whether the two sides have the same events.
    fn match_events(&mut self, before: &Record, after: &Record) -> bool {
        let [olds, news] = [before, after].map(|record| record.events().map(|(_, event)| event).collect::<Vec<_>>());
        let describe = |event: &Event| format!("{} at line {}", event.label, self.line(Side::After, event.moment.span));
        let differs = (0..olds.len().max(news.len()))
            .find(|&at| olds.get(at).map(|event| &event.label) != news.get(at).map(|event| &event.label));
        let subject = match differs {
            Some(at) => Some(news.get(at).map_or(("its end".into(), Locus::Event(usize::MAX)), |event| {
                (describe(event), Locus::Event(event.moment.traced))
            })),
            None => (0..news.len()).find_map(|later| {
                let follows = |events: &[&Event], earlier: usize| events[later].order.follows(&events[earlier].order);
                let earlier = (0..later).find(|&earlier| follows(&olds, earlier) && !follows(&news, earlier))?;
                let subject = format!("{} free to come before {}", describe(news[later]), describe(news[earlier]));
                Some((subject, Locus::Unordered([news[earlier].moment.traced, news[later].moment.traced])))
            }),
        };
        if let Some((subject, locus)) = subject {
            // Up to the first difference the sides have the same exits.
            let last_common =
                differs.and_then(|at| olds.get(at).into_iter().chain(news.get(at)).min_by_key(|it| it.moment.exits));
            let is_reached = last_common.map_or(self.terms.bool(true), |event| event.moment.is_reached);
            self.at(locus, |list| list.require(Kind::Events, is_reached, &subject));
        }
        differs.is_none()
    }

    fn match_outputs(&mut self, before: &Record, after: &Record) {
        for (label, (ty, olds, old_moment)) in &before.outputs {
            let Some((_, news, new_moment)) = after.outputs.get(label).filter(|(new_ty, ..)| new_ty == ty) else {
                self.require(Kind::Events, old_moment.is_reached, &format!("no {ty} for {label}"));
                continue;
            };
            let is_reached = self.terms.or(old_moment.is_reached, new_moment.is_reached);
            for (at, ((ty, &lane), &new)) in ty.lanes().into_iter().zip(olds).zip(news).enumerate() {
                let subject = if olds.len() == 1 { label.clone() } else { format!("lane {at} of {label}") };
                let locus = Locus::Operand { moments: [old_moment.traced, new_moment.traced], index: 0, lane: at };
                self.at(locus, |list| list.refines(is_reached, Seen { ty, lane }, new, &subject, None));
            }
        }
        if let Some((label, (.., moment))) =
            after.outputs.iter().find(|&(label, _)| !before.outputs.contains_key(label))
        {
            self.suspect(moment.is_reached, DagDoubt::NewOutput(label.clone()));
        }
    }

    fn suspect(&mut self, condition: TermId, reason: DagDoubt) {
        self.require_doubtfully(condition, "after", reason);
    }

    /// At each barrier, and so at the end, the bytes that either side has stored since the one before.
    fn match_memory(&mut self, before: &Record, after: &Record) {
        let (terms, world) = (self.terms, self.world);
        let mut since = [0, 0];
        let barriers = before.events().zip(after.events()).filter(|((_, event), _)| event.barrier.is_some());
        for ((old_end, event), (new_end, new_event)) in barriers {
            let steps = [&before.steps[..old_end], &after.steps[..new_end]];
            let is_last = old_end + 1 == before.steps.len();
            let mut written: IndexMap<Range, (TermId, String)> = IndexMap::new();
            for side in [Side::After, Side::Before] {
                for step in &steps[side as usize][since[side as usize]..] {
                    let FlatStep::Access(store @ Access { bytes: Some(_), .. }) = step else { continue };
                    let is_dead = matches!(store.details.area, Area::Object { outlives_block: false, .. }) && is_last;
                    for (at, byte) in store.range.bytes(terms).enumerate().filter(|_| !is_dead && !store.is_scratch()) {
                        let (when, _) = written.entry(byte).or_insert_with(|| {
                            let line = self.line(side, store.moment.span);
                            (store.when, format!("byte {at} of the store at line {line}, as {} sees it,", event.label))
                        });
                        *when = terms.or(*when, store.when);
                    }
                }
            }
            for (byte, (when, subject)) in written {
                let reader = Reader { is_scratch: false, order: None, exits: event.moment.exits };
                let read =
                    |side: Side| world.claims.borrow().read(world.scenario, side, steps[side as usize], byte, reader);
                let when = terms.and(event.moment.is_reached, when);
                let [lane, new]: [Lane; 2] = self.look([read(Side::Before), read(Side::After)]);
                let first = self.obligations.len();
                let locus =
                    Locus::Address { moments: [event.moment.traced, new_event.moment.traced], address: byte.start };
                self.at(locus, |list| list.refines(when, Seen { ty: Scalar::Int(8), lane }, new, &subject, None));
                let plain = |kind, broken| kind == Kind::Value && !terms.marks(broken).meets(Side::After.undef_uses());
                for obligation in self.obligations[first..].iter_mut().filter(|it| plain(it.kind, it.broken)) {
                    obligation.kind = Kind::Memory;
                }
            }
            since = [old_end, new_end];
        }
    }

    /// Whether `byte` is within one of the ranges, each of which counts under its condition.
    fn is_among(&self, byte: Range, ranges: &Ranges) -> TermId {
        let terms = self.terms;
        if ranges.iter().any(|&(when, range)| terms.is_true(when) && range.surely_covers(byte)) {
            return terms.bool(true);
        }
        terms.any(ranges.iter().map(|&(when, range)| terms.and(when, range.contains(terms, byte.start))))
    }

    /// Whether `access` happens, and has a byte that is in none of the ranges.
    fn leaves(&self, access: &Access, ranges: &Ranges) -> TermId {
        let terms = self.terms;
        if ranges.contains(&(access.when, access.range)) {
            return terms.bool(false);
        }
        terms.and_not(
            terms.and(access.moment.is_reached, access.when),
            terms.all(access.range.bytes(terms).map(|byte| self.is_among(byte, ranges))),
        )
    }

    /// Another thread may use the bytes that `before` does not write, and those that it does not read may not exist.
    fn require_no_new_bytes(&mut self, before: &Record, after: &Record) {
        let terms = self.terms;
        let olds = |exits| before.accesses_by(exits).filter(|access| !access.is_scratch());
        let aligned_block = |old: &Access| {
            let unit = old.details.alignment.min(PAGE);
            let below = old.details.skew % unit;
            let size = (below + u64::from(old.range.size)).next_multiple_of(unit) as u32;
            (old.when, Range::new(terms, terms.plus(old.range.start, -i128::from(below)), size))
        };
        let mut readable: FxHashMap<(u32, u32), Ranges> = FxHashMap::default();
        let mut stored: FxHashMap<u32, Ranges> = FxHashMap::default();
        for old in olds(u32::MAX).filter(|old| old.bytes.is_some()) {
            stored.entry(old.barriers).or_default().insert((old.when, old.range));
        }
        for new in after.accesses().filter(|access| !access.is_scratch()) {
            let line = self.line(Side::After, new.moment.span);
            if new.bytes.is_some() {
                let stored = stored.entry(new.barriers).or_default();
                let subject = format!("the set of bytes that are written, with the store at line {line},");
                self.at(Locus::NewStore(new.moment.traced), |list| {
                    list.require(Kind::Memory, list.leaves(new, stored), &subject)
                });
            } else {
                let exits = new.moment.exits;
                // At a barrier memory may be freed, or mapped.
                let lasts = |old: &Access| old.details.is_invariant || old.details.area != Area::Anywhere;
                let olds = || olds(exits).filter(|old| old.barriers == new.barriers || lasts(old));
                let readable = readable
                    .entry((exits, new.barriers))
                    .or_insert_with(|| ranges(olds()).into_iter().chain(olds().map(aligned_block)).collect());
                self.suspect(self.leaves(new, readable), DagDoubt::NewBytesRead(line));
            }
        }
    }

    fn require_no_races(&mut self, before: &Record, after: &Record) {
        let (terms, world) = (self.terms, self.world);
        let accessed = ranges(before.accesses());
        let old_races: IndexSet<_> = unordered_pairs(before).map(|[a, b]| a.races_with(terms, b)).collect();
        for [a, b] in unordered_pairs(after) {
            let (race, exits) = (a.races_with(terms, b), a.moment.exits.max(b.moment.exits));
            if terms.is_false(race) || !a.is_scratch() && world.claims.borrow().show_apart(a.range, b.range, exits) {
                continue;
            }
            let [first, second] = [a, b].map(|access| self.line(Side::After, access.moment.span));
            // A load that was widened may overlap a store in bytes that go unused.
            let is_widened = !a.is_scratch() && [a, b].iter().any(|new| !terms.is_false(self.leaves(new, &accessed)));
            let happens = terms.all([a.moment.is_reached, b.moment.is_reached, race]);
            if is_widened || old_races.contains(&race) {
                self.suspect(happens, DagDoubt::PossibleRace(first, second));
            } else {
                let subject = format!("the order of the overlapping accesses at lines {first} and {second}");
                let locus = Locus::Unordered([a.moment.traced, b.moment.traced]);
                self.at(locus, |list| list.require(Kind::Memory, happens, &subject));
            }
        }
        for (_, event) in after.events() {
            let Some(barrier) = event.barrier else { continue };
            for new in after.accesses().filter(|new| !new.is_scratch() && !new.details.order.follows(&event.order)) {
                let bytes = new.range.bytes(terms).map(|byte| world.claims.borrow().is_untouched(terms, barrier, byte));
                let is_exposed = terms.and_not(terms.and(new.moment.is_reached, new.when), terms.all(bytes));
                let line = self.line(Side::After, new.moment.span);
                self.suspect(is_exposed, DagDoubt::UnorderedWithEvent { line, event: event.label.clone() });
            }
        }
    }
}

/// Those whose order could matter.
fn unordered_pairs(record: &Record) -> impl Iterator<Item = [&Access; 2]> {
    record.accesses().enumerate().flat_map(move |(at, later)| {
        let is_unordered = |earlier: &&Access| !later.details.order.follows(&earlier.details.order);
        let earlier = record.accesses().take(at).filter(is_unordered);
        earlier.filter(|earlier| later.interacts_with(earlier)).map(move |earlier| [earlier, later])
    })
}
