//! Follows pointers to private objects as they are stored, passed and let out.

use crate::encode::machine::Machine;
use crate::encode::memory::{Class, Holder, ObjectId, Region};
use crate::term::TermId;

/// The private objects that `object` may be, each with the condition under which it is and `when` holds.
pub fn privates_among(machine: &Machine, object: TermId, when: TermId) -> Vec<(ObjectId, TermId)> {
    let terms = machine.terms;
    if terms.is_false(terms.and(when, Class::is_private(terms, object))) {
        return Vec::new();
    }
    let candidates = machine.run.privates.keys().map(|&id| (id, terms.and(when, id.is(terms, object))));
    candidates.filter(|&(_, is_it)| !terms.is_false(is_it)).collect()
}

/// Whether code outside the function may have a pointer to `object` now.
pub fn is_public(machine: &Machine, object: TermId) -> TermId {
    let terms = machine.terms;
    let known = privates_among(machine, object, terms.bool(true)).into_iter().map(|(id, is_it)| {
        terms.and(
            is_it,
            terms.or(terms.bool(id.class() == Some(Class::Noalias)), machine.state.escapes.is_known(terms, id)),
        )
    });
    terms.any(known.chain([terms.not(Class::is_private(terms, object))]))
}

fn give(machine: &mut Machine, object: TermId, holder: Holder, when: TermId) {
    for (id, is_it) in privates_among(machine, object, when) {
        machine.state.escapes.add(machine.terms, id, holder, is_it);
    }
}

pub fn capture(machine: &mut Machine, object: TermId, when: TermId) {
    give(machine, object, Holder::Callee, when);
}

pub fn expose(machine: &mut Machine, object: TermId, when: TermId) {
    give(machine, object, Holder::Anyone, when);
}

pub fn store_pointer_to(machine: &mut Machine, object: TermId, into: TermId, when: TermId) {
    expose(machine, object, machine.terms.and_not(when, Class::is_private(machine.terms, into)));
    for (holder, is_it) in privates_among(machine, into, when) {
        give(machine, object, Holder::Object(holder), is_it);
    }
}

pub fn copy_pointers(machine: &mut Machine, from: TermId, into: TermId) {
    let terms = machine.terms;
    for (held, holder, condition) in machine.state.escapes.links() {
        store_pointer_to(machine, held.term(terms), into, terms.and(condition, holder.is(terms, from)));
    }
}

/// Lets out whatever is pointed to from the objects that the outside knows or is about to read.
pub fn follow_pointers(machine: &mut Machine, read: &Region) {
    let (terms, links) = (machine.terms, machine.state.escapes.links());
    // Each round follows one more link, and a path has no more links than there are holders.
    let holders: std::collections::BTreeSet<_> = links.iter().map(|&(_, holder, _)| holder).collect();
    for _ in 0..holders.len() {
        let before = machine.state.escapes.clone();
        for &(held, holder, condition) in &links {
            let is_seen = terms.or(before.is_known(terms, holder), read.contains(terms, holder.term(terms)));
            machine.state.escapes.add(terms, held, Holder::Anyone, terms.and(condition, is_seen));
        }
        if machine.state.escapes == before {
            break;
        }
    }
}
