//! The obligations of a region: those of a whole function, and that each arrival fits the start of the next region.

use super::{Arrival, Cut, Cuts, MemoryInvariant, Region, RegionEncoder};
use crate::encode::difference::{Difference, difference};
use crate::encode::memory::{Class, MemoryAccess, Piece, Place};
use crate::encode::obligations::List;
use crate::encode::run::Seen;
use crate::encode::{Lane, Obligation, Side};
use crate::graph::{OBJECT_BITS, Scalar};
use crate::stats::Step;
use crate::term::TermId;
use crate::verdict::Kind;
use rustc_hash::{FxHashMap, FxHashSet};

/// The obligations of a region, each with the cut that it is about if it is about an arrival. Their subjects are
/// claims, such as "that memory is the same".
pub type Conditions = Vec<(Option<Cut>, Obligation)>;

impl RegionEncoder<'_> {
    /// All but those about slots. Each arrival comes with what its cut says of memory.
    pub fn conditions(
        &self,
        region: &Region,
        arrivals: &[(&Arrival, &MemoryInvariant)],
        cuts: &Cuts,
        dominators: &[&Region],
        looks_further: bool,
    ) -> Conditions {
        let _timer = Step::Encoding.begin();
        let (terms, [before, after]) = (self.world.terms, &region.runs);
        let mut list = List::new(&self.world, [before, after]);
        let shared: FxHashSet<_> = before.hazards.iter().map(|hazard| hazard.condition).collect();
        for hazard in after.hazards.iter().filter(|hazard| !shared.contains(&hazard.condition)) {
            list.require(Kind::Ub, hazard.condition, &self.at_line("that after has no UB", hazard.span));
        }
        list.require(Kind::Events, after.overruns(terms), "that a loop which only after has ends");
        self.require_covering_accesses(&mut list, region, dominators, looks_further);
        let last_step = arrivals.iter().map(|(arrival, _)| arrival.step).max().unwrap_or(0);
        // After an unrolled loop come the trips that are left over.
        let last_step = if looks_further || last_step > 0 { region.steps.len() - 1 } else { last_step };
        as_claims(&mut list, |list| {
            list.match_observations_among(&before.observations[..region.steps[last_step].observations])
        });
        let ends_here = terms.not(terms.any(region.exits.values().map(|edge| edge.taken)));
        let earlier: Vec<_> = self.earlier_accesses(dominators).collect();
        list.match_stored_types(ends_here, &before.accesses[..region.steps[last_step].accesses], &earlier);
        let mut conditions: Conditions = list.obligations.drain(..).map(|obligation| (None, obligation)).collect();
        for (block, edge) in &region.exits {
            match arrivals.iter().find(|(arrival, _)| arrival.cut.blocks[1] == *block) {
                Some((arrival, memory)) => {
                    self.require_arrival(&mut list, region, arrival, memory);
                    let olds = &before.accesses[..region.steps[arrival.step].accesses];
                    list.match_stored_types(arrival.condition(terms), olds, &earlier);
                }
                None => list.require(Kind::Events, terms.and(edge.taken, edge.state.is_running), TOGETHER),
            }
            conditions.extend(list.obligations.drain(..).map(|obligation| (Some(cuts.all[block]), obligation)));
        }
        conditions
    }

    fn at_line(&self, what: &str, span: crate::source::Span) -> String {
        format!("{what} at line {}", self.world.graphs[1].source.line(span))
    }

    /// Two accesses of `after` that are in different regions never meet in a query. So each must lie within one of
    /// `before` that claims as much: then a conflict between them is also one in `before`. Likewise for its stores.
    fn require_covering_accesses(&self, list: &mut List, region: &Region, dominators: &[&Region], looks_further: bool) {
        let (terms, [before, after]) = (self.world.terms, &region.runs);
        // What `before` will choose past the first cut is not settled here.
        let is_certain = |&(at, old): &(usize, &MemoryAccess)| {
            at < region.steps[0].accesses || !old.marks(terms).meets(Side::Before.freedoms())
        };
        let olds: Vec<_> = before.accesses.iter().enumerate().filter(is_certain).map(|(_, old)| old).collect();
        as_claims(list, |list| list.match_stores(&olds, &self.earlier_accesses(dominators).collect::<Vec<_>>()));
        let key = MemoryAccess::place;
        let mut by_place: FxHashMap<_, Vec<_>> = FxHashMap::default();
        olds.iter().for_each(|&old| by_place.entry(key(old)).or_default().push(old));
        for new in after.accesses.iter().filter(|new| new.footprint.is_some()) {
            let fits = |old: &&MemoryAccess| old.claims_as_much_as(new);
            let mut covering: Vec<_> = by_place.get(&key(new)).into_iter().flatten().copied().filter(fits).collect();
            if covering.iter().any(|old| old.when == new.when) {
                continue;
            }
            if covering.is_empty() || looks_further {
                covering = olds.iter().copied().filter(fits).collect();
            }
            covering.extend(self.earlier_accesses(dominators).filter(|old| key(old) == key(new)).filter(fits).take(4));
            let is_covered = terms.any(covering.into_iter().map(|old| old.covers(terms, new)));
            let broken = terms.and_not(new.claims(terms), is_covered);
            list.require(Kind::Ub, broken, "that before makes the claims about aliasing that after makes");
        }
    }

    fn require_arrival(&self, list: &mut List, region: &Region, arrival: &Arrival, memory: &MemoryInvariant) {
        let (world, terms) = (&self.world, self.world.terms);
        let [old, new] = &arrival.states;
        let is_in_step = terms.and(arrival.when[0], terms.eq(old.events, new.events));
        let broken = terms.and_not(arrival.when[1], is_in_step);
        let counterparts = vec![arrival.when];
        list.push(Obligation {
            kind: Kind::Events,
            subject: TOGETHER.into(),
            counterparts,
            ..Obligation::broken_by(broken)
        });
        let (when, from, to) = (arrival.condition(terms), region.start.cut, arrival.cut.blocks[1]);
        let visits = region.runs[0].visits[..region.steps[arrival.step].visits].iter();
        let spins =
            terms.any(visits.filter(|&&(block, _)| self.progress.forbids(from, to, block)).map(|&(_, when)| when));
        list.require(Kind::Ub, terms.and(when, spins), "that before too promises that the loop ends");

        let difference = difference(world, [old, new]);
        for (&object, &is_changed) in &difference.lives {
            let differs = terms.xor(world.lives.is_alive(old.lives, object), world.lives.is_alive(new.lives, object));
            let is_shared = terms.not(Class::is_private(terms, object));
            list.require(
                Kind::Memory,
                terms.all([when, is_changed, is_shared, differs]),
                "that the same objects are alive",
            );
        }
        let states = [(Side::Before, old.contents), (Side::After, new.contents)];
        let mut ranges = self.ranges(list, difference);
        if old.contents != new.contents && world.contents.callees_may_differ([old.contents, new.contents]) {
            let object = terms.resize(list.probe(), OBJECT_BITS);
            ranges.push((Place { object, offset: list.probe(), alignment: 1 }, 1, terms.bool(true)));
        }
        let privates = self.privates.borrow();
        for (place, count, is_changed) in ranges {
            let is_loose = memory
                .loose
                .iter()
                .map(|cell| cell.range())
                .any(|(start, length)| (start.object, start.offset, length) == (place.object, place.offset, count));
            let unpaired = privates[0].keys().filter(|id| !privates[1].contains_key(*id));
            let is_unpaired = terms.any(unpaired.map(|id| id.is(terms, place.object)));
            let matters =
                terms.all([when, is_changed, terms.not(is_unpaired), world.lives.is_alive(old.lives, place.object)]);
            if is_loose || terms.is_false(matters) {
                continue;
            }
            // A later load may take in all the pieces, so they are read together.
            let pieces = world.contents.all_pieces(states, place, count).into_iter();
            for [old, new] in list.look_together(pieces.map(|Piece { lanes }| lanes)) {
                let old = Seen { ty: Scalar::Int(terms.width(old.bits)), lane: old };
                list.refines(matters, old, new, "that memory is the same", Some(Kind::Memory));
            }
        }
    }

    /// The bytes that a difference is about, each run with the condition under which it was written.
    fn ranges(&self, list: &mut List, difference: Difference) -> Vec<(Place, u32, TermId)> {
        let terms = self.world.terms;
        let mut ranges: Vec<_> =
            difference.ranges.into_iter().map(|((start, count), when)| (start, count, when)).collect();
        for (start, length, when) in difference.blocks {
            let probe = list.probe();
            let place = Place { offset: terms.add(start.offset, probe), alignment: 1, ..start };
            ranges.push((place, 1, terms.and(when, terms.ult(probe, length))));
        }
        ranges
    }

    /// That at `arrival`, `new` of `after` refines `old` of `before`. Each `reading` of them is one of its own.
    pub fn refinement(&self, region: &Region, arrival: &Arrival, lanes: [Lane; 2], reading: u32) -> Vec<Obligation> {
        let terms = self.world.terms;
        let mut list = List::new(&self.world, region.runs.each_ref()).continuing(u32::MAX - 4 * (reading + 1));
        let [old, new] = list.look(lanes);
        let old = Seen { ty: Scalar::Int(terms.width(old.bits)), lane: old };
        list.refines(arrival.condition(terms), old, new, "a value", None);
        list.obligations
    }

    /// When `lane` of `after` is undef.
    pub fn is_undef(&self, lane: Lane) -> TermId {
        let (terms, unknowns) = (self.world.terms, self.world.scenario.unknowns);
        let varies = terms.and_not(unknowns.is_undef(Side::After, lane.bits), lane.poison);
        terms.or(varies, unknowns.is_undef(Side::After, lane.poison))
    }

    pub fn may_bring_undef(&self, region: &Region, arrival: &Arrival) -> bool {
        self.world.contents.may_write_undef([region.start.edges[1].state.contents, arrival.states[1].contents])
    }

    /// When `after` brings undef to `arrival` in an object that it did not make, if `region` started with none there.
    pub fn brings_undef(&self, region: &Region, arrival: &Arrival) -> TermId {
        let (world, terms) = (&self.world, self.world.terms);
        let (then, now) = (&region.start.edges[1].state, &arrival.states[1]);
        let mut list = List::new(world, region.runs.each_ref());
        let ranges = self.ranges(&mut list, difference(world, [then, now]));
        terms.any(ranges.into_iter().map(|(place, count, when)| {
            let pieces = world.contents.all_pieces([(Side::After, now.contents); 2], place, count).into_iter();
            let differ = pieces.map(|Piece { lanes: [lane, _] }| {
                let [a, b] = [1, 2].map(|number| world.scenario.unknowns.look(Side::After, number, lane));
                terms.or(terms.xor(a.poison, b.poison), terms.and_not(terms.ne(a.bits, b.bits), a.poison))
            });
            terms.all([when, terms.not(Class::is_new(terms, place.object)), terms.any(differ)])
        }))
    }
}

/// Words the obligations that `add` adds, whose subjects name what is observed, as claims.
fn as_claims(list: &mut List, add: impl FnOnce(&mut List)) {
    let first = list.obligations.len();
    add(list);
    for Obligation { kind, subject, .. } in &mut list.obligations[first..] {
        *subject = match kind {
            Kind::Events => format!("that before has {subject} too"),
            _ => format!("that {subject} is the same"),
        };
    }
}

const TOGETHER: &str = "that the two sides get to the same place after the same events";
