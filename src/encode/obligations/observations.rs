//! Pairs the events and endings of the two sides, and compares what the outside sees at each.

use super::{List, Locus, MemoryRange, Obligation};
use crate::encode::Side;
use crate::encode::difference::difference;
use crate::encode::memory::{Class, Piece, Place};
use crate::encode::run::{Label, Observation, Seen};
use crate::graph::Scalar;
use crate::term::TermId;
use crate::verdict::{Kind, ModelDoubt};

impl List<'_> {
    /// Each observation of `after` must be one that `before` makes after as many events.
    pub fn match_observations(&mut self) {
        self.match_observations_among(&self.runs[0].observations);
    }

    pub fn match_observations_among(&mut self, olds: &[Observation]) {
        let (terms, [before, after]) = (self.terms, self.runs);
        let mut unmatched = Vec::new();
        for new in &after.observations {
            let is_twin = |old: &&Observation| {
                (old.when, old.state.events, &old.label) == (new.when, new.state.events, &new.label)
            };
            let partners: Vec<_> = match olds.iter().find(is_twin) {
                Some(twin) => vec![(twin, twin.when)],
                None => olds.iter().filter_map(|old| Some((old, self.coincide(old, new)?))).collect(),
            };
            let is_alone = terms.and_not(new.when, terms.any(partners.iter().map(|&(_, together)| together)));
            let counterparts = partners.iter().map(|(old, _)| [old.when, new.when]).collect();
            self.push(Obligation {
                kind: Kind::Events,
                subject: self.describe(new),
                counterparts,
                locus: Locus::Event(new.traced),
                ..Obligation::broken_by(is_alone)
            });
            unmatched.push(is_alone);
            partners.into_iter().for_each(|(old, together)| self.compare(old, new, terms.and(new.when, together)));
        }
        let (is_unmatched, can_merge) =
            (terms.any(unmatched), before.quiet_calls.len() > 1 && !after.quiet_calls.is_empty());
        for call in before.quiet_calls.iter().chain(&after.quiet_calls) {
            let is_suspect = terms.or(terms.bool(can_merge), terms.and(terms.bool(call.can_drop), is_unmatched));
            self.doubt(terms.and(call.when, is_suspect), ModelDoubt::QuietCalls);
        }
    }

    /// The condition under which `before` makes `old` just where `after` would make `new`, unless it never does.
    fn coincide(&self, old: &Observation, new: &Observation) -> Option<TermId> {
        let terms = self.terms;
        let is_same = match (&old.label, &new.label) {
            _ if old.state.event_range.0 > new.state.event_range.1
                || new.state.event_range.0 > old.state.event_range.1 =>
            {
                return None;
            }
            (
                Label::Call { name, address, signature, unchecked },
                Label::Call { name: new_name, address: new_address, signature: new_signature, unchecked: added },
            ) => {
                if signature != new_signature || added.iter().any(|promise| !unchecked.contains(promise)) {
                    return None;
                }
                match (name.as_ref().zip(new_name.as_ref()), address.zip(*new_address)) {
                    (Some((a, b)), _) => terms.bool(a == b),
                    (_, Some((a, b))) if terms.width(a) == terms.width(b) => terms.eq(a, b),
                    _ => return None,
                }
            }
            (&Label::Unwind(Some(a)), &Label::Unwind(Some(b))) => terms.eq(a, b),
            (a, b) => terms.bool(
                a == b
                    && old.values.iter().flatten().map(|seen| seen.ty).eq(new
                        .values
                        .iter()
                        .flatten()
                        .map(|seen| seen.ty)),
            ),
        };
        let together = terms.all([is_same, old.when, terms.eq(old.state.events, new.state.events)]);
        (!terms.is_false(terms.and(together, new.when))).then_some(together)
    }

    fn describe(&self, observation: &Observation) -> String {
        let line = self.world.graphs[1].source.line(observation.span);
        match &observation.label {
            Label::Call { name: Some(name), address: Some(_), .. } => format!("the call of {name} at line {line}"),
            Label::Call { name: Some(name), .. } => format!("the {name} at line {line}"),
            Label::Call { name: None, .. } => format!("the indirect call at line {line}"),
            Label::Return => "the return".into(),
            Label::Unwind(_) => format!("the unwinding at line {line}"),
            Label::NeverReturns => format!("the endless run at line {line}"),
        }
    }

    fn compare(&mut self, old: &Observation, new: &Observation, together: TermId) {
        let (place, moments) = (self.describe(new), [old.traced, new.traced]);
        for (index, (olds, news)) in old.values.iter().zip(&new.values).enumerate() {
            let whole = if new.label == Label::Return {
                "the result".into()
            } else {
                format!("operand {} of {place}", index + 1)
            };
            for (lane, (&old, &new)) in olds.iter().zip(news).enumerate() {
                let subject = if olds.len() == 1 { whole.clone() } else { format!("lane {lane} of {whole}") };
                self.at(Locus::Operand { moments, index, lane }, |list| {
                    list.refines(together, old, new.lane, &subject, None)
                });
            }
        }
        self.at(Locus::Event(new.traced), |list| {
            list.compare_objects(old, new, together, &place);
            list.compare_contents(old, new, together, &place);
        });
    }

    /// A private object that the outside can get at must be as large, as aligned and as well known in `after`.
    fn compare_objects(&mut self, old: &Observation, new: &Observation, together: TermId, place: &str) {
        let (terms, [before, after]) = (self.terms, self.runs);
        for (&id, object) in &before.privates {
            let is_seen = terms.and(together, old.touched.contains(terms, id.term(terms)));
            let Some(partner) = after.privates.get(&id).filter(|_| !terms.is_false(is_seen)) else { continue };
            let is_less =
                terms.or(terms.ult(partner.size, object.size), terms.bool(partner.alignment < object.alignment));
            let is_unknown =
                terms.and_not(old.state.escapes.is_known(terms, id), new.state.escapes.is_known(terms, id));
            self.require(
                Kind::Memory,
                terms.and(is_seen, terms.or(is_less, is_unknown)),
                &format!("a local object that {place} can reach"),
            );
            let is_presumed = terms.and(is_unknown, old.state.escapes.is_presumed(terms, id));
            let has_moved = terms.and(terms.or(is_less, is_unknown), terms.bool(self.world.survey.objects_may_move));
            self.doubt(terms.and(is_seen, terms.or(is_presumed, has_moved)), ModelDoubt::MovedObjects);
        }
    }

    fn compare_contents(&mut self, old: &Observation, new: &Observation, together: TermId, place: &str) {
        let (terms, world) = (self.terms, self.world);
        let difference = difference(world, [&old.state, &new.state]);
        for (&object, &when) in &difference.lives {
            let [was, is] = [old, new].map(|observation| world.lives.is_alive(observation.state.lives, object));
            let differs = terms.ite(Class::is_on_stack(terms, object), terms.and_not(was, is), terms.xor(was, is));
            self.require(
                Kind::Memory,
                terms.all([together, when, old.touched.contains(terms, object), differs]),
                &format!("what is alive at {place}"),
            );
        }
        let mut ranges: Vec<_> =
            difference.ranges.iter().map(|(&(start, count), &when)| (start, count, when)).collect();
        let before_chooses =
            self.runs[0].observations.iter().any(|seen| terms.marks(seen.when).meets(Side::Before.choices()));
        for &(start, length, when) in &difference.blocks {
            for _ in 0..=u8::from(before_chooses || terms.marks(length).meets(Side::Before.choices())) {
                let probe = self.probe();
                ranges.push((
                    Place { offset: terms.add(start.offset, probe), alignment: 1, ..start },
                    1,
                    terms.and(when, terms.ult(probe, length)),
                ));
            }
        }
        let subject = format!("memory at {place}");
        let states = [(Side::Before, old.state.contents), (Side::After, new.state.contents)];
        for (start, count, when) in ranges {
            let is_seen = terms.all([together, when, old.read.contains(terms, start.object)]);
            if terms.is_false(is_seen) {
                continue;
            }
            let is_seen = terms.and(is_seen, world.lives.is_alive(old.state.lives, start.object));
            let (obligations, mut differ) = (self.obligations.len(), Vec::new());
            for Piece { lanes } in world.contents.pieces(states, start, count) {
                let [old, new] = self.look(lanes);
                if terms.marks(old.bits).meets(Side::Before.undef_uses()) && world.survey.copies {
                    self.doubt(
                        terms.all([is_seen, terms.not(old.poison), new.poison]),
                        ModelDoubt::CopyOfUninitialised,
                    );
                }
                differ.push(terms.ne(old.bits, new.bits));
                self.refines(
                    is_seen,
                    Seen { ty: Scalar::Int(terms.width(old.bits)), lane: old },
                    new,
                    &subject,
                    Some(Kind::Memory),
                );
            }
            if world.survey.moves_pointers {
                let is_alike = terms.and_not(is_seen, terms.any(differ));
                world
                    .contents
                    .pointees(states, start, count)
                    .into_iter()
                    .for_each(|piece| self.compare_pointees(is_alike, piece, &subject));
            }
            let is_retyped = world.contents.is_retyped(states, start, count);
            self.require(Kind::Memory, terms.and(is_seen, is_retyped), &format!("the type last stored in {subject}"));
            let range =
                MemoryRange { versions: states.map(|(_, it)| it), object: start.object, offset: start.offset, count };
            let locus = Locus::Memory { moments: [old.traced, new.traced], range };
            self.obligations[obligations..].iter_mut().for_each(|obligation| obligation.locus = locus);
            if world.survey.objects_are_renamed {
                let broken = terms.any(self.obligations[obligations..].iter().map(|obligation| obligation.broken));
                self.doubt(terms.and(broken, Class::is_new(terms, start.object)), ModelDoubt::MovedObjects);
            }
        }
    }

    /// A byte that is part of no pointer is refined by one that is.
    fn compare_pointees(&mut self, is_seen: TermId, Piece { lanes }: Piece, subject: &str) {
        let (terms, own) = (self.terms, lanes[0].bits);
        let [old, new] = self.look(lanes);
        let differs = terms.all([
            is_seen,
            terms.not(old.poison),
            terms.not(new.poison),
            terms.is_nonzero(old.bits),
            terms.ne(old.bits, new.bits),
        ]);
        // `before` could raise these doubts at will by how it reads bytes that are undef.
        let is_pointer = terms.and(differs, terms.is_nonzero(self.world.scenario.unknowns.settled(Side::Before, own)));
        self.doubt(terms.and(is_pointer, terms.is_zero(new.bits)), ModelDoubt::PointerCopiedAsInteger);
        self.doubt_if_moved(is_pointer, [old.bits, new.bits]);
        let subject = format!("the object of a pointer in {subject}");
        self.push(Obligation {
            kind: Kind::Memory,
            subject,
            counterparts: vec![[old.bits, new.bits]],
            ..Obligation::broken_by(differs)
        });
    }
}
