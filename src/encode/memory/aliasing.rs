//! Claims that accesses do not overlap: `noalias`, TBAA tags and scopes. Breaking one is UB, except where `tbaa`
//! tolerates it.

use super::objects::Class;
use super::pointer::{are_plainly_apart, at_most};
use crate::graph::{Aliasing, Scope};
use crate::term::{TermId, Terms};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Footprint {
    pub when: TermId,
    pub object: TermId,
    /// These three are 64 bits wide.
    pub offset: TermId,
    pub length: TermId,
    /// Known only where some argument is `noalias`.
    pub address: Option<TermId>,
    pub is_write: bool,
    pub aliasing: Aliasing,
    /// For an access with an `EffectiveType`: how many events came before it. A callee may give memory any type.
    pub events: Option<TermId>,
    /// For each `noalias` argument, whether the access is through it.
    pub through: Vec<TermId>,
    /// The instance of each scope that it is in or excludes.
    pub instances: Vec<(Scope, TermId)>,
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
pub enum Tags {
    /// As a later pass may read them.
    Strictly,
    /// As far as they make `before` UB.
    Tolerantly,
}

/// For each access that `is_open` accepts, the condition under which it breaks a claim together with another access.
pub fn conflicts(
    terms: &Terms,
    footprints: &[Footprint],
    tags: Tags,
    is_open: impl Fn(&Footprint) -> bool,
) -> Vec<TermId> {
    let open: Vec<_> = footprints.iter().map(is_open).collect();
    let with_others = |at: usize| {
        let others = footprints.iter().enumerate().filter(|&(other, _)| other < at || !open[other]);
        crate::work::spend(crate::work::Weight::Visit, footprints.len());
        terms.any(others.filter_map(|(_, other)| conflict(terms, &footprints[at], other, tags)))
    };
    (0..footprints.len()).filter(|&at| open[at]).map(with_others).collect()
}

pub fn all_misreads(terms: &Terms, footprints: &[Footprint]) -> impl Iterator<Item = TermId> {
    (0..footprints.len()).map(|at| misreads(terms, &footprints[..=at])).filter(|&condition| !terms.is_false(condition))
}

/// The condition under which the last of `footprints` reads what was last written as a type that it does not agree
/// with.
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

/// Whether two accesses to one object, whose tags cannot alias, may be uses of its bytes at different times. Two
/// members of one structure are not, unless they overlap for certain.
pub fn may_retype(a: &Aliasing, b: &Aliasing, overlap_is_certain: impl FnOnce() -> bool) -> bool {
    let outermost = |aliasing: &Aliasing| aliasing.tag.as_ref().map(|tag| tag.path[0].0);
    outermost(a) != outermost(b) || overlap_is_certain()
}

fn conflict(terms: &Terms, a: &Footprint, b: &Footprint, tags: Tags) -> Option<TermId> {
    let is_apart = || a.through.is_empty() && terms.is_false(terms.eq(a.object, b.object));
    // With addresses, two objects may be one.
    let is_far = || {
        let [from, to] = [a, b].map(|it| (it.object, it.address.unwrap_or(it.offset), at_most(terms, it.length)));
        are_plainly_apart(terms, (if a.address.is_some() { to.0 } else { from.0 }, from.1, from.2), to)
    };
    if !a.is_write && !b.is_write || is_far() || is_apart() {
        return None;
    }
    let by_argument = terms.any(a.through.iter().zip(&b.through).map(|(&a, &b)| terms.xor(a, b)));
    let is_tolerated = || {
        let is_certain = || terms.is_true(meet([a.offset, b.offset], [a, b], terms));
        tags == Tags::Tolerantly && a.object == b.object && may_retype(&a.aliasing, &b.aliasing, is_certain)
    };
    if a.through.is_empty() && !a.aliasing.rules_out(&b.aliasing) {
        return None;
    }
    let by_type = terms.bool(a.aliasing.rules_out_by_type(&b.aliasing) && !is_tolerated());
    let is_claimed = terms.any([by_argument, by_type, a.excludes(terms, b), b.excludes(terms, a)]);
    if terms.is_false(is_claimed) {
        return None;
    }

    let mut overlap = terms.and(terms.eq(a.object, b.object), meet([a.offset, b.offset], [a, b], terms));
    // What a `noalias` argument points to has its own number, so only addresses tell whether it meets another object.
    if let Some((x, y)) = a.address.zip(b.address) {
        let class = |footprint: &Footprint| Class::Noalias.has(terms, footprint.object);
        let is_new = |footprint: &Footprint| Class::is_new(terms, footprint.object);
        let may_be_one = terms.all([
            terms.or(class(a), class(b)),
            terms.not(is_new(a)),
            terms.not(is_new(b)),
            terms.ne(a.object, b.object),
        ]);
        overlap = terms.or(overlap, terms.and(may_be_one, meet([x, y], [a, b], terms)));
    }
    Some(terms.all([is_claimed, a.when, b.when, overlap]))
}
