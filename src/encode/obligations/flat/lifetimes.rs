//! The markers of an object's lifetime. Between an end and the next start, its slot may belong to another object.

use crate::encode::Side;
use crate::encode::flat::{Access, FlatStep, Marker, Range, Record};
use crate::encode::obligations::{List, Locus};
use crate::graph::{Area, Lifetime};
use crate::verdict::{DagDoubt, Kind};
use indexmap::IndexSet;

/// The least and the most markers of one object that may have run when an access does.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Phases(usize, usize);

impl Record {
    fn markers_of(&self, object: u32) -> Vec<&Marker> {
        self.markers.iter().filter(|marker| marker.details.object == object).collect()
    }

    /// For each marker: whether it is a start, whether it follows the one before, and the least and the most barriers
    /// that may come before it.
    fn outline(&self, markers: &[&Marker]) -> Vec<(bool, bool, usize, usize)> {
        let describe = |(at, marker): (usize, &&Marker)| {
            let order = &marker.details.order;
            let barriers = || self.events().filter(|(at, event)| *at < marker.position && event.barrier.is_some());
            let is_in_turn = markers[..at].last().is_none_or(|earlier| order.follows(&earlier.details.order));
            let followed = barriers().filter(|(_, event)| order.follows(&event.order)).count();
            (marker.details.is_start, is_in_turn, followed, barriers().count())
        };
        markers.iter().enumerate().map(describe).collect()
    }

    /// The accesses, but for those by which markers forget their objects' contents.
    fn phases<'r>(&'r self, markers: &'r [&Marker]) -> impl Iterator<Item = (&'r Access, Phases)> {
        self.steps.iter().enumerate().filter_map(move |(at, step)| {
            let FlatStep::Access(access) = step else { return None };
            let order = &access.details.order;
            let (earlier, later) = markers.split_at(markers.partition_point(|marker| marker.position <= at));
            let least = earlier.iter().filter(|marker| order.follows(&marker.details.order)).count();
            let most = earlier.len() + later.iter().filter(|marker| !marker.details.order.follows(order)).count();
            let is_marker = self.markers.iter().any(|marker| marker.details.order.step == order.step);
            (!is_marker && !access.is_scratch()).then_some((access, Phases(least, most)))
        })
    }
}

impl List<'_> {
    pub(super) fn match_lifetimes(&mut self, before: &Record, after: &Record) {
        let objects: IndexSet<_> = before.markers.iter().chain(&after.markers).map(|it| it.details.object).collect();
        for object in objects {
            let (olds, news) = (before.markers_of(object), after.markers_of(object));
            if before.outline(&olds) == after.outline(&news) {
                let old_accesses: Vec<_> = before.phases(&olds).collect();
                for (access, phases) in after.phases(&news) {
                    self.require_alive(access, phases, &news, &old_accesses);
                }
            } else {
                self.suspect(self.terms.bool(true), DagDoubt::LifetimeMarkers);
            }
        }
    }

    /// An access may only run while the object is dead if it is to other bytes, or if `before` does the same.
    fn require_alive(&mut self, new: &Access, phases: Phases, markers: &[&Marker], olds: &[(&Access, Phases)]) {
        let (terms, Marker { details: Lifetime { object, size, .. }, address, .. }) = (self.terms, markers[0]);
        let is_elsewhere = |it: &Access| matches!(it.details.area, Area::Object { number, .. } if number != *object);
        let has_ended = |phase: usize| phase > 0 && !markers[phase - 1].details.is_start;
        let is_dead = |phase: usize| has_ended(phase) || phase == 0 && markers[0].details.is_start;
        // Where the size is known the markers write poison, which judges all but a store to a dead object.
        let is_judged = size.is_some() && (new.bytes.is_none() || !(phases.0..=phases.1).any(is_dead));
        if is_elsewhere(new) || is_judged {
            return;
        }
        // What `before` leaves unordered with a marker is not in the object.
        let excuses = olds.iter().filter(|&&(old, own)| {
            is_elsewhere(old) || own.0 < own.1 || own == phases && (old.bytes.is_some() || new.bytes.is_none())
        });
        let is_new = self.leaves(new, &super::ranges(excuses.map(|&(old, _)| old)));
        let is_inside =
            size.map_or(terms.bool(true), |size| Range::new(terms, *address, size).overlaps(terms, new.range));
        let (broken, line) = (terms.and(is_new, is_inside), self.line(Side::After, new.moment.span));
        if new.bytes.is_some() && new.details.area != Area::Anywhere && (phases.0..=phases.1).any(has_ended) {
            let subject = format!("what is written to an object after its lifetime, with the store at line {line},");
            self.at(Locus::Event(new.moment.traced), |list| list.require(Kind::Memory, broken, &subject));
        } else {
            self.suspect(broken, DagDoubt::OutsideLifetime(line));
        }
    }
}
