//! Where a clobber ends the life of a variable.
//!
//! Nothing marks where a variable in a loop comes to life again, so a clobber is first lowered as a loss of contents.
//! If `before` never touches a variable after its clobber, it has one life, and `after` may not touch it there either:
//! another variable may have its place.

use super::Side;
use super::objects::{Object, Objects};
use crate::graph::{Effect, NodeId, Op};
use crate::read::gimple::program::without_uid;
use crate::verdict::GimpleAssumption;

pub fn end_lives(sides: &mut [Side; 2]) {
    if sides[1].records.ends.is_empty() {
        return;
    }
    let [old_objects, new_objects] = sides.each_ref().map(|side| Objects::of(&side.graph));
    let (mut last_ends, mut has_new_life) = ([Vec::new(), Vec::new()], false);
    for new in &new_objects.all {
        let ends = sides[1].ends_of(new);
        let Some(old) = namesake(&old_objects, new_objects.graph.nodes[new.node].name.as_deref()) else { continue };
        if ends.is_empty() || !may_be_touched_after(&new_objects, new, &ends) {
            continue;
        }
        let old_ends = sides[0].ends_of(old);
        let later = old_objects.after(&old_ends, |_| false);
        if old.uses.iter().any(|user| later.contains(user)) {
            has_new_life = true;
        } else {
            last_ends[0].extend(old_ends);
            last_ends[1].extend(ends);
        }
    }
    for (side, ends) in sides.iter_mut().zip(last_ends) {
        for end in ends {
            side.graph.nodes[end].op = Op::Effect(Effect::Lifetime { starts: false });
        }
    }
    if has_new_life {
        sides[0].graph.assume(GimpleAssumption::NewLife);
    }
}

/// Two compilations may give one variable different uids.
fn namesake<'a>(objects: &'a Objects, name: Option<&str>) -> Option<&'a Object> {
    let name = name?;
    let named = || objects.all.iter().filter_map(|it| Some((objects.graph.nodes[it.node].name.as_deref()?, it)));
    let mut alike = named().filter(|(own, _)| without_uid(own) == without_uid(name) && without_uid(name) != "&");
    let only = alike.next().filter(|_| alike.next().is_none());
    named().find(|(own, _)| *own == name).or(only).map(|(_, object)| object)
}

/// A second clobber touches nothing. A load through another pointer need not count, since it can only give undef.
fn may_be_touched_after(objects: &Objects, object: &Object, ends: &[NodeId]) -> bool {
    objects.after(ends, |_| false).into_iter().any(|node| match objects.graph.nodes[node].op {
        Op::Effect(Effect::Lifetime { .. }) => false,
        Op::Effect(Effect::Store(_) | Effect::Fill(_) | Effect::Copy { .. }) if !object.leaks.is_empty() => true,
        _ => object.uses.contains(&node),
    })
}

impl Side<'_> {
    pub(super) fn ends_of(&self, object: &Object) -> Vec<NodeId> {
        self.records.ends.iter().copied().filter(|&end| self.graph.nodes[end].operands[0] == object.node).collect()
    }
}
