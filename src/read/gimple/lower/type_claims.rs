//! The type of an access is also a claim to the function's callers, which inlining lets GCC rely on. So `after` may
//! access memory through a pointer only as a type that `before` uses there.
//! Paths and order are for `encode::obligations::effective_types`.

use super::Side;
use super::objects::Objects;
use crate::graph::{Effect, EffectiveType};
use crate::source::Span;
use crate::verdict::GimpleGap;
use rustc_hash::FxHashSet;

struct TypedAccess<'a> {
    ty: &'a EffectiveType,
    is_write: bool,
    /// The names of the pointers that its address may come from.
    sources: Vec<&'a str>,
    /// It is to the function's own variables.
    is_local: bool,
    span: Span,
}

pub fn unjustified([before, after]: &[Side; 2]) -> Option<GimpleGap> {
    let (olds, news) = (accesses(before), accesses(after));
    let [old_sources, new_sources] =
        [&olds, &news].map(|all| all.iter().flat_map(|it| &it.sources).collect::<FxHashSet<_>>());
    let stands = |new: &TypedAccess| {
        let Some(outermost) = new.ty.within.first().filter(|_| !new.ty.is_direct && !new.is_local) else { return true };
        let class = &outermost.names[0];
        // A pass may have replaced one pointer by another with the same value.
        let is_new_pointer = new.sources.is_empty() || new.sources.iter().any(|it| !old_sources.contains(it));
        let is_there = |old: &TypedAccess| {
            old.sources.is_empty() || old.sources.iter().any(|it| new.sources.contains(it) || !new_sources.contains(it))
        };
        let vouches = |old: &TypedAccess| {
            // Only an access through a union may read one member after another was written.
            let has_union = old.ty.holds.iter().any(|it| before.records.union_classes.contains(it));
            let held = old.ty.holds.iter().filter(|it| !has_union || before.records.union_classes.contains(*it));
            let mut classes = old.ty.within.iter().flat_map(|it| &it.names).chain(held);
            old.is_write >= new.is_write && (is_new_pointer || is_there(old)) && classes.any(|it| it == class)
        };
        olds.iter().any(vouches) || before.records.untracked_classes.contains(class)
    };
    let new = news.iter().find(|new| !stands(new))?;
    Some(GimpleGap::AccessType(after.graph.source.line(new.span)))
}

fn accesses<'a>(side: &'a Side) -> Vec<TypedAccess<'a>> {
    let (graph, objects) = (&side.graph, Objects::of(&side.graph));
    let typed = graph.effects().filter_map(|(id, effect)| {
        let (aliasing, is_write) = match effect {
            Effect::Load(access) => (&access.aliasing, false),
            Effect::Store(access) => (&access.aliasing, true),
            Effect::Fill(aliasing) | Effect::Copy { aliasing, .. } => (aliasing, true),
            _ => return None,
        };
        let (ty, sources) = (aliasing.access_type.as_deref()?, objects.sources(graph.nodes[id].operands[0]));
        let is_local = sources.iter().all(|&source| objects.get(source).is_some_and(|object| object.is_on_stack));
        let sources = sources.into_iter().filter_map(|source| objects.name(source)).collect();
        Some(TypedAccess { ty, is_write, sources, is_local, span: graph.nodes[id].span })
    });
    typed.collect()
}
