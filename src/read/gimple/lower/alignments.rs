//! The alignments that no dump prints: that of a local variable, and that of a vector access.

use super::objects::Objects;
use super::{Between, Side};
use crate::graph::{Effect, NodeId, Op};
use crate::read::gimple::program::without_uid;
use crate::read::gimple::types::Ty;
use crate::source::Span;
use crate::verdict::GimpleGap;

/// An access such as `MEM <vector(4) int> [(int *)p]`, which may claim anything from the alignment of a lane to that of
/// the vector. The latter gives instructions that fault if it is false.
pub struct VectorAccess {
    pub ty: Ty,
    pub size: u64,
    pub base: NodeId,
    pub offset: i128,
    pub span: Span,
}

/// The vectoriser states what it claims in an `# ALIGN` note on the pointer, and that is checked. A new access that has no
/// such note must be right even if it claims the most.
pub fn unstated_claim([before, after]: &[Side; 2], between: Between) -> Option<GimpleGap> {
    let is_carried_over = |new: &VectorAccess| {
        let mut alike = before.records.vector_accesses.iter().filter(|old| old.ty == new.ty);
        let is_there =
            |old: &VectorAccess| old.offset == new.offset && before.name_of(old.base) == after.name_of(new.base);
        alike.any(|old| between == Between::Pass || is_there(old))
    };
    let is_stated = |new: &VectorAccess| after.records.stated_alignments.contains(&new.base);
    let mut accesses = after.records.vector_accesses.iter();
    let open = accesses.find(|new| !is_stated(new) && !after.is_fully_aligned(new) && !is_carried_over(new))?;
    Some(GimpleGap::VectorAlignment(after.graph.source.line(open.span)))
}

/// A variable keeps its `aligned` attribute through the passes of one compilation. But the object file does not say what
/// a variable that takes its place has, or one of its name in a dump that may be of another compilation.
pub fn lost_attribute([before, after]: &[Side; 2], between: Between) -> Option<GimpleGap> {
    if before.records.aligned_locals.is_empty() {
        return None;
    }
    let [old, new] = [before, after].map(Side::locals_with_visible_address);
    let may_be_replaced = |name| !new.contains(name) && new.iter().any(|it| !old.contains(it));
    let may_differ = |name| if between == Between::AnyDumps { !new.is_empty() } else { may_be_replaced(name) };
    let lost =
        old.iter().find(|&name| before.records.aligned_locals.iter().any(|it| it == name) && may_differ(name))?;
    Some(GimpleGap::LocalAlignment(without_uid(lost).into()))
}

impl Side<'_> {
    /// That of a variable, for its address, or else the SSA name.
    pub(super) fn name_of(&self, node: NodeId) -> Option<&str> {
        match self.graph.nodes[node].op {
            Op::Global(id) => Some(&self.graph.globals[id].name),
            _ => self.graph.nodes[node].name.as_deref().map(|name| name.trim_start_matches('&')),
        }
    }

    fn is_fully_aligned(&self, access: &VectorAccess) -> bool {
        let alignment = match &self.graph.nodes[access.base].op {
            Op::Global(id) => self.graph.globals[*id].alignment,
            Op::Effect(Effect::Allocate(allocation)) => allocation.alignment,
            _ => 1,
        };
        alignment >= access.size && access.offset % i128::from(access.size) == 0
    }

    fn locals_with_visible_address(&self) -> Vec<&str> {
        let has_integers = self.count("ptrtoint") > 0;
        let objects = Objects::of(&self.graph).all.into_iter();
        let visible = objects.filter(|object| object.is_on_stack && (has_integers || !object.leaks.is_empty()));
        visible.map(|object| self.name_of(object.node).unwrap_or_default()).collect()
    }
}
