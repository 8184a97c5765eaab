//! What it takes for the flat effects of `after` to refine those of `before`.

use super::{Access, Event, Happening, Range, Record};
use crate::encode::obligations::{Kind, List};
use crate::encode::observe::Seen;
use crate::encode::{Lane, Locus, Side};
use crate::graph::{Area, Scalar};
use crate::term::{Linear, TermId, Usual};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

/// Memory is readable or not in pages of at least this size.
const PAGE: u64 = 4096;
const HIDDEN_ALIAS_FACTS: &str = "it needs two accesses to overlap, which alias facts that the dump lacks may rule out";

impl List<'_> {
    pub fn match_flat_effects(&mut self) {
        let [before, after] = self.runs.map(|run| &run.flat);
        if self.match_events(before, after) {
            self.match_outputs(before, after);
            self.match_memory(before, after);
        }
        self.require_no_new_bytes(before, after);
        self.require_no_races(before, after);
        self.doubt_overlaps(before);
    }

    fn line(&self, side: Side, span: crate::source::Span) -> usize {
        self.world.graphs[side as usize].source.line(span)
    }

    /// Says whether the two sides have the same events.
    fn match_events(&mut self, before: &Record, after: &Record) -> bool {
        let [olds, news] = [before, after].map(|record| record.events().map(|(_, event)| event).collect::<Vec<_>>());
        let describe = |event: &Event| format!("{} at line {}", event.label, self.line(Side::After, event.span));
        let differs = (0..olds.len().max(news.len()))
            .find(|&at| olds.get(at).map(|event| &event.label) != news.get(at).map(|event| &event.label));
        let subject = match differs {
            Some(at) => Some(news.get(at).map_or(("its end".into(), Locus::Event(usize::MAX)), |event| {
                (describe(event), Locus::Event(event.traced))
            })),
            None => (0..news.len()).find_map(|later| {
                let follows = |events: &[&Event], earlier: usize| events[later].order.follows(&events[earlier].order);
                let earlier = (0..later).find(|&earlier| follows(&olds, earlier) && !follows(&news, earlier))?;
                let subject = format!("{} free to come before {}", describe(news[later]), describe(news[earlier]));
                Some((subject, Locus::Unordered([news[earlier].traced, news[later].traced])))
            }),
        };
        if let Some((subject, locus)) = subject {
            self.at(locus, |list| list.require(Kind::Events, list.terms.bool(true), &subject));
        }
        differs.is_none()
    }

    fn match_outputs(&mut self, before: &Record, after: &Record) {
        let always = self.terms.bool(true);
        for (label, (ty, olds, old_moment)) in &before.outputs {
            let Some((_, news, new_moment)) = after.outputs.get(label).filter(|(new_ty, ..)| new_ty == ty) else {
                self.require(Kind::Events, always, &format!("no {ty} for {label}"));
                continue;
            };
            for (at, ((ty, &lane), &new)) in ty.lanes().into_iter().zip(olds).zip(news).enumerate() {
                let subject = if olds.len() == 1 { label.clone() } else { format!("lane {at} of {label}") };
                let locus = Locus::Operand { moments: [*old_moment, *new_moment], index: 0, lane: at };
                self.at(locus, |list| list.refines(always, Seen { ty, lane }, new, &subject, None));
            }
        }
        if let Some(label) = after.outputs.keys().find(|&label| !before.outputs.contains_key(label)) {
            self.suspect(always, &format!("only after sets {label}"));
        }
    }

    /// An obligation that can stop a proof and cannot refute. It does not stand in the way of other counterexamples.
    fn suspect(&mut self, condition: TermId, reason: &str) {
        if !self.terms.is_false(condition) {
            let matters = self.world.scenario.function("a suspicion is true", 1, Usual::Value(false.into()), &[]);
            let broken = self.terms.and(condition, matters);
            self.require(Kind::Ub, broken, "after");
            self.doubt(broken, reason);
        }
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
                    let Happening::Access(store @ Access { bytes: Some(_), .. }) = step else { continue };
                    let is_dead = matches!(store.details.area, Area::Object { outlives_block: false, .. }) && is_last;
                    for (at, byte) in store.range.bytes(terms).enumerate().filter(|_| !is_dead && !store.is_scratch()) {
                        let (when, _) = written.entry(byte).or_insert_with(|| {
                            let line = self.line(side, store.span);
                            (store.when, format!("byte {at} of the store at line {line}, as {} sees it,", event.label))
                        });
                        *when = terms.or(*when, store.when);
                    }
                }
            }
            for (byte, (when, subject)) in written {
                let read = |side: Side| world.read_flat(side, steps[side as usize], byte, false, None);
                let [lane, new]: [Lane; 2] = self.look([read(Side::Before), read(Side::After)]);
                let first = self.obligations.len();
                let locus = Locus::Address { moments: [event.traced, new_event.traced], address: byte.start };
                self.at(locus, |list| list.refines(when, Seen { ty: Scalar::Int(8), lane }, new, &subject, None));
                let plain = |kind, broken| kind == Kind::Value && !terms.marks(broken).meets(Side::After.picks());
                for obligation in self.obligations[first..].iter_mut().filter(|it| plain(it.kind, it.broken)) {
                    obligation.kind = Kind::Memory;
                }
            }
            since = [old_end, new_end];
        }
    }

    /// Whether `byte` is within one of the ranges, each of which counts under its condition.
    fn is_among(&self, byte: Range, ranges: &IndexSet<(TermId, Range)>) -> TermId {
        let terms = self.terms;
        if ranges.iter().any(|&(when, range)| terms.is_true(when) && range.surely_covers(byte)) {
            return terms.bool(true);
        }
        terms.any(ranges.iter().map(|&(when, range)| terms.and(when, range.contains(terms, byte.start))))
    }

    fn leaves(&self, access: &Access, ranges: &IndexSet<(TermId, Range)>) -> TermId {
        let terms = self.terms;
        if ranges.contains(&(access.when, access.range)) {
            return terms.bool(false);
        }
        terms.and_not(access.when, terms.all(access.range.bytes(terms).map(|byte| self.is_among(byte, ranges))))
    }

    /// Another thread may use the bytes that `before` does not write, and those that it does not read may not exist.
    fn require_no_new_bytes(&mut self, before: &Record, after: &Record) {
        let terms = self.terms;
        let olds = || before.accesses().filter(|access| !access.is_scratch());
        let aligned_blocks = olds().map(|old| {
            let unit = old.details.alignment.min(PAGE);
            let below = old.details.skew % unit;
            let size = (below + u64::from(old.range.size)).next_multiple_of(unit) as u32;
            (old.when, Range::new(terms, terms.plus(old.range.start, -i128::from(below)), size))
        });
        let readable = olds().map(|old| (old.when, old.range)).chain(aligned_blocks).collect();
        let mut stored: FxHashMap<u32, IndexSet<_>> = FxHashMap::default();
        for old in olds().filter(|old| old.bytes.is_some()) {
            stored.entry(old.barriers).or_default().insert((old.when, old.range));
        }
        for new in after.accesses().filter(|access| !access.is_scratch()) {
            let line = self.line(Side::After, new.span);
            if new.bytes.is_some() {
                let stored = stored.entry(new.barriers).or_default();
                let subject = format!("the set of bytes that are written, with the store at line {line},");
                self.at(Locus::NewStore(new.traced), |list| {
                    list.require(Kind::Memory, list.leaves(new, stored), &subject)
                });
            } else {
                let reason = format!("the dump does not show that all bytes of the load at line {line} can be read");
                self.suspect(self.leaves(new, &readable), &reason);
            }
        }
    }

    fn require_no_races(&mut self, before: &Record, after: &Record) {
        let (terms, world) = (self.terms, self.world);
        let accessed: IndexSet<_> = before.accesses().map(|old| (old.when, old.range)).collect();
        let old_races: IndexSet<_> = unordered_pairs(before).map(|[a, b]| a.races_with(terms, b)).collect();
        for [a, b] in unordered_pairs(after) {
            let race = a.races_with(terms, b);
            if terms.is_false(race) || !a.is_scratch() && world.claims.borrow().show_apart(a.range, b.range) {
                continue;
            }
            let [first, second] = [a, b].map(|access| self.line(Side::After, access.span));
            // A load that was widened may overlap a store in bytes that go unused.
            let is_widened = !a.is_scratch() && [a, b].iter().any(|new| !terms.is_false(self.leaves(new, &accessed)));
            if is_widened || old_races.contains(&race) {
                self.suspect(
                    race,
                    &format!("the accesses at lines {first} and {second} may overlap, and have no order"),
                );
            } else {
                let subject = format!("the order of the overlapping accesses at lines {first} and {second}");
                self.at(Locus::Unordered([a.traced, b.traced]), |list| list.require(Kind::Memory, race, &subject));
            }
        }
        for (_, event) in after.events() {
            let Some(barrier) = event.barrier else { continue };
            for new in after.accesses().filter(|new| !new.is_scratch() && !new.details.order.follows(&event.order)) {
                let bytes = new.range.bytes(terms).map(|byte| world.claims.borrow().is_untouched(terms, barrier, byte));
                let is_exposed = terms.and_not(new.when, terms.all(bytes));
                let line = self.line(Side::After, new.span);
                self.suspect(is_exposed, &format!("the access at line {line} has no order with {}", event.label));
            }
        }
    }

    fn doubt_overlaps(&mut self, before: &Record) {
        let terms = self.terms;
        let described: Vec<_> = before.accesses().filter(|access| !access.is_scratch()).collect();
        let pairs = described.iter().enumerate().flat_map(|(at, a)| described[..at].iter().map(move |b| (*a, *b)));
        // Without a name from the IR, all that is known of two offsets from one pointer is in the dump.
        let is_in_dump = |a: &Access, b: &Access| {
            let [ours, theirs] = [a, b].map(|access| Linear::of(terms, access.range.base).weights);
            a.range.base == b.range.base
                || !(a.details.has_alias_facts && b.details.has_alias_facts)
                    && ours.keys().any(|it| theirs.contains_key(it))
        };
        let open = pairs.filter(|(a, b)| a.interacts_with(b) && !is_in_dump(a, b));
        // With the inputs fixed, all addresses have one base; the query has already kept them apart.
        self.doubt(terms.any(open.map(|(a, b)| a.overlaps(terms, b))), HIDDEN_ALIAS_FACTS);
        let races =
            unordered_pairs(before).filter(|[a, b]| a.range.base == b.range.base).map(|[a, b]| a.races_with(terms, b));
        self.doubt(terms.any(races), "before has overlapping accesses with no order");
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
