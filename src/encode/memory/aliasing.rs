//! Claims that accesses do not overlap: `noalias`, type tags and scopes. Breaking one is UB,
//! except where `type_tags` tolerates it.

use super::objects::Use;
use super::{ObjectId, Pointer};
use crate::bits::Bits;
use crate::encode::Kind;
use crate::encode::machine::{Machine, OCCASION_BITS, Run};
use crate::encode::obligations::List;
use crate::encode::world::World;
use crate::graph::{Aliasing, Scope};
use crate::term::{TermId, Terms};
use crate::verdict::ModelDoubt;
use rustc_hash::FxHashSet;
use std::rc::Rc;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Footprint {
    when: TermId,
    object: TermId,
    /// These three are 64 bits wide.
    offset: TermId,
    length: TermId,
    /// Known only where some argument is `noalias`.
    address: Option<TermId>,
    is_write: bool,
    aliasing: Aliasing,
    /// For an access with an `EffectiveType`: how many events came before it. A callee may give memory any type.
    pub(super) events: Option<TermId>,
    /// For each `noalias` argument, whether the access is through it.
    through: Vec<TermId>,
    /// The instance of each scope that it is in or excludes.
    instances: Vec<(Scope, TermId)>,
}

impl Machine<'_> {
    /// Claims relate only accesses that see the same declaration of their scope.
    pub fn declare_scope(&mut self, scope: Scope) {
        self.declared_scopes += 1;
        let instance = self.terms.number(OCCASION_BITS, self.declared_scopes);
        Rc::make_mut(&mut self.state.scope_instances).insert(scope, instance);
    }

    pub(super) fn note_footprint(
        &mut self,
        pointer: Pointer,
        length: TermId,
        is_write: bool,
        aliasing: &Aliasing,
        when: TermId,
    ) {
        let terms = self.terms;
        let unaliased = self.graph.pointees.iter().enumerate().filter(|(_, pointee)| pointee.noalias);
        let unaliased: Vec<_> = unaliased.map(|(index, _)| index).collect();
        if let Some(size) = aliasing.lane_size {
            let aliasing = Aliasing { lane_size: None, ..aliasing.clone() };
            let whole = terms.as_const(length).and_then(Bits::to_u64).filter(|_| !unaliased.is_empty());
            let Some(whole) = whole else { return self.note_footprint(pointer, length, is_write, &aliasing, when) };
            for start in (0..whole).step_by(size as usize) {
                let lane = Pointer { offset: terms.plus(pointer.offset, start), ..pointer };
                self.note_footprint(lane, terms.number(terms.width(length), size), is_write, &aliasing, when);
            }
            return;
        }
        let through: Vec<_> = unaliased.iter().map(|&index| self.is_derived_from(pointer, index)).collect();
        if self.world.survey.null_can_be_valid {
            let noalias = terms.any(unaliased.iter().map(|&index| pointer.is_from_argument(terms, index)));
            self.doubt(
                terms.all([when, noalias, ObjectId::AT_ZERO.is(terms, pointer.object)]),
                ModelDoubt::NoaliasAtNull,
            );
        }
        if through.is_empty() && *aliasing == Aliasing::default() {
            return;
        }
        let scopes = aliasing.scopes.iter().chain(&aliasing.excluded);
        let footprint = Footprint {
            when: terms.and(self.is_executing(), when),
            object: pointer.object,
            offset: terms.resize(pointer.offset, 64),
            length: terms.resize(length, 64),
            address: (!through.is_empty()).then(|| terms.resize(self.address(pointer, Use::Internal), 64)),
            is_write,
            aliasing: aliasing.clone(),
            instances: scopes.map(|&scope| (scope, self.state.instance_of(terms, scope))).collect(),
            events: aliasing.access_type.as_ref().map(|_| self.state.events),
            through,
        };
        self.run.footprints.push(footprint);
    }
}

impl Footprint {
    fn instance_of(&self, scope: Scope) -> TermId {
        self.instances.iter().find(|(own, _)| *own == scope).expect("each of its scopes is listed").1
    }

    /// When this excludes all the scopes that `other` is in, in some domain.
    fn excludes(&self, terms: &Terms, other: &Self) -> TermId {
        let is_same = |scope| terms.eq(self.instance_of(scope), other.instance_of(scope));
        let domains = self.aliasing.excluded_domains(&other.aliasing);
        terms.any(domains.map(|domain| terms.all(other.aliasing.scopes_in(domain).map(is_same))))
    }
}

/// How the type tags of two accesses that overlap are read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tags {
    /// As a later pass may read them.
    Strictly,
    /// As far as they make `before` UB.
    Tolerantly,
}

impl World<'_> {
    /// That `before` breaks no claim in `run`, by itself or together with one of the `earlier` accesses.
    pub fn keeps_claims(&self, run: &Run, earlier: impl Iterator<Item = Footprint>) -> TermId {
        let (terms, footprints): (_, Vec<_>) = (self.terms, earlier.chain(run.footprints.clone()).collect());
        let mut broken = conflicts(terms, &footprints, Tags::Tolerantly, |_| true);
        broken.extend(all_misreads(terms, &footprints));
        terms.not(terms.or(terms.any(broken), self.reads_wrong_type(&run.accesses)))
    }
}

impl List<'_> {
    /// The claims of `after` must be true wherever those of `before` are. For functions that are encoded whole.
    pub fn match_claims(&mut self) {
        let (terms, [before, after]) = (self.terms, self.runs);
        let tolerated = self.world.tolerated_overlaps(&before.accesses);
        self.claim_doubts.push((tolerated.reorderable, ModelDoubt::MixedTypes.into()));
        // Two accesses that `before` makes alike cannot conflict in `after` alone.
        let old: FxHashSet<_> = before.footprints.iter().collect();
        let is_open = |it: &Footprint| !old.contains(it) || it.aliasing.rules_out_itself();
        let mut broken = conflicts(terms, &after.footprints, Tags::Strictly, is_open);
        // What a load finds depends on the order of the stores, so that it is not enough for `before` to have each.
        if before.footprints != after.footprints {
            let known: FxHashSet<_> = all_misreads(terms, &before.footprints).collect();
            broken.extend(all_misreads(terms, &after.footprints).filter(|it| !known.contains(it)));
        }
        broken.iter_mut().for_each(|conflict| *conflict = terms.and_not(*conflict, tolerated.any));
        let is_new = |touch: &&super::Touch| touch.footprint.as_ref().is_some_and(|it| !old.contains(it));
        broken.extend(after.accesses.iter().filter(is_new).map(|new| self.world.has_new_tag(new, &before.accesses)));
        broken.iter().for_each(|&conflict| self.require(Kind::Ub, conflict, "after"));
        self.claim_doubts.push((terms.any(broken), ModelDoubt::UnjustifiedClaim.into()));
    }
}

/// For each access that `is_open` accepts, the condition under which it breaks a claim together with another access.
fn conflicts(terms: &Terms, footprints: &[Footprint], tags: Tags, is_open: impl Fn(&Footprint) -> bool) -> Vec<TermId> {
    let open: Vec<_> = footprints.iter().map(is_open).collect();
    let with_others = |at: usize| {
        let others = footprints.iter().enumerate().filter(|&(other, _)| other < at || !open[other]);
        terms.any(others.map(|(_, other)| conflict(terms, &footprints[at], other, tags)))
    };
    (0..footprints.len()).filter(|&at| open[at]).map(with_others).collect()
}

fn all_misreads(terms: &Terms, footprints: &[Footprint]) -> impl Iterator<Item = TermId> {
    (0..footprints.len()).map(|at| misreads(terms, &footprints[..=at])).filter(|&condition| !terms.is_false(condition))
}

/// The condition under which the last of `footprints` reads what was last written as a type that it does not agree with.
fn misreads(terms: &Terms, footprints: &[Footprint]) -> TermId {
    let (read, earlier) = footprints.split_last().expect("there is an access");
    let Some(ty) = read.aliasing.access_type.as_ref().filter(|_| !read.is_write) else { return terms.bool(false) };
    let writes = earlier.iter().filter(|access| access.is_write);
    let disagrees = |write: &Footprint| write.aliasing.access_type.as_ref().is_some_and(|it| !it.agrees_with(ty));
    if !writes.clone().any(disagrees) {
        return terms.bool(false);
    }
    let is_misread = writes.fold(terms.bool(false), |by_earlier, write| {
        let overlap = meet([write.offset, read.offset], [write, read], terms);
        let reaches = terms.all([write.when, terms.eq(write.object, read.object), overlap]);
        match write.events.zip(read.events).filter(|_| disagrees(write)) {
            Some((then, now)) => terms.or(by_earlier, terms.and(reaches, terms.eq(then, now))),
            None => terms.and_not(by_earlier, reaches),
        }
    });
    terms.and(read.when, is_misread)
}

/// Whether two accesses that start at `starts` overlap.
fn meet(starts: [TermId; 2], [a, b]: [&Footprint; 2], terms: &Terms) -> TermId {
    terms.or(terms.ult(terms.sub(starts[0], starts[1]), b.length), terms.ult(terms.sub(starts[1], starts[0]), a.length))
}

fn conflict(terms: &Terms, a: &Footprint, b: &Footprint, tags: Tags) -> TermId {
    let is_apart = || a.through.is_empty() && terms.is_false(terms.eq(a.object, b.object));
    if !a.is_write && !b.is_write || is_apart() {
        return terms.bool(false);
    }
    let by_argument = terms.any(a.through.iter().zip(&b.through).map(|(&a, &b)| terms.xor(a, b)));
    let is_tolerated = || {
        let is_certain = || terms.is_true(meet([a.offset, b.offset], [a, b], terms));
        tags == Tags::Tolerantly
            && a.object == b.object
            && super::tbaa::may_retype(&a.aliasing, &b.aliasing, is_certain)
    };
    if a.through.is_empty() && !a.aliasing.rules_out(&b.aliasing) {
        return terms.bool(false);
    }
    let by_type = terms.bool(a.aliasing.rules_out_by_type(&b.aliasing) && !is_tolerated());
    let is_claimed = terms.any([by_argument, by_type, a.excludes(terms, b), b.excludes(terms, a)]);
    if terms.is_false(is_claimed) {
        return is_claimed;
    }

    let mut overlap = terms.and(terms.eq(a.object, b.object), meet([a.offset, b.offset], [a, b], terms));
    // What a `noalias` argument points to has its own number, so only addresses tell whether it meets another object.
    if let Some((x, y)) = a.address.zip(b.address) {
        let class = |footprint: &Footprint| super::Class::Unaliased.has(terms, footprint.object);
        let is_new = |footprint: &Footprint| super::Class::is_new(terms, footprint.object);
        let may_be_one = terms.all([
            terms.or(class(a), class(b)),
            terms.not(is_new(a)),
            terms.not(is_new(b)),
            terms.ne(a.object, b.object),
        ]);
        overlap = terms.or(overlap, terms.and(may_be_one, meet([x, y], [a, b], terms)));
    }
    terms.all([is_claimed, a.when, b.when, overlap])
}
