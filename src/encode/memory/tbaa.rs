//! What LLVM's TBAA tags mean.
//!
//! LangRef makes any overlap of two accesses UB whose tags cannot alias. Valid C has such overlaps, for a store gives
//! heap memory a new type, and a stack slot may be used again. So within one object the overlap is *tolerated*: it lets
//! the accesses be reordered, and it is UB only to read bytes as a type that they were not last written as.

use super::access::MemoryAccess;
use super::aliasing::may_retype;
use super::contents::{Change, Contents, Place, TagId};
use super::history::{Entry, Version};
use super::objects::Class;
use crate::encode::{Scenario, deeper};
use crate::term::TermId;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

/// When `before` has an overlap that is tolerated.
pub struct Tolerated {
    pub any: TermId,
    /// One that a compiler may not see, as the two addresses are not one value.
    pub reorderable: TermId,
}

/// The pairs of accesses to one object whose tags cannot alias, of which one writes.
fn mixed_pairs<'t>(contents: &Contents, accesses: &'t [MemoryAccess]) -> Vec<[&'t MemoryAccess; 2]> {
    let mut objects: IndexMap<TermId, IndexMap<TagId, Vec<&MemoryAccess>>> = IndexMap::new();
    for access in accesses {
        if let Some(tag) = contents.tag(access.aliasing.tag.as_ref()) {
            objects.entry(access.pointer.object).or_default().entry(tag).or_default().push(access);
        }
    }
    let mut pairs = Vec::new();
    for by_tag in objects.values() {
        for (at, (&tag, group)) in by_tag.iter().enumerate() {
            let clashing = by_tag.iter().take(at).filter(|&(&other, _)| contents.are_apart([Some(tag), Some(other)]));
            let others = clashing.flat_map(|(_, others)| others);
            pairs.extend(
                others.flat_map(|&b| group.iter().map(move |&a| [a, b])).filter(|[a, b]| a.is_write || b.is_write),
            );
        }
    }
    pairs
}

pub fn tolerated_overlaps(contents: &Contents, accesses: &[MemoryAccess]) -> Tolerated {
    let (terms, mut all, mut reorderable) = (contents.format.terms, Vec::new(), Vec::new());
    for [a, b] in mixed_pairs(contents, accesses) {
        let overlap = a.overlaps(terms, b);
        if !terms.is_false(overlap) && may_retype(&a.aliasing, &b.aliasing, || terms.is_true(overlap)) {
            all.push(terms.all([a.when, b.when, overlap]));
            reorderable.extend(all.last().filter(|_| a.address_operand != b.address_operand));
        }
    }
    Tolerated { any: terms.any(all), reorderable: terms.any(reorderable) }
}

/// When a read finds its first byte last written as a type that it cannot alias. Where the addresses alone show
/// the overlap, LLVM forwards the bytes instead, so that does not count.
pub fn reads_wrong_type(contents: &Contents, accesses: &[MemoryAccess]) -> TermId {
    let terms = contents.format.terms;
    let pairs = mixed_pairs(contents, accesses).into_iter().filter(|[a, b]| !terms.is_false(a.overlaps(terms, b)));
    let reads: IndexMap<_, _> =
        pairs.flatten().filter(|access| !access.is_write).map(|read| (std::ptr::from_ref(read), read)).collect();
    let is_wrong =
        |read: &MemoryAccess| was_written_as_other_type(contents, read, read.contents, &mut FxHashMap::default());
    terms.any(reads.into_values().map(|read| terms.and(read.when, is_wrong(read))))
}

fn was_written_as_other_type(
    contents: &Contents,
    read: &MemoryAccess,
    version: Version,
    known: &mut FxHashMap<Version, TermId>,
) -> TermId {
    if let Some(&answer) = known.get(&version) {
        return answer;
    }
    let (terms, (object, offset, _)) = (contents.format.terms, read.place());
    let mut earlier = |version| deeper(|| was_written_as_other_type(contents, read, version, known));
    let is_within = |start: &Place, length| {
        terms.and(terms.eq(start.object, object), terms.ult(terms.sub(offset, start.offset), length))
    };
    let answer = match &*contents.history.entry(version) {
        Entry::Start | Entry::Change(_, Change::Summary(_)) => terms.bool(false),
        &Entry::Merge(condition, then, otherwise) => terms.ite(condition, earlier(then), earlier(otherwise)),
        Entry::Change(before, Change::Store { place, bytes, when, tag, .. }) => {
            let writes = terms.and(*when, is_within(place, terms.number(64, bytes.count)));
            let is_other = contents.are_apart([contents.tag(read.aliasing.tag.as_ref()), *tag]);
            terms.ite(writes, terms.bool(is_other && !terms.is_true(writes)), earlier(*before))
        }
        Entry::Change(before, Change::Fill { place, length, .. } | Change::Copy { place, length, .. }) => {
            terms.and_not(earlier(*before), is_within(place, *length))
        }
        Entry::Change(before, Change::Renew { object: renewed, when }) => {
            terms.and_not(earlier(*before), terms.and(*when, terms.eq(*renewed, object)))
        }
        Entry::Change(before, Change::Call { region, .. }) => {
            terms.and_not(earlier(*before), region.contains(terms, object))
        }
    };
    known.insert(version, answer);
    answer
}

/// A tag also makes claims about accesses in other functions. This is when `new` has a byte that they can see, and
/// that no access of `before` claims as much of. A write claims more than a read, since it conflicts with reads.
pub fn has_new_tag(scenario: Scenario, new: &MemoryAccess, before: &[MemoryAccess]) -> TermId {
    let terms = scenario.terms();
    let Some(tag) = &new.aliasing.tag else { return terms.bool(false) };
    let claims_as_much = |old: &&MemoryAccess| {
        (old.is_write || !new.is_write) && old.aliasing.tag.as_ref().is_some_and(|known| tag.generalises(known))
    };
    let is_local = terms.and(Class::is_new(terms, new.pointer.object), terms.bool(!tag.is_constant));
    let covering: Vec<_> = before.iter().filter(claims_as_much).collect();
    terms.and_not(new.has_byte_outside(scenario, &covering), is_local)
}
